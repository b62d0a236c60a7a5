#version 450
// Adds the glow, and maps the light to the target's range.
#include "effect.glsl"

const bool GLOWS = VARIANT % 2u == 1u;
const uint TONE_MAP = VARIANT / 2u;
const uint SOFT = 0u, FILMIC = 1u, REINHARD = 2u;

layout(binding = 1) uniform sampler2D glow;
layout(push_constant) uniform Push {
    vec2 covered;
    float strength;
    float exposure;
};

vec3 roll_off(vec3 light) {
    const float START = 0.8, ROOM = 1.0 - START;
    float peak = max(brightest(light), START);
    float mapped = 1.0 - ROOM * ROOM / (peak - START + ROOM);
    // Scaling all three alike keeps the hue. What had to be taken off whitens the colour, as it would on film.
    float lost = 0.2 * (peak - mapped);
    return mix(light * (mapped / peak), vec3(mapped), lost / (1.0 + lost));
}

vec3 tone_map(vec3 light) {
    if (TONE_MAP == SOFT) {
        return roll_off(light);
    } else if (TONE_MAP == FILMIC) {
        return min(light * (2.51 * light + 0.03) / (light * (2.43 * light + 0.59) + 0.14), 1.0);
    } else if (TONE_MAP == REINHARD) {
        return light / (1.0 + light);
    }
    return light;
}

void main() {
    // Premultiplied colour without its alpha is the picture over black.
    vec4 picture = SOURCE_IS_BYTES ? tap(source, uv) : max(finite(tap(source, uv)), 0.0);
    vec3 light = source_to_linear(picture.rgb);
    if (GLOWS) {
        light += tap(glow, 0.5 + (uv - 0.5) * covered).rgb * strength;
    }
    vec3 result = linear_to_target(tone_map(min(light * exposure, GREATEST_HALF)));
    if (TARGET_IS_BYTES && !TARGET_IS_LINEAR) {
        // Noise breaks up the bands of a dim glow. It is under half a level, so it changes no exact 8-bit value.
        float noise = fract(dot(gl_FragCoord.xy, vec2(0.7548777, 0.5698403))) - 0.5;
        result += noise * (0.6 / 255.0);
    }
    // Glow over a transparent background needs some alpha to be seen.
    color = vec4(result, min(max(picture.a, brightest(result)), 1.0));
}
