#version 450
// The workgroups of one x share the pixels of a large sprite, and all stop once one of them has found it.
#include "search.glsl"

layout(binding = 5) readonly buffer Large {
    uvec3 groups;
    uint indices[];
} large;

void main() {
    Figure figure = figure_of(large.indices[gl_WorkGroupID.x]);
    int first = int(gl_WorkGroupID.y * gl_WorkGroupSize.x + gl_LocalInvocationID.x);
    int pixels = figure.size.x * figure.size.y, stride = int(gl_NumWorkGroups.y * gl_WorkGroupSize.x);
    for (int at = first; at < pixels && imageLoad(found, figure.answer).x == -1; at += stride) {
        if (takes(figure, at)) {
            imageAtomicExchange(found, figure.answer, figure.id);
        }
    }
}
