//! An eclipse over water, drawn with hard edges in light far brighter than white. All of its glow is the bloom's.

use ashglow::draw::effects::{Bloom, ToneMap};
use ashglow::gpu::{Device, Frame, GraphicsPipeline, Image};
use ashglow::window::Key;
use ashglow::{Extent, Result};

use super::interface::{Built, Demo, Outputs, Setup, Tick, shader};
use super::screen::{DEFAULT_SIZE, Screen, hdr, resize_image};

const TONE_MAPS: [ToneMap; 4] = [ToneMap::Soft, ToneMap::Filmic, ToneMap::Reinhard, ToneMap::None];
/// Everything in the scene repeats after this many seconds, so that its clock never loses precision.
const PERIOD: f64 = 100.0 * std::f64::consts::TAU;

struct Eclipse {
    /// Absent if `--image` stands in for what it draws.
    pipeline: Option<GraphicsPipeline>,
    light: Image,
    glows: bool,
    tone_map: usize,
    screen: Screen,
}

pub fn build(device: &Device, setup: &Setup) -> Built {
    let extent = setup.size_or(DEFAULT_SIZE);
    let (pipeline, light) = match &setup.image {
        Some(image) => (None, Image::from_bitmap(device, "light", image)?),
        None => (
            Some(GraphicsPipeline::fullscreen(device, "eclipse", &shader!("eclipse.frag")?)?),
            Image::new(device, &hdr("light", extent))?,
        ),
    };
    Ok(Box::new(Eclipse { pipeline, light, glows: true, tone_map: 0, screen: Screen::new(device, extent)? }))
}

impl Demo for Eclipse {
    fn step(&mut self, frame: &mut Frame<'_>, tick: &Tick<'_>) -> Result<()> {
        self.glows ^= tick.pressed(Key::KeyB);
        self.tone_map = (self.tone_map + usize::from(tick.pressed(Key::KeyT))) % TONE_MAPS.len();
        let size = self.light.extent().as_vec2();
        if let Some(pipeline) = &self.pipeline {
            let push = [size.x, size.y, (tick.time % PERIOD) as f32];
            frame.fullscreen_pass(pipeline, &self.light, &[], bytemuck::bytes_of(&push))?;
        }
        let strength = if self.glows { Bloom::default().strength } else { 0.0 };
        let bloom = Bloom { strength, radius: 0.6 * size.y, tone_map: TONE_MAPS[self.tone_map], ..Bloom::default() };
        self.screen.show(frame, &bloom, &self.light)
    }

    fn outputs(&self) -> Outputs {
        self.screen.outputs(&[&self.light])
    }

    fn resize(&mut self, _: &mut Frame<'_>, extent: Extent) -> Result<()> {
        if self.pipeline.is_some() {
            resize_image(&mut self.light, extent)?;
            self.screen.resize(extent)?;
        }
        Ok(())
    }

    fn status(&self, _: Option<i32>) -> Option<String> {
        Some(format!("B: bloom {} | T: tone map {:?}", if self.glows { "on" } else { "off" }, TONE_MAPS[self.tone_map]))
    }
}
