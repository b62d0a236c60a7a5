//! Pixel art, enlarged so that every pixel stays a square of one size.

use glam::Vec2;

use super::chain::Pass;
use super::{Chain, Effect};
use crate::gpu::{Binding, Frame, Image, Load, Sampler, built_in};
use crate::{Color, Extent, Rect, Result};

/// Enlarges the source by the greatest whole number that fits the target, and centres it.
///
/// Effects before it in a chain work on the small picture, and those after it on the large one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Upscale {
    /// Fills what the picture leaves free. The default is black.
    pub border: Color,
}

impl Default for Upscale {
    fn default() -> Self {
        Self { border: Color::BLACK }
    }
}

impl Upscale {
    /// Where the picture lands, for mapping a pointer back to it. One that is larger than the target is shrunk to fit.
    pub fn placement(source: Extent, target: Extent) -> Rect {
        let room = room_for(source, target);
        centered(source, if room >= 1.0 { room.floor() } else { room }, target)
    }

    /// Where the picture would land at the greatest scale that fits, whole or not.
    pub(crate) fn fitting(source: Extent, target: Extent) -> Rect {
        centered(source, room_for(source, target), target)
    }
}

fn room_for(source: Extent, target: Extent) -> f64 {
    (target.as_vec2().as_dvec2() / source.as_vec2().as_dvec2()).min_element()
}

fn centered(source: Extent, scale: f64, target: Extent) -> Rect {
    let side = |from: u32, most: u32| ((f64::from(from) * scale).round() as u32).max(1).min(most);
    let (width, height) = (side(source.width, target.width), side(source.height, target.height));
    Rect::new(((target.width - width) / 2) as i32, ((target.height - height) / 2) as i32, width, height)
}

/// Leaves all of `target` but `place` the colour of the `border`.
fn load_around(place: Rect, border: Color, target: &Image) -> Load {
    if place == target.extent().rect() { Load::Discard } else { Load::ClearTo(border.into()) }
}

impl Effect for Upscale {
    fn record(&self, frame: &mut Frame<'_>, chain: &mut Chain, source: &Image, target: &Image) -> Result<()> {
        let place = Self::placement(source.extent(), target.extent());
        let load = load_around(place, self.border, target);
        let inputs = &[source.nearest()];
        let pass = Pass::new("upscale", built_in!("effects/copy.frag")?, inputs);
        chain.draw(frame, &Pass { load, viewport: Some(place), ..pass }, target)
    }

    fn extent(&self, _source: Extent, last: Extent) -> Extent {
        last
    }
}

/// Enlarges the source by any scale, with the sharp-bilinear filter.
#[derive(Clone, Copy)]
pub(crate) struct Enlarge {
    /// Where the source's top left corner lands.
    pub corner: Vec2,
    pub scale: Vec2,
    /// The pixels that show it.
    pub place: Rect,
    pub border: Color,
}

impl Effect for Enlarge {
    fn record(&self, frame: &mut Frame<'_>, chain: &mut Chain, source: &Image, target: &Image) -> Result<()> {
        let load = load_around(self.place, self.border, target);
        let push = [self.corner, self.scale, source.extent().as_vec2().recip()];
        // At a whole scale the nearest texel is the same, and cheaper.
        let sampler = if self.scale.fract() == Vec2::ZERO { Sampler::NEAREST } else { Sampler::LINEAR };
        let inputs = &[Binding::Sampled(source, sampler)];
        let pass = Pass::new("enlarge", built_in!("effects/enlarge.frag")?, inputs);
        chain.draw(frame, &Pass { push: bytemuck::cast_slice(&push), load, viewport: Some(self.place), ..pass }, target)
    }
}
