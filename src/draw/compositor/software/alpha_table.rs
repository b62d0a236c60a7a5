//! What the host's binner knows of each texture: where it is, and an alpha summed-area table.

use std::ops::Range;

use glam::{UVec2, UVec4};

use super::class::Class;
use super::gather_atlas::GatherAtlas;
use crate::draw::compositor::record::Record;
use crate::draw::resident::{ALPHA_BAND, LiveTexture, Textures, slot_of};
use crate::draw::sprite::{Features, Instance};
use crate::gpu::Wrap;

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
    /// The last change to its alphas that it has.
    alpha_edit: u64,
    /// Where the texture starts in the image that shaders read.
    pub origin: UVec2,
    /// Of one period, if it repeats.
    pub extent: UVec2,
    /// Those of a record.
    pub flags: u32,
    pub class: Class,
    /// The total alpha above and to the left of each corner of each texel. It is empty if the host does not know the
    /// texels.
    sums: Vec<u32>,
    /// Whether the totals start again in each band of rows. That is slower to read, and quick to change.
    is_banded: bool,
}

impl AlphaTable {
    pub(super) fn new(texture: &LiveTexture<'_>) -> Self {
        let rect = texture.rect;
        let flag_if = |features: Features, flag: u32| if texture.features.contains(features) { flag } else { 0 };
        let filter = flag_if(Features::NEAREST, Record::NEAREST) | flag_if(Features::SHARP_FILTER, Record::SHARP);
        let gathered_alone = texture.is_gathered && texture.layer.is_none();
        let class = match texture.layer {
            _ if gathered_alone => Class::STANDALONES,
            Some(layer) if GatherAtlas::holds(layer) => Class::ATLAS,
            _ => Class::ATLAS | Class::SAMPLED,
        };
        let home = if gathered_alone { Record::STANDALONE } else { texture.layer.unwrap_or(0) };
        let period = texture.period();
        let mut table = Self {
            key: texture.key,
            edit: texture.edit,
            alpha_edit: 0,
            origin: UVec2::new(rect.x.cast_unsigned(), rect.y.cast_unsigned()),
            extent: UVec2::new(period.width, period.height),
            flags: home | filter | flag_if(Features::REPEATS, Record::REPEATING),
            class,
            sums: Vec::new(),
            is_banded: texture.alpha_edit() > 0 && period.height as usize > ALPHA_BAND && texture.wrap != Wrap::Mirror,
        };
        if !texture.alphas.is_empty() {
            table.sums = vec![0; (period.width as usize + 1) * (period.height as usize + 1)];
            table.sum_rows(texture, 0..period.height as usize);
        }
        table.alpha_edit = texture.alpha_edit();
        table
    }

    /// Follows the changes to the texture's alphas.
    fn update(&mut self, texture: &LiveTexture<'_>) {
        if !self.is_banded {
            *self = Self::new(texture);
            return;
        }
        let height = self.extent.y as usize;
        let known = std::mem::replace(&mut self.alpha_edit, texture.alpha_edit());
        for (band, _) in texture.band_edits.iter().enumerate().filter(|&(_, &edit)| edit > known) {
            self.sum_rows(texture, band * ALPHA_BAND..height.min((band + 1) * ALPHA_BAND));
        }
    }

    fn sum_rows(&mut self, texture: &LiveTexture<'_>, rows: Range<usize>) {
        let [width, height] = [texture.rect.width, texture.rect.height].map(|side| side as usize);
        let pitch = self.extent.x as usize + 1;
        for y in rows {
            // The second half of a mirrored texture's period is the first, backwards.
            let alphas = &texture.alphas[y.min(2 * height - 1 - y) * width..][..width];
            let (above, here) = self.sums[y * pitch..][..2 * pitch].split_at_mut(pitch);
            let kept = if self.is_banded && y.is_multiple_of(ALPHA_BAND) { 0 } else { u32::MAX };
            let mut before = 0;
            let mut add = |(sum, above): (&mut u32, &u32), &alpha: &u8| {
                before += u32::from(alpha);
                *sum = (above & kept) + before;
            };
            let (forwards, backwards) = here[1..].split_at_mut(width);
            forwards.iter_mut().zip(&above[1..]).zip(alphas).for_each(|(sums, alpha)| add(sums, alpha));
            backwards
                .iter_mut()
                .zip(&above[1 + width..])
                .zip(alphas.iter().rev())
                .for_each(|(sums, alpha)| add(sums, alpha));
        }
    }

