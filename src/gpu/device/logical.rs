//! The logical device: the handle that every resource holds, and the one place where Vulkan's failures become errors.

use std::ffi::{CStr, CString};
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use ash::prelude::VkResult;
use ash::{ext, khr, vk};
use parking_lot::Mutex;

use super::adapter::Adapter;
use super::instance::{Instance, failure, lists, pointers};
use super::limits::Limits;
use super::memory::Heap;
use super::quirks::Quirks;
use super::restrictions::{Faults, Restrictions};
use super::surface::{NativeWindow, Surface};
use super::timeline::Timeline;
use super::validation::ValidationLog;
use crate::error::{Error, Result, ensure};
use crate::gpu::resource::sampler::SamplerCache;

/// Each is enabled if the device has it. The specification demands that of the portability subset.
const OPTIONAL_EXTENSIONS: [&CStr; 2] = [khr::portability_subset::NAME, ext::calibrated_timestamps::NAME];

/// How to open a [`Device`].
#[derive(Clone, Default)]
pub struct DeviceDesc<'a> {
    /// A device's index, or a part of its name. See [`Adapter::choose`].
    pub selector: Option<&'a str>,
    /// Turns on the validation layer, with synchronization checks. It is an error if the layer is missing.
    /// `ASHGLOW_VALIDATE=1` in the environment turns it on too.
    pub validate: bool,
    /// A window that the device must be able to present to. Without one, it can have no [`Swapchain`](crate::gpu::Swapchain).
    pub window: Option<Arc<dyn NativeWindow>>,
    /// What the device pretends not to have.
    pub restrictions: Restrictions,
}

/// An open Vulkan device. Clones share it, and it lives until the last resource made from it is gone.
///
/// Resources can be made on any thread.
#[derive(Clone)]
pub struct Device(pub(in crate::gpu) Arc<Shared>);

pub(in crate::gpu) struct Shared {
    pub raw: ash::Device,
    pub adapter: Adapter,
    quirks: Quirks,
    pub debug: Option<ext::debug_utils::Device>,
    pub heap: Heap,
    pub samplers: SamplerCache,
    pub timeline: Timeline,
    /// Whether a [`Queue`](crate::gpu::Queue) exists. Resource states assume that only one frame records at a time.
    pub queue_taken: AtomicBool,
    lost: AtomicBool,
    faults: Faults,
    /// Lets the driver share work between pipelines. It is never written to disk.
    driver_cache: vk::PipelineCache,
    pipeline_time: Mutex<(u32, Duration)>,
    pub instance: Arc<Instance>,
}

impl Device {
    /// Opens the device that `desc` selects. It needs Vulkan 1.3 and `independentBlend`.
    pub fn new(desc: &DeviceDesc<'_>) -> Result<Self> {
        let validate = desc.validate || std::env::var_os("ASHGLOW_VALIDATE").is_some_and(|value| value == "1");
        let for_window = desc.window.as_deref().map_or(Ok(Vec::new()), Surface::extensions)?;
        let instance = Arc::new(Instance::new(validate, &for_window)?);
        let surface = desc.window.clone().map(|window| Surface::new(&instance, window)).transpose()?;
        let adapters = Adapter::enumerate(&instance, surface.as_ref(), &desc.restrictions)?;
        let adapter = Adapter::choose(&adapters, desc.selector)?.clone();
        let raw = create(&instance, &adapter)?;
        // SAFETY: the device was made with one queue of this family.
        let queue = unsafe { raw.get_device_queue(adapter.queue_family, 0) };
        Self::wrap(instance, adapter, raw, queue)
    }

