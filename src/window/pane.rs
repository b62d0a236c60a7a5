//! One window on the screen, with its swapchain.

use std::sync::Arc;

use winit::dpi::PhysicalSize;
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

use super::control::{WindowControl, c_string};
use super::input::Input;
use crate::gpu::{Device, Image, Overlay, Presentation, Swapchain};
use crate::{Error, Extent, Result};

pub(super) struct Pane {
    pub window: Arc<Window>,
    /// Absent while the system has suspended the program, which may take its surface away.
    pub swapchain: Option<Swapchain>,
    pub occluded: bool,
    /// The size of the picture that was shown last.
    picture: Extent,
}

/// No window system takes a size of zero, and X11's coordinates have 16 bits.
pub(super) fn physical_size(extent: Extent) -> PhysicalSize<u32> {
    let side = |pixels: u32| pixels.clamp(1, i16::MAX as u32);
    PhysicalSize::new(side(extent.width), side(extent.height))
}

impl Pane {
    /// A window that is not visible yet, and has no swapchain.
    pub fn new(events: &ActiveEventLoop, title: &str, extent: Extent) -> Result<Self> {
        let attributes = Window::default_attributes().with_title(c_string(title)).with_visible(false);
        let window = events.create_window(attributes.with_inner_size(physical_size(extent)));
        let window = Arc::new(window.map_err(|error| Error::Window(format!("cannot open a window: {error}")))?);
        Ok(Self { window, swapchain: None, occluded: false, picture: extent })
    }

    /// Shows it. `extent` is the size that it has, or has been asked to take.
    pub fn show(&mut self, extent: Extent, control: &WindowControl) {
        self.picture = extent;
        self.obey(control);
        self.window.set_visible(true);
    }

    /// Does what the app has asked of the window.
    pub fn obey(&self, control: &WindowControl) {
        control.apply(&self.window, |point| {
            let shown = Swapchain::placement(self.picture, self.extent());
            shown.origin() + point * shown.extent().as_vec2() / self.picture.as_vec2()
        });
    }

    /// Gives it a swapchain, if it has none.
    pub fn resume(&mut self, device: &Device) -> Result<()> {
        if self.swapchain.is_none() {
            self.swapchain = Some(Swapchain::new(device, self.window.clone(), self.extent())?);
        }
        Ok(())
    }

    pub fn is_hidden(&self) -> bool {
        self.occluded || self.extent().is_empty()
    }

    /// Brings the swapchain, the app's `extent` and its `input` up to date with the window. Asking in every frame
    /// covers resizes and changes of scale alike, on every window system.
    pub fn begin_frame(&mut self, extent: &mut Extent, input: &mut Input) {
        let visible = Some(self.extent()).filter(|extent| !self.occluded && !extent.is_empty());
        // A window manager may not have acted on the size that was asked for until it has shown the window.
        *extent = visible.filter(|_| self.window.is_visible() != Some(false)).unwrap_or(*extent);
        if let Some(swapchain) = &mut self.swapchain {
            swapchain.resize(visible.unwrap_or_default());
        }
        input.window.observe(&self.window);
        input.scale = self.window.scale_factor() as f32;
        input.map_cursor(self.picture, Swapchain::placement(self.picture, *extent));
    }

    /// What to present in it. Call it just before presenting.
    pub fn presentation<'a>(
        &'a mut self,
        picture: &'a Image,
        overlay: Option<&'a Overlay>,
    ) -> Option<Presentation<'a>> {
        self.picture = picture.extent();
        if !self.is_hidden() {
            self.window.pre_present_notify();
        }
        Some(Presentation { swapchain: self.swapchain.as_mut()?, picture, overlay })
    }

    fn extent(&self) -> Extent {
        let PhysicalSize { width, height } = self.window.inner_size();
        Extent::new(width, height)
    }
}
