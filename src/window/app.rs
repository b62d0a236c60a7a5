//! What a program in a window asks for, sees and implements.

use std::sync::Arc;

use winit::event::WindowEvent;
use winit::window::Window;

use super::extra::{ExtraWindow, WindowKey};
use super::input::Input;
use crate::gpu::{
    ColorSpace, Device, DeviceDesc, Frame, FrameTiming, Image, Overlay, PresentMode, QueueDesc, Swapchain,
};
use crate::{Extent, Result};

/// How to open a window.
#[derive(Clone)]
pub struct WindowDesc<'a> {
    /// The title.
    pub title: &'a str,
    /// The first size, in physical pixels.
    pub extent: Extent,
    /// Whether it starts in full screen. `extent` is then its size on leaving that.
    pub fullscreen: bool,
    /// Whether Escape closes it. A game that keeps the key for a menu ends with [`WindowControl::close`].
    ///
    /// [`WindowControl::close`]: super::WindowControl::close
    pub escape_closes: bool,
    /// The first present mode.
    pub present_mode: PresentMode,
    /// Whether the program needs [`Input::dropped_file`]. winit has no drops on Wayland, so this prefers XWayland.
    pub file_drops: bool,
    /// The device. Its `window` is filled in.
    pub device: DeviceDesc<'a>,
    /// The queue.
    pub queue: QueueDesc,
}

impl<'a> WindowDesc<'a> {
    /// A window of 1280 by 720 pixels on the best device, paced by the display, that Escape closes.
    pub fn new(title: &'a str) -> Self {
        Self {
            title,
            extent: Extent::new(1280, 720),
            fullscreen: false,
            escape_closes: true,
            present_mode: PresentMode::Fifo,
            file_drops: false,
            device: DeviceDesc::default(),
            queue: QueueDesc::default(),
        }
    }
}

/// The window, as an [`App`] sees it.
#[non_exhaustive]
pub struct Host {
    /// The winit window.
    pub window: Arc<Window>,
    /// The device.
    pub device: Device,
    /// The window's size in physical pixels. While it is minimised, it is the last size that it had. In `setup`,
    /// which runs before the window appears, set it to choose the first size.
    pub extent: Extent,
    /// The input since the frame before.
    pub input: Input,
    /// The frames that the GPU has finished since then, if [`QueueDesc::timing`] is on.
    pub timings: Vec<FrameTiming>,
    /// Set it to change the present mode.
    pub present_mode: PresentMode,
    /// The present modes that the window has. Any other falls back to one of these.
    pub present_modes: Vec<PresentMode>,
    /// Set it to ask for HDR.
    pub color_space: ColorSpace,
    /// The colour spaces that the window has. Any other falls back to one of these.
    pub color_spaces: Vec<ColorSpace>,
    /// Set it to change how bright a picture's white is in HDR.
    pub white_nits: f32,
    /// Set it to blend an image, such as a GUI, over the picture at the window's own resolution.
    pub overlay: Option<Overlay>,
    /// Set it to close the window after this frame. The close button sets it too, and by default Escape.
    pub exit: bool,
    /// From the oldest.
    pub(super) extra_windows: Vec<ExtraWindow>,
    windows_opened: u64,
}

impl Host {
    pub(super) fn new(window: Arc<Window>, device: Device, extent: Extent, present_mode: PresentMode) -> Self {
        let mut input = Input::default();
        input.scale = window.scale_factor() as f32;
        Self {
            window,
            device,
            extent,
            input,
            timings: Vec::new(),
            present_mode,
            present_modes: vec![PresentMode::Fifo],
            color_space: ColorSpace::Srgb,
            color_spaces: vec![ColorSpace::Srgb],
            white_nits: Swapchain::REFERENCE_WHITE_NITS,
            overlay: None,
            exit: false,
            extra_windows: Vec::new(),
            windows_opened: 0,
        }
    }

    /// Opens another window, of this size in physical pixels, after this frame.
    pub fn open_window(&mut self, title: &str, extent: Extent) -> WindowKey {
        self.windows_opened += 1;
        let key = WindowKey(self.windows_opened);
        self.extra_windows.push(ExtraWindow {
            window: None,
            extent: Extent::new(extent.width.max(1), extent.height.max(1)),
            input: Input::default(),
            picture: None,
            overlay: None,
            close: false,
            key,
            title: title.into(),
        });
        key
    }

    /// A window that [`open_window`](Self::open_window) opened, until it has been closed.
    pub fn extra_window(&mut self, key: WindowKey) -> Option<&mut ExtraWindow> {
        self.extra_windows.iter_mut().find(|window| window.key == key)
    }
}

/// A program in a window. See [`run_app`](super::run_app).
pub trait App {
    /// Records one frame, and returns the picture to show.
    fn frame(&mut self, frame: &mut Frame<'_>, host: &mut Host) -> Result<Image>;

    /// Sees each of the main window's events first. Returning `true` takes it, so that it does not become [`Input`].
    fn event(&mut self, _event: &WindowEvent, _host: &mut Host) -> bool {
        false
    }

    /// Like [`event`](Self::event), for a window that [`Host::open_window`] opened.
    fn extra_window_event(&mut self, _window: WindowKey, _event: &WindowEvent, _host: &mut Host) -> bool {
        false
    }
}
