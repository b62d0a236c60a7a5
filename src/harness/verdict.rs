//! Whether one run's samples are really slower than another's.
//!
//! A shared machine has two kinds of noise. Whole runs drift, which the threshold allows for. And other work comes in
//! bursts, which only ever add time: so a change counts only if the quietest stretch of the run shows it too.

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

/// Judges `new` against `old`. A change must pass the ratio `limit`, and be at least `floor` milliseconds.
pub(super) fn judge(old: &[f64], new: &[f64], limit: f64, floor: f64) -> Verdict {
    if old.len().min(new.len()) < FEWEST_SAMPLES {
        return Verdict::Unmeasured;
    }
    let (verdict, fast, slow) =
        if median(new) > median(old) { (Verdict::Regressed, old, new) } else { (Verdict::Improved, new, old) };
    let most = old.len().min(new.len());
    let [fast_parts, slow_parts] = [fast, slow].map(|run| stretches(run, most).map(median).collect::<Vec<_>>());
    let quietest = |parts: &[f64]| parts.iter().copied().fold(f64::INFINITY, f64::min);
    // Runs are deterministic, so the same stretch of each did the same work, even in a scene whose cost varies.
    let slower = fast_parts.iter().zip(&slow_parts).filter(|(fast, slow)| slow > fast).count();

    if median(slow) <= median(fast) * limit {
        Verdict::Same
    } else if median(slow) - median(fast) < floor {
        Verdict::Slight
    } else if quietest(&slow_parts) <= quietest(&fast_parts) * limit || slower * 5 < slow_parts.len() * 4 {
        Verdict::Noisy
    } else {
        verdict
    }
}
