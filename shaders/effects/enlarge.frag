#version 450
// Enlarges a picture with even texels, at any scale and from any position.
#include "ashglow/sharp.glsl"
#include "effect.glsl"

layout(push_constant) uniform Push {
    // Where the source's top left corner is on the target.
    vec2 corner;
    vec2 scale;
    vec2 texel_size;
};

void main() {
    vec2 position = sharpened_position((gl_FragCoord.xy - corner) / scale, max(scale, 1.0));
    color = for_target(tap(source, position * texel_size));
}
