//! A pipeline's layout, merged from the reflection of its shaders.

use ash::vk;

use super::reflect::{Descriptor, Kind, Stage};
use super::shader::Shader;
use crate::error::{Error, Result, ensure};
use crate::gpu::command::descriptors::MOST_DESCRIPTORS;
use crate::gpu::device::logical::Device;

/// A binding, with the stages that have it.
pub(in crate::gpu) struct Entry {
    pub descriptor: Descriptor,
    pub pipeline_stages: vk::PipelineStageFlags2,
    shader_stages: vk::ShaderStageFlags,
}

impl Kind {
    pub(in crate::gpu) fn raw(&self) -> vk::DescriptorType {
        match self {
            Self::Sampler => vk::DescriptorType::SAMPLER,
            Self::Texture { combined: true, .. } => vk::DescriptorType::COMBINED_IMAGE_SAMPLER,
            Self::Texture { combined: false, .. } => vk::DescriptorType::SAMPLED_IMAGE,
            Self::StorageImage { .. } => vk::DescriptorType::STORAGE_IMAGE,
            Self::Uniform(_) => vk::DescriptorType::UNIFORM_BUFFER,
            Self::Storage(_) => vk::DescriptorType::STORAGE_BUFFER,
        }
    }
}

pub(in crate::gpu) struct Layout {
    pub device: Device,
    pub label: String,
    pub raw: vk::PipelineLayout,
    pub set: vk::DescriptorSetLayout,
    pub entries: Vec<Entry>,
    pub descriptor_count: u32,
    pub push_bytes: u32,
    pub push_stages: vk::ShaderStageFlags,
}

impl Layout {
    pub fn new(device: &Device, label: &str, shaders: &[&Shader]) -> Result<Self> {
        let mut layout = Self {
            device: device.clone(),
            label: label.into(),
            raw: vk::PipelineLayout::null(),
            set: vk::DescriptorSetLayout::null(),
            entries: Vec::new(),
            descriptor_count: 0,
            push_bytes: 0,
            push_stages: vk::ShaderStageFlags::empty(),
        };
        for shader in shaders {
            check_limits(device, shader)?;
            layout.merge(shader)?;
        }
        let binding = |entry: &Entry| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(entry.descriptor.binding)
                .descriptor_type(entry.descriptor.kind.raw())
                .descriptor_count(entry.descriptor.count)
                .stage_flags(entry.shader_stages)
        };
        let bindings: Vec<_> = layout.entries.iter().map(binding).collect();
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        // SAFETY: the bindings are distinct, and within the device's limits.
        let create = |raw: &ash::Device| unsafe { raw.create_descriptor_set_layout(&info, None) };
        layout.set = device.call("vkCreateDescriptorSetLayout", create)?;

        let push = [vk::PushConstantRange { stage_flags: layout.push_stages, offset: 0, size: layout.push_bytes }];
        let sets = [layout.set];
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&sets)
            .push_constant_ranges(&push[..usize::from(layout.push_bytes > 0)]);
        // SAFETY: the set layout is this device's, and the push constants are within its limit.
        layout.raw = device.call("vkCreatePipelineLayout", |raw| unsafe { raw.create_pipeline_layout(&info, None) })?;
        Ok(layout)
    }

    fn merge(&mut self, shader: &Shader) -> Result<()> {
        let (interface, (shader_stages, pipeline_stages)) = (shader.interface(), shader.stage().flags());
        if interface.push.bytes > 0 {
            self.push_bytes = self.push_bytes.max(interface.push.bytes.next_multiple_of(4));
            self.push_stages |= shader_stages;
        }
        for descriptor in &interface.descriptors {
            let Some(entry) = self.entries.iter_mut().find(|entry| entry.descriptor.binding == descriptor.binding)
            else {
                self.descriptor_count += descriptor.count;
                self.entries.push(Entry { descriptor: descriptor.clone(), pipeline_stages, shader_stages });
                continue;
            };
            let Descriptor { binding, name, kind, count, .. } = &entry.descriptor;
            ensure!(
                (kind, count) == (&descriptor.kind, &descriptor.count),
                Binding,
                "pipeline '{}': binding {binding} is '{name}' in one shader and '{}' of another type in the other; \
                 declare it alike in both, or renumber one",
                self.label,
                descriptor.name
            );
            entry.descriptor.access |= descriptor.access;
            entry.pipeline_stages |= pipeline_stages;
            entry.shader_stages |= shader_stages;
        }
        Ok(())
    }
}

fn check_limits(device: &Device, shader: &Shader) -> Result<()> {
    let (interface, limits, label) = (shader.interface(), device.limits(), shader.label());
    let count = |wanted: fn(&Kind) -> bool| {
        interface.descriptors.iter().filter(|d| wanted(&d.kind)).fold(0_u32, |sum, d| sum.saturating_add(d.count))
    };
    let [x, y, z] = interface.workgroup;
    let figures = [
        ("descriptors", count(|_| true), MOST_DESCRIPTORS / 2),
        ("textures", count(|kind| matches!(kind, Kind::Texture { .. })), limits.sampled_images),
        (
            "samplers",
            count(|kind| matches!(kind, Kind::Sampler | Kind::Texture { combined: true, .. })),
            limits.sampled_images,
        ),
        ("storage images", count(|kind| matches!(kind, Kind::StorageImage { .. })), limits.storage_images),
        ("uniform blocks", count(|kind| matches!(kind, Kind::Uniform(_))), limits.uniform_buffers),
        ("storage blocks", count(|kind| matches!(kind, Kind::Storage(_))), limits.storage_buffers),
        ("bytes of push constants", interface.push.bytes, limits.push_constant_bytes),
        ("invocations in a workgroup", x.saturating_mul(y).saturating_mul(z), limits.workgroup_invocations),
        ("invocations along x", x, limits.workgroup_size[0]),
        ("invocations along y", y, limits.workgroup_size[1]),
        ("invocations along z", z, limits.workgroup_size[2]),
    ];
    if let Some((what, used, most)) = figures.into_iter().find(|(_, used, most)| used > most) {
        return Err(Error::Limit(format!("shader '{label}' has {used} {what}; the device allows {most}")));
    }
    let may_write = match shader.stage() {
        Stage::Vertex => false,
        Stage::Fragment => device.adapter().fragment_stores,
        Stage::Compute => true,
    };
    match interface.descriptors.iter().find(|d| !may_write && d.access.contains(vk::AccessFlags2::SHADER_STORAGE_WRITE))
    {
        None => Ok(()),
        Some(Descriptor { binding, name, .. }) => Err(Error::Unsupported(format!(
            "shader '{label}': binding {binding} ('{name}') is writable, which this stage cannot do here; declare it \
             readonly, or write it from a compute shader"
        ))),
    }
}

impl Drop for Layout {
    fn drop(&mut self) {
        // SAFETY: a frame holds the pipeline, and so its layout, until the GPU has finished. Null handles are ignored.
        unsafe {
            self.device.raw().destroy_pipeline_layout(self.raw, None);
            self.device.raw().destroy_descriptor_set_layout(self.set, None);
        }
    }
}
