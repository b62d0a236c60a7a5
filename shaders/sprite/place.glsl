// The rule for placing a sprite on the target. Rasterising, compositing, tile layers and picking all follow it.
//
// src/draw/compositor/software/place.rs repeats it on the host, and a test holds the two equal to the bit. So the
// arithmetic here is `precise`, multiplies by reciprocals, and brings its own sine.
#ifndef PLACE
#define PLACE
#include "record.glsl"

// Where a texture is. It mirrors `TextureRow` in src/draw/resident/textures/row.rs.
struct TextureRow {
    uint origin;
    uint size;
    uint layer_and_filter;
    uint key;
};

const bool SNAPPED_BOXES = (FEATURES & 0x20000u) != 0u;

// Edges and nearest texels are decided this far right of and below a pixel's centre. Whole and half positions then never
// tie, and an edge through a centre falls as the top-left rule has it.
const float SAMPLE_BIAS = 1.0 / 2048.0;
// A scale this close to a whole number, in proportion, is that number but for rounding.
const float SCALE_TOLERANCE = 1.0 / 2097152.0;
// Beyond this many pixels, a float is too coarse to snap a sprite by its far edge.
const float LARGEST_SNAPPED = 262144.0;
// The bounds of a slanting sprite have this many pixels to spare, for its slack.
const float SLANT_MARGIN = 0.25;

// `turn` is a cosine and a sine.
vec2 rotate(vec2 v, vec2 turn) {
    precise vec2 turned = turn * v.x + vec2(-turn.y, turn.x) * v.y;
    return turned;
}

// The cosine and the sine, from their Taylor series within an eighth of a turn. Vulkan promises only 11 bits of its own.
vec2 turn_by(float angle) {
    precise float quarters = roundEven(angle * 0.63661977);
    // A quarter turn in two parts, the first so short that its multiples are exact.
    precise float rest = (angle - quarters * 1.5703125) - quarters * 4.8382679e-4;
    rest = clamp(rest, -0.8, 0.8);
    precise float square = rest * rest;
    precise vec2 series = vec2(1.0 / 40320.0, 1.0 / 362880.0);
    series = series * square - vec2(1.0 / 720.0, 1.0 / 5040.0);
    series = series * square + vec2(1.0 / 24.0, 1.0 / 120.0);
    series = series * square - vec2(1.0 / 2.0, 1.0 / 6.0);
    series = series * square + 1.0;
    precise vec2 turn = vec2(series.x, series.y * rest);
    precise float quadrant = quarters - 4.0 * floor(quarters * 0.25);
    turn = quadrant == 1.0 || quadrant == 3.0 ? vec2(-turn.y, turn.x) : turn;
    return quadrant >= 2.0 ? -turn : turn;
}

// Makes a turn that is a quarter turn, but for rounding, exactly one.
vec2 square_off(vec2 turn) {
    const float TOLERANCE = 1e-6;
    return abs(turn.y) < TOLERANCE ? vec2(sign(turn.x), 0.0) : abs(turn.x) < TOLERANCE ? vec2(0.0, sign(turn.y)) : turn;
}

// Turns a point, given from the view's anchor, to the target's axes.
vec2 to_view(View view, vec2 from_anchor) {
    return ROTATED ? rotate(from_anchor, view.turn) : from_anchor;
}

// The pixel position of a point that `to_view` has turned.
vec2 to_pixels(View view, vec2 in_view) {
    precise vec2 pixels = in_view * view.zoom + view.offset;
    return pixels;
}

// The first pixel at or past an edge.
vec2 first_pixel_from(vec2 edge) {
    precise vec2 before = edge - (0.5 + SAMPLE_BIAS);
    return ceil(before);
}

bool is_box(Instance sprite) {
    return BOXES && shape_of(sprite) == SHAPE_BOX;
}

bool is_transposed(Instance sprite) {
    return (sprite.key & KEY_TRANSPOSED) != 0u;
}

// A removed texture's row holds another key.
bool has_texture(Instance sprite, TextureRow row) {
    return row.key == (sprite.key & KEY_TEXTURE);
}

// Whether a quad or a box is drawn at all. One with no area is not, whatever the alpha threshold.
bool is_shown(Instance sprite, TextureRow row, View view) {
    bool has_area = all(greaterThanEqual(abs(sprite.size) * view.zoom, vec2(1e-6)));
    return is_drawable(sprite) && has_area && (is_box(sprite) || has_texture(sprite, row));
}

