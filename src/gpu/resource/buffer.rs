//! Buffers, and slices of them.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use ash::vk;
use bytemuck::NoUninit;
use gpu_allocator::MemoryLocation;

use crate::error::{Error, Result, ensure};
use crate::gpu::device::logical::Device;
use crate::gpu::device::memory::Memory;
use crate::gpu::sync::tracker::Tracking;

/// A Vulkan buffer with its memory, and no knowledge of how it is used.
pub(in crate::gpu) struct RawBuffer {
    device: Device,
    pub handle: vk::Buffer,
    pub size: u64,
    memory: Option<Memory>,
}

impl RawBuffer {
    pub fn new(device: &Device, label: &str, size: u64, location: MemoryLocation) -> Result<Self> {
        type Usage = vk::BufferUsageFlags;
        ensure!(size > 0, Empty, "buffer '{label}' has no bytes; give it at least one");
        let most = device.limits().allocation_bytes;
        if size > most {
            return Err(Error::Limit(format!(
                "buffer '{label}' has {size} bytes; the device allows {most}, so split it"
            )));
        }
        // Unlike an image's, a buffer's usage does not change how drivers store it, so every buffer has them all.
        let usage = (Usage::TRANSFER_SRC | Usage::TRANSFER_DST | Usage::UNIFORM_BUFFER | Usage::STORAGE_BUFFER)
            | (Usage::VERTEX_BUFFER | Usage::INDEX_BUFFER | Usage::INDIRECT_BUFFER);
        // Whole words, so that `vkCmdFillBuffer` reaches the last byte.
        let info = vk::BufferCreateInfo::default().size(size.next_multiple_of(4)).usage(usage);
        // SAFETY: the size is checked above.
        let handle = device.call("vkCreateBuffer", |raw| unsafe { raw.create_buffer(&info, None) })?;
        let mut buffer = Self { device: device.clone(), handle, size, memory: None };
        // SAFETY: the buffer is this device's.
        let mut requirements = unsafe { device.raw().get_buffer_memory_requirements(handle) };
        // Mapped bytes are viewed as slices of any vector type, which takes 64. The rest is for older validation layers:
        // they count instances as vertices, and so see a draw of one sprite read on into the next buffer.
        requirements.alignment = requirements.alignment.max(256);
        let memory = &buffer.memory.insert(Memory::new(device, label, requirements, location, true)?).allocation;
        // SAFETY: the memory meets the buffer's requirements, and nothing else is bound to that part of it.
        device.call("vkBindBufferMemory", |raw| unsafe {
            raw.bind_buffer_memory(handle, memory.memory(), memory.offset())
        })?;
        device.name(handle, label);
        Ok(buffer)
    }

    /// A buffer that holds `bytes`, for the GPU to copy from.
    pub fn staging(device: &Device, label: &str, bytes: &[u8]) -> Result<Self> {
        let mut buffer = Self::new(device, label, bytes.len() as u64, MemoryLocation::CpuToGpu)?;
        buffer.mapped_mut().copy_from_slice(bytes);
        Ok(buffer)
    }

    /// The bytes of a host-visible buffer. Such memory is always coherent, so it needs no flush.
    pub fn mapped(&self) -> &[u8] {
        let bytes = self.memory.as_ref().and_then(|memory| memory.allocation.mapped_slice());
        bytes.map_or(&[], |bytes| &bytes[..self.size as usize])
    }

    pub fn mapped_mut(&mut self) -> &mut [u8] {
        let bytes = self.memory.as_mut().and_then(|memory| memory.allocation.mapped_slice_mut());
        bytes.map_or(&mut [], |bytes| &mut bytes[..self.size as usize])
    }
}

impl Drop for RawBuffer {
    fn drop(&mut self) {
        // SAFETY: a frame that uses the buffer holds its owner until the GPU has finished.
        unsafe { self.device.raw().destroy_buffer(self.handle, None) };
    }
}

/// A buffer in device memory, for any use: vertices, indices, uniforms, storage or indirect arguments.
///
/// Clones share the buffer. For data that changes every frame, [`Frame::upload`](crate::gpu::Frame::upload) is cheaper.
#[derive(Clone)]
pub struct Buffer(pub(in crate::gpu) Arc<Inner>);

pub(in crate::gpu) struct Inner {
    pub raw: RawBuffer,
    pub tracking: Tracking,
}

impl Buffer {
    /// A buffer of `size` bytes, which reads as zeros until it is written.
    pub fn new(device: &Device, label: &str, size: u64) -> Result<Self> {
        Self::create(device, label, size, MemoryLocation::GpuOnly, None)
    }

    /// A buffer that holds `data`. The first frame that uses it uploads it.
    pub fn with_data<T: NoUninit>(device: &Device, label: &str, data: &[T]) -> Result<Self> {
        let staging = RawBuffer::staging(device, label, bytemuck::cast_slice(data))?;
        Self::create(device, label, staging.size, MemoryLocation::GpuOnly, Some(staging))
    }

    pub(in crate::gpu) fn create(
        device: &Device,
        label: &str,
        size: u64,
        location: MemoryLocation,
        initial: Option<RawBuffer>,
    ) -> Result<Self> {
        let raw = RawBuffer::new(device, label, size, location)?;
        Ok(Self(Arc::new(Inner { raw, tracking: Tracking::new(device, label, initial) })))
    }

    /// The name that debuggers, barriers and errors show.
    pub fn label(&self) -> &str {
        &self.0.tracking.label
    }

    /// The size in bytes.
    pub fn size(&self) -> u64 {
        self.0.raw.size
    }

    /// The bytes in `range`. The command that uses the slice checks that it is inside the buffer.
    pub fn slice(&self, range: Range<u64>) -> BufferSlice<'_> {
        BufferSlice { origin: Origin::Buffer(self), offset: range.start, size: range.end.saturating_sub(range.start) }
    }

    /// The Vulkan handle.
    pub fn raw(&self) -> vk::Buffer {
        self.0.raw.handle
    }
}

impl fmt::Debug for Buffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Buffer('{}', {} bytes)", self.label(), self.size())
    }
}

/// Bytes that the GPU can read: a part of a [`Buffer`], or what [`Frame::upload`](crate::gpu::Frame::upload) returned.
#[derive(Clone, Copy, Debug)]
pub struct BufferSlice<'a> {
    pub(in crate::gpu) origin: Origin<'a>,
    pub(in crate::gpu) offset: u64,
    pub(in crate::gpu) size: u64,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::gpu) enum Origin<'a> {
    Buffer(&'a Buffer),
    /// Valid only while the arena has this epoch.
    Arena {
        handle: vk::Buffer,
        epoch: u64,
    },
}

impl BufferSlice<'_> {
    /// The size in bytes.
    pub fn size(&self) -> u64 {
        self.size
    }
}

impl<'a> From<&'a Buffer> for BufferSlice<'a> {
    fn from(buffer: &'a Buffer) -> Self {
        buffer.slice(0..buffer.size())
    }
}
