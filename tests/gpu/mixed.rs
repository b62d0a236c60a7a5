//! Frames in which the compositor meets masks, depth, other textures, and things that must be rasterised.

use ashglow::draw::*;
use ashglow::glam::{Vec2, vec2};
use ashglow::gpu::*;
use ashglow::{Bitmap, Color, Extent, Rect, Result};
use fastrand::Rng;

use crate::materials::material;
use crate::support::*;

/// More than one band of the host's binner.
const SIZE: Extent = Extent::new(300, 140);

/// Art whose every texel is opaque or clear, so that no blend is rounded and the paths must agree exactly.
fn art(extent: Extent, seed: u64) -> Bitmap {
    let mut rng = Rng::with_seed(seed);
    Bitmap::from_fn(
        extent,
        |x, y| if (x / 24 + y / 24) % 4 == 3 { [0; 4] } else { [rng.u8(..), x as u8, y as u8, 255] },
    )
}

struct Kit {
    textures: Vec<Texture>,
    repeating: Vec<Texture>,
    materials: [Material; 2],
}

impl Kit {
    fn new(gpu: &mut Gpu) -> Result<Self> {
        let mut add = |width, height, wrap| {
            gpu.painter
                .add_texture_with(&art(Extent::new(width, height), 1), &TextureDesc { wrap, ..TextureDesc::NEAREST })
        };
        Ok(Self {
            textures: vec![add(64, 64, Wrap::Clamp)?, add(2100, 64, Wrap::Clamp)?, add(64, 2050, Wrap::Clamp)?],
            repeating: vec![add(50, 37, Wrap::Repeat)?, add(7, 5, Wrap::Repeat)?, add(40, 33, Wrap::Mirror)?],
            materials: [
                material("vec4 material(vec4 color) { return color.bgra; }", &[])?,
                material("vec4 material(vec4 color) { return color * step(0.5, sprite_uv().x); }", &[])?,
            ],
        })
    }

    fn sprite(&self, rng: &mut Rng) -> Sprite {
        let sprite = match rng.u32(..8) {
            0 => {
                let source = Rect::new(rng.i32(-99..99), rng.i32(-99..99), rng.u32(1..320), rng.u32(1..90));
                let sprite = Sprite::new(&self.repeating[rng.usize(..3)]).source(source);
                sprite.scroll(if rng.bool() { [rng.f32() * 9.0, 0.3] } else { [0.0; 2] })
            }
            _ => {
                let texture = &self.textures[rng.usize(..3)];
                let room = texture.extent().as_vec2() - 48.0;
                let corner = (vec2(rng.f32(), rng.f32()) * room).as_ivec2();
                Sprite::new(texture).source(Rect::new(corner.x, corner.y, rng.u32(8..48), rng.u32(8..48)))
            }
        };
        let sprite = sprite.centered().at(place(rng)).flip(rng.bool(), rng.bool()).id(rng.i32(-1..500));
        match rng.u32(..6) {
            0 => sprite.scale(0.4 + 2.0 * rng.f32()),
            1 => sprite.rotation(rng.f32() * 6.0),
            2 => sprite.scale(2.0).pick_through(),
            _ => sprite,
        }
    }

    /// Adds a few things of any kind, with depths if `is_deep`.
    fn add(&self, scene: &mut Scene, rng: &mut Rng, nesting: u32, is_deep: bool) {
        for _ in 0..rng.u32(1..30) {
            let sprite = self.sprite(rng);
            let sprite = if is_deep { sprite.depth(rng.u32(..=10) as f32 / 10.0) } else { sprite };
            let mut inner = rng.fork();
            let more = |is_deep| move |scene: &mut Scene| self.add(scene, &mut inner, nesting - 1, is_deep);
            match rng.u32(..if nesting == 0 { 20 } else { 24 }) {
                0..3 => scene.with_material(&self.materials[rng.usize(..2)], |scene| scene.sprite(sprite)),
                3..5 => {
                    let corners = [(); 3].map(|()| vec2(rng.f32(), rng.f32()) * 50.0);
                    scene.sprite(Sprite::triangle(corners, [Color::hex(0xff00ff); 3]).at(place(rng)).id(900));
                }
                20 | 21 => {
                    let shape = self.sprite(rng).scale(3.0);
                    let side = [Mask::Inside, Mask::Outside][rng.usize(..2)];
                    scene.with_mask(side, |scene| scene.sprite(shape), more(is_deep));
                }
                22 => more(!is_deep)(scene),
                23 => {
                    let all = |scene: &mut Scene| scene.sprite(Sprite::rectangle([900.0; 2]).at([-9.0; 2]));
                    scene.with_soft_mask(Mask::Inside, all, more(false));
                }
                _ => scene.sprite(sprite),
            }
        }
    }
}

