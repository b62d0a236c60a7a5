//! Drives an [`App`] from winit's events.

use std::sync::Arc;
use std::time::{Duration, Instant};

use winit::application::ApplicationHandler;
use winit::dpi::PhysicalSize;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::{Window, WindowId};

use super::app::{App, Host, WindowDesc};
use super::input::{Input, Key};
use crate::gpu::{Device, DeviceDesc, PresentMode, Queue, Swapchain};
use crate::{Error, Extent, Result};

/// Nothing paces a window that shows nothing, so its frames are spaced by this.
const HIDDEN_FRAME: Duration = Duration::from_millis(16);

/// Opens a window, calls `setup` once, and runs the app that it returns until the window is closed or a frame fails.
///
/// It must be called on the main thread, and only once in a process. With validation on, any message is an error.
/// For smoke tests, `ASHGLOW_FRAMES=N` in the environment closes the window after that many frames.
pub fn run_app<A: App>(desc: &WindowDesc<'_>, setup: impl FnOnce(&mut Host) -> Result<A>) -> Result<()> {
    let mut builder = EventLoop::builder();
    #[cfg(target_os = "linux")]
    if desc.file_drops && std::env::var_os("DISPLAY").is_some_and(|display| !display.is_empty()) {
        winit::platform::x11::EventLoopBuilderExtX11::with_x11(&mut builder);
    }
    let events = builder.build().map_err(|error| {
        // winit's message for an OS error starts with a place in its own source.
        let text = error.to_string();
        let cause =
            text.split_once(".rs:").and_then(|(_, rest)| rest.split_once(": ")).map_or(&*text, |(_, cause)| cause);
        Error::Window(format!("cannot open a window ({cause}); run it on a desktop, or render without a window"))
    })?;
    let mut driver = Driver { desc, setup: Some(setup), running: None, result: Ok(()) };
    events.run_app(&mut driver).map_err(|error| Error::Window(format!("the event loop failed: {error}")))?;
    driver.result
}

struct Driver<'a, S, A> {
    desc: &'a WindowDesc<'a>,
    setup: Option<S>,
    running: Option<Running<A>>,
    result: Result<()>,
}

struct Running<A> {
    app: A,
    queue: Queue,
    /// Absent while the system has suspended the program, which may take its surface away.
    swapchain: Option<Swapchain>,
    host: Host,
    /// The size of the picture that was shown last.
    picture: Extent,
    occluded: bool,
    frame_limit: Option<u64>,
    first_frame: Instant,
    last_frame: Instant,
}

fn extent_of(window: &Window) -> Extent {
    let PhysicalSize { width, height } = window.inner_size();
    Extent::new(width, height)
}

impl<A: App> Running<A> {
    fn open(
        events: &ActiveEventLoop,
        desc: &WindowDesc<'_>,
        setup: impl FnOnce(&mut Host) -> Result<A>,
    ) -> Result<Self> {
        let extent = Extent::new(desc.extent.width.max(1), desc.extent.height.max(1));
        let attributes = Window::default_attributes().with_title(desc.title).with_visible(false);
        let window = events.create_window(attributes.with_inner_size(PhysicalSize::new(extent.width, extent.height)));
        let window = Arc::new(window.map_err(|error| Error::Window(format!("cannot open a window: {error}")))?);
        let device = Device::new(&DeviceDesc { window: Some(window.clone()), ..desc.device.clone() })?;
        let queue = Queue::new(&device, &desc.queue)?;
        let mut input = Input::default();
        input.scale = window.scale_factor() as f32;
        let mut host = Host {
            window,
            device,
            extent,
            input,
            timings: Vec::new(),
            present_mode: desc.present_mode,
            present_modes: vec![PresentMode::Fifo],
            overlay: None,
            exit: false,
        };
        let app = setup(&mut host)?;
        let now = Instant::now();
        host.extent = Extent::new(host.extent.width.max(1), host.extent.height.max(1));
        if host.extent != extent {
            let _ = host.window.request_inner_size(PhysicalSize::new(host.extent.width, host.extent.height));
        }
        host.window.set_visible(true);
        Ok(Self {
            app,
            queue,
            swapchain: None,
            picture: host.extent,
            host,
            occluded: false,
            frame_limit: std::env::var("ASHGLOW_FRAMES").ok().and_then(|frames| frames.parse().ok()),
            first_frame: now,
            last_frame: now,
        })
    }

