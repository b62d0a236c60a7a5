//! A frame being recorded: what all kinds of pass share, and the submit.
//!
//! Each kind of pass adds its methods to `Frame` in a file of its own. Those files see none of its fields: they check
//! their arguments, and go through [`Frame::record_pass`], which lends them the encoder once the barriers are in.

use std::fmt::Display;

use ash::vk;
use bytemuck::Pod;

use super::copy::{TransferName, check_not_slice};
use super::encoder::Encoder;
use super::first_use::{initialize, upload_before_replacing};
use super::submission::Receipt;
use super::usage::{PassUses, ResolvedUse, TableUse};
use crate::error::{Error, Result, ensure, misuse};
use crate::gpu::device::logical::Device;
use crate::gpu::device::timeline::{ACQUIRE_WAIT_STAGE, PresentSemaphores};
use crate::gpu::idle::Moment;
use crate::gpu::pipeline::cache::PipelineCache;
use crate::gpu::pipeline::compute::{ComputePipeline, ComputePipelineDesc};
use crate::gpu::pipeline::graphics::{GraphicsPipeline, GraphicsPipelineDesc};
use crate::gpu::profile::log::{FrameLog, PassKind};
use crate::gpu::profile::profiler::Profiling;
use crate::gpu::resource::any::Resource;
use crate::gpu::resource::buffer::BufferSlice;
use crate::gpu::resource::image::Image;
use crate::gpu::sync::access::Access;
use crate::gpu::sync::history::AccessHistory;
use crate::gpu::sync::state::Contents;

/// What a frame reads and changes in its queue.
pub(super) struct QueueState {
    pub frames_submitted: u64,
    pub last_log: FrameLog,
    pub profiling: Profiling,
    pub pipelines: PipelineCache,
    /// When the latest frame began.
    pub now: Moment,
}

/// One frame's commands, recorded at once and in call order.
///
/// Nothing happens until [`submit`](Self::submit) or [`present`](Self::present). Dropping the frame instead leaves
/// every resource as it was.
#[must_use = "a frame does nothing until it is submitted or presented"]
pub struct Frame<'q> {
    encoder: &'q mut Encoder,
    /// It takes the place of `encoder` for the second submission of `present`.
    present_encoder: &'q mut Encoder,
    queue: &'q mut QueueState,
    submission: Receipt,
}

impl<'q> Frame<'q> {
    /// `encoder` must have begun, and the GPU must have finished with `present_encoder`.
    pub(super) fn new(
        encoder: &'q mut Encoder,
        present_encoder: &'q mut Encoder,
        queue: &'q mut QueueState,
        submission: Receipt,
    ) -> Self {
        Self { encoder, present_encoder, queue, submission }
    }

    /// The frame's device.
    pub fn device(&self) -> &Device {
        self.encoder.device()
    }

    /// The frame's number, counting from 1.
    pub fn number(&self) -> u64 {
        self.submission.frame()
    }

    /// A handle that tells later what became of this frame.
    #[doc(alias = "submission")]
    pub fn receipt(&self) -> Receipt {
        self.submission.clone()
    }

    /// When the frame began, for an [`IdleClock`](crate::gpu::idle::IdleClock).
    pub(crate) fn now(&self) -> Moment {
        self.queue.now
    }

    /// The passes and barriers recorded so far.
    pub fn log(&self) -> &FrameLog {
        self.encoder.log()
    }

    /// The pipeline for `desc` from the queue's cache, which compiles it the first time. A hit is cheap enough for
    /// every dispatch, and allocates nothing.
    ///
    /// Two descriptions are equal if all their fields are, the label too, and their shaders are clones of one. A
    /// pipeline leaves the cache at the start of the first frame after its shader's last handle is dropped.
    pub fn compute_pipeline(&mut self, desc: &ComputePipelineDesc<'_>) -> Result<ComputePipeline> {
        self.queue.pipelines.compute(self.encoder.device(), desc)
    }

    /// Like [`compute_pipeline`](Self::compute_pipeline), for a graphics pipeline. It leaves the cache with the first
    /// of its shaders.
    pub fn graphics_pipeline(&mut self, desc: &GraphicsPipelineDesc<'_>) -> Result<GraphicsPipeline> {
        self.queue.pipelines.graphics(self.encoder.device(), desc)
    }

