//! A window's images: making them, making them again, and taking and returning one.

use std::sync::Arc;

use ash::{khr, vk};

use crate::error::{Error, Result};
use crate::geometry::{Extent, Rect};
use crate::gpu::device::instance::lists;
use crate::gpu::device::logical::Device;
use crate::gpu::device::surface::{NativeWindow, Surface};
use crate::gpu::device::timeline::WindowSync;
use crate::gpu::format::Format;
use crate::gpu::pipeline::graphics::{GraphicsPipeline, GraphicsPipelineDesc};
use crate::gpu::pipeline::raster_state::{Blend, Output};
use crate::gpu::pipeline::shader::{Shader, built_in};
use crate::gpu::resource::image::{Image, ImageDesc, ImageUsage};

/// Formats that show stored values as they are come first.
const WINDOW_FORMATS: [Format; 5] =
    [Format::Bgra8, Format::Rgba8, Format::Bgra8Srgb, Format::Rgba8Srgb, Format::Rgb10A2];
/// One more than the most frames in flight, so that an acquire never has to wait for its semaphore.
const ACQUIRE_SEMAPHORES: usize = 4;
/// A hidden window may never be given an image. The frame is then not shown, and the program carries on.
const ACQUIRE_TIMEOUT_NS: u64 = 250_000_000;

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

struct Semaphore(Device, vk::Semaphore);

impl Semaphore {
    fn new(device: &Device) -> Result<Self> {
        // SAFETY: the description is valid on every device.
        let create = |raw: &ash::Device| unsafe { raw.create_semaphore(&Default::default(), None) };
        Ok(Self(device.clone(), device.call("vkCreateSemaphore", create)?))
    }
}

impl Drop for Semaphore {
    fn drop(&mut self) {
        // SAFETY: a chain waits for the queue before its semaphores are dropped.
        unsafe { self.0.raw().destroy_semaphore(self.1, None) };
    }
}

/// One `VkSwapchainKHR`.
struct Chain {
    device: Device,
    calls: khr::swapchain::Device,
    raw: vk::SwapchainKHR,
    /// One for each image: signalled by the submit that draws it, and waited for by its present. Only acquiring that
    /// image again shows that the present has finished waiting, so these cannot go by frame in flight.
    drawn: Vec<Semaphore>,
    /// Signalled by an acquire, and waited for by the submit that draws the image.
    acquired: Vec<Semaphore>,
    _surface: Arc<Surface>,
}

impl Drop for Chain {
    fn drop(&mut self) {
        // No fence covers a present, so an idle queue is the only sign that the semaphores are free.
        self.device.drain();
        // SAFETY: nothing uses the images any more. A null handle is ignored.
        unsafe { self.calls.destroy_swapchain(self.raw, None) };
    }
}

/// An image that has been acquired and not yet presented.
pub(in crate::gpu) struct Acquired {
    pub image: Image,
    pub sync: WindowSync,
    index: u32,
}

/// A window's swapchain. [`Frame::present`](crate::gpu::Frame::present) draws to it, and makes it again whenever the window
/// changes size, is restored, moves to another display or loses its surface.
pub struct Swapchain {
    pub(in crate::gpu) device: Device,
    pub(in crate::gpu) pipeline: GraphicsPipeline,
    pub(in crate::gpu) overlay_pipeline: GraphicsPipeline,
    /// Declared before the chain, so that their views go first.
    images: Vec<Image>,
    chain: Option<Chain>,
    surface: Arc<Surface>,
    /// For each acquire semaphore, the timeline value after which it is free.
    free_after: [u64; ACQUIRE_SEMAPHORES],
    turn: usize,
    wanted: (Extent, PresentMode),
    mode: PresentMode,
    modes: Vec<PresentMode>,
    stale: bool,
    surface_lost: bool,
}

impl Swapchain {
    /// A swapchain for `window`, whose size in physical pixels is `extent`.
    pub fn new(device: &Device, window: Arc<dyn NativeWindow>, extent: Extent) -> Result<Self> {
        let (surface, adapter) = (Surface::new(&device.0.instance, window)?, device.adapter());
        if !lists(&adapter.extensions, khr::swapchain::NAME) || !surface.supports(adapter.raw, adapter.queue_family) {
            return Err(Error::Window(format!(
                "{} cannot present to this window; set DeviceDesc::window",
                adapter.name
            )));
        }
        let (vertex, fragment) = (Shader::fullscreen()?, built_in!("present.frag")?);
        let copy = GraphicsPipelineDesc::new("present", &vertex, &fragment);
        let overlay = GraphicsPipelineDesc { constants: &[1], outputs: &[Output::blended(Blend::OVER)], ..copy };
        Ok(Self {
            device: device.clone(),
            pipeline: GraphicsPipeline::new(device, &copy)?,
            overlay_pipeline: GraphicsPipeline::new(device, &overlay)?,
            images: Vec::new(),
            chain: None,
            surface: Arc::new(surface),
            free_after: [0; ACQUIRE_SEMAPHORES],
            turn: 0,
            wanted: (extent, PresentMode::Fifo),
            mode: PresentMode::Fifo,
            modes: vec![PresentMode::Fifo],
            stale: true,
            surface_lost: false,
        })
    }

