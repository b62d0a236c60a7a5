// A tile layer as the GPU holds it. Cells and sites are explained in src/draw/tiles/grid.rs.
//
// The includer defines TABLE, the binding of the textures' table, and LAYER, the first of the layer's three.
#include "ashglow/instance.glsl"
#include "ashglow/shading.glsl"

layout(binding = TABLE) readonly buffer Table {
    Placement placements[];
};

// It mirrors `Uniforms` in src/draw/tiles/show.rs. Points are measured from where `first_site` would be if unshifted.
layout(binding = LAYER) uniform Layer {
    // The first cell, and how many there are.
    ivec4 area;
    // The box that holds every tile, from the top left corner of its cell's.
    vec4 reach;
    // Its row is even.
    ivec2 first_site;
    // The point that the view's anchor is.
    vec2 anchor;
    vec2 stride;
    // How far even and odd rows are shifted to the right.
    vec2 shift;
    vec2 cell;
    uint flags;
    uint first_tile;
    // The id of the first cell, or -1 if cells have none.
    int first_id;
    // The key of the texture that is bound, or 0 for the atlas.
    uint binding;
    uint tint;
} layer;

const uint FILLS_CELLS = 1u, LEFTWARD = 2u, UPWARD = 4u, ISOMETRIC = 8u, COLUMNS = 16u, EVEN = 32u, HEXAGONAL = 64u;

// It mirrors `Cells` in src/draw/tiles/cells.rs: where each chunk starts, or 0 if it is empty, and then the chunks.
layout(binding = LAYER + 1) readonly buffer Cells {
    uint words[];
};

const uint CHUNK = 32u;
const uint FLIP_X = 1u << 31, FLIP_Y = 1u << 30, TRANSPOSE = 1u << 29, TURN_120 = 1u << 28, NUMBER = TURN_120 - 1u;

// It mirrors `Fitted::row` in src/draw/tiles/art.rs. The key's top bit is set for a texture that stands alone.
struct Art {
    uint key;
    uint from;
    uint span;
    float lean;
    vec2 center;
    vec2 size;
};

layout(binding = LAYER + 2) readonly buffer Tiles {
    Art arts[];
};

// What a cell holds, or 0. Also gives its id.
uint tile_in(ivec2 cell, out int id) {
    uvec2 at = uvec2(cell - layer.area.xy), size = uvec2(layer.area.zw);
    id = layer.first_id < 0 ? -1 : layer.first_id + int(at.y * size.x + at.x);
    bool inside = all(lessThan(at, size));
    uint chunk = words[inside ? at.y / CHUNK * ((size.x + CHUNK - 1u) / CHUNK) + at.x / CHUNK : 0u];
    return inside && chunk != 0u ? words[chunk + at.y % CHUNK * CHUNK + at.x % CHUNK] : 0u;
}

Art art_of(uint tile) {
    return arts[tile == 0u ? 0u : (tile & NUMBER) + layer.first_tile];
}

// False for an empty cell, and for a tile whose texture was removed or is not the one bound.
bool is_shown(uint tile, Art art, Placement place) {
    uint key = art.key & KEY_TEXTURE;
    return tile != 0u && place.key == key && layer.binding == (art.key == key ? 0u : key);
}

// `shrink` is the texels to a pixel.
Paint paint_of(Art art, Placement place, float shrink) {
    vec2 first = unpack_pair(place.origin) + unpack_pair(art.from), span = unpack_pair(art.span);
    float lod = MIPMAPS ? level_of_detail(shrink, span, unpack_pair(place.size)) : 0.0;
    return Paint(vec4(first + 0.5, first + span - 0.5), place.layer_and_filter >> 16, place.layer_and_filter & 0xffffu, lod);
}

// Where in the texture a point of the tile is, given in texels from the tile's centre.
vec2 texel_at(Paint paint, uint tile, bool transposed, vec2 point) {
    point *= vec2((tile & FLIP_X) != 0u ? -1.0 : 1.0, (tile & FLIP_Y) != 0u ? -1.0 : 1.0);
    return (paint.bounds.xy + paint.bounds.zw) * 0.5 + (transposed ? point.yx : point);
}
