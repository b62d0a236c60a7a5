//! A galaxy of sprites, drawn into colour, ids and depth-stencil, and fed through a ping-pong trail.

use std::f32::consts::TAU;

use ashglow::draw::{Canvas, CanvasDesc, Painter, Scene, Sprite, Texture, TextureDesc};
use ashglow::glam::{Mat2, Vec2, Vec3, vec2, vec3};
use ashglow::gpu::{Device, Format, Frame, GraphicsPipeline, PingPong, Resize};
use ashglow::{Bitmap, Color, Extent, Result};
use fastrand::Rng;

use super::art::{self, HUES};
use super::interface::{Built, Demo, Outputs, Setup, Tick, shader};
use crate::memory::try_collect;

const DEFAULT_COUNT: u32 = 3000;
const DEFAULT_SIZE: Extent = Extent::new(1280, 720);
/// The last few sprites are a sun and its planets, and the depth test orders them.
const SYSTEM: u32 = 8;
/// For each layer: the share of the stars that are in it or below it, their longer side in pixels, and their shade.
const LAYERS: [(f32, f32, f32); 3] = [(0.82, 12.0, 0.85), (0.965, 20.0, 1.0), (1.0, 27.0, 1.0)];
/// A user's picture has to be larger than a spark to be recognised.
const IMAGE_SCALE: f32 = 1.7;
/// The share of a faint trail's red, green and blue that is left after a second. Green goes first, as an ember cools.
const TRAIL_KEEP: Vec3 = vec3(0.5, 0.16, 0.55);
/// From the galaxy's own plane to the canvas, where both run from -1 to 1.
const TILT: Mat2 = Mat2::from_cols(vec2(1.1, -0.27), vec2(0.0, 0.94));

/// A texture, and the scale that makes its longer side one pixel.
type ScaledTexture = (Texture, f32);

/// A sprite on an ellipse. The ellipses twist as they grow, so they crowd into two spiral arms that never wind up.
struct Star {
    axes: Mat2,
    phase: f32,
    /// In radians a second, as is `spin`.
    speed: f32,
    spin: f32,
    size: f32,
    look: u8,
    layer: u8,
}

impl Star {
    fn new(rng: &mut Rng, rank: f32) -> Self {
        let layer = LAYERS.iter().position(|&(share, ..)| rank < share).unwrap_or(0);
        let out = rng.f32().powf(0.8);
        let radius = 0.15 + 0.85 * out;
        let twist = 0.4 - 4.6 * out + 0.3 * (rng.f32() - rng.f32());
        // Hot in the middle and cool at the rim, with each hue reaching into its neighbours'.
        let hue = ((out + 0.16 * (rng.f32() - rng.f32())) * HUES.len() as f32) as usize;
        Self {
            axes: TILT * Mat2::from_scale_angle(vec2(radius, radius * 0.74), twist),
            phase: rng.f32() * TAU,
            speed: (0.09 + 0.03 * rng.f32()) / (0.12 + radius),
            spin: if layer == 2 { rng.f32() * 2.0 - 1.0 } else { 0.0 },
            size: LAYERS[layer].1 * (0.75 + 0.5 * rng.f32()),
            look: (hue.min(HUES.len() - 1) + if layer == 2 { HUES.len() } else { 0 }) as u8,
            layer: layer as u8,
        }
    }
}

struct Galaxy {
    painter: Painter,
    /// Sparks and then gems, in each hue. With `--image`, all are that.
    looks: Vec<ScaledTexture>,
    stars: Vec<Star>,
    /// The sun, and then its planets.
    system: Vec<ScaledTexture>,
    scene: Scene,
    canvas: Canvas,
    trail: PingPong,
    fade: GraphicsPipeline,
}

