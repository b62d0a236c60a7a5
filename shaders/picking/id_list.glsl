// Collects ids into a list for the host, each once as far as can be. It mirrors `IdList` in src/draw/picking/area.rs.

// The ids seen so far, each plus one, so that zero is a free slot. Its length is a power of two.
layout(binding = 0) buffer Seen {
    uint count;
    uint slots[];
} seen;
layout(binding = 1) writeonly buffer List {
    int ids[];
} list;

const int NOTHING = -1;
const uint MOST_PROBES = 16u;

// Whether this is the first call with `id`. Where the table is crowded, every call is: an id may then be listed twice,
// but none is ever lost.
bool is_new(int id) {
    uint key = uint(id) + 1u, mask = uint(seen.slots.length()) - 1u;
    // Fibonacci hashing, which spreads both consecutive ids and ones that differ only in their high bits.
    uint slot = key * 0x9e3779b9u >> (31 - findMSB(mask));
    for (uint probe = 0u; probe < MOST_PROBES; probe++, slot = (slot + 1u) & mask) {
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
