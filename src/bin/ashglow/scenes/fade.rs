//! The plainest feedback: all buffers start white, and each frame is the one before times 0.8, truncated to 8 bits.

use ashglow::gpu::{Clear, Device, Format, Frame, GraphicsPipeline, Image, ImageDesc, PingPong, Target};
use ashglow::window::Key;
use ashglow::{Color, Extent, Result};

use super::interface::{Built, Demo, Outputs, Setup, Tick, shader};

/// At a window's frame rate the whole fade would be one flash, so there each step lasts this many seconds.
const STEP_IN_A_WINDOW: f32 = 0.25;
/// White is black after 22 steps, and a window then starts again.
const STEPS_IN_A_WINDOW: u32 = 24;

struct FadeScene {
    /// Integers, because drivers may round a normalised value either way.
    levels: PingPong,
    /// The same levels, as a window can show them.
    picture: Image,
    pipeline: GraphicsPipeline,
    until_next_step: f32,
    steps: u32,
}

pub fn build(device: &Device, Setup { options, .. }: &Setup) -> Built {
    let extent = options.size.unwrap_or(Extent::new(64, 64));
    let white = |label, format, clear| ImageDesc { clear: Some(clear), ..ImageDesc::new(label, extent, format) };
    let levels = white("fade", Format::Rgba8Uint, Clear::Uint([255; 4]));
    Ok(Box::new(FadeScene {
        levels: PingPong::images(device, &levels, options.buffers.unwrap_or(2))?,
        picture: Image::new(device, &white("picture", Format::Rgba8, Color::WHITE.into()))?,
        pipeline: GraphicsPipeline::fullscreen(device, "fade", &shader!("fade.frag")?)?,
        until_next_step: 0.0,
        steps: 0,
    }))
}

impl Demo for FadeScene {
    fn step(&mut self, frame: &mut Frame<'_>, tick: &Tick<'_>) -> Result<()> {
        if let Some(input) = tick.input {
            if input.pressed(Key::KeyR) || self.steps == STEPS_IN_A_WINDOW {
                self.levels.clear(frame)?;
                self.steps = 0;
            }
            self.until_next_step -= tick.delta;
            if self.until_next_step > 0.0 {
                return Ok(());
            }
            self.until_next_step = STEP_IN_A_WINDOW;
            self.steps += 1;
        }
        let step = self.levels.advance(frame);
        let targets = [step.target().clone(), self.picture.clone()];
        frame.fullscreen_pass(&self.pipeline, Target::new(&targets, None), &[step.previous().nearest()], &[])
    }

    fn outputs(&self) -> Outputs {
        Outputs { colors: vec![self.levels.latest().target().clone()], ..Outputs::default() }.with_history(&self.levels)
    }

    fn shown(&self) -> Image {
        self.picture.clone()
    }

    fn status(&self, _: Option<i32>) -> Option<String> {
        Some("R starts again".into())
    }
}
