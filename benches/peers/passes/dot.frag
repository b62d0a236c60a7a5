#version 450

layout(location = 0) in vec2 given;
layout(location = 0) out vec4 color;

void main() {
    color = vec4(given, 0.5, 1.0);
}
