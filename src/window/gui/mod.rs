//! [egui](https://docs.rs/egui) over a frame, and attachments inside egui panels.
//!
//! The GUI is drawn to an image of its own, which is laid over the picture on its way to the window. The picture
//! itself is never touched, so it can be saved, or fed back into the next frame.
//!
//! ```no_run
//! use ashglow::gpu::{Format, Frame, Image, ImageDesc};
//! use ashglow::window::gui::{Gui, egui};
//! use ashglow::window::{self, App, Host, WindowDesc, winit};
//! use ashglow::{Color, Result};
//!
//! struct Dimmer(Gui, Image, f32);
//!
//! impl App for Dimmer {
//!     fn event(&mut self, event: &winit::event::WindowEvent, host: &mut Host) -> bool {
//!         self.0.event(event, host)
//!     }
//!
//!     fn frame(&mut self, frame: &mut Frame<'_>, host: &mut Host) -> Result<Image> {
//!         let Self(gui, picture, level) = self;
//!         gui.run(host, |ui| {
//!             egui::Window::new("Light").show(ui, |ui| ui.add(egui::Slider::new(level, 0.0..=1.0)));
//!             Ok(())
//!         })?;
//!         frame.clear(picture, Color::rgb(*level, *level, *level))?;
//!         host.overlay = Some(gui.paint(frame)?);
//!         Ok(picture.clone())
//!     }
//! }
//!
//! window::run_app(&WindowDesc::new("Dimmer"), |host| {
//!     let picture = Image::new(&host.device, &ImageDesc::new("picture", host.extent, Format::Rgba8))?;
//!     Ok(Dimmer(Gui::new(host)?, picture, 0.5))
//! })?;
//! # Ok::<(), ashglow::Error>(())
//! ```

mod batches;
mod painter;
mod pointer;
mod shading;
mod textures;
mod view;

use std::time::{Duration, Instant};

pub use egui;
use egui::{Context, Pos2, Ui, ViewportId};
pub use painter::GuiPainter;
pub use view::{ImageView, ShownImage};
use winit::event::{ElementState, KeyEvent, WindowEvent};
use winit::keyboard::NamedKey;

use self::pointer::Pointer;
use super::Host;
use crate::gpu::{Format, Frame, Image, ImageDesc, Overlay, Staged};
use crate::{Extent, Result};

/// How long events that change nothing, such as moves outside the GUI, may pile up.
const IDLE_INPUT: Duration = Duration::from_millis(250);

/// egui in a window: its input, its painter, and the image that it is drawn to.
pub struct Gui {
    state: egui_winit::State,
    viewport: egui::ViewportInfo,
    painter: GuiPainter,
    layer: Image,
    runs: u64,
    /// The run that `layer` shows.
    painted: Staged<u64>,
    /// When it next needs to run. `None` is never, until an event comes.
    due: Option<Instant>,
    pointer: Pointer,
}

impl Gui {
    /// A GUI for this window, with a new context.
    pub fn new(host: &Host) -> Result<Self> {
        let window = &*host.window;
        let scale = Some(window.scale_factor() as f32);
        let max_texture_side = Some(host.device.limits().image_size as usize);
        Ok(Self {
            state: egui_winit::State::new(
                Context::default(),
                ViewportId::ROOT,
                window,
                scale,
                window.theme(),
                max_texture_side,
            ),
            viewport: egui::ViewportInfo::default(),
            painter: GuiPainter::new(&host.device),
            layer: Image::new(&host.device, &ImageDesc::new("egui", Extent::new(1, 1), Format::Rgba8))?,
            runs: 0,
            painted: Staged::new(0),
            due: Some(Instant::now()),
            pointer: Pointer::new(),
        })
    }

    /// egui's context, for its style and fonts.
    pub fn context(&self) -> &Context {
        self.state.egui_ctx()
    }

    /// The painter, for [`GuiPainter::draw_view`].
    pub fn painter(&mut self) -> &mut GuiPainter {
        &mut self.painter
    }

