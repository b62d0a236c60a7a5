#version 450
// Copies the sprites of a retained layer that are in view, in order, to where either path can draw them.
#include "ashglow/instance.glsl"

layout(local_size_x = 64) in;

layout(binding = 0) readonly buffer Page {
    Instance page[];
};
layout(binding = 1) readonly buffer Slots {
    uint slots[];
};
layout(binding = 2) writeonly buffer Visible {
    Instance visible[];
};

void main() {
    if (gl_GlobalInvocationID.x < slots.length()) {
        visible[gl_GlobalInvocationID.x] = page[slots[gl_GlobalInvocationID.x]];
    }
}
