// Composites tiles of 8 by 8 pixels from the lists that the host has made. It is for software drivers, where a
// workgroup of eight is one SIMD register, and where starting one costs so much that each takes `pass.stride` tiles.
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_vote : require
#define PIXELS 8
#include "pixels.glsl"

layout(local_size_x = 8) in;

// How these tiles get their texels. Older drivers run both sides of every branch, so each way is a pipeline.
layout(constant_id = 2) const uint FETCH = 0u;
const uint FETCH_STAMPS = 0u, FETCH_NEAREST = 1u, FETCH_LINEAR = 2u, FETCH_SAMPLED = 3u;
// Whether the lanes of a subgroup load a record between them. It needs four or more, which then all stop together.
layout(constant_id = 3) const bool SHARE_LOADS = false;

// A tile's first pixel, the start and the end of its list, and where the records that the list counts from begin.
// A list of stamps is among the records itself. This dispatch has `pass.count` tiles from `pass.first` on.
layout(binding = 4) readonly buffer Tiles {
    uvec4 tiles[];
};
layout(binding = 5) readonly buffer Lists {
    uint lists[];
};
// See squares.comp.
layout(binding = 6, rgba32ui) uniform readonly uimage2DArray squares;

uvec4 square_at(Record record, ivec2 texel) {
    return imageLoad(squares, ivec3(texel + 1, record.flags & RECORD_LAYER));
}

// Mixes a square by 8-bit fractions, as a GPU's sampler does, two channels at a time.
vec4 filter_square(uvec4 square, uvec2 fraction) {
    uint both = fraction.x * fraction.y + 128u >> 8;
    uvec4 weights = uvec4(256u - fraction.x - fraction.y + both, fraction - both, both);
    uvec4 even = (square & 0xff00ffu) * weights, odd = (square >> 8 & 0xff00ffu) * weights;
    uvec2 mixed = uvec2(even.x + even.y + even.z + even.w, odd.x + odd.y + odd.z + odd.w);
    return vec4(ivec4(mixed & 0xffffu, mixed >> 16)) * (1.0 / 65280.0);
}

// The texels of four pixels that are `steps` from where a stamp's first texel falls.
uvec4 stamp_square(Record record, ivec2 steps) {
    bvec2 flip = bvec2(has(record, RECORD_FLIP_X), has(record, RECORD_FLIP_Y));
    uvec4 square = square_at(record, halves(record.source) - 8 + mix(steps, -1 - steps, flip));
    square = flip.x ? square.yxwz : square;
    return flip.y ? square.zwxy : square;
}

// A stamp is all that one tile needs of a sprite that is drawn texel for pixel. See `Record::stamp`.
void add_stamp(uvec4 stamp, ivec2 in_tile) {
    Record record = to_record(uvec4(0u, 0u, stamp.y, stamp.x & 0xffff0000u | stamp.x >> 28), stamp.xzww, uvec4(0u), uvec4(0u));
    uvec4 both[2] = {stamp_square(record, in_tile), stamp_square(record, in_tile + offset_of(4))};
    vec4 tint = unpack_tint(record.tint);
    EACH_PIXEL(i) {
        ivec2 lines = ivec2(1, 256) << in_tile + offset_of(i);
        vec4 color = shade_texel(unpack_texel(both[i / 4][i % 4]), paint_of(record), tint, vec2(0.0));
        add_behind(record, i, (~stamp.x & (lines.x | lines.y)) == 0u, color);
    }
}

// A float from 4096 to 8192 holds a texel coordinate in its low 23 bits, 11 of them a fraction. Adding 4096 is
// therefore a conversion to fixed point, and several times as fast as the driver's own.
void add_scaled(Record record) {
    const float SHIFT = 4096.0;
    bool linear = FETCH == FETCH_LINEAR && !has(record, RECORD_NEAREST);
    ivec2 first = floatBitsToInt(SHIFT) + (halves(record.source) << 11);
    ivec2 last = first + (halves(record.source_size) - 1 << 11);
    // The filter measures from texel centres, and rounds its fractions to the nearest 256th.
    vec2 center = halves(record.source) + record.half_size + (linear ? SHIFT - 0.5 + 1.0 / 512.0 : SHIFT);
    vec4 tint = unpack_tint(record.tint);
    EACH_PIXEL(i) {
        vec2 point = point_at(record, i);
        ivec2 fixed_point = clamp(floatBitsToInt(center + point), first, last);
        uvec4 square = square_at(record, fixed_point >> 11 & 0xfff);
        uvec2 fraction = fixed_point >> 3 & (linear ? 0xff : 0);
        vec4 texel = FETCH == FETCH_LINEAR ? filter_square(square, fraction) : unpack_texel(square.x);
        add_behind(record, i, covers(record, i, point), shade_texel(texel, paint_of(record), tint, point));
    }
}

Record load_shared(uint at) {
    uvec4 part = records[at + gl_SubgroupInvocationID % 4u];
    return to_record(subgroupShuffle(part, 0), subgroupShuffle(part, 1), subgroupShuffle(part, 2), subgroupShuffle(part, 3));
}

Record load_whole(uint at) {
    Record record = SHARE_LOADS ? load_shared(at) : load_record(at);
    // An unscaled sprite has only the first half of a record.
    if (has(record, RECORD_UNSCALED)) {
        vec2 way = 1.0 - 2.0 * vec2(has(record, RECORD_FLIP_X), has(record, RECORD_FLIP_Y));
        record.along_x = vec2(way.x, 0.0);
        record.along_y = vec2(0.0, way.y);
        record.half_size = halves(record.size) * 0.5;
        record.point = (0.5 - record.half_size) * way;
    }
    return record;
}

void main() {
    ivec2 in_tile = 2 * ivec2(gl_LocalInvocationID.x & 3u, gl_LocalInvocationID.x >> 2);
    // A driver gives each thread an equal stretch of workgroups. Transposing them spreads that over the whole target.
    uint tile = (gl_WorkGroupID.x * gl_NumWorkGroups.y + gl_WorkGroupID.y) * pass.stride;
    for (uint end = min(tile + pass.stride, pass.count); tile < end; tile++) {
        uvec4 head = tiles[pass.first + tile];
        begin_pixels(halves(head.x) + in_tile);
        uint at = head.y;
        bool more;
        do {
            if (FETCH == FETCH_STAMPS) {
                add_stamp(records[at], in_tile);
            } else if (FETCH == FETCH_SAMPLED) {
                add_sampled(load_whole(head.w + lists[at]));
            } else {
                add_scaled(load_whole(head.w + lists[at]));
            }
            end_sprite();
            at++;
            bool open = SHARE_LOADS ? subgroupAny(is_open()) : is_open();
            more = at < head.z && open;
        } while (more);
        store_pixels();
    }
}
