#version 450
#define HALF
#define IDS
#include "direct.glsl"
