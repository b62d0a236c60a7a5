//! Checks the description of an image against the device.

use ash::vk;

use super::image_desc::{CUBE_FACES, ImageDesc, ImageKind, ImageUsage};
use crate::error::{Error, Result, ensure, misuse};
use crate::gpu::device::limits::Limits;
use crate::gpu::device::logical::Device;

impl ImageDesc<'_> {
    /// Checks that the device can make such an image, and returns the usage that it will have.
    pub(super) fn check(&self, device: &Device) -> Result<ImageUsage> {
        self.check_size(device.limits())?;
        self.check_kind()?;
        if let Some(problem) = self.clear.and_then(|clear| clear.mismatch(self.format)) {
            return Err(misuse!(ClearType, "image '{}': {problem}", self.label));
        }
        self.check_support(device)
    }

    fn check_size(&self, limits: &Limits) -> Result<()> {
        let Self { label, extent, layers, levels, samples, .. } = *self;
        ensure!(!extent.is_empty() && layers > 0, Empty, "image '{label}' is {extent} by {layers}; no side may be 0");
        let side = extent.width.max(extent.height);
        let bytes = self.level_bytes(0).saturating_mul(samples.into());
        let array_layers = self.subresources().layers;
        if side > limits.image_size || array_layers > limits.image_layers || bytes > limits.allocation_bytes {
            return Err(Error::Limit(format!(
                "image '{label}' is {extent} with {layers} layer(s), {bytes} bytes in all, but the device allows {} \
                 pixels a side, {} layers and {} bytes; make it smaller",
                limits.image_size, limits.image_layers, limits.allocation_bytes
            )));
        }
        let most = if samples == 1 { self.mipmapped().levels } else { 1 };
        ensure!((1..=most).contains(&levels), Value, "image '{label}' has {levels} mip levels; give it 1 to {most}");
        Ok(())
    }

    fn check_kind(&self) -> Result<()> {
        let Self { label, extent, format, layers, samples, kind, .. } = *self;
        ensure!(
            samples == 1 || kind == ImageKind::D2,
            SampleMismatch,
            "image '{label}' is {kind:?} with {samples} samples; only ImageKind::D2 can have more than one"
        );
        ensure!(
            !format.is_depth() || matches!(kind, ImageKind::D2 | ImageKind::Cube),
            FormatMismatch,
            "image '{label}' is {kind:?}, which cannot hold depth; use layers of ImageKind::D2"
        );
        ensure!(
            kind != ImageKind::D1 || extent.height == 1,
            SizeMismatch,
            "image '{label}' is {extent}, but a 1D image has a height of 1"
        );
        ensure!(
            kind != ImageKind::Cube || (extent.width == extent.height && layers.is_multiple_of(CUBE_FACES)),
            SizeMismatch,
            "image '{label}' is {extent} with {layers} layer(s), but a cube map is square, with 6 layers for each cube"
        );
        Ok(())
    }

    fn check_support(&self, device: &Device) -> Result<ImageUsage> {
        let Self { label, extent, format, layers, levels, samples, kind, .. } = *self;
        let unsupported = |problem: String| Error::Unsupported(format!("image '{label}': {problem}"));
        let support = device.adapter().support(format);
        if samples != 1 && !support.has_samples(samples) {
            let counts: Vec<u32> = support.samples().collect();
            let problem = format!("the device has no {format:?} with {samples} samples; use one of {counts:?}");
            return Err(unsupported(problem));
        }

        let possible = self.possible_usage(device);
        if possible.is_empty() {
            let such = if support.sampled || support.storage { format!("{kind:?} images") } else { "images".into() };
            return Err(unsupported(format!("the device has no {such} of {format:?}; use another format")));
        }
        let usage = self.usage.unwrap_or(if format.for_storage() == format {
            possible
        } else {
            possible - ImageUsage::STORAGE
        });
        let is_offered = !usage.is_empty() && possible.contains(usage);
        let Some(most) = is_offered.then(|| self.query(device, usage)).flatten() else {
            let problem = format!("the device offers {possible:?} for such a {format:?} image, not {usage:?}");
            return Err(unsupported(format!("{problem}; use another format")));
        };

        let vk::Extent3D { width, height, depth } = most.max_extent;
        let most_layers = if kind == ImageKind::D3 { depth } else { most.max_array_layers };
        if extent.width > width || extent.height > height || layers > most_layers || levels > most.max_mip_levels {
            return Err(Error::Limit(format!(
                "image '{label}' is {extent} with {layers} layer(s) and {levels} level(s), but a {kind:?} image of \
                 {format:?} can be {width}x{height} with {most_layers} and {}; make it smaller",
                most.max_mip_levels
            )));
        }
        Ok(usage)
    }

    /// The uses that the device allows for an image like this one.
    pub(super) fn possible_usage(&self, device: &Device) -> ImageUsage {
        let support = device.adapter().support(self.format);
        let mut of_format = ImageUsage::empty();
        of_format.set(ImageUsage::TARGET, support.target && self.kind != ImageKind::D1);
        of_format.set(ImageUsage::SAMPLED, support.sampled);
        of_format
            .set(ImageUsage::STORAGE, device.adapter().support(self.format.for_storage()).storage && self.samples == 1);
        of_format.iter().filter(|&usage| self.query(device, usage).is_some()).collect()
    }

    /// The device's limits for such an image, if it has any with this usage and so many samples.
    fn query(&self, device: &Device, usage: ImageUsage) -> Option<vk::ImageFormatProperties> {
        let info = self.create_info(device, usage);
        // SAFETY: the adapter is the instance's. A combination that it lacks is an error, not undefined behaviour.
        let properties = unsafe {
            device.instance().raw.get_physical_device_image_format_properties(
                device.adapter().raw,
                info.format,
                info.image_type,
                info.tiling,
                info.usage,
                info.flags,
            )
        };
        properties.ok().filter(|properties| properties.sample_counts.contains(info.samples))
    }
}
