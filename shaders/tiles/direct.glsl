// Draws an upright tile layer whose tiles fill their cells. Each pixel then has one tile, so nothing is binned or sorted.
//
// The includer defines HALF or IDS to suit the target.
#extension GL_EXT_control_flow_attributes : require
#include "../compositor/target.glsl"
#define TABLE 3
#define LAYER 4
#include "layer.glsl"

layout(local_size_x_id = 3) in;

// How pixels find their texels. A software driver pays for every load in every lane, so there it is quickest to look a
// cell up once and then sweep its pixels, and quicker still to take four texels at a time from the squares.
layout(constant_id = 2) const uint WAY = 0u;
const uint BY_PIXEL = 0u, BY_CELL = 1u, BY_SQUARE = 2u;

// It mirrors `Screen` in src/draw/compositor/tiles.rs.
layout(binding = 7) uniform Screen {
    // The first pixel that may change, and one past the last.
    ivec4 clip;
    // The pixel position of the layer's first site.
    vec2 origin;
    // The pixels of one workgroup.
    ivec2 block;
    float zoom;
} screen;

// See ../compositor/squares.comp.
layout(binding = 8, rgba32ui) uniform readonly uimage2DArray squares;

// All that is the same across one cell.
struct Cell {
    uint tile;
    bool shown;
    int id;
    Paint paint;
    // In pixels.
    vec2 center;
};

Cell look_up(ivec2 site) {
    Cell cell;
    cell.tile = tile_in(layer.first_site + site, cell.id);
    Art art = art_of(cell.tile);
    Placement place = placements[art.key & KEY_SLOT];
    cell.shown = is_shown(cell.tile, art, place);
    cell.paint = paint_of(art, place, 1.0 / screen.zoom);
    cell.center = screen.origin + (vec2(site) + 0.5) * layer.cell * screen.zoom;
    return cell;
}

vec2 texel_of(Cell cell, ivec2 pixel) {
    return texel_at(cell.paint, cell.tile, (cell.tile & TRANSPOSE) != 0u, (vec2(pixel) + 0.5 - cell.center) / screen.zoom);
}

void store(ivec2 pixel, Cell cell, vec4 color) {
    color = cell.shown ? color : vec4(0.0);
    imageStore(target, pixel, color + (LOAD ? imageLoad(target, pixel) : pass.background) * (1.0 - color.a));
#ifdef IDS
    bool picked = cell.shown && color.a >= pass.threshold;
    if (picked || !LOAD) {
        imageStore(target_ids, pixel, ivec4(picked ? cell.id : pass.background_id));
    }
#endif
}

void store_sampled(ivec2 pixel, Cell cell, vec4 tint) {
    store(pixel, cell, shade(texels, pass.texel_size, cell.paint, tint, texel_of(cell, pixel)));
}

ivec2 site_of(ivec2 pixel) {
    return ivec2(floor((vec2(pixel) + 0.5 - screen.origin) / (layer.cell * screen.zoom)));
}

// The first pixel of a site. It is also the end of the site before, so no seam can open.
ivec2 first_pixel(ivec2 site) {
    precise vec2 edge = screen.origin + vec2(site) * layer.cell * screen.zoom;
    return ivec2(ceil(edge - 0.5));
}

// Stores the four pixels from `pixel` on that lie before `end`. Magnified, their texels all lie in one square.
void store_square(ivec2 pixel, ivec2 end, Cell cell, vec4 tint) {
    vec2 near = texel_of(cell, pixel), far = texel_of(cell, pixel + 1);
    ivec2 first = ivec2(clamp(near, cell.paint.bounds.xy, cell.paint.bounds.zw));
    ivec2 last = ivec2(clamp(far, cell.paint.bounds.xy, cell.paint.bounds.zw));
    uvec4 square = imageLoad(squares, ivec3(min(first, last) + 1, cell.paint.layer));
    square = uvec4(first.x > last.x ? square.yw : square.xz, last.x > first.x ? square.yw : square.xz);
    square = uvec4(first.y > last.y ? square.yw : square.xz, last.y > first.y ? square.yw : square.xz);
    square = (cell.tile & TRANSPOSE) != 0u ? square.xzyw : square;
    [[unroll]] for (int i = 0; i < 4; i++) {
        ivec2 at = pixel + ivec2(i & 1, i >> 1);
        if (all(lessThan(at, end))) {
            store(at, cell, shade_texel(unpack_texel(square[i]), cell.paint, tint, vec2(0.0)));
        }
    }
}

void main() {
    ivec2 first = screen.clip.xy + ivec2(gl_WorkGroupID.xy) * screen.block, end = min(first + screen.block, screen.clip.zw);
    int lane = int(gl_LocalInvocationID.x);
    vec4 tint = unpack_tint(layer.tint);
    if (WAY == BY_PIXEL) {
        for (ivec2 pixel = first + ivec2(lane, 0); pixel.y < end.y && pixel.x < end.x; pixel.y++) {
            store_sampled(pixel, look_up(site_of(pixel)), tint);
        }
        return;
    }
    // Rounding may put a pixel at the very edge of a site in its neighbour.
    ivec2 low = site_of(first), high = site_of(end - 1);
    low -= ivec2(greaterThan(first_pixel(low), first));
    high += ivec2(lessThan(first_pixel(high + 1), end));
    for (int row = low.y; row <= high.y; row++) {
        for (ivec2 site = ivec2(low.x, row); site.x <= high.x; site.x++) {
            Cell cell = look_up(site);
            ivec2 from = max(first_pixel(site), first), to = min(first_pixel(site + 1), end);
            // The eight lanes take eight pixels of a row, or a square of four each.
            ivec2 size = WAY == BY_CELL ? ivec2(8, 1) : ivec2(8, 4);
            ivec2 own = WAY == BY_CELL ? ivec2(lane, 0) : 2 * ivec2(lane & 3, lane >> 2);
            ivec2 at = from;
            bool more;
            do {
                if (WAY != BY_CELL) {
                    store_square(at + own, to, cell, tint);
                } else if (all(lessThan(at + own, to))) {
                    store_sampled(at + own, cell, tint);
                }
                at = at.x + size.x < to.x ? at + ivec2(size.x, 0) : ivec2(from.x, at.y + size.y);
                more = at.y < to.y && (cell.shown || !LOAD);
            } while (more);
        }
    }
}
