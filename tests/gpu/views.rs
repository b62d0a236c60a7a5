//! Views of mip levels and array layers, and the barriers between them.

use ashglow::draw::{Scene, Sprite};
use ashglow::gpu::*;
use ashglow::{Color, Extent, Misuse, Rect, Result};

use crate::support::*;

const SUM_OF_FOUR: &str = "layout(binding = 0) uniform usampler2D above; layout(location = 0) out uint sum;
    void main() {
        sum = 0u;
        for (int i = 0; i < 4; i++) sum += texelFetch(above, ivec2(gl_FragCoord.xy) * 2 + ivec2(i & 1, i >> 1), 0).r;
    }";

fn numbers(side: u32, levels: u32, layers: u32) -> ImageDesc<'static> {
    ImageDesc { levels, layers, ..ImageDesc::new("numbers", Extent::new(side, side), Format::R32Uint) }
}

/// The first pixel of each layer of each level.
fn corners(gpu: &mut Gpu, image: &Image) -> Result<Vec<Vec<u32>>> {
    let desc = image.desc();
    let mut corner = |level, layer| Ok(gpu.read::<u32>(&image.level(level)?.layer(layer)?)?[0]);
    (0..desc.levels).map(|level| (0..desc.level_layers(level)).map(|layer| corner(level, layer)).collect()).collect()
}

fn barriers_of_last_pass(frame: &Frame) -> Vec<String> {
    frame.log().passes().last().unwrap().barriers.iter().map(ToString::to_string).collect()
}

#[test]
fn a_pass_reads_one_level_and_draws_the_next_with_a_barrier_for_each() {
    with_gpu(|gpu| {
        let image = Image::new(&gpu.device, &numbers(4, 3, 1))?;
        let pipeline = gpu.fullscreen(SUM_OF_FOUR)?;
        let barriers = gpu.frame(|frame| {
            frame.clear(&image.level(0)?, Clear::Uint([1; 4]))?;
            for level in 1..3 {
                frame.fullscreen_pass(&pipeline, &image.level(level)?, &[image.level(level - 1)?.sampled()], &[])?;
            }
            Ok(barriers_of_last_pass(frame))
        })?;
        assert_eq!(
            barriers,
            [
                "numbers (level 1, layer 0): COLOR_ATTACHMENT_OUTPUT/COLOR_ATTACHMENT_WRITE -> \
                 FRAGMENT_SHADER/SHADER_SAMPLED_READ, COLOR_ATTACHMENT_OPTIMAL -> SHADER_READ_ONLY_OPTIMAL",
                "numbers (level 2, layer 0): NONE/NONE -> COLOR_ATTACHMENT_OUTPUT/COLOR_ATTACHMENT_WRITE, \
                 UNDEFINED -> COLOR_ATTACHMENT_OPTIMAL",
            ]
        );
        assert_eq!(corners(gpu, &image)?, [[1], [4], [16]]);
        Ok(())
    });
}

#[test]
fn a_compute_pass_stores_to_a_level_of_a_mipmapped_image() {
    with_gpu(|gpu| {
        let image = Image::new(&gpu.device, &ImageDesc { clear: Some(Clear::Uint([5; 4])), ..numbers(2, 2, 2) })?;
        let pipeline = gpu.compute(
            "layout(binding = 0, r32ui) readonly uniform uimage2D above;
             layout(binding = 1, r32ui) writeonly uniform uimage2D below;
             void main() { imageStore(below, ivec2(0), imageLoad(above, ivec2(1)) + 1u); }",
        )?;
        let above = image.view(..1, ..1)?;
        let below = image.view(1.., 1..)?;
        let desc = ComputeDesc { name: "down", uses: &[Use::read(&above), Use::overwrite(&below)] };
        let dispatch = Dispatch { bindings: &[above.storage(), below.storage()], ..Dispatch::groups(1, 1, 1) };
        gpu.frame(|frame| frame.compute(&desc, |pass| pass.dispatch(&pipeline, &dispatch)))?;
        assert_eq!(corners(gpu, &image)?, [[5, 5], [5, 6]]);
        Ok(())
    });
}

#[test]
fn replacing_a_part_keeps_the_data_that_the_rest_was_made_with() {
    with_gpu(|gpu| {
        let fresh = |gpu: &Gpu| Image::with_data(&gpu.device, &numbers(1, 1, 3), &[1_u32, 2, 3]);
        let image = fresh(gpu)?;
        let mut dropped = gpu.queue.begin_frame()?;
        dropped.clear(&image.layer(0)?, Clear::Uint([8; 4]))?;
        drop(dropped);
        gpu.frame(|frame| frame.clear(&image.layer(1)?, Clear::Uint([9; 4])))?;
        assert_eq!(corners(gpu, &image)?, [[1, 9, 3]]);

        let image = fresh(gpu)?;
        gpu.frame(|frame| frame.reset(&image.layer(2)?))?;
        assert_eq!(corners(gpu, &image)?, [[1, 2, 0]]);
        Ok(())
    });
}

