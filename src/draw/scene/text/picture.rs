//! What is done to a glyph's pixels, whichever kind of font they came from.

use cosmic_text::fontdb;
use glam::{IVec2, Vec2};

use crate::draw::resident::Glyph;
use crate::gpu::Filter;
use crate::{Bitmap, Extent};

/// How far a slanted glyph leans for each unit of its height: the tangent of 14°.
pub(super) const SLANT: f32 = 0.249_328;
/// The places across a pixel at which a glyph can start.
pub(super) const SUBPIXELS: u8 = 4;
/// The steps in a texel of an outline's width.
pub(super) const SPREAD_STEPS: f32 = 8.0;
/// The steps from no hinting to all of it.
pub(super) const FULL_HINTING: u8 = 32;

/// A hard edge lies where the alpha passes this.
const HALF: u8 = 128;
/// An outline does not follow alpha below this, such as a glow that is part of a bitmap font.
const FAINT: u8 = 24;

/// Everything that decides a glyph's pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct GlyphKey {
    /// Which of the installed fonts, for the face that stands for them all.
    pub font: fontdb::ID,
    pub glyph: u16,
    /// The bits of the pixels to the em.
    pub pixels: u32,
    /// The size whose hinting it takes, and how much of that, up to [`FULL_HINTING`].
    pub hinted_at: u16,
    pub hinting: u8,
    /// Which of the [`SUBPIXELS`].
    pub subpixel: u8,
    pub italic: bool,
    pub edges: Edges,
    /// In place of the glyph, its shape in white, grown by so many [`SPREAD_STEPS`].
    pub spread: Option<u16>,
}

impl GlyphKey {
    pub fn pixels(&self) -> f32 {
        f32::from_bits(self.pixels)
    }

    pub fn shift(&self) -> f32 {
        f32::from(self.subpixel) / f32::from(SUBPIXELS)
    }

    pub fn slant(&self) -> f32 {
        if self.italic { SLANT } else { 0.0 }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Edges {
    /// Anti-aliased, and drawn one texel to a pixel.
    #[default]
    Aligned,
    /// Anti-aliased, and drawn off the pixel grid.
    Filtered,
    /// Pixel art, as it was drawn.
    Blocky,
    /// Made into pixel art.
    Hard,
}

impl Edges {
    pub fn is_pixel_art(self) -> bool {
        matches!(self, Self::Blocky | Self::Hard)
    }
}

/// A glyph as a font gives it: where its pixels will be, and how to get them.
pub(super) struct Sketch {
    /// From the pen to its top left corner.
    pub offset: IVec2,
    pub extent: Extent,
    /// How much larger than was asked for its texels are.
    pub stretch: f32,
    pub colored: bool,
    /// The memory that `paint` holds, as a number of texels.
    pub held: usize,
    pub paint: Box<dyn Fn() -> Bitmap + Send + Sync>,
}

impl Sketch {
    /// The glyph, and the memory that it holds as a number of texels.
    pub fn finish(self, key: GlyphKey) -> (Glyph, usize) {
        let Self { offset, extent, stretch, colored, held, paint } = self;
        let is_filtered = key.edges == Edges::Filtered || (key.edges == Edges::Aligned && stretch != 1.0);
        let radius = key.spread.map(|steps| f32::from(steps) / SPREAD_STEPS / stretch);
        // A filtered glyph needs a clear border to fade into.
        let margin = radius.unwrap_or(0.0).ceil() as u32 + u32::from(is_filtered);
        let extent = Extent::new(extent.width + 2 * margin, extent.height + 2 * margin);
        let paint = move || {
            let mut bitmap = paint();
            if key.edges == Edges::Hard {
                bitmap.pixels_mut().iter_mut().for_each(|pixel| pixel[3] = if pixel[3] < HALF { 0 } else { u8::MAX });
            }
            if margin > 0 {
                let inner = |x: u32, y: u32| bitmap.get(x.wrapping_sub(margin), y.wrapping_sub(margin));
                bitmap = Bitmap::from_fn(extent, |x, y| inner(x, y).unwrap_or_default());
            }
            match radius {
                Some(radius) => white(extent, &dilate(&bitmap, radius, key.edges.is_pixel_art())),
                None => bitmap,
            }
        };
        let filter = if is_filtered { Filter::Linear } else { Filter::Nearest };
        let mut glyph = Glyph::on_demand(extent, filter, paint);
        glyph.offset = offset - margin as i32;
        glyph.stretch = stretch;
        glyph.colored = colored && radius.is_none();
        let held = if glyph.is_large() { held } else { extent.area() as usize };
        (glyph, held)
    }
}

/// White, with this alpha row by row.
pub(super) fn white(extent: Extent, coverage: &[u8]) -> Bitmap {
    Bitmap::from_fn(extent, |x, y| [255, 255, 255, coverage[(y * extent.width + x) as usize]])
}

/// The alpha of `bitmap`, grown by `radius` texels. It must have a clear border that wide.
///
/// A texel on the edge is taken to be covered as far as its alpha says, so the edge of the result is as smooth.
fn dilate(bitmap: &Bitmap, radius: f32, hard: bool) -> Vec<u8> {
    const FULL: i16 = u8::MAX as i16;
    let mut grown: Vec<u8> = bitmap.pixels().iter().map(|pixel| pixel[3]).collect();
    let reach = radius.ceil() as usize;
    if reach == 0 {
        return grown;
    }
    // What to add to a texel's alpha to get the least alpha of each texel around it.
    let side = 2 * reach + 1;
    let gain = |index: usize| {
        let distance = (Vec2::new((index % side) as f32, (index / side) as f32) - reach as f32).length();
        let hard_gain = if distance <= radius + 0.5 { 1.0 } else { -1.0 };
        let gain = if hard { hard_gain } else { (radius - distance).clamp(-1.0, 1.0) };
        (gain * f32::from(FULL)) as i16
    };
    let disc: Vec<i16> = (0..side * side).map(gain).collect();

    let width = bitmap.extent().width as usize;
    let alpha = |index: usize| bitmap.pixels()[index][3];
    for index in (0..grown.len()).filter(|&index| alpha(index) >= FAINT) {
        let is_inside = [index - 1, index + 1, index - width, index + width].iter().all(|&next| alpha(next) == u8::MAX);
        if is_inside {
            grown[index] = u8::MAX;
            continue;
        }
        let own = i16::from(alpha(index));
        let rows = grown[index - reach * width - reach..].chunks_mut(width);
        for (row, gains) in rows.zip(disc.chunks_exact(side)) {
            for (texel, gain) in row.iter_mut().zip(gains) {
                *texel = (*texel).max((own + gain).clamp(0, FULL) as u8);
            }
        }
    }
    grown
}
