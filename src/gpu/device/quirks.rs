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
    /// The host is better than the device at finding each tile's sprites, as it is where both are the same cores.
    pub bins_on_host: bool,
    /// Tile layers are worth a compute pass. SwiftShader takes seconds to compile each variant of it.
    pub compute_tile_layers: bool,
    /// A load costs as much in every lane, so a tile layer is best drawn a cell at a time and not a pixel at a time.
    pub sweeps_tile_cells: bool,
    /// A load from a storage block is a loop over the lanes, even where all want the same. One from a texel
    /// buffer is not.
    pub repeats_uniform_loads: bool,
    /// A descriptor array of variable length must have its layout's whole length. SwiftShader walks that many in each
    /// draw, and so would read beyond a shorter one.
    pub needs_full_descriptor_arrays: bool,
    /// A pass with no colour attachment must have one that is unused. After a pipeline with none, lavapipe 26 blends and
    /// masks every attachment as it does the first, for the rest of the command buffer.
    pub needs_color_slot: bool,
    /// The most turns that all the loops of one invocation may take. Lavapipe ends them after 65,535, without a word.
    pub loop_turns: u32,
    /// What compositing sprites costs, against rasterising them.
    pub compute_costs: ComputeCosts,
}

/// The costs by which [`DrawPath::Auto`](crate::draw::DrawPath::Auto) chooses. Each is in the pixels that the rasteriser
/// could shade in that time.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ComputeCosts {
    /// Of starting at all.
    pub start: f32,
    /// Of each camera or clip.
    pub each_view: f32,
    /// Of visiting every tile, as a multiple of the target's area.
    pub target_sweeps: f32,
    /// The same, where that stands in for clearing the target.
    pub target_sweeps_in_place_of_clear: f32,
    /// Of the further passes for a mask. Those for depth, and those for what is rasterised in between, cost the same.
    pub extra_passes: f32,
    /// What the compositor saves on each sprite, besides its pixels.
    pub saved_on_each_sprite: f32,
    /// With [`Quirks::bins_on_host`], the median area from which sprites pay for being binned by the device.
    pub least_area_binned_on_device: f32,
}

impl ComputeCosts {
    /// The device's binner takes a pass for each view, and visits every tile.
    const DISCRETE: Self = Self {
        start: 0.0,
        each_view: 30_000.0,
        target_sweeps: 1.0,
        target_sweeps_in_place_of_clear: 0.0,
        extra_passes: 200_000.0,
        saved_on_each_sprite: 150.0,
        least_area_binned_on_device: 300.0,
    };
    /// Other GPUs tend to blend in their caches, so only deep overdraw pays.
    const OTHER_GPU: Self = Self { target_sweeps: 4.0, target_sweeps_in_place_of_clear: 4.0, ..Self::DISCRETE };
    /// The host's lists leave out the tiles that no sprite touches.
    const LAVAPIPE: Self = Self { start: 30_000.0, each_view: 0.0, target_sweeps: 0.0, ..Self::DISCRETE };
    /// SwiftShader is slow at all compute.
    const OTHER_SOFTWARE: Self = Self { each_view: 0.0, saved_on_each_sprite: -300.0, ..Self::OTHER_GPU };
}

impl Quirks {
    /// The quirks that a device opened on `adapter` has.
    pub fn of(adapter: &Adapter) -> Self {
        let software = adapter.kind == AdapterKind::Cpu;
        // A limit of the driver holds whatever kind of device it is made to pass for.
        let on_llvmpipe = adapter.driver.starts_with("llvmpipe");
        let lavapipe = software && on_llvmpipe;
        Self {
            timestamp_needs_barrier: software,
            late_top_of_pipe_timestamp: lavapipe,
            shares_host_cores: software,
            allocates_from_host_heap: software,
            cheap_linear_filter: !software,
            bins_on_host: software,
            compute_tile_layers: !software || lavapipe,
            sweeps_tile_cells: lavapipe,
            // Mesa 22 does and Mesa 26 does not. They are told apart by Vulkan 1.4, which lavapipe gained in between.
            repeats_uniform_loads: lavapipe && adapter.api_version < [1, 4, 0],
            needs_full_descriptor_arrays: adapter.driver.starts_with("SwiftShader"),
            needs_color_slot: on_llvmpipe && adapter.api_version >= [1, 4, 0],
            loop_turns: if on_llvmpipe { 60_000 } else { u32::MAX },
            compute_costs: match adapter.kind {
                AdapterKind::Cpu if lavapipe => ComputeCosts::LAVAPIPE,
                AdapterKind::Cpu => ComputeCosts::OTHER_SOFTWARE,
                AdapterKind::Discrete => ComputeCosts::DISCRETE,
                _ => ComputeCosts::OTHER_GPU,
            },
        }
    }
}
