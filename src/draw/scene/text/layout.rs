//! From characters to placed glyphs, and from glyphs to pixels.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;

use cosmic_text::fontdb::{self, Database, FaceInfo, Language};
use cosmic_text::{
    Attrs, Buffer, CacheKey, CacheKeyFlags, Fallback, Family, FeatureTag, FontSystem, LayoutRun, Metrics, Shaping,
    SwashCache, SwashContent, UnderlineStyle, Wrap,
};
use glam::{IVec2, Vec2};

use super::cache::Cache;
use super::installed::INSTALLED;
use crate::draw::resident::Glyph;
use crate::gpu::Filter;
use crate::{Bitmap, Extent};

/// Where each line of a text lies between the sides of its box.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Align {
    /// On the side that its script starts from: the right for Arabic and Hebrew, the left for most others.
    #[default]
    Start,
    /// On the left.
    Left,
    /// In the middle.
    Center,
    /// On the right.
    Right,
    /// Spread to both sides, except for a paragraph's last line.
    Justify,
}

/// Everything but the characters that decides where glyphs go.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct TextFormat {
    pub size: f32,
    /// As a multiple of the size. `None` is the font's own.
    pub line_height: Option<f32>,
    pub width: Option<f32>,
    pub align: Align,
    pub kerning: bool,
    pub italic: bool,
    pub underline: bool,
    pub strikeout: bool,
}

/// Text laid out, in the units of its size, from the top left corner of its box.
#[derive(Debug, Default)]
pub(super) struct Shaped {
    pub size: Vec2,
    pub lines: Vec<Line>,
    /// The corner and the size of each underline and strikeout.
    pub rules: Vec<(Vec2, Vec2)>,
}

#[derive(Debug)]
pub(super) struct Line {
    /// The left end of the baseline.
    pub start: Vec2,
    #[cfg(test)]
    pub width: f32,
    pub glyphs: Vec<PlacedGlyph>,
}

#[derive(Debug)]
pub(super) struct PlacedGlyph {
    /// From the line's start.
    pub offset: Vec2,
    /// Which glyph of which face. The size and the subpixel position are filled in when it is drawn.
    pub key: CacheKey,
}

/// All of a font's own faces go by this one family, so they are tried in the order given and before any other.
const OWN: &str = "ashglow";

struct OwnFirst;

impl Fallback for OwnFirst {
    fn common_fallback(&self) -> &[&'static str] {
        &[OWN]
    }

    fn forbidden_fallback(&self) -> &[&'static str] {
        &[]
    }

    fn script_fallback(&self, _: unicode_script::Script, _: &str) -> &[&'static str] {
        &[]
    }
}

pub(super) struct Shaper {
    system: FontSystem,
    rasteriser: SwashCache,
    weight: fontdb::Weight,
    line_height: f32,
    has_installed: bool,
    hasher: RandomState,
    layouts: Cache<u64, (Box<str>, TextFormat, Arc<Shaped>)>,
    pictures: Cache<CacheKey, Option<Arc<Glyph>>>,
}

impl Shaper {
    pub fn new(faces: impl Iterator<Item = FaceInfo>) -> Self {
        let mut faces = faces.peekable();
        let weight = faces.peek().map(|face| face.weight).unwrap_or_default();
        let mut fonts = Database::new();
        let own = |face| FaceInfo {
            families: vec![(OWN.into(), Language::English_UnitedStates)],
            post_script_name: String::new(),
            style: fontdb::Style::Normal,
            stretch: fontdb::Stretch::Normal,
            weight,
            ..face
        };
        let ids: Vec<_> = faces.map(|face| fonts.push_face_info(own(face))).collect();
        let mut system = FontSystem::new_with_locale_and_db_and_fallback("en-US".into(), fonts, OwnFirst);
        let line_height = ids.first().and_then(|&id| system.get_font(id, weight)).map_or(1.2, |font| {
            let metrics = font.metrics();
            (metrics.ascent - metrics.descent + metrics.leading) / f32::from(metrics.units_per_em)
        });
        Self {
            system,
            rasteriser: SwashCache::new(),
            weight,
            line_height,
            has_installed: false,
            hasher: RandomState::new(),
            // In bytes of text, and in texels.
            layouts: Cache::new(1 << 18),
            pictures: Cache::new(1 << 22),
        }
    }

    /// Text that is drawn on every frame is shaped once.
    pub fn layout(&mut self, text: &str, format: TextFormat) -> Arc<Shaped> {
        let numbers = [Some(format.size), format.line_height, format.width].map(|number| number.map(f32::to_bits));
        let flags = [format.kerning, format.italic, format.underline, format.strikeout];
        let key = self.hasher.hash_one((text, numbers, flags, format.align));
        let same = |entry: &(Box<str>, TextFormat, _)| *entry.0 == *text && entry.1 == format;
        if let Some((.., shaped)) = self.layouts.recent(&key).filter(|entry| same(entry)) {
            return shaped.clone();
        }
        let older = self.layouts.take_older(&key).filter(same);
        let shaped = older.map_or_else(|| Arc::new(self.shape(text, format)), |(.., shaped)| shaped);
        self.layouts.insert(key, (text.into(), format, shaped.clone()), text.len() + 16);
        shaped
    }

