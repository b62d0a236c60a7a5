//! What a pass declares about the resources that it touches.

use std::iter::successors;

use ash::vk::{AccessFlags2 as AccessMask, ImageLayout, PipelineStageFlags2 as Stages};
use smallvec::SmallVec;

use super::position_index::PositionIndex;
use crate::error::{Result, ensure, misuse};
use crate::gpu::host_memory::out_of_host_memory;
use crate::gpu::resource::any::Resource;
use crate::gpu::resource::buffer::Buffer;
use crate::gpu::resource::image::Image;
use crate::gpu::resource::image_desc::{ImageKind, ImageUsage};
use crate::gpu::resource::table::TextureTable;
use crate::gpu::sync::access::Access;
use crate::gpu::sync::subresources::Subresources;

const PURPOSE: &str = "the uses of a pass";
const ATTACHMENT_WRITES: AccessMask = AccessMask::from_raw(
    AccessMask::COLOR_ATTACHMENT_WRITE.as_raw() | AccessMask::DEPTH_STENCIL_ATTACHMENT_WRITE.as_raw(),
);

/// A pass with more resources than this costs some allocations.
pub(super) const USUAL_USES: usize = 12;
const USUAL_TABLES: usize = 4;

/// The layout in which depth can be tested against and sampled at once.
pub(super) const READ_ONLY_DEPTH_LAYOUT: ImageLayout = ImageLayout::DEPTH_STENCIL_READ_ONLY_OPTIMAL;

/// One way in which a pass uses a resource. The pass's barriers follow from these and from its attachments.
///
/// Shader uses are the compute shader's in a compute pass, and the fragment shader's in a render pass unless
/// [`in_vertex_shader`](Self::in_vertex_shader) says otherwise. Slices from
/// [`Frame::upload`](crate::gpu::Frame::upload) need no declaration. A use of an image covers every
/// [`view`](Image::view) of it.
#[derive(Clone, Copy, Debug)]
pub struct Use<'a> {
    subject: Subject<'a>,
    mask: AccessMask,
    /// `NONE` stands for the pass's own shader stage.
    stages: Stages,
    discard: bool,
}

