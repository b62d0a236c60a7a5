//! Where a frame's time went, as plain data.

use std::fmt;
use std::ops::Range;
use std::time::Instant;

use ash::vk;

use super::log::Counters;

/// The timings of one frame. A time that the device did not give is `None`, never zero.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FrameTiming {
    /// The frame's number.
    pub frame: u64,
    /// When the host recorded it, from the start of the frame to its submit.
    pub cpu: Range<Instant>,
    /// The GPU's clock at the frame's start and end.
    pub ticks: Option<[u64; 2]>,
    /// The GPU's time for the whole frame.
    pub gpu_ms: Option<f64>,
    /// When the GPU began it, on the host's clock. It needs calibrated timestamps, which not every device has.
    pub gpu_start: Option<Instant>,
    /// The GPU's time for drawing the frame to a window, which `gpu_ms` leaves out.
    pub present_ms: Option<f64>,
    /// The passes and scopes, in the order that they began.
    pub scopes: Vec<ScopeTiming>,
    /// How much the frame recorded.
    pub counters: Counters,
    /// The bytes that images and buffers took when it was submitted.
    pub memory_in_use: u64,
}

/// The timings of one pass, or of one [`Frame::scope`](crate::gpu::Frame::scope).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ScopeTiming {
    /// Its name.
    pub name: String,
    /// How many scopes enclose it.
    pub depth: u32,
    /// When the host recorded it.
    pub cpu: Range<Instant>,
    /// The GPU's clock at its start and end.
    pub ticks: Option<[u64; 2]>,
    /// The GPU's time for it, with its barriers.
    pub gpu_ms: Option<f64>,
    /// How long after the frame's start the GPU began it.
    pub gpu_offset_ms: Option<f64>,
    /// What its draws and dispatches did. See [`Queue::set_statistics`](crate::gpu::Queue::set_statistics).
    pub statistics: Option<Statistics>,
}

/// Pipeline statistics. Drivers count in different ways, so compare them only on one device.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// Vertices read.
    pub vertices: u64,
    /// Triangles, lines or points assembled.
    pub primitives: u64,
    /// Runs of a vertex shader.
    pub vertex_invocations: u64,
    /// Primitives that were left after clipping.
    pub clipped_primitives: u64,
    /// Runs of a fragment shader.
    pub fragment_invocations: u64,
    /// Runs of a compute shader.
    pub compute_invocations: u64,
}

impl Statistics {
    pub(super) const COUNT: usize = 6;

    /// A query's results come in the order of these bits, which is that of the fields.
    pub(super) const FLAGS: vk::QueryPipelineStatisticFlags = {
        type Flags = vk::QueryPipelineStatisticFlags;
        Flags::from_raw(
            Flags::INPUT_ASSEMBLY_VERTICES.as_raw()
                | Flags::INPUT_ASSEMBLY_PRIMITIVES.as_raw()
                | Flags::VERTEX_SHADER_INVOCATIONS.as_raw()
                | Flags::CLIPPING_PRIMITIVES.as_raw()
                | Flags::FRAGMENT_SHADER_INVOCATIONS.as_raw()
                | Flags::COMPUTE_SHADER_INVOCATIONS.as_raw(),
        )
    };

    /// Each count with the name of its field.
    pub fn named(&self) -> [(&'static str, u64); 6] {
        [
            ("vertices", self.vertices),
            ("primitives", self.primitives),
            ("vertex_invocations", self.vertex_invocations),
            ("clipped_primitives", self.clipped_primitives),
            ("fragment_invocations", self.fragment_invocations),
            ("compute_invocations", self.compute_invocations),
        ]
    }

    /// The sum of these queries' results, if there are any and none is missing.
    pub(super) fn total(results: &[Option<[u64; Self::COUNT + 1]>]) -> Option<Self> {
        if results.is_empty() {
            return None;
        }
        let sum =
            |field: usize| results.iter().try_fold(0, |sum: u64, result| Some(sum.wrapping_add((*result)?[field])));
        Some(Self {
            vertices: sum(0)?,
            primitives: sum(1)?,
            vertex_invocations: sum(2)?,
            clipped_primitives: sum(3)?,
            fragment_invocations: sum(4)?,
            compute_invocations: sum(5)?,
        })
    }
}

impl FrameTiming {
    /// The host's time for recording the frame.
    pub fn cpu_ms(&self) -> f64 {
        (self.cpu.end - self.cpu.start).as_secs_f64() * 1e3
    }

    /// The outermost passes and scopes, whose times add up to the frame's.
    pub fn passes(&self) -> impl Iterator<Item = &ScopeTiming> {
        self.scopes.iter().filter(|scope| scope.depth == 0)
    }
}

impl fmt::Display for FrameTiming {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ms = |time: Option<f64>| time.map_or("missing".into(), |ms| format!("{ms:.2} ms"));
        write!(f, "frame {}: CPU {:.2} ms, GPU {}", self.frame, self.cpu_ms(), ms(self.gpu_ms))?;
        self.passes().try_for_each(|pass| write!(f, ", {} {}", pass.name, ms(pass.gpu_ms)))
    }
}
