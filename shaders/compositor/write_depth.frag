#version 450
// Passes on the depths that a composited batch left in an image. The depth test keeps the nearer of each pair.
layout(binding = 0) uniform sampler2D new_depths;

void main() {
    gl_FragDepth = texelFetch(new_depths, ivec2(gl_FragCoord.xy), 0).r;
}
