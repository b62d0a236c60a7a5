#version 450
// White for the living. The dead are black, or cool down through blue.

layout(binding = 0) uniform sampler2D world;
layout(push_constant) uniform Push {
    float cell_side;
    float afterglow;
};

layout(location = 0) out vec4 color;

void main() {
    vec2 cell = texelFetch(world, ivec2(gl_FragCoord.xy / cell_side), 0).rg;
    float warm = cell.g, hot = warm * warm * warm * warm;
    hot *= hot;
    vec3 glow = vec3(0.10, 0.07, 0.34) * warm + vec3(0.0, 0.30, 0.36) * hot + vec3(0.90, 0.63, 0.30) * (hot * hot);
    color = vec4(max(vec3(cell.r), glow * afterglow), 1.0);
}
