//! Buffers, and slices of them.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use ash::vk;
use bytemuck::NoUninit;
use gpu_allocator::MemoryLocation;

use super::header::ResourceHeader;
use super::raw_buffer::RawBuffer;
use crate::error::Result;
use crate::gpu::device::logical::Device;
use crate::gpu::sync::subresources::Subresources;

/// A buffer in device memory, for any use: vertices, indices, uniforms, storage or indirect arguments.
///
/// Clones share the buffer. For data that changes every frame, [`Frame::upload`](crate::gpu::Frame::upload) is cheaper.
#[derive(Clone)]
pub struct Buffer(Arc<SharedBuffer>);

struct SharedBuffer {
    raw: RawBuffer,
    header: ResourceHeader,
}

impl Buffer {
    /// A buffer of `size` bytes, which reads as zeros until it is written.
    pub fn new(device: &Device, label: &str, size: u64) -> Result<Self> {
        Self::create(device, label, size, MemoryLocation::GpuOnly, None)
    }

    /// A buffer that holds `data`. The first frame that uses it uploads it.
    pub fn with_data<T: NoUninit>(device: &Device, label: &str, data: &[T]) -> Result<Self> {
        let staging = RawBuffer::staging(device, label, bytemuck::cast_slice(data))?;
        Self::create(device, label, staging.size(), MemoryLocation::GpuOnly, Some(staging))
    }

    /// A buffer in memory that the host can read quickly, for the GPU to write.
    pub(in crate::gpu) fn for_readback(device: &Device, label: &str, size: u64) -> Result<Self> {
        Self::create(device, label, size, MemoryLocation::GpuToCpu, None)
    }

    fn create(
        device: &Device,
        label: &str,
        size: u64,
        location: MemoryLocation,
        staging: Option<RawBuffer>,
    ) -> Result<Self> {
        let raw = RawBuffer::new(device, label, size, location)?;
        Ok(Self(Arc::new(SharedBuffer { raw, header: ResourceHeader::new(device, label, Subresources::ONE, staging) })))
    }

    /// The name that debuggers, barriers and errors show.
    pub fn label(&self) -> &str {
        &self.0.header.label
    }

    /// The size in bytes.
    pub fn size(&self) -> u64 {
        self.0.raw.size()
    }

    /// The bytes in `range`. The command that uses the slice checks that it is inside the buffer.
    pub fn slice(&self, range: Range<u64>) -> BufferSlice<'_> {
        BufferSlice {
            origin: SliceOrigin::Buffer(self),
            offset: range.start,
            size: range.end.saturating_sub(range.start),
        }
    }

    /// The Vulkan handle.
    pub fn raw(&self) -> vk::Buffer {
        self.0.raw.handle()
    }

    /// The bytes of a buffer from `for_readback`. The GPU must have finished writing them.
    pub(in crate::gpu) fn mapped(&self) -> &[u8] {
        self.0.raw.mapped()
    }

    pub(in crate::gpu) fn header(&self) -> &ResourceHeader {
        &self.0.header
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
    pub(in crate::gpu) origin: SliceOrigin<'a>,
    pub(in crate::gpu) offset: u64,
    pub(in crate::gpu) size: u64,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::gpu) enum SliceOrigin<'a> {
    Buffer(&'a Buffer),
    /// A chunk of a frame's upload arena. It is valid only while the arena has this epoch.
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
