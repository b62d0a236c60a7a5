#version 450
// A matrix and an offset, on colour with straight alpha.
#include "effect.glsl"

layout(push_constant) uniform Push {
    mat4 matrix;
    vec4 offset;
};

void main() {
    vec4 changed = max(matrix * unpremultiply(tap(source, uv)) + offset, 0.0);
    color = for_target(premultiply(vec4(changed.rgb, min(changed.a, 1.0))));
}
