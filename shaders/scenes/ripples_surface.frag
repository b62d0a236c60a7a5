#version 450
// The slope of the water, and how it curves.

layout(binding = 0) uniform sampler2D heights;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 surface;

#define HEIGHT(x, y) textureLodOffset(heights, uv, 0.0, ivec2(x, y)).r

void main() {
    vec2 low = vec2(HEIGHT(-1, 0), HEIGHT(0, -1)), high = vec2(HEIGHT(1, 0), HEIGHT(0, 1));
    surface = vec4(high - low, dot(low + high, vec2(1.0)) - 4.0 * HEIGHT(0, 0), 1.0);
}
