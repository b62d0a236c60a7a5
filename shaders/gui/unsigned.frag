#version 450
// Unsigned integers and stencil values in false colour. 0 is nothing.
#include "fragment.glsl"

layout(binding = 0) uniform usampler2D image;

// Several channels are the digits of one number in this base.
const uint CHANNEL_BASE = 257u;

void main() {
    // A missing alpha reads as 1, so it is left out. Beside stencil, the other components are undefined.
    uvec4 texel = textureLod(image, uv, 0.0);
    uint number = ONE_CHANNEL ? texel.r : texel.r + CHANNEL_BASE * (texel.g + CHANNEL_BASE * texel.b);
    vec4 numbered = number == 0u ? vec4(0.0) : false_color(number);
    emit(COLOR_BYTES ? vec4(texel) / 255.0 : numbered);
}
