//! A text and its spans, built up a property at a time.

use std::sync::Arc;

use glam::Vec2;
use smallvec::SmallVec;

use super::chain::Chain;
use super::font::{DEFAULT, Font};
use super::layout::{Align, Shaped, Source, TextFormat};
use crate::Color;
use crate::draw::sprite::{Look, look_methods};

/// The size of text whose font has none of its own.
const DEFAULT_SIZE: f32 = 16.0;

/// Part of a [`Text`]. It is as the text is, in all that it does not set.
#[derive(Clone, Copy, Debug)]
#[must_use = "a span is drawn only as part of a Text"]
pub struct TextSpan<'a> {
    text: &'a str,
    font: Option<&'a Font>,
    size: Option<f32>,
    pub(super) tint: Option<Color>,
    pub(super) italic: Option<bool>,
    pub(super) underline: Option<bool>,
    pub(super) strikeout: Option<bool>,
}

impl<'a> TextSpan<'a> {
    /// A span that sets nothing.
    pub fn new(text: &'a str) -> Self {
        Self { text, font: None, size: None, tint: None, italic: None, underline: None, strikeout: None }
    }

    /// Its font.
    pub fn font(self, font: &'a Font) -> Self {
        Self { font: Some(font), ..self }
    }

    /// Its em, in the world's units. The default is the text's size, if that was set, and then its font's own.
    pub fn size(self, size: f32) -> Self {
        Self { size: Some(size), ..self }
    }

    /// Its colour. Its alpha multiplies the text's, and fades its outline and its shadow too.
    pub fn tint(self, tint: impl Into<Color>) -> Self {
        Self { tint: Some(tint.into()), ..self }
    }

    /// See [`Text::italic`].
    pub fn italic(self, italic: bool) -> Self {
        Self { italic: Some(italic), ..self }
    }

    /// See [`Text::underline`].
    pub fn underline(self, underline: bool) -> Self {
        Self { underline: Some(underline), ..self }
    }

    /// See [`Text::strikeout`].
    pub fn strikeout(self, strikeout: bool) -> Self {
        Self { strikeout: Some(strikeout), ..self }
    }
}

impl<'a> From<&'a str> for TextSpan<'a> {
    fn from(text: &'a str) -> Self {
        Self::new(text)
    }
}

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
    /// What the spans do not set. It is the only span if there are no others.
    pub(super) base: TextSpan<'a>,
    spans: Option<&'a [TextSpan<'a>]>,
    pub(super) format: TextFormat,
    pub(super) origin: Vec2,
    pub(super) scale: Option<f32>,
    pub(super) outline: Option<(f32, Color)>,
    pub(super) shadow: Option<(Vec2, Color)>,
    pub(super) clip: Option<[Vec2; 2]>,
    pub(super) look: Look,
}

impl<'a> Text<'a> {
    /// White text of size 16 in the built-in font, with its top left corner at the origin.
    pub fn new(text: &'a str) -> Self {
        Self {
            base: TextSpan::new(text),
            spans: None,
            format: TextFormat { kerning: true, ..TextFormat::default() },
            origin: Vec2::ZERO,
            scale: None,
            outline: None,
            shadow: None,
            clip: None,
            look: Look::PLAIN,
        }
    }

