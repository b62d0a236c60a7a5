//! Aseprite's own files.

mod blend;
mod brush;
mod document;
mod flatten;

pub(super) use self::blend::{BlendMode, blend_mode_named};
pub(super) use self::brush::Brush;
pub(super) use self::document::Document;
pub(super) use self::flatten::Flattener;

#[cfg(test)]
pub(super) mod tests;