fn place(rng: &mut Rng) -> Vec2 {
    vec2(rng.f32(), rng.f32()) * SIZE.as_vec2()
}

fn depths(gpu: &mut Gpu, canvas: &Canvas) -> Result<Vec<f32>> {
    let depth = canvas.framebuffer().depth().unwrap();
    let copy = gpu.image("depths", SIZE.width, SIZE.height, Format::R32Float)?;
    let source = "layout(binding = 0) uniform sampler2D depth; layout(location = 0) out float value;
                  void main() { value = texelFetch(depth, ivec2(gl_FragCoord.xy), 0).r; }";
    let pipeline = gpu.fullscreen(source)?;
    gpu.frame(|frame| frame.fullscreen_pass(&pipeline, &copy, &[depth.nearest()], &[]))?;
    gpu.read(&copy)
}

fn the_paths_agree(gpu: &mut Gpu, seeds: std::ops::Range<u64>) -> Result<()> {
    let (kit, canvas) = (Kit::new(gpu)?, gpu.canvas(SIZE.width, SIZE.height)?);
    for seed in seeds {
        let mut rng = Rng::with_seed(seed);
        // The second is drawn over the first, and tested against its depth.
        let scenes = [Some(Color::hex(0x203040)), None].map(|background| {
            let mut scene = Scene::new(background);
            (0..4).for_each(|part| kit.add(&mut scene, &mut rng, 2, part == 0 && seed % 2 == 0));
            scene
        });
        let mut results = Vec::new();
        for path in [DrawPath::Raster, DrawPath::Compute, DrawPath::Auto] {
            gpu.painter.set_path(path);
            results.push((gpu.draw(&canvas, &scenes[0])?, gpu.draw(&canvas, &scenes[1])?, depths(gpu, &canvas)?));
        }
        for (got, path) in results[1..].iter().zip(["Compute", "Auto"]) {
            for (got, wanted, scene) in [(&got.0, &results[0].0, 0), (&got.1, &results[0].1, 1)] {
                let differs = |&at: &usize| (got.colors[at], got.ids[at]) != (wanted.colors[at], wanted.ids[at]);
                let wrong: Vec<_> = (0..got.ids.len()).filter(differs).map(|at| (at % 300, at / 300)).collect();
                assert!(wrong.is_empty(), "seed {seed}, scene {scene}, {path}: {} from {:?}", wrong.len(), wrong[0]);
            }
            assert!(got.2.iter().zip(&results[0].2).all(|(a, b)| (a - b).abs() < 1e-6), "seed {seed}, {path}: depth");
        }
    }
    Ok(())
}

#[test]
fn the_paths_agree_exactly_on_any_mixture() {
    with_gpu(|gpu| the_paths_agree(gpu, 0..8));
}

#[test]
fn they_agree_as_a_gpu_would_draw_it_too() {
    with_restricted_gpu(Restrictions { kind: Some(AdapterKind::Discrete), ..restrictions() }, |gpu| {
        the_paths_agree(gpu, 20..22)
    });
}

/// The passes and the draws that a scene takes.
fn counters(gpu: &mut Gpu, canvas: &Canvas, scene: &Scene) -> Result<Counters> {
    gpu.draw(canvas, scene)?;
    let mut frame = gpu.queue.begin_frame()?;
    gpu.painter.draw(&mut frame, canvas, scene)?;
    Ok(frame.log().counters())
}

