//! Resources, draws and dispatches, with the backend alone.

use ashglow::gpu::ash::vk;
use ashglow::gpu::*;
use ashglow::{Color, Error, Extent, Misuse, Rect, Result};

use crate::support::*;

#[test]
fn new_resources_hold_their_clear_values_and_never_stale_memory() {
    with_gpu(|gpu| {
        let target = gpu.framebuffer(2, 1, &[Format::DepthStencil, Format::Rgba8, Format::R32Sint])?;
        assert_eq!(gpu.read::<[u8; 4]>(&target.colors()[0])?, [[0; 4]; 2]);
        assert_eq!(gpu.read::<i32>(&target.colors()[1])?, [-1; 2]);
        assert_eq!(gpu.read::<f32>(target.depth().unwrap())?, [1.0; 2]);

        let buffer = Buffer::new(&gpu.device, "zeros", 7)?;
        let readback = gpu.frame(|frame| {
            frame.write_buffer(&buffer, 2, &[5_u8])?;
            frame.read_buffer(&buffer)
        })?;
        assert_eq!(readback.values::<u8>()?, [0, 0, 5, 0, 0, 0, 0]);
        Ok(())
    });
}

#[test]
fn attachments_carry_their_own_clear_load_store_and_sampler() {
    with_gpu(|gpu| {
        let attachments = &[
            Attachment {
                clear: Some(Color::hex(0x0000ff).into()),
                sampler: Some(Sampler::NEAREST),
                ..Format::Rgba8.into()
            },
            Attachment { load: Load::Keep, ..Format::R32Sint.into() },
            Attachment { clear: Some(Clear::Uint([9; 4])), store: Store::Discard, ..Format::R32Uint.into() },
        ];
        let target = Framebuffer::new(
            &gpu.device,
            &FramebufferDesc { attachments, ..FramebufferDesc::new("t", Extent::new(2, 1)) },
        )?;
        let paint = gpu.fullscreen(
            "layout(location = 0) out vec4 c; layout(location = 1) out int i; layout(location = 2) out uint u;
             void main() { c = vec4(1, 0, 0, 1); i = 16777217; u = 3u; }",
        )?;
        for x in 0..2 {
            let draw = Draw { scissor: Some(Rect::new(x, 0, 1, 1)), ..Draw::vertices(3) };
            gpu.frame(|frame| frame.pass(&PassDesc::new("paint", &target), |pass| pass.draw(&paint, &draw)))?;
        }
        assert_eq!(gpu.read::<[u8; 4]>(&target.colors()[0])?, [BLUE, RED]);
        assert_eq!(gpu.read::<i32>(&target.colors()[1])?, [16_777_217; 2]);
        assert_eq!(gpu.read::<u32>(&target.colors()[2])?, [9; 2]);
        assert!(matches!(target.colors()[0].sampled(), Binding::Sampled(_, Sampler::NEAREST)));
        Ok(())
    });
}

