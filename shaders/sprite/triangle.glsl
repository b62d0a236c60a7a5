// Places a triangle. The rasteriser decides which pixels it covers, and interpolates what its corners carry.
#include "place.glsl"

struct Corner {
    vec2 pixel;
    // In texels from the texture's centre.
    vec2 point;
    vec4 tint;
    vec2 world;
};

bool is_triangle(Instance sprite) {
    return TRIANGLES && shape_of(sprite) >= SHAPE_TRIANGLE;
}

bool is_triangle_shown(Instance sprite, TextureRow row) {
    return is_drawable(sprite) && (shape_of(sprite) == SHAPE_TRIANGLE || has_texture(sprite, row));
}

Corner corner_of(Instance sprite, TextureRow row, View view, int index) {
    vec2 last = vec2(sprite.rotation, uintBitsToFloat(sprite.extra));
    vec2 position = index == 0 ? sprite.center : index == 1 ? sprite.size : last;
    uint value = index == 0 ? sprite.source.x : index == 1 ? sprite.source.y : sprite.depth;
    precise vec2 from_anchor = position - view.anchor;
    vec4 tint = unpack_tint(sprite.tint, sprite.key);
    Corner corner = Corner(to_pixels(view, to_view(view, from_anchor)), vec2(0.0), tint, position);
    if (shape_of(sprite) == SHAPE_TRIANGLE) {
        corner.tint *= unpack_tint(value);
    } else {
        corner.point = (unpackUnorm2x16(value) - 0.5) * unpack_pair(row.size);
    }
    return corner;
}

Paint triangle_paint_of(Instance sprite, TextureRow row, View view) {
    if (shape_of(sprite) == SHAPE_TRIANGLE) {
        return Paint(vec4(0.5), vec2(0.5), PAINT_SOLID, 0u, 0.0, vec2(1.0));
    }
    vec2 origin = unpack_pair(row.origin);
    vec2 extent = unpack_pair(row.size);
    float lod = 0.0;
    vec2 sharpness = vec2(1.0);
    if (MIPMAPS || SHARP_FILTER) {
        Corner a = corner_of(sprite, row, view, 0);
        Corner b = corner_of(sprite, row, view, 1);
        Corner c = corner_of(sprite, row, view, 2);
        mat2 texels = mat2(b.point - a.point, c.point - a.point);
        mat2 pixels = mat2(b.pixel - a.pixel, c.pixel - a.pixel);
        lod = MIPMAPS ? level_of_detail(sqrt(abs(determinant(texels) / determinant(pixels))), extent, extent) : 0.0;
        mat2 steps = texels * inverse(pixels);
        sharpness = sharpness_of(row.layer_and_filter, sqrt(steps[0] * steps[0] + steps[1] * steps[1]));
    }
    uint kind = (row.layer_and_filter & RECORD_NEAREST) != 0u ? PAINT_NEAREST : PAINT_LINEAR;
    uint layer = row.layer_and_filter & RECORD_LAYER;
    return Paint(vec4(origin + 0.5, origin + extent - 0.5), 0.5 * extent, kind, layer, lod, sharpness);
}
