//! The compute path, with each of its binners, and the choice between it and the raster path.

use ashglow::draw::{BlendMode, Camera, Canvas, CanvasDesc, DrawPath, Scene, Sprite, TextureDesc};
use ashglow::glam::{Vec2, vec2};
use ashglow::gpu::{AdapterKind, Filter, Format, Restrictions, Wrap};
use ashglow::{Bitmap, Color, Extent, Rect, Result};
use fastrand::Rng;

use crate::reference::{Art, Quad, check, random_quad};
use crate::support::*;

/// Runs `test` with the compositor forced: binning on the host, as for a software driver, and then on the device.
pub fn with_each_binner(test: impl Fn(&mut Gpu) -> Result<()>) {
    for kind in [AdapterKind::Cpu, AdapterKind::Discrete] {
        println!("binning as for a device of kind {kind:?}");
        with_restricted_gpu(Restrictions { kind: Some(kind), ..restrictions() }, |gpu| {
            gpu.painter.set_path(DrawPath::Compute);
            test(gpu)
        });
    }
}

/// The draws and the dispatches of the last frame.
fn commands(gpu: &Gpu) -> (bool, bool) {
    let counters = gpu.queue.last_frame().counters();
    (counters.draws > 0, counters.dispatches > 0)
}

#[track_caller]
fn assert_alike(got: &Picture, wanted: &Picture, levels: u8) {
    got.colors.iter().zip(&wanted.colors).for_each(|(&got, &wanted)| assert_near(got, wanted, levels));
    assert!(got.ids == wanted.ids, "the ids differ");
}

#[test]
fn random_piles_slivers_and_giants_match_the_reference() {
    with_each_binner(|gpu| {
        let (canvas, plain) = (gpu.canvas(83, 70)?, Canvas::new(&gpu.device, &CanvasDesc::new(Extent::new(83, 70)))?);
        for seed in 100..112 {
            let (mut rng, richness, area) = (Rng::with_seed(seed), seed % 4, canvas.extent().as_vec2());
            let arts = (0..6).map(|i| Art::random(gpu, &mut rng, [Filter::Nearest, Filter::Linear][i % 2], i > 2));
            let arts = arts.collect::<Result<Vec<_>>>()?;
            let mut quads: Vec<_> = (0..70).map(|id| random_quad(&mut rng, &arts, area, richness, id)).collect();
            for quad in &mut quads {
                match rng.u8(..12) {
                    0 if richness >= 2 => quad.size = vec2(400.0, 1.0 + rng.f32() * 3.0),
                    1 if richness >= 1 => (quad.size, quad.layer) = (quad.size * 9.0, -1),
                    2 if richness >= 2 => quad.rotation = f32::from(rng.i8(-4..5)) * std::f32::consts::FRAC_PI_2,
                    // Texel for pixel, which the host's binner and its shader treat apart.
                    3..7 => {
                        (quad.size, quad.position) = (quad.source.extent().as_vec2(), quad.position.round());
                        (quad.rotation, quad.origin, quad.transposed) = (0.0, Vec2::ZERO, false);
                    }
                    _ => {}
                }
            }
            let turned = Camera { zoom: 0.7 + rng.f32(), rotation: rng.f32(), ..Camera::centered_on(area / 2.0) };
            let camera = if seed % 3 == 0 { turned } else { Camera::default() };
            let background = if seed % 5 == 0 { Color::TRANSPARENT } else { Color::hex(0x204060) };
            let mut scene = Scene::new(background);
            scene.set_camera(camera);
            scene.extend(quads.iter().map(Quad::sprite));

            let picture = gpu.draw(&canvas, &scene)?;
            assert_eq!(commands(gpu), (false, true));
            assert!(check(&picture, background, camera, &quads, &format!("seed {seed}")) > 0.6);
            assert!(gpu.draw(&plain, &scene)?.colors == picture.colors, "seed {seed}: ids changed the colours");
        }
        Ok(())
    });
}

