//! Changes to one texture that wait for a frame. The regions of one copy must not overlap, so they are merged first.

use crate::Rect;

/// What a patch takes besides its texels, as a number of texels.
const OVERHEAD: u64 = 16;

/// New premultiplied texels for a rectangle.
#[derive(Debug)]
pub(super) struct Patch {
    pub rect: Rect,
    pub texels: Vec<[u8; 4]>,
}

/// Patches in the order that they were made.
#[derive(Debug, Default)]
pub(super) struct Patches {
    all: Vec<Patch>,
    /// The memory that they take, in texels, and what they took when they were last merged.
    cost: u64,
    merged_cost: u64,
}

impl Patch {
    fn cost(&self) -> u64 {
        self.texels.len() as u64 + OVERHEAD
    }
}

impl Patches {
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// Adds a patch to a texture that is `whole`. However many wait, they take a few times the texture's memory at most.
    pub fn push(&mut self, patch: Patch, whole: Rect) {
        if patch.rect == whole {
            *self = Self::default();
        }
        self.cost += patch.cost();
        self.all.push(patch);
        if self.cost > 2 * (self.merged_cost + whole.extent().area() + OVERHEAD) {
            let all = self.take();
            let cost = all.iter().map(Patch::cost).sum();
            *self = Self { all, cost, merged_cost: cost };
        }
    }

    /// Takes them all out, as patches that do not overlap and have the same effect.
    pub fn take(&mut self) -> Vec<Patch> {
        let all = std::mem::take(self).all;
        if all.len() <= 1 { all } else { stack_rows(merge_into_rows(&all)) }
    }
}

/// One patch for each unbroken stretch of a row that any of `patches` covers, in reading order.
fn merge_into_rows(patches: &[Patch]) -> Vec<Patch> {
    let rows_of = |&Patch { rect, .. }| (rect.y..rect.bottom() as i32).map(move |y| Rect { y, height: 1, ..rect });
    let mut stretches: Vec<Rect> = patches.iter().flat_map(rows_of).collect();
    stretches.sort_unstable_by_key(|row| (row.y, row.x));
    stretches.dedup_by(|next, last| {
        let touches = next.y == last.y && i64::from(next.x) <= last.right();
        if touches {
            last.width = (last.right().max(next.right()) - i64::from(last.x)) as u32;
        }
        touches
    });

    let blank = |rect: Rect| Patch { rect, texels: vec![[0; 4]; rect.width as usize] };
    let mut merged: Vec<Patch> = stretches.into_iter().map(blank).collect();
    for patch in patches {
        for (row, texels) in rows_of(patch).zip(patch.texels.chunks_exact(patch.rect.width as usize)) {
            let index = merged.partition_point(|stretch| (stretch.rect.y, stretch.rect.x) <= (row.y, row.x)) - 1;
            let stretch = &mut merged[index];
            stretch.texels[(row.x - stretch.rect.x) as usize..][..texels.len()].copy_from_slice(texels);
        }
    }
    merged
}

/// Joins rows that lie exactly under one another.
fn stack_rows(mut rows: Vec<Patch>) -> Vec<Patch> {
    rows.sort_unstable_by_key(|row| (row.rect.x, row.rect.width, row.rect.y));
    rows.dedup_by(|next, last| {
        let in_line = next.rect.x == last.rect.x && next.rect.width == last.rect.width;
        let continues = in_line && i64::from(next.rect.y) == last.rect.bottom();
        if continues {
            last.rect.height += 1;
            last.texels.append(&mut next.texels);
        }
        continues
    });
    rows
}

#[cfg(test)]
mod tests {
    use super::*;

    const WHOLE: Rect = Rect::new(0, 0, 40, 30);

    /// Calls `each` with the index in the texture and the value of each texel of a patch.
    fn texels_of(patch: &Patch, mut each: impl FnMut(usize, [u8; 4])) {
        let Rect { x, y, width, .. } = patch.rect;
        for (at, &texel) in (0..).zip(&patch.texels) {
            each(((y as u32 + at / width) * WHOLE.width + x as u32 + at % width) as usize, texel);
        }
    }

    #[test]
    fn merged_patches_write_each_changed_texel_once_with_its_last_value() {
        let mut rng = fastrand::Rng::with_seed(2);
        for count in [1, 2, 5, 40, 3000] {
            let mut patches = Patches::default();
            let mut wanted = vec![None; 1200];
            for _ in 0..count {
                let rect = Rect::new(rng.i32(0..40), rng.i32(0..30), rng.u32(1..12), rng.u32(1..12)).intersect(WHOLE);
                let patch = Patch { rect, texels: (0..rect.extent().area()).map(|_| [rng.u8(..); 4]).collect() };
                texels_of(&patch, |index, texel| wanted[index] = Some(texel));
                patches.push(patch, WHOLE);
                assert!(patches.cost < 8 * 1200);
            }
            let mut got = vec![None; 1200];
            for patch in patches.take() {
                assert_eq!(patch.texels.len() as u64, patch.rect.extent().area());
                texels_of(&patch, |index, texel| assert_eq!(got[index].replace(texel), None));
            }
            assert_eq!(got, wanted, "{count} patches");
        }
    }

    #[test]
    fn a_block_that_is_written_a_texel_at_a_time_is_one_patch() {
        let mut patches = Patches::default();
        for at in 0..60 {
            patches.push(Patch { rect: Rect::new(at / 6, 3 + at % 6, 1, 1), texels: vec![[9; 4]] }, WHOLE);
        }
        assert_eq!(patches.take().iter().map(|patch| patch.rect).collect::<Vec<_>>(), [Rect::new(0, 3, 10, 6)]);
    }
}
