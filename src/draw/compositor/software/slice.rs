//! Sprites that are neighbours in drawing order, binned and uploaded for shaders/compositor/software/composite.comp.

use bytemuck::{Pod, Zeroable};

use super::band::Band;
use super::class::{Class, Fetch};
use crate::Result;
use crate::draw::compositor::destination::{Destination, Shading, TargetConstants, shader_for, turns_per_pixel};
use crate::draw::sprite::Features;
use crate::gpu::{BufferSlice, Frame, Image, Quirks, Use};

/// Enough workgroups to keep many threads busy, and few enough that each reads and writes long stretches of memory.
const GROUPS: u32 = 128;
/// The shader spreads its work by transposing a grid of workgroups that has at least this many rows.
const LEAST_ROWS: u32 = 16;
/// Every device has this many workgroups each way.
const MOST_COLUMNS: u32 = 65_535;
const PIXELS_PER_INVOCATION: u32 = 8;

/// It mirrors `Pass` in the shader.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct TileRange {
    target: TargetConstants,
    first_tile: u32,
    tile_count: u32,
    tiles_per_group: u32,
}

pub(super) struct Slice {
    records: BufferSlice<'static>,
    heads: BufferSlice<'static>,
    lists: BufferSlice<'static>,
    /// How many heads have each class. They are sorted by that.
    counts: [u32; Class::COUNT],
    longest: u32,
}

impl Slice {
    /// The most sprites with these features that one workgroup can take, in one list or in several.
    pub fn longest_list(quirks: &Quirks, features: Features) -> u32 {
        quirks.loop_turns / (1 + PIXELS_PER_INVOCATION * turns_per_pixel(features))
    }

    pub fn upload<'a>(frame: &mut Frame<'_>, bands: impl Iterator<Item = &'a Band> + Clone) -> Result<Self> {
        let mut counts = [0; Class::COUNT];
        for same in bands.clone().flat_map(|band| band.heads.chunk_by(|a, b| a.class == b.class)) {
            counts[usize::from(same[0].class.bits())] += same.len() as u32;
        }
        let heads =
            frame.upload_with(counts.iter().sum::<u32>() as usize, |room| write_heads(room, bands.clone(), &counts))?;
        // The shader loads a whole record even where only half of one is stored, and no binding may be empty.
        let records = bands.clone().flat_map(|band| [&band.records[..], &band.blits]);
        let records = upload_joined(frame, records.chain([&[[0; 4]; 2][..]]))?;
        let lists = upload_joined(frame, bands.clone().map(|band| &band.lists[..]).chain([&[0][..]]))?;
        Ok(Self { records, heads, lists, counts, longest: bands.map(|band| band.longest).max().unwrap_or(0) })
    }

    pub fn bytes(&self) -> u64 {
        self.records.size() + self.lists.size()
    }

    /// How many tiles have a list.
    pub fn tile_count(&self) -> u32 {
        self.counts.iter().sum()
    }

    /// Whether any tile reads the gather atlas.
    pub fn gathers(&self) -> bool {
        self.classes().any(|(class, _)| class.fetch() != Fetch::Sampled)
    }

    /// Records one dispatch for each class of tile.
    pub fn draw(&self, frame: &mut Frame<'_>, destination: &Destination<'_>, gather_atlas: &Image) -> Result<()> {
        let shader = &shader_for!(destination, "compositor/software/composite.comp")?;
        let quirks = *frame.device().quirks();
        let most_tiles = Self::longest_list(&quirks, destination.features) / (self.longest + 1);
        let mut first_tile = 0;
        for (class, tile_count) in self.classes() {
            let tiles_per_group = most_tiles.clamp(1, tile_count.div_ceil(GROUPS));
            let groups = tile_count.div_ceil(tiles_per_group);
            let rows = groups.div_ceil(MOST_COLUMNS).max(LEAST_ROWS);
            let push = TileRange { target: destination.constants(), first_tile, tile_count, tiles_per_group };
            let shares_loads = quirks.repeats_uniform_loads && class.fetch() != Fetch::Blits;
            let shading = Shading {
                shader,
                features: class.features(destination.features),
                constants: &[class.fetch() as u32, shares_loads.into()],
                bindings: &[self.records.into(), self.heads.into(), self.lists.into(), gather_atlas.storage()],
                uses: &[Use::read(gather_atlas)],
                push: bytemuck::bytes_of(&push),
                groups: [groups.div_ceil(rows), rows],
            };
            destination.dispatch(frame, &shading)?;
            first_tile += tile_count;
        }
        Ok(())
    }

    /// Each class that any tile has, and how many do.
    fn classes(&self) -> impl Iterator<Item = (Class, u32)> {
        (0..=u8::MAX).map(Class::from_bits_retain).zip(self.counts).filter(|&(_, count)| count > 0)
    }
}

/// Writes all bands' heads as the shader reads them: sorted by class, and counted from the start of the slice.
fn write_heads<'a>(
    room: &mut [[u32; 4]],
    bands: impl Iterator<Item = &'a Band>,
    counts: &[u32; Class::COUNT],
) -> usize {
    let mut end = 0;
    let mut next = counts.map(|count| {
        end += count as usize;
        end - count as usize
    });
    let mut lists = 0;
    let mut records = 0;
    for band in bands {
        let blits = records + band.records.len() as u32;
        for same in band.heads.chunk_by(|a, b| a.class == b.class) {
            let next = &mut next[usize::from(same[0].class.bits())];
            let first = if same[0].class.contains(Class::SCALED) { lists } else { blits };
            for (slot, head) in room[*next..].iter_mut().zip(same) {
                *slot = [head.first_pixel, first + head.start, first + head.end, records];
            }
            *next += same.len();
        }
        lists += band.lists.len() as u32;
        records = blits + band.blits.len() as u32;
    }
    room.len()
}

fn upload_joined<'a, T: Pod>(
    frame: &mut Frame<'_>,
    parts: impl Iterator<Item = &'a [T]> + Clone,
) -> Result<BufferSlice<'static>> {
    frame.upload_with(parts.clone().map(<[T]>::len).sum(), |room| {
        parts.fold(0, |at, part| {
            room[at..][..part.len()].copy_from_slice(part);
            at + part.len()
        })
    })
}

#[cfg(test)]
crate::glsl_layout::mirrors! {
    TileRange is "Pass" in "compositor/software/composite.comp":
    target, first_tile, tile_count, tiles_per_group
}
