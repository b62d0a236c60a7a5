//! Host-visible memory for one frame's uploads. It is written once by the host and never read by it.

use std::sync::atomic::{AtomicU64, Ordering};

use bytemuck::Pod;
use gpu_allocator::MemoryLocation;

use crate::error::Result;
use crate::gpu::device::logical::Device;
use crate::gpu::resource::buffer::{BufferSlice, Origin, RawBuffer};

const SMALLEST_CHUNK: u64 = 256 << 10;
/// Serves every binding, copy and vector type on every device.
const ALIGNMENT: u64 = 256;
/// A chunk that has been mostly empty for this many of its frames is freed, so a burst of uploads is not paid for ever.
const PATIENCE: u32 = 32;

/// Epochs are unique in the process, so a slice from another frame or another device never passes for a current one.
static EPOCHS: AtomicU64 = AtomicU64::new(1);

struct Chunk {
    buffer: RawBuffer,
    used: u64,
    /// The most that was lent out, which may be more than was kept.
    peak: u64,
    idle_frames: u32,
}

#[derive(Default)]
pub(in crate::gpu) struct Arena {
    /// From the smallest, so that small uploads do not keep a large chunk alive.
    chunks: Vec<Chunk>,
    pub epoch: u64,
}

impl Arena {
    /// Starts again. The GPU must have finished with everything that was uploaded.
    pub fn reset(&mut self) {
        self.epoch = EPOCHS.fetch_add(1, Ordering::Relaxed);
        self.chunks.retain_mut(|chunk| {
            let worth = if chunk.buffer.size == SMALLEST_CHUNK { 1 } else { chunk.buffer.size / 16 };
            chunk.idle_frames = if chunk.peak < worth { chunk.idle_frames + 1 } else { 0 };
            (chunk.used, chunk.peak) = (0, 0);
            chunk.idle_frames < PATIENCE
        });
    }

    /// Lends room for `capacity` values to `fill`, and keeps as many as it says that it wrote.
    pub fn write<T: Pod>(
        &mut self,
        device: &Device,
        capacity: usize,
        fill: impl FnOnce(&mut [T]) -> usize,
    ) -> Result<BufferSlice<'static>> {
        const { assert!(size_of::<T>() > 0 && align_of::<T>() <= 64) };
        let bytes = (capacity as u64).saturating_mul(size_of::<T>() as u64);
        let epoch = self.epoch;
        let chunk = self.chunk_with_room(device, bytes.max(1))?;
        let offset = chunk.used;
        chunk.peak = chunk.peak.max(offset + bytes);
        let room = &mut chunk.buffer.mapped_mut()[offset as usize..][..bytes as usize];
        let size = (fill(bytemuck::cast_slice_mut(room)).min(capacity) * size_of::<T>()) as u64;
        chunk.used = (offset + size).next_multiple_of(ALIGNMENT).min(chunk.buffer.size);
        Ok(BufferSlice { origin: Origin::Arena { handle: chunk.buffer.handle, epoch }, offset, size })
    }

    fn chunk_with_room(&mut self, device: &Device, bytes: u64) -> Result<&mut Chunk> {
        if let Some(index) = self.chunks.iter().position(|chunk| chunk.buffer.size - chunk.used >= bytes) {
            return Ok(&mut self.chunks[index]);
        }
        // Room to spare keeps a slowly growing scene, or many small uploads, from allocating again and again.
        let held: u64 = self.chunks.iter().map(|chunk| chunk.used).sum();
        let generous = bytes.saturating_add(bytes / 4).max(held / 2).max(SMALLEST_CHUNK);
        let size = generous.min(device.limits().allocation_bytes).max(bytes);
        let buffer = RawBuffer::new(device, "frame uploads", size, MemoryLocation::CpuToGpu)?;
        let index = self.chunks.partition_point(|chunk| chunk.buffer.size <= size);
        self.chunks.insert(index, Chunk { buffer, used: 0, peak: 0, idle_frames: 0 });
        Ok(&mut self.chunks[index])
    }
}
