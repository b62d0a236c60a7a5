//! All driver policy. No other file tests the kind of device or the name of its driver in order to choose what to do.

use super::adapter::Adapter;
use super::kind::AdapterKind;

/// How a driver differs from others, where that changes what is best to record. See
/// [`Device::quirks`](crate::gpu::Device::quirks).
///
/// It follows [`Restrictions::kind`](crate::gpu::Restrictions::kind), so that one driver can run every policy.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Quirks {
    /// A timestamp is true only if a barrier follows it. Lavapipe writes one when it next rasterises, which may be
    /// after the work that it should precede, and any barrier makes it catch up.
    pub timestamp_needs_barrier: bool,
    /// After a render pass, a timestamp at `TOP_OF_PIPE` is as late as one at `ALL_COMMANDS`, and cheaper. Lavapipe
    /// writes it in each tile of the scene that it is gathering, after that tile's draws. At any other stage it first
    /// starts a new scene, and wakes every thread for it.
    pub late_top_of_pipe_timestamp: bool,
    /// The device runs on the host's cores, so other programs change its speed.
    pub shares_host_cores: bool,
    /// Device memory and command buffers come from the process's own heap, which keeps what the driver frees.
    pub allocates_from_host_heap: bool,
    /// A linear sample costs about as much as a nearest one. On a CPU it costs three.
    pub cheap_linear_filter: bool,
}

impl Quirks {
    /// The quirks that a device opened on `adapter` has.
    pub fn of(adapter: &Adapter) -> Self {
        let software = adapter.kind == AdapterKind::Cpu;
        let lavapipe = software && adapter.driver.starts_with("llvmpipe");
        Self {
            timestamp_needs_barrier: software,
            late_top_of_pipe_timestamp: lavapipe,
            shares_host_cores: software,
            allocates_from_host_heap: software,
            cheap_linear_filter: !software,
        }
    }
}
