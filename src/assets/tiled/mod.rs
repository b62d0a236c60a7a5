//! Maps from the Tiled editor.

mod element;
mod files;
mod geometry;
mod images;
mod json;
mod layer_data;
mod map;
mod objects;
mod properties;
mod shapes;
mod tilesets;
mod tint;
mod world;

pub use self::map::tiled_map;
pub use self::world::{tiled_world, tiled_world_maps};

#[cfg(test)]
mod tests;
