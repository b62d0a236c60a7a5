//! The logical device: the handle that every resource holds, and the one place where Vulkan's failures become errors.

use std::ffi::{CStr, CString};
use std::fmt;
use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use ash::prelude::VkResult;
use ash::{ext, khr, vk};
use parking_lot::{Mutex, MutexGuard};

use super::adapter::Adapter;
use super::extensions::Extensions;
use super::failure::vulkan_error;
use super::faults::Faults;
use super::features::{Feature, FeatureStructures};
use super::heap::Heap;
use super::instance::{Instance, has_extension, name_pointers};
use super::limits::Limits;
use super::quirks::Quirks;
use super::restrictions::Restrictions;
use super::samplers::{SamplerCache, SamplerState};
use super::surface::{NativeWindow, Surface};
use super::validation::ValidationLog;
use crate::error::{Error, Result, ensure};
use crate::gpu::host_memory::release_free_pages;
use crate::gpu::idle::Moment;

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
    /// A window that the device must be able to present to. Without one, it can have no
    /// [`Swapchain`](crate::gpu::Swapchain).
    pub window: Option<Arc<dyn NativeWindow>>,
    /// Features that the application cannot do without. It is an error if the device lacks one. Most are enabled
    /// unasked where the device has them: see [`Feature`].
    pub features: &'a [Feature],
    /// What the device pretends not to have.
    pub restrictions: Restrictions,
}

/// An open Vulkan device. Clones share it, and it lives until the last resource made from it is gone.
///
/// Resources can be made on any thread.
#[derive(Clone)]
pub struct Device(Arc<Shared>);

struct Shared {
    raw: ash::Device,
    adapter: Adapter,
    quirks: Quirks,
    debug_utils: Option<ext::debug_utils::Device>,
    /// Dropped by hand, since it must free its blocks before the device is destroyed.
    heap: ManuallyDrop<Mutex<Heap>>,
    samplers: Mutex<SamplerCache>,
    /// Lets the driver share work between pipelines. It is never written to disk.
    driver_cache: vk::PipelineCache,
    /// How many pipelines have been compiled, and how long that took.
    compiled: Mutex<(u32, Duration)>,
    /// Each submission signals it with its own number. The host waits for it; the GPU never does.
    timeline: vk::Semaphore,
    /// Vulkan lets one thread at a time use a queue.
    queue: Mutex<RawQueue>,
    /// Whether a `Queue` exists. Resource states assume that only one frame records at a time.
    queue_taken: AtomicBool,
    lost: AtomicBool,
    faults: Faults,
    instance: Arc<Instance>,
}

/// The one Vulkan queue.
pub(super) struct RawQueue {
    pub handle: vk::Queue,
    /// The timeline value that its latest submission signals.
    pub last_submission: u64,
}

impl Device {
    /// Opens the device that `desc` selects. It needs Vulkan 1.3 and `independentBlend`.
    pub fn new(desc: &DeviceDesc<'_>) -> Result<Self> {
        // SAFETY: there are no extensions.
        unsafe { Self::with_extensions(desc, Extensions::default()) }
    }

    /// Like [`new`](Self::new), with further extensions for your own shaders and raw commands. It is an error if the
    /// device lacks one of them, or one of their features.
    ///
    /// # Safety
    /// `extensions` must be valid in a `VkDeviceCreateInfo` that also has the structures of features for Vulkan 1.1,
    /// 1.2 and 1.3: each extension's dependencies are named, and no structure is repeated, chained, or part of those.
    /// They must allow all that `spirv` names.
    pub unsafe fn with_extensions(desc: &DeviceDesc<'_>, extensions: Extensions<'_>) -> Result<Self> {
        let validate = desc.validate || std::env::var_os("ASHGLOW_VALIDATE").is_some_and(|value| value == "1");
        let for_window = match &desc.window {
            Some(window) => Surface::wanted_extensions(&**window)?,
            None => Vec::new(),
        };
        let instance = Arc::new(Instance::new(validate, &for_window)?);
        // This surface serves only to find a device that can present. A swapchain makes its own.
        let surface = desc.window.clone().map(|window| Surface::new(&instance, window)).transpose()?;
        let adapters = Adapter::enumerate(&instance, surface.as_ref(), &desc.restrictions)?;
        let mut adapter = Adapter::choose(&adapters, desc.selector)?.clone();
        if let Some(missing) = desc.features.iter().find(|&&feature| !adapter.has(feature)) {
            let name = &adapter.name;
            return Err(Error::Unsupported(format!(
                "{name} does not have the feature {missing}; choose another device"
            )));
        }
        adapter.features = adapter.features.to_enable(desc.features);
        if let Some(missing) = extensions.names.iter().find(|name| !adapter.has_extension(name)) {
            let name = &adapter.name;
            return Err(Error::Unsupported(format!("{name} does not have the extension {missing:?}")));
        }
        adapter.extra_spirv = extensions.spirv.iter().map(|&name| name.into()).collect();
        // SAFETY: by the caller's promise, and the device has the extensions.
        let raw = unsafe { create_device(&instance, &adapter, extensions) }?;
        // SAFETY: the device was made with one queue of this family.
        let queue = unsafe { raw.get_device_queue(adapter.queue_family, 0) };
        Self::wrap(instance, adapter, raw, queue)
    }

