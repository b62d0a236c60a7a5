//! What render and compute passes share while they record: the bound state, and the check of declarations.

use std::any::Any;
use std::fmt::Display;
use std::sync::Arc;

use ash::vk::{self, AccessFlags2 as Mask, PipelineStageFlags2 as Stages};

use super::descriptors::SetKey;
use super::queue::Slot;
use super::usage::{Need, Resource};
use crate::error::{Result, ensure, misuse};
use crate::geometry::Rect;
use crate::gpu::resource::buffer::{BufferSlice, Origin};
use crate::gpu::sync::access::Access;

/// What a command buffer has bound. It outlasts a pass, so a chain of like passes sets it only once.
#[derive(Default)]
pub(in crate::gpu) struct Bound {
    /// The graphics and the compute pipeline.
    pipelines: [vk::Pipeline; 2],
    /// The viewport, scissor and stencil reference.
    pub dynamic: Option<(Rect, Rect, u8)>,
}

pub(in crate::gpu) struct Recorder<'p> {
    pub slot: &'p mut Slot,
    pub name: &'p str,
    pub bind_point: vk::PipelineBindPoint,
    pub bound_set: SetKey,
    needs: &'p [Need<'p>],
}

impl<'p> Recorder<'p> {
    pub fn new(slot: &'p mut Slot, name: &'p str, needs: &'p [Need<'p>], bind_point: vk::PipelineBindPoint) -> Self {
        Self { slot, name, bind_point, bound_set: SetKey::default(), needs }
    }

    pub fn raw(&self) -> (&ash::Device, vk::CommandBuffer) {
        (self.slot.device.raw(), self.slot.commands)
    }

    /// Binds `pipeline`, which must be this device's, and holds its `owner` for the frame.
    pub fn set_pipeline<T: Any + Send + Sync>(&mut self, pipeline: vk::Pipeline, owner: &Arc<T>) {
        let bound = &mut self.slot.bound.pipelines[usize::from(self.bind_point == vk::PipelineBindPoint::COMPUTE)];
        if std::mem::replace(bound, pipeline) != pipeline {
            self.slot.held.push(owner.clone());
            let (raw, commands) = self.raw();
            // SAFETY: the command buffer is recording, and the frame holds the pipeline.
            unsafe { raw.cmd_bind_pipeline(commands, self.bind_point, pipeline) };
        }
    }

    /// Something else is about to record, and may bind anything.
    pub fn forget_bindings(&mut self) {
        (self.slot.bound, self.bound_set) = Default::default();
    }

    /// Checks that the pass's barriers cover `access` to `resource`.
    pub fn check_declared(&self, place: &dyn Display, resource: Resource<'_>, access: Access) -> Result<()> {
        let declared = self.needs.iter().find(|need| need.resource.is(resource)).map(|need| need.access);
        if declared.is_some_and(|declared| declared.covers(access)) {
            return Ok(());
        }
        let tracking = resource.tracking();
        let label = &tracking.label;
        self.slot.device.owns(&tracking.device, self.name, label)?;
        let drawn = Mask::COLOR_ATTACHMENT_WRITE | Mask::DEPTH_STENCIL_ATTACHMENT_WRITE;
        ensure!(
            !declared.is_some_and(|declared| declared.mask.intersects(drawn)),
            Feedback,
            "{place}: '{label}' is an attachment of this pass; read one image and draw to another, as PingPong does"
        );
        let cure = match access.mask {
            Mask::SHADER_SAMPLED_READ => "sampled",
            Mask::UNIFORM_READ => "uniform",
            Mask::SHADER_STORAGE_READ => "read",
            Mask::VERTEX_ATTRIBUTE_READ => "vertices",
            Mask::INDEX_READ => "indices",
            Mask::INDIRECT_COMMAND_READ => "indirect",
            _ => "write",
        };
        let cure =
            match (access.stages.contains(Stages::VERTEX_SHADER), access.stages.contains(Stages::FRAGMENT_SHADER)) {
                (true, true) => format!("Use::{cure}(..) and Use::{cure}(..).in_vertex_shader()"),
                (true, false) => format!("Use::{cure}(..).in_vertex_shader()"),
                (false, _) => format!("Use::{cure}(..)"),
            };
        Err(misuse!(Undeclared, "{place}: the pass does not declare this use of '{label}'; add {cure} to its uses"))
    }

    /// The buffer behind `slice`, once its range, alignment and declaration are checked.
    pub fn buffer(
        &self,
        place: &dyn Display,
        slice: BufferSlice<'_>,
        access: Access,
        align: u32,
    ) -> Result<vk::Buffer> {
        let offset = slice.offset;
        ensure!(offset.is_multiple_of(align.into()), Value, "{place}: offset {offset} must be a multiple of {align}");
        match slice.origin {
            Origin::Buffer(buffer) => self.check_declared(place, buffer.into(), access)?,
            Origin::Arena { .. } => {
                ensure!(!access.writes(), MissingUsage, "{place}: an upload is read-only; use a Buffer, or readonly");
            }
        }
        self.slot.locate(place, slice)
    }

    /// The buffer behind the arguments of an indirect command, which take `bytes`.
    pub fn arguments(&self, slice: BufferSlice<'_>, bytes: usize) -> Result<vk::Buffer> {
        let (place, size) = (format_args!("pass '{}', indirect arguments", self.name), slice.size);
        ensure!(size >= bytes as u64, OutOfBounds, "{place}: they take {bytes} bytes, but the slice has {size}");
        let access = Access::new(Stages::DRAW_INDIRECT, Mask::INDIRECT_COMMAND_READ, vk::ImageLayout::UNDEFINED);
        self.buffer(&place, slice, access, 4)
    }
}

impl Slot {
    /// The buffer behind `slice`, which must lie inside it or be this frame's upload.
    pub(in crate::gpu) fn locate(&self, place: &dyn Display, slice: BufferSlice<'_>) -> Result<vk::Buffer> {
        let BufferSlice { origin, offset, size } = slice;
        match origin {
            Origin::Buffer(buffer) => {
                let inside = offset.checked_add(size).is_some_and(|end| end <= buffer.size());
                ensure!(inside, OutOfBounds, "{place}: {size} bytes at offset {offset} reach outside {buffer:?}");
                Ok(buffer.raw())
            }
            Origin::Arena { handle, epoch } => {
                ensure!(
                    epoch == self.arena.epoch,
                    Stale,
                    "{place}: the slice is another frame's upload; upload it again"
                );
                Ok(handle)
            }
        }
    }
}
