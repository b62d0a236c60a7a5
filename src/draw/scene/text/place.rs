//! From a layout to the parts that show it through one camera.

use std::sync::{Arc, LazyLock};

use glam::Vec2;

use super::builder::{Text, TextSpan};
use super::layout::{Run, Shaped};
use super::part::{Coat, Part};
use super::picture::{GlyphKey, SPREAD_STEPS, SUBPIXELS, white};
use super::resolution::Resolution;
use crate::draw::resident::Glyph;
use crate::draw::sprite::{BlendMode, Parts};
use crate::gpu::Filter;
use crate::{Color, Extent};

/// The widest outline, in ems and in texels.
const WIDEST_OUTLINE_EMS: f32 = 0.5;
const WIDEST_OUTLINE_TEXELS: f32 = 256.0;
/// Added before rounding, so that halves all round the same way whatever their errors.
const TIE_BREAK: f32 = 1.0 / 256.0;

/// An underline of pixel art is this, since a rectangle is anti-aliased.
static BLOCK: LazyLock<Arc<Glyph>> = LazyLock::new(|| {
    let extent = Extent::new(1, 1);
    Arc::new(Glyph::on_demand(extent, Filter::Nearest, move || white(extent, &[u8::MAX])))
});

fn nearest_multiple(length: Vec2, step: f32) -> Vec2 {
    (length / step + 0.5 + TIE_BREAK).floor() * step
}

/// By way of an integer, since `floor` is a call on a baseline x86-64, and this is done for each glyph.
#[inline]
fn nearest_whole(length: f32) -> i32 {
    let raised = length + (0.5 + TIE_BREAK);
    let truncated = raised as i32;
    truncated.saturating_sub(i32::from(truncated as f32 > raised))
}

/// The texel that a length ends in, and which of its [`SUBPIXELS`], when only so many of those are used.
#[inline]
fn split_subpixels(length: f32, used: u8) -> (i32, u8) {
    let steps = nearest_whole(length * f32::from(used)).saturating_mul((SUBPIXELS / used).into());
    (steps.div_euclid(SUBPIXELS.into()), steps.rem_euclid(SUBPIXELS.into()) as u8)
}

pub(super) struct Placer<'a> {
    text: &'a Text<'a>,
    shaped: &'a Shaped,
    zoom: f32,
    /// See [`Text::unit`].
    unit: f32,
    /// The text is neither turned nor scaled.
    is_aligned: bool,
    /// Its lines are whole multiples of this apart.
    step: Option<f32>,
    /// The start of its first line, in its layout.
    first: Vec2,
    /// Its parts overlap and are not opaque, so they must be [flattened](super::flatten).
    pub needs_flattening: bool,
}

/// A run in one coat.
struct Stroke<'a> {
    run: &'a Run,
    span: &'a TextSpan<'a>,
    coat: Coat,
    color: Color,
    resolution: Resolution,
    /// The start of its line.
    origin: Vec2,
    /// How far it reaches beyond the glyphs, in texels.
    spread: f32,
}

impl<'a> Placer<'a> {
    pub fn new(text: &'a Text<'a>, shaped: &'a Shaped, zoom: f32, is_upright: bool) -> Self {
        let unit = text.unit();
        let is_aligned = is_upright && text.scale.is_none();
        let step = text.own_font().native_size().map(|_| unit).or(is_aligned.then_some(zoom.recip()));
        let first = shaped.runs.first().map_or(Vec2::ZERO, |run| run.line_start);
        Self { text, shaped, zoom, unit, is_aligned, step, first, needs_flattening: needs_flattening(text) }
    }

    /// From the text's origin to where its parts are placed from, before it is scaled and turned.
    pub fn anchor(&self) -> Vec2 {
        let size = self.shaped.size * self.unit;
        let size = Vec2::new(self.text.format.width.unwrap_or(size.x), size.y);
        let anchor = self.first * self.unit - self.text.origin * size;
        if self.text.own_font().native_size().is_some() { nearest_multiple(anchor, self.unit) } else { anchor }
    }

    /// From the back to the front.
    #[inline]
    pub fn for_each_part(&self, mut add: impl FnMut(Part)) {
        let shadow = self.text.shadow.map(|(_, color)| (Coat::Shadow, color));
        let outline = self.text.outline.map(|(_, color)| (Coat::Outline, color));
        let fill = Some((Coat::Fill, self.text.look.tint.with_alpha(1.0)));
        for (coat, color) in [shadow, outline, fill].into_iter().flatten() {
            for run in &self.shaped.runs {
                let stroke = self.stroke(run, coat, color);
                // A hidden span must not knock its neighbours out.
                if stroke.span.tint.is_none_or(|tint| tint.a > 0.0) {
                    self.add_glyphs(&stroke, &mut add);
                    self.add_rules(&stroke, &mut add);
                }
            }
        }
    }

