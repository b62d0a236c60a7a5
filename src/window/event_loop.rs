//! Drives an [`App`] from winit's events.

use std::time::Instant;

use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::WindowId;

use super::app::{App, Host, WindowDesc};
use super::running::Running;
use crate::{Error, Result};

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
        let idle = self.running.as_mut().map_or(Ok(()), Running::suspend);
        self.keep(events, idle);
    }

    fn window_event(&mut self, events: &ActiveEventLoop, id: WindowId, event: WindowEvent) {
        let Some(running) = self.running.as_mut().filter(|_| !events.exiting()) else { return };
        let result = running.event(events, id, &event);
        if running.host.exit {
            events.exit();
        }
        self.keep(events, result);
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let Some(running) = self.running.as_ref().filter(|running| running.main.swapchain.is_some()) else {
            return events.set_control_flow(ControlFlow::Wait);
        };
        if let Some(due) = running.next_hidden_frame().filter(|&due| Instant::now() < due) {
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
