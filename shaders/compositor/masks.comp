#version 450
#include "masks.glsl"