#[test]
fn an_indexed_instanced_mesh_is_depth_tested_in_either_depth_format() {
    for hidden in [vk::Format::D24_UNORM_S8_UINT, vk::Format::D32_SFLOAT_S8_UINT] {
        with_restricted_gpu(Restrictions { without_format: Some(hidden), ..restrictions() }, |gpu| {
            if !gpu.device.adapter().support(Format::DepthStencil).target {
                // Vulkan promises only one of the two.
                assert!(matches!(gpu.canvas(1, 1), Err(Error::Unsupported(_))));
                return Ok(());
            }
            let vertex = glsl(
                Stage::Vertex,
                "layout(location = 0) in vec2 corner; layout(location = 1) in vec2 shift_depth;
                 layout(location = 0) flat out int id;
                 void main() { id = gl_InstanceIndex; gl_Position = vec4(corner.x + shift_depth.x, corner.y, shift_depth.y, 1); }",
            );
            let fragment = glsl(
                Stage::Fragment,
                "layout(location = 0) flat in int id; layout(location = 0) out int o; void main() { o = id; }",
            );
            let desc = GraphicsPipelineDesc {
                vertex_layouts: &[
                    VertexLayout::vertices(&[VertexFormat::Vec2]),
                    VertexLayout::instances(&[VertexFormat::Vec2]),
                ],
                depth: Some(DepthTest::NEAREST),
                stencil: Some(StencilTest::new(Compare::Always, StencilOp::Increment)),
                cull: Cull::Back,
                ..GraphicsPipelineDesc::new("mesh", &vertex, &fragment)
            };
            let mesh = GraphicsPipeline::new(&gpu.device, &desc)?;
            let corners = Buffer::with_data(&gpu.device, "corners", &[[-1_f32, -1.], [-1., 1.], [0., 1.], [0., -1.]])?;
            let indices = Buffer::with_data(&gpu.device, "indices", &[0_u16, 1, 2, 0, 2, 3])?;
            let arguments = Buffer::with_data(&gpu.device, "arguments", &[6_u32, 2, 0, 0, 0])?;
            let target = gpu.framebuffer(4, 1, &[Format::R32Sint, Format::DepthStencil])?;
            for indirect in [None, Some((&arguments).into())] {
                let stencil = gpu.frame(|frame| {
                    let instances = frame.upload(&[[0_f32, 0.25], [0.5, 0.75]])?;
                    let uses = &[Use::vertices(&corners), Use::indices(&indices), Use::indirect(&arguments)];
                    let (vertex_buffers, indices) =
                        (&[(&corners).into(), instances], Some(Indices::U16((&indices).into())));
                    let count = if indirect.is_some() { 0 } else { 6 };
                    let draw = Draw { instances: 0..2, vertex_buffers, indices, indirect, ..Draw::vertices(count) };
                    frame.pass(&PassDesc { uses, ..PassDesc::new("mesh", &target) }, |pass| pass.draw(&mesh, &draw))?;
                    frame.read_stencil(target.depth().unwrap())
                })?;
                assert_eq!(gpu.read::<i32>(&target.colors()[0])?, [0, 0, 1, -1]);
                assert_eq!(stencil.values::<u8>()?, [1, 1, 1, 0]);
                let depths = gpu.read::<f32>(target.depth().unwrap())?;
                assert!(depths.iter().zip([0.25, 0.25, 0.75, 1.0]).all(|(a, b)| (a - b).abs() < 1e-6), "{depths:?}");
            }
            Ok(())
        });
    }
}

#[test]
fn a_depth_only_framebuffer_can_be_drawn_and_then_sampled() {
    with_gpu(|gpu| {
        let vertex = glsl(
            Stage::Vertex,
            "void main() { gl_Position = vec4(ivec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 4 - 1, 0.4, 1); }",
        );
        let desc = GraphicsPipelineDesc {
            depth: Some(DepthTest::NEAREST),
            ..GraphicsPipelineDesc::new("shadow", &vertex, None)
        };
        let shadow = GraphicsPipeline::new(&gpu.device, &desc)?;
        let show = gpu.fullscreen(
            "layout(binding = 0) uniform sampler2D depth; layout(location = 0) out vec4 c;
             void main() { c = vec4(texelFetch(depth, ivec2(0), 0).r); }",
        )?;
        let (map, picture) = (gpu.framebuffer(1, 1, &[Format::Depth])?, gpu.image("picture", 1, 1, Format::Rgba8)?);
        let depth = map.depth().unwrap();
        gpu.frame(|frame| {
            frame.pass(&PassDesc::new("shadow", &map), |pass| pass.draw(&shadow, &Draw::vertices(3)))?;
            let draw = Draw { bindings: &[depth.sampled()], ..Draw::vertices(3) };
            frame.pass(&PassDesc { uses: &[Use::sampled(depth)], ..PassDesc::new("show", &picture) }, |pass| {
                pass.draw(&show, &draw)
            })
        })?;
        assert_eq!(gpu.read::<[u8; 4]>(&picture)?, [[102; 4]]);
        Ok(())
    });
}

