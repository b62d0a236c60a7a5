//! Compute passes.

use ash::vk;

use super::binding::Binding;
use super::frame::Frame;
use super::recorder::Recorder;
use super::usage::{Needs, Use};
use crate::error::{Error, Result};
use crate::gpu::pipeline::compute::ComputePipeline;
use crate::gpu::profile::log::PassKind;
use crate::gpu::resource::buffer::BufferSlice;

/// A compute pass: its name, and all that its dispatches use.
#[derive(Clone, Copy, Debug)]
pub struct ComputeDesc<'a> {
    /// The name that debuggers, timings and errors show.
    pub name: &'a str,
    /// Every image and buffer that the pass reads or writes.
    pub uses: &'a [Use<'a>],
}

/// How many workgroups to run.
#[derive(Clone, Copy, Debug)]
pub enum Groups<'a> {
    /// So many along x, y and z.
    Count([u32; 3]),
    /// As three `u32` in a buffer say. They are trusted to be within the device's limits.
    Indirect(BufferSlice<'a>),
}

/// One dispatch, with everything that it needs.
#[derive(Clone, Copy, Debug)]
pub struct Dispatch<'a> {
    /// The workgroups.
    pub groups: Groups<'a>,
    /// The shader's resources, by binding number.
    pub bindings: &'a [Binding<'a>],
    /// The push constants.
    pub push: &'a [u8],
}

impl Dispatch<'_> {
    /// A dispatch of so many workgroups, with no resources.
    pub fn groups(x: u32, y: u32, z: u32) -> Self {
        Self { groups: Groups::Count([x, y, z]), bindings: &[], push: &[] }
    }
}

/// Records the dispatches of one pass. Nothing orders them, so one that needs another's result goes in a later pass.
pub struct ComputePass<'p>(Recorder<'p>);

impl ComputePass<'_> {
    /// Runs `pipeline`.
    pub fn dispatch(&mut self, pipeline: &ComputePipeline, dispatch: &Dispatch<'_>) -> Result<()> {
        let (recorder, layout) = (&mut self.0, &pipeline.0.layout);
        recorder.slot.device.owns(&layout.device, recorder.name, &layout.label)?;
        recorder.set_pipeline(pipeline.0.raw, &pipeline.0);
        recorder.bind(layout, dispatch.bindings, dispatch.push)?;
        let (raw, commands) = recorder.raw();
        match dispatch.groups {
            Groups::Count(groups @ [x, y, z]) => {
                let (name, most) = (recorder.name, layout.device.limits().workgroup_count);
                if groups.iter().zip(most).any(|(&count, most)| count > most) {
                    return Err(Error::Limit(format!(
                        "pass '{name}' has {groups:?} workgroups; the device allows {most:?}"
                    )));
                }
                // SAFETY: the pipeline and all its resources are bound, and the counts are within the limits.
                unsafe { raw.cmd_dispatch(commands, x, y, z) };
            }
            Groups::Indirect(slice) => {
                let buffer = recorder.arguments(slice, size_of::<vk::DispatchIndirectCommand>())?;
                // SAFETY: as above. The arguments are inside the buffer, and their values are trusted.
                unsafe { raw.cmd_dispatch_indirect(commands, buffer, slice.offset) };
            }
        }
        recorder.slot.log.counters.dispatches += 1;
        Ok(())
    }
}

impl Frame<'_> {
    /// Records a compute pass, after the barriers that its uses need.
    pub fn compute<T>(
        &mut self,
        desc: &ComputeDesc<'_>,
        record: impl FnOnce(&mut ComputePass<'_>) -> Result<T>,
    ) -> Result<T> {
        let needs = Needs::of(desc.name, desc.uses, vk::PipelineStageFlags2::COMPUTE_SHADER)?;
        self.record(desc.name, PassKind::Compute, &needs, |slot| {
            record(&mut ComputePass(Recorder::new(slot, desc.name, &needs.0, vk::PipelineBindPoint::COMPUTE)))
        })
    }
}
