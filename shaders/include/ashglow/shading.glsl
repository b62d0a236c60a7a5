// The colour of a sprite at a point. Both the raster path and the compositor shade with this.
#ifndef ASHGLOW_SHADING
#define ASHGLOW_SHADING
#include "ashglow/color.glsl"

// What a run may contain, so that it pays for nothing else. The bits are those of `Features` in src/draw/instance.rs.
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
    uint kind;
    uint layer;
    // The mip level.
    float lod;
};

// The mip level for so many texels to a pixel, but none so coarse that it may have no whole texel inside a source
// rectangle of size `room`.
float level_of_detail(float shrink, vec2 room, vec2 extent) {
    float coarsest = max(floor(log2(min(room.x, room.y) + 0.5)) - (room == extent ? 0.0 : 1.0), 0.0);
    return clamp(log2(shrink), 0.0, coarsest);
}

// A coarse texel that straddles the source rectangle's edge holds some of the neighbour, so it is never sampled.
vec4 sample_level(sampler2DArray texels, Paint paint, vec2 point, float level) {
    if (REPEATS) {
        return textureLod(texels, vec3(point / vec2(textureSize(texels, 0).xy), 0.0), level);
    }
    float scale = exp2(-level);
    vec2 first = ceil((paint.bounds.xy - 0.5) * scale) + 0.5;
    vec2 last = floor((paint.bounds.zw + 0.5) * scale) - 0.5;
    vec2 size = vec2(max(textureSize(texels, 0).xy >> int(level), 1));
    return textureLod(texels, vec3(clamp(point * scale, first, last) / size, 0.0), level);
}

// `texel_size` is one over the size of `texels`. Its sampler is linear if the run has any linear texture.
vec4 sample_texture(sampler2DArray texels, vec2 texel_size, Paint paint, vec2 point) {
    if (MIPMAPS) {
        float level = floor(paint.lod);
        vec4 fine = sample_level(texels, paint, point, level);
        return mix(fine, sample_level(texels, paint, point, ceil(paint.lod)), paint.lod - level);
    }
    if (!REPEATS) {
        // Positive floats order as their bits do, and on a software driver that saves checking each for NaN.
        ivec4 bounds = floatBitsToInt(paint.bounds);
        point = intBitsToFloat(min(max(floatBitsToInt(point), bounds.xy), bounds.zw));
    }
    // At a texel's centre a linear sampler returns that texel, so both filters can share one draw.
    if (LINEAR && NEAREST && paint.kind == PAINT_NEAREST) {
        point = floor(point) + 0.5;
    }
    return textureLod(texels, vec3(point * texel_size, float(paint.layer)), 0.0);
}

// How much of the pixel at `point`, measured from the box's centre, lies inside the box or its stroke.
float box_coverage(vec4 box, vec2 point) {
    vec2 corner = abs(point) - box.xy + box.z;
    float outside = length(max(corner, 0.0)) + min(max(corner.x, corner.y), 0.0) - box.z;
    float hole = box.w > 0.0 ? clamp(0.5 - outside - box.w, 0.0, 1.0) : 0.0;
    // A box thinner than a pixel can never cover more of it than its own width.
    return min(clamp(0.5 - outside, 0.0, 1.0), 2.0 * min(box.x, box.y)) - hole;
}

// The premultiplied form of a straight RGBA8 tint, in the target's terms.
vec4 unpack_tint(uint tint) {
    vec4 straight = unpackUnorm4x8(tint);
    return premultiply(TARGET_IS_LIGHT ? vec4(to_linear(straight.rgb), straight.a) : straight);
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

// The sprite's premultiplied colour at `point`: a position in texels, or in pixels from a box's centre.
vec4 shade(sampler2DArray texels, vec2 texel_size, Paint paint, vec4 tint, vec2 point) {
    vec4 texel = LINEAR || NEAREST ? sample_texture(texels, texel_size, paint, point) : vec4(1.0);
    return shade_texel(texel, paint, tint, point);
}

#endif
