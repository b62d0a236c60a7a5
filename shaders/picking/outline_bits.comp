#version 450
// Packs whether each pixel is selected into one bit, and notes which tiles the line will reach.
#include "outline.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(binding = 0) uniform isampler2D ids;
// In rising order, without -1.
layout(binding = 1) readonly buffer Selected {
    int selected[];
};
layout(binding = 2) writeonly buffer Bits {
    uint bits[];
};
layout(binding = 3) writeonly buffer Tiles {
    uint tiles[];
};

bool is_selected(int id) {
    int low = 0;
    for (int count = selected.length(); count > 1; count -= count / 2) {
        low += selected[low + count / 2] <= id ? count / 2 : 0;
    }
    return selected[low] == id;
}

int id_at(ivec2 word, int bit) {
    return texelFetch(ids, ivec2(min(word.x * 32 + bit, size.x - 1), word.y), 0).x;
}

void main() {
    ivec2 count = tile_count(), word = ivec2(gl_GlobalInvocationID.xy);
    if (word.x >= count.x || word.y >= size.y) {
        return;
    }
    // It first finds the stretches of one id, so that it searches once for each and not for each pixel.
    uint changes = 0u, objects = 0u, row = 0u;
    int last = -1;
    for (int bit = 0; bit < 32; bit++) {
        int id = id_at(word, bit);
        changes |= uint(id != last) << bit;
        objects |= uint(id != -1) << bit;
        last = id;
    }
    for (uint starts = changes & objects; starts != 0u; starts &= starts - 1u) {
        int start = findLSB(starts);
        uint later = changes & ~1u << start, stretch = (later & -later) - (1u << start);
        row |= is_selected(id_at(word, start)) ? stretch : 0u;
    }
    row &= ~0u >> max(word.x * 32 + 32 - size.x, 0);
    bits[word.y * count.x + word.x] = row;

    if (row != 0u) {
        int reach = int(ceil(width));
        ivec2 least = max(ivec2(word.x * 32 + findLSB(row), word.y) - reach, 0) / 32;
        ivec2 greatest = min(ivec2(word.x * 32 + findMSB(row), word.y) + reach, size - 1) / 32;
        for (int x = least.x; x <= greatest.x; x++) {
            tiles[least.y * count.x + x] = 1u;
            tiles[greatest.y * count.x + x] = 1u;
        }
    }
}
