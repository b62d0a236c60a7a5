// What the built-in effects share. `Chain::draw` sets the constants.
#include "ashglow/color.glsl"
#include "quick_srgb.glsl"

layout(constant_id = 0) const bool SOURCE_IS_LINEAR = false;
layout(constant_id = 1) const bool TARGET_IS_LINEAR = false;
layout(constant_id = 2) const uint VARIANT = 0u;
// Bytes hold nothing outside 0 to 1, and no NaN.
layout(constant_id = 3) const bool SOURCE_IS_BYTES = false;
layout(constant_id = 4) const bool TARGET_IS_BYTES = false;

layout(binding = 0) uniform sampler2D source;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

const float GREATEST_HALF = 65504.0;

// One NaN would spread through a blur, and stay in a history for ever.
vec4 finite(vec4 value) {
    return mix(clamp(value, -GREATEST_HALF, GREATEST_HALF), vec4(0.0), isnan(value));
}

vec3 source_to_linear(vec3 x) {
    return SOURCE_IS_LINEAR ? x : SOURCE_IS_BYTES ? quick_to_linear(x) : to_linear(x);
}

vec3 linear_to_target(vec3 light) {
    return TARGET_IS_LINEAR ? light : TARGET_IS_BYTES ? quick_to_stored(light) : to_stored(light);
}

vec4 tap(sampler2D image, vec2 at) {
    return textureLod(image, at, 0.0);
}

// The mean of the samples at the corners of a box, whose half size is `offset`.
vec4 mean_of_four(sampler2D image, vec2 at, vec2 offset) {
    vec2 low = at - offset;
    vec2 high = at + offset;
    return 0.25 * (tap(image, low) + tap(image, high) + tap(image, vec2(low.x, high.y)) + tap(image, vec2(high.x, low.y)));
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
