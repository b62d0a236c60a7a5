//! Sampling and colour: faults that users of other renderers have reported.

use ashglow::draw::{Camera, Canvas, CanvasDesc, Scene, Sprite, TextureDesc};
use ashglow::glam::vec2;
use ashglow::gpu::{Filter, Format};
use ashglow::{Bitmap, Color, Extent, Rect, Result};

use crate::support::*;

/// The colours of one sprite that fills a 32x16 canvas, on each path.
fn stretched(gpu: &mut Gpu, background: Color, sprite: Sprite, check: impl Fn(&[[u8; 4]])) -> Result<()> {
    let canvas = gpu.canvas(32, 16)?;
    let mut scene = Scene::new(background);
    scene.sprite(sprite.size([32.0, 16.0]));
    gpu.on_each_path(|gpu| gpu.draw(&canvas, &scene).map(|picture| check(&picture.colors)))
}

#[test]
fn filtering_stays_inside_the_source_rectangle() {
    with_gpu(|gpu| {
        let texture = gpu.painter.add_texture(&bitmap(4, &[RED, RED, BLUE, BLUE]))?;
        let sprite = Sprite::new(&texture).source(Rect::new(0, 0, 2, 1));
        stretched(gpu, Color::BLACK, sprite, |colors| assert_eq!(colors, [RED; 512]))
    });
}

#[test]
fn a_source_rectangle_past_the_texture_shows_no_neighbour() {
    with_gpu(|gpu| {
        let texture = gpu.solid(2, 2, RED)?;
        (0..20).try_for_each(|_| gpu.solid(16, 16, BLUE).map(drop))?;
        let sprite = Sprite::new(&texture).source(Rect::new(1, 1, 200, 200));
        stretched(gpu, Color::BLACK, sprite, |colors| assert_eq!(colors, [RED; 512]))
    });
}

#[test]
fn tiles_have_no_seams_at_any_camera_position() {
    with_gpu(|gpu| {
        let inner = |v: u32| (4..12).contains(&v);
        let sheet = Bitmap::from_fn(Extent::new(16, 16), |x, y| if inner(x) && inner(y) { GREEN } else { RED });
        let canvas = Canvas::new(&gpu.device, &CanvasDesc::new(Extent::new(24, 24)))?;
        let mut scene = Scene::new(None);
        for (filter, zoom, far, rotation) in [
            (Filter::Linear, 1.0, 0.0, 0.0),
            (Filter::Nearest, 3.0, 0.0, 0.0),
            (Filter::Linear, 0.61, 0.0, 0.0),
            (Filter::Nearest, 1.37, 640_000.0, 0.0),
            (Filter::Linear, 1.37, 640_000.0, 0.4),
        ] {
            let texture = gpu.painter.add_texture_with(&sheet, &TextureDesc { filter, ..Default::default() })?;
            let tile = Sprite::new(&texture).source(Rect::new(4, 4, 8, 8));
            for step in 0..64 {
                scene.reset(Color::BLACK);
                scene.set_camera(Camera {
                    zoom,
                    rotation,
                    ..Camera::centered_on([far + 32.0 + step as f32 / 64.0; 2])
                });
                scene.extend((0..64).map(|i| tile.at(vec2((i % 8) as f32, (i / 8) as f32) * 8.0 + far)));
                gpu.on_each_path(|gpu| {
                    assert_eq!(gpu.draw(&canvas, &scene)?.colors, [GREEN; 576], "zoom {zoom}, step {step}");
                    Ok(())
                })?;
            }
        }
        Ok(())
    });
}

#[test]
fn transparent_texels_leave_no_fringe() {
    with_gpu(|gpu| {
        let texture = gpu.painter.add_texture(&bitmap(2, &[WHITE, [0; 4]]))?;
        stretched(gpu, Color::WHITE, Sprite::new(&texture), |colors| assert_eq!(colors, [WHITE; 512]))
    });
}

