//! The built-in art, painted from formulas and small grids.

use std::f32::consts::TAU;

use ashglow::glam::{IVec2, Vec2, Vec3, ivec2, vec2, vec3};
use ashglow::{Bitmap, Color, Extent, Result};

/// Warm embers to cool dusk.
pub const HUES: [u32; 6] = [0xffc857, 0xff8552, 0xf2547d, 0xb56cf0, 0x5b8cff, 0x3fd6c6];
const LIGHT: Vec3 = vec3(-0.42, -0.55, 0.72);

fn rgb(hex: u32) -> Vec3 {
    let Color { r, g, b, .. } = Color::hex(hex);
    vec3(r, g, b)
}

/// A square picture of `shade`, which gives the colour and the opacity at each point from -1 to 1.
fn paint(side: u32, shade: impl Fn(Vec2) -> (Vec3, f32)) -> Bitmap {
    Bitmap::from_fn(Extent::new(side, side), |x, y| {
        let (color, alpha) = shade((vec2(x as f32, y as f32) + 0.5) / side as f32 * 2.0 - 1.0);
        Color::rgba(color.x, color.y, color.z, alpha).to_bytes()
    })
}

/// A cut stone with so many corners, seen from above: a flat table, and a crown of triangular facets around it.
pub fn gem(side: u32, hue: u32, corners: u32) -> Bitmap {
    const TABLE: f32 = 0.52;
    let wedge = TAU / corners as f32;
    let hue = rgb(hue);
    let pixel = 2.0 / side as f32;
    paint(side, |point| {
        // In the frame of the nearest side, x runs out to 1 at that side, and y to ±1 at its corners.
        let outwards = Vec2::from_angle(((point.to_angle() / wedge).floor() + 0.5) * wedge);
        let half = Vec2::from_angle(wedge / 2.0) * (1.0 - pixel);
        let local = vec2(point.dot(outwards), point.dot(outwards.perp())) / half;
        let facet = |slope: Vec2| {
            let light = outwards.rotate(slope).extend(1.0).normalize().dot(LIGHT).max(0.0);
            hue * hue.lerp(Vec3::ONE, light) * (0.38 + 0.72 * light) + light.powi(14) * 0.5
        };
        let ramp = |distance: f32| (distance / pixel + 0.5).clamp(0.0, 1.0);
        let beside = (local.y.abs() - (local.x - TABLE) / (1.0 - TABLE)) * half.y * 0.5;
        let crown = facet(vec2(1.3, 0.0)).lerp(facet(vec2(0.55, 0.4 * local.y.signum())), ramp(beside));
        let table = hue.lerp(Vec3::ONE, 0.18 + 0.45 * point.dot(LIGHT.truncate()));
        (table.lerp(crown, ramp((local.x - TABLE) * half.x)), ramp((1.0 - local.x) * half.x))
    })
}

/// A point of light with a white heart and four rays.
pub fn spark(side: u32, hue: u32) -> Bitmap {
    paint(side, |point| {
        let out = point.length();
        let across = point.abs().min_element();
        let rays = (1.0 - out).max(0.0) * (-across * 11.0).exp() * 1.3;
        let light = rays + 1.5 * (-out * out * 11.0).exp() + 0.25 * (1.0 - out).max(0.0).powi(2);
        (rgb(hue).lerp(Vec3::ONE, (light * 0.55 - 0.5).clamp(0.0, 0.9)), light)
    })
}

/// A glowing ball. What lies outside it is too faint to take an id or a depth.
pub fn sun(side: u32) -> Bitmap {
    const BALL: f32 = 0.62;
    paint(side, |point| {
        let out = point.length();
        let heat = (1.0 - (out / BALL).powi(2)).max(0.0).sqrt();
        let halo = 0.45 * ((1.0 - out) / (1.0 - BALL)).clamp(0.0, 1.0).powi(2);
        (rgb(0xffc061).lerp(rgb(0xfffdf0), heat), halo.max((BALL - out) * side as f32 * 0.3 + 0.5))
    })
}

