/* SDL3's 2D renderer. GPU drivers get one SDL_RenderGeometryRaw batch; the software driver gets one
 * SDL_RenderTexture(Rotated) call per sprite, or the batch with --geometry. */
#include <SDL3/SDL.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WARM_UP_FRAMES = 3, MIN_FRAMES = 5, MAX_FRAMES = 1 << 20 };

#define CHECK(ok) ((ok) ? (void)0 : (fprintf(stderr, "%s: %s\n", #ok, SDL_GetError()), exit(1)))

typedef struct {
    float x, y, vx, vy, w, h, angle, spin, u0, v0, u1, v1;
    SDL_FColor tint;
} Sprite;

typedef struct {
    int width, height, count, atlas_width, atlas_height;
    float world_width, world_height;
    char filter[16];
    void *atlas;
    Sprite *sprites;
} Scene;

static void *load(const char *dir, const char *name, size_t expected_size) {
    char path[4096];
    size_t size;
    snprintf(path, sizeof path, "%s/%s", dir, name);
    void *data = SDL_LoadFile(path, &size);
    CHECK(data && (!expected_size || size == expected_size));
    return data;
}

static Scene load_scene(const char *dir) {
    Scene s;
    CHECK(sscanf(load(dir, "scene.txt", 0), "%d %d %d %d %d %15s %f %f", &s.width, &s.height, &s.count,
                 &s.atlas_width, &s.atlas_height, s.filter, &s.world_width, &s.world_height) == 8);
    s.atlas = load(dir, "atlas.rgba", (size_t)s.atlas_width * s.atlas_height * 4);
    s.sprites = load(dir, "sprites.f32", s.count * sizeof(Sprite));
    return s;
}

static float wrap(float value, float size) {
    if (value < 0) value += size;
    return value >= size ? value - size : value;
}

/* Applies the update rule and says whether the sprite may be on screen. */
static bool step(Sprite *s, const Scene *scene) {
    s->x = wrap(s->x + s->vx, scene->world_width);
    s->y = wrap(s->y + s->vy, scene->world_height);
    s->angle += s->spin;
    float reach = 0.5f * (s->w + s->h);
    return (s->x - reach < scene->width) & (s->y - reach < scene->height);
}

static void draw_batch(SDL_Renderer *renderer, SDL_Texture *atlas, Scene scene, SDL_Vertex *vertices, const int *indices) {
    const float du = 1.0f / scene.atlas_width, dv = 1.0f / scene.atlas_height;
    SDL_Vertex *v = vertices;
    for (Sprite *s = scene.sprites; s < scene.sprites + scene.count; s++) {
        if (!step(s, &scene)) continue;
        float cosine = 1, sine = 0;
        if (s->angle != 0) cosine = cosf(s->angle), sine = sinf(s->angle);
        float ax = 0.5f * s->w * cosine, ay = 0.5f * s->w * sine, bx = -0.5f * s->h * sine, by = 0.5f * s->h * cosine;
        *v++ = (SDL_Vertex){{s->x - ax - bx, s->y - ay - by}, s->tint, {s->u0 * du, s->v0 * dv}};
        *v++ = (SDL_Vertex){{s->x + ax - bx, s->y + ay - by}, s->tint, {s->u1 * du, s->v0 * dv}};
        *v++ = (SDL_Vertex){{s->x - ax + bx, s->y - ay + by}, s->tint, {s->u0 * du, s->v1 * dv}};
        *v++ = (SDL_Vertex){{s->x + ax + bx, s->y + ay + by}, s->tint, {s->u1 * du, s->v1 * dv}};
    }
    int count = (int)(v - vertices), stride = sizeof *v;
    CHECK(SDL_RenderGeometryRaw(renderer, atlas, &vertices->position.x, stride, &vertices->color, stride,
                                &vertices->tex_coord.x, stride, count, indices, count / 4 * 6, sizeof *indices));
}

static void draw_each(SDL_Renderer *renderer, SDL_Texture *atlas, Scene scene) {
    SDL_FColor tint = {-1, -1, -1, -1};
    for (Sprite *s = scene.sprites; s < scene.sprites + scene.count; s++) {
        if (!step(s, &scene)) continue;
        if (memcmp(&tint, &s->tint, sizeof tint)) {
            tint = s->tint;
            SDL_SetTextureColorModFloat(atlas, tint.r, tint.g, tint.b);
            SDL_SetTextureAlphaModFloat(atlas, tint.a);
        }
        /* The software driver truncates positions: round them to land where a GPU would draw. */
        SDL_FRect to = {ceilf(s->x - 0.5f * s->w - 0.5f), ceilf(s->y - 0.5f * s->h - 0.5f), roundf(s->w), roundf(s->h)};
        SDL_FRect from = {s->u0, s->v0, s->u1 - s->u0, s->v1 - s->v0};
        if (s->angle == 0)
            CHECK(SDL_RenderTexture(renderer, atlas, &from, &to));
        else
            CHECK(SDL_RenderTextureRotated(renderer, atlas, &from, &to, s->angle * (180 / SDL_PI_D), NULL, SDL_FLIP_NONE));
    }
}

