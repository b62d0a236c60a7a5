//! Hand-written wgpu: CPU culling, 32-byte instances, premultiplied blending, one instanced draw of strips.
//!
//! `--ids` adds a second draw, which writes the index of each pixel's topmost sprite with alpha of at least 0.5
//! to an R32Sint attachment.
//! `--pull` draws without instancing: one indexed draw whose vertices read the sprites from a storage buffer.

use bytemuck::{Pod, Zeroable, cast_slice};
use peer_common::{Args, Scene, Sprite, measure, on_screen};
use peer_wgpu::{buffer, open_device, read_back, texture, wait};
use wgpu::util::{BufferInitDescriptor, DeviceExt, TextureDataOrder};
use wgpu::*;

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Quad {
    centre: [f32; 2],
    size: [f32; 2],
    source: [u16; 4],
    angle: f32,
    tint: [u8; 4],
}

impl Quad {
    fn new(s: &Sprite) -> Self {
        let tint = premultiply(s.tint.map(|c| (c * 255.0).round() as u8));
        Self { centre: s.centre, size: s.size, source: s.source.map(|t| t as u16), angle: s.angle, tint }
    }
}

fn premultiply([r, g, b, a]: [u8; 4]) -> [u8; 4] {
    let scale = |c: u8| ((c as u32 * a as u32 + 127) / 255) as u8;
    [scale(r), scale(g), scale(b), a]
}

/// With `ids` the pass has two attachments, and `id_draw` says which of them this pipeline writes.
fn pipeline(device: &Device, scene: &Scene, ids: bool, id_draw: bool, pull: bool) -> RenderPipeline {
    let module = &device.create_shader_module(include_wgsl!("sprite.wgsl"));
    let per_instance = |stride: usize, attributes| {
        Some(VertexBufferLayout { array_stride: stride as u64, step_mode: VertexStepMode::Instance, attributes })
    };
    let quad_attributes =
        vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Uint16x4, 3 => Float32, 4 => Unorm8x4];
    let id_attributes = vertex_attr_array![5 => Sint32];
    let buffers = [per_instance(size_of::<Quad>(), &quad_attributes), per_instance(4, &id_attributes)];
    let blend = Some(BlendState::PREMULTIPLIED_ALPHA_BLENDING);
    let mask = |written| if written { ColorWrites::ALL } else { ColorWrites::empty() };
    let targets = [
        Some(ColorTargetState { format: TextureFormat::Rgba8Unorm, blend, write_mask: mask(!id_draw) }),
        Some(ColorTargetState { format: TextureFormat::R32Sint, blend: None, write_mask: mask(id_draw) }),
    ];
    let (vertex, buffers, topology) = match (id_draw, pull) {
        (true, _) => ("vertex_ids", &buffers[..], PrimitiveTopology::TriangleStrip),
        (_, true) => ("vertex_pull", &buffers[..0], PrimitiveTopology::TriangleList),
        _ => ("vertex", &buffers[..1], PrimitiveTopology::TriangleStrip),
    };
    let fragment = if id_draw { "fragment_ids" } else { "fragment" };
    let targets = &targets[..1 + ids as usize];
    let constants = &[
        ("view_width", scene.width as f64),
        ("view_height", scene.height as f64),
        ("atlas_width", scene.atlas_width as f64),
        ("atlas_height", scene.atlas_height as f64),
    ];
    let options = || PipelineCompilationOptions { constants, ..Default::default() };
    device.create_render_pipeline(&RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: VertexState { module, entry_point: Some(vertex), compilation_options: options(), buffers },
        primitive: PrimitiveState { topology, ..Default::default() },
        depth_stencil: None,
        multisample: Default::default(),
        fragment: Some(FragmentState { module, entry_point: Some(fragment), compilation_options: options(), targets }),
        multiview_mask: None,
        cache: None,
    })
}

fn cleared(view: &TextureView, to: Color) -> Option<RenderPassColorAttachment<'_>> {
    let ops = Operations { load: LoadOp::Clear(to), store: StoreOp::Store };
    Some(RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })
}

