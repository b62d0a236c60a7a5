//! Compositing for software drivers. Their shaders run on the same cores as the host, and far less nimbly, so the host
//! works out which sprites each tile needs, and leaves the shaders only the pixels.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::band::{Band, HEIGHT, TILE};
use super::is_lavapipe;
use super::output::{Kernels, Output};
use super::record::{Needs, Projection};
use super::silhouettes::Silhouettes;
use super::squares::Squares;
use crate::draw::instance::{Features, Instance};
use crate::draw::painter::Job;
use crate::draw::plan::Run;
use crate::gpu::{BufferSlice, Frame, Use, built_in};
use crate::{Extent, Result};

/// Lavapipe ends a shader's loops after 65,535 turns in all, without a word.
pub(super) const MOST_TURNS: u32 = 60_000;
/// The most bytes of records, and of lists, in one slice. Every device can bind that, and one more sprite in each band.
const SLICE_BYTES: usize = 96 << 20;
/// Once the slices hold this much, the sprites behind them are left to a binner whose memory is fixed.
const MOST_BYTES: u64 = 256 << 20;
/// Fewer sprites than this take less time than waking another thread.
const SPRITES_PER_THREAD: usize = 1000;
/// Enough workgroups to keep many threads busy, and few enough that each reads and writes long stretches of memory.
const GROUPS: u32 = 128;
const KINDS: usize = Needs::all().bits() as usize + 1;

/// Sprites that are neighbours in drawing order, binned and uploaded.
struct Slice {
    records: BufferSlice<'static>,
    heads: BufferSlice<'static>,
    lists: BufferSlice<'static>,
    /// How many heads have each kind of [`Needs`]. They are sorted by that.
    counts: [u32; KINDS],
    longest: u32,
}

#[derive(Default)]
pub(super) struct Lists {
    silhouettes: Silhouettes,
    pub squares: Squares,
    /// A thread has every so-manieth band, so that a crowded part of the target is shared out.
    threads: Vec<Vec<Band>>,
    /// From the front.
    slices: Vec<Slice>,
}

/// What all threads need in order to bin one slice.
struct Task<'a> {
    job: &'a Job<'a>,
    runs: &'a [Run],
    silhouettes: &'a Silhouettes,
    threads: usize,
    /// Sprites are numbered through all the runs. The slice ends here, and starts no earlier than `start`, which rises
    /// when a band is full.
    end: usize,
    start: AtomicUsize,
}

impl Lists {
    /// Bins as many of the sprites as fit, from the front, and returns how many are left behind them.
    pub fn bin(&mut self, frame: &mut Frame<'_>, job: &Job<'_>, runs: &[Run]) -> Result<usize> {
        self.silhouettes.refresh(job.textures);
        self.slices.clear();
        let (mut end, mut bytes): (usize, u64) = (runs.iter().map(|run| run.range.len()).sum(), 0);
        let bands = job.target.extent().height.div_ceil(HEIGHT as u32) as usize;
        let threads = if end < 2 * SPRITES_PER_THREAD { 1 } else { rayon::current_num_threads() };
        let threads = threads.min(bands).min(end / SPRITES_PER_THREAD).max(1);
        self.threads.resize_with(threads.max(self.threads.len()), Vec::new);
        while end > 0 && bytes < MOST_BYTES {
            let task = Task { job, runs, silhouettes: &self.silhouettes, threads, end, start: AtomicUsize::new(0) };
            let mut start = 0;
            // Bands fill at different sprites, so if any does, all are binned again up to the first such sprite.
            loop {
                task.run(&mut self.threads[..threads]);
                if std::mem::replace(&mut start, task.start.load(Ordering::Relaxed)) == start {
                    break;
                }
            }
            let bands = (0..bands).map(|band| &self.threads[band % threads][band / threads]);
            let slice = upload(frame, bands)?;
            (end, bytes) = (start, bytes + slice.records.size() + slice.lists.size());
            self.slices.push(slice);
        }
        Ok(end)
    }

    /// Whether the rearmost slice has a list for every tile, and so stores every pixel.
    pub fn fills(&self, target: Extent) -> bool {
        let tiles = target.width.div_ceil(TILE as u32) * target.height.div_ceil(TILE as u32);
        self.slices.last().is_some_and(|slice| slice.counts.iter().sum::<u32>() == tiles)
    }