#[test]
fn a_compute_pass_can_size_the_next_one() {
    with_gpu(|gpu| {
        let size = gpu.compute(
            "layout(binding = 0) writeonly buffer A { uvec3 groups; }; void main() { groups = uvec3(3, 2, 1); }",
        )?;
        let count = gpu.compute(
            "layout(binding = 0) buffer B { uint total; }; layout(binding = 1) uniform U { uint each; };
             layout(push_constant) uniform P { uint more; }; void main() { atomicAdd(total, each + more); }",
        )?;
        let (groups, total) = (Buffer::new(&gpu.device, "groups", 12)?, Buffer::new(&gpu.device, "total", 4)?);
        let readback = gpu.frame(|frame| {
            let dispatch = Dispatch { bindings: &[(&groups).into()], ..Dispatch::groups(1, 1, 1) };
            frame.compute(&ComputeDesc { name: "size", uses: &[Use::overwrite(&groups)] }, |pass| {
                pass.dispatch(&size, &dispatch)
            })?;
            let bindings = &[(&total).into(), frame.upload(&[10_u32])?.into()];
            let dispatch =
                Dispatch { groups: Groups::Indirect((&groups).into()), bindings, push: &1_u32.to_ne_bytes() };
            let desc = ComputeDesc { name: "count", uses: &[Use::indirect(&groups), Use::write(&total)] };
            frame.compute(&desc, |pass| pass.dispatch(&count, &dispatch))?;
            frame.read_buffer(&total)
        })?;
        assert_eq!(readback.values::<u32>()?, [66]);
        Ok(())
    });
}

#[test]
fn sizes_are_checked_before_anything_is_allocated() {
    with_gpu(|gpu| {
        assert_misuse(gpu.image("flat", 0, 4, Format::Rgba8), Misuse::Empty, &["'flat'", "0x4"]);
        assert!(matches!(gpu.image("vast", u32::MAX, u32::MAX, Format::Rgba32Float), Err(Error::Limit(_))));
        assert!(matches!(Buffer::new(&gpu.device, "vast", u64::MAX), Err(Error::Limit(_))));
        assert_misuse(
            PingPong::new(&gpu.device, "one", Extent::new(1, 1), Format::R8, 1),
            Misuse::Value,
            &["2 or more"],
        );
        assert_misuse(Queue::new(&gpu.device, &QueueDesc::default()), Misuse::Order, &["already has"]);
        assert_eq!(gpu.device.memory_in_use(), 0);
        Ok(())
    });
}

#[test]
fn a_device_is_chosen_by_index_or_name_and_discrete_comes_first() {
    let mut adapters = vec![Adapter::list().unwrap().remove(0); 3];
    for (index, (name, kind)) in
        [("llvmpipe", AdapterKind::Cpu), ("Iris 540", AdapterKind::Integrated), ("Arc", AdapterKind::Discrete)]
            .into_iter()
            .enumerate()
    {
        let adapter = &mut adapters[index];
        (adapter.index, adapter.name, adapter.kind, adapter.unusable) = (index, name.into(), kind, None);
    }
    let choose = |selector| Adapter::choose(&adapters, Some(selector)).map(|adapter| adapter.index);
    assert_eq!(["", "0", "IRIS", "540"].map(|selector| choose(selector).unwrap()), [2, 0, 1, 1]);
    assert!(choose("4").unwrap_err().to_string().contains("0: llvmpipe, 1: Iris 540, 2: Arc"));
}

#[test]
fn regions_are_copied_between_layers_in_one_pass() {
    with_gpu(|gpu| {
        let desc = ImageDesc { layers: 2, ..ImageDesc::new("from", Extent::new(2, 1), Format::R32Sint) };
        let from = Image::with_data(&gpu.device, &desc, &[1, 2, 3, 4])?;
        let between = Image::new(&gpu.device, &ImageDesc { label: "between", ..desc })?;
        let to = gpu.image("to", 5, 1, Format::R32Sint)?;
        let region = |x, width, from_layer, to, to_layer| ImageRegion {
            from: Rect::new(x, 0, width, 1),
            from_layer,
            to: [to, 0],
            to_layer,
        };
        gpu.frame(|frame| {
            frame.copy_image_regions(&from, &between, &[region(0, 2, 0, 0, 1), region(1, 1, 1, 0, 0)])?;
            let before = frame.log().counters().passes;
            frame.copy_image_regions(&between, &to, &[])?;
            let regions = [region(0, 2, 0, 0, 0), region(0, 2, 1, 2, 0), region(0, 1, 0, 4, 0)];
            frame.copy_image_regions(&between, &to, &regions)?;
            assert_eq!(frame.log().counters().passes, before + 1);

            let mut copy = |regions: &[ImageRegion]| frame.copy_image_regions(&from, &to, regions);
            assert_misuse(copy(&[region(0, 2, 0, 0, 0), region(0, 1, 1, 1, 0)]), Misuse::Order, &["overlap"]);
            assert_misuse(copy(&[region(0, 1, 2, 0, 0)]), Misuse::OutOfBounds, &["layer 2", "from"]);
            assert_misuse(copy(&[region(0, 1, 0, 0, u32::MAX)]), Misuse::OutOfBounds, &["layer", "to"]);
            assert_misuse(copy(&[region(0, 2, 0, 4, 0)]), Misuse::OutOfBounds, &["outside"]);
            assert_misuse(frame.copy_image_regions(&to, &to, &[region(0, 1, 0, 1, 0)]), Misuse::Feedback, &["to"]);
            Ok(())
        })?;
        assert_eq!(gpu.read::<i32>(&to)?, [4, -1, 1, 2, 4]);
        Ok(())
    });
}

