#version 450
// Doubles a picture. A linear sample does that with the weights 1:3:3:1.
#include "effect.glsl"

layout(push_constant) uniform Push {
    vec2 covered;
};

void main() {
    color = for_target(tap(source, uv * covered));
}
