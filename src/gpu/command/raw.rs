//! A pass of the application's own Vulkan commands.

use ash::vk;

use super::encoder::BoundState;
use super::frame::Frame;
use super::usage::{PassUses, ResolvedUse};
use crate::error::Result;
use crate::gpu::profile::log::PassKind;
use crate::gpu::resource::any::Resource;
use crate::gpu::sync::access::Access;

impl Frame<'_> {
    /// Records a pass of your own commands, after the barriers that bring each resource to its access.
    ///
    /// # Safety
    /// Each access must be valid for its resource. The commands must be valid Vulkan, and end any rendering that they
    /// begin. They may touch ashglow's resources only as `uses` says, and must leave images in those layouts. Your own
    /// objects must live until the frame is complete.
    pub unsafe fn raw_pass<T>(
        &mut self,
        name: &str,
        uses: &[(Resource<'_>, Access)],
        record: impl FnOnce(&ash::Device, vk::CommandBuffer) -> T,
    ) -> Result<T> {
        let mut resolved = PassUses::default();
        for &(resource, Access { stages, mask, layout }) in uses {
            let access = resource.access(stages, mask, layout);
            resolved.add(name, ResolvedUse { resource, access, discard: false })?;
        }
        self.record_pass(name, PassKind::Raw, &resolved, |encoder| {
            // The caller may bind anything.
            *encoder.bound() = BoundState::default();
            Ok(record(encoder.device().raw(), encoder.commands()))
        })
    }
}