#[test]
fn one_pass_can_use_ten_thousand_images() {
    const COUNT: i32 = 10_000;
    with_gpu(|gpu| {
        let texel = |value: i32| {
            Image::with_data(&gpu.device, &ImageDesc::new("texel", Extent::new(1, 1), Format::R32Sint), &[value])
        };
        let images = (0..COUNT).map(texel).collect::<Result<Vec<_>>>()?;
        let undeclared = texel(0)?;
        let target = gpu.image("target", 100, 100, Format::R32Sint)?;
        let add = gpu.fullscreen(ADD_ONE)?;
        // Each is declared twice, and the two must merge however far apart they are.
        let mut uses: Vec<Use> = images.iter().chain(&images).map(Use::sampled).collect();

        let mut frame = gpu.queue.begin_frame()?;
        frame.pass(&PassDesc { uses: &uses, ..PassDesc::new("many", &target) }, |pass| {
            let mut draw = |index: i32, image: &Image| {
                let viewport = Some(Rect::new(index % 100, index / 100, 1, 1));
                pass.draw(&add, &Draw { bindings: &[image.sampled()], viewport, ..Draw::vertices(3) })
            };
            assert_misuse(draw(0, &undeclared), Misuse::Undeclared, &["'texel'"]);
            (0..).zip(&images).try_for_each(|(index, image)| draw(index, image))
        })?;
        assert_eq!(frame.log().passes().last().unwrap().barriers.len(), images.len() + 1);
        let sums = frame.read_image(&target)?;

        uses.push(Use::sampled(&target));
        let feedback = frame.pass(&PassDesc { uses: &uses, ..PassDesc::new("many", &target) }, |_| Ok(()));
        assert_misuse(feedback, Misuse::Feedback, &["'target'"]);
        frame.submit()?;
        assert!(sums.values::<i32>()?.into_iter().eq(1..=COUNT));
        Ok(())
    });
}

#[test]
fn one_pass_can_write_a_quarter_of_a_million_regions() {
    const SIDE: u32 = 500;
    with_gpu(|gpu| {
        let image = gpu.image("dots", SIDE, SIDE, Format::R32Uint)?;
        let values: Vec<u32> = (0..SIDE * SIDE).collect();
        let pixel = |index: u32| Rect::new((index % SIDE) as i32, (index / SIDE) as i32, 1, 1);
        let mut writes: Vec<_> =
            values.iter().map(|value| ImageWrite::new(pixel(*value), std::slice::from_ref(value))).collect();
        fastrand::Rng::with_seed(1).shuffle(&mut writes);
        gpu.frame(|frame| frame.write_image(&image, &writes))?;
        assert_eq!(gpu.queue.last_frame().counters().passes, 1);
        assert!(gpu.read::<u32>(&image)? == values);

        writes.push(writes[0]);
        assert_misuse(gpu.frame(|frame| frame.write_image(&image, &writes)), Misuse::Order, &["overlap"]);
        Ok(())
    });
}

