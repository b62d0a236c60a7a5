#version 450
#define IDS
#include "direct.glsl"
