//! The one Vulkan queue, and the timeline semaphore that counts its submissions.

use ash::vk;
use parking_lot::Mutex;

use super::instance::failure;
use super::logical::Device;
use crate::error::Result;

pub(in crate::gpu) struct Timeline {
    /// Signalled by each submission with its number. The host waits on it; the GPU never does.
    semaphore: vk::Semaphore,
    /// Vulkan lets one thread at a time use a queue.
    queue: Mutex<(vk::Queue, u64)>,
}

impl Timeline {
    pub fn new(queue: vk::Queue) -> Self {
        Self { semaphore: vk::Semaphore::null(), queue: Mutex::new((queue, 0)) }
    }

    pub fn open(&mut self, device: &ash::Device) -> Result<()> {
        let mut kind = vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        // SAFETY: timeline semaphores are enabled.
        let semaphore =
            unsafe { device.create_semaphore(&vk::SemaphoreCreateInfo::default().push_next(&mut kind), None) };
        self.semaphore = semaphore.map_err(|result| failure("vkCreateSemaphore", result))?;
        Ok(())
    }

    /// # Safety
    /// No submission may be pending, and the timeline must not be used again.
    pub unsafe fn destroy(&self, device: &ash::Device) {
        // SAFETY: by the caller's promise.
        unsafe { device.destroy_semaphore(self.semaphore, None) };
    }
}

/// The binary semaphores of a submission that draws to a window.
#[derive(Clone, Copy)]
pub(in crate::gpu) struct WindowSync {
    /// Waited for before any colour is written.
    pub acquired: vk::Semaphore,
    /// Signalled when all is done.
    pub drawn: vk::Semaphore,
}

impl Device {
    /// Submits `commands`, and returns the value that the timeline will have once they are done.
    ///
    /// # Safety
    /// `commands` must be fully recorded, and all that it uses must live until the timeline has that value.
    pub(in crate::gpu) unsafe fn submit(&self, commands: vk::CommandBuffer, window: Option<WindowSync>) -> Result<u64> {
        type Stages = vk::PipelineStageFlags2;
        let (queue, submitted) = &mut *self.0.timeline.queue.lock();
        let at = |semaphore: vk::Semaphore, stages: Stages| {
            vk::SemaphoreSubmitInfo::default().semaphore(semaphore).stage_mask(stages)
        };
        let binary = usize::from(window.is_some());
        let (acquired, drawn) = window.map(|sync| (sync.acquired, sync.drawn)).unwrap_or_default();
        let waits = [at(acquired, Stages::COLOR_ATTACHMENT_OUTPUT)];
        let done = at(self.0.timeline.semaphore, Stages::ALL_COMMANDS).value(*submitted + 1);
        let signals = [done, at(drawn, Stages::ALL_COMMANDS)];
        let buffers = [vk::CommandBufferSubmitInfo::default().command_buffer(commands)];
        let info = vk::SubmitInfo2::default()
            .wait_semaphore_infos(&waits[..binary])
            .command_buffer_infos(&buffers)
            .signal_semaphore_infos(&signals[..1 + binary]);
        // SAFETY: the queue is locked, and the caller vouches for the commands.
        self.call("vkQueueSubmit2", |raw| unsafe { raw.queue_submit2(*queue, &[info], vk::Fence::null()) })?;
        *submitted += 1;
        Ok(*submitted)
    }

    /// Waits, on the queue, for an acquire whose image will not be drawn, so that its semaphore can be destroyed.
    pub(in crate::gpu) fn consume(&self, acquired: vk::Semaphore) {
        let waits =
            [vk::SemaphoreSubmitInfo::default().semaphore(acquired).stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)];
        let info = [vk::SubmitInfo2::default().wait_semaphore_infos(&waits)];
        // SAFETY: the queue is locked, and the semaphore has a signal pending. This follows an error, which is the one
        // to report.
        let _ = self.with_queue(|queue| unsafe { self.0.raw.queue_submit2(queue, &info, vk::Fence::null()) });
    }

    /// Runs `use_queue` while no other thread can use the queue.
    pub(in crate::gpu) fn with_queue<T>(&self, use_queue: impl FnOnce(vk::Queue) -> T) -> T {
        use_queue(self.0.timeline.queue.lock().0)
    }

    /// The value of the last submission that the GPU has finished. It does not wait.
    pub(in crate::gpu) fn completed(&self) -> Result<u64> {
        // SAFETY: the semaphore lives as long as the device.
        self.call("vkGetSemaphoreCounterValue", |raw| unsafe {
            raw.get_semaphore_counter_value(self.0.timeline.semaphore)
        })
    }

    /// Waits until the GPU has finished the submission that `submit` returned `value` for.
    pub(in crate::gpu) fn wait_for(&self, value: u64) -> Result<()> {
        let (semaphores, values) = ([self.0.timeline.semaphore], [value]);
        let info = vk::SemaphoreWaitInfo::default().semaphores(&semaphores).values(&values);
        // SAFETY: the semaphore lives as long as the device.
        self.call("vkWaitSemaphores", |raw| unsafe { raw.wait_semaphores(&info, u64::MAX) })
    }

    /// Waits for all work, presents included, before something is destroyed. A destructor cannot report a failure, and
    /// after a lost device, the only one that is to be expected, Vulkan counts all work as finished.
    pub(in crate::gpu) fn drain(&self) {
        // SAFETY: the queue is locked.
        let _ = self.with_queue(|queue| unsafe { self.0.raw.queue_wait_idle(queue) });
    }
}
