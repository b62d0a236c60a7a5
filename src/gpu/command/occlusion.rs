//! Occlusion queries: how many samples of some draws pass the depth and stencil tests.
//!
//! Vulkan runs the commands on one query in the order of their submission, so the pool needs no barriers, and one pool
//! serves every frame in flight.

use std::sync::Arc;

use ash::vk::{self, PipelineStageFlags2 as Stages};

use super::copy::transfer_write;
use super::frame::Frame;
use super::render_pass::RenderPass;
use super::usage::PassUses;
use crate::error::{Error, Result, ensure};
use crate::gpu::device::features::Feature;
use crate::gpu::device::logical::Device;
use crate::gpu::profile::log::PassKind;
use crate::gpu::resource::buffer::Buffer;

const MOST_QUERIES: u32 = 1 << 20;
const RESULT_BYTES: u64 = size_of::<u32>() as u64;

/// A numbered set of occlusion queries, for [`Frame::count_samples`].
#[doc(alias("QueryPool", "QuerySet"))]
pub struct OcclusionQueries {
    pool: Arc<Pool>,
    results: Buffer,
    /// Which have run since the last reset. Vulkan lets each run once, and would wait for ever for one that has not.
    has_run: Vec<bool>,
}

struct Pool {
    device: Device,
    raw: vk::QueryPool,
}

/// Queries that are ready to run, each once. See [`RenderPass::query`].
pub struct ReadyQueries<'a> {
    queries: &'a mut OcclusionQueries,
    /// The command buffer that has reset them.
    commands: vk::CommandBuffer,
}

impl OcclusionQueries {
    /// So many queries, numbered from 0.
    pub fn new(device: &Device, label: &str, count: u32) -> Result<Self> {
        ensure!(count > 0, Empty, "'{label}' has no queries; give it at least one");
        if count > MOST_QUERIES {
            return Err(Error::Limit(format!("'{label}' has {count} queries; the most is {MOST_QUERIES}")));
        }
        let results = Buffer::new(device, label, u64::from(count) * RESULT_BYTES)?;
        let info = vk::QueryPoolCreateInfo::default().query_type(vk::QueryType::OCCLUSION).query_count(count);
        // SAFETY: every device has occlusion queries, and there is at least one.
        let raw = device.call("vkCreateQueryPool", |raw| unsafe { raw.create_query_pool(&info, None) })?;
        device.set_debug_name(raw, label);
        Ok(Self { pool: Arc::new(Pool { device: device.clone(), raw }), results, has_run: vec![false; count as usize] })
    }

    /// A `u32` for each query, as of the last [`Frame::count_samples`]: read it back, or give it to a shader.
    ///
    /// It is 0 if no sample passed, or if the query did not run. Otherwise it is the number of samples where the device
    /// has [`Feature::OcclusionQueryPrecise`], and any other value than 0 where it does not.
    pub fn results(&self) -> &Buffer {
        &self.results
    }
}

impl Frame<'_> {
    /// Resets `queries`, lets the passes that `record` adds [run them](RenderPass::query), and then stores their
    /// [`results`](OcclusionQueries::results).
    pub fn count_samples<T>(
        &mut self,
        queries: &mut OcclusionQueries,
        record: impl FnOnce(&mut Self, &mut ReadyQueries<'_>) -> Result<T>,
    ) -> Result<T> {
        self.check_usable("reset queries", queries.results().into())?;
        queries.has_run.fill(false);
        let commands = self.record_pass("reset queries", PassKind::Transfer, &PassUses::default(), |encoder| {
            encoder.hold(queries.pool.clone());
            let commands = encoder.commands();
            let count = queries.has_run.len() as u32;
            // SAFETY: the pool is this device's, the frame holds it, and no rendering is under way.
            unsafe { encoder.device().raw().cmd_reset_query_pool(commands, queries.pool.raw, 0, count) };
            Ok(commands)
        })?;
        let value = record(self, &mut ReadyQueries { queries, commands })?;
        self.store_results(queries)?;
        Ok(value)
    }

    fn store_results(&mut self, queries: &OcclusionQueries) -> Result<()> {
        let OcclusionQueries { pool, results, has_run } = queries;
        // This also refuses a frame that was swapped for another device's.
        self.reset(results)?;
        let all_have_run = !has_run.contains(&false);
        self.record_transfer("store", &[transfer_write(Stages::COPY, results, all_have_run)], |encoder| {
            let mut first = 0;
            for alike in has_run.chunk_by(|a, b| a == b) {
                let count = alike.len() as u32;
                if alike[0] {
                    let offset = u64::from(first) * RESULT_BYTES;
                    // It is the GPU that waits, and only for its own earlier work.
                    let flags = vk::QueryResultFlags::WAIT;
                    let device = encoder.device().raw();
                    let commands = encoder.commands();
                    let buffer = results.raw();
                    // SAFETY: these queries have ended, and the buffer has room for every query.
                    unsafe {
                        device.cmd_copy_query_pool_results(
                            commands,
                            pool.raw,
                            first,
                            count,
                            buffer,
                            offset,
                            RESULT_BYTES,
                            flags,
                        );
                    }
                }
                first += count;
            }
        })
    }
}

impl RenderPass<'_> {
    /// Counts the samples of the draws in `record` as the query `index`. Queries do not nest.
    #[doc(alias = "occlusion_query")]
    pub fn query<T>(
        &mut self,
        ready: &mut ReadyQueries<'_>,
        index: u32,
        record: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let name = self.recorder.name;
        let OcclusionQueries { pool, results, has_run } = &mut *ready.queries;
        let label = results.label();
        let count = has_run.len();
        let commands = self.recorder.encoder.commands();
        ensure!(ready.commands == commands, ForeignResource, "pass '{name}': '{label}' was reset by another frame");
        ensure!(
            (index as usize) < count,
            OutOfBounds,
            "pass '{name}': '{label}' has {count} queries, so none is {index}"
        );
        ensure!(
            !self.is_in_query,
            Order,
            "pass '{name}': query {index} of '{label}' is inside another; end that first"
        );
        ensure!(
            !self.formats.is_partial(),
            SampleMismatch,
            "pass '{name}' must be drawn twice on this device, so it cannot run queries; use a target of one sample"
        );
        let has_run = std::mem::replace(&mut has_run[index as usize], true);
        ensure!(!has_run, Order, "pass '{name}': query {index} of '{label}' has already run; use another number");

        let is_precise = pool.device.has(Feature::OcclusionQueryPrecise);
        let flags = if is_precise { vk::QueryControlFlags::PRECISE } else { vk::QueryControlFlags::empty() };
        // SAFETY: this command buffer has reset the query and not run it since, and no other is active.
        unsafe { pool.device.raw().cmd_begin_query(commands, pool.raw, index, flags) };
        let _active = ActiveQuery { pool, commands, index };
        self.is_in_query = true;
        let result = record(self);
        self.is_in_query = false;
        result
    }
}

/// Ends its query when dropped, since even a panic that is caught within the pass must not leave it active.
struct ActiveQuery<'a> {
    pool: &'a Pool,
    commands: vk::CommandBuffer,
    index: u32,
}

impl Drop for ActiveQuery<'_> {
    fn drop(&mut self) {
        // SAFETY: the query is active in this command buffer, which is still within the rendering that began it.
        unsafe { self.pool.device.raw().cmd_end_query(self.commands, self.pool.raw, self.index) };
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        // SAFETY: a frame that uses the pool holds it until the GPU has finished.
        unsafe { self.device.raw().destroy_query_pool(self.raw, None) };
    }
}
