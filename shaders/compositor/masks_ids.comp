#version 450
#define IDS
#include "masks.glsl"
