//! Deals sprites into bands, from the front and on all cores.

use std::sync::atomic::{AtomicUsize, Ordering};

use glam::IVec4;

use super::alpha_table::AlphaTables;
use super::band::{Band, HEIGHT, Part};
use super::class::Class;
use super::place::Placer;
use crate::draw::compositor::gate::Gate;
use crate::draw::compositor::record::LARGEST_TARGET;
use crate::draw::list::{DrawList, Item};
use crate::draw::sprite::{Features, Instance};

/// The most bytes of records, and of lists, in one slice. Every device can bind that, and one more sprite in each band.
const SLICE_BYTES: usize = 96 << 20;
/// Fewer sprites than this take less time than waking another thread.
const SPRITES_PER_THREAD: usize = 1000;
/// The sprites that a thread takes between two looks at whether it can stop.
const BLOCK: usize = 256;
const MOST_BANDS: usize = LARGEST_TARGET as usize / HEIGHT as usize;

#[derive(Default)]
pub(super) struct Binner {
    /// A thread has every so-manieth band, so that a crowded part of the target is shared out.
    bands_by_thread: Vec<Vec<Band>>,
    /// How many of each are in use.
    threads: usize,
    bands: usize,
}

/// One batch to bin.
#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub list: &'a DrawList<'a>,
    pub items: &'a [Item],
    pub gate: &'a Gate,
    pub tables: &'a AlphaTables,
    pub longest_list: u32,
}

/// What all threads need in order to bin one slice.
struct Task<'a> {
    job: Job<'a>,
    threads: usize,
    bands: usize,
    /// Parts are numbered through all the items. The slice ends here, and starts no earlier than `start`, which rises
    /// when a band is full.
    end: usize,
    start: AtomicUsize,
}

/// One thread's share of a task.
struct Worker<'a> {
    job: Job<'a>,
    bands: &'a mut [Band],
    /// How many of its bands lie above each band of the target.
    above: &'a [u16],
    /// What one band may hold.
    most_bytes: usize,
}

impl Binner {
    /// Bins one slice: as many of the first `end` parts as fit, from the last. It returns how many are left.
    pub fn bin(&mut self, job: Job<'_>, end: usize) -> usize {
        self.bands = job.list.extent().height.div_ceil(HEIGHT as u32) as usize;
        // Asking for the number of threads would start them.
        let cores = if end < 2 * SPRITES_PER_THREAD { 1 } else { rayon::current_num_threads() };
        self.threads = cores.min(self.bands).min(end / SPRITES_PER_THREAD).max(1);
        self.bands_by_thread.resize_with(self.threads.max(self.bands_by_thread.len()), Vec::new);

        let Self { threads, bands, .. } = *self;
        let task = Task { job, threads, bands, end, start: AtomicUsize::new(0) };
        // Bands fill at different sprites, so if any does, all are binned again up to the first such sprite.
        loop {
            let start = task.start.load(Ordering::Relaxed);
            task.run(&mut self.bands_by_thread[..threads]);
            if task.start.load(Ordering::Relaxed) == start {
                return start;
            }
        }
    }

    /// The bands of the last slice, from the top.
    pub fn bands(&self) -> impl Iterator<Item = &Band> + Clone {
        (0..self.bands).map(|band| &self.bands_by_thread[band % self.threads][band / self.threads])
    }
}

impl Task<'_> {
    fn run(&self, bands_by_thread: &mut [Vec<Band>]) {
        match bands_by_thread {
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
        let Job { list, items, gate, .. } = self.job;
        let own = (thread..self.bands).step_by(self.threads);
        bands.resize_with(bands.len().max(own.len()), Band::default);
        let bands = &mut bands[..own.len()];
        for (band, index) in bands.iter_mut().zip(own) {
            band.reset(index as i32 * HEIGHT, list.extent(), gate.room);
        }
        let above: [u16; MOST_BANDS + 1] =
            std::array::from_fn(|band| band.saturating_sub(thread).div_ceil(self.threads) as u16);
        let mut worker = Worker { job: self.job, bands, above: &above, most_bytes: SLICE_BYTES / self.bands };

        let mut item_end: usize = items.iter().map(Item::parts).sum();
        'items: for (number, item) in items.iter().enumerate().rev() {
            let item_start = item_end - item.parts();
            let mut end = item_end.min(self.end);
            item_end = item_start;
            let is_cullable = worker.is_cullable(item);
            while end > item_start && !(is_cullable && worker.bands.iter().all(Band::is_closed)) {
                let start = end.saturating_sub(BLOCK).max(item_start).max(self.start.load(Ordering::Relaxed));
                if start >= end {
                    break 'items;
                }
                if let Some(last) = worker.bin_block(number, start - item_start, end - item_start) {
                    self.start.fetch_max(start + last, Ordering::Relaxed);
                    break 'items;
                }
                end = start;
            }
        }
        worker.bands.iter_mut().for_each(Band::finish);
    }
}

