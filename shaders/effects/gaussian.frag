#version 450
// A narrow Gaussian along one axis: the middle texel, and VARIANT samples on each side.
#include "effect.glsl"

layout(push_constant) uniform Push {
    vec2 stride;
    // The distance and the weight of each sample, from the middle one outwards.
    vec2 samples[8];
};

#define ADD(index) if (VARIANT >= index) { \
    vec2 offset = stride * samples[index].x; \
    sum += (tap(source, uv - offset) + tap(source, uv + offset)) * samples[index].y; \
}

void main() {
    vec4 sum = tap(source, uv) * samples[0].y;
    ADD(1) ADD(2) ADD(3) ADD(4) ADD(5) ADD(6) ADD(7)
    color = for_target(finite(sum));
}
