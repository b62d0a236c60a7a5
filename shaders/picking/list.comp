#version 450
// Lists the ids in a rectangle of an image, each once as far as can be. Each invocation walks down a short column.

layout(local_size_x = 64) in;
layout(constant_id = 0) const int ROWS = 1;

// The ids seen so far, each plus one, so that zero is a free slot. Its length is a power of two.
layout(binding = 0) buffer Seen {
    uint count;
    uint slots[];
} seen;
layout(binding = 1) writeonly buffer List {
    int ids[];
} list;
layout(binding = 2) uniform isampler2D ids;
layout(push_constant) uniform Area {
    ivec2 first;
    ivec2 end;
};

const int NOTHING = -1;

// Whether this is the first call with `id`. A table that may overflow gives up where it is crowded, and says yes: an id
// may then be listed twice, but none is ever lost.
bool is_new(int id) {
    uint key = uint(id) + 1u, mask = uint(seen.slots.length()) - 1u;
    // Fibonacci hashing, which spreads both consecutive ids and ones that differ only in their high bits.
    uint slot = key * 0x9e3779b9u >> (31 - findMSB(mask));
    uint probes = list.ids.length() * 2 <= seen.slots.length() ? mask + 1u : 16u;
    for (uint probe = 0u; probe < probes; probe++, slot = (slot + 1u) & mask) {
        // A slot never changes once it is taken, so only a free one needs the atomic.
        uint held = seen.slots[slot];
        if (held == 0u) {
            held = atomicCompSwap(seen.slots[slot], 0u, key);
        }
        if (held == 0u || held == key) {
            return held == 0u;
        }
    }
    return true;
}

void collect(int id) {
    if (id != NOTHING && is_new(id)) {
        list.ids[atomicAdd(seen.count, 1u)] = id;
    }
}

void main() {
    ivec2 pixel = first + ivec2(gl_GlobalInvocationID.xy) * ivec2(1, ROWS);
    int stop = pixel.x < end.x ? min(pixel.y + ROWS, end.y) : 0;
    int above = NOTHING;
    for (; pixel.y < stop; pixel.y++) {
        int id = texelFetch(ids, pixel, 0).x;
        // Only the top left corners of an object go to the table.
        if (id != above) {
            if (pixel.x == first.x || id != texelFetch(ids, pixel - ivec2(1, 0), 0).x) {
                collect(id);
            }
        }
        above = id;
    }
}
