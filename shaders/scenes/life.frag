#version 450
// One generation of Life on a torus, and then the pointer's stroke.

layout(binding = 0) uniform sampler2D before;
layout(push_constant) uniform Push {
    vec2 from;
    vec2 to;
    float radius;
    float paint;
};

layout(location = 0) out vec2 cell;

float alive(int x, int y) {
    return texelFetch(before, ivec2(x, y), 0).r;
}

void main() {
    ivec2 at = ivec2(gl_FragCoord.xy), last = textureSize(before, 0) - 1;
    ivec2 low = mix(at - 1, last, equal(at, ivec2(0))), high = mix(at + 1, ivec2(0), equal(at, last));
    float neighbours = alive(low.x, low.y) + alive(at.x, low.y) + alive(high.x, low.y) + alive(low.x, at.y)
        + alive(high.x, at.y) + alive(low.x, high.y) + alive(at.x, high.y) + alive(high.x, high.y);
    vec2 was = texelFetch(before, at, 0).rg;
    float lives = float(neighbours == 3.0 || neighbours + was.r == 3.0);

    vec2 stroke = to - from, away = gl_FragCoord.xy - from;
    float along = clamp(dot(away, stroke) / max(dot(stroke, stroke), 1e-6), 0.0, 1.0);
    lives = distance(away, stroke * along) < radius ? paint : lives;
    // Whole levels come off, so the afterglow reaches zero.
    cell = vec2(lives, max(lives, was.g - 5.0 / 255.0));
}
