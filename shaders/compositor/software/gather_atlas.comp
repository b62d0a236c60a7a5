#version 450
// Copies part of the atlas into the 2 by 2 gather atlas, whose element (x + 1, y + 1) holds texel (x, y) and those to
// its right, below it, and both. A software driver loads all four in less than half the time that its sampler takes to
// filter them.
layout(local_size_x = 8) in;

layout(binding = 0) uniform sampler2DArray atlas;
layout(binding = 1, rgba32ui) uniform writeonly uimage2DArray gather_atlas;

// It mirrors `Strip` in src/draw/compositor/software/gather_atlas.rs. A workgroup fills one.
struct Strip {
    ivec2 origin;
    uint size;
    int layer;
};

layout(binding = 2) readonly buffer Strips {
    Strip strips[];
};

void main() {
    Strip strip = strips[gl_WorkGroupID.x];
    ivec2 size = ivec2(strip.size & 0xffffu, strip.size >> 16);
    ivec2 last = textureSize(atlas, 0).xy - 1;
    for (int y = 0; y < size.y; y++) {
        for (int x = int(gl_LocalInvocationID.x); x < size.x; x += int(gl_WorkGroupSize.x)) {
            ivec2 at = strip.origin + ivec2(x, y);
            ivec2 low = max(at - 1, 0);
            ivec2 high = min(at, last);
            uvec4 four = uvec4(packUnorm4x8(texelFetch(atlas, ivec3(low, strip.layer), 0)),
                               packUnorm4x8(texelFetch(atlas, ivec3(high.x, low.y, strip.layer), 0)),
                               packUnorm4x8(texelFetch(atlas, ivec3(low.x, high.y, strip.layer), 0)),
                               packUnorm4x8(texelFetch(atlas, ivec3(high, strip.layer), 0)));
            imageStore(gather_atlas, ivec3(at, strip.layer), four);
        }
    }
}