// The size of a quad's source rectangle. That of a repeating texture has five more bits each way in `extra`.
ivec2 source_size_of(Instance sprite) {
    ivec2 high = REPEATS ? ivec2(uvec2(sprite.extra) >> uvec2(20, 25)) & 0x1f : ivec2(0);
    return max(unpack_pair(sprite.source.y) | (high << 16), 1);
}

// The outline of a quad or a box, in pixels.
struct Footprint {
    // Left, top, right and bottom, of the sprite if it is upright, and otherwise of the rectangle around it.
    vec4 edges;
    vec2 center;
    // The direction of the sprite's own x axis.
    vec2 turn;
    bool upright;
    bool nearest;
    // Along each of its own axes, the whole number of pixels to a texel if it was snapped, and otherwise 0.
    vec2 snapped_scale;
    // It is a box whose edges were moved to whole pixels.
    bool snapped_box;
};

// Nearest art at a whole scale moves to whole pixels, so that each texel is as wide as the next wherever the sprite is.
void snap_to_pixels(inout Footprint footprint, vec2 pixels, vec2 texels) {
    precise vec2 scale = roundEven(pixels * (1.0 / texels));
    precise vec2 size = scale * texels;
    precise vec2 error = abs(pixels - size);
    precise vec2 allowed = mix(vec2(-1.0), size * SCALE_TOLERANCE, lessThanEqual(size, vec2(LARGEST_SNAPPED)));
    bvec2 whole = lessThan(error, allowed);
    footprint.snapped_scale = mix(vec2(0.0), scale, whole);

    bool sideways = footprint.turn.x == 0.0;
    size = sideways ? size.yx : size;
    whole = sideways ? whole.yx : whole;
    vec2 first = first_pixel_from(footprint.edges.xy);
    footprint.edges = mix(footprint.edges, vec4(first, first + size), whole.xyxy);
    footprint.center = mix(footprint.center, first + 0.5 * size, whole);
}

// A disc or a capsule is left alone, since snapping would squash it.
bool has_flat_sides(Instance box) {
    precise float diameter = 2.0 * uintBitsToFloat(box.extra);
    return diameter < min(abs(box.size.x), abs(box.size.y));
}

// A box then has just the pixels that a quad would, and so meets its neighbour without a seam.
void snap_box(inout Footprint footprint) {
    footprint.edges = vec4(first_pixel_from(footprint.edges.xy), first_pixel_from(footprint.edges.zw));
    footprint.center = 0.5 * (footprint.edges.xy + footprint.edges.zw);
}

Footprint footprint_of(Instance sprite, TextureRow row, View view) {
    Footprint footprint;
    footprint.turn = ROTATED ? square_off(rotate(turn_by(sprite.rotation), view.turn)) : vec2(1.0, 0.0);
    footprint.upright = footprint.turn.x == 0.0 || footprint.turn.y == 0.0;
    footprint.nearest = NEAREST && !is_box(sprite) && (row.layer_and_filter & RECORD_NEAREST) != 0u;
    footprint.snapped_scale = vec2(0.0);

    // The anchor is whole and near the camera, so on a grid these sums are exact however far from the origin:
    // neighbours get the very same edge, and no gap opens between them.
    precise vec2 from_anchor = sprite.center - view.anchor;
    vec2 center = to_view(view, from_anchor);
    precise vec2 half_size = abs(sprite.size) * 0.5;
    precise vec2 reach = ROTATED ? abs(footprint.turn.x) * half_size + abs(footprint.turn.y) * half_size.yx : half_size;
    precise vec4 edges = vec4(center - reach, center + reach);
    footprint.edges = vec4(to_pixels(view, edges.xy), to_pixels(view, edges.zw));
    footprint.center = to_pixels(view, center);

    if (footprint.nearest && footprint.upright) {
        vec2 texels = source_size_of(sprite);
        precise vec2 pixels = abs(sprite.size) * view.zoom;
        snap_to_pixels(footprint, pixels, is_transposed(sprite) ? texels.yx : texels);
    }
    footprint.snapped_box = SNAPPED_BOXES && is_box(sprite) && footprint.upright && has_flat_sides(sprite);
    if (footprint.snapped_box) {
        snap_box(footprint);
    }
    return footprint;
}

