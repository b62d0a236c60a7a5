//! What a program in a window asks for, sees and implements.

use std::sync::Arc;

use winit::event::WindowEvent;
use winit::window::Window;

use super::input::Input;
use crate::gpu::{Device, DeviceDesc, Frame, FrameTiming, Image, Overlay, PresentMode, QueueDesc};
use crate::{Extent, Result};

/// How to open a window.
#[derive(Clone)]
pub struct WindowDesc<'a> {
    /// The title.
    pub title: &'a str,
    /// The first size, in physical pixels.
    pub extent: Extent,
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
    /// A window of 1280 by 720 pixels on the best device, paced by the display.
    pub fn new(title: &'a str) -> Self {
        Self {
            title,
            extent: Extent::new(1280, 720),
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
    /// Set it to blend an image, such as a GUI, over the picture at the window's own resolution.
    pub overlay: Option<Overlay>,
    /// Set it to close the window after this frame. Escape and the close button close it too.
    pub exit: bool,
}

/// A program in a window. See [`run_app`](super::run_app).
pub trait App {
    /// Records one frame, and returns the picture to show.
    fn frame(&mut self, frame: &mut Frame<'_>, host: &mut Host) -> Result<Image>;

    /// Sees each event first. Returning `true` takes it, so that it does not become [`Input`].
    fn event(&mut self, _event: &WindowEvent, _host: &mut Host) -> bool {
        false
    }
}
