#version 450
// Each invocation searches one sprite, or leaves it to search_large.comp.
#include "search.glsl"

// The arguments of that dispatch, and its sprites.
layout(binding = 5) buffer Large {
    uvec3 groups;
    uint indices[];
} large;

const int SMALL = 64 * 64;

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= search.sprite_count) {
        return;
    }
    Figure figure = figure_of(index);
    int pixels = figure.size.x * figure.size.y;
    if (pixels > min(SMALL, MOST_PIXELS)) {
        large.indices[atomicAdd(large.groups.x, 1u)] = index;
        atomicMax(large.groups.y, uint((pixels - 1) / (MOST_PIXELS * int(gl_WorkGroupSize.x)) + 1));
        atomicMax(large.groups.z, 1u);
        return;
    }
    // Most sprites are solid in the middle, so it starts there.
    for (int turn = 0; turn < pixels; turn++) {
        if (takes(figure, (turn + pixels / 2) % pixels)) {
            imageStore(found, figure.answer, ivec4(figure.id));
            return;
        }
    }
}
