//! Pictures of half the size, as blur and bloom use them.
//!
//! A texel of the half stands for exactly two by two pixels of the whole, so that no light is gained or lost as it
//! moves. The two have the same middle, so that a mirrored picture gives a mirrored result. The half may therefore reach
//! past the whole's edges, and along an odd side its texels lie on the pixels' centres, not between them.

use glam::{BVec2, Vec2};

use super::chain::{Chain, Pass};
use super::pool::Loan;
use crate::gpu::{Binding, Frame, Image, Sampler, built_in};
use crate::{Extent, Result};

/// Halves `source` into an image of size `extent`, which is about half of its own.
///
/// The weights are 1:3:3:1 along an even side and 1:2:1 along an odd one, so that a moving point does not shimmer.
pub(super) fn halve(frame: &mut Frame<'_>, chain: &mut Chain, source: &Image, extent: Extent) -> Result<Loan> {
    let size = source.extent().as_vec2();
    let origin = size / 2.0 - extent.as_vec2();
    let tap_offset = Vec2::select(odd_sides(source.extent()), Vec2::splat(0.5), Vec2::splat(0.75));
    let push = [size.recip(), origin, tap_offset];

    let half = chain.lend_like(frame, source, extent)?;
    let inputs = [bilinear(source)];
    let pass = Pass::new("halve", built_in!("effects/halve.frag")?, &inputs);
    chain.draw(frame, &Pass { push: bytemuck::cast_slice(&push), ..pass }, &*half)?;
    Ok(half)
}

/// The variance that [`halve`] adds along each axis, in square pixels of the whole.
pub(super) fn halving_variance(whole: Extent) -> Vec2 {
    Vec2::select(odd_sides(whole), Vec2::splat(0.5), Vec2::splat(0.75))
}

/// How much of `half`, about its middle, the picture of size `whole` covers.
pub(super) fn covered(whole: Extent, half: Extent) -> Vec2 {
    whole.as_vec2() / (half.as_vec2() * 2.0)
}

pub(super) fn odd_sides(extent: Extent) -> BVec2 {
    BVec2::new(extent.width % 2 == 1, extent.height % 2 == 1)
}

/// Linear and clamped, whatever the image's own sampler.
pub(super) fn bilinear(image: &Image) -> Binding<'_> {
    Binding::Sampled(image, Sampler::LINEAR)
}
