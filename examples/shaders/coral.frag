// Gray-Scott reaction and diffusion in Shadertoy's convention: iChannel0 is the frame before. The mouse sows more.
// The two chemicals are kept in alpha, which the screen ignores, and in green.

vec2 chemicals(vec2 at) {
    return texture(iChannel0, at / iResolution.xy).ag;
}

void mainImage(out vec4 fragColor, in vec2 fragCoord) {
    const float FEED = 0.0545, KILL = 0.062, GAIN = 2.2;
    // A linear sample at a corner is the mean of four pixels.
    vec2 here = chemicals(fragCoord), around = vec2(0.0);
    for (int corner = 0; corner < 4; corner++) {
        around += 0.25 * chemicals(fragCoord + vec2(corner & 1, corner >> 1) - 0.5);
    }
    vec2 spread = (around - here) / vec2(1.0, GAIN) * vec2(1.2, 0.6);
    float food = 1.0 - here.x, coral = here.y / GAIN, eaten = food * coral * coral;
    food += -spread.x - eaten + FEED * (1.0 - food);
    coral += spread.y + eaten - (FEED + KILL) * coral;

    bool sown = iFrame == 0 && length(mod(fragCoord + 30.0 * sin(fragCoord.yx / 47.0), 90.0) - 45.0) < 6.0;
    if (sown || (iMouse.z > 0.0 && distance(fragCoord, iMouse.xy) < 6.0)) {
        food = 0.5, coral = 0.3;
    }
    fragColor = vec4(0.04 + 3.2 * coral, GAIN * coral, 0.14 + 0.5 * (1.0 - food), 1.0 - food);
}
