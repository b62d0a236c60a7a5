//! What render and compute passes share while they record: binding, and the check of each use against the declarations.

use std::any::Any;
use std::fmt::Display;
use std::sync::Arc;

use ash::vk::{self, AccessFlags2 as AccessMask, PipelineStageFlags2 as Stages};
use smallvec::SmallVec;

use super::encoder::{BoundState, Encoder};
use super::usage::Declarations;
use crate::error::{Result, ensure, misuse};
use crate::gpu::device::logical::Device;
use crate::gpu::pipeline::layout::{MOST_DYNAMIC_UNIFORMS, PipelineLayout};
use crate::gpu::resource::any::Resource;
use crate::gpu::resource::buffer::{BufferSlice, SliceOrigin};
use crate::gpu::resource::table::TextureTable;
use crate::gpu::sync::access::Access;

/// What the offset of indirect arguments must be a multiple of.
const INDIRECT_ALIGNMENT: u32 = 4;
/// A pipeline with more descriptor sets than this costs an allocation in each pass.
const USUAL_SETS: usize = 8;

/// One for each of a set's bindings that has one, in their order.
pub(super) type DynamicOffsets = SmallVec<[u32; MOST_DYNAMIC_UNIFORMS]>;

pub(super) struct PassRecorder<'p> {
    pub encoder: &'p mut Encoder,
    pub name: &'p str,
    bind_point: vk::PipelineBindPoint,
    bound_layout: vk::PipelineLayout,
    bound_sets: SmallVec<[(vk::DescriptorSet, DynamicOffsets); USUAL_SETS]>,
    declarations: Declarations<'p>,
}

impl<'p> PassRecorder<'p> {
    pub fn new(
        encoder: &'p mut Encoder,
        name: &'p str,
        declarations: Declarations<'p>,
        bind_point: vk::PipelineBindPoint,
    ) -> Self {
        Self {
            encoder,
            name,
            bind_point,
            bound_layout: vk::PipelineLayout::null(),
            bound_sets: SmallVec::new(),
            declarations,
        }
    }

    pub fn device(&self) -> &Device {
        self.encoder.device()
    }

    /// The device's functions, and the command buffer to give them.
    pub fn raw(&self) -> (&ash::Device, vk::CommandBuffer) {
        (self.device().raw(), self.encoder.commands())
    }

    /// Binds `pipeline`, which must be this device's, and holds its `owner` for the frame.
    pub fn bind_pipeline<T: Any + Send + Sync>(&mut self, pipeline: vk::Pipeline, owner: &Arc<T>) {
        let bound = match self.bind_point {
            vk::PipelineBindPoint::COMPUTE => &mut self.encoder.bound().compute_pipeline,
            _ => &mut self.encoder.bound().graphics_pipeline,
        };
        if *bound == pipeline {
            return;
        }
        *bound = pipeline;
        self.encoder.hold(owner.clone());
        let (device, commands) = self.raw();
        // SAFETY: the command buffer is recording, and the encoder holds the pipeline.
        unsafe { device.cmd_bind_pipeline(commands, self.bind_point, pipeline) };
    }

    /// Binds `set` as the set `number` of `layout`, unless it is bound there with these offsets.
    ///
    /// # Safety
    /// `set` must be written, be of the layout that `layout` has at `number`, and last as long as the frame.
    /// There must be an offset for each dynamic binding, aligned, and keeping its range within its buffer.
    pub unsafe fn bind_set(&mut self, layout: &PipelineLayout, number: u32, set: vk::DescriptorSet, offsets: &[u32]) {
        // Binding through another layout may disturb every set, and not only the one that it replaces.
        if self.bound_layout != layout.raw {
            self.bound_layout = layout.raw;
            self.bound_sets.clear();
            self.bound_sets.resize(layout.sets.len() + layout.tables.len(), Default::default());
        }
        let (bound, bound_offsets) = &mut self.bound_sets[number as usize];
        if *bound != set || !bound_offsets.iter().eq(offsets) {
            *bound = set;
            *bound_offsets = DynamicOffsets::from_slice(offsets);
            let (device, commands) = self.raw();
            // SAFETY: by the caller's promise.
            unsafe { device.cmd_bind_descriptor_sets(commands, self.bind_point, layout.raw, number, &[set], offsets) };
        }
    }

