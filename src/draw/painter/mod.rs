//! The painter, which calls the stages in order, and the calls of other types that take one. Nothing imports it.

mod back_ends;
mod draw;
mod lookups;
mod undo;
mod users;

pub use draw::Painter;
