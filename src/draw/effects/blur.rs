//! Gaussian blur whose cost does not grow with its radius.
//!
//! A wide blur leaves no fine detail, so it needs few pixels. The picture is halved until the blur is one or two pixels
//! wide, blurred there, and doubled again. Halving and doubling blur too; variances add, so the Gaussian in the middle
//! is narrowed by exactly their share.

use glam::Vec2;

use super::chain::{Chain, Effect, Pass};
use super::check_amount;
use super::pyramid::{bilinear, covered, halve, halving_variance, odd_sides};
use crate::gpu::{Binding, Frame, Image, Sampler, built_in};
use crate::{Extent, Result};

/// The standard deviations in a radius.
const DEVIATIONS: f32 = 3.0;
/// The least variance, in square pixels, for which a picture is halved. Below it, the half's grid would show.
const LEAST_HALVED_VARIANCE: f32 = 4.34;
/// The same for a picture with an odd side, whose weights hide the grid less well.
const LEAST_HALVED_ODD_VARIANCE: f32 = 5.44;
/// Below this variance, one linear sample is too coarse to double an odd side.
const LEAST_PLAIN_ODD_VARIANCE: f32 = 11.0;
/// The most texels on each side of the middle one: three deviations of a picture that is not halved.
const MOST_REACH: usize = 7;
/// A deviation of so many times the picture's longer side leaves it flat, and a greater one changes nothing.
const FLAT_DEVIATION: f32 = 4.0;

/// A Gaussian blur. Pixels past the edge repeat the edge.
#[derive(Clone, Copy, Debug, PartialEq)]
#[doc(alias = "Gaussian")]
pub struct Blur {
    /// How far a pixel spreads, in pixels of the source: three standard deviations. Any radius from 0 up will do.
    pub radius: f32,
}

impl Effect for Blur {
    fn record(&self, frame: &mut Frame<'_>, chain: &mut Chain, source: &Image, target: &Image) -> Result<()> {
        check_amount("Blur::radius", self.radius)?;
        let sigma = (self.radius / DEVIATIONS).min(source.extent().as_vec2().max_element() * FLAT_DEVIATION);
        frame.scope("blur", |frame| blur(frame, chain, source, target, Vec2::splat(sigma * sigma)))
    }

    fn reach(&self) -> Option<f32> {
        Some(self.radius)
    }
}

/// `variance` is that along each axis, in square pixels of `source`.
fn blur(frame: &mut Frame<'_>, chain: &mut Chain, source: &Image, target: &Image, variance: Vec2) -> Result<()> {
    let whole = source.extent();
    let least_halved = if odd_sides(whole).any() { LEAST_HALVED_ODD_VARIANCE } else { LEAST_HALVED_VARIANCE };
    if variance.min_element() < least_halved {
        let across = chain.lend_like(frame, source, whole)?;
        gaussian(frame, chain, source, &across, variance.x.sqrt(), Vec2::X)?;
        return gaussian(frame, chain, &across, target, variance.y.sqrt(), Vec2::Y);
    }
    // Along an odd side, every other pixel lies on a texel of the half, and one sample would leave it sharper than its
    // neighbours. Two samples, half a pixel to each side, blur all alike.
    let is_narrow = variance.min_element() < LEAST_PLAIN_ODD_VARIANCE;
    let tap_offset = if is_narrow { Vec2::from(odd_sides(whole)) * 0.5 } else { Vec2::ZERO };
    let doubling_variance = halving_variance(whole) + 2.0 * tap_offset * tap_offset;
    let left_for_half = (variance - halving_variance(whole) - doubling_variance) / 4.0;

    let half = halve(frame, chain, source, Extent::new(padded_half(whole.width), padded_half(whole.height)))?;
    let blurred = chain.lend_like(frame, source, half.extent())?;
    blur(frame, chain, &half, &blurred, left_for_half)?;

    let push = [covered(whole, half.extent()), tap_offset / (2.0 * half.extent().as_vec2())];
    let variant = u32::from(tap_offset != Vec2::ZERO);
    let inputs = [bilinear(&blurred)];
    let pass = Pass::new("double", built_in!("effects/double.frag")?, &inputs);
    chain.draw(frame, &Pass { push: bytemuck::cast_slice(&push), variant, ..pass }, target)
}

/// Half of a side, and a margin whose texels hold the picture's very edge, so that it is the edge which repeats and not
/// a mean of the pixels near it. The result is even, so only the first picture can have an odd side.
fn padded_half(side: u32) -> u32 {
    (side / 2 + 2).next_multiple_of(2)
}

fn gaussian(
    frame: &mut Frame<'_>,
    chain: &mut Chain,
    source: &Image,
    target: &Image,
    sigma: f32,
    axis: Vec2,
) -> Result<()> {
    let reach = ((sigma * DEVIATIONS).ceil() as usize).min(MOST_REACH);
    let weight = |texel: usize| if texel > reach { 0.0 } else { (-0.5 * (texel as f32 / sigma).powi(2)).exp() };
    let total = 1.0 + 2.0 * (1..=reach).map(weight).sum::<f32>();
    // One linear sample between two texels weighs both. Stretching needs linear samples in any case.
    let paired = frame.device().quirks().cheap_linear_filter || source.extent() != target.extent();

    let mut push = [Vec2::ZERO; MOST_REACH + 2];
    let [stride, middle, samples @ ..] = &mut push;
    *stride = axis / source.extent().as_vec2();
    *middle = Vec2::new(0.0, 1.0 / total);
    let texels = (1..=reach).step_by(if paired { 2 } else { 1 });
    let variant = texels.clone().count() as u32;
    for (sample, texel) in samples.iter_mut().zip(texels) {
        let near = weight(texel);
        let far = if paired { weight(texel + 1) } else { 0.0 };
        let distance = texel as f32 + far / (near + far).max(f32::MIN_POSITIVE);
        *sample = Vec2::new(distance, (near + far) / total);
    }

    let inputs = [if paired { bilinear(source) } else { Binding::Sampled(source, Sampler::NEAREST) }];
    let pass = Pass::new("gaussian", built_in!("effects/gaussian.frag")?, &inputs);
    chain.draw(frame, &Pass { push: bytemuck::cast_slice(&push), variant, ..pass }, target)
}
