//! Compute passes.

use ash::vk;

use super::frame::Frame;
use super::recorder::PassRecorder;
use super::usage::{PassUses, Use};
use crate::error::{Error, Result};
use crate::gpu::pipeline::compute::ComputePipeline;
use crate::gpu::profile::log::PassKind;
use crate::gpu::resource::binding::Binding;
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

    /// A dispatch of the fewest workgroups of `pipeline` that have so many invocations, with no resources. The shader
    /// must skip those beyond.
    pub fn covering(pipeline: &ComputePipeline, x: u32, y: u32, z: u32) -> Self {
        let [width, height, depth] = pipeline.workgroup_size();
        Self::groups(x.div_ceil(width), y.div_ceil(height), z.div_ceil(depth))
    }
}

/// Records the dispatches of one pass. Nothing orders them, so one that needs another's result goes in a later pass.
pub struct ComputePass<'p>(PassRecorder<'p>);

impl ComputePass<'_> {
    /// Runs `pipeline`.
    pub fn dispatch(&mut self, pipeline: &ComputePipeline, dispatch: &Dispatch<'_>) -> Result<()> {
        let recorder = &mut self.0;
        let layout = pipeline.layout();
        recorder.device().check_owns(&layout.device, recorder.name, &layout.label)?;
        recorder.bind_pipeline(pipeline.raw(), pipeline.shared());
        recorder.bind(layout, dispatch.bindings, dispatch.push)?;

        let (device, commands) = recorder.raw();
        match dispatch.groups {
            Groups::Count(groups @ [x, y, z]) => {
                let most = layout.device.limits().workgroup_count;
                if groups.iter().zip(most).any(|(&count, most)| count > most) {
                    let name = recorder.name;
                    return Err(Error::Limit(format!(
                        "pass '{name}' has {groups:?} workgroups; the device allows {most:?}"
                    )));
                }
                // SAFETY: the pipeline and all its resources are bound, and the counts are within the limits.
                unsafe { device.cmd_dispatch(commands, x, y, z) };
            }
            Groups::Indirect(slice) => {
                let buffer = recorder.indirect_arguments(slice, size_of::<vk::DispatchIndirectCommand>() as u64)?;
                // SAFETY: as above. The arguments are inside the buffer, and their values are trusted.
                unsafe { device.cmd_dispatch_indirect(commands, buffer, slice.offset) };
            }
        }
        recorder.encoder.count_dispatch();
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
        let uses = PassUses::resolve(desc.name, desc.uses, vk::PipelineStageFlags2::COMPUTE_SHADER)?;
        self.record_pass(desc.name, PassKind::Compute, &uses, |encoder| {
            let recorder = PassRecorder::new(encoder, desc.name, uses.declarations(), vk::PipelineBindPoint::COMPUTE);
            record(&mut ComputePass(recorder))
        })
    }
}
