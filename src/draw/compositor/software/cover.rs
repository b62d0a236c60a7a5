//! Tells whether a sprite is clear, partial or opaque within one tile. When in doubt, it is partial.

use glam::{BVec2, IVec2, IVec4, UVec4, Vec2, Vec2Swizzles, Vec4, Vec4Swizzles};

use super::alpha_table::{AlphaTable, Cover};
use super::place::Placed;
use crate::draw::compositor::record::Record;
use crate::draw::sprite::unpack_pair;

/// The side of a tile, in pixels.
pub(super) const TILE: i32 = 8;
/// More than rounding can move a point, in pixels or in texels.
const ROUNDING: f32 = 1.0 / 64.0;
/// From the middle of a tile to its outermost pixel centres.
pub(super) const RADIUS: f32 = TILE as f32 / 2.0 - 0.5 + ROUNDING;

/// Classes the tile at a corner by exactly the texels that fall in it.
#[inline]
pub(super) fn of_unscaled<'a>(sprite: &Placed<'_>, table: &'a AlphaTable) -> impl Fn(IVec2) -> Cover + use<'a> {
    let bounds = sprite.bounds;
    let first = (unpack_pair(sprite.record.source) - table.origin).xyxy();
    let flip = BVec2::new(sprite.record.has(Record::FLIP_X), sprite.record.has(Record::FLIP_Y));
    move |corner| {
        let start = IVec2::select(flip, bounds.zw() - TILE - corner, corner - bounds.xy());
        let end = (start + TILE).min(bounds.zw() - bounds.xy());
        table.cover(first + IVec4::from((start.max(IVec2::ZERO), end)).as_uvec4())
    }
}

/// How many texels from a point its filter can reach.
#[inline]
pub(super) fn filter_margin(record: &Record) -> f32 {
    if record.has(Record::NEAREST) { ROUNDING } else { 0.5 + ROUNDING }
}

/// Classes a box of the sprite by all the texels that its filter can reach from there.
#[inline]
pub(super) fn of_scaled<'a>(record: &Record, table: &'a AlphaTable) -> impl Fn(Vec4) -> Cover + use<'a> {
    /// Adding this rounds a float to a whole number, which is then in its low bits.
    const ROUNDER: f32 = 8_388_608.0;
    let margin = filter_margin(record);
    let first = (unpack_pair(record.source) - table.origin).as_vec2();
    let last = first + unpack_pair(record.source_size).as_vec2() - 1.0;
    let center = first + record.half_size - 0.5;
    let to_texels = Vec4::from((center - margin, center + margin));
    let [first, last] = [first, last].map(|texel| texel.xyxy());
    move |span| {
        let texels = (span + to_texels).max(first).min(last) + ROUNDER;
        table.cover(UVec4::from(texels.to_array().map(|texel| texel.to_bits() & 0xffff)) + UVec4::new(0, 0, 1, 1))
    }
}

/// Classes the tile around `point` by its distance from a box's edge, which `box_coverage` in the shaders also uses.
pub(super) fn of_box(record: &Record, point: Vec2) -> Cover {
    const MARGIN: f32 = RADIUS * std::f32::consts::SQRT_2 + 0.5;
    let [radius, stroke] = [record.source, record.source_size].map(f32::from_bits);
    let corner = point.abs() - record.half_size + radius;
    let inside = radius - corner.max(Vec2::ZERO).length() - corner.max_element().min(0.0);
    // How far the point is within the painted part.
    match if stroke > 0.0 { inside.min(stroke - inside) } else { inside } {
        depth if depth < -MARGIN => Cover::Clear,
        depth if depth > MARGIN => Cover::Opaque,
        _ => Cover::Partial,
    }
}
