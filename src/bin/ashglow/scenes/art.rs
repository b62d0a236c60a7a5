//! The built-in art, painted from formulas.

use std::f32::consts::TAU;

use ashglow::glam::{Vec2, Vec3, vec2, vec3};
use ashglow::{Bitmap, Color, Extent, Result};

/// Warm embers to cool dusk.
pub const HUES: [u32; 6] = [0xffc857, 0xff8552, 0xf2547d, 0xb56cf0, 0x5b8cff, 0x3fd6c6];

fn rgb(hex: u32) -> Vec3 {
    let Color { r, g, b, .. } = Color::hex(hex);
    vec3(r, g, b)
}

/// A glossy shape. `radius` gives its outline in each direction, as a share of the picture's half side.
fn glossy(side: u32, hue: u32, radius: impl Fn(f32) -> f32) -> Bitmap {
    Bitmap::from_fn(Extent::new(side, side), |x, y| {
        let point = (vec2(x as f32, y as f32) + 0.5) / side as f32 * 2.0 - 1.0;
        let edge = radius(point.to_angle());
        let out = (point.length() / edge).min(1.0);
        let normal = (point.normalize_or_zero() * out).extend((1.0 - out * out).sqrt());
        let light = normal.dot(vec3(-0.4, -0.5, 0.77)).max(0.0);
        let color = rgb(hue) * (0.4 + 0.65 * light) + light.powi(40) * 0.7;
        Color::rgba(color.x, color.y, color.z, (edge - point.length()) * side as f32 * 0.5 + 0.5).to_bytes()
    })
}

/// Orbs, stars and gems in every hue.
pub fn jewels(side: u32) -> impl Iterator<Item = Bitmap> {
    HUES.into_iter().flat_map(move |hue| {
        let star = |angle: f32| 0.5 + 0.44 * ((angle * 2.5).cos().abs()).powi(3);
        let gem = |angle: f32| 0.8 / ((angle.rem_euclid(TAU / 6.0)) - TAU / 12.0).cos();
        [glossy(side, hue, |_| 0.8), glossy(side, hue, star), glossy(side, hue, gem)]
    })
}

/// Grass, sand, water or stone, 32 pixels a side.
pub fn tile(kind: usize) -> Bitmap {
    let (base, mut rng) = (rgb([0x5a9e4b, 0xd9c27e, 0x3f7fc4, 0x7d8088][kind]), fastrand::Rng::with_seed(kind as u64));
    Bitmap::from_fn(Extent::new(32, 32), |x, y| {
        let pattern = match kind {
            2 => 0.06 * ((y as f32 + 2.0 * (x as f32 * TAU / 16.0).sin()) * TAU / 8.0).sin(),
            3 if y % 8 == 0 || (x + y / 8 * 8) % 16 == 0 => -0.2,
            _ => 0.0,
        };
        let color = base * (1.0 + pattern + (rng.f32() - 0.5) * 0.08);
        Color::rgb(color.x, color.y, color.z).to_bytes()
    })
}

/// A small ghost, 32 pixels a side, as 8-bit palette art whose index 0 is transparent.
pub fn character(hue: u32) -> Result<Bitmap> {
    let bytes = |color: Vec3| color.to_array().map(|value| (value * 255.0) as u8);
    let palette = [[255, 0, 255], bytes(rgb(hue)), bytes(rgb(hue) * 0.45), [255; 3], [24, 20, 37]];
    let index = |x: u32, y: u32| {
        // Mirrored about the middle, in pixels of two by two.
        let point = vec2(((x / 2) as f32 - 7.5).abs(), (y / 2) as f32 - 7.0);
        let hem = 6.5 + (point.x as u32 / 2 % 2) as f32;
        let depth = (6.4 - vec2(point.x, point.y.min(0.0)).length()).min(hem - point.y);
        let eye = (point - vec2(2.5, -0.5)).abs();
        match depth {
            ..0.0 => 0,
            ..1.0 => 2,
            _ if point == Vec2::new(2.5, 0.0) => 4,
            _ if eye.x + eye.y < 2.0 => 3,
            _ => 1,
        }
    };
    let indices: Vec<u8> = (0..32 * 32).map(|at| index(at % 32, at / 32)).collect();
    Bitmap::from_indexed(Extent::new(32, 32), &indices, &palette, Some(0))
}
