//! Sprites with NaN, infinite, zero, negative and huge values spoil no other sprite.

use ashglow::Color;
use ashglow::draw::{Camera, Scene, Sprite};
use ashglow::glam::{Vec2, vec2};

use crate::support::*;

const UNDRAWABLE: [f32; 5] = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, -1e30];
const EXTREME: [f32; 8] = [0.0, -0.0, 1e-42, 1e-20, -3.0, 4e9, -4e9, 1e17];

/// `base` with `value` in each of its numbers in turn.
fn spoiled(base: Sprite, value: f32) -> [Sprite; 8] {
    [
        base.at([value, 2.0]),
        base.at([value; 2]),
        base.size([4.0, value]),
        base.size([value; 2]).rotation(0.7),
        base.scale(value),
        base.origin([value, 0.0]),
        base.centered().rotation(value),
        base.centered().size([value, 1.0]).rotation(1.0),
    ]
}

#[test]
fn sprites_that_cannot_be_drawn_change_nothing() {
    with_gpu(|gpu| {
        let (red, green, canvas) = (gpu.solid(4, 4, RED)?, gpu.solid(16, 16, GREEN)?, gpu.canvas(16, 16)?);
        for base in [Sprite::new(&red), Sprite::rounded_box([4.0; 2], 1.0, 0.0)] {
            let mut scene = Scene::new(Color::BLACK);
            scene.sprite(Sprite::new(&green).id(1));
            scene.extend(UNDRAWABLE.into_iter().flat_map(|value| spoiled(base.at([4.0; 2]).id(2), value)));
            scene.sprite(base.at([4.0; 2]).size(Vec2::ZERO).id(2));
            gpu.on_each_path(|gpu| {
                let picture = gpu.draw(&canvas, &scene)?;
                assert_eq!((picture.colors, picture.ids), (vec![GREEN; 256], vec![1; 256]));
                Ok(())
            })?;
        }
        Ok(())
    });
}

#[test]
fn extreme_sprites_spoil_nothing_above_them_and_take_little_memory() {
    with_gpu(|gpu| {
        let (red, green, canvas) = (gpu.solid(4, 4, RED)?, gpu.solid(16, 8, GREEN)?, gpu.canvas(16, 16)?);
        let triangle = Sprite::triangle([Vec2::ZERO, vec2(9.0, 0.0), vec2(0.0, 9.0)], [Color::WHITE; 3]);
        for (base, zoom) in [
            (Sprite::new(&red), 1.0),
            (Sprite::new(&red), 1e20),
            (Sprite::rounded_box([4.0; 2], 1.0, 1.0), 1e-20),
            (triangle, 1.0),
        ] {
            let mut scene = Scene::new(Color::BLACK);
            scene.with_camera(Camera { zoom, ..Camera::default() }, |scene| {
                scene.extend(EXTREME.into_iter().chain(UNDRAWABLE).flat_map(|value| spoiled(base.id(2), value)));
                scene.extend(UNDRAWABLE.map(|value| base.tint(Color::rgba(value, value, 0.0, value)).id(2)));
            });
            scene.sprite(Sprite::new(&green).id(1));
            gpu.on_each_path(|gpu| {
                let picture = gpu.draw(&canvas, &scene)?;
                assert_eq!((&picture.colors[..128], &picture.ids[..128]), (&[GREEN; 128][..], &[1; 128][..]));
                assert!(picture.colors.iter().all(|color| color[3] == 255) && gpu.device.memory_in_use() < 32 << 20);
                Ok(())
            })?;
        }
        Ok(())
    });
}

#[test]
fn a_sprite_far_larger_than_the_screen_covers_it() {
    with_gpu(|gpu| {
        let (red, canvas) = (gpu.solid(4, 4, RED)?, gpu.canvas(16, 16)?);
        for (side, rotation) in [(1e6, 0.0), (-1e6, 0.0), (1e6, 0.7)] {
            let mut scene = Scene::new(Color::BLACK);
            scene.sprite(Sprite::new(&red).centered().size([side; 2]).rotation(rotation).id(4));
            gpu.on_each_path(|gpu| {
                let picture = gpu.draw(&canvas, &scene)?;
                assert_eq!((picture.colors, picture.ids), (vec![RED; 256], vec![4; 256]), "{side} at {rotation}");
                Ok(())
            })?;
        }
        Ok(())
    });
}
