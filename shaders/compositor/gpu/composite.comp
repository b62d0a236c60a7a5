#version 450
// Composites a tile of 16 by 16 pixels. Its sprites are those in both its column's bitset and its row's, which bin.comp
// has made. They are found in order, so nothing is sorted, and no list can overflow.
#include "../target.glsl"

layout(local_size_x = 64) in;

// It mirrors `BlockConstants` in src/draw/compositor/gpu/chunk.rs.
layout(push_constant) uniform Pass {
    TargetConstants target;
    // The dispatch starts at this tile, of a target that has so many columns of them.
    ivec2 first_tile;
    uint columns;
    // Each bitset has room for `block_capacity` blocks, of which `block_count` are in use.
    uint block_count;
    uint block_capacity;
} pass;

#define PIXELS 4
#include "../pixels.glsl"

const int TILE = 16;
const uint BLOCK = 128u;
const uint LANES = gl_WorkGroupSize.x;

// A bitset for each column of tiles, and then one for each row.
layout(binding = 4) readonly buffer Bitsets {
    uvec4 bitsets[];
};

// The sprites that each invocation has found in its block.
shared uvec4 found[LANES];
// A bit for each invocation that found any.
shared uint finders[2];
// The last round in which a pixel still wanted more.
shared uint last_open;

ivec2 own_tile() {
    return pass.first_tile + ivec2(gl_WorkGroupID.xy);
}

// Clears the highest bit of 128, and returns its number.
uint take_last(inout uvec4 bits) {
    uint word = bits.w != 0u ? 3u : bits.z != 0u ? 2u : bits.y != 0u ? 1u : 0u;
    uint bit = findMSB(word >= 2u ? (word == 3u ? bits.w : bits.z) : (word == 1u ? bits.y : bits.x));
    bits ^= uvec4(equal(uvec4(0, 1, 2, 3), uvec4(word))) << bit;
    return word * 32u + bit;
}

Record record_in(uint block, uint bit) {
    return load_record((block * BLOCK + bit) * 4u);
}

// The bounds of a thin, slanting sprite hold many tiles that it misses. Here one invocation finds that out for all.
uvec4 without_misses(uvec4 bits, uint block) {
    for (uvec4 rest = bits; rest != uvec4(0u);) {
        uvec4 before = rest;
        Record record = record_in(block, take_last(rest));
        vec2 middle = point_at(record, own_tile() * TILE + TILE / 2);
        vec2 nearest = abs(middle) - (TILE / 2 + 0.5) * (abs(record.along_x) + abs(record.along_y));
        bits ^= any(greaterThan(nearest, reach_of(record, pass.target.slack))) ? before ^ rest : uvec4(0u);
    }
    return bits;
}

// Whether the sprite's bounds hold any of this invocation's pixels.
bool is_near(Record record) {
    uvec2 steps = uvec2(first_pixel + 1 - unpack_pair(record.first_pixel));
    return all(lessThanEqual(steps, uvec2(unpack_pair(record.size))));
}

void main() {
    uint lane = gl_LocalInvocationID.x;
    uint column = own_tile().x * pass.block_capacity;
    uint row = (pass.columns + own_tile().y) * pass.block_capacity;
    begin_pixels(own_tile() * TILE + 2 * ivec2(lane & 7u, lane >> 3));
    bool touched = false;
    if (lane == 0u) {
        last_open = ~0u;
    }
    // In each round, from the front, every invocation looks at one block.
    for (uint rounds = (pass.block_count + LANES - 1u) / LANES; rounds > 0u;) {
        rounds--;
        if (lane < 2u) {
            finders[lane] = 0u;
        }
        uint block = rounds * LANES + lane;
        uvec4 bits = block < pass.block_count ? bitsets[column + block] & bitsets[row + block] : uvec4(0u);
        bits = ROTATED ? without_misses(bits, block) : bits;
        barrier();
        if (bits != uvec4(0u)) {
            found[lane] = bits;
            atomicOr(finders[lane / 32u], 1u << (lane % 32u));
        }
        barrier();

        uvec4 blocks = uvec4(finders[0], finders[1], 0u, 0u);
        uvec4 sprites = uvec4(0u);
        uint finder = 0u;
        while (is_open() && (blocks | sprites) != uvec4(0u)) {
            if (sprites == uvec4(0u)) {
                finder = take_last(blocks) % LANES;
                sprites = found[finder];
            }
            Record record = record_in(rounds * LANES + finder, take_last(sprites));
            if (is_near(record)) {
                add_sampled(record);
                end_sprite();
                touched = true;
            }
        }
        if (is_open()) {
            atomicMin(last_open, rounds);
        }
        barrier();
        if (last_open != rounds) {
            break;
        }
    }
    if (touched || !LOAD) {
        store_pixels();
    }
}
