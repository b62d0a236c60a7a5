//! Writes a frame's timestamps and statistics queries, and reads them once the frame is finished.

use std::ops::Range;
use std::time::Instant;

use ash::vk::{self, PipelineStageFlags2 as Stages};

use super::clock::GpuClock;
use super::log::{Counters, PassKind};
use super::queries::{AVAILABILITY_WORDS, Queries, Query};
use super::timing::{FrameTiming, ScopeTiming, Statistics};
use crate::error::Result;
use crate::gpu::device::logical::Device;
use crate::gpu::host_memory::try_reserve;

/// What to measure in a frame.
#[derive(Clone, Copy)]
pub(in crate::gpu) struct Profiling {
    pub timing: bool,
    /// Pipeline statistics, which only a frame that is timed can have.
    pub statistics: bool,
}

/// A scope's place in its profiler's list.
#[derive(Clone, Copy)]
pub(in crate::gpu) struct ScopeId(usize);

/// The first scope is the frame itself.
const WHOLE_FRAME: ScopeId = ScopeId(0);

struct Scope {
    /// A range of the profiler's `names`.
    name: Range<usize>,
    depth: u32,
    cpu: Range<Instant>,
    /// Indices of timestamp queries. A device may have none.
    start: Option<usize>,
    end: Option<usize>,
    /// The statistics queries of the passes in it.
    statistics: Range<usize>,
}

/// The measurements of one command buffer.
pub(in crate::gpu) struct Profiler {
    device: Device,
    commands: vk::CommandBuffer,
    /// Every scope's name, end to end, so that a steady frame allocates nothing.
    names: String,
    /// Empty if the frame is not timed.
    scopes: Vec<Scope>,

    timestamps: Queries<{ 1 + AVAILABILITY_WORDS }>,
    /// The last timestamp, while nothing has been recorded after it. One pass's end is then the next one's start,
    /// which halves the cost and makes the passes add up to the frame exactly.
    current_timestamp: Option<usize>,
    /// Whether the work since the last timestamp is a render pass.
    after_render_pass: bool,

    gathers_statistics: bool,
    /// One query for each pass, since queries of one type cannot nest as scopes do.
    statistics: Queries<{ Statistics::COUNT + AVAILABILITY_WORDS }>,
    /// The statistics query of the pass that is being recorded.
    active_query: Option<Query>,

    /// These two are as they were at the submit.
    counters: Counters,
    memory_in_use: u64,
}

impl Profiler {
    pub fn new(device: &Device) -> Self {
        let of_type = |query_type| vk::QueryPoolCreateInfo::default().query_type(query_type);
        let statistics = of_type(vk::QueryType::PIPELINE_STATISTICS).pipeline_statistics(Statistics::FLAGS);
        Self {
            device: device.clone(),
            commands: vk::CommandBuffer::null(),
            names: String::new(),
            scopes: Vec::new(),
            timestamps: Queries::new(device, of_type(vk::QueryType::TIMESTAMP)),
            current_timestamp: None,
            after_render_pass: false,
            gathers_statistics: false,
            statistics: Queries::new(device, statistics),
            active_query: None,
            counters: Counters::default(),
            memory_in_use: 0,
        }
    }

    /// Starts on a command buffer that has just begun. The GPU must have finished the one before.
    pub fn begin(&mut self, commands: vk::CommandBuffer, profiling: Profiling) -> Result<()> {
        self.commands = commands;
        self.names.clear();
        self.scopes.clear();
        self.timestamps.restart();
        self.current_timestamp = None;
        self.after_render_pass = false;
        self.gathers_statistics = profiling.timing && profiling.statistics && self.device.adapter().has_statistics();
        self.statistics.restart();
        self.active_query = None;
        if profiling.timing {
            self.push_scope("", 0)?;
        }
        Ok(())
    }

    /// Starts a scope, if the frame is timed.
    pub fn open_scope(&mut self, name: &str, depth: u32) -> Result<Option<ScopeId>> {
        self.is_timing().then(|| self.push_scope(name, depth)).transpose()
    }

    /// Ends what `open_scope` began. No rendering may be under way.
    pub fn close_scope(&mut self, scope: Option<ScopeId>) -> Result<()> {
        if let Some(Query { pool, index }) = self.active_query.take() {
            // SAFETY: the query began in this command buffer outside rendering, and the pass's rendering has ended.
            unsafe { self.device.raw().cmd_end_query(self.commands, pool, index) };
        }
        let Some(ScopeId(index)) = scope else { return Ok(()) };
        let end = self.timestamp()?;
        let scope = &mut self.scopes[index];
        scope.end = end;
        scope.statistics.end = self.statistics.used();
        scope.cpu.end = Instant::now();
        Ok(())
    }

