// The rule for blending. Each mode turns the premultiplied colour behind a sprite into
// `emission + transmittance * behind`, which an 8-bit target then clamps to between 0 and 1.
//
// `BlendMode::equation` in src/draw/sprite/blend.rs says the same to the blend unit, and a test compares the two.
#ifndef BLEND
#define BLEND
#include "ashglow/shading.glsl"

const bool ERASES_OR_SUBTRACTS = (FEATURES & 0x400000u) != 0u;

const uint BLEND_NORMAL = 0u;
const uint BLEND_ADD = 1u;
const uint BLEND_MULTIPLY = 2u;
const uint BLEND_SCREEN = 3u;
const uint BLEND_ERASE = 4u;
const uint BLEND_SUBTRACT = 5u;

vec4 emission_of(uint mode, vec4 color) {
    vec4 emission = color * float(mode != BLEND_MULTIPLY && !(ERASES_OR_SUBTRACTS && mode == BLEND_ERASE));
    return ERASES_OR_SUBTRACTS && mode == BLEND_SUBTRACT ? vec4(-color.rgb, 0.0) : emission;
}

// It is written without branches, of which a software driver would run every side.
vec4 transmittance_of(uint mode, vec4 color) {
    bool add = mode == BLEND_ADD || (ERASES_OR_SUBTRACTS && mode == BLEND_SUBTRACT);
    bool multiply = mode == BLEND_MULTIPLY;
    bool screen = mode == BLEND_SCREEN;
    vec4 transmittance = 1.0 - vec4(vec3(!add && !screen), !add && !multiply) * color.a;
    transmittance.rgb += color.rgb * (float(multiply) - float(screen));
    return transmittance;
}

// The normal mode.
vec4 over(vec4 color, vec4 behind) {
    return emission_of(BLEND_NORMAL, color) + (1.0 - color.a) * behind;
}

#endif
