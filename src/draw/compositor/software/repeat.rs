//! What the binner does for a texture that repeats.

use std::ops::Range;

use glam::{BVec2, IVec2, IVec4, UVec4, Vec2, Vec2Swizzles, Vec4, Vec4Swizzles};

use super::alpha_table::{AlphaTable, Cover};
use super::cover::filter_margin;
use super::place::Placed;
use crate::draw::compositor::record::Record;
use crate::draw::sprite::{pack_pair, unpack_pair};

/// Cuts an unscaled sprite wherever its texture starts again. Each piece is an ordinary unscaled sprite. It gives
/// those that reach these `rows` of pixels.
pub(super) fn pieces<'a>(
    whole: Placed<'a>,
    table: &'a AlphaTable,
    rows: Range<i32>,
) -> impl Iterator<Item = Placed<'a>> {
    let size = whole.bounds.zw() - whole.bounds.xy();
    let start = whole.first_texel.as_ivec2();
    let period = table.extent.as_ivec2();
    let flip = BVec2::new(whole.record.has(Record::FLIP_X), whole.record.has(Record::FLIP_Y));
    let [top, bottom] = [rows.start, rows.end].map(|y| (y - whole.bounds.y).max(0).min(size.y));
    let [top, bottom] = if flip.y { [size.y - bottom, size.y - top] } else { [top, bottom] };
    let end = (start + IVec2::new(size.x, bottom) + period - 1) / period;
    let all = ((start.y + top) / period.y..end.y).flat_map(move |y| (0..end.x).map(move |x| IVec2::new(x, y)));
    all.map(move |turns| {
        // In texels from the sprite's first.
        let from = (turns * period - start).max(IVec2::ZERO);
        let to = ((turns + 1) * period - start).min(size);
        let corner = whole.bounds.xy() + IVec2::select(flip, size - to, from);
        let size = pack_pair((to - from).as_uvec2());
        let record = Record {
            first_pixel: pack_pair(corner.as_uvec2()),
            size,
            source: pack_pair(table.origin + (start + from - turns * period).as_uvec2()),
            source_size: size,
            flags: whole.record.flags & !Record::REPEATING,
            ..whole.record
        };
        Placed { record, bounds: IVec4::from((corner, corner + to - from)), ..whole }
    })
}

/// Like [`of_scaled`](super::cover::of_scaled). Where a box crosses the texture's edge, all along that axis counts.
pub(super) fn cover_of_scaled<'a>(sprite: &Placed<'_>, table: &'a AlphaTable) -> impl Fn(Vec4) -> Cover + use<'a> {
    let record = &sprite.record;
    let scroll = unpack_pair(record.scroll).as_vec2() / f32::from(u16::MAX);
    let center = record.half_size + scroll + sprite.first_texel.as_vec2();
    // Far along a long source, a float is coarse.
    let margin = filter_margin(record) + center * (4.0 * f32::EPSILON);
    let period = table.extent.as_vec2();
    move |span| {
        let texels = (span + Vec4::from((center - margin, center + margin))).floor();
        let wrapped = texels - ((texels.xy() / period).floor() * period).xyxy();
        let fits = wrapped.xy().cmpge(Vec2::ZERO) & wrapped.zw().cmplt(period);
        let first = Vec2::select(fits, wrapped.xy(), Vec2::ZERO);
        let end = Vec2::select(fits, wrapped.zw() + 1.0, period);
        table.cover(UVec4::from((first.as_uvec2(), end.as_uvec2())))
    }
}