#[test]
fn boxes_clips_and_odd_sources_look_as_they_do_when_rasterised() {
    with_each_binner(|gpu| {
        let (canvas, mut rng) = (gpu.canvas(150, 90)?, Rng::with_seed(3));
        let stripes = Bitmap::from_fn(Extent::new(8, 8), |x, y| [x as u8 * 30, y as u8 * 30, 0, 255]);
        let stripes = gpu.painter.add_texture_with(&stripes, &TextureDesc::NEAREST)?;
        let mut scene = Scene::new(None);
        for id in 0..12 {
            let (size, at) = (vec2(rng.f32(), rng.f32()) * 100.0, vec2(rng.f32(), rng.f32()) * 100.0 - 10.0);
            let shape = Sprite::rounded_box(size, rng.f32() * 20.0, [0.0, 3.0, 25.0][id % 3]).at(at).pick_through();
            scene.sprite(shape.rotation((id % 2) as f32).tint([rng.u8(..), 200, rng.u8(..), [255, 150][id / 6]]));
        }
        scene.with_viewport(Rect::new(101, 3, 30, 21), |scene| {
            scene.sprite(Sprite::new(&stripes).at([-3.0, -2.0]).flip(true, true).id(1));
            scene.sprite(Sprite::new(&stripes).source(Rect::new(5, 2, 20, 30)).at([9.0, 0.0]).id(2));
        });
        scene.sprite(Sprite::new(&stripes).source(Rect::new(50, 3, 0, 2)).size([6.0, 6.0]).id(3));
        let mut pictures = Vec::new();
        gpu.on_each_path(|gpu| {
            let mut under = Scene::new(Color::hex(0x803020));
            under.sprite(Sprite::new(&stripes).size([144.0, 48.0]).id(9));
            gpu.draw(&canvas, &under)?;
            gpu.draw(&canvas, &scene).map(|picture| pictures.push(picture))
        })?;
        assert_alike(&pictures[1], &pictures[0], 4);
        assert_eq!([(101, 3), (115, 20), (2, 2), (90, 2)].map(|(x, y)| pictures[1].id(x, y)), [1, 2, 3, 9]);
        Ok(())
    });
}

#[test]
fn a_grid_has_no_gaps_and_no_overlaps_far_from_the_origin() {
    with_each_binner(|gpu| {
        let (veil, canvas, mut rng) =
            (gpu.solid(16, 16, [255, 255, 255, 100])?, gpu.canvas(90, 70)?, Rng::with_seed(5));
        for round in 0..24 {
            let middle = Vec2::splat([0.0, 640_000.0][round % 2]);
            let position = middle + if round < 6 { Vec2::splat(0.5) } else { vec2(rng.f32(), rng.f32()) * 16.0 };
            let rotation = [0.0, std::f32::consts::FRAC_PI_2, rng.f32() * 6.0][round % 3];
            let mut scene = Scene::new(Color::BLACK);
            let zoom = if round < 12 { 1.0 } else { 0.7 + rng.f32() * 2.0 };
            scene.set_camera(Camera { zoom, rotation, ..Camera::centered_on(position) });
            let cell = |i: i32| middle + vec2((i % 16 - 8) as f32, (i / 16 - 8) as f32) * 16.0;
            scene.extend((0..256).map(|i| Sprite::new(&veil).at(cell(i))));
            let reds: Vec<u8> = gpu.draw(&canvas, &scene)?.colors.iter().map(|color| color[0]).collect();
            assert!(!reds.contains(&0), "a gap in round {round}");
            // Slanting neighbours overlap by a thousandth of a pixel, which now and then holds a pixel's centre.
            let twice = reds.iter().filter(|&&red| red != 100).count();
            assert!(twice <= if round % 3 == 2 { 3 } else { 0 }, "{twice} overlaps in round {round}");
        }
        Ok(())
    });
}

#[test]
fn a_sprite_a_hair_past_a_pixel_centre_starts_on_the_next_pixel() {
    with_each_binner(|gpu| {
        let pair = gpu.painter.add_texture_with(&bitmap(2, &[RED, GREEN]), &TextureDesc::NEAREST)?;
        for (x, wanted) in [(0.499, [RED, GREEN, BLACK]), (0.5, [RED, GREEN, BLACK]), (0.501, [BLACK, RED, GREEN])] {
            let mut scene = Scene::new(Color::BLACK);
            scene.sprite(Sprite::new(&pair).at([x, 0.0]));
            assert_eq!(gpu.draw(&gpu.canvas(3, 1)?, &scene)?.colors, wanted, "at {x}");
        }
        Ok(())
    });
}

#[test]
fn a_million_sprites_on_one_pixel_all_count() {
    with_each_binner(|gpu| {
        let (white, canvas) = (gpu.solid(1, 1, WHITE)?, gpu.canvas(4, 4)?);
        let mut scene = Scene::new(Color::BLACK);
        let dot = Sprite::new(&white).at([1.0, 2.0]);
        scene.sprite(dot.tint(BLUE).id(7));
        // Two hundred of them add a level of red each, and the rest add nothing, nor hide anything.
        let glow = |i: u32| dot.tint([if i.is_multiple_of(5000) { 255 } else { 0 }, 0, 0, 1]).blend(BlendMode::Add);
        scene.extend((0..1_000_000).map(glow));
        let picture = gpu.draw(&canvas, &scene)?;
        assert_eq!((picture.color(1, 2), picture.id(1, 2), picture.color(2, 2)), ([200, 0, 255, 255], 7, BLACK));
        assert!(gpu.device.memory_in_use() < 200 << 20);
        Ok(())
    });
}

