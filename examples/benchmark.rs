//! Benchmarks a scene of your own, with the reports of `ashglow bench`. Give a file name to get the page too.

use ashglow::draw::{Canvas, CanvasDesc, Painter, Scene, Sprite};
use ashglow::glam::Vec2;
use ashglow::gpu::{Device, Frame, Image};
use ashglow::harness::{Bench, BenchDesc, Workload};
use ashglow::{Color, Extent, Result};

struct Spiral {
    painter: Painter,
    canvas: Canvas,
    scene: Scene,
    dots: u32,
}

impl Spiral {
    fn new(device: &Device, dots: u32) -> Result<Self> {
        let canvas = Canvas::new(device, &CanvasDesc::new(Extent::new(400, 400)))?;
        Ok(Self { painter: Painter::new(device)?, canvas, scene: Scene::new(None), dots })
    }
}

impl Workload for Spiral {
    fn draw(&mut self, frame: &mut Frame) -> Result<()> {
        self.scene.reset(Color::BLACK);
        for dot in 0..self.dots {
            let out = (dot as f32 / self.dots as f32).sqrt();
            let place = 200.0 + Vec2::from_angle(dot as f32 * 2.4) * out * 190.0;
            self.scene.sprite(Sprite::rounded_box([6.0, 6.0], 3.0, 0.0).at(place).tint(Color::rgb(1.0, out, 0.2)));
        }
        // Every pass is timed. A scope gives a group of passes a row of its own.
        frame.scope("spiral", |frame| self.painter.draw(frame, &self.canvas, &self.scene))
    }

    fn picture(&self) -> Image {
        self.canvas.color().clone()
    }
}

fn main() -> Result<()> {
    let mut bench = Bench::new(&BenchDesc { frames: 50, warmup: 5, ..BenchDesc::default() })?;
    for dots in [250, 1000, 4000] {
        bench.run_variant("spiral", Some(&format!("dots={dots}")), |device| Spiral::new(device, dots))?;
    }
    let (report, closed) = bench.finish();
    println!("{report}");
    if let Some(page) = std::env::args_os().nth(1) {
        report.save_html(page)?;
    }
    closed
}
