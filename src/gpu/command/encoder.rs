//! One command buffer, with all that it needs while it is recorded and all that it keeps alive while it runs.
//!
//! This is where passes get their barriers. An encoder is used again every few frames, and keeps its memory, so that a
//! steady frame allocates nothing.

use std::any::Any;
use std::ffi::CStr;
use std::fmt::Display;
use std::sync::Arc;

use ash::vk;
use bytemuck::Pod;
use smallvec::SmallVec;

use super::arena::UploadArena;
use super::descriptors::DescriptorAllocator;
use super::pool::CommandPool;
use super::usage::{ResolvedUse, USUAL_USES};
use crate::error::{Result, ensure};
use crate::geometry::Rect;
use crate::gpu::device::logical::Device;
use crate::gpu::device::timeline::PresentSemaphores;
use crate::gpu::host_memory::{try_reserve, try_small_vec};
use crate::gpu::idle::{IdleClock, Moment};
use crate::gpu::profile::log::{Barrier, FrameLog, PassKind};
use crate::gpu::profile::profiler::{Profiler, Profiling, ScopeId};
use crate::gpu::profile::timing::FrameTiming;
use crate::gpu::resource::any::{HeldResource, Resource};
use crate::gpu::resource::buffer::{BufferSlice, SliceOrigin};
use crate::gpu::sync::state::Contents;
use crate::gpu::sync::state_map::StateMap;
use crate::gpu::sync::tracker::Tracker;

/// An encoder that has never recorded more than a few times this many commands holds too little to be worth shrinking.
const SMALL_WORKLOAD: u64 = 256;

/// The state that every graphics pipeline leaves dynamic.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct DynamicState {
    pub viewport: Rect,
    pub scissor: Rect,
    pub stencil_reference: u8,
}

/// What the command buffer has bound. It outlasts a pass, so a chain of like passes sets it only once.
#[derive(Default)]
pub(super) struct BoundState {
    pub graphics_pipeline: vk::Pipeline,
    pub compute_pipeline: vk::Pipeline,
    pub dynamic: Option<DynamicState>,
}

/// A count of commands, barriers and copy regions. The pools and the tables all grow with it.
#[derive(Default)]
struct Workload {
    current: u64,
    /// The most in one frame since the encoder last shrank.
    peak: u64,
    idle: IdleClock,
}

impl Workload {
    /// Ends one frame's count, and says whether frames have long been far lighter than the heaviest.
    fn should_shrink(&mut self, now: Moment) -> bool {
        let latest = std::mem::take(&mut self.current);
        let shrink = self.idle.should_shrink(latest.max(SMALL_WORKLOAD), self.peak.max(latest), now);
        self.peak = if shrink { 0 } else { self.peak.max(latest) };
        shrink
    }
}

/// A scope that has begun, for [`Encoder::end_scope`].
pub(super) struct OpenScope(Option<ScopeId>);

pub(super) struct Encoder {
    device: Device,
    pool: CommandPool,
    arena: UploadArena,
    descriptors: DescriptorAllocator,
    profiler: Profiler,
    log: FrameLog,
    tracker: Tracker<HeldResource>,
    /// What the commands use besides the tracker's resources: pipelines and staging buffers.
    held: Vec<Arc<dyn Any + Send + Sync>>,
    bound: BoundState,
    /// Passes and scopes that have begun and not ended. Only a caught panic leaves one open.
    open_scopes: u32,
    in_pass: bool,
    /// Scratch for the NUL-terminated form of a label.
    label: Vec<u8>,
    /// Scratch for the image barriers of a pass. An image whose subresources differ in state needs several.
    image_barriers: Vec<vk::ImageMemoryBarrier2<'static>>,
    workload: Workload,
    /// The timeline value that frees the encoder, while the GPU may be using it.
    pending: Option<u64>,
}

/// The cycle: begin, submit, release.
impl Encoder {
    pub fn new(device: &Device) -> Result<Self> {
        Ok(Self {
            device: device.clone(),
            pool: CommandPool::new(device)?,
            arena: UploadArena::default(),
            descriptors: DescriptorAllocator::new(device),
            profiler: Profiler::new(device),
            log: FrameLog::default(),
            tracker: Tracker::new(),
            held: Vec::new(),
            bound: BoundState::default(),
            open_scopes: 0,
            in_pass: false,
            label: Vec::new(),
            image_barriers: Vec::new(),
            workload: Workload::default(),
            pending: None,
        })
    }

    /// Starts recording, and gives back the memory that only heavier frames needed.
    ///
    /// # Safety
    /// The GPU must have finished the encoder's last submission.
    pub unsafe fn begin(&mut self, profiling: Profiling, now: Moment) -> Result<()> {
        self.release();
        self.bound = BoundState::default();
        self.open_scopes = 0;
        self.in_pass = false;
        self.log.clear(now);
        self.arena.reset(now);

        let shrink = self.workload.should_shrink(now);
        // SAFETY: by the caller's promise.
        unsafe { self.pool.begin(shrink) }?;
        // SAFETY: by the caller's promise.
        unsafe { self.descriptors.reset() }?;
        if shrink {
            self.descriptors = DescriptorAllocator::new(&self.device);
            self.profiler = Profiler::new(&self.device);
            self.tracker = Tracker::new();
            self.held = Vec::new();
            self.image_barriers = Vec::new();
        }
        self.device.trim_memory(now, shrink);
        self.profiler.begin(self.commands(), profiling)
    }

