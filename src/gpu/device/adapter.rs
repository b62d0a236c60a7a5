//! What each physical device offers.

use std::ffi::CStr;

use ash::{khr, vk};

use super::failure::{no_driver, vulkan_error};
use super::features::{Feature, FeatureSet};
use super::format_support::query_format_support;
use super::instance::{Instance, has_extension, version_parts};
use super::kind::AdapterKind;
use super::limits::Limits;
use super::restrictions::Restrictions;
use super::surface::Surface;
use crate::error::Result;
use crate::gpu::format::{Format, FormatSupport};

/// What the one queue must be able to do.
pub(super) const QUEUE_FLAGS: vk::QueueFlags =
    vk::QueueFlags::from_raw(vk::QueueFlags::GRAPHICS.as_raw() | vk::QueueFlags::COMPUTE.as_raw());

/// A physical device: plain data about what it is and what it can do.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Adapter {
    /// Its place in the loader's list.
    pub index: usize,
    /// The device's name.
    pub name: String,
    /// The driver's name and version.
    pub driver: String,
    /// The Vulkan version, as major, minor and patch.
    pub api_version: [u32; 3],
    /// The kind of device.
    pub kind: AdapterKind,
    /// Its limits.
    pub limits: Limits,
    /// The valid bits in a timestamp. Zero if the device has no timestamps.
    pub timestamp_bits: u32,
    /// Nanoseconds per timestamp tick.
    pub timestamp_period: f32,
    /// Whether fragment shaders may write storage buffers and images.
    pub fragment_stores: bool,
    /// Why ashglow cannot use the device, if it cannot.
    pub unusable: Option<String>,
    formats: Vec<FormatSupport>,
    pub(in crate::gpu) raw: vk::PhysicalDevice,
    pub(in crate::gpu) queue_family: u32,
    /// What it offers or, once a device is open, what that has enabled.
    pub(super) features: FeatureSet,
    /// The SPIR-V extensions and capabilities that the application has enabled extensions for.
    pub(super) extra_spirv: Vec<String>,
    pub(in crate::gpu) extensions: Vec<vk::ExtensionProperties>,
}

impl Adapter {
    /// Every device that the loader knows, usable or not.
    pub fn list() -> Result<Vec<Self>> {
        Self::enumerate(&Instance::new(false, &[])?, None, &Restrictions::default())
    }

    /// What the device can do with `format`.
    pub fn support(&self, format: Format) -> &FormatSupport {
        &self.formats[format as usize]
    }

    /// Whether the device offers `feature`. The adapter of an open [`Device`](crate::gpu::Device) has only those that
    /// are enabled.
    pub fn has(&self, feature: Feature) -> bool {
        self.features.contains(feature)
    }

    /// Whether the device offers the extension `name`.
    pub fn has_extension(&self, name: &CStr) -> bool {
        has_extension(&self.extensions, name)
    }

    /// Whether the device can gather [`Statistics`](crate::gpu::Statistics).
    pub fn has_statistics(&self) -> bool {
        self.has(Feature::PipelineStatisticsQuery)
    }

    /// With a `window`, a device that cannot present to it is unusable.
    pub(super) fn enumerate(
        instance: &Instance,
        window: Option<&Surface>,
        restrictions: &Restrictions,
    ) -> Result<Vec<Self>> {
        // SAFETY: the instance is alive.
        let devices = unsafe { instance.raw.enumerate_physical_devices() }.map_err(no_driver)?;
        let mut adapters = Vec::new();
        for (index, raw) in devices.into_iter().enumerate() {
            // SAFETY: the device has just come from this instance.
            adapters.push(unsafe { Self::query(&instance.raw, index, raw, window, restrictions) }?);
        }
        Ok(adapters)
    }

