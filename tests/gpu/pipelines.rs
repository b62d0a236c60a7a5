//! Fixed-function state, vertex formats, indirect draws, queries, and passes whose uses are derived.

use ashglow::gpu::*;
use ashglow::{Extent, Misuse, Rect, Result};

use crate::support::*;

/// A triangle that runs anticlockwise over all of the viewport. Its depth is pushed, as a plane in x.
const COVER: &str = "layout(push_constant) uniform Push { float depth; float tilt; };
    void main() {
        vec2 place = vec2(gl_VertexIndex / 2, gl_VertexIndex % 2) * 4 - 1;
        gl_Position = vec4(place, depth + tilt * place.x, 1);
    }";

fn solid(color: &str) -> Shader {
    glsl(Stage::Fragment, &format!("layout(location = 0) out vec4 color; void main() {{ color = vec4({color}); }}"))
}

fn cover(plane: &[f32; 2]) -> Draw<'_> {
    Draw { push: bytemuck::bytes_of(plane), ..Draw::vertices(3) }
}

/// Clears `target`, and draws to it.
fn draw_to(gpu: &mut Gpu, target: &Framebuffer, draws: &[(GraphicsPipelineDesc, Draw)]) -> Result<()> {
    let pipelines = draws.iter().map(|(desc, _)| GraphicsPipeline::new(&gpu.device, desc));
    let pipelines = pipelines.collect::<Result<Vec<_>>>()?;
    let desc = PassDesc { load: Some(Load::Clear), ..PassDesc::new("test", target) };
    gpu.frame(|frame| {
        frame.pass(&desc, |pass| pipelines.iter().zip(draws).try_for_each(|(each, (_, draw))| pass.draw(each, draw)))
    })
}

#[test]
fn depth_is_biased_and_clamped() {
    let vertex = glsl(Stage::Vertex, COVER);
    let depth = Some(DepthTest { compare: Compare::Always, write: true });
    let plain = GraphicsPipelineDesc { depth, ..GraphicsPipelineDesc::new("depth", &vertex, None) };
    with_gpu(|gpu| {
        let device = gpu.device.clone();
        let target = gpu.framebuffer(1, 1, &[Format::Depth])?;
        let mut depth_of = |desc, plane| -> Result<f32> {
            draw_to(gpu, &target, &[(desc, cover(&plane))])?;
            Ok(gpu.read(&target.images()[0])?[0])
        };
        let biased = |depth_bias| GraphicsPipelineDesc { depth_bias, ..plain };
        let is_near = |got: f32, wanted: f32| (got - wanted).abs() < 1e-3;

        assert!(depth_of(biased(DepthBias::new(64.0, 0.0)), [0.5, 0.0])? > depth_of(plain, [0.5, 0.0])?);
        // The one pixel spans two units of x, so the depth changes by 0.1 across it.
        assert!(is_near(depth_of(biased(DepthBias::new(0.0, 2.0)), [0.5, 0.05])?, 0.7));
        let clamped = depth_of(biased(DepthBias { clamp: 0.05, ..DepthBias::new(0.0, 2.0) }), [0.5, 0.05]);
        assert!(unless_refused(&device, &[Feature::DepthBiasClamp], clamped).is_none_or(|got| is_near(got, 0.55)));
        assert_misuse(depth_of(biased(DepthBias::new(f32::NAN, 0.0)), [0.5, 0.0]), Misuse::Value, &["finite"]);

        assert_eq!(depth_of(plain, [-0.5, 0.0])?, 1.0, "what is before the near plane is clipped");
        let pancaked = depth_of(GraphicsPipelineDesc { depth_clamp: true, ..plain }, [-0.5, 0.0]);
        assert!(unless_refused(&device, &[Feature::DepthClamp], pancaked).is_none_or(|got| got == 0.0));
        Ok(())
    });
}