    /// Ends the command buffer, submits it, and returns the timeline value that it signals.
    ///
    /// # Safety
    /// No scope may be open. For each window, the first semaphore must have a signal pending, and the second none.
    pub unsafe fn submit(&mut self, windows: &[PresentSemaphores]) -> Result<u64> {
        let commands = self.commands();
        self.profiler.finish(&mut self.log.counters)?;
        // SAFETY: the command buffer is recording, and outside rendering by the caller's promise.
        self.device.call("vkEndCommandBuffer", |raw| unsafe { raw.end_command_buffer(commands) })?;
        // SAFETY: the encoder holds all that the commands use, and `pending` keeps it until the timeline has passed
        // them.
        let value = unsafe { self.device.submit(commands, windows) }?;
        self.pending = Some(value);
        self.tracker.commit();
        Ok(value)
    }

    /// The timeline value that frees the encoder, from its submit until it is released.
    pub fn pending(&self) -> Option<u64> {
        self.pending
    }

    /// The timings of the last submission, if it was timed. The GPU must have finished it.
    pub fn timing(&self, frame_number: u64) -> Option<FrameTiming> {
        self.profiler.read(frame_number)
    }

    /// Lets go of the resources. The commands that use them must be finished, or never be submitted.
    pub fn release(&mut self) {
        self.workload.current += self.tracker.count() as u64;
        self.pending = None;
        self.tracker.clear();
        self.held.clear();
    }
}

/// Scopes, passes and barriers.
impl Encoder {
    /// Whether a panic has left a pass unfinished, so that nothing more can be recorded.
    pub fn is_in_pass(&self) -> bool {
        self.in_pass
    }

    pub fn has_open_scope(&self) -> bool {
        self.open_scopes > 0
    }

    /// Starts a named stretch of commands, for debuggers and for timings. No pass may be under way.
    pub fn begin_scope(&mut self, name: &str) -> Result<OpenScope> {
        let timed = self.profiler.open_scope(name, self.open_scopes)?;
        if let Some(debug_utils) = self.device.debug_utils() {
            self.label.clear();
            self.label.extend_from_slice(name.as_bytes());
            self.label.push(0);
            let name = CStr::from_bytes_until_nul(&self.label).unwrap_or_default();
            let label = vk::DebugUtilsLabelEXT::default().label_name(name);
            // SAFETY: the command buffer is recording, and cannot be submitted until `end_scope` has ended the label.
            unsafe { debug_utils.cmd_begin_debug_utils_label(self.commands(), &label) };
        }
        self.open_scopes += 1;
        self.workload.current += 1;
        Ok(OpenScope(timed))
    }

    /// Ends a scope that this encoder began. No pass may be under way.
    pub fn end_scope(&mut self, OpenScope(timed): OpenScope) -> Result<()> {
        self.open_scopes -= 1;
        if let Some(debug_utils) = self.device.debug_utils() {
            // SAFETY: it ends the label that `begin_scope` began.
            unsafe { debug_utils.cmd_end_debug_utils_label(self.commands()) };
        }
        self.profiler.close_scope(timed)
    }

    /// Records one pass in a scope of its own: the barriers for `uses`, and then the commands of `record`.
    pub fn pass<T>(
        &mut self,
        name: &str,
        kind: PassKind,
        uses: &[ResolvedUse<'_>],
        record: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let scope = self.begin_scope(name)?;
        let result = self.profiler.begin_pass(kind).and_then(|()| {
            self.barriers(name, kind, uses.iter().copied())?;
            self.in_pass = true;
            let result = record(self);
            self.in_pass = false;
            if result.is_err() {
                // The caller may carry on with the frame, and must not see what the pass failed to replace.
                for replaced in uses.iter().filter(|resolved| resolved.discard) {
                    self.set_contents(replaced.resource, Contents::Blank);
                }
            }
            result
        });
        self.end_scope(scope)?;
        result
    }

    /// Logs a pass, moves each resource on to its use there, and records the barriers for that as one batch.
    pub fn barriers<'a>(
        &mut self,
        pass: &str,
        kind: PassKind,
        uses: impl ExactSizeIterator<Item = ResolvedUse<'a>> + Clone,
    ) -> Result<()> {
        // All that can fail comes first, since a state must never move on without its barrier.
        let image_count = uses.clone().filter(|resolved| matches!(resolved.resource, Resource::Image(_))).count();
        let images = &mut self.image_barriers;
        images.clear();
        try_reserve(images, image_count, "barriers")?;
        let mut buffers: SmallVec<[_; USUAL_USES]> = try_small_vec(uses.len() - image_count, "barriers")?;
        self.log.add_pass(pass, kind, uses.len())?;

        for ResolvedUse { resource, access, discard } in uses {
            let states = self.tracker.states(&resource.header().committed, || resource.hold());
            let all = states.all();
            states.advance(resource.subresources(), access, discard, |block, dependency| {
                match resource {
                    Resource::Image(image) => {
                        images.push(dependency.image_barrier(image.raw(), image.raw_range(block)))
                    }
                    Resource::Buffer(buffer) => buffers.push(dependency.buffer_barrier(buffer.raw())),
                }
                let part = (block != all).then_some(block);
                self.log.add_barrier(Barrier { resource: resource.header().label.clone(), part, dependency });
                self.workload.current += 1;
            });
        }
        if !images.is_empty() || !buffers.is_empty() {
            let info = vk::DependencyInfo::default().image_memory_barriers(images).buffer_memory_barriers(&buffers);
            // SAFETY: no rendering is under way, the tracker holds the resources, and it knows their true layouts.
            unsafe { self.device.raw().cmd_pipeline_barrier2(self.pool.buffer(), &info) };
        }
        Ok(())
    }

