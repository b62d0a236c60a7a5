#version 450
// Places a block of 128 sprites on the target, and sets each one's bit in the mask of every column and every row of
// tiles that it reaches. src/draw/compositor/record.rs places sprites in the same way on the host.
#include "record.glsl"

layout(local_size_x = 128) in;

// It mirrors `Push` in src/draw/compositor/masks.rs.
layout(push_constant) uniform Run {
    // From the world to pixels: `axes * (point - anchor) + offset`.
    vec4 axes;
    vec2 anchor;
    vec2 offset;
    vec4 clip;
    ivec2 tiles;
    float zoom;
    uint first;
    uint count;
    uint first_block;
    uint blocks;
} run;

layout(binding = 0) readonly buffer Instances {
    Instance instances[];
};
layout(binding = 1) readonly buffer Table {
    Placement placements[];
};
layout(binding = 2) writeonly buffer Records {
    uvec4 records[];
};
// For each column and then each row, `run.blocks` blocks of bits.
layout(binding = 3) writeonly buffer Masks {
    uvec4 masks[];
};

const int LINES = 256;
shared uint lines[LINES * 4];

uint pack_pair(ivec2 pair) {
    return uint(pair.x) | uint(pair.y) << 16;
}

// The cosine and the sine, exact at quarter turns.
vec2 direction(float rotation) {
    float quarters = round(rotation / 1.57079633), rest = rotation - quarters * 1.57079633;
    vec2 way = abs(rest) < 1e-6 ? vec2(1.0, 0.0) : vec2(cos(rest), sin(rest));
    int turn = int(mod(quarters, 4.0));
    way = (turn & 1) != 0 ? vec2(-way.y, way.x) : way;
    return (turn & 2) != 0 ? -way : way;
}

// Stores the sprite's record, and returns its first and last tiles. If it is not seen, they are out of order.
ivec4 place(Instance sprite, uint at) {
    bool box = shape_of(sprite) == SHAPE_BOX;
    Placement home = placements[sprite.key & KEY_SLOT];
    vec2 way = direction(sprite.rotation);
    mat2 axes = mat2(run.axes), turn = mat2(way, -way.y, way.x), whole = axes * turn;

    // On a grid, these sums are exact, so neighbours agree on the edge between them.
    vec2 half_size = box ? abs(sprite.size) * 0.5 + 1.0 / run.zoom : sprite.size * 0.5;
    vec2 center = sprite.center - run.anchor, u = turn[0] * half_size.x, v = turn[1] * half_size.y;
    precise vec2 a = axes * (center - (u + v)), b = axes * (center + (u + v));
    precise vec2 c = axes * (center - (u - v)), d = axes * (center + (u - v));
    precise vec4 edges = vec4(min(min(a, b), min(c, d)), max(max(a, b), max(c, d))) + run.offset.xyxy;
    bool upright = whole[0].x == 0.0 || whole[0].y == 0.0;
    edges += upright ? vec4(0.0) : vec4(-0.25, -0.25, 0.25, 0.25);
    ivec4 bounds = ivec4(ceil(clamp(edges, run.clip.xyxy, run.clip.zwzw) - 0.5));
    bool known = box || (shape_of(sprite) == SHAPE_QUAD && home.key == (sprite.key & KEY_TEXTURE));
    bool thin = any(lessThan(abs(sprite.size) * run.zoom, vec2(1e-6)));
    if (!is_drawable(sprite) || !known || thin || any(greaterThanEqual(bounds.xy, bounds.zw))) {
        return ivec4(1, 1, 0, 0);
    }

    uint flags = sprite.key & RECORD_FROM_KEY | (upright ? RECORD_UPRIGHT : 0u);
    // From pixels to the sprite's own axes, still in pixels.
    mat2 steps = transpose(whole) / run.zoom;
    uvec2 source;
    if (box) {
        half_size = abs(sprite.size) * 0.5 * run.zoom;
        float radius = clamp(sprite.radius * run.zoom, 0.0, min(half_size.x, half_size.y));
        source = floatBitsToUint(vec2(radius, uintBitsToFloat(sprite.source.x) * run.zoom));
        flags |= RECORD_BOX;
    } else {
        ivec2 from = halves(sprite.source.x), span = max(halves(sprite.source.y), 1), extent = halves(home.size);
        ivec2 first = min(from, extent - 1);
        source = uvec2(pack_pair(halves(home.origin) + first), pack_pair(min(span, extent - first)));
        flags |= home.layer_and_filter & (RECORD_LAYER | RECORD_NEAREST);
        half_size = vec2(span) * 0.5;
        bool transposed = (sprite.key & KEY_TRANSPOSED) != 0u;
        vec2 scale = vec2(transposed ? span.yx : span) / (sprite.size * run.zoom);
        steps = mat2(steps[0] * scale, steps[1] * scale);
        steps = transposed ? mat2(steps[0].yx, steps[1].yx) : steps;
    }
    vec2 point = steps * (vec2(bounds.xy) + 0.5 - (axes * center + run.offset));
    records[at] = uvec4(pack_pair(bounds.xy), pack_pair(bounds.zw - bounds.xy), source.x, flags);
    records[at + 1u] = uvec4(source.y, sprite.tint, sprite.id, 0u);
    records[at + 2u] = floatBitsToUint(vec4(steps[0], steps[1]));
    records[at + 3u] = floatBitsToUint(vec4(point, half_size));
    return ivec4(bounds.xy, bounds.zw - 1) >> 4;
}

void main() {
    uint lane = gl_LocalInvocationID.x, block = run.first_block + gl_WorkGroupID.x;
    ivec4 tiles = ivec4(1, 1, 0, 0);
    if (gl_GlobalInvocationID.x < run.count) {
        tiles = place(instances[run.first + gl_GlobalInvocationID.x], (block * 128u + lane) * 4u);
    }
    tiles.yw += run.tiles.x;

    int total = run.tiles.x + run.tiles.y;
    for (int base = 0; base < total; base += LINES) {
        for (uint word = lane; word < LINES * 4; word += 128u) {
            lines[word] = 0u;
        }
        barrier();
        for (int axis = 0; axis < 2; axis++) {
            for (int line = max(tiles[axis] - base, 0); line <= min(tiles[axis + 2] - base, LINES - 1); line++) {
                atomicOr(lines[line * 4 + lane / 32u], 1u << lane % 32u);
            }
        }
        barrier();
        for (int line = int(lane); line < min(total - base, LINES); line += 128) {
            int word = line * 4;
            masks[(base + line) * run.blocks + block] = uvec4(lines[word], lines[word + 1], lines[word + 2], lines[word + 3]);
        }
        barrier();
    }
}
