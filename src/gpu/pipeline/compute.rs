//! Compute pipelines.

use std::fmt;
use std::sync::Arc;

use ash::vk;

use super::layout::PipelineLayout;
use super::module::ShaderModule;
use super::reflect::Stage;
use super::shader::Shader;
use crate::error::Result;
use crate::gpu::device::logical::Device;

/// How to make a [`ComputePipeline`].
#[derive(Clone, Copy, Debug)]
pub struct ComputePipelineDesc<'a> {
    /// The name that debuggers and errors show.
    pub label: &'a str,
    /// The compute shader.
    pub shader: &'a Shader,
    /// The bits of the specialization constants: index `n` is for `constant_id = n`. See also
    /// [`Shader::with_constant`].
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
pub struct ComputePipeline(Arc<SharedCompute>);

pub(in crate::gpu) struct SharedCompute {
    layout: PipelineLayout,
    raw: vk::Pipeline,
    workgroup_size: [u32; 3],
}

impl ComputePipeline {
    /// Compiles the pipeline.
    pub fn new(device: &Device, desc: &ComputePipelineDesc<'_>) -> Result<Self> {
        desc.shader.expect_stage(Stage::Compute, desc.label)?;
        let shader = desc.shader.for_pipeline(desc.constants)?;
        let layout = PipelineLayout::new(device, desc.label, &[&shader])?;
        let module = ShaderModule::new(&layout, &shader)?;
        let constants = module.specialization();
        let info = vk::ComputePipelineCreateInfo::default().stage(module.stage(&constants)).layout(layout.raw);
        // SAFETY: the layout was made from this shader.
        let raw = device.compile("vkCreateComputePipelines", desc.label, |raw, cache| unsafe {
            raw.create_compute_pipelines(cache, &[info], None)
        })?;
        drop(module);
        Ok(Self(Arc::new(SharedCompute { layout, raw, workgroup_size: shader.workgroup_size() })))
    }

    /// The invocations along each axis of a workgroup, after specialization.
    pub fn workgroup_size(&self) -> [u32; 3] {
        self.0.workgroup_size
    }

    pub(in crate::gpu) fn layout(&self) -> &PipelineLayout {
        &self.0.layout
    }

    pub(in crate::gpu) fn raw(&self) -> vk::Pipeline {
        self.0.raw
    }

    /// What a frame holds in order to keep the pipeline alive.
    pub(in crate::gpu) fn shared(&self) -> &Arc<SharedCompute> {
        &self.0
    }
}

impl Drop for SharedCompute {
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
