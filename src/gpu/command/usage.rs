//! What a pass declares about the resources that it touches.

use ash::vk::{AccessFlags2 as AccessMask, ImageLayout, PipelineStageFlags2 as Stages};
use smallvec::SmallVec;

use super::position_index::PositionIndex;
use crate::error::{Result, ensure};
use crate::gpu::host_memory::out_of_host_memory;
use crate::gpu::resource::any::Resource;
use crate::gpu::resource::buffer::Buffer;
use crate::gpu::resource::image::Image;
use crate::gpu::resource::image_desc::ImageUsage;
use crate::gpu::sync::access::Access;

/// A pass with more resources than this costs some allocations.
pub(super) const USUAL_USES: usize = 12;

/// One way in which a pass uses a resource. The pass's barriers follow from these and from its attachments.
///
/// Shader uses are the compute shader's in a compute pass, and the fragment shader's in a render pass unless
/// [`in_vertex_shader`](Self::in_vertex_shader) says otherwise. Slices from
/// [`Frame::upload`](crate::gpu::Frame::upload) need no declaration.
#[derive(Clone, Copy, Debug)]
pub struct Use<'a> {
    resource: Resource<'a>,
    mask: AccessMask,
    /// `NONE` stands for the pass's own shader stage.
    stages: Stages,
    discard: bool,
}

impl<'a> Use<'a> {
    fn new(resource: impl Into<Resource<'a>>, stages: Stages, mask: AccessMask) -> Self {
        Self { resource: resource.into(), mask, stages, discard: false }
    }

    /// A shader samples the image.
    pub fn sampled(image: &'a Image) -> Self {
        Self::new(image, Stages::NONE, AccessMask::SHADER_SAMPLED_READ)
    }

    /// A shader reads the buffer as uniforms.
    pub fn uniform(buffer: &'a Buffer) -> Self {
        Self::new(buffer, Stages::NONE, AccessMask::UNIFORM_READ)
    }

    /// A shader reads it as `readonly` storage.
    pub fn read(resource: impl Into<Resource<'a>>) -> Self {
        Self::new(resource, Stages::NONE, AccessMask::SHADER_STORAGE_READ)
    }

    /// A shader reads and writes it as storage. What it does not write is kept.
    pub fn write(resource: impl Into<Resource<'a>>) -> Self {
        Self::new(resource, Stages::NONE, AccessMask::SHADER_STORAGE_READ | AccessMask::SHADER_STORAGE_WRITE)
    }

    /// A shader writes all of it that will later be read, so the old contents need not be kept.
    pub fn overwrite(resource: impl Into<Resource<'a>>) -> Self {
        Self { discard: true, ..Self::new(resource, Stages::NONE, AccessMask::SHADER_STORAGE_WRITE) }
    }

    /// Draws take vertices or instances from the buffer.
    pub fn vertices(buffer: &'a Buffer) -> Self {
        Self::new(buffer, Stages::VERTEX_ATTRIBUTE_INPUT, AccessMask::VERTEX_ATTRIBUTE_READ)
    }

    /// Draws take indices from the buffer.
    pub fn indices(buffer: &'a Buffer) -> Self {
        Self::new(buffer, Stages::INDEX_INPUT, AccessMask::INDEX_READ)
    }

    /// Draws or dispatches take their arguments from the buffer.
    pub fn indirect(buffer: &'a Buffer) -> Self {
        Self::new(buffer, Stages::DRAW_INDIRECT, AccessMask::INDIRECT_COMMAND_READ)
    }

    /// The same shader use, by the vertex shader. Declare both if both shaders use the resource.
    #[must_use]
    pub fn in_vertex_shader(self) -> Self {
        if self.stages.is_empty() { Self { stages: Stages::VERTEX_SHADER, ..self } } else { self }
    }

    /// The use within the pass `pass`, whose own shader stage is `shader`.
    fn resolve(self, pass: &str, shader: Stages) -> Result<ResolvedUse<'a>> {
        let (layout, usage) = match self.mask {
            AccessMask::SHADER_SAMPLED_READ => (ImageLayout::SHADER_READ_ONLY_OPTIMAL, ImageUsage::SAMPLED),
            _ => (ImageLayout::GENERAL, ImageUsage::STORAGE),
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
        Ok(ResolvedUse {
            resource: self.resource,
            access: self.resource.access(stages, self.mask, layout),
            discard: self.discard,
        })
    }
}

/// A use in Vulkan's terms.
#[derive(Clone, Copy)]
pub(super) struct ResolvedUse<'a> {
    pub resource: Resource<'a>,
    pub access: Access,
    /// Whether the pass replaces all of the contents.
    pub discard: bool,
}

/// The uses of one pass, merged to one for each resource.
#[derive(Default)]
pub(super) struct PassUses<'a> {
    uses: SmallVec<[ResolvedUse<'a>; USUAL_USES]>,
    by_address: PositionIndex<usize>,
}

impl<'a> PassUses<'a> {
    /// What the pass `pass` declares, if its own shader stage is `shader`.
    pub fn resolve(pass: &str, uses: &[Use<'a>], shader: Stages) -> Result<Self> {
        let mut resolved = Self::default();
        for declared in uses {
            resolved.add(pass, declared.resolve(pass, shader)?)?;
        }
        Ok(resolved)
    }

    /// Several reads of one resource merge. A write must be its only use, since nothing orders the commands in a pass.
    pub fn add(&mut self, pass: &str, new: ResolvedUse<'a>) -> Result<()> {
        let address = new.resource.address();
        let Some(position) = self.by_address.get(&address) else {
            self.uses.try_reserve(1).map_err(|_| out_of_host_memory("the uses of a pass"))?;
            self.by_address.push(address)?;
            self.uses.push(new);
            return Ok(());
        };
        let known = &mut self.uses[position].access;
        let label = &new.resource.header().label;
        ensure!(
            !known.writes() && !new.access.writes(),
            Feedback,
            "pass '{pass}' writes '{label}' and also uses it in another way; read one image and write another, as \
             PingPong does"
        );
        ensure!(
            known.layout == new.access.layout,
            Feedback,
            "pass '{pass}' uses '{label}' both as a texture and as storage; choose one"
        );
        known.stages |= new.access.stages;
        known.mask |= new.access.mask;
        Ok(())
    }

    pub fn as_slice(&self) -> &[ResolvedUse<'a>] {
        &self.uses
    }

    pub fn declarations(&self) -> Declarations<'_> {
        Declarations { uses: self.as_slice(), by_address: &self.by_address }
    }
}

/// What a pass declared, for its commands to be checked against.
#[derive(Clone, Copy)]
pub(super) struct Declarations<'p> {
    uses: &'p [ResolvedUse<'p>],
    by_address: &'p PositionIndex<usize>,
}

impl Declarations<'_> {
    pub fn access_to(&self, resource: Resource<'_>) -> Option<Access> {
        self.by_address.get(&resource.address()).map(|position| self.uses[position].access)
    }
}
