#version 450
// This frame's sprites over the frame before, which fades towards a night sky.

layout(binding = 0) uniform sampler2D sprites;
layout(binding = 1) uniform sampler2D before;
layout(push_constant) uniform Push {
    vec3 keep;
    float seconds;
};

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

// How fast a bright trail dims, beyond `keep`. It soon falls well below its sprite, and then lingers.
const float QUENCH = 7.0;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec2 place = uv * 2.0 - 1.0;
    place.y += 0.3 * place.x;
    float out2 = dot(place, place), disc = 1.0 / (1.0 + 2.2 * out2), core = 1.0 / (1.0 + 26.0 * out2);
    vec3 sky = vec3(0.005, 0.01, 0.03) + vec3(0.10, 0.045, 0.20) * disc * disc + vec3(0.62, 0.2, 0.0) * core * disc;

    // A new image is black, so the first frame is all sky.
    vec3 past = texelFetch(before, pixel, 0).rgb, trail = max(past - sky, 0.0);
    trail *= keep / (1.0 + QUENCH * seconds * max(trail.r, max(trail.g, trail.b)));
    // A step smaller than a half float's last bit would be rounded away, and the trail would stay for ever.
    trail = max(min(trail, past * (1023.0 / 1024.0) - sky), 0.0);
    // Taking the greater of the two keeps a slow sprite's soft edge from piling up into a blot.
    vec4 now = texelFetch(sprites, pixel, 0);
    color = vec4(max(now.rgb + sky * (1.0 - now.a), (sky + trail) * step(now.a, 0.9)), 1.0);
}
