//! Raw Vulkan commands inside a frame.

use ash::vk;

use super::usage::{Need, Needs};
use super::{Access, Frame, PassKind, Resource};
use crate::Result;

impl Frame<'_> {
    /// Records a pass of your own commands, after the barriers that bring each resource to its access.
    ///
    /// # Safety
    /// The commands must be valid Vulkan, and end any rendering that they begin. They may touch ashglow's resources only
    /// as `uses` says, and must leave images in those layouts. Your own objects must live until the frame is complete.
    pub unsafe fn raw_pass<T>(
        &mut self,
        name: &str,
        uses: &[(Resource<'_>, Access)],
        record: impl FnOnce(&ash::Device, vk::CommandBuffer) -> T,
    ) -> Result<T> {
        let mut needs = Needs::default();
        for &(resource, Access { stages, mask, layout }) in uses {
            needs.add(name, Need { resource, access: resource.access(stages, mask, layout), discard: false })?;
        }
        self.record(name, PassKind::Raw, &needs, |slot| Ok(record(slot.device.raw(), slot.commands)))
    }
}
