#version 450
// One corner of one tile. A tile with nothing selected in it or beside it is not drawn.
#include "outline.glsl"

layout(binding = 1) readonly buffer Tiles {
    uint tiles[];
};

void main() {
    ivec2 count = tile_count(), tile = ivec2(gl_InstanceIndex % count.x, gl_InstanceIndex / count.x);
    uint near = 0u;
    for (int index = 0; index < 9; index++) {
        ivec2 other = clamp(tile + ivec2(index % 3, index / 3) - 1, ivec2(0), count - 1);
        near |= tiles[other.y * count.x + other.x];
    }
    ivec2 corner = min((tile + ivec2(gl_VertexIndex & 1, gl_VertexIndex >> 1)) * 32, size);
    gl_Position = vec4(near != 0u ? vec2(corner) / vec2(size) * 2.0 - 1.0 : vec2(-2.0), 0.0, 1.0);
}
