//! Whether one run's samples are really slower than another's.
//!
//! A shared machine has two kinds of noise. Whole runs drift, which the machine's measured speed accounts for, and the
//! threshold for what is left. And other work comes in bursts, which only ever add time: so a change counts only if
//! the quietest stretch of the run shows it too.

use super::stats::{median, stretches};
use super::{Clock, Series};

/// With fewer samples than this, even a change in every one of them could be chance.
pub(super) const FEWEST_SAMPLES: usize = 5;

/// A change below this part of the frame is not judged: the scheduler alone can double a pass of microseconds.
const SLIGHT: f64 = 0.03;

/// Nor, on a software device, is one below this. Waking its threads takes up to a tenth of a millisecond, or nothing.
const SLIGHT_MS_IN_SOFTWARE: f64 = 0.15;

/// Past this ratio between its two speeds, the machine was in another state. Small passes and the host's work then move
/// by many times as much as it did, so only a change of [`SLIGHT_IF_UNSETTLED`] of the frame is judged, and no CPU time.
const UNSETTLED: f64 = 1.1;
const SLIGHT_IF_UNSETTLED: f64 = 0.25;

/// A pass is held against the rest of its frame if that is at least this part of it.
const LEAST_REST: f64 = 0.1;

/// What became of one time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// The median moved by no more than the threshold.
    Same,
    /// It is slower by more than the threshold, throughout the run.
    Regressed,
    /// It is faster by as much, throughout the run.
    Improved,
    /// The median moved by more than the threshold, but so did the machine's speed, or the rest of the frame.
    Drift,
    /// The median moved by more than the threshold, but only in part of the run.
    Noisy,
    /// The median moved by more than the threshold, but by too small a part of the frame to tell from noise.
    Slight,
    /// One of the runs has too few samples, or none.
    Unmeasured,
    /// Only the old run has this pass.
    Removed,
    /// Only the new run has this pass.
    Added,
}

/// Judges the times of one scene.
pub(super) struct Judge {
    /// The ratio that a change must pass.
    limit: f64,
    /// The machine's speed in the new run, over its speed in the old.
    machine: f64,
    least_ms: f64,
    old_wall_ms: f64,
    /// The frame's old and new GPU time, unless it is missing or has itself changed.
    steady_gpu_ms: Option<[f64; 2]>,
    old_gpu_ms: f64,
}

impl Judge {
    /// Takes the old and the new run's series, which begin with the frame's wall, CPU and GPU time.
    pub fn new([old, new]: [&[Series]; 2], limit: f64, machine: Option<f64>, software: bool) -> Self {
        let typical = |series: &Series| series.summary().map(|summary| summary.median);
        let mut judge = Self {
            limit,
            machine: machine.unwrap_or(1.0),
            least_ms: if software { SLIGHT_MS_IN_SOFTWARE } else { 0.0 },
            old_wall_ms: typical(&old[0]).unwrap_or(0.0),
            steady_gpu_ms: None,
            old_gpu_ms: typical(&old[2]).unwrap_or(0.0),
        };
        if !matches!(judge.verdict(&old[2], &new[2]), Verdict::Regressed | Verdict::Improved) {
            judge.steady_gpu_ms = typical(&old[2]).zip(typical(&new[2])).map(Into::into);
        }
        judge
    }

    pub fn verdict(&self, old: &Series, new: &Series) -> Verdict {
        let whole_frame = old.path.is_empty();
        let clock = old.clock;
        let old = &old.samples[..];
        let new = &new.samples[..];
        let fewest = old.len().min(new.len());
        if fewest < FEWEST_SAMPLES {
            return Verdict::Unmeasured;
        }
        let (old_ms, new_ms) = (median(old), median(new));
        // The other passes ran at the same moments, so they are the best witness of drift.
        let rest = self.steady_gpu_ms.filter(|_| !whole_frame).map(|[old, new]| [old - old_ms, new - new_ms]);
        let rest = rest.filter(|rest| rest[0].min(rest[1]) >= LEAST_REST * self.old_gpu_ms).map(|[old, new]| old / new);
        // A faster machine may hide part of a regression, so half of the threshold is enough as measured. But work on
        // one core need not gain from it: the host's, or that of a pass with no witness.
        let raw_limit =
            if (whole_frame && clock != Clock::Cpu) || rest.is_some() { self.limit.sqrt() } else { self.limit };
        let speeds = [self.machine, rest.unwrap_or(self.machine)];
        let (verdict, runs, speeds) = match new_ms > old_ms {
            true => (Verdict::Regressed, [old, new], speeds),
            false => (Verdict::Improved, [new, old], speeds.map(f64::recip)),
        };
        let clears = |fast: f64, slow: f64| {
            slow > fast * raw_limit && speeds.iter().all(|speed| slow * speed > fast * self.limit)
        };

        let (fast, slow) = (old_ms.min(new_ms), old_ms.max(new_ms));
        let frame_ms = if clock == Clock::Gpu { self.old_gpu_ms } else { self.old_wall_ms };
        let [fast_parts, slow_parts] = runs.map(|run| stretches(run, fewest).map(median).collect::<Vec<_>>());
        let quietest = |parts: &[f64]| parts.iter().copied().fold(f64::INFINITY, f64::min);
        // Runs are deterministic, so the same stretch of each did the same work, even in a scene whose cost varies.
        let slower = fast_parts.iter().zip(&slow_parts).filter(|(fast, slow)| slow > fast).count();
        let unsettled = self.machine.max(self.machine.recip()) > UNSETTLED;
        let part = if unsettled && !whole_frame { SLIGHT_IF_UNSETTLED } else { SLIGHT };
        let slight = slow - fast < part * frame_ms || (!whole_frame && slow - fast < self.least_ms);

        if !clears(fast, slow) || (unsettled && clock == Clock::Cpu) {
            if slow > fast * self.limit { Verdict::Drift } else { Verdict::Same }
        } else if slight {
            Verdict::Slight
        } else if !clears(quietest(&fast_parts), quietest(&slow_parts)) || slower * 5 < slow_parts.len() * 4 {
            Verdict::Noisy
        } else {
            verdict
        }
    }
}
