//! Several attachments of mixed formats.

use ashglow::draw::*;
use ashglow::gpu::*;
use ashglow::{Color, Error, Extent, Result};

use crate::support::*;

impl Gpu {
    /// One full-screen draw. `inputs` are its textures, in the order of their bindings.
    pub fn fill<'t>(
        &mut self,
        target: impl Into<Target<'t>>,
        pipeline: &GraphicsPipeline,
        inputs: &[&Image],
    ) -> Result<()> {
        let (uses, bindings): (Vec<_>, Vec<_>) =
            inputs.iter().map(|image| (Use::sampled(image), image.nearest())).unzip();
        let (desc, draw) = (PassDesc::new("fill", target), Draw { bindings: &bindings, ..Draw::vertices(3) });
        self.frame(|frame| frame.pass(&PassDesc { uses: &uses, ..desc }, |pass| pass.draw(pipeline, &draw)))
    }

    /// A full-screen pipeline that writes its attachments as `outputs` say.
    pub fn writing(&self, outputs: &[Output], source: &str) -> Result<GraphicsPipeline> {
        let (vertex, fragment) = (Shader::fullscreen()?, glsl(Stage::Fragment, source));
        GraphicsPipeline::new(
            &self.device,
            &GraphicsPipelineDesc { outputs, ..GraphicsPipelineDesc::new("test", &vertex, &fragment) },
        )
    }

    fn first_pixel(&mut self, image: &Image) -> Result<[f32; 4]> {
        Ok(self.frame(|frame| frame.read_image(image))?.floats()?[0])
    }
}

fn cleared(format: Format, clear: Clear) -> Attachment {
    Attachment { clear: Some(clear), ..format.into() }
}

#[test]
fn each_attachment_has_its_own_clear_blend_and_write_mask() {
    with_gpu(|gpu| {
        let attachments = &[
            cleared(Format::Rgba8, Color::from(BLUE).into()),
            cleared(Format::Rgba16Float, Clear::Float([10.0, 20.0, 30.0, 40.0])),
            cleared(Format::Rgba32Float, Clear::Float([1e30, -2.0, -3.0, -4.0])),
            cleared(Format::R32Sint, Clear::Int([i32::MIN; 4])),
        ];
        let desc = FramebufferDesc { attachments, ..FramebufferDesc::new("mixed", Extent::new(2, 2)) };
        let target = Framebuffer::new(&gpu.device, &desc)?;
        let some = Output { channels: Channels::G | Channels::A, ..Output::REPLACE };
        let pipeline = gpu.writing(
            &[Output::blended(Blend::OVER), Output::blended(Blend::ADD), some, Output::SKIP],
            "layout(location = 0) out vec4 a; layout(location = 1) out vec4 b;
             layout(location = 2) out vec4 c; layout(location = 3) out int d;
             void main() { a = vec4(0.6, 0, 0, 0.6); b = vec4(1, 2, -64, 4); c = vec4(5, 6, 7, 8); d = 1; }",
        )?;
        gpu.fill(&target, &pipeline, &[])?;
        let [a, b, c, d] = target.colors() else { panic!() };
        assert_near(gpu.read(a)?[0], [153, 0, 102, 255], 1);
        assert_eq!((gpu.first_pixel(b)?, gpu.first_pixel(c)?), ([11.0, 22.0, -34.0, 44.0], [1e30, 6.0, -3.0, 8.0]));
        assert_eq!(gpu.read::<i32>(d)?, [i32::MIN; 4]);
        Ok(())
    });
}

