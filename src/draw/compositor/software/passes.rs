//! The sprites of a batch that must be rasterised, less those that are occluded, in as few passes as their overlaps allow.
//!
//! Each tile counts its own levels, from the front. A rasterised sprite ends the list that each of its tiles has so far,
//! and takes the highest of their levels. So a pass holds all the sprites of one level, wherever they are in the scene.

use std::ops::Range;
use std::sync::Arc;

use super::band::{Band, HEIGHT, Rasterised};
use crate::Rect;
use crate::draw::list::{DrawList, InstanceSource, Item, ItemKind};
use crate::draw::sprite::{Instance, View};

/// The rasterised sprites of one slice.
#[derive(Default)]
pub(super) struct RasterPasses {
    /// With the top of each one's band, from the rearmost level, and within that in the scene's order.
    sprites: Vec<(Rasterised, i32)>,
    /// What the items of the last pass refer to.
    instances: Arc<Vec<Instance>>,
    items: Vec<Item>,
    /// The ranges of `sprites` that are the items of the last pass, and the pixels of each.
    draws: Vec<(Range<usize>, Rect)>,
}

impl RasterPasses {
    pub fn gather<'a>(&mut self, bands: impl Iterator<Item = &'a Band>) {
        self.sprites.clear();
        self.sprites.extend(bands.flat_map(|band| band.rasterised.iter().map(|&sprite| (sprite, band.top))));
        self.sprites.sort_unstable_by_key(|&(sprite, top)| (!sprite.level, sprite.item, top, sprite.index));
    }

    /// The rearmost level, if there are any.
    pub fn highest_level(&self) -> Option<u32> {
        self.sprites.first().map(|(sprite, _)| sprite.level)
    }

    /// The items that draw one level. `batch` has the items that were binned.
    pub fn items(&mut self, list: &DrawList<'_>, batch: &[Item], level: u32) -> &[Item] {
        self.items.clear();
        self.find_draws(level);
        let instances = Arc::make_mut(&mut self.instances);
        instances.clear();
        for (sprite, _) in self.draws.iter().flat_map(|(range, _)| &self.sprites[range.clone()]) {
            instances.extend(list.instances.of(&batch[sprite.item as usize]).get(sprite.index as usize));
        }

        let mut end = 0;
        for (range, pixels) in &self.draws {
            let mut item = batch[self.sprites[range.start].0.item as usize].clone();
            item.view = View { clip: item.view.clip.intersect(*pixels), ..item.view };
            match &mut item.kind {
                ItemKind::Sprites(sprites) => {
                    sprites.source = InstanceSource::Shared(self.instances.clone());
                    sprites.range = end..end + range.len();
                    end = sprites.range.end;
                }
                ItemKind::Tiles(tiles) => tiles.area = tiles.area.intersect(*pixels),
                ItemKind::Group(_) => {}
            }
            self.items.push(item);
        }
        &self.items
    }

    /// Lets go of what the last items held.
    pub fn release(&mut self) {
        self.items.clear();
    }

    /// A draw has the sprites of one item in one band, or in several bands that have just the same.
    fn find_draws(&mut self, level: u32) {
        self.draws.clear();
        let mut end = self.sprites.partition_point(|(sprite, _)| sprite.level > level);
        let of_level = &self.sprites[end..self.sprites.partition_point(|(sprite, _)| sprite.level >= level)];
        let draw_of = |&(sprite, top): &(Rasterised, i32)| (sprite.item, sprite.columns, top);
        // The item of the last draw, if that was all of it in its band.
        let mut extensible = None;
        for in_band in of_level.chunk_by(|a, b| (a.0.item, a.1) == (b.0.item, b.1)) {
            for sprites in in_band.chunk_by(|a, b| draw_of(a) == draw_of(b)) {
                let (item, [left, right], top) = draw_of(&sprites[0]);
                let range = end..end + sprites.len();
                end = range.end;
                let is_all = sprites.len() == in_band.len();
                let same = |(own, _): &(Rasterised, i32), (other, _): &(Rasterised, i32)| own == other;
                match self.draws.last_mut() {
                    Some((above, pixels))
                        if is_all
                            && extensible == Some(item)
                            && pixels.bottom() == i64::from(top)
                            && above.len() == sprites.len()
                            && self.sprites[above.clone()].iter().zip(sprites).all(|(a, b)| same(a, b)) =>
                    {
                        pixels.height += HEIGHT as u32;
                    }
                    _ => self.draws.push((range, Rect::new(left.into(), top, (right - left).into(), HEIGHT as u32))),
                }
                extensible = is_all.then_some(item);
            }
        }
    }
}