#[test]
fn what_is_rasterised_in_a_crowd_is_culled_and_takes_few_passes() {
    with_gpu(|gpu| {
        if !gpu.device.quirks().bins_on_host {
            return Ok(());
        }
        let (block, canvas) = (gpu.solid(40, 40, WHITE)?, gpu.canvas(SIZE.width, SIZE.height)?);
        let fading = material("vec4 material(vec4 color) { return color * 0.5; }", &[])?;
        let mut rng = Rng::with_seed(1);
        let mut scene = Scene::new(Color::BLACK);
        for index in 0..4000 {
            let sprite = Sprite::new(&block).centered().at(place(&mut rng));
            if index % 10 == 0 {
                scene.with_material(&fading, |scene| scene.sprite(sprite))
            } else {
                scene.sprite(sprite)
            }
        }
        gpu.painter.set_path(DrawPath::Compute);
        let Counters { passes, draws, .. } = counters(gpu, &canvas, &scene)?;
        assert!(passes < 16 && (1..80).contains(&draws), "{passes} passes and {draws} draws for 400 materials");

        // The host cannot cut a buffer into bands, so that is drawn once, whatever lies over it.
        let buffer = SpriteBuffer::new(&gpu.device, vec![Sprite::new(&block).scale(0.1); 2000])?;
        let occluding = material("vec4 material(vec4 color) { return color.bgra; }", &[])?;
        let mut draws_with = |has_buffer: bool| {
            scene.reset(Color::BLACK);
            if has_buffer {
                scene.with_material(&occluding, |scene| scene.sprite_buffer(&buffer, 0));
            }
            scene.sprite(Sprite::new(&block).at([99.0, 70.0]));
            scene.with_material(&fading, |scene| scene.sprite(Sprite::new(&block).at([99.0, 70.0])));
            counters(gpu, &canvas, &scene).map(|counters| counters.draws)
        };
        // One is for its colours and one for its ids.
        assert_eq!(draws_with(true)? - draws_with(false)?, 2);

        // A pile of both in turn would take two passes for each pair.
        scene.reset(Color::BLACK);
        let triangle =
            Sprite::triangle([Vec2::ZERO, Vec2::X * 30.0, Vec2::Y * 30.0], [Color::WHITE.with_alpha(0.5); 3]);
        (0..500).for_each(|_| scene.extend([triangle, Sprite::new(&block).tint([9, 9, 9, 99])]));
        let picture = gpu.draw(&canvas, &scene)?;
        assert!(counters(gpu, &canvas, &scene)?.passes < 50);
        gpu.painter.set_path(DrawPath::Raster);
        assert_near(picture.color(2, 2), gpu.draw(&canvas, &scene)?.color(2, 2), 2);
        Ok(())
    });
}

#[test]
fn an_occluded_material_still_writes_its_own_outputs() {
    with_gpu(|gpu| {
        let target = gpu.framebuffer(16, 16, &[Format::Rgba8, Format::Rgba8])?;
        let source = "layout(location = 1) out vec4 glow; vec4 material(vec4 color) { glow = color; return color; }";
        let red = gpu.solid(16, 16, RED)?;
        let mut scene = Scene::new(Color::BLACK);
        scene.with_material(&material(source, &[])?, |scene| scene.sprite(Sprite::new(&red)));
        scene.sprite(Sprite::new(&gpu.solid(16, 16, BLUE)?));
        gpu.on_each_path(|gpu| {
            let mut frame = gpu.queue.begin_frame()?;
            gpu.painter.draw(&mut frame, &target, &scene)?;
            frame.submit()?;
            assert_eq!([gpu.read::<[u8; 4]>(&target.colors()[0])?[0], gpu.read(&target.colors()[1])?[0]], [BLUE, RED]);
            Ok(())
        })
    });
}

#[test]
fn standalone_textures_follow_updates_and_removals_and_filter_across_their_seams() {
    with_gpu(|gpu| {
        let canvas = gpu.canvas(SIZE.width, SIZE.height)?;
        let mut rng = Rng::with_seed(3);
        let mut live: Vec<Texture> = Vec::new();
        for round in 0..8 {
            let (extent, wrap) =
                [((2100, 70), Wrap::Clamp), ((45, 70), Wrap::Repeat), ((33, 40), Wrap::Mirror)][round % 3];
            let desc = TextureDesc { wrap, ..TextureDesc::default() };
            live.push(gpu.painter.add_texture_with(&art(Extent::new(extent.0, extent.1), 2), &desc)?);
            if round % 3 == 2 {
                gpu.painter.remove_texture(&live.remove(0))?;
            }
            let patch = Bitmap::from_fn(Extent::new(20, 20), |_, _| [[0; 4], RED][round % 2]);
            for texture in &live {
                // One at an edge shows across the seam too.
                let corner = [rng.i32(-13..13).max(0), rng.i32(-20..20).max(0)];
                gpu.painter.update_texture(texture, corner, &patch)?;
            }
            let mut dropped = gpu.queue.begin_frame()?;
            gpu.painter.set_path(DrawPath::Compute);
            let mut scene = Scene::new(Color::BLACK);
            scene.extend(live.iter().map(Sprite::new));
            gpu.painter.draw(&mut dropped, &canvas, &scene)?;
            drop(dropped);
            for texture in &live {
                scene.reset(Color::BLACK);
                scene.sprite(Sprite::new(texture).source(Rect::new(0, 0, 200, 90)).scroll([3.4, 0.7]).scale(1.5));
                let mut pictures = Vec::new();
                gpu.on_each_path(|gpu| gpu.draw(&canvas, &scene).map(|picture| pictures.push(picture)))?;
                pictures[0].colors.iter().zip(&pictures[1].colors).for_each(|(&a, &b)| assert_near(a, b, 4));
            }
        }
        Ok(())
    });
}

