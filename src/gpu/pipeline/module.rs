//! A shader module with its specialization. It is needed only while a pipeline is being made.

use std::ffi::CString;

use ash::vk;

use super::reflect::Stage;
use super::shader::Shader;
use crate::error::Result;
use crate::gpu::device::logical::Device;

pub(super) struct ShaderModule<'a> {
    device: &'a Device,
    raw: vk::ShaderModule,
    stage: Stage,
    entry_point: CString,
    map_entries: Vec<vk::SpecializationMapEntry>,
    constants: &'a [u32],
}

impl<'a> ShaderModule<'a> {
    /// `constants[n]` is the value of `constant_id = n`.
    pub fn new(device: &'a Device, shader: &Shader, constants: &'a [u32]) -> Result<Self> {
        let info = vk::ShaderModuleCreateInfo::default().code(shader.words());
        // SAFETY: shader code is trusted.
        let raw = device.call("vkCreateShaderModule", |raw| unsafe { raw.create_shader_module(&info, None) })?;
        device.set_debug_name(raw, shader.label());

        let size = size_of::<u32>();
        let map_entry =
            |id: usize| vk::SpecializationMapEntry { constant_id: id as u32, offset: (id * size) as u32, size };
        Ok(Self {
            device,
            raw,
            stage: shader.stage(),
            entry_point: CString::new(&*shader.interface().entry).unwrap_or_default(),
            map_entries: (0..constants.len()).map(map_entry).collect(),
            constants,
        })
    }

    pub fn specialization(&self) -> vk::SpecializationInfo<'_> {
        vk::SpecializationInfo::default().map_entries(&self.map_entries).data(bytemuck::cast_slice(self.constants))
    }

    pub fn stage<'s>(&'s self, constants: &'s vk::SpecializationInfo<'s>) -> vk::PipelineShaderStageCreateInfo<'s> {
        vk::PipelineShaderStageCreateInfo::default()
            .stage(self.stage.shader_stage())
            .module(self.raw)
            .name(&self.entry_point)
            .specialization_info(constants)
    }
}

impl Drop for ShaderModule<'_> {
    fn drop(&mut self) {
        // SAFETY: a pipeline does not need its modules once it is made.
        unsafe { self.device.raw().destroy_shader_module(self.raw, None) };
    }
}
