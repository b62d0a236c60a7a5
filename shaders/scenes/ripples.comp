#version 450
// One step of the wave equation: the water keeps its speed, and is pulled towards its neighbours.

layout(local_size_x = 8, local_size_y = 8) in;

layout(binding = 0, r32f) writeonly uniform image2D next;
layout(binding = 1, r32f) readonly uniform image2D now;
layout(binding = 2, r32f) readonly uniform image2D before;
layout(push_constant) uniform Drop {
    vec2 place;
    float radius;
    float force;
};

// The square of a wave's speed in cells a step. It is stable up to 0.75.
const float STIFFNESS = 0.16;

// Repeating the edge makes waves bounce off it.
float height(int x, int y) {
    return imageLoad(now, clamp(ivec2(gl_GlobalInvocationID.xy) + ivec2(x, y), ivec2(0), imageSize(now) - 1)).r;
}

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(at, imageSize(now)))) {
        return;
    }
    // With the corners, rings stay round.
    float here = height(0, 0);
    float sides = height(-1, 0) + height(1, 0) + height(0, -1) + height(0, 1);
    float corners = height(-1, -1) + height(1, -1) + height(-1, 1) + height(1, 1);
    float pull = (4.0 * sides + corners - 20.0 * here) / 6.0;
    float result = here + 0.995 * (here - imageLoad(before, at).r) + STIFFNESS * pull;

    // A dent with a rim, which adds no water. It strikes for one step only, and so sets off a train of rings.
    vec2 away = (vec2(at) + 0.5 - place) / radius;
    float reach = min(dot(away, away), 20.0);
    result -= force * (1.0 - reach) * exp(-reach);
    // What a resize or the edge cuts off a drop would otherwise add up for ever.
    imageStore(next, at, vec4(result - 1e-4 * here));
}
