//! What each kind of pick adds to a frame at 1920×1080. Frames with and without take turns, so that drift cancels.
//!
//! The argument is the number of sprites.

use std::time::{Duration, Instant};

use ashglow::draw::*;
use ashglow::gpu::{Device, DeviceDesc, Frame, Queue, QueueDesc};
use ashglow::{Bitmap, Color, Extent, Result};

const EXTENT: Extent = Extent::new(1920, 1080);

struct Bench {
    queue: Queue,
    painter: Painter,
    canvas: Canvas,
    scene: Scene,
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

impl Bench {
    /// `ask` records a pick, and `read` takes its answer once the frame is finished.
    fn report<T>(
        &mut self,
        name: &str,
        seconds: u64,
        mut ask: impl FnMut(&mut Frame<'_>, &mut Painter, &Canvas, &Scene) -> Result<T>,
        read: impl Fn(T) -> Result<usize>,
    ) -> Result<()> {
        let mut found = 0;
        let mut frame = |picks: bool| -> Result<f64> {
            let start = Instant::now();
            let mut frame = self.queue.begin_frame()?;
            self.painter.draw(&mut frame, &self.canvas, &self.scene)?;
            let pick = picks.then(|| ask(&mut frame, &mut self.painter, &self.canvas, &self.scene)).transpose()?;
            frame.submit()?.wait()?;
            found = pick.map_or(Ok(found), &read)?;
            Ok(start.elapsed().as_secs_f64() * 1e3)
        };
        frame(true)?;
        let (start, mut plain, mut added) = (Instant::now(), Vec::new(), Vec::new());
        while plain.len() < 3 || start.elapsed() < Duration::from_secs(seconds) {
            // In this order, neither kind of frame always follows the other.
            let [a, b, c, d] = [frame(false)?, frame(true)?, frame(true)?, frame(false)?];
            plain.extend([a, d]);
            added.extend([b - a, c - d]);
        }
        let (pairs, plain, added) = (plain.len(), median(plain), median(added));
        println!("| {name} | {found} | {pairs} | {plain:.2} | {added:+.3} | {:+.2}% |", added / plain * 100.0);
        Ok(())
    }
}

fn main() -> Result<()> {
    let count: i32 = std::env::args().nth(1).map_or(2000, |count| count.parse().expect("a number of sprites"));
    let device = Device::new(&DeviceDesc::default())?;
    let (mut painter, mut picker, mut outline) =
        (Painter::new(&device)?, Picker::new(&device)?, Outline::new(&device)?);
    let inside = |x: u32, y: u32| (64..256).contains(&(x.abs_diff(16).pow(2) + y.abs_diff(16).pow(2)));
    let ring = painter.add_texture(&Bitmap::from_fn(Extent::new(33, 33), |x, y| [255 * u8::from(inside(x, y)); 4]))?;
    let mut scene = Scene::new(Color::BLACK);
    let place = |id: i32| [0.754_877_666, 0.569_840_291].map(|step: f64| (f64::from(id) * step).fract() as f32);
    scene
        .extend((0..count).map(|id| {
            Sprite::new(&ring).centered().at(EXTENT.as_vec2() * ashglow::glam::Vec2::from(place(id))).id(id)
        }));
    let canvas = Canvas::new(&device, &CanvasDesc { ids: true, ..CanvasDesc::new(EXTENT) })?;
    let mut bench = Bench { queue: Queue::new(&device, &QueueDesc::default())?, painter, canvas, scene };

    println!("{count} sprites on {}, {}\n", device.adapter().name, device.adapter().driver);
    println!("| Pick | Ids | Pairs | Frame, ms | Added, ms | Added |\n|---|---|---|---|---|---|");
    let (hit, ids) = (|pick: Pick| Ok(pick.wait()?.iter().len()), |pick: AreaPick| Ok(pick.wait()?.len()));
    let (point, all) = ([12.0, 0.0], EXTENT.rect());
    bench.report("At a point", 4, |frame, _, canvas, _| Pick::at(frame, canvas, point), hit)?;
    bench.report("Within 24 pixels", 4, |frame, _, canvas, _| Pick::near(frame, canvas, [900.0, 500.0], 24.0), hit)?;
    bench.report("Visible, whole screen", 1, |frame, _, canvas, _| picker.visible(frame, canvas, all), ids)?;
    bench.report(
        "All, whole screen",
        1,
        |frame, painter, canvas, scene| picker.all(frame, painter, canvas, scene, all),
        ids,
    )?;
    let (selected, style) = ((0..count).rev().take(20), OutlineStyle::default());
    bench.report(
        "Outline",
        1,
        |frame, _, canvas, _| outline.draw(frame, canvas, canvas, selected.clone(), &style),
        |()| Ok(selected.len()),
    )
}
