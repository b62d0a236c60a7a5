// The rule for a sprite's finish: its palette, gradient, bright tint, added colour and flash, in that order. Every path
// applies it with this. src/draw/prepare/finishes.rs makes the table.
//
// The includer defines SPRITE_FINISHES, the table's set and binding. Materials include it, so keep its names long.
//
// UNFINISHED leaves the code out. A specialization constant is not enough for SwiftShader, where a plain sprite would
// take over twice as long.
#ifndef ASHGLOW_FINISH
#define ASHGLOW_FINISH
#include "ashglow/shading.glsl"

layout(SPRITE_FINISHES) readonly buffer SpriteFinishes {
    uvec4 rows[];
} sprite_finishes;

const bool PALETTE_SWAPS = (FEATURES & 0x80000u) != 0u;
const bool GRADIENT_FILLS = (FEATURES & 0x100000u) != 0u;
const bool LONG_GRADIENTS = (FEATURES & 0x200000u) != 0u;

const uint FINISH_RECOLORS = 1u;
// Its straight colour stops at white, so that its edges and its opacity look the same however bright it is.
const uint FINISH_SATURATES = 2u;
const uint FINISH_HAS_DATA = 4u;
const uint FINISH_HAS_PALETTE = 8u;
const uint FINISH_HAS_GRADIENT = 16u;
const uint FINISH_IS_RADIAL = 32u;
const uint FINISH_DITHERS = 64u;

// The rows of a short gradient, and where a long one's starts and stops begin. `Lookup` in src/draw/resident/lookups.rs
// describes them.
const uint FINISH_SHORT_GRADIENT = 4u;
const uint FINISH_LONG_GRADIENT_STARTS = 2u;
const uint FINISH_LONG_GRADIENT_STOPS = 10u;

// The two rows that every finish has.
struct SpriteFinishHead {
    // The bits of the colour that multiplies the sprite's, and the flags above.
    uvec4 factor_and_flags;
    // The bits of the straight colour that is then added, and the first row of the details: the data, the palette, the
    // gradient's axes, and the rest of the gradient.
    uvec4 addend_and_details;
};

#ifdef UNFINISHED
#define SpriteFinish bool
#define load_sprite_finish(tint, key) false
#define finish_of_head(head) false
#define finish_has_palette(finish) false
#define swap_by_palette(finish, texel) (texel)
#define shade_by_palette(texels, texel_size, paint, finish, tint, point) shade(texels, texel_size, paint, tint, point)
#define place_in_gradient(finish, point) vec2(0.0)
#define apply_sprite_finish(finish, color, place, pixel) (color)
#else

struct SpriteFinish {
    uint flags;
    vec3 factor;
    vec3 addend;
    // The row of the first bucket, and the multiplier and the shift that give a colour's.
    uvec3 palette;
    // `Finish` in src/draw/sprite/finish.rs describes these two.
    mat2 gradient_axes;
    vec2 gradient_origin;
    uint gradient_row;
    uint gradient_row_count;
    uvec4 first_rows[FINISH_SHORT_GRADIENT];
};

// `tint` and `key` are an instance's, or a record's tint and flags.
SpriteFinishHead load_finish_head(uint tint, uint key) {
    if (!FINISHED_SPRITES) {
        return SpriteFinishHead(uvec4(0u), uvec4(0u));
    }
    uint row = has_sprite_finish(key) ? 2u * (tint & TINT_FINISH_NUMBER) + 2u : 0u;
    return SpriteFinishHead(sprite_finishes.rows[row], sprite_finishes.rows[row + 1u]);
}

vec4 load_finish_data(SpriteFinishHead head) {
    bool has_data = FINISHED_SPRITES && (head.factor_and_flags.w & FINISH_HAS_DATA) != 0u;
    return has_data ? uintBitsToFloat(sprite_finishes.rows[head.addend_and_details.w]) : vec4(0.0);
}

bool finish_has_palette(SpriteFinish finish) {
    return PALETTE_SWAPS && (finish.flags & FINISH_HAS_PALETTE) != 0u;
}

bool finish_has_gradient(SpriteFinish finish) {
    return GRADIENT_FILLS && (finish.flags & FINISH_HAS_GRADIENT) != 0u;
}

