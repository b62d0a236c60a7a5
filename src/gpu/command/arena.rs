//! Host-visible memory for one frame's uploads. It is written once by the host and never read by it.

use std::sync::atomic::{AtomicU64, Ordering};

use bytemuck::Pod;
use gpu_allocator::MemoryLocation;

use crate::error::Result;
use crate::gpu::device::logical::Device;
use crate::gpu::idle::{IdleClock, MOST_SLACK, Moment, Patience};
use crate::gpu::resource::buffer::{BufferSlice, SliceOrigin};
use crate::gpu::resource::raw_buffer::RawBuffer;

const SMALLEST_CHUNK_BYTES: u64 = 256 << 10;
/// Serves every binding, copy and vector type on every device.
const ALIGNMENT: u64 = 256;
/// `minMemoryMapAlignment` is at least this, so no more is known of a mapped address.
const MAPPED_ALIGNMENT: usize = 64;

/// Epochs are unique in the process, so a slice from another frame or another device never passes for a current one.
static NEXT_EPOCH: AtomicU64 = AtomicU64::new(1);

struct Chunk {
    buffer: RawBuffer,
    used: u64,
    /// The most that was lent out in this frame, which may be more than was kept.
    peak: u64,
}

impl Chunk {
    fn room(&self) -> u64 {
        self.buffer.size() - self.used
    }
}

#[derive(Default)]
pub(super) struct UploadArena {
    chunks: Vec<Chunk>,
    epoch: u64,
    idle: IdleClock,
}

impl UploadArena {
    /// Tells the slices of the frame being recorded from all others.
    pub fn epoch(&self) -> u64 {
        self.epoch
    }

    /// Starts again. The GPU must have finished with everything that was uploaded.
    pub fn reset(&mut self, now: Moment) {
        self.epoch = NEXT_EPOCH.fetch_add(1, Ordering::Relaxed);

        // The arena is judged as a whole, since a steady frame may barely reach into its last chunk. From empty, one
        // frame makes it grow to less than this bound, so frames like that one never make it shrink.
        let peak: u64 = self.chunks.iter().map(|chunk| chunk.peak).sum();
        let capacity: u64 = self.chunks.iter().map(|chunk| chunk.buffer.size()).sum();
        let needed = peak > 0 && capacity <= MOST_SLACK * peak + SMALLEST_CHUNK_BYTES;
        if self.idle.has_run_out(needed, now, Patience::LONG) {
            self.chunks.clear();
        }

        for chunk in &mut self.chunks {
            chunk.used = 0;
            chunk.peak = 0;
        }
    }

    /// Lends room for `capacity` values to `fill`, and keeps as many as it says that it wrote.
    pub fn write<T: Pod>(
        &mut self,
        device: &Device,
        capacity: usize,
        fill: impl FnOnce(&mut [T]) -> usize,
    ) -> Result<BufferSlice<'static>> {
        const { assert!(size_of::<T>() > 0 && align_of::<T>() <= MAPPED_ALIGNMENT) };
        let epoch = self.epoch;
        let bytes = (capacity as u64).saturating_mul(size_of::<T>() as u64);
        let chunk = self.chunk_with_room(device, bytes.max(1))?;
        let offset = chunk.used;
        chunk.peak = chunk.peak.max(offset + bytes.max(1));

        let room = &mut chunk.buffer.mapped_mut()[offset as usize..][..bytes as usize];
        let written = fill(bytemuck::cast_slice_mut(room)).min(capacity);
        let size = (written * size_of::<T>()) as u64;
        chunk.used = (offset + size).next_multiple_of(ALIGNMENT).min(chunk.buffer.size());
        Ok(BufferSlice { origin: SliceOrigin::Arena { handle: chunk.buffer.handle(), epoch }, offset, size })
    }

    /// The oldest chunk with room, so that the same uploads land in the same places in every frame.
    fn chunk_with_room(&mut self, device: &Device, bytes: u64) -> Result<&mut Chunk> {
        if let Some(index) = self.chunks.iter().position(|chunk| chunk.room() >= bytes) {
            return Ok(&mut self.chunks[index]);
        }
        // Room to spare keeps a slowly growing scene, or many small uploads, from allocating again and again.
        let used: u64 = self.chunks.iter().map(|chunk| chunk.used).sum();
        let generous = bytes.saturating_add(bytes / 4).max(used / 2).max(SMALLEST_CHUNK_BYTES);
        let size = generous.min(device.limits().allocation_bytes).max(bytes);
        let buffer = RawBuffer::new(device, "frame uploads", size, MemoryLocation::CpuToGpu)?;
        Ok(self.chunks.push_mut(Chunk { buffer, used: 0, peak: 0 }))
    }
}
