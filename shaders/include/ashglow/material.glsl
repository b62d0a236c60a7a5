// The fragment stage of the raster path. A material includes this, and defines `material`.
//
// Bindings 0 and 1, the push constants, specialization constants 0 to 2 and outputs 0 and 7 are taken.
#ifndef ASHGLOW_MATERIAL
#define ASHGLOW_MATERIAL
#include "ashglow/raster.glsl"

layout(binding = 0) uniform sampler2DArray sprite_texels;

// shaders/raster/sprite.vert describes these.
layout(location = 0) in vec2 sprite_triangle_point;
layout(location = 1) in vec4 sprite_tint;
layout(location = 2) flat in vec4 sprite_bounds;
layout(location = 3) flat in uvec4 sprite_details;
layout(location = 4) flat in vec4 sprite_first_pixel_and_point;
layout(location = 5) flat in vec4 sprite_steps;
layout(location = 6) flat in vec4 sprite_half_size_and_reach;
layout(location = 7) flat in vec2 sprite_sharpness;

layout(location = 0) out vec4 sprite_color_out;
// The painter moves this to wherever the target has its ids.
layout(location = 7) out int sprite_id_out;

// Where this pixel falls on the sprite, from its centre: in texels, or for a box in pixels.
vec2 sprite_point() {
    PixelToSprite map = PixelToSprite(sprite_first_pixel_and_point.zw, sprite_steps.xy, sprite_steps.zw);
    vec2 point = point_on_sprite(map, gl_FragCoord.xy - sprite_first_pixel_and_point.xy);
    return TRIANGLES ? point + sprite_triangle_point : point;
}

// The sprite's id, or -1.
int sprite_id() {
    return int(sprite_details.w);
}

// The position in the sprite's source rectangle, from (0, 0) to (1, 1).
vec2 sprite_uv() {
    return sprite_point() / sprite_half_size_and_reach.xy * 0.5 + 0.5;
}

// The sprite's premultiplied, tinted colour, so many texels away from this pixel.
vec4 sprite_color(vec2 texels_away) {
    uint layer = sprite_details.z & 0xffffu;
    uint kind = (sprite_details.z >> 16) & 3u;
    float lod = float(sprite_details.z >> 18) / 256.0;
    vec2 sharpness = SHARP_FILTER ? sprite_sharpness : vec2(1.0);
    Paint paint = Paint(sprite_bounds, uintBitsToFloat(sprite_details.xy), kind, layer, lod, sharpness);
    // With multisampling, a pixel's centre can lie outside its triangle, where the corners' colours overshoot.
    vec4 tint = TRIANGLES ? clamp(sprite_tint, 0.0, 1.0) : sprite_tint;
    return shade(sprite_texels, sprite_draw.texel_size, paint, tint, sprite_point() + texels_away);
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
