#version 450
// Between our ways and WebGL's, where rows run upwards, textures have straight alpha, and the screen ignores alpha.
#include "effect.glsl"

const bool OUTWARDS = VARIANT == 1u;

void main() {
    vec4 value = tap(source, vec2(uv.x, 1.0 - uv.y));
    color = OUTWARDS ? for_target(vec4(finite(value).rgb, 1.0)) : unpremultiply(value);
}
