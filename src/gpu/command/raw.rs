//! The way in and out for raw Vulkan: adopting an application's device and images, and recording its own commands.

use std::sync::Arc;

use ash::vk;

use super::frame::Frame;
use super::usage::{Need, Needs, Resource};
use crate::error::{Error, Result, ensure};
use crate::gpu::device::adapter::Adapter;
use crate::gpu::device::instance::Instance;
use crate::gpu::device::logical::Device;
use crate::gpu::device::restrictions::Restrictions;
use crate::gpu::profile::log::PassKind;
use crate::gpu::resource::image::{Image, ImageDesc};
use crate::gpu::sync::access::{Access, History};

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
    /// from it. No other thread may use the queue while a frame is submitted or a [`Queue`](crate::gpu::Queue) is dropped.
    pub unsafe fn adopt(raw: RawDevice) -> Result<Self> {
        let RawDevice { entry, instance, physical, device, queue_family, queue } = raw;
        let mut adapter = Adapter::query(&instance, 0, physical, None, &Restrictions::default())?;
        if let Some(why) = &adapter.unusable {
            return Err(Error::NoDevice(format!("{} {why}", adapter.name)));
        }
        // SAFETY: the caller vouches for the handles.
        let families = unsafe { instance.get_physical_device_queue_family_properties(physical) };
        let needed = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        let family = families.get(queue_family as usize).filter(|family| family.queue_flags.contains(needed));
        ensure!(family.is_some(), Value, "queue family {queue_family} does not have both graphics and compute");
        adapter.timestamp_bits = family.map_or(0, |family| family.timestamp_valid_bits);
        (adapter.queue_family, adapter.features) = (queue_family, Self::required_features().0);
        (adapter.extensions, adapter.fragment_stores) = (Vec::new(), false);
        Self::wrap(Arc::new(Instance::borrowed(entry, instance)), adapter, device, queue)
    }

    /// The Vulkan handles. Using them is `unsafe`: destroy nothing that ashglow made, and leave the queue alone while
    /// another thread may submit a frame.
    pub fn handles(&self) -> RawDevice {
        RawDevice {
            entry: self.0.instance.entry.clone(),
            instance: self.0.instance.raw.clone(),
            physical: self.adapter().raw,
            device: self.raw().clone(),
            queue_family: self.adapter().queue_family,
            queue: self.with_queue(|queue| queue),
        }
    }
}

impl Image {
    /// Uses an image that the application made, and that it will destroy.
    ///
    /// `last_write` is how it was last written on the device's queue, with its present layout. `None` discards what it
    /// holds. To hand it back, end the frame with an empty [`Frame::raw_pass`] that names your next access to it.
    ///
    /// # Safety
    /// The image must be as `desc` describes it, with memory, optimal tiling, both transfer usages and those of
    /// `desc.usage`. It must outlive the result and every frame that uses that. Between frames, the application may use
    /// it only as the last access that a frame named.
    pub unsafe fn adopt(
        device: &Device,
        desc: &ImageDesc<'_>,
        raw: vk::Image,
        last_write: Option<Access>,
    ) -> Result<Self> {
        desc.check(device)?;
        // SAFETY: by the caller's promise.
        let image = unsafe { Self::borrowed(device, desc, raw) };
        if let Some(write) = last_write {
            image.0.tracking.assume(History::after(write));
        }
        Ok(image)
    }
}

impl Frame<'_> {
    /// Records a pass of your own commands, after the barriers that bring each resource to its access.
    ///
    /// # Safety
    /// Each access must be valid for its resource. The commands must be valid Vulkan, and end any rendering that they
    /// begin. They may touch ashglow's resources only as `uses` says, and must leave images in those layouts. Your own
    /// objects must live until the frame is complete.
    pub unsafe fn raw_pass<T>(
        &mut self,
        name: &str,
        uses: &[(Resource<'_>, Access)],
        record: impl FnOnce(&ash::Device, vk::CommandBuffer) -> T,
    ) -> Result<T> {
        // The caller may bind anything.
        self.slot.bound = Default::default();
        let mut needs = Needs::default();
        for &(resource, Access { stages, mask, layout }) in uses {
            needs.add(name, Need { resource, access: resource.access(stages, mask, layout), discard: false })?;
        }
        self.record(name, PassKind::Raw, &needs, |slot| Ok(record(slot.device.raw(), slot.commands)))
    }
}
