//! The built-in effects, and chains of them.

use ashglow::draw::effects::*;
use ashglow::draw::{Path, Scene, Sprite};
use ashglow::glam::{Vec2, vec2};
use ashglow::gpu::*;
use ashglow::{Bitmap, Color, Extent, Misuse, Rect, Result};

use crate::support::*;

type Pixel = [f32; 4];

fn floats(gpu: &Gpu, width: u32, pixels: &[Pixel]) -> Result<Image> {
    let extent = Extent::new(width, pixels.len() as u32 / width);
    Image::with_data(&gpu.device, &ImageDesc::new("source", extent, Format::Rgba32Float), pixels)
}

fn grey(value: f32) -> Pixel {
    [value, value, value, 1.0]
}

/// Applies `effects` in a frame of their own, into floats of the source's size.
fn run(gpu: &mut Gpu, chain: &mut Chain, effects: &[&dyn Effect], source: &Image) -> Result<Vec<Pixel>> {
    let target = Image::new(&gpu.device, &ImageDesc { label: "target", format: Format::Rgba32Float, ..source.desc() })?;
    gpu.frame(|frame| chain.apply(frame, effects, source, &target))?;
    gpu.read(&target)
}

fn bytes(gpu: &mut Gpu, effects: &[&dyn Effect], pixels: &Bitmap) -> Result<Vec<[u8; 4]>> {
    let image = Image::from_bitmap(&gpu.device, "picture", pixels)?;
    gpu.frame(|frame| Chain::new().apply(frame, effects, &image, &image))?;
    gpu.read(&image)
}

#[test]
fn trails_and_fades_reach_true_zero() {
    with_gpu(|gpu| {
        let (white, black, mut chain) = (floats(gpu, 1, &[[1.0; 4]])?, floats(gpu, 1, &[[0.0; 4]])?, Chain::new());
        let (half_life, target) = (-1.0 / 0.975_f32.log2(), gpu.image("target", 1, 1, Format::Rgba32Float)?);
        let (lighten, mut behind, fade) = (Trails::new(half_life), Trails::new(half_life), Fade::new(half_life));
        behind.mode = TrailMode::Behind;
        for effect in [&lighten.after(1.0) as &dyn Effect, &behind.after(1.0), &fade.after(1.0)] {
            assert_eq!(run(gpu, &mut chain, &[effect], &white)?, [[1.0; 4]], "the first frame");
            assert!((run(gpu, &mut chain, &[effect], &black)?[0][0] - 0.975).abs() < 1e-5);
            gpu.frame(|frame| (1..600).try_for_each(|_| chain.apply(frame, &[effect], &black, &target)))?;
            assert_eq!(gpu.read::<Pixel>(&target)?, [[0.0; 4]]);
        }
        Ok(())
    });
}

#[test]
fn trails_do_not_depend_on_the_frame_rate() {
    with_gpu(|gpu| {
        let glass = [0.25, 0.0, 0.0, 0.5];
        let (first, then) = (floats(gpu, 2, &[[1.0; 4], glass])?, floats(gpu, 2, &[[0.0; 4], glass])?);
        let (target, mut chain) = (gpu.image("target", 2, 1, Format::Rgba32Float)?, Chain::new());
        for rate in [4, 60, 1000] {
            let mut trails = Trails::new(10.0);
            trails.mode = TrailMode::Behind;
            let effect = trails.after(1.0 / rate as f32);
            run(gpu, &mut chain, &[&effect], &first)?;
            gpu.frame(|frame| (0..rate / 4).try_for_each(|_| chain.apply(frame, &[&effect], &then, &target)))?;
            let pixels = gpu.read::<Pixel>(&target)?;
            assert!((pixels[0][0] - 0.5_f32.powf(0.025)).abs() < 1e-4, "{pixels:?} at {rate}");
            assert_eq!(pixels[1], glass);
        }
        Ok(())
    });
}

#[test]
fn trails_survive_a_resize_and_a_dropped_frame_and_forget_when_told() {
    with_gpu(|gpu| {
        let (white, black) = (floats(gpu, 1, &[grey(1.0)])?, floats(gpu, 2, &[grey(0.0); 2])?);
        let (trails, mut chain) = (Trails::new(1.0), Chain::new());
        run(gpu, &mut chain, &[&trails.after(1.0)], &white)?;
        let mut frame = gpu.queue.begin_frame()?;
        chain.apply(&mut frame, &[&trails.after(1.0)], &black, &black)?;
        trails.clear(&frame);
        drop(frame);
        assert_eq!(run(gpu, &mut chain, &[&trails.after(1.0)], &black)?, [grey(0.5); 2]);
        gpu.frame(|frame| {
            trails.clear(frame);
            Ok(())
        })?;
        assert_eq!(run(gpu, &mut chain, &[&trails.after(1.0)], &black)?, [grey(0.0); 2]);
        Ok(())
    });
}

