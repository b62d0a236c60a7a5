//! What the file scenes share: a canvas of the file's own size or, in a window, a camera to pan and zoom.

use std::path::Path;

use ashglow::draw::{Camera, Canvas, CanvasDesc, Painter, Scene};
use ashglow::glam::Vec2;
use ashglow::gpu::{Device, Frame};
use ashglow::window::{Button, Input, Key};
use ashglow::{Color, Error, Extent, Rect, Result};

use crate::scenes::interface::{Builder, Demo, Outputs, Setup, Tick};

const WINDOW: Extent = Extent::new(1280, 720);
/// Pixels a second.
const PAN_SPEED: f32 = 600.0;

/// What one kind of file shows.
pub trait Content: Sized + 'static {
    type Data: Clone + 'static;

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
    content: C,
    painter: Painter,
    canvas: Canvas,
    scene: Scene,
    camera: Camera,
    background: Color,
    last_cursor: Vec2,
}

impl<C: Content> Viewer<C> {
    pub fn builder(path: &Path, data: C::Data) -> Box<Builder> {
        let path = path.to_owned();
        Box::new(move |device, setup| match Self::new(device, setup, data.clone()) {
            Ok(viewer) => Ok(Box::new(viewer)),
            Err(error @ (Error::Limit(_) | Error::Misuse { .. })) => Err(Error::file(&path, error)),
            Err(error) => Err(error),
        })
    }

    fn new(device: &Device, setup: &Setup, data: C::Data) -> Result<Self> {
        let mut painter = setup.options.painter(device)?;
        let content = C::new(&mut painter, data, setup.options.in_window)?;
        let bounds = content.bounds();
        let most = device.limits().image_size;
        let extent = setup.options.size.unwrap_or(if setup.options.in_window { WINDOW } else { bounds.extent() });
        if extent.is_empty() || extent.width.max(extent.height) > most {
            let limit = format!("{} draws from 1 to {most} pixels a side", device.adapter().name);
            return Err(Error::Limit(format!("it is {extent}, but {limit}; give --size to draw its top left corner")));
        }
        let (camera, background) = match setup.options.in_window {
            true => (overview(bounds, extent), content.background().unwrap_or(Color::hex(0x24262b))),
            false => (Camera { position: bounds.origin(), ..Camera::default() }, Color::TRANSPARENT),
        };
        let canvas =
            Canvas::new(device, &CanvasDesc { ids: true, samples: setup.options.samples, ..CanvasDesc::new(extent) })?;
        Ok(Self { content, painter, canvas, scene: Scene::new(None), camera, background, last_cursor: Vec2::ZERO })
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

/// Centred, at the largest whole zoom that fits. What is larger than the window starts at its own size or half of it.
fn overview(bounds: Rect, window: Extent) -> Camera {
    let size = bounds.extent().as_vec2().max(Vec2::ONE);
    let fit = (window.as_vec2() / size).min_element();
    let zoom = if fit >= 1.0 { fit.floor().min(16.0) } else { fit.max(0.5) };
    Camera { zoom, ..Camera::centered_on(bounds.origin() + (size / 2.0).floor()) }
}

impl<C: Content> Demo for Viewer<C> {
    fn step(&mut self, frame: &mut Frame<'_>, tick: &Tick<'_>) -> Result<()> {
        tick.input.inspect(|input| self.steer(input));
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
        let name = hovered.and_then(|id| self.content.name(id));
        Some(format!(
            "zoom {:.0}%{}",
            self.camera.zoom * 100.0,
            name.map_or(String::new(), |name| format!(" | {name}"))
        ))
    }
}
