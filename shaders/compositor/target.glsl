// What every compute shader that draws has: the target, the texture, the finishes, and what lies behind.
//
// build.rs compiles each includer with and without HALF, for a target of half floats, and IDS.

// Whether the target's own pixels lie behind the sprites, and not the background.
layout(constant_id = 1) const bool LOAD = false;

// It mirrors `TargetConstants` in src/draw/compositor/destination.rs. Each includer's push constants start with it.
struct TargetConstants {
    vec4 background;
    ivec2 extent;
    vec2 texel_size;
    int background_id;
    float threshold;
    float slack;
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
// A quarter of a level.
const float OPAQUE = 1.0 / 1024.0;
#endif
#ifdef IDS
layout(binding = 1, r32i) uniform iimage2D target_ids;
#endif
layout(binding = 2) uniform sampler2DArray texels;
// After every includer's own.
#define SPRITE_FINISHES binding = 8
#include "ashglow/finish.glsl"

// Like `unpackUnorm4x8`, with one shift in place of three.
vec4 unpack_texel(uint texel) {
    return vec4(ivec4(texel & uvec3(0xff, 0xff00, 0xff0000), texel >> 24)) * (1.0 / vec4(0xff, 0xff00, 0xff0000, 0xff));
}
