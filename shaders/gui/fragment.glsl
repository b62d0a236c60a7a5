// What the fragment shaders of the egui painter share.
#include "ashglow/color.glsl"

layout(constant_id = 0) const bool TARGET_IS_LINEAR = false;
layout(constant_id = 1) const bool SOURCE_IS_LINEAR = false;
layout(constant_id = 2) const bool ONE_CHANNEL = false;
// Samples along each side of a pixel. With only one, a thumbnail of a moving picture glitters.
layout(constant_id = 3) const int TAPS = 1;
// Four unsigned bytes are a colour, as they are in a file.
layout(constant_id = 4) const bool COLOR_BYTES = false;

layout(location = 0) in vec2 uv;
layout(location = 1) in vec4 tint;
layout(location = 0) out vec4 color;

// Takes an sRGB-encoded colour with premultiplied alpha.
void emit(vec4 encoded) {
    color = TARGET_IS_LINEAR ? premultiplied_to_linear(encoded * tint) : encoded * tint;
}

// The inverses of the golden ratio and of the plastic number, as fractions of 2^32. Steps of either never fall into a
// pattern, so neighbouring numbers land far apart.
const uint GOLDEN_STEP = 2654435769u;
const uint PLASTIC_STEP = 3242174889u;

// A bright colour for a number.
vec4 false_color(uint number) {
    float hue = float((number * GOLDEN_STEP) >> 8) / float(1 << 24);
    float saturation = 0.55 + 0.35 * float((number * PLASTIC_STEP) >> 24) / 255.0;
    vec3 wheel = clamp(abs(fract(hue + vec3(0.0, 2.0, 1.0) / 3.0) * 6.0 - 3.0) - 1.0, 0.0, 1.0);
    return vec4(mix(vec3(1.0), wheel, saturation), 1.0);
}
