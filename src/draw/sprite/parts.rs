//! Sprites that show part of their box: a sheet's trimmed frames, and the pieces of a nine-slice.

use glam::Vec2;

use super::{Geometry, Instance, Sprite};
use crate::draw::Scene;
use crate::error::misuse;
use crate::{Extent, Rect};

/// How a sprite's source rectangle lies in its box, in texels.
#[derive(Clone, Copy, Debug)]
pub(in crate::draw) struct Packing {
    pub size: Vec2,
    pub offset: Vec2,
    /// The source is stored turned a quarter clockwise.
    pub turned: bool,
}

impl Sprite {
    /// Makes the size, origin and flips apply to the box that the source was trimmed from.
    pub(in crate::draw) fn packed(self, packing: Packing) -> Self {
        Self { packing: Some(packing), ..self }
    }

    fn upright_source(&self, packing: Packing) -> Vec2 {
        let [_, _, width, height] = self.source.map(f32::from);
        if packing.turned { Vec2::new(height, width) } else { Vec2::new(width, height) }
    }

    /// From the picture's axes to the sprite's.
    fn across(&self, v: Vec2) -> Vec2 {
        if self.flags & Instance::TRANSPOSED != 0 { Vec2::new(v.y, v.x) } else { v }
    }

    /// The sprite that shows only the part of this one's box from `corner` on, both given as shares of the picture.
    fn part(&self, box_size: Vec2, corner: Vec2, share: Vec2) -> Self {
        let (corner, share) = (self.across(corner), self.across(share));
        let corner = Vec2::select(self.flip.cmplt(Vec2::ZERO), 1.0 - corner - share, corner);
        Self { size: Some(box_size * share), origin: (self.origin - corner) / share, ..*self }
    }

    /// The plain sprite that draws the same pixels.
    #[inline]
    pub(super) fn unpacked(self, packing: Packing) -> Self {
        let box_size = self.size.unwrap_or(self.across(packing.size));
        let mut plain = self.part(box_size, packing.offset / packing.size, self.upright_source(packing) / packing.size);
        if packing.turned {
            // Turning back is a transposition and a flip.
            plain.flip *= self.across(Vec2::new(1.0, -1.0));
            plain.flags ^= Instance::TRANSPOSED;
        }
        Self { packing: None, ..plain }
    }
}

impl Scene {
    /// Adds `sprite` in nine slices: at any [size](Sprite::size) its corners keep theirs, and its edges stretch along
    /// their length. `center` is the part that stretches both ways, in texels from the picture's top left corner.
    ///
    /// [`Sprite::scale`] scales the corners too. In a sprite too small for its corners, they shrink to fit.
    pub fn nine_slice(&mut self, sprite: Sprite, center: Rect) {
        let [x, y, width, height] = sprite.source.map(f32::from);
        let packing =
            sprite.packing.unwrap_or(Packing { size: Vec2::new(width, height), offset: Vec2::ZERO, turned: false });
        let whole = Extent::new(packing.size.x as u32, packing.size.y as u32);
        if !matches!(sprite.geometry, Geometry::Quad) || center.is_empty() || !whole.rect().contains(center) {
            return self
                .fail(misuse!(OutOfBounds, "a nine-slice's centre, {center}, is not inside its {whole} picture"));
        }
        let box_size = sprite.size.unwrap_or(sprite.across(packing.size));
        let drawn = sprite.across(box_size).abs();
        let texels = [Vec2::ZERO, center.origin(), center.origin() + center.extent().as_vec2(), packing.size];
        let borders = (packing.size - center.extent().as_vec2()).max(drawn);
        let shares = [Vec2::ZERO, texels[1] / borders, 1.0 - (packing.size - texels[2]) / borders, Vec2::ONE];
        let kept = sprite.upright_source(packing);

        for (row, column) in (0..9).map(|slice| (slice / 3, slice % 3)) {
            let span = |cuts: [Vec2; 4]| [0, 1].map(|end| Vec2::new(cuts[column + end].x, cuts[row + end].y));
            let ([from, to], [corner, end]) = (span(texels), span(shares));
            // What trimming left of this slice, within the source.
            let [low, high] = [from, to].map(|cut| (cut - packing.offset).clamp(Vec2::ZERO, kept));
            if high.cmple(low).any() || end.cmple(corner).any() {
                continue;
            }
            let source = match packing.turned {
                true => [x + kept.y - high.y, y + low.x, high.y - low.y, high.x - low.x],
                false => [x + low.x, y + low.y, high.x - low.x, high.y - low.y],
            };
            let slice = Sprite { source: source.map(|n| n as u16), ..sprite.part(box_size, corner, end - corner) };
            self.sprite(slice.packed(Packing { size: to - from, offset: packing.offset + low - from, ..packing }));
        }
    }
}
