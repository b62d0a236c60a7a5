#version 450
// Mixes one level of the glow with all the wider ones, and softens both, so that no level's grid shows.
#include "effect.glsl"

layout(binding = 1) uniform sampler2D wider;
layout(push_constant) uniform Push {
    vec2 covered;
    float share_of_wider;
};

vec4 soft(sampler2D image, vec2 at) {
    vec2 offset = 0.5 / vec2(textureSize(image, 0));
    vec2 across = vec2(offset.x, -offset.y);
    return 0.25 * (tap(image, at - offset) + tap(image, at + offset) + tap(image, at - across) + tap(image, at + across));
}

void main() {
    color = mix(soft(source, uv), soft(wider, uv * covered), share_of_wider);
}
