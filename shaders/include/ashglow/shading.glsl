// The rule for fetching a sprite's texel, and for its colour there. Every path shades with this.
//
// Materials include it, so each name here is one that they cannot use. Keep new ones long.
#ifndef ASHGLOW_SHADING
#define ASHGLOW_SHADING
#include "ashglow/color.glsl"
#include "ashglow/sharp.glsl"

// What a draw may contain, so that it pays for nothing else. It mirrors `Features` in src/draw/sprite/features.rs.
layout(constant_id = 0) const uint FEATURES = 0u;
const bool ROTATED = (FEATURES & 0x1u) != 0u;
const bool TINTED = (FEATURES & 0x2u) != 0u;
const bool LINEAR = (FEATURES & 0x4u) != 0u;
const bool NEAREST = (FEATURES & 0x8u) != 0u;
const bool BOXES = (FEATURES & 0x10u) != 0u;
const bool TRIANGLES = (FEATURES & 0x20u) != 0u;
const bool MIPMAPS = (FEATURES & 0x40u) != 0u;
const bool REPEATS = (FEATURES & 0x80u) != 0u;
const bool TEXELS_ARE_LIGHT = (FEATURES & 0x100u) != 0u;
const bool TARGET_IS_LIGHT = (FEATURES & 0x200u) != 0u;
const bool MIPMAPPED_FRAMES = (FEATURES & 0x400u) != 0u;
const bool SHARP_FILTER = (FEATURES & 0x10000u) != 0u;
const bool FINISHED_SPRITES = (FEATURES & 0x40000u) != 0u;

// With this bit in its key, a sprite has the number of its finish in place of its tint's red, green and blue.
const uint KEY_HAS_FINISH = 1u << 23;
const uint TINT_FINISH_NUMBER = 0xffffffu;

// Where a sprite's colour comes from.
const uint PAINT_LINEAR = 0u;
const uint PAINT_NEAREST = 1u;
const uint PAINT_BOX = 2u;
const uint PAINT_SOLID = 3u;

// All that is the same across one sprite.
struct Paint {
    // Of a texture: the first and last texel centres that may be sampled. Of a box: its half size, corner radius and
    // stroke width, in pixels.
    vec4 bounds;
    // The sprite's centre, in texels from the corner of its source rectangle.
    vec2 center;
    uint kind;
    uint layer;
    // The mip level.
    float lod;
    // The pixels to a texel along each of its axes if its filter is sharp, but at least 1. Otherwise 1.
    vec2 sharpness;
};

vec2 sharpened_point(Paint paint, vec2 point) {
    return SHARP_FILTER ? sharpened_position(point + paint.center, paint.sharpness) - paint.center : point;
}

// The mip level for so many texels to a pixel, but none whose texels are larger than a source rectangle of size `room`.
float level_of_detail(float shrink, vec2 room, vec2 extent) {
    // In 256ths, so that rounding cannot take a power of two past its level.
    vec2 levels = roundEven(log2(vec2(shrink, min(room.x, room.y))) * 256.0) / 256.0;
    float coarsest = room == extent ? float(findMSB(int(min(room.x, room.y)))) : levels.y;
    return clamp(levels.x, 0.0, coarsest);
}

// The centre of the texel that holds `point`. It is found within the source rectangle, and so does not depend on where
// the atlas has put that.
vec2 nearest_texel_center(Paint paint, vec2 point) {
    precise vec2 in_source = point + paint.center;
    return floor(in_source) + paint.bounds.xy;
}

// Keeps a position in texels within the source rectangle.
vec2 clamp_to_source_texels(Paint paint, vec2 position) {
    // Positive floats order as their bits do, and on a software driver that saves checking each for NaN.
    ivec4 bounds = floatBitsToInt(paint.bounds);
    return intBitsToFloat(min(max(floatBitsToInt(position), bounds.xy), bounds.zw));
}

// The first and the end of a level's texels that lie wholly in the source rectangle. Others hold some of a neighbour.
vec4 level_texels_in_source(Paint paint, int level) {
    float scale = 1.0 / float(1 << level);
    return vec4(ceil((paint.bounds.xy - 0.5) * scale), floor((paint.bounds.zw + 0.5) * scale));
}

vec4 sample_level(sampler2DArray texels, Paint paint, vec2 position, int level) {
    ivec2 extent = textureSize(texels, 0).xy;
    if (REPEATS) {
        return textureLod(texels, vec3(position / vec2(extent), 0.0), float(level));
    }
    position /= float(1 << level);
    position = NEAREST && paint.kind == PAINT_NEAREST ? floor(position) + 0.5 : position;
    vec4 room = level_texels_in_source(paint, level);
    position = clamp(position, room.xy + 0.5, room.zw - 0.5);
    return textureLod(texels, vec3(position / vec2(max(extent >> level, 1)), 0.0), float(level));
}

