#version 450
// Draws an upright tile layer whose tiles fill their cells. Each pixel then has one tile, so nothing is binned or sorted.
#extension GL_EXT_control_flow_attributes : require
#include "../sprite/blend.glsl"
#include "target.glsl"
#define TABLE 3
#define LAYER 4
#include "../sprite/tile_layer.glsl"

layout(local_size_x_id = 5) in;

// How pixels find their texels. A software driver pays for every load in every lane, so there it is quickest to look a
// cell up once and then sweep its pixels, and quicker still to take four texels at a time from the gather atlas.
layout(constant_id = 4) const uint LOOKUP = 0u;
const uint BY_PIXEL = 0u;
const uint BY_CELL = 1u;
const uint BY_GATHER = 2u;
const uint BY_UNSCALED_GATHER = 3u;

// Whether any cell is flipped or transposed.
layout(constant_id = 6) const bool FLIPS = true;

// It mirrors `LayerConstants` in src/draw/compositor/tile_layer.rs.
layout(push_constant) uniform Pass {
    TargetConstants target;
    View view;
    // The first pixel that may change, and one past the last.
    ivec4 area;
    // The pixels of one workgroup.
    ivec2 block;
} pass;

// See software/gather_atlas.comp.
layout(binding = 7, rgba32ui) uniform readonly uimage2DArray gather_atlas;

// Read once, because a software driver would load them again after every store.
TargetConstants target;
View view;
vec4 tint;
SpriteFinish finish;

// All that is the same across one cell.
struct Cell {
    uint tile;
    bool shown;
    Record record;
    Paint paint;
};

Cell look_up(ivec2 site) {
    Cell cell;
    int id;
    cell.tile = tile_in(layer.first_site + site, id) & (FLIPS ? ~0u : NUMBER);
    Instance sprite = sprite_of(cell.tile, id, vec2(site) * layer.cell, false);
    TextureRow row = rows[sprite.key & KEY_SLOT];
    cell.shown = is_tile_shown(cell.tile, sprite, row);
    cell.record = place(sprite, row, view);
    cell.paint = paint_of(cell.record, unpack_pair(row.size));
    return cell;
}

// `color` is clear for a cell that is not shown.
void store(ivec2 pixel, Cell cell, vec4 color) {
    color = apply_sprite_finish(finish, color, vec2(0.0), pixel);
    store_color(pixel, over(color, LOAD ? load_color(pixel) : target.background));
#ifdef IDS
    bool picked = cell.shown && color.a >= target.threshold;
    if (picked || !LOAD) {
        imageStore(target_ids, pixel, ivec4(picked ? cell.record.id : target.background_id));
    }
#endif
}

void store_sampled(ivec2 pixel, Cell cell) {
    vec4 color = shade(texels, target.texel_size, cell.paint, tint, point_at(cell.record, pixel));
    store(pixel, cell, cell.shown ? color : vec4(0.0));
}

ivec2 texel_at(Cell cell, ivec2 pixel, ivec2 offset) {
    return ivec2(clamp_to_source_texels(cell.paint, nearest_texel_center(cell.paint, point_at(cell.record, pixel, offset))));
}

// The texels of the 2 by 2 pixels from `pixel` on, if untransposed. Unless they shrink, one gather has them all.
uvec4 gather_scaled(ivec2 pixel, Cell cell) {
    ivec2 first = texel_at(cell, pixel, ivec2(0));
    ivec2 last = texel_at(cell, pixel, ivec2(1));
    uvec4 four = imageLoad(gather_atlas, ivec3(min(first, last) + 1, cell.paint.layer));
    four = uvec4(first.x > last.x ? four.yw : four.xz, last.x > first.x ? four.yw : four.xz);
    return uvec4(first.y > last.y ? four.yw : four.xz, last.y > first.y ? four.yw : four.xz);
}

