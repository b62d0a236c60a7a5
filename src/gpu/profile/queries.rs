//! As many queries of one type as a frame turns out to need.
//!
//! The GPU copies the results to host memory at the end of the frame. `vkGetQueryPoolResults` would be simpler, but
//! lavapipe waits in it for the whole device to be idle, so that the host and the GPU would take turns.

use ash::vk::{self, AccessFlags2 as AccessMask, PipelineStageFlags2 as Stages};
use gpu_allocator::MemoryLocation;

use crate::error::Result;
use crate::gpu::device::logical::Device;
use crate::gpu::resource::raw_buffer::RawBuffer;
use crate::gpu::sync::access::{Access, Dependency};

const POOL_QUERIES: usize = 128;
/// A query's result ends in a word that says whether its values are available.
pub(super) const AVAILABILITY_WORDS: usize = 1;

/// The GPU copies the results, and the host reads them after the frame.
const COPY_TO_HOST: Dependency = Dependency {
    from: Access::buffer(Stages::COPY, AccessMask::TRANSFER_WRITE),
    to: Access::buffer(Stages::HOST, AccessMask::HOST_READ),
};

#[derive(Clone, Copy)]
pub(super) struct Query {
    pub pool: vk::QueryPool,
    pub index: u32,
}

/// One command buffer's queries, each of whose results has `N` words.
pub(super) struct Queries<const N: usize> {
    device: Device,
    info: vk::QueryPoolCreateInfo<'static>,
    /// Each with the buffer for its results.
    pools: Vec<(vk::QueryPool, RawBuffer)>,
    used: usize,
}

impl<const N: usize> Queries<N> {
    const STRIDE: usize = size_of::<[u64; N]>();

    /// The device must support queries like those of `info` by the time that one is taken.
    pub fn new(device: &Device, info: vk::QueryPoolCreateInfo<'static>) -> Self {
        Self { device: device.clone(), info: info.query_count(POOL_QUERIES as u32), pools: Vec::new(), used: 0 }
    }

    /// How many have been taken since the last `restart`.
    pub fn used(&self) -> usize {
        self.used
    }

    /// Starts again from the first query. The GPU must have finished the last frame that used them.
    pub fn restart(&mut self) {
        self.used = 0;
    }

    /// The next query, freshly reset. The caller must record it.
    pub fn take(&mut self) -> Result<Query> {
        let pool_index = self.used / POOL_QUERIES;
        let index = self.used % POOL_QUERIES;
        if pool_index == self.pools.len() {
            let size = (POOL_QUERIES * Self::STRIDE) as u64;
            let results = RawBuffer::new(&self.device, "query results", size, MemoryLocation::GpuToCpu)?;
            // SAFETY: the device supports this type of query.
            let create = |raw: &ash::Device| unsafe { raw.create_query_pool(&self.info, None) };
            self.pools.push((self.device.call("vkCreateQueryPool", create)?, results));
        }
        let (pool, results) = &mut self.pools[pool_index];
        // A result that never arrives must read as unavailable, and not as an earlier frame's.
        results.mapped_mut()[index * Self::STRIDE..][..Self::STRIDE].fill(0);
        // SAFETY: the GPU has finished the last frame that used them, so the host may reset them.
        unsafe { self.device.raw().reset_query_pool(*pool, index as u32, 1) };
        self.used += 1;
        Ok(Query { pool: *pool, index: index as u32 })
    }

    /// Records the copies that bring the results to the host, and returns how many barriers that took.
    ///
    /// # Safety
    /// `commands` must be recording and outside rendering, and must hold every query that was taken, ended.
    pub unsafe fn hand_to_host(&self, commands: vk::CommandBuffer) -> u32 {
        type Flags = vk::QueryResultFlags;
        // It is the GPU that waits here, and only for its own earlier work.
        let flags = Flags::TYPE_64 | Flags::WAIT | Flags::WITH_AVAILABILITY;
        let device = self.device.raw();
        for (pool, results, count) in self.in_use() {
            let barriers = [COPY_TO_HOST.buffer_barrier(results.handle())];
            let stride = Self::STRIDE as u64;
            // SAFETY: by the caller's promise; and the buffer has room for the whole pool.
            unsafe {
                device.cmd_copy_query_pool_results(commands, pool, 0, count as u32, results.handle(), 0, stride, flags);
                device
                    .cmd_pipeline_barrier2(commands, &vk::DependencyInfo::default().buffer_memory_barriers(&barriers));
            }
        }
        self.in_use().count() as u32
    }

    /// The result of each query in the order taken, or `None` where the device gave none. The frame must be finished.
    pub fn read(&self) -> Vec<Option<[u64; N]>> {
        let results = self.in_use().flat_map(|(_, results, count)| results.mapped().chunks(Self::STRIDE).take(count));
        let words = results.map(bytemuck::pod_read_unaligned::<[u64; N]>);
        words.map(|result| (result[N - AVAILABILITY_WORDS] != 0).then_some(result)).collect()
    }

    /// The pools that this frame took from, each with its results and the number taken.
    fn in_use(&self) -> impl Iterator<Item = (vk::QueryPool, &RawBuffer, usize)> {
        let counts = (0..self.used).step_by(POOL_QUERIES).map(|first| POOL_QUERIES.min(self.used - first));
        self.pools.iter().zip(counts).map(|((pool, results), count)| (*pool, results, count))
    }
}

impl<const N: usize> Drop for Queries<N> {
    fn drop(&mut self) {
        for &(pool, _) in &self.pools {
            // SAFETY: an encoder drops its profiler only while it is not pending.
            unsafe { self.device.raw().destroy_query_pool(pool, None) };
        }
    }
}
