//! Where a frame's time went, as plain data.

use std::fmt;
use std::ops::Range;
use std::time::Instant;

use super::Counters;

/// The timings of one frame. A time that the device did not give is `None`, never zero.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FrameTiming {
    /// The frame's number.
    pub frame: u64,
    /// When the host recorded it, from the start of the frame to its submit.
    pub cpu: Range<Instant>,
    /// The GPU's clock at the frame's start and end.
    pub ticks: Option<[u64; 2]>,
    /// The GPU's time for the whole frame.
    pub gpu_ms: Option<f64>,
    /// The GPU's time for drawing the frame to a window, which `gpu_ms` leaves out.
    pub present_ms: Option<f64>,
    /// The passes and scopes, in the order that they began.
    pub scopes: Vec<ScopeTiming>,
    /// How much the frame recorded.
    pub counters: Counters,
    /// The bytes that images and buffers took when it was submitted.
    pub memory_in_use: u64,
}

/// The timings of one pass, or of one [`Frame::scope`](super::Frame::scope).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ScopeTiming {
    /// Its name.
    pub name: String,
    /// How many scopes enclose it.
    pub depth: u32,
    /// When the host recorded it.
    pub cpu: Range<Instant>,
    /// The GPU's clock at its start and end.
    pub ticks: Option<[u64; 2]>,
    /// The GPU's time for it, with its barriers.
    pub gpu_ms: Option<f64>,
}

impl FrameTiming {
    /// The host's time for recording the frame.
    pub fn cpu_ms(&self) -> f64 {
        (self.cpu.end - self.cpu.start).as_secs_f64() * 1e3
    }

    /// The outermost passes and scopes, whose times add up to the frame's.
    pub fn passes(&self) -> impl Iterator<Item = &ScopeTiming> {
        self.scopes.iter().filter(|scope| scope.depth == 0)
    }
}

impl fmt::Display for FrameTiming {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ms = |time: Option<f64>| time.map_or("missing".into(), |ms| format!("{ms:.2} ms"));
        write!(f, "frame {}: CPU {:.2} ms, GPU {}", self.frame, self.cpu_ms(), ms(self.gpu_ms))?;
        self.passes().try_for_each(|pass| write!(f, ", {} {}", pass.name, ms(pass.gpu_ms)))
    }
}

/// A GPU's timestamp counter.
#[derive(Clone, Copy, Debug)]
pub(super) struct Clock {
    /// From 1 to 64.
    pub bits: u32,
    /// Nanoseconds per tick.
    pub period: f32,
}

impl Clock {
    /// The valid bits of `ticks`.
    pub fn mask(self, ticks: u64) -> u64 {
        ticks & (u64::MAX >> (64 - self.bits))
    }

    /// The time between two stamps, across a wrap of the counter. An end before its start would read as nearly a whole
    /// turn of the counter, and is no time at all.
    pub fn elapsed_ms(self, [start, end]: [u64; 2]) -> Option<f64> {
        let ticks = self.mask(end.wrapping_sub(start));
        (ticks <= self.mask(u64::MAX) / 2).then(|| ticks as f64 * f64::from(self.period) / 1e6)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_runs_on_across_a_wrap() {
        let ms = Clock { bits: 36, period: 52.0833 }.elapsed_ms([(1 << 36) - 5, 10]).unwrap();
        assert!((ms * 1e6 - 781.25).abs() < 0.01, "{ms}");
        assert_eq!(Clock { bits: 64, period: 1.0 }.elapsed_ms([u64::MAX, 999_999]), Some(1.0));
    }

    #[test]
    fn an_end_before_its_start_is_missing() {
        assert_eq!(Clock { bits: 36, period: 1.0 }.elapsed_ms([1000, 0]), None);
    }
}
