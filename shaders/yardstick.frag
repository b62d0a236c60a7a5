#version 450
// A fixed piece of work that tells how fast the machine is at this moment. Reports that users keep are measured
// against it, so it must never change.

layout(binding = 0) uniform sampler2D source;
layout(location = 0) out vec4 color;

void main() {
    vec2 at = gl_FragCoord.xy / 500.0;
    color = at.xyxy;
    for (int i = 1; i <= 12; i++) {
        color = mix(color, texture(source, at / float(i)), at.x);
    }
}