    /// Copies `data` to memory that the GPU can read during this frame, as vertices, indices, uniforms or storage.
    pub fn upload<T: Pod>(&mut self, data: &[T]) -> Result<BufferSlice<'static>> {
        self.upload_with(data.len(), |room| {
            room.copy_from_slice(data);
            data.len()
        })
    }

    /// Like [`upload`](Self::upload), without the copy: `fill` writes up to `capacity` values in place, and returns
    /// how many. It should only write, and in order: reading this memory is very slow on a discrete GPU.
    pub fn upload_with<T: Pod>(
        &mut self,
        capacity: usize,
        fill: impl FnOnce(&mut [T]) -> usize,
    ) -> Result<BufferSlice<'static>> {
        self.encoder.upload(capacity, fill)
    }

    /// Makes an image hold its clear value again, or a buffer zeros. It costs nothing until the resource is next used,
    /// and nothing at all if that use replaces the contents.
    pub fn reset<'r>(&mut self, resource: impl Into<Resource<'r>>) -> Result<()> {
        let resource = resource.into();
        self.check_usable("reset", resource)?;
        if let Resource::Image(image) = resource {
            check_not_slice("reset", image)?;
        }
        if !resource.is_whole() {
            self.check_outside_pass()?;
        }
        upload_before_replacing(self.encoder, resource)?;
        self.encoder.set_contents(resource, Contents::Blank);
        Ok(())
    }

    /// Groups the passes that `record` adds under one name, for debuggers and for timings. Scopes nest.
    pub fn scope<T>(&mut self, name: &str, record: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.check_outside_pass()?;
        let commands = self.encoder.commands();
        let scope = self.encoder.begin_scope(name)?;
        let result = record(self);
        // `mem::swap` can put another device's frame here, which has no such scope to end.
        let is_same_frame = self.encoder.commands() == commands;
        ensure!(is_same_frame, Order, "scope '{name}' ended in another frame; do not swap frames");
        self.check_outside_pass()?;
        self.encoder.end_scope(scope)?;
        result
    }

    /// Sends the frame to the GPU, and does not wait for it.
    pub fn submit(mut self) -> Result<Receipt> {
        self.submit_own_commands()?;
        Ok(self.receipt())
    }

    fn submit_own_commands(&mut self) -> Result<()> {
        self.check_no_open_scope()?;
        // SAFETY: no scope is open, and there are no semaphores.
        let value = unsafe { self.encoder.submit(&[]) }?;
        self.submission.mark_submitted(value);
        self.queue.frames_submitted += 1;
        self.encoder.swap_log(&mut self.queue.last_log);
        Ok(())
    }

    fn check_outside_pass(&self) -> Result<()> {
        if self.encoder.is_in_pass() { Err(self.unfinished()) } else { Ok(()) }
    }

    fn check_no_open_scope(&self) -> Result<()> {
        if self.encoder.has_open_scope() { Err(self.unfinished()) } else { Ok(()) }
    }

    fn unfinished(&self) -> Error {
        misuse!(Order, "a panic left a pass of frame {} unfinished; drop the frame", self.number())
    }
}

