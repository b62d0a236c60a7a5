//! Sprites shaded by the user's own fragment shader.

use ashglow::draw::*;
use ashglow::gpu::*;
use ashglow::{Bitmap, Color, Extent, Misuse, Rect, Result};

use crate::hidden::pick;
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
        let other_set = texture.replace("binding = 3", "set = 1, binding = 1");
        assert_misuse(draw(&other_set), Misuse::Binding, &["set 0"]);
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

#[test]
fn a_material_knows_its_sprites_data_source_flips_turn_and_place() {
    with_gpu(|gpu| {
        let source = "layout(location = 1) out vec4 told;
                      vec4 material(vec4 color) {
                          vec4 all[] = {sprite_data(), sprite_source(), vec4(sprite_center(), sprite_size()),
                              vec4(sprite_flip(), sprite_transposed(), sprite_rotation()), vec4(sprite_world(), 0, 0)};
                          told = all[int(gl_FragCoord.x)];
                          return color;
                      }";
        let telling = material(source, &[])?;
        gpu.solid(9, 9, RED)?;
        let white = gpu.solid(16, 16, WHITE)?;
        let data = [0.1, -3e20, 16_777_215.0, 1e-20];
        let sprite = Sprite::new(&white).source(Rect::new(1, 2, 8, 9)).size([30.0, 40.0]).centered().at([101.0, 52.0]);
        let sprite = sprite.flip(false, true).transposed(true).rotation(0.25).data(data);
        let camera = Camera { position: [100.0, 50.0].into(), zoom: 2.0, rotation: 0.5, ..Camera::default() };
        let mut scene = Scene::new(Color::BLACK);
        scene.set_camera(camera);
        scene.with_material(&telling, |scene| scene.extend([sprite.data([9.0; 4]), sprite]));
        let target = gpu.framebuffer(5, 1, &[Format::Rgba8, Format::Rgba32Float])?;
        let mut frame = gpu.queue.begin_frame()?;
        gpu.painter.draw(&mut frame, &target, &scene)?;
        frame.submit()?;
        let told: Vec<[f32; 4]> = gpu.read(&target.colors()[1])?;
        assert_eq!(told[..4], [data, [1.0, 2.0, 8.0, 9.0], [101.0, 52.0, 30.0, 40.0], [0.0, 1.0, 1.0, 0.25]]);
        let world = camera.to_world([4.5, 0.5], target.extent().rect());
        assert!(world.abs_diff_eq([told[4][0], told[4][1]].into(), 1e-3), "{:?} is not {world}", told[4]);
        Ok(())
    });
}

#[test]
fn an_outline_fills_the_margin_and_shows_no_neighbour_in_the_sheet() {
    with_gpu(|gpu| {
        let source = "vec4 material(vec4 color) {
                          float near = max(max(sprite_color(vec2(1, 0)).a, sprite_color(vec2(-1, 0)).a),
                                           max(sprite_color(vec2(0, 1)).a, sprite_color(vec2(0, -1)).a));
                          return color + (1.0 - color.a) * near * sprite_data();
                      }";
        let outline = material(source, &[])?.with_margin(2.0);
        let sheet = Bitmap::from_fn(Extent::new(6, 6), |x, y| if x / 2 == 1 && y / 2 == 1 { RED } else { BLUE });
        let sheet = gpu.painter.add_texture_with(&sheet, &TextureDesc::NEAREST)?;
        let (canvas, mut picker) = (gpu.canvas(30, 30)?, Picker::new(&gpu.device)?);
        // Each texel takes five pixels. The second sprite is off the target, all but its outline.
        let frame = Sprite::new(&sheet).source(Rect::new(2, 2, 2, 2)).scale(5.0).centered().data([0.0, 1.0, 0.0, 1.0]);
        let sprites =
            [frame.at([10.0, 10.0]).rotation(std::f32::consts::FRAC_PI_2).id(1), frame.at([38.0, 25.0]).id(2)];
        let mut retained = Retained::new();
        let far = (0..2000).map(|index| frame.at([1000.0, index as f32]));
        far.chain(sprites).try_for_each(|sprite| retained.insert(sprite).map(drop))?;
        let mut scenes = [(); 2].map(|()| Scene::new(Color::BLACK));
        scenes[0].with_material(&outline, |scene| scene.extend(sprites));
        scenes[1].with_material(&outline, |scene| scene.retained(&retained, 0));
        for scene in &scenes {
            let picture = gpu.draw(&canvas, scene)?;
            for (x, y) in (0..900).map(|at| (at % 30, at / 30)) {
                let wanted = match (x / 5, y / 5) {
                    (1..=2, 1..=2) => (RED, 1),
                    (1..=2, 0 | 3) | (0 | 3, 1..=2) => (GREEN, 1),
                    _ if x >= 28 && y >= 20 => (GREEN, 2),
                    _ => (BLACK, -1),
                };
                assert_eq!((picture.color(x, y), picture.id(x, y)), wanted, "at ({x}, {y})");
            }
            assert_eq!(pick(gpu, &mut picker, &canvas, scene, Rect::new(29, 22, 1, 1))?, [[2], [2]]);
        }
        scenes[0].with_material(&outline.with_margin(f32::NAN), |_| {});
        assert_misuse(gpu.draw(&canvas, &scenes[0]), Misuse::Value, &["margin", "NaN"]);
        Ok(())
    });
}

#[test]
fn equal_materials_share_a_draw_and_others_do_not() {
    with_gpu(|gpu| {
        let source = "layout(binding = 2) uniform Look { vec4 look; }; layout(binding = 3) uniform sampler2D more;
                      vec4 material(vec4 color) { return look * texture(more, vec2(0)) * sprite_data(); }";
        let (white, other) = (gpu.pixel(WHITE), gpu.pixel(BLUE));
        let make = || Ok(material(source, &[])?.with_uniforms(&[1.0_f32; 4]).with_textures(&[&white]));
        let [first, again] = [make(), make()].map(Result::<Material>::unwrap);
        let canvas = Canvas::new(&gpu.device, &CanvasDesc::new(Extent::new(3, 1)))?;
        let mut draws_with = |last: Material| -> Result<_> {
            let mut scene = Scene::new(Color::BLACK);
            for (x, material) in [first.clone(), first.with_uniforms(&[1.0_f32; 4]), last].iter().enumerate() {
                let dot = Sprite::rectangle([1.0; 2]).at([x as f32, 0.0]).data([x as f32 / 2.0, 0.0, 1.0, 1.0]);
                scene.with_material(material, |scene| scene.sprite(dot));
            }
            let color = gpu.draw(&canvas, &scene)?.color(2, 0);
            Ok((gpu.queue.last_frame().counters().draws, color))
        };
        assert_eq!(draws_with(again)?, (1, [255, 0, 255, 255]));
        assert_eq!(draws_with(first.with_textures(&[&other]))?, (2, BLUE));
        assert_eq!(draws_with(first.with_uniforms(&[1.0_f32, 0.0, 0.0, 1.0]))?, (2, RED));
        Ok(())
    });
}
