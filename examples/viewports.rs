//! A split screen with a camera for each half, and a minimap that is a canvas drawn as a sprite.

use ashglow::draw::{Camera, Canvas, CanvasDesc, Painter, Scene, Sprite};
use ashglow::glam::{Vec2, vec2};
use ashglow::gpu::{Frame, Sampler};
use ashglow::window::{self, Input};
use ashglow::{Color, Extent, Rect};

fn world(scene: &mut Scene, camera: Camera, players: [Vec2; 2]) {
    scene.set_camera(camera);
    let place = |index: i32| vec2((index % 11 - 5) as f32, (index / 11 - 5) as f32) * 120.0;
    let block = Sprite::rounded_box([70.0; 2], 12.0, 0.0).centered().tint(Color::hex(0x3a4066));
    scene.extend((0..121).map(|index| block.at(place(index))));
    scene.extend([0, 1].map(|n| Sprite::circle(30.0).at(players[n]).tint(Color::hex([0xff8552, 0x3fd6c6][n]))));
}

fn main() -> ashglow::Result<()> {
    window::run("Viewports", |device| {
        let mut painter = Painter::new(device)?;
        let minimap = Canvas::new(device, &CanvasDesc::new(Extent::new(200, 200)))?;
        let texture = painter.add_image(minimap.color(), Sampler::LINEAR)?;
        Ok(move |frame: &mut Frame, canvas: &Canvas, input: &Input| {
            let (time, Extent { width, height }) = (input.time as f32, canvas.extent());
            let players = [Vec2::from_angle(time * 0.5) * 420.0, Vec2::from_angle(-time) * 180.0];
            let mut scene = Scene::new(Color::BLACK);
            world(&mut scene, Camera { zoom: 0.14, ..Camera::centered_on(Vec2::ZERO) }, players);
            painter.draw(frame, &minimap, &scene)?;

            scene.reset(Color::hex(0x16182a));
            for (x, player) in [0, width as i32 / 2 + 4].into_iter().zip(players) {
                let half = Rect::new(x, 0, (width / 2).saturating_sub(4), height);
                scene.with_viewport(half, |scene| world(scene, Camera::centered_on(player), players));
            }
            scene.sprite(Sprite::new(&texture).origin([0.5, 1.0]).at([width as f32 * 0.5, height as f32]));
            painter.draw(frame, canvas, &scene)
        })
    })
}
