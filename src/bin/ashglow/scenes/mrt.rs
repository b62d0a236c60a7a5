//! A source is drawn to a texture, and one pass then writes its colour, its inverse and its grey to three attachments.

use std::f32::consts::PI;

use ashglow::draw::{Canvas, CanvasDesc, Painter, Scene, Sprite, Text, Texture, TextureDesc};
use ashglow::glam::{Vec2, vec2};
use ashglow::gpu::{Device, Format, Frame, Framebuffer, FramebufferDesc, GraphicsPipeline, Image, Sampler};
use ashglow::window::{Input, Key};
use ashglow::{Color, Extent, Result};

use super::art;
use super::interface::{Built, Demo, Outputs, Setup, Tick, shader};

const NAMES: [&str; 3] = ["colour", "inverse", "grey"];
const DEFAULT_COUNT: u32 = 420;
/// The inset's share of the window's width or height.
const INSET: f32 = 0.25;

enum Subject {
    Picture(Texture),
    /// Jewels that grow like the seeds of a sunflower.
    Flower {
        jewels: Vec<Texture>,
        count: u32,
        phase: f32,
    },
}

struct Mrt {
    painter: Painter,
    subject: Subject,
    scene: Scene,
    source: Canvas,
    targets: Framebuffer,
    split: GraphicsPipeline,
    /// Only in a window: the chosen attachment, with the source inset.
    screen: Option<Canvas>,
    chosen: usize,
}

pub fn build(device: &Device, setup @ Setup { options, image }: &Setup) -> Built {
    let extent = setup.size_or(Extent::new(1280, 720));
    let mut painter = options.painter(device)?;
    let subject = match image {
        Some(image) if image.extent() == extent => {
            Subject::Picture(painter.add_texture_with(image, &TextureDesc::NEAREST)?)
        }
        Some(image) => {
            let mipmaps = scale_to_fit(image.extent(), extent.as_vec2()) < 0.5;
            Subject::Picture(painter.add_texture_with(image, &TextureDesc { mipmaps, ..TextureDesc::default() })?)
        }
        None => Subject::Flower {
            jewels: art::jewels(64).map(|jewel| painter.add_texture(&jewel)).collect::<Result<_>>()?,
            count: options.count.unwrap_or(DEFAULT_COUNT),
            phase: fastrand::Rng::with_seed(options.seed).f32() * 2.0 * PI,
        },
    };
    let targets = FramebufferDesc { attachments: &[Format::Rgba8; 3], ..FramebufferDesc::new("targets", extent) };
    Ok(Box::new(Mrt {
        painter,
        subject,
        scene: Scene::new(None),
        source: Canvas::new(
            device,
            &CanvasDesc { label: "source", samples: options.samples, ..CanvasDesc::new(extent) },
        )?,
        targets: Framebuffer::new(device, &targets)?,
        split: GraphicsPipeline::fullscreen(device, "three targets", &shader!("mrt.frag")?)?,
        screen: None,
        chosen: 0,
    }))
}

fn scale_to_fit(extent: Extent, room: Vec2) -> f32 {
    (room / extent.as_vec2()).min_element()
}

/// All of `texture`, as large as fits in the middle of `room`.
fn fitted(texture: &Texture, room: Vec2) -> Sprite {
    Sprite::new(texture).centered().at(room * 0.5).scale(scale_to_fit(texture.extent(), room))
}

impl Mrt {
    fn arrange(&mut self, time: f32) {
        let size = self.source.extent().as_vec2();
        match &self.subject {
            Subject::Picture(picture) => {
                self.scene.reset(Color::TRANSPARENT);
                self.scene.sprite(fitted(picture, size));
            }
            Subject::Flower { jewels, count, phase } => {
                self.scene.reset(Color::hex(0x141029));
                let golden = PI * (3.0 - 5_f32.sqrt());
                let spacing = size.length() * 0.52 / (*count as f32).sqrt();
                self.scene.extend((0..*count).map(|index| {
                    let out = (index as f32 + 0.5).sqrt();
                    let angle = index as f32 * golden + phase + time * 0.1;
                    let swell = 1.45 + 0.35 * (out * 0.7 - time * 1.5).sin();
                    // Indices that differ by 21 lie on one of the spirals that the eye follows.
                    let jewel = &jewels[index as usize % 21 * 8 % 21 * jewels.len() / 21];
                    let sprite = Sprite::new(jewel).centered().size(Vec2::splat(spacing * swell));
                    sprite.at(size * 0.5 + Vec2::from_angle(angle) * out * spacing).rotation(angle)
                }));
            }
        }
    }

