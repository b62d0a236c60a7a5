//! `ashglow demo`: a scene in a window.

use std::collections::VecDeque;
use std::fmt::Write;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use ashglow::gpu::{Frame, Image, PresentMode, QueueDesc, Readback};
use ashglow::window::winit::dpi::PhysicalSize;
use ashglow::window::{self, App, Host, WindowDesc};
use ashglow::{Rect, Result};

use super::Outcome;
use crate::options::{SceneOptions, parse_frames};
use crate::scenes::{self, Demo, Tick};

const TITLE_INTERVAL: Duration = Duration::from_millis(250);

#[derive(clap::Args)]
pub struct Args {
    #[arg(default_value = scenes::DEFAULT, help = scenes::help())]
    scene: String,
    /// Close the window after this many frames
    #[arg(long, value_name = "N", value_parser = parse_frames())]
    frames: Option<u32>,
    /// When frames reach the screen
    #[arg(long, value_name = "MODE", default_value = "fifo")]
    present_mode: Mode,
    #[command(flatten)]
    options: SceneOptions,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Mode {
    Fifo,
    Mailbox,
    Immediate,
}

pub fn run(args: &Args) -> Outcome {
    let recipe = scenes::find(&args.scene, &args.options)?;
    let desc = WindowDesc {
        present_mode: [PresentMode::Fifo, PresentMode::Mailbox, PresentMode::Immediate][args.present_mode as usize],
        device: args.options.gpu.desc(),
        queue: QueueDesc { timing: true, ..QueueDesc::default() },
        ..WindowDesc::new("ashglow")
    };
    window::run_app(&desc, |host| {
        let scene = recipe.build(&host.device)?;
        host.extent = scene.outputs().picture().extent();
        let _ = host.window.request_inner_size(PhysicalSize::new(host.extent.width, host.extent.height));
        Ok(Viewer { args, scene, time: 0.0, picks: VecDeque::new(), hovered: None, title: (Instant::now(), 0) })
    })?;
    Ok(ExitCode::SUCCESS)
}

struct Viewer<'a> {
    args: &'a Args,
    scene: Box<dyn Demo>,
    time: f64,
    picks: VecDeque<Readback>,
    hovered: Option<i32>,
    /// When the title was last set, and at which frame.
    title: (Instant, u64),
}

impl App for Viewer<'_> {
    fn frame(&mut self, frame: &mut Frame<'_>, host: &mut Host) -> Result<Image> {
        let delta = self.args.options.fps.map_or(host.input.delta, |fps| 1.0 / fps as f32);
        self.time += f64::from(delta);
        self.scene.resize(frame, host.extent)?;
        self.scene.step(frame, &Tick { time: self.time, delta, input: Some(&host.input) })?;
        self.pick(frame, host)?;
        self.set_title(frame.number(), host);
        host.exit = self.args.frames.is_some_and(|frames| frame.number() >= frames.into());
        Ok(self.scene.shown())
    }
}

impl Viewer<'_> {
    fn pick(&mut self, frame: &mut Frame<'_>, host: &Host) -> Result<()> {
        while let Some(pick) = self.picks.pop_front_if(|pick| pick.is_ready().unwrap_or(true)) {
            self.hovered = pick.values::<i32>()?.first().copied().filter(|&id| id != -1);
        }
        let pixel = Rect::new(host.input.cursor.x.floor() as i32, host.input.cursor.y.floor() as i32, 1, 1);
        match self.scene.outputs().ids.filter(|ids| host.input.hovering && ids.extent().rect().contains(pixel)) {
            Some(ids) => self.picks.push_back(frame.read_rect(&ids, pixel)?),
            None => self.hovered = None,
        }
        Ok(())
    }

    fn set_title(&mut self, number: u64, host: &Host) {
        let (since, first) = self.title;
        let Some(timing) = host.timings.last().filter(|_| since.elapsed() >= TITLE_INTERVAL) else { return };
        let rate = (number - first) as f64 / since.elapsed().as_secs_f64();
        let ms = |time: Option<f64>| time.map_or("missing".into(), |ms| format!("{ms:.2} ms"));
        let passes: Vec<String> = timing.passes().map(|pass| format!("{} {}", pass.name, ms(pass.gpu_ms))).collect();
        let mut title =
            format!("ashglow {} | {rate:.0} fps | GPU {} ({})", self.args.scene, ms(timing.gpu_ms), passes.join(", "));
        if self.scene.outputs().ids.is_some() {
            let _ = write!(title, " | id {}", self.hovered.map_or("none".into(), |id| id.to_string()));
        }
        if let Some(status) = self.scene.status(self.hovered) {
            let _ = write!(title, " | {status}");
        }
        host.window.set_title(&title);
        self.title = (Instant::now(), number);
    }
}
