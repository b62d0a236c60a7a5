//! What a pass declares about the resources that it touches.

use ash::vk::{AccessFlags2 as Mask, ImageLayout as Layout, PipelineStageFlags2 as Stages};

use crate::error::{Result, ensure};
use crate::gpu::resource::buffer::Buffer;
use crate::gpu::resource::image::{Image, ImageUsage};
use crate::gpu::sync::access::Access;
use crate::gpu::sync::tracker::Tracking;

/// An image or a buffer.
#[derive(Clone, Copy, Debug)]
pub enum Resource<'a> {
    /// An image.
    Image(&'a Image),
    /// A buffer.
    Buffer(&'a Buffer),
}

impl<'a> Resource<'a> {
    pub(in crate::gpu) fn tracking(self) -> &'a Tracking {
        match self {
            Self::Image(image) => &image.0.tracking,
            Self::Buffer(buffer) => &buffer.0.tracking,
        }
    }

    pub(in crate::gpu) fn is(self, other: Resource<'_>) -> bool {
        std::ptr::eq(self.tracking(), other.tracking())
    }

    /// An access to this resource. Buffers have no layout.
    pub(in crate::gpu) fn access(self, stages: Stages, mask: Mask, layout: Layout) -> Access {
        Access::new(stages, mask, if matches!(self, Self::Image(_)) { layout } else { Layout::UNDEFINED })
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

/// One way in which a pass uses a resource. The pass's barriers follow from these and from its attachments.
///
/// Shader uses are the compute shader's in a compute pass, and the fragment shader's in a render pass unless
/// [`in_vertex_shader`](Self::in_vertex_shader) says otherwise. Slices from
/// [`Frame::upload`](crate::gpu::Frame::upload) need no declaration.
#[derive(Clone, Copy, Debug)]
pub struct Use<'a> {
    resource: Resource<'a>,
    mask: Mask,
    /// `NONE` stands for the pass's own shader stage.
    stages: Stages,
    discard: bool,
}

impl<'a> Use<'a> {
    fn new(resource: impl Into<Resource<'a>>, stages: Stages, mask: Mask) -> Self {
        Self { resource: resource.into(), mask, stages, discard: false }
    }

    /// A shader samples the image.
    pub fn sampled(image: &'a Image) -> Self {
        Self::new(image, Stages::NONE, Mask::SHADER_SAMPLED_READ)
    }

    /// A shader reads the buffer as uniforms.
    pub fn uniform(buffer: &'a Buffer) -> Self {
        Self::new(buffer, Stages::NONE, Mask::UNIFORM_READ)
    }

    /// A shader reads it as `readonly` storage.
    pub fn read(resource: impl Into<Resource<'a>>) -> Self {
        Self::new(resource, Stages::NONE, Mask::SHADER_STORAGE_READ)
    }

    /// A shader reads and writes it as storage. What it does not write is kept.
    pub fn write(resource: impl Into<Resource<'a>>) -> Self {
        Self::new(resource, Stages::NONE, Mask::SHADER_STORAGE_READ | Mask::SHADER_STORAGE_WRITE)
    }

    /// A shader writes all of it that will later be read, so the old contents need not be kept.
    pub fn overwrite(resource: impl Into<Resource<'a>>) -> Self {
        Self { discard: true, ..Self::new(resource, Stages::NONE, Mask::SHADER_STORAGE_WRITE) }
    }

    /// Draws take vertices or instances from the buffer.
    pub fn vertices(buffer: &'a Buffer) -> Self {
        Self::new(buffer, Stages::VERTEX_ATTRIBUTE_INPUT, Mask::VERTEX_ATTRIBUTE_READ)
    }

    /// Draws take indices from the buffer.
    pub fn indices(buffer: &'a Buffer) -> Self {
        Self::new(buffer, Stages::INDEX_INPUT, Mask::INDEX_READ)
    }

    /// Draws or dispatches take their arguments from the buffer.
    pub fn indirect(buffer: &'a Buffer) -> Self {
        Self::new(buffer, Stages::DRAW_INDIRECT, Mask::INDIRECT_COMMAND_READ)
    }

    /// The same shader use, by the vertex shader. Declare both if both shaders use the resource.
    #[must_use]
    pub fn in_vertex_shader(self) -> Self {
        if self.stages.is_empty() { Self { stages: Stages::VERTEX_SHADER, ..self } } else { self }
    }

    /// The use within the pass `pass`, whose own shader stage is `shader`.
    pub(in crate::gpu) fn resolve(self, pass: &str, shader: Stages) -> Result<Need<'a>> {
        let (layout, usage) = match self.mask {
            Mask::SHADER_SAMPLED_READ => (Layout::SHADER_READ_ONLY_OPTIMAL, ImageUsage::SAMPLED),
            _ => (Layout::GENERAL, ImageUsage::STORAGE),
        };
        if let Resource::Image(image) = self.resource {
            ensure!(
                image.usage().contains(usage),
                MissingUsage,
                "pass '{pass}': {image:?} does not have {usage:?}; add it to ImageDesc::usage, or use a format and a \
                 sample count that allow it"
            );
        }
        let stages = if self.stages.is_empty() { shader } else { self.stages };
        Ok(Need {
            resource: self.resource,
            access: self.resource.access(stages, self.mask, layout),
            discard: self.discard,
        })
    }
}

/// A use in Vulkan's terms.
#[derive(Clone, Copy)]
pub(in crate::gpu) struct Need<'a> {
    pub resource: Resource<'a>,
    pub access: Access,
    /// Whether the pass replaces all of the contents.
    pub discard: bool,
}

/// The needs of one pass, one for each resource.
#[derive(Default)]
pub(in crate::gpu) struct Needs<'a>(pub smallvec::SmallVec<[Need<'a>; 12]>);

impl<'a> Needs<'a> {
    pub fn of(pass: &str, uses: &[Use<'a>], shader: Stages) -> Result<Self> {
        let mut needs = Self::default();
        uses.iter().try_for_each(|declared| needs.add(pass, declared.resolve(pass, shader)?))?;
        Ok(needs)
    }

    /// Adds a need. Several reads of one resource merge; a write must be its only use, since nothing orders the
    /// commands within a pass.
    pub fn add(&mut self, pass: &str, need: Need<'a>) -> Result<()> {
        let Some(known) = self.0.iter_mut().find(|known| known.resource.is(need.resource)) else {
            self.0.push(need);
            return Ok(());
        };
        let label = &need.resource.tracking().label;
        ensure!(
            !known.access.writes() && !need.access.writes(),
            Feedback,
            "pass '{pass}' writes '{label}' and also uses it in another way; read one image and write another, as \
             PingPong does"
        );
        ensure!(
            known.access.layout == need.access.layout,
            Feedback,
            "pass '{pass}' uses '{label}' both as a texture and as storage; choose one"
        );
        known.access.stages |= need.access.stages;
        known.access.mask |= need.access.mask;
        Ok(())
    }
}
