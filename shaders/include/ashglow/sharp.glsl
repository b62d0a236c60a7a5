// The sharp-bilinear filter.
#ifndef ASHGLOW_SHARP
#define ASHGLOW_SHARP

// Moves a position in texels towards the centre of its texel, so that a linear filter blends two texels across only one
// pixel. Each then has just the share of that pixel that it covers.
vec2 sharpened_position(vec2 position, vec2 pixels_per_texel) {
    vec2 seam = floor(position + 0.5);
    return seam + clamp((position - seam) * pixels_per_texel, -0.5, 0.5);
}

#endif
