//! Each wrong use of attachments is refused before Vulkan sees it, by an error that names the pass, the attachment and
//! the fix.

use ashglow::draw::*;
use ashglow::gpu::*;
use ashglow::{Color, Misuse, Rect};

use crate::support::*;

const WHITE_OUT: &str = "layout(location = 0) out vec4 color; void main() { color = vec4(1); }";
const COPY: &str = "layout(binding = 0) uniform sampler2D source; layout(location = 0) out vec4 color;
                    void main() { color = texelFetch(source, ivec2(0), 0); }";

#[test]
fn blending_on_an_integer_target() {
    with_gpu(|gpu| {
        for (format, scalar) in [(Format::R32Sint, "int"), (Format::R32Uint, "uint")] {
            let source = format!("layout(location = 1) out {scalar} id; void main() {{ id = 1; }}");
            let pipeline = gpu.writing(&[Output::blended(Blend::OVER); 2], &source)?;
            let result = gpu.fill(&gpu.framebuffer(1, 1, &[Format::Rgba8, format])?, &pipeline, &[]);
            assert_misuse(result, Misuse::Blend, &["pass 'fill'", "target.color1", "outputs[1] to Output::REPLACE"]);
        }
        let counts = gpu.image("counts", 1, 1, Format::R32Uint)?;
        let result = gpu.painter.draw(&mut gpu.queue.begin_frame()?, &counts, &Scene::new(None));
        assert_misuse(result, Misuse::Blend, &["sprites", "counts", "use Rgba8"]);
        Ok(())
    });
}

#[test]
fn a_clear_of_the_wrong_type() {
    with_gpu(|gpu| {
        let target = gpu.framebuffer(1, 1, &[Format::Rgba8, Format::R32Sint, Format::Depth])?;
        let wrong = [
            (Clear::Int([0; 4]), "target.color0", "like Clear::Float"),
            (Clear::Float([-1.0; 4]), "target.color1", "like Clear::Int"),
            (Clear::Color(Color::WHITE), "target.depth", "like Clear::DepthStencil"),
        ];
        for (index, (clear, attachment, fix)) in wrong.into_iter().enumerate() {
            let mut loads = [Load::Clear; 3];
            loads[index] = Load::ClearTo(clear);
            let desc = PassDesc { loads: &loads, ..PassDesc::new("wipe", &target) };
            let result = gpu.frame(|frame| frame.pass(&desc, |_| Ok(())));
            assert_misuse(result, Misuse::ClearType, &["pass 'wipe'", attachment, fix]);
            let result = gpu.frame(|frame| frame.clear(&target.images()[index], clear));
            assert_misuse(result, Misuse::ClearType, &[attachment, fix]);
            let mut attachments = target.desc().attachments.to_vec();
            attachments[index].clear = Some(clear);
            let made = Framebuffer::new(&gpu.device, &FramebufferDesc { attachments: &attachments, ..target.desc() });
            assert_misuse(made, Misuse::ClearType, &[attachment, fix]);
            attachments[index] = Attachment { clear: None, load: loads[index], ..attachments[index] };
            let made = Framebuffer::new(&gpu.device, &FramebufferDesc { attachments: &attachments, ..target.desc() });
            assert_misuse(made, Misuse::ClearType, &[attachment, fix]);
        }
        Ok(())
    });
}

#[test]
fn a_shader_output_of_the_wrong_type() {
    with_gpu(|gpu| {
        for (format, given, fix) in [
            (Format::R32Sint, "float", "declare it as int"),
            (Format::R32Sint, "uint", "declare it as int"),
            (Format::R32Uint, "int", "declare it as uint"),
            (Format::Rgba8, "ivec4", "declare it as vec4"),
            (Format::Rgba8, "vec3", "declare it as vec4"),
        ] {
            let pipeline = gpu
                .fullscreen(&format!("layout(location = 1) out {given} mine; void main() {{ mine = {given}(1); }}"))?;
            let result = gpu.fill(&gpu.framebuffer(1, 1, &[Format::Rgba8, format])?, &pipeline, &[]);
            assert_misuse(
                result,
                Misuse::OutputType,
                &["pass 'fill'", &format!("'mine' is {given}"), "target.color1", fix],
            );
        }
        // Blending by the source's alpha needs one, even where the attachment has none.
        let pipeline =
            gpu.writing(&[Output::blended(Blend::OVER)], "layout(location = 0) out float x; void main() { x = 1; }")?;
        assert_misuse(
            gpu.fill(&gpu.image("red", 1, 1, Format::R8)?, &pipeline, &[]),
            Misuse::OutputType,
            &["red", "vec4"],
        );
        Ok(())
    });
}

#[test]
fn mismatched_sizes_or_sample_counts() {
    with_gpu(|gpu| {
        let (color, pipeline) = ([gpu.image("colour", 4, 4, Format::Rgba8)?], gpu.fullscreen(WHITE_OUT)?);
        let narrow = gpu.image("narrow", 3, 4, Format::Depth)?;
        let result = gpu.fill(Target::new(&color, Some(&narrow)), &pipeline, &[]);
        assert_misuse(
            result,
            Misuse::SizeMismatch,
            &["pass 'fill'", "'narrow', 3x4", "'colour', 4x4", "make them equal"],
        );
        let smooth = Image::new(
            &gpu.device,
            &ImageDesc { label: "smooth", samples: 4, ..ImageDesc::new("", color[0].extent(), Format::Rgba8) },
        )?;
        let result = gpu.fill(Target::new(&[color[0].clone(), smooth.clone()], None), &pipeline, &[]);
        assert_misuse(result, Misuse::SampleMismatch, &["pass 'fill'", "smooth", "has 4", "colour", "make them equal"]);
        assert_misuse(gpu.read::<u32>(&smooth), Misuse::SampleMismatch, &["smooth", "use a Framebuffer"]);
        Ok(())
    });
}

