//! `ashglow bench`: scenes timed without a window.

use std::borrow::Cow;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use ashglow::gpu::{Device, Frame, Image};
use ashglow::harness::{Bench, BenchDesc, Report, Workload, check_output};
use ashglow::{Error, Result};
use clap::builder::{OsStringValueParser, TypedValueParser};
use clap::value_parser;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::Value;

use super::sweep::{Given, Sweep};
use super::{Outcome, conclude, same_file};
use crate::console;
use crate::options::{MOST_SPRITES, SceneOptions};
use crate::scenes::{self, Demo, Recipe, Tick};

/// What shells report for a program that Ctrl-C has ended.
const INTERRUPTED: u8 = 130;

/// It is one colour by design, so the suite could not tell its picture from a blank one.
const FLAT_SCENE: &str = "fade";

static STOP: AtomicBool = AtomicBool::new(false);

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_name = "SCENE", help = format!("{} [default: every built-in scene but {FLAT_SCENE}]", scenes::help()))]
    scenes: Vec<PathBuf>,
    /// How many frames of each scene to measure, up to 1000000
    #[arg(long, value_name = "N", default_value_t = BenchDesc::default().frames)]
    #[arg(value_parser = value_parser!(u32).range(1..=i64::from(BenchDesc::MAX_FRAMES)))]
    frames: u32,
    /// How many frames to draw and leave out before those
    #[arg(long, value_name = "N", default_value_t = BenchDesc::default().warmup)]
    #[arg(value_parser = value_parser!(u32).range(..=i64::from(BenchDesc::MAX_FRAMES)))]
    warmup: u32,
    /// Write every sample as JSON, which `ashglow compare` reads
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write a row for each frame and pass
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Write a timeline of the CPU and the GPU, for ui.perfetto.dev
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Write one self-contained page with plots and pictures
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Run once for each value of a scene option, as in count=1000,10000 or samples=1,4 [default scene: sprites]
    #[arg(long, value_name = "OPTION=A,B,...", value_parser = OsStringValueParser::new().try_map(Sweep::parse))]
    sweep: Option<Sweep>,
    /// Find the largest --count at which the median frame holds this rate [default scene: sprites]
    #[arg(long, value_name = "FPS", value_parser = parse_rate, conflicts_with_all = ["sweep", "count"])]
    target_fps: Option<f64>,
    /// Also count each pass's vertices, primitives and shader invocations, if the device can
    #[arg(long)]
    statistics: bool,
    #[command(flatten)]
    given: Given,
    #[command(flatten)]
    options: SceneOptions,
}

fn parse_rate(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|fps| (1.0..=100_000.0).contains(fps)).ok_or("give a frame rate from 1 to 100000")
}

/// One run of one scene.
struct Case<'a> {
    name: Cow<'a, str>,
    variant: Option<String>,
    given: Given,
    recipe: Recipe,
}

/// A scene, stepped as `render` steps it, so that the two draw the same pictures.
struct Stepped {
    scene: Box<dyn Demo>,
    options: SceneOptions,
    given: Given,
    steps: u64,
}

impl Stepped {
    fn new(device: &Device, recipe: &Recipe, given: Given) -> Result<Self> {
        Ok(Self { scene: recipe.build(device)?, options: recipe.setup.options.clone(), given, steps: 0 })
    }
}

impl Workload for Stepped {
    fn draw(&mut self, frame: &mut Frame<'_>) -> Result<()> {
        self.steps += 1;
        self.scene.step(frame, &Tick::fixed(self.steps, &self.options))
    }

    fn picture(&self) -> Image {
        self.scene.outputs().picture().clone()
    }

    fn settings(&self) -> Vec<(String, Value)> {
        let size = self.options.size.unwrap_or_else(|| self.picture().extent());
        self.given.with("size", size.to_string()).settings()
    }
}

type Save = fn(&Report, &Path) -> Result<()>;

