#version 450
// Copies the finished picture to the window, in the encoding that the window's format and colour space call for.
#include "ashglow/color.glsl"

// An overlay is blended, so it keeps its alpha.
layout(constant_id = 0) const bool OVERLAY = false;
// The window takes BT.2020 primaries on the PQ curve.
layout(constant_id = 1) const bool HDR10 = false;

layout(binding = 0) uniform sampler2D picture;
layout(push_constant) uniform Push {
    bool picture_is_linear;
    // With HDR10, the light is made linear first.
    bool window_is_linear;
    // The window's linear value for the picture's white.
    float white;
};

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

// From ITU-R BT.2087. Its columns are sRGB's red, green and blue.
const mat3 TO_BT2020 = mat3(0.6274, 0.0691, 0.0164, 0.3293, 0.9195, 0.0880, 0.0433, 0.0114, 0.8956);

// The curve of SMPTE ST 2084. Light of 1 is 10,000 nits.
vec3 to_pq(vec3 light) {
    vec3 power = pow(clamp(light, 1e-12, 1.0), vec3(2610.0 / 16384.0));
    return pow((107.0 + 2413.0 * power) / (128.0 + 2392.0 * power), vec3(2523.0 / 32.0));
}

void main() {
    // Premultiplied colour without its alpha is the picture over black.
    vec4 texel = textureLod(picture, uv, 0.0);
    color = OVERLAY ? texel : vec4(texel.rgb, 1.0);
    if (picture_is_linear != window_is_linear) {
        color = window_is_linear ? premultiplied_to_linear(color) : premultiplied_to_stored(color);
    }
    color.rgb *= white;
    if (HDR10) {
        color = premultiply(vec4(to_pq(TO_BT2020 * unpremultiply(color).rgb), color.a));
    }
}
