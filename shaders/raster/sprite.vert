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
// A triangle's point in its texture, and its place in its gradient.
layout(location = 0) out vec4 triangle_point;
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
// The paint's sharpness; and for a material, the sprite's turn, and 1 if it is transposed.
layout(location = 7) flat out vec4 sharpness_and_pose;
// A `SpriteFinishHead`.
layout(location = 8) flat out uvec4 factor_and_flags;
layout(location = 9) flat out uvec4 addend_and_details;
// Only materials read these.
layout(location = 10) flat out vec4 data;
layout(location = 11) flat out vec4 center_and_size;
layout(location = 12) flat out vec4 source;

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
    return renumbered(sprite, sprite_draw.first_finish);
}

// How far a material's margin reaches along each of the sprite's own axes, in units of the world.
vec2 overhang_of(Instance sprite, View view) {
    vec2 texels = source_size_of(sprite);
    vec2 texel = abs(sprite.size) / (is_transposed(sprite) ? texels.yx : texels);
    return sprite_draw.margin * (is_box(sprite) ? vec2(1.0 / view.zoom) : texel);
}

// `unit` is the corner, from (0, 0) to (1, 1).
vec2 quad_corner(Instance sprite, View view, Footprint footprint, bvec2 unit) {
    // A box is anti-aliased by its shader, so each pixel of its edge needs all of its samples.
    float margin = is_box(sprite) ? 1.0 : 0.0;
    vec2 overhang = WIDENED_QUADS ? overhang_of(sprite, view) : vec2(0.0);
    if (footprint.upright) {
        if (WIDENED_QUADS) {
            vec2 pixels = (footprint.turn.x == 0.0 ? overhang.yx : overhang) * view.zoom;
            footprint.edges += vec4(-pixels, pixels);
        }
        vec4 outline = clamp(footprint.edges + vec4(-margin, -margin, margin, margin), view.clip.xyxy, view.clip.zwzw);
        // Nearest art keeps to whole pixels at any scale, or a stretched piece would not meet one that was snapped.
        vec4 edges = MULTISAMPLED && !footprint.nearest ? outline : bounds_of(sprite, view, footprint);
        return mix(edges.xy, edges.zw, unit);
    }
    margin += MULTISAMPLED ? 0.0 : SLANT_MARGIN;
    vec2 half_size = abs(sprite.size) * 0.5 + margin / view.zoom + overhang;
    vec2 corner = rotate(mix(-half_size, half_size, unit), square_off(turn_by(sprite.rotation)));
    precise vec2 from_anchor = (sprite.center - view.anchor) + corner;
    return to_pixels(view, to_view(view, from_anchor));
}

void feed_material(Instance sprite, TextureRow row, SpriteFinishHead finish) {
    data = load_finish_data(finish);
    if (is_triangle(sprite)) {
        vec2 last = vec2(sprite.rotation, uintBitsToFloat(sprite.extra));
        center_and_size = vec4((sprite.center + sprite.size + last) / 3.0, 0.0, 0.0);
        source = vec4(0.0, 0.0, unpack_pair(row.size));
        sharpness_and_pose.zw = vec2(0.0);
    } else {
        center_and_size = vec4(sprite.center, sprite.size);
        source = is_box(sprite) ? vec4(0.0) : vec4(unpack_pair(sprite.source.x), source_size_of(sprite));
        sharpness_and_pose.zw = vec2(sprite.rotation, is_transposed(sprite));
    }
}

void main() {
    Instance sprite = instance();
    TextureRow row = rows[sprite.key & KEY_SLOT];
    View view = sprite_draw.view;

    SpriteFinishHead finish = load_finish_head(sprite.tint, sprite.key);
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
        vec2 place = GRADIENT_FILLS ? place_in_gradient(finish_of_head(finish), corner.world) : vec2(0.0);
        triangle_point = vec4(corner.point, place);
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
        triangle_point = vec4(0.0);
        tint = unpack_tint(sprite.tint, sprite.key);
        first_pixel_and_point = vec4(unpack_pair(record.first_pixel) + 0.5, record.first_point);
        steps = vec4(record.along_x, record.along_y);
        reach = MULTISAMPLED ? reach : reach_of(record, view.slack) + (WIDENED_QUADS ? sprite_draw.margin : 0.0);
    }
    bounds = paint.bounds;
    uint packed_paint = paint.layer | (paint.kind << 16) | (uint(paint.lod * 256.0) << 18);
    details = uvec4(floatBitsToUint(paint.center), packed_paint, sprite.id);
    half_size_and_reach = vec4(half_size, reach);
    if (SHARP_FILTER) {
        sharpness_and_pose.xy = paint.sharpness;
    }
    if (FINISHED_SPRITES) {
        factor_and_flags = finish.factor_and_flags;
        addend_and_details = finish.addend_and_details;
    }
    if (FEEDS_MATERIAL) {
        feed_material(sprite, row, finish);
    }

    shown = shown && !(PICKABLE_ONLY && (sprite.key & KEY_PICK_THROUGH) != 0u);
    const vec4 OFF_TARGET = vec4(-2.0, -2.0, 0.0, 1.0);
    gl_Position = shown ? vec4(position.xy * sprite_draw.ndc_per_pixel - 1.0, position.z, 1.0) : OFF_TARGET;
}
