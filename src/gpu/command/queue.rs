//! The queue: the frames in flight, and what each of them owns until the GPU has finished it.

use std::any::Any;
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use ash::vk;

use super::arena::Arena;
use super::descriptors::Descriptors;
use super::frame::Frame;
use super::receipt::Receipts;
use super::recorder::Bound;
use crate::error::{Result, ensure};
use crate::gpu::device::logical::Device;
use crate::gpu::pipeline::cache::PipelineCache;
use crate::gpu::profile::calibration::Calibration;
use crate::gpu::profile::log::FrameLog;
use crate::gpu::profile::timestamps::Stamps;
use crate::gpu::profile::timing::FrameTiming;
use crate::gpu::sync::tracker::Tracker;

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

/// Everything that one command buffer needs, kept from frame to frame so that a steady frame allocates nothing.
pub(in crate::gpu) struct Slot {
    pub device: Device,
    pool: vk::CommandPool,
    pub commands: vk::CommandBuffer,
    pub arena: Arena,
    pub descriptors: Descriptors,
    pub tracker: Tracker,
    pub stamps: Stamps,
    pub log: FrameLog,
    /// What the commands use besides the tracker's resources: pipelines and staging buffers.
    pub held: Vec<Arc<dyn Any + Send + Sync>>,
    pub bound: Bound,
    /// Scratch for the NUL-terminated form of a label.
    pub label: Vec<u8>,
    /// The timeline value that frees the slot, while the GPU may be using it.
    pub pending: Option<u64>,
}

impl Slot {
    fn new(device: &Device) -> Result<Self> {
        let info = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::TRANSIENT)
            .queue_family_index(device.adapter().queue_family);
        // SAFETY: the device has a queue of this family.
        let pool = device.call("vkCreateCommandPool", |raw| unsafe { raw.create_command_pool(&info, None) })?;
        let mut slot = Self {
            device: device.clone(),
            pool,
            commands: vk::CommandBuffer::null(),
            arena: Arena::default(),
            descriptors: Descriptors::new(device),
            tracker: Tracker::default(),
            stamps: Stamps::new(device),
            log: FrameLog::default(),
            held: Vec::new(),
            bound: Bound::default(),
            label: Vec::new(),
            pending: None,
        };
        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        // SAFETY: the pool is new, and ours alone.
        slot.commands =
            device.call("vkAllocateCommandBuffers", |raw| unsafe { raw.allocate_command_buffers(&info) })?[0];
        Ok(slot)
    }

    /// Starts recording. The slot must not be pending.
    pub fn begin(&mut self, timing: bool) -> Result<()> {
        self.release();
        let (device, flags) = (&self.device, vk::CommandPoolResetFlags::empty());
        // SAFETY: the GPU is not using the slot, and `&mut self` keeps other threads from its pool.
        device.call("vkResetCommandPool", |raw| unsafe { raw.reset_command_pool(self.pool, flags) })?;
        self.descriptors.reset()?;
        self.arena.reset();
        self.log.clear();
        self.bound = Bound::default();
        let info = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the command buffer has just been reset.
        device.call("vkBeginCommandBuffer", |raw| unsafe { raw.begin_command_buffer(self.commands, &info) })?;
        self.stamps.begin(self.commands, timing)
    }

    /// Lets go of the resources. The commands that use them are finished, or will never be submitted.
    pub fn release(&mut self) {
        self.pending = None;
        self.tracker.clear();
        self.held.clear();
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        // SAFETY: the queue waits for the GPU before its slots are dropped.
        unsafe { self.device.raw().destroy_command_pool(self.pool, None) };
    }
}

/// A frame's two submissions: its own commands, and those that draw it to a window.
struct Flight {
    frame: Slot,
    present: Slot,
    number: u64,
}

impl Flight {
    fn pending(&self) -> Option<u64> {
        self.present.pending.or(self.frame.pending)
    }
}

/// What a frame changes in its queue when it is submitted.
#[derive(Default)]
pub(in crate::gpu) struct Ledger {
    pub submitted: u64,
    pub last_log: FrameLog,
    pub timing: bool,
    pub pipelines: PipelineCache,
}

