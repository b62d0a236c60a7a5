// The pixels of one invocation, which take sprites from front to back and are then stored once.
//
// The includer defines PIXELS, includes target.glsl, and has a `TargetConstants` called `target` in push constants called `pass`.
#extension GL_EXT_control_flow_attributes : require
#include "../sprite/blend.glsl"
#include "../sprite/record.glsl"
#include "gate.glsl"

// A texel may lie outside 0 to 1, or be brighter than its alpha.
const bool UNBOUNDED = (FEATURES & 0x1000u) != 0u;
// Some blend is not a plain `over` of one premultiplied colour.
const bool BLENDS = (FEATURES & 0x2000u) != 0u || UNBOUNDED;

// Only subtracting can take a colour below 0, where an 8-bit target stops it.
const bool HAS_LOWEST = ERASES_OR_SUBTRACTS && SATURATES;

// Records are stored as vectors, because a software driver pays for each load and not for each byte.
//
// Mesa 22 compiles a load from a storage block to a loop over the lanes, in which each turn waits for the last one's
// store. A load from a texel buffer has no loop.
#ifdef TEXEL_BUFFERS
layout(binding = 3, rgba32ui) uniform readonly uimageBuffer records;
#define LOAD_FROM(array, at) imageLoad(array, int(at))
#else
layout(binding = 3) readonly buffer Records {
    uvec4 records[];
};
#define LOAD_FROM(array, at) uvec4(array[at])
#endif

// Unrolled, the arrays below become registers. But SwiftShader takes minutes to compile that, and it alone leaves a
// loop as it is if the test is `!=`.
#define EACH_PIXEL(i) [[unroll]] for (int i = 0; i != PIXELS; i++)

// Any stack of sprites turns what is behind into `max(min(emission + transmittance * behind, ceiling), lowest)`, and so
// can be built from either end. Without BLENDS, only `emission.rgb` and `transmittance.a` are needed.
vec4 emission[PIXELS];
vec4 transmittance[PIXELS];
vec4 ceiling[PIXELS];
vec3 lowest[PIXELS];
int ids[PIXELS];
ivec2 first_pixel;
// Whether more sprites can change a colour.
bool translucent;
// A bit for each pixel that has no id yet.
uint unpicked;
// A bit for each pixel that no sprite may change.
uint shut;

// Pixels come in blocks of 2 by 2, and a second block is four rows down.
ivec2 offset_of(int i) {
    return ivec2(i & 1, ((i >> 1) & 1) + (i & 4));
}

Record to_record(uvec4 a, uvec4 b, uvec4 c, uvec4 d) {
    vec4 steps = uintBitsToFloat(c);
    vec4 last = uintBitsToFloat(d);
    return Record(a.x, a.y, a.z, a.w, b.x, b.y, int(b.z), b.w, steps.xy, steps.zw, last.xy, last.zw);
}

Record load_record(uint at) {
    return to_record(LOAD_FROM(records, at), LOAD_FROM(records, at + 1u), LOAD_FROM(records, at + 2u),
                     LOAD_FROM(records, at + 3u));
}

void begin_pixels(ivec2 first) {
    first_pixel = first;
    translucent = true;
    unpicked = 0u;
    shut = 0u;
    EACH_PIXEL(i) {
        // A pixel past the target's edge or outside the mask starts out finished, or it would keep its tile going to the end.
        ivec2 pixel = first + offset_of(i);
        bool real = open_gate(i, pixel, all(lessThan(pixel, pass.target.extent)));
        emission[i] = vec4(0.0);
        transmittance[i] = vec4(real);
        shut |= uint(!real) << i;
        ceiling[i] = vec4(BRIGHTEST);
        lowest[i] = vec3(0.0);
        ids[i] = pass.target.background_id;
#ifdef IDS
        unpicked |= uint(real) << i;
#endif
    }
}

bool is_open() {
    return translucent || unpicked != 0u || gate_wants_more();
}

vec2 point_of(Record record, int i) {
    return point_at(record, first_pixel, offset_of(i));
}

bool covers_pixel(Record record, int i, vec2 point) {
    return covers(record, first_pixel + offset_of(i), point, pass.target.slack);
}

Paint paint_of(Record record) {
    return paint_of(record, MIPMAPS ? vec2(textureSize(texels, 0).xy) : vec2(0.0));
}