#[test]
fn a_wireframe_has_edges_alone_and_the_front_can_be_either_side() {
    let vertex =
        "void main() { gl_Position = vec4(vec2(gl_VertexIndex / 2, gl_VertexIndex % 2) * 1.625 - 0.8125, 0, 1); }";
    let vertex = glsl(Stage::Vertex, vertex);
    let white = solid("1");
    let plain = GraphicsPipelineDesc::new("triangle", &vertex, &white);
    with_gpu(|gpu| {
        let device = gpu.device.clone();
        let target = gpu.framebuffer(16, 16, &[Format::R8])?;
        let mut edge_and_inside = |desc| -> Result<[u8; 2]> {
            draw_to(gpu, &target, &[(desc, Draw::vertices(3))])?;
            let pixels = gpu.read::<u8>(&target.images()[0])?;
            Ok([pixels[5 * 16 + 1], pixels[5 * 16 + 5]])
        };
        let wireframe = edge_and_inside(GraphicsPipelineDesc { wireframe: true, ..plain });
        assert!(unless_refused(&device, &[Feature::FillModeNonSolid], wireframe).is_none_or(|got| got == [255, 0]));
        let culled = GraphicsPipelineDesc { cull: Cull::Back, ..plain };
        assert_eq!(edge_and_inside(culled)?[1], 255);
        assert_eq!(edge_and_inside(GraphicsPipelineDesc { front_face: FrontFace::Clockwise, ..culled })?[1], 0);

        let points = edge_and_inside(GraphicsPipelineDesc { topology: Topology::Points, ..plain });
        assert!(points.is_err_and(|error| error.to_string().contains("gl_PointSize")));
        let sized =
            glsl(Stage::Vertex, "void main() { gl_Position = vec4(-0.3125, -0.3125, 0, 1); gl_PointSize = 1; }");
        assert_eq!(
            edge_and_inside(GraphicsPipelineDesc { topology: Topology::Points, vertex: &sized, ..plain })?,
            [0, 255]
        );
        assert_misuse(
            edge_and_inside(GraphicsPipelineDesc { primitive_restart: true, ..plain }),
            Misuse::Value,
            &["strips"],
        );
        Ok(())
    });
}

#[test]
fn alpha_becomes_coverage() {
    let vertex = glsl(Stage::Vertex, COVER);
    let half = solid("1, 1, 1, 0.5");
    let desc = GraphicsPipelineDesc { alpha_to_coverage: true, ..GraphicsPipelineDesc::new("leaves", &vertex, &half) };
    with_gpu(|gpu| {
        let plain = FramebufferDesc::new("target", Extent::new(4, 4));
        let multisampled = FramebufferDesc { samples: 4, attachments: &[Format::Rgba8], ..plain };
        let target = Framebuffer::new(&gpu.device, &multisampled)?;
        draw_to(gpu, &target, &[(desc, cover(&[0.0; 2]))])?;
        let mean = gpu.read::<[u8; 4]>(&target.images()[0])?.iter().map(|pixel| u32::from(pixel[0])).sum::<u32>() / 16;
        assert!((96..160).contains(&mean), "{mean}");
        let without_alpha = GraphicsPipeline::new(&gpu.device, &GraphicsPipelineDesc { fragment: None, ..desc });
        assert_misuse(without_alpha, Misuse::OutputType, &["alpha_to_coverage", "vec4"]);
        Ok(())
    });
}

#[test]
fn blends_subtract_and_take_a_constant_or_a_second_source() {
    let vertex = glsl(Stage::Vertex, COVER);
    let under = solid("0.8");
    let over = solid("0.2");
    let dual = "layout(location = 0, index = 1) out vec4 weight; layout(location = 0, index = 0) out vec4 color;
                void main() { color = vec4(0.2); weight = vec4(0, 0.25, 0.5, 1); }";
    let dual = glsl(Stage::Fragment, dual);
    with_gpu(|gpu| {
        let device = gpu.device.clone();
        let target = gpu.framebuffer(1, 1, &[Format::Rgba8])?;
        let mut blended = |blend, fragment: &Shader| -> Result<[u8; 4]> {
            let outputs = &[Output::blended(blend)];
            let first = (GraphicsPipelineDesc::new("under", &vertex, &under), cover(&[0.0; 2]));
            let draw = Draw { blend_constant: [1.0, 0.5, 0.25, 0.0], ..cover(&[0.0; 2]) };
            let second =
                (GraphicsPipelineDesc { outputs, ..GraphicsPipelineDesc::new("over", &vertex, fragment) }, draw);
            // The first pipeline's static blend constant comes between two draws that need the dynamic one.
            draw_to(gpu, &target, &[second.clone(), first, second])?;
            Ok(gpu.read(&target.images()[0])?[0])
        };
        let darken = Blend::ADD.with_operations(BlendOp::ReverseSubtract, BlendOp::Min);
        assert_near(blended(darken, &over)?, [153, 153, 153, 51], 1);
        assert_near(blended(Blend::ADD.with_operations(BlendOp::Subtract, BlendOp::Max), &over)?, [0, 0, 0, 204], 1);
        let scale_by = |factor| Blend::sum([Factor::One, factor], [Factor::One, factor]);
        assert_near(blended(scale_by(Factor::Constant), &over)?, [255, 153, 102, 51], 1);

        if let Some(got) = unless_refused(&device, &[Feature::DualSrcBlend], blended(scale_by(Factor::Source1), &dual))
        {
            assert_near(got, [51, 102, 153, 255], 1);
            assert_misuse(blended(scale_by(Factor::Source1), &over), Misuse::OutputType, &["index = 1"]);
        }
        Ok(())
    });
}