#[test]
fn random_transfers_between_views_of_one_image_match_a_model() {
    with_gpu(|gpu| {
        const BLANK: u32 = 77;
        let image = Image::new(&gpu.device, &ImageDesc { clear: Some(Clear::Uint([BLANK; 4])), ..numbers(4, 3, 4) })?;
        let mut committed = vec![vec![BLANK; 4]; 3];
        let mut rng = fastrand::Rng::with_seed(1);
        for round in 0..40 {
            let mut model = committed.clone();
            let mut frame = gpu.queue.begin_frame()?;
            for step in 0..4 {
                let [level, other_level] = [rng.u32(..3), rng.u32(..3)];
                let [layer, other_layer] = [rng.u32(..4), rng.u32(..4)];
                let view = image.view(level.., ..=layer)?;
                let other = image.level(other_level)?.layer(other_layer)?;
                let shown = model[level as usize..].iter_mut().map(|layers| &mut layers[..=layer as usize]);
                let value = round * 4 + step;
                match rng.u8(..4) {
                    0 => {
                        frame.clear(&view, Clear::Uint([value; 4]))?;
                        shown.for_each(|layers| layers.fill(value));
                    }
                    1 => {
                        frame.reset(&view)?;
                        shown.for_each(|layers| layers.fill(BLANK));
                    }
                    2 => {
                        let load = Some(Load::ClearTo(Clear::Uint([value; 4])));
                        frame.pass(&PassDesc { load, ..PassDesc::new("draw", &other) }, |_| Ok(()))?;
                        model[other_level as usize][other_layer as usize] = value;
                    }
                    _ if (level, 0) != (other_level, other_layer) => {
                        frame.blit_image(&view, &other)?;
                        model[other_level as usize][other_layer as usize] = model[level as usize][0];
                    }
                    _ => {}
                }
            }
            if rng.u8(..4) > 0 {
                frame.submit()?;
                committed = model;
            } else {
                drop(frame);
            }
            if round % 4 == 3 {
                assert_eq!(corners(gpu, &image)?, committed);
            }
        }
        Ok(())
    });
}

#[test]
fn writes_and_copies_count_from_the_start_of_a_view() {
    with_gpu(|gpu| {
        let image = Image::new(&gpu.device, &numbers(2, 2, 3))?;
        gpu.frame(|frame| {
            let write = ImageWrite { layer: 1, ..ImageWrite::new(Rect::new(0, 0, 1, 1), &[7_u32]) };
            frame.write_image(&image.view(1.., 1..)?, &[write])?;
            let part = ImageCopy { from: Rect::new(0, 0, 1, 1), to: [0, 0] };
            frame.copy_image(&image.view(1.., 1..)?, &image, Some(part))
        })?;
        assert_eq!(corners(gpu, &image)?, [[0, 7, 0], [0, 0, 7]]);
        Ok(())
    });
}

#[test]
fn generated_mip_levels_average_each_layer_and_allocate_nothing() {
    with_gpu(|gpu| {
        let desc = ImageDesc { layers: 2, ..ImageDesc::new("art", Extent::new(4, 2), Format::R8) }.mipmapped();
        let image = Image::new(&gpu.device, &desc)?;
        let pipeline = gpu.fullscreen(
            "layout(binding = 0) uniform sampler2DArray art; layout(location = 0) out vec4 color;
             void main() { color = textureLod(art, vec3(0.5, 0.5, int(gl_FragCoord.x)), 2.0); }",
        )?;
        let target = gpu.image("target", 2, 1, Format::R8)?;
        let record = |frame: &mut Frame| {
            let first = ImageWrite::new(desc.extent.rect(), &[0_u8, 40, 80, 120, 0, 40, 80, 120]);
            frame.write_image(&image.level(0)?, &[first, ImageWrite { layer: 1, data: &[200; 8], ..first }])?;
            frame.generate_mipmaps(&image)?;
            frame.fullscreen_pass(&pipeline, &target, &[image.sampled()], &[])
        };
        let mut frames = |count| (0..count).for_each(|_| gpu.frame(record).unwrap());
        frames(8);
        assert_eq!(allocation_counter::measure(|| frames(8)).count_total, 0);
        assert_eq!(gpu.read::<u8>(&target)?, [60, 200]);

        // The last level was written and the others read, which is two barriers. After them the image is one again.
        let (sampled, cleared) = gpu.frame(|frame| {
            record(frame)?;
            let sampled = barriers_of_last_pass(frame);
            frame.clear(&image, Clear::Float([0.0; 4]))?;
            Ok((sampled, barriers_of_last_pass(frame)))
        })?;
        let parts = |barriers: &[String]| barriers.iter().map(|text| text.split(':').next().unwrap().into()).collect();
        let parts: [Vec<String>; 2] = [parts(&sampled), parts(&cleared)];
        assert_eq!(parts[0], ["art (levels 0..2, layers 0..2)", "art (level 2, layers 0..2)", "target"]);
        assert_eq!(parts[1], ["art"]);
        Ok(())
    });
}

