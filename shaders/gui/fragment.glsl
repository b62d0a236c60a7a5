// What the fragment shaders of the egui painter share.
#include "ashglow/color.glsl"

layout(constant_id = 0) const bool TARGET_IS_LIGHT = false;

layout(location = 0) in vec2 uv;
layout(location = 1) in vec4 tint;
layout(location = 0) out vec4 color;

void emit(vec4 stored) {
    color = TARGET_IS_LIGHT ? premultiplied_to_linear(stored * tint) : stored * tint;
}

// A bright colour for a number. Steps of the golden ratio put the hues of neighbouring numbers far apart.
vec4 false_color(uint number) {
    float hue = float(number * 2654435769u >> 8) / 16777216.0;
    float depth = 0.55 + 0.35 * float(number * 3242174889u >> 24) / 255.0;
    vec3 wheel = clamp(abs(fract(hue + vec3(0.0, 2.0, 1.0) / 3.0) * 6.0 - 3.0) - 1.0, 0.0, 1.0);
    return vec4(mix(vec3(1.0), wheel, depth), 1.0);
}
