#version 450
// Copies part of the atlas into squares: element (x + 1, y + 1) holds texel (x, y) and those to its right, below it,
// and both. A software driver loads all four in less than half the time that its sampler takes to filter them.
layout(local_size_x = 8) in;

layout(binding = 0) uniform sampler2DArray atlas;
layout(binding = 1, rgba32ui) uniform writeonly uimage2DArray squares;
// A workgroup fills one of these: a rectangle's x and y, its width and height packed, and its layer.
layout(binding = 2) readonly buffer Strips {
    ivec4 strips[];
};

void main() {
    ivec4 strip = strips[gl_WorkGroupID.x];
    ivec2 size = ivec2(strip.z & 0xffff, strip.z >> 16), last = textureSize(atlas, 0).xy - 1;
    for (int y = 0; y < size.y; y++) {
        for (int x = int(gl_LocalInvocationID.x); x < size.x; x += 8) {
            ivec2 at = strip.xy + ivec2(x, y), low = max(at - 1, 0), high = min(at, last);
            uvec4 square = uvec4(packUnorm4x8(texelFetch(atlas, ivec3(low, strip.w), 0)),
                                 packUnorm4x8(texelFetch(atlas, ivec3(high.x, low.y, strip.w), 0)),
                                 packUnorm4x8(texelFetch(atlas, ivec3(low.x, high.y, strip.w), 0)),
                                 packUnorm4x8(texelFetch(atlas, ivec3(high, strip.w), 0)));
            imageStore(squares, ivec3(at, strip.w), square);
        }
    }
}
