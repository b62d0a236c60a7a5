//! Finds the sprites in a region without looking at the others.

use std::collections::{BTreeMap, HashMap};

use glam::{IVec2, Vec2};
use smallvec::SmallVec;

use crate::draw::sprite::Instance;

/// A cell is at least this many times as wide as the sprites in it.
const SPRITES_ACROSS: f32 = 8.0;
/// No cell is more than so many from the origin.
const MOST_CELLS: f32 = 1_048_576.0;

type Level = HashMap<IVec2, SmallVec<[u32; 4]>>;

/// A sparse grid for each size of sprite, so it suits a world of any extent in any units. A sprite is in one cell only,
/// the one with its centre, and a search looks a little beyond its region to allow for that.
#[derive(Debug, Default)]
pub(super) struct SpatialIndex {
    /// The cells of level `n` are 4 to the `n` wide.
    levels: BTreeMap<i32, Level>,
    /// Where each item is within its cell.
    places: Vec<u32>,
}

fn side_of(level: i32) -> f32 {
    4_f32.powi(level)
}

/// The level and the cell of a sprite, unless it can never be seen.
fn cell_of(sprite: &Instance) -> Option<(i32, IVec2)> {
    let [least, greatest] = sprite.bounds();
    let center = (least + greatest) * 0.5;
    // Far from the origin, finer cells could not be numbered.
    let side = ((greatest - least).max_element() * SPRITES_ACROSS).max(center.abs().max_element() / MOST_CELLS);
    let level = (side.log2() / 2.0).ceil().max(-16.0) as i32;
    let has_area = sprite.is_triangle() || sprite.area() > 0.0;
    (sprite.is_drawable() && has_area).then(|| (level, (center / side_of(level)).floor().as_ivec2()))
}

impl SpatialIndex {
    /// Moves `item` from where the sprite `old` is to where `new` is.
    pub fn update(&mut self, item: u32, old: Option<&Instance>, new: Option<&Instance>) {
        let [from, to] = [old, new].map(|sprite| sprite.and_then(cell_of));
        if from == to {
            return;
        }
        if let Some((level, cell)) = from
            && let Some(cells) = self.levels.get_mut(&level)
            && let Some(items) = cells.get_mut(&cell)
        {
            let place = self.places[item as usize];
            items.swap_remove(place as usize);
            if let Some(&moved) = items.get(place as usize) {
                self.places[moved as usize] = place;
            } else if items.is_empty() {
                cells.remove(&cell);
            }
        }
        if let Some((level, cell)) = to {
            let items = self.levels.entry(level).or_default().entry(cell).or_default();
            self.places.resize(self.places.len().max(item as usize + 1), 0);
            self.places[item as usize] = items.len() as u32;
            items.push(item);
        }
    }

    /// Adds to `found` every item that may touch `region`. It gives up, and returns false, past `most` of them.
    pub fn search(&self, [least, greatest]: [Vec2; 2], found: &mut Vec<u32>, most: usize) -> bool {
        let mut add = |items: &[u32]| {
            found.extend_from_slice(items);
            found.len() <= most
        };
        self.levels.iter().all(|(&level, cells)| {
            let side = side_of(level);
            let margin = 1.0 / SPRITES_ACROSS;
            let [first, last] = [least / side - margin, greatest / side + margin].map(|at| at.floor().as_ivec2());
            if (last.as_dvec2() - first.as_dvec2() + 1.0).element_product() > cells.len() as f64 {
                let within = |cell: IVec2| cell.cmpge(first).all() && cell.cmple(last).all();
                return cells.iter().all(|(&cell, items)| !within(cell) || add(items));
            }
            let row = |y| (first.x..=last.x).filter_map(move |x| cells.get(&IVec2::new(x, y)));
            (first.y..=last.y).flat_map(row).all(|items| add(items))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn far_sprites_that_are_tiny_or_empty_are_not_found() {
        let mut index = SpatialIndex::default();
        for (item, side) in (0..).zip([0.0, 1e-9, 1e-5]) {
            index.update(
                item,
                None,
                Some(&Instance { center: Vec2::splat(9000.0), size: Vec2::splat(side), ..Instance::default() }),
            );
        }
        assert!(index.search([Vec2::ZERO, Vec2::splat(1000.0)], &mut Vec::new(), 0));
    }

    #[test]
    fn a_search_misses_nothing_and_finds_little_else() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut point = |range: f32| (Vec2::new(rng.f32(), rng.f32()) - 0.5) * range;
        let (mut grid, mut sprites) = (SpatialIndex::default(), vec![None; 3000]);
        for step in 0..9000 {
            let (item, size) = (step * 7 % 3000, point(if step % 50 == 0 { 3000.0 } else { 20.0 }));
            let new = Instance { center: point(10_000.0), size, rotation: (step % 2) as f32, ..Instance::default() };
            let new = (step % 11 != 0).then_some(new);
            grid.update(item as u32, std::mem::replace(&mut sprites[item], new).as_ref(), new.as_ref());
        }
        for _ in 0..100 {
            let (corner, mut found) = (point(10_000.0), Vec::new());
            let region = [corner, corner + 500.0];
            assert!(grid.search(region, &mut found, 150));
            for (item, sprite) in (0..).zip(&sprites) {
                let times = found.iter().filter(|&&other| other == item).count();
                assert!(sprite.map_or(times == 0, |sprite| times == 1 || times == 0 && !sprite.touches(region)));
            }
        }
    }
}
