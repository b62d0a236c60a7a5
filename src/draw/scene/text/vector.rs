//! TrueType and OpenType faces: their shaping, and their glyphs' pixels.

use std::ops::Range;
use std::sync::Arc;

use cosmic_text::fontdb::{self, Database, FaceInfo, Language, Weight};
use cosmic_text::{
    Attrs, AttrsList, Fallback, Family, FeatureTag, FontSystem, ShapeGlyph, ShapeLine, ShapeWord, Shaping,
};
use glam::{IVec2, Vec2};
use swash::scale::image::Content;
use swash::scale::outline::Outline;
use swash::scale::{Render, ScaleContext, Scaler, Source, StrikeWith};
use swash::zeno::{Mask, Point, Verb};
use unicode_bidi::Level;

use super::color::ColorGlyph;
use super::picture::{FULL_HINTING, GlyphKey, Sketch, white};
use crate::{Bitmap, Extent};

/// The family that the first face goes by.
const FIRST: &str = "ashglow";
/// A glyph with a longer side than this is rasterised smaller and stretched, so that it fits the atlas with an outline.
const LONGEST_SIDE: f32 = 1500.0;
/// Emoji that are pictures have about this many pixels to the em at most, so a larger texture would show no more.
const LARGEST_PICTURE: f32 = 256.0;

pub(super) const WEIGHT_AXIS: swash::Tag = swash::tag_from_bytes(b"wght");

/// The OpenType features that can be turned off.
#[derive(Clone, Copy)]
pub(super) struct FontFeatures {
    pub kerning: bool,
    pub ligatures: bool,
}

/// No family is preferred, so faces are tried in the order given.
struct InOrder;

impl Fallback for InOrder {
    fn common_fallback(&self) -> &[&'static str] {
        &[]
    }

    fn forbidden_fallback(&self) -> &[&'static str] {
        &[]
    }

    fn script_fallback(&self, _: unicode_script::Script, _: &str) -> &[&'static str] {
        &[]
    }
}

/// One face at one weight, or all the installed ones.
pub(super) struct Shaper {
    system: FontSystem,
    first: fontdb::ID,
    weight: Weight,
    context: ScaleContext,
}

impl Shaper {
    /// `others` stand in for the glyphs that `first` lacks.
    pub fn new(first: FaceInfo, others: Vec<FaceInfo>, weight: Weight) -> Self {
        let mut fonts = Database::new();
        let families = vec![(FIRST.into(), Language::English_UnitedStates)];
        let first = FaceInfo { families, style: fontdb::Style::Normal, weight, ..first };
        let first = fonts.push_face_info(first);
        for face in others {
            fonts.push_face_info(face);
        }
        let system = FontSystem::new_with_locale_and_db_and_fallback("en-US".into(), fonts, InOrder);
        Self { system, first, weight, context: ScaleContext::new() }
    }

    pub fn first_font(&mut self) -> Option<Arc<cosmic_text::Font>> {
        self.system.get_font(self.first, self.weight)
    }

    /// Splits a paragraph into runs of one direction and those into words, and shapes each.
    pub fn shape_paragraph(&mut self, paragraph: &str, features: FontFeatures) -> ShapeLine {
        let attrs = self.attrs(features);
        ShapeLine::new(&mut self.system, paragraph, &attrs, Shaping::Advanced, 1)
    }

    /// The glyphs of part of a word, from left to right.
    pub fn shape(&mut self, text: &str, range: Range<usize>, level: Level, features: FontFeatures) -> Vec<ShapeGlyph> {
        let attrs = self.attrs(features);
        ShapeWord::new(&mut self.system, text, &attrs, range, level, false, Shaping::Advanced).glyphs
    }

    fn attrs(&self, features: FontFeatures) -> AttrsList {
        let mut attrs = Attrs::new().family(Family::Name(FIRST)).weight(self.weight);
        if !features.kerning {
            attrs.font_features.disable(FeatureTag::KERNING);
        }
        if !features.ligatures {
            attrs.font_features.disable(FeatureTag::STANDARD_LIGATURES).disable(FeatureTag::CONTEXTUAL_LIGATURES);
        }
        AttrsList::new(&attrs)
    }

