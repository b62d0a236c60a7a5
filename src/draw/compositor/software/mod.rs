//! Compositing for software drivers. Their shaders run on the same cores as the host, and far less nimbly, so the host
//! works out which sprites each tile needs, and leaves the shaders only the pixels.

mod alpha_table;
mod band;
mod binning;
mod blit;
mod class;
mod cover;
mod gather_atlas;
mod passes;
mod place;
mod repeat;
mod slice;
mod standalones;

#[cfg(test)]
pub(super) use alpha_table::AlphaTables;
pub(super) use gather_atlas::GatherAtlas;
#[cfg(test)]
pub(super) use place::Placer;

use self::binning::{Binner, Job};
use self::cover::TILE;
use self::slice::{GatherImages, Slice};
use self::standalones::Standalones;
use super::destination::Destination;
use crate::draw::list::Item;
use crate::draw::raster::Rasterizer;
use crate::draw::resident::{TextureWrite, Textures};
use crate::gpu::{Frame, Image};
use crate::{Extent, Result};

/// Once the slices hold this much, the sprites behind them are left to a binner whose memory is fixed.
const MOST_BYTES: u64 = 256 << 20;

#[derive(Default)]
pub(super) struct SoftwareCompositor {
    alpha_tables: alpha_table::AlphaTables,
    pub gather_atlas: GatherAtlas,
    standalones: Standalones,
    binner: Binner,
    /// From the front. Only the first `slice_count` are in use.
    slices: Vec<Slice>,
    slice_count: usize,
}

impl SoftwareCompositor {
    pub fn observe(&mut self, frame: &Frame<'_>, textures: &Textures, atlas: &Image, writes: &[TextureWrite]) {
        self.alpha_tables.drop_stale(textures);
        self.gather_atlas.observe(frame, atlas, writes);
        self.standalones.observe(frame, textures, writes);
    }

    pub fn free_scratch(&mut self) {
        self.binner = Binner::default();
        self.slices = Vec::new();
    }

    /// Bins as many of the items' [parts](Item::parts) as fit, from the front, and returns how many are left behind them.
    pub fn bin(&mut self, frame: &mut Frame<'_>, destination: &Destination<'_>, items: &[Item]) -> Result<usize> {
        let list = destination.list;
        self.alpha_tables.update(list.textures);
        self.standalones.place(frame, list, items, |key, origin| self.alpha_tables.move_to(key, origin))?;
        let longest_list = Slice::longest_list(frame.device().quirks(), destination.features);
        let job = Job { list, items, gate: destination.gate, tables: &self.alpha_tables, longest_list };
        let mut left: usize = items.iter().map(Item::parts).sum();
        let mut bytes = 0;
        self.slice_count = 0;
        while left > 0 && bytes < MOST_BYTES {
            left = self.binner.bin(job, left);
            self.slices.resize_with(self.slices.len().max(self.slice_count + 1), Slice::default);
            bytes += self.slices[self.slice_count].upload(frame, self.binner.bands())?;
            self.slice_count += 1;
        }
        Ok(left)
    }

    /// Whether the rearmost slice stores every pixel before anything reads one.
    pub fn stores_every_pixel(&self, target: Extent) -> bool {
        let tiles = target.width.div_ceil(TILE as u32) * target.height.div_ceil(TILE as u32);
        self.slices[..self.slice_count].last().is_some_and(|slice| slice.rearmost_lists() == tiles)
    }

    /// Draws what [`bin`](Self::bin) took of `items`.
    pub fn draw(
        &mut self,
        frame: &mut Frame<'_>,
        destination: &mut Destination<'_>,
        items: &[Item],
        rasterizer: &mut Rasterizer,
    ) -> Result<()> {
        let slices = &mut self.slices[..self.slice_count];
        let atlas = &match slices.iter().any(Slice::gathers) {
            true => self.gather_atlas.image(frame, destination.list)?,
            false => self.gather_atlas.stand_in(frame.device())?,
        };
        let standalones = &self.standalones.image(frame, destination.list.textures)?;
        let images = GatherImages { atlas, standalones };
        slices.iter_mut().rev().try_for_each(|slice| slice.draw(frame, destination, images, items, rasterizer))
    }
}
