//! What the file scenes share: a canvas of the file's own size or, in a window, a camera to pan and zoom, and
//! the file again whenever it is saved.

use std::path::Path;
use std::sync::Arc;

use ashglow::assets::{HoldsTextures, Reloadable};
use ashglow::draw::{Camera, Canvas, CanvasDesc, Painter, Scene};
use ashglow::glam::Vec2;
use ashglow::gpu::{Device, Frame};
use ashglow::window::{Button, Input, Key};
use ashglow::{Color, Error, Extent, Rect, Result};

use crate::console;
use crate::scenes::interface::{Builder, Demo, Outputs, Setup, Tick};

const WINDOW: Extent = Extent::new(1280, 720);
const BACKDROP: Color = Color::hex(0x24262b);
/// Pixels a second.
const PAN_SPEED: f32 = 600.0;

/// What one kind of file shows.
pub trait Content: HoldsTextures + Sized + 'static {
    type Data: Clone + Send + Sync + 'static;

    /// What the file refers to that is no longer there.
    fn stale(_data: &Self::Data) -> &[Error] {
        &[]
    }

    fn new(painter: &mut Painter, data: Self::Data, in_window: bool) -> Result<Self>;

    /// The part of the world that it takes up.
    fn bounds(&self) -> Rect;

    /// What a window shows behind it. A file written without one is transparent there.
    fn background(&self) -> Option<Color> {
        None
    }

    fn show(&mut self, scene: &mut Scene, target: Extent, tick: &Tick<'_>) -> Result<()>;

    /// Names what has this id.
    fn name(&self, _id: i32) -> Option<String> {
        None
    }
}

pub struct Viewer<C> {
    content: Reloadable<C>,
    /// The first line of the error, while the file is broken.
    broken: Option<String>,
    painter: Painter,
    canvas: Canvas,
    scene: Scene,
    camera: Camera,
    background: Color,
    last_cursor: Vec2,
}

impl<C: Content> Viewer<C> {
    /// Reads the file at once, so that a bad one is refused before a device or a window is opened.
    pub fn builder(
        path: &Path,
        read: impl Fn(&Path) -> Result<C::Data> + Send + Sync + 'static,
    ) -> Result<Box<Builder>> {
        let data = Arc::new(read(path)?);
        warn_of(C::stale(&data));
        let read = Arc::new(read);
        let path = path.to_owned();
        Ok(Box::new(move |device, setup| {
            let in_window = setup.options.in_window;
            let (data, read, file) = (data.clone(), read.clone(), path.clone());
            let mut is_first = true;
            let load = move |painter: &mut Painter| {
                // A window reads it again, which is how its files come to be watched.
                let data = if in_window { read(&file)? } else { C::Data::clone(&data) };
                if !std::mem::take(&mut is_first) {
                    warn_of(C::stale(&data));
                }
                C::new(painter, data, in_window)
            };
            match Self::new(device, setup, load) {
                Ok(viewer) => Ok(Box::new(viewer)),
                Err(error @ (Error::Limit(_) | Error::Misuse { .. })) => Err(Error::file(&path, error)),
                Err(error) => Err(error),
            }
        }))
    }

    fn new(
        device: &Device,
        setup: &Setup,
        load: impl FnMut(&mut Painter) -> Result<C> + Send + 'static,
    ) -> Result<Self> {
        let mut painter = setup.options.painter(device)?;
        let content = Reloadable::new(&mut painter, load)?;
        let bounds = content.bounds();
        let most = device.limits().image_size;
        let extent = setup.options.size.unwrap_or(if setup.options.in_window { WINDOW } else { bounds.extent() });
        if extent.is_empty() || extent.width.max(extent.height) > most {
            let limit = format!("{} draws from 1 to {most} pixels a side", device.adapter().name);
            return Err(Error::Limit(format!("it is {extent}, but {limit}; give --size to draw its top left corner")));
        }
        let (camera, background) = match setup.options.in_window {
            true => (overview(bounds, extent), content.background().unwrap_or(BACKDROP)),
            false => (Camera { position: bounds.origin(), ..Camera::default() }, Color::TRANSPARENT),
        };
        let canvas =
            Canvas::new(device, &CanvasDesc { ids: true, samples: setup.options.samples, ..CanvasDesc::new(extent) })?;
        Ok(Self {
            content,
            broken: None,
            painter,
            canvas,
            scene: Scene::new(None),
            camera,
            background,
            last_cursor: Vec2::ZERO,
        })
    }

    fn reload(&mut self) {
        match self.content.reload(&mut self.painter) {
            Ok(false) => {}
            Ok(true) => {
                console::note("reloaded the file");
                self.broken = None;
                self.background = self.content.background().unwrap_or(BACKDROP);
            }
            Err(error) => {
                console::note(format_args!("{error}\nthe last good version stays"));
                self.broken = error.to_string().lines().next().map(String::from);
            }
        }
    }

    /// Dragging and the arrows pan, the wheel zooms about the pointer, and Home shows it all again.
    fn steer(&mut self, input: &Input) {
        let viewport = self.canvas.extent().rect();
        let camera = &mut self.camera;
        let mut pan = input.direction() * PAN_SPEED * input.scale * input.delta;
        let moved = input.cursor - std::mem::replace(&mut self.last_cursor, input.cursor);
        if [Button::Left, Button::Middle].iter().any(|&button| input.down(button) && !input.pressed(button)) {
            pan -= moved;
        }
        camera.position += pan / camera.zoom;
        if input.scroll.y != 0.0 {
            let pointed = camera.to_world(input.cursor, viewport);
            camera.zoom = (camera.zoom * (input.scroll.y / 4.0).exp2()).clamp(1.0 / 256.0, 256.0);
            camera.position += pointed - camera.to_world(input.cursor, viewport);
        }
        if input.pressed(Key::Home) {
            *camera = overview(self.content.bounds(), viewport.extent());
        }
    }
}

fn warn_of(stale: &[Error]) {
    stale.iter().for_each(|reference| console::note(format_args!("warning: {reference}")));
}

/// Centred, at the largest whole zoom that fits. What is larger than the window starts at its own size or half of it.
fn overview(bounds: Rect, window: Extent) -> Camera {
    let size = bounds.extent().as_vec2().max(Vec2::ONE);
    let fit = (window.as_vec2() / size).min_element();
    let zoom = if fit >= 1.0 { fit.floor().min(16.0) } else { fit.max(0.5) };
    Camera { zoom, ..Camera::centered_on(bounds.origin() + (size / 2.0).floor()) }
}

impl<C: Content> Demo for Viewer<C> {
    fn step(&mut self, frame: &mut Frame<'_>, tick: &Tick<'_>) -> Result<()> {
        if let Some(input) = tick.input {
            self.reload();
            self.steer(input);
        }
        self.scene.reset(self.background);
        self.scene.set_camera(self.camera);
        self.content.show(&mut self.scene, self.canvas.extent(), tick)?;
        self.painter.draw(frame, &self.canvas, &self.scene)
    }

    fn outputs(&self) -> Outputs {
        Outputs::from(&self.canvas)
    }

    fn resize(&mut self, _: &mut Frame<'_>, extent: Extent) -> Result<()> {
        self.canvas.resize(extent)
    }

    fn status(&self, hovered: Option<i32>) -> Option<String> {
        let name = self.broken.clone().or_else(|| self.content.name(hovered?));
        Some(format!(
            "zoom {:.0}%{}",
            self.camera.zoom * 100.0,
            name.map_or(String::new(), |name| format!(" | {name}"))
        ))
    }
}
