#version 450
// Unsigned integers and stencil values in false colour. 0 is nothing.
#include "fragment.glsl"

layout(constant_id = 2) const bool ONE_CHANNEL = false;
// Four bytes are a colour, as they are in a file.
layout(constant_id = 4) const bool BYTES = false;

layout(binding = 0) uniform usampler2D image;

void main() {
    // A missing alpha reads as 1, so it is left out. Beside stencil, the other components are undefined.
    uvec4 texel = textureLod(image, uv, 0.0);
    uint number = ONE_CHANNEL ? texel.r : texel.r + 257u * texel.g + 66049u * texel.b;
    emit(BYTES ? vec4(texel) / 255.0 : number == 0u ? vec4(0.0) : false_color(number));
}
