//! A pipeline's layout, merged from the reflection of its shaders.

use std::ops::Range;

use ash::vk;

use super::reflect::{Descriptor, DescriptorKind};
use super::requirements::{MOST_DESCRIPTORS_IN_A_SHADER, check_requirements};
use super::shader::Shader;
use super::table_slot::TableSlot;
use crate::error::{Error, Result, misuse};
use crate::gpu::device::logical::Device;
use crate::gpu::resource::table_set::create_table_layout;

/// The most descriptors in one pipeline, which has two shaders at most. Any set must fit one descriptor pool.
pub(in crate::gpu) const MOST_DESCRIPTORS: u32 = 2 * MOST_DESCRIPTORS_IN_A_SHADER;
/// Each takes a quarter of the device's limits on textures, and the other bindings need the last.
const MOST_TABLES: u32 = 3;
/// Drivers allocate for every number up to a set's highest, whether it is used or not.
const HIGHEST_BINDING: u32 = 65_535;
/// Every device allows a pipeline this many uniform buffers whose offsets are given when their set is bound.
pub(in crate::gpu) const MOST_DYNAMIC_UNIFORMS: usize = 8;
/// What the size of a push constant range must be a multiple of.
const PUSH_GRANULARITY: u32 = 4;

/// A binding, with the stages that have it.
pub(in crate::gpu) struct LayoutBinding {
    pub descriptor: Descriptor,
    pub pipeline_stages: vk::PipelineStageFlags2,
    shader_stages: vk::ShaderStageFlags,
    /// It is a uniform buffer whose offset is not in its descriptor, so that draws with other slices share one set.
    pub has_dynamic_offset: bool,
}

impl LayoutBinding {
    pub fn descriptor_type(&self) -> vk::DescriptorType {
        if self.has_dynamic_offset { vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC } else { self.descriptor.kind.raw() }
    }
}

pub(in crate::gpu) struct SetLayout {
    pub raw: vk::DescriptorSetLayout,
    pub descriptor_count: u32,
    /// Its part of the pipeline layout's bindings.
    bindings: Range<usize>,
}

pub(in crate::gpu) struct PipelineLayout {
    pub device: Device,
    pub label: String,
    pub raw: vk::PipelineLayout,
    /// By number. One that the shaders skip is empty.
    pub sets: Vec<SetLayout>,
    /// Their sets follow those of `sets`.
    pub tables: Vec<TableSlot>,
    /// In the order of their sets and numbers, with the unsized arrays last.
    pub bindings: Vec<LayoutBinding>,
    pub push_bytes: u32,
    pub push_stages: vk::ShaderStageFlags,
}

