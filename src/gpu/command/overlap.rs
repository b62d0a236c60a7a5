//! Whether the regions of one copy share a pixel. Vulkan does not order them, so such a pixel would be undefined.

use std::collections::BTreeMap;

use crate::error::Result;
use crate::geometry::Rect;
use crate::gpu::host_memory::try_collect;

/// Up to this many regions, comparing every pair is faster than a sweep, and allocates nothing.
const FEW: usize = 32;

/// A rectangle, which is not empty, in one subresource of an image.
#[derive(Clone, Copy, Debug)]
pub(super) struct Area {
    pub level: u32,
    pub layer: u32,
    pub rect: Rect,
}

impl Area {
    fn subresource(&self) -> (u32, u32) {
        (self.level, self.layer)
    }

    fn overlaps(&self, other: &Self) -> bool {
        self.subresource() == other.subresource() && !self.rect.intersect(other.rect).is_empty()
    }
}

/// Whether any two areas overlap. It takes O(n log n), however they lie.
pub(super) fn any_overlap(areas: impl ExactSizeIterator<Item = Area> + Clone) -> Result<bool> {
    if areas.len() <= FEW {
        return Ok(any_pair_overlaps(areas));
    }
    let mut sorted = try_collect(areas, "the regions of a copy")?;
    sorted.sort_unstable_by_key(|area| (area.subresource(), area.rect.y));
    Ok(sorted.chunk_by(|a, b| a.subresource() == b.subresource()).any(sweep))
}

fn any_pair_overlaps(mut areas: impl Iterator<Item = Area> + Clone) -> bool {
    while let Some(area) = areas.next() {
        if areas.clone().any(|later| later.overlaps(&area)) {
            return true;
        }
    }
    false
}

/// Sweeps down the areas of one subresource, which are sorted by their top edges.
fn sweep(areas: &[Area]) -> bool {
    // The latest rectangle over each stretch of columns, by its left edge. No two of them share a column.
    let mut latest = BTreeMap::<i64, Rect>::new();
    for &Area { rect, .. } in areas {
        let left = i64::from(rect.x);
        while let Some((&key, above)) = latest.range(..rect.right()).next_back()
            && above.right() > left
        {
            if above.bottom() > i64::from(rect.y) {
                return true;
            }
            // It ends above this one, and so above all that follow.
            latest.remove(&key);
        }
        latest.insert(left, rect);
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_sweep_agrees_with_comparing_every_pair() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut found = 0;
        for _ in 0..1000 {
            let random = |_| Area {
                level: rng.u32(..2),
                layer: rng.u32(..2),
                rect: Rect::new(rng.i32(0..100), rng.i32(0..100), rng.u32(1..8), rng.u32(1..8)),
            };
            let areas: Vec<Area> = (0..FEW + 8).map(random).collect();
            let overlaps = any_pair_overlaps(areas.iter().copied());
            assert_eq!(any_overlap(areas.iter().copied()).unwrap(), overlaps, "{areas:?}");
            found += u32::from(overlaps);
        }
        assert!((200..800).contains(&found), "both answers must be common, but {found} overlapped");
    }

    #[test]
    fn regions_side_by_side_are_not_compared_in_pairs() {
        let columns = (0..300_000).map(|x| Area { level: 0, layer: 0, rect: Rect::new(x, 0, 1, 1000) });
        let visits = std::cell::Cell::new(0);
        let count = |_: &Area| {
            visits.update(|visits| visits + 1);
            assert!(visits.get() <= 300_000, "an area was visited twice");
        };
        assert!(!any_overlap(columns.inspect(count)).unwrap());
    }
}
