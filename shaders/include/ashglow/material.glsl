// The fragment stage of the raster path. A material includes this, and defines `material`.
//
// Bindings 0 and 1, the push constants, specialization constants 0 to 2 and outputs 0 and 7 are taken.
#ifndef ASHGLOW_MATERIAL
#define ASHGLOW_MATERIAL
#include "ashglow/raster.glsl"

layout(binding = 0) uniform sampler2DArray sprite_texels;

layout(location = 0) in vec2 sprite_point;
layout(location = 1) in vec4 sprite_tint;
layout(location = 2) flat in vec4 sprite_bounds;
// The paint's kind, layer and mip level, and the sprite's id.
layout(location = 3) flat in uvec4 sprite_details;

layout(location = 0) out vec4 sprite_color_out;
// The painter moves this to wherever the target has its ids.
layout(location = 7) out int sprite_id_out;

// The sprite's id, or -1.
int sprite_id() {
    return int(sprite_details.w);
}

// The position in the sprite's source rectangle, from (0, 0) to (1, 1).
vec2 sprite_uv() {
    if (BOXES && sprite_details.x == PAINT_BOX) {
        return sprite_point / sprite_bounds.xy * 0.5 + 0.5;
    }
    return (sprite_point - sprite_bounds.xy + 0.5) / (sprite_bounds.zw - sprite_bounds.xy + 1.0);
}

// The sprite's premultiplied, tinted colour, so many texels away from this pixel.
vec4 sprite_color(vec2 texels_away) {
    Paint paint = Paint(sprite_bounds, sprite_details.x, sprite_details.y, uintBitsToFloat(sprite_details.z));
    // With multisampling, a pixel's centre can lie outside its triangle, where the corners' colours overshoot.
    vec4 tint = TRIANGLES ? clamp(sprite_tint, 0.0, 1.0) : sprite_tint;
    return shade(sprite_texels, view.texel_size, paint, tint, sprite_point + texels_away);
}

// Takes the sprite's premultiplied colour, and returns what to blend into attachment 0.
vec4 material(vec4 color);

void main() {
    sprite_color_out = material(sprite_color(vec2(0.0)));
    sprite_id_out = sprite_id();
    if (CUT_OUT && !reaches_threshold(sprite_color_out.a)) {
        discard;
    }
}

#endif