    /// Tells it the window's new size in physical pixels. With no pixels, frames are run and not shown.
    pub fn resize(&mut self, extent: Extent) {
        self.stale |= std::mem::replace(&mut self.wanted.0, extent) != extent;
    }

    /// Asks for a present mode, from the next frame.
    pub fn set_present_mode(&mut self, mode: PresentMode) {
        self.stale |= std::mem::replace(&mut self.wanted.1, mode) != mode;
    }

    /// The present mode in use.
    pub fn present_mode(&self) -> PresentMode {
        self.mode
    }

    /// The present modes that the window has. Until a frame has been shown, only `Fifo` is known.
    pub fn present_modes(&self) -> &[PresentMode] {
        &self.modes
    }

    /// The format of the window's images, once a frame has been shown.
    pub fn format(&self) -> Option<Format> {
        self.images.first().map(Image::format)
    }

    /// Where a picture lands in a window: centred, and as large as fits with its shape kept.
    pub fn placement(picture: Extent, window: Extent) -> Rect {
        let scale = (window.as_vec2() / picture.as_vec2()).min_element();
        let size = (picture.as_vec2() * scale).round().as_uvec2();
        let (width, height) = (size.x.min(window.width), size.y.min(window.height));
        Rect::new(((window.width - width) / 2) as i32, ((window.height - height) / 2) as i32, width, height)
    }

    /// Takes the next image, or nothing if the window cannot show one now.
    pub(in crate::gpu) fn acquire(&mut self) -> Result<Option<Acquired>> {
        // The second try follows a chain that turned out to be out of date.
        for _ in 0..2 {
            match self.try_acquire() {
                Err(error) => self.recover(error)?,
                acquired => return acquired,
            }
        }
        if self.surface_lost { Err(Error::SurfaceLost) } else { Ok(None) }
    }

    fn try_acquire(&mut self) -> Result<Option<Acquired>> {
        if self.wanted.0.is_empty() {
            return Ok(None);
        }
        if self.stale {
            self.rebuild()?;
        }
        let Some(chain) = self.chain.as_ref().filter(|_| !self.stale) else { return Ok(None) };
        self.turn = (self.turn + 1) % ACQUIRE_SEMAPHORES;
        self.device.wait_for(self.free_after[self.turn])?;
        let acquired = chain.acquired[self.turn].1;
        // SAFETY: the chain is current, and the submit that last waited for the semaphore has finished.
        let result = self.device.call("vkAcquireNextImageKHR", |_| unsafe {
            chain.calls.acquire_next_image(chain.raw, ACQUIRE_TIMEOUT_NS, acquired, vk::Fence::null())
        });
        if let Err(Error::Vulkan { result: vk::Result::TIMEOUT | vk::Result::NOT_READY, .. }) = result {
            return Ok(None);
        }
        // A suboptimal image has been acquired all the same, so it is drawn and presented before the rebuild.
        let index;
        (index, self.stale) = result?;
        let sync = WindowSync { acquired, drawn: chain.drawn[index as usize].1 };
        Ok(Some(Acquired { image: self.images[index as usize].clone(), sync, index }))
    }

    /// Returns the image to the window. `drawn` is the timeline value of the submit that drew it, or its failure.
    pub(in crate::gpu) fn release(&mut self, acquired: Acquired, drawn: Result<u64>) -> Result<()> {
        let (Acquired { sync, index, .. }, Some(chain)) = (acquired, &self.chain) else { return Ok(()) };
        let result = drawn.inspect_err(|_| self.device.consume(sync.acquired)).and_then(|value| {
            self.free_after[self.turn] = value;
            let (waits, chains, indices) = ([sync.drawn], [chain.raw], [index]);
            let info =
                vk::PresentInfoKHR::default().wait_semaphores(&waits).swapchains(&chains).image_indices(&indices);
            // SAFETY: the queue is locked, and the submit that signals the semaphore leaves the image in PRESENT_SRC.
            let present = |queue: vk::Queue| unsafe { chain.calls.queue_present(queue, &info) };
            self.device.call("vkQueuePresentKHR", |_| self.device.with_queue(present))
        });
        // An image that was not presented comes back only with a new chain.
        self.stale |= !matches!(result, Ok(false));
        result.map(drop).or_else(|error| self.recover(error))
    }

    /// Notes an error that a rebuild cures, and passes on any other.
    fn recover(&mut self, error: Error) -> Result<()> {
        self.stale = true;
        match error {
            Error::Vulkan { result: vk::Result::ERROR_OUT_OF_DATE_KHR, .. } => {}
            Error::SurfaceLost => self.surface_lost = true,
            other => return Err(other),
        }
        Ok(())
    }