// A frame whose edges cut through the texels of its mip levels, divided into cells that hold nothing of a neighbour.
// Along each axis they are pairs of one level's texels, counted from the frame's first, and at each end whatever strip
// of the frame is left over. All is measured in that level's texels.
struct UnalignedFrame {
    vec4 edges;
    // The edges of the level's whole texels.
    vec4 inner;
    int level;
};

// The cell that holds `position`. The first strip is number -1.
vec2 frame_cell_at(UnalignedFrame frame, vec2 position) {
    vec2 last_strip = ceil(0.5 * (frame.inner.zw - frame.inner.xy));
    return mix(floor(0.5 * (position - frame.inner.xy)), last_strip, greaterThanEqual(position, frame.inner.zw));
}

// Where a cell starts, which is also where the one before it ends.
vec2 frame_cell_start(UnalignedFrame frame, vec2 cell) {
    vec2 start = frame.inner.xy + 2.0 * cell;
    start = mix(min(start, frame.inner.zw), frame.edges.zw, greaterThanEqual(start, frame.inner.zw + 2.0));
    return max(start, frame.edges.xy);
}

// The mean of a cell, from one linear sample. For a strip that is an estimate, from another place in each cell along it.
vec4 sample_frame_cell(sampler2DArray texels, UnalignedFrame frame, vec2 cell, vec2 start, vec2 end) {
    float scale = float(1 << frame.level);
    vec2 position = 0.5 * (start + end);
    // An odd last texel of the first level is paired too, so that the finest detail does not alias there.
    position = frame.level == 0 ? max(min(position, frame.inner.zw - 1.0), frame.inner.xy + 0.5) : position;

    bvec2 is_strip = bvec2(uvec2(lessThan(position, frame.inner.xy)) | uvec2(greaterThan(position, frame.inner.zw)));
    vec2 width = (end - start) * scale;
    vec2 across = min(1.0 + 2.0 * mod(cell.yx, ceil(0.5 * width)), max(width - 1.0, 0.5));
    int level = any(is_strip) ? 0 : frame.level;
    position = any(is_strip) ? mix(position * scale, start * scale + across, is_strip) : position;
    // A corner of one texel is paired for the same reason.
    position = all(is_strip) ? clamp(position, frame.edges.xy * scale + 1.0, frame.edges.zw * scale - 1.0) : position;
    return textureLod(texels, vec3(position / vec2(max(textureSize(texels, 0).xy >> level, 1)), 0.0), float(level));
}


// The mean of the part of the frame that is in a square of `side` texels, up to four cells, from `corner`.
// `Features::UNALIGNED_FRAME_TURNS` allows for two calls of it, each with up to 6 by 6 turns of the loop.
vec4 frame_box_mean(sampler2DArray texels, UnalignedFrame frame, vec2 corner, float side) {
    vec4 box = clamp(vec4(corner, corner + side) / float(1 << frame.level), frame.edges.xyxy, frame.edges.zwzw);
    vec2 first = frame_cell_at(frame, box.xy);
    ivec2 count = clamp(ivec2(frame_cell_at(frame, box.zw - 1.0 / 1024.0) - first) + 1, 1, 6);
    vec4 sum = vec4(0.0);
    float area = 0.0;
    for (ivec2 at = ivec2(0); at.y < count.y; at = at.x + 1 < count.x ? at + ivec2(1, 0) : ivec2(0, at.y + 1)) {
        vec2 cell = first + vec2(at);
        vec2 start = frame_cell_start(frame, cell);
        vec2 end = frame_cell_start(frame, cell + 1.0);
        vec2 covered = max(min(end, box.zw) - max(start, box.xy), 0.0);
        sum += covered.x * covered.y * sample_frame_cell(texels, frame, cell, start, end);
        area += covered.x * covered.y;
    }
    return sum / max(area, 1e-9);
}

// The frame's own texel of a mip level, as if the frame were at the corner of its texture.
vec4 frame_nearest_texel(sampler2DArray texels, UnalignedFrame frame, Paint paint, vec2 position, float level) {
    float side = float(1 << int(level));
    vec2 first = paint.bounds.xy - 0.5;
    vec2 last = max(floor((paint.bounds.zw + 0.5 - first) / side) - 1.0, 0.0);
    return frame_box_mean(texels, frame, first + side * clamp(floor((position - first) / side), vec2(0.0), last), side);
}

