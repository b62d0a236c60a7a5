//! Drawing order, batching, and textures that come and go.

use ashglow::draw::{Camera, Canvas, CanvasDesc, Scene, Sprite};
use ashglow::{Color, Extent, Misuse, Result};

use crate::support::*;

#[test]
fn the_last_of_a_thousand_stacked_sprites_wins_on_every_frame() {
    with_gpu(|gpu| {
        let textures = [gpu.solid(4, 4, RED)?, gpu.solid(2100, 4, BLUE)?, gpu.solid(4, 4, GREEN)?];
        let canvas = gpu.canvas(4, 4)?;
        for depth in [None, Some(0.5)] {
            let mut scene = Scene::new(Color::BLACK);
            let sprites = (2..=1001).map(|i| Sprite::new(&textures[i as usize % 3]).layer(7).id(i));
            scene.extend(sprites.map(|sprite| depth.map_or(sprite, |depth| sprite.depth(depth))));
            scene.sprite(Sprite::new(&textures[0]).layer(6));
            gpu.on_each_path(|gpu| {
                for _ in 0..3 {
                    let picture = gpu.draw(&canvas, &scene)?;
                    assert_eq!((picture.colors, picture.ids), (vec![GREEN; 16], vec![1001; 16]));
                }
                Ok(())
            })?;
        }
        Ok(())
    });
}

#[test]
fn a_thousand_interleaved_textures_take_as_few_draws_as_one() {
    with_gpu(|gpu| {
        let color = |i: usize| [i as u8, (i >> 8) as u8, 9, 255];
        let textures = (0..1000).map(|i| gpu.solid(24, 24, color(i))).collect::<Result<Vec<_>>>()?;
        let canvas = gpu.canvas(100, 100)?;
        gpu.on_each_path(|gpu| {
            let mut commands = Vec::new();
            // The first frame may also prepare the textures.
            for kinds in [1, 1, 1000] {
                let mut scene = Scene::new(Color::BLACK);
                let place = |i: usize| [(i % 100) as f32, (i / 100) as f32];
                scene.extend((0..10_000).map(|i| Sprite::new(&textures[i % kinds]).at(place(i)).size([1.0; 2])));
                assert!(gpu.draw(&canvas, &scene)?.colors.into_iter().eq((0..10_000).map(|i| color(i % kinds))));
                let counters = gpu.queue.last_frame().counters();
                commands.push(counters.draws + counters.dispatches);
            }
            assert_eq!(commands[1], commands[2]);
            Ok(())
        })
    });
}

#[test]
fn depth_orders_translucent_sprites_whatever_order_they_come_in() {
    with_gpu(|gpu| {
        let (veil, blue, canvas) = (gpu.solid(1, 1, [255, 0, 0, 153])?, gpu.solid(1, 1, BLUE)?, gpu.canvas(1, 1)?);
        let (near, far) = (Sprite::new(&veil).depth(0.25).id(1), Sprite::new(&blue).depth(0.75).id(2));
        for sprites in [[near, far], [far, near]] {
            let mut scene = Scene::new(Color::BLACK);
            scene.extend(sprites);
            let picture = gpu.draw(&canvas, &scene)?;
            assert_eq!((picture.color(0, 0), picture.id(0, 0)), ([153, 0, 102, 255], 1));
            assert!((gpu.read::<f32>(canvas.framebuffer().depth().unwrap())?[0] - 0.25).abs() < 1e-6);
        }
        Ok(())
    });
}

#[test]
fn writing_ids_changes_no_colour_and_faint_parts_still_draw() {
    with_gpu(|gpu| {
        let texture = gpu.painter.add_texture(&bitmap(3, &[[0, 255, 0, 60], [255, 0, 0, 200], [0; 4]]))?;
        let mut scene = Scene::new(Color::hex(0x101010));
        scene.extend((0..5).map(|i| Sprite::new(&texture).size([9.0, 3.0]).at([i as f32 * 2.5, 0.0]).id(i)));
        let (plain, with_ids) = (Canvas::new(&gpu.device, &CanvasDesc::new(Extent::new(20, 3)))?, gpu.canvas(20, 3)?);
        gpu.on_each_path(|gpu| {
            let picture = gpu.draw(&with_ids, &scene)?;
            assert_eq!(picture.colors, gpu.draw(&plain, &scene)?.colors);
            assert!(picture.color(0, 0)[1] > 60 && picture.id(0, 0) == -1 && picture.id(4, 0) == 0);
            Ok(())
        })
    });
}

#[test]
fn sprites_off_screen_are_not_uploaded() {
    with_gpu(|gpu| {
        let (texture, canvas) = (gpu.solid(4, 4, RED)?, gpu.canvas(8, 8)?);
        let mut scene = Scene::new(Color::BLACK);
        scene.set_camera(Camera::centered_on([40_002.0, 2.0]));
        scene.extend((0..10_000).map(|i| Sprite::new(&texture).at([i as f32 * 8.0, 0.0]).id(i)));
        gpu.draw(&canvas, &scene)?;
        gpu.on_each_path(|gpu| {
            assert_eq!(gpu.draw(&canvas, &scene)?.id(4, 4), 5000);
            assert!(gpu.queue.last_frame().counters().bytes_uploaded < 4096);
            Ok(())
        })
    });
}

#[test]
fn textures_survive_the_atlas_growing_and_a_dropped_frame() {
    with_gpu(|gpu| {
        let (first, canvas) = (gpu.solid(1, 1, RED)?, gpu.canvas(3, 1)?);
        let mut scene = Scene::new(Color::BLACK);
        scene.sprite(Sprite::new(&first));
        gpu.draw(&canvas, &scene)?;
        for (x, color) in [(1.0, GREEN), (2.0, BLUE)] {
            scene.sprite(Sprite::new(&gpu.solid(1100, 1100, color)?).at([x, 0.0]));
            let mut frame = gpu.queue.begin_frame()?;
            gpu.painter.draw(&mut frame, &canvas, &scene)?;
        }
        assert_eq!(gpu.draw(&canvas, &scene)?.colors, [RED, GREEN, BLUE]);
        Ok(())
    });
}

#[test]
fn a_removed_texture_draws_nothing_even_when_its_slot_is_used_again() {
    with_gpu(|gpu| {
        let (old, canvas) = (gpu.solid(1, 1, RED)?, gpu.canvas(2, 1)?);
        gpu.painter.remove_texture(&old)?;
        gpu.on_each_path(|gpu| {
            // A slot has 128 generations.
            for _ in 0..300 {
                let new = gpu.solid(1, 1, GREEN)?;
                let mut scene = Scene::new(Color::BLACK);
                scene.extend([Sprite::new(&old).id(1), Sprite::new(&new).at([1.0, 0.0]).id(2)]);
                assert_misuse(gpu.painter.remove_texture(&old), Misuse::Stale, &["removed"]);
                let picture = gpu.draw(&canvas, &scene)?;
                assert_eq!((picture.colors, picture.ids), (vec![BLACK, GREEN], vec![-1, 2]));
                gpu.painter.remove_texture(&new)?;
            }
            Ok(())
        })
    });
}
