// A tile layer as the GPU holds it. Each tile becomes a sprite, and is placed and shaded like any other. Cells and sites
// are explained in src/draw/scene/tiles/grid.rs.
//
// The includer defines TABLE, the binding of the textures' table, and LAYER, the first of the layer's three.
#include "place.glsl"

layout(binding = TABLE) readonly buffer Table {
    TextureRow rows[];
};

// It mirrors `LayerUniforms` in src/draw/resident/tile_layer.rs, which describes each field.
layout(binding = LAYER) uniform Layer {
    ivec4 area;
    vec4 reach;
    ivec2 first_site;
    vec2 stride;
    vec2 shift;
    vec2 cell;
    uvec2 candidates;
    uvec2 ranks;
    uint flags;
    uint first_tile;
    int first_id;
    uint binding;
    uint tint;
    uint finish_key;
} layer;

const uint FILLS_CELLS = 1u;
const uint LEFTWARD = 2u;
const uint UPWARD = 4u;
const uint ISOMETRIC = 8u;
const uint COLUMNS = 16u;
const uint EVEN = 32u;
const uint HEXAGONAL = 64u;

// The words of `Cells` in src/draw/scene/tiles/cells.rs: where each chunk starts, or 0 if it is empty, and the chunks.
layout(binding = LAYER + 1) readonly buffer Cells {
    uint words[];
};

const uint CHUNK = 32u;
const uint FLIP_X = 1u << 31;
const uint FLIP_Y = 1u << 30;
const uint TRANSPOSE = 1u << 29;
const uint TURN_60 = TRANSPOSE;
const uint TURN_120 = 1u << 28;
const uint NUMBER = TURN_120 - 1u;

// It mirrors `TileRow` in src/draw/resident/tile_layer.rs, which describes each field.
struct TileRow {
    uvec2 source;
    uint key;
    float lean;
    vec2 center;
    vec2 size;
};

layout(binding = LAYER + 2) readonly buffer Tiles {
    TileRow tiles[];
};

bool layer_has(uint flag) {
    return (layer.flags & flag) != 0u;
}

// What a cell holds, or 0. Also gives its id.
uint tile_in(ivec2 cell, out int id) {
    uvec2 at = uvec2(cell - layer.area.xy);
    uvec2 size = uvec2(layer.area.zw);
    id = layer.first_id < 0 ? -1 : layer.first_id + int(at.y * size.x + at.x);
    bool inside = all(lessThan(at, size));
    uint chunks_across = (size.x + CHUNK - 1u) / CHUNK;
    uint chunk = words[inside ? (at.y / CHUNK) * chunks_across + at.x / CHUNK : 0u];
    return inside && chunk != 0u ? words[chunk + (at.y % CHUNK) * CHUNK + at.x % CHUNK] : 0u;
}

// The sprite for a tile whose site has its top left at `corner`. `FittedTile::sprite` makes the same on the host.
Instance sprite_of(uint tile, int id, vec2 corner, bool hexagonal) {
    TileRow art = tiles[tile == 0u ? 0u : (tile & NUMBER) + layer.first_tile];
    bool transposed = !hexagonal && (tile & TRANSPOSE) != 0u;
    float sixths = hexagonal ? float((tile & TURN_60) != 0u) + 2.0 * float((tile & TURN_120) != 0u) : 0.0;
    vec2 flip = mix(vec2(1.0), vec2(-1.0), notEqual(tile & uvec2(FLIP_X, FLIP_Y), uvec2(0u)));
    precise vec2 center = (corner + vec2(0.0, layer.cell.y)) + (transposed ? art.center + art.lean : art.center);
    vec2 size = (transposed ? art.size.yx : art.size) * flip;
    uint key = art.key | (transposed ? KEY_TRANSPOSED : 0u);
    return Instance(center, size, sixths * 1.04719755, layer.tint, art.source, key, id, 0u, 0u);
}

// False for an empty cell, and for a tile whose texture was removed or is not the one bound.
bool is_tile_shown(uint tile, Instance sprite, TextureRow row) {
    uint binding = (sprite.key & KEY_STANDALONE) != 0u ? sprite.key & KEY_TEXTURE : 0u;
    return tile != 0u && has_texture(sprite, row) && binding == layer.binding;
}

// The point of the layer that decides what a pixel shows.
vec2 point_in_layer(View view, ivec2 pixel) {
    vec2 in_view = (vec2(pixel) + (0.5 + SAMPLE_BIAS) - view.offset) / view.zoom;
    return (ROTATED ? rotate(in_view, vec2(view.turn.x, -view.turn.y)) : in_view) + view.anchor;
}

// In a layer whose tiles fill their cells, the first pixel of a site. It is also the end of the site before.
ivec2 first_pixel_of(View view, ivec2 site) {
    precise vec2 from_anchor = vec2(site) * layer.cell - view.anchor;
    return ivec2(first_pixel_from(to_pixels(view, from_anchor)));
}

// In a layer whose tiles fill their cells, the one site that has a pixel.
ivec2 site_at(View view, ivec2 pixel) {
    ivec2 site = ivec2(floor(point_in_layer(view, pixel) / layer.cell));
    // Rounding may have put a pixel at the very edge of a site in its neighbour.
    ivec2 too_far = ivec2(greaterThan(first_pixel_of(view, site), pixel));
    ivec2 too_short = ivec2(lessThanEqual(first_pixel_of(view, site + 1), pixel));
    return site - too_far + too_short;
}