    /// Gives egui an event, and says whether it took it. Return that from [`App::event`](super::App::event), and a
    /// click on a widget never picks what lies under it.
    pub fn event(&mut self, event: &WindowEvent, host: &Host) -> bool {
        let response = self.state.on_window_event(&host.window, event);
        let context = self.state.egui_ctx();
        let pointer = &mut self.pointer;
        let had_pointer = pointer.is_taken(context);
        let has_popup = egui::Popup::is_any_open(context);
        let mut urgent = response.repaint;
        let taken = match event {
            WindowEvent::CursorMoved { position, .. } => {
                let scale = egui_winit::pixels_per_point(context, &host.window);
                pointer.position = Some(Pos2::new(position.x as f32, position.y as f32) / scale);
                let taken = pointer.is_taken(context);
                urgent = taken || had_pointer;
                taken
            }
            WindowEvent::CursorLeft { .. } => {
                pointer.position = None;
                false
            }
            // A click outside a menu only closes it.
            WindowEvent::MouseInput { state: ElementState::Pressed, .. } => pointer.press(had_pointer || has_popup),
            WindowEvent::MouseInput { .. } | WindowEvent::Focused(false) => pointer.release(),
            WindowEvent::MouseWheel { .. } => had_pointer,
            WindowEvent::KeyboardInput { event: KeyEvent { logical_key, .. }, .. } => {
                response.consumed || (has_popup && *logical_key == NamedKey::Escape)
            }
            WindowEvent::RedrawRequested => return false,
            _ => response.consumed,
        };
        let due = Instant::now() + if urgent { Duration::ZERO } else { IDLE_INPUT };
        self.due = Some(self.due.map_or(due, |known| known.min(due)));
        taken
    }

    /// Makes the GUI [due](Self::is_due), because something that it shows has changed.
    pub fn invalidate(&mut self) {
        self.due = Some(Instant::now());
    }

    /// Whether egui needs to run: it has had input, an animation is under way, or a repaint that was asked for is due.
    ///
    /// Running on every frame is always right. Running only then makes a GUI nearly free on the frames between.
    pub fn is_due(&self) -> bool {
        self.due.is_some_and(|due| due <= Instant::now())
    }

    /// Lays out the GUI with `add`, which egui may call more than once. It records nothing.
    pub fn run(&mut self, host: &mut Host, mut add: impl FnMut(&mut Ui) -> Result<()>) -> Result<()> {
        if self.layer.extent() != host.extent {
            self.layer = Image::new(&host.device, &ImageDesc { extent: host.extent, ..self.layer.desc() })?;
        }
        let context = self.context().clone();
        let mut result = Ok(());
        let mut output = context.run_ui(self.state.take_egui_input(&host.window), |ui| {
            if result.is_ok() {
                result = add(ui);
            }
            self.pointer.free = ui.available_rect_before_wrap();
        });
        self.runs += 1;
        // A panel may have come or gone under a pointer that is at rest.
        host.input.hovering = self.pointer.position.is_some() && !self.pointer.is_taken(&context);
        let prepared = self.painter.prepare(&context, &mut output);
        self.state.handle_platform_output(&host.window, output.platform_output);
        host.input.window.set_ime_for_gui(self.state.allow_ime());
        if let Some(root) = output.viewport_output.remove(&ViewportId::ROOT) {
            self.due = Instant::now().checked_add(root.repaint_delay);
            egui_winit::process_viewport_commands(
                &context,
                &mut self.viewport,
                root.commands,
                &host.window,
                &mut Vec::new(),
            );
            host.exit |= self.viewport.events.drain(..).any(|event| event == egui::ViewportEvent::Close);
        }
        result.and(prepared)
    }

    /// Draws the last run, unless it has been drawn already. Call it after drawing the images that the GUI shows.
    ///
    /// Put the result in [`Host::overlay`] or, if the GUI fills the window, return its image as the picture.
    pub fn paint(&mut self, frame: &mut Frame<'_>) -> Result<Overlay> {
        let area = self.painter.area();
        if self.painted.get() != self.runs {
            frame.reset(&self.layer)?;
            self.painter.draw(frame, &self.layer)?;
            self.painted.set(frame, self.runs);
        }
        Ok(Overlay { image: self.layer.clone(), area })
    }
}
