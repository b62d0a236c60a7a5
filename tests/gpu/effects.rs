//! The built-in effects, and chains of them.

use ashglow::draw::effects::*;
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
        for radius in [0.01, 1.0, 2.5, 6.0, 6.4, 9.0, 13.2, 16.0, 27.0, 50.0] {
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
fn every_effect_converts_between_stored_values_and_linear_light() {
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
