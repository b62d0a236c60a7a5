//! Sprites that stay on the GPU, and that the host changes a few at a time.

mod layer;
mod spatial_index;

pub use layer::{Retained, SpriteHandle};
pub(crate) use layer::{RetainedLayer, SharedLayer};
