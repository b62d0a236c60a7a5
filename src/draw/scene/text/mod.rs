//! Text. Each glyph is a sprite, rasterised for the size that it has on screen.

mod cache;
mod font;
mod installed;
mod layout;

use std::sync::Arc;

use cosmic_text::{CacheKey, CacheKeyFlags, SubpixelBin};
use glam::Vec2;

pub use self::font::Font;
pub use self::layout::Align;
use self::layout::{Shaped, TextFormat};
use super::builder::Scene;
use crate::Color;
use crate::draw::sprite::{Look, Sprite, look_methods};

/// Glyphs are rasterised at up to this many pixels to the em, and stretched beyond it.
const LARGEST: f32 = 512.0;

/// Text to draw or to measure. It is shaped, kerned and put in order for its script, and `\n` starts a new line.
///
/// ```
/// use ashglow::draw::{Align, Scene, Text};
///
/// let title = Text::new("Game over\nPress any key").size(32.0).align(Align::Center);
/// assert!(title.measure().y > 64.0);
/// Scene::new(None).text(title.centered().at([320.0, 180.0]));
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use = "text is drawn only once it is given to a Scene"]
pub struct Text<'a> {
    text: &'a str,
    font: Option<&'a Font>,
    format: TextFormat,
    origin: Vec2,
    look: Look,
}

impl<'a> Text<'a> {
    /// White text of size 16 in the built-in font, with its top left corner at the origin.
    pub fn new(text: &'a str) -> Self {
        let format = TextFormat { size: 16.0, kerning: true, ..TextFormat::default() };
        Self { text, font: None, format, origin: Vec2::ZERO, look: Look::PLAIN }
    }

    /// Its font.
    pub fn font(self, font: &'a Font) -> Self {
        Self { font: Some(font), ..self }
    }

    /// The font's em, in the world's units.
    pub fn size(self, size: f32) -> Self {
        self.with(TextFormat { size, ..self.format })
    }

    /// The distance between lines as a multiple of the size, in place of the font's own.
    pub fn line_height(self, multiple: f32) -> Self {
        self.with(TextFormat { line_height: Some(multiple), ..self.format })
    }

    /// Makes its box this wide, and breaks lines to fit: between words or, if one is too long, within it.
    pub fn wrap(self, width: f32) -> Self {
        self.with(TextFormat { width: Some(width.max(0.0)).filter(|width| width.is_finite()), ..self.format })
    }

    /// Where each line lies in the box. Without [`wrap`](Self::wrap), the box is as wide as the longest.
    pub fn align(self, align: Align) -> Self {
        self.with(TextFormat { align, ..self.format })
    }

    /// Whether pairs of letters are kerned, as they are by default.
    pub fn kerning(self, kerning: bool) -> Self {
        self.with(TextFormat { kerning, ..self.format })
    }

    /// Slants its glyphs, for a font that has no italic.
    pub fn italic(self, italic: bool) -> Self {
        self.with(TextFormat { italic, ..self.format })
    }

    /// Draws a line under it.
    pub fn underline(self, underline: bool) -> Self {
        self.with(TextFormat { underline, ..self.format })
    }

    /// Draws a line through it.
    pub fn strikeout(self, strikeout: bool) -> Self {
        self.with(TextFormat { strikeout, ..self.format })
    }

    /// The point of its box that it is placed by and turns about, from (0, 0) at the top left to (1, 1).
    pub fn origin(self, origin: impl Into<Vec2>) -> Self {
        Self { origin: origin.into(), ..self }
    }

    /// Puts its origin in the middle of its box.
    pub fn centered(self) -> Self {
        self.origin(Vec2::splat(0.5))
    }

    look_methods!();

    /// The width of its longest line, and the height of all its lines.
    pub fn measure(&self) -> Vec2 {
        self.shaped().1.size
    }

    fn with(self, format: TextFormat) -> Self {
        Self { format, ..self }
    }

    fn shaped(&self) -> (Font, Arc<Shaped>) {
        let font = self.font.cloned().unwrap_or_default();
        let shaped = font.shaper().layout(self.text, self.format);
        (font, shaped)
    }
}

impl Scene {
    /// Adds text, rasterised for the current camera's zoom. Unless it is turned, each line starts on a whole pixel.
    pub fn text(&mut self, text: Text<'_>) {
        let (font, shaped) = text.shaped();
        let look = text.look;
        let camera = self.current().snapped_camera();
        let corner = -text.origin * Vec2::new(text.format.width.unwrap_or(shaped.size.x), shaped.size.y);
        // Texels of a glyph to a unit of the world.
        let density = camera.zoom.min(LARGEST / text.format.size);
        let exact = look.rotation == 0.0 && camera.rotation == 0.0 && density == camera.zoom;
        // The pivot of a target whose size is not known yet may fall halfway across a pixel. A quarter is then as far as
        // can be from both places where nearest sampling would have a tie.
        let pivot = match self.viewport() {
            Some(viewport) => -(camera.pivot * viewport.extent().as_vec2()),
            None => Vec2::select(camera.pivot.fract().cmpeq(Vec2::ZERO), Vec2::ZERO, Vec2::splat(0.25)),
        };
        let turn = Vec2::from_angle(look.rotation);
        let place = |point: Vec2| match exact {
            true => {
                camera.position
                    + (((look.position - camera.position + corner + point) * density - pivot).round() + pivot) / density
            }
            false => look.position + turn.rotate(corner + point),
        };

        let mut shaper = font.shaper();
        for line in &shaped.lines {
            let start = place(line.start);
            for glyph in &line.glyphs {
                let mut key = CacheKey { font_size_bits: (text.format.size * density).to_bits(), ..glyph.key };
                let mut pen = glyph.offset * density;
                if exact {
                    let (whole, bin) = SubpixelBin::new(pen.x);
                    pen = Vec2::new(whole as f32, pen.y.round());
                    key.x_bin = bin;
                } else {
                    key.flags |= CacheKeyFlags::DISABLE_HINTING;
                }
                let Some(picture) = shaper.picture(key) else { continue };
                let at = start + turn.rotate(pen + picture.offset.as_vec2()) / density;
                let tint = if picture.colored { Color::WHITE.with_alpha(look.tint.a) } else { look.tint };
                self.sprite(look.apply(Sprite::new(&picture.guess_texture())).at(at).scale(density.recip()).tint(tint));
                self.sprites.mark_last_as_glyph(picture);
            }
        }
        for &(from, size) in &shaped.rules {
            let size = if exact { (size * density).round().max(Vec2::ONE) / density } else { size };
            self.sprite(look.apply(Sprite::rectangle(size)).at(place(from)));
        }
    }
}

#[cfg(test)]
mod tests;
