//! Trails, bloom and a shader of your own, in one chain.

use ashglow::Color;
use ashglow::draw::effects::{Bloom, Chain, ShaderEffect, Trails};
use ashglow::draw::{Canvas, Painter, Scene, Sprite};
use ashglow::glam::Vec2;
use ashglow::gpu::Frame;
use ashglow::window::{self, Input};

// With `ShaderEffect::open` and `reload`, it could be a file that you edit while this runs.
const SCAN_LINES: &str = "
    uniform sampler2D source;
    uniform float depth = 0.2;
    in vec2 uv;
    out vec4 color;

    void main() {
        color = texture(source, uv);
        color.rgb *= 1.0 - depth * step(2.0, mod(gl_FragCoord.y, 3.0));
    }";

fn main() -> ashglow::Result<()> {
    window::run("Effects", |device| {
        let (mut painter, mut chain, trails) = (Painter::new(device)?, Chain::new(), Trails::new(0.2));
        let mut scan_lines = ShaderEffect::from_glsl(device, "scan lines", SCAN_LINES)?;
        scan_lines.set("depth", &[0.4])?;
        Ok(move |frame: &mut Frame, canvas: &Canvas, input: &Input| {
            let (mut scene, size) = (Scene::new(Color::BLACK), canvas.extent().as_vec2());
            for (orbit, color) in [(0.2, 0xffb347), (0.3, 0xff5fa2), (0.4, 0x5fe8ff)] {
                let place = size * 0.5 + Vec2::from_angle(input.time as f32 * 0.5 / orbit) * orbit * size.y;
                scene.sprite(Sprite::rounded_box([36.0, 36.0], 18.0, 0.0).centered().at(place).tint(Color::hex(color)));
            }
            painter.draw(frame, canvas, &scene)?;

            let bloom = Bloom { threshold: 0.2, strength: 1.5, ..Bloom::default() };
            chain.apply(frame, &[&trails.after(input.delta), &bloom, &scan_lines], canvas.color(), canvas.color())
        })
    })
}
