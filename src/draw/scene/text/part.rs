//! The rectangles that a text is drawn as.

use std::sync::Arc;

use glam::Vec2;

use crate::Color;
use crate::draw::resident::Glyph;

/// From the back to the front. Each is drawn for the whole text before the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Coat {
    Shadow,
    Outline,
    Fill,
}

/// A glyph, or with none an underline or a strikeout.
#[derive(Clone, Debug)]
pub(super) struct Part {
    pub glyph: Option<Arc<Glyph>>,
    pub coat: Coat,
    /// From the start of the text's first line to its top left corner, before the text is scaled and turned.
    pub at: Vec2,
    pub size: Vec2,
    /// Without the whole text's opacity.
    pub color: Color,
}
