//! Maps from the Tiled editor.

mod element;
mod files;
mod geometry;
mod json;
mod layer_data;
mod map;
mod objects;
mod properties;
mod tilesets;
mod tint;

pub use self::layer_data::MAX_MAP_CELLS;
pub use self::map::{is_tiled_json, tiled_map};
pub use self::tilesets::MAX_MAP_TILES;

#[cfg(test)]
mod tests;
