//! The descriptor set behind a texture table. It is written before its first use, and never again.
//!
//! It is update-after-bind all the same, for the limits that come with that: some devices allow a shader 500,000 such
//! descriptors, and only 64 of the plain kind.

use ash::vk;

use crate::error::{Error, Result};
use crate::gpu::device::logical::Device;

pub(super) struct TableSet {
    device: Device,
    layout: vk::DescriptorSetLayout,
    pool: vk::DescriptorPool,
    raw: vk::DescriptorSet,
    ty: vk::DescriptorType,
    descriptors: Vec<vk::DescriptorImageInfo>,
}

impl TableSet {
    /// # Safety
    /// The device must have the features of tables. `descriptors` must be valid as `ty`, be at least one, and be within
    /// `Limits::table_textures`.
    pub unsafe fn new(
        device: &Device,
        label: &str,
        ty: vk::DescriptorType,
        descriptors: Vec<vk::DescriptorImageInfo>,
    ) -> Result<Self> {
        let mut written = descriptors.clone();
        if device.quirks().needs_full_descriptor_arrays {
            written.resize(device.limits().table_textures as usize, descriptors[0]);
        }
        let counts = [written.len() as u32];
        // SAFETY: by the caller's promise.
        let layout = unsafe { create_table_layout(device, ty) }?;
        let pool = vk::DescriptorPool::null();
        let mut set = Self { device: device.clone(), layout, pool, raw: vk::DescriptorSet::null(), ty, descriptors };

        let sizes = [vk::DescriptorPoolSize { ty, descriptor_count: counts[0] }];
        let info = vk::DescriptorPoolCreateInfo::default()
            .flags(vk::DescriptorPoolCreateFlags::UPDATE_AFTER_BIND)
            .max_sets(1)
            .pool_sizes(&sizes);
        // SAFETY: there is at least one descriptor.
        set.pool = device.call("vkCreateDescriptorPool", |raw| unsafe { raw.create_descriptor_pool(&info, None) })?;

        let layouts = [layout];
        let mut length = vk::DescriptorSetVariableDescriptorCountAllocateInfo::default().descriptor_counts(&counts);
        let info = vk::DescriptorSetAllocateInfo::default()
            .descriptor_pool(set.pool)
            .set_layouts(&layouts)
            .push_next(&mut length);
        // SAFETY: the pool is made for this one set, whose length is within its layout's.
        set.raw = device.call("vkAllocateDescriptorSets", |raw| unsafe { raw.allocate_descriptor_sets(&info) })?[0];
        device.set_debug_name(set.raw, label);

        let write = vk::WriteDescriptorSet::default().dst_set(set.raw).descriptor_type(ty).image_info(&written);
        // SAFETY: the set is new and has room for them all, and the caller vouches for each.
        unsafe { device.raw().update_descriptor_sets(&[write], &[]) };
        Ok(set)
    }

    pub fn raw(&self) -> vk::DescriptorSet {
        self.raw
    }

    pub fn holds(&self, ty: vk::DescriptorType, descriptors: &[vk::DescriptorImageInfo]) -> bool {
        let handles = |info: &vk::DescriptorImageInfo| (info.image_view, info.sampler);
        self.ty == ty && self.descriptors.iter().map(handles).eq(descriptors.iter().map(handles))
    }
}

/// The layout of every table of `ty`, for the caller to destroy. Vulkan lets a set meet any pipeline whose layout for
/// it is defined alike, so each has the greatest length, and every stage.
///
/// # Safety
/// The device must have `descriptorBindingVariableDescriptorCount` and `descriptorBindingSampledImageUpdateAfterBind`.
pub(in crate::gpu) unsafe fn create_table_layout(
    device: &Device,
    ty: vk::DescriptorType,
) -> Result<vk::DescriptorSetLayout> {
    let length = device.limits().table_textures;
    let stages = vk::ShaderStageFlags::VERTEX | vk::ShaderStageFlags::FRAGMENT | vk::ShaderStageFlags::COMPUTE;
    let bindings =
        [vk::DescriptorSetLayoutBinding::default().descriptor_type(ty).descriptor_count(length).stage_flags(stages)];
    let flags = [vk::DescriptorBindingFlags::VARIABLE_DESCRIPTOR_COUNT | vk::DescriptorBindingFlags::UPDATE_AFTER_BIND];
    let mut flags = vk::DescriptorSetLayoutBindingFlagsCreateInfo::default().binding_flags(&flags);
    let info = vk::DescriptorSetLayoutCreateInfo::default()
        .flags(vk::DescriptorSetLayoutCreateFlags::UPDATE_AFTER_BIND_POOL)
        .bindings(&bindings)
        .push_next(&mut flags);

    // Beyond `maxPerSetDescriptors`, only this query can tell.
    let mut support = vk::DescriptorSetLayoutSupport::default();
    // SAFETY: by the caller's promise, the description is valid.
    unsafe { device.raw().get_descriptor_set_layout_support(&info, &mut support) };
    if support.supported == vk::FALSE {
        return Err(Error::Unsupported(format!("the device has no descriptor sets of {length} textures, for a table")));
    }
    // SAFETY: as above.
    device.call("vkCreateDescriptorSetLayout", |raw| unsafe { raw.create_descriptor_set_layout(&info, None) })
}

impl Drop for TableSet {
    fn drop(&mut self) {
        // SAFETY: a frame that uses the table holds it until the GPU has finished. A null handle is ignored.
        unsafe {
            self.device.raw().destroy_descriptor_pool(self.pool, None);
            self.device.raw().destroy_descriptor_set_layout(self.layout, None);
        }
    }
}
