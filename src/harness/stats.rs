//! Statistics of frame times. Neighbouring frames share their noise, so nothing here treats them as independent.

/// How many stretches of consecutive frames a run is cut into. Stretches are long enough to be nearly independent.
const STRETCHES: usize = 10;

/// Student's t for a two-sided 95% interval, by degrees of freedom from 1.
const T_95: [f64; STRETCHES - 1] = [12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262];

/// The distribution of one time over a run, in milliseconds.
///
/// ```
/// use ashglow::harness::Summary;
///
/// let summary = Summary::of(&[4.0, 5.0, 4.5, 30.0, 4.2]).unwrap();
/// assert_eq!((summary.median, summary.worst), (4.5, 30.0));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// The number of samples.
    pub samples: usize,
    /// Half of the samples are at or below this.
    pub median: f64,
    /// 95% of the samples are at or below this.
    pub p95: f64,
    /// 99% of the samples are at or below this.
    pub p99: f64,
    /// The largest sample.
    pub worst: f64,
    /// A 95% confidence interval for the median within this run, which one sample cannot give. It comes from how far
    /// the medians of ten stretches of consecutive frames lie from the whole run's.
    pub interval: Option<[f64; 2]>,
}

impl Summary {
    /// Sums up `samples`, given in the order of their frames. Returns `None` if there are none.
    pub fn of(samples: &[f64]) -> Option<Self> {
        let sorted = sorted(samples);
        let &best = sorted.first()?;
        let &worst = sorted.last()?;
        let middle = quantile(&sorted, 0.5);
        let medians: Vec<_> = stretches(samples, samples.len()).map(median).collect();
        let interval = medians.len().checked_sub(2).map(|index| {
            let count = medians.len() as f64;
            let variance = medians.iter().map(|each| (each - middle).powi(2)).sum::<f64>() / (count - 1.0);
            let reach = T_95[index] * (variance / count).sqrt();
            [(middle - reach).max(best), (middle + reach).min(worst)]
        });
        let p95 = quantile(&sorted, 0.95);
        let p99 = quantile(&sorted, 0.99);
        Some(Self { samples: samples.len(), median: middle, p95, p99, worst, interval })
    }
}

/// `samples` cut into ten nearly equal stretches, or into `most` if that is fewer.
pub(super) fn stretches(samples: &[f64], most: usize) -> impl Iterator<Item = &[f64]> {
    let total = samples.len();
    let count = STRETCHES.min(most).min(samples.len());
    (0..count).map(move |index| &samples[index * total / count..(index + 1) * total / count])
}

/// The median of at least one sample.
pub(super) fn median(samples: &[f64]) -> f64 {
    percentile(samples, 50.0)
}

/// A percentile of at least one sample.
pub(super) fn percentile(samples: &[f64], percent: f64) -> f64 {
    quantile(&sorted(samples), percent / 100.0)
}

fn sorted(samples: &[f64]) -> Vec<f64> {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted
}

/// Interpolates between ranks, as NumPy, R and spreadsheets do by default.
fn quantile(sorted: &[f64], fraction: f64) -> f64 {
    let rank = (sorted.len() - 1) as f64 * fraction;
    let below = sorted[rank.floor() as usize];
    let above = sorted[rank.ceil() as usize];
    below + (above - below) * rank.fract()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_interpolate_between_ranks() {
        let summary = Summary::of(&(1..=100).rev().map(f64::from).collect::<Vec<_>>()).unwrap();
        assert_eq!((summary.median, summary.worst), (50.5, 100.0));
        assert!((summary.p95 - 95.05).abs() < 1e-9 && (summary.p99 - 99.01).abs() < 1e-9);
        assert_eq!(Summary::of(&[]), None);
        assert_eq!(Summary::of(&[3.0]).unwrap().interval, None);
    }

    #[test]
    fn the_interval_covers_the_true_median_of_correlated_frames() {
        let mut random = fastrand::Rng::with_seed(1);
        for memory in [0.0, 0.8] {
            let covers = |_: &u32| {
                let mut noise = 0.0;
                let mut next = || {
                    noise = memory * noise + random.f64() - 0.5;
                    10.0 + noise
                };
                let samples: Vec<_> = (0..300).map(|_| next()).collect();
                let [low, high] = Summary::of(&samples).unwrap().interval.unwrap();
                (low..=high).contains(&10.0)
            };
            let covered = (0..500).filter(covers).count();
            assert!((455..=492).contains(&covered), "{covered} of 500 at a correlation of {memory}");
        }
    }
}
