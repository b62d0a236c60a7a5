//! What to draw, as plain data. Shapes, text, sheets and maps all become the sprites and layers of one [`Scene`].

pub(super) mod shapes;
pub(super) mod sheet;
#[cfg(feature = "text")]
pub(super) mod text;
pub(super) mod tiles;

mod builder;
mod finishes;
mod group;
mod grouping;
mod mask;
mod spans;
mod y_sort;

pub use builder::Scene;
pub(crate) use group::{Effects, FARTHEST_REACH, GroupNode};
pub use group::{Group, GroupBlend};
pub use mask::Mask;
pub(crate) use spans::{Content, DrawKey, Span, SpanList, State};