#[test]
fn a_frame_blend_weighs_the_last_frames() {
    with_gpu(|gpu| {
        let (mut blend, mut chain) = (FrameBlend::new([4.0, 3.0, 1.0]), Chain::new());
        for (value, wanted) in [(8.0, 8.0), (16.0, 12.0), (0.0, 7.0), (0.0, 2.0), (0.0, 0.0)] {
            let source = floats(gpu, 1, &[grey(value)])?;
            assert_eq!(run(gpu, &mut chain, &[&blend], &source)?, [grey(wanted)]);
        }
        let source = floats(gpu, 1, &[grey(16.0)])?;
        blend.weights = vec![1.0; 16];
        assert_eq!(run(gpu, &mut chain, &[&blend], &source)?, [grey(1.0)]);
        for weights in [vec![], vec![0.0], vec![1.0; 17], vec![f32::NAN]] {
            assert_misuse(run(gpu, &mut chain, &[&FrameBlend::new(weights)], &source), Misuse::Value, &["FrameBlend"]);
        }
        Ok(())
    });
}

/// An exact Gaussian along the rows, with the result transposed.
fn blur_rows(values: &[f32], width: usize, sigma: f32) -> Vec<f32> {
    let reach = (sigma * 4.0).ceil() as isize;
    let weights: Vec<f32> = (-reach..=reach).map(|at| (-0.5 * (at as f32 / sigma).powi(2)).exp()).collect();
    let total: f32 = weights.iter().sum();
    let mut result = Vec::new();
    for x in 0..width as isize {
        for row in values.chunks(width) {
            let texels = (x - reach..).map(|at| row[at.clamp(0, width as isize - 1) as usize]);
            result.push(texels.zip(&weights).map(|(texel, weight)| texel * weight).sum::<f32>() / total);
        }
    }
    result
}

#[test]
fn a_blur_of_any_radius_is_close_to_a_true_gaussian() {
    with_gpu(|gpu| {
        let (width, height, mut rng) = (151, 133, fastrand::Rng::with_seed(5));
        let paint = |index: usize| match (index % width, index / width) {
            (53..75, 50..83) => 1.0,
            (75..99, 57..80) => f32::from(rng.bool()),
            _ => 0.0,
        };
        let values: Vec<f32> = (0..width * height).map(paint).collect();
        let source = floats(gpu, width as u32, &values.iter().map(|&value| grey(value)).collect::<Vec<_>>())?;
        let mut chain = Chain::new();
        for radius in [0.01, 1.0, 2.5, 6.0, 6.4, 7.01, 9.0, 10.0, 13.2, 16.0, 27.0, 50.0] {
            let wanted = blur_rows(&blur_rows(&values, width, radius / 3.0), height, radius / 3.0);
            let got = run(gpu, &mut chain, &[&Blur { radius }], &source)?;
            let worst = got.iter().zip(wanted).map(|(got, wanted)| (got[0] - wanted).abs()).fold(0.0, f32::max);
            assert!(worst * 255.0 < 3.0, "radius {radius} is off by {} levels", worst * 255.0);
        }
        // Stretching takes the paired samples that a GPU always takes. Every third row lies on one of the source.
        let tall = gpu.image("tall", width as u32, height as u32 * 3, Format::Rgba32Float)?;
        gpu.frame(|frame| chain.apply(frame, &[&Blur { radius: 5.0 }], &source, &tall))?;
        let (got, wanted) = (gpu.read::<Pixel>(&tall)?, run(gpu, &mut chain, &[&Blur { radius: 5.0 }], &source)?);
        let rows = got.chunks(width).skip(1).step_by(3).flatten();
        assert!(rows.zip(wanted).all(|(got, wanted)| (got[0] - wanted[0]).abs() * 255.0 < 3.0));

        let flat = floats(gpu, 5, &[grey(0.5); 15])?;
        for radius in [0.0, 1e3, f32::MAX] {
            let got = run(gpu, &mut chain, &[&Blur { radius }], &flat)?;
            assert!(got.iter().all(|pixel| (pixel[0] - 0.5).abs() < 4e-3), "radius {radius}: {got:?}");
        }
        assert_misuse(run(gpu, &mut chain, &[&Blur { radius: -1.0 }], &flat), Misuse::Value, &["Blur::radius"]);
        Ok(())
    });
}

