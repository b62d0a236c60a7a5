#version 450
// egui's vertices. Their colours are sRGB-encoded, with premultiplied alpha.

layout(push_constant) uniform Push {
    vec2 points_to_clip;
    // For the fragment shader.
    vec2 levels;
};

layout(location = 0) in vec2 point;
layout(location = 1) in vec2 vertex_uv;
layout(location = 2) in vec4 vertex_tint;
layout(location = 0) out vec2 uv;
layout(location = 1) out vec4 tint;

void main() {
    uv = vertex_uv;
    tint = vertex_tint;
    gl_Position = vec4(point * points_to_clip - 1.0, 0.0, 1.0);
}