#[test]
fn stencil_operations_go_by_outcome_and_by_face() {
    let vertex = glsl(Stage::Vertex, COVER);
    let plain = GraphicsPipelineDesc::new("stencil", &vertex, None);
    let test = |compare| StencilTest {
        fail: StencilOp::DecrementWrap,
        depth_fail: StencilOp::Replace,
        ..StencilTest::new(compare, StencilOp::IncrementWrap)
    };
    with_gpu(|gpu| {
        let target = gpu.framebuffer(1, 1, &[Format::DepthStencil])?;
        let mut stencil_after = |descs: &[GraphicsPipelineDesc]| -> Result<u8> {
            let draw = Draw { stencil_reference: 0x40, ..cover(&[0.5, 0.0]) };
            draw_to(gpu, &target, &descs.iter().map(|&desc| (desc, draw.clone())).collect::<Vec<_>>())?;
            Ok(gpu.frame(|frame| frame.read_stencil(&target.images()[0]))?.values()?[0])
        };
        let failing = GraphicsPipelineDesc { stencil: Some(test(Compare::Equal)), ..plain };
        let passing =
            GraphicsPipelineDesc { stencil: Some(StencilTest { read_mask: 0, ..test(Compare::Equal) }), ..plain };
        let hidden =
            GraphicsPipelineDesc { depth: Some(DepthTest { compare: Compare::Never, write: false }), ..passing };
        assert_eq!(stencil_after(&[failing])?, 255);
        assert_eq!(stencil_after(&[failing, passing, passing])?, 1);
        assert_eq!(stencil_after(&[hidden])?, 0x40);

        let two_sided = GraphicsPipelineDesc { back_stencil: failing.stencil, ..passing };
        assert_eq!(stencil_after(&[two_sided])?, 1);
        assert_eq!(stencil_after(&[GraphicsPipelineDesc { front_face: FrontFace::Clockwise, ..two_sided }])?, 255);
        Ok(())
    });
}

