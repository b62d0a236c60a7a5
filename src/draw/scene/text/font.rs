//! Fonts, and the faces that stand in for glyphs that they lack.

use std::fmt;
use std::sync::{Arc, LazyLock};

use cosmic_text::fontdb::{self, Weight};
use parking_lot::Mutex;

use super::chain::{Chain, PixelGrid};
use super::face::{Face, Kind, SANS, first_face, has_color};
use super::flatten::Flattener;
use super::installed::INSTALLED;
use super::layout::Layouts;
use crate::{Error, Result};

/// The most pixels to the em of a pixel font.
const FINEST_GRID: u32 = 512;
/// So many of a font's characters are looked at to see whether it has outlines.
const SAMPLED_CHARACTERS: usize = 256;

pub(super) static DEFAULT: LazyLock<Font> = LazyLock::new(|| Font::of(SANS.clone()));

/// One face of a TrueType or OpenType font, or a bitmap font. Cloning is cheap, and it needs no device.
///
/// A character that it lacks is taken from its [fallbacks](Self::with_fallback), then from the built-in DejaVu Sans,
/// and last from the fonts installed on the machine.
#[derive(Clone)]
pub struct Font(pub(super) Arc<Inner>);

pub(super) struct Inner {
    pub chain: Chain,
    pub layouts: Mutex<Layouts>,
    pub flattener: Mutex<Flattener>,
}

impl Font {
    fn new(faces: Vec<Arc<Face>>, grid: Option<PixelGrid>) -> Self {
        let chain = Chain::new(faces, grid);
        Self(Arc::new(Inner { chain, layouts: Mutex::new(Layouts::new()), flattener: Mutex::new(Flattener::new()) }))
    }

    fn of(face: Arc<Face>) -> Self {
        let grid = face.as_bitmap().map(|font| PixelGrid { em: font.size, is_hard: false });
        Self::new(vec![face], grid)
    }

    /// The built-in DejaVu Sans, which covers Latin, Greek, Cyrillic, Armenian, Georgian, Hebrew and Arabic.
    pub fn sans() -> Self {
        DEFAULT.clone()
    }

    /// The built-in DejaVu Sans Bold.
    pub fn sans_bold() -> Self {
        static BOLD: LazyLock<Font> = LazyLock::new(|| Font::of(Face::built_in(dejavu::sans::bold())));
        BOLD.clone()
    }

    /// The font in the bytes of a `.ttf` or `.otf` file, or the first in a `.ttc`. Errors call it `name`.
    ///
    /// A variable font has its regular weight, whichever is its default.
    pub fn from_bytes(
        name: impl AsRef<std::path::Path>,
        bytes: impl AsRef<[u8]> + Send + Sync + 'static,
    ) -> Result<Self> {
        if has_only_svg_glyphs(bytes.as_ref()) {
            return Err(Error::file(name, "has only SVG glyphs, which are not supported; use its COLR or CBDT build"));
        }
        let problem = match bytes.as_ref() {
            [b'w', b'O', b'F', ..] => "is a WOFF font, which is not supported; use its .ttf or .otf file",
            _ => "is not a whole TrueType or OpenType font; use a .ttf, .otf or .ttc file",
        };
        let face = first_face(bytes).and_then(|info| Face::vector(info, Weight::NORMAL));
        face.map(Self::of).ok_or_else(|| Error::file(name, problem))
    }

    #[cfg(feature = "assets")]
    pub(crate) fn from_bitmaps(name: String, font: super::bitmap::BitmapFont) -> Self {
        Self::of(Face::bitmap(name, font))
    }

    /// The regular or the bold face of a family that is installed on this machine, if it is.
    pub fn installed(family: &str, bold: bool) -> Option<Self> {
        let weight = if bold { Weight::BOLD } else { Weight::NORMAL };
        let query = fontdb::Query { families: &[fontdb::Family::Name(family)], weight, ..Default::default() };
        Face::vector(INSTALLED.face(INSTALLED.query(&query)?)?.clone(), weight).map(Self::of)
    }

    /// This font, taking from `fallback` the characters that it lacks, and emoji if that has them in colour. Ship one
    /// for each script that a game shows, and its text is the same on every machine.
    #[must_use]
    pub fn with_fallback(&self, fallback: &Self) -> Self {
        Self::new([&self.0.chain.faces[..], &fallback.0.chain.faces[..]].concat(), self.0.chain.grid)
    }

    /// A variable font and its fallbacks at another weight, or the nearest that each has: 400 is regular, and 700
    /// bold. A face of one weight stays as it is.
    #[must_use]
    pub fn with_weight(&self, weight: u16) -> Self {
        let weigh = |face: &Arc<Face>| match &face.kind {
            Kind::Vector { info, .. } if face.is_variable => Face::vector(info.clone(), Weight(weight)),
            _ => None,
        };
        let faces = self.0.chain.faces.iter().map(|face| weigh(face).unwrap_or_else(|| face.clone()));
        Self::new(faces.collect(), self.0.chain.grid)
    }

    /// This font as pixel art, on a grid of so many pixels to the em: the size that a pixel font was designed for.
    /// Each of those pixels is on or off, and is enlarged as a block. A bitmap font keeps its own grid.
    #[must_use]
    #[doc(alias = "pixel", alias = "aliased")]
    pub fn hard_edged(&self, pixels: u32) -> Self {
        let chain = &self.0.chain;
        let em = chain.first().as_bitmap().map_or(pixels.clamp(1, FINEST_GRID) as f32, |font| font.size);
        Self::new(chain.faces.clone(), Some(PixelGrid { em, is_hard: true }))
    }

    /// The size at which a bitmap font or a [hard-edged](Self::hard_edged) one has a texel to a unit. Its text has
    /// that size unless it is given another.
    pub fn native_size(&self) -> Option<f32> {
        self.0.chain.grid.map(|grid| grid.em)
    }
}

/// Such a font would load, and draw nothing.
fn has_only_svg_glyphs(bytes: &[u8]) -> bool {
    let Some(font) = swash::FontRef::from_index(bytes, 0) else { return false };
    if font.table(swash::tag_from_bytes(b"SVG ")).is_none() || has_color(&font) {
        return false;
    }
    let mut glyphs = Vec::new();
    font.charmap().enumerate(|_, glyph| glyphs.push(glyph));
    let mut context = swash::scale::ScaleContext::new();
    let mut scaler = context.builder(font).build();
    let mut outlines = glyphs.into_iter().take(SAMPLED_CHARACTERS).filter_map(|glyph| scaler.scale_outline(glyph));
    outlines.all(|outline| outline.points().is_empty())
}

impl Default for Font {
    fn default() -> Self {
        Self::sans()
    }
}

impl fmt::Debug for Font {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Font({})", self.0.chain.first().name)
    }
}
