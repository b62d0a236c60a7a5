//! A window's swapchain over time: when it is made again, and which errors that mends.

use std::sync::Arc;

use ash::{khr, vk};

use super::color_space::ColorSpace;
use super::config::{PresentMode, SwapchainConfig};
use super::raw_swapchain::{AcquiredImage, RawSwapchain};
use crate::error::{Error, Result, ensure};
use crate::geometry::{Extent, Rect};
use crate::gpu::device::instance::has_extension;
use crate::gpu::device::logical::Device;
use crate::gpu::device::surface::{NativeWindow, Surface};
use crate::gpu::format::Format;

/// A window's swapchain. [`Frame::present`](crate::gpu::Frame::present) draws to it, and makes it again
/// whenever the window changes size, is restored, moves to another display or loses its surface.
pub struct Swapchain {
    device: Device,
    surface: Arc<Surface>,
    /// `None` until the first frame is shown, and after a rebuild that failed.
    current: Option<RawSwapchain>,
    wanted_extent: Extent,
    wanted_mode: PresentMode,
    mode: PresentMode,
    modes: Vec<PresentMode>,
    wanted_color_space: ColorSpace,
    color_space: ColorSpace,
    color_spaces: Vec<ColorSpace>,
    white_nits: f32,
    needs_rebuild: bool,
    surface_lost: bool,
}

impl Swapchain {
    /// How bright white is in an HDR window unless it is set: the reference white of ITU-R BT.2408.
    pub const REFERENCE_WHITE_NITS: f32 = 203.0;

    /// A swapchain for `window`, whose size in physical pixels is `extent`.
    pub fn new(device: &Device, window: Arc<dyn NativeWindow>, extent: Extent) -> Result<Self> {
        let surface = Surface::new(device.instance(), window)?;
        let adapter = device.adapter();
        let has_swapchain = has_extension(&adapter.extensions, khr::swapchain::NAME);
        if !has_swapchain || !surface.supports(adapter.raw, adapter.queue_family) {
            let name = &adapter.name;
            return Err(Error::Window(format!("{name} cannot present to this window; set DeviceDesc::window")));
        }
        Ok(Self {
            device: device.clone(),
            surface: Arc::new(surface),
            current: None,
            wanted_extent: extent,
            wanted_mode: PresentMode::Fifo,
            mode: PresentMode::Fifo,
            modes: vec![PresentMode::Fifo],
            wanted_color_space: ColorSpace::Srgb,
            color_space: ColorSpace::Srgb,
            color_spaces: vec![ColorSpace::Srgb],
            white_nits: Self::REFERENCE_WHITE_NITS,
            needs_rebuild: true,
            surface_lost: false,
        })
    }

    /// Tells it the window's new size in physical pixels. With no pixels, frames are run and not shown.
    pub fn resize(&mut self, extent: Extent) {
        self.needs_rebuild |= extent != self.wanted_extent;
        self.wanted_extent = extent;
    }

    /// Asks for a present mode, from the next frame.
    pub fn set_present_mode(&mut self, mode: PresentMode) {
        self.needs_rebuild |= mode != self.wanted_mode;
        self.wanted_mode = mode;
    }

    /// The present mode in use.
    pub fn present_mode(&self) -> PresentMode {
        self.mode
    }

    /// The present modes that the window has. Until a frame has been shown, only `Fifo` is known.
    pub fn present_modes(&self) -> &[PresentMode] {
        &self.modes
    }

    /// Asks for a colour space, from the next frame. In an HDR one, a picture's light above white is shown brighter.
    pub fn set_color_space(&mut self, color_space: ColorSpace) {
        self.needs_rebuild |= color_space != self.wanted_color_space;
        self.wanted_color_space = color_space;
    }

    /// The colour space in use.
    pub fn color_space(&self) -> ColorSpace {
        self.color_space
    }

    /// The colour spaces that the window has. Until a frame has been shown, only `Srgb` is known.
    pub fn color_spaces(&self) -> &[ColorSpace] {
        &self.color_spaces
    }