SpriteFinish finish_of_head(SpriteFinishHead head) {
    SpriteFinish finish;
    finish.flags = head.factor_and_flags.w;
    finish.factor = uintBitsToFloat(head.factor_and_flags.rgb);
    finish.addend = uintBitsToFloat(head.addend_and_details.rgb);
    uint details = head.addend_and_details.w;
    if (finish_has_palette(finish)) {
        finish.palette = sprite_finishes.rows[details + 1u].xyz;
    }
    if (finish_has_gradient(finish)) {
        finish.gradient_axes = mat2(uintBitsToFloat(sprite_finishes.rows[details + 2u]));
        uvec4 rest = sprite_finishes.rows[details + 3u];
        finish.gradient_origin = uintBitsToFloat(rest.xy);
        finish.gradient_row = rest.z;
        finish.gradient_row_count = rest.w;
        finish.first_rows[0] = sprite_finishes.rows[rest.z];
        finish.first_rows[1] = sprite_finishes.rows[rest.z + 1u];
        finish.first_rows[2] = sprite_finishes.rows[rest.z + 2u];
        finish.first_rows[3] = sprite_finishes.rows[rest.z + 3u];
    }
    return finish;
}

SpriteFinish load_sprite_finish(uint tint, uint key) {
    return finish_of_head(load_finish_head(tint, key));
}

// What the palette makes of a premultiplied RGBA8 texel. There must be one.
uint swap_by_palette(SpriteFinish finish, uint texel) {
    uvec4 bucket = sprite_finishes.rows[finish.palette.x + ((texel * finish.palette.y) >> finish.palette.z)];
    return texel == bucket.x ? bucket.y : texel == bucket.z ? bucket.w : texel;
}

vec4 swap_by_palette(SpriteFinish finish, vec4 texel) {
    uint own = packUnorm4x8(TEXELS_ARE_LIGHT ? premultiplied_to_stored(texel) : texel);
    uint other = swap_by_palette(finish, own);
    vec4 swapped = unpackUnorm4x8(other);
    return other == own ? texel : TEXELS_ARE_LIGHT ? premultiplied_to_linear(swapped) : swapped;
}

vec4 fetch_by_palette(sampler2DArray texels, vec2 texel_size, Paint paint, SpriteFinish finish, vec2 center) {
    center = REPEATS ? center : clamp_to_source_texels(paint, center);
    return swap_by_palette(finish, textureLod(texels, vec3(center * texel_size, float(paint.layer)), 0.0));
}

// A mix of the art's colours is none of them, so each texel is swapped before it is filtered, and mipmaps are of no use.
vec4 sample_by_palette(sampler2DArray texels, vec2 texel_size, Paint paint, SpriteFinish finish, vec2 point) {
    if (!LINEAR) {
        return fetch_by_palette(texels, texel_size, paint, finish, nearest_texel_center(paint, point));
    }
    bool nearest = NEAREST && paint.kind == PAINT_NEAREST;
    vec2 from_first = sharpened_point(paint, point) + paint.center - 0.5;
    vec2 first = nearest ? nearest_texel_center(paint, point) : floor(from_first) + paint.bounds.xy;
    vec2 share = nearest ? vec2(0.0) : fract(from_first);
    vec4 top_left = fetch_by_palette(texels, texel_size, paint, finish, first);
    vec4 top_right = fetch_by_palette(texels, texel_size, paint, finish, first + vec2(1.0, 0.0));
    vec4 bottom_left = fetch_by_palette(texels, texel_size, paint, finish, first + vec2(0.0, 1.0));
    vec4 bottom_right = fetch_by_palette(texels, texel_size, paint, finish, first + 1.0);
    return mix(mix(top_left, top_right, share.x), mix(bottom_left, bottom_right, share.x), share.y);
}

// Like `shade`, with the finish's palette.
vec4 shade_by_palette(sampler2DArray texels, vec2 texel_size, Paint paint, SpriteFinish finish, vec4 tint, vec2 point) {
    if (finish_has_palette(finish)) {
        return shade_texel(sample_by_palette(texels, texel_size, paint, finish, point), paint, tint, point);
    }
    return shade(texels, texel_size, paint, tint, point);
}

