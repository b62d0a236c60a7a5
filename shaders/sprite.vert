#version 450
// One corner of one sprite.
#include "corner.glsl"

layout(location = 0) in vec4 center_size;
layout(location = 1) in uvec4 rotation_tint_source;
layout(location = 2) in uvec4 key_id_depth_radius;

// Not `noperspective`, though w is 1: lavapipe interpolates those wrongly across a clipped triangle.
layout(location = 0) out vec2 point;
layout(location = 1) out vec4 tint;
layout(location = 2) flat out vec4 bounds;
layout(location = 3) flat out uvec4 details;

// Colour, ids and masks are separate draws, which must cover the same pixels at the same depth.
invariant gl_Position;

void main() {
    uvec4 b = rotation_tint_source, c = key_id_depth_radius;
    Instance sprite =
        Instance(center_size.xy, center_size.zw, uintBitsToFloat(b.x), b.y, b.zw, c.x, int(c.y), c.z, uintBitsToFloat(c.w));
    Corner corner = corner_of(sprite, gl_VertexIndex);
    point = corner.point;
    tint = corner.tint;
    bounds = corner.paint.bounds;
    details = uvec4(corner.paint.kind, corner.paint.layer, floatBitsToUint(corner.paint.lod), sprite.id);
    vec4 position = vec4(corner.pixel * view.clip_per_pixel - 1.0, corner.depth, 1.0);
    gl_Position = corner.visible ? position : vec4(-2.0, -2.0, 0.0, 1.0);
}
