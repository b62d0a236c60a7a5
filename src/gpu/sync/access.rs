//! Accesses, and the dependency between two of them, in the terms of `synchronization2`.

use std::fmt;

use ash::vk::{self, AccessFlags2 as AccessMask, ImageLayout, PipelineStageFlags2 as Stages};

const WRITES: AccessMask = AccessMask::from_raw(
    AccessMask::SHADER_STORAGE_WRITE.as_raw()
        | AccessMask::COLOR_ATTACHMENT_WRITE.as_raw()
        | AccessMask::DEPTH_STENCIL_ATTACHMENT_WRITE.as_raw()
        | AccessMask::TRANSFER_WRITE.as_raw()
        | AccessMask::SHADER_WRITE.as_raw()
        | AccessMask::HOST_WRITE.as_raw()
        | AccessMask::MEMORY_WRITE.as_raw(),
);

/// One side of a barrier, in the terms of `synchronization2`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Access {
    /// The pipeline stages.
    pub stages: Stages,
    /// The kinds of memory access.
    pub mask: AccessMask,
    /// The image layout. `UNDEFINED` for a buffer, and for contents that need not be kept.
    pub layout: ImageLayout,
}

impl Access {
    /// An access from its three parts.
    pub const fn new(stages: Stages, mask: AccessMask, layout: ImageLayout) -> Self {
        Self { stages, mask, layout }
    }

    /// An access to a buffer, which has no layout.
    pub(in crate::gpu) const fn buffer(stages: Stages, mask: AccessMask) -> Self {
        Self::new(stages, mask, ImageLayout::UNDEFINED)
    }

    pub(in crate::gpu) fn writes(self) -> bool {
        self.mask.intersects(WRITES)
    }

    /// The same access without its reads. Only writes need to be made available.
    pub(in crate::gpu) fn writes_only(self) -> Self {
        Self { mask: self.mask & WRITES, ..self }
    }

    /// Whether a barrier that ends at `self` also serves `other`.
    pub(in crate::gpu) fn covers(self, other: Self) -> bool {
        self.stages.contains(other.stages) && self.mask.contains(other.mask) && self.layout == other.layout
    }
}

impl fmt::Display for Access {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |flags: String| if flags.is_empty() { "NONE".into() } else { flags.replace(' ', "") };
        write!(f, "{}/{}", name(format!("{:?}", self.stages)), name(format!("{:?}", self.mask)))
    }
}

/// What must finish, and what waits for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dependency {
    /// The earlier use.
    pub from: Access,
    /// The later use.
    pub to: Access,
}

impl Dependency {
    /// The barrier for all of a buffer. There is one queue, so ownership never moves.
    pub(in crate::gpu) fn buffer_barrier(self, buffer: vk::Buffer) -> vk::BufferMemoryBarrier2<'static> {
        vk::BufferMemoryBarrier2::default()
            .src_stage_mask(self.from.stages)
            .src_access_mask(self.from.mask)
            .dst_stage_mask(self.to.stages)
            .dst_access_mask(self.to.mask)
            .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .buffer(buffer)
            .size(vk::WHOLE_SIZE)
    }

    /// The barrier, with any layout transition, for these subresources of an image.
    pub(in crate::gpu) fn image_barrier(
        self,
        image: vk::Image,
        range: vk::ImageSubresourceRange,
    ) -> vk::ImageMemoryBarrier2<'static> {
        vk::ImageMemoryBarrier2::default()
            .src_stage_mask(self.from.stages)
            .src_access_mask(self.from.mask)
            .dst_stage_mask(self.to.stages)
            .dst_access_mask(self.to.mask)
            .old_layout(self.from.layout)
            .new_layout(self.to.layout)
            .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .image(image)
            .subresource_range(range)
    }
}

impl fmt::Display for Dependency {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} -> {}", self.from, self.to)?;
        if self.from.layout != self.to.layout {
            write!(f, ", {:?} -> {:?}", self.from.layout, self.to.layout)?;
        }
        Ok(())
    }
}
