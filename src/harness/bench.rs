//! Runs scenes without a window, and records every frame.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::time::Instant;

use super::capacity::CapacitySearch;
use super::record::{self, millis};
use super::run::RunPlan;
use super::yardstick::Yardstick;
use super::{Capacity, Report, SceneRecord, Workload};
use crate::Result;
use crate::error::ensure;
use crate::gpu::{Device, DeviceDesc};

/// The most frames with which a search for a capacity tries one count.
const TRIAL_WARMUP: u32 = 5;
const TRIAL_FRAMES: u32 = 30;

/// How to make a [`Bench`].
#[derive(Clone)]
pub struct BenchDesc<'a> {
    /// The device to open. With [`DeviceDesc::validate`], any validation message fails the run.
    pub device: DeviceDesc<'a>,
    /// How many frames of each scene to measure. The default is 400.
    pub frames: u32,
    /// How many to draw and leave out before those. The default is 20.
    pub warmup: u32,
    /// Whether to gather pipeline statistics, on a device that has them. See [`Statistics`](crate::gpu::Statistics).
    pub statistics: bool,
}

impl BenchDesc<'_> {
    /// The most that `frames` and `warmup` may each be. Every sample is kept, at about 2 KiB a frame.
    pub const MAX_FRAMES: u32 = 1_000_000;
}

impl Default for BenchDesc<'_> {
    fn default() -> Self {
        Self { device: DeviceDesc::default(), frames: 400, warmup: 20, statistics: false }
    }
}

/// How far a run has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// The scene's name, with its variant or the count being tried.
    pub label: &'a str,
    /// The frames submitted so far, warm-up included.
    pub frame: u32,
    /// How many there will be.
    pub frames: u32,
}

type Watcher<'a> = Box<dyn FnMut(Progress<'_>) -> ControlFlow<()> + 'a>;

/// Measures scenes one after another, and gathers their [`Report`].
///
/// ```
/// use ashglow::gpu::{Clear, Format, Frame, Image, ImageDesc};
/// use ashglow::harness::{Bench, BenchDesc, Workload};
/// use ashglow::{Extent, Result};
///
/// struct Fill(Image);
///
/// impl Workload for Fill {
///     fn draw(&mut self, frame: &mut Frame<'_>) -> Result<()> {
///         frame.clear(&self.0, Clear::Float([1.0; 4]))
///     }
///
///     fn picture(&self) -> Image {
///         self.0.clone()
///     }
/// }
///
/// let mut bench = Bench::new(&BenchDesc { frames: 10, ..BenchDesc::default() })?;
/// let target = ImageDesc::new("target", Extent::new(64, 64), Format::Rgba8);
/// bench.run("fill", |device| Image::new(device, &target).map(Fill))?;
/// let (report, closed) = bench.finish();
/// assert_eq!(report.scenes[0].frames.len(), 10);
/// println!("{report}");
/// closed?;
/// # Ok::<(), ashglow::Error>(())
/// ```
pub struct Bench<'a> {
    device: Device,
    yardstick: Option<Yardstick>,
    report: Report,
    plan: RunPlan,
    watcher: Watcher<'a>,
    stopped: bool,
}

impl<'a> Bench<'a> {
    /// Opens the device. The time for that is the report's start-up time.
    pub fn new(desc: &BenchDesc<'_>) -> Result<Self> {
        let frames = desc.frames;
        let warmup = desc.warmup;
        let most = BenchDesc::MAX_FRAMES;
        ensure!((1..=most).contains(&frames), Value, "BenchDesc::frames is {frames}; use 1 to {most}");
        ensure!(warmup <= most, Value, "BenchDesc::warmup is {warmup}; use 0 to {most}");
        let origin = Instant::now();
        let device = Device::new(&desc.device)?;
        let mut report = Report::new(record::device(device.adapter(), device.validation_layer_version().is_some()));
        report.startup_ms = Some(millis(origin.elapsed()));
        let yardstick = Yardstick::new(device.adapter())?;
        let plan = RunPlan { warmup, frames, statistics: desc.statistics, trial: false, origin };
        Ok(Self { device, yardstick, report, plan, watcher: Box::new(|_| ControlFlow::Continue(())), stopped: false })
    }

