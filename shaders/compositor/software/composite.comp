#version 450
// Composites tiles of 8 by 8 pixels from the lists that the host has made. It is for software drivers, where a
// workgroup of eight is one SIMD register, and where starting one costs so much that each takes several tiles.
#include "../target.glsl"

layout(local_size_x = 8) in;

// It mirrors `TileRange` in src/draw/compositor/software/slice.rs.
layout(push_constant) uniform Pass {
    TargetConstants target;
    uint first_tile;
    uint tile_count;
    uint tiles_per_group;
} pass;

#define PIXELS 8
#include "../pixels.glsl"

// How these tiles get their texels. Older drivers run both sides of every branch, so each way is a pipeline.
layout(constant_id = 4) const uint FETCH = 0u;
const uint FETCH_BLITS = 0u;
const uint FETCH_NEAREST = 1u;
const uint FETCH_LINEAR = 2u;
const uint FETCH_SAMPLED = 3u;
const uint FETCH_NONE = 4u;
// Where their sprites' texels may be, and whether any repeat. It mirrors `Class::sources`.
layout(constant_id = 5) const uint SOURCES = 1u;
const bool FROM_ATLAS = (SOURCES & 1u) != 0u;
const bool FROM_STANDALONES = (SOURCES & 2u) != 0u;
const bool WRAPS = (SOURCES & 4u) != 0u;
const bool FILTERS = FETCH == FETCH_LINEAR || FETCH == FETCH_SAMPLED;

// A tile's first pixel, the start and the end of its list, and where the records that the list counts from begin.
// A list of blits is among the records itself.
#ifdef TEXEL_BUFFERS
layout(binding = 4, rgba32ui) uniform readonly uimageBuffer heads;
layout(binding = 5, r32ui) uniform readonly uimageBuffer lists;
#else
layout(binding = 4) readonly buffer Heads {
    uvec4 heads[];
};
layout(binding = 5) readonly buffer Lists {
    uint lists[];
};
#endif
// See gather_atlas.comp.
layout(binding = 6, rgba32ui) uniform readonly uimage2DArray gather_atlas;
// The same for standalone textures. It is sampled, because a device may allow only four storage images.
layout(binding = 7) uniform usampler2D standalones;

// The 2 by 2 texels from `texel` on. Robust image access forgives those of a pixel that the sprite does not cover.
uvec4 gather(Record record, ivec2 texel) {
    if (FROM_STANDALONES && (!FROM_ATLAS || has(record, RECORD_STANDALONE))) {
        return texelFetch(standalones, texel + 1, 0);
    }
    return FROM_ATLAS ? imageLoad(gather_atlas, ivec3(texel + 1, record.flags & RECORD_LAYER)) : uvec4(0u);
}

// A gathered texel, as the target blends it. Bytes need no `pow` for that.
vec4 decoded(vec4 texel) {
    // For `add_sampled`, the texels are as they are stored, and shading decodes them.
    if (!TARGET_IS_LIGHT || !TEXELS_ARE_LIGHT) {
        return texel;
    }
    return vec4(quick_to_linear(texel.rgb / max(texel.a, 1e-6)) * texel.a, texel.a);
}

uint swapped(SpriteFinish finish, uint texel) {
    return finish_has_palette(finish) ? swap_by_palette(finish, texel) : texel;
}

// Mixes 2 by 2 texels by 8-bit fractions, as a GPU's sampler does, two channels at a time.
vec4 filter_linear(uvec4 four, uvec2 fraction) {
    uint both = (fraction.x * fraction.y + 128u) >> 8;
    uvec4 weights = uvec4(256u - fraction.x - fraction.y + both, fraction - both, both);
    uvec4 even = (four & 0xff00ffu) * weights;
    uvec4 odd = ((four >> 8) & 0xff00ffu) * weights;
    uvec2 mixed = uvec2(even.x + even.y + even.z + even.w, odd.x + odd.y + odd.z + odd.w);
    return vec4(ivec4(mixed & 0xffffu, mixed >> 16)) * (1.0 / (255.0 * 256.0));
}

// The texels of four pixels that are `steps` from the first of a blit's tile.
uvec4 gather_blit(Record record, ivec2 steps) {
    const int TEXEL_BIAS = 8;
    bvec2 flip = bvec2(has(record, RECORD_FLIP_X), has(record, RECORD_FLIP_Y));
    uvec4 four = gather(record, unpack_pair(record.source) - TEXEL_BIAS + mix(steps, -1 - steps, flip));
    four = flip.x ? four.yxwz : four;
    return flip.y ? four.zwxy : four;
}

// A blit is all that one tile needs of a sprite that is drawn texel for pixel. src/draw/compositor/software/blit.rs
// describes its words.
void add_blit(uvec4 blit, ivec2 in_tile) {
    uint flags = (blit.x & 0xffff0000u) | (blit.x >> 30);
    Record record = to_record(uvec4(0u, 0u, blit.y, flags), uvec4(0u, blit.zw, 0u), uvec4(0u), uvec4(0u));
    uvec4 both[2] = {gather_blit(record, in_tile), gather_blit(record, in_tile + offset_of(4))};
    vec4 tint = unpack_tint(record.tint, record.flags);
    SpriteFinish finish = load_sprite_finish(record.tint, record.flags);
    EACH_PIXEL(i) {
        ivec2 column_and_row = ivec2(1, 256) << (in_tile + offset_of(i));
        vec4 color = shade_texel(decoded(unpack_texel(swapped(finish, both[i / 4][i % 4]))), paint_of(record), tint, vec2(0.0));
        add_finished(record, finish, i, (~blit.x & (column_and_row.x | column_and_row.y)) == 0u, vec2(0.0), color);
    }
}

