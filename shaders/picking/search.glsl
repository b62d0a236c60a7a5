// Looks for one pixel of a sprite that would take its id if nothing lay over it.
#include "../sprite/triangle.glsl"
#define SPRITE_FINISHES binding = 6
#include "ashglow/finish.glsl"

layout(local_size_x = 64) in;

layout(binding = 0) uniform sampler2DArray texels;
layout(binding = 1) readonly buffer Table {
    TextureRow rows[];
};
layout(binding = 2) readonly buffer Sprites {
    Instance sprites[];
};
layout(binding = 3) uniform usampler2D stencil;
// Each sprite's id once it is found, and until then -1.
layout(binding = 4, r32i) uniform coherent iimage2D found;

// It mirrors `Search` in src/draw/picking/search.rs, which describes each field.
layout(push_constant) uniform Search {
    View view;
    ivec4 area;
    vec2 texel_size;
    float threshold;
    uint first_sprite;
    uint sprite_count;
    uint first_answer;
    uint stencil_level;
    uint first_finish;
} search;

// No invocation looks at more pixels than this, since a driver may limit the turns of a shader's loops.
layout(constant_id = 1) const int MOST_PIXELS = 1;

// A sprite on the target.
struct Figure {
    bool is_triangle;
    // A quad or a box has this.
    Record record;
    // A triangle has these: its corners, and from a pixel's offset from `a` to how far it is towards `b` and `c`.
    Corner a, b, c;
    mat2 to_shares;
    Paint paint;
    SpriteFinish finish;
    // The pixels to look at.
    ivec2 first;
    ivec2 size;
    int id;
    // Where its answer goes in `found`.
    ivec2 answer;
};

Figure figure_of(uint index) {
    Instance sprite = renumbered(sprites[search.first_sprite + index], search.first_finish);
    TextureRow row = rows[sprite.key & KEY_SLOT];
    Figure figure;
    figure.is_triangle = is_triangle(sprite);
    figure.record = place(sprite, row, search.view);
    figure.finish = load_sprite_finish(sprite.tint, sprite.key);
    figure.a = corner_of(sprite, row, search.view, 0);
    figure.b = corner_of(sprite, row, search.view, 1);
    figure.c = corner_of(sprite, row, search.view, 2);
    mat2 sides = mat2(figure.b.pixel - figure.a.pixel, figure.c.pixel - figure.a.pixel);
    figure.to_shares = inverse(sides);

    bool shown;
    vec4 bounds;
    if (figure.is_triangle) {
        shown = is_triangle_shown(sprite, row) && determinant(sides) != 0.0;
        bounds.xy = first_pixel_from(min(min(figure.a.pixel, figure.b.pixel), figure.c.pixel));
        bounds.zw = first_pixel_from(max(max(figure.a.pixel, figure.b.pixel), figure.c.pixel));
        figure.paint = triangle_paint_of(sprite, row, search.view);
    } else {
        shown = is_shown(sprite, row, search.view);
        bounds.xy = unpack_pair(figure.record.first_pixel);
        bounds.zw = bounds.xy + unpack_pair(figure.record.size);
        figure.paint = paint_of(figure.record, unpack_pair(row.size));
    }
    ivec4 pixels = ivec4(clamp(bounds, search.area.xyxy, search.area.zwzw));
    bool pickable = shown && sprite.id != -1 && (sprite.key & KEY_PICK_THROUGH) == 0u;
    figure.first = pixels.xy;
    figure.size = pickable ? pixels.zw - pixels.xy : ivec2(0);
    figure.id = sprite.id;
    int answer = int(search.first_answer + index);
    int columns = imageSize(found).x;
    figure.answer = ivec2(answer % columns, answer / columns);
    return figure;
}

// Whether the figure takes pixel number `at` of its box, in reading order.
bool takes(Figure figure, int at) {
    ivec2 pixel = figure.first + ivec2(at % figure.size.x, at / figure.size.x);
    vec2 point = point_at(figure.record, pixel);
    vec4 tint = unpack_tint(figure.record.tint, figure.record.flags);
    vec2 on_sprite = point / figure.record.half_size;
    bool covered = covers(figure.record, pixel, point, search.view.slack);
    if (figure.is_triangle) {
        const float SLACK = 1e-5;
        vec2 shares = figure.to_shares * (pixel + 0.5 - figure.a.pixel);
        point = figure.a.point + mat2(figure.b.point - figure.a.point, figure.c.point - figure.a.point) * shares;
        tint = figure.a.tint + mat2x4(figure.b.tint - figure.a.tint, figure.c.tint - figure.a.tint) * shares;
        on_sprite = figure.a.world + mat2(figure.b.world - figure.a.world, figure.c.world - figure.a.world) * shares;
        covered = min(shares.x, shares.y) >= -SLACK && shares.x + shares.y <= 1.0 + SLACK;
    }
    vec4 color = shade_by_palette(texels, search.texel_size, figure.paint, figure.finish, tint, point);
    color = apply_sprite_finish(figure.finish, color, place_in_gradient(figure.finish, on_sprite), pixel);
    return covered && color.a >= search.threshold
        && (search.stencil_level == 0u || texelFetch(stencil, pixel, 0).x + 1u == search.stencil_level);
}
