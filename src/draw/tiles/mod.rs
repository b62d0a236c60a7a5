//! Tile maps.

mod cells;
mod data;
mod grid;

pub use cells::{Cells, Tile};
pub(crate) use data::cut;
pub use data::{
    LayerContent, LayerStyle, MapData, MapLayer, MapObject, MapText, ObjectShape, Properties, Property, TileArt,
};
pub use grid::{Grid, Layout, Stagger};
