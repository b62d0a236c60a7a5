#version 450
// Draws any tile layer to any target. Each pixel searches, from the front, the cells whose tiles can reach it.
#include "ashglow/raster.glsl"
#define TABLE 1
#define LAYER 2
#include "layer.glsl"

layout(binding = 0) uniform sampler2DArray texels;

layout(location = 0) out vec4 color;
// The painter moves this to wherever the target has its ids.
layout(location = 7) out int id;

bool has(uint flag) {
    return (layer.flags & flag) != 0u;
}

ivec2 cell_of(ivec2 site) {
    if (has(ISOMETRIC)) {
        int x = site.x + site.y - (site.y >> 1);
        return ivec2(x, site.y - x);
    }
    return has(COLUMNS) ? ivec2(site.x << 1 | (site.y & 1) ^ int(has(EVEN)), site.y >> 1) : site;
}

// The colour of a tile at `point`, from the bottom left corner of its cell. Gives false if it does not reach there.
bool tile_color(uint tile, vec2 point, out vec4 found) {
    Art art = art_of(tile);
    Placement place = placements[art.key & KEY_SLOT];
    bool transposed = (tile & TRANSPOSE) != 0u && !has(HEXAGONAL);
    point -= art.center + (transposed ? art.lean : 0.0);
    if (has(HEXAGONAL)) {
        const vec2 TURNS[4] = {{1.0, 0.0}, {-0.5, 0.8660254}, {0.5, 0.8660254}, {-1.0, 0.0}};
        vec2 turn = TURNS[tile >> 28 & 3u];
        point = vec2(dot(point, turn), turn.x * point.y - turn.y * point.x);
    }
    vec2 size = transposed ? art.size.yx : art.size, density = unpack_pair(art.span) / art.size;
    // A tile that fills its cell is not tested, so no rounding can open a seam.
    bool inside = has(FILLS_CELLS) || all(greaterThanEqual(point, -0.5 * size)) && all(lessThan(point, 0.5 * size));
    Paint paint = paint_of(art, place, max(density.x, density.y) / view.zoom);
    vec2 texel = texel_at(paint, tile, transposed, point * (transposed ? density.yx : density));
    found = shade(texels, view.texel_size, paint, unpack_tint(layer.tint), texel);
    return inside && is_shown(tile, art, place);
}

// The first and the last multiple of `stride` from which `reach` covers `point`.
ivec2 reaching(float point, vec2 reach, float stride) {
    return has(FILLS_CELLS) ? ivec2(floor(point / stride))
                            : ivec2(ceil((point - reach.y) / stride - 1e-3), floor((point - reach.x) / stride + 1e-3));
}

void main() {
    vec2 point = (gl_FragCoord.xy - view.offset) * mat2(view.axes) / (view.zoom * view.zoom) + layer.anchor;
    color = vec4(0.0);
    id = -1;
    bool picked = false;
    ivec2 rows = reaching(point.y, layer.reach.yw, layer.stride.y);
    for (int down = rows.y; down >= rows.x && color.a < 1.0; down--) {
        int row = has(UPWARD) ? rows.x + rows.y - down : down;
        float x = point.x - layer.shift[row & 1];
        ivec2 columns = reaching(x, layer.reach.xz, layer.stride.x);
        for (int across = columns.y; across >= columns.x; across--) {
            ivec2 site = ivec2(has(LEFTWARD) ? columns.x + columns.y - across : across, row);
            int own;
            vec4 found;
            uint tile = tile_in(cell_of(layer.first_site + site), own);
            if (tile != 0u && tile_color(tile, vec2(x, point.y - layer.cell.y) - vec2(site) * layer.stride, found)) {
                color += found * (1.0 - color.a);
                if (!picked && found.a >= view.threshold - 1e-5) {
                    picked = true;
                    id = own;
                }
            }
        }
    }
    if (CUT_OUT && !picked) {
        discard;
    }
}