#[test]
fn one_pass_can_store_a_depth_that_is_otherwise_discarded() {
    with_gpu(|gpu| {
        let attachments = &[Format::Rgba8.into(), Attachment { store: Store::Discard, ..Format::Depth.into() }];
        for samples in [1, 4] {
            let desc = FramebufferDesc { attachments, samples, ..FramebufferDesc::new("target", Extent::new(1, 1)) };
            let framebuffer = Framebuffer::new(&gpu.device, &desc)?;
            let discarding = Target::from(&framebuffer);
            for (first, wanted) in [(discarding, 1.0), (discarding.storing_depth(), 0.25)] {
                gpu.frame(|frame| {
                    let loads = &[Load::Clear, Load::ClearTo(Clear::DepthStencil(0.25, 0))];
                    frame.pass(&PassDesc { loads, ..PassDesc::new("first", first) }, |_| Ok(()))?;
                    let second = PassDesc::new("second", discarding.storing_depth());
                    frame.pass(&PassDesc { load: Some(Load::Keep), ..second }, |_| Ok(()))
                })?;
                assert_eq!(gpu.read::<f32>(framebuffer.depth().unwrap())?, [wanted], "{samples} samples");
            }
        }
        Ok(())
    });
}

#[test]
fn each_dispatch_sees_its_own_slices_of_more_uniform_blocks_than_can_be_dynamic() {
    with_gpu(|gpu| {
        let blocks: String =
            (1..=10).map(|n| format!("layout(binding = {n}) uniform B{n} {{ uint v{n}; }};")).collect();
        let digits: String = (1..=10).map(|n| format!("| v{n} << {}", 3 * (n - 1))).collect();
        let pipeline = gpu.compute(&format!(
            "layout(local_size_x = 1) in; layout(push_constant) uniform P {{ uint at; }};
             layout(binding = 0) writeonly buffer Out {{ uint got[]; }}; {blocks} void main() {{ got[at] = 0u {digits}; }}"
        ))?;
        let values =
            Buffer::with_data(&gpu.device, "values", &(0..8).map(|value| [value; 64]).collect::<Vec<[u32; 64]>>())?;
        let got = Buffer::new(&gpu.device, "got", 4 * 40)?;
        // Each dispatch changes one block from the one before, and some change none.
        let (mut chosen, mut wanted) = ([0_u32; 10], Vec::new());
        let readback = gpu.frame(|frame| {
            for at in 0..40_u32 {
                chosen[at as usize * 3 % 10] = at / 7;
                wanted.push((0..).zip(chosen).map(|(block, value)| value << (3 * block)).sum::<u32>());
                let slices =
                    chosen.map(|value| values.slice(u64::from(value) * 256..u64::from(value) * 256 + 16).into());
                let bindings = [&[(&got).into()], &slices[..]].concat();
                let dispatch = Dispatch { bindings: &bindings, push: &at.to_ne_bytes(), ..Dispatch::groups(1, 1, 1) };
                let desc = ComputeDesc { name: "digits", uses: &[Use::write(&got), Use::uniform(&values)] };
                frame.compute(&desc, |pass| pass.dispatch(&pipeline, &dispatch))?;
            }
            frame.read_buffer(&got)
        })?;
        assert_eq!(readback.values::<u32>()?, wanted);
        Ok(())
    });
}

#[test]
fn draws_in_one_pass_each_see_their_own_uniform_slice() {
    with_gpu(|gpu| {
        let source =
            "layout(binding = 0) uniform U { int id; }; layout(location = 0) out int o; void main() { o = id; }";
        let (pipeline, target) = (gpu.fullscreen(source)?, gpu.image("ids", 4, 1, Format::R32Sint)?);
        gpu.frame(|frame| {
            let [a, b] = [frame.upload(&[5; 4])?, frame.upload(&[9; 4])?];
            frame.pass(&PassDesc::new("ids", &target), |pass| {
                (0..).zip([a, b, b, a]).try_for_each(|(x, slice)| {
                    let scissor = Some(Rect::new(x, 0, 1, 1));
                    pass.draw(&pipeline, &Draw { bindings: &[slice.into()], scissor, ..Draw::vertices(3) })
                })
            })
        })?;
        assert_eq!(gpu.read::<i32>(&target)?, [5, 9, 9, 5]);
        Ok(())
    });
}
