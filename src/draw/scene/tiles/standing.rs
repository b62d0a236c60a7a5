//! Where a map's tiles stand when they are y-sorted.
//!
//! A tree or a house is often many cells, stamped from a block of its tileset. All of those must stand on its lowest row,
//! or a character behind the trunk would be drawn over the crown.

use glam::IVec2;

use super::cells::{Cells, Tile};
use super::data::{MapData, MapLayer, Properties, Property, TileArt};
use super::grid::Layout;

/// The custom property of a layer, a tile or an object that moves its foot down, in pixels.
const SORT_OFFSET: &str = "sort_offset";
/// The most cells of one stamp that are followed in each direction.
const LARGEST_STAMP: i32 = 16;

pub(super) fn sort_offset(properties: &Properties) -> Option<f32> {
    match *properties.get(SORT_OFFSET)? {
        Property::Int(pixels) => Some(pixels as f32),
        Property::Float(pixels) => Some(pixels),
        _ => None,
    }
}

/// One tile layer, and the data of its tiles.
pub(super) struct Stamps<'a> {
    pub data: &'a MapData,
    pub layer: &'a MapLayer,
    pub cells: &'a Cells,
}

impl Stamps<'_> {
    /// How far below the bottom of its cell the tile in `cell` stands.
    pub fn drop_of(&self, cell: IVec2) -> f32 {
        let height = self.data.grid.cell.height as f32;
        let own = |cell: IVec2| self.art(cell).and_then(|(_, art)| sort_offset(&art.properties));
        match self.data.grid.layout {
            Layout::Orthogonal { .. } => {
                let base = if own(cell).is_some() { cell } else { self.base_of(cell) };
                (base.y - cell.y) as f32 * height + own(base).unwrap_or(0.0)
            }
            // The ground that such a tile takes is around its cell's middle.
            _ => own(cell).unwrap_or(0.0) - 0.5 * height,
        }
    }

    /// A cell in the lowest row of the stamp that `cell` is part of.
    fn base_of(&self, mut cell: IVec2) -> IVec2 {
        for _ in 0..LARGEST_STAMP {
            let along = |step: IVec2| {
                let next = move |&from: &IVec2| self.continues(from, step).then(|| from + step);
                std::iter::successors(Some(cell), next).take(LARGEST_STAMP as usize)
            };
            // A crown is wider than its trunk, so the way down may be to one side.
            match along(IVec2::X).chain(along(IVec2::NEG_X).skip(1)).find(|&from| self.continues(from, IVec2::Y)) {
                Some(from) => cell = from + IVec2::Y,
                None => break,
            }
        }
        cell
    }

    /// Whether the cell one `step` on holds the tile that is next in that direction in the tileset too.
    fn continues(&self, cell: IVec2, step: IVec2) -> bool {
        let Some((tile, art)) = self.art(cell) else { return false };
        let Some((next_tile, next)) = self.art(cell.saturating_add(step)) else { return false };
        let flags = |tile: Tile| tile.0 - tile.number();
        let mirror =
            IVec2::new(if tile.has(Tile::FLIP_X) { -1 } else { 1 }, if tile.has(Tile::FLIP_Y) { -1 } else { 1 });
        let direction = step * mirror;
        let apart = next.source.corner() - art.source.corner();
        // A tileset may have spacing between its tiles, but less than a whole one.
        let side = if step.x == 0 { art.source.height } else { art.source.width } as i32;
        let is_next = apart.perp_dot(direction) == 0 && (side..2 * side).contains(&apart.dot(direction));
        let fills_cell = art.size == self.data.grid.cell.as_vec2();
        is_next
            && fills_cell
            && art.image == next.image
            && flags(tile) == flags(next_tile)
            && !tile.has(Tile::TRANSPOSE)
    }

    fn art(&self, cell: IVec2) -> Option<(Tile, &TileArt)> {
        let tile = Some(self.cells.get(cell)).filter(|tile| tile.number() != 0)?;
        Some((tile, self.data.art(self.layer.shown(tile))?))
    }
}
