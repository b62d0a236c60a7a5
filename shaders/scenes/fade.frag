#version 450
// The frame before times 0.8, truncated. Integer division makes that exact on every driver.

layout(binding = 0) uniform usampler2D before;

layout(location = 0) out uvec4 levels;
layout(location = 1) out vec4 color;

void main() {
    levels = uvec4(texelFetch(before, ivec2(gl_FragCoord.xy), 0).rgb * 4u / 5u, 255u);
    color = vec4(levels) / 255.0;
}
