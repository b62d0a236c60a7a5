//! Rain on a pool. The wave equation needs the heights of the last two steps, so it takes a true triple buffer.

use ashglow::glam::{Vec2, Vec3, vec2, vec3};
use ashglow::gpu::{
    Binding, ComputeDesc, ComputePipeline, ComputePipelineDesc, Device, Dispatch, Format, Frame, GraphicsPipeline,
    Image, ImageDesc, PingPong, Sampler, Use, Wrap,
};
use ashglow::window::Button;
use ashglow::{Bitmap, Color, Error, Extent, Result};

use super::interface::{Built, Demo, Outputs, Setup, Tick, shader};
use super::screen::{DEFAULT_SIZE, Screen, cells, resize_image};

/// The pixels to a side of one cell of water.
const CELL: u32 = 3;
/// The water takes steps of a fixed length, whatever the frame rate.
const STEPS_A_SECOND: f64 = 120.0;
/// How many drops fall in a second.
const RAIN: f32 = 3.0;
const WORKGROUP: u32 = 8;

struct Ripples {
    heights: PingPong,
    /// The slope and the curvature of the water, in a format that every device can filter.
    surface: Image,
    floor: Image,
    /// Whether the floor is the user's image, which is shown once rather than repeated.
    covers: bool,
    steps: u64,
    rng: fastrand::Rng,
    wave: ComputePipeline,
    slopes: GraphicsPipeline,
    pool: GraphicsPipeline,
    screen: Screen,
}

pub fn build(device: &Device, Setup { options, image }: &Setup) -> Built {
    let extent = options.size.unwrap_or(DEFAULT_SIZE);
    let depth = options.buffers.unwrap_or(3);
    if depth < 3 {
        let why = "ripples reads the last two frames while it writes a third";
        return Err(Error::Limit(format!("--buffers {depth}: {why}; give it 3 or more")));
    }
    let mut rng = fastrand::Rng::with_seed(options.seed);
    Ok(Box::new(Ripples {
        heights: PingPong::new(device, "heights", cells(extent, CELL), Format::R32Float, depth)?,
        surface: Image::new(device, &ImageDesc::new("surface", cells(extent, CELL), Format::Rgba16Float))?,
        floor: Image::from_bitmap(device, "floor", &image.clone().unwrap_or_else(|| mosaic(&mut rng)))?,
        covers: image.is_some(),
        steps: 0,
        rng,
        wave: ComputePipeline::new(device, &ComputePipelineDesc::new("wave", &shader!("ripples.comp")?))?,
        slopes: GraphicsPipeline::fullscreen(device, "surface", &shader!("ripples_surface.frag")?)?,
        pool: GraphicsPipeline::fullscreen(device, "pool", &shader!("ripples_pool.frag")?)?,
        screen: Screen::new(device, extent)?,
    }))
}

/// Glass tiles in sea colours, and a few in gold.
fn mosaic(rng: &mut fastrand::Rng) -> Bitmap {
    const TILE: u32 = 32;
    const ACROSS: u32 = 16;
    let mut glaze = |_| match rng.f32() {
        ..0.012 => vec3(0.72, 0.70, 0.46),
        _ => vec3(0.05, 0.42, 0.60).lerp(vec3(0.12, 0.56, 0.66), rng.f32()),
    };
    let tiles: Vec<Vec3> = (0..ACROSS * ACROSS).map(&mut glaze).collect();
    Bitmap::from_fn(Extent::new(TILE * ACROSS, TILE * ACROSS), |x, y| {
        let within = vec2((x % TILE) as f32, (y % TILE) as f32) + 0.5 - TILE as f32 / 2.0;
        let inside = 4.0 - (within.abs() - 11.0).max(Vec2::ZERO).length();
        let tile = tiles[(y / TILE * ACROSS + x / TILE) as usize] * (1.0 - 0.004 * within.element_sum());
        let [r, g, b] = vec3(0.04, 0.34, 0.48).lerp(tile, (inside * 0.7 + 0.4).clamp(0.0, 1.0)).into();
        Color::rgb(r, g, b).to_bytes()
    })
}

impl Ripples {
    /// What falls on the water in this step: where, in cells, how wide and how hard.
    fn drop(&mut self, tick: &Tick<'_>) -> [f32; 4] {
        let finger = tick.input.filter(|input| input.hovering && input.down(Button::Left));
        let anywhere = vec2(self.rng.f32(), self.rng.f32()) * self.heights.extent().as_vec2();
        let (place, radius, force) = match finger {
            _ if self.steps == 0 => (self.heights.extent().as_vec2() / 2.0, 3.5, 1.2),
            _ if self.rng.f32() < RAIN / STEPS_A_SECOND as f32 => (anywhere, 2.2 + self.rng.f32(), 0.9),
            Some(input) => (input.cursor / CELL as f32, 3.5, 0.2 * (self.steps as f32 * 0.25).sin()),
            None => (anywhere, 1.0, 0.0),
        };
        [place.x, place.y, radius, force]
    }
}

impl Demo for Ripples {
    fn step(&mut self, frame: &mut Frame<'_>, tick: &Tick<'_>) -> Result<()> {
        let groups = cells(self.heights.extent(), WORKGROUP);
        frame.scope("waves", |frame| {
            while self.steps < (tick.time * STEPS_A_SECOND).round() as u64 {
                let step = self.heights.advance(frame);
                let drop = self.drop(tick);
                let [next, now, before] = [step.target(), step.past(1)?, step.past(2)?];
                let uses = &[Use::overwrite(next), Use::read(now), Use::read(before)];
                let bindings = &[next.storage(), now.storage(), before.storage()];
                let push = bytemuck::bytes_of(&drop);
                let dispatch = Dispatch { bindings, push, ..Dispatch::groups(groups.width, groups.height, 1) };
                frame.compute(&ComputeDesc { name: "wave", uses }, |pass| pass.dispatch(&self.wave, &dispatch))?;
                self.steps += 1;
            }
            Ok(())
        })?;
        frame.fullscreen_pass(&self.slopes, &self.surface, &[self.heights.latest().target().nearest()], &[])?;

        let size = self.screen.extent().as_vec2();
        let floor = self.floor.extent().as_vec2();
        let (zoom, wrap) = if self.covers { ((size / floor).max_element(), Wrap::Mirror) } else { (1.0, Wrap::Repeat) };
        let push = [size, (self.surface.extent().as_vec2() * CELL as f32).recip(), (floor * zoom).recip()];
        let bindings = &[self.surface.linear(), Binding::Sampled(&self.floor, Sampler { wrap, ..Sampler::LINEAR })];
        frame.fullscreen_pass(&self.pool, &self.screen.picture, bindings, bytemuck::bytes_of(&push))
    }

    fn outputs(&self) -> Outputs {
        self.screen.outputs(&[&self.surface]).with_history(&self.heights)
    }

    fn levels(&self) -> [f32; 2] {
        [-0.3, 0.3]
    }

    fn resize(&mut self, frame: &mut Frame<'_>, extent: Extent) -> Result<()> {
        self.heights.resize(frame, cells(extent, CELL))?;
        resize_image(&mut self.surface, cells(extent, CELL))?;
        self.screen.resize(extent)
    }

    fn status(&self, _: Option<i32>) -> Option<String> {
        Some("the mouse stirs the water".into())
    }
}
