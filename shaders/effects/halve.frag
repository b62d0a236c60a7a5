#version 450
// Halves a picture about its middle. src/draw/effects/pyramid.rs has the weights.
#include "effect.glsl"

layout(push_constant) uniform Push {
    vec2 texel;
    // These two are in pixels of the source. The first is where the target's corner lies.
    vec2 origin;
    vec2 tap_offset;
};

void main() {
    color = finite(mean_of_four(source, (origin + gl_FragCoord.xy * 2.0) * texel, tap_offset * texel));
}