#[derive(Clone, Copy, Debug)]
enum Subject<'a> {
    Resource(Resource<'a>),
    Table(&'a TextureTable),
}

impl<'a> Use<'a> {
    fn new(resource: impl Into<Resource<'a>>, stages: Stages, mask: AccessMask) -> Self {
        Self { subject: Subject::Resource(resource.into()), mask, stages, discard: false }
    }

    /// A shader samples the image.
    pub fn sampled(image: &'a Image) -> Self {
        Self::new(image, Stages::NONE, AccessMask::SHADER_SAMPLED_READ)
    }

    /// A shader samples any of the table's textures.
    pub fn table(table: &'a TextureTable) -> Self {
        Self {
            subject: Subject::Table(table),
            mask: AccessMask::SHADER_SAMPLED_READ,
            stages: Stages::NONE,
            discard: false,
        }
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

    /// The use of `resource` by `stages`, within the pass `pass`.
    fn resolve(self, pass: &str, resource: Resource<'a>, stages: Stages) -> Result<ResolvedUse<'a>> {
        let (layout, usage) = match self.mask {
            AccessMask::SHADER_SAMPLED_READ => (ImageLayout::SHADER_READ_ONLY_OPTIMAL, ImageUsage::SAMPLED),
            _ => (ImageLayout::GENERAL, ImageUsage::STORAGE),
        };
        if let Resource::Image(image) = resource {
            ensure!(
                image.usage().contains(usage),
                MissingUsage,
                "pass '{pass}': {image:?} does not have {usage:?}; {}",
                missing_usage_fix(image, usage)
            );
        }
        Ok(ResolvedUse { resource, access: resource.access(stages, self.mask, layout), discard: self.discard })
    }
}

/// How to get an image like `image` that has `usage`.
fn missing_usage_fix(image: &Image, usage: ImageUsage) -> &'static str {
    let support = image.support();
    let format_allows = if usage == ImageUsage::STORAGE { support.storage } else { support.sampled };
    if !format_allows {
        "the device does not offer it for this format, so use another"
    } else if image.samples() > 1 && (usage == ImageUsage::STORAGE || image.desc().usage.is_none()) {
        "it is multisampled, so resolve it first, as a Framebuffer does"
    } else {
        "add it to ImageDesc::usage"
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

/// The use of every image in a table.
#[derive(Clone, Copy)]
pub(super) struct TableUse<'a> {
    pub table: &'a TextureTable,
    pub access: Access,
}

/// The uses of one pass, merged to one for each buffer and each view.
#[derive(Default)]
pub(super) struct PassUses<'a> {
    uses: SmallVec<[ResolvedUse<'a>; USUAL_USES]>,
    /// For each use, the position of the next one of the same image.
    next_view: SmallVec<[Option<usize>; USUAL_USES]>,
    /// For each resource, the position of its first use.
    first_use: SmallVec<[usize; USUAL_USES]>,
    /// Numbers the resources, for `first_use`.
    by_address: PositionIndex<usize>,
    /// Their images are too many to list, so they get a batch of barriers of their own.
    tables: SmallVec<[TableUse<'a>; USUAL_TABLES]>,
}

impl<'a> PassUses<'a> {
    /// What the pass `pass` declares, if its own shader stage is `shader`.
    pub fn resolve(pass: &str, uses: &[Use<'a>], shader: Stages) -> Result<Self> {
        let mut resolved = Self::default();
        for declared in uses {
            let stages = if declared.stages.is_empty() { shader } else { declared.stages };
            match declared.subject {
                Subject::Resource(resource) => resolved.add(pass, declared.resolve(pass, resource, stages)?)?,
                Subject::Table(table) => resolved.add_table(table, stages),
            }
        }
        Ok(resolved)
    }

    /// Reads of the same memory merge, and so do shaders' writes. What is written can have no other use, since
    /// nothing orders the commands in a pass.
    pub fn add(&mut self, pass: &str, mut new: ResolvedUse<'a>) -> Result<()> {
        // The other depth slices are in the same subresource, and must survive.
        new.discard &= !matches!(new.resource, Resource::Image(image) if image.is_slice());

        let address = new.resource.address();
        let Some(index) = self.by_address.get(&address) else {
            self.first_use.try_reserve(1).map_err(|_| out_of_host_memory(PURPOSE))?;
            let position = self.push(new)?;
            self.first_use.push(position);
            return self.by_address.push(address);
        };

        let range = new.resource.subresources();
        let is_same_write = |known: &ResolvedUse<'_>| {
            let writes_storage = |access: Access| access.mask.contains(AccessMask::SHADER_STORAGE_WRITE);
            writes_storage(known.access) && writes_storage(new.access) && known.resource.subresources() == range
        };
        let mut positions = successors(Some(self.first_use[index]), |&position| self.next_view[position]);
        if let Some(position) = positions.find(|&position| is_same_write(&self.uses[position])) {
            let known = &mut self.uses[position];
            known.access.stages |= new.access.stages;
            known.access.mask |= new.access.mask;
            known.discard &= new.discard;
            return Ok(());
        }

        let mut overlaps = false;
        let mut is_covered = false;
        for known in self.declarations().uses_of(new.resource) {
            if known.resource.subresources().overlaps(range) {
                check_can_share(pass, known, &new)?;
                overlaps = true;
                is_covered |= known.resource.subresources().contains(range);
            }
        }
        if !is_covered {
            let position = self.push(new)?;
            self.next_view[position] = Some(std::mem::replace(&mut self.first_use[index], position));
        }
        if overlaps {
            self.merge_reads(self.first_use[index], new.access);
        }
        Ok(())
    }

    fn add_table(&mut self, table: &'a TextureTable, stages: Stages) {
        let access = Access::new(stages, AccessMask::SHADER_SAMPLED_READ, ImageLayout::SHADER_READ_ONLY_OPTIMAL);
        match self.tables.iter_mut().find(|known| known.table.is(table)) {
            Some(known) => known.access.stages |= stages,
            None => self.tables.push(TableUse { table, access }),
        }
    }

    pub fn tables(&self) -> &[TableUse<'a>] {
        &self.tables
    }

    fn push(&mut self, new: ResolvedUse<'a>) -> Result<usize> {
        self.uses.try_reserve(1).map_err(|_| out_of_host_memory(PURPOSE))?;
        self.next_view.try_reserve(1).map_err(|_| out_of_host_memory(PURPOSE))?;
        self.uses.push(new);
        self.next_view.push(None);
        Ok(self.uses.len() - 1)
    }

    /// Gives one access to all of a resource's reads in the layout of `read`. The barriers of a batch are not ordered,
    /// so where views overlap, the first one's barrier must serve the others too.
    fn merge_reads(&mut self, first: usize, mut read: Access) {
        let layout = read.layout;
        let is_alike = |access: Access| !access.writes() && access.layout == layout;
        let positions = || successors(Some(first), |&position| self.next_view[position]);
        for known in positions().map(|position| self.uses[position].access).filter(|&access| is_alike(access)) {
            read.stages |= known.stages;
            read.mask |= known.mask;
        }
        for position in positions() {
            let known = &mut self.uses[position].access;
            if is_alike(*known) {
                *known = read;
            }
        }
    }

    /// Samples `depth`, wherever it is declared so, in the layout that it has as a read-only attachment.
    pub fn sample_as_read_only_depth(&mut self, depth: &Image) {
        let address = Resource::from(depth).address();
        for known in self.uses.iter_mut().filter(|known| known.resource.address() == address) {
            if known.access.layout == ImageLayout::SHADER_READ_ONLY_OPTIMAL {
                known.access.layout = READ_ONLY_DEPTH_LAYOUT;
            }
        }
    }

    pub fn as_slice(&self) -> &[ResolvedUse<'a>] {
        &self.uses
    }

    pub fn declarations(&self) -> Declarations<'_> {
        Declarations {
            uses: &self.uses,
            next_view: &self.next_view,
            first_use: &self.first_use,
            by_address: &self.by_address,
            tables: &self.tables,
        }
    }
}

/// Checks that one pass can use the same memory in these two ways.
fn check_can_share(pass: &str, known: &ResolvedUse<'_>, new: &ResolvedUse<'_>) -> Result<()> {
    let label = &new.resource.header().label;
    if known.access.writes() || new.access.writes() {
        let is_sampled = known.access.mask == AccessMask::SHADER_SAMPLED_READ;
        let fix = match new.resource {
            Resource::Buffer(_) => "write it in a pass of its own, or use two buffers",
            Resource::Image(image) if is_sampled && image.format().is_depth() => {
                "only test against it, with Target::with_read_only_depth(), or use two images, as PingPong does"
            }
            Resource::Image(image) if image.kind() == ImageKind::D3 => {
                "the depth slices of a level count as one, so use another level or another image"
            }
            Resource::Image(image) if image.whole().subresources() != Subresources::ONE => {
                "use views that do not overlap, from level(..) or layer(..)"
            }
            Resource::Image(_) => "read one image and write another, as PingPong does",
        };
        return Err(misuse!(Feedback, "pass '{pass}' writes '{label}' and also uses it in another way; {fix}"));
    }
    ensure!(
        known.access.layout == new.access.layout,
        Feedback,
        "pass '{pass}' uses '{label}' both as a texture and as storage; choose one"
    );
    Ok(())
}

/// What a pass declared, for its commands to be checked against.
#[derive(Clone, Copy)]
pub(super) struct Declarations<'p> {
    uses: &'p [ResolvedUse<'p>],
    next_view: &'p [Option<usize>],
    first_use: &'p [usize],
    by_address: &'p PositionIndex<usize>,
    tables: &'p [TableUse<'p>],
}

