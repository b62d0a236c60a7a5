//! Bloom: bright light spreads through a pyramid of ever smaller pictures, and is added back before tone mapping.

use super::blur::{half_of, halve, share, smooth};
use super::chain::{Pass, fitted};
use super::{Chain, Effect, Loan, check_amount};
use crate::Result;
use crate::gpu::{Binding, Format, Frame, Image, Sampler, built_in};

/// How far the first level of the pyramid spreads light, in pixels of the source. Each further level doubles it.
const FIRST_REACH: f32 = 10.0;

/// How light brighter than white is fitted into a display's range.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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
/// A pixel that is NaN or infinite spoils no other.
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
            let glow = glow.as_deref();
            let covered = source.extent().as_vec2() / (glow.unwrap_or(source).extent().as_vec2() * 4.0);
            let push = &[covered.x, covered.y, self.strength, self.exposure];
            let inputs = &[fitted(source, target), smooth(glow.unwrap_or(source))];
            let variant = self.tone_map as u32 * 2 + u32::from(glow.is_some());
            let pass = Pass::new("tone map", built_in!("effects/bloom_finish.frag")?, inputs);
            chain.draw(frame, &Pass { push, variant, ..pass }, target)
        })
    }
}

impl Bloom {
    /// The glow alone, at a quarter of the size.
    fn glow(&self, frame: &mut Frame<'_>, chain: &mut Chain, source: &Image) -> Result<Loan> {
        let bright = chain.lend(frame, half_of(source.extent()), Format::Rgba16Float, true)?;
        let (inputs, texel) = (&[Binding::Sampled(source, Sampler::NEAREST)], source.extent().as_vec2().recip());
        let push = &[texel.x, texel.y, self.threshold, 0.5 / self.threshold.max(1e-6)];
        let pass = Pass::new("bright", built_in!("effects/bloom_bright.frag")?, inputs);
        chain.draw(frame, &Pass { push, ..pass }, &*bright)?;
        let first = halve(frame, chain, &bright)?;
        let radius = self.radius.min(source.extent().as_vec2().max_element() * 4.0).max(FIRST_REACH);
        spread(frame, chain, &first, (radius / FIRST_REACH).log2())
    }
}

/// The mean of `level` and of `further` smaller levels. A fraction weighs the last, so a radius can change smoothly.
fn spread(frame: &mut Frame<'_>, chain: &mut Chain, level: &Image, further: f32) -> Result<Loan> {
    let wider = match further {
        0.0 => None,
        ..=1.0 => Some(halve(frame, chain, level)?),
        _ => Some(halve(frame, chain, level).and_then(|half| spread(frame, chain, &half, further - 1.0))?),
    };
    let (wider, result) = (wider.as_deref().unwrap_or(level), chain.lend_like(frame, level, level.extent())?);
    let [x, y] = share(level.extent(), wider.extent());
    let (inputs, push) = (&[smooth(level), smooth(wider)], &[x, y, further / (1.0 + further)]);
    chain.draw(
        frame,
        &Pass { push, ..Pass::new("spread", built_in!("effects/bloom_spread.frag")?, inputs) },
        &*result,
    )?;
    Ok(result)
}
