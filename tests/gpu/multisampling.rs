//! Multisampled targets, both where the device multisamples ids and where they are drawn apart.

use std::collections::BTreeSet;

use ashglow::draw::*;
use ashglow::gpu::*;
use ashglow::{Color, Error, Extent, Misuse, Rect, Result};

use crate::support::*;

/// Runs `test` for each sample count above one that the device has, with and without multisampled integers.
fn with_each_way(test: impl Fn(&mut Gpu, u32) -> Result<()>) {
    for without_integer_samples in [false, true] {
        with_restricted_gpu(Restrictions { without_integer_samples, ..restrictions() }, |gpu| {
            let support = *gpu.device.adapter().support(Format::Rgba8);
            assert!(support.has_samples(4));
            support.samples().filter(|samples| (2..=8).contains(samples)).try_for_each(|samples| test(gpu, samples))
        });
    }
}

fn canvas(gpu: &Gpu, side: u32, samples: u32) -> Result<Canvas> {
    let desc = CanvasDesc { ids: true, depth_stencil: true, samples, ..CanvasDesc::new(Extent::new(side, side)) };
    Canvas::new(&gpu.device, &desc)
}

#[test]
fn edges_are_smoothed_but_ids_never_are() {
    with_each_way(|gpu, samples| {
        let (red, blue, canvas) = (gpu.solid(1, 1, RED)?, gpu.solid(1, 1, BLUE)?, canvas(gpu, 32, samples)?);
        for (under, over) in [(10, 30), (0, 16_777_217), (i32::MAX, -2)] {
            let mut scene = Scene::new(Color::BLACK);
            scene.sprite(Sprite::new(&red).size([32.0; 2]).id(under));
            scene.sprite(Sprite::new(&blue).size([18.0; 2]).centered().at([16.0; 2]).rotation(0.3).id(over));
            let picture = gpu.draw(&canvas, &scene)?;
            assert_eq!(BTreeSet::from_iter(picture.ids.iter().copied()), [under, over].into());
            assert!(picture.colors.iter().filter(|color| ![RED, BLUE].contains(color)).count() > 30);
            for (color, id) in picture.colors.iter().zip(picture.ids) {
                assert!(color[if id == under { 0 } else { 2 }] > 0, "id {id} where the colour is {color:?}");
            }
        }
        Ok(())
    });
}

#[test]
fn a_nine_slice_of_nearest_art_has_no_seam_between_pixels() {
    with_each_way(|gpu, samples| {
        let (veil, canvas) = (gpu.solid(12, 12, [255, 255, 255, 128])?, canvas(gpu, 32, samples)?);
        for at in [16.0, 16.25] {
            let mut scene = Scene::new(Color::BLACK);
            scene.nine_slice(Sprite::new(&veil).size([21.0, 25.0]).centered().at([at; 2]), Rect::new(4, 4, 4, 4));
            let reds: Vec<u8> = gpu.draw(&canvas, &scene)?.colors.iter().map(|color| color[0]).collect();
            assert_eq!([128, 0].map(|level| reds.iter().filter(|&&red| red == level).count()), [525, 1024 - 525]);
        }
        Ok(())
    });
}

#[test]
fn masks_depth_and_soft_sprites_agree_with_one_sample_on_whole_pixels() {
    with_each_way(|gpu, samples| {
        let (ring, veil, green) = (gpu.ring()?, gpu.solid(6, 6, [255, 0, 0, 100])?, gpu.solid(9, 9, GREEN)?);
        let mut scene = Scene::new(Color::BLACK);
        scene.sprite(Sprite::new(&ring).depth(0.25).id(1));
        let mut over = Scene::new(None);
        let shape = |scene: &mut Scene| scene.sprite(Sprite::new(&ring).at([4.0, 3.0]));
        over.with_mask(Mask::Outside, shape, |scene| scene.sprite(Sprite::new(&green).at([1.0; 2]).depth(0.5).id(2)));
        over.sprite(Sprite::new(&veil).id(3));
        let mut draw = |samples| -> Result<_> {
            let canvas = canvas(gpu, 12, samples)?;
            gpu.draw(&canvas, &scene)?;
            let (picture, depth) = (gpu.draw(&canvas, &over)?, canvas.framebuffer().depth().unwrap());
            let stencil = gpu.frame(|frame| frame.read_stencil(depth))?.values::<u8>()?;
            Ok((picture, gpu.read::<f32>(depth)?, stencil))
        };
        let (one, many) = (draw(1)?, draw(samples)?);
        assert_eq!([one.0.id(1, 1), one.0.id(2, 2), one.0.id(4, 4), one.0.id(9, 1)], [1, 2, -1, 2]);
        assert_eq!((&one.0.ids, one.1, one.2), (&many.0.ids, many.1, many.2));
        one.0.colors.iter().zip(many.0.colors).for_each(|(&one, many)| assert_near(many, one, 1));
        Ok(())
    });
}

