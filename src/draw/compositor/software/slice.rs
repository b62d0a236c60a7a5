//! Sprites that are neighbours in drawing order, binned and uploaded for shaders/compositor/software/composite.comp.

use bytemuck::{Pod, Zeroable};
use smallvec::SmallVec;

use super::band::{Band, Head};
use super::class::{Class, Fetch};
use super::passes::RasterPasses;
use crate::Result;
use crate::draw::compositor::destination::{Destination, Shading, TargetConstants, shader_for, turns_per_pixel};
use crate::draw::list::Item;
use crate::draw::raster::Rasterizer;
use crate::draw::sprite::Features;
use crate::gpu::{BufferSlice, Device, Frame, Image, Quirks, Shader, Use};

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

#[derive(Clone, Copy)]
pub(super) struct GatherImages<'a> {
    pub atlas: &'a Image,
    pub standalones: &'a Image,
}

#[derive(Clone, Copy)]
struct Buffers {
    records: BufferSlice<'static>,
    heads: BufferSlice<'static>,
    lists: BufferSlice<'static>,
}

/// The lists that one dispatch draws, which are neighbours among the heads.
#[derive(Clone, Copy)]
struct Lists {
    /// The level of rasterised sprites that they go over. `None` is for lists with nothing of the slice behind them.
    level: Option<u32>,
    class: Class,
    first: u32,
    count: u32,
}

#[derive(Default)]
pub(super) struct Slice {
    buffers: Option<Buffers>,
    /// In drawing order.
    dispatches: Vec<Lists>,
    raster_passes: RasterPasses,
    longest: u32,
    /// The heads of the lists that go over rasterised sprites, as the shader reads them.
    upper_heads: Vec<(u32, Class, [u32; 4])>,
}

impl Slice {
    /// The most sprites with these features that one workgroup can take, in one list or in several.
    pub fn longest_list(quirks: &Quirks, features: Features) -> u32 {
        quirks.loop_turns / (1 + PIXELS_PER_INVOCATION * turns_per_pixel(features))
    }

    /// Replaces it with what `bands` hold, and returns the bytes that their sprites take.
    pub fn upload<'a>(&mut self, frame: &mut Frame<'_>, bands: impl Iterator<Item = &'a Band> + Clone) -> Result<u64> {
        self.dispatches.clear();
        self.count_rearmost(bands.clone());
        self.sort_upper_heads(bands.clone());
        self.raster_passes.gather(bands.clone());
        self.longest = bands.clone().map(|band| band.longest).max().unwrap_or(0);

