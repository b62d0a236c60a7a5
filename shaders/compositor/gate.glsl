// The stencil test and the depth test of a batch that has a mask or depths. src/draw/compositor/gate.rs binds these.
//
// build.rs compiles each includer with and without GATED.

// It mirrors `Gates`.
layout(constant_id = 3) const uint GATES = 0u;

#ifdef GATED
const bool TESTS_STENCIL = (GATES & 1u) != 0u;
const bool TESTS_DEPTH = (GATES & 2u) != 0u;
const bool WRITES_DEPTH = (GATES & 4u) != 0u;

layout(binding = 9) uniform usampler2D target_stencil;
layout(binding = 10) uniform sampler2D target_depth;
layout(binding = 11, r32f) uniform writeonly image2D new_depths;

// The greatest depth that each pixel lets through, until a sprite gives it one of its own.
float depths[PIXELS];
// The same before any sprite. Sprites come from the nearest, so none can fail for another's sake.
float farthest[PIXELS];
// A bit for each pixel that no sprite has given a depth yet.
uint without_depth;

// Half a step of the target's depth, and of a float near 1. A depth that was stored must still pass for itself.
float depth_tolerance() {
    const float STEP_OF_16_BITS = 1.0 / 65535.0;
    const float STEP_OF_24_BITS = 1.0 / 16777215.0;
    return (GATES & 8u) != 0u ? 0.5 * (STEP_OF_16_BITS + STEP_OF_24_BITS) : (GATES & 16u) != 0u ? STEP_OF_24_BITS : 0.0;
}

// Starts pixel `i`, and returns whether it is on the target and the mask lets it through.
bool open_gate(int i, ivec2 pixel, bool real) {
    pixel = min(pixel, pass.target.extent - 1);
    bool open = real && (!TESTS_STENCIL || texelFetch(target_stencil, pixel, 0).r == pass.target.stencil_level);
    farthest[i] = TESTS_DEPTH ? texelFetch(target_depth, pixel, 0).r + depth_tolerance() : 1.0;
    depths[i] = 1.0;
    without_depth = (i == 0 ? 0u : without_depth) | (uint(open && WRITES_DEPTH) << i);
    return open;
}

// Whether a sprite that has `covered` pixel `i` with this alpha passes the depth test there.
bool pass_gate(int i, Record record, bool covered, float alpha) {
    float depth = uintBitsToFloat(record.scroll);
    bool passes = covered && (!TESTS_DEPTH || depth <= farthest[i]);
    bool writes = WRITES_DEPTH && passes && (without_depth & (1u << i)) != 0u && alpha >= pass.target.threshold;
    depths[i] = writes ? depth : depths[i];
    without_depth ^= writes ? 1u << i : 0u;
    return passes;
}

bool gate_wants_more() {
    return WRITES_DEPTH && without_depth != 0u;
}

// The image starts out at the farthest depth, which changes nothing in the target.
void close_gate(int i, ivec2 pixel) {
    if (WRITES_DEPTH && depths[i] < 1.0) {
        imageStore(new_depths, pixel, vec4(depths[i]));
    }
}
#else
#define open_gate(i, pixel, real) (real)
#define pass_gate(i, record, covered, alpha) (covered)
#define gate_wants_more() false
#define close_gate(i, pixel)
#endif
