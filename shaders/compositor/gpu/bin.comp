#version 450
// Places a block of 128 sprites on the target, and sets each one's bit in the bitset of every column and every row of
// tiles that it reaches.
#include "../../sprite/place.glsl"

const uint BLOCK = 128u;
const int TILE = 16;
layout(local_size_x = BLOCK) in;

// It mirrors `BinConstants` in src/draw/compositor/gpu/bin.rs, which describes each field.
layout(push_constant) uniform Bin {
    View view;
    ivec2 tiles;
    uint first_instance;
    uint instance_count;
    uint first_block;
    uint block_capacity;
    uint first_finish;
} bin;

layout(binding = 0) readonly buffer Instances {
    Instance instances[];
};
layout(binding = 1) readonly buffer Table {
    TextureRow rows[];
};
layout(binding = 2) writeonly buffer Records {
    Record records[];
};
// For each column of tiles and then each row, `bin.block_capacity` blocks of bits.
layout(binding = 3) writeonly buffer Bitsets {
    uvec4 bitsets[];
};

// A line is a column or a row of tiles. This many at a time have their bits gathered in shared memory.
const int LINES = 256;
shared uint lines[LINES * 4];

// Stores the sprite's record, and returns its first and last tiles. If it is not seen, they are out of order.
ivec4 store_record(Instance sprite, uint at) {
    TextureRow row = rows[sprite.key & KEY_SLOT];
    Record record = place(renumbered(sprite, bin.first_finish), row, bin.view);
    if (!is_shown(sprite, row, bin.view) || is_empty(record)) {
        return ivec4(1, 1, 0, 0);
    }
    records[at] = record;
    ivec2 first = unpack_pair(record.first_pixel);
    return ivec4(first, first + unpack_pair(record.size) - 1) / TILE;
}

void main() {
    uint lane = gl_LocalInvocationID.x;
    uint block = bin.first_block + gl_WorkGroupID.x;
    ivec4 tiles = ivec4(1, 1, 0, 0);
    if (gl_GlobalInvocationID.x < bin.instance_count) {
        tiles = store_record(instances[bin.first_instance + gl_GlobalInvocationID.x], block * BLOCK + lane);
    }
    // Rows are numbered after the columns.
    tiles.yw += bin.tiles.x;

    int total = bin.tiles.x + bin.tiles.y;
    for (int base = 0; base < total; base += LINES) {
        for (uint word = lane; word < LINES * 4; word += BLOCK) {
            lines[word] = 0u;
        }
        barrier();
        for (int axis = 0; axis < 2; axis++) {
            for (int line = max(tiles[axis] - base, 0); line <= min(tiles[axis + 2] - base, LINES - 1); line++) {
                atomicOr(lines[line * 4 + lane / 32u], 1u << (lane % 32u));
            }
        }
        barrier();
        for (int line = int(lane); line < min(total - base, LINES); line += int(BLOCK)) {
            int word = line * 4;
            uvec4 bits = uvec4(lines[word], lines[word + 1], lines[word + 2], lines[word + 3]);
            bitsets[(base + line) * bin.block_capacity + block] = bits;
        }
        barrier();
    }
}
