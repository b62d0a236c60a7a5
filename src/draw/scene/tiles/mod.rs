//! Tile maps, whose layers live on the GPU.
//!
//! A layer reaches the screen in one of three ways, which give the same picture:
//!
//! - Where every tile fills its cell, a compute shader of the compositor copies each pixel's texel.
//! - Where tiles overlap, or the layer is turned, masked or y-sorted, `show` adds a sprite for each cell in view.
//! - Where that would be too many sprites, or the target takes no compute shader, a fragment shader searches the cells
//!   that can reach each pixel.

mod art;
mod cells;
mod data;
mod fonts;
mod grid;
mod int_grid;
mod map;
mod objects;
mod show;
mod standing;

pub use cells::{Cells, Tile};
pub use data::{
    LayerContent, LayerStyle, MapData, MapLayer, MapObject, MapText, ObjectShape, Properties, Property, TileArt,
};
pub use grid::{Grid, Layout, Stagger};
pub use int_grid::IntGrid;
pub use map::{MapHit, TileMap};
