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
const uint BY_PIXEL = 0u, BY_CELL = 1u, BY_SQUARE = 2u, BY_UNSCALED_SQUARE = 3u;

// Whether any cell is flipped or transposed.
layout(constant_id = 4) const bool FLIPS = true;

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

// Read once, because a software driver would load them again after every store.
vec4 tint, background;
vec2 texel_size;
float shrink, threshold;
int background_id;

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
    cell.tile = tile_in(layer.first_site + site, cell.id) & (FLIPS ? ~0u : NUMBER);
    Art art = art_of(cell.tile);
    Placement place = placements[art.key & KEY_SLOT];
    cell.shown = is_shown(cell.tile, art, place);
    cell.paint = paint_of(art, place, shrink);
    cell.center = screen.origin + (vec2(site) + 0.5) * layer.cell * screen.zoom;
    return cell;
}

vec2 texel_of(Cell cell, ivec2 pixel) {
    return texel_at(cell.paint, cell.tile, (cell.tile & TRANSPOSE) != 0u, (vec2(pixel) + 0.5 - cell.center) * shrink);
}

// `color` is clear for a cell that is not shown.
void store(ivec2 pixel, Cell cell, vec4 color) {
    imageStore(target, pixel, color + (LOAD ? imageLoad(target, pixel) : background) * (1.0 - color.a));
#ifdef IDS
    bool picked = cell.shown && color.a >= threshold;
    if (picked || !LOAD) {
        imageStore(target_ids, pixel, ivec4(picked ? cell.id : background_id));
    }
#endif
}

void store_sampled(ivec2 pixel, Cell cell) {
    store(pixel, cell, shade(texels, texel_size, cell.paint, tint, texel_of(cell, pixel)) * float(cell.shown));
}

ivec2 site_of(ivec2 pixel) {
    return ivec2(floor((vec2(pixel) + 0.5 - screen.origin) / (layer.cell * screen.zoom)));
}

// The first pixel of a site. It is also the end of the site before, so no seam can open.
ivec2 first_pixel(ivec2 site) {
    precise vec2 edge = screen.origin + vec2(site) * layer.cell * screen.zoom;
    return ivec2(ceil(edge - 0.5));
}

// The texels of the four pixels from `pixel` on, if untransposed. Unless they shrink, they all lie in one square.
uvec4 square_of(ivec2 pixel, Cell cell) {
    vec4 bounds = cell.paint.bounds;
    ivec2 first = ivec2(clamp(texel_of(cell, pixel), bounds.xy, bounds.zw));
    ivec2 last = ivec2(clamp(texel_of(cell, pixel + 1), bounds.xy, bounds.zw));
    uvec4 square = imageLoad(squares, ivec3(min(first, last) + 1, cell.paint.layer));
    square = uvec4(first.x > last.x ? square.yw : square.xz, last.x > first.x ? square.yw : square.xz);
    return uvec4(first.y > last.y ? square.yw : square.xz, last.y > first.y ? square.yw : square.xz);
}

// The same at a texel to a pixel, given the cell's first pixel and its size.
uvec4 unscaled_square_of(ivec2 pixel, Cell cell, ivec2 corner, ivec2 size) {
    bvec2 flip = notEqual(cell.tile & uvec2(FLIP_X, FLIP_Y), uvec2(0u));
    ivec2 steps = mix(pixel - corner, size - 2 - (pixel - corner), flip);
    bool transposed = (cell.tile & TRANSPOSE) != 0u;
    ivec2 texel = ivec2(cell.paint.bounds.xy) + (transposed ? steps.yx : steps);
    uvec4 square = imageLoad(squares, ivec3(texel + 1, cell.paint.layer));
    square = (transposed ? flip.y : flip.x) ? square.yxwz : square;
    return (transposed ? flip.x : flip.y) ? square.zwxy : square;
}

void store_square(ivec2 pixel, ivec2 end, Cell cell, uvec4 square) {
    square = ((cell.tile & TRANSPOSE) != 0u ? square.xzyw : square) & (cell.shown ? ~0u : 0u);
    [[unroll]] for (int i = 0; i < 4; i++) {
        ivec2 at = pixel + ivec2(i & 1, i >> 1);
        if (all(lessThan(at, end))) {
            store(at, cell, shade_texel(unpack_texel(square[i]), cell.paint, tint, vec2(0.0)));
        }
    }
}

// Draws the part of a site that lies between two pixels.
void sweep(ivec2 site, ivec2 first, ivec2 end) {
    Cell cell = look_up(site);
    ivec2 corner = first_pixel(site), size = first_pixel(site + 1) - corner;
    ivec2 from = max(corner, first), to = min(corner + size, end), at = from;
    // The eight lanes take eight pixels of a row, or two squares of four each, the second four rows down.
    int lane = int(gl_LocalInvocationID.x);
    ivec2 own = WAY == BY_CELL ? ivec2(lane, 0) : 2 * ivec2(lane & 3, lane >> 2), stride = ivec2(8, WAY == BY_CELL ? 1 : 8);
    bool more;
    do {
        if (WAY != BY_CELL) {
            ivec2 pixels[2] = {at + own, at + own + ivec2(0, 4)};
            uvec4 both[2];
            [[unroll]] for (int i = 0; i < 2; i++) {
                both[i] = WAY == BY_SQUARE ? square_of(pixels[i], cell) : unscaled_square_of(pixels[i], cell, corner, size);
            }
            store_square(pixels[0], to, cell, both[0]);
            store_square(pixels[1], to, cell, both[1]);
        } else if (all(lessThan(at + own, to))) {
            store_sampled(at + own, cell);
        }
        at = at.x + stride.x < to.x ? at + ivec2(stride.x, 0) : ivec2(from.x, at.y + stride.y);
        more = at.y < to.y && (cell.shown || !LOAD);
    } while (more);
}

void main() {
    tint = unpack_tint(layer.tint);
    background = pass.background;
    background_id = pass.background_id;
    texel_size = pass.texel_size;
    threshold = pass.threshold;
    shrink = 1.0 / screen.zoom;

    ivec2 first = screen.clip.xy + ivec2(gl_WorkGroupID.xy) * screen.block, end = min(first + screen.block, screen.clip.zw);
    if (WAY == BY_PIXEL) {
        for (ivec2 pixel = first + ivec2(gl_LocalInvocationID.x, 0); pixel.y < end.y && pixel.x < end.x; pixel.y++) {
            store_sampled(pixel, look_up(site_of(pixel)));
        }
        return;
    }
    // Rounding may put a pixel at the very edge of a site in its neighbour.
    ivec2 low = site_of(first), high = site_of(end - 1);
    low -= ivec2(greaterThan(first_pixel(low), first));
    high += ivec2(lessThan(first_pixel(high + 1), end));
    for (int row = low.y; row <= high.y; row++) {
        for (int column = low.x; column <= high.x; column++) {
            sweep(ivec2(column, row), first, end);
        }
    }
}