    /// Notes that a pass's commands are about to be recorded, in a scope that is closed after them.
    pub fn begin_pass(&mut self, kind: PassKind) -> Result<()> {
        self.current_timestamp = None;
        self.after_render_pass = kind == PassKind::Render;
        if self.gathers_statistics && matches!(kind, PassKind::Render | PassKind::Compute) {
            let query = self.statistics.take()?;
            let flags = vk::QueryControlFlags::empty();
            // SAFETY: the query is reset, passes do not nest, and the queue does both graphics and compute.
            unsafe { self.device.raw().cmd_begin_query(self.commands, query.pool, query.index, flags) };
            self.active_query = Some(query);
        }
        Ok(())
    }

    /// Ends the frame's own scope, and records the copies of the results to the host.
    pub fn finish(&mut self, counters: &mut Counters) -> Result<()> {
        self.close_scope(self.is_timing().then_some(WHOLE_FRAME))?;
        // SAFETY: a frame is finished only with no pass open, and each query was recorded as it was taken.
        counters.timing_barriers =
            unsafe { self.timestamps.hand_to_host(self.commands) + self.statistics.hand_to_host(self.commands) };
        if self.device.quirks().timestamp_needs_barrier {
            counters.timing_barriers += self.timestamps.used() as u32;
        }
        self.counters = *counters;
        self.memory_in_use = self.device.memory_in_use();
        Ok(())
    }

    /// The timings of the finished frame, if it was timed.
    pub fn read(&self, frame: u64) -> Option<FrameTiming> {
        let (whole, inner) = self.scopes.split_first()?;
        let clock = GpuClock::of(self.device.adapter());
        let timestamps = self.timestamps.read();
        let statistics = self.statistics.read();

        let ticks_at = |query: Option<usize>| timestamps[query?].map(|[ticks, _available]| clock.mask(ticks));
        let ticks_between = |start, end| Some([ticks_at(start)?, ticks_at(end)?]);
        let timing = |scope: &Scope| {
            let ticks = ticks_between(scope.start, scope.end);
            ScopeTiming {
                name: self.names[scope.name.clone()].to_owned(),
                depth: scope.depth,
                cpu: scope.cpu.clone(),
                ticks,
                gpu_ms: ticks.and_then(|ticks| clock.elapsed_ms(ticks)),
                gpu_offset_ms: ticks_between(whole.start, scope.start).and_then(|ticks| clock.elapsed_ms(ticks)),
                statistics: Statistics::total(&statistics[scope.statistics.clone()]),
            }
        };
        let ScopeTiming { cpu, ticks, gpu_ms, .. } = timing(whole);
        Some(FrameTiming {
            frame,
            cpu,
            ticks,
            gpu_ms,
            gpu_start: None,
            present_ms: None,
            scopes: inner.iter().map(timing).collect(),
            counters: self.counters,
            memory_in_use: self.memory_in_use,
        })
    }

    fn is_timing(&self) -> bool {
        !self.scopes.is_empty()
    }

    fn push_scope(&mut self, name: &str, depth: u32) -> Result<ScopeId> {
        let now = Instant::now();
        try_reserve(&mut self.scopes, 1, "the timings of a frame")?;
        let start = self.timestamp()?;
        let name_start = self.names.len();
        self.names.push_str(name);
        let first_query = self.statistics.used();
        self.scopes.push(Scope {
            name: name_start..self.names.len(),
            depth,
            cpu: now..now,
            start,
            end: None,
            statistics: first_query..first_query,
        });
        Ok(ScopeId(self.scopes.len() - 1))
    }

    /// The index of a timestamp that follows all the work so far, if the device has timestamps.
    fn timestamp(&mut self) -> Result<Option<usize>> {
        if self.current_timestamp.is_some() || self.device.adapter().timestamp_bits == 0 {
            return Ok(self.current_timestamp);
        }
        let Query { pool, index } = self.timestamps.take()?;
        let quirks = self.device.quirks();
        let top_is_late_enough = self.after_render_pass && quirks.late_top_of_pipe_timestamp;
        let stage = if top_is_late_enough { Stages::TOP_OF_PIPE } else { Stages::ALL_COMMANDS };
        let device = self.device.raw();
        // SAFETY: the query is reset, the command buffer is recording, and the queue has timestamps.
        unsafe { device.cmd_write_timestamp2(self.commands, stage, pool, index) };
        if quirks.timestamp_needs_barrier {
            // It has no destination, so it orders nothing and cannot hide a missing barrier from validation.
            let barriers = [vk::MemoryBarrier2::default().src_stage_mask(Stages::ALL_COMMANDS)];
            let info = vk::DependencyInfo::default().memory_barriers(&barriers);
            // SAFETY: scopes begin and end outside rendering.
            unsafe { device.cmd_pipeline_barrier2(self.commands, &info) };
        }
        self.current_timestamp = Some(self.timestamps.used() - 1);
        Ok(self.current_timestamp)
    }
}
