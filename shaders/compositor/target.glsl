// What every compute shader that draws has: the target, the texture, and what lies behind.
//
// The includer defines HALF or IDS to suit the target.

// Whether the target's own pixels lie behind the sprites, and not the background.
layout(constant_id = 1) const bool LOAD = false;

// It mirrors `Push` in src/draw/compositor/output.rs.
layout(push_constant) uniform Pass {
    vec4 background;
    ivec2 extent;
    vec2 texel_size;
    int background_id;
    float threshold;
    float slack;
    // These mean what the includer says.
    uint first;
    uint count;
    uint stride;
} pass;

#ifdef HALF
layout(binding = 0, rgba16f) uniform image2D target;
// What lies behind may be far brighter than white.
const float HIDDEN = 1.0 / 1048576.0;
const float BRIGHTEST = 65504.0;
#else
layout(binding = 0, rgba8) uniform image2D target;
// A quarter of a level.
const float HIDDEN = 1.0 / 1024.0;
const float BRIGHTEST = 1.0;
#endif
#ifdef IDS
layout(binding = 1, r32i) uniform iimage2D target_ids;
#endif
layout(binding = 2) uniform sampler2DArray texels;

vec4 unpack_texel(uint texel) {
    return vec4(ivec4(texel & uvec3(0xff, 0xff00, 0xff0000), texel >> 24)) * (1.0 / vec4(0xff, 0xff00, 0xff0000, 0xff));
}
