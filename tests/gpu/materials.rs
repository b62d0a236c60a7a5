//! Sprites shaded by the user's own fragment shader.

use ashglow::draw::*;
use ashglow::gpu::*;
use ashglow::{Color, Extent, Misuse, Result};

use crate::support::*;

pub fn material(source: &str, outputs: &[Output]) -> Result<Material> {
    Material::new(&glsl(Stage::Fragment, &format!("#include \"ashglow/material.glsl\"\n{source}")), outputs)
}

#[test]
fn a_material_has_uniforms_textures_and_outputs_of_its_own() {
    with_gpu(|gpu| {
        let source = "layout(binding = 2) uniform Glow { vec4 glow; };
                      layout(binding = 3) uniform sampler2D stripes;
                      layout(location = 1) out vec4 emitted; layout(location = 3) out uint doubled;
                      vec4 material(vec4 color) {
                          color *= texture(stripes, sprite_uv());
                          emitted = glow * color.a;
                          doubled = sprite_id() * 2;
                          return color;
                      }";
        let sampler = Some(Sampler::NEAREST);
        let desc = ImageDesc { sampler, ..ImageDesc::new("stripes", Extent::new(2, 1), Format::Rgba8) };
        let stripes = Image::with_data(&gpu.device, &desc, &[GREEN, [0; 4]])?;
        let glowing = material(source, &[Output::blended(Blend::ADD)])?.with_textures(&[&stripes]);
        let white = gpu.solid(2, 1, WHITE)?;
        let mut scene = Scene::new(Color::BLACK);
        for (id, glow) in [(1, 2.0_f32), (2, 8.0)] {
            scene.with_material(&glowing.with_uniforms(&[glow; 4]), |scene| scene.sprite(Sprite::new(&white).id(id)));
        }
        scene.sprite(Sprite::new(&white).at([2.0, 0.0]).id(3));
        for samples in [1, 4] {
            let attachments = &[Format::Rgba8, Format::Rgba16Float, Format::R32Sint, Format::R32Uint];
            let desc = FramebufferDesc { attachments, samples, ..FramebufferDesc::new("lit", Extent::new(3, 1)) };
            let target = Framebuffer::new(&gpu.device, &desc)?;
            gpu.on_each_path(|gpu| {
                let mut frame = gpu.queue.begin_frame()?;
                gpu.painter.draw(&mut frame, &target, &scene)?;
                frame.submit()?;
                let [color, emitted, ids, doubled] = target.colors() else { panic!() };
                assert_eq!((gpu.read(color)?, gpu.read(ids)?), (vec![GREEN, BLACK, WHITE], vec![2, -1, 3]));
                assert_eq!(gpu.frame(|frame| frame.read_image(emitted))?.floats()?, [[10.0; 4], [0.0; 4], [0.0; 4]]);
                // An output that is replaced follows the ids, so a sprite's empty corners leave it alone.
                assert_eq!(gpu.read::<u32>(doubled)?, [4, 0, 0]);
                Ok(())
            })?;
        }
        Ok(())
    });
}

#[test]
fn one_material_serves_targets_with_ids_anywhere_or_nowhere() {
    use Format::*;
    with_gpu(|gpu| {
        let (white, mut scene) = (gpu.solid(1, 1, WHITE)?, Scene::new(Color::BLACK));
        let red = material("vec4 material(vec4 color) { return color * vec4(1, 0, 0, 1); }", &[])?;
        scene.with_material(&red, |scene| scene.sprite(Sprite::new(&white).id(5)));
        for formats in [&[Rgba8][..], &[R32Sint], &[Rgba8, Rgba8, Rgba8, R32Sint], &[Depth, Rgba8, R32Sint]] {
            let target = gpu.framebuffer(1, 1, formats)?;
            let mut frame = gpu.queue.begin_frame()?;
            gpu.painter.draw(&mut frame, &target, &scene)?;
            frame.submit()?;
            let first = target.colors().iter().position(|image| image.format() == Rgba8);
            for (index, image) in target.colors().iter().enumerate() {
                let wanted = if image.format() == R32Sint {
                    5_i32.to_ne_bytes()
                } else if first == Some(index) {
                    RED
                } else {
                    [0; 4]
                };
                assert_eq!(gpu.read::<[u8; 4]>(image)?, [wanted], "{index} of {formats:?}");
            }
        }
        Ok(())
    });
}

#[test]
fn a_material_that_does_not_fit_says_what_it_lacks() {
    with_gpu(|gpu| {
        let (white, canvas) = (gpu.solid(1, 1, WHITE)?, gpu.canvas(1, 1)?);
        let mut draw = |source: &str| {
            let mut scene = Scene::new(Color::BLACK);
            scene.with_material(&material(source, &[])?, |scene| scene.sprite(Sprite::new(&white)));
            gpu.draw(&canvas, &scene)
        };
        let uniforms = "layout(binding = 2) uniform Look { vec4 look; }; vec4 material(vec4 c) { return look; }";
        assert_misuse(draw(uniforms), Misuse::Binding, &["test.glsl", "16 bytes", "with_uniforms"]);
        let texture =
            "layout(binding = 3) uniform sampler2D noise; vec4 material(vec4 c) { return texture(noise, c.xy); }";
        assert_misuse(draw(texture), Misuse::Binding, &["noise", "with_textures"]);
        let output = "layout(location = 1) out vec4 more; vec4 material(vec4 c) { more = c; return c; }";
        assert_misuse(draw(output), Misuse::OutputType, &["location 1", "ids"]);
        let ids_first = gpu.framebuffer(1, 1, &[Format::R32Sint, Format::Rgba8])?;
        let result = gpu.painter.draw(&mut gpu.queue.begin_frame()?, &ids_first, &Scene::new(None));
        assert_misuse(result, Misuse::FormatMismatch, &["target.color1", "first"]);
        let plain = glsl(Stage::Fragment, "layout(location = 0) out vec4 color; void main() { color = vec4(1); }");
        assert!(Material::new(&plain, &[]).unwrap_err().to_string().contains("ashglow/material.glsl"));
        let outdated = "layout(push_constant) uniform View { vec4 axes; }; layout(location = 7) out int id;
                        void main() { id = int(axes.x); }";
        let error = Material::new(&glsl(Stage::Fragment, outdated), &[]).unwrap_err();
        assert!(error.to_string().contains("compile it again"), "{error}");
        Ok(())
    });
}
