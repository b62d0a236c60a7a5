//! Writes a frame's timestamps, and reads them once the frame is finished.

use std::ops::Range;
use std::time::Instant;

use ash::vk;

use super::timing::Clock;
use super::{AdapterKind, Counters, Device, FrameTiming, ScopeTiming};
use crate::{Error, Result};

const POOL_QUERIES: u32 = 128;

struct Scope {
    name: Range<usize>,
    depth: u32,
    cpu: Range<Instant>,
    queries: [Option<u32>; 2],
}

/// One slot's timestamps. The first scope is the frame itself; without timing there are none.
pub(super) struct Stamps {
    device: Device,
    commands: vk::CommandBuffer,
    pools: Vec<vk::QueryPool>,
    written: u32,
    /// The last stamp, while nothing has been recorded after it. One pass's end is then the next one's start, which
    /// halves the cost and makes the passes add up to the frame exactly.
    latest: Option<u32>,
    names: String,
    scopes: Vec<Scope>,
    totals: (Counters, u64),
}

impl Stamps {
    pub fn new(device: &Device) -> Self {
        Self {
            device: device.clone(),
            commands: vk::CommandBuffer::null(),
            pools: Vec::new(),
            written: 0,
            latest: None,
            names: String::new(),
            scopes: Vec::new(),
            totals: Default::default(),
        }
    }

    pub fn begin(&mut self, commands: vk::CommandBuffer, timing: bool) -> Result<()> {
        (self.commands, self.written, self.latest) = (commands, 0, None);
        self.names.clear();
        self.scopes.clear();
        if timing { self.push("", 0).map(drop) } else { Ok(()) }
    }

    /// Starts a scope, and returns what `close` takes.
    pub fn open(&mut self, name: &str, depth: u32) -> Result<Option<usize>> {
        if self.scopes.is_empty() { Ok(None) } else { self.push(name, depth).map(Some) }
    }

    pub fn close(&mut self, scope: Option<usize>) -> Result<()> {
        if let Some(index) = scope {
            self.scopes[index].queries[1] = self.stamp()?;
            self.scopes[index].cpu.end = Instant::now();
        }
        Ok(())
    }

    /// Notes that commands are about to be recorded.
    pub fn work_follows(&mut self) {
        self.latest = None;
    }

    /// Ends the frame's own scope.
    pub fn finish(&mut self, counters: &mut Counters) -> Result<()> {
        self.close((!self.scopes.is_empty()).then_some(0))?;
        counters.timing_barriers = if self.needs_barriers() { self.written } else { 0 };
        self.totals = (*counters, self.device.memory_in_use());
        Ok(())
    }

    fn push(&mut self, name: &str, depth: u32) -> Result<usize> {
        let (now, start, query) = (Instant::now(), self.names.len(), self.stamp()?);
        self.names.push_str(name);
        self.scopes.push(Scope { name: start..self.names.len(), depth, cpu: now..now, queries: [query, None] });
        Ok(self.scopes.len() - 1)
    }

    /// Lavapipe takes a stamp only when it next rasterises, which may be after the work that the stamp should precede.
    /// Any barrier makes it catch up.
    fn needs_barriers(&self) -> bool {
        self.device.adapter().kind == AdapterKind::Cpu
    }

    fn stamp(&mut self) -> Result<Option<u32>> {
        if self.latest.is_some() || self.device.adapter().timestamp_bits == 0 {
            return Ok(self.latest);
        }
        let (pool, query) = ((self.written / POOL_QUERIES) as usize, self.written % POOL_QUERIES);
        if pool == self.pools.len() {
            let info =
                vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::TIMESTAMP).query_count(POOL_QUERIES);
            // SAFETY: the description is valid on every device.
            self.pools
                .push(self.device.call("vkCreateQueryPool", |raw| unsafe { raw.create_query_pool(&info, None) })?);
        }
        let (raw, all) = (self.device.raw(), vk::PipelineStageFlags2::ALL_COMMANDS);
        // SAFETY: the GPU has finished this slot's last frame, so the host may reset its pools. The command buffer is
        // recording and outside rendering, and the queue has timestamps.
        unsafe {
            if query == 0 {
                raw.reset_query_pool(self.pools[pool], 0, POOL_QUERIES);
            }
            raw.cmd_write_timestamp2(self.commands, all, self.pools[pool], query);
            if self.needs_barriers() {
                // It has no destination, so it orders nothing and cannot hide a missing barrier from validation.
                let barrier = [vk::MemoryBarrier2::default().src_stage_mask(all)];
                raw.cmd_pipeline_barrier2(self.commands, &vk::DependencyInfo::default().memory_barriers(&barrier));
            }
        }
        self.latest = Some(self.written);
        self.written += 1;
        Ok(self.latest)
    }

    /// The timings of the finished frame, if it was timed.
    pub fn read(&self, frame: u64) -> Result<Option<FrameTiming>> {
        // Each is a value and whether it is available.
        let mut results = vec![[0_u64; 2]; self.written as usize];
        for (&pool, results) in self.pools.iter().zip(results.chunks_mut(POOL_QUERIES as usize)) {
            let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WITH_AVAILABILITY;
            // SAFETY: only queries that were reset and written are read, and the call does not wait.
            let read = |raw: &ash::Device| unsafe { raw.get_query_pool_results(pool, 0, results, flags) };
            match self.device.call("vkGetQueryPoolResults", read) {
                Ok(()) | Err(Error::Vulkan { result: vk::Result::NOT_READY, .. }) => {}
                Err(error) => return Err(error),
            }
        }
        let clock =
            Clock { bits: self.device.adapter().timestamp_bits, period: self.device.adapter().timestamp_period };
        let value = |query: Option<u32>| match results[query? as usize] {
            [_, 0] => None,
            [ticks, _] => Some(clock.mask(ticks)),
        };
        let mut scopes = self.scopes.iter().map(|scope| {
            let ticks = value(scope.queries[0]).zip(value(scope.queries[1])).map(<[u64; 2]>::from);
            let (name, gpu_ms) = (self.names[scope.name.clone()].to_owned(), ticks.and_then(|t| clock.elapsed_ms(t)));
            ScopeTiming { name, depth: scope.depth, cpu: scope.cpu.clone(), ticks, gpu_ms }
        });
        let (counters, memory_in_use) = self.totals;
        Ok(scopes.next().map(|ScopeTiming { cpu, ticks, gpu_ms, .. }| FrameTiming {
            frame,
            cpu,
            ticks,
            gpu_ms,
            present_ms: None,
            scopes: scopes.collect(),
            counters,
            memory_in_use,
        }))
    }
}

impl Drop for Stamps {
    fn drop(&mut self) {
        // SAFETY: the queue waits for the GPU before its slots are dropped.
        self.pools.iter().for_each(|&pool| unsafe { self.device.raw().destroy_query_pool(pool, None) });
    }
}
