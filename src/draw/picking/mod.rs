//! Which object is at a place on the screen. Every answer comes back without a wait.

mod area;
mod id_list;
mod ids;
mod outline;
mod point;
mod redraw;
mod search;

pub use area::{AreaPick, Picker};
pub(super) use ids::ids_of;
pub use outline::{Outline, OutlineStyle};
pub use point::{Hit, Pick};
