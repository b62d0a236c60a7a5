#version 450
// The light that glows, at half the size. Each texel is judged alone, so that a thin line glows steadily.
#include "effect.glsl"

layout(push_constant) uniform Push {
    float threshold;
};

vec3 glowing(ivec2 texel) {
    vec3 value = texelFetch(source, min(texel, textureSize(source, 0) - 1), 0).rgb;
    // Infinity is a fault rather than a light, and would flood the picture. NaN fails the comparison too.
    value = mix(vec3(0.0), max(value, 0.0), lessThanEqual(value, vec3(GREATEST_HALF)));
    vec3 light = SOURCE_IS_LINEAR ? value : min(to_linear(value), GREATEST_HALF);
    // A parabola joins nothing, at half the threshold, to the straight line of what exceeds it.
    float peak = brightest(light);
    float knee = clamp(peak - 0.5 * threshold, 0.0, threshold);
    float excess = max(peak - threshold, knee * knee / (2.0 * threshold + 1e-6));
    return light * (excess / max(peak, 1e-6));
}

void main() {
    ivec2 corner = ivec2(gl_FragCoord.xy) * 2;
    vec3 sum = glowing(corner) + glowing(corner + ivec2(1, 0)) + glowing(corner + ivec2(0, 1)) + glowing(corner + 1);
    color = vec4(sum * 0.25, 0.0);
}