/// Records and submits frames. A device has one at a time.
pub struct Queue {
    device: Device,
    flights: Vec<Flight>,
    ledger: Ledger,
    receipts: Receipts,
    timings: VecDeque<FrameTiming>,
    calibration: Option<Calibration>,
}

impl Queue {
    /// Takes the device's queue, until the result is dropped.
    pub fn new(device: &Device, desc: &QueueDesc) -> Result<Self> {
        let count = desc.frames_in_flight;
        ensure!((1..=3).contains(&count), Value, "QueueDesc::frames_in_flight is {count}; use 1, 2 or 3");
        let flight = |_| Ok(Flight { frame: Slot::new(device)?, present: Slot::new(device)?, number: 0 });
        let flights = (0..count).map(flight).collect::<Result<_>>()?;
        let calibration = Calibration::new(device)?;
        let taken = device.0.queue_taken.swap(true, Ordering::Acquire);
        ensure!(!taken, Order, "this device already has a Queue; share that one, or drop it first");
        let ledger = Ledger { timing: desc.timing, ..Ledger::default() };
        Ok(Self {
            device: device.clone(),
            flights,
            ledger,
            receipts: Receipts::default(),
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
        if let Some(value) = self.flights[index].pending() {
            self.device.wait_for(value)?;
            self.retire(value)?;
        }
        self.ledger.pipelines.evict_unreachable();
        let flight = &mut self.flights[index];
        flight.number = self.ledger.submitted + 1;
        flight.frame.begin(self.ledger.timing)?;
        let receipt = self.receipts.issue(&self.device, flight.number);
        Ok(Frame::new(&mut flight.frame, Some(&mut flight.present), &mut self.ledger, receipt))
    }

    /// Waits until the GPU has finished every submitted frame, and lets go of their resources.
    pub fn wait_idle(&mut self) -> Result<()> {
        let Some(value) = self.flights.iter().filter_map(Flight::pending).max() else { return Ok(()) };
        self.device.wait_for(value)?;
        self.retire(value)
    }

    /// Turns timestamps on or off, from the next frame.
    pub fn set_timing(&mut self, timing: bool) {
        self.ledger.timing = timing;
    }

    /// Turns pipeline statistics on or off for the frames that are timed, from the next one. They are off at first,
    /// and stay missing on a device that does not [have them](crate::gpu::Adapter::has_statistics).
    pub fn set_statistics(&mut self, statistics: bool) {
        self.flights.iter_mut().for_each(|flight| flight.frame.stamps.set_statistics(statistics));
    }

    /// The timings of the frames that the GPU has finished since the last call, oldest first. It never waits.
    pub fn drain_timings(&mut self) -> Result<impl Iterator<Item = FrameTiming>> {
        self.retire(self.device.completed()?)?;
        Ok(self.timings.drain(..))
    }

    /// The passes and barriers of the frame that was submitted last.
    pub fn last_frame(&self) -> &FrameLog {
        &self.ledger.last_log
    }

    fn oldest(&self) -> usize {
        (self.ledger.submitted % self.flights.len() as u64) as usize
    }

    /// Frees every flight that the timeline has passed, oldest first.
    fn retire(&mut self, completed: u64) -> Result<()> {
        let oldest = self.oldest();
        let (newer, older) = self.flights.split_at_mut(oldest);
        for flight in older.iter_mut().chain(newer).filter(|f| f.pending().is_some_and(|value| value <= completed)) {
            if let Some(mut timing) = flight.frame.stamps.read(flight.number) {
                if let (Some(calibration), Some([start, _])) = (&mut self.calibration, timing.ticks) {
                    timing.gpu_start = calibration.instant(start)?;
                }
                if flight.present.pending.is_some() {
                    timing.present_ms = flight.present.stamps.read(flight.number).and_then(|present| present.gpu_ms);
                }
                if self.timings.len() == MOST_TIMINGS {
                    self.timings.pop_front();
                }
                self.timings.push_back(timing);
            }
            flight.frame.release();
            flight.present.release();
        }
        Ok(())
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.device.drain();
        self.device.0.queue_taken.store(false, Ordering::Release);
    }
}