    fn shape(&mut self, text: &str, format: TextFormat) -> Shaped {
        let line_height = format.size * format.line_height.unwrap_or(self.line_height);
        // The shaper panics on a size or a line height of zero.
        if !(format.size.is_normal() && format.size > 0.0 && line_height.is_normal() && line_height > 0.0) {
            return Shaped::default();
        }
        let mut attrs = Attrs::new().family(Family::Name(OWN)).weight(self.weight);
        attrs.cache_key_flags.set(CacheKeyFlags::FAKE_ITALIC, format.italic);
        attrs.text_decoration.strikethrough = format.strikeout;
        if format.underline {
            attrs = attrs.underline(UnderlineStyle::Single);
        }
        if !format.kerning {
            attrs.font_features.disable(FeatureTag::KERNING);
        }
        let mut buffer = Buffer::new_empty(Metrics::new(format.size, line_height));
        buffer.set_wrap(Wrap::WordOrGlyph);
        buffer.set_size(format.width, None);
        buffer.set_text(
            text,
            &attrs,
            Shaping::Advanced,
            (format.align == Align::Justify).then_some(cosmic_text::Align::Justified),
        );
        buffer.shape_until_scroll(&mut self.system, false);

        let lacking = |run: LayoutRun| run.glyphs.iter().any(|glyph| glyph.glyph_id == 0);
        if !self.has_installed && buffer.layout_runs().any(lacking) {
            self.has_installed = true;
            // By name, so that the choice does not depend on the order of a directory.
            let mut faces: Vec<_> = INSTALLED.faces().cloned().collect();
            faces.sort_by_key(|face| (!face.post_script_name.contains("Sans"), face.post_script_name.clone()));
            faces.into_iter().for_each(|face| _ = self.system.db_mut().push_face_info(face));
            return self.shape(text, format);
        }

        let widest = buffer.layout_runs().fold(0.0, |widest: f32, run| widest.max(run.line_w));
        let mut shaped = Shaped { size: Vec2::new(widest, 0.0), ..Shaped::default() };
        for run in buffer.layout_runs() {
            shaped.size.y = run.line_top + run.line_height;
            shaped.add_line(&run, format.width.unwrap_or(widest), format.align);
        }
        shaped
    }

    /// `None` for a glyph with no pixels, such as a space.
    pub fn picture(&mut self, key: CacheKey) -> Option<Arc<Glyph>> {
        if let Some(picture) = self.pictures.recent(&key) {
            return picture.clone();
        }
        let picture = self.pictures.take_older(&key).unwrap_or_else(|| self.rasterise(key).map(Arc::new));
        // Small glyphs count for more than their texels, since each also takes one of a painter's textures.
        let cost = picture.as_ref().map_or(0, |picture| picture.bitmap.pixels().len()).max(512);
        self.pictures.insert(key, picture.clone(), cost);
        picture
    }

    fn rasterise(&mut self, key: CacheKey) -> Option<Glyph> {
        let image = self.rasteriser.get_image_uncached(&mut self.system, key)?;
        let colored = image.content != SwashContent::Mask;
        let pixels = match colored {
            true => image.data.as_chunks().0.to_vec(),
            false => image.data.iter().map(|&coverage| [255, 255, 255, coverage]).collect(),
        };
        let extent = Extent::new(image.placement.width, image.placement.height);
        // Layered colour glyphs come premultiplied, and embedded pictures do not.
        let bitmap = match image.source {
            swash::scale::Source::ColorOutline(_) => Bitmap::from_premultiplied(extent, pixels),
            _ => Bitmap::new(extent, pixels),
        };
        let mut bitmap = bitmap.ok().filter(|_| !extent.is_empty())?;
        let (mut offset, mut filter) = (IVec2::new(image.placement.left, -image.placement.top), Filter::Nearest);
        // A glyph that is off the pixel grid is filtered, and needs a clear border to fade into.
        if key.flags.contains(CacheKeyFlags::DISABLE_HINTING) {
            let framed = |x: u32, y: u32| bitmap.get(x.wrapping_sub(1), y.wrapping_sub(1)).unwrap_or_default();
            bitmap = Bitmap::from_fn(Extent::new(extent.width + 2, extent.height + 2), framed);
            (offset, filter) = (offset - 1, Filter::Linear);
        }
        Some(Glyph { bitmap, offset, colored, filter, key: 0.into() })
    }
}

impl Shaped {
    /// Lines are aligned here, since the shaper aligns each paragraph alone when there is no width to wrap at.
    fn add_line(&mut self, run: &LayoutRun, room: f32, align: Align) {
        let span = |glyphs: &[cosmic_text::LayoutGlyph]| {
            let ends = glyphs.iter().map(|glyph| (glyph.x, glyph.x + glyph.w));
            ends.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default()
        };
        let (left, right) = span(run.glyphs);
        let left = if run.rtl { right - run.line_w } else { left };
        let share = match align {
            Align::Left => 0.0,
            Align::Center => 0.5,
            Align::Right => 1.0,
            Align::Start | Align::Justify => f32::from(u8::from(run.rtl)),
        };
        let start = Vec2::new((room - run.line_w) * share, run.line_y);
        let glyphs = run.glyphs.iter().map(|glyph| PlacedGlyph {
            offset: Vec2::new(glyph.x - left, glyph.y) + Vec2::new(glyph.x_offset, -glyph.y_offset) * glyph.font_size,
            key: glyph.physical((0.0, 0.0), 0.0).cache_key,
        });
        self.lines.push(Line {
            start,
            #[cfg(test)]
            width: run.line_w,
            glyphs: glyphs.collect(),
        });

        for decoration in run.decorations {
            let (from, to) = span(&run.glyphs[decoration.glyph_range.clone()]);
            let data = &decoration.data;
            let rules = [
                (data.text_decoration.underline != UnderlineStyle::None, &data.underline_metrics),
                (data.text_decoration.strikethrough, &data.strikethrough_metrics),
            ];
            for (_, rule) in rules.into_iter().filter(|(wanted, _)| *wanted) {
                let corner = start + Vec2::new(from - left, -rule.offset * decoration.font_size);
                self.rules.push((corner, Vec2::new(to - from, rule.thickness * decoration.font_size)));
            }
        }
    }
}
