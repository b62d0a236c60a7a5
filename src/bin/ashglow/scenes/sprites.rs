//! Moving sprites, drawn into colour, ids and depth-stencil, and fed through a ping-pong trail.

use std::f32::consts::TAU;

use ashglow::draw::{Canvas, CanvasDesc, Painter, Scene, Sprite, Texture, TextureDesc};
use ashglow::glam::{Vec2, vec2};
use ashglow::gpu::{Device, Draw, Format, Frame, GraphicsPipeline, Load, PassDesc, PingPong, Resize, Use};
use ashglow::{Color, Extent, Result};

use super::{Demo, Outputs, Setup, Tick, art, shader};

const DEFAULT_COUNT: u32 = 2000;
const LAYERS: u32 = 3;
/// The last few sprites circle one another, and the depth test orders them.
const RING: u32 = 8;
/// The share of a trail that is left after a second.
const TRAIL_KEEP: f32 = 1e-5;
/// The longer side of a sprite at scale 1.
const SIDE: f32 = 32.0;

struct Mover {
    /// In shares of the canvas, so that a resize loses nobody.
    position: Vec2,
    /// In pixels a second.
    velocity: Vec2,
    spin: f32,
    texture: u8,
}

struct Sprites {
    painter: Painter,
    /// Each with the scale that makes its longer side `SIDE`.
    textures: Vec<(Texture, f32)>,
    movers: Vec<Mover>,
    ring: u32,
    scene: Scene,
    canvas: Canvas,
    trail: PingPong,
    fade: GraphicsPipeline,
}

pub fn build(device: &Device, Setup { options, image }: &Setup) -> Result<Box<dyn Demo>> {
    let extent = options.size.unwrap_or(Extent::new(1280, 720));
    let mut painter = options.painter(device)?;
    let mut add = |bitmap: &ashglow::Bitmap| {
        let scale = SIDE / bitmap.extent().as_vec2().max_element();
        Ok((painter.add_texture_with(bitmap, &TextureDesc { mipmaps: scale < 0.5, ..TextureDesc::default() })?, scale))
    };
    let textures: Vec<(Texture, f32)> = match image {
        Some(image) => vec![add(image)?],
        None => art::jewels(40).map(|jewel| add(&jewel)).collect::<Result<_>>()?,
    };
    let (count, mut rng) = (options.count.unwrap_or(DEFAULT_COUNT), fastrand::Rng::with_seed(options.seed));
    let ring = RING.min(count / 2);
    let mover = |_| Mover {
        position: vec2(rng.f32(), rng.f32()),
        velocity: Vec2::from_angle(rng.f32() * TAU) * (40.0 + rng.f32() * 80.0),
        spin: rng.f32() * 3.0 - 1.5,
        texture: rng.u8(..textures.len() as u8),
    };
    let desc = CanvasDesc { ids: true, depth_stencil: true, samples: options.samples, ..CanvasDesc::new(extent) };
    Ok(Box::new(Sprites {
        movers: (ring..count).map(mover).collect(),
        painter,
        textures,
        ring,
        scene: Scene::new(None),
        canvas: Canvas::new(device, &desc)?,
        trail: PingPong::new(device, "trail", extent, Format::Rgba16Float, options.buffers.unwrap_or(2))?,
        fade: GraphicsPipeline::fullscreen(device, "trail", &shader!("sprites_trail.frag")?)?,
    }))
}

impl Sprites {
    fn arrange(&mut self, tick: &Tick<'_>) {
        let (size, time, count) = (self.canvas.extent().as_vec2(), tick.time as f32, self.movers.len() as f32);
        self.scene.reset(Color::TRANSPARENT);
        for (id, mover) in (0..).zip(&mut self.movers) {
            // Most are far away: smaller, slower and dimmer.
            let layer = ((id as f32 / count).powi(4) * LAYERS as f32) as usize;
            let (nearness, shade) = ([0.4, 0.7, 1.1][layer], [0.55, 0.8, 1.0][layer]);
            mover.position += mover.velocity * (nearness * tick.delta) / size;
            let outside = mover.position.cmplt(Vec2::ZERO) | mover.position.cmpgt(Vec2::ONE);
            mover.velocity = Vec2::select(outside, mover.velocity.copysign(0.5 - mover.position), mover.velocity);
            let (texture, scale) = self.textures[usize::from(mover.texture)];
            let sprite = Sprite::new(&texture).centered().at(mover.position * size).scale(scale * nearness);
            self.scene.sprite(
                sprite.rotation(mover.spin * time).tint(Color::rgb(shade, shade, shade)).layer(layer as i32).id(id),
            );
        }
        for index in 0..self.ring {
            let around = Vec2::from_angle(time * 0.7 + TAU * index as f32 / self.ring as f32);
            let (texture, scale) = self.textures[index as usize * 7 % self.textures.len()];
            let sprite = Sprite::new(&texture).centered().at(size * 0.5 + around * vec2(0.16, 0.045) * size.y);
            let sprite = sprite.scale(scale * (2.0 + 0.5 * around.y)).depth(0.5 - 0.4 * around.y);
            self.scene.sprite(sprite.layer(LAYERS as i32).id((self.movers.len() as u32 + index) as i32));
        }
    }
}

impl Demo for Sprites {
    fn step(&mut self, frame: &mut Frame<'_>, tick: &Tick<'_>) -> Result<()> {
        self.arrange(tick);
        self.painter.draw(frame, &self.canvas, &self.scene)?;
        let (step, keep) = (self.trail.advance(frame), TRAIL_KEEP.powf(tick.delta));
        let (now, before) = (self.canvas.color(), step.previous());
        let uses = &[Use::sampled(now), Use::sampled(before)];
        let draw =
            Draw { bindings: &[now.nearest(), before.nearest()], push: &keep.to_ne_bytes(), ..Draw::vertices(3) };
        let desc = PassDesc { uses, load: Some(Load::Discard), ..PassDesc::new("trail", step.target()) };
        frame.pass(&desc, |pass| pass.draw(&self.fade, &draw))
    }

    fn outputs(&self) -> Outputs {
        let (colors, others) = (vec![self.trail.latest().target().clone()], vec![self.canvas.color().clone()]);
        Outputs { colors, others, ..Outputs::from(&self.canvas) }.with_history(&self.trail)
    }

    fn resize(&mut self, frame: &mut Frame<'_>, extent: Extent) -> Result<()> {
        // Positions are shares of the canvas, so the trail must stretch to stay behind them.
        self.trail.resize_with(frame, extent, Resize::Scale)?;
        self.canvas.resize(extent)
    }
}