impl<'p> Declarations<'p> {
    /// The declared access that covers all of `resource`. Failing that, a part of it may be an attachment, whose access
    /// covers no command but explains the failure.
    pub fn access_to(&self, resource: Resource<'_>) -> Option<Access> {
        if let Resource::Image(image) = resource
            && let Some(known) = self.tables.iter().find(|known| known.table.lends(image))
        {
            return Some(known.access);
        }
        let range = resource.subresources();
        let covers = |known: &&ResolvedUse<'_>| known.resource.subresources().contains(range);
        let is_drawn_to = |known: &&ResolvedUse<'_>| {
            known.access.mask.intersects(ATTACHMENT_WRITES) && known.resource.subresources().overlaps(range)
        };
        let found = self.uses_of(resource).find(covers).or_else(|| self.uses_of(resource).find(is_drawn_to));
        found.map(|known| known.access)
    }

    pub fn stages_of(&self, table: &TextureTable) -> Stages {
        self.tables.iter().find(|known| known.table.is(table)).map_or(Stages::NONE, |known| known.access.stages)
    }

    /// The uses of any part of the image or buffer behind `resource`.
    fn uses_of(self, resource: Resource<'_>) -> impl Iterator<Item = &'p ResolvedUse<'p>> + use<'p> {
        let first = self.by_address.get(&resource.address()).map(|index| self.first_use[index]);
        successors(first, move |&position| self.next_view[position]).map(move |position| &self.uses[position])
    }
}
