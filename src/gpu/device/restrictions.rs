//! Makes a forgiving device act as a strict one, so that tests reach the fallbacks.

use ash::vk;

use super::kind::AdapterKind;

/// Things that a device pretends not to have. Tests set these to run the fallbacks that other devices need.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Restrictions {
    /// Offer only [`Limits::GUARANTEED`](crate::gpu::Limits::GUARANTEED), no blending or filtering of 32-bit floats,
    /// and hardly any [`Feature`](crate::gpu::Feature) that Vulkan 1.3 leaves optional. Subgroup operations stay.
    pub guaranteed_limits: bool,
    /// Hide this Vulkan format: one of the two depth-stencil formats, or a window's preferred one.
    pub without_format: Option<vk::Format>,
    /// Offer no multisampling of integer formats.
    pub without_integer_samples: bool,
    /// Keep only this many bits of each timestamp. Zero means no timestamps.
    pub timestamp_bits: Option<u32>,
    /// Claim to be this kind of device.
    pub kind: Option<AdapterKind>,
}