    /// Draws what [`bin`](Self::bin) took.
    pub fn draw(&self, frame: &mut Frame<'_>, output: &mut Output<'_>, kernels: &mut Kernels) -> Result<()> {
        let shader = match output.variant() {
            (false, false) => built_in!("compositor/lists.comp"),
            (false, true) => built_in!("compositor/lists_ids.comp"),
            (true, false) => built_in!("compositor/lists_half.comp"),
            (true, true) => built_in!("compositor/lists_half_ids.comp"),
        }?;
        let squares = self.squares.image(frame, output.job, kernels)?;
        // Mesa 22 repeats each load for every lane, even where all want the same. Mesa 26 sees that, and is faster left
        // alone. They are told apart by Vulkan 1.4, which lavapipe gained in between.
        let adapter = frame.device().adapter();
        let share_loads = is_lavapipe(adapter) && adapter.api_version < [1, 4, 0];
        for slice in self.slices.iter().rev() {
            let bindings = [slice.records.into(), slice.heads.into(), slice.lists.into(), squares.storage()];
            let mut first = 0;
            for (needs, &count) in (0..).zip(&slice.counts).filter(|&(_, &count)| count > 0) {
                let (features, fetch) = specialize(Needs::from_bits_retain(needs), output.features);
                let constants = [features.bits(), output.loads().into(), fetch, (share_loads && fetch > 0).into()];
                let pipeline = kernels.get(frame.device(), shader.clone(), constants)?;
                let stride = (MOST_TURNS / (slice.longest + 1)).clamp(1, count.div_ceil(GROUPS));
                let rows = count.div_ceil(stride * u32::from(u16::MAX)).max(16);
                let groups = [count.div_ceil(stride * rows), rows];
                output.dispatch(frame, &pipeline, groups, [first, count, stride], &bindings, &[Use::read(&squares)])?;
                first += count;
            }
            output.cover_background();
        }
        Ok(())
    }
}

/// The features and the `FETCH` of the pipeline for tiles with these needs, among sprites that have `present` in all.
fn specialize(needs: Needs, present: Features) -> (Features, u32) {
    let fetch = [Needs::SCALED, Needs::LINEAR, Needs::SAMPLER].into_iter().filter(|&need| needs.contains(need)).count();
    let filters = Features::LINEAR | Features::NEAREST | Features::MIPMAPS | Features::TEXELS_ARE_LIGHT;
    let mut features = present & (Features::TINTED | Features::TARGET_IS_LIGHT);
    // Each variant takes a tenth of a second to compile, so the slower ones are not told apart by rotation.
    features |=
        [Features::empty(), present & Features::ROTATED, Features::ROTATED, Features::ROTATED | present & filters]
            [fetch];
    features.set(Features::BOXES, needs.contains(Needs::BOXES));
    features.set(Features::BLENDS, needs.contains(Needs::BLENDS));
    (features, fetch as u32)
}

