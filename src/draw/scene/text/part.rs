//! The rectangles that a text is drawn as.

use std::sync::Arc;

use glam::Vec2;

use crate::draw::resident::Glyph;
use crate::{Color, Rect};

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

impl Part {
    /// Keeps what lies between two corners, to the nearest texel of a glyph. Returns the texels that are left of that.
    pub fn clip(&mut self, corners: [Vec2; 2]) -> Option<Rect> {
        let [first, end] = corners.map(|corner| (corner - self.at).max(Vec2::ZERO).min(self.size));
        let Some(glyph) = &self.glyph else {
            self.at += first;
            self.size = end - first;
            return None;
        };
        let texel = self.size / glyph.extent.as_vec2();
        let [first, end] = [first, end].map(|edge| (edge / texel).round());
        let count = end - first;
        self.at += first * texel;
        self.size = count * texel;
        Some(Rect::new(first.x as i32, first.y as i32, count.x as u32, count.y as u32))
    }
}
