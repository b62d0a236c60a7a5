#version 450
// Stretches and converts a picture.
#include "effect.glsl"

void main() {
    color = for_target(tap(source, uv));
}