// Does the work of `sample_texture` with one load from the gather atlas.
//
// A float from 4096 to 8192 holds a texel coordinate in its low 23 bits, 11 of them a fraction. Adding 4096 is
// therefore a conversion to fixed point, and several times as fast as the driver's own.
void add_scaled(Record record, uint at) {
    const float TO_FIXED = 4096.0;
    const int FRACTION_BITS = 11;
    bool linear = FILTERS && !(NEAREST && has(record, RECORD_NEAREST));
    bool wraps = WRAPS && has(record, RECORD_REPEATING);
    // Positions count from the corner of the source rectangle, or of the period.
    ivec2 first = ivec2(floatBitsToInt(TO_FIXED));
    ivec2 size = unpack_pair(record.source_size);
    ivec2 last = first + (size << FRACTION_BITS) - (wraps ? 1 : 1 << FRACTION_BITS);
    ivec2 to_texel = unpack_pair(record.source) - (first >> FRACTION_BITS);
    vec2 start = wraps ? vec2(LOAD_FROM(records, at + 4u).xy) + 0.5 : vec2(TO_FIXED);
    vec2 center = wraps ? record.half_size + unpackUnorm2x16(record.scroll) : record.half_size;
    Paint paint = paint_of(record);
    paint.center = wraps ? center : paint.center;
    // The filter measures from texel centres, and rounds its fractions to the nearest 256th.
    vec2 filter_center = floor(start) + center - (0.5 - 1.0 / 512.0);
    Paint from_start = Paint(start.xyxy, center, PAINT_NEAREST, 0u, 0.0, vec2(1.0));
    Paint limits = Paint(intBitsToFloat(ivec4(first, last)), center, PAINT_NEAREST, 0u, 0.0, vec2(1.0));
    vec4 tint = unpack_tint(record.tint, record.flags);
    SpriteFinish finish = load_sprite_finish(record.tint, record.flags);
    EACH_PIXEL(i) {
        vec2 point = point_of(record, i);
        vec2 position = linear ? filter_center + sharpened_point(paint, point) : nearest_texel_center(from_start, point);
        if (wraps) {
            position -= size * floor(position * (1.0 / size)) + (linear ? 0.0 : 0.5);
            position += TO_FIXED;
        }
        ivec2 fixed_point = floatBitsToInt(clamp_to_source_texels(limits, position));
        uvec4 four = gather(record, (fixed_point >> FRACTION_BITS) + to_texel);
        four.x = swapped(finish, four.x);
        if (FILTERS) {
            four.yzw = uvec3(swapped(finish, four.y), swapped(finish, four.z), swapped(finish, four.w));
        }
        uvec2 fraction = (fixed_point >> (FRACTION_BITS - 8)) & 0xff;
        vec4 texel = decoded(FILTERS ? filter_linear(four, fraction) : unpack_texel(four.x));
        add_finished(record, finish, i, covers_pixel(record, i, point), point, shade_texel(texel, paint, tint, point));
    }
}

// The record at `at`, whose `first` vector has been loaded.
Record load_rest(uint at, uvec4 first) {
    Record record = to_record(first, LOAD_FROM(records, at + 1u), LOAD_FROM(records, at + 2u), LOAD_FROM(records, at + 3u));
    // An unscaled sprite has only the first half of a record.
    if (has(record, RECORD_UNSCALED)) {
        vec2 way = 1.0 - 2.0 * vec2(has(record, RECORD_FLIP_X), has(record, RECORD_FLIP_Y));
        record.along_x = vec2(way.x, 0.0);
        record.along_y = vec2(0.0, way.y);
        record.half_size = unpack_pair(record.size) * 0.5;
        record.first_point = (0.5 - record.half_size) * way;
    }
    return record;
}

void main() {
    ivec2 in_tile = 2 * ivec2(gl_LocalInvocationID.x & 3u, gl_LocalInvocationID.x >> 2);
    // A driver gives each thread an equal stretch of workgroups. Transposing them spreads that over the whole target.
    uint tile = (gl_WorkGroupID.x * gl_NumWorkGroups.y + gl_WorkGroupID.y) * pass.tiles_per_group;
    for (uint end = min(tile + pass.tiles_per_group, pass.tile_count); tile < end; tile++) {
        uvec4 head = LOAD_FROM(heads, pass.first_tile + tile);
        begin_pixels(unpack_pair(head.x) + in_tile);
        uint at = head.y;
        // A record is seldom in the cache, so each is begun one sprite ahead. Past the list's end, that loads a number
        // which is not used.
        uint next = FETCH == FETCH_BLITS ? 0u : head.w + LOAD_FROM(lists, at).x;
        uvec4 next_first = FETCH == FETCH_BLITS ? uvec4(0u) : LOAD_FROM(records, next);
        bool more;
        do {
            if (FETCH == FETCH_BLITS) {
                add_blit(LOAD_FROM(records, at), in_tile);
            } else {
                uint number = next;
                Record record = load_rest(number, next_first);
                next = head.w + LOAD_FROM(lists, at + 1u).x;
                next_first = LOAD_FROM(records, next);
                if (FETCH == FETCH_SAMPLED && !(FROM_STANDALONES && has(record, RECORD_STANDALONE))) {
                    add_sampled(record);
                } else {
                    add_scaled(record, number);
                }
            }
            end_sprite();
            at++;
            more = at < head.z && is_open();
        } while (more);
        store_pixels();
    }
}
