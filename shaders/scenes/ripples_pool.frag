#version 450
// The floor as it is seen through the water, and the sky as it is mirrored there.

layout(binding = 0) uniform sampler2D surface;
layout(binding = 1) uniform sampler2D bottom;
layout(push_constant) uniform Push {
    vec2 size;
    vec2 surface_per_pixel;
    vec2 bottom_per_pixel;
};

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main() {
    vec3 water = textureLod(surface, gl_FragCoord.xy * surface_per_pixel, 0.0).xyz;
    // Steep water would bend light without limit.
    vec2 slope = water.xy * inversesqrt(1.0 + 6.0 * dot(water.xy, water.xy));
    vec2 seen = gl_FragCoord.xy - 0.5 * size + slope * 34.0;
    vec3 light = textureLod(bottom, 0.5 + seen * bottom_per_pixel, 0.0).rgb;

    // A crest is a lens that gathers sunlight, and a trough spreads it.
    float lens = -water.z * 16.0;
    light *= 1.0 + 0.6 * lens / (1.0 + abs(lens));
    float facing = max(dot(slope, vec2(-2.2, -2.9)), 0.0);
    light += vec3(0.85, 0.95, 1.0) * (0.9 * facing * facing / (0.35 + facing * facing));

    vec2 from_sun = uv - vec2(0.4, 0.35);
    color = vec4(light * (1.08 - 0.9 * dot(from_sun, from_sun)), 1.0);
}