#[test]
fn attributes_are_read_at_their_offsets_strides_and_locations() {
    use VertexFormat::*;
    let vertex = "layout(location = 5) in vec2 half_floats; layout(location = 2) in float normalized;
        layout(location = 3) in int small; layout(location = 0) flat out vec4 values;
        void main() { values = vec4(half_floats, normalized, small); gl_Position = vec4(0, 0, 0, 1); gl_PointSize = 1; }";
    let vertex = glsl(Stage::Vertex, vertex);
    let fragment = glsl(
        Stage::Fragment,
        "layout(location = 0) flat in vec4 values; out vec4 color; void main() { color = values; }",
    );
    let interleaved = VertexLayout {
        offsets: &[4, 2],
        locations: &[5, 2],
        stride: Some(12),
        ..VertexLayout::vertices(&[Float16x2, Snorm16])
    };
    let shared = VertexLayout { stride: Some(0), ..VertexLayout::vertices(&[Sint8]) };
    with_gpu(|gpu| {
        let target = gpu.framebuffer(1, 1, &[Format::Rgba32Float])?;
        // The second element has -1.0, and then 1.0 and 2.0. It ends before its stride does.
        let first = Buffer::with_data(&gpu.device, "interleaved", &[0_u16, 0, 0, 0, 0, 0, 9, 0x8001, 0x3c00, 0x4000])?;
        let second = Buffer::with_data(&gpu.device, "shared", &[-3_i8, 0, 0, 0])?;
        let vertex_buffers = &[(&first).into(), (&second).into()];
        let indices = Buffer::with_data(&gpu.device, "indices", &[4_u32])?;
        let mut read = |layout, draw: &Draw| -> Result<[f32; 4]> {
            let plain = GraphicsPipelineDesc::new("attributes", &vertex, &fragment);
            let desc = GraphicsPipelineDesc { vertex_layouts: &[layout, shared], topology: Topology::Points, ..plain };
            gpu.frame(|frame| {
                let pipeline = frame.graphics_pipeline(&desc)?;
                frame.draw_pass(&pipeline, &target, draw)
            })?;
            Ok(gpu.read(&target.images()[0])?[0])
        };
        let draw = Draw { vertices: 1..2, vertex_buffers, ..Draw::vertices(0) };
        assert_eq!(read(interleaved, &draw)?, [1.0, 2.0, -1.0, -3.0]);
        assert_eq!(read(VertexLayout { offsets: &[4, 6], ..interleaved }, &draw)?[2], 16384.0 / 32767.0);
        let indexed =
            Draw { vertices: 0..1, indices: Some(Indices::U32((&indices).into())), base_vertex: -3, ..draw.clone() };
        assert_eq!(read(interleaved, &indexed)?, [1.0, 2.0, -1.0, -3.0]);

        let too_many = Draw { vertices: 0..3, ..draw.clone() };
        assert_misuse(read(interleaved, &too_many), Misuse::OutOfBounds, &["32 bytes"]);
        for (wrong, words) in [
            (VertexLayout { offsets: &[4, 1], ..interleaved }, "offset 1 of a Snorm16"),
            (VertexLayout { offsets: &[4], ..interleaved }, "1 offsets for 2"),
            (VertexLayout { stride: Some(6), ..interleaved }, "stride 6"),
            (VertexLayout { locations: &[2, 2], ..interleaved }, "location 2 already"),
            (VertexLayout { locations: &[4, 2], ..interleaved }, "input 5"),
        ] {
            assert_misuse(read(wrong, &draw), Misuse::VertexLayout, &[words]);
        }
        Ok(())
    });
}

#[test]
fn an_indirect_draw_has_as_many_commands_as_the_host_or_a_buffer_says() {
    let vertex = glsl(Stage::Vertex, COVER);
    let step = solid("1.0 / 255");
    let outputs = &[Output::blended(Blend::ADD)];
    with_gpu(|gpu| {
        let device = gpu.device.clone();
        let desc = GraphicsPipelineDesc { outputs, ..GraphicsPipelineDesc::new("count", &vertex, &step) };
        let pipeline = GraphicsPipeline::new(&device, &desc)?;
        let target = gpu.image("target", 1, 1, Format::R8)?;
        let plain = Buffer::with_data(&device, "plain", &[1_u32, 2, 4].map(|instances| [3, instances, 0, 0]))?;
        let indexed = Buffer::with_data(&device, "indexed", &[1_u32, 2, 4].map(|instances| [3, instances, 0, 0, 0]))?;
        let indices = Buffer::with_data(&device, "indices", &[0_u32, 1, 2])?;
        let counts = Buffer::with_data(&device, "counts", &[0_u32, 2])?;
        for (commands, indices) in [(&plain, None), (&indexed, Some(Indices::U32((&indices).into())))] {
            let mut instances = |draw_count| -> Result<u8> {
                let draw = Draw { indirect: Some(commands.into()), indices, draw_count, ..cover(&[0.0; 2]) };
                gpu.frame(|frame| {
                    frame.reset(&target)?;
                    frame.draw_pass(&pipeline, &target, &draw)
                })?;
                Ok(gpu.read(&target)?[0])
            };
            assert_eq!([instances(DrawCount::Fixed(0))?, instances(DrawCount::Fixed(1))?], [0, 1]);
            if let Some(drawn) = unless_refused(&device, &[Feature::MultiDrawIndirect], instances(DrawCount::Fixed(3)))
            {
                assert_eq!(drawn, 7);
                assert_misuse(instances(DrawCount::Fixed(4)), Misuse::OutOfBounds, &["indirect arguments"]);
            }
            let counted = instances(DrawCount::Indirect { count: counts.slice(4..8), most: 3 });
            let features = [Feature::MultiDrawIndirect, Feature::DrawIndirectCount];
            assert!(unless_refused(&device, &features, counted).is_none_or(|drawn| drawn == 3));
        }
        let direct = Draw { draw_count: DrawCount::Fixed(2), ..cover(&[0.0; 2]) };
        assert_misuse(gpu.frame(|frame| frame.draw_pass(&pipeline, &target, &direct)), Misuse::Value, &["indirect"]);
        Ok(())
    });
}

