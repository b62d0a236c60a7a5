//! Whether one run's samples are really slower than another's.
//!
//! A shared machine has two kinds of noise. Whole runs drift, which the machine's measured speed accounts for, and the
//! threshold for what is left. And other work comes in bursts, which only ever add time: so a change counts only if
//! the quietest stretch of the run shows it too.

use super::stats::{median, stretches};

/// With fewer samples than this, even a change in every one of them could be chance.
pub(super) const FEWEST_SAMPLES: usize = 5;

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
    /// The median moved by more than the threshold, but the machine's own speed explains that.
    Machine,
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

/// What a change must clear.
#[derive(Clone, Copy)]
pub(super) struct Bar {
    /// The ratio that it must pass, once the machine's speed is allowed for.
    pub limit: f64,
    /// The ratio that it must pass as measured.
    pub raw_limit: f64,
    /// The milliseconds that it must amount to.
    pub floor: f64,
    /// The machine's speed in the new run, over its speed in the old.
    pub machine: f64,
}

pub(super) fn judge(old: &[f64], new: &[f64], bar: Bar) -> Verdict {
    let fewest = old.len().min(new.len());
    if fewest < FEWEST_SAMPLES {
        return Verdict::Unmeasured;
    }
    let (verdict, fast, slow, machine) = match median(new) > median(old) {
        true => (Verdict::Regressed, old, new, bar.machine),
        false => (Verdict::Improved, new, old, bar.machine.recip()),
    };
    let [fast_parts, slow_parts] = [fast, slow].map(|run| stretches(run, fewest).map(median).collect::<Vec<_>>());
    let quietest = |parts: &[f64]| parts.iter().copied().fold(f64::INFINITY, f64::min);
    // Runs are deterministic, so the same stretch of each did the same work, even in a scene whose cost varies.
    let slower = fast_parts.iter().zip(&slow_parts).filter(|(fast, slow)| slow > fast).count();
    let clears = |fast: f64, slow: f64| slow > fast * bar.raw_limit && slow * machine > fast * bar.limit;
    let (fast, slow) = (median(fast), median(slow));

    if !clears(fast, slow) {
        if slow > fast * bar.limit { Verdict::Machine } else { Verdict::Same }
    } else if slow - fast < bar.floor {
        Verdict::Slight
    } else if !clears(quietest(&fast_parts), quietest(&slow_parts)) || slower * 5 < slow_parts.len() * 4 {
        Verdict::Noisy
    } else {
        verdict
    }
}
