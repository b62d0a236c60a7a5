//! An [`App`] with its windows, device and queue, from one frame to the next.

use std::time::{Duration, Instant};

use smallvec::SmallVec;
use winit::event::WindowEvent;
use winit::event_loop::ActiveEventLoop;
use winit::window::WindowId;

use super::app::{App, Host, WindowDesc};
use super::extra::WindowKey;
use super::input::Key;
use super::pane::{Pane, physical_size};
use crate::gpu::{Device, DeviceDesc, Presentation, Queue};
use crate::{Extent, Result};

/// Nothing paces a window that shows nothing, so its frames are spaced by this.
const HIDDEN_FRAME: Duration = Duration::from_millis(16);
/// The most seconds that one frame counts for.
const LONGEST_DELTA: f32 = 0.1;

pub(super) struct Running<A> {
    app: A,
    queue: Queue,
    pub main: Pane,
    /// One for each of the host's extra windows that has been opened, in the same order.
    extra: Vec<(WindowKey, Pane)>,
    pub host: Host,
    escape_closes: bool,
    frame_limit: Option<u64>,
    first_frame: Instant,
    last_frame: Instant,
}

impl<A: App> Running<A> {
    pub fn open(
        events: &ActiveEventLoop,
        desc: &WindowDesc<'_>,
        setup: impl FnOnce(&mut Host) -> Result<A>,
    ) -> Result<Self> {
        let not_empty = |extent: Extent| Extent::new(extent.width.max(1), extent.height.max(1));
        let extent = not_empty(desc.extent);
        let mut main = Pane::new(events, desc.title, extent)?;
        let device = Device::new(&DeviceDesc { window: Some(main.window.clone()), ..desc.device.clone() })?;
        let queue = Queue::new(&device, &desc.queue)?;
        let mut host = Host::new(main.window.clone(), device, extent, desc.present_mode);
        if desc.fullscreen {
            host.input.window.set_fullscreen(true);
        }
        let app = setup(&mut host)?;

        host.extent = not_empty(host.extent);
        if host.extent != extent {
            let _ = main.window.request_inner_size(physical_size(host.extent));
        }
        main.show(host.extent, &host.input.window);
        let frame_limit = std::env::var("ASHGLOW_FRAMES").ok().and_then(|frames| frames.parse().ok());
        let now = Instant::now();
        let escape_closes = desc.escape_closes;
        Ok(Self {
            app,
            queue,
            main,
            extra: Vec::new(),
            host,
            escape_closes,
            frame_limit,
            first_frame: now,
            last_frame: now,
        })
    }

    pub fn resume(&mut self) -> Result<()> {
        panes(&mut self.main, &mut self.extra).try_for_each(|pane| pane.resume(&self.host.device))
    }

    pub fn suspend(&mut self) -> Result<()> {
        panes(&mut self.main, &mut self.extra).for_each(|pane| pane.swapchain = None);
        self.queue.wait_idle()
    }

    /// When the next frame is due, if the main window is hidden and so does not pace them.
    pub fn next_hidden_frame(&self) -> Option<Instant> {
        self.main.is_hidden().then_some(self.last_frame + HIDDEN_FRAME)
    }

    pub fn event(&mut self, events: &ActiveEventLoop, id: WindowId, event: &WindowEvent) -> Result<()> {
        if id != self.main.window.id() {
            self.extra_event(id, event);
            return Ok(());
        }
        let taken = self.app.event(event, &mut self.host);
        self.host.input.apply(event, taken);
        self.host.exit |= self.escape_closes && self.host.input.pressed(Key::Escape);
        match *event {
            WindowEvent::CloseRequested => self.host.exit = true,
            WindowEvent::Occluded(occluded) => self.main.occluded = occluded,
            WindowEvent::RedrawRequested if self.main.swapchain.is_some() => {
                self.frame()?;
                self.obey_controls();
                self.open_and_close_windows(events)?;
            }
            _ => {}
        }
        Ok(())
    }

    /// A window that was closed may still have events on their way.
    fn extra_event(&mut self, id: WindowId, event: &WindowEvent) {
        let Some((key, pane)) = self.extra.iter_mut().find(|(_, pane)| pane.window.id() == id) else { return };
        let taken = self.app.extra_window_event(*key, event, &mut self.host);
        let Some(window) = self.host.extra_window(*key) else { return };
        window.input.apply(event, taken);
        match *event {
            WindowEvent::CloseRequested => window.close = true,
            WindowEvent::Occluded(occluded) => pane.occluded = occluded,
            _ => {}
        }
    }

    fn frame(&mut self) -> Result<()> {
        let Self { app, queue, main, extra, host, .. } = self;
        host.timings.clear();
        host.timings.extend(queue.drain_timings()?);
        let mut frame = queue.begin_frame()?;

        let now = Instant::now();
        host.input.time = (now - self.first_frame).as_secs_f64();
        host.input.delta = (now - std::mem::replace(&mut self.last_frame, now)).as_secs_f32().min(LONGEST_DELTA);
        main.begin_frame(&mut host.extent, &mut host.input);
        for ((_, pane), window) in extra.iter_mut().zip(&mut host.extra_windows) {
            window.input.time = host.input.time;
            window.input.delta = host.input.delta;
            pane.begin_frame(&mut window.extent, &mut window.input);
        }
        for swapchain in panes(main, extra).filter_map(|pane| pane.swapchain.as_mut()) {
            swapchain.set_present_mode(host.present_mode);
            swapchain.set_color_space(host.color_space);
            swapchain.set_white_nits(host.white_nits)?;
        }
        if let Some(swapchain) = &main.swapchain {
            swapchain.present_modes().clone_into(&mut host.present_modes);
            swapchain.color_spaces().clone_into(&mut host.color_spaces);
        }

        let picture = app.frame(&mut frame, host)?;
        host.input.end_frame();
        host.extra_windows.iter_mut().for_each(|window| window.input.end_frame());
        host.exit |= self.frame_limit.is_some_and(|limit| frame.number() >= limit);

        let others = extra.iter_mut().zip(&host.extra_windows);
        let others = others
            .filter_map(|((_, pane), window)| pane.presentation(window.picture.as_ref()?, window.overlay.as_ref()));
        let mut all: SmallVec<[Presentation<'_>; 4]> =
            main.presentation(&picture, host.overlay.as_ref()).into_iter().chain(others).collect();
        frame.present_all(&mut all)?;
        host.device.validation().check()
    }

    fn obey_controls(&mut self) {
        self.main.obey(&self.host.input.window);
        self.host.exit |= self.host.input.window.is_closing();
        for ((_, pane), window) in self.extra.iter().zip(&self.host.extra_windows) {
            pane.obey(&window.input.window);
        }
    }

    fn open_and_close_windows(&mut self, events: &ActiveEventLoop) -> Result<()> {
        let windows = &mut self.host.extra_windows;
        windows.retain(|window| !window.close && !window.input.window.is_closing());
        self.extra.retain(|(key, _)| windows.iter().any(|window| window.key == *key));
        // Those that have not been opened are the newest.
        for window in &mut windows[self.extra.len()..] {
            let mut pane = Pane::new(events, &window.title, window.extent)?;
            pane.resume(&self.host.device)?;
            pane.show(window.extent, &window.input.window);
            window.window = Some(pane.window.clone());
            self.extra.push((window.key, pane));
        }
        Ok(())
    }
}

fn panes<'a>(main: &'a mut Pane, extra: &'a mut [(WindowKey, Pane)]) -> impl Iterator<Item = &'a mut Pane> {
    std::iter::once(main).chain(extra.iter_mut().map(|(_, pane)| pane))
}