impl Worker<'_> {
    /// Whether an item changes nothing where its colours and ids are occluded.
    fn is_cullable(&self, item: &Item) -> bool {
        let writes_more = item.material().is_some_and(|material| material.shader.has_own_outputs());
        !writes_more && (!item.depth_tested || self.job.gate.depth_tested)
    }

    /// Bins up to a block of an item's parts, from the last. If one fills a band, it stops there and returns how many
    /// parts of the block come before that one.
    fn bin_block(&mut self, number: usize, start: usize, end: usize) -> Option<usize> {
        let Job { list, items, .. } = self.job;
        let item = &items[number];
        let first = Part { item: number as u32, index: start as u32 };
        let Some(sprites) = list.instances.of(item).get(start..end) else {
            let pixels = item.tiles().map_or(item.view.clip, |tiles| tiles.area);
            self.rasterise(first, pixels.edges(), self.is_cullable(item));
            return None;
        };
        let placer = Placer::new(&item.view, item.first_finish, list.finishes.features);
        if item.rasterised {
            self.rasterise_all(item, first, sprites, &placer);
            None
        } else if item.features.contains(Features::TRIANGLES) {
            self.composite::<true>(first, sprites, &placer)
        } else {
            self.composite::<false>(first, sprites, &placer)
        }
    }

    #[inline]
    fn own_bands(&self, bounds: IVec4) -> std::ops::Range<usize> {
        let [first, end] = [bounds.y, bounds.w + HEIGHT - 1].map(|y| self.above[y as usize / HEIGHT as usize]);
        usize::from(first)..usize::from(end)
    }

    fn composite<const TRIANGLES: bool>(
        &mut self,
        first: Part,
        sprites: &[Instance],
        placer: &Placer<'_>,
    ) -> Option<usize> {
        // Whether a sprite is ours is a coin toss, so this first loop has no branch on it.
        let mut ours = [(0, IVec4::ZERO); BLOCK];
        let mut count = 0;
        for (index, sprite) in sprites.iter().enumerate() {
            let bounds = if TRIANGLES { placer.rough_bounds_of_any(sprite, 0.0) } else { placer.rough_bounds(sprite) };
            // A sprite that is not ours is overwritten by the next. The remainder only spares a bounds check.
            ours[count % BLOCK] = (index, bounds);
            count += usize::from((bounds.x < bounds.z) & (bounds.y < bounds.w) & !self.own_bands(bounds).is_empty());
        }

        let Job { list, gate, tables, longest_list, .. } = self.job;
        let keep_clear = list.picks_transparent();
        for &(index, bounds) in ours[..count].iter().rev() {
            let own = self.own_bands(bounds);
            let bands = &mut self.bands[own];
            let Some(first_open) = bands.iter().position(|band| band.is_open(bounds)) else { continue };
            let part = Part { index: first.index + index as u32, ..first };
            if TRIANGLES && sprites[index].is_triangle() {
                self.rasterise(part, bounds, true);
                continue;
            }
            let Some(mut placed) = placer.place(&sprites[index], tables) else { continue };
            if gate.depth_tested {
                // A blit has no room for a depth.
                placed.class |= Class::SCALED;
            }
            let mut full = false;
            for band in &mut bands[first_open..] {
                band.add(&placed, part, keep_clear);
                full |= band.longest >= longest_list || band.bytes() >= self.most_bytes;
            }
            if full {
                return Some(index);
            }
        }
        None
    }

    fn rasterise_all(&mut self, item: &Item, first: Part, sprites: &[Instance], placer: &Placer<'_>) {
        let gate = self.job.gate;
        let is_cullable = self.is_cullable(item);
        let has_own_gate = (item.mask, item.depth_tested) != (gate.mask, gate.depth_tested);
        let occludes = is_cullable && !has_own_gate && (item.material().is_none() || item.occludes_through_material());
        let margin = item.overhang(sprites) * item.view.zoom;
        for (index, sprite) in sprites.iter().enumerate().rev() {
            let bounds = placer.rough_bounds_of_any(sprite, margin);
            let is_seen = self.rasterise(Part { index: first.index + index as u32, ..first }, bounds, is_cullable);
            if is_seen
                && occludes
                && !sprite.is_triangle()
                && let Some(placed) = placer.place(sprite, self.job.tables).filter(|placed| placed.occludes)
            {
                let own = self.own_bands(bounds);
                self.bands[own].iter_mut().for_each(|band| band.occlude(&placed));
            }
        }
    }

    /// Returns whether any of its bands shows the part.
    fn rasterise(&mut self, part: Part, bounds: IVec4, is_cullable: bool) -> bool {
        if bounds.x >= bounds.z || bounds.y >= bounds.w {
            return false;
        }
        let own = self.own_bands(bounds);
        let showing = self.bands[own].iter_mut().filter(|band| !is_cullable || band.is_open(bounds));
        showing.map(|band| band.add_rasterised(part, bounds, is_cullable)).count() > 0
    }
}
