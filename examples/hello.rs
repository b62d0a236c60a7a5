//! A sprite that follows the pointer.

use ashglow::draw::{Canvas, Painter, Scene, Sprite};
use ashglow::gpu::Frame;
use ashglow::window::{self, Input};
use ashglow::{Bitmap, Color, Extent};

fn main() -> ashglow::Result<()> {
    window::run("Hello", |device| {
        let mut painter = Painter::new(device)?;
        // From a file, it would be `ashglow::assets::image("hero.png")?`.
        let picture = Bitmap::from_fn(Extent::new(64, 64), |x, y| [255, x as u8 * 4, y as u8 * 4, 255]);
        let hero = painter.add_texture(&picture)?;
        Ok(move |frame: &mut Frame, canvas: &Canvas, input: &Input| {
            let mut scene = Scene::new(Color::BLACK);
            scene.sprite(Sprite::new(&hero).centered().at(input.cursor).rotation(input.time as f32));
            painter.draw(frame, canvas, &scene)
        })
    })
}
