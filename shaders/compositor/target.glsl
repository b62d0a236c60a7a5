// What every compute shader that draws has: the target, the texture, the finishes, and what lies behind.
//
// build.rs compiles each includer with and without HALF, for a target of half floats, and IDS.
#include "quick_srgb.glsl"

// Whether the target's own pixels lie behind the sprites, and not the background.
layout(constant_id = 1) const bool LOAD = false;
// Whether the target is an sRGB image. As a storage image it shows its encoded values.
layout(constant_id = 2) const bool ENCODES = false;

// It mirrors `TargetConstants` in src/draw/compositor/destination.rs. Each includer's push constants start with it.
struct TargetConstants {
    vec4 background;
    ivec2 extent;
    vec2 texel_size;
    int background_id;
    float threshold;
    float slack;
    uint stencil_level;
};

#ifdef HALF
layout(binding = 0, rgba16f) uniform image2D target_color;
const bool SATURATES = false;
const float BRIGHTEST = 65504.0;
// The transmittance below which nothing behind can be seen. That may be far brighter than white.
const float OPAQUE = 1.0 / 1048576.0;
#else
layout(binding = 0, rgba8) uniform image2D target_color;
const bool SATURATES = true;
const float BRIGHTEST = 1.0;
// A quarter of a level, which near black is far less light.
#define OPAQUE (ENCODES ? 1.0 / 16384.0 : 1.0 / 1024.0)
#endif
#ifdef IDS
layout(binding = 1, r32i) uniform iimage2D target_ids;
#endif
layout(binding = 2) uniform sampler2DArray texels;
// After every includer's own.
#define SPRITE_FINISHES binding = 8
#include "ashglow/finish.glsl"

vec4 load_color(ivec2 pixel) {
    vec4 stored = imageLoad(target_color, pixel);
    return ENCODES ? vec4(quick_to_linear(stored.rgb), stored.a) : stored;
}

void store_color(ivec2 pixel, vec4 color) {
    imageStore(target_color, pixel, ENCODES ? vec4(quick_to_stored(color.rgb), color.a) : color);
}

// Like `unpackUnorm4x8`, with one shift in place of three.
vec4 unpack_texel(uint texel) {
    return vec4(ivec4(texel & uvec3(0xff, 0xff00, 0xff0000), texel >> 24)) * (1.0 / vec4(0xff, 0xff00, 0xff0000, 0xff));
}
