// The pixels of one invocation, which take sprites from front to back and are then stored once.
//
// The includer defines PIXELS, and HALF or IDS to suit the target.
#extension GL_EXT_control_flow_attributes : require
#include "ashglow/shading.glsl"
#include "record.glsl"
#include "target.glsl"

const bool BLENDS = (FEATURES & 0x800u) != 0u;

layout(binding = 3) readonly buffer Records {
    uvec4 records[];
};

// Unrolled, the arrays below become registers. But SwiftShader takes minutes to compile that, and it alone leaves a
// loop as it is if the test is `!=`.
#define EACH_PIXEL(i) [[unroll]] for (int i = 0; i != PIXELS; i++)

// Each blend mode turns what is behind into `min(sum + behind * through, ceiling)`, and so does any stack of them.
// Without BLENDS, only `sum.rgb` and `through.a` are needed.
vec4 sum[PIXELS], through[PIXELS], ceiling[PIXELS];
int ids[PIXELS];
ivec2 first_pixel;
// Whether more sprites can change a colour, and a bit for each pixel that has no id yet.
bool translucent;
uint unpicked;

// Pixels come in squares of four, and a second square is four rows down.
ivec2 offset_of(int i) {
    return ivec2(i & 1, (i >> 1 & 1) + (i & 4));
}

Record load_record(uint at) {
    return to_record(records[at], records[at + 1u], records[at + 2u], records[at + 3u]);
}

void begin_pixels(ivec2 first) {
    first_pixel = first;
    translucent = true;
    unpicked = 0u;
    EACH_PIXEL(i) {
        // A pixel past the target's edge starts out finished, or it would keep its tile going to the end.
        bool real = all(lessThan(first + offset_of(i), pass.extent));
        sum[i] = vec4(0.0);
        through[i] = vec4(real);
        ceiling[i] = vec4(BRIGHTEST);
        ids[i] = pass.background_id;
#ifdef IDS
        unpicked |= uint(real) << i;
#endif
    }
}

bool is_open() {
    return translucent || unpicked != 0u;
}

// Whether the sprite's bounds hold any of the first square of pixels.
bool is_near(Record record) {
    return all(lessThanEqual(uvec2(first_pixel + 1 - halves(record.corner)), uvec2(halves(record.size))));
}

bool in_bounds(Record record, int i) {
    return all(lessThan(uvec2(first_pixel - halves(record.corner) + offset_of(i)), uvec2(halves(record.size))));
}

// Where pixel `i` falls on the sprite, from its centre: in texels, or for a box in pixels.
vec2 point_at(Record record, int i) {
    vec2 steps = first_pixel - halves(record.corner);
    vec2 first = record.point + record.along_x * steps.x + record.along_y * steps.y;
    return first + record.along_x * offset_of(i).x + record.along_y * offset_of(i).y;
}

bool covers(Record record, int i, vec2 point) {
    bool within = all(lessThanEqual(abs(point), reach_of(record, pass.slack)));
    return in_bounds(record, i) && (within || !ROTATED);
}

Paint paint_of(Record record) {
    if (BOXES && has(record, RECORD_BOX)) {
        return Paint(vec4(record.half_size, uintBitsToFloat(uvec2(record.source, record.source_size))), PAINT_BOX, 0u, 0.0);
    }
    vec2 first = halves(record.source), end = first + halves(record.source_size);
    uint kind = has(record, RECORD_NEAREST) ? PAINT_NEAREST : PAINT_LINEAR;
    float shrink = max(length(vec2(record.along_x.x, record.along_y.x)), length(vec2(record.along_x.y, record.along_y.y)));
    float lod = MIPMAPS ? level_of_detail(shrink, end - first, vec2(textureSize(texels, 0).xy)) : 0.0;
    return Paint(vec4(first + 0.5, end - 0.5), kind, record.flags & RECORD_LAYER, lod);
}

// Puts a sprite's premultiplied `color` behind what pixel `i` has so far.
void add_behind(Record record, int i, bool covered, vec4 color) {
#ifdef IDS
    uint seeking = has(record, KEY_PICK_THROUGH) ? 0u : unpicked;
    bool picked = covered && (seeking & 1u << i) != 0u && color.a >= pass.threshold;
    ids[i] = picked ? record.id : ids[i];
    unpicked ^= picked ? 1u << i : 0u;
#endif
    // The search for an id may go on after the colour is finished, and must not change it.
    covered = covered && translucent;
    if (!BLENDS) {
        float weight = covered ? through[i].a : 0.0;
        sum[i].rgb += color.rgb * weight;
        through[i].a -= color.a * weight;
        return;
    }
    uint mode = record.flags >> KEY_BLEND_SHIFT & 3u;
    bool add = mode == 1u, multiply = mode == 2u, screen = mode == 3u;
    color = covered ? color : vec4(0.0);
    vec4 passed = 1.0 - vec4(vec3(!add && !screen), !add && !multiply) * color.a;
    passed.rgb += color.rgb * (float(multiply) - float(screen));
#ifndef HALF
    ceiling[i] = min(ceiling[i], sum[i] + through[i]);
#endif
    sum[i] += through[i] * float(!multiply) * color;
    through[i] *= passed;
}

// Call it once each pixel has had a sprite.
void end_sprite() {
    // Floats order as their bits do, and a maximum of integers needs no care for NaN.
    int most = 0;
    EACH_PIXEL(i) {
        ivec4 room = floatBitsToInt(through[i]);
        if (BLENDS) {
            room = min(room, floatBitsToInt(ceiling[i] - sum[i]));
            room.a = max(max(room.r, room.g), max(room.b, room.a));
        }
        most = max(most, room.a);
    }
    translucent = most > floatBitsToInt(HIDDEN);
}

// Robust image access drops whatever is past the target's edge.
void store_pixels() {
    EACH_PIXEL(i) {
        ivec2 pixel = first_pixel + offset_of(i);
        vec4 behind = LOAD ? imageLoad(target, pixel) : pass.background;
        vec4 color = vec4(sum[i].rgb, 1.0 - through[i].a) + behind * through[i].a;
        imageStore(target, pixel, BLENDS ? min(sum[i] + behind * through[i], ceiling[i]) : color);
#ifdef IDS
        if (!LOAD || (unpicked & 1u << i) == 0u) {
            imageStore(target_ids, pixel, ivec4(ids[i]));
        }
#endif
    }
}

// Shades a sprite through the sampler, just as the raster path does, and puts it behind all the pixels.
void add_sampled(Record record) {
    Paint paint = paint_of(record);
    vec4 tint = unpack_tint(record.tint);
    vec2 center = BOXES && paint.kind == PAINT_BOX ? vec2(0.0) : halves(record.source) + record.half_size;
    EACH_PIXEL(i) {
        vec2 point = point_at(record, i);
        add_behind(record, i, covers(record, i, point), shade(texels, pass.texel_size, paint, tint, center + point));
    }
}