// Puts a sprite's premultiplied `color` behind what pixel `i` has so far.
void add_behind(Record record, int i, bool covered, vec4 color) {
    covered = pass_gate(i, record, covered, color.a);
#ifdef IDS
    uint seeking = has(record, KEY_PICK_THROUGH) ? 0u : unpicked;
    bool picked = covered && (seeking & (1u << i)) != 0u && color.a >= pass.target.threshold;
    ids[i] = picked ? record.id : ids[i];
    unpicked ^= picked ? 1u << i : 0u;
#endif
    // The search for an id may go on after the colour is finished, and must not change it.
    covered = covered && translucent;
    if (!BLENDS) {
        // This is `over`, kept to the four numbers that it needs.
        float weight = covered ? transmittance[i].a : 0.0;
        emission[i].rgb += color.rgb * weight;
        transmittance[i].a -= color.a * weight;
        return;
    }
    // The blend unit of an 8-bit target clamps its source, and then its result.
    color = UNBOUNDED && SATURATES ? clamp(color, 0.0, 1.0) : color;
    color = covered ? color : vec4(0.0);
    if (HAS_LOWEST) {
        lowest[i] = max(lowest[i], min(emission[i].rgb, ceiling[i].rgb));
    }
    if (SATURATES) {
        ceiling[i] = min(ceiling[i], emission[i] + transmittance[i]);
    }
    uint mode = (record.flags >> KEY_BLEND_SHIFT) & 7u;
    emission[i] += transmittance[i] * emission_of(mode, color);
    transmittance[i] *= transmittance_of(mode, color);
}

// The same, for a colour that has yet to get its finish. The pixel falls on the sprite at `point`.
void add_finished(Record record, SpriteFinish finish, int i, bool covered, vec2 point, vec4 color) {
    vec2 place = place_in_gradient(finish, point / record.half_size);
    add_behind(record, i, covered, apply_sprite_finish(finish, color, place, first_pixel + offset_of(i)));
}

// Call it once each pixel has had a sprite.
void end_sprite() {
    // Floats order as their bits do, and a maximum of integers needs no care for NaN.
    int most = 0;
    EACH_PIXEL(i) {
        // Screening with a colour brighter than white makes the transmittance negative.
        ivec4 room = floatBitsToInt(BLENDS && !SATURATES ? abs(transmittance[i]) : transmittance[i]);
        if (BLENDS) {
            room = min(room, floatBitsToInt(ceiling[i] - emission[i]));
            room.a = max(max(room.r, room.g), max(room.b, room.a));
        }
        most = max(most, room.a);
    }
    translucent = most > floatBitsToInt(OPAQUE);
}

// Robust image access drops whatever is past the target's edge.
void store_pixels() {
    EACH_PIXEL(i) {
        ivec2 pixel = first_pixel + offset_of(i);
        vec4 behind = LOAD ? load_color(pixel) : pass.target.background;
        vec4 plain = vec4(emission[i].rgb, 1.0 - transmittance[i].a) + transmittance[i].a * behind;
        vec4 blended = min(emission[i] + transmittance[i] * behind, ceiling[i]);
        blended.rgb = HAS_LOWEST ? max(blended.rgb, lowest[i]) : blended.rgb;
        // Only a mask shuts a pixel that is on the target.
        bool is_masked = (GATES & 1u) != 0u && (shut & (1u << i)) != 0u;
        store_color(pixel, is_masked ? behind : BLENDS ? blended : plain);
        close_gate(i, pixel);
#ifdef IDS
        if (!LOAD || ((unpicked & (1u << i)) == 0u && !is_masked)) {
            imageStore(target_ids, pixel, ivec4(ids[i]));
        }
#endif
    }
}

// Shades a sprite through the sampler, just as the raster path does, and puts it behind all the pixels.
void add_sampled(Record record) {
    Paint paint = paint_of(record);
    vec4 tint = unpack_tint(record.tint, record.flags);
    SpriteFinish finish = load_sprite_finish(record.tint, record.flags);
    EACH_PIXEL(i) {
        vec2 point = point_of(record, i);
        vec4 color = shade_by_palette(texels, pass.target.texel_size, paint, finish, tint, point);
        add_finished(record, finish, i, covers_pixel(record, i, point), point, color);
    }
}
