//! Fonts whose glyphs are rectangles of pictures.

use std::ops::Range;
use std::sync::Arc;

use cosmic_text::fontdb::{self, Weight};
use cosmic_text::{CacheKeyFlags, ShapeGlyph};
use glam::{IVec2, UVec4};
use rustc_hash::FxHashMap;

use super::picture::{GlyphKey, Sketch};
use crate::{Bitmap, Extent, Rect};

/// A bitmap font as plain data. Every length is in texels.
pub(crate) struct BitmapFont {
    /// What counts as its em.
    pub size: f32,
    #[cfg_attr(not(feature = "assets"), expect(dead_code, reason = "only a file makes one"))]
    pub line_height: f32,
    /// From the top of a line to the baseline.
    pub base: f32,
    /// Whether it stays blocky when it is enlarged.
    pub is_pixel_art: bool,
    /// In order of character, and at most 65,535.
    pub glyphs: Vec<BitmapGlyph>,
    pub kerning: FxHashMap<(char, char), f32>,
}

pub(crate) struct BitmapGlyph {
    pub character: char,
    /// `None` if it has no pixels.
    pub page: Option<Arc<Bitmap>>,
    /// It is clear where it reaches past its page.
    pub rect: Rect,
    /// From the pen, at the top of the line, to its top left corner.
    pub offset: IVec2,
    pub advance: f32,
}

impl BitmapFont {
    /// The glyphs of part of `text`, in its order. They are numbered from 1, since 0 is a missing one in every font.
    pub(super) fn shape(&self, text: &str, range: Range<usize>, kerning: bool) -> Vec<ShapeGlyph> {
        let shape = |(index, character): (usize, char)| {
            let start = range.start + index;
            let end = start + character.len_utf8();
            let space = || self.find(' ').filter(|_| character.is_whitespace());
            let found = self.find(character).filter(|_| character != '\t').or_else(space);
            let next = text[end..].chars().next().filter(|_| kerning);
            let closer = next.and_then(|next| self.kerning.get(&(character, next))).copied().unwrap_or(0.0);
            ShapeGlyph {
                start,
                end,
                x_advance: found.map_or(0.0, |index| self.glyphs[index].advance + closer) / self.size,
                y_advance: 0.0,
                x_offset: 0.0,
                y_offset: 0.0,
                ascent: 0.0,
                descent: 0.0,
                font_monospace_em_width: None,
                font_id: fontdb::ID::dummy(),
                font_weight: Weight::NORMAL,
                glyph_id: found.map_or(0, |index| index as u16 + 1),
                color_opt: None,
                metadata: 0,
                cache_key_flags: CacheKeyFlags::empty(),
                metrics_opt: None,
            }
        };
        text[range.clone()].char_indices().map(shape).collect()
    }

    fn find(&self, character: char) -> Option<usize> {
        self.glyphs.binary_search_by_key(&character, |glyph| glyph.character).ok()
    }

    /// `None` for a glyph with no pixels. The key's size is the font's over a whole number, and each square of so many
    /// texels a side is averaged.
    pub(super) fn sketch(&self, key: &GlyphKey) -> Option<Sketch> {
        let glyph = self.glyphs.get(usize::from(key.glyph).checked_sub(1)?)?;
        let page = glyph.page.clone()?;
        let corner = IVec2::new(glyph.rect.x, glyph.rect.y);
        let step = (self.size / key.pixels()).round() as i32;
        let first = glyph.offset - IVec2::new(0, self.base.round() as i32);
        let size = glyph.rect.extent().as_vec2().as_ivec2();
        let slant = key.slant();
        let lean = move |y: i32| (-y as f32 * slant).floor() as i32;
        let least = (first + IVec2::new(lean(first.y + size.y - 1), 0)).div_euclid(IVec2::splat(step));
        let last = (first + size - 1 + IVec2::new(lean(first.y), 0)).div_euclid(IVec2::splat(step));

        let texel = move |from_pen: IVec2| {
            let at = from_pen - first - IVec2::new(lean(from_pen.y), 0);
            let is_inside = at.cmpge(IVec2::ZERO).all() && at.cmplt(size).all();
            let on_page = (corner + at).as_uvec2();
            page.get(on_page.x, on_page.y).filter(|_| is_inside).unwrap_or_default()
        };
        let mean = move |x: u32, y: u32| {
            let corner = (least + IVec2::new(x as i32, y as i32)) * step;
            let square = (0..step * step).map(|index| texel(corner + IVec2::new(index % step, index / step)));
            let weighted = |[r, g, b, a]: [u8; 4]| UVec4::new(r.into(), g.into(), b.into(), 1) * u32::from(a);
            let sum: UVec4 = square.map(weighted).sum();
            (sum.truncate() / sum.w.max(1)).extend(sum.w / (step * step) as u32).to_array().map(|level| level as u8)
        };
        let extent = Extent::new((last.x - least.x + 1) as u32, (last.y - least.y + 1) as u32);
        let paint = Box::new(move || Bitmap::from_fn(extent, &mean));
        Some(Sketch { offset: least, extent, stretch: 1.0, colored: false, held: 0, paint })
    }
}
