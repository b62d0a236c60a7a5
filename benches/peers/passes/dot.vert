#version 450
// A triangle around the centre of one pixel of a target of 100 by 100. Each draw has a place and a colour of its own.

#ifdef PUSH
layout(push_constant) uniform Dot {
#else
layout(binding = 0) uniform Dot {
#endif
    vec2 place;
    vec2 color;
} given;

layout(location = 0) out vec2 color;

void main() {
    vec2 corner = vec2(float(gl_VertexIndex) - 1.0, gl_VertexIndex == 1 ? 1.0 : -1.0);
    gl_Position = vec4(given.place + corner * 0.01, 0.0, 1.0);
    color = given.color;
}
