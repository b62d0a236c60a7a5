//! Gaussian blur whose cost does not grow with its radius.
//!
//! A wide blur leaves no fine detail, so it needs few pixels. The picture is halved until the blur is one or two pixels
//! wide, blurred there, and doubled again. Halving and doubling blur too; variances add, so the Gaussian in the middle
//! is narrowed by exactly their share.

use glam::Vec2;

use super::chain::Pass;
use super::{Chain, Effect, Loan, check_amount};
use crate::gpu::{AdapterKind, Binding, Frame, Image, Sampler, built_in};
use crate::{Extent, Result};

/// The least standard deviation, in pixels of the smallest picture. Below it, that picture's grid would show.
const LEAST_SIGMA: f32 = 1.1;
/// The most texels on each side of the middle one: three deviations of twice the above.
const MOST_REACH: usize = 7;

/// A Gaussian blur. Pixels past the edge repeat the edge.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Blur {
    /// How far a pixel spreads, in pixels of the source: three standard deviations. Any radius from 0 up will do.
    pub radius: f32,
}

impl Effect for Blur {
    fn record(&self, frame: &mut Frame<'_>, chain: &mut Chain, source: &Image, target: &Image) -> Result<()> {
        check_amount("Blur::radius", self.radius)?;
        frame.scope("blur", |frame| {
            blur(frame, chain, source, target, (self.radius / 3.0).min(source.extent().as_vec2().max_element() * 4.0))
        })
    }
}

fn blur(frame: &mut Frame<'_>, chain: &mut Chain, source: &Image, target: &Image, sigma: f32) -> Result<()> {
    // Halving and doubling each weigh four pixels 1:3:3:1, a variance of 0.75.
    let left_at_half_size = (sigma * sigma - 1.5).max(0.0).sqrt() / 2.0;
    if left_at_half_size < (LEAST_SIGMA * LEAST_SIGMA - 0.5).sqrt() {
        let across = chain.lend_like(frame, source, source.extent())?;
        gaussian(frame, chain, source, &across, sigma, [1.0, 0.0])?;
        return gaussian(frame, chain, &across, target, sigma, [0.0, 1.0]);
    }
    let half = halve(frame, chain, source)?;
    let blurred = chain.lend_like(frame, source, half.extent())?;
    blur(frame, chain, &half, &blurred, left_at_half_size)?;
    let (inputs, push) = (&[smooth(&blurred)], &share(source.extent(), half.extent()));
    chain.draw(frame, &Pass { push, ..Pass::new("double", built_in!("effects/double.frag")?, inputs) }, target)
}

fn gaussian(
    frame: &mut Frame<'_>,
    chain: &mut Chain,
    source: &Image,
    target: &Image,
    sigma: f32,
    axis: [f32; 2],
) -> Result<()> {
    let reach = ((sigma * 3.0).ceil() as usize).min(MOST_REACH);
    let weight = |texel: usize| if texel > reach { 0.0 } else { (-0.5 * (texel as f32 / sigma).powi(2)).exp() };
    let total = 1.0 + 2.0 * (1..=reach).map(weight).sum::<f32>();
    // One linear sample between two texels weighs both. That halves a GPU's work, but costs a CPU three nearest ones.
    let paired = frame.device().adapter().kind != AdapterKind::Cpu || source.extent() != target.extent();
    let (mut push, mut count) = ([[0.0; 2]; MOST_REACH + 2], 0);
    push[..2].copy_from_slice(&[(Vec2::from(axis) / source.extent().as_vec2()).into(), [0.0, 1.0 / total]]);
    for texel in (1..=reach).step_by(1 + usize::from(paired)) {
        let (near, far) = (weight(texel), if paired { weight(texel + 1) } else { 0.0 });
        count += 1;
        push[1 + count] = [texel as f32 + far / (near + far).max(f32::MIN_POSITIVE), (near + far) / total];
    }
    let inputs = &[if paired { smooth(source) } else { Binding::Sampled(source, Sampler::NEAREST) }];
    let pass = Pass::new("gaussian", built_in!("effects/gaussian.frag")?, inputs);
    chain.draw(frame, &Pass { push: push.as_flattened(), variant: count as u32, ..pass }, target)
}

/// Each pixel of the result stands for exactly two by two of the source, so an odd side is rounded up.
pub(super) fn half_of(extent: Extent) -> Extent {
    Extent::new(extent.width.div_ceil(2), extent.height.div_ceil(2))
}

/// How much of `half` the picture of size `whole` covers: a little less than all, if a side was rounded up.
pub(super) fn share(whole: Extent, half: Extent) -> [f32; 2] {
    (whole.as_vec2() / (half.as_vec2() * 2.0)).into()
}

pub(super) fn halve(frame: &mut Frame<'_>, chain: &mut Chain, source: &Image) -> Result<Loan> {
    let half = chain.lend_like(frame, source, half_of(source.extent()))?;
    let (inputs, push) = (&[smooth(source)], &source.extent().as_vec2().recip().to_array());
    chain.draw(frame, &Pass { push, ..Pass::new("halve", built_in!("effects/halve.frag")?, inputs) }, &*half)?;
    Ok(half)
}

/// Linear and clamped, whatever the image's own sampler.
pub(super) fn smooth(image: &Image) -> Binding<'_> {
    Binding::Sampled(image, Sampler::LINEAR)
}