#[test]
fn the_painter_draws_one_view_of_an_image_to_another() {
    with_gpu(|gpu| {
        gpu.on_each_path(|gpu| {
            let desc = ImageDesc { levels: 2, layers: 2, ..ImageDesc::new("pages", Extent::new(2, 2), Format::Rgba8) };
            let image = Image::with_data(&gpu.device, &desc, &[&[RED; 4][..], &[GREEN; 4], &[BLUE; 2]].concat())?;
            let texture = gpu.painter.add_image(&image.view(..1, 1..)?, Sampler::NEAREST)?;
            let mut scene = Scene::new(Color::BLACK);
            scene.sprite(Sprite::new(&texture));
            let target = image.view(1.., 1..)?;
            let mut frame = gpu.queue.begin_frame()?;
            gpu.painter.draw(&mut frame, &target, &scene)?;
            assert_misuse(gpu.painter.draw(&mut frame, &image, &scene), Misuse::MissingUsage, &["level(..)"]);
            frame.submit()?;
            assert_eq!(corners(gpu, &image)?, [[RED, GREEN], [BLUE, GREEN]].map(|row| row.map(u32::from_ne_bytes)));
            Ok(())
        })
    });
}

#[test]
fn overlapping_reads_share_one_barrier_for_each_subresource() {
    with_gpu(|gpu| {
        let image = Image::new(&gpu.device, &numbers(1, 1, 3))?;
        let target = gpu.image("target", 1, 1, Format::R8)?;
        let (first, second) = (image.view(.., ..2)?, image.view(.., 1..)?);
        let uses = &[Use::sampled(&first), Use::sampled(&second).in_vertex_shader()];
        let barriers = gpu.frame(|frame| {
            frame.pass(&PassDesc { uses, ..PassDesc::new("both", &target) }, |_| Ok(()))?;
            Ok(barriers_of_last_pass(frame))
        })?;
        assert_eq!(barriers.len(), 3, "{barriers:?}");
        for (barrier, part) in barriers.iter().zip(["layers 0..2", "layer 2"]) {
            assert!(barrier.contains(part) && barrier.contains("VERTEX_SHADER|FRAGMENT_SHADER"), "{barrier}");
        }
        Ok(())
    });
}

#[test]
fn misused_views_are_refused_with_the_fix() {
    with_gpu(|gpu| {
        let image = Image::new(&gpu.device, &numbers(4, 3, 2))?;
        assert_misuse(image.level(3), Misuse::OutOfBounds, &["numbers", "3 level(s)", "no level 3"]);
        assert_misuse(image.layer(1)?.layer(1), Misuse::OutOfBounds, &["1 layer(s)"]);
        assert_misuse(image.layer(u32::MAX), Misuse::OutOfBounds, &[]);
        assert_misuse(image.view(1..1, ..), Misuse::Empty, &["levels 1..1"]);

        let pipeline = gpu.fullscreen(SUM_OF_FOUR)?;
        let (top, next) = (image.view(..1, ..1)?, image.view(1..2, ..1)?);
        let mut draw = |target: &Image, declared: &Image, bound: &Image| {
            let desc = PassDesc { uses: &[Use::sampled(declared)], ..PassDesc::new("down", target) };
            let draw = Draw { bindings: &[bound.sampled()], ..Draw::vertices(3) };
            gpu.frame(|frame| frame.pass(&desc, |pass| pass.draw(&pipeline, &draw)))
        };
        assert_misuse(draw(&image, &top, &top), Misuse::MissingUsage, &["3 level(s)", "level(..) and layer(..)"]);
        assert_misuse(draw(&next, &image, &top), Misuse::Feedback, &["views that do not overlap"]);
        assert_misuse(draw(&next, &top, &image), Misuse::Feedback, &["is an attachment"]);
        assert_misuse(draw(&next, &top, &image.layer(1)?), Misuse::Undeclared, &["Use::sampled"]);
        draw(&next, &image.level(0)?, &top)?;

        let copied = gpu.frame(|frame| frame.copy_image(&image, &image.level(0)?, None));
        assert_misuse(copied, Misuse::Feedback, &["views that do not overlap"]);
        Ok(())
    });
}