    /// Something else is about to record, and may bind anything.
    pub fn forget_bindings(&mut self) {
        *self.encoder.bound() = BoundState::default();
        self.bound_layout = vk::PipelineLayout::null();
    }

    /// How the pass declared `resource`, if it did.
    pub fn declared_access(&self, resource: Resource<'_>) -> Option<Access> {
        self.declarations.access_to(resource)
    }

    /// Checks that the pass's barriers cover `access` to `resource`.
    pub fn check_declared(&self, place: &dyn Display, resource: Resource<'_>, access: Access) -> Result<()> {
        let declared = self.declarations.access_to(resource);
        if declared.is_some_and(|declared| declared.covers(access)) {
            return Ok(());
        }
        let header = resource.header();
        let label = &header.label;
        self.device().check_owns(&header.device, self.name, label)?;
        let attachment_writes = AccessMask::COLOR_ATTACHMENT_WRITE | AccessMask::DEPTH_STENCIL_ATTACHMENT_WRITE;
        ensure!(
            !declared.is_some_and(|declared| declared.mask.intersects(attachment_writes)),
            Feedback,
            "{place}: '{label}' is an attachment of this pass; read one image and draw to another, as PingPong does"
        );
        let fix = declaration_for(access);
        Err(misuse!(Undeclared, "{place}: the pass does not declare this use of '{label}'; add {fix} to its uses"))
    }

    /// The stages in which the pass declares `table`.
    pub fn declared_stages(&self, table: &TextureTable) -> Stages {
        self.declarations.stages_of(table)
    }

    /// The buffer behind `slice`, once its range, alignment and declaration are checked.
    pub fn checked_buffer(
        &self,
        place: &dyn Display,
        slice: BufferSlice<'_>,
        access: Access,
        alignment: u32,
    ) -> Result<vk::Buffer> {
        let offset = slice.offset;
        let is_aligned = offset.is_multiple_of(alignment.into());
        ensure!(is_aligned, Value, "{place}: offset {offset} must be a multiple of {alignment}");
        match slice.origin {
            SliceOrigin::Buffer(buffer) => self.check_declared(place, buffer.into(), access)?,
            SliceOrigin::Arena { .. } => {
                ensure!(!access.writes(), MissingUsage, "{place}: an upload is read-only; use a Buffer, or readonly");
            }
        }
        self.encoder.locate(place, slice)
    }

    /// The buffer behind the arguments of an indirect command, which take `needed` bytes.
    pub fn indirect_arguments(&self, slice: BufferSlice<'_>, needed: u64) -> Result<vk::Buffer> {
        let place = format_args!("pass '{}', indirect arguments", self.name);
        let size = slice.size;
        ensure!(size >= needed, OutOfBounds, "{place}: they take {needed} bytes, but the slice has {size}");
        let access = Access::buffer(Stages::DRAW_INDIRECT, AccessMask::INDIRECT_COMMAND_READ);
        self.checked_buffer(&place, slice, access, INDIRECT_ALIGNMENT)
    }
}

/// The source code of the `Use` that declares `access`.
fn declaration_for(access: Access) -> String {
    let constructor = match access.mask {
        AccessMask::SHADER_SAMPLED_READ => "sampled",
        AccessMask::UNIFORM_READ => "uniform",
        AccessMask::SHADER_STORAGE_READ => "read",
        AccessMask::VERTEX_ATTRIBUTE_READ => "vertices",
        AccessMask::INDEX_READ => "indices",
        AccessMask::INDIRECT_COMMAND_READ => "indirect",
        _ => "write",
    };
    let plain = format!("Use::{constructor}(..)");
    if !access.stages.contains(Stages::VERTEX_SHADER) {
        plain
    } else if access.stages.contains(Stages::FRAGMENT_SHADER) {
        format!("{plain} and {plain}.in_vertex_shader()")
    } else {
        format!("{plain}.in_vertex_shader()")
    }
}
