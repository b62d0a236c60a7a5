//! A second window that shows the same world from afar. A click in it moves the main view, and M opens it again.

use ashglow::draw::{Camera, Canvas, CanvasDesc, Painter, Scene, Sprite};
use ashglow::glam::{Vec2, vec2};
use ashglow::gpu::{Frame, Image};
use ashglow::window::{self, App, Button, Host, Key, WindowDesc, WindowKey};
use ashglow::{Color, Extent, Result};

const MAP: Extent = Extent::new(320, 240);

struct Viewer {
    painter: Painter,
    view: Canvas,
    overview: Canvas,
    map: WindowKey,
    center: Vec2,
}

fn world(camera: Camera) -> Scene {
    let mut scene = Scene::new(Color::hex(0x102030));
    scene.set_camera(camera);
    scene.extend((0..600).map(|index| {
        let turn = index as f32 * 2.4;
        let color = Color::rgba(0.6 + 0.4 * turn.sin(), 0.7, 0.6 + 0.4 * turn.cos(), 1.0);
        Sprite::circle(24.0).at(Vec2::from_angle(turn) * (index as f32).sqrt() * 45.0).tint(color)
    }));
    scene
}

impl App for Viewer {
    fn frame(&mut self, frame: &mut Frame<'_>, host: &mut Host) -> Result<Image> {
        if host.input.pressed(Key::KeyM) && host.extra_window(self.map).is_none() {
            self.map = host.open_window("Map", MAP);
        }
        let seen = host.extent.as_vec2();
        if let Some(map) = host.extra_window(self.map) {
            let camera = Camera { zoom: 0.1, ..Camera::centered_on(Vec2::ZERO) };
            self.overview.resize(map.extent)?;
            if map.input.down(Button::Left) {
                self.center = camera.to_world(map.input.cursor, map.extent.rect());
            }
            let mut scene = world(camera);
            scene.sprite(Sprite::rounded_box(seen, 0.0, 20.0).centered().at(self.center));
            self.painter.draw(frame, &self.overview, &scene)?;
            map.picture = Some(self.overview.color().clone());
        }
        self.view.resize(host.extent)?;
        self.painter.draw(frame, &self.view, &world(Camera::centered_on(self.center)))?;
        Ok(self.view.color().clone())
    }
}

fn main() -> Result<()> {
    window::run_app(&WindowDesc { extent: Extent::new(800, 500), ..WindowDesc::new("Two windows") }, |host| {
        Ok(Viewer {
            painter: Painter::new(&host.device)?,
            view: Canvas::new(&host.device, &CanvasDesc::new(host.extent))?,
            overview: Canvas::new(&host.device, &CanvasDesc::new(MAP))?,
            map: host.open_window("Map", MAP),
            center: vec2(0.0, 0.0),
        })
    })
}
