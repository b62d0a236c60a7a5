#version 450
// One corner of one tile. A tile that the line does not reach is not drawn.
#include "outline.glsl"

layout(binding = 1) readonly buffer Tiles {
    uint tiles[];
};

void main() {
    ivec2 count = tile_count(), tile = ivec2(gl_InstanceIndex % count.x, gl_InstanceIndex / count.x);
    ivec2 corner = min((tile + ivec2(gl_VertexIndex & 1, gl_VertexIndex >> 1)) * 32, size);
    gl_Position = vec4(tiles[gl_InstanceIndex] != 0u ? vec2(corner) / vec2(size) * 2.0 - 1.0 : vec2(-2.0), 0.0, 1.0);
}
