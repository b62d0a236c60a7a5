//! The low-resolution canvas.

use ashglow::draw::*;
use ashglow::glam::vec2;
use ashglow::{Color, Extent, Misuse, Rect};

use crate::support::*;

#[test]
fn the_enlarged_picture_glides_with_the_camera_and_the_cursor_maps_back() {
    with_gpu(|gpu| {
        let white = gpu.solid(2, 3, WHITE)?;
        for (shown, screen) in [((16, 10), (64, 40)), ((15, 9), (60, 36)), ((16, 10), (70, 60))] {
            let screen = gpu.canvas(screen.0, screen.1)?;
            let desc = CanvasDesc { ids: true, ..CanvasDesc::new(Extent::new(shown.0, shown.1)) };
            let mut pixels = PixelCanvas::new(&gpu.device, &desc)?;
            let place = pixels.placement(screen.extent());
            let scale = place.extent().as_vec2() / desc.extent.as_vec2();
            for step in 0..20 {
                let camera = Camera::centered_on(vec2(100.0, -50.0) + vec2(0.13, -0.07) * step as f32);
                let mut scene = Scene::new(Color::hex(0x0000ff));
                pixels.set_camera(&mut scene, camera);
                scene.sprite(Sprite::new(&white).centered().at([101.0, -50.5]).id(3));
                let mut frame = gpu.queue.begin_frame()?;
                gpu.painter.draw(&mut frame, &pixels, &scene)?;
                pixels.enlarge(&mut frame, &[], screen.color())?;
                let cursor = pixels.to_screen([101.8, -51.8], screen.extent());
                let pick = Pick::at(&mut frame, &pixels, pixels.to_canvas(cursor, screen.extent()))?;
                frame.submit()?;
                assert_eq!(pick.wait()?.map(|hit| hit.id), Some(3));
                assert!(pixels.to_world(cursor, screen.extent()).abs_diff_eq(vec2(101.8, -51.8), 1e-3));

                let colors: Vec<[u8; 4]> = gpu.read(screen.color())?;
                let at = |index: usize| {
                    vec2((index as u32 % screen.extent().width) as f32, (index as u32 / screen.extent().width) as f32)
                };
                let ink: f32 = colors.iter().map(|color| f32::from(color[0]) / 255.0).sum();
                let moment =
                    colors.iter().enumerate().map(|(index, color)| (at(index) + 0.5) * f32::from(color[0]) / 255.0);
                let center = moment.sum::<ashglow::glam::Vec2>() / ink;
                let ideal = place.origin() + scale * camera.to_screen([101.0, -50.5], desc.extent.rect());
                assert!(center.abs_diff_eq(ideal, 0.52), "{center} is not at {ideal}");
                assert!((ink / (6.0 * scale.x * scale.y) - 1.0).abs() < 0.01);
                assert!(scale.x != 4.0 || colors.iter().all(|color| [0, 255].contains(&color[0])));
                for (index, color) in colors.iter().enumerate() {
                    assert_eq!(color[2], if place.contains(Rect::spanning(at(index), at(index))) { 255 } else { 0 });
                }
            }
        }
        Ok(())
    });
}

#[test]
fn it_fills_the_screen_unless_it_keeps_to_whole_scales() {
    with_gpu(|gpu| {
        let mut pixels = PixelCanvas::new(&gpu.device, &CanvasDesc::new(Extent::new(320, 180)))?;
        assert_eq!(pixels.placement(Extent::new(1440, 900)), Rect::new(0, 45, 1440, 810));
        pixels.whole_scale = true;
        assert_eq!(pixels.placement(Extent::new(1440, 900)), Rect::new(80, 90, 1280, 720));
        assert_misuse(pixels.resize(Extent::new(0, 4)), Misuse::Empty, &["0x4"]);
        Ok(())
    });
}
