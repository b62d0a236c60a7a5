#version 450
#define HALF
#define IDS
#include "lists.glsl"