#[test]
fn advice_on_storage_is_true() {
    with_gpu(|gpu| {
        let buffer = Buffer::new(&gpu.device, "arguments", 16)?;
        let sampled = Image::new(&gpu.device, &ImageDesc { usage: Some(ImageUsage::SAMPLED), ..numbers(2, 2, 1) })?;
        let depth = gpu.image("depth", 1, 1, Format::Depth)?;
        let mut declare =
            |uses: &[Use]| gpu.frame(|frame| frame.compute(&ComputeDesc { name: "work", uses }, |_| Ok(())));
        assert_misuse(declare(&[Use::write(&sampled)]), Misuse::MissingUsage, &["add it to ImageDesc::usage"]);
        assert_misuse(declare(&[Use::write(&depth)]), Misuse::MissingUsage, &["for this format"]);
        assert_misuse(declare(&[Use::indirect(&buffer), Use::write(&buffer)]), Misuse::Feedback, &["two buffers"]);
        Ok(())
    });
}

#[test]
fn a_pass_tests_against_the_depth_that_it_samples() {
    with_gpu(|gpu| {
        let vertex = glsl(
            Stage::Vertex,
            "void main() { gl_Position = vec4(gl_VertexIndex / 2 * 4 - 1, gl_VertexIndex % 2 * 4 - 1, 0.5, 1); }",
        );
        let fragment = glsl(
            Stage::Fragment,
            "layout(binding = 0) uniform sampler2D depth; layout(location = 0) out vec4 gap;
             void main() { gap = vec4(texelFetch(depth, ivec2(0), 0).r - gl_FragCoord.z); }",
        );
        let pipeline = |write| {
            let depth = Some(DepthTest { write, ..DepthTest::NEAREST });
            GraphicsPipeline::new(
                &gpu.device,
                &GraphicsPipelineDesc { depth, ..GraphicsPipelineDesc::new("soft", &vertex, &fragment) },
            )
        };
        let (tests, writes) = (pipeline(false)?, pipeline(true)?);

        for (samples, format) in [(1, Format::Depth), (1, Format::DepthStencil), (4, Format::Depth)] {
            let attachments = &[Format::R8, format];
            let desc = FramebufferDesc { attachments, samples, ..FramebufferDesc::new("scene", Extent::new(1, 1)) };
            let scene = Framebuffer::new(&gpu.device, &desc)?;
            let depth = scene.depth().unwrap();
            let draw = Draw { bindings: &[depth.sampled()], ..Draw::vertices(3) };
            let target = Target::from(&scene).with_read_only_depth();
            let soft = PassDesc { uses: &[Use::sampled(depth)], ..PassDesc::new("soft", target) };

            // A blank depth is the far plane, and a near one hides the triangle.
            for (stored, gap) in [(None, 128), (Some(0.75), 64), (Some(0.25), 0)] {
                gpu.frame(|frame| {
                    if let Some(stored) = stored {
                        let loads = &[Load::Clear, Load::ClearTo(Clear::DepthStencil(stored, 0))];
                        frame.pass(&PassDesc { loads, ..PassDesc::new("opaque", &scene) }, |_| Ok(()))?;
                    }
                    frame.pass(&soft, |pass| pass.draw(&tests, &draw))?;
                    frame.pass(&soft, |pass| pass.draw(&tests, &draw))
                })?;
                assert!(gpu.read::<u8>(&scene.colors()[0])?[0].abs_diff(gap) <= 1);
                assert!((gpu.read::<f32>(depth)?[0] - stored.unwrap_or(1.0)).abs() < 1e-6);
            }

            let written = gpu.frame(|frame| frame.pass(&soft, |pass| pass.draw(&writes, &draw)));
            assert_misuse(written, Misuse::Feedback, &["pipeline 'soft'", "read-only"]);
            let writable = gpu.frame(|frame| frame.pass(&PassDesc { target: (&scene).into(), ..soft }, |_| Ok(())));
            assert_misuse(writable, Misuse::Feedback, &["with_read_only_depth()"]);
            let cleared = gpu.frame(|frame| frame.pass(&PassDesc { loads: &[Load::Clear; 2], ..soft }, |_| Ok(())));
            assert_misuse(cleared, Misuse::Value, &["Load::Keep"]);
            if format == Format::DepthStencil {
                let cleared = gpu.frame(|frame| frame.pass(&soft, |pass| pass.clear_stencil(Rect::new(0, 0, 1, 1), 1)));
                assert_misuse(cleared, Misuse::Feedback, &["read-only"]);
            }
        }
        Ok(())
    });
}
