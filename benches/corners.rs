//! Times each feature at a small and a tenfold size, to find those whose cost is out of line with their work.
//!
//! `cargo bench --bench corners [-- WORD]` runs those whose name has WORD in it.

use std::time::Instant;

use ashglow::draw::*;
use ashglow::glam::{Vec2, vec2};
use ashglow::gpu::*;
use ashglow::{Bitmap, Color, Extent, Rect, Result};
use fastrand::Rng;

const SCREEN: Extent = Extent::new(1280, 720);
const WORDS: &str = "Sphinx of black quartz, judge my vow; pack my box with five dozen liquor jugs. ";

struct Bench {
    queue: Queue,
    painter: Painter,
    canvas: Canvas,
    scene: Scene,
    /// A soft disc of 24 pixels.
    disc: Sprite,
    crowd: Crowd,
    rng: Rng,
    frames: u32,
}

/// What a dense frame is made of.
#[derive(Clone, Copy)]
struct Crowd {
    /// An opaque disc of 80 pixels in four colours, with each filter.
    nearest: Sprite,
    linear: Sprite,
    sharp: Sprite,
    palettes: [Palette; 8],
    gradient: Gradient,
    long_gradient: Gradient,
}

/// A name, the small size, and what adds that much work to the frame.
type Corner = (&'static str, usize, fn(&mut Bench, usize) -> Result<()>);

const CORNERS: &[Corner] = &[
    ("plain sprites", 1000, |b, n| b.sprites(n, |sprite, _| sprite)),
    ("a layer for each sprite", 1000, |b, n| b.sprites(n, |sprite, i| sprite.layer((i * 7919 % 1009) as i32))),
    ("depth-tested sprites", 1000, |b, n| b.sprites(n, |sprite, i| sprite.depth((i * 7919 % 1009) as f32 / 1009.0))),
    ("alternating blend modes", 1000, |b, n| {
        b.sprites(n, |sprite, i| sprite.blend([BlendMode::Normal, BlendMode::Add, BlendMode::Multiply][i % 3]))
    }),
    ("4 samples", 1000, |b, n| b.sprites(n, |sprite, _| sprite)),
    ("scissors, a sprite in each", 100, |b, n| {
        b.each(n, |scene, disc, at| scene.with_scissor(Rect::new(at.x as i32, at.y as i32, 16, 16), |s| s.sprite(disc)))
    }),
    ("cameras, a sprite in each", 100, |b, n| {
        b.each(n, |scene, disc, at| {
            scene.with_camera(Camera { position: at * 0.01, ..Camera::default() }, |s| s.sprite(disc))
        })
    }),
    ("masks, a sprite in each", 100, |b, n| {
        b.each(n, |scene, disc, _| scene.with_mask(Mask::Inside, |s| s.sprite(disc.scale(0.7)), |s| s.sprite(disc)))
    }),
    ("inverse masks, a sprite in each", 100, |b, n| {
        b.each(n, |scene, disc, _| scene.with_mask(Mask::Outside, |s| s.sprite(disc.scale(0.7)), |s| s.sprite(disc)))
    }),
    ("masked and plain sprites in turn", 100, |b, n| {
        b.each(n, |scene, disc, _| {
            scene.with_mask(Mask::Inside, |s| s.sprite(disc.scale(0.7)), |s| s.sprite(disc));
            scene.extend([disc; 4]);
        })
    }),
    ("rounded boxes", 1000, |b, n| {
        b.each(n, |scene, _, at| scene.sprite(Sprite::rounded_box([24.0; 2], 6.0, 0.0).at(at)))
    }),
    ("polygons of 10 points", 100, |b, n| {
        let star: [Vec2; 10] = std::array::from_fn(|i| Vec2::from_angle(i as f32 * 0.628) * [16.0, 7.0][i % 2]);
        b.each(n, |scene, _, at| scene.path(Path::polygon(&star).at(at)))
    }),
    ("characters of steady text", 1000, |b, n| b.text(WORDS.repeat(n / WORDS.len()))),
    ("characters of new text", 1000, |b, n| {
        let numbers = (0..n / 7).map(|_| format!("{} ", b.rng.u32(100_000..1_000_000))).collect();
        b.text(numbers)
    }),
    ("characters at zoom 4", 168, |b, n| b.zoomed_text(n, 4.0)),
    ("characters at zoom 31.9", 168, |b, n| b.zoomed_text(n, 31.9)),
    ("characters under a gliding zoom", 168, |b, n| b.zoomed_text(n, 1.0 + b.frames as f32 * 0.005)),
    ("labels of steady text", 2000, |b, n| b.labels(n, |text, _| text.size(10.0))),
    ("numbers of fixed sizes", 300, |b, n| b.labels(n, |text, age| text.size(14.0 + (age * 3.0).floor() * 6.0))),
    ("numbers of animated sizes", 300, |b, n| {
        let time = b.frames as f32 / 61.7;
        b.labels(n, |text, age| text.size(14.0 + (age + time).fract() * 12.0))
    }),
    ("numbers with outlines", 300, |b, n| b.labels(n, |text, _| text.size(20.0).outline(2.0, Color::BLACK))),
    ("numbers with outlines, scaled and fading", 300, |b, n| {
        let time = b.frames as f32 / 61.7;
        b.labels(n, |text, age| {
            let age = (age + time).fract();
            text.size(20.0).outline(2.0, Color::BLACK).scale(0.7 + 0.6 * age).tint(Color::WHITE.with_alpha(1.0 - age))
        })
    }),
    ("a crowd of opaque discs", 800, |b, n| b.crowd(n, 1, |c, _| c.nearest)),
    ("a crowd, 1 in 80 flashing", 800, |b, n| b.crowd(n, 80, |c, t| c.nearest.flash(Color::WHITE, t))),
    ("a crowd, all flashing", 800, |b, n| b.crowd(n, 1, |c, t| c.nearest.flash(Color::WHITE, t))),
    ("a crowd, all with a bright tint", 800, |b, n| b.crowd(n, 1, |c, _| c.nearest.tint(Color::rgb(2.0, 1.5, 1.0)))),
    ("a crowd, 1 in 80 with a palette", 800, |b, n| b.crowd(n, 80, |c, t| c.nearest.palette(c.palette(t)))),
    ("a crowd, all with a palette", 800, |b, n| b.crowd(n, 1, |c, t| c.nearest.palette(c.palette(t)))),
    ("a crowd, 1 in 80 erasing", 800, |b, n| b.crowd(n, 80, |c, _| c.nearest.blend(BlendMode::Erase))),
    ("a crowd, 1 in 80 subtracting", 800, |b, n| b.crowd(n, 80, |c, _| c.nearest.blend(BlendMode::Subtract))),
    ("a crowd, 1 in 80 a gradient", 800, |b, n| b.crowd(n, 80, |c, _| ball(&c.gradient))),
    ("a crowd of circles", 800, |b, n| b.crowd(n, 1, |_, _| Sprite::circle(40.0))),
    ("a crowd of circles, 3 stops", 800, |b, n| b.crowd(n, 1, |c, _| ball(&c.gradient))),
    ("a crowd of circles, 12 stops", 800, |b, n| b.crowd(n, 1, |c, _| ball(&c.long_gradient))),
    ("a crowd, linear", 800, |b, n| b.crowd(n, 1, |c, _| c.linear.scale(1.1))),
    ("a crowd, sharp", 800, |b, n| b.crowd(n, 1, |c, _| c.sharp.scale(1.1))),
    ("a crowd, linear with palettes", 800, |b, n| b.crowd(n, 1, |c, t| c.linear.scale(1.1).palette(c.palette(t)))),
    ("textures added, drawn and removed", 2000, |b, n| b.fresh_textures(n, TextureDesc::default())),
    ("repeating textures, likewise", 100, |b, n| {
        b.fresh_textures(n, TextureDesc { wrap: Wrap::Repeat, ..TextureDesc::default() })
    }),
    ("scenes of 10 sprites", 10, |b, n| {
        let mut frame = b.queue.begin_frame()?;
        for _ in 0..n {
            let mut scene = Scene::new(None);
            scene.extend((0..10).map(|_| b.disc.at(vec2(b.rng.f32(), b.rng.f32()) * SCREEN.as_vec2())));
            b.painter.draw(&mut frame, &b.canvas, &scene)?;
        }
        frame.submit().map(drop)
    }),
    ("readbacks of the screen", 1, |b, n| {
        let mut frame = b.queue.begin_frame()?;
        let readbacks = (0..n).map(|_| frame.read_image(b.canvas.color())).collect::<Result<Vec<_>>>()?;
        frame.submit()?;
        readbacks.iter().try_for_each(|readback| readback.bitmap().map(drop))
    }),
];

impl Bench {
    fn each(&mut self, count: usize, mut add: impl FnMut(&mut Scene, Sprite, Vec2)) -> Result<()> {
        self.frames += 1;
        self.scene.reset(Color::BLACK);
        for id in 0..count as i32 {
            let at = vec2(self.rng.f32(), self.rng.f32()) * SCREEN.as_vec2();
            add(&mut self.scene, self.disc.at(at).id(id), at);
        }
        let mut frame = self.queue.begin_frame()?;
        self.painter.draw(&mut frame, &self.canvas, &self.scene)?;
        frame.submit().map(drop)
    }

    fn sprites(&mut self, count: usize, style: impl Fn(Sprite, usize) -> Sprite) -> Result<()> {
        let mut indices = 0..;
        self.each(count, |scene, disc, _| scene.extend(indices.next().map(|index| style(disc, index))))
    }

    /// One in `every` is `special`, which gets a number from 0 to 1.
    fn crowd(&mut self, count: usize, every: i32, special: impl Fn(&Crowd, f32) -> Sprite) -> Result<()> {
        let crowd = self.crowd;
        let mut id = 0;
        self.each(count, |scene, _, at| {
            id += 1;
            let sprite = if id % every == 0 { special(&crowd, at.x.fract()) } else { crowd.nearest };
            scene.sprite(sprite.at(at).id(id));
        })
    }

    fn text(&mut self, words: String) -> Result<()> {
        self.each(1, |scene, _, _| scene.text(Text::new(&words).size(12.0).wrap(SCREEN.width as f32)))
    }

    fn zoomed_text(&mut self, count: usize, zoom: f32) -> Result<()> {
        let words: String = ('!'..='~').chain('À'..='ž').cycle().take(count).collect();
        self.each(1, |scene, _, _| {
            scene.set_camera(Camera { zoom, ..Camera::default() });
            scene.text(Text::new(&words).wrap(600.0));
        })
    }

    /// `style` also gets a number from 0 to 1, which is the same for a label in every frame.
    fn labels(&mut self, count: usize, style: impl Fn(Text<'_>, f32) -> Text<'_>) -> Result<()> {
        let mut numbers = 0..count;
        self.each(count, |scene, _, at| {
            let number = numbers.next().unwrap_or(0);
            scene.text(style(Text::new(&(number * 7).to_string()), number as f32 / count as f32).at(at));
        })
    }

    fn fresh_textures(&mut self, count: usize, desc: TextureDesc) -> Result<()> {
        let bitmap = disc();
        let textures = (0..count).map(|_| self.painter.add_texture_with(&bitmap, &desc)).collect::<Result<Vec<_>>>()?;
        let mut sprites = textures.iter().map(Sprite::new);
        self.each(count, |scene, _, at| scene.extend(sprites.next().map(|sprite| sprite.at(at))))?;
        textures.iter().try_for_each(|texture| self.painter.remove_texture(texture))
    }
}

impl Crowd {
    fn new(painter: &mut Painter) -> Result<Self> {
        let colors = [0xff8552, 0xe0603c, 0x9c3d35, 0x52242e].map(Color::hex);
        let art = Bitmap::from_fn(Extent::new(80, 80), |x, y| {
            let ring = (vec2(x as f32, y as f32) - 39.5).length() as usize / 10;
            colors.get(ring).map_or([0; 4], |color| color.to_bytes())
        });
        let mut sprite = |desc| painter.add_texture_with(&art, &desc).map(|texture| Sprite::new(&texture).centered());
        let [nearest, linear, sharp] =
            [TextureDesc::NEAREST, TextureDesc::default(), TextureDesc::SHARP].map(&mut sprite);
        let mut palettes = Vec::new();
        for index in 0..8 {
            palettes.push(painter.add_palette(&colors.map(|from| (from, Color { b: index as f32 / 8.0, ..from })))?);
        }
        let mut gradient = |count: usize| {
            let stops: Vec<_> = (0..count).map(|stop| (stop as f32 / count as f32, colors[stop % 4])).collect();
            painter.add_gradient(&stops)
        };
        Ok(Self {
            nearest: nearest?,
            linear: linear?,
            sharp: sharp?,
            palettes: std::array::from_fn(|index| palettes[index]),
            gradient: gradient(3)?,
            long_gradient: gradient(12)?,
        })
    }

    fn palette(&self, share: f32) -> &Palette {
        &self.palettes[(share * self.palettes.len() as f32) as usize]
    }
}

fn ball(gradient: &Gradient) -> Sprite {
    Sprite::circle(40.0).radial_gradient(gradient, [-10.0, -10.0], 50.0)
}

fn disc() -> Bitmap {
    Bitmap::from_fn(Extent::new(24, 24), |x, y| {
        Color::hex(0xff8552).with_alpha((12.0 - (vec2(x as f32, y as f32) - 11.5).length()) / 2.0).to_bytes()
    })
}

fn main() -> Result<()> {
    let wanted = std::env::args().skip(1).find(|word| !word.starts_with('-')).unwrap_or_default();
    let device = Device::new(&DeviceDesc::default())?;
    println!("{}\n\n| Work | Count | ms | Tenfold, ms |\n|---|--:|--:|--:|", device.adapter().driver);
    for &(name, small, work) in CORNERS.iter().filter(|(name, ..)| name.contains(&wanted)) {
        let samples = if name == "4 samples" { 4 } else { 1 };
        let canvas =
            Canvas::new(&device, &CanvasDesc { ids: true, depth_stencil: true, samples, ..CanvasDesc::new(SCREEN) })?;
        let (queue, mut painter) = (Queue::new(&device, &QueueDesc::default())?, Painter::new(&device)?);
        let disc = Sprite::new(&painter.add_texture(&disc())?);
        let crowd = Crowd::new(&mut painter)?;
        let rng = Rng::with_seed(1);
        let mut bench = Bench { queue, painter, canvas, scene: Scene::new(None), disc, crowd, rng, frames: 0 };
        let mut median = |count: usize| -> Result<f64> {
            // The driver compiles shaders in the first frames, and the path may change between them.
            (0..4).try_for_each(|_| work(&mut bench, count))?;
            bench.queue.wait_idle()?;
            let (mut times, began) = (Vec::new(), Instant::now());
            while times.len() < 3 || (times.len() < 15 && began.elapsed().as_secs_f64() < 0.3) {
                let start = Instant::now();
                work(&mut bench, count)?;
                bench.queue.wait_idle()?;
                times.push(start.elapsed().as_secs_f64() * 1e3);
            }
            times.sort_by(f64::total_cmp);
            Ok(times[times.len() / 2])
        };
        println!("| {name} | {small} | {:.1} | {:.1} |", median(small)?, median(small * 10)?);
    }
    Ok(())
}