    fn rebuild(&mut self) -> Result<()> {
        if self.surface_lost {
            // A window takes one swapchain at a time, and a chain of another surface cannot be handed over.
            (self.images, self.chain) = (Vec::new(), None);
            self.surface = Arc::new(Surface::new(&self.device.0.instance, self.surface.window.clone())?);
            self.surface_lost = false;
        }
        let (device, surface, physical) = (&self.device.clone(), &*self.surface.clone(), self.device.adapter().raw);
        // SAFETY: the surface is of the device's instance, and `new` has checked that the device can present to it.
        let (offer, formats, modes) = device.call("vkGetPhysicalDeviceSurfaceCapabilitiesKHR", |_| unsafe {
            Ok((
                surface.calls.get_physical_device_surface_capabilities(physical, surface.raw)?,
                surface.calls.get_physical_device_surface_formats(physical, surface.raw)?,
                surface.calls.get_physical_device_surface_present_modes(physical, surface.raw)?,
            ))
        })?;
        // X11 and Windows allow only the window's own size; Wayland lets the swapchain choose it.
        let (least, most, wanted) = (offer.min_image_extent, offer.max_image_extent, self.wanted.0);
        let extent = Extent::new(
            wanted.width.max(least.width).min(most.width),
            wanted.height.max(least.height).min(most.height),
        );
        if extent.is_empty() {
            return Ok(());
        }
        let color_space = vk::ColorSpaceKHR::SRGB_NONLINEAR;
        let raw_format = |format: Format| device.adapter().support(format).raw;
        let offered =
            |&format: &Format| formats.contains(&vk::SurfaceFormatKHR { format: raw_format(format), color_space });
        let format = WINDOW_FORMATS.into_iter().find(offered);
        let format = format.ok_or_else(|| Error::Unsupported(format!("the window has none of {WINDOW_FORMATS:?}")))?;
        let faster = [
            (PresentMode::Immediate, vk::PresentModeKHR::IMMEDIATE),
            (PresentMode::Mailbox, vk::PresentModeKHR::MAILBOX),
        ];
        let mut faster = faster.into_iter().filter(|(_, raw)| modes.contains(raw));
        self.modes.splice(1.., faster.clone().rev().map(|(ours, _)| ours));
        let mode = faster.find(|&(ours, _)| ours as u8 <= self.wanted.1 as u8);
        let (mode, raw_mode) = mode.unwrap_or((PresentMode::Fifo, vk::PresentModeKHR::FIFO));
        let most_images = if offer.max_image_count == 0 { u32::MAX } else { offer.max_image_count };
        // The lowest bit is OPAQUE where that is offered. The pictures are opaque, so any other does as well.
        let alpha =
            vk::CompositeAlphaFlagsKHR::from_raw(1 << offer.supported_composite_alpha.as_raw().trailing_zeros());
        let upright = offer.supported_transforms.contains(vk::SurfaceTransformFlagsKHR::IDENTITY);

        // The old chain is retired even if making the new one fails.
        self.images.clear();
        let old = self.chain.take();
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(surface.raw)
            .min_image_count(offer.min_image_count.max(3).min(most_images))
            .image_format(raw_format(format))
            .image_color_space(color_space)
            .image_extent(vk::Extent2D { width: extent.width, height: extent.height })
            .image_array_layers(1)
            .image_usage(vk::ImageUsageFlags::COLOR_ATTACHMENT)
            .pre_transform(if upright { vk::SurfaceTransformFlagsKHR::IDENTITY } else { offer.current_transform })
            .composite_alpha(alpha)
            .present_mode(raw_mode)
            .clipped(true)
            .old_swapchain(old.as_ref().map_or(vk::SwapchainKHR::null(), |old| old.raw));
        let calls = khr::swapchain::Device::new(&device.0.instance.raw, device.raw());
        // SAFETY: every choice is one that the surface offered.
        let raw = device.call("vkCreateSwapchainKHR", |_| unsafe { calls.create_swapchain(&info, None) })?;
        let (drawn, acquired, _surface) = (Vec::new(), Vec::new(), self.surface.clone());
        let mut chain = Chain { device: device.clone(), calls, raw, drawn, acquired, _surface };
        // SAFETY: the swapchain is alive.
        let handles = device.call("vkGetSwapchainImagesKHR", |_| unsafe { chain.calls.get_swapchain_images(raw) })?;
        chain.drawn = handles.iter().map(|_| Semaphore::new(device)).collect::<Result<_>>()?;
        chain.acquired = (0..ACQUIRE_SEMAPHORES).map(|_| Semaphore::new(device)).collect::<Result<_>>()?;
        let desc = ImageDesc { usage: Some(ImageUsage::TARGET), ..ImageDesc::new("window", extent, format) };
        // SAFETY: the images are as described, only `present` uses them, and the chain waits for the GPU when dropped.
        self.images = handles.into_iter().map(|handle| unsafe { Image::borrowed(device, &desc, handle) }).collect();
        (self.chain, self.mode, self.stale) = (Some(chain), mode, false);
        Ok(())
    }
}