/// Three cuts of gem in every hue.
pub fn jewels(side: u32) -> impl Iterator<Item = Bitmap> {
    HUES.into_iter().flat_map(move |hue| [8, 5, 6].map(|corners| gem(side, hue, corners)))
}

/// Moss, sand, water or paving, 32 pixels a side. Their tones are close and dark, so that characters stand out.
pub fn tile(kind: usize) -> Bitmap {
    let base = rgb([0x3f7058, 0x87745a, 0x34608c, 0x555570][kind]);
    let marks = [ivec2(3, 4), ivec2(11, 3), ivec2(7, 9), ivec2(12, 12), ivec2(3, 13)];
    Bitmap::from_fn(Extent::new(32, 32), |x, y| {
        let at = ivec2(x as i32 / 2, y as i32 / 2);
        let marked = |shape: &[[i32; 2]]| marks.iter().any(|&mark| shape.contains(&(at - mark).to_array()));
        let brick = ivec2(at.x + at.y / 8 * 4, at.y) % 8;
        let pattern = match kind {
            0 if marked(&[[-1, -1], [0, 0], [1, -1], [1, -2]]) => 0.24,
            1 if marked(&[[0, 0], [1, 0]]) => -0.13,
            1 if marked(&[[0, -1]]) => 0.14,
            2 if marked(&[[-2, 0], [-1, -1], [0, -1], [1, 0], [2, 0]]) => 0.3,
            3 if brick.max_element() == 7 => -0.2,
            3 if brick.y == 0 => 0.12,
            _ => 0.0,
        };
        let bevel = match ivec2(x as i32, y as i32) {
            IVec2 { x: 31, .. } | IVec2 { y: 31, .. } => -0.25,
            IVec2 { x: 0, .. } | IVec2 { y: 0, .. } => 0.1,
            _ => 0.0,
        };
        let color = base * (1.0 + pattern + bevel);
        Color::rgb(color.x, color.y, color.z).to_bytes()
    })
}

/// The left halves of a lantern, an owl and a moth. Each letter's place in [`INKS`] is its palette index.
#[rustfmt::skip]
const CHARACTERS: [&str; 16] = [
    "......oo ........ ....o...",
    ".....o.. ..oo.... .....o..",
    ".....ooo ..obo... .ooo..oo",
    "...oobbb ..obbooo obbbooll",
    "..obbbbb ..obbbbb oblbbool",
    "..osssss .obwwwbb obwlboll",
    "..oyyyyy .obwowwb oblbbboo",
    "..oywwww .obwowwy .obbbsol",
    "..oywoww .obbwwby ..oossoy",
    "..oywoww osobbbbb ..obbsol",
    "..oywwwo ossoblll .obybsoy",
    "..oyyyyy ossollsl .obbbool",
    "..osssss .osolsll .obbo.oy",
    "..obbbbb ..oollll ..oo...o",
    "...ooooo ...ooooo ........",
    "....oo.. ....yy.. ........",
];
const INKS: &str = ".osblwy";

/// A creature of the night, 32 pixels a side, as 8-bit palette art whose index 0 is transparent.
pub fn character(hue: u32) -> Result<Bitmap> {
    let body = rgb(hue);
    let cream = rgb(0xfff8e7);
    let palette = [rgb(0xff00ff), rgb(0x1a1428), body * 0.62, body, body.lerp(cream, 0.6), cream, rgb(0xffd96b)];
    let kind = HUES.iter().position(|&known| known == hue).unwrap_or(0) % 3;
    let index = |x: usize, y: usize| {
        let ink = CHARACTERS[y].as_bytes()[kind * 9 + x.min(15 - x)];
        INKS.find(char::from(ink)).unwrap_or(0) as u8
    };
    let indices: Vec<u8> = (0..32 * 32).map(|at| index(at % 32 / 2, at / 32 / 2)).collect();
    let palette = palette.map(|color| color.to_array().map(|value| (value * 255.0) as u8));
    Bitmap::from_indexed(Extent::new(32, 32), &indices, &palette, Some(0))
}
