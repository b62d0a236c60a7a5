#version 450
// The material of a sprite that has none of its own.
#include "ashglow/material.glsl"

vec4 material(vec4 color) {
    return color;
}