    /// # Safety
    /// `raw`, and `window` if there is one, must be of `instance`.
    pub(super) unsafe fn query(
        instance: &ash::Instance,
        index: usize,
        raw: vk::PhysicalDevice,
        window: Option<&Surface>,
        restrictions: &Restrictions,
    ) -> Result<Self> {
        // SAFETY: by the caller's promise. These queries exist in every version of Vulkan.
        let properties = unsafe { Properties::query(instance, raw) };
        // SAFETY: as above.
        let core_features = unsafe { instance.get_physical_device_features(raw) };
        // SAFETY: as above.
        let families = unsafe { instance.get_physical_device_queue_family_properties(raw) };
        // SAFETY: as above.
        let extensions = unsafe { instance.enumerate_device_extension_properties(raw) }
            .map_err(|result| vulkan_error("vkEnumerateDeviceExtensionProperties", result))?;
        // SAFETY: as above.
        let support = |&format: &Format| unsafe {
            query_format_support(instance, raw, properties.core.api_version, format, restrictions)
        };

        let has_swapchain = has_extension(&extensions, khr::swapchain::NAME);
        let can_present =
            |family: usize| window.is_none_or(|surface| has_swapchain && surface.supports(raw, family as u32));
        let family = (0..families.len())
            .find(|&family| families[family].queue_flags.contains(QUEUE_FLAGS) && can_present(family));
        let timestamp_bits = family.map_or(0, |family| families[family].timestamp_valid_bits);

        // Vulkan 1.3 makes mandatory every other feature that the device enables.
        let core = &properties.core;
        let unusable = if core.api_version < vk::API_VERSION_1_3 {
            Some("does not have Vulkan 1.3")
        } else if core_features.independent_blend == vk::FALSE {
            Some("does not have the feature independentBlend")
        } else if family.is_none() && window.is_some() {
            Some("cannot present to this window")
        } else if family.is_none() {
            Some("has no queue for both graphics and compute")
        } else {
            None
        };
        let features = if core.api_version >= vk::API_VERSION_1_3 {
            // SAFETY: by the caller's promise, and the version is checked.
            unsafe { FeatureSet::query(instance, raw, restrictions.guaranteed_limits) }
        } else {
            FeatureSet::default()
        };
        let mut limits =
            Limits::new(&core.limits, properties.allocation_bytes, &properties.subgroups, &properties.indexing);
        if restrictions.guaranteed_limits {
            // The compositor's path for software drivers needs the votes and shuffles that they all have.
            let Limits { subgroup_operations, subgroup_stages, .. } = limits;
            limits = Limits { subgroup_operations, subgroup_stages, ..Limits::GUARANTEED };
        }

        Ok(Self {
            index,
            name: text(core.device_name_as_c_str().ok()),
            driver: properties.driver,
            api_version: version_parts(core.api_version),
            kind: restrictions.kind.unwrap_or(AdapterKind::of(core.device_type)),
            limits,
            timestamp_bits: timestamp_bits.min(restrictions.timestamp_bits.unwrap_or(u64::BITS)),
            timestamp_period: core.limits.timestamp_period,
            fragment_stores: features.contains(Feature::FragmentStoresAndAtomics),
            unusable: unusable.map(str::to_owned),
            formats: Format::ALL.iter().map(support).collect(),
            raw,
            queue_family: family.unwrap_or(0) as u32,
            features,
            extra_spirv: Vec::new(),
            extensions,
        })
    }
}

/// What is needed from a device's properties, whose structures came with different versions of Vulkan.
struct Properties {
    core: vk::PhysicalDeviceProperties,
    driver: String,
    /// The most bytes in one image or buffer.
    allocation_bytes: u64,
    subgroups: vk::PhysicalDeviceSubgroupProperties<'static>,
    indexing: vk::PhysicalDeviceDescriptorIndexingProperties<'static>,
}

impl Properties {
    /// # Safety
    /// `raw` must be of `instance`.
    unsafe fn query(instance: &ash::Instance, raw: vk::PhysicalDevice) -> Self {
        // SAFETY: by the caller's promise.
        let core = unsafe { instance.get_physical_device_properties(raw) };
        let has_maintenance4 = core.api_version >= vk::API_VERSION_1_3;
        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        let mut maintenance3 = vk::PhysicalDeviceMaintenance3Properties::default();
        let mut maintenance4 = vk::PhysicalDeviceMaintenance4Properties::default();
        let mut subgroups = vk::PhysicalDeviceSubgroupProperties::default();
        let mut indexing = vk::PhysicalDeviceDescriptorIndexingProperties::default();
        if core.api_version >= vk::API_VERSION_1_2 {
            let mut all = vk::PhysicalDeviceProperties2::default()
                .push_next(&mut driver)
                .push_next(&mut maintenance3)
                .push_next(&mut subgroups)
                .push_next(&mut indexing);
            if has_maintenance4 {
                all = all.push_next(&mut maintenance4);
            }
            // SAFETY: by the caller's promise; and each structure is core in the device's version.
            unsafe { instance.get_physical_device_properties2(raw, &mut all) };
        }

        let mut allocation_bytes = maintenance3.max_memory_allocation_size;
        if has_maintenance4 {
            // The largest buffer may be smaller than the largest allocation, and ours are rounded up to whole words.
            let whole_words = maintenance4.max_buffer_size / 4;
            allocation_bytes = allocation_bytes.min(whole_words * 4);
        }
        let driver =
            format!("{} {}", text(driver.driver_name_as_c_str().ok()), text(driver.driver_info_as_c_str().ok()));
        // The rest of the chain is about to go.
        subgroups.p_next = std::ptr::null_mut();
        indexing.p_next = std::ptr::null_mut();
        Self { core, driver, allocation_bytes, subgroups, indexing }
    }
}

fn text(name: Option<&CStr>) -> String {
    name.unwrap_or_default().to_string_lossy().into_owned()
}