#[test]
fn only_what_changed_in_a_repeating_texture_is_gathered_again() {
    with_gpu(|gpu| {
        let canvas = gpu.canvas(8, 8)?;
        let desc = TextureDesc { wrap: Wrap::Repeat, ..TextureDesc::NEAREST };
        let tall = gpu.painter.add_texture_with(&art(Extent::new(32, 4000), 1), &desc)?;
        let mut scene = Scene::new(Color::BLACK);
        scene.sprite(Sprite::new(&tall));
        gpu.painter.set_path(DrawPath::Compute);
        let unchanged = counters(gpu, &canvas, &scene)?.bytes_uploaded;
        (0..20).try_for_each(|dot| gpu.painter.update_texture(&tall, [3, 9 * dot], &bitmap(1, &[RED])))?;
        let mut frame = gpu.queue.begin_frame()?;
        gpu.painter.draw(&mut frame, &canvas, &scene)?;
        // The strips of the whole texture take 4,000 bytes.
        let more = frame.log().counters().bytes_uploaded - unchanged;
        assert!(more < 2000, "{more} bytes for 20 texels");
        Ok(())
    });
}

#[test]
fn a_read_only_depth_is_neither_cleared_nor_written() {
    with_gpu(|gpu| {
        let canvas = gpu.canvas(SIZE.width, SIZE.height)?;
        let block = Sprite::new(&gpu.solid(9, 9, RED)?);
        let [near, plain, nearer] = [block.depth(0.5), block, block.depth(0.2)].map(|sprite| {
            let mut scene = Scene::new(Color::BLACK);
            scene.sprite(sprite);
            scene
        });
        gpu.on_each_path(|gpu| {
            gpu.draw(&canvas, &near)?;
            let mut frame = gpu.queue.begin_frame()?;
            let target = Target::from(&canvas).with_read_only_depth();
            gpu.painter.draw(&mut frame, target, &plain)?;
            frame.submit()?;
            assert!((depths(gpu, &canvas)?[0] - 0.5).abs() < 1e-6);
            assert!(gpu.painter.draw(&mut gpu.queue.begin_frame()?, target, &nearer).is_err());
            Ok(())
        })
    });
}

#[test]
fn an_srgb_canvas_is_composited_in_linear_light() {
    with_gpu(|gpu| {
        let desc = CanvasDesc { format: Format::Rgba8Srgb, ..CanvasDesc::new(Extent::new(256, 2)) };
        let canvas = Canvas::new(&gpu.device, &desc)?;
        let ramp = Bitmap::from_fn(desc.extent, |x, y| [x as u8, 255 - x as u8, 0, [255, 128][y as usize]]);
        let ramp = Sprite::new(&gpu.painter.add_texture_with(&ramp, &TextureDesc::NEAREST)?);
        let mut scenes = [Some(Color::hex(0x0000ff)), None].map(Scene::new);
        scenes[0].sprite(ramp);
        scenes[1].sprite(ramp.tint([0; 4]));
        gpu.painter.set_path(DrawPath::Compute);
        assert_eq!(counters(gpu, &canvas, &scenes[0])?.draws, 0);
        for scene in &scenes {
            let picture = gpu.draw(&canvas, scene)?;
            assert!((0..=255).all(|x| picture.color(x.into(), 0) == [x, 255 - x, 0, 255]));
            assert_near(picture.color(255, 1), [188, 0, 187, 255], 1);
        }
        Ok(())
    });
}

#[test]
fn a_pass_of_depth_alone_leaves_later_write_masks_working() {
    with_gpu(|gpu| {
        let (depth, target) =
            (gpu.framebuffer(1, 1, &[Format::DepthStencil])?, gpu.framebuffer(1, 1, &[Format::Rgba8; 2])?);
        let nothing = gpu.fullscreen("void main() {}")?;
        let source =
            "layout(location = 0) out vec4 a; layout(location = 1) out vec4 b; void main() { a = b = vec4(1); }";
        let (vertex, fragment) = (Shader::fullscreen()?, glsl(Stage::Fragment, source));
        let desc = GraphicsPipelineDesc::new("first alone", &vertex, &fragment);
        let first_alone = GraphicsPipeline::new(
            &gpu.device,
            &GraphicsPipelineDesc { outputs: &[Output::REPLACE, Output::SKIP], ..desc },
        )?;
        gpu.frame(|frame| {
            frame.pass(&PassDesc::new("depth", &depth), |pass| pass.draw(&nothing, &Draw::vertices(3)))?;
            frame.pass(&PassDesc::new("colours", &target), |pass| pass.draw(&first_alone, &Draw::vertices(3)))
        })?;
        assert_eq!([gpu.read::<[u8; 4]>(&target.colors()[0])?[0], gpu.read(&target.colors()[1])?[0]], [WHITE, [0; 4]]);
        Ok(())
    });
}
