// What the built-in effects share. `Chain::draw` sets the constants.
#include "ashglow/color.glsl"

layout(constant_id = 0) const bool SOURCE_IS_LINEAR = false;
layout(constant_id = 1) const bool TARGET_IS_LINEAR = false;
layout(constant_id = 2) const uint VARIANT = 0u;

layout(binding = 0) uniform sampler2D source;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

const float GREATEST_HALF = 65504.0;

// One NaN would spread through a blur, and stay in a history for ever.
vec4 finite(vec4 value) {
    return mix(clamp(value, -GREATEST_HALF, GREATEST_HALF), vec4(0.0), isnan(value));
}

vec4 tap(sampler2D image, vec2 at) {
    return textureLod(image, at, 0.0);
}

// A value of the source, as the target must hold it.
vec4 for_target(vec4 value) {
    if (SOURCE_IS_LINEAR == TARGET_IS_LINEAR) {
        return value;
    }
    return TARGET_IS_LINEAR ? premultiplied_to_linear(value) : premultiplied_to_stored(value);
}

float brightest(vec3 value) {
    return max(value.r, max(value.g, value.b));
}
