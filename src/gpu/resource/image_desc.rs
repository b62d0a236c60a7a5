//! The description of an image, and its check against the device.

use ash::vk;

use super::sampler::Sampler;
use crate::error::{Error, Result, ensure, misuse};
use crate::geometry::Extent;
use crate::gpu::device::limits::Limits;
use crate::gpu::device::logical::Device;
use crate::gpu::format::{Clear, Format, FormatSupport};

bitflags::bitflags! {
    /// What an image may be used for. Every image can also be copied, cleared and read back.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct ImageUsage: u8 {
        /// Sampled by shaders.
        const SAMPLED = 1;
        /// An attachment of a pass.
        const TARGET = 2;
        /// Read and written by shaders as a storage image.
        const STORAGE = 4;
    }
}

impl ImageUsage {
    pub(super) fn raw(self, format: Format) -> vk::ImageUsageFlags {
        let mut raw = vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST;
        if self.contains(Self::SAMPLED) {
            raw |= vk::ImageUsageFlags::SAMPLED;
        }
        if self.contains(Self::TARGET) {
            raw |= format.attachment_usage();
        }
        if self.contains(Self::STORAGE) {
            raw |= vk::ImageUsageFlags::STORAGE;
        }
        raw
    }
}

/// How to make an [`Image`](crate::gpu::Image).
#[derive(Clone, Copy, Debug)]
pub struct ImageDesc<'a> {
    /// The name that debuggers, barriers and errors show.
    pub label: &'a str,
    /// The size of the first mip level.
    pub extent: Extent,
    /// The format.
    pub format: Format,
    /// The array layers. Only an image of one layer and one level can be a target.
    pub layers: u32,
    /// The mip levels.
    pub levels: u32,
    /// The samples in a pixel.
    pub samples: u32,
    /// What it is for. `None` is all that the device can do with the format; less may let a GPU compress it.
    pub usage: Option<ImageUsage>,
    /// How [`Image::sampled`](crate::gpu::Image::sampled) samples it. `None` is clamped, and linear if the format can
    /// be filtered.
    pub sampler: Option<Sampler>,
    /// What it holds until it is written. `None` is [`Format::default_clear`].
    pub clear: Option<Clear>,
    /// Whether its values are linear light rather than sRGB-encoded values. An sRGB format always is.
    pub linear_light: bool,
}

impl<'a> ImageDesc<'a> {
    /// A plain 2D image.
    pub const fn new(label: &'a str, extent: Extent, format: Format) -> Self {
        Self {
            label,
            extent,
            format,
            layers: 1,
            levels: 1,
            samples: 1,
            usage: None,
            sampler: None,
            clear: None,
            linear_light: false,
        }
    }

    /// The size of a mip level.
    pub(in crate::gpu) fn level_extent(&self, level: u32) -> Extent {
        Extent::new((self.extent.width >> level).max(1), (self.extent.height >> level).max(1))
    }

    /// The bytes of a mip level, tightly packed, in all its layers.
    pub(in crate::gpu) fn level_bytes(&self, level: u32) -> u64 {
        let bytes_in_all_layers = u64::from(self.format.bytes()) * u64::from(self.layers);
        self.level_extent(level).area().saturating_mul(bytes_in_all_layers)
    }

    /// Whether so many pixels of the first level, none of them counted twice, are the whole image.
    pub(in crate::gpu) fn is_filled_by(&self, pixels: u64) -> bool {
        self.levels == 1 && pixels == self.extent.area() * u64::from(self.layers)
    }

    /// The uses that the device allows for an image like this one.
    pub(super) fn possible_usage(&self, support: &FormatSupport) -> ImageUsage {
        let mut usage = ImageUsage::empty();
        usage.set(ImageUsage::TARGET, support.target && self.layers == 1 && self.levels == 1);
        usage.set(ImageUsage::SAMPLED, support.sampled && self.samples == 1);
        usage.set(ImageUsage::STORAGE, support.storage && self.samples == 1 && self.levels == 1);
        usage
    }

    pub(super) fn check(&self, device: &Device) -> Result<()> {
        self.check_size(device.limits())?;
        self.check_support(device.adapter().support(self.format))?;
        if let Some(problem) = self.clear.and_then(|clear| clear.mismatch(self.format)) {
            return Err(misuse!(ClearType, "image '{}': {problem}", self.label));
        }
        Ok(())
    }

    fn check_size(&self, limits: &Limits) -> Result<()> {
        let Self { label, extent, layers, levels, samples, .. } = *self;
        ensure!(!extent.is_empty() && layers > 0, Empty, "image '{label}' is {extent} by {layers}; no side may be 0");
        let side = extent.width.max(extent.height);
        let bytes = self.level_bytes(0).saturating_mul(samples.into());
        if side > limits.image_size || layers > limits.image_layers || bytes > limits.allocation_bytes {
            return Err(Error::Limit(format!(
                "image '{label}' is {extent} with {layers} layer(s), {bytes} bytes in all, but the device allows {} \
                 pixels a side, {} layers and {} bytes; make it smaller",
                limits.image_size, limits.image_layers, limits.allocation_bytes
            )));
        }
        let most = if samples == 1 { side.ilog2() + 1 } else { 1 };
        ensure!((1..=most).contains(&levels), Value, "image '{label}' has {levels} mip levels; give it 1 to {most}");
        Ok(())
    }

    fn check_support(&self, support: &FormatSupport) -> Result<()> {
        let Self { label, format, samples, .. } = *self;
        if !support.has_samples(samples) {
            let counts: Vec<u32> = support.samples().collect();
            let problem = format!("the device has no {format:?} with {samples} samples");
            return Err(Error::Unsupported(format!("image '{label}': {problem}; use one of {counts:?}")));
        }
        let possible = self.possible_usage(support);
        let wanted = self.usage.unwrap_or(possible);
        if wanted.is_empty() || !possible.contains(wanted) {
            let problem = format!("the device offers {possible:?} for such a {format:?} image, not {wanted:?}");
            return Err(Error::Unsupported(format!("image '{label}': {problem}; use another format")));
        }
        Ok(())
    }
}