impl PipelineLayout {
    /// Checks that the device can run `shaders`, and that they agree.
    pub fn new(device: &Device, label: &str, shaders: &[&Shader]) -> Result<Self> {
        let mut layout = Self {
            device: device.clone(),
            label: label.into(),
            raw: vk::PipelineLayout::null(),
            sets: Vec::new(),
            tables: Vec::new(),
            bindings: Vec::new(),
            push_bytes: 0,
            push_stages: vk::ShaderStageFlags::empty(),
        };
        for shader in shaders {
            check_requirements(device, shader)?;
            layout.merge(shader)?;
        }
        layout.bindings.sort_by_key(|entry| (entry.descriptor.is_unsized(), entry.descriptor.slot()));
        let is_one_uniform = |entry: &&mut LayoutBinding| {
            matches!(entry.descriptor.kind, DescriptorKind::Uniform(_)) && entry.descriptor.count == 1
        };
        for entry in layout.bindings.iter_mut().filter(is_one_uniform).take(MOST_DYNAMIC_UNIFORMS) {
            entry.has_dynamic_offset = true;
        }
        let sized = layout.sized_bindings();
        let set_count = sized.last().map_or(0, |entry| entry.descriptor.set.saturating_add(1));
        let tables = sized.len()..layout.bindings.len();
        layout.check_set_count(set_count, tables.len() as u32)?;
        layout.check_room_for_tables(tables.len() as u32)?;
        for set in 0..set_count {
            layout.add_set(set)?;
        }
        for (set, binding) in (set_count..).zip(tables) {
            // SAFETY: `check_requirements` has found the features of an unsized array.
            let raw = unsafe { create_table_layout(device, layout.bindings[binding].descriptor.kind.raw()) }?;
            layout.tables.push(TableSlot::new(binding, set, raw));
        }

        let push_range = vk::PushConstantRange { stage_flags: layout.push_stages, offset: 0, size: layout.push_bytes };
        let push_range = (push_range.size > 0).then_some(push_range);
        let set_layouts: Vec<_> = layout.set_layouts().collect();
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&set_layouts)
            .push_constant_ranges(push_range.as_slice());
        // SAFETY: the set layouts are this device's, and they and the push constants are within its limits.
        layout.raw = device.call("vkCreatePipelineLayout", |raw| unsafe { raw.create_pipeline_layout(&info, None) })?;
        Ok(layout)
    }

    pub fn bindings_of(&self, set: &SetLayout) -> &[LayoutBinding] {
        &self.bindings[set.bindings.clone()]
    }

    fn sized_bindings(&self) -> &[LayoutBinding] {
        &self.bindings[..self.bindings.partition_point(|entry| !entry.descriptor.is_unsized())]
    }

    fn set_layouts(&self) -> impl Iterator<Item = vk::DescriptorSetLayout> {
        self.sets.iter().map(|set| set.raw).chain(self.tables.iter().map(|table| table.layout))
    }

    fn check_set_count(&self, sets: u32, tables: u32) -> Result<()> {
        let label = &self.label;
        if tables > MOST_TABLES {
            return Err(Error::Limit(format!(
                "pipeline '{label}' has {tables} unsized arrays; the most is {MOST_TABLES}"
            )));
        }
        let count = sets.saturating_add(tables);
        let most = self.device.limits().descriptor_sets;
        if count > most {
            return Err(Error::Limit(format!(
                "pipeline '{label}' has {count} descriptor sets, counting from set 0 and with one for each unsized \
                 array; the device allows {most}"
            )));
        }
        Ok(())
    }

    /// A table is visible to every stage, so it counts against the limits of a shader that does not declare it too.
    fn check_room_for_tables(&self, tables: u32) -> Result<()> {
        let limits = self.device.limits();
        let others: u32 = self.sized_bindings().iter().map(|entry| entry.descriptor.count).sum();
        let room = (MOST_TABLES + 1 - tables) * limits.table_textures;
        if tables > 0 && others > room {
            return Err(Error::Limit(format!(
                "pipeline '{}' has {others} descriptors beside its unsized arrays; the device allows {room}",
                self.label
            )));
        }
        Ok(())
    }

    fn merge(&mut self, shader: &Shader) -> Result<()> {
        let interface = shader.interface();
        let shader_stages = shader.stage().shader_stage();
        let pipeline_stages = shader.stage().pipeline_stage();
        if interface.push.bytes > 0 {
            self.push_bytes = self.push_bytes.max(interface.push.bytes.next_multiple_of(PUSH_GRANULARITY));
            self.push_stages |= shader_stages;
        }
        for descriptor in &interface.descriptors {
            let slot = descriptor.slot();
            let Some(entry) = self.bindings.iter_mut().find(|entry| entry.descriptor.slot() == slot) else {
                let descriptor = descriptor.clone();
                self.bindings.push(LayoutBinding {
                    descriptor,
                    pipeline_stages,
                    shader_stages,
                    has_dynamic_offset: false,
                });
                continue;
            };
            entry.descriptor.merge(descriptor).ok_or_else(|| {
                misuse!(
                    Binding,
                    "pipeline '{}': {slot} is '{}' in one shader and '{}' of another type in the other; declare it \
                     alike in both, or renumber one",
                    self.label,
                    entry.descriptor.name,
                    descriptor.name
                )
            })?;
            entry.pipeline_stages |= pipeline_stages;
            entry.shader_stages |= shader_stages;
        }
        Ok(())
    }

    fn add_set(&mut self, set: u32) -> Result<()> {
        let start = self.sized_bindings().partition_point(|entry| entry.descriptor.set < set);
        let end = self.sized_bindings().partition_point(|entry| entry.descriptor.set <= set);
        let binding = |entry: &LayoutBinding| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(entry.descriptor.binding)
                .descriptor_type(entry.descriptor_type())
                .descriptor_count(entry.descriptor.count)
                .stage_flags(entry.shader_stages)
        };
        let bindings: Vec<_> = self.bindings[start..end].iter().map(binding).collect();
        if let Some(last) = bindings.last().filter(|last| last.binding > HIGHEST_BINDING) {
            return Err(Error::Limit(format!(
                "pipeline '{}' has a binding numbered {}; the highest is {HIGHEST_BINDING}",
                self.label, last.binding
            )));
        }
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        // SAFETY: the bindings are distinct, and within the device's limits.
        let create = |raw: &ash::Device| unsafe { raw.create_descriptor_set_layout(&info, None) };
        let raw = self.device.call("vkCreateDescriptorSetLayout", create)?;
        let descriptor_count = bindings.iter().map(|binding| binding.descriptor_count).sum();
        self.sets.push(SetLayout { raw, descriptor_count, bindings: start..end });
        Ok(())
    }
}

impl Drop for PipelineLayout {
    fn drop(&mut self) {
        // SAFETY: a frame holds the pipeline, and so its layout, until the GPU has finished. A null handle is ignored.
        unsafe {
            self.device.raw().destroy_pipeline_layout(self.raw, None);
            for layout in self.set_layouts() {
                self.device.raw().destroy_descriptor_set_layout(layout, None);
            }
        }
    }
}