    /// What the texels between these left, top, right and bottom edges are like. It takes four loads at any size.
    #[inline]
    pub(super) fn cover(&self, edges: UVec4) -> Cover {
        let [left, top, right, bottom] = edges.to_array().map(|edge| edge as usize);
        let pitch = self.extent.x as usize + 1;
        let Some(sums) = self.sums.get(..=bottom * pitch + right) else { return Cover::Partial };
        let row = |y: usize| sums[y * pitch + right] - sums[y * pitch + left];
        let total = if self.is_banded { banded_total(row, top, bottom) } else { row(bottom) - row(top) };
        match total as usize {
            0 => Cover::Clear,
            total if total == 255 * (right - left) * (bottom - top) => Cover::Opaque,
            _ => Cover::Partial,
        }
    }
}

/// The total of the rows from `top` up to `bottom`, given that of each band's rows above any edge.
#[inline(never)]
fn banded_total(above: impl Fn(usize) -> u32, top: usize, bottom: usize) -> u32 {
    let band_ends = ((top + 1).next_multiple_of(ALPHA_BAND)..bottom).step_by(ALPHA_BAND);
    let skipped = if top.is_multiple_of(ALPHA_BAND) { 0 } else { above(top) };
    band_ends.chain([bottom]).map(&above).sum::<u32>() - skipped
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
    /// Frees the tables of the textures that were moved or removed.
    pub fn drop_stale(&mut self, textures: &Textures) {
        if std::mem::replace(&mut self.dropped_at, textures.edits()) != textures.edits() {
            for (table, texture) in self.slots.iter_mut().zip(textures.slots()) {
                table.take_if(|table| texture.is_none_or(|texture| texture.edit != table.edit));
            }
        }
    }

    /// Gives every texture a table that is up to date. The stale ones must have been dropped.
    pub fn update(&mut self, textures: &Textures) {
        if std::mem::replace(&mut self.built_at, textures.edits()) == textures.edits() {
            return;
        }
        self.slots.resize_with(textures.slots().len(), || None);
        for (table, texture) in self.slots.iter_mut().zip(textures.slots()) {
            match (table.as_mut(), texture) {
                (None, texture) => *table = texture.as_ref().map(AlphaTable::new),
                (Some(table), Some(texture)) if table.alpha_edit != texture.alpha_edit() => table.update(&texture),
                _ => {}
            }
        }
    }

    /// Notes where a standalone texture has been gathered to.
    pub(super) fn move_to(&mut self, key: u32, origin: UVec2) {
        if let Some(Some(table)) = self.slots.get_mut(slot_of(key)) {
            table.origin = origin;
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
        let table = AlphaTable::new(&LiveTexture::in_atlas(Rect::new(7, 9, 4, 3), &alphas));
        let spans = |end: u32| (0..end).flat_map(move |from| (from + 1..=end).map(move |to| from..to));
        for (xs, ys) in spans(4).flat_map(|xs| spans(3).map(move |ys| (xs.clone(), ys))) {
            let all = |alpha| ys.clone().all(|y| xs.clone().all(|x| alphas[(y * 4 + x) as usize] == alpha));
            let cover = table.cover(UVec4::new(xs.start, ys.start, xs.end, ys.end));
            assert_eq!((cover == Cover::Clear, cover == Cover::Opaque), (all(0), all(255)), "{xs:?} by {ys:?}");
        }
    }

    #[test]
    fn a_table_that_was_updated_in_bands_classes_as_a_new_one_does() {
        let mut rng = fastrand::Rng::with_seed(2);
        let rect = Rect::new(0, 0, 3, 100);
        let mut alphas = [255; 300];
        let mut band_edits = [0; 100_usize.div_ceil(ALPHA_BAND)];
        let mut table = AlphaTable::new(&LiveTexture::in_atlas(rect, &alphas));
        for edit in 1..8 {
            let top = rng.usize(..90);
            alphas[3 * top..][..30].fill([0, 0, 255][rng.usize(..3)]);
            band_edits[top / ALPHA_BAND..=(top + 9) / ALPHA_BAND].fill(edit);
            table.update(&LiveTexture { band_edits: &band_edits, ..LiveTexture::in_atlas(rect, &alphas) });
            let new = AlphaTable::new(&LiveTexture::in_atlas(rect, &alphas));
            for edges in (0..100).flat_map(|top| (top + 1..=100).map(move |bottom| UVec4::new(1, top, 3, bottom))) {
                assert_eq!(table.cover(edges), new.cover(edges), "{edges}");
            }
        }
        assert!(table.is_banded);
    }
}
