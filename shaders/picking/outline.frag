#version 450
// Colours a pixel by its distance from the nearest selected one. Two words hold all of a row that is within reach.
#include "outline.glsl"

layout(binding = 0) readonly buffer Bits {
    uint bits[];
};

layout(location = 0) out vec4 color;

// The 32 bits of row `y` from column `x` on. Those outside the image are zero.
uint window(int x, int y) {
    int words = tile_count().x, word = x >> 5, shift = x & 31;
    uint low = word >= 0 ? bits[y * words + word] : 0u;
    uint high = word + 1 < words ? bits[y * words + word + 1] : 0u;
    return low >> shift | high << 1 << (31 - shift);
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    int reach = int(ceil(width)), nearest = 1024;
    for (int y = max(pixel.y - reach, 0); y <= min(pixel.y + reach, size.y - 1); y++) {
        // This pixel's column is bit 15. Folding the left side onto the right leaves one search for the nearest.
        uint row = window(pixel.x - 15, y);
        int across = findLSB(row >> 15 | bitfieldReverse(row) >> 16 | 1u << 30);
        nearest = min(nearest, across * across + (y - pixel.y) * (y - pixel.y));
    }
    color = nearest == 0 ? fill : line * clamp(width + 1.0 - sqrt(float(nearest)), 0.0, 1.0);
}
