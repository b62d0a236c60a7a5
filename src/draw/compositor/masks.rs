//! Compositing with the binning done by the device: for GPUs, and for sprites that the host cannot see.
//!
//! Each column and each row of tiles gets a mask with a bit for each sprite. That is a few bytes a sprite however large
//! it is, so a chunk of sprites always fits in scratch of a fixed size.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2};

use super::lists::MOST_TURNS;
use super::output::{Kernels, Output};
use super::record::{Projection, Record};
use crate::Result;
use crate::draw::instance::Features;
use crate::draw::plan::{Run, Store};
use crate::draw::scratch::Scratch;
use crate::draw::upload::upload_visible;
use crate::gpu::{Buffer, ComputeDesc, Device, Dispatch, Frame, Use, built_in};

/// The side of a tile, in pixels.
const TILE: u32 = 16;
/// The sprites that one workgroup bins, and that one vector of a mask holds.
const BLOCK: usize = 128;
/// The most bytes of records and masks together.
const SCRATCH_BYTES: usize = 128 << 20;

/// It mirrors `Run` in shaders/compositor/bin.comp.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct Push {
    axes: [f32; 4],
    anchor: Vec2,
    offset: Vec2,
    clip: [f32; 4],
    tiles: UVec2,
    zoom: f32,
    first: u32,
    count: u32,
    first_block: u32,
    blocks: u32,
}

#[derive(Default)]
pub(super) struct Masks {
    records: Scratch,
    masks: Scratch,
}

/// Sprites that are binned, and wait to be drawn together.
struct Chunk {
    records: Buffer,
    masks: Buffer,
    tiles: UVec2,
    /// In blocks.
    capacity: usize,
    used: usize,
}

impl Masks {
    /// Draws the first `count` sprites of `runs`.
    pub fn draw(
        &mut self,
        frame: &mut Frame<'_>,
        output: &mut Output<'_>,
        kernels: &mut Kernels,
        runs: &[Run],
        mut count: usize,
    ) -> Result<()> {
        let job = output.job;
        let tiles = UVec2::new(job.target.extent().width.div_ceil(TILE), job.target.extent().height.div_ceil(TILE));
        let mut chunk =
            self.chunk(frame.device(), tiles, runs.iter().map(|run| run.range.len().div_ceil(BLOCK)).sum())?;
        let bin = kernels.get(frame.device(), built_in!("compositor/bin.comp")?, [0; 3])?;
        // Kept sprites are split wherever their blend mode changes, which matters only to the raster path.
        for alike in runs.chunk_by(|a, b| a.batch == b.batch && a.range.end == b.range.start) {
            let run = &Run { range: alike[0].range.start..alike[alike.len() - 1].range.end, ..alike[0].clone() };
            let view = job.view(run);
            let Projection { axes, anchor, offset, zoom, clip, .. } = Projection::new(&view);
            let mut rest = 0..run.range.len().min(count);
            count -= rest.len();
            while !rest.is_empty() {
                if chunk.used == chunk.capacity {
                    chunk.draw(frame, output, kernels)?;
                }
                let part = rest.start..rest.end.min(rest.start + (chunk.capacity - chunk.used) * BLOCK);
                rest.start = part.end;
                let mut uses = smallvec::SmallVec::<[Use<'_>; 4]>::new();
                let write = if chunk.used == 0 { Use::overwrite } else { Use::write };
                uses.extend([Use::read(&job.resident.table), write(&chunk.records), write(&chunk.masks)]);
                let (instances, first, count) = if let Store::Buffer(buffer, _) = &run.store {
                    uses.push(Use::read(buffer));
                    (buffer.into(), run.range.start + part.start, part.len())
                } else {
                    let (slice, count) = upload_visible(frame, &job.on_host(run)[part], &view)?;
                    (slice, 0, count as usize)
                };
                if count == 0 {
                    continue;
                }
                let [first, count, first_block, blocks] = [first, count, chunk.used, chunk.capacity].map(|n| n as u32);
                let (axes, clip) = (axes.to_cols_array(), clip.as_vec4().to_array());
                let push = Push { axes, anchor, offset, clip, tiles, zoom, first, count, first_block, blocks };
                let bindings =
                    [instances.into(), (&job.resident.table).into(), (&chunk.records).into(), (&chunk.masks).into()];
                let groups = count.div_ceil(BLOCK as u32);
                let dispatch =
                    Dispatch { bindings: &bindings, push: bytemuck::bytes_of(&push), ..Dispatch::groups(groups, 1, 1) };
                frame.compute(&ComputeDesc { name: "bin", uses: &uses }, |pass| pass.dispatch(&bin, &dispatch))?;
                drop(uses);
                chunk.used += groups as usize;
            }
        }
        chunk.draw(frame, output, kernels)
    }

    /// An empty chunk, with room for `blocks` if it may have that much.
    fn chunk(&mut self, device: &Device, tiles: UVec2, blocks: usize) -> Result<Chunk> {
        let (record_bytes, mask_bytes) = (BLOCK * size_of::<Record>(), tiles.element_sum() as usize * BLOCK / 8);
        let mut most = SCRATCH_BYTES / (record_bytes + mask_bytes);
        if super::is_lavapipe(device.adapter()) {
            // A sprite takes a turn of up to two loops.
            most = most.min(MOST_TURNS as usize / 2 / BLOCK);
        }
        let capacity = blocks.next_power_of_two().min(most);
        let records = self.records.get(device, "sprite records", capacity * record_bytes)?;
        let masks = self.masks.get(device, "tile masks", capacity * mask_bytes)?;
        Ok(Chunk { records, masks, tiles, capacity, used: 0 })
    }
}

impl Chunk {
    fn draw(&mut self, frame: &mut Frame<'_>, output: &mut Output<'_>, kernels: &mut Kernels) -> Result<()> {
        if self.used == 0 && output.loads() {
            return Ok(());
        }
        let shader = match output.variant() {
            (false, false) => built_in!("compositor/masks.comp"),
            (false, true) => built_in!("compositor/masks_ids.comp"),
            (true, false) => built_in!("compositor/masks_half.comp"),
            (true, true) => built_in!("compositor/masks_half_ids.comp"),
        }?;
        let features = output.features - Features::SOFT - Features::PICK_THROUGH;
        let pipeline = kernels.get(frame.device(), shader, [features.bits(), output.loads().into(), 0])?;
        let range = [0, std::mem::take(&mut self.used) as u32, self.capacity as u32];
        let (bindings, uses) =
            ([(&self.records).into(), (&self.masks).into()], [&self.records, &self.masks].map(Use::read));
        output.dispatch(frame, &pipeline, self.tiles.into(), range, &bindings, &uses)?;
        output.cover_background();
        Ok(())
    }
}
