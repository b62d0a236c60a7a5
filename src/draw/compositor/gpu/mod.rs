//! Compositing with the binning done by the device: for GPUs, and for sprites that the host cannot see.
//!
//! Each column and each row of tiles gets a bitset with a bit for each sprite. That is a few bytes a sprite however
//! large it is, so a chunk of sprites always fits in scratch of a fixed size.

pub(super) mod bin;
pub(super) mod chunk;

use self::chunk::{BLOCK, BinnedChunk, ChunkMemory};
use super::destination::Destination;
use crate::Result;
use crate::draw::list::Item;
use crate::gpu::Frame;

#[derive(Default)]
pub(super) struct GpuCompositor {
    memory: ChunkMemory,
}

impl GpuCompositor {
    /// Draws `items`, and stores every pixel if there is a background.
    pub fn draw(&mut self, frame: &mut Frame<'_>, destination: &mut Destination<'_>, items: &[Item]) -> Result<()> {
        let list = destination.list;
        let blocks = items.iter().map(|item| item.range().len().div_ceil(BLOCK)).sum();
        let mut chunk =
            BinnedChunk::new(frame.device(), &mut self.memory, list.extent(), destination.features, blocks)?;
        // Resident sprites are split wherever their blend mode changes, which matters only to the raster path.
        for item in items.chunk_by(Item::runs_into).map(Item::joined) {
            let mut rest = 0..item.range().len();
            while !rest.is_empty() {
                if chunk.room() == 0 {
                    chunk.draw(frame, destination)?;
                }
                let part = rest.start..rest.end.min(rest.start + chunk.room());
                rest.start = part.end;
                bin::add_to_chunk(frame, list, &item, part, &mut chunk)?;
            }
        }
        chunk.draw(frame, destination)
    }
}
