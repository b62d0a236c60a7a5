#version 450
// Lays a group's picture over the target, pixel for pixel.
#include "ashglow/raster.glsl"
#include "css_blend.glsl"

layout(constant_id = 3) const uint MODE = CSS_NORMAL;
layout(constant_id = 4) const bool MASKED = false;

// It is `GroupPicture::NO_ID_WRITTEN` on the host.
const int NO_ID_WRITTEN = int(0x8000001du);
// An 8-bit picture may hold an alpha this much lower than its sprite had.
const float ALPHA_ROUNDING = 1.0 / 255.0;

layout(binding = 0) uniform GroupUniforms {
    ivec2 to_texel;
    float opacity;
    float inverts_mask;
} group;
layout(binding = 1) uniform sampler2D colors;
layout(binding = 2) uniform sampler2D soft_mask;
layout(binding = 3) uniform sampler2D backdrop;
#ifdef IDS
layout(binding = 4) uniform isampler2D ids;
#endif

layout(location = 0) out vec4 color;
// The painter moves this to wherever the target has its ids.
layout(location = 7) out int id;

void main() {
    ivec2 texel = ivec2(gl_FragCoord.xy) + group.to_texel;
    // Added sprites take a float image's alpha past 1.
    float coverage = MASKED ? abs(group.inverts_mask - clamp(texelFetch(soft_mask, texel, 0).a, 0.0, 1.0)) : 1.0;
    color = texelFetch(colors, texel, 0);
    color.a = clamp(color.a, 0.0, 1.0);
    // Subtracted ones take its colour below 0, which would go on to darken what is under the group.
    color.rgb = max(color.rgb, 0.0);
    bool is_hole = !reaches_threshold(color.a + ALPHA_ROUNDING);
    color *= group.opacity * coverage;
    if (MODE != CSS_NORMAL) {
        color = css_mix(MODE, color, texelFetch(backdrop, texel, 0));
    }
#ifdef IDS
    id = texelFetch(ids, texel, 0).r;
    // An eraser with no id hides those in the group, but what shows through its hole can be picked.
    id = id == -1 && is_hole ? NO_ID_WRITTEN : id;
#else
    id = NO_ID_WRITTEN;
#endif
    if (CUT_OUT && (id == NO_ID_WRITTEN || !reaches_threshold(coverage))) {
        discard;
    }
}