#[test]
fn occlusion_queries_count_what_passes_in_each_frame() {
    let vertex = glsl(Stage::Vertex, COVER);
    let desc =
        GraphicsPipelineDesc { depth: Some(DepthTest::NEAREST), ..GraphicsPipelineDesc::new("box", &vertex, None) };
    with_gpu(|gpu| {
        let pipeline = GraphicsPipeline::new(&gpu.device, &desc)?;
        let target = gpu.framebuffer(4, 4, &[Format::Depth])?;
        let desc = PassDesc { load: Some(Load::Clear), ..PassDesc::new("boxes", &target) };
        let wall = Draw { scissor: Some(Rect::new(0, 0, 3, 4)), ..cover(&[0.25, 0.0]) };
        let mut queries = OcclusionQueries::new(&gpu.device, "visible", 4)?;
        let mut others = OcclusionQueries::new(&gpu.device, "others", 1)?;
        let is_precise = gpu.device.has(Feature::OcclusionQueryPrecise);

        for (numbers, wanted) in [([0, 1, 3], [12, 4, 0, 0]), ([2, 3, 0], [0, 0, 12, 4])] {
            let draws = [wall.clone(), cover(&[0.5, 0.0]), cover(&[0.75, 0.0])];
            let readback = gpu.frame(|frame| {
                frame.count_samples(&mut queries, |frame, ready| {
                    frame.pass(&desc, |pass| {
                        let mut numbered = numbers.into_iter().zip(&draws);
                        numbered
                            .try_for_each(|(number, draw)| pass.query(ready, number, |pass| pass.draw(&pipeline, draw)))
                    })
                })?;
                frame.read_buffer(queries.results())
            })?;
            let comparable = |count: u32| if is_precise { count } else { count.min(1) };
            assert_eq!(readback.values::<[u32; 4]>()?[0].map(comparable), wanted.map(comparable));
        }

        gpu.frame(|frame| {
            frame.count_samples(&mut queries, |frame, ready| {
                frame.count_samples(&mut others, |frame, inner| {
                    frame.pass(&desc, |pass| {
                        let nested = pass.query(ready, 0, |pass| pass.query(inner, 0, |_| Ok(())));
                        assert_misuse(nested, Misuse::Order, &["inside another"]);
                        assert_misuse(pass.query(ready, 0, |_| Ok(())), Misuse::Order, &["already run"]);
                        assert_misuse(pass.query(ready, 4, |_| Ok(())), Misuse::OutOfBounds, &["4 queries"]);
                        Ok(())
                    })
                })
            })
        })
    });
}

#[test]
fn the_short_forms_record_the_barriers_of_the_explicit_ones_and_allocate_nothing() {
    const FILL: &str = "layout(local_size_x = 4) in;
        layout(binding = 0) readonly buffer From { vec4 color; }; layout(binding = 1) writeonly buffer To { vec4 colors[]; };
        void main() { colors[gl_GlobalInvocationID.x] = color; }";
    const VERTEX: &str =
        "layout(binding = 0) readonly buffer All { vec4 colors[]; }; layout(location = 0) out vec4 shade;
        void main() {
            shade = colors[6];
            gl_Position = vec4(vec2(gl_VertexIndex / 2, gl_VertexIndex % 2) * 4 - 1, 0, 1);
        }";
    let vertex = glsl(Stage::Vertex, VERTEX);
    let fragment =
        glsl(Stage::Fragment, "layout(location = 0) in vec4 shade; out vec4 color; void main() { color = shade; }");
    with_gpu(|gpu| {
        let fill = gpu.compute(FILL)?;
        let show = GraphicsPipeline::new(&gpu.device, &GraphicsPipelineDesc::new("show", &vertex, &fragment))?;
        let from = Buffer::with_data(&gpu.device, "from", &[0.0_f32, 1.0, 0.0, 1.0])?;
        let to = Buffer::new(&gpu.device, "to", 128)?;
        let target = Image::new(&gpu.device, &ImageDesc::new("target", Extent::new(1, 1), Format::Rgba8))?;
        let dispatch = Dispatch { bindings: &[(&from).into(), (&to).into()], ..Dispatch::covering(&fill, 7, 1, 1) };
        let draw = Draw { bindings: &[(&to).into()], ..Draw::vertices(3) };
        let short = |frame: &mut Frame| {
            frame.compute_pass(&fill, &dispatch)?;
            frame.draw_pass(&show, &target, &draw)
        };
        let explicit = |frame: &mut Frame| {
            let uses = &[Use::read(&from), Use::write(&to)];
            frame.compute(&ComputeDesc { name: "test", uses }, |pass| pass.dispatch(&fill, &dispatch))?;
            let uses = &[Use::read(&to).in_vertex_shader()];
            frame.pass(&PassDesc { uses, ..PassDesc::new("show", &target) }, |pass| pass.draw(&show, &draw))
        };

        gpu.frame(short)?;
        assert_eq!(gpu.read::<[u8; 4]>(&target)?, [GREEN]);
        (0..8).try_for_each(|_| gpu.frame(short))?;
        let derived = gpu.queue.last_frame().to_string();
        gpu.frame(explicit)?;
        assert_eq!(derived, gpu.queue.last_frame().to_string());
        assert_eq!(allocation_counter::measure(|| gpu.frame(short).unwrap()).count_total, 0);
        Ok(())
    });
}

