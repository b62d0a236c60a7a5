// It mirrors `Push` in src/draw/picking/outline.rs.
layout(push_constant) uniform Style {
    vec4 line;
    vec4 fill;
    ivec2 size;
    float width;
};

// A tile is 32 pixels a side, so a row of one is a word of bits.
ivec2 tile_count() {
    return (size + 31) / 32;
}
