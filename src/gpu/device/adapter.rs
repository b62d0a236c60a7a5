//! What each physical device offers, and the choice between them.

use std::ffi::CStr;

use ash::{khr, vk};

use super::instance::{Instance, failure, lists, no_driver, version_parts};
use super::limits::Limits;
use super::restrictions::Restrictions;
use super::surface::Surface;
use crate::error::{Error, Result};
use crate::gpu::format::{Format, FormatSupport, Numeric};

/// Names a device when the program does not.
const DEVICE_VARIABLE: &str = "ASHGLOW_DEVICE";

/// The kinds of device, in order of preference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum AdapterKind {
    /// A GPU with memory of its own.
    Discrete,
    /// A GPU that shares memory with the host.
    Integrated,
    /// A virtual GPU, or one that does not say.
    Other,
    /// A software driver, such as lavapipe.
    Cpu,
}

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
    pub(in crate::gpu) features: vk::PhysicalDeviceFeatures,
    pub(in crate::gpu) extensions: Vec<vk::ExtensionProperties>,
}

impl Adapter {
    /// Every device that the loader knows, usable or not.
    pub fn list() -> Result<Vec<Self>> {
        Self::enumerate(&Instance::new(false, &[])?, None, &Restrictions::default())
    }

    /// The device that `selector` names by index or by a part of its name. Without one, `ASHGLOW_DEVICE` does; and
    /// without that, it is the first usable device of the best kind.
    pub fn choose<'a>(adapters: &'a [Self], selector: Option<&str>) -> Result<&'a Self> {
        let variable = std::env::var(DEVICE_VARIABLE).ok().filter(|value| !value.is_empty());
        let wanted = selector.or(variable.as_deref());
        let matches = |adapter: &&Self| match wanted.map(|text| (text.parse::<usize>(), text.to_lowercase())) {
            None => true,
            Some((Ok(index), _)) if index < adapters.len() || index < 10 => adapter.index == index,
            Some((_, part)) => adapter.name.to_lowercase().contains(&part),
        };
        let Some(best) = adapters.iter().filter(matches).min_by_key(|a| (a.unusable.is_some(), a.kind)) else {
            let Some(wanted) = wanted.filter(|_| !adapters.is_empty()) else {
                return Err(no_driver("the loader lists no device"));
            };
            let source = if selector.is_some() { String::new() } else { format!(" (from {DEVICE_VARIABLE})") };
            let names: Vec<String> = adapters.iter().map(|a| format!("{}: {}", a.index, a.name)).collect();
            let names = names.join(", ");
            return Err(Error::NoDevice(format!("no Vulkan device matches '{wanted}'{source}; choose from {names}")));
        };
        match &best.unusable {
            None => Ok(best),
            Some(why) => {
                Err(Error::NoDevice(format!("{} {why}; update its driver or choose another device", best.name)))
            }
        }
    }

    /// What the device can do with `format`.
    pub fn support(&self, format: Format) -> &FormatSupport {
        &self.formats[format as usize]
    }

    pub(in crate::gpu) fn enumerate(
        instance: &Instance,
        window: Option<&Surface>,
        hide: &Restrictions,
    ) -> Result<Vec<Self>> {
        // SAFETY: the instance is alive.
        let devices = unsafe { instance.raw.enumerate_physical_devices() }.map_err(no_driver)?;
        devices
            .into_iter()
            .enumerate()
            .map(|(index, raw)| Self::query(&instance.raw, index, raw, window, hide))
            .collect()
    }

    pub(in crate::gpu) fn query(
        instance: &ash::Instance,
        index: usize,
        raw: vk::PhysicalDevice,
        window: Option<&Surface>,
        hide: &Restrictions,
    ) -> Result<Self> {
        // SAFETY: `raw` came from this instance, and these queries exist in every version of Vulkan.
        let (properties, features, families, extensions) = unsafe {
            (
                instance.get_physical_device_properties(raw),
                instance.get_physical_device_features(raw),
                instance.get_physical_device_queue_family_properties(raw),
                instance.enumerate_device_extension_properties(raw),
            )
        };
        let extensions = extensions.map_err(|result| failure("vkEnumerateDeviceExtensionProperties", result))?;
        let version = properties.api_version;
        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        let mut maintenance3 = vk::PhysicalDeviceMaintenance3Properties::default();
        let mut maintenance4 = vk::PhysicalDeviceMaintenance4Properties::default();
        if version >= vk::API_VERSION_1_2 {
            let mut all = vk::PhysicalDeviceProperties2::default().push_next(&mut driver).push_next(&mut maintenance3);
            if version >= vk::API_VERSION_1_3 {
                all = all.push_next(&mut maintenance4);
            }
            // SAFETY: each structure is core in the device's version.
            unsafe { instance.get_physical_device_properties2(raw, &mut all) };
        }

        // The largest buffer may be smaller than the largest allocation, and ours are rounded up to whole words.
        let buffer_bytes = if version >= vk::API_VERSION_1_3 { maintenance4.max_buffer_size & !3 } else { u64::MAX };
        let family = (0..).zip(&families).find(|&(index, family): &(u32, _)| {
            family.queue_flags.contains(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE)
                && window.is_none_or(|surface| lists(&extensions, khr::swapchain::NAME) && surface.supports(raw, index))
        });
        // Vulkan 1.3 makes mandatory every other feature that the device enables.
        let unusable = match family {
            _ if version < vk::API_VERSION_1_3 => Some("does not have Vulkan 1.3"),
            _ if features.independent_blend == vk::FALSE => Some("does not have the feature independentBlend"),
            None if window.is_some() => Some("cannot present to this window"),
            None => Some("has no queue for both graphics and compute"),
            Some(_) => None,
        };
        let (queue_family, timestamp_bits) = family.map_or((0, 0), |(i, family)| (i, family.timestamp_valid_bits));
        let text = |name: Result<&CStr, _>| name.unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self {
            index,
            name: text(properties.device_name_as_c_str()),
            driver: format!("{} {}", text(driver.driver_name_as_c_str()), text(driver.driver_info_as_c_str())),
            api_version: version_parts(version),
            kind: hide.kind.unwrap_or(match properties.device_type {
                vk::PhysicalDeviceType::DISCRETE_GPU => AdapterKind::Discrete,
                vk::PhysicalDeviceType::INTEGRATED_GPU => AdapterKind::Integrated,
                vk::PhysicalDeviceType::CPU => AdapterKind::Cpu,
                _ => AdapterKind::Other,
            }),
            limits: match hide.guaranteed_limits {
                true => Limits::GUARANTEED,
                false => Limits::new(&properties.limits, maintenance3.max_memory_allocation_size.min(buffer_bytes)),
            },
            timestamp_bits: timestamp_bits.min(hide.timestamp_bits.unwrap_or(64)),
            timestamp_period: properties.limits.timestamp_period,
            fragment_stores: features.fragment_stores_and_atomics == vk::TRUE && !hide.guaranteed_limits,
            unusable: unusable.map(str::to_owned),
            formats: Format::ALL.iter().map(|&format| query_format(instance, raw, format, hide)).collect(),
            raw,
            queue_family,
            features,
            extensions,
        })
    }
}

