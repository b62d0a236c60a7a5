// The fragment stage of the raster path. A material includes this, and defines `material`.
//
// Bindings 0 and 1, set 1, the push constants, specialization constants 0 to 2 and outputs 0 and 7 are taken.
#ifndef ASHGLOW_MATERIAL
#define ASHGLOW_MATERIAL
#include "ashglow/raster.glsl"

layout(binding = 0) uniform sampler2DArray sprite_texels;

// shaders/raster/sprite.vert describes these.
layout(location = 0) in vec4 sprite_triangle_point;
layout(location = 1) in vec4 sprite_tint;
layout(location = 2) flat in vec4 sprite_bounds;
layout(location = 3) flat in uvec4 sprite_details;
layout(location = 4) flat in vec4 sprite_first_pixel_and_point;
layout(location = 5) flat in vec4 sprite_steps;
layout(location = 6) flat in vec4 sprite_half_size_and_reach;
layout(location = 7) flat in vec4 sprite_sharpness_and_pose;
layout(location = 8) flat in uvec4 sprite_factor_and_flags;
layout(location = 9) flat in uvec4 sprite_addend_and_details;
layout(location = 10) flat in vec4 sprite_own_data;
layout(location = 11) flat in vec4 sprite_center_and_size;
layout(location = 12) flat in vec4 sprite_own_source;

layout(location = 0) out vec4 sprite_color_out;
// The painter moves this to wherever the target has its ids.
layout(location = 7) out int sprite_id_out;

// Where this pixel falls on the sprite, from its centre: in texels, or for a box in pixels.
vec2 sprite_point() {
    PixelToSprite map = PixelToSprite(sprite_first_pixel_and_point.zw, sprite_steps.xy, sprite_steps.zw);
    vec2 point = point_on_sprite(map, gl_FragCoord.xy - sprite_first_pixel_and_point.xy);
    return TRIANGLES ? point + sprite_triangle_point.xy : point;
}

// The sprite's id, or -1.
int sprite_id() {
    return int(sprite_details.w);
}

// What `Sprite::data` gave it, or zeros.
vec4 sprite_data() {
    return sprite_own_data;
}

// The position in the sprite's source rectangle, from (0, 0) to (1, 1), and beyond that in a margin.
vec2 sprite_uv() {
    return sprite_point() / sprite_half_size_and_reach.xy * 0.5 + 0.5;
}

// The left, top, width and height of the source rectangle, in the texture's own texels. A box has zeros.
vec4 sprite_source() {
    return sprite_own_source;
}

// Whether the picture is mirrored left for right, and top for bottom.
bvec2 sprite_flip() {
    return lessThan(sprite_center_and_size.zw, vec2(0.0));
}

// Whether it is mirrored across its diagonal, before any flip.
bool sprite_transposed() {
    return sprite_sharpness_and_pose.w != 0.0;
}

// Its clockwise turn in the world, in radians.
float sprite_rotation() {
    return sprite_sharpness_and_pose.z;
}

// Its centre in the world.
vec2 sprite_center() {
    return sprite_center_and_size.xy;
}

// Its size in the world. A triangle has none.
vec2 sprite_size() {
    return abs(sprite_center_and_size.zw);
}

// Where this pixel is in the world.
vec2 sprite_world() {
    View view = sprite_draw.view;
    vec2 in_view = (gl_FragCoord.xy - view.offset) / view.zoom;
    return in_view * mat2(view.turn, -view.turn.y, view.turn.x) + view.anchor;
}

bool sprite_is_triangle() {
    return TRIANGLES && sprite_steps == vec4(0.0);
}

// Whether a point lies in the source rectangle, by the rule that decides which pixels a sprite covers.
bool sprite_source_holds(vec2 point, uint kind) {
    const float SAMPLE_BIAS = 1.0 / 2048.0;
    point += kind == PAINT_NEAREST ? vec2(0.0) : (sprite_steps.xy + sprite_steps.zw) * SAMPLE_BIAS;
    vec2 half_size = sprite_half_size_and_reach.xy;
    return all(greaterThanEqual(point, -half_size)) && all(lessThan(point, half_size));
}

// The sprite's premultiplied colour, with its tint and its finish, so many texels away from this pixel. Past the source
// rectangle it is transparent if the material has a margin, and otherwise the edge goes on.
vec4 sprite_color(vec2 texels_away) {
    uint layer = sprite_details.z & 0xffffu;
    uint kind = (sprite_details.z >> 16) & 3u;
    float lod = float(sprite_details.z >> 18) / 256.0;
    vec2 sharpness = SHARP_FILTER ? sprite_sharpness_and_pose.xy : vec2(1.0);
    Paint paint = Paint(sprite_bounds, uintBitsToFloat(sprite_details.xy), kind, layer, lod, sharpness);
    // With multisampling, a pixel's centre can lie outside its triangle, where the corners' colours overshoot.
    vec4 tint = TRIANGLES ? clamp(sprite_tint, 0.0, 1.0) : sprite_tint;
    vec2 point = sprite_point() + texels_away;
    SpriteFinish finish = finish_of_head(SpriteFinishHead(sprite_factor_and_flags, sprite_addend_and_details));
    vec4 color = shade_by_palette(sprite_texels, sprite_draw.texel_size, paint, finish, tint, point);
    vec2 place = place_in_gradient(finish, point / sprite_half_size_and_reach.xy);
    place = sprite_is_triangle() ? sprite_triangle_point.zw : place;
    color = apply_sprite_finish(finish, color, place, ivec2(gl_FragCoord.xy));
    bool in_margin = WIDENED_QUADS && kind != PAINT_BOX && !sprite_is_triangle() && !sprite_source_holds(point, kind);
    return in_margin ? vec4(0.0) : color;
}

// Takes the sprite's premultiplied colour, and returns what to blend into attachment 0.
vec4 material(vec4 color);

void main() {
    sprite_color_out = material(sprite_color(vec2(0.0)));
    sprite_id_out = sprite_id();
    // Pixels are dropped last, so that the material's derivatives hold up to the sprite's edge.
    bool outside = ROTATED && any(greaterThan(abs(sprite_point()), sprite_half_size_and_reach.zw));
    if (outside || (CUT_OUT && !reaches_threshold(sprite_color_out.a))) {
        discard;
    }
}

#endif
