//! A mip chain made by passes that each read one level and draw the next, and tint it so that it can be told apart.
//! The floor shows it three ways: with the first level alone, trilinear, and anisotropic.

use ashglow::draw::Canvas;
use ashglow::gpu::*;
use ashglow::window::{self, Input};
use ashglow::{Bitmap, Extent, Rect};

const HALVE: &str = "#version 450
    layout(binding = 0) uniform sampler2D above;
    layout(location = 0) in vec2 uv;
    layout(location = 0) out vec4 color;
    void main() { color = texture(above, uv) * vec4(1.0, 0.85, 0.6, 1.0); }";
const FLOOR: &str = "#version 450
    layout(binding = 0) uniform sampler2D tiles;
    layout(push_constant) uniform Push { float time; };
    layout(location = 0) in vec2 uv;
    layout(location = 0) out vec4 color;
    void main() {
        float distance = 1.0 / (uv.y + 0.01);
        vec3 light = texture(tiles, vec2((uv.x - 0.5) * distance * 0.5, distance + time * 0.1)).rgb;
        color = vec4(pow(light, vec3(1.0 / 2.2)), 1.0);
    }";

fn main() -> ashglow::Result<()> {
    window::run("Mip chain", |device| {
        let halve = Shader::from_glsl("halve.frag", Stage::Fragment, HALVE)?;
        let halve = GraphicsPipeline::fullscreen(device, "halve", &halve)?;
        let floor = Shader::from_glsl("floor.frag", Stage::Fragment, FLOOR)?;
        let floor = GraphicsPipeline::fullscreen(device, "floor", &floor)?;

        let checker = |x: u32, y: u32| if (x / 32 + y / 32).is_multiple_of(2) { [255; 4] } else { [30, 40, 70, 255] };
        let art = Bitmap::from_fn(Extent::new(256, 256), checker);
        // With an sRGB format, the levels are averaged in linear light.
        let tiles = Image::new(device, &ImageDesc::new("tiles", art.extent(), Format::Rgba8Srgb).mipmapped())?;
        let trilinear = SamplerDesc::new(Filter::Linear, AddressMode::Repeat);
        let samplers =
            [SamplerDesc { max_lod: 0.0, ..trilinear }, trilinear, SamplerDesc { anisotropy: 16, ..trilinear }];

        Ok(move |frame: &mut Frame, canvas: &Canvas, input: &Input| {
            if frame.number() == 1 {
                frame.write_image(&tiles, &[ImageWrite::new(art.extent().rect(), art.pixels())])?;
                // Without the tint, this loop is `frame.generate_mipmaps(&tiles)`.
                for level in 1..tiles.desc().levels {
                    frame.fullscreen_pass(&halve, &tiles.level(level)?, &[tiles.level(level - 1)?.linear()], &[])?;
                }
            }

            let Extent { width, height } = canvas.extent();
            let third = width.div_ceil(3);
            let time = input.time as f32;
            frame.pass(&PassDesc { uses: &[Use::sampled(&tiles)], ..PassDesc::new("floor", canvas) }, |pass| {
                for (column, sampler) in (0..).zip(samplers) {
                    let draw = Draw {
                        bindings: &[tiles.sampled_with(sampler)],
                        push: bytemuck::bytes_of(&time),
                        viewport: Some(Rect::new(column * third as i32, 0, third, height)),
                        ..Draw::vertices(3)
                    };
                    pass.draw(&floor, &draw)?;
                }
                Ok(())
            })
        })
    })
}
