//! Pictures that linger.
//!
//! The history is 32-bit floats. In 8 bits, a value times 0.975 rounds back to itself at 20 and stays for ever; half
//! floats stick in the same way once a frame takes off less than a 2,000th, as a slow fade does at a high frame rate.

use super::chain::{Pass, fitted};
use super::history::History;
use super::{Chain, Effect, check_amount};
use crate::Result;
use crate::gpu::{Format, Frame, Image, ImageDesc, Resize, Target, built_in};

/// A quarter of a level of 8 bits: it rounds to nothing.
const CUT_OFF: f32 = 1.0 / 1024.0;
/// The slope of the sRGB curve at black.
const ENCODED_PER_LINEAR: f32 = 12.92;
/// The variant of shaders/effects/decay.frag that follows those of [`TrailMode`].
const FADE_VARIANT: u32 = 2;

/// How [`Trails`] join the new picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TrailMode {
    /// The brighter of the two shows. For bright things on a dark or a transparent background.
    #[default]
    Lighten,
    /// Trails show where the new picture is transparent. For anything on a transparent background.
    Behind,
}

/// Shows each picture at full strength, with what moved trailing behind it.
///
/// Trails end at true zero, last as long at any frame rate, and are stretched when the target's size changes.
#[derive(Debug)]
pub struct Trails {
    /// The seconds in which a trail loses half of its strength. It is gone after ten of these.
    pub half_life: f32,
    /// How trails join the new picture.
    pub mode: TrailMode,
    history: History,
}

impl Trails {
    /// Trails with this half-life in seconds, and no past yet.
    pub fn new(half_life: f32) -> Self {
        Self { half_life, mode: TrailMode::default(), history: History::default() }
    }

    /// The effect for a frame that comes `delta` seconds after the one before.
    pub fn after(&self, delta: f32) -> impl Effect + '_ {
        Decay { name: "trails", variant: self.mode as u32, half_life: self.half_life, delta, history: &self.history }
    }

    /// Forgets the past, as at a cut to another scene.
    pub fn clear(&self, frame: &Frame<'_>) {
        self.history.forget(frame);
    }
}

/// Fades from what was shown to each new picture, like a slow display. Feed it black, and it fades out.
///
/// It arrives at the new picture exactly, and takes as long at any frame rate. The first picture shows at once.
#[derive(Debug)]
pub struct Fade {
    /// The seconds in which it goes half of the way. It has arrived after ten of these.
    pub half_life: f32,
    history: History,
}

impl Fade {
    /// A fade with this half-life in seconds, and no past yet.
    pub fn new(half_life: f32) -> Self {
        Self { half_life, history: History::default() }
    }

    /// The effect for a frame that comes `delta` seconds after the one before.
    pub fn after(&self, delta: f32) -> impl Effect + '_ {
        Decay { name: "fade", variant: FADE_VARIANT, half_life: self.half_life, delta, history: &self.history }
    }

    /// Forgets the past, so that the next picture shows at once.
    pub fn clear(&self, frame: &Frame<'_>) {
        self.history.forget(frame);
    }
}

struct Decay<'a> {
    name: &'a str,
    variant: u32,
    half_life: f32,
    delta: f32,
    history: &'a History,
}

impl Effect for Decay<'_> {
    fn record(&self, frame: &mut Frame<'_>, chain: &mut Chain, source: &Image, target: &Image) -> Result<()> {
        check_amount("half_life", self.half_life)?;
        check_amount("the time since the last frame", self.delta)?;
        let linear_light = source.is_linear_light();
        let desc = ImageDesc { linear_light, ..ImageDesc::new(self.name, target.extent(), Format::Rgba32Float) };
        self.history.step(frame, &desc, 2, Resize::Scale, |frame, ring, new| {
            let keep = if new || self.half_life == 0.0 { 0.0 } else { (-self.delta / self.half_life).exp2() };
            let push = &[keep, if linear_light { CUT_OFF / ENCODED_PER_LINEAR } else { CUT_OFF }];
            let step = ring.latest();
            let inputs = &[fitted(source, target), step.previous().nearest()];
            let pass =
                Pass { push, variant: self.variant, ..Pass::new(self.name, built_in!("effects/decay.frag")?, inputs) };
            chain.draw(frame, &pass, Target::new(&[target.clone(), step.target().clone()], None))
        })
    }
}
