//! Pixel art, enlarged so that every pixel stays a square of one size.

use super::chain::Pass;
use super::{Chain, Effect};
use crate::gpu::{Frame, Image, Load, built_in};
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
        let room = (target.as_vec2().as_dvec2() / source.as_vec2().as_dvec2()).min_element();
        let scale = if room >= 1.0 { room.floor() } else { room };
        let side = |from: u32, most: u32| ((f64::from(from) * scale).round() as u32).max(1).min(most);
        let (width, height) = (side(source.width, target.width), side(source.height, target.height));
        Rect::new(((target.width - width) / 2) as i32, ((target.height - height) / 2) as i32, width, height)
    }
}

impl Effect for Upscale {
    fn record(&self, frame: &mut Frame<'_>, chain: &mut Chain, source: &Image, target: &Image) -> Result<()> {
        let place = Self::placement(source.extent(), target.extent());
        let load = if place == target.extent().rect() { Load::Discard } else { Load::ClearTo(self.border.into()) };
        let inputs = &[source.nearest()];
        let pass = Pass::new("upscale", built_in!("effects/copy.frag")?, inputs);
        chain.draw(frame, &Pass { load, viewport: Some(place), ..pass }, target)
    }

    fn extent(&self, _source: Extent, last: Extent) -> Extent {
        last
    }
}
