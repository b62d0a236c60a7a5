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
/// The most tiles of one merged stack that are followed, from its top.
const DEEPEST_STACK: usize = 4;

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

/// A tile as it was placed in the editor: a cell's own, or one of those that it was merged from.
#[derive(Clone, Copy)]
struct Piece<'a> {
    cell: IVec2,
    tile: Tile,
    art: &'a TileArt,
}

impl<'a> Stamps<'a> {
    /// How far below the bottom of its cell the tile in `cell` stands.
    pub fn drop_of(&self, cell: IVec2) -> f32 {
        let height = self.data.grid.cell.height as f32;
        let own = |cell: IVec2| self.art(cell).and_then(|(_, art)| sort_offset(&art.properties));
        match self.data.grid.layout {
            Layout::Orthogonal { .. } => {
                let lowest = || self.pieces(cell).map(|piece| self.base_of(piece)).max_by_key(|base| base.y);
                let base = if own(cell).is_some() { cell } else { lowest().unwrap_or(cell) };
                (base.y - cell.y) as f32 * height + own(base).unwrap_or(0.0)
            }
            // The ground that such a tile takes is around its cell's middle.
            _ => own(cell).unwrap_or(0.0) - 0.5 * height,
        }
    }

    /// A cell in the lowest row of the stamp that `piece` is part of.
    fn base_of(&self, mut piece: Piece<'a>) -> IVec2 {
        for _ in 0..LARGEST_STAMP {
            let along = |step: IVec2| {
                std::iter::successors(Some(piece), move |&from| self.next(from, step)).take(LARGEST_STAMP as usize)
            };
            // A crown is wider than its trunk, so the way down may be to one side.
            match along(IVec2::X).chain(along(IVec2::NEG_X).skip(1)).find_map(|from| self.next(from, IVec2::Y)) {
                Some(below) => piece = below,
                None => break,
            }
        }
        piece.cell
    }

    /// The piece one `step` on, if it is the next in that direction in the tileset too.
    fn next(&self, Piece { cell, tile, art }: Piece<'a>, step: IVec2) -> Option<Piece<'a>> {
        if art.size != self.data.grid.cell.as_vec2() || tile.has(Tile::TRANSPOSE) {
            return None;
        }
        let flags = |tile: Tile| tile.0 - tile.number();
        let mirror =
            IVec2::new(if tile.has(Tile::FLIP_X) { -1 } else { 1 }, if tile.has(Tile::FLIP_Y) { -1 } else { 1 });
        let direction = step * mirror;
        let side = if step.x == 0 { art.source.height } else { art.source.width } as i32;
        self.pieces(cell.saturating_add(step)).find(|next| {
            let apart = next.art.source.corner() - art.source.corner();
            // A tileset may have spacing between its tiles, but less than a whole one.
            let is_next = apart.perp_dot(direction) == 0 && (side..2 * side).contains(&apart.dot(direction));
            is_next && art.image == next.art.image && flags(tile) == flags(next.tile)
        })
    }

    fn pieces(&self, cell: IVec2) -> impl Iterator<Item = Piece<'a>> {
        let data = self.data;
        let shown = self.art(cell);
        let stack = shown.map_or(&[][..], |(_, art)| &art.stack);
        let merged = stack.iter().rev().take(DEEPEST_STACK).filter_map(move |&tile| Some((tile, data.art(tile)?)));
        let plain = shown.filter(|_| stack.is_empty());
        plain.into_iter().chain(merged).map(move |(tile, art)| Piece { cell, tile, art })
    }

    fn art(&self, cell: IVec2) -> Option<(Tile, &'a TileArt)> {
        let tile = Some(self.cells.get(cell)).filter(|tile| tile.number() != 0)?;
        Some((tile, self.data.art(self.layer.shown(tile))?))
    }
}