#[test]
fn too_many_attachments() {
    with_gpu(|gpu| {
        let most = gpu.device.limits().color_attachments as usize;
        let (count, limit) = (format!("{} colour attachments", most + 1), format!("allows {most}"));
        let made = gpu.framebuffer(1, 1, &vec![Format::Rgba8; most + 1]);
        assert_misuse(made, Misuse::TooManyAttachments, &["framebuffer 'target'", &count, &limit, "split"]);
        let made = gpu.framebuffer(1, 1, &[Format::Depth, Format::Rgba8, Format::DepthStencil]);
        assert_misuse(made, Misuse::TooManyAttachments, &["framebuffer 'target'", "2 depth", "keep one"]);
        let images: Vec<Image> = (0..=most).map(|_| gpu.image("one", 1, 1, Format::R8).unwrap()).collect();
        let result = gpu.fill(Target::new(&images, None), &gpu.fullscreen(WHITE_OUT)?, &[]);
        assert_misuse(result, Misuse::TooManyAttachments, &["pass 'fill'", &count, &limit, "split"]);
        let desc = PassDesc { loads: &[Load::Keep; 2], ..PassDesc::new("keep", &images[0]) };
        let result = gpu.frame(|frame| frame.pass(&desc, |_| Ok(())));
        assert_misuse(result, Misuse::TooManyAttachments, &["pass 'keep'", "2 loads", "1 attachment"]);
        Ok(())
    });
}

#[test]
fn sampling_the_current_target() {
    with_gpu(|gpu| {
        let pipeline = gpu.fullscreen(COPY)?;
        for samples in [1, 4] {
            let plain = gpu.framebuffer(1, 1, &[Format::Rgba8, Format::Depth])?;
            let target = Framebuffer::new(&gpu.device, &FramebufferDesc { samples, ..plain.desc() })?;
            for image in target.images() {
                let words = ["pass 'fill'", image.label(), "PingPong"];
                assert_misuse(gpu.fill(&target, &pipeline, &[image]), Misuse::Feedback, &words);
                let draw = Draw { bindings: &[image.nearest()], ..Draw::vertices(3) };
                let undeclared =
                    gpu.frame(|frame| frame.pass(&PassDesc::new("fill", &target), |pass| pass.draw(&pipeline, &draw)));
                assert_misuse(undeclared, Misuse::Feedback, &words);
            }
        }
        Ok(())
    });
}

#[test]
fn an_undeclared_read_after_which_the_frame_goes_on() {
    with_gpu(|gpu| {
        let (source, target) = (gpu.image("noise", 1, 1, Format::Rgba8)?, gpu.image("target", 1, 1, Format::Rgba8)?);
        let (copy, white) = (gpu.fullscreen(COPY)?, gpu.fullscreen(WHITE_OUT)?);
        let (desc, draw) =
            (PassDesc::new("blur", &target), Draw { bindings: &[source.nearest()], ..Draw::vertices(3) });
        gpu.frame(|frame| {
            let words = ["pass 'blur'", "binding 0 ('source')", "'noise'", "add Use::sampled"];
            assert_misuse(frame.pass(&desc, |pass| pass.draw(&copy, &draw)), Misuse::Undeclared, &words);
            frame.pass(&desc, |pass| pass.draw(&white, &Draw::vertices(3)))
        })?;
        assert_eq!(gpu.read::<[u8; 4]>(&target)?, [WHITE]);
        Ok(())
    });
}

#[test]
fn a_resource_from_another_device() {
    with_gpu(|other| {
        let (theirs, their_pipeline) = (other.canvas(1, 1)?, other.fullscreen(WHITE_OUT)?);
        let (their_picker, mut their_outline) = (Picker::new(&other.device)?, Outline::new(&other.device)?);
        with_gpu(|gpu| {
            let (ours, copy, rect) = (
                gpu.framebuffer(1, 1, &[Format::Rgba8, Format::R32Sint])?,
                gpu.fullscreen(COPY)?,
                Rect::new(0, 0, 1, 1),
            );
            let refused = |result, words: &[&str]| {
                assert_misuse::<()>(
                    result,
                    Misuse::ForeignResource,
                    &[words, &["another device's", "on this"]].concat(),
                );
            };
            refused(gpu.fill(&theirs, &copy, &[]), &["pass 'fill'", "canvas.color0"]);
            refused(gpu.fill(&ours, &copy, &[theirs.color()]), &["pass 'fill'", "canvas.color0"]);
            refused(gpu.fill(&ours, &their_pipeline, &[]), &["pass 'fill'", "'test'"]);
            refused(gpu.read::<u32>(theirs.color()).map(drop), &["canvas.color0"]);
            gpu.on_each_path(|gpu| {
                refused(gpu.draw(&theirs, &Scene::new(Color::BLACK)).map(drop), &["canvas.color0"]);
                Ok(())
            })?;
            let frame = &mut gpu.queue.begin_frame()?;
            refused(Pick::at(frame, &theirs, [-5.0; 2]).map(drop), &["canvas.color1"]);
            refused(their_picker.visible(frame, &ours, rect).map(drop), &["pick"]);
            refused(their_outline.draw(frame, &ours, &ours, [1], &OutlineStyle::default()), &["outline"]);
            Ok(())
        });
        Ok(())
    });
}