/// Sizes whose halves are odd and even at different depths.
const SIZES: [[usize; 2]; 5] = [[201, 133], [64, 48], [70, 51], [35, 98], [1, 6]];

fn greys(gpu: &Gpu, width: usize, values: &[f32]) -> Result<Image> {
    floats(gpu, width as u32, &values.iter().map(|&value| grey(value)).collect::<Vec<_>>())
}

#[test]
fn a_blur_repeats_the_very_edge_on_every_side() {
    with_gpu(|gpu| {
        let mut chain = Chain::new();
        for [width, height] in SIZES {
            let on_edge = |at: usize| [0, width - 1].contains(&(at % width)) || [0, height - 1].contains(&(at / width));
            let values: Vec<f32> = (0..width * height).map(|at| f32::from(on_edge(at))).collect();
            let source = greys(gpu, width, &values)?;
            for radius in [4.0, 6.3, 7.01, 8.0, 10.0, 13.0, 14.0, 60.0, 150.0] {
                let wanted = blur_rows(&blur_rows(&values, width, radius / 3.0), height, radius / 3.0);
                let got = run(gpu, &mut chain, &[&Blur { radius }], &source)?;
                let worst = got.iter().zip(wanted).map(|(got, wanted)| (got[0] - wanted).abs()).fold(0.0, f32::max);
                assert!(worst * 255.0 < 3.0, "{width}x{height}, radius {radius}: {} levels off", worst * 255.0);
            }
        }
        Ok(())
    });
}

#[test]
fn a_mirrored_picture_gives_a_mirrored_blur_and_bloom() {
    with_gpu(|gpu| {
        let mut chain = Chain::new();
        let mut random = fastrand::Rng::with_seed(7);
        for [width, height] in SIZES {
            let mut values: Vec<f32> = (0..width * height).map(|_| random.f32().powi(8)).collect();
            values[..width].fill(1.0);
            values.iter_mut().step_by(width).for_each(|value| *value = 1.0);
            let source = greys(gpu, width, &values)?;
            // Reversing the pixels mirrors both axes.
            values.reverse();
            let mirrored = greys(gpu, width, &values)?;
            for radius in [3.0, 7.0, 20.0, 60.0, 500.0] {
                let bloom = Bloom { radius, strength: 2.0, ..Bloom::default() };
                for (name, effect) in [("blur", &Blur { radius } as &dyn Effect), ("bloom", &bloom)] {
                    let one = run(gpu, &mut chain, &[effect], &source)?;
                    let other = run(gpu, &mut chain, &[effect], &mirrored)?;
                    let worst =
                        one.iter().zip(other.iter().rev()).map(|(a, b)| (a[0] - b[0]).abs()).fold(0.0, f32::max);
                    assert!(worst * 255.0 < 0.5, "{name} of {radius} on {width}x{height}: {} levels", worst * 255.0);
                }
            }
        }
        Ok(())
    });
}

/// The red light that the default bloom adds to each pixel of `picture`.
fn glow(gpu: &mut Gpu, chain: &mut Chain, picture: &Image) -> Result<Vec<f32>> {
    let desc = ImageDesc { linear_light: true, ..ImageDesc::new("light", picture.extent(), Format::Rgba32Float) };
    let target = Image::new(&gpu.device, &desc)?;
    let mut light = |strength: f32| {
        let bloom = Bloom { strength, tone_map: ToneMap::None, ..Bloom::default() };
        gpu.frame(|frame| chain.apply(frame, &[&bloom], picture, &target))?;
        gpu.read::<Pixel>(&target)
    };
    let [with, without] = [light(Bloom::default().strength)?, light(0.0)?];
    Ok(with.iter().zip(without).map(|(with, without)| with[0] - without[0]).collect())
}