/* SDL_Renderer has no fence: reading one pixel of the target is what waits for the GPU. */
static void finish(SDL_Renderer *renderer) {
    SDL_Surface *pixel = SDL_RenderReadPixels(renderer, &(SDL_Rect){0, 0, 1, 1});
    CHECK(pixel);
    SDL_DestroySurface(pixel);
}

static double now_ms(void) { return SDL_GetTicksNS() / 1e6; }

static int ascending(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static int usage(void) {
    fputs("usage: SCENE_DIR [--frames N] [--seconds S] [--png OUT]"
          " [--driver vulkan|gpu|opengl|software] [--geometry]\n", stderr);
    return 2;
}

int main(int argc, char **argv) {
    const char *driver = "vulkan", *png = NULL;
    int frames = 0;
    double budget_ms = 2000;
    bool geometry = false;
    if (argc < 2) return usage();
    for (int i = 2; i < argc; i++) {
        if (!strcmp(argv[i], "--geometry")) geometry = true;
        else if (i + 1 == argc) return usage();
        else if (!strcmp(argv[i], "--driver")) driver = argv[++i];
        else if (!strcmp(argv[i], "--seconds")) budget_ms = 1e3 * atof(argv[++i]);
        else if (!strcmp(argv[i], "--png")) png = argv[++i];
        else if (strcmp(argv[i], "--frames") || (frames = atoi(argv[++i])) < 1) return usage();
    }
    char *dir = argv[1];
    for (size_t n = strlen(dir); n > 1 && dir[n - 1] == '/';) dir[--n] = 0;
    Scene scene = load_scene(dir);
    bool batched = geometry || strcmp(driver, "software");
    /* On the vulkan driver SDL_FlushRenderer blocks until the frame is drawn, so there it counts as waiting. */
    bool flush = strcmp(driver, "vulkan");

    CHECK(SDL_Init(SDL_INIT_VIDEO));
    SDL_Window *window = SDL_CreateWindow("peer", 64, 64, SDL_WINDOW_HIDDEN);
    CHECK(window);
    SDL_Renderer *renderer = SDL_CreateRenderer(window, driver);
    CHECK(renderer);
    SDL_Texture *target = SDL_CreateTexture(renderer, SDL_PIXELFORMAT_RGBA32, SDL_TEXTUREACCESS_TARGET, scene.width, scene.height);
    SDL_Texture *atlas = SDL_CreateTexture(renderer, SDL_PIXELFORMAT_RGBA32, SDL_TEXTUREACCESS_STATIC, scene.atlas_width, scene.atlas_height);
    CHECK(target && atlas);
    CHECK(SDL_UpdateTexture(atlas, NULL, scene.atlas, scene.atlas_width * 4));
    CHECK(SDL_SetTextureBlendMode(atlas, SDL_BLENDMODE_BLEND));
    CHECK(SDL_SetTextureScaleMode(atlas, strcmp(scene.filter, "linear") ? SDL_SCALEMODE_NEAREST : SDL_SCALEMODE_LINEAR));
    /* The default, "auto", scans every texture coordinate of a batch to choose between clamp and wrap. */
    CHECK(SDL_SetRenderTextureAddressMode(renderer, SDL_TEXTURE_ADDRESS_CLAMP, SDL_TEXTURE_ADDRESS_CLAMP));
    CHECK(SDL_SetRenderTarget(renderer, target));
    CHECK(SDL_SetRenderDrawColor(renderer, 0, 0, 0, 255));

    SDL_Vertex *vertices = malloc(scene.count * 4 * sizeof *vertices);
    int *indices = malloc(scene.count * 6 * sizeof *indices);
    CHECK(vertices && indices);
    for (int i = 0; i < scene.count * 6; i++) indices[i] = i / 6 * 4 + (int[]){0, 1, 2, 2, 1, 3}[i % 6];

    static double totals[MAX_FRAMES], submits[MAX_FRAMES];
    double spent = 0;
    int n = -WARM_UP_FRAMES;
    for (; n < MAX_FRAMES && (frames ? n < frames : n < MIN_FRAMES || spent < budget_ms); n++) {
        double start = now_ms();
        CHECK(SDL_RenderClear(renderer));
        if (batched) draw_batch(renderer, atlas, scene, vertices, indices);
        else draw_each(renderer, atlas, scene);
        if (flush) CHECK(SDL_FlushRenderer(renderer));
        double submitted = now_ms();
        finish(renderer);
        if (n < 0) continue;
        spent += totals[n] = now_ms() - start;
        submits[n] = submitted - start;
    }
    qsort(totals, n, sizeof *totals, ascending);
    qsort(submits, n, sizeof *submits, ascending);
    const char *slash = strrchr(dir, '/');
    printf("sdl3-%s%s %s %.3f %.3f %.3f\n", SDL_GetRendererName(renderer), geometry ? "-geometry" : "", slash ? slash + 1 : dir,
           totals[n / 2], totals[n * 95 / 100], submits[n / 2]);

    if (png) {
        SDL_Surface *frame = SDL_RenderReadPixels(renderer, NULL);
        CHECK(frame && SDL_SavePNG(frame, png));
    }
    SDL_DestroyRenderer(renderer);
    SDL_Quit();
    return 0;
}
