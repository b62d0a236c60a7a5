// Looks for one pixel of a sprite that would take its id if nothing lay over it. Corners and shading are the raster
// path's own. It mirrors `Search` in src/draw/picking/hidden.rs.
#include "../corner.glsl"

layout(local_size_x = 64) in;

layout(binding = 0) uniform sampler2DArray texels;
layout(binding = 2) readonly buffer Sprites {
    Instance sprites[];
};
layout(binding = 3) uniform Search {
    // The pixels to look at.
    ivec2 first;
    ivec2 end;
    // Which of `sprites` to look for, and where the first has its place in `found`.
    uint start;
    uint count;
    uint place;
    // One more than the stencil holds where the sprites' mask lets them through, or 0 if they have none.
    uint level;
} search;
layout(binding = 4) uniform usampler2D stencil;
// Each sprite's id once it is found, and until then -1.
layout(binding = 5, r32i) uniform coherent iimage2D found;

// No invocation looks at more pixels than this, since lavapipe ends any loop after 65,535 turns.
const int MOST_TURNS = 32768;

// A sprite on the screen.
struct Figure {
    Corner a, b, c;
    // From a pixel's offset from `a` to how far it is towards `b` and towards `c`.
    mat2 to_shares;
    bool is_triangle;
    // The pixels to look at.
    ivec2 first;
    ivec2 size;
    int id;
    ivec2 place;
};

Figure figure_of(uint index) {
    Instance sprite = sprites[search.start + index];
    Corner a = corner_of(sprite, 0), b = corner_of(sprite, 1), c = corner_of(sprite, 2);
    bool is_triangle = TRIANGLES && shape_of(sprite) >= SHAPE_TRIANGLE;
    mat2 sides = mat2(b.pixel - a.pixel, c.pixel - a.pixel);
    vec2 d = is_triangle ? c.pixel : c.pixel + sides[0];
    // As in rasterising, a centre on a left or a top edge is inside, and one on a right or a bottom edge is not.
    vec2 least = ceil(min(min(a.pixel, b.pixel), min(c.pixel, d)) - 0.5);
    vec2 greatest = ceil(max(max(a.pixel, b.pixel), max(c.pixel, d)) - 0.5);
    ivec2 first = ivec2(clamp(least, search.first, search.end)), end = ivec2(clamp(greatest, search.first, search.end));
    bool pickable = a.visible && sprite.id != -1 && (sprite.key & KEY_PICK_THROUGH) == 0u && determinant(sides) != 0.0;
    int place = int(search.place + index), columns = imageSize(found).x;
    ivec2 size = pickable ? end - first : ivec2(0);
    return Figure(a, b, c, inverse(sides), is_triangle, first, size, sprite.id, ivec2(place % columns, place / columns));
}

// Whether the figure takes pixel number `at` of its box, in reading order.
bool takes(Figure figure, int at) {
    const float SLACK = 1e-5;
    ivec2 pixel = figure.first + ivec2(at % figure.size.x, at / figure.size.x);
    vec2 shares = figure.to_shares * (pixel + 0.5 - figure.a.pixel);
    float farthest = figure.is_triangle ? shares.x + shares.y : max(shares.x, shares.y);
    if (min(shares.x, shares.y) < -SLACK || farthest > 1.0 + SLACK) {
        return false;
    }
    vec2 point = figure.a.point + mat2(figure.b.point - figure.a.point, figure.c.point - figure.a.point) * shares;
    vec4 tint = figure.a.tint + mat2x4(figure.b.tint - figure.a.tint, figure.c.tint - figure.a.tint) * shares;
    return reaches_threshold(shade(texels, view.texel_size, figure.a.paint, tint, point).a)
        && (search.level == 0u || texelFetch(stencil, pixel, 0).x + 1u == search.level);
}
