//! A command pool with its one command buffer.

use ash::vk;

use crate::error::Result;
use crate::gpu::device::logical::Device;

pub(super) struct CommandPool {
    device: Device,
    pool: vk::CommandPool,
    buffer: vk::CommandBuffer,
}

impl CommandPool {
    pub fn new(device: &Device) -> Result<Self> {
        let info = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::TRANSIENT)
            .queue_family_index(device.adapter().queue_family);
        // SAFETY: the device has a queue of this family.
        let pool = device.call("vkCreateCommandPool", |raw| unsafe { raw.create_command_pool(&info, None) })?;
        let mut this = Self { device: device.clone(), pool, buffer: vk::CommandBuffer::null() };

        let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
        // SAFETY: the pool is new, and ours alone.
        let buffers = device.call("vkAllocateCommandBuffers", |raw| unsafe { raw.allocate_command_buffers(&info) })?;
        this.buffer = buffers[0];
        Ok(this)
    }

    pub fn buffer(&self) -> vk::CommandBuffer {
        self.buffer
    }

    /// Resets the command buffer and begins it. With `release_memory`, the driver also frees what the pool has grown
    /// to.
    ///
    /// # Safety
    /// The command buffer must not be pending.
    pub unsafe fn begin(&mut self, release_memory: bool) -> Result<()> {
        let flags = if release_memory {
            vk::CommandPoolResetFlags::RELEASE_RESOURCES
        } else {
            vk::CommandPoolResetFlags::empty()
        };
        // SAFETY: by the caller's promise; and `&mut self` keeps other threads from the pool.
        self.device.call("vkResetCommandPool", |raw| unsafe { raw.reset_command_pool(self.pool, flags) })?;

        let info = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the command buffer has just been reset.
        self.device.call("vkBeginCommandBuffer", |raw| unsafe { raw.begin_command_buffer(self.buffer, &info) })
    }
}

impl Drop for CommandPool {
    fn drop(&mut self) {
        // SAFETY: the queue waits for the GPU before its encoders are dropped.
        unsafe { self.device.raw().destroy_command_pool(self.pool, None) };
    }
}
