#version 450
// One step of a whirl: the last step, turned and zoomed a little, fades into a fixed pattern.

// WebGPU has no combined image samplers.
#ifdef SEPARATE_SAMPLER
layout(set = 0, binding = 0) uniform texture2D source_image;
layout(set = 0, binding = 1) uniform sampler source_sampler;
#define source sampler2D(source_image, source_sampler)
#else
layout(set = 0, binding = 0) uniform sampler2D source;
#endif

layout(location = 0) out vec4 colour;

void main() {
    vec2 uv = gl_FragCoord.xy / vec2(textureSize(source, 0));
    vec2 from_centre = uv - 0.5;
    vec4 past = textureLod(source, 0.5 + from_centre * 0.995 + vec2(-from_centre.y, from_centre.x) * 0.01, 0.0);
    // The pattern keeps the values away from zero, where denormals would change the cost of a step.
    vec4 pattern = vec4(0.1 + 0.9 * fract(uv * 8.0), 0.5, 1.0);
    colour = mix(past, pattern, 0.1);
}
