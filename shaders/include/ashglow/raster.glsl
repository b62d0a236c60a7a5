// What the stages of the raster path share. It mirrors `Push` and `Variant` in src/draw/raster/pipeline.rs.
#ifndef ASHGLOW_RASTER
#define ASHGLOW_RASTER
#include "ashglow/shading.glsl"
#include "ashglow/view.glsl"

// Drops the pixels whose alpha is below the threshold: for ids, depth and masks.
layout(constant_id = 1) const bool CUT_OUT = false;
// Drops the sprites that let picks through.
layout(constant_id = 2) const bool PICKABLE_ONLY = false;

layout(push_constant) uniform SpriteDraw {
    View view;
    vec2 ndc_per_pixel;
    vec2 texel_size;
    float threshold;
} sprite_draw;

bool reaches_threshold(float alpha) {
    return alpha >= sprite_draw.threshold;
}

#endif
