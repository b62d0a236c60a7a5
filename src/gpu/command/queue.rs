//! The queue: the ring of frames in flight, and the waits that let each be used again.

use std::collections::VecDeque;

use super::encoder::Encoder;
use super::frame::{Frame, QueueState};
use super::submission::SubmissionPool;
use crate::error::{Result, ensure};
use crate::gpu::device::logical::Device;
use crate::gpu::idle::Moment;
use crate::gpu::pipeline::cache::PipelineCache;
use crate::gpu::profile::calibration::Calibration;
use crate::gpu::profile::log::FrameLog;
use crate::gpu::profile::profiler::Profiling;
use crate::gpu::profile::timing::FrameTiming;

/// The deepest ring.
pub(in crate::gpu) const MOST_FRAMES_IN_FLIGHT: u32 = 3;
/// Timings that nobody drains are forgotten, oldest first, past this many.
const MOST_TIMINGS: usize = 256;

/// How to make a [`Queue`].
#[derive(Clone, Copy, Debug)]
pub struct QueueDesc {
    /// How many frames may be recorded or on the GPU at once, from 1 to 3. The default is 2.
    pub frames_in_flight: u32,
    /// Whether to take timestamps around every pass. See [`Queue::drain_timings`].
    pub timing: bool,
}

impl Default for QueueDesc {
    fn default() -> Self {
        Self { frames_in_flight: 2, timing: false }
    }
}

/// A frame's two submissions: its own commands, and those that draw it to a window.
struct FrameInFlight {
    encoder: Encoder,
    present_encoder: Encoder,
    number: u64,
}

impl FrameInFlight {
    fn new(device: &Device) -> Result<Self> {
        Ok(Self { encoder: Encoder::new(device)?, present_encoder: Encoder::new(device)?, number: 0 })
    }

    /// The timeline value that frees both encoders, while the GPU may be using one.
    fn pending(&self) -> Option<u64> {
        self.present_encoder.pending().or(self.encoder.pending())
    }

    /// The timings of the frame, if it was timed. The GPU must have finished it.
    fn timing(&self, calibration: Option<&mut Calibration>) -> Result<Option<FrameTiming>> {
        let Some(mut timing) = self.encoder.timing(self.number) else { return Ok(None) };
        if let (Some(calibration), Some([start, _])) = (calibration, timing.ticks) {
            timing.gpu_start = calibration.instant(start)?;
        }
        if self.present_encoder.pending().is_some() {
            timing.present_ms = self.present_encoder.timing(self.number).and_then(|present| present.gpu_ms);
        }
        Ok(Some(timing))
    }
}

/// Records and submits frames. A device has one at a time.
pub struct Queue {
    device: Device,
    ring: Vec<FrameInFlight>,
    state: QueueState,
    submissions: SubmissionPool,
    timings: VecDeque<FrameTiming>,
    calibration: Option<Calibration>,
}

impl Queue {
    /// Takes the device's queue, until the result is dropped.
    pub fn new(device: &Device, desc: &QueueDesc) -> Result<Self> {
        let count = desc.frames_in_flight;
        let in_range = (1..=MOST_FRAMES_IN_FLIGHT).contains(&count);
        ensure!(in_range, Value, "QueueDesc::frames_in_flight is {count}; use 1, 2 or 3");
        let ring = (0..count).map(|_| FrameInFlight::new(device)).collect::<Result<_>>()?;
        let calibration = Calibration::new(device)?;
        // Nothing fails after this, so `Drop` always gives the claim back.
        device.claim_queue()?;
        Ok(Self {
            device: device.clone(),
            ring,
            state: QueueState {
                frames_submitted: 0,
                last_log: FrameLog::default(),
                profiling: Profiling { timing: desc.timing, statistics: false },
                pipelines: PipelineCache::default(),
                now: Moment::first(),
            },
            submissions: SubmissionPool::default(),
            timings: VecDeque::new(),
            calibration,
        })
    }

    /// The queue's device.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Starts a frame. If all the frames in flight are on the GPU, it waits for the oldest.
    pub fn begin_frame(&mut self) -> Result<Frame<'_>> {
        let index = self.oldest();
        if let Some(value) = self.ring[index].pending() {
            self.device.wait_for(value)?;
            self.retire(value)?;
        }
        self.state.now = self.state.now.next();
        self.state.pipelines.evict_unreachable();

        let FrameInFlight { encoder, present_encoder, number } = &mut self.ring[index];
        *number = self.state.frames_submitted + 1;
        // SAFETY: the wait above was for the later of the two encoders' submissions.
        unsafe { encoder.begin(self.state.profiling, self.state.now) }?;
        let submission = self.submissions.issue(&self.device, *number);
        Ok(Frame::new(encoder, present_encoder, &mut self.state, submission))
    }

    /// Waits until the GPU has finished every submitted frame, and lets go of their resources.
    pub fn wait_idle(&mut self) -> Result<()> {
        let Some(value) = self.ring.iter().filter_map(FrameInFlight::pending).max() else { return Ok(()) };
        self.device.wait_for(value)?;
        self.retire(value)
    }

    /// Turns timestamps on or off, from the next frame.
    pub fn set_timing(&mut self, timing: bool) {
        self.state.profiling.timing = timing;
    }

    /// Turns pipeline statistics on or off for the frames that are timed, from the next one. They are off at first,
    /// and stay missing on a device that does not [have them](crate::gpu::Adapter::has_statistics).
    pub fn set_statistics(&mut self, statistics: bool) {
        self.state.profiling.statistics = statistics;
    }

    /// The timings of the frames that the GPU has finished since the last call, oldest first. It never waits.
    pub fn drain_timings(&mut self) -> Result<impl Iterator<Item = FrameTiming>> {
        self.retire(self.device.completed()?)?;
        Ok(self.timings.drain(..))
    }

    /// The passes and barriers of the frame that was submitted last.
    pub fn last_frame(&self) -> &FrameLog {
        &self.state.last_log
    }

    /// The place in the ring of the frame that was submitted longest ago, which the next one takes.
    fn oldest(&self) -> usize {
        (self.state.frames_submitted % self.ring.len() as u64) as usize
    }

    /// Collects the timings of every frame that the timeline has passed, oldest first, and lets go of its resources.
    fn retire(&mut self, completed: u64) -> Result<()> {
        let oldest = self.oldest();
        let (newer, older) = self.ring.split_at_mut(oldest);
        let is_finished = |frame: &&mut FrameInFlight| frame.pending().is_some_and(|value| value <= completed);
        for frame in older.iter_mut().chain(newer).filter(is_finished) {
            if let Some(timing) = frame.timing(self.calibration.as_mut())? {
                if self.timings.len() == MOST_TIMINGS {
                    self.timings.pop_front();
                }
                self.timings.push_back(timing);
            }
            frame.encoder.release();
            frame.present_encoder.release();
        }
        Ok(())
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.device.wait_until_idle();
        self.device.release_queue();
    }
}
