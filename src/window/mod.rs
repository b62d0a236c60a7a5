//! A window with its event loop, device and swapchain. It is the only part of the library that names winit.
//!
//! ```no_run
//! use ashglow::draw::{Canvas, Painter, Scene, Sprite};
//! use ashglow::{Color, gpu::Frame, window};
//!
//! window::run("Hello", |device| {
//!     let mut painter = Painter::new(device)?;
//!     Ok(move |frame: &mut Frame, canvas: &Canvas, input: &window::Input| {
//!         let mut scene = Scene::new(Color::BLACK);
//!         scene.sprite(Sprite::rounded_box([40.0, 40.0], 20.0, 0.0).centered().at(input.cursor));
//!         painter.draw(frame, canvas, &scene)
//!     })
//! })?;
//! # Ok::<(), ashglow::Error>(())
//! ```

mod app;
mod control;
mod event_loop;
mod extra;
#[cfg(feature = "egui")]
pub mod gui;
mod input;
mod pane;
mod running;
mod simple;
mod typing;

pub use app::{App, Host, WindowDesc};
pub use control::WindowControl;
pub use event_loop::run_app;
pub use extra::{ExtraWindow, WindowKey};
pub use input::{Button, Input, Key, Switch};
pub use simple::{run, run_with};
pub use winit;
