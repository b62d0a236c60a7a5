#version 450
// Text, shapes, and images that hold colour or depth.
#include "fragment.glsl"

layout(binding = 0) uniform sampler2D image;
layout(push_constant) uniform Push {
    layout(offset = 8) float black;
    float white;
};

void main() {
    vec2 pixel = fwidth(uv);
    vec4 value = vec4(0.0);
    for (int tap = 0; tap < TAPS * TAPS; tap++) {
        vec2 offset = (vec2(tap % TAPS, tap / TAPS) + 0.5) / float(TAPS) - 0.5;
        value += textureLod(image, TAPS == 1 ? uv : uv + offset * pixel, 0.0) / float(TAPS * TAPS);
    }
    value.rgb = (value.rgb - black) / (white - black);
    value = ONE_CHANNEL ? vec4(value.rrr, 1.0) : value;
    emit(clamp(SOURCE_IS_LINEAR ? premultiplied_to_stored(value) : value, 0.0, 1.0));
}
