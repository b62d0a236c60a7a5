// The blend modes of the W3C's Compositing and Blending Level 1. They are numbered as `GroupBlend` is.
#ifndef CSS_BLEND
#define CSS_BLEND
#include "ashglow/color.glsl"

const uint CSS_NORMAL = 0u;
const uint CSS_MULTIPLY = 1u;
const uint CSS_SCREEN = 2u;
const uint CSS_OVERLAY = 3u;
const uint CSS_DARKEN = 4u;
const uint CSS_LIGHTEN = 5u;
const uint CSS_COLOR_DODGE = 6u;
const uint CSS_COLOR_BURN = 7u;
const uint CSS_HARD_LIGHT = 8u;
const uint CSS_SOFT_LIGHT = 9u;
const uint CSS_DIFFERENCE = 10u;
const uint CSS_EXCLUSION = 11u;
const uint CSS_HUE = 12u;
const uint CSS_SATURATION = 13u;
const uint CSS_COLOR = 14u;
const uint CSS_LUMINOSITY = 15u;

// Less than a level of any format that is drawn to. Dividing by alpha leaves errors below it, which must not count as
// a colour where a formula has a jump.
const float NEGLIGIBLE = 1e-5;

vec3 screen(vec3 backdrop, vec3 source) {
    return backdrop + source - backdrop * source;
}

vec3 hard_light(vec3 backdrop, vec3 source) {
    return mix(screen(backdrop, 2.0 * source - 1.0), backdrop * 2.0 * source, lessThanEqual(source, vec3(0.5)));
}

vec3 soft_light(vec3 backdrop, vec3 source) {
    vec3 cubic = ((16.0 * backdrop - 12.0) * backdrop + 4.0) * backdrop;
    vec3 lightest = mix(sqrt(backdrop), cubic, lessThanEqual(backdrop, vec3(0.25)));
    vec3 darkened = backdrop - (1.0 - 2.0 * source) * backdrop * (1.0 - backdrop);
    return mix(backdrop + (2.0 * source - 1.0) * (lightest - backdrop), darkened, lessThanEqual(source, vec3(0.5)));
}

// Black stays black, even under white.
vec3 color_dodge(vec3 backdrop, vec3 source) {
    vec3 quotient = min(backdrop / max(1.0 - source, NEGLIGIBLE), 1.0);
    return mix(quotient, vec3(0.0), lessThan(backdrop, vec3(NEGLIGIBLE)));
}

float least(vec3 color) {
    return min(color.r, min(color.g, color.b));
}

float greatest(vec3 color) {
    return max(color.r, max(color.g, color.b));
}

float luminosity(vec3 color) {
    return dot(color, vec3(0.3, 0.59, 0.11));
}

// A colour that this takes out of range is moved towards the grey of that luminosity.
vec3 with_luminosity(vec3 color, float wanted) {
    vec3 chroma = color - luminosity(color);
    float room_below = wanted / max(-least(chroma), NEGLIGIBLE);
    float room_above = (1.0 - wanted) / max(greatest(chroma), NEGLIGIBLE);
    return wanted + chroma * min(min(room_below, room_above), 1.0);
}

vec3 with_saturation_of(vec3 color, vec3 model) {
    float own = greatest(color) - least(color);
    return own > NEGLIGIBLE ? (color - least(color)) * ((greatest(model) - least(model)) / own) : vec3(0.0);
}

// The specification's B(Cb, Cs), of straight colours.
vec3 css_blend(uint mode, vec3 backdrop, vec3 source) {
    switch (mode) {
        case CSS_MULTIPLY: return backdrop * source;
        case CSS_DARKEN: return min(backdrop, source);
        case CSS_LIGHTEN: return max(backdrop, source);
        case CSS_DIFFERENCE: return abs(backdrop - source);
    }
    // The rest mean nothing past white.
    backdrop = clamp(backdrop, 0.0, 1.0);
    source = clamp(source, 0.0, 1.0);
    switch (mode) {
        case CSS_SCREEN: return screen(backdrop, source);
        case CSS_OVERLAY: return hard_light(source, backdrop);
        case CSS_COLOR_DODGE: return color_dodge(backdrop, source);
        case CSS_COLOR_BURN: return 1.0 - color_dodge(1.0 - backdrop, 1.0 - source);
        case CSS_HARD_LIGHT: return hard_light(backdrop, source);
        case CSS_SOFT_LIGHT: return soft_light(backdrop, source);
        case CSS_EXCLUSION: return backdrop + source - 2.0 * backdrop * source;
        case CSS_HUE: return with_luminosity(with_saturation_of(source, backdrop), luminosity(backdrop));
        case CSS_SATURATION: return with_luminosity(with_saturation_of(backdrop, source), luminosity(backdrop));
        case CSS_COLOR: return with_luminosity(source, luminosity(backdrop));
        case CSS_LUMINOSITY: return with_luminosity(backdrop, luminosity(source));
    }
    return source;
}

// The premultiplied colour that gives the mode's result when it is laid over `backdrop` normally.
vec4 css_mix(uint mode, vec4 source, vec4 backdrop) {
    backdrop.a = clamp(backdrop.a, 0.0, 1.0);
    vec3 blended = css_blend(mode, unpremultiply(backdrop).rgb, unpremultiply(source).rgb);
    return vec4(mix(source.rgb, source.a * blended, backdrop.a), source.a);
}

#endif
