#version 450
// The light that glows, at half the size. Each texel is judged alone, so that a thin line glows steadily.
#include "effect.glsl"

layout(push_constant) uniform Push {
    vec2 texel;
    float threshold;
    // 1 / (2 * threshold)
    float bend;
};

vec3 glowing(float x, float y) {
    vec3 light = tap(source, (gl_FragCoord.xy * 2.0 + vec2(x, y)) * texel).rgb;
    if (SOURCE_IS_BYTES) {
        light = source_to_linear(light);
    } else {
        // Infinity is a fault rather than a light, and would flood the picture. NaN fails the comparison too.
        light = mix(vec3(0.0), max(light, 0.0), lessThanEqual(light, vec3(GREATEST_HALF)));
        light = min(source_to_linear(light), GREATEST_HALF);
    }
    // A parabola joins nothing, at half the threshold, to the straight line of what exceeds it.
    float peak = brightest(light);
    float knee = clamp(peak - 0.5 * threshold, 0.0, threshold);
    return light * (max(peak - threshold, knee * knee * bend) / max(peak, 1e-6));
}

void main() {
    color = vec4(0.25 * (glowing(-0.5, -0.5) + glowing(0.5, -0.5) + glowing(-0.5, 0.5) + glowing(0.5, 0.5)), 0.0);
}
