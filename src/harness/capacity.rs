//! The search for the largest count that fits a frame's budget.

use super::stats::{median, stretches};

/// The search ends when the count is known to within this part of itself. Frame times are no steadier than that.
const PRECISION: f64 = 0.03;

const FIRST_COUNT: u32 = 1000;

/// No step up multiplies the count by more than this, so that no trial takes very long.
const LARGEST_STEP: f64 = 8.0;

pub(super) struct CapacitySearch {
    budget_ms: f64,
    most: u32,
    /// How many answers a whole run has not confirmed.
    refuted: u32,
    /// Each count tried, with its frame time.
    pub trials: Vec<(u32, f64)>,
}

impl CapacitySearch {
    pub fn new(budget_ms: f64, most: u32) -> Self {
        Self { budget_ms, most, refuted: 0, trials: Vec::new() }
    }

    /// Notes the frame times of a trial or of a `whole` run, and returns whether they fit the budget.
    pub fn record(&mut self, count: u32, whole: bool, wall_ms: &[f64]) -> bool {
        // A trial counts by its quietest third, so that one burst of other work does not rule out all above it.
        let frame_ms = stretches(wall_ms, if whole { 1 } else { 3 }).map(median).fold(f64::INFINITY, f64::min);
        self.refuted += u32::from(whole && frame_ms > self.budget_ms);
        self.trials.push((count, frame_ms));
        frame_ms <= self.budget_ms
    }

    /// The count to try next, and whether it is the answer, to be confirmed. A count that has failed once stays ruled
    /// out with all above it, so the search ends however noisy the times are.
    pub fn next(&self) -> (u32, bool) {
        if let Some(&(count, ms)) = self.trials.last().filter(|_| self.refuted > 0) {
            // Whole runs are long, so each step down is bolder than the last.
            let margin = (1.0 - PRECISION / 2.0).powf(2f64.powf(self.refuted.into()));
            return (((f64::from(count) * self.budget_ms / ms * margin) as u32).max(1), true);
        }
        let failed = self.trials.iter().filter(|(_, ms)| *ms > self.budget_ms).map(|&(count, _)| count).min();
        let below = self.trials.iter().filter(|(count, _)| failed.is_none_or(|failed| *count < failed));
        match (below.max_by_key(|(count, _)| count), failed) {
            (None, None) => (FIRST_COUNT.min(self.most), false),
            (None, Some(failed)) => ((failed / LARGEST_STEP as u32).max(1), failed == 1),
            (Some(&(held, _)), None) if held == self.most => (held, true),
            (Some(&(held, ms)), None) => {
                // A frame has a fixed cost too, so scaling by the time falls short: aim beyond.
                let step = (2.0 * self.budget_ms / ms).min(LARGEST_STEP);
                (((f64::from(held) * step) as u32).min(self.most), false)
            }
            (Some(&(held, _)), Some(failed)) if f64::from(failed - held) <= (f64::from(held) * PRECISION).max(1.0) => {
                (held, true)
            }
            (Some(&(held, _)), Some(failed)) => {
                (((f64::from(held) * f64::from(failed)).sqrt() as u32).max(held + 1), false)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The confirmed count, and the number of trials.
    fn search(most: u32, mut cost: impl FnMut(f64) -> f64) -> (Option<u32>, usize) {
        let mut search = CapacitySearch::new(16.0, most);
        loop {
            let (count, last) = search.next();
            let held = search.record(count, last, &[cost(count.into())]);
            if last && (held || count == 1) {
                return (held.then_some(count), search.trials.len());
            }
        }
    }

    #[test]
    fn finds_the_count_within_three_percent_in_few_trials() {
        for truth in [1, 7, 999, 1000, 54_321, 3_000_000] {
            let (found, trials) = search(10_000_000, |count| 12.0 + 4.0 * count / f64::from(truth));
            assert!((truth * 97 / 100..=truth).contains(&found.unwrap()) && trials <= 22, "{found:?} in {trials}");
        }
        assert_eq!(search(5000, |_| 1.0).0, Some(5000));
        assert_eq!(search(5000, |_| 17.0).0, None);
    }

    #[test]
    fn ends_near_the_truth_on_a_noisy_machine() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..200 {
            let (found, trials) = search(u32::MAX, |count| count / 1000.0 * (1.0 + 0.2 * random.f64()));
            assert!((11_000..=16_000).contains(&found.unwrap()) && trials < 40, "{found:?} in {trials}");
        }
    }
}
