//! A font's faces, in the order in which they are asked for a character.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::face::Face;

/// The pixels that a pixel font or a bitmap font is drawn on.
#[derive(Clone, Copy, Debug)]
pub(super) struct PixelGrid {
    /// So many make an em.
    pub em: f32,
    /// Whether every face's glyphs are made into pixel art.
    pub is_hard: bool,
}

pub(super) struct Chain {
    /// No other chain has this.
    pub serial: u64,
    /// At least one. The built-in and the installed fonts come after them.
    pub faces: Vec<Arc<Face>>,
    pub grid: Option<PixelGrid>,
}

impl Chain {
    pub fn new(faces: Vec<Arc<Face>>, grid: Option<PixelGrid>) -> Self {
        static SERIALS: AtomicU64 = AtomicU64::new(0);
        Self { serial: SERIALS.fetch_add(1, Ordering::Relaxed), faces, grid }
    }

    pub fn first(&self) -> &Arc<Face> {
        &self.faces[0]
    }

    /// The size at which its text is laid out, whatever size it is drawn at.
    pub fn layout_size(&self) -> f32 {
        self.grid.map_or(1.0, |grid| grid.em)
    }

    pub fn is_pixel_art(&self) -> bool {
        self.grid.is_some_and(|grid| grid.is_hard) || self.first().as_bitmap().is_some_and(|font| font.is_pixel_art)
    }
}