impl Args {
    /// The files to write, each known to be writable, so that a long run does not end in a mistyped path.
    fn outputs(&self) -> Result<Vec<(&Path, Save)>> {
        let all: [(_, Save); 4] = [
            (&self.json, |report, path| report.save_json(path)),
            (&self.csv, |report, path| report.save_csv(path)),
            (&self.trace, |report, path| report.save_trace(path)),
            (&self.html, |report, path| report.save_html(path)),
        ];
        let outputs: Vec<_> = all.into_iter().filter_map(|(path, save)| Some((path.as_deref()?, save))).collect();
        let files = self.scenes.iter().map(PathBuf::as_path).filter(|scene| scene.is_file());
        let mut taken: Vec<_> = files.chain(self.options.image.as_deref()).collect();
        for &(path, _) in &outputs {
            if path.as_os_str() == "-" {
                return Err(Error::file(path, "standard output has the table; give the report a file's name"));
            }
            check_output(path)?;
            if taken.iter().any(|other| same_file(other, path)) {
                return Err(Error::file(path, "this file is named twice; give each report a file of its own"));
            }
            taken.push(path);
        }
        Ok(outputs)
    }

    /// Every run, with its names, values and files checked.
    fn cases(&self) -> Result<Vec<Case<'_>>> {
        let names: Vec<&Path> = match &self.scenes[..] {
            [] if self.sweep.is_some() || self.target_fps.is_some() => vec![Path::new(scenes::DEFAULT)],
            [] => scenes::names().filter(|&name| name != FLAT_SCENE).map(Path::new).collect(),
            named => named.iter().map(PathBuf::as_path).collect(),
        };
        let variants = match &self.sweep {
            Some(sweep) => sweep.variants(&self.given)?,
            None => vec![(None, self.given.clone(), self.options.clone())],
        };
        let runs = names.into_iter().flat_map(|name| variants.iter().cloned().map(move |variant| (name, variant)));
        runs.map(|(name, (variant, given, options))| {
            Ok(Case { name: name.to_string_lossy(), variant, given, recipe: scenes::find(name, &options)? })
        })
        .collect()
    }
}

pub fn run(args: &Args) -> Outcome {
    let outputs = args.outputs()?;
    let cases = args.cases()?;
    // Without the handler, Ctrl-C ends the program as usual, which is no reason to refuse to run.
    let _ = ctrlc::set_handler(|| {
        if STOP.swap(true, Ordering::Relaxed) {
            std::process::exit(INTERRUPTED.into());
        }
    });
    let &Args { frames, warmup, statistics, .. } = args;
    let progress = progress_bar(args.target_fps.is_none().then(|| cases.len() as u64 * u64::from(warmup + frames)));
    let mut bench = Bench::new(&BenchDesc { device: args.options.gpu.desc(), frames, warmup, statistics })?;
    bench.watch(|now| {
        if now.frame == 1 {
            progress.set_message(now.label.escape_debug().to_string());
            // A log has no bar, and should still show how far the run came.
            if progress.is_hidden() {
                console::note(format_args!("timing {}", progress.message()));
            }
        }
        progress.inc(1);
        if STOP.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });

    let ran = cases.into_iter().try_for_each(|Case { name, variant, given, mut recipe }| match args.target_fps {
        None => bench.run_variant(&name, variant.as_deref(), |device| Stepped::new(device, &recipe, given)),
        Some(fps) => bench.find_capacity(&name, fps, MOST_SPRITES, |device, count| {
            recipe.setup.options.count = Some(count);
            Stepped::new(device, &recipe, given.with("count", count.to_string()))
        }),
    });
    progress.finish_and_clear();
    let (report, closed) = bench.finish();

    // Whatever went wrong, the scenes that finished are kept. An empty report would only destroy an earlier one.
    if report.scenes.is_empty() {
        ran?;
        console::note("Stopped before any scene had finished, so nothing was written.");
        return Ok(INTERRUPTED.into());
    }
    let saved: Vec<_> = outputs.into_iter().map(|(path, save)| save(&report, path)).collect();
    let printed = conclude(&report, if report.interrupted { INTERRUPTED } else { 0 });
    [ran, closed].into_iter().chain(saved).collect::<Result<()>>()?;
    printed
}

/// A bar over so many frames, or a spinner if their number is unknown. It is hidden unless it has a terminal.
fn progress_bar(frames: Option<u64>) -> ProgressBar {
    let (bar, template) = match frames {
        Some(frames) => (ProgressBar::new(frames), "{msg:24!} {wide_bar} {percent:>3}%, {elapsed}"),
        None => (ProgressBar::no_length(), "{spinner} trying {msg}, {elapsed}"),
    };
    bar.with_style(ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()))
}
