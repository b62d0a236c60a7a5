// From the world to the target's pixels, and from a pixel back onto a sprite.
#ifndef ASHGLOW_VIEW
#define ASHGLOW_VIEW

// It mirrors `ShaderView` in src/draw/sprite/view.rs, which describes each field.
struct View {
    vec4 clip;
    vec2 turn;
    vec2 anchor;
    vec2 offset;
    float zoom;
    float slack;
};

// Where pixels fall on one sprite, measured from its centre: in texels, or for a box in pixels.
struct PixelToSprite {
    vec2 first_point;
    vec2 along_x;
    vec2 along_y;
};

// `steps` are whole pixels from the sprite's first. Every path evaluates this very expression, with no interpolator and
// no fused multiply-add, so all choose the same texel even where a pixel's centre is on the line between two.
vec2 point_on_sprite(PixelToSprite map, vec2 steps) {
    precise vec2 point = (map.first_point + map.along_x * steps.x) + map.along_y * steps.y;
    return point;
}

#endif
