#version 450
// A narrow Gaussian along one axis: the middle texel, and VARIANT linear samples on each side.
#include "effect.glsl"

layout(push_constant) uniform Push {
    vec2 stride;
    float middle;
    vec4 distances;
    vec4 weights;
};

vec4 both_sides(int pair) {
    vec2 offset = stride * distances[pair];
    return (finite(tap(source, uv - offset)) + finite(tap(source, uv + offset))) * weights[pair];
}

void main() {
    vec4 sum = finite(tap(source, uv)) * middle;
    if (VARIANT > 0u) sum += both_sides(0);
    if (VARIANT > 1u) sum += both_sides(1);
    if (VARIANT > 2u) sum += both_sides(2);
    if (VARIANT > 3u) sum += both_sides(3);
    color = for_target(sum);
}
