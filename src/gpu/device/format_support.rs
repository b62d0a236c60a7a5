//! Asks a physical device what it can do with a format.

use ash::vk::{self, FormatFeatureFlags as Feature};

use super::restrictions::Restrictions;
use crate::gpu::format::{Format, FormatSupport, Numeric};

/// The support for the first of the format's Vulkan formats that will do. If none will, nothing is supported.
///
/// # Safety
/// `physical` must be of `instance`.
pub(super) unsafe fn query_format_support(
    instance: &ash::Instance,
    physical: vk::PhysicalDevice,
    format: Format,
    restrictions: &Restrictions,
) -> FormatSupport {
    for &candidate in format.candidates() {
        if restrictions.without_format == Some(candidate) {
            continue;
        }
        // SAFETY: by the caller's promise.
        let support = unsafe { query_candidate(instance, physical, format, candidate) };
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
        sample_counts: as_attachment.map_or(1, |properties| properties.sample_counts.as_raw()),
    }
}

fn restrict(mut support: FormatSupport, format: Format, restrictions: &Restrictions) -> FormatSupport {
    let has_32_bit_colors = !format.is_depth() && format.bytes() == 4 * format.channels();
    if restrictions.guaranteed_limits && has_32_bit_colors {
        support.blend = false;
        support.filter = false;
    }
    if restrictions.without_integer_samples && format.numeric() != Numeric::Float {
        support.sample_counts = 1;
    }
    support
}
