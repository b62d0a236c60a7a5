#version 450
// Ids in false colour. -1 is nothing.
#include "fragment.glsl"

layout(binding = 0) uniform isampler2D image;

void main() {
    int id = textureLod(image, uv, 0.0).r;
    emit(id == -1 ? vec4(0.0) : false_color(uint(id)));
}
