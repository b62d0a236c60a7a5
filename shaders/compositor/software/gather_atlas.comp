#version 450
// Copies part of a texture into a 2 by 2 gather atlas, whose element (x + 1, y + 1) holds texel (x, y) and those to its
// right, below it, and both. A software driver loads all four in less than half the time that its sampler takes to
// filter them.
#include "ashglow/instance.glsl"

layout(local_size_x = 8) in;

// Its sampler says what lies past its edges.
layout(binding = 0) uniform sampler2DArray source;
layout(binding = 1, rgba32ui) uniform writeonly uimage2DArray gather_atlas;

// It mirrors `Strip` in src/draw/compositor/software/gather_atlas.rs. A workgroup fills one.
struct Strip {
    uint origin;
    uint size;
    uint shift;
    int layer;
};

layout(binding = 2) readonly buffer Strips {
    Strip strips[];
};

void main() {
    Strip strip = strips[gl_WorkGroupID.x];
    ivec2 origin = unpack_pair(strip.origin);
    ivec2 size = unpack_pair(strip.size);
    vec2 texel_size = 1.0 / vec2(textureSize(source, 0).xy);
    for (int x = int(gl_LocalInvocationID.x); x < size.x; x += int(gl_WorkGroupSize.x)) {
        // Each row's lower pair of texels is the next one's upper.
        uvec2 upper = uvec2(0u);
        for (int y = -1; y < size.y; y++) {
            ivec2 at = origin + ivec2(x, y);
            vec3 right = vec3((at + 0.5) * texel_size, strip.layer);
            vec3 left = right - vec3(texel_size.x, 0.0, 0.0);
            uvec2 lower = uvec2(packUnorm4x8(textureLod(source, left, 0.0)), packUnorm4x8(textureLod(source, right, 0.0)));
            if (y >= 0) {
                imageStore(gather_atlas, ivec3(at + unpack_pair(strip.shift), strip.layer), uvec4(upper, lower));
            }
            upper = lower;
        }
    }
}
