//! Writes a frame's timestamps and statistics queries, and reads them once the frame is finished.

use std::ops::Range;
use std::time::Instant;

use ash::vk;

use super::log::{Counters, PassKind};
use super::queries::Queries;
use super::timing::{Clock, FrameTiming, ScopeTiming, Statistics};
use crate::error::Result;
use crate::gpu::device::logical::Device;

struct Scope {
    name: Range<usize>,
    depth: u32,
    cpu: Range<Instant>,
    stamps: [Option<usize>; 2],
    /// The statistics queries of the passes in it.
    tallies: Range<usize>,
}

/// One slot's timestamps. The first scope is the frame itself; without timing there are none.
pub(in crate::gpu) struct Stamps {
    device: Device,
    commands: vk::CommandBuffer,
    stamps: Queries<2>,
    /// The last stamp, while nothing has been recorded after it. One pass's end is then the next one's start, which
    /// halves the cost and makes the passes add up to the frame exactly.
    latest: Option<usize>,
    /// Whether the work since the last stamp is a render pass.
    rendered: bool,
    /// One query for each pass, since queries of one type cannot nest as scopes do.
    tallies: Queries<{ Statistics::COUNT + 1 }>,
    /// The query of the pass that is being recorded.
    tallying: Option<(vk::QueryPool, u32)>,
    statistics: bool,
    names: String,
    scopes: Vec<Scope>,
    totals: (Counters, u64),
}

impl Stamps {
    pub fn new(device: &Device) -> Self {
        let of = |kind| vk::QueryPoolCreateInfo::default().query_type(kind);
        Self {
            device: device.clone(),
            commands: vk::CommandBuffer::null(),
            stamps: Queries::new(device, of(vk::QueryType::TIMESTAMP)),
            latest: None,
            rendered: false,
            tallies: Queries::new(
                device,
                of(vk::QueryType::PIPELINE_STATISTICS).pipeline_statistics(Statistics::FLAGS),
            ),
            tallying: None,
            statistics: false,
            names: String::new(),
            scopes: Vec::new(),
            totals: Default::default(),
        }
    }

    pub fn set_statistics(&mut self, wanted: bool) {
        self.statistics = wanted && self.device.adapter().has_statistics();
    }

    pub fn begin(&mut self, commands: vk::CommandBuffer, timing: bool) -> Result<()> {
        (self.commands, self.latest, self.rendered, self.tallying) = (commands, None, false, None);
        self.stamps.restart();
        self.tallies.restart();
        self.names.clear();
        self.scopes.clear();
        if timing { self.push("", 0).map(drop) } else { Ok(()) }
    }

    /// Starts a scope, and returns what `close` takes.
    pub fn open(&mut self, name: &str, depth: u32) -> Result<Option<usize>> {
        if self.scopes.is_empty() { Ok(None) } else { self.push(name, depth).map(Some) }
    }

    pub fn close(&mut self, scope: Option<usize>) -> Result<()> {
        if let Some((pool, query)) = self.tallying.take() {
            // SAFETY: the query began in this command buffer outside rendering, and the pass's rendering has ended.
            unsafe { self.device.raw().cmd_end_query(self.commands, pool, query) };
        }
        if let Some(index) = scope {
            self.scopes[index].tallies.end = self.tallies.used();
            self.scopes[index].stamps[1] = self.stamp()?;
            self.scopes[index].cpu.end = Instant::now();
        }
        Ok(())
    }

    /// Notes that a pass's commands are about to be recorded, in a scope that is closed after them.
    pub fn work_follows(&mut self, kind: PassKind) -> Result<()> {
        (self.latest, self.rendered) = (None, kind == PassKind::Render);
        if self.statistics && !self.scopes.is_empty() && matches!(kind, PassKind::Render | PassKind::Compute) {
            let (pool, query) = *self.tallying.insert(self.tallies.take()?);
            // SAFETY: the query is reset, passes do not nest, and the queue does both graphics and compute.
            unsafe { self.device.raw().cmd_begin_query(self.commands, pool, query, vk::QueryControlFlags::empty()) };
        }
        Ok(())
    }

