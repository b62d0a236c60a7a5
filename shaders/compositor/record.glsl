// A sprite as it lies on the target. It mirrors `Record` in src/draw/compositor/record.rs, which describes each field.
#include "ashglow/instance.glsl"

struct Record {
    uint corner;
    uint size;
    uint source;
    uint flags;
    uint source_size;
    uint tint;
    int id;
    uint unused;
    vec2 along_x;
    vec2 along_y;
    vec2 point;
    vec2 half_size;
};

const uint RECORD_LAYER = 0xffffu;
const uint RECORD_NEAREST = 1u << 16;
const uint RECORD_UPRIGHT = 1u << 17;
const uint RECORD_BOX = 1u << 18;
const uint RECORD_UNSCALED = 1u << 19;
const uint RECORD_FLIP_X = 1u << 20;
const uint RECORD_FLIP_Y = 1u << 21;
// These bits are where an instance's key has them.
const uint RECORD_FROM_KEY = KEY_PICK_THROUGH | 3u << KEY_BLEND_SHIFT;

// Records are stored as vectors, because a software driver pays for each load and not for each byte.
Record to_record(uvec4 a, uvec4 b, uvec4 c, uvec4 d) {
    vec4 steps = uintBitsToFloat(c), place = uintBitsToFloat(d);
    return Record(a.x, a.y, a.z, a.w, b.x, b.y, int(b.z), b.w, steps.xy, steps.zw, place.xy, place.zw);
}

ivec2 halves(uint pair) {
    return ivec2(pair & 0xffffu, pair >> 16);
}

bool has(Record record, uint flag) {
    return (record.flags & flag) != 0u;
}

// How far from its centre the sprite covers pixels. The bounds alone limit an upright one. A turned one grows by
// `slack` pixels, so that rounding cannot open a gap between neighbours.
vec2 reach_of(Record record, float slack) {
    vec2 reach = record.half_size + (abs(record.along_x) + abs(record.along_y)) * slack;
    return has(record, RECORD_UPRIGHT) ? vec2(1e30) : reach + float(has(record, RECORD_BOX));
}
