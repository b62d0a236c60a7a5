//! A million retained sprites under a moving camera. A frame costs only what is in view.

use ashglow::draw::{Camera, Canvas, CanvasDesc, Painter, Retained, Scene, Sprite, SpriteHandle, TextureDesc};
use ashglow::glam::{DVec2, Vec2, vec2};
use ashglow::gpu::{Device, Frame};
use ashglow::{Color, Extent, Result};

use super::art;
use super::interface::{Demo, Outputs, Setup, Tick};

const DEFAULT_COUNT: u32 = 1_000_000;
/// The world grows with the count, so that each sprite has this many square pixels.
const ROOM: f32 = 400.0;
/// The longer side of a sprite.
const SIDE: f32 = 32.0;
/// In pixels a second.
const SPEED: f64 = 240.0;
/// So many sprites hop about, to show that a change costs only itself.
const HOPPERS: u32 = 2000;

struct World {
    painter: Painter,
    sprites: Retained,
    hoppers: Vec<(SpriteHandle, Sprite, Vec2)>,
    side: f32,
    scene: Scene,
    canvas: Canvas,
}

pub fn build(device: &Device, Setup { options, image }: &Setup) -> Result<Box<dyn Demo>> {
    let mut painter = options.painter(device)?;
    let mut rng = fastrand::Rng::with_seed(options.seed);
    let pictures = match image {
        Some(image) => vec![image.clone()],
        None => art::HUES.into_iter().map(art::character).collect::<Result<_>>()?,
    };
    let looks = pictures.iter().map(|picture| {
        let scale = SIDE / picture.extent().as_vec2().max_element();
        let desc =
            if scale < 1.0 { TextureDesc { mipmaps: scale < 0.5, ..Default::default() } } else { TextureDesc::NEAREST };
        Ok(Sprite::new(&painter.add_texture_with(picture, &desc)?).scale(scale).centered())
    });
    let looks = looks.collect::<Result<Vec<_>>>()?;

    let count = options.count.unwrap_or(DEFAULT_COUNT);
    let side = (count as f32 * ROOM).sqrt();
    let mut sprites = Retained::new();
    let mut hoppers = Vec::new();
    for id in 0..count {
        // From the top down, so that a sprite stands in front of those above it.
        let position = (vec2(rng.f32(), id as f32 / count as f32) * side).round();
        let sprite = looks[kind_at(position, rng.f32()) % looks.len()].flip(rng.bool(), false).id(id.cast_signed());
        let handle = sprites.insert(sprite.at(position))?;
        if id % count.div_ceil(HOPPERS) == 0 {
            hoppers.push((handle, sprite, position));
        }
    }
    let extent = options.size.unwrap_or(Extent::new(1280, 720));
    let canvas = Canvas::new(device, &CanvasDesc { ids: true, samples: options.samples, ..CanvasDesc::new(extent) })?;
    Ok(Box::new(World { painter, sprites, hoppers, side, scene: Scene::new(None), canvas }))
}

/// Each kind keeps to winding bands, so that the crowd has a shape. `chance` frays their edges.
fn kind_at(position: Vec2, chance: f32) -> usize {
    let Vec2 { x, y } = position / 260.0;
    (8.0 + 0.55 * x + 0.8 * y + 1.1 * (0.8 * x - 0.3 * y).sin() + 0.7 * (1.1 * y + 0.4 * x).sin() + 0.25 * chance)
        as usize
}

impl Demo for World {
    fn step(&mut self, frame: &mut Frame<'_>, tick: &Tick<'_>) -> Result<()> {
        for (phase, &(handle, sprite, position)) in (0..).zip(&self.hoppers) {
            let height = (tick.time * 5.0 + f64::from(phase)).sin().abs() as f32 * 24.0;
            self.sprites.set(handle, sprite.at(position - vec2(0.0, height.round())))?;
        }
        // The camera circles the middle, as far out as keeps the world's edge out of view.
        let radius = f64::from(self.side - self.canvas.extent().as_vec2().max_element()).max(0.0) / 2.0;
        let around = DVec2::from_angle(tick.time * SPEED / radius.max(SPEED) + 0.6) * radius;
        self.scene.reset(Color::hex(0x171429));
        self.scene.set_camera(Camera::centered_on((around.as_vec2() + self.side / 2.0).round()));
        self.scene.retained(&self.sprites, 0);
        self.painter.draw(frame, &self.canvas, &self.scene)
    }

    fn outputs(&self) -> Outputs {
        Outputs::from(&self.canvas)
    }

    fn resize(&mut self, _frame: &mut Frame<'_>, extent: Extent) -> Result<()> {
        self.canvas.resize(extent)
    }

    fn status(&self, _hovered: Option<i32>) -> Option<String> {
        Some(format!("{} sprites", self.sprites.len()))
    }
}