#[test]
fn as_many_attachments_as_the_device_has_are_written_sampled_and_read_back() {
    use Format::*;
    with_gpu(|gpu| {
        let all = [R32Uint, Rgba8Srgb, R32Sint, Rgba16Float, Rgba8, Rgba32Float, R32Float, R16Float];
        let formats = &all[..(gpu.device.limits().color_attachments as usize).min(all.len())];
        let (mut writer, mut writes, mut reader, mut reads) =
            (String::new(), String::new(), String::new(), String::new());
        for (n, format) in formats.iter().enumerate() {
            let (prefix, value) = match format.numeric() {
                Numeric::Float => ("", (n as f32 / 10.0).to_string()),
                Numeric::Int => ("i", "-16777217".into()),
                Numeric::Uint => ("u", "0xfffffffdu".into()),
            };
            writer += &format!("layout(location = {n}) out {prefix}vec4 a{n};");
            writes += &format!("a{n} = {prefix}vec4({value});");
            reader += &format!("layout(binding = {n}) uniform {prefix}sampler2D a{n};");
            reads += &format!("good |= uint(abs(float(texelFetch(a{n}, ivec2(2), 0).x - {value})) < 0.004) << {n};");
        }
        let writer = gpu.fullscreen(&format!("{writer} void main() {{ {writes} }}"))?;
        let reader = gpu
            .fullscreen(&format!("{reader} layout(location = 0) out uint good; void main() {{ good = 0; {reads} }}"))?;
        let (mut target, verdict) = (gpu.framebuffer(3, 3, formats)?, gpu.image("verdict", 1, 1, R32Uint)?);
        let mut compiled = Vec::new();
        for extent in [Extent::new(3, 3), Extent::new(65, 7)] {
            target.resize(extent)?;
            gpu.fill(&target, &writer, &[])?;
            gpu.fill(&verdict, &reader, &target.colors().iter().collect::<Vec<_>>())?;
            assert_eq!(gpu.read::<u32>(&verdict)?, [(1 << formats.len()) - 1]);
            assert_eq!(gpu.read::<u32>(&target.colors()[0])?, vec![0xffff_fffd; extent.area() as usize]);
            assert_near(gpu.read(&target.colors()[1])?[0], [89, 89, 89, 26], 1);
            for (n, image) in target.colors().iter().enumerate().skip(3) {
                assert!((gpu.first_pixel(image)?[0] - n as f32 / 10.0).abs() < 0.004, "{image:?}");
            }
            compiled.push(gpu.device.pipelines_compiled().0);
        }
        assert_eq!(compiled[0], compiled[1], "the resize rebuilt a pipeline");
        Ok(())
    });
}

#[test]
fn depth_and_stencil_are_sampled_in_one_pass_and_read_back_in_either_format() {
    use ash::vk::Format as Raw;
    for hidden in [None, Some(Raw::D32_SFLOAT_S8_UINT)] {
        with_restricted_gpu(Restrictions { without_format: hidden, ..restrictions() }, |gpu| {
            if !gpu.device.adapter().support(Format::DepthStencil).target {
                assert!(matches!(gpu.canvas(2, 1), Err(Error::Unsupported(_))) && hidden.is_some());
                return Ok(());
            }
            let (white, canvas) = (gpu.solid(1, 1, WHITE)?, gpu.canvas(2, 1)?);
            let mut scene = Scene::new(Color::BLACK);
            let dot = |scene: &mut Scene| scene.sprite(Sprite::new(&white).depth(0.25));
            scene.with_mask(Mask::Inside, dot, |scene| scene.with_mask(Mask::Inside, dot, dot));
            gpu.draw(&canvas, &scene)?;
            let (depth, copy) = (canvas.framebuffer().depth().unwrap(), gpu.image("copy", 2, 1, Format::Rg16Float)?);
            let pipeline = gpu.fullscreen(
                "layout(binding = 0) uniform sampler2D depth; layout(binding = 1) uniform usampler2D stencil;
                 layout(location = 0) in vec2 uv; layout(location = 0) out vec2 both;
                 void main() { both = vec2(texture(depth, uv).x, texture(stencil, uv).x); }",
            )?;
            gpu.fill(&copy, &pipeline, &[depth, depth])?;
            let sampled = gpu.frame(|frame| frame.read_image(&copy))?.floats()?;
            assert!((sampled[0][0] - 0.25).abs() < 1e-3 && (sampled[0][1], sampled[1]) == (2.0, [1.0, 0.0, 0.0, 1.0]));
            assert!((gpu.read::<f32>(depth)?[0] - 0.25).abs() < 1e-6);
            assert_eq!(gpu.frame(|frame| frame.read_stencil(depth))?.values::<u8>()?, [2, 0]);
            Ok(())
        });
    }
}
