//! Hand-written wgpu on the pass benchmarks. All that can be made ahead is, a frame is one command buffer,
//! and attachments are neither cleared nor loaded.

use std::cell::Cell;

use half::f16;
use peer_common::{Args, PassBenchmark, measure, save_png};
use peer_wgpu::{open_device, open_device_with, read_back, texture, wait};
use wgpu::util::{BufferInitDescriptor, DeviceExt, TextureDataOrder};
use wgpu::*;

struct Passes {
    benchmark: PassBenchmark,
    device: Device,
    queue: Queue,
    pipeline: RenderPipeline,
    sampler: Sampler,
    format: TextureFormat,
}

impl Passes {
    fn new(benchmark: PassBenchmark, format: TextureFormat, attachments: usize) -> Self {
        let (device, queue) = open_device();
        let compile = |shader: &'static str, stage| {
            let source = ShaderSource::Glsl { shader: shader.into(), stage, defines: &[("SEPARATE_SAMPLER", "1")] };
            // SAFETY: the shaders have no loops, and fetch only the texel under a pixel of a target of the same size.
            unsafe {
                device.create_shader_module_trusted(
                    ShaderModuleDescriptor { label: None, source },
                    ShaderRuntimeChecks::unchecked(),
                )
            }
        };
        // A derived layout would leave out the sampler where the shader only fetches.
        let entry = |binding, ty| BindGroupLayoutEntry { binding, visibility: ShaderStages::FRAGMENT, ty, count: None };
        let image = BindingType::Texture {
            sample_type: TextureSampleType::Float { filterable: true },
            view_dimension: TextureViewDimension::D2,
            multisampled: false,
        };
        let entries = &[entry(0, image), entry(1, BindingType::Sampler(SamplerBindingType::Filtering))];
        let group = device.create_bind_group_layout(&BindGroupLayoutDescriptor { label: None, entries });
        let layout = PipelineLayoutDescriptor { bind_group_layouts: &[Some(&group)], ..Default::default() };
        let vertex = compile(PassBenchmark::VERTEX_SHADER, naga::ShaderStage::Vertex);
        let fragment = compile(benchmark.fragment_shader, naga::ShaderStage::Fragment);
        let pipeline = render_pipeline(&device, &layout, &vertex, &fragment, &vec![Some(format.into()); attachments]);
        let filter = FilterMode::Linear;
        let sampler =
            device.create_sampler(&SamplerDescriptor { mag_filter: filter, min_filter: filter, ..Default::default() });
        Self { benchmark, device, queue, pipeline, sampler, format }
    }

    fn image(&self, usage: TextureUsages) -> TextureDescriptor<'static> {
        texture(self.benchmark.width, self.benchmark.height, self.format, usage | TextureUsages::TEXTURE_BINDING)
    }

    fn target(&self) -> TextureView {
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
        self.device.create_texture(&self.image(usage)).create_view(&Default::default())
    }

    fn bind(&self, source: &TextureView) -> BindGroup {
        self.device.create_bind_group(&BindGroupDescriptor {
            label: None,
            layout: &self.pipeline.get_bind_group_layout(0),
            entries: &[
                BindGroupEntry { binding: 0, resource: BindingResource::TextureView(source) },
                BindGroupEntry { binding: 1, resource: BindingResource::Sampler(&self.sampler) },
            ],
        })
    }

    /// Times frames. `next` gives each pass its source and its targets.
    fn time<'a>(&self, args: &Args, next: impl Fn() -> (&'a BindGroup, &'a [Attachment<'a>])) {
        let submit = || {
            let mut encoder = self.device.create_command_encoder(&Default::default());
            for _ in 0..self.benchmark.steps {
                let (source, color_attachments) = next();
                let mut pass =
                    encoder.begin_render_pass(&RenderPassDescriptor { color_attachments, ..Default::default() });
                pass.set_pipeline(&self.pipeline);
                pass.set_bind_group(0, source, &[]);
                pass.draw(0..3, 0..1);
            }
            self.queue.submit([encoder.finish()]);
        };
        measure("wgpu", args, submit, || wait(&self.device));
    }

    fn read(&self, target: &TextureView) -> Vec<u8> {
        read_back(&self.device, &self.queue, target.texture())
    }
}

type Attachment<'a> = Option<RenderPassColorAttachment<'a>>;

fn overwritten(view: &TextureView) -> Attachment<'_> {
    // SAFETY: every pass writes all of its pixels, without blending.
    let load = LoadOp::DontCare(unsafe { LoadOpDontCare::enabled() });
    let ops = Operations { load, store: StoreOp::Store };
    Some(RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })
}

fn multiple_targets(benchmark: PassBenchmark, args: &Args) {
    let passes = Passes::new(benchmark, TextureFormat::Rgba8Unorm, 3);
    let (image, texels) = (passes.image(TextureUsages::empty()), passes.benchmark.mrt_source());
    let source = passes.device.create_texture_with_data(&passes.queue, &image, TextureDataOrder::default(), &texels);
    let source = passes.bind(&source.create_view(&Default::default()));
    let targets = [(); 3].map(|()| passes.target());
    let attachments = targets.each_ref().map(overwritten);
    passes.time(args, || (&source, &attachments));

    if let Some(path) = &args.png {
        for (target, extension) in targets.iter().zip(["png", "1.png", "2.png"]) {
            let PassBenchmark { width, height, .. } = passes.benchmark;
            save_png(&path.with_extension(extension), width, height, &passes.read(target));
        }
    }
}

