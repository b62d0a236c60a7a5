//! Bloom: bright light spreads through a pyramid of ever smaller pictures, and is added back before tone mapping.

use super::chain::{Chain, Effect, Pass, fitted};
use super::check_amount;
use super::pool::Loan;
use super::pyramid::{bilinear, covered, halve, odd_sides};
use crate::gpu::{Binding, Format, Frame, Image, Sampler, built_in};
use crate::{Extent, Result};

/// How far the first level of the pyramid spreads light, in pixels of the source. Each further level doubles it.
const FIRST_REACH: f32 = 10.0;
/// A radius of so many times the picture's longer side spreads light evenly, and a greater one changes nothing.
const FLAT_REACH: f32 = 4.0;
/// The glow has faded away at so many times its radius.
const GLOW_TAIL: f32 = 2.0;
/// In a source with no white, a thin thing is taken to be at most so many times the threshold. Most of the light of a
/// brighter one passes the threshold however it is shared out.
const HDR_CEILING: f32 = 2.7;
/// It stands in for a threshold of 0, which would be divided by.
const LEAST_THRESHOLD: f32 = 1e-6;

/// How light brighter than white is fitted into a display's range.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[doc(alias = "tonemapping")]
pub enum ToneMap {
    /// Leaves all but the brightest colours as they are, and rolls those off towards white. It suits 2D art.
    #[default]
    Soft,
    /// Contrast like a film's, from Krzysztof Narkowicz's fit of the ACES curve.
    Filmic,
    /// `x / (1 + x)`: gentle and flat.
    Reinhard,
    /// None. An 8-bit target clips, and a float target keeps the full range.
    None,
}

/// A glow around bright pixels, and tone mapping. It works in linear light, whatever the source and target hold.
///
/// An 8-bit source glows too, but a [`Format::Rgba16Float`] one can be brighter than white, and glow much more.
/// A thin bright thing keeps its glow when anti-aliasing shares it among dimmer pixels. A pixel that is NaN or infinite
/// spoils no other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bloom {
    /// Light above this glows, and it sets in gently from half of this. White is 1. With 0, everything glows.
    pub threshold: f32,
    /// How much glow is added. With 0, only the tone mapping is left.
    pub strength: f32,
    /// About how far the glow reaches, in pixels of the source, from 10 up. Most of it stays much nearer.
    pub radius: f32,
    /// Multiplies all light before tone mapping.
    pub exposure: f32,
    /// What becomes of light brighter than white.
    pub tone_map: ToneMap,
}

impl Default for Bloom {
    fn default() -> Self {
        Self { threshold: 0.6, strength: 0.8, radius: 160.0, exposure: 1.0, tone_map: ToneMap::Soft }
    }
}

impl Effect for Bloom {
    fn record(&self, frame: &mut Frame<'_>, chain: &mut Chain, source: &Image, target: &Image) -> Result<()> {
        check_amount("Bloom::threshold", self.threshold)?;
        check_amount("Bloom::strength", self.strength)?;
        check_amount("Bloom::radius", self.radius)?;
        check_amount("Bloom::exposure", self.exposure)?;
        frame.scope("bloom", |frame| {
            let glow = if self.strength > 0.0 { Some(self.glow(frame, chain, source)?) } else { None };
            self.finish(frame, chain, source, glow.as_deref(), target)
        })
    }

    fn reach(&self) -> Option<f32> {
        Some(if self.strength > 0.0 { GLOW_TAIL * self.radius.max(FIRST_REACH) } else { 0.0 })
    }
}

impl Bloom {
    /// The glow alone, at a quarter of the size.
    fn glow(&self, frame: &mut Frame<'_>, chain: &mut Chain, source: &Image) -> Result<Loan> {
        let bright = self.bright(frame, chain, source)?;
        let first = next_level(frame, chain, &bright)?;
        let longer_side = source.extent().as_vec2().max_element();
        let radius = self.radius.min(longer_side * FLAT_REACH).max(FIRST_REACH);
        spread(frame, chain, &first, (radius / FIRST_REACH).log2())
    }

    /// The light that glows, at half the size.
    fn bright(&self, frame: &mut Frame<'_>, chain: &mut Chain, source: &Image) -> Result<Loan> {
        let whole = source.extent();
        let is_hdr = source.is_linear_light() && source.format().bytes() > source.format().channels();
        let ceiling = if is_hdr { HDR_CEILING * self.threshold } else { 1.0 };
        let bend = 0.5 / self.threshold.max(LEAST_THRESHOLD);
        let texel = whole.as_vec2().recip();
        let push = &[texel.x, texel.y, self.threshold, bend, ceiling];
        let variant = odd_sides(whole).bitmask();

        let bright = chain.lend(frame, half_of(whole), Format::Rgba16Float, true)?;
        let inputs = [Binding::Sampled(source, Sampler::NEAREST)];
        let pass = Pass::new("bright", built_in!("effects/bloom_bright.frag")?, &inputs);
        chain.draw(frame, &Pass { push, variant, ..pass }, &*bright)?;
        Ok(bright)
    }

    /// Adds the glow, if there is one, and maps the tones.
    fn finish(
        &self,
        frame: &mut Frame<'_>,
        chain: &mut Chain,
        source: &Image,
        glow: Option<&Image>,
        target: &Image,
    ) -> Result<()> {
        let variant = self.tone_map as u32 * 2 + u32::from(glow.is_some());
        let glow = glow.unwrap_or(source);
        let covered = source.extent().as_vec2() / (glow.extent().as_vec2() * 4.0);
        let push = &[covered.x, covered.y, self.strength, self.exposure];

        let inputs = [fitted(source, target), bilinear(glow)];
        let pass = Pass::new("tone map", built_in!("effects/bloom_finish.frag")?, &inputs);
        chain.draw(frame, &Pass { push, variant, ..pass }, target)
    }
}

fn half_of(extent: Extent) -> Extent {
    Extent::new(extent.width.div_ceil(2), extent.height.div_ceil(2))
}

fn next_level(frame: &mut Frame<'_>, chain: &mut Chain, level: &Image) -> Result<Loan> {
    halve(frame, chain, level, half_of(level.extent()))
}

/// The mean of `level` and of `further` smaller levels. A fraction weighs the last, so a radius can change smoothly.
fn spread(frame: &mut Frame<'_>, chain: &mut Chain, level: &Image, further: f32) -> Result<Loan> {
    let wider = match further {
        0.0 => None,
        ..=1.0 => Some(next_level(frame, chain, level)?),
        _ => {
            let half = next_level(frame, chain, level)?;
            Some(spread(frame, chain, &half, further - 1.0)?)
        }
    };
    let wider = wider.as_deref().unwrap_or(level);
    let covered = covered(level.extent(), wider.extent());
    let push = &[covered.x, covered.y, further / (1.0 + further)];

    let result = chain.lend_like(frame, level, level.extent())?;
    let inputs = [bilinear(level), bilinear(wider)];
    let pass = Pass::new("spread", built_in!("effects/bloom_spread.frag")?, &inputs);
    chain.draw(frame, &Pass { push, ..pass }, &*result)?;
    Ok(result)
}
