//! Deals sprites into bands, from the front and on all cores.

use std::sync::atomic::{AtomicUsize, Ordering};

use glam::IVec4;

use super::alpha_table::AlphaTables;
use super::band::{Band, HEIGHT};
use super::place::Placer;
use crate::draw::compositor::record::LARGEST_TARGET;
use crate::draw::list::{DrawList, Item};
use crate::draw::sprite::Instance;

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

/// What all threads need in order to bin one slice.
struct Task<'a> {
    list: &'a DrawList<'a>,
    items: &'a [Item],
    tables: &'a AlphaTables,
    threads: usize,
    bands: usize,
    longest_list: u32,
    /// Sprites are numbered through all the items. The slice ends here, and starts no earlier than `start`, which rises
    /// when a band is full.
    end: usize,
    start: AtomicUsize,
}

impl Binner {
    /// Bins one slice: as many of the first `end` sprites of `items` as fit, from the last. It returns how many are left.
    pub fn bin(
        &mut self,
        list: &DrawList<'_>,
        items: &[Item],
        tables: &AlphaTables,
        end: usize,
        longest_list: u32,
    ) -> usize {
        self.bands = list.extent().height.div_ceil(HEIGHT as u32) as usize;
        // Asking for the number of threads would start them.
        let cores = if end < 2 * SPRITES_PER_THREAD { 1 } else { rayon::current_num_threads() };
        self.threads = cores.min(self.bands).min(end / SPRITES_PER_THREAD).max(1);
        self.bands_by_thread.resize_with(self.threads.max(self.bands_by_thread.len()), Vec::new);

        let Self { threads, bands, .. } = *self;
        let task = Task { list, items, tables, threads, bands, longest_list, end, start: AtomicUsize::new(0) };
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
        let own = (thread..self.bands).step_by(self.threads);
        bands.resize_with(bands.len().max(own.len()), Band::default);
        let bands = &mut bands[..own.len()];
        bands.iter_mut().zip(own).for_each(|(band, index)| band.reset(index as i32 * HEIGHT, self.list.extent()));
        // How many of this thread's bands lie above each band of the target.
        let above: [u16; MOST_BANDS + 1] =
            std::array::from_fn(|band| band.saturating_sub(thread).div_ceil(self.threads) as u16);

        let mut item_end: usize = self.items.iter().map(|item| item.range().len()).sum();
        'items: for item in self.items.iter().rev() {
            let sprites = self.list.instances.of(item);
            let placer = Placer::new(&item.view, item.first_finish, self.list.finishes.features);
            let item_start = item_end - sprites.len();
            let mut end = item_end.min(self.end);
            item_end = item_start;
            while end > item_start {
                let start = end.saturating_sub(BLOCK).max(item_start).max(self.start.load(Ordering::Relaxed));
                if start >= end || bands.iter().all(Band::is_closed) {
                    break 'items;
                }
                if let Some(last) =
                    self.bin_block(&sprites[start - item_start..end - item_start], &placer, bands, &above)
                {
                    self.start.fetch_max(start + last, Ordering::Relaxed);
                    break 'items;
                }
                end = start;
            }
        }
        bands.iter_mut().for_each(Band::finish);
    }

    /// Bins up to a block of sprites, from the last. If one fills a band, it stops there and returns that one's index.
    fn bin_block(&self, sprites: &[Instance], placer: &Placer<'_>, bands: &mut [Band], above: &[u16]) -> Option<usize> {
        let own_bands = |bounds: IVec4| {
            let [first, end] = [bounds.y, bounds.w + HEIGHT - 1].map(|y| above[y as usize / HEIGHT as usize]);
            usize::from(first)..usize::from(end)
        };
        // Whether a sprite is ours is a coin toss, so this first loop has no branch on it.
        let mut ours = [(0, IVec4::ZERO); BLOCK];
        let mut count = 0;
        for (index, sprite) in sprites.iter().enumerate() {
            let bounds = placer.rough_bounds(sprite);
            // A sprite that is not ours is overwritten by the next. The remainder only spares a bounds check.
            ours[count % BLOCK] = (index, bounds);
            count += usize::from((bounds.x < bounds.z) & (bounds.y < bounds.w) & !own_bands(bounds).is_empty());
        }

        let keep_clear = self.list.picks_transparent();
        let most_bytes = SLICE_BYTES / self.bands;
        for &(index, bounds) in ours[..count].iter().rev() {
            let bands = &mut bands[own_bands(bounds)];
            let Some(first) = bands.iter().position(|band| band.is_open(bounds)) else { continue };
            let Some(placed) = placer.place(&sprites[index], self.tables) else { continue };
            let mut full = false;
            for band in &mut bands[first..] {
                band.add(&placed, keep_clear);
                full |= band.longest >= self.longest_list || band.bytes() >= most_bytes;
            }
            if full {
                return Some(index);
            }
        }
        None
    }
}
