//! A handle on a frame's submission, which tells its status.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::error::{Result, misuse};
use crate::gpu::device::logical::Device;

/// The two states that are not timeline values. The timeline starts at 0, so no submission signals that.
const RECORDING: u64 = 0;
const DROPPED: u64 = u64::MAX;

/// What has become of a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(alias("Status", "SubmissionStatus"))]
pub enum Fate {
    /// It is still being recorded.
    Recording,
    /// It was submitted. The GPU may not have finished it.
    Submitted,
    /// It was dropped, or its submit failed. Nothing that it recorded happened.
    Dropped,
}

/// A handle on one frame that outlives it.
#[derive(Clone, Debug)]
#[doc(alias("Submission", "SubmissionIndex", "Fence"))]
pub struct Receipt {
    device: Device,
    number: u64,
    /// `RECORDING`, `DROPPED`, or the timeline value that the frame signals.
    state: Arc<AtomicU64>,
}

impl Receipt {
    /// The frame's number. Frames count from 1, and one that is dropped gives its number to the next.
    pub fn frame(&self) -> u64 {
        self.number
    }

    /// What has become of the frame.
    #[doc(alias = "status")]
    pub fn fate(&self) -> Fate {
        match self.state.load(Ordering::Acquire) {
            RECORDING => Fate::Recording,
            DROPPED => Fate::Dropped,
            _ => Fate::Submitted,
        }
    }

    /// Whether the GPU has finished the frame. It never waits. For a dropped frame it is an error.
    pub fn is_complete(&self) -> Result<bool> {
        Ok(self.fate() != Fate::Recording && self.timeline_value()? <= self.device.completed()?)
    }

    /// Waits until the GPU has finished the frame, which must have been submitted.
    pub fn wait(&self) -> Result<()> {
        if self.is_complete()? { Ok(()) } else { self.device.wait_for(self.timeline_value()?) }
    }

    fn timeline_value(&self) -> Result<u64> {
        let number = self.number;
        match self.state.load(Ordering::Acquire) {
            RECORDING => {
                Err(misuse!(Order, "frame {number} is still being recorded; submit it before you wait for it"))
            }
            DROPPED => {
                Err(misuse!(Stale, "frame {number} was dropped, so it has no results; ask again in a new frame"))
            }
            value => Ok(value),
        }
    }

    /// Whether both are handles on one frame. Their numbers cannot tell, since a dropped frame gives its own away.
    pub(in crate::gpu) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.state, &other.state)
    }

    pub(super) fn mark_submitted(&self, value: u64) {
        self.state.store(value, Ordering::Release);
    }

    /// Does nothing if the frame was submitted.
    pub(super) fn mark_dropped(&self) {
        mark_dropped(&self.state);
    }
}

/// Issues the handles, and uses again those that nobody kept, so that a steady frame allocates nothing.
#[derive(Default)]
pub(super) struct SubmissionPool {
    /// The states of the latest frames, oldest first.
    states: Vec<Arc<AtomicU64>>,
}

impl SubmissionPool {
    /// A program that keeps the handles of more frames than this allocates one in every frame.
    const CAPACITY: usize = 8;

    pub fn issue(&mut self, device: &Device, number: u64) -> Receipt {
        // A frame that was leaked with `mem::forget` never ran its destructor.
        if let Some(previous) = self.states.last() {
            mark_dropped(previous);
        }
        let unshared = self.states.iter_mut().position(|state| Arc::get_mut(state).is_some());
        let state = unshared.map_or_else(Arc::default, |index| self.states.remove(index));
        state.store(RECORDING, Ordering::Relaxed);
        if self.states.len() == Self::CAPACITY {
            self.states.remove(0);
        }
        self.states.push(state.clone());
        Receipt { device: device.clone(), number, state }
    }
}

fn mark_dropped(state: &AtomicU64) {
    let _ = state.compare_exchange(RECORDING, DROPPED, Ordering::Release, Ordering::Relaxed);
}
