//! A layer's numbers, which say what is solid, or water, or a ladder.

use std::collections::BTreeMap;

use glam::{IVec2, Vec2};

use crate::{Extent, Rect};

/// The values of an LDtk IntGrid layer. It has a grid of its own, which starts at the layer's offset.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct IntGrid {
    /// The side of a cell, in pixels.
    pub cell_size: u32,
    /// How many cells there are, across and down.
    pub extent: Extent,
    /// The value of each cell, row by row. 0 is empty.
    pub values: Vec<u32>,
    /// What the editor calls each value that has a name.
    pub names: BTreeMap<u32, String>,
}

impl IntGrid {
    /// The value of `cell`, which is 0 outside the grid.
    pub fn get(&self, cell: IVec2) -> u32 {
        if !self.extent.rect().contains(Rect::new(cell.x, cell.y, 1, 1)) {
            return 0;
        }
        self.values.get(cell.y as usize * self.extent.width as usize + cell.x as usize).copied().unwrap_or(0)
    }

    /// The value at a point, in pixels from the layer's offset.
    pub fn at(&self, point: impl Into<Vec2>) -> u32 {
        self.get((point.into() / self.cell_size as f32).floor().as_ivec2())
    }

    /// The value that the editor calls `name`.
    pub fn value_named(&self, name: &str) -> Option<u32> {
        self.names.iter().find(|(_, known)| *known == name).map(|(&value, _)| value)
    }

    /// The pixels and the value of each cell that is not empty, row by row.
    pub fn filled(&self) -> impl Iterator<Item = (Rect, u32)> {
        let side = self.cell_size;
        let whole = Extent::new(self.extent.width.saturating_mul(side), self.extent.height.saturating_mul(side));
        whole.tiles(Extent::new(side, side), 0, 0).zip(self.values.iter().copied()).filter(|&(_, value)| value != 0)
    }
}
