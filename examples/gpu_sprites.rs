//! A compute shader swirls 20,000 sprites, with no trip through the CPU. The one under the pointer is outlined.

use std::task::Poll;

use ashglow::Color;
use ashglow::draw::{Canvas, Outline, OutlineStyle, Painter, Pick, Scene, Sprite, SpriteBuffer};
use ashglow::glam::{Vec2, vec2};
use ashglow::gpu::{ComputeDesc, ComputePipeline, ComputePipelineDesc, Dispatch, Frame, Shader, Stage, Use};
use ashglow::window::{self, Input};

const COUNT: u32 = 20_000;
const SWIRL: &str = r#"#version 450
#include "ashglow/instance.glsl"
layout(local_size_x = 64) in;
layout(binding = 0) buffer Sprites { Instance sprites[]; };
layout(push_constant) uniform Step { float seconds; };

void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i < sprites.length()) {
        vec2 arm = sprites[i].center - vec2(640.0, 360.0);
        float turn = seconds * 30.0 / (length(arm) + 30.0);
        sprites[i].center = vec2(640.0, 360.0) + arm * cos(turn) + vec2(-arm.y, arm.x) * sin(turn);
    }
}"#;

fn main() -> ashglow::Result<()> {
    window::run("Sprites on the GPU", |device| {
        let shader = Shader::from_glsl("swirl", Stage::Compute, SWIRL)?;
        let swirl = ComputePipeline::new(device, &ComputePipelineDesc::new("swirl", &shader))?;
        let dots = (0..COUNT).map(|i| {
            let (place, shade) = (Vec2::from_angle(i as f32 * 2.4) * (i as f32).sqrt() * 5.0, (i % 34) as f32 / 34.0);
            let dot = Sprite::rounded_box([7.0; 2], 3.5, 0.0).at(vec2(640.0, 360.0) + place);
            dot.tint(Color::rgb(shade, 0.5, 1.0 - shade)).id(i as i32)
        });
        let (sprites, mut scene) = (SpriteBuffer::new(device, dots)?, Scene::new(Color::BLACK));
        scene.sprite_buffer(&sprites, 0);
        let (mut painter, mut outline, mut pick, mut hovered) =
            (Painter::new(device)?, Outline::new(device)?, None, None);
        Ok(move |frame: &mut Frame, canvas: &Canvas, input: &Input| {
            // Up to two million sprites are one part.
            let (part, push) = (&sprites.parts()[0], &input.delta.to_ne_bytes());
            frame.compute(&ComputeDesc { name: "swirl", uses: &[Use::write(part)] }, |pass| {
                let groups = Dispatch::groups(COUNT.div_ceil(64), 1, 1);
                pass.dispatch(&swirl, &Dispatch { bindings: &[part.into()], push, ..groups })
            })?;
            painter.draw(frame, canvas, &scene)?;
            match pick.as_ref().map(Pick::poll).transpose()? {
                Some(Poll::Pending) => {}
                Some(Poll::Ready(hit)) => (hovered, pick) = (hit.map(|hit| hit.id), None),
                None => pick = Some(Pick::near(frame, canvas, input.cursor, 4.0)?),
            }
            outline.draw(frame, canvas, canvas, hovered, &OutlineStyle::default())
        })
    })
}
