//! A pipeline's layout, merged from the reflection of its shaders.

use ash::vk;

use super::reflect::{Descriptor, DescriptorKind, Dimension, Stage};
use super::shader::Shader;
use crate::error::{Error, Result, ensure};
use crate::gpu::device::features::Feature;
use crate::gpu::device::logical::Device;

/// The most descriptors in one pipeline. It is ashglow's own limit, so that any set fits one descriptor pool.
pub(in crate::gpu) const MOST_DESCRIPTORS: u32 = 256;
/// A pipeline has two shaders at most.
const MOST_DESCRIPTORS_IN_A_SHADER: u32 = MOST_DESCRIPTORS / 2;
/// What the size of a push constant range must be a multiple of.
const PUSH_GRANULARITY: u32 = 4;

/// A binding, with the stages that have it.
pub(in crate::gpu) struct LayoutBinding {
    pub descriptor: Descriptor,
    pub pipeline_stages: vk::PipelineStageFlags2,
    shader_stages: vk::ShaderStageFlags,
}

pub(in crate::gpu) struct PipelineLayout {
    pub device: Device,
    pub label: String,
    pub raw: vk::PipelineLayout,
    pub set_layout: vk::DescriptorSetLayout,
    pub bindings: Vec<LayoutBinding>,
    pub descriptor_count: u32,
    pub push_bytes: u32,
    pub push_stages: vk::ShaderStageFlags,
}

impl PipelineLayout {
    pub fn new(device: &Device, label: &str, shaders: &[&Shader]) -> Result<Self> {
        let mut layout = Self {
            device: device.clone(),
            label: label.into(),
            raw: vk::PipelineLayout::null(),
            set_layout: vk::DescriptorSetLayout::null(),
            bindings: Vec::new(),
            descriptor_count: 0,
            push_bytes: 0,
            push_stages: vk::ShaderStageFlags::empty(),
        };
        for shader in shaders {
            check_limits(device, shader)?;
            check_stores(device, shader)?;
            check_cube_arrays(device, shader)?;
            layout.merge(shader)?;
        }
        let binding = |entry: &LayoutBinding| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(entry.descriptor.binding)
                .descriptor_type(entry.descriptor.kind.raw())
                .descriptor_count(entry.descriptor.count)
                .stage_flags(entry.shader_stages)
        };
        let bindings: Vec<_> = layout.bindings.iter().map(binding).collect();
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        // SAFETY: the bindings are distinct, and within the device's limits.
        let create = |raw: &ash::Device| unsafe { raw.create_descriptor_set_layout(&info, None) };
        layout.set_layout = device.call("vkCreateDescriptorSetLayout", create)?;

        let push_range = vk::PushConstantRange { stage_flags: layout.push_stages, offset: 0, size: layout.push_bytes };
        let push_range = (push_range.size > 0).then_some(push_range);
        let set_layouts = [layout.set_layout];
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&set_layouts)
            .push_constant_ranges(push_range.as_slice());
        // SAFETY: the set layout is this device's, and the push constants are within its limit.
        layout.raw = device.call("vkCreatePipelineLayout", |raw| unsafe { raw.create_pipeline_layout(&info, None) })?;
        Ok(layout)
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
            let Some(entry) = self.bindings.iter_mut().find(|entry| entry.descriptor.binding == descriptor.binding)
            else {
                self.descriptor_count += descriptor.count;
                self.bindings.push(LayoutBinding { descriptor: descriptor.clone(), pipeline_stages, shader_stages });
                continue;
            };
            let Descriptor { binding, name, kind, count, .. } = &entry.descriptor;
            ensure!(
                *kind == descriptor.kind && *count == descriptor.count,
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
    let interface = shader.interface();
    let limits = device.limits();
    let label = shader.label();
    let count = |wanted: fn(&DescriptorKind) -> bool| {
        interface.descriptors.iter().filter(|d| wanted(&d.kind)).fold(0_u32, |sum, d| sum.saturating_add(d.count))
    };
    let [x, y, z] = interface.workgroup;
    let figures = [
        ("descriptors", count(|_| true), MOST_DESCRIPTORS_IN_A_SHADER),
        ("textures", count(|kind| matches!(kind, DescriptorKind::Texture { .. })), limits.sampled_images),
        (
            "samplers",
            count(|kind| matches!(kind, DescriptorKind::Sampler | DescriptorKind::Texture { combined: true, .. })),
            limits.sampled_images,
        ),
        ("storage images", count(|kind| matches!(kind, DescriptorKind::StorageImage { .. })), limits.storage_images),
        ("uniform blocks", count(|kind| matches!(kind, DescriptorKind::Uniform(_))), limits.uniform_buffers),
        ("storage blocks", count(|kind| matches!(kind, DescriptorKind::Storage(_))), limits.storage_buffers),
        ("bytes of push constants", interface.push.bytes, limits.push_constant_bytes),
        ("invocations in a workgroup", x.saturating_mul(y).saturating_mul(z), limits.workgroup_invocations),
        ("invocations along x", x, limits.workgroup_size[0]),
        ("invocations along y", y, limits.workgroup_size[1]),
        ("invocations along z", z, limits.workgroup_size[2]),
    ];
    if let Some((what, used, most)) = figures.into_iter().find(|(_, used, most)| used > most) {
        return Err(Error::Limit(format!("shader '{label}' has {used} {what}; the device allows {most}")));
    }
    Ok(())
}

fn check_stores(device: &Device, shader: &Shader) -> Result<()> {
    let may_write = match shader.stage() {
        Stage::Vertex => false,
        Stage::Fragment => device.adapter().fragment_stores,
        Stage::Compute => true,
    };
    let writes = |descriptor: &&Descriptor| descriptor.access.contains(vk::AccessFlags2::SHADER_STORAGE_WRITE);
    if !may_write && let Some(Descriptor { binding, name, .. }) = shader.interface().descriptors.iter().find(writes) {
        return Err(Error::Unsupported(format!(
            "shader '{}': binding {binding} ('{name}') is writable, which this stage cannot do here; declare it \
             readonly, or write it from a compute shader",
            shader.label()
        )));
    }
    Ok(())
}

fn check_cube_arrays(device: &Device, shader: &Shader) -> Result<()> {
    for Descriptor { kind, name, .. } in &shader.interface().descriptors {
        if let DescriptorKind::Texture { image, .. } | DescriptorKind::StorageImage { image, .. } = kind
            && image.dimension == Dimension::Cube
            && image.arrayed
        {
            device.require(Feature::ImageCubeArray, format_args!("shader '{}': '{name}'", shader.label()))?;
        }
    }
    Ok(())
}

impl Drop for PipelineLayout {
    fn drop(&mut self) {
        // SAFETY: a frame holds the pipeline, and so its layout, until the GPU has finished. Null handles are ignored.
        unsafe {
            self.device.raw().destroy_pipeline_layout(self.raw, None);
            self.device.raw().destroy_descriptor_set_layout(self.set_layout, None);
        }
    }
}
