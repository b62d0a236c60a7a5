//! What to draw, as plain data. Shapes, text, sheets and maps all become the sprites and layers of one [`Scene`].

pub(super) mod shapes;
pub(super) mod sheet;
#[cfg(feature = "text")]
pub(super) mod text;
pub(super) mod tiles;

mod builder;
mod mask;
mod spans;

pub use builder::Scene;
pub use mask::Mask;
pub(crate) use spans::{Content, DrawKey, SpanList, State};
