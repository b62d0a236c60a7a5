//! Gives each rasterised part of a band its level, and ends the lists that go over it. [`passes`](super::super::passes)
//! explains the levels.

use std::ops::Range;

use glam::IVec4;

use super::{Band, ENDS_LIST, Part, ROWS, Rasterised, columns_of};
use crate::draw::compositor::software::cover::TILE;
use crate::draw::compositor::software::place::Placed;

/// From this level on, a few sprites between two rasterised ones are rasterised too, so that a pile of both in turn does
/// not take two passes for each.
const DEEP: u32 = 16;
/// So many sprites in a row give the same picture on either path, within three levels of 255.
const MOST_JOINING: u8 = 2;
/// A rasterised sprite that is at least so many pixels wide is cut down to its open tiles, which takes a draw of its own.
const WIDE: i32 = 256;

impl Band {
    /// Adds a part that is rasterised within `bounds`, behind all so far. If it `is_cullable`, some tile there is open.
    pub fn add_rasterised(&mut self, part: Part, bounds: IVec4, is_cullable: bool) {
        let rows = self.rows(bounds);
        let mut columns = columns_of(bounds);
        let mut pixels = [0, u16::MAX];
        if is_cullable && bounds.z - bounds.x >= WIDE {
            let is_open = |&column: &usize| self.open[column] & rows != 0;
            let first = columns.clone().find(is_open).unwrap_or(columns.start);
            let open = first..columns.clone().rfind(is_open).map_or(columns.end, |last| last + 1);
            if open != columns {
                pixels = [open.start, open.end].map(|column| column as u16 * TILE as u16);
                columns = open;
            }
        }
        self.end_lists(part, columns, rows, pixels);
        self.may_join = if self.is_deep { MOST_JOINING } else { 0 };
    }

    /// Ends the lists of some tiles, and gives `part` the first level that is behind all that they hold.
    fn end_lists(&mut self, part: Part, columns: Range<usize>, rows: u8, pixels: [u16; 2]) {
        self.levels.resize(self.tallies.len(), 0);
        let level_for = |tile: usize| match self.tallies[tile].sprites {
            0 => self.levels[tile].saturating_sub(1),
            _ => self.levels[tile],
        };
        let level = tiles_in(columns.clone(), rows).map(level_for).max().unwrap_or(0);
        for tile in tiles_in(columns, rows) {
            if self.tallies[tile].sprites > 0 {
                self.hits.push((tile as u32, ENDS_LIST | self.ended.len() as u32));
                self.ended.push((tile as u32, self.levels[tile], std::mem::take(&mut self.tallies[tile])));
            }
            self.levels[tile] = level + 1;
        }
        self.is_deep |= level >= DEEP;
        self.rasterised.push(Rasterised { level, item: part.item, index: part.index, columns: pixels });
    }

    /// Rasterises a sprite that could be composited, if it lies deep and that cannot be seen.
    #[cold]
    pub(super) fn joins_rasterised(&mut self, sprite: &Placed<'_>, part: Part) -> bool {
        let columns = columns_of(sprite.bounds);
        let rows = self.rows(sprite.bounds);
        let joins = tiles_in(columns.clone(), rows).any(|tile| self.levels[tile] > DEEP);
        if joins {
            self.may_join -= 1;
            self.end_lists(part, columns, rows, [0, u16::MAX]);
            self.occlude(sprite);
        }
        joins
    }
}

/// The tiles of some columns that are in these rows, which are neighbours.
fn tiles_in(columns: Range<usize>, rows: u8) -> impl Iterator<Item = usize> + Clone {
    let rows = rows.trailing_zeros() as usize..ROWS - rows.leading_zeros() as usize;
    columns.flat_map(move |column| rows.clone().map(move |row| column * ROWS + row))
}
