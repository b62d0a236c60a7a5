//! Sprites that are binned, and wait to be drawn together by shaders/compositor/gpu/composite.comp.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2};

use crate::draw::compositor::destination::{Destination, Shading, TargetConstants, shader_for, turns_per_pixel};
use crate::draw::compositor::record::Record;
use crate::draw::scratch::Scratch;
use crate::draw::sprite::Features;
use crate::gpu::{Buffer, Device, Frame, Use};
use crate::{Extent, Result};

/// The sprites that one workgroup bins, and that one vector of a bitset holds.
pub(super) const BLOCK: usize = 128;
/// The side of a tile, in pixels.
const TILE: u32 = 16;
const PIXELS_PER_INVOCATION: u32 = 4;
/// The most bytes of records and bitsets together.
const MOST_BYTES: usize = 128 << 20;

const NOWHERE: [Vec2; 2] = [Vec2::MAX, Vec2::ZERO];

/// It mirrors `Pass` in the shader.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct BlockConstants {
    target: TargetConstants,
    first_tile: UVec2,
    columns: u32,
    block_count: u32,
    block_capacity: u32,
}

#[derive(Default)]
pub(in crate::draw::compositor) struct ChunkMemory {
    records: Scratch,
    bitsets: Scratch,
}

pub(in crate::draw::compositor) struct BinnedChunk {
    pub records: Buffer,
    pub bitsets: Buffer,
    /// The columns and rows of tiles.
    pub tiles: UVec2,
    /// These two are in blocks.
    pub capacity: usize,
    pub used: usize,
    /// The least and the greatest corner of the pixels that its sprites may reach.
    reach: [Vec2; 2],
}

impl BinnedChunk {
    /// An empty chunk for sprites with these features, with room for `blocks` if it may have that much.
    pub fn new(
        device: &Device,
        memory: &mut ChunkMemory,
        target: Extent,
        features: Features,
        blocks: usize,
    ) -> Result<Self> {
        let tiles = UVec2::new(target.width.div_ceil(TILE), target.height.div_ceil(TILE));
        let record_bytes = BLOCK * size_of::<Record>();
        let bitset_bytes = tiles.element_sum() as usize * BLOCK / 8;
        // A sprite takes a turn of the loop that drops misses, and one of the loop that shades.
        let turns_per_sprite = 2 + PIXELS_PER_INVOCATION * turns_per_pixel(features);
        let most_by_turns = (device.quirks().loop_turns / turns_per_sprite) as usize / BLOCK;
        let capacity = blocks.next_power_of_two().min(MOST_BYTES / (record_bytes + bitset_bytes)).min(most_by_turns);
        let records = memory.records.get(device, "sprite records", capacity * record_bytes)?;
        let bitsets = memory.bitsets.get(device, "tile bitsets", capacity * bitset_bytes)?;
        Ok(Self { records, bitsets, tiles, capacity, used: 0, reach: NOWHERE })
    }

    /// How many more sprites it takes.
    pub(super) fn room(&self) -> usize {
        (self.capacity - self.used) * BLOCK
    }

    /// Notes that sprites may reach these pixels.
    pub(super) fn widen(&mut self, [least, greatest]: [Vec2; 2]) {
        self.reach = [self.reach[0].min(least), self.reach[1].max(greatest)];
    }

    /// Draws its sprites, which leaves it empty.
    pub(super) fn draw(&mut self, frame: &mut Frame<'_>, destination: &mut Destination<'_>) -> Result<()> {
        let block_count = std::mem::take(&mut self.used) as u32;
        let [least, greatest] = std::mem::replace(&mut self.reach, NOWHERE).map(|corner| corner / TILE as f32);
        let [first_tile, end] = match destination.has_background() {
            true => [UVec2::ZERO, self.tiles],
            false => [least.as_uvec2(), greatest.ceil().as_uvec2().min(self.tiles)],
        };
        if first_tile.cmpge(end).any() {
            return Ok(());
        }
        let push = BlockConstants {
            target: destination.constants(),
            first_tile,
            columns: self.tiles.x,
            block_count,
            block_capacity: self.capacity as u32,
        };
        let shading = Shading {
            shader: &shader_for!(destination, "compositor/gpu/composite.comp", with gates)?,
            features: destination.features,
            constants: &[],
            bindings: &[(&self.records).into(), (&self.bitsets).into()],
            uses: &[Use::read(&self.records), Use::read(&self.bitsets)],
            push: bytemuck::bytes_of(&push),
            groups: (end - first_tile).into(),
        };
        destination.dispatch(frame, &shading)?;
        destination.forget_background();
        Ok(())
    }
}

#[cfg(test)]
crate::glsl_layout::mirrors! {
    BlockConstants is "Pass" in "compositor/gpu/composite.comp":
    target, first_tile, columns, block_count, block_capacity
}