// The left, top, right and bottom of the pixels that the sprite may cover, within the clip.
vec4 bounds_of(Instance sprite, View view, Footprint footprint) {
    precise float margin = is_box(sprite) ? BOX_MARGIN * (abs(footprint.turn.x) + abs(footprint.turn.y)) : 0.0;
    margin += footprint.upright ? 0.0 : SLANT_MARGIN;
    precise vec4 edges = vec4(footprint.edges.xy - margin, footprint.edges.zw + margin);
    return clamp(vec4(first_pixel_from(edges.xy), first_pixel_from(edges.zw)), view.clip.xyxy, view.clip.zwzw);
}

// The fraction of a texel by which a repeating texture is scrolled. Snapped art scrolls by whole pixels.
vec2 scroll_of(Instance sprite, Footprint footprint) {
    vec2 scroll = vec2((uvec2(sprite.extra) >> uvec2(0, 10)) & 0x3ffu) / 1024.0;
    vec2 scale = is_transposed(sprite) ? footprint.snapped_scale.yx : footprint.snapped_scale;
    return mix(scroll, floor(scroll * scale + 0.5) / max(scale, 1.0), greaterThan(scale, vec2(0.0)));
}

// Sets all that depends on a quad's texture, and scales the record's steps from pixels to texels.
void map_to_texels(inout Record record, Instance sprite, TextureRow row, View view) {
    ivec2 extent = unpack_pair(row.size);
    ivec2 size = source_size_of(sprite);
    // Clamping to the texture keeps its neighbours in the atlas out.
    ivec2 first = REPEATS ? unpack_pair(sprite.source.x) : min(unpack_pair(sprite.source.x), extent - 1);
    record.source = pack_pair(unpack_pair(row.origin) + first);
    record.source_size = pack_pair(REPEATS ? extent : min(size, extent - first));
    record.flags |= row.layer_and_filter & (RECORD_LAYER | RECORD_NEAREST | RECORD_SHARP);
    record.half_size = vec2(size) * 0.5;

    bool transposed = is_transposed(sprite);
    precise vec2 scale = vec2(transposed ? size.yx : size) * (1.0 / (sprite.size * view.zoom));
    precise vec4 steps = vec4(record.along_x, record.along_y) * scale.xyxy;
    record.along_x = transposed ? steps.yx : steps.xy;
    record.along_y = transposed ? steps.wz : steps.zw;
}

void map_to_box(inout Record record, Instance sprite, View view, Footprint footprint) {
    precise vec2 half_size = abs(sprite.size) * view.zoom * 0.5;
    precise float radius = uintBitsToFloat(sprite.extra) * view.zoom;
    precise float stroke = uintBitsToFloat(sprite.source.x) * view.zoom;
    if (footprint.snapped_box) {
        vec2 size = footprint.edges.zw - footprint.edges.xy;
        half_size = 0.5 * (footprint.turn.x == 0.0 ? size.yx : size);
        stroke = stroke > 0.0 ? max(roundEven(stroke), 1.0) : stroke;
    }
    record.source = floatBitsToUint(clamp(radius, 0.0, min(half_size.x, half_size.y)));
    record.source_size = floatBitsToUint(stroke);
    record.flags |= RECORD_BOX;
    record.half_size = half_size;
}

Record record_of(Instance sprite, TextureRow row, View view, Footprint footprint) {
    vec4 bounds = bounds_of(sprite, view, footprint);
    Record record;
    record.first_pixel = pack_pair(ivec2(bounds.xy));
    record.size = pack_pair(ivec2(bounds.zw - bounds.xy));
    record.flags = (sprite.key & RECORD_FROM_KEY) | (footprint.upright ? RECORD_UPRIGHT : 0u);
    record.tint = sprite.tint;
    record.id = sprite.id;
    record.scroll = REPEATS ? packUnorm2x16(scroll_of(sprite, footprint)) : sprite.depth;
    record.along_x = vec2(footprint.turn.x, -footprint.turn.y);
    record.along_y = footprint.turn.yx;
    if (is_box(sprite)) {
        map_to_box(record, sprite, view, footprint);
    } else {
        map_to_texels(record, sprite, row, view);
    }
    precise vec2 first = (bounds.xy - footprint.center) + (footprint.nearest ? 0.5 + SAMPLE_BIAS : 0.5);
    precise vec2 first_point = record.along_x * first.x + record.along_y * first.y;
    record.first_point = first_point;
    return record;
}

// Places a quad or a box. The record means nothing unless the sprite `is_shown`.
Record place(Instance sprite, TextureRow row, View view) {
    return record_of(sprite, row, view, footprint_of(sprite, row, view));
}

#endif
