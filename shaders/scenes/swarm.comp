#version 450
// Moves each sprite along a heading of its own, which follows from its id, and wraps it around the world.
#include "ashglow/instance.glsl"

layout(local_size_x = 64) in;

layout(binding = 0) buffer Sprites {
    Instance sprites[];
};
layout(push_constant) uniform Step {
    vec2 world;
    float seconds;
};

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index < sprites.length()) {
        vec2 random = unpackUnorm2x16(uint(sprites[index].id) * 2654435761u);
        float heading = random.y * 6.2831853 - 3.1415927;
        vec2 velocity = vec2(cos(heading), sin(heading)) * mix(30.0, 120.0, random.x);
        sprites[index].center = mod(sprites[index].center + velocity * seconds, world);
        sprites[index].rotation += (random.x - 0.5) * 4.0 * seconds;
    }
}
