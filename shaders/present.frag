#version 450
// Copies the finished picture to the window, so that the window shows stored values whatever its format.
#include "ashglow/color.glsl"

layout(binding = 0) uniform sampler2D picture;
layout(push_constant) uniform Push {
    bool picture_is_linear;
    bool window_is_linear;
};

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    // Premultiplied colour without its alpha is the picture over black.
    vec3 value = textureLod(picture, uv, 0.0).rgb;
    if (picture_is_linear != window_is_linear) {
        value = window_is_linear ? to_linear(value) : to_stored(value);
    }
    color = vec4(value, 1.0);
}
