// The sRGB transfer function, between sRGB-encoded values and linear light.
#ifndef ASHGLOW_COLOR
#define ASHGLOW_COLOR

vec3 to_linear(vec3 encoded) {
    vec3 curve = pow((max(encoded, 0.0) + 0.055) / 1.055, vec3(2.4));
    return mix(curve, encoded / 12.92, lessThanEqual(encoded, vec3(0.04045)));
}

// The sRGB-encoded value, which is what an 8-bit image stores.
vec3 to_stored(vec3 light) {
    vec3 curve = 1.055 * pow(max(light, 0.0), vec3(1.0 / 2.4)) - 0.055;
    return mix(curve, light * 12.92, lessThanEqual(light, vec3(0.0031308)));
}

vec4 premultiply(vec4 straight) {
    return vec4(straight.rgb * straight.a, straight.a);
}

vec4 unpremultiply(vec4 color) {
    return vec4(color.a > 0.0 ? color.rgb / color.a : vec3(0.0), color.a);
}

// The curve applies to straight colour, so a premultiplied one is divided first.
vec4 premultiplied_to_linear(vec4 color) {
    return vec4(to_linear(unpremultiply(color).rgb) * color.a, color.a);
}

vec4 premultiplied_to_stored(vec4 color) {
    return vec4(to_stored(unpremultiply(color).rgb) * color.a, color.a);
}

#endif