// Where a point of the sprite is in its gradient.
vec2 place_in_gradient(SpriteFinish finish, vec2 point) {
    return finish.gradient_axes * (point - finish.gradient_origin);
}

vec4 color_of_gradient_stop(uvec4 stop) {
    return vec4(unpackHalf2x16(stop.z), unpackHalf2x16(stop.w));
}

vec4 fade_to_gradient_stop(vec4 color, uvec4 stop, float offset) {
    vec2 start_and_steepness = uintBitsToFloat(stop.xy);
    float share = clamp((offset - start_and_steepness.x) * start_and_steepness.y, 0.0, 1.0);
    return mix(color, color_of_gradient_stop(stop), share);
}

// An ordered dither. It is under half a level by more than a half float's error, so a flat colour stays exact.
float gradient_dither_at(ivec2 pixel) {
    int differing = pixel.x ^ pixel.y;
    int rank = ((differing & 1) << 3) | ((pixel.y & 1) << 2) | (differing & 2) | ((pixel.y & 2) >> 1);
    return (float(rank) - 7.5) * (0.9 / 16.0 / 255.0);
}

vec4 color_of_short_gradient(SpriteFinish finish, float offset) {
    vec4 color = color_of_gradient_stop(finish.first_rows[0]);
    color = fade_to_gradient_stop(color, finish.first_rows[1], offset);
    color = fade_to_gradient_stop(color, finish.first_rows[2], offset);
    return fade_to_gradient_stop(color, finish.first_rows[3], offset);
}

uint count_gradient_starts_before(uvec4 starts, float offset) {
    uvec4 before = uvec4(lessThan(uintBitsToFloat(starts), vec4(offset)));
    return before.x + before.y + before.z + before.w;
}

// It searches a tree of two levels. A loop would keep a software driver from unrolling its own over the pixels.
vec4 color_of_long_gradient(SpriteFinish finish, float offset) {
    uint leaf = count_gradient_starts_before(finish.first_rows[0], offset);
    leaf = max(leaf + count_gradient_starts_before(finish.first_rows[1], offset), 1u) - 1u;
    uvec4 starts = sprite_finishes.rows[finish.gradient_row + FINISH_LONG_GRADIENT_STARTS + leaf];
    uint stop = max(4u * leaf + count_gradient_starts_before(starts, offset), 2u) - 1u;
    uint row = finish.gradient_row + FINISH_LONG_GRADIENT_STOPS + stop;
    return fade_to_gradient_stop(color_of_gradient_stop(sprite_finishes.rows[row - 1u]), sprite_finishes.rows[row], offset);
}

vec4 color_of_gradient(SpriteFinish finish, vec2 place, ivec2 pixel) {
    float offset = (finish.flags & FINISH_IS_RADIAL) != 0u ? length(place) : place.x;
    bool is_long = LONG_GRADIENTS && finish.gradient_row_count > FINISH_SHORT_GRADIENT;
    vec4 color = is_long ? color_of_long_gradient(finish, offset) : color_of_short_gradient(finish, offset);
    // Clear stays clear, and opaque stays opaque.
    float dither = (finish.flags & FINISH_DITHERS) != 0u && color.a > 0.0 ? gradient_dither_at(pixel) : 0.0;
    color.rgb = max(color.rgb + dither, 0.0);
    color.a = color.a < 1.0 ? clamp(color.a + dither, 0.0, 1.0) : 1.0;
    return TARGET_IS_LIGHT ? premultiplied_to_linear(color) : color;
}

// Applies all of the finish but its palette to a premultiplied colour. `place` is in its gradient.
vec4 apply_sprite_finish(SpriteFinish finish, vec4 color, vec2 place, ivec2 pixel) {
    const float GREATEST_HALF_FLOAT = 65504.0;
    if (!FINISHED_SPRITES) {
        return color;
    }
    if (finish_has_gradient(finish)) {
        color *= color_of_gradient(finish, place, pixel);
    }
    float brightest = (finish.flags & FINISH_SATURATES) != 0u ? color.a : GREATEST_HALF_FLOAT;
    vec3 recolored = min(max(color.rgb * finish.factor + color.a * finish.addend, 0.0), brightest);
    return vec4((finish.flags & FINISH_RECOLORS) != 0u ? recolored : color.rgb, color.a);
}

#endif
#endif
