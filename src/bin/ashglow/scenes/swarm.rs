//! Sprites that a compute shader moves. The host touches none of them, yet each can be picked.

use ashglow::draw::{Camera, Canvas, CanvasDesc, Painter, Scene, Sprite, SpriteBuffer};
use ashglow::glam::{Vec2, vec2};
use ashglow::gpu::{ComputeDesc, ComputePipeline, ComputePipelineDesc, Device, Dispatch, Frame, Use};
use ashglow::{Color, Extent, Result};

use super::art;
use super::interface::{Demo, Outputs, Setup, Tick, shader};

const DEFAULT_COUNT: u32 = 10_000;
/// The side of a built-in sprite. An `--image` is drawn at its own size.
const SIDE: u32 = 12;

struct Swarm {
    painter: Painter,
    sprites: SpriteBuffer,
    mover: ComputePipeline,
    world: Vec2,
    scene: Scene,
    canvas: Canvas,
}

pub fn build(device: &Device, Setup { options, image }: &Setup) -> Result<Box<dyn Demo>> {
    let mut painter = options.painter(device)?;
    let mut rng = fastrand::Rng::with_seed(options.seed);
    let textures: Vec<_> = match image {
        Some(image) => vec![painter.add_texture(image)?],
        None => art::jewels(SIDE).map(|jewel| painter.add_texture(&jewel)).collect::<Result<_>>()?,
    };
    let extent = options.size.unwrap_or(Extent::new(1280, 720));
    let sprites = (0..options.count.unwrap_or(DEFAULT_COUNT)).map(|id| {
        // Each hue starts as a level band, which the shader then bends.
        let place = vec2(rng.f32(), rng.f32());
        let texture = &textures[((place.y * textures.len() as f32) + rng.f32()) as usize % textures.len()];
        Sprite::new(texture).centered().id(id.cast_signed()).at(place * extent.as_vec2())
    });
    Ok(Box::new(Swarm {
        sprites: SpriteBuffer::new(device, sprites)?,
        painter,
        mover: ComputePipeline::new(device, &ComputePipelineDesc::new("swarm", &shader!("swarm.comp")?))?,
        world: extent.as_vec2(),
        scene: Scene::new(None),
        canvas: Canvas::new(device, &CanvasDesc { ids: true, samples: options.samples, ..CanvasDesc::new(extent) })?,
    }))
}

impl Demo for Swarm {
    fn step(&mut self, frame: &mut Frame<'_>, tick: &Tick<'_>) -> Result<()> {
        let step = [self.world.x, self.world.y, tick.delta, tick.time as f32];
        let parts = self.sprites.parts();
        let uses: Vec<_> = parts.iter().map(Use::write).collect();
        frame.compute(&ComputeDesc { name: "move", uses: &uses }, |pass| {
            parts.iter().try_for_each(|part| {
                let groups = Dispatch::groups((part.size() / SpriteBuffer::SPRITE_BYTES).div_ceil(64) as u32, 1, 1);
                let dispatch = Dispatch { bindings: &[part.into()], push: bytemuck::bytes_of(&step), ..groups };
                pass.dispatch(&self.mover, &dispatch)
            })
        })?;
        let zoom = (self.canvas.extent().as_vec2() / self.world).max_element();
        self.scene.reset(Color::hex(0x10131c));
        self.scene.set_camera(Camera { zoom, ..Camera::centered_on(self.world / 2.0) });
        self.scene.sprite_buffer(&self.sprites, 0);
        self.painter.draw(frame, &self.canvas, &self.scene)
    }

    fn outputs(&self) -> Outputs {
        Outputs::from(&self.canvas)
    }

    fn resize(&mut self, _frame: &mut Frame<'_>, extent: Extent) -> Result<()> {
        self.canvas.resize(extent)
    }
}
