//! When memory that is no longer needed is given back.
//!
//! A cache keeps what a heavy frame made it allocate for [`Patience::LONG`], and the device's heap keeps what the cache
//! then drops for [`Patience::SHORT`]. Together that is 64 frames or two seconds.

use std::time::{Duration, Instant};

/// Something is oversized while it has more than this many times the room that it uses.
pub(crate) const MOST_SLACK: u64 = 4;

/// When a frame began: as a count of the frames that its queue has begun, and on the host's clock.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Moment {
    frame: u64,
    time: Instant,
}

impl Moment {
    /// The present, before any frame.
    pub fn first() -> Self {
        Self { frame: 0, time: Instant::now() }
    }

    /// The present, one frame on.
    pub fn next(self) -> Self {
        Self { frame: self.frame + 1, time: Instant::now() }
    }
}

/// How long to keep something that goes unneeded: for so many frames or so much time, whichever is over first. Frames
/// alone would keep it for minutes in a program that draws rarely.
#[derive(Clone, Copy)]
pub(crate) struct Patience {
    frames: u64,
    time: Duration,
}

impl Patience {
    /// For what a heavy frame made grow, and the next heavy one would need again.
    pub const LONG: Self = Self { frames: 48, time: Duration::from_millis(1500) };
    /// For what is worth keeping only if every few frames need it.
    pub const SHORT: Self = Self { frames: 16, time: Duration::from_millis(500) };
}

/// Knows how long something has gone unneeded. It may be asked several times in a frame, or only in some frames.
#[derive(Clone, Debug, Default)]
pub(crate) struct IdleClock {
    last_needed: Option<Moment>,
}

impl IdleClock {
    /// Notes whether the thing is needed `now`, and says whether the time has come to give it back. If it has, the
    /// clock starts again.
    pub fn has_run_out(&mut self, needed: bool, now: Moment, patience: Patience) -> bool {
        let since = self.last_needed.get_or_insert(now);
        // A new queue counts its frames from the start again.
        let frames = now.frame.saturating_sub(since.frame);
        let has_run_out = !needed && (frames >= patience.frames || now.time - since.time >= patience.time);
        if needed || has_run_out {
            *since = now;
        }
        has_run_out
    }

    /// Notes how much of `capacity` is used `now`, and says whether it has been oversized for [`Patience::LONG`]. To
    /// leave small things alone, give a floor for `used`.
    pub fn should_shrink(&mut self, used: u64, capacity: u64, now: Moment) -> bool {
        self.has_run_out(capacity <= used.saturating_mul(MOST_SLACK), now, Patience::LONG)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The frames from 0 to 999 at which `ask` says yes, when frames are so far apart.
    fn frames_when(interval: Duration, mut ask: impl FnMut(&mut IdleClock, Moment) -> bool) -> Vec<u32> {
        let start = Instant::now();
        let mut clock = IdleClock::default();
        let moment = |frame: u32| Moment { frame: frame.into(), time: start + interval * frame };
        (0..1000).filter(|&frame| ask(&mut clock, moment(frame))).collect()
    }

    #[test]
    fn it_runs_out_after_frames_or_time_whichever_is_first() {
        let needed_once = |clock: &mut IdleClock, now: Moment| clock.has_run_out(now.frame == 0, now, Patience::LONG);
        assert_eq!(frames_when(Duration::from_millis(1), needed_once)[..2], [48, 96]);
        assert_eq!(frames_when(Duration::from_millis(500), needed_once)[0], 3);
        assert_eq!(frames_when(Duration::from_secs(60), needed_once)[0], 1);
    }

    #[test]
    fn it_counts_the_frames_in_which_it_is_not_asked() {
        let every_third =
            |clock: &mut IdleClock, now: Moment| now.frame.is_multiple_of(3) && clock.should_shrink(0, 1, now);
        assert_eq!(frames_when(Duration::ZERO, every_third)[0], 48);
    }

    #[test]
    fn bursts_and_slow_frames_keep_what_they_need() {
        let used = |now: Moment| if now.frame.is_multiple_of(48) { 100 } else { 1 };
        assert_eq!(frames_when(Duration::ZERO, |clock, now| clock.should_shrink(used(now), 400, now)), [0; 0]);
        assert_eq!(frames_when(Duration::from_secs(60), |clock, now| clock.should_shrink(100, 400, now)), [0; 0]);
    }
}