    /// The device is ours to destroy if the instance is.
    pub(super) fn wrap(instance: Arc<Instance>, adapter: Adapter, raw: ash::Device, queue: vk::Queue) -> Result<Self> {
        let heap = Heap::new(&instance.raw, &raw, adapter.raw).inspect_err(|_| {
            if instance.owned {
                // SAFETY: the device is ours, and nothing has been made from it.
                unsafe { raw.destroy_device(None) };
            }
        })?;
        let has_debug_utils = instance.extensions.contains(&ext::debug_utils::NAME);
        // From here on, dropping `shared` destroys whatever exists.
        let mut shared = Shared {
            debug_utils: has_debug_utils.then(|| ext::debug_utils::Device::new(&instance.raw, &raw)),
            raw,
            quirks: Quirks::of(&adapter),
            adapter,
            heap: ManuallyDrop::new(Mutex::new(heap)),
            samplers: Mutex::default(),
            driver_cache: vk::PipelineCache::null(),
            compiled: Mutex::default(),
            timeline: vk::Semaphore::null(),
            queue: Mutex::new(RawQueue { handle: queue, last_submission: 0 }),
            queue_taken: AtomicBool::new(false),
            lost: AtomicBool::new(false),
            faults: Faults::default(),
            instance,
        };

        let mut timeline = vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        let info = vk::SemaphoreCreateInfo::default().push_next(&mut timeline);
        // SAFETY: timeline semaphores are among the required features.
        shared.timeline = unsafe { shared.raw.create_semaphore(&info, None) }
            .map_err(|result| vulkan_error("vkCreateSemaphore", result))?;

        // SAFETY: an empty cache is valid on every device.
        shared.driver_cache = unsafe { shared.raw.create_pipeline_cache(&Default::default(), None) }
            .map_err(|result| vulkan_error("vkCreatePipelineCache", result))?;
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

    /// Whether `feature` is enabled.
    pub fn has(&self, feature: Feature) -> bool {
        self.0.adapter.has(feature)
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
        self.heap().in_use()
    }

    /// The bytes that have been allocated from the driver: [`memory_in_use`](Self::memory_in_use), the free room in
    /// blocks, and what is kept for a few frames in case it is wanted again.
    pub fn memory_reserved(&self) -> u64 {
        self.heap().reserved()
    }

    /// How many pipelines have been compiled so far, and how long that took in all.
    pub fn pipelines_compiled(&self) -> (u32, Duration) {
        *self.0.compiled.lock()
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
}

/// What the rest of the backend needs of the device.
impl Device {
    pub(in crate::gpu) fn raw(&self) -> &ash::Device {
        &self.0.raw
    }

    pub(in crate::gpu) fn instance(&self) -> &Arc<Instance> {
        &self.0.instance
    }

    pub(in crate::gpu) fn debug_utils(&self) -> Option<&ext::debug_utils::Device> {
        self.0.debug_utils.as_ref()
    }

    pub(super) fn heap(&self) -> MutexGuard<'_, Heap> {
        self.0.heap.lock()
    }

    pub(super) fn timeline(&self) -> vk::Semaphore {
        self.0.timeline
    }

    /// No other thread can use the queue while the result lives.
    pub(super) fn lock_queue(&self) -> MutexGuard<'_, RawQueue> {
        self.0.queue.lock()
    }

    /// Checks that `feature`, which `user` needs, is enabled.
    pub(in crate::gpu) fn require(&self, feature: Feature, user: impl fmt::Display) -> Result<()> {
        if self.has(feature) {
            return Ok(());
        }
        let why = if !self.instance().owned {
            "is not among those given to Device::adopt_with_features"
        } else if feature.is_on_request() {
            "is enabled only if DeviceDesc::features asks for it"
        } else {
            "this device does not have"
        };
        Err(Error::Unsupported(format!("{user} needs the feature {feature}, which {why}")))
    }

    /// Whether the application has vouched for this SPIR-V extension or capability.
    pub(in crate::gpu) fn accepts_spirv(&self, name: &str) -> bool {
        self.0.adapter.extra_spirv.iter().any(|accepted| accepted == name)
    }

    /// Claims the right to record frames, until `release_queue`.
    pub(in crate::gpu) fn claim_queue(&self) -> Result<()> {
        let taken = self.0.queue_taken.swap(true, Ordering::Acquire);
        ensure!(!taken, Order, "this device already has a Queue; share that one, or drop it first");
        Ok(())
    }