    /// Spans with their own colours, fonts and sizes, which wrap as one text and share its baselines.
    ///
    /// ```
    /// use ashglow::Color;
    /// use ashglow::draw::{Text, TextSpan};
    ///
    /// let spans = ["You found the ".into(), TextSpan::new("Ember").tint(Color::hex(0xff8552)).size(24.0), ".".into()];
    /// assert!(Text::spans(&spans).wrap(120.0).measure().x <= 120.0);
    /// ```
    pub fn spans(spans: &'a [TextSpan<'a>]) -> Self {
        Self { spans: Some(spans), ..Self::new("") }
    }

    /// Its font.
    pub fn font(self, font: &'a Font) -> Self {
        Self { base: self.base.font(font), ..self }
    }

    /// The font's em, in the world's units. The default is the font's [own](Font::native_size), or 16.
    pub fn size(self, size: f32) -> Self {
        Self { base: self.base.size(size), ..self }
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
        Self { base: self.base.italic(italic), ..self }
    }

    /// Draws a line under it.
    pub fn underline(self, underline: bool) -> Self {
        Self { base: self.base.underline(underline), ..self }
    }

    /// Draws a line through it.
    pub fn strikeout(self, strikeout: bool) -> Self {
        Self { base: self.base.strikeout(strikeout), ..self }
    }

    /// Draws a border of this width around its glyphs, under all of them. It is at most half an em wide.
    #[doc(alias = "stroke")]
    pub fn outline(self, width: f32, color: impl Into<Color>) -> Self {
        Self { outline: (width > 0.0).then_some((width, color.into())), ..self }
    }

    /// Draws its shape, with its outline, this far away and under all the rest.
    pub fn shadow(self, offset: impl Into<Vec2>, color: impl Into<Color>) -> Self {
        Self { shadow: Some((offset.into(), color.into())).filter(|(offset, _)| offset.is_finite()), ..self }
    }

    /// Stretches it about its origin, as a picture. Every scale uses the same glyphs and the same line breaks.
    ///
    /// Text that has a scale, even of 1, is filtered, and so glides between pixels.
    pub fn scale(self, scale: f32) -> Self {
        Self { scale: Some(scale), ..self }
    }

    /// The point of its box that it is placed by and turns about, from (0, 0) at the top left to (1, 1).
    pub fn origin(self, origin: impl Into<Vec2>) -> Self {
        Self { origin: origin.into(), ..self }
    }

    /// Puts its origin in the middle of its box.
    pub fn centered(self) -> Self {
        self.origin(Vec2::splat(0.5))
    }

    /// Cuts off what lies outside a box, given by its least and greatest corner from the text's position. The box turns
    /// and scales with the text.
    pub(crate) fn clip(self, corners: [Vec2; 2]) -> Self {
        Self { clip: Some(corners), ..self }
    }

    look_methods!();

    /// The width of its longest line, and the height of all its lines, at its scale. An outline and a shadow lie
    /// outside that.
    pub fn measure(&self) -> Vec2 {
        self.shaped().map_or(Vec2::ZERO, |shaped| shaped.size * self.unit() * self.scale.unwrap_or(1.0).abs())
    }

    fn with(self, format: TextFormat) -> Self {
        Self { format, ..self }
    }

    pub(super) fn own_font(&self) -> &'a Font {
        self.base.font.unwrap_or_else(|| &DEFAULT)
    }

    pub(super) fn all_spans(&self) -> &[TextSpan<'a>] {
        self.spans.unwrap_or(std::slice::from_ref(&self.base))
    }

    pub(super) fn chain_of(&self, span: &TextSpan<'a>) -> &'a Chain {
        &span.font.unwrap_or_else(|| self.own_font()).0.chain
    }

    pub(super) fn size_of(&self, span: &TextSpan<'a>) -> f32 {
        let native = || self.chain_of(span).grid.or(self.own_font().0.chain.grid).map(|grid| grid.em);
        span.size.or(self.base.size).or_else(native).unwrap_or(DEFAULT_SIZE)
    }

    /// The units of the world in one of its layout.
    pub(super) fn unit(&self) -> f32 {
        self.size_of(&self.base) / self.own_font().0.chain.layout_size()
    }

    /// `None` if it has no size or no line height. A span with no size is left out.
    pub(super) fn shaped(&self) -> Option<Arc<Shaped>> {
        let is_length = |number: f32| number.is_normal() && number > 0.0;
        let unit =
            Some(self.unit()).filter(|&unit| is_length(unit) && self.format.line_height.is_none_or(is_length))?;
        let font = &self.own_font().0;
        let own_size = self.size_of(&self.base);
        let source = |span: &TextSpan<'a>| {
            let size = self.size_of(span) / own_size * font.chain.layout_size();
            let (text, size) = if is_length(size) { (span.text, size) } else { ("", 1.0) };
            Source { text, chain: self.chain_of(span), size }
        };
        let sources: SmallVec<[Source<'_>; 8]> = self.all_spans().iter().map(source).collect();
        let width = self.format.width.map(|width| width / unit).filter(|width| width.is_finite());
        Some(font.layouts.lock().get(&sources, TextFormat { width, ..self.format }))
    }
}