#[test]
fn a_colour_key_tints_no_edge_and_spares_other_pixels() {
    with_gpu(|gpu| {
        let key = [255, 0, 255];
        let texture = gpu.painter.add_texture(&bitmap(2, &[WHITE, [255, 0, 255, 255]]).with_color_key(key))?;
        stretched(gpu, Color::BLACK, Sprite::new(&texture), |colors| {
            assert!(colors.iter().all(|[r, g, b, _]| r == g && g == b));
            assert_eq!((colors[0], colors[31]), (WHITE, BLACK));
        })?;
        let kept = bitmap(2, &[[254, 0, 255, 255], [255, 255, 255, 100]]).with_color_key(key);
        let texture = gpu.painter.add_texture_with(&kept, &TextureDesc::NEAREST)?;
        stretched(gpu, Color::TRANSPARENT, Sprite::new(&texture), |colors| {
            assert_eq!((colors[0], colors[31]), ([254, 0, 255, 255], [100; 4]));
        })
    });
}

#[test]
fn a_translucent_sprite_leaves_an_opaque_target_opaque() {
    with_gpu(|gpu| {
        let texture = gpu.solid(1, 1, [255, 255, 255, 128])?;
        stretched(gpu, Color::BLACK, Sprite::new(&texture), |colors| assert_eq!(colors, [[128, 128, 128, 255]; 512]))
    });
}

#[test]
fn a_tint_of_alpha_zero_changes_nothing() {
    with_gpu(|gpu| {
        let sprite = Sprite::new(&gpu.solid(1, 1, WHITE)?).tint(Color::WHITE.with_alpha(0.0));
        stretched(gpu, Color::hex(0x123456), sprite, |colors| assert_eq!(colors, [[0x12, 0x34, 0x56, 255]; 512]))
    });
}

#[test]
fn one_to_one_every_value_comes_back_exactly() {
    with_gpu(|gpu| {
        let all = Bitmap::from_fn(Extent::new(256, 257), |x, y| [x as u8, (x ^ y) as u8, !(x as u8), y.min(255) as u8]);
        let (texture, canvas) = (gpu.painter.add_texture(&all)?, gpu.canvas(256, 257)?);
        let mut scene = Scene::new(Color::TRANSPARENT);
        scene.sprite(Sprite::new(&texture).id(3));
        gpu.on_each_path(|gpu| {
            let picture = gpu.draw(&canvas, &scene)?;
            assert!(picture.colors.iter().copied().eq(all.premultiplied()));
            assert_eq!((picture.id(9, 127), picture.id(9, 128)), (-1, 3), "the threshold is an alpha of 0.5");
            Ok(())
        })
    });
}

#[test]
fn a_linear_light_target_decodes_before_it_premultiplies() {
    with_gpu(|gpu| {
        let (half_white, grey) = (gpu.solid(1, 1, [255, 255, 255, 128])?, gpu.solid(1, 1, [128, 128, 128, 255])?);
        let mut scene = Scene::new(Color::BLACK);
        scene.extend([Sprite::new(&half_white), Sprite::new(&grey).at([1.0, 0.0])]);
        for (format, linear_light) in [(Format::Rgba8Srgb, false), (Format::Rgba16Float, true)] {
            let canvas =
                Canvas::new(&gpu.device, &CanvasDesc { format, linear_light, ..CanvasDesc::new(Extent::new(2, 1)) })?;
            gpu.on_each_path(|gpu| {
                let mut frame = gpu.queue.begin_frame()?;
                gpu.painter.draw(&mut frame, &canvas, &scene)?;
                let readback = frame.read_image(canvas.color())?;
                frame.submit()?;
                assert_near(readback.bitmap()?.pixels()[0], [188, 188, 188, 255], 1);
                assert_near(readback.bitmap()?.pixels()[1], [128, 128, 128, 255], 1);
                Ok(())
            })?;
        }
        Ok(())
    });
}