// The same at a texel to a pixel, given the cell's first pixel and its size.
uvec4 gather_unscaled(ivec2 pixel, Cell cell, ivec2 corner, ivec2 size) {
    bvec2 flip = notEqual(cell.tile & uvec2(FLIP_X, FLIP_Y), uvec2(0u));
    ivec2 steps = mix(pixel - corner, size - 2 - (pixel - corner), flip);
    bool transposed = (cell.tile & TRANSPOSE) != 0u;
    ivec2 texel = unpack_pair(cell.record.source) + (transposed ? steps.yx : steps);
    uvec4 four = imageLoad(gather_atlas, ivec3(texel + 1, cell.paint.layer));
    four = (transposed ? flip.y : flip.x) ? four.yxwz : four;
    return (transposed ? flip.x : flip.y) ? four.zwxy : four;
}

void store_gathered(ivec2 pixel, ivec2 end, Cell cell, uvec4 four) {
    four = ((cell.tile & TRANSPOSE) != 0u ? four.xzyw : four) & (cell.shown ? ~0u : 0u);
    [[unroll]] for (int i = 0; i < 4; i++) {
        ivec2 at = pixel + ivec2(i & 1, i >> 1);
        if (all(lessThan(at, end))) {
            store(at, cell, shade_texel(unpack_texel(four[i]), cell.paint, tint, vec2(0.0)));
        }
    }
}

// Draws the part of a site that lies between two pixels.
void sweep(ivec2 site, ivec2 first, ivec2 end) {
    Cell cell = look_up(site);
    ivec2 corner = first_pixel_of(view, site);
    ivec2 size = first_pixel_of(view, site + 1) - corner;
    ivec2 from = max(corner, first);
    ivec2 to = min(corner + size, end);
    // The eight lanes take eight pixels of a row, or two blocks of 2 by 2 each, the second four rows down.
    int lane = int(gl_LocalInvocationID.x);
    ivec2 own = LOOKUP == BY_CELL ? ivec2(lane, 0) : 2 * ivec2(lane & 3, lane >> 2);
    ivec2 stride = ivec2(8, LOOKUP == BY_CELL ? 1 : 8);
    ivec2 at = from;
    bool more;
    do {
        if (LOOKUP != BY_CELL) {
            ivec2 pixels[2] = {at + own, at + own + ivec2(0, 4)};
            uvec4 both[2];
            [[unroll]] for (int i = 0; i < 2; i++) {
                both[i] = LOOKUP == BY_GATHER ? gather_scaled(pixels[i], cell) : gather_unscaled(pixels[i], cell, corner, size);
            }
            store_gathered(pixels[0], to, cell, both[0]);
            store_gathered(pixels[1], to, cell, both[1]);
        } else if (all(lessThan(at + own, to))) {
            store_sampled(at + own, cell);
        }
        at = at.x + stride.x < to.x ? at + ivec2(stride.x, 0) : ivec2(from.x, at.y + stride.y);
        more = at.y < to.y && (cell.shown || !LOAD);
    } while (more);
}

void main() {
    target = pass.target;
    view = pass.view;
    tint = unpack_tint(layer.tint, layer.finish_key);
    finish = load_sprite_finish(layer.tint, layer.finish_key);

    ivec2 first = pass.area.xy + ivec2(gl_WorkGroupID.xy) * pass.block;
    ivec2 end = min(first + pass.block, pass.area.zw);
    if (LOOKUP == BY_PIXEL) {
        for (ivec2 pixel = first + ivec2(gl_LocalInvocationID.x, 0); pixel.y < end.y && pixel.x < end.x; pixel.y++) {
            store_sampled(pixel, look_up(site_at(view, pixel)));
        }
        return;
    }
    ivec2 low = site_at(view, first);
    ivec2 high = site_at(view, end - 1);
    for (int row = low.y; row <= high.y; row++) {
        for (int column = low.x; column <= high.x; column++) {
            sweep(ivec2(column, row), first, end);
        }
    }
}
