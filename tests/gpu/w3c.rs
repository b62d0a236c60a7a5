//! The formulas of the W3C's Compositing and Blending Level 1, step by step as it gives them.

use ashglow::draw::GroupBlend::{self, *};
use ashglow::glam::{DVec3, DVec4};

pub const MODES: [GroupBlend; 16] = [
    Normal, Multiply, Screen, Overlay, Darken, Lighten, ColorDodge, ColorBurn, HardLight, SoftLight, Difference,
    Exclusion, Hue, Saturation, Color, Luminosity,
];

fn separable(mode: GroupBlend, b: f64, s: f64) -> f64 {
    match mode {
        Multiply => b * s,
        Screen => b + s - b * s,
        Overlay => separable(HardLight, s, b),
        Darken => b.min(s),
        Lighten => b.max(s),
        ColorDodge if b == 0.0 => 0.0,
        ColorDodge if s == 1.0 => 1.0,
        ColorDodge => (b / (1.0 - s)).min(1.0),
        ColorBurn if b == 1.0 => 1.0,
        ColorBurn if s == 0.0 => 0.0,
        ColorBurn => 1.0 - ((1.0 - b) / s).min(1.0),
        HardLight if s <= 0.5 => separable(Multiply, b, 2.0 * s),
        HardLight => separable(Screen, b, 2.0 * s - 1.0),
        SoftLight if s <= 0.5 => b - (1.0 - 2.0 * s) * b * (1.0 - b),
        SoftLight if b <= 0.25 => b + (2.0 * s - 1.0) * (((16.0 * b - 12.0) * b + 4.0) * b - b),
        SoftLight => b + (2.0 * s - 1.0) * (b.sqrt() - b),
        Difference => (b - s).abs(),
        Exclusion => b + s - 2.0 * b * s,
        _ => s,
    }
}

fn lum(c: DVec3) -> f64 {
    0.3 * c.x + 0.59 * c.y + 0.11 * c.z
}

fn set_lum(c: DVec3, l: f64) -> DVec3 {
    let mut c = c + (l - lum(c));
    let (l, n, x) = (lum(c), c.min_element(), c.max_element());
    if n < -1e-12 {
        c = l + (c - l) * l / (l - n);
    }
    if x > 1.0 + 1e-12 {
        c = l + (c - l) * (1.0 - l) / (x - l);
    }
    c
}

fn sat(c: DVec3) -> f64 {
    c.max_element() - c.min_element()
}

fn set_sat(c: DVec3, s: f64) -> DVec3 {
    let mut order = [0, 1, 2];
    order.sort_by(|&a, &b| c[a].total_cmp(&c[b]));
    let [min, mid, max] = order;
    let mut result = DVec3::ZERO;
    if c[max] > c[min] {
        result[mid] = (c[mid] - c[min]) * s / (c[max] - c[min]);
        result[max] = s;
    }
    result
}

/// All three colours are premultiplied.
pub fn composite(mode: GroupBlend, source: DVec4, backdrop: DVec4) -> DVec4 {
    if mode == Add {
        return (source + backdrop).min(DVec4::ONE);
    }
    let straight = |color: DVec4| if color.w > 0.0 { color.truncate() / color.w } else { DVec3::ZERO };
    let (s, b) = (straight(source), straight(backdrop));
    let blended = match mode {
        Hue => set_lum(set_sat(s, sat(b)), lum(b)),
        Saturation => set_lum(set_sat(b, sat(s)), lum(b)),
        Color => set_lum(s, lum(b)),
        Luminosity => set_lum(b, lum(s)),
        _ => DVec3::from_array([0, 1, 2].map(|channel| separable(mode, b[channel], s[channel]))),
    };
    let mixed = (1.0 - backdrop.w) * s + backdrop.w * blended;
    mixed.extend(1.0) * source.w + backdrop * (1.0 - source.w)
}
