//! Asks a physical device what it can do with a format.

use ash::vk::{self, FormatFeatureFlags as Feature};

use super::restrictions::Restrictions;
use crate::gpu::format::{Format, FormatSupport, Numeric};

/// The support for the first of the format's Vulkan formats that will do. If none will, nothing is supported.
///
/// # Safety
/// `physical` must be of `instance`, and have the Vulkan version `api_version`.
pub(super) unsafe fn query_format_support(
    instance: &ash::Instance,
    physical: vk::PhysicalDevice,
    api_version: u32,
    format: Format,
    restrictions: &Restrictions,
) -> FormatSupport {
    if format.is_astc_hdr() && api_version < vk::API_VERSION_1_3 {
        return FormatSupport::default();
    }
    for &candidate in format.candidates() {
        if restrictions.without_format == Some(candidate) {
            continue;
        }
        // SAFETY: by the caller's promise.
        let mut support = unsafe { query_candidate(instance, physical, format, candidate) };
        if support.storage && api_version >= vk::API_VERSION_1_3 {
            // SAFETY: by the caller's promise, and the version is checked.
            let features = unsafe { query_features_2(instance, physical, candidate) };
            support.reads_without_format = features.contains(vk::FormatFeatureFlags2::STORAGE_READ_WITHOUT_FORMAT);
            support.writes_without_format = features.contains(vk::FormatFeatureFlags2::STORAGE_WRITE_WITHOUT_FORMAT);
        }
        // A depth format that cannot be drawn to is of no use.
        if support.target || !format.is_depth() {
            return restrict(support, format, restrictions);
        }
    }
    FormatSupport::default()
}

/// # Safety
/// `physical` must be of `instance`.
unsafe fn query_candidate(
    instance: &ash::Instance,
    physical: vk::PhysicalDevice,
    format: Format,
    raw: vk::Format,
) -> FormatSupport {
    // SAFETY: by the caller's promise.
    let features = unsafe { instance.get_physical_device_format_properties(physical, raw) }.optimal_tiling_features;

    // The limit `framebufferIntegerColorSampleCounts` is only a floor: the format's own answer may offer more.
    let usage = format.attachment_usage() | vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST;
    // SAFETY: by the caller's promise. A combination that the device lacks is an error, not undefined behaviour.
    let as_attachment = unsafe {
        instance.get_physical_device_image_format_properties(
            physical,
            raw,
            vk::ImageType::TYPE_2D,
            vk::ImageTiling::OPTIMAL,
            usage,
            vk::ImageCreateFlags::empty(),
        )
    };

    FormatSupport {
        raw,
        target: features.intersects(Feature::COLOR_ATTACHMENT | Feature::DEPTH_STENCIL_ATTACHMENT),
        blend: features.contains(Feature::COLOR_ATTACHMENT_BLEND),
        sampled: features.contains(Feature::SAMPLED_IMAGE),
        filter: features.contains(Feature::SAMPLED_IMAGE_FILTER_LINEAR),
        storage: features.contains(Feature::STORAGE_IMAGE) && !format.is_depth(),
        reads_without_format: false,
        writes_without_format: false,
        blit_from: features.contains(Feature::BLIT_SRC),
        blit_to: features.contains(Feature::BLIT_DST),
        sample_counts: as_attachment.map_or(1, |properties| properties.sample_counts.as_raw()),
    }
}

/// The features that did not fit in the first 32 bits.
///
/// # Safety
/// `physical` must be of `instance`, and have Vulkan 1.3.
unsafe fn query_features_2(
    instance: &ash::Instance,
    physical: vk::PhysicalDevice,
    raw: vk::Format,
) -> vk::FormatFeatureFlags2 {
    let mut wide = vk::FormatProperties3::default();
    let mut properties = vk::FormatProperties2::default().push_next(&mut wide);
    // SAFETY: by the caller's promise.
    unsafe { instance.get_physical_device_format_properties2(physical, raw, &mut properties) };
    wide.optimal_tiling_features
}

fn restrict(mut support: FormatSupport, format: Format, restrictions: &Restrictions) -> FormatSupport {
    let has_32_bit_colors = !format.is_depth() && !format.is_compressed() && format.bytes() == 4 * format.channels();
    if restrictions.guaranteed_limits && has_32_bit_colors {
        support.blend = false;
        support.filter = false;
    }
    if restrictions.without_integer_samples && format.numeric() != Numeric::Float {
        support.sample_counts = 1;
    }
    support
}
