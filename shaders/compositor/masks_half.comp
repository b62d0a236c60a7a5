#version 450
#define HALF
#include "masks.glsl"
