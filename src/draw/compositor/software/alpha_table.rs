//! What the host's binner knows of each texture: where it is, and an alpha summed-area table.

use glam::{UVec2, UVec4};

use super::class::Class;
use super::gather_atlas::GatherAtlas;
use crate::draw::compositor::record::Record;
use crate::draw::resident::{LiveTexture, Textures, slot_of};
use crate::draw::sprite::{Features, Instance};

/// How much of what is behind it a sprite occludes within a tile, or a texture within a rectangle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cover {
    Clear,
    Partial,
    Opaque,
}

pub(in crate::draw::compositor) struct AlphaTable {
    key: u32,
    edit: u64,
    /// Where the texture starts in its image.
    pub origin: UVec2,
    pub extent: UVec2,
    /// Those of a record.
    pub flags: u32,
    pub class: Class,
    /// The total alpha above and to the left of each corner of each texel. It is empty if the host does not know the
    /// texels.
    sums: Vec<u32>,
}

impl AlphaTable {
    pub(super) fn new(texture: &LiveTexture<'_>) -> Self {
        let rect = texture.rect;
        let flag_if = |features: Features, flag: u32| if texture.features.contains(features) { flag } else { 0 };
        let filter = flag_if(Features::NEAREST, Record::NEAREST) | flag_if(Features::SHARP_FILTER, Record::SHARP);
        Self {
            key: texture.key,
            edit: texture.edit,
            origin: UVec2::new(rect.x.cast_unsigned(), rect.y.cast_unsigned()),
            extent: UVec2::new(rect.width, rect.height),
            flags: texture.layer.unwrap_or(0) | filter,
            class: if texture.layer.is_some_and(GatherAtlas::holds) { Class::empty() } else { Class::SAMPLED },
            sums: summed_areas(texture.alphas, rect.width as usize),
        }
    }

    /// What the texels between these left, top, right and bottom edges are like. It takes four loads at any size.
    #[inline]
    pub(super) fn cover(&self, edges: UVec4) -> Cover {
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

fn summed_areas(alphas: &[u8], width: usize) -> Vec<u32> {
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

/// A table for each slot of the textures. They are built only once sprites are binned.
#[derive(Default)]
pub(in crate::draw::compositor) struct AlphaTables {
    slots: Vec<Option<AlphaTable>>,
    /// What [`Textures::edits`] was when tables were last dropped, and when they were last built.
    dropped_at: u64,
    built_at: u64,
}

impl AlphaTables {
    /// Frees the tables of the textures that were changed, moved or removed.
    pub fn drop_stale(&mut self, textures: &Textures) {
        if std::mem::replace(&mut self.dropped_at, textures.edits()) != textures.edits() {
            for (table, texture) in self.slots.iter_mut().zip(textures.slots()) {
                table.take_if(|table| texture.is_none_or(|texture| texture.edit != table.edit));
            }
        }
    }

    /// Gives every texture a table. The stale ones must have been dropped.
    pub fn build_missing(&mut self, textures: &Textures) {
        if std::mem::replace(&mut self.built_at, textures.edits()) != textures.edits() {
            self.slots.resize_with(textures.slots().len(), || None);
            for (table, texture) in self.slots.iter_mut().zip(textures.slots()).filter(|(table, _)| table.is_none()) {
                *table = texture.as_ref().map(AlphaTable::new);
            }
        }
    }

    /// The table for an instance's key, unless its texture was removed.
    #[inline]
    pub(super) fn get(&self, key: u32) -> Option<&AlphaTable> {
        self.slots.get(slot_of(key))?.as_ref().filter(|table| table.key == key & Instance::TEXTURE)
    }

    /// Tables for one texture.
    #[cfg(test)]
    pub(super) fn of(texture: &LiveTexture<'_>) -> Self {
        let slots = (0..=slot_of(texture.key)).map(|_| Some(AlphaTable::new(texture))).collect();
        Self { slots, ..Self::default() }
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
        let table = AlphaTable::new(&LiveTexture {
            key: 1,
            edit: 1,
            rect,
            layer: Some(0),
            features: Features::NEAREST,
            alphas: &alphas,
        });
        let spans = |end: u32| (0..end).flat_map(move |from| (from + 1..=end).map(move |to| from..to));
        for (xs, ys) in spans(4).flat_map(|xs| spans(3).map(move |ys| (xs.clone(), ys))) {
            let all = |alpha| ys.clone().all(|y| xs.clone().all(|x| alphas[(y * 4 + x) as usize] == alpha));
            let cover = table.cover(UVec4::new(xs.start, ys.start, xs.end, ys.end));
            assert_eq!((cover == Cover::Clear, cover == Cover::Opaque), (all(0), all(255)), "{xs:?} by {ys:?}");
        }
    }
}