        // No binding may be empty.
        let count = self.dispatches.last().map_or(1, |last| last.first + last.count);
        let heads = frame.upload_with(count as usize, |room| self.write_heads(room, bands.clone()))?;
        // The shader loads the longest kind of record even where a shorter one is stored.
        let records = bands.clone().flat_map(|band| [&band.records[..], &band.blits]);
        let records = upload_joined(frame, records.chain([&[[0; 4]; 3][..]]))?;
        let lists = upload_joined(frame, bands.map(|band| &band.lists[..]).chain([&[0][..]]))?;
        self.buffers = Some(Buffers { records, heads, lists });
        Ok(records.size() + lists.size())
    }

    /// How many tiles have a list with nothing of the slice behind it.
    pub fn rearmost_lists(&self) -> u32 {
        self.dispatches.iter().filter(|lists| lists.level.is_none()).map(|lists| lists.count).sum()
    }

    /// Whether any tile reads the gather atlas.
    pub fn gathers(&self) -> bool {
        self.dispatches.iter().any(|lists| lists.class.contains(Class::ATLAS) && lists.class.fetch() != Fetch::Sampled)
    }

    /// Draws the rearmost lists, and then for each level its rasterised sprites and the lists that go over those.
    pub fn draw(
        &mut self,
        frame: &mut Frame<'_>,
        destination: &mut Destination<'_>,
        images: GatherImages<'_>,
        items: &[Item],
        rasterizer: &mut Rasterizer,
    ) -> Result<()> {
        let mut drawn = self.dispatch_level(frame, destination, images, 0, None)?;
        destination.forget_background();
        for level in (0..self.raster_passes.highest_level().map_or(0, |highest| highest + 1)).rev() {
            let rasterised = self.raster_passes.items(destination.list, items, level);
            let result = destination.rasterise(frame, rasterizer, rasterised);
            self.raster_passes.release();
            result?;
            drawn = self.dispatch_level(frame, destination, images, drawn, Some(level))?;
        }
        Ok(())
    }

    /// Records the dispatches from `first` on that have this level, and returns the index of the next.
    fn dispatch_level(
        &self,
        frame: &mut Frame<'_>,
        destination: &Destination<'_>,
        images: GatherImages<'_>,
        first: usize,
        level: Option<u32>,
    ) -> Result<usize> {
        let mut own = self.dispatches[first..].iter().take_while(|lists| lists.level == level);
        own.try_fold(first, |index, lists| self.dispatch(frame, destination, images, lists).map(|()| index + 1))
    }

    fn dispatch(
        &self,
        frame: &mut Frame<'_>,
        destination: &Destination<'_>,
        images: GatherImages<'_>,
        &Lists { class, first, count, .. }: &Lists,
    ) -> Result<()> {
        let Some(Buffers { records, heads, lists }) = self.buffers else { return Ok(()) };
        let quirks = *frame.device().quirks();
        let most_tiles = Self::longest_list(&quirks, destination.features) / (self.longest + 1);
        let tiles_per_group = most_tiles.clamp(1, count.div_ceil(GROUPS));
        let groups = count.div_ceil(tiles_per_group);
        let rows = groups.div_ceil(MOST_COLUMNS).max(LEAST_ROWS);
        let push = TileRange { target: destination.constants(), first_tile: first, tile_count: count, tiles_per_group };
        let GatherImages { atlas, standalones } = images;
        let shading = Shading {
            shader: &shader(frame.device(), destination)?,
            features: class.features(destination.features),
            constants: &[class.fetch() as u32, class.sources()],
            bindings: &[records.into(), heads.into(), lists.into(), atlas.storage(), standalones.nearest()],
            uses: &[Use::read(atlas), Use::sampled(standalones)],
            push: bytemuck::bytes_of(&push),
            groups: [groups.div_ceil(rows), rows],
        };
        destination.dispatch(frame, &shading)
    }

    /// Adds a dispatch for each class of the rearmost lists.
    fn count_rearmost<'a>(&mut self, bands: impl Iterator<Item = &'a Band>) {
        for same in bands.flat_map(|band| band.heads.chunk_by(|a, b| a.class == b.class)) {
            let class = same[0].class;
            match self.dispatches.iter_mut().find(|lists| lists.class == class) {
                Some(lists) => lists.count += same.len() as u32,
                None => self.dispatches.push(Lists { level: None, class, first: 0, count: same.len() as u32 }),
            }
        }
        let mut end = 0;
        for lists in &mut self.dispatches {
            lists.first = end;
            end += lists.count;
        }
    }

    /// Adds the dispatches for the other lists. They are few, so each level has one for its blits and one for the rest.
    fn sort_upper_heads<'a>(&mut self, bands: impl Iterator<Item = &'a Band>) {
        self.upper_heads.clear();
        for (band, starts) in with_starts(bands) {
            let heads = band.upper_heads.iter();
            self.upper_heads.extend(heads.map(|(level, head)| (*level, head.class, starts.locate(head))));
        }
        let key = |&(level, class, _): &(u32, Class, [u32; 4])| (!level, class.contains(Class::SCALED));
        self.upper_heads.sort_unstable_by_key(key);
        // One class for all levels, so that they share a pipeline.
        let mut classes = [Class::empty(); 2];
        self.upper_heads.iter().for_each(|head| classes[usize::from(key(head).1)] |= head.1);
        for same in self.upper_heads.chunk_by(|a, b| key(a) == key(b)) {
            let first = self.dispatches.last().map_or(0, |last| last.first + last.count);
            let class = classes[usize::from(key(&same[0]).1)];
            self.dispatches.push(Lists { level: Some(same[0].0), class, first, count: same.len() as u32 });
        }
    }

    /// Writes all bands' heads in the order of the dispatches.
    fn write_heads<'a>(&self, room: &mut [[u32; 4]], bands: impl Iterator<Item = &'a Band>) -> usize {
        let rearmost = self.dispatches.iter().take_while(|lists| lists.level.is_none());
        let mut next: SmallVec<[(Class, usize); 16]> =
            rearmost.map(|lists| (lists.class, lists.first as usize)).collect();
        for (band, starts) in with_starts(bands) {
            for same in band.heads.chunk_by(|a, b| a.class == b.class) {
                let Some((_, next)) = next.iter_mut().find(|(class, _)| *class == same[0].class) else { continue };
                room[*next..].iter_mut().zip(same).for_each(|(slot, head)| *slot = starts.locate(head));
                *next += same.len();
            }
        }
        let upper = room[self.rearmost_lists() as usize..].iter_mut().zip(&self.upper_heads);
        upper.for_each(|(slot, &(.., head))| *slot = head);
        room.len()
    }
}

fn shader(device: &Device, destination: &Destination<'_>) -> Result<Shader> {
    /// The three texel buffers count as storage images, of which there are up to five more.
    const STORAGE_IMAGES: u32 = 8;
    let limits = device.limits();
    let has_room = limits.storage_images >= STORAGE_IMAGES && limits.buffer_texels >= limits.storage_bytes / 4;
    match (device.quirks().repeats_uniform_loads && has_room, destination.gate.gates.is_empty()) {
        (false, _) => shader_for!(destination, "compositor/software/composite.comp", with gates),
        (true, true) => shader_for!(destination, "compositor/software/composite.comp", "+TEXEL_BUFFERS"),
        (true, false) => shader_for!(destination, "compositor/software/composite.comp", "+GATED+TEXEL_BUFFERS"),
    }
}

/// Where one band's data begin in the slice's buffers.
#[derive(Clone, Copy, Default)]
struct Starts {
    records: u32,
    blits: u32,
    lists: u32,
}

impl Starts {
    /// A head as the shader reads it.
    fn locate(self, head: &Head) -> [u32; 4] {
        let first = if head.class.contains(Class::SCALED) { self.lists } else { self.blits };
        [head.first_pixel, first + head.start, first + head.end, self.records]
    }
}

fn with_starts<'a>(bands: impl Iterator<Item = &'a Band>) -> impl Iterator<Item = (&'a Band, Starts)> {
    bands.scan(Starts::default(), |next, band| {
        let own = Starts { blits: next.records + band.records.len() as u32, ..*next };
        next.records = own.blits + band.blits.len() as u32;
        next.lists += band.lists.len() as u32;
        Some((band, own))
    })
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
