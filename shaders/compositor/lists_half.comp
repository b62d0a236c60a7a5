#version 450
#define HALF
#include "lists.glsl"
