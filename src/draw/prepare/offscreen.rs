//! The images that groups are drawn to. Neighbouring groups share one, each in a cell of its own, and so share passes.

use std::sync::Arc;

use glam::IVec2;
use smallvec::SmallVec;

use crate::draw::list::GroupPicture;
use crate::gpu::idle::{IdleClock, MOST_SLACK, Patience};
use crate::gpu::{Attachment, Clear, Format, Frame, Framebuffer, FramebufferDesc};
use crate::{Extent, Rect, Result};

/// No side is shorter, so that small groups all find the same image.
const SHORTEST_SIDE: u32 = 64;

/// All that an offscreen image must have, but for its size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct OffscreenKind {
    pub format: Format,
    pub linear_light: bool,
    pub ids: bool,
    pub depth_stencil: bool,
    pub samples: u32,
}

/// Keeps offscreen images from frame to frame. One may be taken again within a frame, since barriers order its uses.
#[derive(Default)]
pub(super) struct OffscreenPool {
    entries: Vec<Entry>,
}

struct Entry {
    kind: OffscreenKind,
    framebuffer: Arc<Framebuffer>,
    taken: bool,
    idle: IdleClock,
}

impl OffscreenPool {
    /// Takes back every image, and frees those that recent frames did not need.
    pub fn trim(&mut self, frame: &Frame<'_>) {
        self.entries.retain_mut(|entry| {
            entry.taken = false;
            !entry.idle.has_run_out(false, frame.now(), Patience::SHORT)
        });
    }

    /// An image of at least the size `needed`. Clearing it costs its area, so it is never much larger, nor larger than
    /// `usual` where that would do.
    pub fn take(
        &mut self,
        frame: &Frame<'_>,
        kind: OffscreenKind,
        needed: Extent,
        usual: Extent,
    ) -> Result<Arc<Framebuffer>> {
        let extent = Extent::new(rounded_side(needed.width, usual.width), rounded_side(needed.height, usual.height));
        let extent = extent.rect().intersect(Rect::new(0, 0, longest_side(frame), longest_side(frame))).extent();
        let fits = |entry: &&mut Entry| {
            let own = entry.framebuffer.extent();
            let is_about_right = own.rect().contains(needed.rect()) && own.area() <= extent.area() * MOST_SLACK / 2;
            !entry.taken && entry.kind == kind && is_about_right
        };
        let entry = match self.entries.iter_mut().filter(fits).min_by_key(|entry| entry.framebuffer.extent().area()) {
            Some(entry) => entry,
            None => {
                let framebuffer = Arc::new(kind.make(frame, extent)?);
                self.entries.push_mut(Entry { kind, framebuffer, taken: false, idle: IdleClock::default() })
            }
        };
        entry.taken = true;
        entry.idle.has_run_out(true, frame.now(), Patience::SHORT);
        Ok(entry.framebuffer.clone())
    }

    pub fn give_back(&mut self, framebuffer: &Arc<Framebuffer>) {
        let entries = self.entries.iter_mut().filter(|entry| Arc::ptr_eq(&entry.framebuffer, framebuffer));
        entries.for_each(|entry| entry.taken = false);
    }
}

impl OffscreenKind {
    fn make(self, frame: &Frame<'_>, extent: Extent) -> Result<Framebuffer> {
        let unwritten = Some(Clear::Int([GroupPicture::NO_ID_WRITTEN; 4]));
        let mut attachments = SmallVec::<[Attachment; 3]>::new();
        attachments.push(Attachment { linear_light: self.linear_light, ..self.format.into() });
        attachments.extend(self.ids.then_some(Attachment { clear: unwritten, ..Format::R32Sint.into() }));
        attachments.extend(self.depth_stencil.then_some(Format::DepthStencil.into()));
        let desc = FramebufferDesc { label: "groups", extent, attachments: &attachments, samples: self.samples };
        Framebuffer::new(frame.device(), &desc)
    }
}

/// The longest side that an offscreen image may have.
pub(super) fn longest_side(frame: &Frame<'_>) -> u32 {
    frame.device().limits().image_size
}

/// The next power of two, or one and a half times one, so that a group that grows rarely needs a new image.
fn rounded_side(needed: u32, usual: u32) -> u32 {
    let side = needed.max(SHORTEST_SIDE);
    let rounded = side.next_multiple_of(side.next_power_of_two() / 4);
    if needed <= usual { rounded.min(usual) } else { rounded }
}

/// Lays the first of `sizes` out in rows, and adds each one's cell to `cells`. It takes at least one, and no more than
/// fit in about `budget` pixels and in a square of `longest_side`. It returns the size of the image that they need.
pub(super) fn pack(
    sizes: impl Iterator<Item = Extent> + Clone,
    budget: u64,
    longest_side: u32,
    cells: &mut Vec<Rect>,
) -> Extent {
    let mut area = 0;
    let mut widest = 0;
    let mut count = 0;
    for size in sizes.clone() {
        if count > 0 && area + size.area() > budget {
            break;
        }
        area += size.area();
        widest = widest.max(size.width);
        count += 1;
    }
    let width = (area.isqrt() as u32).clamp(widest, longest_side.max(widest));

    let mut used = Rect::default();
    let mut next = IVec2::ZERO;
    for size in sizes.take(count) {
        if next.x as u32 + size.width > width {
            next = IVec2::new(0, used.height as i32);
        }
        let cell = size.rect().translated(next);
        let grown = used.union(cell);
        if !used.is_empty() && (grown.height > longest_side || grown.extent().area() > 2 * budget) {
            break;
        }
        cells.push(cell);
        used = grown;
        next.x += size.width as i32;
    }
    used.extent()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cells_never_overlap_and_stay_within_the_limits() {
        let mut rng = fastrand::Rng::with_seed(3);
        for _ in 0..200 {
            let largest = [8, 100, 500][rng.usize(..3)];
            let sizes: Vec<_> = (0..60).map(|_| Extent::new(rng.u32(1..=largest), rng.u32(1..=largest))).collect();
            let mut cells = Vec::new();
            let extent = pack(sizes.iter().copied(), 100_000, 512, &mut cells);
            assert!(!cells.is_empty() && extent.width.max(extent.height) <= 512);
            assert!(cells.len() == 1 || extent.area() <= 200_000);
            assert!(largest > 8 || cells.len() == sizes.len());
            for (index, cell) in cells.iter().enumerate() {
                assert!(cell.extent() == sizes[index] && extent.rect().contains(*cell));
                assert!(cells[..index].iter().all(|other| other.intersect(*cell).is_empty()));
            }
        }
    }

    #[test]
    fn sides_grow_in_steps_but_not_past_the_target() {
        assert_eq!([1, 65, 97, 129, 700, 721].map(|needed| rounded_side(needed, 720)), [64, 96, 128, 192, 720, 768]);
    }
}
