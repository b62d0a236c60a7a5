//! The painter's work follows the job, and the memory of a heavy moment goes back.

use ashglow::draw::*;
use ashglow::gpu::Wrap;
use ashglow::{Bitmap, Color, Result};

use crate::compositor::with_each_binner;
use crate::support::*;

/// Two seconds of frames, at 60 a second.
fn idle(gpu: &mut Gpu, canvas: &Canvas, scene: &Scene) -> Result<Picture> {
    for _ in 0..120 {
        // So that the frame which repacks the atlas is likely to be a dropped one.
        gpu.painter.draw(&mut gpu.queue.begin_frame()?, canvas, scene)?;
        gpu.painter.draw(&mut gpu.queue.begin_frame()?, canvas, scene)?;
        gpu.draw(canvas, scene)?;
    }
    gpu.draw(canvas, scene)
}

#[test]
fn the_memory_of_removed_textures_goes_back_and_the_rest_keep_their_pixels() {
    with_each_binner(|gpu| {
        let canvas = gpu.canvas(9, 1)?;
        let (mut large, mut scene) = (Vec::new(), Scene::new(Color::BLACK));
        let color = |index: u8| [index * 20, 255 - index, 7, 255];
        let mut retained = Retained::new();
        for index in 0..8 {
            large.push(gpu.solid(1100, 1100, RED)?);
            // Each fills a gap that only the newest page has, so they lie all over the atlas.
            let small = gpu.solid(if index % 4 == 3 { 900 } else { 30 }, 30, color(index))?;
            retained.insert(Sprite::new(&small).at([f32::from(index), 0.0]).size([1.0; 2]))?;
        }
        scene.retained(&retained, 0);
        scene.sprite(Sprite::new(&large[7]).at([8.0, 0.0]));
        assert_eq!(gpu.draw(&canvas, &scene)?.color(8, 0), RED);
        assert!(gpu.device.memory_in_use() > 128 << 20);

        large.iter().try_for_each(|texture| gpu.painter.remove_texture(texture))?;
        let wanted: Vec<_> = (0..8).map(color).chain([BLACK]).collect();
        assert_eq!(idle(gpu, &canvas, &scene)?.colors, wanted);
        assert!(gpu.device.memory_reserved() < 64 << 20, "{} MiB", gpu.device.memory_reserved() >> 20);
        gpu.on_each_path(|gpu| gpu.draw(&canvas, &scene).map(|picture| assert_eq!(picture.colors, wanted)))
    });
}

#[test]
fn the_memory_of_one_crowded_frame_goes_back() {
    with_each_binner(|gpu| {
        let (veil, canvas) = (gpu.solid(1, 1, [255, 255, 255, 1])?, gpu.canvas(256, 256)?);
        let sprite = |index: u32| Sprite::new(&veil).at([(index % 256) as f32, (index / 256 % 256) as f32]);
        let mut scene = Scene::new(Color::BLACK);
        scene.sprite(sprite(0));
        gpu.draw(&canvas, &scene)?;
        let before = gpu.device.memory_in_use();
        let host = allocation_counter::measure(|| {
            // Two layers, so that they are sorted.
            scene.extend((0..200_000).map(|index| sprite(index).layer(-((index / 100_000) as i32))));
            gpu.draw(&canvas, &scene).unwrap();
            assert!(gpu.device.memory_in_use() > before + (4 << 20));
            for _ in 0..120 {
                scene.reset(Color::BLACK);
                scene.sprite(sprite(0));
                gpu.draw(&canvas, &scene).unwrap();
            }
        });
        assert!(host.bytes_max > 16 << 20 && host.bytes_current < 1 << 20, "{host:?}");
        assert!(gpu.device.memory_in_use() < before + (2 << 20), "{before} became {}", gpu.device.memory_in_use());
        Ok(())
    });
}

#[test]
fn any_number_of_updates_to_a_texture_take_one_pass_and_the_last_wins() {
    with_gpu(|gpu| {
        let canvas = gpu.canvas(200, 100)?;
        let mut wanted = Bitmap::from_fn(canvas.extent(), |_, _| BLUE);
        let mut rng = fastrand::Rng::with_seed(6);
        for wrap in [Wrap::Clamp, Wrap::Repeat] {
            let texture = gpu.painter.add_texture_with(&wanted, &TextureDesc { wrap, ..TextureDesc::NEAREST })?;
            let mut scene = Scene::new(Color::BLACK);
            scene.sprite(Sprite::new(&texture));
            gpu.draw(&canvas, &scene)?;
            let mut passes = Vec::new();
            for count in [1, 50_000] {
                for _ in 0..count {
                    let (x, y, color) = (rng.usize(..199), rng.usize(..100), [rng.u8(..), rng.u8(..), 0, 255]);
                    gpu.painter.update_texture(&texture, [x as i32, y as i32], &bitmap(2, &[color; 2]))?;
                    wanted.pixels_mut()[y * 200 + x..][..2].fill(color);
                }
                assert!(gpu.draw(&canvas, &scene)?.colors == wanted.pixels());
                passes.push(gpu.queue.last_frame().passes().count());
            }
            assert_eq!(passes[0], passes[1]);
        }
        Ok(())
    });
}