    fn show(&mut self, frame: &mut Frame<'_>, input: &Input) -> Result<()> {
        let onward = [Key::KeyM, Key::ArrowRight].into_iter().any(|key| input.pressed(key));
        self.chosen = (self.chosen + usize::from(onward) + 2 * usize::from(input.pressed(Key::ArrowLeft))) % 3;
        let Some(screen) = &self.screen else { return Ok(()) };
        let size = screen.extent().as_vec2();
        let unit = input.scale;
        // An enlarged picture keeps its pixels.
        let enlarged = scale_to_fit(self.targets.extent(), size) >= 1.0;
        let sampler = if enlarged { Sampler::NEAREST } else { Sampler::LINEAR };
        let chosen = self.painter.add_image(&self.targets.colors()[self.chosen], sampler)?;
        let source = self.painter.add_image(self.source.color(), Sampler::LINEAR)?;

        self.scene.reset(Color::BLACK);
        self.scene.sprite(fitted(&chosen, size));
        let inset = (source.extent().as_vec2() * scale_to_fit(source.extent(), size * INSET)).round();
        let corner = (size - inset - 16.0 * unit).round();
        self.scene.sprite(Sprite::rounded_box(inset + 4.0, 3.0, 0.0).at(corner - 2.0));
        self.scene.sprite(Sprite::rectangle(inset).at(corner).tint(Color::BLACK));
        self.scene.sprite(Sprite::new(&source).at(corner).size(inset));
        let words = format!("Attachment {}: {}   ·   M for the next", self.chosen, NAMES[self.chosen]);
        let caption = Text::new(&words).size(14.0 * unit).centered();
        let top = vec2(size.x * 0.5, 30.0 * unit);
        let pill = caption.measure() + vec2(28.0, 12.0) * unit;
        self.scene.sprite(Sprite::rounded_box(pill, pill.y, 0.0).centered().at(top).tint(Color::BLACK.with_alpha(0.8)));
        self.scene.text(caption.at(top));
        let drawn = frame.scope("inset", |frame| self.painter.draw(frame, screen, &self.scene));
        [chosen, source].iter().try_for_each(|texture| self.painter.remove_texture(texture)).and(drawn)
    }
}

impl Demo for Mrt {
    fn step(&mut self, frame: &mut Frame<'_>, tick: &Tick<'_>) -> Result<()> {
        self.arrange(tick.time as f32);
        frame.scope("source", |frame| self.painter.draw(frame, &self.source, &self.scene))?;
        frame.fullscreen_pass(&self.split, &self.targets, &[self.source.color().nearest()], &[])?;
        tick.input.map_or(Ok(()), |input| self.show(frame, input))
    }

    fn outputs(&self) -> Outputs {
        Outputs {
            colors: self.targets.colors().to_vec(),
            others: vec![self.source.color().clone()],
            ..Outputs::default()
        }
    }

    fn resize(&mut self, frame: &mut Frame<'_>, extent: Extent) -> Result<()> {
        if matches!(self.subject, Subject::Flower { .. }) {
            self.source.resize(extent)?;
            self.targets.resize(extent)?;
        }
        match &mut self.screen {
            Some(screen) => screen.resize(extent)?,
            None => self.screen = Some(Canvas::new(frame.device(), &CanvasDesc::new(extent))?),
        }
        Ok(())
    }

    fn shown(&self) -> Image {
        self.screen.as_ref().map_or(&self.targets.colors()[0], Canvas::color).clone()
    }

    fn status(&self, _hovered: Option<i32>) -> Option<String> {
        Some(format!("attachment {}: {}", self.chosen, NAMES[self.chosen]))
    }
}
