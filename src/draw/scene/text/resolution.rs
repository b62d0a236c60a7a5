//! How finely a run of glyphs is rasterised, and how it meets the pixel grid.

use super::chain::Chain;
use super::face::Face;
use super::picture::{Edges, FULL_HINTING, GlyphKey, SUBPIXELS};

/// Glyphs are rasterised at up to this many pixels to the em, and stretched beyond it.
const LARGEST: f32 = 512.0;
/// Filtered glyphs have at least so many, and others at least one.
const SMALLEST_FILTERED: f32 = 4.0;
/// Past this many pixels to the em, a glyph starts on a whole pixel.
const LARGEST_WITH_SUBPIXELS: f32 = 64.0;
/// A size that is not whole keeps this many bits, so that an animated one finds glyphs that are there. Each is then
/// within 0.8% of its size, and the line is exactly as long.
const SIZE_BITS: u32 = 7;
/// Zooms are slower, and their steps would show.
const ZOOMED_BITS: u32 = 9;
/// A filtered glyph is stretched to its size, so its steps do not show.
const FILTERED_BITS: u32 = 5;
/// Hinting fades out over this much zoom on each side of a whole one. All at once, it would change the ink by a tenth.
const HINTED_ZOOMS: f32 = 0.2;
/// The most times smaller that a bitmap font's texels are made.
const MOST_REDUCTION: f32 = 64.0;

pub(super) struct Resolution {
    /// All of the key that is the same for each glyph.
    pub key: GlyphKey,
    /// The side of a texel, in the world's units.
    pub texel: f32,
    /// At how many places across a texel its glyphs can be made to start. It divides [`SUBPIXELS`].
    pub subpixels: u8,
    /// Whether its texels are stretched anyway, so that its glyphs may start anywhere.
    pub is_free: bool,
}

impl Resolution {
    /// For glyphs of this face and size. `is_aligned` says that the text is neither turned nor scaled.
    pub fn new(face: &Face, chain: &Chain, size: f32, zoom: f32, is_aligned: bool) -> Self {
        let on_screen = size * zoom;
        let hard_grid = chain.grid.filter(|grid| grid.is_hard);
        let on_grid = |pixels: f32, edges: Edges| Self {
            key: GlyphKey { pixels: pixels.to_bits(), edges, ..GlyphKey::default() },
            texel: size / pixels,
            subpixels: 1,
            is_free: false,
        };
        match (face.as_bitmap(), hard_grid) {
            (Some(font), Some(_)) => on_grid(font.size, Edges::Hard),
            (Some(font), None) if font.is_pixel_art => on_grid(font.size, Edges::Blocky),
            (Some(font), None) if is_aligned && on_screen == font.size => on_grid(font.size, Edges::Aligned),
            (Some(font), None) => {
                // A linear filter skips texels below half their size.
                let reduction = (font.size / on_screen).clamp(1.0, MOST_REDUCTION).floor();
                Self { is_free: true, ..on_grid(font.size / reduction, Edges::Filtered) }
            }
            (None, Some(grid)) => on_grid(grid.em, Edges::Hard),
            (None, None) if is_aligned && (1.0..=LARGEST).contains(&on_screen) => Self::aligned(size, zoom),
            (None, None) => {
                let pixels = rounded(on_screen.clamp(SMALLEST_FILTERED, LARGEST), FILTERED_BITS);
                Self { subpixels: SUBPIXELS, is_free: true, ..on_grid(pixels, Edges::Filtered) }
            }
        }
    }

    fn aligned(size: f32, zoom: f32) -> Self {
        let is_whole = (size * zoom).fract() == 0.0;
        let pixels = if is_whole { size * zoom } else { rounded(rounded(size, SIZE_BITS) * zoom, ZOOMED_BITS) };
        let mut key = GlyphKey { pixels: pixels.to_bits(), ..GlyphKey::default() };
        let whole_zoom = zoom.round().max(1.0);
        let hinted_at = size * whole_zoom;
        let nearness = 1.0 - (zoom - whole_zoom).abs() / HINTED_ZOOMS;
        if hinted_at.fract() == 0.0 && nearness > 0.0 {
            key.hinted_at = hinted_at as u16;
            key.hinting = (nearness * f32::from(FULL_HINTING)).round() as u8;
        }
        let subpixels = if pixels > LARGEST_WITH_SUBPIXELS {
            1
        } else if is_whole || size.fract() == 0.0 {
            SUBPIXELS
        } else {
            // The size may be animated, and then half as many glyphs are made twice as soon.
            SUBPIXELS / 2
        };
        Self { key, texel: zoom.recip(), subpixels, is_free: false }
    }
}

/// The nearest number of so many significant bits, unless it is whole.
fn rounded(number: f32, bits: u32) -> f32 {
    let step = 1 << (f32::MANTISSA_DIGITS - bits);
    if number.fract() == 0.0 { number } else { f32::from_bits((number.to_bits() + step / 2) & !(step - 1)) }
}