    fn resume(&mut self) -> Result<()> {
        if self.swapchain.is_none() {
            self.swapchain = Some(Swapchain::new(&self.host.device, self.host.window.clone(), self.host.extent)?);
        }
        Ok(())
    }

    fn is_hidden(&self) -> bool {
        self.occluded || extent_of(&self.host.window).is_empty()
    }

    fn frame(&mut self) -> Result<()> {
        let hidden = self.is_hidden();
        let host = &mut self.host;
        let Some(swapchain) = &mut self.swapchain else { return Ok(()) };
        // Asking every frame covers resizes and changes of scale alike, on every window system.
        let extent = Some(extent_of(&host.window)).filter(|extent| !hidden && !extent.is_empty());
        host.extent = extent.unwrap_or(host.extent);
        swapchain.resize(extent.unwrap_or_default());
        swapchain.set_present_mode(host.present_mode);

        swapchain.present_modes().clone_into(&mut host.present_modes);
        host.timings.clear();
        host.timings.extend(self.queue.drain_timings()?);
        let mut frame = self.queue.begin_frame()?;
        let now = Instant::now();
        host.input.time = (now - self.first_frame).as_secs_f64();
        host.input.delta = (now - std::mem::replace(&mut self.last_frame, now)).as_secs_f32().min(0.1);
        host.input.scale = host.window.scale_factor() as f32;
        host.input.map_cursor(self.picture, Swapchain::placement(self.picture, host.extent));
        let picture = self.app.frame(&mut frame, host)?;
        host.input.end_frame();
        host.exit |= self.frame_limit.is_some_and(|limit| frame.number() >= limit);
        self.picture = picture.extent();
        if !hidden {
            host.window.pre_present_notify();
        }
        frame.present_with(swapchain, &picture, host.overlay.as_ref())?;
        host.device.validation().check()
    }
}

impl<S, A> Driver<'_, S, A> {
    fn keep(&mut self, events: &ActiveEventLoop, result: Result<()>) {
        if result.is_err() && self.result.is_ok() {
            self.result = result;
            events.exit();
        }
    }
}

impl<S: FnOnce(&mut Host) -> Result<A>, A: App> ApplicationHandler for Driver<'_, S, A> {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        if let Some(setup) = self.setup.take() {
            let opened = Running::open(events, self.desc, setup).map(|running| self.running = Some(running));
            self.keep(events, opened);
        }
        let resumed = self.running.as_mut().map_or(Ok(()), Running::resume);
        self.keep(events, resumed);
    }

    fn suspended(&mut self, events: &ActiveEventLoop) {
        let idle = self.running.as_mut().map_or(Ok(()), |running| {
            running.swapchain = None;
            running.queue.wait_idle()
        });
        self.keep(events, idle);
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(running) = self.running.as_mut().filter(|_| !events.exiting()) else { return };
        let taken = running.app.event(&event, &mut running.host);
        running.host.input.apply(&event, taken);
        let mut result = Ok(());
        match event {
            WindowEvent::CloseRequested => running.host.exit = true,
            WindowEvent::Occluded(occluded) => running.occluded = occluded,
            WindowEvent::RedrawRequested => result = running.frame(),
            _ => {}
        }
        if running.host.exit || running.host.input.pressed(Key::Escape) {
            events.exit();
        }
        self.keep(events, result);
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let Some(running) = self.running.as_ref().filter(|running| running.swapchain.is_some()) else {
            return events.set_control_flow(ControlFlow::Wait);
        };
        let due = running.last_frame + HIDDEN_FRAME;
        if running.is_hidden() && Instant::now() < due {
            events.set_control_flow(ControlFlow::WaitUntil(due));
        } else {
            events.set_control_flow(ControlFlow::Wait);
            running.host.window.request_redraw();
        }
    }

    fn exiting(&mut self, events: &ActiveEventLoop) {
        // Dropped while the display is still connected. The log then also has what destroying everything reported.
        let log = self.running.take().map(|running| running.host.device.validation());
        self.keep(events, log.map_or(Ok(()), |log| log.check()));
    }
}
