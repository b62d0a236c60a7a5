//! A shader module with its specialization. It is needed only while a pipeline is being made.

use std::borrow::Cow;
use std::ffi::CString;

use ash::vk;

use super::layout::PipelineLayout;
use super::reflect::Stage;
use super::shader::Shader;
use super::spirv::move_bindings;
use super::table_slot::TableSlot;
use crate::error::Result;
use crate::gpu::device::logical::Device;

pub(super) struct ShaderModule<'a> {
    device: &'a Device,
    raw: vk::ShaderModule,
    stage: Stage,
    entry_point: CString,
    map_entries: Vec<vk::SpecializationMapEntry>,
    constants: Vec<u8>,
}

impl<'a> ShaderModule<'a> {
    pub fn new(layout: &'a PipelineLayout, shader: &Shader) -> Result<Self> {
        let device = &layout.device;
        let code = with_tables_moved(layout, shader.words());
        let info = vk::ShaderModuleCreateInfo::default().code(&code);
        // SAFETY: shader code is trusted.
        let raw = device.call("vkCreateShaderModule", |raw| unsafe { raw.create_shader_module(&info, None) })?;
        device.set_debug_name(raw, shader.label());

        let (map_entries, constants) = pack_constants(shader);
        Ok(Self {
            device,
            raw,
            stage: shader.stage(),
            entry_point: CString::new(&*shader.interface().entry).unwrap_or_default(),
            map_entries,
            constants,
        })
    }

    pub fn specialization(&self) -> vk::SpecializationInfo<'_> {
        vk::SpecializationInfo::default().map_entries(&self.map_entries).data(&self.constants)
    }

    pub fn stage<'s>(&'s self, constants: &'s vk::SpecializationInfo<'s>) -> vk::PipelineShaderStageCreateInfo<'s> {
        vk::PipelineShaderStageCreateInfo::default()
            .stage(self.stage.shader_stage())
            .module(self.raw)
            .name(&self.entry_point)
            .specialization_info(constants)
    }
}

/// The code with each unsized array in the set that `layout` has for it.
fn with_tables_moved<'w>(layout: &PipelineLayout, words: &'w [u32]) -> Cow<'w, [u32]> {
    let to_own_set = |table: &TableSlot| {
        let descriptor = &layout.bindings[table.binding].descriptor;
        ([descriptor.set, descriptor.binding], [table.set, 0])
    };
    let moves: Vec<_> = layout.tables.iter().map(to_own_set).collect();
    if moves.is_empty() { words.into() } else { move_bindings(words, &moves).into() }
}

/// Each constant that was set, at the size that the shader declares.
fn pack_constants(shader: &Shader) -> (Vec<vk::SpecializationMapEntry>, Vec<u8>) {
    let mut entries = Vec::new();
    let mut data = Vec::new();
    for &(id, bits) in shader.specialization() {
        let Some(constant) = shader.interface().constants.iter().find(|constant| constant.id == id) else { continue };
        let size = constant.scalar.bytes() as usize;
        entries.push(vk::SpecializationMapEntry { constant_id: id, offset: data.len() as u32, size });
        let bytes = bits.to_ne_bytes();
        let low_bytes = if cfg!(target_endian = "little") { &bytes[..size] } else { &bytes[bytes.len() - size..] };
        data.extend(low_bytes);
    }
    (entries, data)
}

impl Drop for ShaderModule<'_> {
    fn drop(&mut self) {
        // SAFETY: a pipeline does not need its modules once it is made.
        unsafe { self.device.raw().destroy_shader_module(self.raw, None) };
    }
}
