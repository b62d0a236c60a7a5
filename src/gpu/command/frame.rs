//! A frame being recorded: what all kinds of pass share, and the submit.

use std::ffi::CStr;
use std::sync::atomic::Ordering;

use ash::vk;
use bytemuck::Pod;
use smallvec::SmallVec;

use super::queue::{Ledger, Slot};
use super::receipt::Receipt;
use super::usage::{Need, Needs, Resource};
use crate::error::{Result, ensure};
use crate::gpu::device::logical::Device;
use crate::gpu::device::timeline::WindowSync;
use crate::gpu::pipeline::compute::{ComputePipeline, ComputePipelineDesc};
use crate::gpu::pipeline::graphics::{GraphicsPipeline, GraphicsPipelineDesc};
use crate::gpu::profile::log::{Barrier, FrameLog, PassKind};
use crate::gpu::resource::buffer::BufferSlice;
use crate::gpu::sync::tracker::Contents;

/// One frame's commands, recorded at once and in call order.
///
/// Nothing happens until [`submit`](Self::submit) or [`present`](Self::present). Dropping the frame instead leaves
/// every resource as it was.
#[must_use = "a frame does nothing until it is submitted or presented"]
pub struct Frame<'q> {
    pub(in crate::gpu) slot: &'q mut Slot,
    /// For the second submission of `present`.
    pub(in crate::gpu) present_slot: Option<&'q mut Slot>,
    pub(in crate::gpu) ledger: &'q mut Ledger,
    receipt: Receipt,
    /// Passes and scopes that have begun and not ended. Only a caught panic leaves one open.
    open_scopes: u32,
    in_pass: bool,
}

impl<'q> Frame<'q> {
    pub(in crate::gpu) fn new(
        slot: &'q mut Slot,
        present_slot: Option<&'q mut Slot>,
        ledger: &'q mut Ledger,
        receipt: Receipt,
    ) -> Self {
        Self { slot, present_slot, ledger, receipt, open_scopes: 0, in_pass: false }
    }

    /// The frame's device.
    pub fn device(&self) -> &Device {
        &self.slot.device
    }

    /// The frame's number, counting from 1.
    pub fn number(&self) -> u64 {
        self.receipt.frame()
    }

    /// A handle that tells later what became of this frame.
    pub fn receipt(&self) -> Receipt {
        self.receipt.clone()
    }

    /// The passes and barriers recorded so far.
    pub fn log(&self) -> &FrameLog {
        &self.slot.log
    }

    /// The pipeline for `desc` from the queue's cache, which compiles it the first time. A hit is cheap enough for
    /// every dispatch, and allocates nothing.
    ///
    /// Two descriptions are equal if all their fields are, the label too, and their shaders are clones of one. A
    /// pipeline leaves the cache at the start of the first frame after its shader's last handle is dropped.
    pub fn compute_pipeline(&mut self, desc: &ComputePipelineDesc<'_>) -> Result<ComputePipeline> {
        self.ledger.pipelines.compute(&self.slot.device, desc)
    }

    /// Like [`compute_pipeline`](Self::compute_pipeline), for a graphics pipeline. It leaves the cache with the first
    /// of its shaders.
    pub fn graphics_pipeline(&mut self, desc: &GraphicsPipelineDesc<'_>) -> Result<GraphicsPipeline> {
        self.ledger.pipelines.graphics(&self.slot.device, desc)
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
        let slice = self.slot.arena.write(&self.slot.device, capacity, fill)?;
        self.slot.log.counters.bytes_uploaded += slice.size;
        Ok(slice)
    }

