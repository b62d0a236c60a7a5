#version 450
// One corner of one sprite. A sprite is a strip of four vertices, and a triangle repeats its last.
//
// For a quad or a box the rasteriser decides nothing. It is given the sprite's very pixels, or a few more if that
// slants, and the fragment stage tests and shades each from the sprite's record, just as the compositor does.
#include "ashglow/raster.glsl"
#include "../sprite/triangle.glsl"

// Coverage is then the rasteriser's, sample by sample, so it gets the sprite's true outline.
const bool MULTISAMPLED = (FEATURES & 0x800u) != 0u;

layout(binding = 1) readonly buffer Table {
    TextureRow rows[];
};

layout(location = 0) in vec4 center_size;
layout(location = 1) in uvec4 rotation_tint_source;
layout(location = 2) in uvec4 key_id_depth_extra;

// Not `noperspective`, though w is 1: lavapipe interpolates those wrongly across a clipped triangle.
layout(location = 0) out vec2 triangle_point;
layout(location = 1) out vec4 tint;
// The rest are packed, so that a plain sprite reads four: a software driver sets each up for every triangle.
layout(location = 2) flat out vec4 bounds;
// The paint's centre; its layer, kind and mip level, in 16, 2 and 14 bits; and the sprite's id.
layout(location = 3) flat out uvec4 details;
// The centre of the first pixel, and a `PixelToSprite`. They are zero for a triangle, as `triangle_point` is for all else.
layout(location = 4) flat out vec4 first_pixel_and_point;
layout(location = 5) flat out vec4 steps;
// In the units of a point on the sprite.
layout(location = 6) flat out vec4 half_size_and_reach;
layout(location = 7) flat out vec2 sharpness;

// Colour, ids and masks are separate draws, which must cover the same pixels at the same depth.
invariant gl_Position;

Instance instance() {
    Instance sprite;
    sprite.center = center_size.xy;
    sprite.size = center_size.zw;
    sprite.rotation = uintBitsToFloat(rotation_tint_source.x);
    sprite.tint = rotation_tint_source.y;
    sprite.source = rotation_tint_source.zw;
    sprite.key = key_id_depth_extra.x;
    sprite.id = int(key_id_depth_extra.y);
    sprite.depth = key_id_depth_extra.z;
    sprite.extra = key_id_depth_extra.w;
    return sprite;
}

// `unit` is the corner, from (0, 0) to (1, 1).
vec2 quad_corner(Instance sprite, View view, Footprint footprint, bvec2 unit) {
    // A box is anti-aliased by its shader, so each pixel of its edge needs all of its samples.
    float margin = is_box(sprite) ? 1.0 : 0.0;
    if (footprint.upright) {
        vec4 outline = clamp(footprint.edges + vec4(-margin, -margin, margin, margin), view.clip.xyxy, view.clip.zwzw);
        // Nearest art keeps to whole pixels at any scale, or a stretched piece would not meet one that was snapped.
        vec4 edges = MULTISAMPLED && !footprint.nearest ? outline : bounds_of(sprite, view, footprint);
        return mix(edges.xy, edges.zw, unit);
    }
    margin += MULTISAMPLED ? 0.0 : SLANT_MARGIN;
    vec2 half_size = abs(sprite.size) * 0.5 + margin / view.zoom;
    vec2 corner = rotate(mix(-half_size, half_size, unit), square_off(turn_by(sprite.rotation)));
    precise vec2 from_anchor = (sprite.center - view.anchor) + corner;
    return to_pixels(view, to_view(view, from_anchor));
}

void main() {
    Instance sprite = instance();
    TextureRow row = rows[sprite.key & KEY_SLOT];
    View view = sprite_draw.view;

    bool shown;
    vec3 position;
    Paint paint;
    vec2 half_size;
    vec2 reach = vec2(1e30);
    if (is_triangle(sprite)) {
        Corner corner = corner_of(sprite, row, view, min(gl_VertexIndex, 2));
        shown = is_triangle_shown(sprite, row);
        position = vec3(corner.pixel, 0.0);
        paint = triangle_paint_of(sprite, row, view);
        half_size = paint.center;
        triangle_point = corner.point;
        tint = corner.tint;
        first_pixel_and_point = vec4(0.0);
        steps = vec4(0.0);
    } else {
        Footprint footprint = footprint_of(sprite, row, view);
        Record record = record_of(sprite, row, view, footprint);
        bvec2 unit = bvec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
        shown = is_shown(sprite, row, view);
        position = vec3(quad_corner(sprite, view, footprint, unit), uintBitsToFloat(sprite.depth));
        paint = paint_of(record, unpack_pair(row.size));
        half_size = record.half_size;
        triangle_point = vec2(0.0);
        tint = unpack_tint(sprite.tint);
        first_pixel_and_point = vec4(unpack_pair(record.first_pixel) + 0.5, record.first_point);
        steps = vec4(record.along_x, record.along_y);
        reach = MULTISAMPLED ? reach : reach_of(record, view.slack);
    }
    bounds = paint.bounds;
    uint packed_paint = paint.layer | (paint.kind << 16) | (uint(paint.lod * 256.0) << 18);
    details = uvec4(floatBitsToUint(paint.center), packed_paint, sprite.id);
    half_size_and_reach = vec4(half_size, reach);
    if (SHARP_FILTER) {
        sharpness = paint.sharpness;
    }

    shown = shown && !(PICKABLE_ONLY && (sprite.key & KEY_PICK_THROUGH) != 0u);
    const vec4 OFF_TARGET = vec4(-2.0, -2.0, 0.0, 1.0);
    gl_Position = shown ? vec4(position.xy * sprite_draw.ndc_per_pixel - 1.0, position.z, 1.0) : OFF_TARGET;
}
