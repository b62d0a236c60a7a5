// A quad or a box as it lies on the target: which pixels it covers, and what it paints there. place.glsl makes it.
#ifndef RECORD
#define RECORD
#include "ashglow/instance.glsl"
#include "ashglow/shading.glsl"
#include "ashglow/view.glsl"

// It mirrors `Record` in src/draw/compositor/record.rs, which describes each field.
struct Record {
    uint first_pixel;
    uint size;
    uint source;
    uint flags;
    uint source_size;
    uint tint;
    int id;
    uint scroll;
    vec2 along_x;
    vec2 along_y;
    vec2 first_point;
    vec2 half_size;
};

const uint RECORD_LAYER = 0xffffu;
const uint RECORD_NEAREST = 1u << 16;
const uint RECORD_UPRIGHT = 1u << 17;
const uint RECORD_BOX = 1u << 18;
const uint RECORD_UNSCALED = 1u << 19;
const uint RECORD_FLIP_X = 1u << 20;
const uint RECORD_FLIP_Y = 1u << 21;
const uint RECORD_SHARP = 1u << 22;
const uint RECORD_STANDALONE = 1u << 24;
const uint RECORD_REPEATING = 1u << 29;
// These bits are where an instance's key has them.
const uint RECORD_FROM_KEY = KEY_HAS_FINISH | KEY_PICK_THROUGH | (7u << KEY_BLEND_SHIFT);

// How far a box's anti-aliased edge reaches, in pixels. At just under a half, a box on whole pixels covers no others.
const float BOX_MARGIN = 0.5 - 1.0 / 1024.0;

uint pack_pair(ivec2 pair) {
    return uint(pair.x) | (uint(pair.y) << 16);
}

// The sprite with the number that its finish has in the draw's table, where its own list starts at `first_finish`.
Instance renumbered(Instance sprite, uint first_finish) {
    sprite.tint += has_sprite_finish(sprite.key) ? first_finish : 0u;
    return sprite;
}

bool has(Record record, uint flag) {
    return (record.flags & flag) != 0u;
}

bool is_empty(Record record) {
    return any(equal(unpack_pair(record.size), ivec2(0)));
}

// Where the pixel that is `offset` from `pixel` falls on the sprite. Neighbours that share `pixel` share work.
vec2 point_at(Record record, ivec2 pixel, ivec2 offset) {
    vec2 steps = vec2(pixel - unpack_pair(record.first_pixel)) + vec2(offset);
    return point_on_sprite(PixelToSprite(record.first_point, record.along_x, record.along_y), steps);
}

vec2 point_at(Record record, ivec2 pixel) {
    return point_at(record, pixel, ivec2(0));
}

// How far from its centre the sprite covers pixels. The bounds alone limit an upright one. A slanting one grows by
// `slack` pixels, so that rounding cannot open a gap between neighbours.
vec2 reach_of(Record record, float slack) {
    float margin = has(record, RECORD_BOX) ? BOX_MARGIN : 0.0;
    precise vec2 reach = (record.half_size + margin) + (abs(record.along_x) + abs(record.along_y)) * slack;
    return has(record, RECORD_UPRIGHT) ? vec2(1e30) : reach;
}

// Whether the sprite covers `pixel`, which falls on it at `point`.
bool covers(Record record, ivec2 pixel, vec2 point, float slack) {
    bool in_bounds = all(lessThan(uvec2(pixel - unpack_pair(record.first_pixel)), uvec2(unpack_pair(record.size))));
    bool in_reach = all(lessThanEqual(abs(point), reach_of(record, slack)));
    return in_bounds && (in_reach || !ROTATED);
}

// See `Paint`. `flags` are a record's, or those of a texture's row.
vec2 sharpness_of(uint flags, vec2 texels_per_pixel) {
    // No target is as many pixels wide as this makes of a texel.
    const float LEAST = 1.0 / 1048576.0;
    return SHARP_FILTER && (flags & RECORD_SHARP) != 0u ? 1.0 / clamp(texels_per_pixel, LEAST, 1.0) : vec2(1.0);
}

// `extent` is the size of the sprite's texture. Only mipmaps need it.
Paint paint_of(Record record, vec2 extent) {
    if (BOXES && has(record, RECORD_BOX)) {
        vec2 radius_and_stroke = uintBitsToFloat(uvec2(record.source, record.source_size));
        return Paint(vec4(record.half_size, radius_and_stroke), vec2(0.0), PAINT_BOX, 0u, 0.0, vec2(1.0));
    }
    vec2 first = unpack_pair(record.source);
    vec2 size = unpack_pair(record.source_size);
    vec2 center = REPEATS ? record.half_size + unpackUnorm2x16(record.scroll) : record.half_size;
    uint kind = has(record, RECORD_NEAREST) ? PAINT_NEAREST : PAINT_LINEAR;
    vec2 texels_per_pixel = sqrt(record.along_x * record.along_x + record.along_y * record.along_y);
    float lod = MIPMAPS ? level_of_detail(max(texels_per_pixel.x, texels_per_pixel.y), size, extent) : 0.0;
    vec2 sharpness = sharpness_of(record.flags, texels_per_pixel);
    return Paint(vec4(first + 0.5, first + size - 0.5), center, kind, record.flags & RECORD_LAYER, lod, sharpness);
}

#endif
