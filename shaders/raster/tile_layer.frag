#version 450
// Draws any tile layer to any target. Each pixel searches, from the front, the sites whose tiles can reach it.
//
// Those are its candidates, and they are ranked in drawing order. A draw takes a range of ranks, so that tiles which
// cannot share one, by their textures or their blend mode, are still drawn in order.
#include "ashglow/raster.glsl"
#include "../sprite/blend.glsl"
#define TABLE 1
#define LAYER 2
#include "../sprite/tile_layer.glsl"

layout(binding = 0) uniform sampler2DArray texels;

layout(location = 0) out vec4 color;
// The painter moves this to wherever the target has its ids.
layout(location = 7) out int id;

// How far past its reach a tile is still a candidate, in sites. It is `CANDIDATE_MARGIN` on the host.
const float CANDIDATE_MARGIN = 1.0 / 64.0;

bool picked = false;
SpriteFinish finish;

ivec2 cell_of(ivec2 site) {
    if (layer_has(ISOMETRIC)) {
        int x = site.x + site.y - (site.y >> 1);
        return ivec2(x, site.y - x);
    }
    int shifted = (site.y & 1) ^ int(layer_has(EVEN));
    return layer_has(COLUMNS) ? ivec2((site.x << 1) | shifted, site.y >> 1) : site;
}

// Puts the tile of a site behind what the pixel has so far.
void add_site(ivec2 site, ivec2 pixel) {
    int own_id;
    uint tile = tile_in(cell_of(layer.first_site + site), own_id);
    if (tile == 0u) {
        return;
    }
    vec2 corner = vec2(site) * layer.stride + vec2(layer.shift[site.y & 1], 0.0);
    Instance sprite = sprite_of(tile, own_id, corner, ROTATED && layer_has(HEXAGONAL));
    TextureRow row = rows[sprite.key & KEY_SLOT];
    Record record = place(sprite, row, sprite_draw.view);
    vec2 point = point_at(record, pixel);
    // A tile that fills its cell is the pixel's only candidate, and is not tested, so no rounding can open a seam.
    bool covered = layer_has(FILLS_CELLS) || covers(record, pixel, point, sprite_draw.view.slack);
    if (covered && is_tile_shown(tile, sprite, row)) {
        Paint paint = paint_of(record, unpack_pair(row.size));
        vec4 found = shade(texels, sprite_draw.texel_size, paint, unpack_tint(layer.tint, layer.finish_key), point);
        found = apply_sprite_finish(finish, found, vec2(0.0), pixel);
        color = over(color, found);
        if (!picked && reaches_threshold(found.a)) {
            picked = true;
            id = own_id;
        }
    }
}

// Along one axis, the candidate of a rank, among `count` from the first whose `reach` may cover `point`.
int candidate(float point, float reach, float stride, uint rank, uint count, bool backward) {
    int first = int(ceil((point - reach) / stride - CANDIDATE_MARGIN));
    return first + int(backward ? count - 1u - rank : rank);
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec2 point = point_in_layer(sprite_draw.view, pixel);
    ivec2 only_site = site_at(sprite_draw.view, pixel);
    finish = load_sprite_finish(layer.tint, layer.finish_key);
    color = vec4(0.0);
    id = -1;
    // The column and the row of the last rank.
    uvec2 count = layer.candidates;
    uvec2 at = uvec2((layer.ranks.y - 1u) % count.x, (layer.ranks.y - 1u) / count.x);
    for (uint rank = layer.ranks.y; rank > layer.ranks.x && color.a < 1.0; rank--) {
        ivec2 site;
        site.y = candidate(point.y, layer.reach.w, layer.stride.y, at.y, count.y, layer_has(UPWARD));
        vec2 in_row = point - vec2(layer.shift[site.y & 1], 0.0);
        site.x = candidate(in_row.x, layer.reach.z, layer.stride.x, at.x, count.x, layer_has(LEFTWARD));
        // The last column and row of candidates mostly fall short, and are skipped before any load.
        vec2 past_reach = in_row - vec2(site) * layer.stride - layer.reach.xy;
        if (layer_has(FILLS_CELLS) || all(greaterThanEqual(past_reach, -CANDIDATE_MARGIN * layer.stride))) {
            add_site(layer_has(FILLS_CELLS) ? only_site : site, pixel);
        }
        at = at.x > 0u ? at - uvec2(1u, 0u) : uvec2(count.x, at.y) - 1u;
    }
    if (CUT_OUT && !picked) {
        discard;
    }
}