fn main() {
    let args = Args::parse(&["ids", "pull"]);
    let [ids, pull] = ["ids", "pull"].map(|name| args.has(name));
    assert!(!(ids && pull), "the id draw is instanced, so --ids does not go with --pull");
    let scene = Scene::load(&args.scene_dir);
    let count = scene.sprites.len();

    let (device, queue) = open_device();

    let target = |format| {
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
        device.create_texture(&texture(scene.width, scene.height, format, usage)).create_view(&Default::default())
    };
    let colour_target = target(TextureFormat::Rgba8Unorm);
    let id_target = ids.then(|| target(TextureFormat::R32Sint));
    let mut attachments = vec![cleared(&colour_target, Color::BLACK)];
    attachments.extend(id_target.iter().map(|view| cleared(view, Color { r: -1.0, ..Color::BLACK })));

    let texels: Vec<u8> = scene.atlas.as_chunks().0.iter().copied().flat_map(premultiply).collect();
    let atlas =
        texture(scene.atlas_width, scene.atlas_height, TextureFormat::Rgba8Unorm, TextureUsages::TEXTURE_BINDING);
    let atlas = device.create_texture_with_data(&queue, &atlas, TextureDataOrder::default(), &texels);
    let atlas = atlas.create_view(&Default::default());
    let filter = if scene.linear { FilterMode::Linear } else { FilterMode::Nearest };
    let sampler =
        device.create_sampler(&SamplerDescriptor { mag_filter: filter, min_filter: filter, ..Default::default() });

    let quad_buffer = buffer(&device, count * size_of::<Quad>(), BufferUsages::VERTEX | BufferUsages::STORAGE);
    let id_buffer = ids.then(|| buffer(&device, count * 4, BufferUsages::VERTEX));
    let index_buffer = pull.then(|| {
        let indices: Vec<u32> =
            (0..count as u32).flat_map(|i| [0, 1, 2, 2, 1, 3].map(|corner| i * 4 + corner)).collect();
        let contents = cast_slice(&indices);
        device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage: BufferUsages::INDEX })
    });

    let entries = [
        BindGroupEntry { binding: 0, resource: BindingResource::TextureView(&atlas) },
        BindGroupEntry { binding: 1, resource: BindingResource::Sampler(&sampler) },
        BindGroupEntry { binding: 2, resource: quad_buffer.as_entire_binding() },
    ];
    let draw = |id_draw| {
        let pipeline = pipeline(&device, &scene, ids, id_draw, pull);
        let bind_group = device.create_bind_group(&BindGroupDescriptor {
            label: None,
            layout: &pipeline.get_bind_group_layout(0),
            entries: &entries[..if pull { 3 } else { 2 }],
        });
        (pipeline, bind_group)
    };
    let ((pipeline, bind_group), id_draw) = (draw(false), ids.then(|| draw(true)));

    let mut quads: Vec<Quad> = scene.sprites.iter().map(Quad::new).collect();
    let motions: Vec<_> = scene.sprites.iter().map(|s| s.motion).collect();
    let (mut visible, mut visible_ids) = (Vec::with_capacity(count), Vec::new());
    let (world, view) = (scene.world, scene.view());
    let submit = || {
        visible.clear();
        visible_ids.clear();
        for (id, (quad, motion)) in quads.iter_mut().zip(&motions).enumerate() {
            motion.apply(&mut quad.centre, &mut quad.angle, world);
            if on_screen(quad.centre, quad.size, view) {
                visible.push(*quad);
                if ids {
                    visible_ids.push(id as i32);
                }
            }
        }
        queue.write_buffer(&quad_buffer, 0, cast_slice(&visible));

        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass =
            encoder.begin_render_pass(&RenderPassDescriptor { color_attachments: &attachments, ..Default::default() });
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &bind_group, &[]);
        if let Some(id_buffer) = &id_buffer {
            queue.write_buffer(id_buffer, 0, cast_slice(&visible_ids));
            pass.set_vertex_buffer(1, id_buffer.slice(..));
        }
        if let Some(index_buffer) = &index_buffer {
            pass.set_index_buffer(index_buffer.slice(..), IndexFormat::Uint32);
            pass.draw_indexed(0..visible.len() as u32 * 6, 0, 0..1);
        } else {
            pass.set_vertex_buffer(0, quad_buffer.slice(..));
            pass.draw(0..4, 0..visible.len() as u32);
        }
        if let Some((pipeline, bind_group)) = &id_draw {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(0, bind_group, &[]);
            pass.draw(0..4, 0..visible.len() as u32);
        }
        drop(pass);
        queue.submit([encoder.finish()]);
    };
    measure("wgpu", &args, submit, || wait(&device));

    if let Some(path) = &args.png {
        scene.save_png(path, &read_back(&device, &queue, colour_target.texture()));
        if let Some(id_target) = &id_target {
            // Red, green and blue are the id's low three bytes; white is "no sprite".
            scene.save_png(&path.with_extension("ids.png"), &read_back(&device, &queue, id_target.texture()));
        }
    }
}