    /// Makes an image hold its clear value again, or a buffer zeros. It costs nothing until the resource is next used,
    /// and nothing at all if that use replaces the contents.
    pub fn reset<'r>(&mut self, resource: impl Into<Resource<'r>>) -> Result<()> {
        let resource = resource.into();
        self.check_owner("reset", resource)?;
        self.slot.tracker.state(resource).contents = Contents::Blank;
        Ok(())
    }

    /// Groups the passes that `record` adds under one name, for debuggers and for timings. Scopes nest.
    pub fn scope<T>(&mut self, name: &str, record: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.check_outside_pass()?;
        let slot = &mut *self.slot;
        let scope = slot.stamps.open(name, self.open_scopes)?;
        if let Some(debug) = &slot.device.0.debug {
            slot.label.clear();
            slot.label.extend(name.bytes().chain([0]));
            let label =
                vk::DebugUtilsLabelEXT::default().label_name(CStr::from_bytes_until_nul(&slot.label).unwrap_or(c""));
            // SAFETY: the command buffer is recording, and the label is ended below.
            unsafe { debug.cmd_begin_debug_utils_label(slot.commands, &label) };
        }
        let commands = slot.commands;
        self.open_scopes += 1;
        let result = record(self);
        // `mem::swap` can put another device's frame here, which has no such scope to end.
        ensure!(self.slot.commands == commands, Order, "scope '{name}' ended in another frame; do not swap frames");
        self.open_scopes -= 1;
        self.check_outside_pass()?;
        if let Some(debug) = &self.slot.device.0.debug {
            // SAFETY: it ends the label from above.
            unsafe { debug.cmd_end_debug_utils_label(self.slot.commands) };
        }
        self.slot.stamps.close(scope)?;
        result
    }

    /// Sends the frame to the GPU, and does not wait for it.
    pub fn submit(mut self) -> Result<Receipt> {
        self.submit_as_frame()?;
        Ok(self.receipt())
    }

    pub(in crate::gpu) fn submit_as_frame(&mut self) -> Result<()> {
        let value = self.submit_commands(None)?;
        self.receipt.mark_submitted(value);
        self.ledger.submitted += 1;
        std::mem::swap(&mut self.ledger.last_log, &mut self.slot.log);
        Ok(())
    }

    pub(in crate::gpu) fn submit_commands(&mut self, window: Option<WindowSync>) -> Result<u64> {
        self.check_whole(self.open_scopes == 0)?;
        let slot = &mut *self.slot;
        slot.stamps.finish(&mut slot.log.counters)?;
        // SAFETY: the command buffer is recording, and no pass is open.
        slot.device.call("vkEndCommandBuffer", |raw| unsafe { raw.end_command_buffer(slot.commands) })?;
        // SAFETY: the slot holds all that the commands use, and `pending` keeps it until the timeline has passed them.
        let value = unsafe { slot.device.submit(slot.commands, window) }?;
        slot.pending = Some(value);
        slot.tracker.commit();
        Ok(value)
    }

    pub(in crate::gpu) fn check_outside_pass(&self) -> Result<()> {
        self.check_whole(!self.in_pass)
    }

    fn check_whole(&self, whole: bool) -> Result<()> {
        ensure!(whole, Order, "a panic left a pass of frame {} unfinished; drop the frame", self.number());
        Ok(())
    }

    pub(in crate::gpu) fn check_owner(&self, pass: &str, resource: Resource<'_>) -> Result<()> {
        let tracking = resource.tracking();
        let (label, gone) = (&tracking.label, tracking.handed_over.load(Ordering::Relaxed));
        ensure!(!gone, Stale, "pass '{pass}': '{label}' was handed to the host; use it only within read_output");
        self.device().owns(&tracking.device, pass, label)
    }

    /// Records one pass: whatever gives its resources their first contents, then its barriers, then its commands.
    pub(in crate::gpu) fn record<T>(
        &mut self,
        name: &str,
        kind: PassKind,
        needs: &Needs<'_>,
        commands: impl FnOnce(&mut Slot) -> Result<T>,
    ) -> Result<T> {
        needs.0.iter().try_for_each(|need| self.check_owner(name, need.resource))?;
        for need in needs.0.iter().filter(|need| !need.discard) {
            self.initialize(need.resource)?;
        }
        self.scope(name, |frame| {
            frame.slot.stamps.work_follows(kind)?;
            frame.slot.log.add_pass(name, kind);
            frame.slot.barriers(&needs.0);
            frame.in_pass = true;
            let result = commands(frame.slot);
            frame.in_pass = false;
            if result.is_err() {
                // The caller may carry on with the frame, and must not see what the pass failed to replace.
                for need in needs.0.iter().filter(|need| need.discard) {
                    frame.slot.tracker.state(need.resource).contents = Contents::Blank;
                }
            }
            result
        })
    }
}

impl Slot {
    /// Moves each resource on to its need, and records the barriers for that as one batch.
    pub(in crate::gpu) fn barriers(&mut self, needs: &[Need<'_>]) {
        let mut images = SmallVec::<[vk::ImageMemoryBarrier2<'_>; 12]>::new();
        let mut buffers = SmallVec::<[vk::BufferMemoryBarrier2<'_>; 8]>::new();
        for need in needs {
            let state = self.tracker.state(need.resource);
            let stays = !need.access.writes() && matches!(state.contents, Contents::Cleared | Contents::Resolved);
            if !stays && let Contents::Staged(staging) = std::mem::replace(&mut state.contents, Contents::Written) {
                self.held.push(staging);
            }
            let Some(dependency) = state.history.advance(need.access, need.discard) else { continue };
            let (from, to) = (dependency.from, dependency.to);
            match need.resource {
                Resource::Image(image) => images.push(vk::ImageMemoryBarrier2 {
                    src_stage_mask: from.stages,
                    src_access_mask: from.mask,
                    dst_stage_mask: to.stages,
                    dst_access_mask: to.mask,
                    old_layout: from.layout,
                    new_layout: to.layout,
                    src_queue_family_index: vk::QUEUE_FAMILY_IGNORED,
                    dst_queue_family_index: vk::QUEUE_FAMILY_IGNORED,
                    image: image.raw(),
                    subresource_range: image.whole(),
                    ..Default::default()
                }),
                Resource::Buffer(buffer) => buffers.push(
                    vk::BufferMemoryBarrier2::default()
                        .src_stage_mask(from.stages)
                        .src_access_mask(from.mask)
                        .dst_stage_mask(to.stages)
                        .dst_access_mask(to.mask)
                        .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
                        .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
                        .buffer(buffer.raw())
                        .size(vk::WHOLE_SIZE),
                ),
            }
            self.log.add_barrier(Barrier { resource: need.resource.tracking().label.clone(), dependency });
        }
        if !images.is_empty() || !buffers.is_empty() {
            let info = vk::DependencyInfo::default().image_memory_barriers(&images).buffer_memory_barriers(&buffers);
            // SAFETY: no rendering is under way, the tracker holds the resources, and it knows their true layouts.
            unsafe { self.device.raw().cmd_pipeline_barrier2(self.commands, &info) };
        }
    }
}

impl Drop for Frame<'_> {
    fn drop(&mut self) {
        self.receipt.mark_dropped();
        if self.slot.pending.is_none() {
            self.slot.release();
        }
    }
}
