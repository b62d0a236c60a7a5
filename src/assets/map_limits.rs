//! The limits that the readers of maps share.

/// The most cells that a map file may store, over all its layers: eight layers of 4096×4096.
pub const MAX_MAP_CELLS: u64 = 1 << 27;
/// The highest tile number in a map, over all its tilesets.
pub const MAX_MAP_TILES: u32 = 1 << 20;
