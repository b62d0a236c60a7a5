#version 450
// The lights, over the mean of all the past images.

layout(constant_id = 0) const int COUNT = 1;
const int LIGHTS = 7;
const vec3 HUES[LIGHTS] = vec3[](
    vec3(1.0, 0.10, 0.12), vec3(1.0, 0.36, 0.04), vec3(0.75, 0.70, 0.06), vec3(0.06, 0.80, 0.30),
    vec3(0.04, 0.50, 1.0), vec3(0.26, 0.16, 1.0), vec3(0.90, 0.10, 0.80));

layout(binding = 0) uniform sampler2D past[15];
layout(push_constant) uniform Push {
    vec2 lights[LIGHTS];
    vec2 size;
    vec2 nudge;
    vec2 turn;
    float keep;
    float delta;
};

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

// Not every device can index an array of textures with a variable.
#define BLEND(age) if (COUNT > age) { \
    weight *= keep; \
    sum += weight * textureLod(past[age], uv + (drift * (age + 1) + offset) / shape, 0.0).rgb; \
    offset = mat2(turn, -turn.y, turn.x) * offset; \
}

void main() {
    vec2 shape = vec2(size.x / size.y, 1.0);
    vec2 place = (uv - 0.5) * shape;
    // What is older has drifted further outwards.
    vec2 drift = place * -0.05 * delta, offset = nudge;
    vec3 sum = vec3(0.0);
    float weight = 1.0 / COUNT;
    BLEND(0) BLEND(1) BLEND(2) BLEND(3) BLEND(4) BLEND(5) BLEND(6) BLEND(7)
    BLEND(8) BLEND(9) BLEND(10) BLEND(11) BLEND(12) BLEND(13) BLEND(14)
    // Taking a little off as well brings a trail to true zero.
    sum = max(sum - 0.003 * delta, 0.0);

    // A new image gets only its share of the mean, so the light grows with the count to leave as bright a trail.
    float power = min(40.0 * delta, 1.5) * (COUNT + 1);
    float radius = max(0.017, 1.5 / size.y);
    for (int index = 0; index < LIGHTS; index++) {
        vec2 away = (place - lights[index]) / radius;
        float inside = max(1.0 - dot(away, away), 0.0);
        sum += HUES[index] * (inside * inside * power);
    }
    color = vec4(sum, 1.0);
}
