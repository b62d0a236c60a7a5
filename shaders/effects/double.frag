#version 450
// Doubles a picture about its middle. One linear sample does that with the weights with which it was halved.
#include "effect.glsl"

const bool FOUR_TAPS = VARIANT == 1u;

layout(push_constant) uniform Push {
    vec2 covered;
    vec2 tap_offset;
};

void main() {
    vec2 at = 0.5 + (uv - 0.5) * covered;
    color = for_target(FOUR_TAPS ? mean_of_four(source, at, tap_offset) : tap(source, at));
}
