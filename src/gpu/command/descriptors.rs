//! One frame's descriptor sets. They are never freed one by one: the pools are reset when their encoder begins again.

use std::collections::VecDeque;

use ash::vk;
use smallvec::SmallVec;

use super::texel_views::{TexelSlice, TexelViews};
use crate::error::Result;
use crate::gpu::device::logical::Device;
use crate::gpu::pipeline::layout::{MOST_DESCRIPTORS, PipelineLayout, SetLayout};

const SETS_PER_POOL: u32 = 256;
/// Of each type.
const DESCRIPTORS_PER_POOL: u32 = 2048;
const _: () = assert!(MOST_DESCRIPTORS <= DESCRIPTORS_PER_POOL, "any set must fit an empty pool");

/// How many of the latest sets can be used again, as the steps of a ping-pong do.
const REMEMBERED_SETS: usize = 16;
/// A set with more descriptors than this costs an allocation.
const USUAL_DESCRIPTORS: usize = 12;

const TYPES: [vk::DescriptorType; 8] = [
    vk::DescriptorType::SAMPLER,
    vk::DescriptorType::COMBINED_IMAGE_SAMPLER,
    vk::DescriptorType::SAMPLED_IMAGE,
    vk::DescriptorType::STORAGE_IMAGE,
    vk::DescriptorType::STORAGE_TEXEL_BUFFER,
    vk::DescriptorType::UNIFORM_BUFFER,
    vk::DescriptorType::UNIFORM_BUFFER_DYNAMIC,
    vk::DescriptorType::STORAGE_BUFFER,
];

/// What one descriptor holds.
#[derive(Clone, Copy)]
pub(super) enum DescriptorInfo {
    Image(vk::DescriptorImageInfo),
    Buffer(vk::DescriptorBufferInfo),
    Texels(TexelSlice),
}

impl PartialEq for DescriptorInfo {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Image(a), Self::Image(b)) => {
                a.image_view == b.image_view && a.sampler == b.sampler && a.image_layout == b.image_layout
            }
            (Self::Buffer(a), Self::Buffer(b)) => a.buffer == b.buffer && a.offset == b.offset && a.range == b.range,
            (Self::Texels(a), Self::Texels(b)) => a == b,
            _ => false,
        }
    }
}

/// A set's layout and contents. The frame holds all that it names, so within one, equal handles are the same objects.
#[derive(Clone, PartialEq)]
pub(super) struct SetContents {
    pub layout: vk::DescriptorSetLayout,
    /// In the order of the layout's bindings, and of the elements of each.
    pub descriptors: SmallVec<[DescriptorInfo; USUAL_DESCRIPTORS]>,
}

pub(super) struct DescriptorAllocator {
    device: Device,
    pools: Vec<vk::DescriptorPool>,
    /// How many pools are in use, and what the last of them has left. Counting spares us running a pool dry, which
    /// drivers report in different ways.
    pools_in_use: usize,
    sets_left: u32,
    descriptors_left: u32,
    /// Newest first.
    recent: VecDeque<(SetContents, vk::DescriptorSet)>,
    texel_views: TexelViews,
}

impl DescriptorAllocator {
    pub fn new(device: &Device) -> Self {
        Self {
            device: device.clone(),
            pools: Vec::new(),
            pools_in_use: 0,
            sets_left: 0,
            descriptors_left: 0,
            recent: VecDeque::with_capacity(REMEMBERED_SETS),
            texel_views: TexelViews::default(),
        }
    }

    /// Frees every set.
    ///
    /// # Safety
    /// No pending command buffer may use one.
    pub unsafe fn reset(&mut self) -> Result<()> {
        self.recent.clear();
        // SAFETY: by the caller's promise.
        unsafe { self.texel_views.destroy_all(&self.device) };
        for &pool in &self.pools[..self.pools_in_use] {
            let flags = vk::DescriptorPoolResetFlags::empty();
            // SAFETY: by the caller's promise.
            self.device.call("vkResetDescriptorPool", |raw| unsafe { raw.reset_descriptor_pool(pool, flags) })?;
        }
        self.pools_in_use = 0;
        self.sets_left = 0;
        Ok(())
    }

