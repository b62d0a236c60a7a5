// Where a sprite's corners land, and what they carry. The raster path and the search for hidden sprites share it.
#include "ashglow/instance.glsl"
#include "ashglow/raster.glsl"

layout(binding = 1) readonly buffer Table {
    Placement placements[];
};

struct Corner {
    vec2 pixel;
    vec2 point;
    vec4 tint;
    // These are the same at every corner.
    Paint paint;
    float depth;
    bool visible;
};

// A sprite is a strip of four vertices; a triangle repeats its last.
Corner corner_of(Instance sprite, int vertex) {
    uint shape = BOXES || TRIANGLES ? shape_of(sprite) : SHAPE_QUAD;
    bool visible = is_drawable(sprite) && !(PICKABLE_ONLY && (sprite.key & KEY_PICK_THROUGH) != 0u);

    Placement place = placements[sprite.key & KEY_SLOT];
    vec2 origin = unpack_pair(place.origin), extent = unpack_pair(place.size);
    vec2 from = unpack_pair(sprite.source.x), span = unpack_pair(sprite.source.y);
    Paint paint = Paint(vec4(0.0), place.layer_and_filter >> 16, place.layer_and_filter & 0xffffu, 0.0);
    vec4 tint = unpack_tint(sprite.tint);

    vec2 unit = vec2(vertex & 1, vertex >> 1);
    vec2 corner = (unit - 0.5) * sprite.size;
    bool transposed = (sprite.key & KEY_TRANSPOSED) != 0u;
    vec2 point = origin + from + (transposed ? unit.yx : unit) * span;
    vec2 shrink = (transposed ? span.yx : span) / abs(sprite.size);
    float depth = uintBitsToFloat(sprite.depth);
    vec2 center = sprite.center;

    if (BOXES && shape == SHAPE_BOX) {
        // A pixel of margin holds the smoothed edge.
        vec2 half_size = abs(sprite.size) * 0.5 * view.zoom;
        point = (unit * 2.0 - 1.0) * (half_size + 1.0);
        corner = point / view.zoom;
        float radius = clamp(sprite.radius * view.zoom, 0.0, min(half_size.x, half_size.y));
        paint = Paint(vec4(half_size, radius, uintBitsToFloat(sprite.source.x) * view.zoom), PAINT_BOX, 0u, 0.0);
    }
    if (ROTATED && sprite.rotation != 0.0) {
        // Vulkan promises an accurate sine only between -pi and pi.
        float angle = sprite.rotation - 6.28318531 * round(sprite.rotation / 6.28318531);
        corner = corner * cos(angle) + vec2(-corner.y, corner.x) * sin(angle);
    }
    if (TRIANGLES && shape >= SHAPE_TRIANGLE) {
        int index = min(vertex, 2);
        vec2 points[3] = {sprite.center, sprite.size, vec2(sprite.rotation, sprite.radius)};
        uvec3 values = uvec3(sprite.source, sprite.depth);
        center = points[index];
        corner = vec2(0.0);
        depth = 0.0;
        from = vec2(0.0);
        span = extent;
        point = origin + unpackUnorm2x16(values[index]) * extent;
        vec2 uv0 = unpackUnorm2x16(values.x);
        float texels = determinant(mat2(unpackUnorm2x16(values.y) - uv0, unpackUnorm2x16(values.z) - uv0)) * extent.x * extent.y;
        shrink = vec2(sqrt(abs(texels / determinant(mat2(points[1] - points[0], points[2] - points[0])))));
        if (shape == SHAPE_TRIANGLE) {
            tint *= unpack_tint(values[index]);
            paint.kind = PAINT_SOLID;
        }
    }
    if (paint.kind <= PAINT_NEAREST) {
        // A removed texture's slot holds another key. Clamping to the texture keeps its neighbours in the atlas out.
        visible = visible && place.key == (sprite.key & KEY_TEXTURE);
        vec2 first = min(from, extent - 1.0), end = clamp(from + span, first + 1.0, extent);
        paint.bounds = vec4(origin + first + 0.5, origin + end - 0.5);
        if (MIPMAPS) {
            paint.lod = level_of_detail(max(shrink.x, shrink.y) / view.zoom, REPEATS ? extent : end - first, extent);
        }
    }

    // The anchor is whole and near the camera, so on a grid the first two steps are exact however far from the origin:
    // neighbours get the very same corner, and no gap opens between them.
    precise vec2 near = (center - view.anchor) + corner;
    return Corner(mat2(view.axes) * near + view.offset, point, tint, paint, depth, visible);
}
