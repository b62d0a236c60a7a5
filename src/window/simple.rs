//! The shortest way to a window: a closure that draws to a canvas.

use super::app::{App, Host, WindowDesc};
use super::event_loop::run_app;
use super::input::Input;
use crate::Result;
use crate::draw::{Canvas, CanvasDesc};
use crate::gpu::{Device, Frame, Image};

/// Opens a window, calls `setup` once, and then calls what that returned for every frame, until the window is closed.
///
/// The canvas has the window's size, ids and depth-stencil. For anything else, use [`run_app`].
pub fn run<F>(title: &str, setup: impl FnOnce(&Device) -> Result<F>) -> Result<()>
where
    F: FnMut(&mut Frame<'_>, &Canvas, &Input) -> Result<()>,
{
    run_with(&WindowDesc::new(title), setup)
}

/// Like [`run`], for a window that has another size, starts in full screen or stays open at Escape.
pub fn run_with<F>(desc: &WindowDesc<'_>, setup: impl FnOnce(&Device) -> Result<F>) -> Result<()>
where
    F: FnMut(&mut Frame<'_>, &Canvas, &Input) -> Result<()>,
{
    struct Simple<F>(Canvas, F);

    impl<F: FnMut(&mut Frame<'_>, &Canvas, &Input) -> Result<()>> App for Simple<F> {
        fn frame(&mut self, frame: &mut Frame<'_>, host: &mut Host) -> Result<Image> {
            let Self(canvas, draw) = self;
            canvas.resize(host.extent)?;
            draw(frame, canvas, &host.input)?;
            Ok(canvas.color().clone())
        }
    }

    run_app(desc, |host| {
        let canvas =
            Canvas::new(&host.device, &CanvasDesc { ids: true, depth_stencil: true, ..CanvasDesc::new(host.extent) })?;
        Ok(Simple(canvas, setup(&host.device)?))
    })
}
