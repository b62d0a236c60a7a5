#version 450
// One read and three writes: the colour, its inverse and its grey.

layout(binding = 0) uniform sampler2D source;

layout(location = 0) out vec4 color;
layout(location = 1) out vec4 inverse;
layout(location = 2) out vec4 grey;

void main() {
    // Premultiplied colour without its alpha is the picture over black.
    vec3 rgb = texelFetch(source, ivec2(gl_FragCoord.xy), 0).rgb;
    color = vec4(rgb, 1.0);
    inverse = vec4(1.0 - rgb, 1.0);
    grey = vec4(vec3((rgb.r + rgb.g + rgb.b) / 3.0), 1.0);
}
