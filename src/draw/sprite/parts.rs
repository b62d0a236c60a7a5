//! Sprites that show part of their box: a sheet's trimmed frames, and the pieces of a nine-slice.

use glam::Vec2;

use super::builder::{Geometry, Packing, Sprite};
use super::instance::Instance;
use crate::error::ensure;
use crate::{Extent, Rect, Result};

/// How far below its origin a box of this height stands. The origin is a share of the way down the box.
#[inline(always)]
pub(crate) fn foot_below_origin(origin: f32, height: f32) -> f32 {
    let to_bottom = (-origin * height).max((1.0 - origin) * height);
    if to_bottom < 0.5 * height.abs() { 0.0 } else { to_bottom }
}

impl Sprite {
    /// Makes the size, origin and flips apply to the box that the source was trimmed from.
    pub(crate) fn packed(mut self, packing: Packing) -> Self {
        self.packing = Some(packing);
        self
    }

    /// The y at which it stands when it is y-sorted. `instance` is its compact form.
    #[inline(always)]
    pub(crate) fn foot(&self, instance: &Instance) -> f32 {
        if let Geometry::Triangle { .. } = self.geometry {
            return instance.foot();
        }
        let picture = self.packing.map_or(self.source.extent().as_vec2(), |packing| packing.size);
        let height = self.size.unwrap_or(self.across(picture)).y * self.scale.y;
        self.position.y + foot_below_origin(self.origin.y, height)
    }

    #[inline(always)]
    fn upright_source(&self, packing: Packing) -> Vec2 {
        let size = self.source.extent().as_vec2();
        if packing.turned { Vec2::new(size.y, size.x) } else { size }
    }

    /// The sprite that shows only the part of this one's box from `corner` on, both given as shares of the picture.
    #[inline(always)]
    fn part(&self, box_size: Vec2, corner: Vec2, share: Vec2) -> Self {
        let [corner, share] = [self.across(corner), self.across(share)];
        let corner = Vec2::select(self.flip.cmplt(Vec2::ZERO), 1.0 - corner - share, corner);
        let mut part = *self;
        part.size = Some(box_size * share);
        part.origin = (self.origin - corner) / share;
        part
    }

    /// The plain sprite that draws the same pixels.
    #[inline(always)]
    pub(super) fn unpacked(self, packing: Packing) -> Self {
        let box_size = self.size.unwrap_or(self.across(packing.size));
        let mut plain = self.part(box_size, packing.offset / packing.size, self.upright_source(packing) / packing.size);
        if packing.turned {
            // Turning back is a transposition and a flip.
            plain.flip *= self.across(Vec2::new(1.0, -1.0));
            plain.flags ^= Instance::TRANSPOSED;
        }
        plain.packing = None;
        plain
    }

    /// The slices of [`Scene::nine_slice`](crate::draw::Scene::nine_slice) that show anything.
    pub(crate) fn nine_slices(self, center: Rect) -> Result<impl Iterator<Item = Self>> {
        let untrimmed = Packing { size: self.source.extent().as_vec2(), offset: Vec2::ZERO, turned: false };
        let packing = self.packing.unwrap_or(untrimmed);
        let whole = Extent::new(packing.size.x as u32, packing.size.y as u32);
        let fits = matches!(self.geometry, Geometry::Quad) && !center.is_empty() && whole.rect().contains(center);
        ensure!(fits, OutOfBounds, "a nine-slice's centre, {center}, is not inside its {whole} picture");

        let box_size = self.size.unwrap_or(self.across(packing.size));
        let drawn = self.across(box_size).abs();
        // The four cuts each way: in the picture's texels, and as shares of the sprite.
        let texels = [Vec2::ZERO, center.origin(), center.origin() + center.extent().as_vec2(), packing.size];
        let borders = (packing.size - center.extent().as_vec2()).max(drawn);
        let shares = [Vec2::ZERO, texels[1] / borders, 1.0 - (packing.size - texels[2]) / borders, Vec2::ONE];
        let kept = self.upright_source(packing);

        Ok((0..9).filter_map(move |slice| {
            let span = |cuts: [Vec2; 4]| [0, 1].map(|end| Vec2::new(cuts[slice % 3 + end].x, cuts[slice / 3 + end].y));
            let [from, to] = span(texels);
            let [corner, end] = span(shares);
            // What trimming left of this slice, within the source.
            let [low, high] = [from, to].map(|cut| (cut - packing.offset).clamp(Vec2::ZERO, kept));
            if high.cmple(low).any() || end.cmple(corner).any() {
                return None;
            }
            let [x, y, width, height] = match packing.turned {
                true => [kept.y - high.y, low.x, high.y - low.y, high.x - low.x],
                false => [low.x, low.y, high.x - low.x, high.y - low.y],
            };
            let source = Rect::new(self.source.x + x as i32, self.source.y + y as i32, width as u32, height as u32);
            let packing = Packing { size: to - from, offset: packing.offset + low - from, ..packing };
            Some(self.part(box_size, corner, end - corner).source(source).packed(packing))
        }))
    }
}