#[test]
fn a_thin_bright_thing_keeps_its_glow_as_it_moves() {
    type Thing = fn(&mut Scene, Vec2, Color);
    const DIAGONAL: [Vec2; 2] = [Vec2::splat(-20.0), Vec2::splat(20.0)];
    let things: [(&str, Thing); 8] = [
        ("upright", |scene, at, tint| scene.sprite(Sprite::rectangle([1.0, 41.0]).centered().at(at).tint(tint))),
        ("level", |scene, at, tint| scene.sprite(Sprite::rectangle([41.0, 1.0]).centered().at(at).tint(tint))),
        ("wider", |scene, at, tint| scene.sprite(Sprite::rectangle([1.5, 41.0]).centered().at(at).tint(tint))),
        ("double", |scene, at, tint| scene.sprite(Sprite::rectangle([41.0, 2.0]).centered().at(at).tint(tint))),
        ("slanting", |scene, at, tint| {
            scene.sprite(Sprite::line(at - vec2(9.0, 18.0), at + vec2(9.0, 18.0), 1.0).tint(tint))
        }),
        ("diagonal", |scene, at, tint| scene.path(Path::line(&DIAGONAL, 1.0).at(at).tint(tint))),
        ("point", |scene, at, tint| scene.path(Path::polygon(&square(1.0)).at(at).tint(tint))),
        ("spot", |scene, at, tint| scene.path(Path::polygon(&square(2.0)).at(at).tint(tint))),
    ];
    with_gpu(|gpu| {
        let mut chain = Chain::new();
        for (side, background, tint) in
            [(64, Color::BLACK, Color::WHITE), (65, Color::hex(0x102070), Color::hex(0xffc000))]
        {
            let canvas = gpu.canvas(side, side)?;
            for (name, add) in things {
                let mut glows = Vec::new();
                for [x, y] in [[0, 0], [1, 0], [2, 0], [0, 1], [0, 2], [2, 2], [4, 4], [5, 6], [6, 4], [6, 6]] {
                    let mut scene = Scene::new(background);
                    add(&mut scene, Vec2::splat(30.5) + vec2(x as f32, y as f32) / 4.0, tint);
                    gpu.draw(&canvas, &scene)?;
                    let glow = glow(gpu, &mut chain, canvas.color())?;
                    let [column, row] = [x, y].map(|quarters| 30 + quarters / 4);
                    let is_level = name == "level" || name == "double";
                    let aside = if is_level { (row + 8) * side + column } else { row * side + column + 8 };
                    glows.push([glow.iter().sum::<f32>(), glow[aside as usize]]);
                }
                for (index, what) in ["in all", "8 pixels away"].into_iter().enumerate() {
                    let least = glows.iter().map(|glow| glow[index]).fold(f32::INFINITY, f32::min);
                    let most = glows.iter().map(|glow| glow[index]).fold(0.0, f32::max);
                    assert!(most > 0.0 && least >= 0.6 * most, "{name} on {side}: {least} to {most} {what}");
                }
            }
        }
        Ok(())
    });
}

fn square(side: f32) -> [Vec2; 4] {
    [vec2(-0.5, -0.5), vec2(0.5, -0.5), vec2(0.5, 0.5), vec2(-0.5, 0.5)].map(|corner| corner * side)
}

#[test]
fn a_thin_line_of_linear_light_keeps_its_glow_as_it_moves() {
    with_gpu(|gpu| {
        let desc = ImageDesc { linear_light: true, ..ImageDesc::new("hdr", Extent::new(64, 4), Format::Rgba32Float) };
        let mut chain = Chain::new();
        for light in [0.8, 1.0, 2.0, 3.0, 20.0] {
            let mut glow_at = |shift: f32| {
                let mut row = [grey(0.0); 64];
                row[31] = grey(light * (1.0 - shift));
                row[32] = grey(light * shift);
                let picture = Image::with_data(&gpu.device, &desc, &row.repeat(4))?;
                glow(gpu, &mut chain, &picture).map(|glow| glow[23])
            };
            let [whole, halved] = [glow_at(0.0)?, glow_at(0.5)?];
            assert!(whole > 0.0 && halved >= 0.6 * whole, "{light}: {whole}, then {halved}");
        }
        Ok(())
    });
}

#[test]
fn dim_areas_edges_and_lines_do_not_glow() {
    with_gpu(|gpu| {
        let is_lit = |x: u32, y: u32| (x > 40 && y > 20) || x == 5 || (10..13).contains(&x) || (y < 18 && x == y + 18);
        let art = Bitmap::from_fn(Extent::new(64, 48), |x, y| if is_lit(x, y) { [140, 140, 140, 255] } else { BLACK });
        let picture = Image::from_bitmap(&gpu.device, "art", &art)?;
        assert!(glow(gpu, &mut Chain::new(), &picture)?.iter().all(|&light| light == 0.0));
        Ok(())
    });
}

