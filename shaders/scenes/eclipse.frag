#version 450
// An eclipse with a ring of lanterns, over still water. It draws no glow of its own. Units are heights, with y up.

layout(push_constant) uniform Push {
    vec2 size;
    float time;
};

layout(location = 0) out vec4 color;

const float TAU = 6.2831853, HORIZON = -0.2, MOON = 0.19;
const vec2 CENTER = vec2(0.0, 0.13);
const int LANTERNS = 9;

// The width of an edge: a pixel or so in the sky, and more in the water.
float softness;

// How much of a pixel lies inside an edge that is `distance` away.
float inside(float distance) {
    return 1.0 - smoothstep(-softness, softness, distance);
}

vec3 stars(vec2 place) {
    vec2 cell = floor(place * 22.0);
    uvec2 bits = uvec2(ivec2(cell) + 4096);
    uint hash = (bits.x * 1597334673u ^ bits.y * 3812015801u) * 1597334673u;
    hash = (hash ^ (hash >> 15)) * 2246822519u;
    vec3 random = vec3(uvec3(hash >> 8, hash >> 16, hash >> 24) & 255u) / 255.0;
    float rare = random.z * random.z * random.z;
    float spot = inside(distance(place, (cell + 0.15 + 0.7 * random.xy) / 22.0) - 0.0007);
    return mix(vec3(0.6, 0.7, 1.0), vec3(1.0, 0.8, 0.6), random.x) * (spot * rare * rare * 2.5);
}

vec3 sky(vec2 place) {
    float height = place.y - HORIZON, low = 1.0 / (1.0 + height * 9.0);
    vec3 light = vec3(0.001, 0.002, 0.008) + vec3(0.16, 0.035, 0.05) * (low * low * low) / (1.0 + place.x * place.x * 3.0);
    light += stars(place) * (1.0 - low) / max(softness * size.y, 1.0);

    // The sun sits a little off the moon's middle, so that its rim swells to a bead on one side.
    vec2 away = place - CENTER, bead = vec2(cos(time * 0.15 + 0.9), sin(time * 0.15 + 0.9));
    float reach = length(away), facing = 0.5 + 0.5 * dot(away, bead) / max(reach, 1e-4);
    facing *= facing * facing;
    light += vec3(1.0, 0.48, 0.16) * (inside(reach - MOON - 0.002 - 0.003 * facing) * (2.5 + 12.0 * facing));
    light += vec3(1.0, 0.78, 0.55) * (inside(distance(away, bead * MOON) - 0.012) * 110.0);
    float moon = inside(reach - MOON);
    light *= 1.0 - moon;

    // The lanterns are evenly spaced on a tilted ring, so only the nearest one can cover this pixel.
    const mat2 TILT = mat2(0.978, -0.208, 0.208, 0.978);
    const vec2 RING = vec2(0.56, 0.11);
    vec2 level = TILT * away, around = level / RING;
    float number = round((atan(around.y, around.x + 1e-6) - time * 0.12) / TAU * LANTERNS);
    float angle = number * TAU / LANTERNS + time * 0.12;
    vec2 lantern = vec2(cos(angle), sin(angle));
    vec3 hue = 0.5 + 0.5 * cos(number * TAU / LANTERNS + vec3(0.0, 2.1, 4.2));
    float seen = level.y > 0.0 ? 1.0 - moon : 1.0;
    light += (hue * hue * vec3(1.0, 0.5, 1.3) + 0.03) * (inside(distance(level, lantern * RING) - 0.008 + 0.003 * lantern.y) * 26.0 * seen);
    float thread = abs(length(around) - 1.0) * length(around) / max(length(around / RING), 1e-4);
    light += vec3(0.05, 0.10, 0.22) * (inside(thread - 0.0002) * seen / (softness * size.y));

    float x = place.x;
    float hills = x * x * 0.09 + abs(x) * (0.035 * sin(x * 7.0 + 1.0) + 0.014 * sin(x * 19.0) + 0.005 * sin(x * 47.0));
    return mix(light, vec3(0.001, 0.001, 0.004), inside(height - hills));
}

void main() {
    vec2 place = (gl_FragCoord.xy - 0.5 * size) / size.y * vec2(1.0, -1.0);
    float depth = max(HORIZON - place.y, 0.0);
    softness = 1.0 / size.y + depth * 0.05;
    // Waves crowd together towards the horizon.
    float far = 1.0 / (depth + 0.09);
    vec2 waves = vec2(sin(far * 31.0 + time * 1.1) + 0.6 * sin(far * 53.0 - time * 0.8 + place.x * 9.0),
                      sin(far * 19.0 + time * 0.7 + place.x * 4.0));
    vec3 light = sky(vec2(place.x, HORIZON + abs(place.y - HORIZON)) + depth * (waves * vec2(0.03, 0.025) + vec2(0.0, 0.9)));
    color = vec4(depth > 0.0 ? light / (1.0 + 0.12 * light) * vec3(0.26, 0.3, 0.38) : light, 1.0);
}
