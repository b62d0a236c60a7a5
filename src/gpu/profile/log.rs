//! What a frame recorded, as data: its passes, their barriers, and counts.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use crate::error::Result;
use crate::gpu::host_memory::{out_of_host_memory, try_reserve};
use crate::gpu::idle::{IdleClock, Moment};
use crate::gpu::sync::access::Dependency;
use crate::gpu::sync::subresources::Subresources;

/// A log with room for a few times this many passes and barriers is too small to be worth shrinking.
const SMALL_LOG: usize = 256;

/// The kinds of pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PassKind {
    /// Draws to attachments.
    Render,
    /// Dispatches.
    Compute,
    /// Copies, uploads and clears.
    Transfer,
    /// Hands a resource to the host or to the window, or a texture table to the next pass. It has only barriers.
    Handover,
    /// The user's own Vulkan commands.
    Raw,
}

/// A barrier on one image or buffer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Barrier {
    /// The resource's label.
    pub resource: Arc<str>,
    /// The levels and layers that it is for, unless it is for all of the resource.
    pub part: Option<Subresources>,
    /// The stages, accesses and layouts on both sides.
    pub dependency: Dependency,
}

impl fmt::Display for Barrier {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.part {
            Some(part) => write!(f, "{} ({part}): {}", self.resource, self.dependency),
            None => write!(f, "{}: {}", self.resource, self.dependency),
        }
    }
}

/// One pass of a [`FrameLog`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PassLog<'a> {
    /// The pass's name.
    pub name: &'a str,
    /// Its kind.
    pub kind: PassKind,
    /// The barriers before it, which were recorded as one batch.
    pub barriers: &'a [Barrier],
}

/// How much a frame recorded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counters {
    /// Passes of every kind.
    pub passes: u32,
    /// Draw commands.
    pub draws: u32,
    /// Dispatch commands.
    pub dispatches: u32,
    /// Barriers that the passes needed.
    pub barriers: u32,
    /// Barriers that bring timings to the host, or make a software driver's true. They order nothing else.
    pub timing_barriers: u32,
    /// Bytes that the host wrote for the GPU.
    pub bytes_uploaded: u64,
}

#[derive(Clone, Debug)]
struct LoggedPass {
    /// A range of the log's `names`.
    name: Range<usize>,
    kind: PassKind,
    /// A range of the log's `barriers`.
    barriers: Range<usize>,
}

/// A frame's passes with their barriers. `Display` prints them.
#[derive(Clone, Debug, Default)]
pub struct FrameLog {
    /// Every pass's name, end to end, so that a steady frame allocates nothing.
    names: String,
    passes: Vec<LoggedPass>,
    barriers: Vec<Barrier>,
    pub(in crate::gpu) counters: Counters,
    /// The most barriers that this frame made room for. A texture table asks for many, and seldom needs them.
    room_asked: usize,
    idle: IdleClock,
}

impl FrameLog {
    /// The passes, in order.
    pub fn passes(&self) -> impl DoubleEndedIterator<Item = PassLog<'_>> + ExactSizeIterator {
        self.passes.iter().map(|LoggedPass { name, kind, barriers }| PassLog {
            name: &self.names[name.clone()],
            kind: *kind,
            barriers: &self.barriers[barriers.clone()],
        })
    }

    /// How much was recorded.
    pub fn counters(&self) -> Counters {
        self.counters
    }

    pub(in crate::gpu) fn clear(&mut self, now: Moment) {
        let used = (self.passes.len() + self.barriers.len().max(self.room_asked)).max(SMALL_LOG);
        let capacity = self.passes.capacity() + self.barriers.capacity();
        if self.idle.should_shrink(used as u64, capacity as u64, now) {
            *self = Self::default();
        }
        self.names.clear();
        self.passes.clear();
        self.barriers.clear();
        self.room_asked = 0;
        self.counters = Counters::default();
    }

    /// Adds a pass, and makes room for so many barriers before it.
    pub(in crate::gpu) fn add_pass(&mut self, name: &str, kind: PassKind, barrier_count: usize) -> Result<()> {
        const PURPOSE: &str = "the log of a frame";
        self.names.try_reserve(name.len()).map_err(|_| out_of_host_memory(PURPOSE))?;
        try_reserve(&mut self.passes, 1, PURPOSE)?;
        try_reserve(&mut self.barriers, barrier_count, PURPOSE)?;
        self.room_asked = self.room_asked.max(self.barriers.len() + barrier_count);

        let name_start = self.names.len();
        self.names.push_str(name);
        let first_barrier = self.barriers.len();
        self.passes.push(LoggedPass {
            name: name_start..self.names.len(),
            kind,
            barriers: first_barrier..first_barrier,
        });
        self.counters.passes += 1;
        Ok(())
    }

    /// Adds a barrier to the latest pass.
    pub(in crate::gpu) fn add_barrier(&mut self, barrier: Barrier) {
        self.barriers.push(barrier);
        self.counters.barriers += 1;
        if let Some(pass) = self.passes.last_mut() {
            pass.barriers.end += 1;
        }
    }
}

impl fmt::Display for FrameLog {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for pass in self.passes() {
            writeln!(f, "{} ({})", pass.name, format!("{:?}", pass.kind).to_lowercase())?;
            pass.barriers.iter().try_for_each(|barrier| writeln!(f, "    {barrier}"))?;
        }
        match self.counters.timing_barriers {
            0 => Ok(()),
            count => writeln!(f, "for timing only: {count} more barriers, which order none of these resources"),
        }
    }
}
