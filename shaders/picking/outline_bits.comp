#version 450
// Packs whether each pixel is selected into one bit, and notes which tiles have any.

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

void main() {
    ivec2 size = textureSize(ids, 0), word = ivec2(gl_GlobalInvocationID.xy);
    int words = (size.x + 31) / 32;
    if (word.x >= words || word.y >= size.y) {
        return;
    }
    int last = -1, count = min(size.x - word.x * 32, 32);
    uint row = 0u, bit = 0u;
    for (int x = 0; x < count; x++) {
        int id = texelFetch(ids, ivec2(word.x * 32 + x, word.y), 0).x;
        if (id != last) {
            last = id;
            bit = uint(is_selected(id));
        }
        row |= bit << x;
    }
    bits[word.y * words + word.x] = row;
    if (row != 0u) {
        tiles[word.y / 32 * words + word.x] = 1u;
    }
}
