//! What the host's binner knows of each texture: where it is, and which parts of it are clear or opaque.

use glam::{UVec2, UVec4};

use super::record::{Needs, Record};
use super::squares;
use crate::draw::textures::{Texels, Textures, slot_of};

/// How much of a tile a sprite, or a part of a texture, hides.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cover {
    Clear,
    Partial,
    Opaque,
}

pub(super) struct Silhouette {
    key: u32,
    edit: u64,
    /// Where it starts in its image.
    pub origin: UVec2,
    pub extent: UVec2,
    /// Those of a record.
    pub flags: u32,
    pub needs: Needs,
    /// A summed-area table: the total alpha above and to the left of each corner of each texel. It is empty if the
    /// host does not know the texels.
    sums: Vec<u32>,
}

impl Silhouette {
    fn new(texels: &Texels<'_>) -> Self {
        let extent = UVec2::new(texels.rect.width, texels.rect.height);
        Self {
            key: texels.key,
            edit: texels.edit,
            origin: UVec2::new(texels.rect.x.cast_unsigned(), texels.rect.y.cast_unsigned()),
            extent,
            flags: texels.layer.unwrap_or(0) | if texels.nearest { Record::NEAREST } else { 0 },
            needs: if squares::holds(texels) { Needs::empty() } else { Needs::SAMPLER },
            sums: summed(texels.alphas, extent.x as usize),
        }
    }

    /// What the texels between these left, top, right and bottom edges are like. It takes four loads at any size.
    #[inline]
    pub fn cover(&self, edges: UVec4) -> Cover {
        let [left, top, right, bottom] = edges.to_array().map(|edge| edge as usize);
        let pitch = self.extent.x as usize + 1;
        let Some(sums) = self.sums.get(..=bottom * pitch + right) else { return Cover::Partial };
        let row = |y: usize| sums[y * pitch + right] - sums[y * pitch + left];
        match (row(bottom) - row(top)) as usize {
            0 => Cover::Clear,
            total if total == 255 * (right - left) * (bottom - top) => Cover::Opaque,
            _ => Cover::Partial,
        }
    }
}

fn summed(alphas: &[u8], width: usize) -> Vec<u32> {
    if alphas.is_empty() {
        return Vec::new();
    }
    let pitch = width + 1;
    let mut sums = vec![0; pitch * (alphas.len() / width + 1)];
    for (y, row) in alphas.chunks_exact(width).enumerate() {
        let (above, here) = sums[y * pitch..][..2 * pitch].split_at_mut(pitch);
        let mut before = 0;
        for ((sum, above), &alpha) in here[1..].iter_mut().zip(&above[1..]).zip(row) {
            before += u32::from(alpha);
            *sum = above + before;
        }
    }
    sums
}

/// A silhouette for each slot of the texture table.
#[derive(Default)]
pub(super) struct Silhouettes {
    slots: Vec<Option<Silhouette>>,
    edits: u64,
}

impl Silhouettes {
    /// Catches up with the textures that were added, changed or removed.
    pub fn refresh(&mut self, textures: &Textures) {
        if std::mem::replace(&mut self.edits, textures.edits()) == textures.edits() {
            return;
        }
        self.slots.resize_with(textures.texels().len(), || None);
        for (silhouette, texels) in self.slots.iter_mut().zip(textures.texels()) {
            if silhouette.as_ref().map(|silhouette| silhouette.edit) != texels.as_ref().map(|texels| texels.edit) {
                *silhouette = texels.as_ref().map(Silhouette::new);
            }
        }
    }

    /// The silhouette for an instance's key, unless its texture was removed.
    #[inline]
    pub fn get(&self, key: u32) -> Option<&Silhouette> {
        self.slots
            .get(slot_of(key))?
            .as_ref()
            .filter(|silhouette| silhouette.key == key & crate::draw::textures::KEY_MASK)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rect;

    #[test]
    fn every_rectangle_is_classed_as_its_texels_are() {
        let alphas = [0, 0, 255, 255, 0, 1, 255, 255, 0, 0, 254, 255];
        let rect = Rect::new(7, 9, 4, 3);
        let silhouette =
            Silhouette::new(&Texels { key: 1, edit: 1, rect, layer: Some(0), nearest: true, alphas: &alphas });
        let spans = |end: u32| (0..end).flat_map(move |from| (from + 1..=end).map(move |to| from..to));
        for (xs, ys) in spans(4).flat_map(|xs| spans(3).map(move |ys| (xs.clone(), ys))) {
            let all = |alpha| ys.clone().all(|y| xs.clone().all(|x| alphas[(y * 4 + x) as usize] == alpha));
            let cover = silhouette.cover(UVec4::new(xs.start, ys.start, xs.end, ys.end));
            assert_eq!((cover == Cover::Clear, cover == Cover::Opaque), (all(0), all(255)), "{xs:?} by {ys:?}");
        }
    }
}
