//! The timings of the last few seconds, for the graph, the bars and the title.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use ashglow::gpu::FrameTiming;

/// The scope around the demo's own passes. No figure of the scene's includes it.
pub const OWN_SCOPE: &str = "overlay";
pub const GRAPH_FRAMES: usize = 120;
/// Figures are means over this long, since nobody can read one that changes with every frame.
const INTERVAL: Duration = Duration::from_millis(250);

#[derive(Clone, Copy)]
pub struct FrameSample {
    pub wall_ms: f32,
    pub gpu_ms: Option<f32>,
}

/// The mean times of the frames in which the scene moved on. One that the device never gave is `None`.
#[derive(Default)]
pub struct Times {
    pub gpu_ms: Option<f64>,
    pub passes: Vec<(String, Option<f64>)>,
}

#[derive(Default)]
pub struct Stats {
    pub graph: VecDeque<FrameSample>,
    pub fps: f64,
    pub times: Times,
    /// Frames before this one, which are still in flight at a change of scene, are left out.
    first_frame: u64,
    /// When the last frame that is in `fps` began, and the frames since.
    since: Option<Instant>,
    recent: Vec<FrameTiming>,
}

pub fn milliseconds(time: Option<f64>) -> String {
    time.map_or("missing".into(), |ms| format!("{ms:.2} ms"))
}

/// The time of a frame's passes of one name or, with `None`, of all the scene's passes.
fn spent(timing: &FrameTiming, name: Option<&str>) -> Option<f64> {
    let passes = timing.passes().filter(|pass| name.map_or(pass.name != OWN_SCOPE, |name| pass.name == name));
    passes.map(|pass| pass.gpu_ms).try_fold(0.0, |sum, ms| Some(sum + ms?))
}

impl Stats {
    pub fn starting_at(first_frame: u64) -> Self {
        Self { first_frame, ..Self::default() }
    }

    /// Adds finished frames, and says whether the figures have changed.
    pub fn add(&mut self, timings: &mut Vec<FrameTiming>) -> bool {
        for timing in timings.drain(..).filter(|timing| timing.frame >= self.first_frame) {
            let start = timing.cpu.start;
            let gpu_ms = spent(&timing, None).map(|ms| ms as f32);
            match self.recent.last().map(|last| last.cpu.start).or(self.since) {
                Some(before) => {
                    self.graph.push_back(FrameSample { wall_ms: (start - before).as_secs_f32() * 1e3, gpu_ms });
                    self.recent.push(timing);
                }
                // The first frame compiles pipelines and uploads art. Its times stand only until there are others.
                None => {
                    self.since = Some(start);
                    self.times = Times::mean(&[timing]).unwrap_or_default();
                }
            }
        }
        self.graph.drain(..self.graph.len().saturating_sub(GRAPH_FRAMES));
        let Some((since, now)) = self.since.zip(self.recent.last().map(|last| last.cpu.start)) else { return false };
        if now - since < INTERVAL {
            return false;
        }
        self.since = Some(now);
        self.fps = self.recent.len() as f64 / (now - since).as_secs_f64();
        // While it is paused, the times of the last step stay.
        if let Some(times) = Times::mean(&self.recent) {
            self.times = times;
        }
        self.recent.clear();
        true
    }
}

impl Times {
    fn mean(timings: &[FrameTiming]) -> Option<Self> {
        let steps: Vec<_> =
            timings.iter().filter(|timing| timing.passes().any(|pass| pass.name != OWN_SCOPE)).collect();
        let mean = |name: Option<&str>| {
            let known: Vec<f64> = steps.iter().filter_map(|timing| spent(timing, name)).collect();
            (!known.is_empty()).then(|| known.iter().sum::<f64>() / known.len() as f64)
        };
        let mut passes: Vec<(String, Option<f64>)> = Vec::new();
        for pass in steps.iter().rev().flat_map(|timing| timing.passes()) {
            if pass.name != OWN_SCOPE && passes.iter().all(|(name, _)| *name != pass.name) {
                passes.push((pass.name.clone(), mean(Some(&pass.name))));
            }
        }
        (!steps.is_empty()).then(|| Self { gpu_ms: mean(None), passes })
    }
}
