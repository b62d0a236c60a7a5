//! One frame's descriptor sets. They are never freed one by one: the pools are reset when the slot is used again.

use std::collections::VecDeque;

use ash::vk;
use smallvec::SmallVec;

use crate::error::Result;
use crate::gpu::device::logical::Device;

const SETS_PER_POOL: u32 = 256;
/// Of each type.
const DESCRIPTORS_PER_POOL: u32 = 2048;
/// The most descriptors in one pipeline, so that any set fits an empty pool.
pub(in crate::gpu) const MOST_DESCRIPTORS: u32 = 256;

/// How many of the latest sets can be used again, as the steps of a ping-pong do.
const REMEMBERED: usize = 16;

const TYPES: [vk::DescriptorType; 6] = [
    vk::DescriptorType::SAMPLER,
    vk::DescriptorType::COMBINED_IMAGE_SAMPLER,
    vk::DescriptorType::SAMPLED_IMAGE,
    vk::DescriptorType::STORAGE_IMAGE,
    vk::DescriptorType::UNIFORM_BUFFER,
    vk::DescriptorType::STORAGE_BUFFER,
];

/// A set's layout and contents. The frame holds all that it names, so within one, equal handles are the same objects.
#[derive(Clone, Default, PartialEq)]
pub(in crate::gpu) struct SetKey(pub vk::PipelineLayout, pub SmallVec<[[u64; 3]; 8]>);

pub(in crate::gpu) struct Descriptors {
    device: Device,
    pools: Vec<vk::DescriptorPool>,
    /// How many pools are in use, and what the last of them has left. Counting spares us running a pool dry, which
    /// drivers report in different ways.
    in_use: usize,
    sets_left: u32,
    descriptors_left: u32,
    latest: VecDeque<(SetKey, vk::DescriptorSet)>,
}

impl Descriptors {
    pub fn new(device: &Device) -> Self {
        let latest = VecDeque::with_capacity(REMEMBERED);
        Self { device: device.clone(), pools: Vec::new(), in_use: 0, sets_left: 0, descriptors_left: 0, latest }
    }

    /// The GPU must have finished with the sets.
    pub fn reset(&mut self) -> Result<()> {
        self.latest.clear();
        for &pool in &self.pools[..self.in_use] {
            let flags = vk::DescriptorPoolResetFlags::empty();
            // SAFETY: the slot is not pending, so no set is in use.
            self.device.call("vkResetDescriptorPool", |raw| unsafe { raw.reset_descriptor_pool(pool, flags) })?;
        }
        (self.in_use, self.sets_left) = (0, 0);
        Ok(())
    }

    /// A recent set that holds what `key` says.
    pub fn find(&self, key: &SetKey) -> Option<vk::DescriptorSet> {
        self.latest.iter().find(|(known, _)| known == key).map(|&(_, set)| set)
    }

    /// A set of `layout`, which has `descriptors` in all. The caller must fill it as `key` says.
    pub fn allocate(
        &mut self,
        key: &SetKey,
        layout: vk::DescriptorSetLayout,
        descriptors: u32,
    ) -> Result<vk::DescriptorSet> {
        if self.sets_left == 0 || self.descriptors_left < descriptors {
            if self.in_use == self.pools.len() {
                let sizes = TYPES.map(|ty| vk::DescriptorPoolSize { ty, descriptor_count: DESCRIPTORS_PER_POOL });
                let info = vk::DescriptorPoolCreateInfo::default().max_sets(SETS_PER_POOL).pool_sizes(&sizes);
                // SAFETY: the description is valid on every device.
                let create = |raw: &ash::Device| unsafe { raw.create_descriptor_pool(&info, None) };
                self.pools.push(self.device.call("vkCreateDescriptorPool", create)?);
            }
            (self.in_use, self.sets_left, self.descriptors_left) =
                (self.in_use + 1, SETS_PER_POOL, DESCRIPTORS_PER_POOL);
        }
        (self.sets_left, self.descriptors_left) = (self.sets_left - 1, self.descriptors_left - descriptors);
        let (pool, layouts, mut set) = (self.pools[self.in_use - 1], [layout], vk::DescriptorSet::null());
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts);
        // SAFETY: the pool is this slot's alone, and `set` has room for the one set. ash's wrapper would allocate a
        // `Vec` for every draw.
        self.device.call("vkAllocateDescriptorSets", |raw| unsafe {
            (raw.fp_v1_0().allocate_descriptor_sets)(raw.handle(), &info, &mut set).result()
        })?;
        self.latest.truncate(REMEMBERED - 1);
        self.latest.push_front((key.clone(), set));
        Ok(set)
    }
}

impl Drop for Descriptors {
    fn drop(&mut self) {
        // SAFETY: the queue waits for the GPU before its slots are dropped.
        self.pools.iter().for_each(|&pool| unsafe { self.device.raw().destroy_descriptor_pool(pool, None) });
    }
}
