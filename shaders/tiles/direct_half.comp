#version 450
#define HALF
#include "direct.glsl"
