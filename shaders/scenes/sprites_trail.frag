#version 450
// This frame's sprites over the frame before, which fades towards a night sky.

layout(binding = 0) uniform sampler2D sprites;
layout(binding = 1) uniform sampler2D before;
layout(push_constant) uniform Push {
    float keep;
};

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec2 from_glow = uv - vec2(0.5, 0.6);
    vec3 sky = mix(vec3(0.11, 0.07, 0.20), vec3(0.02, 0.02, 0.06), min(dot(from_glow, from_glow) * 2.5, 1.0));
    // A new image is transparent, so the first frame is all sky.
    vec4 past = texelFetch(before, pixel, 0);
    vec4 now = texelFetch(sprites, pixel, 0);
    color = vec4(now.rgb + mix(sky, past.rgb, keep * past.a) * (1.0 - now.a), 1.0);
}