fn ping_pong(benchmark: PassBenchmark, args: &Args) {
    let passes = Passes::new(benchmark, TextureFormat::Rgba16Float, 1);
    let images = [(); 2].map(|()| passes.target());
    let sources = images.each_ref().map(|view| passes.bind(view));
    let attachments = images.each_ref().map(|view| [overwritten(view)]);
    let latest = Cell::new(0);
    passes.time(args, || {
        let source = latest.replace(1 - latest.get());
        (&sources[source], &attachments[latest.get()])
    });

    if let Some(path) = &args.png {
        let level = |half: &[u8; 2]| (f16::from_le_bytes(*half).to_f32() * 255.0).round() as u8;
        let rows: Vec<u8> = passes.read(&images[latest.get()]).as_chunks().0.iter().map(level).collect();
        save_png(path, passes.benchmark.width, passes.benchmark.height, &rows);
    }
}

/// The pipeline of `push`, or with a `group` that of `slices`.
fn dot_pipeline(device: &Device, benchmark: &PassBenchmark, group: Option<&BindGroupLayout>) -> RenderPipeline {
    let defines: &[_] = if group.is_none() { &[("PUSH", "1")] } else { &[] };
    let compile = |shader: &'static str, stage| {
        let source = ShaderSource::Glsl { shader: shader.into(), stage, defines };
        device.create_shader_module(ShaderModuleDescriptor { label: None, source })
    };
    let layout = match group {
        None => PipelineLayoutDescriptor { immediate_size: 16, ..Default::default() },
        Some(_) => PipelineLayoutDescriptor { bind_group_layouts: &[group], ..Default::default() },
    };
    let vertex = compile(PassBenchmark::DOT_VERTEX_SHADER, naga::ShaderStage::Vertex);
    let fragment = compile(benchmark.fragment_shader, naga::ShaderStage::Fragment);
    render_pipeline(device, &layout, &vertex, &fragment, &[Some(TextureFormat::Rgba8Unorm.into())])
}

/// Triangles with no vertex buffers and no depth.
fn render_pipeline(
    device: &Device,
    layout: &PipelineLayoutDescriptor<'_>,
    vertex: &ShaderModule,
    fragment: &ShaderModule,
    targets: &[Option<ColorTargetState>],
) -> RenderPipeline {
    device.create_render_pipeline(&RenderPipelineDescriptor {
        label: None,
        layout: Some(&device.create_pipeline_layout(layout)),
        vertex: VertexState {
            module: vertex,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        fragment: Some(FragmentState {
            module: fragment,
            entry_point: None,
            compilation_options: Default::default(),
            targets,
        }),
        multiview_mask: None,
        cache: None,
    })
}

/// The slices are dynamic offsets into one bind group.
fn draws(benchmark: PassBenchmark, args: &Args) {
    let required_limits = Limits { max_immediate_size: 16, ..Default::default() };
    let desc = DeviceDescriptor { required_features: Features::IMMEDIATES, required_limits, ..Default::default() };
    let (device, queue) = open_device_with(&desc);
    // wgpu's y points up.
    let dots: Vec<[f32; 4]> = benchmark.dots().map(|[x, y, red, green]| [x, -y, red, green]).collect();
    let spaced: Vec<[[f32; 4]; 16]> = dots.iter().map(|&dot| [dot; 16]).collect();
    let contents = bytemuck::cast_slice(&spaced);
    let buffer =
        &device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage: BufferUsages::UNIFORM });

    let size = BufferSize::new(16);
    let ty = BindingType::Buffer { ty: BufferBindingType::Uniform, has_dynamic_offset: true, min_binding_size: size };
    let entries = &[BindGroupLayoutEntry { binding: 0, visibility: ShaderStages::VERTEX, ty, count: None }];
    let layout = &device.create_bind_group_layout(&BindGroupLayoutDescriptor { label: None, entries });
    let entries =
        &[BindGroupEntry { binding: 0, resource: BindingResource::Buffer(BufferBinding { buffer, offset: 0, size }) }];
    let group = device.create_bind_group(&BindGroupDescriptor { label: None, layout, entries });
    let pushes = benchmark.name == "push";
    let pipeline = dot_pipeline(&device, &benchmark, (!pushes).then_some(layout));

    let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC;
    let target = device.create_texture(&texture(benchmark.width, benchmark.height, TextureFormat::Rgba8Unorm, usage));
    let view = target.create_view(&Default::default());
    let submit = || {
        let mut encoder = device.create_command_encoder(&Default::default());
        let color_attachments = &[overwritten(&view)];
        let mut pass = encoder.begin_render_pass(&RenderPassDescriptor { color_attachments, ..Default::default() });
        pass.set_pipeline(&pipeline);
        for (index, dot) in (0..).zip(&dots) {
            match pushes {
                true => pass.set_immediates(0, bytemuck::bytes_of(dot)),
                false => pass.set_bind_group(0, &group, &[index * 256]),
            }
            pass.draw(0..3, 0..1);
        }
        drop(pass);
        queue.submit([encoder.finish()]);
    };
    measure("wgpu", args, submit, || wait(&device));
    if let Some(path) = &args.png {
        save_png(path, benchmark.width, benchmark.height, &read_back(&device, &queue, &target));
    }
}

fn main() {
    let args = Args::parse(&[]);
    let benchmark = PassBenchmark::chosen(&args);
    match benchmark.name {
        "mrt" => multiple_targets(benchmark, &args),
        "push" | "slices" => draws(benchmark, &args),
        _ => ping_pong(benchmark, &args),
    }
}
