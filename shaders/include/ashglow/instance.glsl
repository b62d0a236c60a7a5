// A sprite as the GPU holds it. It mirrors `Instance` in src/draw/sprite/instance.rs, which describes each field.
#ifndef ASHGLOW_INSTANCE
#define ASHGLOW_INSTANCE

struct Instance {
    vec2 center;
    vec2 size;
    float rotation;
    uint tint;
    uvec2 source;
    uint key;
    int id;
    uint depth;
    uint extra;
};

const uint KEY_SLOT = 0x1ffffu;
const uint KEY_TEXTURE = 0x7fffffu;
const uint KEY_TRANSPOSED = 1u << 24;
const uint KEY_PICK_THROUGH = 1u << 25;
const uint KEY_BLEND_SHIFT = 26u;
const uint KEY_SHAPE_SHIFT = 29u;
const uint KEY_STANDALONE = 1u << 31;

const uint SHAPE_QUAD = 0u;
const uint SHAPE_BOX = 1u;
const uint SHAPE_TRIANGLE = 2u;
const uint SHAPE_TEXTURED_TRIANGLE = 3u;

uint shape_of(Instance sprite) {
    return (sprite.key >> KEY_SHAPE_SHIFT) & 3u;
}

// False for NaN, for infinity, and for numbers so large that a product of two overflows. It tests bits, because a
// driver may assume that no float is NaN.
bool is_drawable(Instance sprite) {
    const uint MAGNITUDE = 0x7fffffffu;
    uvec4 a = floatBitsToUint(vec4(sprite.center, sprite.size)) & MAGNITUDE;
    uvec2 b = uvec2(floatBitsToUint(sprite.rotation), sprite.extra) & MAGNITUDE;
    return max(max(max(a.x, a.y), max(a.z, a.w)), max(b.x, b.y)) < floatBitsToUint(1e18);
}

// The two halves of a word, such as each of `source`.
ivec2 unpack_pair(uint pair) {
    return ivec2(pair & 0xffffu, pair >> 16);
}

#endif