#[test]
fn the_short_form_reads_one_slice_of_a_buffer_and_writes_another() {
    with_gpu(|gpu| {
        let double = gpu.compute(
            "layout(binding = 0) readonly buffer From { uint from; }; layout(binding = 1) buffer To { uint to; };
             void main() { to = 2 * from; }",
        )?;
        let buffer = Buffer::with_data(&gpu.device, "both", &[21_u32; 128])?;
        let readback = gpu.frame(|frame| {
            let mut run =
                |bindings: &[Binding]| frame.compute_pass(&double, &Dispatch { bindings, ..Dispatch::groups(1, 1, 1) });
            let second = buffer.slice(256..512).into();
            assert_misuse(run(&[(&buffer).into(), second]), Misuse::Feedback, &["'both'"]);
            run(&[buffer.slice(0..256).into(), second])?;
            frame.read_buffer(&buffer)
        })?;
        assert_eq!(readback.values::<u32>()?[63..66], [21, 42, 21]);
        Ok(())
    });
}

#[test]
fn both_stages_may_write_one_buffer() {
    const MARKS: &str = "layout(binding = 0) buffer Marks { uint marks[]; };";
    let vertex =
        glsl(Stage::Vertex, &format!("{MARKS} {}", COVER.replace("void main() {", "void main() { marks[0] = 7;")));
    let fragment =
        glsl(Stage::Fragment, &format!("{MARKS} out vec4 color; void main() {{ marks[1] = 9; color = vec4(1); }}"));
    with_gpu(|gpu| {
        let features = &[Feature::VertexPipelineStoresAndAtomics, Feature::FragmentStoresAndAtomics];
        let pipeline = GraphicsPipeline::new(&gpu.device, &GraphicsPipelineDesc::new("mark", &vertex, &fragment));
        let Some(pipeline) = unless_refused(&gpu.device, features, pipeline) else { return Ok(()) };
        let marks = Buffer::new(&gpu.device, "marks", 8)?;
        let target = gpu.image("target", 1, 1, Format::Rgba8)?;
        let readback = gpu.frame(|frame| {
            frame.draw_pass(&pipeline, &target, &Draw { bindings: &[(&marks).into()], ..cover(&[0.0; 2]) })?;
            frame.read_buffer(&marks)
        })?;
        assert_eq!(readback.values::<u32>()?, [7, 9]);
        Ok(())
    });
}

#[test]
fn a_full_screen_pass_that_may_be_culled_keeps_its_target() {
    let vertex = glsl(Stage::Vertex, COVER);
    let fragment = solid("1");
    with_gpu(|gpu| {
        let target = gpu.image("target", 1, 1, Format::Rgba8)?;
        for (cull, discards) in [(Cull::None, true), (Cull::Front, false), (Cull::Back, false)] {
            let desc = GraphicsPipelineDesc { cull, ..GraphicsPipelineDesc::new("fill", &vertex, &fragment) };
            let pipeline = GraphicsPipeline::new(&gpu.device, &desc)?;
            gpu.read::<[u8; 4]>(&target)?;
            gpu.frame(|frame| frame.fullscreen_pass(&pipeline, &target, &[], &[0; 8]))?;
            assert_eq!(gpu.queue.last_frame().to_string().contains("UNDEFINED"), discards, "{cull:?}");
        }
        Ok(())
    });
}