impl Task<'_> {
    fn run(&self, threads: &mut [Vec<Band>]) {
        match threads {
            [] => {}
            [only] => self.bin(0, only),
            // This thread takes a share, since it has a core already. The others must first be woken and find one.
            [own, others @ ..] => rayon::in_place_scope(|scope| {
                (1..).zip(others).for_each(|(thread, bands)| scope.spawn(move |_| self.bin(thread, bands)));
                self.bin(0, own);
            }),
        }
    }

    /// Every thread looks at every sprite, which is cheap, and places those that reach an open tile of its own.
    fn bin(&self, thread: usize, bands: &mut Vec<Band>) {
        let target = self.job.target.extent();
        let all_bands = target.height.div_ceil(HEIGHT as u32) as usize;
        let own = (thread..all_bands).step_by(self.threads);
        if bands.len() < own.len() {
            bands.resize_with(own.len(), Band::default);
        }
        let bands = &mut bands[..own.len()];
        bands.iter_mut().zip(own).for_each(|(band, index)| band.reset(index as i32 * HEIGHT, target));
        // How many of this thread's bands lie above each band of the target.
        let above: [u16; Projection::LARGEST_TARGET as usize / HEIGHT as usize + 1] =
            std::array::from_fn(|band| band.saturating_sub(thread).div_ceil(self.threads) as u16);

        let mut run_end: usize = self.runs.iter().map(|run| run.range.len()).sum();
        'runs: for run in self.runs.iter().rev() {
            let (sprites, projection) = (self.job.on_host(run), Projection::new(&self.job.view(run)));
            let run_start = run_end - sprites.len();
            let mut end = std::mem::replace(&mut run_end, run_start).min(self.end);
            while end > run_start {
                let start = end.saturating_sub(256).max(run_start).max(self.start.load(Ordering::Relaxed));
                if start >= end || bands.iter().all(Band::is_closed) {
                    break 'runs;
                }
                let sprites = &sprites[start - run_start..end - run_start];
                if let Some(last) = self.bin_block(sprites, &projection, bands, &above, SLICE_BYTES / all_bands) {
                    self.start.fetch_max(start + last, Ordering::Relaxed);
                    break 'runs;
                }
                end = start;
            }
        }
        bands.iter_mut().for_each(Band::finish);
    }

    /// Bins up to 256 sprites, from the last. If one fills a band, it stops there and returns that one's index.
    fn bin_block(
        &self,
        sprites: &[Instance],
        projection: &Projection,
        bands: &mut [Band],
        above: &[u16],
        most_bytes: usize,
    ) -> Option<usize> {
        // Whether a sprite is ours is a coin toss, so this first loop has no branch on it.
        let (mut ours, mut count) = ([(0, glam::IVec4::ZERO); 256], 0);
        let span = |bounds: glam::IVec4| {
            let [first, end] = [bounds.y, bounds.w + HEIGHT - 1].map(|y| above[y as usize / HEIGHT as usize]);
            usize::from(first)..usize::from(end)
        };
        for (index, sprite) in sprites.iter().enumerate() {
            let bounds = projection.rough_bounds(sprite);
            ours[count & 255] = (index, bounds);
            count += usize::from((bounds.x < bounds.z) & (bounds.y < bounds.w) & !span(bounds).is_empty());
        }
        // At a threshold of zero, even a transparent texel gives its id.
        let keep_clear = self.job.scene.threshold < 1e-3;
        for &(index, bounds) in ours[..count].iter().rev() {
            let bands = &mut bands[span(bounds)];
            let Some(first) = bands.iter().position(|band| band.is_open(bounds)) else { continue };
            let Some(placed) = projection.place(&sprites[index], self.silhouettes) else { continue };
            let mut full = false;
            for band in &mut bands[first..] {
                band.add(&placed, keep_clear);
                full |= band.longest >= MOST_TURNS || band.bytes() >= most_bytes;
            }
            if full {
                return Some(index);
            }
        }
        None
    }
}

fn upload<'a>(frame: &mut Frame<'_>, bands: impl Iterator<Item = &'a Band> + Clone) -> Result<Slice> {
    let mut counts = [0_u32; KINDS];
    for same in bands.clone().flat_map(|band| band.heads.chunk_by(|a, b| a.needs == b.needs)) {
        counts[usize::from(same[0].needs.bits())] += same.len() as u32;
    }
    let heads = frame.upload_with(counts.iter().sum::<u32>() as usize, |room| {
        let mut next: [usize; KINDS] = std::array::from_fn(|kind| counts[..kind].iter().sum::<u32>() as usize);
        let (mut lists, mut records) = (0, 0);
        for band in bands.clone() {
            for same in band.heads.chunk_by(|a, b| a.needs == b.needs) {
                let next = &mut next[usize::from(same[0].needs.bits())];
                let first =
                    if same[0].needs.contains(Needs::SCALED) { lists } else { records + band.records.len() as u32 };
                for (slot, head) in room[*next..].iter_mut().zip(same) {
                    *slot = [head.corner, first + head.start, first + head.end, records];
                }
                *next += same.len();
            }
            lists += band.lists.len() as u32;
            records += (band.records.len() + band.stamps.len()) as u32;
        }
        room.len()
    })?;
    // The shader loads a whole record even where only half of one is stored, and no binding may be empty.
    let records = bands.clone().flat_map(|band| [&band.records[..], &band.stamps]);
    let records = upload_joined(frame, records.chain([&[[0; 4]; 2][..]]))?;
    let lists = upload_joined(frame, bands.clone().map(|band| &band.lists[..]).chain([&[0][..]]))?;
    Ok(Slice { records, heads, lists, counts, longest: bands.map(|band| band.longest).max().unwrap_or(0) })
}

fn upload_joined<'a, T: bytemuck::Pod>(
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