    /// Calls `watcher` after every frame. If it breaks, the scene under way is given up, later runs do nothing, and the
    /// report keeps the scenes that finished.
    pub fn watch(&mut self, watcher: impl FnMut(Progress<'_>) -> ControlFlow<()> + 'a) {
        self.watcher = Box::new(watcher);
    }

    /// Makes a scene, warms it up, measures it, and adds it to the report.
    pub fn run<W: Workload>(&mut self, name: &str, make: impl FnOnce(&Device) -> Result<W>) -> Result<()> {
        self.run_variant(name, None, make)
    }

    /// Like [`run`](Self::run), for one of several runs of a scene. Reports show how the cost grows over variants
    /// such as `count=1000`, `count=10000`.
    pub fn run_variant<W: Workload>(
        &mut self,
        name: &str,
        variant: Option<&str>,
        make: impl FnOnce(&Device) -> Result<W>,
    ) -> Result<()> {
        let scene = self.measure(name, variant, self.plan, make)?;
        self.report.scenes.extend(scene);
        Ok(())
    }

    /// Finds the largest count up to `most`, to within 3%, at which the median frame holds `target_fps`. The report
    /// gets the outcome, and a whole run at that count.
    pub fn find_capacity<W: Workload>(
        &mut self,
        name: &str,
        target_fps: f64,
        most: u32,
        mut make: impl FnMut(&Device, u32) -> Result<W>,
    ) -> Result<()> {
        let valid = target_fps.is_finite() && target_fps > 0.0 && most > 0;
        ensure!(valid, Value, "the target is {target_fps} fps for a count up to {most}; both must be above zero");
        let mut search = CapacitySearch::new(1000.0 / target_fps, most);
        let trial = RunPlan {
            warmup: self.plan.warmup.min(TRIAL_WARMUP),
            frames: self.plan.frames.min(TRIAL_FRAMES),
            trial: true,
            ..self.plan
        };
        let mut pictures = BTreeSet::new();
        loop {
            let (count, last) = search.next();
            let variant = if last { format!("at {target_fps} fps") } else { format!("count={count}") };
            let plan = if last { self.plan } else { trial };
            let Some(scene) = self.measure(name, Some(&variant), plan, |device| make(device, count))? else {
                return Ok(());
            };
            let held = search.record(count, last, &scene.series()[0].samples);
            pictures.extend(scene.picture.iter().filter(|_| !last).map(|picture| picture.sha256.clone()));
            let ignored = held && count == most && !last && search.trials.len() > 1 && pictures.len() == 1;
            ensure!(!ignored, Value, "'{name}' draws the same at every count; choose a scene of sprites");
            if last && (held || count == 1) {
                let at_limit = held && count == most;
                let count = held.then_some(count);
                let capacity = Capacity { scene: name.into(), target_fps, count, at_limit, trials: search.trials };
                self.report.capacities.push(capacity);
                self.report.scenes.push(scene);
                return Ok(());
            }
        }
    }

    /// Closes the device. Returns the report, and whatever the validation layer said on closing, such as a leak.
    pub fn finish(self) -> (Report, Result<()>) {
        let validation = self.device.validation();
        drop(self.device);
        (self.report, validation.check())
    }

    /// Returns `None` if the watcher has stopped the benchmark.
    fn measure<W: Workload>(
        &mut self,
        name: &str,
        variant: Option<&str>,
        plan: RunPlan,
        make: impl FnOnce(&Device) -> Result<W>,
    ) -> Result<Option<SceneRecord>> {
        if self.stopped {
            return Ok(None);
        }
        // This stands unless the scene reaches its end.
        let earlier = std::mem::replace(&mut self.report.interrupted, true);
        let scene = SceneRecord { name: name.into(), variant: variant.map(Into::into), ..SceneRecord::default() };
        let label = &scene.label();
        let frames = plan.warmup + plan.frames;
        let carry_on = |frame| (self.watcher)(Progress { label, frame, frames }).is_continue();
        let scene = plan.measure(&self.device, self.yardstick.as_mut(), scene, make, carry_on)?;
        self.device.validation().check()?;
        self.stopped = scene.is_none();
        self.report.interrupted = earlier || self.stopped;
        Ok(scene)
    }
}
