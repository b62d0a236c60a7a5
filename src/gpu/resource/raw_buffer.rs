//! A Vulkan buffer with its memory, and no knowledge of how it is used.

use ash::vk::{self, BufferUsageFlags as Usage};
use gpu_allocator::MemoryLocation;

use crate::error::{Error, Result, ensure};
use crate::gpu::device::heap::MemoryRequest;
use crate::gpu::device::logical::Device;
use crate::gpu::device::memory::Memory;

/// Sizes are rounded up to whole words, so that `vkCmdFillBuffer` reaches the last byte.
const WORD_BYTES: u64 = 4;
/// Mapped bytes are viewed as slices of any vector type, which takes 64. The rest is for older validation layers: they
/// count instances as vertices, and so see a draw of one sprite read on into the next buffer.
const LEAST_ALIGNMENT: u64 = 256;

pub(in crate::gpu) struct RawBuffer {
    device: Device,
    handle: vk::Buffer,
    size: u64,
    /// `None` only while it is being made.
    memory: Option<Memory>,
}

impl RawBuffer {
    pub fn new(device: &Device, label: &str, size: u64, location: MemoryLocation) -> Result<Self> {
        ensure!(size > 0, Empty, "buffer '{label}' has no bytes; give it at least one");
        let most = device.limits().allocation_bytes;
        if size > most {
            return Err(Error::Limit(format!(
                "buffer '{label}' has {size} bytes; the device allows {most}, so split it"
            )));
        }

        // Unlike an image's, a buffer's usage does not change how drivers store it, so every buffer has them all.
        let usage = Usage::TRANSFER_SRC
            | Usage::TRANSFER_DST
            | Usage::UNIFORM_BUFFER
            | Usage::STORAGE_BUFFER
            | Usage::STORAGE_TEXEL_BUFFER
            | Usage::VERTEX_BUFFER
            | Usage::INDEX_BUFFER
            | Usage::INDIRECT_BUFFER;
        let info = vk::BufferCreateInfo::default().size(size.next_multiple_of(WORD_BYTES)).usage(usage);
        // SAFETY: the size is checked above.
        let handle = device.call("vkCreateBuffer", |raw| unsafe { raw.create_buffer(&info, None) })?;
        let mut buffer = Self { device: device.clone(), handle, size, memory: None };

        // SAFETY: the buffer is this device's.
        let mut requirements = unsafe { device.raw().get_buffer_memory_requirements(handle) };
        requirements.alignment = requirements.alignment.max(LEAST_ALIGNMENT);
        let memory = Memory::new(device, label, MemoryRequest::new(requirements, location, true))?;
        let memory = buffer.memory.insert(memory);
        // SAFETY: the memory meets the buffer's requirements, and nothing else is bound to that part of it.
        device.call("vkBindBufferMemory", |raw| unsafe {
            let (block, offset) = memory.place();
            raw.bind_buffer_memory(handle, block, offset)
        })?;
        device.set_debug_name(handle, label);
        Ok(buffer)
    }

    /// A buffer that holds `bytes`, for the GPU to copy from.
    pub fn staging(device: &Device, label: &str, bytes: &[u8]) -> Result<Self> {
        let mut buffer = Self::new(device, label, bytes.len() as u64, MemoryLocation::CpuToGpu)?;
        buffer.mapped_mut().copy_from_slice(bytes);
        Ok(buffer)
    }

    pub fn handle(&self) -> vk::Buffer {
        self.handle
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    /// The bytes of a host-visible buffer, and none of any other.
    pub fn mapped(&self) -> &[u8] {
        match self.memory.as_ref().and_then(Memory::mapped) {
            Some(bytes) => &bytes[..self.size as usize],
            None => &[],
        }
    }

    pub fn mapped_mut(&mut self) -> &mut [u8] {
        match self.memory.as_mut().and_then(Memory::mapped_mut) {
            Some(bytes) => &mut bytes[..self.size as usize],
            None => &mut [],
        }
    }
}

impl Drop for RawBuffer {
    fn drop(&mut self) {
        // SAFETY: a frame that uses the buffer holds its owner until the GPU has finished.
        unsafe { self.device.raw().destroy_buffer(self.handle, None) };
    }
}
