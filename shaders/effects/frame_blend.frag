#version 450
// The weighted sum of the last VARIANT frames.
#include "effect.glsl"

layout(binding = 1) uniform sampler2D past1;
layout(binding = 2) uniform sampler2D past2;
layout(binding = 3) uniform sampler2D past3;
layout(binding = 4) uniform sampler2D past4;
layout(binding = 5) uniform sampler2D past5;
layout(binding = 6) uniform sampler2D past6;
layout(binding = 7) uniform sampler2D past7;
layout(binding = 8) uniform sampler2D past8;
layout(binding = 9) uniform sampler2D past9;
layout(binding = 10) uniform sampler2D past10;
layout(binding = 11) uniform sampler2D past11;
layout(binding = 12) uniform sampler2D past12;
layout(binding = 13) uniform sampler2D past13;
layout(binding = 14) uniform sampler2D past14;
layout(binding = 15) uniform sampler2D past15;
layout(push_constant) uniform Push {
    float weights[16];
};

// Not every device can index an array of textures with a variable.
#define ADD(age) if (VARIANT > age) sum += tap(past##age, uv) * weights[age];

void main() {
    vec4 sum = tap(source, uv) * weights[0];
    ADD(1) ADD(2) ADD(3) ADD(4) ADD(5) ADD(6) ADD(7) ADD(8) ADD(9) ADD(10) ADD(11) ADD(12) ADD(13) ADD(14) ADD(15)
    color = for_target(sum);
}
