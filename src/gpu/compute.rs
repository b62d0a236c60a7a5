//! Compute pipelines and passes.

use std::fmt;
use std::sync::Arc;

use ash::vk;

use super::layout::Layout;
use super::recorder::Recorder;
use super::shader::Module;
use super::usage::Needs;
use super::{Binding, BufferSlice, Device, Frame, PassKind, Shader, Stage, Use};
use crate::{Error, Result};

/// How to make a [`ComputePipeline`].
#[derive(Clone, Copy, Debug)]
pub struct ComputePipelineDesc<'a> {
    /// The name that debuggers and errors show.
    pub label: &'a str,
    /// The compute shader.
    pub shader: &'a Shader,
    /// The bits of the specialization constants: index `n` is for `constant_id = n`.
    pub constants: &'a [u32],
}

impl<'a> ComputePipelineDesc<'a> {
    /// A pipeline with no specialization.
    pub fn new(label: &'a str, shader: &'a Shader) -> Self {
        Self { label, shader, constants: &[] }
    }
}

/// A compiled compute shader, with its layout from reflection. Clones share it.
#[derive(Clone)]
pub struct ComputePipeline(Arc<Inner>);

struct Inner {
    layout: Layout,
    raw: vk::Pipeline,
}

impl ComputePipeline {
    /// Compiles the pipeline.
    pub fn new(device: &Device, desc: &ComputePipelineDesc<'_>) -> Result<Self> {
        desc.shader.expect_stage(Stage::Compute, desc.label)?;
        let layout = Layout::new(device, desc.label, &[desc.shader])?;
        let module = Module::new(device, desc.shader, desc.constants)?;
        let constants = module.specialization();
        let info = vk::ComputePipelineCreateInfo::default().stage(module.stage(&constants)).layout(layout.raw);
        // SAFETY: the layout was made from this shader.
        let raw = device.compile("vkCreateComputePipelines", desc.label, |raw| unsafe {
            raw.create_compute_pipelines(vk::PipelineCache::null(), &[info], None)
        })?;
        Ok(Self(Arc::new(Inner { layout, raw })))
    }
}

impl Drop for Inner {
    fn drop(&mut self) {
        // SAFETY: a frame that uses the pipeline holds it until the GPU has finished.
        unsafe { self.layout.device.raw().destroy_pipeline(self.raw, None) };
    }
}

impl fmt::Debug for ComputePipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ComputePipeline('{}')", self.0.layout.label)
    }
}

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
