//! Lines, circles, polygons and meshes. Each becomes sprites, so it shares their order, masks, ids and draws.
//!
//! A path becomes triangles that never overlap, and whose alpha is the share of a pixel that the path covers there.
//! `fringe` and `hairline` make a few for each point, where no two edges share a pixel.
//! `cells` takes every other path.

mod cells;
mod fringe;
mod geometry;
mod hairline;
mod mesh;
mod overlap;
mod path;
mod primitives;
mod region;
mod scanline;

pub use self::mesh::Mesh;
pub use self::path::Path;