pub fn build(device: &Device, Setup { options, image }: &Setup) -> Built {
    let extent = options.size.unwrap_or(DEFAULT_SIZE);
    let count = options.count.unwrap_or(DEFAULT_COUNT);
    let mut painter = options.painter(device)?;
    let mut add = |bitmap: &Bitmap, mipmaps: bool| {
        let texture = painter.add_texture_with(bitmap, &TextureDesc { mipmaps, ..TextureDesc::default() })?;
        Ok((texture, bitmap.extent().as_vec2().max_element().recip()))
    };
    let (looks, mut system) = match image {
        Some(image) => {
            let (texture, scale) = add(image, image.extent().as_vec2().max_element() > 64.0)?;
            (vec![(texture, scale * IMAGE_SCALE); 2 * HUES.len()], vec![(texture, scale); SYSTEM as usize])
        }
        None => {
            let small = HUES.map(|hue| art::spark(20, hue)).into_iter().chain(HUES.map(|hue| art::gem(32, hue, 6)));
            let planets = art::jewels(56).skip(4).step_by(2).take(SYSTEM as usize - 1);
            let large = [art::sun(128)].into_iter().chain(planets);
            let looks = small.map(|bitmap| add(&bitmap, false)).collect::<Result<_>>()?;
            (looks, large.map(|bitmap| add(&bitmap, false)).collect::<Result<_>>()?)
        }
    };
    system.truncate(count as usize / 2);
    let stars = count - system.len() as u32;
    let mut rng = Rng::with_seed(options.seed);
    let desc = CanvasDesc { ids: true, depth_stencil: true, samples: options.samples, ..CanvasDesc::new(extent) };
    Ok(Box::new(Galaxy {
        stars: try_collect((0..stars).map(|index| Star::new(&mut rng, (index as f32 + 0.5) / stars as f32)), "stars")?,
        painter,
        looks,
        system,
        scene: Scene::new(None),
        canvas: Canvas::new(device, &desc)?,
        trail: PingPong::new(device, "trail", extent, Format::Rgba16Float, options.buffers.unwrap_or(2))?,
        fade: GraphicsPipeline::fullscreen(device, "trail", &shader!("sprites_trail.frag")?)?,
    }))
}

impl Galaxy {
    fn arrange(&mut self, time: f32) {
        let half = self.canvas.extent().as_vec2() / 2.0;
        let zoom = (half * 2.0 / DEFAULT_SIZE.as_vec2()).min_element().max(1.0);
        self.scene.reset(Color::TRANSPARENT);
        self.scene.extend((0..).zip(&self.stars).map(|(id, star)| {
            let around = Vec2::from_angle(star.phase + star.speed * time);
            // A star swells as it passes through an arm.
            let swell = 0.5 + 0.75 * around.dot(vec2(0.87, -0.5)).powi(4);
            let (texture, scale) = &self.looks[usize::from(star.look)];
            let shade = LAYERS[usize::from(star.layer)].2;
            let sprite = Sprite::new(texture).centered().at(half + half * (star.axes * around));
            let sprite = sprite.scale(scale * star.size * swell * zoom).rotation(star.spin * time);
            sprite.tint(Color::rgb(shade, shade, shade)).layer(star.layer.into()).id(id)
        }));
        for (index, (texture, scale)) in self.system.iter().enumerate() {
            let turn = time * 0.5 + TAU * index as f32 / (self.system.len() - 1).max(1) as f32;
            let around = if index == 0 { Vec2::ZERO } else { Vec2::from_angle(turn) };
            let (side, spin) = if index == 0 { (128.0, 0.0) } else { (42.0 + 9.0 * around.y, turn) };
            let place = half + Vec2::from_angle(-0.2).rotate(around * vec2(112.0, 34.0) * zoom);
            let sprite = Sprite::new(texture).centered().at(place).scale(scale * side * zoom).rotation(spin);
            let id = (self.stars.len() + index) as i32;
            self.scene.sprite(sprite.depth(0.5 - 0.4 * around.y).layer(LAYERS.len() as i32).id(id));
        }
    }
}

impl Demo for Galaxy {
    fn step(&mut self, frame: &mut Frame<'_>, tick: &Tick<'_>) -> Result<()> {
        self.arrange(tick.time as f32);
        self.painter.draw(frame, &self.canvas, &self.scene)?;
        let step = self.trail.advance(frame);
        let push = TRAIL_KEEP.powf(tick.delta).extend(tick.delta).to_array();
        let bindings = [self.canvas.color().nearest(), step.previous().nearest()];
        frame.fullscreen_pass(&self.fade, step.target(), &bindings, bytemuck::bytes_of(&push))
    }

    fn outputs(&self) -> Outputs {
        let colors = vec![self.trail.latest().target().clone()];
        let others = vec![self.canvas.color().clone()];
        Outputs { colors, others, ..Outputs::from(&self.canvas) }.with_history(&self.trail)
    }

    fn resize(&mut self, frame: &mut Frame<'_>, extent: Extent) -> Result<()> {
        // Positions are shares of the canvas, so the trail must stretch to stay behind them.
        self.trail.resize_with(frame, extent, Resize::Scale)?;
        self.canvas.resize(extent)
    }
}