#[test]
fn every_format_resolves_and_a_resize_compiles_nothing() {
    with_each_way(|gpu, samples| {
        let attachments = &[Format::Rgba8Srgb, Format::R32Uint, Format::Rgba16Float, Format::R32Sint, Format::Depth];
        let desc = FramebufferDesc { attachments, samples, ..FramebufferDesc::new("many", Extent::new(3, 2)) };
        let mut target = Framebuffer::new(&gpu.device, &desc)?;
        let pipeline = gpu.fullscreen(
            "layout(location = 0) out vec4 a; layout(location = 1) out uint b;
             layout(location = 2) out vec4 c; layout(location = 3) out int d;
             void main() { a = vec4(0.2159, 0, 1, 1); b = 0xfffffffeu; c = vec4(-3, 100, 0.5, 1); d = 16777217; }",
        )?;
        pipeline.prepare(&target)?;
        let compiled = gpu.device.pipelines_compiled().0;
        for extent in [Extent::new(3, 2), Extent::new(70, 5)] {
            target.resize(extent)?;
            gpu.frame(|frame| {
                frame.pass(&PassDesc::new("fill", &target), |pass| pass.draw(&pipeline, &Draw::vertices(3)))
            })?;
            let ([a, b, c, d, depth], count) = (target.images(), extent.area() as usize) else { panic!() };
            gpu.read(a)?.into_iter().for_each(|color| assert_near(color, [128, 0, 255, 255], 1));
            assert_eq!(gpu.read::<u32>(b)?, vec![0xffff_fffe; count]);
            assert_eq!(gpu.frame(|frame| frame.read_image(c))?.floats()?, vec![[-3.0, 100.0, 0.5, 1.0]; count]);
            assert_eq!((gpu.read::<i32>(d)?, gpu.read::<f32>(depth)?), (vec![16_777_217; count], vec![1.0; count]));
        }
        assert_eq!(gpu.device.pipelines_compiled().0, compiled);
        Ok(())
    });
}

#[test]
fn drawing_over_a_multisampled_picture_keeps_what_was_done_to_it_meanwhile() {
    with_each_way(|gpu, samples| {
        let (red, canvas) = (gpu.solid(1, 1, RED)?, canvas(gpu, 2, samples)?);
        let mut dot = Scene::new(None);
        dot.sprite(Sprite::new(&red).id(1));
        // Reading gives the images their first contents, which is no change.
        gpu.frame(|frame| {
            canvas.framebuffer().images().iter().try_for_each(|image| frame.read_image(image).map(drop))
        })?;
        assert_eq!(gpu.draw(&canvas, &dot)?.colors, [RED, [0; 4], [0; 4], [0; 4]]);
        gpu.frame(|frame| frame.clear(canvas.color(), Color::from(GREEN)))?;
        assert_eq!(gpu.draw(&canvas, &dot)?.colors, [RED, GREEN, GREEN, GREEN]);
        gpu.frame(|frame| canvas.framebuffer().images().iter().try_for_each(|image| frame.reset(image)))?;
        let picture = gpu.draw(&canvas, &Scene::new(None))?;
        assert_eq!((picture.colors, picture.ids), (vec![[0; 4]; 4], vec![-1; 4]));
        gpu.frame(|frame| frame.clear(canvas.framebuffer().depth().unwrap(), Clear::DepthStencil(0.5, 0)))?;
        assert_misuse(gpu.draw(&canvas, &dot), Misuse::SampleMismatch, &["canvas.depth", "Load::Clear"]);
        Ok(())
    });
}

#[test]
fn a_sample_count_that_the_device_lacks_names_those_that_it_has() {
    with_each_way(|gpu, _| {
        for (samples, format) in [(0, Format::Rgba8), (3, Format::Rgba8), (128, Format::Rgba8), (128, Format::R32Sint)]
        {
            let desc =
                FramebufferDesc { attachments: &[format], samples, ..FramebufferDesc::new("odd", Extent::new(2, 2)) };
            let error = Framebuffer::new(&gpu.device, &desc).unwrap_err();
            assert!(matches!(&error, Error::Unsupported(words) if words.contains("one of [1")), "{error}");
        }
        Ok(())
    });
}

#[test]
fn a_pass_that_fails_leaves_the_picture_that_it_was_to_keep() {
    with_each_way(|gpu, samples| {
        let (red, canvas, mut scene) = (gpu.solid(2, 2, RED)?, canvas(gpu, 4, samples)?, Scene::new(Color::BLACK));
        scene.sprite(Sprite::new(&red).id(1));
        let before = gpu.draw(&canvas, &scene)?;
        gpu.frame(|frame| {
            let desc = PassDesc { load: Some(Load::Keep), ..PassDesc::new("doomed", &canvas) };
            assert!(frame.pass(&desc, |_| Err(Error::Limit("the caller's own".into()))).is_err());
            Ok(())
        })?;
        assert_eq!(gpu.draw(&canvas, &Scene::new(None))?, before);
        Ok(())
    });
}
