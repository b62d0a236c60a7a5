//! Chooses a swapchain's format, colour space, size and present mode from what its surface offers.

use ash::vk;

use super::color_space::ColorSpace;
use crate::error::{Error, Result};
use crate::geometry::Extent;
use crate::gpu::device::logical::Device;
use crate::gpu::device::surface::Surface;
use crate::gpu::format::Format;

/// One on the screen, one waiting for it, and one being drawn.
const WANTED_IMAGES: u32 = 3;

/// When a finished frame reaches the screen. A mode that the window lacks falls back to the one above it here.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PresentMode {
    /// At the next refresh, in order. The program runs at the display's rate. Every window has it.
    #[default]
    Fifo,
    /// At the next refresh, replacing any frame that was waiting.
    Mailbox,
    /// At once. It may tear.
    Immediate,
}

impl PresentMode {
    /// Each falls back to the one before it.
    const ALL: [Self; 3] = [Self::Fifo, Self::Mailbox, Self::Immediate];

    fn raw(self) -> vk::PresentModeKHR {
        match self {
            Self::Fifo => vk::PresentModeKHR::FIFO,
            Self::Mailbox => vk::PresentModeKHR::MAILBOX,
            Self::Immediate => vk::PresentModeKHR::IMMEDIATE,
        }
    }
}

/// A swapchain that a surface can have.
pub(super) struct SwapchainConfig {
    pub extent: Extent,
    pub format: Format,
    pub color_space: ColorSpace,
    /// Every colour space that the surface has, in the order of the enum.
    pub color_spaces: Vec<ColorSpace>,
    pub mode: PresentMode,
    /// Every mode that the surface has, in the order of the enum.
    pub modes: Vec<PresentMode>,
    raw_format: vk::Format,
    capabilities: vk::SurfaceCapabilitiesKHR,
}

impl SwapchainConfig {
    /// The nearest to what is wanted, or `None` while the window has no pixels. The device must be able to present to
    /// the surface.
    pub fn choose(
        device: &Device,
        surface: &Surface,
        extent: Extent,
        mode: PresentMode,
        color_space: ColorSpace,
    ) -> Result<Option<Self>> {
        let physical = device.adapter().raw;
        let functions = &surface.functions;
        // SAFETY: the surface is of the device's instance, and the device can present to it.
        let (capabilities, formats, raw_modes) =
            device.call("vkGetPhysicalDeviceSurfaceCapabilitiesKHR", |_| unsafe {
                Ok((
                    functions.get_physical_device_surface_capabilities(physical, surface.raw)?,
                    functions.get_physical_device_surface_formats(physical, surface.raw)?,
                    functions.get_physical_device_surface_present_modes(physical, surface.raw)?,
                ))
            })?;

        // X11 and Windows allow only the window's own size; Wayland lets the swapchain choose it.
        let vk::SurfaceCapabilitiesKHR { min_image_extent: least, max_image_extent: most, .. } = capabilities;
        let width = extent.width.max(least.width).min(most.width);
        let height = extent.height.max(least.height).min(most.height);
        let extent = Extent::new(width, height);
        if extent.is_empty() {
            return Ok(None);
        }
        let limit = device.limits().image_size;
        if width.max(height) > limit {
            return Err(Error::Limit(format!("the window is {extent}; the device allows {limit} pixels on a side")));
        }

        let raw_format = |format: Format| device.adapter().support(format).raw;
        let offered = ColorSpace::offered(|space, format| {
            formats.contains(&vk::SurfaceFormatKHR { format: raw_format(format), color_space: space.raw() })
        });
        let Some((color_space, format)) = color_space.nearest(&offered) else {
            return Err(Error::Unsupported(format!("the window has none of {:?}", ColorSpace::Srgb.formats())));
        };
        let color_spaces = offered.into_iter().map(|(space, _)| space).collect();

        let is_offered = |mode: &PresentMode| *mode == PresentMode::Fifo || raw_modes.contains(&mode.raw());
        let modes: Vec<PresentMode> = PresentMode::ALL.into_iter().filter(is_offered).collect();
        let mode = PresentMode::ALL[..=mode as usize].iter().copied().rfind(is_offered).unwrap_or_default();
        Ok(Some(Self {
            extent,
            format,
            color_space,
            color_spaces,
            mode,
            modes,
            raw_format: raw_format(format),
            capabilities,
        }))
    }

    /// All but the surface and the old swapchain.
    pub fn create_info(&self) -> vk::SwapchainCreateInfoKHR<'static> {
        let offer = &self.capabilities;
        let most_images = if offer.max_image_count == 0 { u32::MAX } else { offer.max_image_count };
        // The lowest bit is OPAQUE where that is offered. The pictures are opaque, so any other does as well.
        let lowest_alpha_bit = 1 << offer.supported_composite_alpha.as_raw().trailing_zeros();
        let upright = vk::SurfaceTransformFlagsKHR::IDENTITY;
        let transform = if offer.supported_transforms.contains(upright) { upright } else { offer.current_transform };
        vk::SwapchainCreateInfoKHR::default()
            .min_image_count(offer.min_image_count.max(WANTED_IMAGES).min(most_images))
            .image_format(self.raw_format)
            .image_color_space(self.color_space.raw())
            .image_extent(vk::Extent2D { width: self.extent.width, height: self.extent.height })
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::COLOR_ATTACHMENT)
            .pre_transform(transform)
            .composite_alpha(vk::CompositeAlphaFlagsKHR::from_raw(lowest_alpha_bit))
            .present_mode(self.mode.raw())
            .clipped(true)
    }
}
