#version 450
#define IDS
#include "lists.glsl"
