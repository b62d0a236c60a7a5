#version 450
// Mixes one level of the glow with all the wider ones, and softens both, so that no level's grid shows.
#include "effect.glsl"

layout(binding = 1) uniform sampler2D wider;
layout(push_constant) uniform Push {
    vec2 covered;
    float share_of_wider;
};

vec4 soft(sampler2D image, vec2 at) {
    return mean_of_four(image, at, 0.5 / vec2(textureSize(image, 0)));
}

void main() {
    color = mix(soft(source, uv), soft(wider, 0.5 + (uv - 0.5) * covered), share_of_wider);
}