    /// The device is ours to destroy if the instance is.
    pub(in crate::gpu) fn wrap(
        instance: Arc<Instance>,
        adapter: Adapter,
        raw: ash::Device,
        queue: vk::Queue,
    ) -> Result<Self> {
        let has_debug = instance.extensions.contains(&ext::debug_utils::NAME);
        let mut shared = Shared {
            debug: has_debug.then(|| ext::debug_utils::Device::new(&instance.raw, &raw)),
            raw,
            quirks: Quirks::of(&adapter),
            adapter,
            driver_cache: vk::PipelineCache::null(),
            heap: Heap::default(),
            samplers: SamplerCache::default(),
            timeline: Timeline::new(queue),
            queue_taken: AtomicBool::new(false),
            lost: AtomicBool::new(false),
            faults: Faults::default(),
            pipeline_time: Mutex::default(),
            instance,
        };
        // From here on, dropping `shared` destroys whatever exists.
        shared.heap.open(&shared.instance.raw, &shared.raw, shared.adapter.raw)?;
        shared.timeline.open(&shared.raw)?;
        // SAFETY: an empty cache is valid on every device.
        let cache = unsafe { shared.raw.create_pipeline_cache(&vk::PipelineCacheCreateInfo::default(), None) };
        shared.driver_cache = cache.map_err(|result| failure("vkCreatePipelineCache", result))?;
        Ok(Self(Arc::new(shared)))
    }

    /// The features that ashglow needs, to enable on a device for [`adopt`](Self::adopt). Vulkan 1.3 guarantees all but
    /// `independentBlend`.
    pub fn required_features() -> (
        vk::PhysicalDeviceFeatures,
        vk::PhysicalDeviceVulkan12Features<'static>,
        vk::PhysicalDeviceVulkan13Features<'static>,
    ) {
        (
            vk::PhysicalDeviceFeatures::default().robust_buffer_access(true).independent_blend(true),
            vk::PhysicalDeviceVulkan12Features::default().timeline_semaphore(true).host_query_reset(true),
            // The last three are for users' SPIR-V, where `discard` and `local_size` may need any of them.
            vk::PhysicalDeviceVulkan13Features::default()
                .dynamic_rendering(true)
                .synchronization2(true)
                .robust_image_access(true)
                .maintenance4(true)
                .shader_demote_to_helper_invocation(true)
                .shader_terminate_invocation(true),
        )
    }

    /// What the device is and what it can do.
    pub fn adapter(&self) -> &Adapter {
        &self.0.adapter
    }

    /// How the driver differs from others, where that changes what is best to record.
    pub fn quirks(&self) -> &Quirks {
        &self.0.quirks
    }

    /// The device's limits.
    pub fn limits(&self) -> &Limits {
        &self.0.adapter.limits
    }

    /// The validation layer's messages. The log stays empty unless [`DeviceDesc::validate`] was set.
    pub fn validation(&self) -> ValidationLog {
        self.0.instance.log.clone()
    }

    /// The validation layer's version, if it is on. Older layers see fewer hazards.
    pub fn validation_layer_version(&self) -> Option<[u32; 3]> {
        self.0.instance.layer_version
    }

    /// The bytes that live images and buffers take.
    pub fn memory_in_use(&self) -> u64 {
        self.0.heap.in_use()
    }

    /// How many pipelines have been compiled so far, and how long that took in all.
    pub fn pipelines_compiled(&self) -> (u32, Duration) {
        *self.0.pipeline_time.lock()
    }

    /// For tests: lets `skip` calls pass, and then makes one return `result` without reaching the driver. With a name,
    /// such as `"vkAcquireNextImageKHR"`, only calls of that name count.
    pub fn inject_fault(&self, call: Option<&'static str>, skip: u32, result: vk::Result) {
        self.0.faults.arm(call, skip, result);
    }

    /// Withdraws the fault from [`inject_fault`](Self::inject_fault), and says whether it was still waiting.
    pub fn withdraw_fault(&self) -> bool {
        self.0.faults.disarm()
    }

    pub(in crate::gpu) fn raw(&self) -> &ash::Device {
        &self.0.raw
    }

