#version 450
#include "direct.glsl"
