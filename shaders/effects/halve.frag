#version 450
// Halves a picture. The weights are 1:3:3:1 each way, so that a moving point of light does not shimmer.
#include "effect.glsl"

layout(push_constant) uniform Push {
    vec2 texel;
};

void main() {
    vec2 low = (gl_FragCoord.xy * 2.0 - 0.75) * texel;
    vec2 high = low + 1.5 * texel;
    color = tap(source, low) + tap(source, vec2(high.x, low.y)) + tap(source, vec2(low.x, high.y)) + tap(source, high);
    color = finite(0.25 * color);
}
