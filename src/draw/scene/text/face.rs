//! One source of glyphs, of either kind, with the glyphs that it has made lately.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use cosmic_text::ShapeGlyph;
use cosmic_text::fontdb::{Database, FaceInfo, Source, Weight};
use cosmic_text::skrifa::metrics::Decoration;
use parking_lot::{Mutex, MutexGuard};
use swash::tag_from_bytes;
use unicode_bidi::Level;

use super::bitmap::BitmapFont;
use super::cache::Cache;
use super::picture::GlyphKey;
use super::vector::{FontFeatures, Shaper, WEIGHT_AXIS};
use crate::draw::resident::Glyph;

/// In texels.
const GLYPH_BUDGET: usize = 1 << 22;
const GLYPH_CEILING: usize = 1 << 24;
/// A small glyph counts as this many texels, for all that is kept about it.
const LEAST_GLYPH_COST: usize = 256;

/// In ems. Each is a distance below the baseline, but for the ascent.
#[derive(Clone, Copy, Debug)]
pub(super) struct Metrics {
    pub ascent: f32,
    pub descent: f32,
    pub line_height: f32,
    pub underline: Rule,
    pub strikeout: Rule,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Rule {
    pub top: f32,
    pub thickness: f32,
}

impl Rule {
    /// For a font that gives none.
    const UNDERLINE: Self = Self { top: 0.125, thickness: 1.0 / 14.0 };
    const STRIKEOUT: Self = Self { top: -0.3, thickness: 1.0 / 14.0 };
}

pub(super) enum Kind {
    Vector {
        info: FaceInfo,
        shaper: Box<Mutex<Shaper>>,
    },
    #[cfg_attr(not(feature = "assets"), expect(dead_code, reason = "only a file makes one"))]
    Bitmap(BitmapFont),
}

pub(super) struct Face {
    pub name: String,
    pub kind: Kind,
    pub metrics: Metrics,
    pub weight: Weight,
    pub is_variable: bool,
    pub has_color: bool,
    glyphs: Mutex<Cache<GlyphKey, Option<Arc<Glyph>>>>,
}

/// The built-in DejaVu Sans, which ends every font's list of faces.
pub(super) static SANS: LazyLock<Arc<Face>> = LazyLock::new(|| Face::built_in(dejavu::sans::regular()));

/// The first face in the bytes of a file.
pub(super) fn first_face(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Option<FaceInfo> {
    let mut fonts = Database::new();
    let id = *fonts.load_font_source(Source::Binary(Arc::new(bytes))).first()?;
    fonts.face(id).cloned()
}

/// Whether it has glyphs in colour, of a kind that can be drawn.
pub(super) fn has_color(font: &swash::FontRef<'_>) -> bool {
    [b"COLR", b"CBDT", b"sbix"].iter().any(|tag| font.table(tag_from_bytes(tag)).is_some())
}

impl Face {
    pub fn built_in(bytes: &'static [u8]) -> Arc<Self> {
        first_face(bytes).and_then(|info| Self::vector(info, Weight::NORMAL)).expect("the built-in fonts are whole")
    }

    /// `None` if the file is damaged. Only a variable font takes the `weight`.
    pub fn vector(info: FaceInfo, weight: Weight) -> Option<Arc<Self>> {
        Self::with_stand_ins(info, Vec::new(), weight)
    }

    /// One face that stands for many: `others` have the glyphs that the first lacks.
    pub fn with_stand_ins(info: FaceInfo, others: Vec<FaceInfo>, weight: Weight) -> Option<Arc<Self>> {
        let mut shaper = Shaper::new(info.clone(), others, weight);
        let font = shaper.first_font().filter(|font| font.metrics().units_per_em > 0)?;
        let tables = font.as_swash();
        let is_variable = tables.variations().find_by_tag(WEIGHT_AXIS).is_some();
        let has_color = has_color(&tables);

        let own = font.metrics();
        let em = f32::from(own.units_per_em);
        let rule = |rule: Decoration| Rule { top: -rule.offset / em, thickness: rule.thickness / em };
        let metrics = Metrics {
            ascent: own.ascent / em,
            descent: -own.descent / em,
            line_height: (own.ascent - own.descent + own.leading) / em,
            underline: own.underline.map_or(Rule::UNDERLINE, rule),
            strikeout: own.strikeout.map_or(Rule::STRIKEOUT, rule),
        };
        let weight = if is_variable { weight } else { info.weight };
        let name = info.post_script_name.clone();
        let kind = Kind::Vector { info, shaper: Box::new(Mutex::new(shaper)) };
        Some(Arc::new(Self { weight, is_variable, has_color, ..Self::new(name, kind, metrics) }))
    }

    #[cfg(feature = "assets")]
    pub fn bitmap(name: String, font: BitmapFont) -> Arc<Self> {
        let metrics = Metrics {
            ascent: font.base / font.size,
            descent: (font.line_height - font.base) / font.size,
            line_height: font.line_height / font.size,
            underline: Rule::UNDERLINE,
            strikeout: Rule::STRIKEOUT,
        };
        Arc::new(Self::new(name, Kind::Bitmap(font), metrics))
    }

    fn new(name: String, kind: Kind, metrics: Metrics) -> Self {
        let glyphs = Mutex::new(Cache::new(GLYPH_BUDGET, GLYPH_CEILING));
        Self { name, kind, metrics, weight: Weight::NORMAL, is_variable: false, has_color: false, glyphs }
    }

    pub fn shaper(&self) -> Option<MutexGuard<'_, Shaper>> {
        match &self.kind {
            Kind::Vector { shaper, .. } => Some(shaper.lock()),
            Kind::Bitmap(_) => None,
        }
    }

    pub fn as_bitmap(&self) -> Option<&BitmapFont> {
        match &self.kind {
            Kind::Vector { .. } => None,
            Kind::Bitmap(font) => Some(font),
        }
    }

    /// The glyphs of part of a word, from left to right, in ems. One that it lacks is glyph 0.
    pub fn shape(&self, text: &str, range: Range<usize>, level: Level, features: FontFeatures) -> Vec<ShapeGlyph> {
        match &self.kind {
            Kind::Vector { shaper, .. } => shaper.lock().shape(text, range, level, features),
            Kind::Bitmap(font) => {
                let mut glyphs = font.shape(text, range, features.kerning);
                if level.is_rtl() {
                    glyphs.reverse();
                }
                glyphs
            }
        }
    }

    /// Locks it once for many glyphs. The function returns `None` for a glyph with no pixels, such as a space.
    #[inline]
    pub fn glyphs(&self) -> impl FnMut(GlyphKey) -> Option<Arc<Glyph>> {
        let mut cache = self.glyphs.lock();
        move |key| cache.get(key).unwrap_or_else(|| cache.make(key, || self.make_glyph(key)))
    }

    fn make_glyph(&self, key: GlyphKey) -> (Option<Arc<Glyph>>, usize) {
        let sketch = match &self.kind {
            Kind::Vector { shaper, .. } => shaper.lock().sketch(&key),
            Kind::Bitmap(font) => font.sketch(&key),
        };
        let (glyph, held) = sketch.map(|sketch| sketch.finish(key)).unzip();
        (glyph.map(Arc::new), held.unwrap_or(0).max(LEAST_GLYPH_COST))
    }
}