// Leaving out the mip texels that a frame's edges cut through would stretch the rest. So this averages each pixel's
// footprint from a level up to three finer, or from one that the frame is aligned to.
vec4 sample_unaligned_frame(sampler2DArray texels, Paint paint, vec2 position, int aligned_level) {
    UnalignedFrame frame;
    frame.level = clamp(aligned_level, max(int(ceil(paint.lod)) - 3, 0), max(int(paint.lod) - 1, 0));
    frame.edges = level_texels_in_source(paint, 0) / float(1 << frame.level);
    frame.inner = level_texels_in_source(paint, frame.level);
    position = clamp_to_source_texels(paint, position);

    vec4 fine;
    vec4 coarse;
    if (NEAREST && paint.kind == PAINT_NEAREST) {
        fine = frame_nearest_texel(texels, frame, paint, position, floor(paint.lod));
        coarse = frame_nearest_texel(texels, frame, paint, position, ceil(paint.lod));
    } else {
        float side = max(exp2(paint.lod), 2.0);
        fine = coarse = frame_box_mean(texels, frame, position - 0.5 * side, side);
    }
    return mix(paint.lod < 1.0 ? sample_level(texels, paint, position, 0) : fine, coarse, fract(paint.lod));
}

// `texel_size` is one over the size of `texels`. Their sampler is linear if any sprite of the draw needs that: at a
// texel's centre it returns that texel, so both filters can share a draw.
vec4 sample_texture(sampler2DArray texels, vec2 texel_size, Paint paint, vec2 point) {
    vec2 unrounded = sharpened_point(paint, point) + (paint.center + paint.bounds.xy - 0.5);
    bool nearest = NEAREST && (!LINEAR || paint.kind == PAINT_NEAREST);
    vec2 position = nearest ? nearest_texel_center(paint, point) : unrounded;
    if (MIPMAPPED_FRAMES && !REPEATS) {
        ivec4 edges = ivec4(level_texels_in_source(paint, 0));
        int aligned_level = findLSB(edges.x | edges.y | edges.z | edges.w);
        if (float(aligned_level) < paint.lod && edges != ivec4(0, 0, textureSize(texels, 0).xy)) {
            return sample_unaligned_frame(texels, paint, unrounded, aligned_level);
        }
    }
    if (MIPMAPS) {
        vec4 fine = sample_level(texels, paint, position, int(paint.lod));
        vec4 coarse = sample_level(texels, paint, position, int(ceil(paint.lod)));
        return mix(fine, coarse, fract(paint.lod));
    }
    position = REPEATS ? position : clamp_to_source_texels(paint, position);
    return textureLod(texels, vec3(position * texel_size, float(paint.layer)), 0.0);
}

// How much of the pixel at `point`, measured from the box's centre, lies inside the box or its stroke.
float box_coverage(vec4 box, vec2 point) {
    float radius = box.z;
    float stroke = box.w;
    vec2 corner = abs(point) - box.xy + radius;
    float inside = radius - length(max(corner, 0.0)) - min(max(corner.x, corner.y), 0.0);
    // Neither the box nor its hole can cover more of a pixel than its own width.
    float width = 2.0 * min(box.x, box.y);
    float whole = clamp(inside + 0.5, 0.0, min(width, 1.0));
    float hole = clamp(inside - stroke + 0.5, 0.0, clamp(width - 2.0 * stroke, 0.0, 1.0));
    return stroke > 0.0 ? whole - hole : whole;
}

// The premultiplied form of a straight RGBA8 tint, in the target's colour space.
vec4 unpack_tint(uint tint) {
    vec4 straight = unpackUnorm4x8(tint);
    return premultiply(TARGET_IS_LIGHT ? vec4(to_linear(straight.rgb), straight.a) : straight);
}

bool has_sprite_finish(uint key) {
    return FINISHED_SPRITES && (key & KEY_HAS_FINISH) != 0u;
}

// The same for the tint of a sprite with this key, or of a record with these flags.
vec4 unpack_tint(uint tint, uint key) {
    return unpack_tint(has_sprite_finish(key) ? tint | TINT_FINISH_NUMBER : tint);
}

// The sprite's premultiplied colour at `point`, where its texture has `texel`.
vec4 shade_texel(vec4 texel, Paint paint, vec4 tint, vec2 point) {
    vec4 color = texel;
    if (TEXELS_ARE_LIGHT != TARGET_IS_LIGHT) {
        color = TARGET_IS_LIGHT ? premultiplied_to_linear(color) : premultiplied_to_stored(color);
    }
    if (BOXES && paint.kind == PAINT_BOX) {
        color = vec4(box_coverage(paint.bounds, point));
    }
    if (TRIANGLES && paint.kind == PAINT_SOLID) {
        color = vec4(1.0);
    }
    return TINTED ? color * tint : color;
}

// The sprite's premultiplied colour at `point`, which is measured from its centre: in texels, or for a box in pixels.
vec4 shade(sampler2DArray texels, vec2 texel_size, Paint paint, vec4 tint, vec2 point) {
    vec4 texel = LINEAR || NEAREST ? sample_texture(texels, texel_size, paint, point) : vec4(1.0);
    return shade_texel(texel, paint, tint, point);
}

#endif
