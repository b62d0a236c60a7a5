//! Sprites with a fragment shader of their own, which draws an outline. Each has its own colour, and all share one draw.

use ashglow::draw::{Canvas, Material, Painter, Scene, Sprite, TextureDesc};
use ashglow::glam::vec2;
use ashglow::gpu::{Frame, Shader, Stage};
use ashglow::window::{self, Input};
use ashglow::{Bitmap, Color, Extent};

const OUTLINE: &str = r#"#version 450
#include "ashglow/material.glsl"

layout(binding = 2) uniform Outline { float texels; };

vec4 material(vec4 color) {
    float near = max(max(sprite_color(vec2(texels, 0.0)).a, sprite_color(vec2(-texels, 0.0)).a),
                     max(sprite_color(vec2(0.0, texels)).a, sprite_color(vec2(0.0, -texels)).a));
    return color + (1.0 - color.a) * near * sprite_data();
}"#;

/// It reaches each edge of its texture, so its outline lies in the material's margin.
const MOTH: [&str; 7] = ["o..#.#..o", "oo..#..oo", "ooo###ooo", ".oo###oo.", "..o###o..", ".oo.#.oo.", ".o.....o."];
const WIDTH: f32 = 1.0;

fn main() -> ashglow::Result<()> {
    window::run("Material", |device| {
        let mut painter = Painter::new(device)?;
        let moth = Bitmap::from_fn(Extent::new(9, 7), |x, y| match MOTH[y as usize].as_bytes()[x as usize] {
            b'#' => [90, 70, 120, 255],
            b'o' => [170, 160, 210, 255],
            _ => [0; 4],
        });
        let moth = Sprite::new(&painter.add_texture_with(&moth, &TextureDesc::NEAREST)?).centered().scale(16.0);
        let shader = Shader::from_glsl("outline.frag", Stage::Fragment, OUTLINE)?;
        let outline = Material::new(&shader, &[])?.with_uniforms(&WIDTH).with_margin(WIDTH);
        Ok(move |frame: &mut Frame, canvas: &Canvas, input: &Input| {
            let mut scene = Scene::new(Color::hex(0x16182a));
            for (place, color) in [(-1.0, 0xff8552), (0.0, 0xffffff), (1.0, 0x5bd0ff)] {
                let sway = (input.time as f32 * 2.0 + place).sin();
                let moth = moth.at(canvas.extent().as_vec2() * 0.5 + vec2(220.0 * place, 0.0)).rotation(0.3 * sway);
                scene.with_material(&outline, |scene| scene.sprite(moth.data(Color::hex(color).premultiplied())));
            }
            painter.draw(frame, canvas, &scene)
        })
    })
}
