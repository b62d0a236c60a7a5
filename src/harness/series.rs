//! A scene's frames turned sideways: one run of samples for each thing that was timed.

use std::collections::HashMap;
use std::fmt;

use super::stats::median;
use super::{PassRecord, SceneRecord, Summary};

/// Whose time a sample is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Clock {
    /// From the completion of one frame to the next.
    Wall,
    /// The host's work.
    Cpu,
    /// The device's work.
    Gpu,
}

impl fmt::Display for Clock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Wall => "wall",
            Self::Cpu => "CPU",
            Self::Gpu => "GPU",
        })
    }
}

/// One time, frame after frame. Passes of one name within a frame are added together.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Series {
    /// The names of the scopes from the outermost inwards. It is empty for the whole frame.
    pub path: Vec<String>,
    /// Whose time it is.
    pub clock: Clock,
    /// The index of each frame that has a sample. A frame has none if the pass did not run, or its time is missing.
    pub frames: Vec<usize>,
    /// The time in each of those frames, in milliseconds.
    pub samples: Vec<f64>,
}

impl Series {
    /// The statistics of the samples, if there are any.
    pub fn summary(&self) -> Option<Summary> {
        Summary::of(&self.samples)
    }

    fn new(path: &[&str], clock: Clock, times: impl Iterator<Item = (usize, Option<f64>)>) -> Self {
        let (frames, samples) = times.filter_map(|(frame, ms)| Some((frame, ms?))).unzip();
        Self { path: path.iter().map(|&name| name.into()).collect(), clock, frames, samples }
    }
}

impl SceneRecord {
    /// The frame's wall, CPU and GPU time, then the GPU and CPU time of each pass, each before the scopes inside it.
    pub fn series(&self) -> Vec<Series> {
        let frames = || self.frames.iter().enumerate();
        let mut all = vec![
            Series::new(&[], Clock::Wall, frames().map(|(index, frame)| (index, Some(frame.wall_ms)))),
            Series::new(&[], Clock::Cpu, frames().map(|(index, frame)| (index, frame.cpu_ms))),
            Series::new(&[], Clock::Gpu, frames().map(|(index, frame)| (index, frame.gpu_ms))),
        ];
        let passes = frames().flat_map(|(index, frame)| frame.passes.iter().map(move |pass| (index, pass)));
        gather(&[], passes.collect(), &mut all);
        all
    }

    /// The statistics of the frames' wall time.
    pub fn wall(&self) -> Option<Summary> {
        Summary::of(&self.frames.iter().map(|frame| frame.wall_ms).collect::<Vec<_>>())
    }

    /// The median of the counter `name` over the frames that have it.
    pub(super) fn counter(&self, name: &str) -> Option<f64> {
        let counts: Vec<_> = self.frames.iter().filter_map(|frame| Some(*frame.counters.get(name)? as f64)).collect();
        (!counts.is_empty()).then(|| median(&counts))
    }
}

/// Adds the series of `passes`, which are siblings under `parent`, each with the index of its frame.
fn gather(parent: &[&str], passes: Vec<(usize, &PassRecord)>, all: &mut Vec<Series>) {
    for (name, runs) in group(passes, |(_, pass)| pass.name.as_str()) {
        let path = [parent, &[name]].concat();
        for clock in [Clock::Gpu, Clock::Cpu] {
            let time = |(_, pass): &(usize, &PassRecord)| if clock == Clock::Gpu { pass.gpu_ms } else { pass.cpu_ms };
            // One missing part makes the sum missing: a partial sum would look like a fast frame.
            let sums = runs.chunk_by(|a, b| a.0 == b.0).map(|frame| (frame[0].0, frame.iter().map(time).sum()));
            all.push(Series::new(&path, clock, sums));
        }
        let inner = runs.iter().flat_map(|&(frame, pass)| pass.scopes.iter().map(move |scope| (frame, scope)));
        gather(&path, inner.collect(), all);
    }
}

/// `items` grouped by key, with the groups in the order of their first members.
pub(super) fn group<T, K: Clone + Eq + std::hash::Hash>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<(K, Vec<T>)> {
    let mut groups = Vec::<(K, Vec<T>)>::new();
    let mut places = HashMap::new();
    for item in items {
        let place = *places.entry(key(&item)).or_insert_with_key(|key| {
            groups.push((key.clone(), Vec::new()));
            groups.len() - 1
        });
        groups[place].1.push(item);
    }
    groups
}
