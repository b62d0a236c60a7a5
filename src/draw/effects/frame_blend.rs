//! A weighted mean of the last few frames.

use super::chain::{Pass, fitted};
use super::history::History;
use super::{Chain, Effect, check_amount};
use crate::Result;
use crate::error::ensure;
use crate::gpu::{Frame, Image, ImageDesc, Resize, built_in};

/// Blends the last few pictures that it was given, for motion blur or to calm flicker.
///
/// Until there are enough, the first picture stands in for the missing ones.
#[derive(Debug)]
pub struct FrameBlend {
    /// One for each frame, from the newest back, up to [`MAX_FRAMES`](Self::MAX_FRAMES). Only their ratios matter.
    pub weights: Vec<f32>,
    history: History,
}

impl FrameBlend {
    /// The most frames: as many textures as every device lets a shader have.
    pub const MAX_FRAMES: usize = 16;

    /// A blend with these weights, from the newest frame back.
    pub fn new(weights: impl Into<Vec<f32>>) -> Self {
        Self { weights: weights.into(), history: History::default() }
    }

    /// Forgets the past, as at a cut to another scene.
    pub fn clear(&self, frame: &Frame<'_>) {
        self.history.forget(frame);
    }
}

impl Effect for FrameBlend {
    fn record(&self, frame: &mut Frame<'_>, chain: &mut Chain, source: &Image, target: &Image) -> Result<()> {
        let count = self.weights.len();
        let most = Self::MAX_FRAMES;
        let total = self.weights.iter().sum::<f32>();
        ensure!((1..=most).contains(&count), Value, "FrameBlend has {count} weights; give it 1 to {most}");
        self.weights.iter().try_for_each(|&weight| check_amount("a weight of FrameBlend", weight))?;
        ensure!(total.is_normal(), Value, "FrameBlend's weights add up to {total}; make one of them more than 0");

        let desc = ImageDesc::new("frame blend", source.extent(), source.format());
        let desc = ImageDesc { linear_light: source.is_linear_light(), ..desc };
        frame.scope("frame blend", |frame| {
            self.history.step(frame, &desc, count.max(2) as u32, Resize::Scale, |frame, ring, new| {
                let step = ring.latest();
                if new { ring.seed(frame, source) } else { frame.copy_image(source, step.target(), None) }?;
                let mut inputs = [fitted(step.target(), target); Self::MAX_FRAMES];
                let mut push = [0.0; Self::MAX_FRAMES];
                for (age, weight) in self.weights.iter().enumerate() {
                    inputs[age] = fitted(step.past(age as u32)?, target);
                    push[age] = weight / total;
                }
                let pass = Pass::new("blend", built_in!("effects/frame_blend.frag")?, &inputs);
                chain.draw(frame, &Pass { push: &push, variant: count as u32, ..pass }, target)
            })
        })
    }
}
