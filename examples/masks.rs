//! A lens that follows the pointer: one stencil mask, with another camera inside it than outside.

use ashglow::Color;
use ashglow::draw::{Camera, Canvas, Mask, Painter, Scene, Sprite};
use ashglow::gpu::Frame;
use ashglow::window::{self, Input};

fn dots(scene: &mut Scene, brightness: f32) {
    scene.extend((0..32 * 18).map(|index| {
        let (x, y) = ((index % 32) as f32, (index / 32) as f32);
        let color = Color::rgba(x / 32.0, 0.5, 1.0 - y / 24.0, brightness);
        Sprite::circle(14.0).at([20.0 + 40.0 * x, 20.0 + 40.0 * y]).tint(color)
    }));
}

fn main() -> ashglow::Result<()> {
    window::run("Masks", |device| {
        let mut painter = Painter::new(device)?;
        Ok(move |frame: &mut Frame, canvas: &Canvas, input: &Input| {
            let size = canvas.extent().as_vec2();
            let center = if input.hovering { input.cursor } else { size * 0.5 };
            let lens = |scene: &mut Scene| scene.sprite(Sprite::circle(160.0).at(center));
            let close = Camera { position: center, pivot: center / size, zoom: 2.5, rotation: 0.0 };

            let mut scene = Scene::new(Color::hex(0x16182a));
            scene.with_mask(Mask::Outside, lens, |scene| dots(scene, 0.4));
            scene.with_mask(Mask::Inside, lens, |scene| scene.with_camera(close, |scene| dots(scene, 1.0)));
            scene.sprite(Sprite::ring(163.0, 6.0).at(center));
            painter.draw(frame, canvas, &scene)
        })
    })
}
