// Composites a tile of 16 by 16 pixels. Its sprites are those in both its column's mask and its row's, which bin.comp
// has made. They are found in order, so nothing is sorted, and no list can overflow.
#define PIXELS 4
#include "pixels.glsl"

layout(local_size_x = 64) in;

// For each column and then each row, `pass.stride` blocks of 128 bits, of which `pass.count` are in use.
layout(binding = 4) readonly buffer Masks {
    uvec4 masks[];
};

// The sprites that each invocation has found in its block, and a bit for each invocation that found any.
shared uvec4 found[64];
shared uint finders[2];
// The last round in which a pixel still wanted more.
shared uint last_open;

// Clears the highest bit of 128, and returns its number.
uint take_last(inout uvec4 bits) {
    uint word = bits.w != 0u ? 3u : bits.z != 0u ? 2u : bits.y != 0u ? 1u : 0u;
    uint bit = findMSB(word >= 2u ? (word == 3u ? bits.w : bits.z) : (word == 1u ? bits.y : bits.x));
    bits ^= uvec4(equal(uvec4(0, 1, 2, 3), uvec4(word))) << bit;
    return word * 32u + bit;
}

// The bounds of a thin, slanting sprite hold many tiles that it misses. Here one invocation finds that out for all.
uvec4 without_misses(uvec4 bits, uint block) {
    for (uvec4 rest = bits; rest != uvec4(0u);) {
        uvec4 before = rest;
        Record record = load_record((block * 128u + take_last(rest)) * 4u);
        vec2 steps = vec2(ivec2(gl_WorkGroupID.xy) * 16 - halves(record.corner)) + 7.5;
        vec2 middle = record.point + record.along_x * steps.x + record.along_y * steps.y;
        vec2 nearest = abs(middle) - 8.0 * (abs(record.along_x) + abs(record.along_y));
        bits ^= any(greaterThan(nearest, reach_of(record, pass.slack))) ? before ^ rest : uvec4(0u);
    }
    return bits;
}

void main() {
    uint lane = gl_LocalInvocationID.x;
    uint column = gl_WorkGroupID.x * pass.stride, row = (gl_NumWorkGroups.x + gl_WorkGroupID.y) * pass.stride;
    begin_pixels(ivec2(gl_WorkGroupID.xy) * 16 + 2 * ivec2(lane & 7u, lane >> 3));
    bool touched = false;
    if (lane == 0u) {
        last_open = ~0u;
    }
    // Each round looks at 64 blocks, from the front.
    for (uint rounds = (pass.count + 63u) / 64u; rounds > 0u;) {
        rounds--;
        if (lane < 2u) {
            finders[lane] = 0u;
        }
        uint block = rounds * 64u + lane;
        uvec4 bits = block < pass.count ? masks[column + block] & masks[row + block] : uvec4(0u);
        bits = ROTATED ? without_misses(bits, block) : bits;
        barrier();
        if (bits != uvec4(0u)) {
            found[lane] = bits;
            atomicOr(finders[lane / 32u], 1u << lane % 32u);
        }
        barrier();

        uvec4 blocks = uvec4(finders[0], finders[1], 0u, 0u), sprites = uvec4(0u);
        uint finder = 0u;
        while (is_open() && (blocks | sprites) != uvec4(0u)) {
            if (sprites == uvec4(0u)) {
                finder = take_last(blocks) & 63u;
                sprites = found[finder];
            }
            Record record = load_record(((rounds * 64u + finder) * 128u + take_last(sprites)) * 4u);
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
