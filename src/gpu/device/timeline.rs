//! Submitting to the one Vulkan queue, and waiting for the timeline semaphore that counts its submissions.

use ash::vk::{self, PipelineStageFlags2 as Stages};
use smallvec::{SmallVec, smallvec};

use super::logical::Device;
use crate::error::Result;

/// The stage at which a submission waits for its swapchain image. The image's first barrier must start from it.
pub(in crate::gpu) const ACQUIRE_WAIT_STAGE: Stages = Stages::COLOR_ATTACHMENT_OUTPUT;

/// The binary semaphores of a submission that draws to a swapchain image.
#[derive(Clone, Copy)]
pub(in crate::gpu) struct PresentSemaphores {
    /// `vkAcquireNextImageKHR` signals it, and the submission waits for it at [`ACQUIRE_WAIT_STAGE`].
    pub image_acquired: vk::Semaphore,
    /// The submission signals it after all its commands, and `vkQueuePresentKHR` waits for it.
    pub render_finished: vk::Semaphore,
}

fn at_stage(semaphore: vk::Semaphore, stages: Stages) -> vk::SemaphoreSubmitInfo<'static> {
    vk::SemaphoreSubmitInfo::default().semaphore(semaphore).stage_mask(stages)
}

impl Device {
    /// Submits `commands`, and returns the value that the timeline will have once they are done.
    ///
    /// # Safety
    /// `commands` must be fully recorded, and all that it uses must live until the timeline has that value. For
    /// each window, the first semaphore must have a signal pending, and the second must have none.
    pub(in crate::gpu) unsafe fn submit(
        &self,
        commands: vk::CommandBuffer,
        windows: &[PresentSemaphores],
    ) -> Result<u64> {
        let mut queue = self.lock_queue();
        let value = queue.last_submission + 1;

        let mut waits = SmallVec::<[_; 1]>::new();
        let mut signals: SmallVec<[_; 2]> = smallvec![at_stage(self.timeline(), Stages::ALL_COMMANDS).value(value)];
        for window in windows {
            waits.push(at_stage(window.image_acquired, ACQUIRE_WAIT_STAGE));
            signals.push(at_stage(window.render_finished, Stages::ALL_COMMANDS));
        }
        let buffers = [vk::CommandBufferSubmitInfo::default().command_buffer(commands)];
        let info = vk::SubmitInfo2::default()
            .wait_semaphore_infos(&waits)
            .command_buffer_infos(&buffers)
            .signal_semaphore_infos(&signals);
        // SAFETY: the queue is locked, the timeline's value rises, and the caller vouches for the rest.
        self.call("vkQueueSubmit2", |raw| unsafe { raw.queue_submit2(queue.handle, &[info], vk::Fence::null()) })?;
        queue.last_submission = value;
        Ok(value)
    }

    /// Waits, on the queue, for an acquire whose image will not be drawn, so that its semaphore can be destroyed.
    ///
    /// # Safety
    /// The semaphore must have a signal pending that nothing else waits for.
    pub(in crate::gpu) unsafe fn consume_signal(&self, image_acquired: vk::Semaphore) {
        let waits = [at_stage(image_acquired, Stages::ALL_COMMANDS)];
        let info = [vk::SubmitInfo2::default().wait_semaphore_infos(&waits)];
        // SAFETY: the queue is locked, and the caller vouches for the semaphore. This follows an error, which is the
        // one to report.
        let _ = self.with_queue(|queue| unsafe { self.raw().queue_submit2(queue, &info, vk::Fence::null()) });
    }

    /// Runs `use_queue` while no other thread can use the queue.
    pub(in crate::gpu) fn with_queue<T>(&self, use_queue: impl FnOnce(vk::Queue) -> T) -> T {
        let queue = self.lock_queue();
        use_queue(queue.handle)
    }

    /// The value of the last submission that the GPU has finished. It does not wait.
    pub(in crate::gpu) fn completed(&self) -> Result<u64> {
        // SAFETY: the semaphore lives as long as the device.
        self.call("vkGetSemaphoreCounterValue", |raw| unsafe { raw.get_semaphore_counter_value(self.timeline()) })
    }

    /// Waits until the GPU has finished the submission that `submit` returned `value` for.
    pub(in crate::gpu) fn wait_for(&self, value: u64) -> Result<()> {
        let semaphores = [self.timeline()];
        let values = [value];
        let info = vk::SemaphoreWaitInfo::default().semaphores(&semaphores).values(&values);
        // SAFETY: the semaphore lives as long as the device.
        self.call("vkWaitSemaphores", |raw| unsafe { raw.wait_semaphores(&info, u64::MAX) })
    }

    /// Waits for all work, presents included, before something is destroyed. A destructor cannot report a failure, and
    /// after a lost device, the only one that is to be expected, Vulkan counts all work as finished.
    pub(in crate::gpu) fn wait_until_idle(&self) {
        // SAFETY: the queue is locked.
        let _ = self.with_queue(|queue| unsafe { self.raw().queue_wait_idle(queue) });
    }
}
