//! Either kind of resource, borrowed or held.

use ash::vk::{AccessFlags2 as AccessMask, ImageLayout, PipelineStageFlags2 as Stages};

use super::buffer::Buffer;
use super::header::ResourceHeader;
use super::image::Image;
use crate::gpu::sync::access::Access;
use crate::gpu::sync::subresources::Subresources;
use crate::gpu::sync::tracker::{CommittedState, Tracked};

/// An image or a buffer.
#[derive(Clone, Copy, Debug)]
pub enum Resource<'a> {
    /// An image.
    Image(&'a Image),
    /// A buffer.
    Buffer(&'a Buffer),
}

impl<'a> Resource<'a> {
    pub(in crate::gpu) fn header(self) -> &'a ResourceHeader {
        match self {
            Self::Image(image) => image.header(),
            Self::Buffer(buffer) => buffer.header(),
        }
    }

    /// Equal for clones and views, and different for any two resources that exist at once.
    pub(in crate::gpu) fn address(self) -> usize {
        std::ptr::from_ref(self.header()).addr()
    }

    /// The subresources that a use of it touches.
    pub(in crate::gpu) fn subresources(self) -> Subresources {
        match self {
            Self::Image(image) => image.subresources(),
            Self::Buffer(_) => Subresources::ONE,
        }
    }

    /// False for a view that leaves some of its image out.
    pub(in crate::gpu) fn is_whole(self) -> bool {
        !matches!(self, Self::Image(image) if !image.is_whole())
    }

    /// An access to this resource. Buffers have no layout.
    pub(in crate::gpu) fn access(self, stages: Stages, mask: AccessMask, layout: ImageLayout) -> Access {
        match self {
            Self::Image(_) => Access::new(stages, mask, layout),
            Self::Buffer(_) => Access::buffer(stages, mask),
        }
    }

    pub(in crate::gpu) fn hold(self) -> HeldResource {
        match self {
            Self::Image(image) => HeldResource::Image(image.clone()),
            Self::Buffer(buffer) => HeldResource::Buffer(buffer.clone()),
        }
    }
}

impl<'a> From<&'a Image> for Resource<'a> {
    fn from(image: &'a Image) -> Self {
        Self::Image(image)
    }
}

impl<'a> From<&'a Buffer> for Resource<'a> {
    fn from(buffer: &'a Buffer) -> Self {
        Self::Buffer(buffer)
    }
}

/// A handle that keeps an image or a buffer alive.
pub(in crate::gpu) enum HeldResource {
    Image(Image),
    Buffer(Buffer),
}

impl HeldResource {
    fn header(&self) -> &ResourceHeader {
        match self {
            Self::Image(image) => image.header(),
            Self::Buffer(buffer) => buffer.header(),
        }
    }
}

impl Tracked for HeldResource {
    fn committed(&self) -> &CommittedState {
        &self.header().committed
    }

    fn release_staging(&self) {
        self.header().release_staging();
    }
}
