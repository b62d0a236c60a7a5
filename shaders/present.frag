#version 450
// Copies the finished picture to the window, so that the window shows sRGB-encoded values whatever its format.
#include "ashglow/color.glsl"

// An overlay is blended, so it keeps its alpha.
layout(constant_id = 0) const bool OVERLAY = false;

layout(binding = 0) uniform sampler2D picture;
layout(push_constant) uniform Push {
    bool picture_is_linear;
    bool window_is_linear;
};

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    // Premultiplied colour without its alpha is the picture over black.
    vec4 texel = textureLod(picture, uv, 0.0);
    color = OVERLAY ? texel : vec4(texel.rgb, 1.0);
    if (picture_is_linear != window_is_linear) {
        color = window_is_linear ? premultiplied_to_linear(color) : premultiplied_to_stored(color);
    }
}
