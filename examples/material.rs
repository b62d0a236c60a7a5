//! A sprite with a fragment shader of its own, which burns it away along a texture of noise.

use ashglow::draw::{Canvas, Material, Painter, Scene, Sprite};
use ashglow::gpu::{Frame, Image, Shader, Stage};
use ashglow::window::{self, Input};
use ashglow::{Bitmap, Color, Extent};

const BURN: &str = r#"#version 450
#include "ashglow/material.glsl"

layout(binding = 2) uniform Burn { float progress; };
layout(binding = 3) uniform sampler2D noise;

vec4 material(vec4 color) {
    float left = texture(noise, sprite_uv()).r - progress;
    vec4 ember = vec4(1.0, 0.55, 0.1, 1.0) * color.a;
    return mix(ember, color, smoothstep(0.02, 0.12, left)) * smoothstep(0.0, 0.01, left);
}"#;

fn main() -> ashglow::Result<()> {
    window::run("Material", |device| {
        let mut painter = Painter::new(device)?;
        let hash = |x: u32, y: u32| ((x * 131 + y * 517).pow(2).wrapping_mul(0x9e37_79b9) >> 24) as u8;
        let noise = Bitmap::from_fn(Extent::new(16, 16), |x, y| [hash(x, y), 0, 0, 255]);
        let burn = Material::new(&Shader::from_glsl("burn.frag", Stage::Fragment, BURN)?, &[])?
            .with_textures(&[&Image::from_bitmap(device, "noise", &noise)?]);
        Ok(move |frame: &mut Frame, canvas: &Canvas, input: &Input| {
            let mut scene = Scene::new(Color::hex(0x16182a));
            let disc = Sprite::circle(240.0).at(canvas.extent().as_vec2() * 0.5).tint(Color::hex(0x5b8cff));
            let progress = 0.25 + 0.35 * (input.time as f32).sin();
            scene.with_material(&burn.with_uniforms(&progress), |scene| scene.sprite(disc));
            painter.draw(frame, canvas, &scene)
        })
    })
}