    /// Makes a Vulkan call that can fail. Once the device is lost, no such call reaches the driver.
    pub(in crate::gpu) fn call<T>(
        &self,
        name: &'static str,
        call: impl FnOnce(&ash::Device) -> VkResult<T>,
    ) -> Result<T> {
        if self.0.lost.load(Ordering::Relaxed) {
            return Err(Error::DeviceLost);
        }
        self.0.faults.due(name).map_or_else(|| call(&self.0.raw), Err).map_err(|result| {
            self.0.lost.fetch_or(result == vk::Result::ERROR_DEVICE_LOST, Ordering::Relaxed);
            failure(name, result)
        })
    }

    /// Makes a call that compiles one pipeline, and counts its time.
    pub(in crate::gpu) fn compile(
        &self,
        name: &'static str,
        label: &str,
        call: impl FnOnce(&ash::Device, vk::PipelineCache) -> Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>,
    ) -> Result<vk::Pipeline> {
        let start = Instant::now();
        let pipeline = self.call(name, |raw| call(raw, self.0.driver_cache).map_err(|(_, result)| result))?[0];
        self.name(pipeline, label);
        let (count, time) = &mut *self.0.pipeline_time.lock();
        (*count, *time) = (*count + 1, *time + start.elapsed());
        Ok(pipeline)
    }

    /// Names a new object for debuggers and validation messages.
    pub(in crate::gpu) fn name(&self, object: impl vk::Handle, label: &str) {
        if let (Some(debug), Ok(label)) = (&self.0.debug, CString::new(label)) {
            let info = vk::DebugUtilsObjectNameInfoEXT::default().object_handle(object).object_name(&label);
            // SAFETY: the object is this device's, and no other thread has it yet. A name is only a courtesy, so a
            // failure is ignored.
            let _ = unsafe { debug.set_debug_utils_object_name(&info) };
        }
    }

    /// Checks that the resource `label`, which `owner` made, may be used by the pass `pass` on this device.
    pub(in crate::gpu) fn owns(&self, owner: &Self, pass: &str, label: &str) -> Result<()> {
        ensure!(self == owner, ForeignResource, "pass '{pass}': '{label}' is another device's; make it on this one");
        Ok(())
    }
}

fn create(instance: &Instance, adapter: &Adapter) -> Result<ash::Device> {
    let mut extensions = OPTIONAL_EXTENSIONS.to_vec();
    extensions.extend(instance.extensions.contains(&khr::surface::NAME).then_some(khr::swapchain::NAME));
    extensions.retain(|name| lists(&adapter.extensions, name));
    let names = pointers(&extensions);

    let (required, mut features12, mut features13) = Device::required_features();
    let features = vk::PhysicalDeviceFeatures {
        fragment_stores_and_atomics: adapter.features.fragment_stores_and_atomics,
        full_draw_index_uint32: adapter.features.full_draw_index_uint32,
        draw_indirect_first_instance: adapter.features.draw_indirect_first_instance,
        pipeline_statistics_query: adapter.features.pipeline_statistics_query,
        shader_storage_image_extended_formats: adapter.features.shader_storage_image_extended_formats,
        ..required
    };
    let queues =
        [vk::DeviceQueueCreateInfo::default().queue_family_index(adapter.queue_family).queue_priorities(&[1.0])];
    let info = vk::DeviceCreateInfo::default()
        .queue_create_infos(&queues)
        .enabled_extension_names(&names)
        .enabled_features(&features)
        .push_next(&mut features12)
        .push_next(&mut features13);
    // SAFETY: the adapter is this instance's and usable, so it has every feature and extension that is named.
    unsafe { instance.raw.create_device(adapter.raw, &info, None) }.map_err(|result| failure("vkCreateDevice", result))
}

impl Drop for Shared {
    fn drop(&mut self) {
        // SAFETY: the queue and every resource hold the device, so they are gone, and the queue waited for the GPU.
        unsafe {
            self.raw.destroy_pipeline_cache(self.driver_cache, None);
            self.samplers.destroy(&self.raw);
            self.timeline.destroy(&self.raw);
            self.heap.close();
            if self.instance.owned {
                self.raw.destroy_device(None);
            }
        }
    }
}

impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Device({})", self.0.adapter.name)
    }
}
