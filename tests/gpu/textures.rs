//! Textures that change while frames are in flight, and those that do not fit the atlas.

use ashglow::draw::{Scene, Sprite, TextureDesc};
use ashglow::gpu::Wrap;
use ashglow::{Bitmap, Color, Extent, Rect};

use crate::support::*;

#[test]
fn each_frame_in_flight_shows_its_own_textures_and_their_space_is_used_again() {
    with_gpu(|gpu| {
        let (canvas, changing) = (gpu.canvas(2, 1)?, gpu.solid(1, 1, RED)?);
        let (mut pictures, mut memory) = (Vec::new(), Vec::new());
        // Together they would take seven pages of the atlas.
        for number in 0..28 {
            let passing = gpu.solid(1000, 1000, [number, 0, 0, 255])?;
            gpu.painter.update_texture(&changing, [0, 0], &bitmap(1, &[[0, number, 0, 255]]))?;
            let mut scene = Scene::new(Color::BLACK);
            scene.extend([Sprite::new(&passing), Sprite::new(&changing)]);
            let mut frame = gpu.queue.begin_frame()?;
            gpu.painter.draw(&mut frame, &canvas, &scene)?;
            pictures.push(frame.read_image(canvas.color())?);
            frame.submit()?;
            gpu.painter.remove_texture(&passing)?;
            memory.push(gpu.device.memory_in_use());
        }
        for (picture, number) in pictures.into_iter().zip(0..) {
            assert_eq!(picture.values::<[u8; 4]>()?, [[0, number, 0, 255], [number, 0, 0, 255]]);
        }
        assert!(memory[27] < memory[5] + (16 << 20), "{memory:?}");
        Ok(())
    });
}

#[test]
fn an_image_larger_than_a_page_and_a_repeating_one_keep_their_place_in_the_order() {
    with_gpu(|gpu| {
        let long = Bitmap::from_fn(Extent::new(4000, 1), |x, _| [(x % 256) as u8, (x / 256) as u8, 0, 255]);
        let long = gpu.painter.add_texture(&long)?;
        let repeat = TextureDesc { wrap: Wrap::Repeat, ..TextureDesc::NEAREST };
        let stripes = gpu.painter.add_texture_with(&bitmap(2, &[GREEN, [0; 4]]), &repeat)?;
        let (blue, canvas) = (gpu.solid(1, 1, BLUE)?, gpu.canvas(5, 1)?);
        let mut scene = Scene::new(Color::BLACK);
        scene.extend([
            Sprite::new(&long).at([-3990.0, 0.0]),
            Sprite::new(&stripes).source(Rect::new(0, 0, 5, 1)),
            Sprite::new(&blue),
        ]);
        gpu.on_each_path(|gpu| {
            assert_eq!(gpu.draw(&canvas, &scene)?.colors, [BLUE, [151, 15, 0, 255], GREEN, [153, 15, 0, 255], GREEN]);
            Ok(())
        })
    });
}

#[test]
fn mipmaps_smooth_a_frame_and_never_reach_its_neighbours() {
    with_gpu(|gpu| {
        let frame = Rect::new(13, 7, 37, 42);
        let paint = |x, y| {
            if frame.contains(Rect::new(x as i32, y as i32, 1, 1)) { [GREEN, BLUE][(x + y) as usize % 2] } else { RED }
        };
        let desc = TextureDesc { mipmaps: true, ..TextureDesc::default() };
        let sheet = gpu.painter.add_texture_with(&Bitmap::from_fn(Extent::new(67, 61), paint), &desc)?;
        for side in [18, 11, 5, 2, 1] {
            let mut scene = Scene::new(Color::BLACK);
            scene.sprite(Sprite::new(&sheet).source(frame).size([side as f32; 2]));
            gpu.on_each_path(|gpu| {
                let picture = gpu.draw(&gpu.canvas(side, side)?, &scene)?;
                picture.colors.into_iter().for_each(|color| assert_near(color, [0, 128, 128, 255], 1));
                Ok(())
            })?;
        }
        Ok(())
    });
}
