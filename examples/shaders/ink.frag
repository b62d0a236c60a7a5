// Ink that curls away from the pointer. Run it with `ashglow demo examples/shaders/ink.frag`, and edit it meanwhile.

uniform sampler2D previous;
uniform float time, delta;
uniform vec2 size;
uniform vec3 mouse;

// Try --set curl=14.
uniform float curl = 6.0;

in vec2 uv;
out vec4 color;

void main() {
    vec2 shape = size / size.y, place = uv * shape;
    vec2 flow = sin(place.yx * curl + vec2(0.3, -0.2) * time) + 0.5 * cos(place.yx * curl * 2.3 - time * 0.4);
    vec3 past = texture(previous, uv - flow * 0.12 * delta / shape).rgb * exp2(-0.25 * delta);

    vec2 pen = mouse.z > 0.0 ? mouse.xy / size.y : shape * (0.5 + 0.3 * sin(time * vec2(0.9, 1.3)));
    vec3 ink = 0.55 + 0.45 * cos(time * 0.8 + vec3(0.0, 2.1, 4.2));
    color = vec4(mix(ink, past, smoothstep(0.03, 0.05, distance(place, pen))), 1.0);
}
