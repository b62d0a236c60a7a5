//! Compute pipelines.

use std::fmt;
use std::sync::Arc;

use ash::vk;

use super::layout::Layout;
use super::reflect::Stage;
use super::shader::{Module, Shader};
use crate::error::Result;
use crate::gpu::device::logical::Device;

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
pub struct ComputePipeline(pub(in crate::gpu) Arc<Inner>);

pub(in crate::gpu) struct Inner {
    pub layout: Layout,
    pub raw: vk::Pipeline,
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
        let raw = device.compile("vkCreateComputePipelines", desc.label, |raw, cache| unsafe {
            raw.create_compute_pipelines(cache, &[info], None)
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
