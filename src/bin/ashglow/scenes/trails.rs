//! Moving lights. Each frame blends all the past images, each nudged another way, so more buffers smooth the trail.

use std::f32::consts::TAU;

use ashglow::draw::effects::Bloom;
use ashglow::glam::{Vec2, vec2};
use ashglow::gpu::{Binding, Device, Frame, GraphicsPipeline, GraphicsPipelineDesc, PingPong, Resize, Shader};
use ashglow::window::Key;
use ashglow::{Extent, Result};
use bytemuck::{Pod, Zeroable};

use super::interface::{Built, Demo, Outputs, Setup, Tick, shader};
use super::screen::{DEFAULT_SIZE, Screen, hdr};
use crate::options::MOST_BUFFERS;

const LIGHTS: usize = 7;
/// In seconds.
const HALF_LIFE: f32 = 0.52;
/// Turning by this on each frame favours no direction.
const GOLDEN_ANGLE: f32 = 2.399_963;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Push {
    /// From the middle, in heights of the picture.
    lights: [Vec2; LIGHTS],
    size: Vec2,
    nudge: Vec2,
    /// The turn from one past image's nudge to the next one's.
    turn: Vec2,
    keep: f32,
    delta: f32,
}

struct TrailsScene {
    ring: PingPong,
    pipeline: GraphicsPipeline,
    angle: f32,
    screen: Screen,
}

pub fn build(device: &Device, Setup { options, .. }: &Setup) -> Built {
    let extent = options.size.unwrap_or(DEFAULT_SIZE);
    let depth = options.buffers.unwrap_or(3);
    Ok(Box::new(TrailsScene {
        ring: PingPong::images(device, &hdr("trails", extent), depth)?,
        pipeline: pipeline(device, depth)?,
        angle: 0.0,
        screen: Screen::new(device, extent)?,
    }))
}

fn pipeline(device: &Device, depth: u32) -> Result<GraphicsPipeline> {
    let vertex = Shader::fullscreen()?;
    let fragment = shader!("trails.frag")?;
    let desc = GraphicsPipelineDesc::new("trails", &vertex, &fragment);
    GraphicsPipeline::new(device, &GraphicsPipelineDesc { constants: &[depth - 1], ..desc })
}

/// The lights run round a flower, whose petals slowly open and close. Any faster, and they would leave beads at 30 fps.
fn light(index: usize, time: f64) -> Vec2 {
    let around = |speed: f64, phase: f32| Vec2::from_angle((time * speed % std::f64::consts::TAU) as f32 + phase);
    let phase = TAU * index as f32 / LIGHTS as f32;
    let open = 0.16 + 0.04 * around(0.23, 0.0).y;
    (around(0.45, phase) * (0.42 - open) + around(-1.55, phase) * open) * vec2(1.55, 1.0)
}

impl Demo for TrailsScene {
    fn step(&mut self, frame: &mut Frame<'_>, tick: &Tick<'_>) -> Result<()> {
        let next = if self.ring.depth() < 4 { self.ring.depth() + 1 } else { 2 };
        let keys = [(Key::Digit2, 2), (Key::Digit3, 3), (Key::Digit4, 4), (Key::KeyB, next)];
        if let Some((_, depth)) = keys.into_iter().find(|&(key, _)| tick.pressed(key)) {
            self.pipeline = pipeline(frame.device(), depth)?;
            self.ring.set_depth(frame, depth)?;
        }
        self.angle = (self.angle + GOLDEN_ANGLE) % TAU;
        let step = self.ring.advance(frame);
        let count = self.ring.depth() - 1;
        let push = Push {
            lights: std::array::from_fn(|index| light(index, tick.time)),
            size: self.ring.extent().as_vec2(),
            // The nudges add up to nothing, so a single past image gets none.
            nudge: Vec2::from_angle(self.angle) * (0.002 * (count - 1) as f32).min(0.009),
            turn: Vec2::from_angle(TAU / count as f32),
            keep: (-tick.delta / HALF_LIFE).exp2(),
            delta: tick.delta,
        };
        let mut past = [step.previous().linear(); MOST_BUFFERS as usize - 1];
        for age in 2..=count {
            past[age as usize - 1] = step.past(age)?.linear();
        }
        frame.fullscreen_pass(&self.pipeline, step.target(), &[Binding::Array(&past)], bytemuck::bytes_of(&push))?;
        self.screen.show(frame, &Bloom { threshold: 0.0, strength: 0.45, ..Bloom::default() }, step.target())
    }

    fn outputs(&self) -> Outputs {
        self.screen.outputs(&[]).with_history(&self.ring)
    }

    fn resize(&mut self, frame: &mut Frame<'_>, extent: Extent) -> Result<()> {
        self.ring.resize_with(frame, extent, Resize::Scale)?;
        self.screen.resize(extent)
    }

    fn status(&self, _: Option<i32>) -> Option<String> {
        Some(format!("blending {} buffers; B, or 2, 3 and 4, compares", self.ring.depth()))
    }
}

#[cfg(test)]
mod tests {
    use std::mem::offset_of;

    use super::*;

    #[test]
    fn the_push_constants_lie_as_the_shader_has_them() -> Result<()> {
        let shader = shader!("trails.frag")?;
        let (bytes, fields) = shader.push_constants();
        let got: Vec<_> = fields.iter().map(|field| (&*field.name, field.offset as usize)).collect();
        let wanted = [
            ("size", offset_of!(Push, size)),
            ("nudge", offset_of!(Push, nudge)),
            ("turn", offset_of!(Push, turn)),
            ("keep", offset_of!(Push, keep)),
            ("delta", offset_of!(Push, delta)),
        ];
        assert_eq!((bytes as usize, &got[..]), (size_of::<Push>(), &wanted[..]));
        Ok(())
    }
}
