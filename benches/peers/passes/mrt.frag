#version 450
// One read and three writes: the colour, its inverse and its grey.

// WebGPU has no combined image samplers.
#ifdef SEPARATE_SAMPLER
layout(set = 0, binding = 0) uniform texture2D source_image;
layout(set = 0, binding = 1) uniform sampler source_sampler;
#define source sampler2D(source_image, source_sampler)
#else
layout(set = 0, binding = 0) uniform sampler2D source;
#endif

layout(location = 0) out vec4 colour;
layout(location = 1) out vec4 inverted;
layout(location = 2) out vec4 grey;

void main() {
    vec3 rgb = texelFetch(source, ivec2(gl_FragCoord.xy), 0).rgb;
    colour = vec4(rgb, 1.0);
    inverted = vec4(1.0 - rgb, 1.0);
    grey = vec4(vec3((rgb.r + rgb.g + rgb.b) / 3.0), 1.0);
}
