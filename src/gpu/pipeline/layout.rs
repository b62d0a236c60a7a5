//! A pipeline's layout, merged from the reflection of its shaders.

use std::ops::Range;

use ash::vk;

use super::reflect::Descriptor;
use super::requirements::{MOST_DESCRIPTORS_IN_A_SHADER, check_requirements};
use super::shader::Shader;
use crate::error::{Error, Result, misuse};
use crate::gpu::device::logical::Device;

/// The most descriptors in one pipeline, which has two shaders at most. Any set must fit one descriptor pool.
pub(in crate::gpu) const MOST_DESCRIPTORS: u32 = 2 * MOST_DESCRIPTORS_IN_A_SHADER;
/// Drivers allocate for every number up to a set's highest, whether it is used or not.
const HIGHEST_BINDING: u32 = 65_535;
/// What the size of a push constant range must be a multiple of.
const PUSH_GRANULARITY: u32 = 4;

/// A binding, with the stages that have it.
pub(in crate::gpu) struct LayoutBinding {
    pub descriptor: Descriptor,
    pub pipeline_stages: vk::PipelineStageFlags2,
    shader_stages: vk::ShaderStageFlags,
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
    /// In the order of their sets and numbers.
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
            bindings: Vec::new(),
            push_bytes: 0,
            push_stages: vk::ShaderStageFlags::empty(),
        };
        for shader in shaders {
            check_requirements(device, shader)?;
            layout.merge(shader)?;
        }
        layout.bindings.sort_by_key(|entry| entry.descriptor.slot());
        if let Some(entry) = layout.bindings.iter().find(|entry| entry.descriptor.is_unsized()) {
            return Err(Error::Unsupported(format!("pipeline '{label}': {} needs a length", entry.descriptor.slot())));
        }

        let set_count = layout.bindings.last().map_or(0, |entry| entry.descriptor.set.saturating_add(1));
        let most = device.limits().descriptor_sets;
        if set_count > most {
            return Err(Error::Limit(format!(
                "pipeline '{label}' has {set_count} descriptor sets, counting from set 0; the device allows {most}"
            )));
        }
        for set in 0..set_count {
            layout.add_set(set)?;
        }

        let push_range = vk::PushConstantRange { stage_flags: layout.push_stages, offset: 0, size: layout.push_bytes };
        let push_range = (push_range.size > 0).then_some(push_range);
        let set_layouts: Vec<_> = layout.sets.iter().map(|set| set.raw).collect();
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
                self.bindings.push(LayoutBinding { descriptor: descriptor.clone(), pipeline_stages, shader_stages });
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
        let start = self.bindings.partition_point(|entry| entry.descriptor.set < set);
        let end = self.bindings.partition_point(|entry| entry.descriptor.set <= set);
        let binding = |entry: &LayoutBinding| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(entry.descriptor.binding)
                .descriptor_type(entry.descriptor.kind.raw())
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
            for set in &self.sets {
                self.device.raw().destroy_descriptor_set_layout(set.raw, None);
            }
        }
    }
}
