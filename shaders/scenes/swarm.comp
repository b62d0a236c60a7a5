#version 450
// Carries each sprite along a winding river, at a speed that follows from its id, and wraps it around the world.
#include "ashglow/instance.glsl"

layout(local_size_x = 64) in;

layout(binding = 0) buffer Sprites {
    Instance sprites[];
};
layout(push_constant) uniform Step {
    vec2 world;
    float seconds;
    float time;
};

// How far the river has bent at `x`. It is level at time 0, and a bend crowds nobody, so the sprites stay evenly spread.
float bend(float x, float time) {
    float along = x / world.x * 6.2831853;
    return world.y * time / (time + 0.7) * (0.2 * sin(along - 0.35 * time) + 0.08 * sin(3.0 * along + 0.6 * time));
}

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index < sprites.length()) {
        vec2 random = unpackUnorm2x16(uint(sprites[index].id) * 2654435761u);
        vec2 center = sprites[index].center;
        float x = center.x + mix(30.0, 120.0, random.y) * seconds;
        sprites[index].center = mod(vec2(x, center.y + bend(x, time) - bend(center.x, time - seconds)), world);
        sprites[index].rotation += (random.x - 0.5) * 4.0 * seconds;
    }
}