    pub(in crate::gpu) fn release_queue(&self) {
        self.0.queue_taken.store(false, Ordering::Release);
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
        let result = match self.0.faults.due(name) {
            Some(injected) => Err(injected),
            None => call(&self.0.raw),
        };
        if matches!(result, Err(vk::Result::ERROR_DEVICE_LOST)) {
            self.0.lost.store(true, Ordering::Relaxed);
        }
        result.map_err(|result| vulkan_error(name, result))
    }

    /// Makes a call that compiles one pipeline through the driver's cache, and counts its time.
    pub(in crate::gpu) fn compile(
        &self,
        name: &'static str,
        label: &str,
        call: impl FnOnce(&ash::Device, vk::PipelineCache) -> Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>,
    ) -> Result<vk::Pipeline> {
        let start = Instant::now();
        let pipeline = self.call(name, |raw| call(raw, self.0.driver_cache).map_err(|(_, result)| result))?[0];
        self.set_debug_name(pipeline, label);
        let (count, time) = &mut *self.0.compiled.lock();
        *count += 1;
        *time += start.elapsed();
        Ok(pipeline)
    }

    /// The sampler for `state`, which lives as long as the device.
    pub(in crate::gpu) fn sampler(&self, state: SamplerState) -> Result<vk::Sampler> {
        let mut samplers = self.0.samplers.lock();
        if let Some(sampler) = samplers.get(state) {
            return Ok(sampler);
        }
        samplers.check_room(self.limits().distinct_samplers)?;
        self.call("vkCreateSampler", |raw| samplers.create(raw, state))
    }

    /// Notes one frame, and gives back the memory that has gone unused. `freed_commands` says that the queue has just
    /// freed command buffers and descriptor pools that had grown large.
    pub(in crate::gpu) fn trim_memory(&self, now: Moment, freed_commands: bool) {
        let freed_resources = self.heap().trim(now);
        if (freed_resources || freed_commands) && self.quirks().allocates_from_host_heap {
            release_free_pages();
        }
    }

    /// Names a new object for debuggers and validation messages.
    pub(in crate::gpu) fn set_debug_name(&self, object: impl vk::Handle, label: &str) {
        let Some(debug_utils) = self.debug_utils() else { return };
        let Ok(label) = CString::new(label) else { return };
        let info = vk::DebugUtilsObjectNameInfoEXT::default().object_handle(object).object_name(&label);
        // SAFETY: the object is this device's, and no other thread has it yet. A name is only a courtesy, so a failure
        // is ignored.
        let _ = unsafe { debug_utils.set_debug_utils_object_name(&info) };
    }

    /// Checks that the resource `label`, which `owner` made, may be used by the pass `pass` on this device.
    pub(in crate::gpu) fn check_owns(&self, owner: &Self, pass: &str, label: &str) -> Result<()> {
        ensure!(self == owner, ForeignResource, "pass '{pass}': '{label}' is another device's; make it on this one");
        Ok(())
    }
}

/// # Safety
/// `added` must be valid for the adapter.
unsafe fn create_device(instance: &Instance, adapter: &Adapter, added: Extensions<'_>) -> Result<ash::Device> {
    let mut extensions = OPTIONAL_EXTENSIONS.to_vec();
    if instance.extensions.contains(&khr::surface::NAME) {
        extensions.push(khr::swapchain::NAME);
    }
    extensions.retain(|name| has_extension(&adapter.extensions, name));
    extensions.retain(|name| !added.names.contains(name));
    let names = name_pointers(&[&extensions, added.names].concat());

    let (core, v12, v13) = Device::required_features();
    let mut features = FeatureStructures { core, v12, v13, ..Default::default() };
    features.enable(adapter.features);
    let queues =
        [vk::DeviceQueueCreateInfo::default().queue_family_index(adapter.queue_family).queue_priorities(&[1.0])];
    let mut info = vk::DeviceCreateInfo::default()
        .queue_create_infos(&queues)
        .enabled_extension_names(&names)
        .enabled_features(&features.core)
        .push_next(&mut features.v11)
        .push_next(&mut features.v12)
        .push_next(&mut features.v13);
    for structure in added.features {
        info = info.push_next(structure);
    }
    // SAFETY: the adapter is this instance's and usable, so it has every feature and extension that ashglow names. The
    // caller vouches for the rest.
    unsafe { instance.raw.create_device(adapter.raw, &info, None) }
        .map_err(|result| vulkan_error("vkCreateDevice", result))
}

impl Drop for Shared {
    fn drop(&mut self) {
        // SAFETY: the queue and every resource hold the device, so they are gone, and the queue waited for the GPU.
        // Null handles are ignored, and the heap is not used again.
        unsafe {
            self.raw.destroy_pipeline_cache(self.driver_cache, None);
            self.raw.destroy_semaphore(self.timeline, None);
            self.samplers.get_mut().destroy(&self.raw);
            ManuallyDrop::drop(&mut self.heap);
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
