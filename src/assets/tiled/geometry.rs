//! A map's grid, and the size of Tiled's export of it.

use glam::{DVec2, IVec2, Vec2};
use tiled::{Orientation, RenderOrder, StaggerAxis, StaggerIndex};

use super::layer_data::Block;
use crate::draw::{Grid, Layout, MapData, Stagger};
use crate::{Extent, Rect};

pub(super) fn grid(map: &tiled::Map) -> Result<Grid, String> {
    let cell = Extent::new(map.tile_width, map.tile_height);
    let stagger =
        Stagger { columns: map.stagger_axis == StaggerAxis::X, even: map.stagger_index == StaggerIndex::Even };
    let mut origin = Vec2::ZERO;
    let layout = match map.orientation {
        Orientation::Isometric => {
            // The top corner of cell (0, 0) is as far from the left as the map's left corner needs.
            origin.x = (u64::from(map.height) * u64::from(cell.width) / 2) as f32 - (cell.width / 2) as f32;
            Layout::Isometric
        }
        Orientation::Staggered => Layout::Staggered(stagger),
        Orientation::Hexagonal => Layout::Hexagonal(stagger, map.hex_side_length.unwrap_or(0).max(0) as u32),
        _ => Layout::Orthogonal {
            leftward: matches!(map.render_order, RenderOrder::LeftDown | RenderOrder::LeftUp),
            upward: matches!(map.render_order, RenderOrder::RightUp | RenderOrder::LeftUp),
        },
    };
    let grid = Grid { layout, cell, origin };
    grid.check().map_err(|error| error.to_string()).map(|()| grid)
}

/// Where an object's coordinates are in the world. On an isometric map they run along the grid, in cell heights.
pub(super) fn project(grid: &Grid, at: Vec2) -> Vec2 {
    if grid.layout != Layout::Isometric {
        return at;
    }
    let cell = grid.cell.as_vec2();
    grid.origin + Vec2::new((at.x - at.y) * cell.x / cell.y / 2.0 + (cell.x / 2.0).floor(), (at.x + at.y) / 2.0)
}

/// The cells that Tiled counts as a map's own: for an infinite one, the squares of 16 that hold a tile.
pub(super) fn cell_bounds(map: &tiled::Map, layers: &[Vec<Block>]) -> Rect {
    const CHUNK_SIDE: i32 = 16;
    if !map.infinite() {
        return Rect::new(0, 0, map.width, map.height);
    }
    let cells = layers.iter().flatten().flat_map(Block::cells);
    let (low, high) = cells.fold((IVec2::MAX, IVec2::MIN), |(low, high), (cell, _)| (low.min(cell), high.max(cell)));
    if low.x > high.x {
        return Rect::new(0, 0, 1, 1);
    }
    let chunk = IVec2::splat(CHUNK_SIDE);
    let low = low.div_euclid(chunk) * chunk;
    let high = (high.div_euclid(chunk) + 1) * chunk;
    Rect::new(low.x, low.y, (high.x - low.x) as u32, (high.y - low.y) as u32)
}

/// What the export shows: the map's cells, and as much more as any layer is offset, even a hidden one.
pub(super) fn export_bounds(map: &MapData, cells: Rect, offsets: &[Vec2]) -> Rect {
    let inner = map.grid.bounds(cells);
    let margin = |sign: f32| offsets.iter().fold(Vec2::ZERO, |most, &offset| most.max(offset * sign)).ceil().as_dvec2();
    let corner = DVec2::new(inner.x.into(), inner.y.into());
    let size = DVec2::new(inner.width.into(), inner.height.into());
    let corner = corner - margin(-1.0);
    let size = size + margin(-1.0) + margin(1.0);
    Rect::new(corner.x as i32, corner.y as i32, size.x as u32, size.y as u32)
}
