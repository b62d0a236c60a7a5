//! The device limits that the backend checks calls against.

use ash::vk;

/// A device's limits. Every call that could pass one is checked against it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The greatest width or height of an image or a framebuffer.
    pub image_size: u32,
    /// The most layers in an array image.
    pub image_layers: u32,
    /// The most distinct samplers that a device can have used.
    pub distinct_samplers: u32,
    /// The most anisotropy that a sampler can have, if the device has the feature.
    pub anisotropy: u32,
    /// The greatest bias of a sampler's level of detail, either way.
    pub lod_bias: u32,
    /// The most colour attachments in a pass.
    pub color_attachments: u32,
    /// The most bytes in one image or buffer.
    pub allocation_bytes: u64,
    /// The most bytes of push constants.
    pub push_constant_bytes: u32,
    /// The most bytes in one uniform binding.
    pub uniform_bytes: u32,
    /// The most bytes in one storage binding.
    pub storage_bytes: u32,
    /// The most texels in one texel buffer.
    pub buffer_texels: u32,
    /// What the offset of a uniform or storage binding must be a multiple of.
    pub binding_alignment: u32,
    /// The most sampled images in one shader.
    pub sampled_images: u32,
    /// The most storage images in one shader.
    pub storage_images: u32,
    /// The most uniform buffers in one shader.
    pub uniform_buffers: u32,
    /// The most storage buffers in one shader.
    pub storage_buffers: u32,
    /// The most vertex attributes, and the most vertex buffers.
    pub vertex_attributes: u32,
    /// The most workgroups along each axis of a dispatch.
    pub workgroup_count: [u32; 3],
    /// The most invocations along each axis of a workgroup.
    pub workgroup_size: [u32; 3],
    /// The most invocations in a workgroup.
    pub workgroup_invocations: u32,
    /// The most bytes of shared memory in a workgroup.
    pub shared_bytes: u32,
    /// The most textures in a [`TextureTable`](crate::gpu::TextureTable), on a device that has them.
    pub table_textures: u32,
    /// The most descriptor sets in a pipeline.
    pub descriptor_sets: u32,
    /// The most locations that pass from a vertex shader to a fragment shader.
    pub varyings: u32,
    /// The most bytes from one element of a vertex buffer to the next.
    pub vertex_stride: u32,
    /// The greatest offset of a vertex attribute.
    pub vertex_attribute_offset: u32,
    /// The most draws in one indirect command.
    pub indirect_draws: u32,
    /// The subgroup operations that shaders may use.
    pub subgroup_operations: vk::SubgroupFeatureFlags,
    /// The stages that may use them.
    pub subgroup_stages: vk::ShaderStageFlags,
}

impl Limits {
    /// What every Vulkan 1.3 device guarantees.
    pub const GUARANTEED: Self = Self {
        image_size: 4096,
        image_layers: 256,
        distinct_samplers: 4000,
        anisotropy: 16,
        lod_bias: 2,
        color_attachments: 4,
        allocation_bytes: 1 << 30,
        push_constant_bytes: 128,
        uniform_bytes: 16 << 10,
        storage_bytes: 128 << 20,
        buffer_texels: 65_536,
        binding_alignment: 256,
        sampled_images: 16,
        storage_images: 4,
        uniform_buffers: 12,
        storage_buffers: 4,
        vertex_attributes: 16,
        workgroup_count: [65535; 3],
        workgroup_size: [128, 128, 64],
        workgroup_invocations: 128,
        shared_bytes: 16 << 10,
        table_textures: 4,
        descriptor_sets: 4,
        varyings: 16,
        vertex_stride: 2048,
        vertex_attribute_offset: 2047,
        indirect_draws: 1,
        subgroup_operations: vk::SubgroupFeatureFlags::BASIC,
        subgroup_stages: vk::ShaderStageFlags::COMPUTE,
    };

    pub(super) fn new(
        raw: &vk::PhysicalDeviceLimits,
        allocation_bytes: u64,
        subgroups: &vk::PhysicalDeviceSubgroupProperties<'_>,
        indexing: &vk::PhysicalDeviceDescriptorIndexingProperties<'_>,
    ) -> Self {
        Self {
            image_size: raw.max_image_dimension2_d.min(raw.max_framebuffer_width).min(raw.max_framebuffer_height),
            image_layers: raw.max_image_array_layers,
            distinct_samplers: raw.max_sampler_allocation_count,
            anisotropy: raw.max_sampler_anisotropy as u32,
            lod_bias: raw.max_sampler_lod_bias as u32,
            color_attachments: raw.max_color_attachments,
            allocation_bytes,
            push_constant_bytes: raw.max_push_constants_size,
            uniform_bytes: raw.max_uniform_buffer_range,
            storage_bytes: raw.max_storage_buffer_range,
            buffer_texels: raw.max_texel_buffer_elements,
            binding_alignment: raw.min_uniform_buffer_offset_alignment.max(raw.min_storage_buffer_offset_alignment)
                as u32,
            sampled_images: raw.max_per_stage_descriptor_sampled_images.min(raw.max_per_stage_descriptor_samplers),
            storage_images: raw.max_per_stage_descriptor_storage_images,
            uniform_buffers: raw.max_per_stage_descriptor_uniform_buffers,
            storage_buffers: raw.max_per_stage_descriptor_storage_buffers,
            vertex_attributes: raw.max_vertex_input_attributes.min(raw.max_vertex_input_bindings),
            workgroup_count: raw.max_compute_work_group_count,
            workgroup_size: raw.max_compute_work_group_size,
            workgroup_invocations: raw.max_compute_work_group_invocations,
            shared_bytes: raw.max_compute_shared_memory_size,
            table_textures: table_textures(indexing),
            descriptor_sets: raw.max_bound_descriptor_sets,
            varyings: raw.max_vertex_output_components.min(raw.max_fragment_input_components) / 4,
            vertex_stride: raw.max_vertex_input_binding_stride,
            vertex_attribute_offset: raw.max_vertex_input_attribute_offset,
            indirect_draws: raw.max_draw_indirect_count,
            subgroup_operations: subgroups.supported_operations,
            subgroup_stages: subgroups.supported_stages,
        }
    }
}

/// A table counts at its greatest length against each limit of a pipeline, so it gets a share that leaves room for
/// others.
fn table_textures(raw: &vk::PhysicalDeviceDescriptorIndexingProperties<'_>) -> u32 {
    const SHARES: u32 = 4;
    const MOST: u32 = 1 << 16;
    let limits = [
        raw.max_per_stage_descriptor_update_after_bind_sampled_images,
        raw.max_per_stage_descriptor_update_after_bind_samplers,
        raw.max_per_stage_update_after_bind_resources,
        raw.max_descriptor_set_update_after_bind_sampled_images,
        raw.max_descriptor_set_update_after_bind_samplers,
    ];
    limits.into_iter().map(|limit| limit / SHARES).fold(MOST, u32::min)
}
