#version 450
#include "lists.glsl"
