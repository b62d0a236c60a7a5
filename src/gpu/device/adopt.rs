//! The way in and out for an application's own Vulkan device.

use std::sync::Arc;

use ash::vk;

use super::adapter::{Adapter, QUEUE_FLAGS};
use super::features::Feature;
use super::instance::Instance;
use super::logical::Device;
use super::restrictions::Restrictions;
use crate::error::{Error, Result, misuse};

/// The Vulkan handles of a [`Device`].
#[derive(Clone)]
pub struct RawDevice {
    /// The loader.
    pub entry: ash::Entry,
    /// The instance.
    pub instance: ash::Instance,
    /// The physical device.
    pub physical: vk::PhysicalDevice,
    /// The logical device.
    pub device: ash::Device,
    /// The family of `queue`, which has graphics and compute.
    pub queue_family: u32,
    /// The queue that frames are submitted to.
    pub queue: vk::Queue,
}

impl Device {
    /// Uses a device that the application made, and that it will destroy. No optional feature or extension is assumed,
    /// so it has no swapchain, debug names, pipeline statistics or fragment stores.
    ///
    /// # Safety
    /// The handles must be valid and belong together. The instance must be of Vulkan 1.3 or later, and the device must
    /// have [`required_features`](Self::required_features) enabled. They must outlive the result and all that is made
    /// from it. No other thread may use the queue while a frame is submitted or a [`Queue`](crate::gpu::Queue) is
    /// dropped.
    pub unsafe fn adopt(raw: RawDevice) -> Result<Self> {
        // SAFETY: by the caller's promise.
        unsafe { Self::adopt_with_features(raw, &[], &[]) }
    }

    /// Like [`adopt`](Self::adopt), for a device that has `features` enabled too. `spirv` is as in
    /// [`Extensions`](crate::gpu::Extensions).
    ///
    /// # Safety
    /// As for `adopt`. The device must have all of `features` enabled, and allow all that `spirv` names.
    pub unsafe fn adopt_with_features(raw: RawDevice, features: &[Feature], spirv: &[&str]) -> Result<Self> {
        let RawDevice { entry, instance, physical, device, queue_family, queue } = raw;
        // SAFETY: the caller vouches that the handles belong together.
        let mut adapter = unsafe { Adapter::query(&instance, 0, physical, None, &Restrictions::default()) }?;
        if let Some(why) = &adapter.unusable {
            return Err(Error::NoDevice(format!("{} {why}", adapter.name)));
        }

        // SAFETY: as above.
        let families = unsafe { instance.get_physical_device_queue_family_properties(physical) };
        let family = families.get(queue_family as usize).filter(|family| family.queue_flags.contains(QUEUE_FLAGS));
        let Some(family) = family else {
            return Err(misuse!(Value, "queue family {queue_family} does not have both graphics and compute"));
        };
        adapter.queue_family = queue_family;
        adapter.timestamp_bits = family.timestamp_valid_bits;

        // Vulkan cannot say what a device has enabled, so only what the caller names counts.
        adapter.features = features.iter().copied().collect();
        adapter.extra_spirv = spirv.iter().map(|&name| name.into()).collect();
        adapter.extensions = Vec::new();
        adapter.fragment_stores = adapter.has(Feature::FragmentStoresAndAtomics);
        Self::wrap(Arc::new(Instance::borrowed(entry, instance)), adapter, device, queue)
    }

    /// The Vulkan handles. Using them is `unsafe`: destroy nothing that ashglow made, and leave the queue alone while
    /// another thread may submit a frame.
    pub fn handles(&self) -> RawDevice {
        RawDevice {
            entry: self.instance().entry.clone(),
            instance: self.instance().raw.clone(),
            physical: self.adapter().raw,
            device: self.raw().clone(),
            queue_family: self.adapter().queue_family,
            queue: self.with_queue(|queue| queue),
        }
    }
}
