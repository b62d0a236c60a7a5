//! A handle on what became of a frame.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::error::{Result, misuse};
use crate::gpu::device::logical::Device;

const RECORDING: u64 = 0;
const DROPPED: u64 = u64::MAX;

/// What has become of a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    pub fn fate(&self) -> Fate {
        match self.state.load(Ordering::Acquire) {
            RECORDING => Fate::Recording,
            DROPPED => Fate::Dropped,
            _ => Fate::Submitted,
        }
    }

    /// Whether the GPU has finished the frame. It never waits. For a dropped frame it is an error.
    pub fn is_complete(&self) -> Result<bool> {
        Ok(self.fate() != Fate::Recording && self.value()? <= self.device.completed()?)
    }

    /// Waits until the GPU has finished the frame, which must have been submitted.
    pub fn wait(&self) -> Result<()> {
        if self.is_complete()? { Ok(()) } else { self.device.wait_for(self.value()?) }
    }

    fn value(&self) -> Result<u64> {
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

    pub(in crate::gpu) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.state, &other.state)
    }

    pub(in crate::gpu) fn mark_submitted(&self, value: u64) {
        self.state.store(value, Ordering::Release);
    }

    /// Does nothing if the frame was submitted.
    pub(in crate::gpu) fn mark_dropped(&self) {
        let _ = self.state.compare_exchange(RECORDING, DROPPED, Ordering::Release, Ordering::Relaxed);
    }
}

/// Issues receipts, and uses again those that nobody kept, so that a steady frame allocates nothing.
#[derive(Default)]
pub(in crate::gpu) struct Receipts(Vec<Receipt>);

impl Receipts {
    const KEPT: usize = 8;

    pub fn issue(&mut self, device: &Device, number: u64) -> Receipt {
        // A frame that was leaked with `mem::forget` never ran its destructor.
        self.0.iter().for_each(Receipt::mark_dropped);
        let free = self.0.iter_mut().position(|receipt| Arc::get_mut(&mut receipt.state).is_some());
        let state = free.map_or_else(Arc::default, |index| self.0.remove(index).state);
        state.store(RECORDING, Ordering::Relaxed);
        if self.0.len() == Self::KEPT {
            self.0.remove(0);
        }
        let receipt = Receipt { device: device.clone(), number, state };
        self.0.push(receipt.clone());
        receipt
    }
}
