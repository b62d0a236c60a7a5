#version 450
// The light that glows, at half the size: the mean of a block of pixels, each of which is judged alone.
//
// Anti-aliasing shares a thin thing out among several pixels, each of which may be too dim to glow, but it keeps their
// sum. So a pixel is also judged by the peak that it and its neighbours add up to, and glows by its coverage of that.
#include "effect.glsl"

layout(push_constant) uniform Push {
    vec2 texel;
    float threshold;
    // 1 / (2 * threshold)
    float bend;
    // The greatest peak that is inferred, as the source would hold it.
    float ceiling;
};

// A block is weighed 1:1 along an even side of the source, and 1:2:1 along an odd one.
const int ODD_X = int(VARIANT & 1u);
const int ODD_Y = int(VARIANT >> 1);

// Two equal pixels may be a narrow bright line or a wider, dimmer one. A sum past the ceiling speaks for the second,
// so it lowers the peak again: by this share of the excess, and at most by that share of the ceiling.
const float EXCESS_SLOPE = 0.15;
const float MOST_LOWERED = 0.04;
// A slanting line spills to both sides of its brightest pixel. This share of the lesser spill counts towards the peak.
const float SPILL_SHARE = 0.5;
const float TINY = 1e-6;

// The centre of the block's first pixel.
vec2 first;
// Weighs the channels into the one level that peaks are inferred from.
vec3 channel;

// Neighbouring pixels ask for the same places, and the driver fetches each once.
vec3 fetch(int x, int y) {
    vec3 value = tap(source, (first + vec2(x, y)) * texel).rgb;
    // Infinity is a fault rather than a light, and would flood the picture. NaN fails the comparison too.
    return SOURCE_IS_BYTES ? value : mix(vec3(0.0), max(value, 0.0), lessThanEqual(value, vec3(GREATEST_HALF)));
}

float level(int x, int y) {
    return dot(fetch(x, y), channel);
}

// The channel in which the block stands out most, so that a background of another colour does not hide a thing.
vec3 telling_channel() {
    int right = 1 + ODD_X;
    int bottom = 1 + ODD_Y;
    vec3 greatest = vec3(0.0);
    vec3 least = vec3(GREATEST_HALF);
    for (int y = 0; y <= bottom; y++) {
        for (int x = 0; x <= right; x++) {
            greatest = max(greatest, fetch(x, y));
        }
        least = min(least, min(fetch(-1, y), fetch(right + 1, y)));
    }
    for (int x = 0; x <= right; x++) {
        least = min(least, min(fetch(x, -1), fetch(x, bottom + 1)));
    }
    vec3 score = greatest * (greatest - least);
    vec3 best = step(brightest(score), score);
    return best / (best.r + best.g + best.b);
}

// What lies along one axis through a pixel. The pixel and its brighter neighbour are a pair.
struct Profile {
    float partner;
    // The other neighbour.
    float behind;
    // The brighter of the two pixels that flank the pair.
    float flank;
    // The level of a line across the axis, if all of its light were in one pixel.
    float peak;
};

Profile profile(float far_before, float before, float own, float after, float far_after) {
    float partner = max(before, after);
    float behind = min(before, after);
    // Between equal neighbours both pairs count, so that no direction is favoured.
    float flank = max(behind, max(before >= after ? far_before : 0.0, after >= before ? far_after : 0.0));
    float shared_out = max(min(own, partner) - flank, 0.0);
    float spill = max(min(behind - max(far_before, far_after), own - behind), 0.0);
    return Profile(partner, behind, flank, max(own, partner) + shared_out + SPILL_SHARE * spill);
}

// The level of a point, which is shared out along both axes. So is a slanting line, but it has a bright `diagonal`.
float point_peak(float own, Profile across, Profile down, float diagonal) {
    float ground = max(max(across.flank, down.flank), diagonal);
    float height = own - ground;
    float sum_across = height + max(across.partner - ground, 0.0);
    float sum_down = height + max(down.partner - ground, 0.0);
    return height > TINY ? ground + sum_across * sum_down / height : 0.0;
}

// How much of this light glows. A parabola joins nothing, at half the threshold, to the straight line of the excess.
float glowing(float light) {
    float knee = clamp(light - 0.5 * threshold, 0.0, threshold);
    return max(light - threshold, knee * knee * bend);
}

// How much light glows at a pixel, if it is part of something thin.
float inferred_glow(int x, int y) {
    float own = level(x, y);
    Profile across = profile(level(x - 2, y), level(x - 1, y), own, level(x + 1, y), level(x + 2, y));
    Profile down = profile(level(x, y - 2), level(x, y - 1), own, level(x, y + 1), level(x, y + 2));
    // A point brightens one diagonal neighbour, and a slanting line two opposite ones.
    float diagonal = max(min(level(x - 1, y - 1), level(x + 1, y + 1)), min(level(x - 1, y + 1), level(x + 1, y - 1)));

    float sum = max(max(across.peak, down.peak), point_peak(own, across, down, diagonal));
    float limit = ceiling - clamp((sum - ceiling) * EXCESS_SLOPE, 0.0, ceiling * MOST_LOWERED);
    float peak = max(min(sum, limit), max(own, max(across.partner, down.partner)));
    float background = min(own, min(across.behind, down.behind));
    float coverage = (own - background) / max(peak - background, TINY);
    return coverage * glowing(min(source_to_linear(vec3(peak)).r, GREATEST_HALF));
}

vec3 glow(int x, int y) {
    vec3 light = min(source_to_linear(fetch(x, y)), GREATEST_HALF);
    float amount = max(glowing(brightest(light)), inferred_glow(x, y));
    return light * (amount / max(brightest(light), TINY));
}

vec3 glow_of_row(int y) {
    return ODD_X == 1 ? 0.25 * (glow(0, y) + glow(2, y)) + 0.5 * glow(1, y) : 0.5 * (glow(0, y) + glow(1, y));
}

void main() {
    first = gl_FragCoord.xy * 2.0 - 0.5 - vec2(ODD_X, ODD_Y);
    channel = telling_channel();
    vec3 top = glow_of_row(0);
    vec3 next = glow_of_row(1);
    color = vec4(ODD_Y == 1 ? 0.25 * (top + glow_of_row(2)) + 0.5 * next : 0.5 * (top + next), 0.0);
}