    /// A set that holds `contents`: a recent one, or else a new one.
    ///
    /// # Safety
    /// `contents` must fill `layout`, which is one of `pipeline`'s, with valid resources, which the frame holds.
    pub unsafe fn get(
        &mut self,
        pipeline: &PipelineLayout,
        layout: &SetLayout,
        contents: &SetContents,
    ) -> Result<vk::DescriptorSet> {
        if let Some(&(_, set)) = self.recent.iter().find(|(known, _)| known == contents) {
            return Ok(set);
        }
        let set = self.allocate(layout)?;
        let places = pipeline.bindings_of(layout).iter();
        let places = places.flat_map(|binding| (0..binding.descriptor.count).map(move |element| (binding, element)));
        let mut views = SmallVec::<[vk::BufferView; USUAL_DESCRIPTORS]>::new();
        for info in &contents.descriptors {
            if let DescriptorInfo::Texels(slice) = *info {
                // SAFETY: the caller vouches for the resources.
                views.push(unsafe { self.texel_views.get(&self.device, slice) }?);
            }
        }
        let mut views = views.chunks(1);
        let mut writes = SmallVec::<[vk::WriteDescriptorSet<'_>; USUAL_DESCRIPTORS]>::new();
        for ((binding, element), info) in places.zip(&contents.descriptors) {
            let write = vk::WriteDescriptorSet::default()
                .dst_set(set)
                .dst_binding(binding.descriptor.binding)
                .dst_array_element(element)
                .descriptor_type(binding.descriptor_type());
            writes.push(match info {
                DescriptorInfo::Image(image) => write.image_info(std::slice::from_ref(image)),
                DescriptorInfo::Buffer(buffer) => write.buffer_info(std::slice::from_ref(buffer)),
                DescriptorInfo::Texels(_) => write.texel_buffer_view(views.next().unwrap_or_default()),
            });
        }
        // SAFETY: the set is new and of this layout, and the caller vouches for the resources.
        unsafe { self.device.raw().update_descriptor_sets(&writes, &[]) };

        self.recent.truncate(REMEMBERED_SETS - 1);
        self.recent.push_front((contents.clone(), set));
        Ok(set)
    }

    fn allocate(&mut self, layout: &SetLayout) -> Result<vk::DescriptorSet> {
        if self.sets_left == 0 || self.descriptors_left < layout.descriptor_count {
            self.open_next_pool()?;
        }
        self.sets_left -= 1;
        self.descriptors_left -= layout.descriptor_count;

        let pool = self.pools[self.pools_in_use - 1];
        let layouts = [layout.raw];
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&layouts);
        let mut set = vk::DescriptorSet::null();
        // SAFETY: the pool is this allocator's alone, and `set` has room for the one set. ash's wrapper would allocate
        // a `Vec` for every draw.
        self.device.call("vkAllocateDescriptorSets", |raw| unsafe {
            (raw.fp_v1_0().allocate_descriptor_sets)(raw.handle(), &info, &mut set).result()
        })?;
        Ok(set)
    }

    fn open_next_pool(&mut self) -> Result<()> {
        if self.pools_in_use == self.pools.len() {
            let sizes = TYPES.map(|ty| vk::DescriptorPoolSize { ty, descriptor_count: DESCRIPTORS_PER_POOL });
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(SETS_PER_POOL).pool_sizes(&sizes);
            // SAFETY: the description is valid on every device.
            let create = |raw: &ash::Device| unsafe { raw.create_descriptor_pool(&info, None) };
            self.pools.push(self.device.call("vkCreateDescriptorPool", create)?);
        }
        self.pools_in_use += 1;
        self.sets_left = SETS_PER_POOL;
        self.descriptors_left = DESCRIPTORS_PER_POOL;
        Ok(())
    }
}

impl Drop for DescriptorAllocator {
    fn drop(&mut self) {
        // SAFETY: an encoder drops its allocator only while it is not pending.
        unsafe { self.texel_views.destroy_all(&self.device) };
        for &pool in &self.pools {
            // SAFETY: an encoder drops its allocator only while it is not pending.
            unsafe { self.device.raw().destroy_descriptor_pool(pool, None) };
        }
    }
}
