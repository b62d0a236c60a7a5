#version 450
// Joins the new picture with the decayed past, and writes that to the target and to the history.
#include "effect.glsl"

const uint LIGHTEN = 0u, BEHIND = 1u;

layout(binding = 1) uniform sampler2D history;
layout(push_constant) uniform Push {
    float keep;
    float cut_off;
};

layout(location = 1) out vec4 remembered;

// Decay alone never arrives.
vec4 cut(vec4 value) {
    return mix(value, vec4(0.0), lessThan(abs(value), vec4(cut_off)));
}

void main() {
    vec4 now = finite(tap(source, uv));
    vec4 past = texelFetch(history, ivec2(gl_FragCoord.xy), 0);
    if (VARIANT == LIGHTEN) {
        remembered = max(now, cut(past * keep));
    } else if (VARIANT == BEHIND) {
        // The trail only tops the alpha up to its own. Blended under it, a still, translucent sprite would build up,
        // and the more so the higher the frame rate.
        vec4 trail = cut(past * keep);
        remembered = now + trail * (max(trail.a - now.a, 0.0) / max(trail.a, cut_off));
    } else {
        remembered = now + cut((past - now) * keep);
    }
    color = for_target(remembered);
}