#[test]
fn what_the_compositor_cannot_do_is_rasterised_in_order() {
    with_each_binner(|gpu| {
        let (red, wide, canvas) = (gpu.solid(1, 1, RED)?, gpu.solid(2100, 1, GREEN)?, gpu.canvas(7, 1)?);
        let repeating = TextureDesc { wrap: Wrap::Repeat, ..TextureDesc::default() };
        let blue = gpu.painter.add_texture_with(&Bitmap::from_fn(Extent::new(4, 4), |_, _| BLUE), &repeating)?;
        let white = Sprite::triangle([vec2(0.0, -9.0), vec2(0.0, 9.0), vec2(90.0, 0.0)], [Color::WHITE; 3]);
        let [red, wide, blue] = [red, wide, blue].map(|texture| Sprite::new(&texture).size([9.0, 1.0]));
        let mut scene = Scene::new(Color::BLACK);
        let sprites = [red, white, red, wide, blue, red.depth(0.5), wide];
        scene.extend((0..).zip(sprites).map(|(x, sprite)| sprite.at([x as f32, 0.0]).id(x)));
        let picture = gpu.draw(&canvas, &scene)?;
        assert_eq!((picture.colors, picture.ids), (vec![RED, WHITE, RED, GREEN, BLUE, RED, GREEN], (0..7).collect()));
        assert_eq!(commands(gpu), (true, true));
        Ok(())
    });
}

#[test]
fn half_float_targets_keep_light_above_white() {
    with_each_binner(|gpu| {
        let grey = gpu.solid(1, 1, [188, 188, 188, 255])?;
        let mut scene = Scene::new(Color::BLACK);
        scene.extend([Sprite::new(&grey).blend(BlendMode::Add); 4]);
        scene.sprite(Sprite::new(&grey).tint([0, 0, 0, 51]));
        for (linear_light, ids, wanted) in [(false, true, 0.7373 * 3.2), (true, false, 0.5029 * 3.2)] {
            let desc =
                CanvasDesc { format: Format::Rgba16Float, linear_light, ids, ..CanvasDesc::new(Extent::new(1, 1)) };
            let canvas = Canvas::new(&gpu.device, &desc)?;
            let mut frame = gpu.queue.begin_frame()?;
            gpu.painter.draw(&mut frame, &canvas, &scene)?;
            let pixels = frame.read_image(canvas.color())?;
            frame.submit()?;
            assert!((pixels.floats()?[0][0] - wanted).abs() < 0.004, "{:?} is not {wanted}", pixels.floats());
            assert_eq!(commands(gpu), (false, true));
        }
        Ok(())
    });
}

#[test]
fn a_texture_that_changes_stops_hiding_what_is_behind_it() {
    with_each_binner(|gpu| {
        let (back, front, canvas) = (gpu.solid(16, 16, RED)?, gpu.solid(16, 16, BLUE)?, gpu.canvas(16, 16)?);
        let mut scene = Scene::new(Color::BLACK);
        scene.extend([Sprite::new(&back).id(1), Sprite::new(&front).id(2)]);
        assert_eq!(gpu.draw(&canvas, &scene)?.colors, [BLUE; 256]);
        gpu.painter.update_texture(&front, [3, 9], &bitmap(2, &[[0; 4], GREEN]))?;
        gpu.painter.draw(&mut gpu.queue.begin_frame()?, &canvas, &scene)?;
        for grown in [false, true] {
            let picture = gpu.draw(&canvas, &scene)?;
            assert_eq!(
                [2, 3, 4].map(|x| (picture.color(x, 9), picture.id(x, 9))),
                [(BLUE, 2), (RED, 1), (GREEN, 2)],
                "{grown}"
            );
            gpu.solid(300, 300, WHITE)?;
        }
        gpu.painter.remove_texture(&front)?;
        assert_eq!(gpu.draw(&canvas, &scene)?.colors, [RED; 256]);
        Ok(())
    });
}

#[test]
fn the_automatic_choice_ignores_positions_and_ids() {
    with_each_binner(|gpu| {
        gpu.painter.set_path(DrawPath::Auto);
        let (texture, with_ids) = (gpu.solid(24, 24, RED)?, gpu.canvas(64, 64)?);
        let plain = Canvas::new(&gpu.device, &CanvasDesc::new(with_ids.extent()))?;
        for (count, wanted) in [(3, (true, false)), (20_000, (false, true))] {
            for (spread, canvas) in [(0.001, &plain), (0.001, &with_ids), (30.0, &plain)] {
                let mut scene = Scene::new(Color::BLACK);
                scene.extend((0..count).map(|i| Sprite::new(&texture).at([i as f32 * spread, 0.0])));
                gpu.draw(canvas, &scene)?;
                assert_eq!(commands(gpu), wanted, "{count} sprites, {spread} apart");
            }
        }
        Ok(())
    });
}