#[test]
fn one_bad_pixel_does_not_blacken_bloom() {
    with_gpu(|gpu| {
        let (mut pixels, bad) = (vec![grey(0.5); 48 * 48], [500, 1500, 2000]);
        for (at, value) in bad.into_iter().zip([f32::NAN, f32::INFINITY, f32::NEG_INFINITY]) {
            pixels[at] = grey(value);
        }
        let source = floats(gpu, 48, &pixels)?;
        for threshold in [0.0, Bloom::default().threshold] {
            let got = run(gpu, &mut Chain::new(), &[&Bloom { threshold, ..Bloom::default() }], &source)?;
            for (at, pixel) in got.iter().enumerate() {
                assert!(pixel.iter().all(|value| value.is_finite()), "{pixel:?} at {at}");
                assert!(bad.contains(&at) || (0.49..0.7).contains(&pixel[0]), "{pixel:?} at {at}");
            }
        }
        Ok(())
    });
}

#[test]
fn bloom_spreads_the_light_above_its_threshold_evenly() {
    with_gpu(|gpu| {
        let (side, mut pixels) = (127, vec![grey(0.0); 127 * 127]);
        pixels[61 * side + 66] = grey(1001.0);
        let desc =
            ImageDesc { linear_light: true, ..ImageDesc::new("hdr", Extent::new(127, 127), Format::Rgba32Float) };
        let source = Image::with_data(&gpu.device, &desc, &pixels)?;
        let bloom = Bloom { threshold: 1.0, strength: 0.5, radius: 40.0, exposure: 1.0, tone_map: ToneMap::None };
        let got = run(gpu, &mut Chain::new(), &[&bloom], &source)?;
        let glow = || got.iter().zip(&pixels).map(|(got, before)| got[0] - before[0]).enumerate();
        let total: f32 = glow().map(|(_, light)| light).sum();
        assert!((total - 500.0).abs() < 5.0, "{total}");
        let middle = |axis: fn(usize) -> usize| glow().map(|(at, light)| axis(at) as f32 * light / total).sum::<f32>();
        assert!((middle(|at| at % 127) - 66.0).abs() < 0.6 && (middle(|at| at / 127) - 61.0).abs() < 0.6);
        let outwards: Vec<f32> = (68..110).map(|x| got[61 * side + x][0]).collect();
        assert!(outwards.is_sorted_by(|near, far| near >= far) && outwards[25] > 0.0, "{outwards:?}");

        for tone_map in [ToneMap::Soft, ToneMap::Filmic, ToneMap::Reinhard] {
            let got = run(gpu, &mut Chain::new(), &[&Bloom { tone_map, ..bloom }], &source)?;
            assert!((0.99..=1.0).contains(&got[61 * side + 66][0]) && got[0][0] < 1e-3, "{tone_map:?}");
        }
        Ok(())
    });
}

#[test]
fn bloom_leaves_dim_art_as_it_is() {
    with_gpu(|gpu| {
        let art = Bitmap::from_fn(Extent::new(140, 3), |x, y| [x as u8, 139 - x as u8, 0, [255, 128, 0][y as usize]]);
        assert_eq!(bytes(gpu, &[&Bloom::default()], &art)?, art.premultiplied().collect::<Vec<_>>());
        let ramp = Bitmap::from_fn(Extent::new(256, 8), |x, _| [x as u8, 255 - x as u8, 0, 255]);
        let idle = Bloom { strength: 0.0, tone_map: ToneMap::None, ..Bloom::default() };
        assert_eq!(bytes(gpu, &[&idle], &ramp)?, ramp.pixels());
        Ok(())
    });
}

#[test]
fn colour_matrices_work_on_straight_alpha_and_in_order() {
    with_gpu(|gpu| {
        let art = bitmap(3, &[[10, 200, 255, 255], [255, 0, 0, 128], [0; 4]]);
        assert_eq!(bytes(gpu, &[&ColorMatrix::INVERT], &art)?, [[245, 55, 0, 255], [0, 128, 128, 128], [0; 4]]);
        assert_eq!(bytes(gpu, &[&ColorMatrix::GREY], &art)?, [[164, 164, 164, 255], [27, 27, 27, 128], [0; 4]]);
        let red = ColorMatrix::tint(Color::rgb(1.0, 0.0, 0.0));
        let chained = bytes(gpu, &[&red, &ColorMatrix::saturation(1.0), &ColorMatrix::INVERT], &art)?;
        assert_eq!(chained[0], [245, 255, 255, 255]);
        assert_eq!(bytes(gpu, &[&red.then(ColorMatrix::INVERT)], &art)?, chained);
        Ok(())
    });
}