fn query_format(
    instance: &ash::Instance,
    raw: vk::PhysicalDevice,
    format: Format,
    hide: &Restrictions,
) -> FormatSupport {
    type Feature = vk::FormatFeatureFlags;
    type Usage = vk::ImageUsageFlags;
    let query = |&candidate: &vk::Format| {
        // SAFETY: `raw` came from this instance.
        let features =
            unsafe { instance.get_physical_device_format_properties(raw, candidate) }.optimal_tiling_features;
        let sampled = features.contains(Feature::SAMPLED_IMAGE);
        let target = features.intersects(Feature::COLOR_ATTACHMENT | Feature::DEPTH_STENCIL_ATTACHMENT);
        let usage = if format.is_depth() { Usage::DEPTH_STENCIL_ATTACHMENT } else { Usage::COLOR_ATTACHMENT };
        // The limit `framebufferIntegerColorSampleCounts` is only a floor: the format's own answer may offer more.
        // SAFETY: as above. A combination that the device lacks is an error, not undefined behaviour.
        let properties = unsafe {
            let (kind, tiling, flags) =
                (vk::ImageType::TYPE_2D, vk::ImageTiling::OPTIMAL, vk::ImageCreateFlags::empty());
            let usage = usage | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
            instance.get_physical_device_image_format_properties(raw, candidate, kind, tiling, usage, flags)
        };
        let single = hide.without_integer_samples && format.numeric() != Numeric::Float;
        let plain = hide.guaranteed_limits && !format.is_depth() && format.bytes() == 4 * format.channels();
        FormatSupport {
            raw: candidate,
            target,
            blend: features.contains(Feature::COLOR_ATTACHMENT_BLEND) && !plain,
            sampled,
            filter: features.contains(Feature::SAMPLED_IMAGE_FILTER_LINEAR) && !plain,
            storage: features.contains(Feature::STORAGE_IMAGE) && !format.is_depth(),
            sample_counts: properties.map_or(1, |found| if single { 1 } else { found.sample_counts.as_raw() }),
        }
    };
    let shown = format.candidates().iter().filter(|&&candidate| Some(candidate) != hide.without_format);
    shown.map(query).find(|support| support.target || !format.is_depth()).unwrap_or_default()
}
