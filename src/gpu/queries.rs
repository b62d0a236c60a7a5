//! As many queries of one type as a frame turns out to need.

use ash::vk;

use super::Device;
use crate::{Error, Result};

const POOL_QUERIES: usize = 128;

/// One slot's queries. Each gives `N - 1` values, and then a word that says whether they are available.
pub(super) struct Queries<const N: usize> {
    device: Device,
    info: vk::QueryPoolCreateInfo<'static>,
    pools: Vec<vk::QueryPool>,
    used: usize,
}

impl<const N: usize> Queries<N> {
    /// The device must support queries like those of `info` by the time that one is taken.
    pub fn new(device: &Device, info: vk::QueryPoolCreateInfo<'static>) -> Self {
        Self { device: device.clone(), info: info.query_count(POOL_QUERIES as u32), pools: Vec::new(), used: 0 }
    }

    /// How many have been taken since the last `restart`.
    pub fn used(&self) -> usize {
        self.used
    }

    /// Starts again from the first query. The GPU must have finished the slot's last frame.
    pub fn restart(&mut self) {
        self.used = 0;
    }

    /// The next query, freshly reset, as its pool and its index there.
    pub fn take(&mut self) -> Result<(vk::QueryPool, u32)> {
        let (pool, query) = (self.used / POOL_QUERIES, (self.used % POOL_QUERIES) as u32);
        if pool == self.pools.len() {
            // SAFETY: the device supports this type of query.
            let create = |raw: &ash::Device| unsafe { raw.create_query_pool(&self.info, None) };
            self.pools.push(self.device.call("vkCreateQueryPool", create)?);
        }
        // SAFETY: the GPU has finished the slot's last frame, so the host may reset its queries.
        unsafe { self.device.raw().reset_query_pool(self.pools[pool], query, 1) };
        self.used += 1;
        Ok((self.pools[pool], query))
    }

    /// The result of each query in the order taken, or `None` where the device has none to give. It does not wait.
    pub fn read(&self) -> Result<Vec<Option<[u64; N]>>> {
        let mut results = vec![[0; N]; self.used];
        for (&pool, results) in self.pools.iter().zip(results.chunks_mut(POOL_QUERIES)) {
            let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WITH_AVAILABILITY;
            // SAFETY: only queries that were reset and written are read, and each result has room for `N` words.
            let read = |raw: &ash::Device| unsafe { raw.get_query_pool_results(pool, 0, results, flags) };
            match self.device.call("vkGetQueryPoolResults", read) {
                Ok(()) | Err(Error::Vulkan { result: vk::Result::NOT_READY, .. }) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(results.into_iter().map(|result| (result[N - 1] != 0).then_some(result)).collect())
    }
}

impl<const N: usize> Drop for Queries<N> {
    fn drop(&mut self) {
        // SAFETY: the queue waits for the GPU before its slots are dropped.
        self.pools.iter().for_each(|&pool| unsafe { self.device.raw().destroy_query_pool(pool, None) });
    }
}