    fn stroke(&self, run: &'a Run, coat: Coat, color: Color) -> Stroke<'a> {
        let span = &self.text.all_spans()[run.span];
        let color = match span.tint {
            Some(tint) if coat == Coat::Fill => tint,
            Some(tint) => color.with_alpha(color.a * tint.a),
            None => color,
        };
        let size = self.text.size_of(span);
        let mut resolution = Resolution::new(&run.face, self.text.chain_of(span), size, self.zoom, self.is_aligned);
        resolution.key.font = run.font;
        resolution.key.italic = span.italic.or(self.text.base.italic).unwrap_or(false);
        // Flattening copies texels, which is sharper than filtering them twice.
        let is_copied = self.needs_flattening && resolution.subpixels > 1;
        resolution.is_free &= !is_copied;

        let on_step = |length: Vec2| self.step.map_or(length, |step| nearest_multiple(length, step));
        let mut origin = on_step((run.line_start - self.first) * self.unit);
        if let (Coat::Shadow, Some((offset, _))) = (coat, self.text.shadow) {
            origin += on_step(offset);
        }
        if is_copied {
            origin = nearest_multiple(origin, resolution.texel);
        }

        let width = self.text.outline.filter(|_| coat != Coat::Fill).map_or(0.0, |(width, _)| width);
        let spread = (width.min(size * WIDEST_OUTLINE_EMS) / resolution.texel).min(WIDEST_OUTLINE_TEXELS);
        let spread = match resolution.key.edges.is_pixel_art() && width > 0.0 {
            true => spread.round().max(1.0),
            false => spread,
        };
        Stroke { run, span, coat, color, resolution, origin, spread }
    }

    #[inline]
    fn add_glyphs(&self, stroke: &Stroke<'_>, add: &mut impl FnMut(Part)) {
        let Stroke { run, coat, ref resolution, .. } = *stroke;
        let mut key = resolution.key;
        // A bitmap font's glyphs may have colours, which a shadow must not.
        if stroke.spread > 0.0 || (coat != Coat::Fill && run.face.as_bitmap().is_some()) {
            key.spread = Some((stroke.spread * SPREAD_STEPS).round() as u16);
        }
        let to_texels = self.unit / resolution.texel;
        let mut glyph_of = run.face.glyphs();
        for placed in &self.shaped.glyphs[run.glyphs.clone()] {
            key.glyph = placed.id;
            let mut pen = placed.offset * to_texels;
            if !resolution.is_free {
                let (whole, subpixel) = split_subpixels(pen.x, resolution.subpixels);
                pen = Vec2::new(whole as f32, nearest_whole(pen.y) as f32);
                key.subpixel = subpixel;
            }
            let glyph = match glyph_of(key) {
                Some(glyph) if glyph.colored && coat != Coat::Fill => glyph_of(GlyphKey { spread: Some(0), ..key }),
                glyph => glyph,
            };
            let Some(glyph) = glyph else { continue };
            add(Part {
                coat,
                at: stroke.origin + (pen + glyph.offset.as_vec2() * glyph.stretch) * resolution.texel,
                size: glyph.extent.as_vec2() * (glyph.stretch * resolution.texel),
                color: if glyph.colored { Color::WHITE.with_alpha(stroke.color.a) } else { stroke.color },
                glyph: Some(glyph),
            });
        }
    }

    fn add_rules(&self, stroke: &Stroke<'_>, add: &mut impl FnMut(Part)) {
        let Stroke { run, span, coat, color, ref resolution, .. } = *stroke;
        let base = &self.text.base;
        let wanted = [span.underline.or(base.underline), span.strikeout.or(base.strikeout)];
        if !wanted.contains(&Some(true)) {
            return;
        }
        // The span's own font decides, so that the line is straight under the glyphs of a fallback.
        let chain = self.text.chain_of(span);
        let metrics = &chain.first().metrics;
        let size = self.text.size_of(span);
        let step = chain.grid.map(|grid| size / grid.em).or((!resolution.is_free).then_some(resolution.texel));
        let on_step = |length: Vec2| step.map_or(length, |step| nearest_multiple(length, step));
        let [left, right] = on_step(Vec2::from(run.ends) * self.unit).into();
        let spread = on_step(Vec2::splat(stroke.spread * resolution.texel));
        let rules = [metrics.underline, metrics.strikeout].into_iter().zip(wanted);
        for (rule, _) in rules.filter(|(_, wanted)| *wanted == Some(true)) {
            let [top, thickness] = on_step(Vec2::new(rule.top, rule.thickness) * size).into();
            add(Part {
                glyph: chain.is_pixel_art().then(|| BLOCK.clone()),
                coat,
                at: stroke.origin + Vec2::new(left, top) - spread,
                size: Vec2::new(right - left, thickness.max(step.unwrap_or(0.0))) + 2.0 * spread,
                color,
            });
        }
    }
}

fn needs_flattening(text: &Text<'_>) -> bool {
    if text.outline.is_none() && text.shadow.is_none() {
        return false;
    }
    // Glyphs hardly overlap, and nor do their shadows. Their outlines do.
    let coats = text.outline.iter().flat_map(|&(_, color)| [Some(color), text.shadow.map(|(_, color)| color)]);
    let spans = text.all_spans().iter().map(|span| span.tint.filter(|tint| tint.a > 0.0));
    let mut colors = coats.chain(spans).flatten().chain([text.look.tint]);
    // A gradient may fade it too.
    let has_gradient = text.look.finish.has(Parts::GRADIENT);
    text.look.blend != BlendMode::Normal || has_gradient || colors.any(|color| color.a < 1.0)
}
