//! A GPU's timestamp counter: its width, its rate, and its wrapping.

use crate::gpu::device::adapter::Adapter;

const NANOSECONDS_PER_MS: f64 = 1e6;

#[derive(Clone, Copy, Debug)]
pub(super) struct GpuClock {
    /// From 1 to 64.
    pub bits: u32,
    /// Nanoseconds per tick.
    pub period: f32,
}

impl GpuClock {
    pub fn of(adapter: &Adapter) -> Self {
        Self { bits: adapter.timestamp_bits, period: adapter.timestamp_period }
    }

    /// The valid bits of `ticks`.
    pub fn mask(self, ticks: u64) -> u64 {
        ticks & (u64::MAX >> (u64::BITS - self.bits))
    }

    /// The time between two timestamps, across a wrap of the counter. An end before its start would read as nearly a
    /// whole turn of the counter, and is no time at all.
    pub fn elapsed_ms(self, [start, end]: [u64; 2]) -> Option<f64> {
        let ticks = self.mask(end.wrapping_sub(start));
        (ticks <= self.mask(u64::MAX) / 2).then(|| ticks as f64 * f64::from(self.period) / NANOSECONDS_PER_MS)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_runs_on_across_a_wrap() {
        let ms = GpuClock { bits: 36, period: 52.0833 }.elapsed_ms([(1 << 36) - 5, 10]).unwrap();
        assert!((ms * 1e6 - 781.25).abs() < 0.01, "{ms}");
        assert_eq!(GpuClock { bits: 64, period: 1.0 }.elapsed_ms([u64::MAX, 999_999]), Some(1.0));
    }

    #[test]
    fn an_end_before_its_start_is_missing() {
        assert_eq!(GpuClock { bits: 36, period: 1.0 }.elapsed_ms([1000, 0]), None);
    }
}
