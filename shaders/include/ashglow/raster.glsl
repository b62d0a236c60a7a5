// What the stages of the raster path share. It mirrors `Push` and `Variant` in src/draw/raster/pipeline.rs.
#ifndef ASHGLOW_RASTER
#define ASHGLOW_RASTER
// In a set of its own, because a material may have any binding of set 0 from 2 on.
#define SPRITE_FINISHES set = 1, binding = 0
#include "ashglow/finish.glsl"
#include "ashglow/view.glsl"

const bool FEEDS_MATERIAL = (FEATURES & 0x800000u) != 0u;
const bool WIDENED_QUADS = (FEATURES & 0x1000000u) != 0u;

// Drops the pixels whose alpha is below the threshold: for ids, depth and masks.
layout(constant_id = 1) const bool CUT_OUT = false;
// Drops the sprites that let picks through.
layout(constant_id = 2) const bool PICKABLE_ONLY = false;

layout(push_constant) uniform SpriteDraw {
    View view;
    vec2 ndc_per_pixel;
    vec2 texel_size;
    float threshold;
    float margin;
    uint first_finish;
} sprite_draw;

bool reaches_threshold(float alpha) {
    return alpha >= sprite_draw.threshold;
}

#endif
