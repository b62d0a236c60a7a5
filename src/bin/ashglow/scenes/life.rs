//! Conway's Life on a torus, one generation a frame.

use ashglow::glam::Vec2;
use ashglow::gpu::{Device, Format, Frame, GraphicsPipeline, Image, ImageDesc, PingPong};
use ashglow::window::{Button, Key};
use ashglow::{Bitmap, Extent, Result};

use super::interface::{Built, Demo, Outputs, Setup, Tick, shader};
use super::screen::{DEFAULT_SIZE, Screen, cells};
use crate::memory::try_vec;

/// The pixels to a side of a cell, unless an image or a size says how many cells there are.
const DEFAULT_CELL: u32 = 4;
/// The share of a random start that is alive.
const DENSITY: f32 = 0.3;

struct Life {
    /// Red is whether a cell lives, and green how lately it did.
    world: PingPong,
    /// The start, while it waits to be copied in.
    pending: Option<Image>,
    image: Option<Bitmap>,
    rng: fastrand::Rng,
    cell: u32,
    /// Where the pointer was on the last frame, if it was drawing.
    stroke: Option<Vec2>,
    generation: u64,
    rule: GraphicsPipeline,
    view: GraphicsPipeline,
    screen: Screen,
}

pub fn build(device: &Device, setup @ Setup { options, image }: &Setup) -> Built {
    let extent = setup.size_or(DEFAULT_SIZE);
    let cell = if image.is_some() || options.size.is_some() { 1 } else { DEFAULT_CELL };
    let mut life = Life {
        world: PingPong::new(device, "life", cells(extent, cell), Format::Rg8, options.buffers.unwrap_or(2))?,
        pending: None,
        image: image.clone(),
        rng: fastrand::Rng::with_seed(options.seed),
        cell,
        stroke: None,
        generation: 0,
        rule: GraphicsPipeline::fullscreen(device, "generation", &shader!("life.frag")?)?,
        view: GraphicsPipeline::fullscreen(device, "cells", &shader!("life_view.frag")?)?,
        screen: Screen::new(device, extent)?,
    };
    life.restart(device)?;
    Ok(Box::new(life))
}

impl Life {
    /// The bright pixels of the image, in the middle of the world, or else a random start.
    fn restart(&mut self, device: &Device) -> Result<()> {
        let extent = self.world.extent();
        let mut alive = |x: u32, y: u32| match &self.image {
            None => self.rng.f32() < DENSITY,
            Some(image) => {
                let x = (x + image.extent().width / 2).wrapping_sub(extent.width / 2);
                let y = (y + image.extent().height / 2).wrapping_sub(extent.height / 2);
                image.get(x, y).is_some_and(|[r, g, b, a]| u32::from(r.max(g).max(b)) * u32::from(a) > 255 * 255 / 2)
            }
        };
        let places = (0..extent.height).flat_map(|y| (0..extent.width).map(move |x| (x, y)));
        let mut start: Vec<[u8; 2]> = try_vec(extent.area() as usize, "cells")?;
        start.extend(places.map(|(x, y)| [255 * u8::from(alive(x, y)); 2]));
        self.pending = Some(Image::with_data(device, &ImageDesc::new("start", extent, Format::Rg8), &start)?);
        self.generation = 0;
        Ok(())
    }

    /// The two ends of the pointer's stroke in cells, its radius, and what it paints.
    fn brush(&mut self, tick: &Tick<'_>) -> [f32; 6] {
        let held = tick.input.filter(|input| input.hovering && (input.down(Button::Left) || input.down(Button::Right)));
        let now = held.map(|input| input.cursor / self.cell as f32);
        let before = std::mem::replace(&mut self.stroke, now);
        let Some((input, to)) = held.zip(now) else { return [0.0; 6] };
        let from = before.unwrap_or(to);
        let (radius, alive) = if input.down(Button::Left) { (1.5, 1.0) } else { (8.0, 0.0) };
        [from.x, from.y, to.x, to.y, radius, alive]
    }
}

impl Demo for Life {
    fn step(&mut self, frame: &mut Frame<'_>, tick: &Tick<'_>) -> Result<()> {
        if tick.pressed(Key::KeyR) {
            self.restart(frame.device())?;
        }
        if let Some(start) = self.pending.take() {
            self.world.seed(frame, &start)?;
        }
        if tick.pressed(Key::KeyC) {
            self.world.clear(frame)?;
        }
        let step = self.world.advance(frame);
        let brush = self.brush(tick);
        frame.fullscreen_pass(&self.rule, step.target(), &[step.previous().nearest()], bytemuck::bytes_of(&brush))?;
        self.generation += 1;
        // In a window the dead glow on for a moment, or every blinker would strobe.
        let push = [self.cell as f32, tick.input.is_some().into()];
        frame.fullscreen_pass(&self.view, &self.screen.picture, &[step.target().nearest()], bytemuck::bytes_of(&push))
    }

    fn outputs(&self) -> Outputs {
        self.screen.outputs(&[]).with_history(&self.world)
    }

    fn resize(&mut self, frame: &mut Frame<'_>, extent: Extent) -> Result<()> {
        // An image is a world of its own size.
        if self.image.is_some() || extent == self.screen.extent() {
            return Ok(());
        }
        self.world.resize(frame, cells(extent, self.cell))?;
        if self.pending.is_some() {
            self.restart(frame.device())?;
        }
        self.screen.resize(extent)
    }

    fn status(&self, _: Option<i32>) -> Option<String> {
        Some(format!("generation {}; the mouse draws, C clears, R starts again", self.generation))
    }
}