    /// `None` for a glyph with no pixels, such as a space.
    pub fn sketch(&mut self, key: &GlyphKey) -> Option<Sketch> {
        let font = self.system.get_font(key.font, self.weight)?;
        let weight = (WEIGHT_AXIS, f32::from(self.weight.0));
        let coords: Vec<i16> = font.as_swash().variations().normalized_coords([weight]).collect();
        let pixels = key.pixels();
        if let Some(layers) = ColorGlyph::new(font.as_peniko(), &coords, key) {
            let stretch = stretch_to_fit((layers.bounds[1] - layers.bounds[0]) * pixels);
            return Some(Sketch { stretch, ..layers.sketch(pixels / stretch, key.shift()) });
        }
        let mut source = GlyphSource { context: &mut self.context, font: font.as_swash(), coords: &coords, key };
        source
            .picture(Source::ColorBitmap(StrikeWith::BestFit))
            .or_else(|| source.outline())
            .or_else(|| source.picture(Source::Bitmap(StrikeWith::BestFit)))
    }
}

fn stretch_to_fit(size: Vec2) -> f32 {
    (size.max_element() / LONGEST_SIDE).max(1.0)
}

struct GlyphSource<'a> {
    context: &'a mut ScaleContext,
    font: swash::FontRef<'a>,
    coords: &'a [i16],
    key: &'a GlyphKey,
}

impl GlyphSource<'_> {
    fn scaler(&mut self, pixels: f32, hinted: bool) -> Scaler<'_> {
        self.context.builder(self.font).size(pixels).hint(hinted).normalized_coords(self.coords).build()
    }

    /// The glyph, if the font has it as an embedded picture.
    fn picture(&mut self, source: Source) -> Option<Sketch> {
        let key = *self.key;
        let pixels = key.pixels().min(LARGEST_PICTURE);
        let image = Render::new(&[source]).render(&mut self.scaler(pixels, false), key.glyph)?;
        let extent = Extent::new(image.placement.width, image.placement.height);
        let colored = image.content != Content::Mask;
        let texels = match colored {
            true => image.data.as_chunks().0.to_vec(),
            false => image.data.iter().map(|&coverage| [255, 255, 255, coverage]).collect(),
        };
        let held = texels.len();
        let bitmap = Bitmap::new(extent, texels).ok().filter(|_| !extent.is_empty())?;
        let offset = IVec2::new(image.placement.left, -image.placement.top);
        let stretch = key.pixels() / pixels;
        Some(Sketch { offset, extent, stretch, colored, held, paint: Box::new(move || bitmap.clone()) })
    }

    fn outline(&mut self) -> Option<Sketch> {
        let (points, verbs) = self.hinted_path()?;
        let to_texels = |point: Vec2| Vec2::new(point.x + point.y * self.key.slant() + self.key.shift(), -point.y);
        let points: Vec<Vec2> = points.into_iter().map(to_texels).collect();
        let least = points.iter().copied().reduce(Vec2::min)?;
        let greatest = points.iter().copied().reduce(Vec2::max)?;
        let stretch = stretch_to_fit(greatest - least);
        let corner = (least / stretch).floor();
        let size = ((greatest / stretch).ceil() - corner).as_uvec2();
        let extent = Some(Extent::new(size.x, size.y)).filter(|extent| !extent.is_empty())?;

        let from_corner = points.into_iter().map(|point| point / stretch - corner);
        let points: Vec<Point> = from_corner.map(|point| Point::new(point.x, point.y)).collect();
        let held = size_of_val(&points[..]) / size_of::<[u8; 4]>();
        let paint = move || white(extent, &Mask::new((&points[..], &verbs[..])).size(size.x, size.y).render().0);
        Some(Sketch { offset: corner.as_ivec2(), extent, stretch, colored: false, held, paint: Box::new(paint) })
    }

    /// In pixels, with y up. Partial hinting moves each point part of the way, so that a glyph changes by degrees.
    fn hinted_path(&mut self) -> Option<(Vec<Vec2>, Vec<Verb>)> {
        let key = *self.key;
        let mut path = |pixels: f32, hinted: bool| {
            let outline: Outline = self.scaler(pixels, hinted).scale_outline(key.glyph)?;
            let points = outline.points().iter().map(|point| Vec2::new(point.x, point.y) * (key.pixels() / pixels));
            Some((points.collect::<Vec<Vec2>>(), outline.verbs().to_vec()))
        };
        if key.hinting == 0 {
            return path(key.pixels(), false);
        }
        let (mut points, verbs) = path(key.hinted_at.into(), true)?;
        if key.hinting < FULL_HINTING {
            let plain = path(key.pixels(), false)?;
            if plain.1 != verbs {
                return Some(plain);
            }
            let share = f32::from(key.hinting) / f32::from(FULL_HINTING);
            points.iter_mut().zip(plain.0).for_each(|(point, plain)| *point = plain.lerp(*point, share));
        }
        Some((points, verbs))
    }
}
