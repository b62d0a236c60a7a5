//! Outlines the ring under the pointer. Its hole picks whatever is behind, and no frame waits for an answer.

use std::collections::VecDeque;
use std::task::Poll;

use ashglow::Color;
use ashglow::draw::{Canvas, Outline, OutlineStyle, Painter, Pick, Scene, Sprite};
use ashglow::gpu::Frame;
use ashglow::window::{self, Input};

fn main() -> ashglow::Result<()> {
    window::run("Picking", |device| {
        let (mut painter, mut outline) = (Painter::new(device)?, Outline::new(device)?);
        let (mut picks, mut hovered) = (VecDeque::<Pick>::new(), None);
        Ok(move |frame: &mut Frame, canvas: &Canvas, input: &Input| {
            while let Some(Poll::Ready(hit)) = picks.front().map(Pick::poll).transpose()? {
                hovered = hit.map(|hit| hit.id);
                picks.pop_front();
            }
            let mut scene = Scene::new(Color::hex(0x16182a));
            for id in 0..8 {
                let (along, wave) = (id as f32, (id as f32 + input.time as f32).sin());
                let ring = Sprite::ring(110.0, 40.0).at([220.0 + 120.0 * along, 360.0 + 60.0 * wave]);
                scene.sprite(ring.tint(Color::rgb(0.2 + 0.1 * along, 0.45, 1.0 - 0.07 * along)).id(id));
            }
            painter.draw(frame, canvas, &scene)?;
            picks.push_back(Pick::near(frame, canvas, input.cursor, 4.0 * input.scale)?);
            outline.draw(frame, canvas, canvas, hovered, &OutlineStyle { width: 4.0, ..OutlineStyle::default() })
        })
    })
}