    /// Sets how bright a picture's white is in an HDR colour space, above 0 and up to 10,000 nits.
    pub fn set_white_nits(&mut self, nits: f32) -> Result<()> {
        ensure!(
            nits > 0.0 && nits <= 10_000.0,
            Value,
            "white cannot be {nits} nits; it must be above 0, and at most 10,000"
        );
        self.white_nits = nits;
        Ok(())
    }

    /// How bright a picture's white is in an HDR colour space.
    pub fn white_nits(&self) -> f32 {
        self.white_nits
    }

    /// The format of the window's images, once a frame has been shown.
    pub fn format(&self) -> Option<Format> {
        self.current.as_ref()?.format()
    }

    /// Where a picture lands in a window: centred, and as large as fits with its shape kept.
    pub fn placement(picture: Extent, window: Extent) -> Rect {
        let scale = (window.as_vec2() / picture.as_vec2()).min_element();
        let size = (picture.as_vec2() * scale).round().as_uvec2();
        let width = size.x.min(window.width);
        let height = size.y.min(window.height);
        Rect::new(((window.width - width) / 2) as i32, ((window.height - height) / 2) as i32, width, height)
    }

    pub(super) fn device(&self) -> &Device {
        &self.device
    }

    /// Takes the next image, or nothing if the window cannot show one now. The result must go to `release`.
    pub(super) fn acquire(&mut self) -> Result<Option<AcquiredImage>> {
        // The second try follows a swapchain that turned out to be out of date.
        for _ in 0..2 {
            match self.try_acquire() {
                Err(error) => self.recover(error)?,
                acquired => return acquired,
            }
        }
        if self.surface_lost { Err(Error::SurfaceLost) } else { Ok(None) }
    }

    /// Returns the image to the window.
    ///
    /// # Safety
    /// `submission` must be the timeline value of a submission that has the image's semaphores and leaves it in
    /// `PRESENT_SRC_KHR`, or else the error that kept there from being one.
    pub(super) unsafe fn release(&mut self, acquired: AcquiredImage, submission: Result<u64>) -> Result<()> {
        let Some(current) = &mut self.current else { return Ok(()) };
        let result = match submission {
            // SAFETY: by the caller's promise.
            Ok(value) => unsafe { current.present(acquired, value) },
            Err(error) => {
                // SAFETY: by the caller's promise.
                unsafe { current.abandon(acquired) };
                Err(error)
            }
        };
        self.needs_rebuild |= current.is_suboptimal();
        result.or_else(|error| self.recover(error))
    }

    fn try_acquire(&mut self) -> Result<Option<AcquiredImage>> {
        if self.wanted_extent.is_empty() {
            return Ok(None);
        }
        if self.needs_rebuild {
            self.rebuild()?;
        }
        match &mut self.current {
            Some(current) if !self.needs_rebuild => current.acquire(),
            _ => Ok(None),
        }
    }

    /// Asks for a rebuild, since an image that was not presented comes back only with a new swapchain. An error that
    /// the rebuild will not mend is passed on.
    fn recover(&mut self, error: Error) -> Result<()> {
        self.needs_rebuild = true;
        match error {
            Error::Vulkan { result: vk::Result::ERROR_OUT_OF_DATE_KHR, .. } => {}
            Error::SurfaceLost => self.surface_lost = true,
            other => return Err(other),
        }
        Ok(())
    }

    /// While the surface has no pixels, the need stays.
    fn rebuild(&mut self) -> Result<()> {
        if self.surface_lost {
            // A window takes one swapchain at a time, and one of another surface cannot be handed over.
            self.current = None;
            self.surface = Arc::new(Surface::new(self.device.instance(), self.surface.window.clone())?);
            self.surface_lost = false;
        }
        let config = SwapchainConfig::choose(
            &self.device,
            &self.surface,
            self.wanted_extent,
            self.wanted_mode,
            self.wanted_color_space,
        )?;
        let Some(config) = config else { return Ok(()) };
        self.current = Some(RawSwapchain::new(&self.device, &self.surface, &config, self.current.take())?);
        self.mode = config.mode;
        self.modes = config.modes;
        self.color_space = config.color_space;
        self.color_spaces = config.color_spaces;
        self.needs_rebuild = false;
        Ok(())
    }
}