#[test]
fn every_effect_converts_between_srgb_encoded_values_and_linear_light() {
    with_gpu(|gpu| {
        let stored = Image::from_bitmap(&gpu.device, "grey", &bitmap(4, &[[128, 128, 128, 255]; 16]))?;
        let (linear, back) = (gpu.image("srgb", 4, 4, Format::Rgba8Srgb)?, gpu.image("back", 8, 8, Format::Rgba8)?);
        let (trails, blend, mut chain) = (Trails::new(1.0), FrameBlend::new([1.0; 2]), Chain::new());
        let (narrow, wide) = (Blur { radius: 2.0 }, Blur { radius: 20.0 });
        let all: [&dyn Effect; 7] =
            [&narrow, &wide, &Bloom::default(), &ColorMatrix::GREY, &Upscale::default(), &trails.after(0.1), &blend];
        for effects in all.chunks(1).chain([&all[..], &[]]) {
            gpu.frame(|frame| chain.apply(frame, effects, &stored, &linear))?;
            gpu.frame(|frame| chain.apply(frame, effects, &linear, &back))?;
            assert_near(gpu.read(&linear)?[5], [128, 128, 128, 255], 1);
            assert_near(gpu.read(&back)?[9], [128, 128, 128, 255], 1);
        }
        Ok(())
    });
}

#[test]
fn upscaling_makes_equal_squares_in_a_border() {
    with_gpu(|gpu| {
        let art = Image::from_bitmap(&gpu.device, "art", &bitmap(2, &[RED, GREEN, BLUE, WHITE]))?;
        let target = gpu.image("target", 11, 7, Format::Rgba8)?;
        gpu.frame(|frame| Chain::new().apply(frame, &[&Upscale::default(), &ColorMatrix::IDENTITY], &art, &target))?;
        let wanted = Bitmap::from_fn(target.extent(), |x, y| match (x, y) {
            (2..8, 0..6) => [RED, GREEN, BLUE, WHITE][((x - 2) / 3 + y / 3 * 2) as usize],
            _ => BLACK,
        });
        assert_eq!(gpu.read::<[u8; 4]>(&target)?, wanted.pixels());
        assert_eq!(Upscale::placement(Extent::new(320, 180), Extent::new(160, 100)), Rect::new(0, 5, 160, 90));
        Ok(())
    });
}

#[test]
fn a_chain_reuses_its_images_and_frees_those_of_an_old_size() {
    with_gpu(|gpu| {
        let mut chain = Chain::new();
        let mut memory_after = |side: u32, copies: usize| {
            let (image, bloom) = (gpu.image("picture", side, side, Format::Rgba8)?, Bloom::default());
            for _ in 0..4 {
                gpu.frame(|frame| chain.apply(frame, &vec![&bloom as &dyn Effect; copies], &image, &image))?;
            }
            gpu.queue.wait_idle()?;
            Ok::<_, ashglow::Error>(gpu.device.memory_in_use())
        };
        let steady = memory_after(32, 3)?;
        assert!(memory_after(128, 3)? > steady);
        assert_eq!(memory_after(32, 6)?, steady);
        Ok(())
    });
}

#[test]
fn a_large_picture_of_halves_reads_back_as_one_of_floats_does() {
    with_gpu(|gpu| {
        let paint = |x: u32, y: u32| [x as u8, y as u8, (x * y) as u8, if x.is_multiple_of(3) { y as u8 } else { 255 }];
        let art = Image::from_bitmap(&gpu.device, "art", &Bitmap::from_fn(Extent::new(300, 256), paint))?;
        for linear_light in [false, true] {
            let image = |format| Image::new(&gpu.device, &ImageDesc { format, linear_light, ..art.desc() });
            let (halves, floats) = (image(Format::Rgba16Float)?, image(Format::Rgba32Float)?);
            let (quick, plain) = gpu.frame(|frame| {
                Chain::new().apply(frame, &[], &art, &halves)?;
                frame.blit_image(&halves, &floats)?;
                Ok((frame.read_image(&halves)?, frame.read_image(&floats)?))
            })?;
            assert_eq!(quick.bitmap()?, plain.bitmap()?);
        }
        Ok(())
    });
}
