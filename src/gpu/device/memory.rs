//! The memory of one image or buffer.

use ash::vk;
use gpu_allocator::vulkan::Allocation;

use super::heap::MemoryRequest;
use super::logical::Device;
use crate::error::{Error, Result};

/// It goes back to the device's heap when it is dropped. Its owner destroys the Vulkan object first.
pub(in crate::gpu) struct Memory {
    device: Device,
    request: MemoryRequest,
    allocation: Allocation,
}

impl Memory {
    pub fn new(device: &Device, name: &str, request: MemoryRequest) -> Result<Self> {
        match device.call("vkAllocateMemory", |_| device.heap().allocate(name, request)) {
            Ok(allocation) => Ok(Self { device: device.clone(), request, allocation }),
            Err(Error::OutOfMemory(_)) => {
                Err(Error::OutOfMemory(format!("allocating {} bytes for '{name}'", request.size)))
            }
            Err(other) => Err(other),
        }
    }

    /// The block and the offset in it to bind to.
    ///
    /// # Safety
    /// The block is shared, so it must not be freed or mapped, and only the requested bytes of it may be bound.
    pub unsafe fn place(&self) -> (vk::DeviceMemory, u64) {
        // SAFETY: by the caller's promise.
        let block = unsafe { self.allocation.memory() };
        (block, self.allocation.offset())
    }

    /// The bytes, if the host can see them. Memory that was asked to be host-visible is coherent, and needs no flush.
    pub fn mapped(&self) -> Option<&[u8]> {
        self.allocation.mapped_slice()
    }

    pub fn mapped_mut(&mut self) -> Option<&mut [u8]> {
        self.allocation.mapped_slice_mut()
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        self.device.heap().release(self.request, std::mem::take(&mut self.allocation));
    }
}