/// What the kinds of pass are built from.
impl Frame<'_> {
    /// Records one pass: whatever gives its resources their first contents, then its barriers, then its commands.
    pub(super) fn record_pass<T>(
        &mut self,
        name: &str,
        kind: PassKind,
        uses: &PassUses<'_>,
        record: impl FnOnce(&mut Encoder) -> Result<T>,
    ) -> Result<T> {
        self.prepare(name, uses.as_slice())?;
        for &table in uses.tables() {
            self.hand_over_table(name, table, uses.as_slice())?;
        }
        self.encoder.pass(name, kind, uses.as_slice(), record)
    }

    /// Records the barriers for a table that the pass `pass` declares, beside its `others` uses.
    fn hand_over_table(&mut self, pass: &str, declared: TableUse<'_>, others: &[ResolvedUse<'_>]) -> Result<()> {
        let TableUse { table, access } = declared;
        for other in others.iter().filter(|other| other.access.layout != access.layout) {
            ensure!(
                !table.overlaps(other.resource),
                Feedback,
                "pass '{pass}' uses '{}' as storage or an attachment, and it is in {table:?}; split the pass",
                other.resource.header().label
            );
        }
        let uses = table.images().map(|image| ResolvedUse { resource: image.into(), access, discard: false });
        uses.clone().try_for_each(|resolved| self.prepare(pass, &[resolved]))?;
        self.encoder.hold(table.shared().clone());
        self.encoder.barriers(table.label(), PassKind::Handover, uses)
    }

    /// Records a transfer pass, named by `verb` and the first of `uses`. No resource may be in two roles.
    pub(super) fn record_transfer(
        &mut self,
        verb: &str,
        uses: &[ResolvedUse<'_>],
        record: impl FnOnce(&mut Encoder),
    ) -> Result<()> {
        let name = TransferName::new(verb, uses[0].resource);
        let name = name.text();
        let mut distinct = PassUses::default();
        uses.iter().try_for_each(|&resolved| distinct.add(&name, resolved))?;
        self.record_pass(&name, PassKind::Transfer, &distinct, |encoder| {
            record(encoder);
            Ok(())
        })
    }

    /// Records the barrier that hands `resource` to the host or to the window, as a pass with no commands.
    pub(in crate::gpu) fn hand_over(&mut self, name: &str, resource: Resource<'_>, access: Access) -> Result<()> {
        let uses = [ResolvedUse { resource, access, discard: false }];
        self.prepare(name, &uses)?;
        self.encoder.barriers(name, PassKind::Handover, uses.into_iter())
    }

    fn prepare(&mut self, pass: &str, uses: &[ResolvedUse<'_>]) -> Result<()> {
        for resolved in uses {
            self.check_usable(pass, resolved.resource)?;
        }
        self.check_outside_pass()?;
        for resolved in uses {
            if resolved.discard {
                upload_before_replacing(self.encoder, resolved.resource)?;
            } else {
                initialize(self.encoder, resolved.resource)?;
            }
        }
        Ok(())
    }

    /// Checks that `pass` may use `resource` at all.
    pub(in crate::gpu) fn check_usable(&self, pass: &str, resource: Resource<'_>) -> Result<()> {
        let header = resource.header();
        let label = &header.label;
        ensure!(
            !header.is_handed_to_host(),
            Stale,
            "pass '{pass}': '{label}' was handed to the host; use it only within read_output"
        );
        self.device().check_owns(&header.device, pass, label)
    }

    /// What the first subresource of `image`, which must be this device's, holds at the point recorded up to.
    pub(super) fn contents(&mut self, image: &Image) -> Contents {
        let range = image.subresources();
        self.encoder.states(image.into()).get(range.first_level, range.first_layer).contents
    }

    /// See [`Encoder::locate`].
    pub(super) fn locate(&self, place: &dyn Display, slice: BufferSlice<'_>) -> Result<vk::Buffer> {
        self.encoder.locate(place, slice)
    }
}

/// The two submissions of `present`.
impl Frame<'_> {
    /// Submits the frame, and starts the commands that draw it to a window.
    pub(in crate::gpu) fn submit_and_begin_present(&mut self) -> Result<()> {
        self.submit_own_commands()?;
        std::mem::swap(&mut self.encoder, &mut self.present_encoder);
        let profiling = Profiling { statistics: false, ..self.queue.profiling };
        let now = self.now();
        // SAFETY: the queue waited for both encoders before it began the frame.
        unsafe { self.encoder.begin(profiling, now) }
    }

    /// Makes the first barrier on a swapchain image follow the wait for its acquire.
    pub(in crate::gpu) fn follow_acquire(&mut self, image: &Image) {
        let wait = Access { stages: ACQUIRE_WAIT_STAGE, ..Access::default() };
        let states = self.encoder.states(image.into());
        states.update(image.subresources(), |state| state.history = AccessHistory::after(wait));
    }

    /// Submits the commands that draw to the window, and returns the timeline value that they signal.
    ///
    /// # Safety
    /// For each window, the first semaphore must have a signal pending, and the second must have none.
    pub(in crate::gpu) unsafe fn submit_present(self, windows: &[PresentSemaphores]) -> Result<u64> {
        self.check_no_open_scope()?;
        // SAFETY: no scope is open, and the caller vouches for the semaphores.
        unsafe { self.encoder.submit(windows) }
    }
}

impl Drop for Frame<'_> {
    fn drop(&mut self) {
        self.submission.mark_dropped();
        if self.encoder.pending().is_none() {
            self.encoder.release();
        }
    }
}
