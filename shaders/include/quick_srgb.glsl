// The sRGB curve from 0 to 1, within a sixteenth of a level each way. On a CPU these are far cheaper than `pow`.
#ifndef QUICK_SRGB
#define QUICK_SRGB

vec3 quick_to_linear(vec3 x) {
    vec3 curve = 0.0009691 + x * (0.0307019 + x * (0.5378903 + x * (0.60908 + x * (-0.2348842 + x * 0.0562429))));
    return mix(curve, x * (1.0 / 12.92), lessThanEqual(x, vec3(0.04045)));
}

vec3 quick_to_stored(vec3 light) {
    vec3 x = sqrt(sqrt(min(light, 1.0)));
    vec3 curve = -0.0644124 + x * (0.1954585 + x * (1.1218528 + x * (-0.3317552 + x * 0.0788563)));
    return mix(curve, light * 12.92, lessThanEqual(light, vec3(0.0031308)));
}

#endif
