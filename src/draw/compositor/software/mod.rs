//! Compositing for software drivers. Their shaders run on the same cores as the host, and far less nimbly, so the host
//! works out which sprites each tile needs, and leaves the shaders only the pixels.

mod alpha_table;
mod band;
mod binning;
mod blit;
mod class;
mod cover;
mod gather_atlas;
mod place;
mod slice;

#[cfg(test)]
pub(super) use alpha_table::AlphaTables;
pub(super) use gather_atlas::GatherAtlas;
#[cfg(test)]
pub(super) use place::Placer;

use self::binning::Binner;
use self::cover::TILE;
use self::slice::Slice;
use super::destination::Destination;
use crate::draw::list::Item;
use crate::draw::resident::Textures;
use crate::gpu::{Frame, Image};
use crate::{Extent, Rect, Result};

/// Once the slices hold this much, the sprites behind them are left to a binner whose memory is fixed.
const MOST_BYTES: u64 = 256 << 20;

#[derive(Default)]
pub(super) struct SoftwareCompositor {
    alpha_tables: alpha_table::AlphaTables,
    pub gather_atlas: GatherAtlas,
    binner: Binner,
    /// From the front.
    slices: Vec<Slice>,
}

impl SoftwareCompositor {
    pub fn observe(&mut self, frame: &Frame<'_>, textures: &Textures, atlas: &Image, atlas_writes: Vec<(Rect, u32)>) {
        self.alpha_tables.drop_stale(textures);
        self.gather_atlas.observe(frame, atlas, atlas_writes);
    }

    pub fn free_scratch(&mut self) {
        self.binner = Binner::default();
    }

    /// Bins as many of the sprites as fit, from the front, and returns how many are left behind them.
    pub fn bin(&mut self, frame: &mut Frame<'_>, destination: &Destination<'_>, items: &[Item]) -> Result<usize> {
        self.alpha_tables.build_missing(destination.list.textures);
        self.slices.clear();
        let longest_list = Slice::longest_list(frame.device().quirks(), destination.features);
        let mut left: usize = items.iter().map(|item| item.range().len()).sum();
        let mut bytes = 0;
        while left > 0 && bytes < MOST_BYTES {
            left = self.binner.bin(destination.list, items, &self.alpha_tables, left, longest_list);
            let slice = Slice::upload(frame, self.binner.bands())?;
            bytes += slice.bytes();
            self.slices.push(slice);
        }
        Ok(left)
    }

    /// Whether the rearmost slice has a list for every tile.
    pub fn stores_every_pixel(&self, target: Extent) -> bool {
        let tiles = target.width.div_ceil(TILE as u32) * target.height.div_ceil(TILE as u32);
        self.slices.last().is_some_and(|slice| slice.tile_count() == tiles)
    }

    /// Draws what [`bin`](Self::bin) took.
    pub fn draw(&mut self, frame: &mut Frame<'_>, destination: &mut Destination<'_>) -> Result<()> {
        let gathered = match self.slices.iter().any(Slice::gathers) {
            true => self.gather_atlas.image(frame, destination.list)?,
            false => self.gather_atlas.stand_in(frame.device())?,
        };
        for slice in self.slices.iter().rev() {
            slice.draw(frame, destination, &gathered)?;
            destination.forget_background();
        }
        Ok(())
    }
}
