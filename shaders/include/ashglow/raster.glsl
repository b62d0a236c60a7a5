// What the two stages of the raster path share. It mirrors `Push` and `Variant` in src/draw/pipelines.rs.
#ifndef ASHGLOW_RASTER
#define ASHGLOW_RASTER
#include "ashglow/shading.glsl"

// Drops the pixels whose alpha is below the threshold: for ids, depth and masks.
layout(constant_id = 1) const bool CUT_OUT = false;
// Drops the sprites that let picks through.
layout(constant_id = 2) const bool PICKABLE_ONLY = false;

layout(push_constant) uniform View {
    // From the world to pixels: `axes * (point - anchor) + offset`.
    vec4 axes;
    vec2 anchor;
    vec2 offset;
    vec2 clip_per_pixel;
    vec2 texel_size;
    float zoom;
    float threshold;
} view;

// The margin keeps rounding in a filter or an interpolator from turning an alpha of 1 into a miss.
bool reaches_threshold(float alpha) {
    return alpha >= view.threshold - 1e-5;
}

#endif