    /// Ends the frame's own scope.
    pub fn finish(&mut self, counters: &mut Counters) -> Result<()> {
        self.close((!self.scopes.is_empty()).then_some(0))?;
        // SAFETY: a frame is finished only with no pass open, and each query was recorded as it was taken.
        let handovers = unsafe { self.stamps.hand_to_host(self.commands) + self.tallies.hand_to_host(self.commands) };
        counters.timing_barriers = handovers + if self.needs_barriers() { self.stamps.used() as u32 } else { 0 };
        self.totals = (*counters, self.device.memory_in_use());
        Ok(())
    }

    fn push(&mut self, name: &str, depth: u32) -> Result<usize> {
        let (now, stamps) = (Instant::now(), [self.stamp()?, None]);
        let (start, tally) = (self.names.len(), self.tallies.used());
        self.names.push_str(name);
        self.scopes.push(Scope { name: start..self.names.len(), depth, cpu: now..now, stamps, tallies: tally..tally });
        Ok(self.scopes.len() - 1)
    }

    /// Lavapipe takes a stamp only when it next rasterises, which may be after the work that the stamp should precede.
    /// Any barrier makes it catch up.
    fn needs_barriers(&self) -> bool {
        self.device.quirks().timestamp_needs_barrier
    }

    /// The stage that waits for all earlier work. Lavapipe takes any stamp in each tile of the scene that it is
    /// gathering, after that tile's draws, but at every stage except the top it first starts a new scene. After a render
    /// pass the top is therefore just as late, and saves waking every thread for a scene that holds only the stamp.
    fn stage(&self) -> vk::PipelineStageFlags2 {
        match self.rendered && self.device.quirks().late_top_of_pipe_timestamp {
            true => vk::PipelineStageFlags2::TOP_OF_PIPE,
            false => vk::PipelineStageFlags2::ALL_COMMANDS,
        }
    }

    fn stamp(&mut self) -> Result<Option<usize>> {
        if self.latest.is_some() || self.device.adapter().timestamp_bits == 0 {
            return Ok(self.latest);
        }
        let (pool, query) = self.stamps.take()?;
        let (raw, all) = (self.device.raw(), vk::PipelineStageFlags2::ALL_COMMANDS);
        // SAFETY: the query is reset, the command buffer is recording and outside rendering, and the queue has
        // timestamps.
        unsafe {
            raw.cmd_write_timestamp2(self.commands, self.stage(), pool, query);
            if self.needs_barriers() {
                // It has no destination, so it orders nothing and cannot hide a missing barrier from validation.
                let barrier = [vk::MemoryBarrier2::default().src_stage_mask(all)];
                raw.cmd_pipeline_barrier2(self.commands, &vk::DependencyInfo::default().memory_barriers(&barrier));
            }
        }
        self.latest = Some(self.stamps.used() - 1);
        Ok(self.latest)
    }

    /// The timings of the finished frame, if it was timed.
    pub fn read(&self, frame: u64) -> Option<FrameTiming> {
        let (whole, inner) = self.scopes.split_first()?;
        let (stamps, tallies, clock) = (self.stamps.read(), self.tallies.read(), Clock::of(self.device.adapter()));
        let value = |stamp: Option<usize>| Some(clock.mask(stamps[stamp?]?[0]));
        let span = |from, to| Some([value(from)?, value(to)?]);
        let timing = |scope: &Scope| {
            let (ticks, tallies) = (span(scope.stamps[0], scope.stamps[1]), &tallies[scope.tallies.clone()]);
            ScopeTiming {
                name: self.names[scope.name.clone()].to_owned(),
                depth: scope.depth,
                cpu: scope.cpu.clone(),
                ticks,
                gpu_ms: ticks.and_then(|ticks| clock.elapsed_ms(ticks)),
                gpu_offset_ms: span(whole.stamps[0], scope.stamps[0]).and_then(|ticks| clock.elapsed_ms(ticks)),
                statistics: Statistics::total(tallies),
            }
        };
        let (ScopeTiming { cpu, ticks, gpu_ms, .. }, (counters, memory_in_use)) = (timing(whole), self.totals);
        let scopes = inner.iter().map(timing).collect();
        Some(FrameTiming {
            frame,
            cpu,
            ticks,
            gpu_ms,
            gpu_start: None,
            present_ms: None,
            scopes,
            counters,
            memory_in_use,
        })
    }
}