    /// The states of all of `resource`, even if it is a view, at the point that has been recorded up to. It must be
    /// this device's. From here on, the encoder keeps it alive.
    pub fn states(&mut self, resource: Resource<'_>) -> &mut StateMap {
        self.tracker.states(&resource.header().committed, || resource.hold())
    }

    /// Notes what the subresources of `resource` now hold.
    pub fn set_contents(&mut self, resource: Resource<'_>, contents: Contents) {
        self.states(resource).update(resource.subresources(), |state| state.contents = contents);
    }
}

/// What the commands within a pass need.
impl Encoder {
    pub fn device(&self) -> &Device {
        &self.device
    }

    pub fn commands(&self) -> vk::CommandBuffer {
        self.pool.buffer()
    }

    pub fn bound(&mut self) -> &mut BoundState {
        &mut self.bound
    }

    pub fn descriptors(&mut self) -> &mut DescriptorAllocator {
        &mut self.descriptors
    }

    /// Keeps `object` alive until the GPU has finished the commands.
    pub fn hold(&mut self, object: Arc<dyn Any + Send + Sync>) {
        self.held.push(object);
    }

    /// See [`UploadArena::write`].
    pub fn upload<T: Pod>(
        &mut self,
        capacity: usize,
        fill: impl FnOnce(&mut [T]) -> usize,
    ) -> Result<BufferSlice<'static>> {
        let slice = self.arena.write(&self.device, capacity, fill)?;
        self.count_upload(slice.size);
        Ok(slice)
    }

    /// The buffer behind `slice`, which must lie inside it or be this frame's upload.
    pub fn locate(&self, place: &dyn Display, slice: BufferSlice<'_>) -> Result<vk::Buffer> {
        let BufferSlice { origin, offset, size } = slice;
        match origin {
            SliceOrigin::Buffer(buffer) => {
                let inside = offset.checked_add(size).is_some_and(|end| end <= buffer.size());
                ensure!(inside, OutOfBounds, "{place}: {size} bytes at offset {offset} reach outside {buffer:?}");
                Ok(buffer.raw())
            }
            SliceOrigin::Arena { handle, epoch } => {
                let is_current = epoch == self.arena.epoch();
                ensure!(is_current, Stale, "{place}: the slice is another frame's upload; upload it again");
                Ok(handle)
            }
        }
    }
}

/// The log and its counters.
impl Encoder {
    pub fn log(&self) -> &FrameLog {
        &self.log
    }

    /// Hands over the log, and takes `other` to clear and fill next time.
    pub fn swap_log(&mut self, other: &mut FrameLog) {
        std::mem::swap(&mut self.log, other);
    }

    pub fn count_draw(&mut self) {
        self.log.counters.draws += 1;
        self.workload.current += 1;
    }

    pub fn count_dispatch(&mut self) {
        self.log.counters.dispatches += 1;
        self.workload.current += 1;
    }

    pub fn count_upload(&mut self, bytes: u64) {
        self.log.counters.bytes_uploaded += bytes;
    }

    pub fn count_regions(&mut self, regions: usize) {
        self.workload.current += regions as u64;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The frames before which an encoder shrinks, if frame `n` records `commands(n)`.
    fn shrinks(commands: impl Fn(u64) -> u64) -> Vec<u64> {
        let mut workload = Workload::default();
        let mut now = Moment::first();
        let mut run_frame = |&frame: &u64| {
            now = now.next();
            let shrinks = workload.should_shrink(now);
            workload.current = commands(frame);
            shrinks
        };
        (0..500).filter(|frame| run_frame(frame)).collect()
    }

    #[test]
    fn an_encoder_shrinks_once_after_a_burst_and_never_between_bursts() {
        assert_eq!(shrinks(|frame| if frame == 10 { 100_000 } else { 20 }), [59]);
        assert_eq!(shrinks(|frame| if frame % 30 == 0 { 100_000 } else { 20 }), [0; 0]);
        assert_eq!(shrinks(|frame| if frame == 10 { 1000 } else { 0 }), [0; 0]);
    }
}
