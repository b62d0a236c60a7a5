//! ashglow on the pass benchmarks, through its public API. Attachments are neither cleared nor loaded.

use std::cell::RefCell;
use std::path::Path;

use ashglow::gpu::*;
use ashglow::{Extent, Result};
use peer_common::{Args, PassBenchmark, measure, save_png};

/// What `build.rs` made of this file in `passes/`.
macro_rules! shader {
    ($name:literal) => {
        Shader::from_spirv($name, include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".spv")))
    };
}

struct Passes {
    benchmark: PassBenchmark,
    extent: Extent,
    device: Device,
    queue: RefCell<Queue>,
    pipeline: GraphicsPipeline,
}

impl Passes {
    fn new(benchmark: PassBenchmark) -> Result<Self> {
        let device = Device::new(&DeviceDesc::default())?;
        eprintln!("device: {}", device.adapter().name);
        let (vertex, fragment) = match benchmark.name {
            "mrt" => (shader!("fullscreen.vert")?, shader!("mrt.frag")?),
            "push" => (shader!("dot_push.vert")?, shader!("dot.frag")?),
            "slices" => (shader!("dot.vert")?, shader!("dot.frag")?),
            _ => (shader!("fullscreen.vert")?, shader!("feedback.frag")?),
        };
        Ok(Self {
            extent: Extent::new(benchmark.width, benchmark.height),
            queue: Queue::new(&device, &QueueDesc::default())?.into(),
            pipeline: GraphicsPipeline::new(&device, &GraphicsPipelineDesc::new(benchmark.name, &vertex, &fragment))?,
            benchmark,
            device,
        })
    }

    fn draw<'t>(&self, frame: &mut Frame<'_>, source: &Image, target: impl Into<Target<'t>>) -> Result<()> {
        let (uses, draw) = (&[Use::sampled(source)], Draw { bindings: &[source.linear()], ..Draw::vertices(3) });
        let desc = PassDesc { uses, load: Some(Load::Discard), ..PassDesc::new(self.benchmark.name, target.into()) };
        frame.pass(&desc, |pass| pass.draw(&self.pipeline, &draw))
    }

    /// Times frames of so many passes. `step` records one.
    fn time(&self, args: &Args, passes: u32, step: impl Fn(&mut Frame<'_>) -> Result<()>) {
        let submit = || {
            let mut queue = self.queue.borrow_mut();
            let mut frame = queue.begin_frame()?;
            (0..passes).try_for_each(|_| step(&mut frame))?;
            frame.submit()
        };
        measure("ashglow", args, || drop(submit().unwrap()), || self.queue.borrow_mut().wait_idle().unwrap());
    }

    fn save(&self, image: &Image, path: &Path) -> Result<()> {
        let mut queue = self.queue.borrow_mut();
        let mut frame = queue.begin_frame()?;
        let pixels = frame.read_image(image)?;
        frame.submit()?;
        let rows: Vec<u8> = pixels.floats()?.as_flattened().iter().map(|value| (value * 255.0).round() as u8).collect();
        save_png(path, self.extent.width, self.extent.height, &rows);
        Ok(())
    }

    fn multiple_targets(&self, args: &Args) -> Result<()> {
        let desc = ImageDesc::new("source", self.extent, Format::Rgba8);
        let source = Image::with_data(&self.device, &desc, &self.benchmark.mrt_source())?;
        let desc = FramebufferDesc { attachments: &[Format::Rgba8; 3], ..FramebufferDesc::new("targets", self.extent) };
        let targets = Framebuffer::new(&self.device, &desc)?;
        self.time(args, self.benchmark.steps, |frame| self.draw(frame, &source, &targets));
        let Some(path) = &args.png else { return Ok(()) };
        let mut named = targets.colors().iter().zip(["png", "1.png", "2.png"]);
        named.try_for_each(|(image, extension)| self.save(image, &path.with_extension(extension)))
    }

    fn draws(&self, args: &Args) -> Result<()> {
        let target = Image::new(&self.device, &ImageDesc::new("target", self.extent, Format::Rgba8))?;
        let dots: Vec<[f32; 4]> = self.benchmark.dots().collect();
        // Every device can bind a slice at a multiple of 256 bytes.
        let spaced: Vec<[[f32; 4]; 16]> = dots.iter().map(|&dot| [dot; 16]).collect();
        let uniforms = Buffer::with_data(&self.device, "dots", &spaced)?;
        let desc = PassDesc { load: Some(Load::Discard), ..PassDesc::new(self.benchmark.name, &target) };
        self.time(args, 1, |frame| match self.benchmark.name {
            "push" => frame.pass(&desc, |pass| {
                let mut bytes = dots.iter().map(|dot| dot.map(f32::to_ne_bytes));
                bytes.try_for_each(|dot| {
                    pass.draw(&self.pipeline, &Draw { push: dot.as_flattened(), ..Draw::vertices(3) })
                })
            }),
            _ => frame.pass(&PassDesc { uses: &[Use::uniform(&uniforms).in_vertex_shader()], ..desc }, |pass| {
                let mut slices = (0..dots.len() as u64).map(|index| uniforms.slice(index * 256..index * 256 + 16));
                slices.try_for_each(|dot| {
                    pass.draw(&self.pipeline, &Draw { bindings: &[dot.into()], ..Draw::vertices(3) })
                })
            }),
        });
        args.png.as_ref().map_or(Ok(()), |path| self.save(&target, path))
    }

    fn ping_pong(&self, args: &Args) -> Result<()> {
        let ring = PingPong::new(&self.device, "ring", self.extent, Format::Rgba16Float, 2)?;
        self.time(args, self.benchmark.steps, |frame| {
            let step = ring.advance(frame);
            self.draw(frame, step.previous(), step.target())
        });
        args.png.as_ref().map_or(Ok(()), |path| self.save(ring.latest().target(), path))
    }
}

fn main() -> Result<()> {
    let args = Args::parse(&[]);
    let passes = Passes::new(PassBenchmark::chosen(&args))?;
    match passes.benchmark.name {
        "mrt" => passes.multiple_targets(&args),
        "push" | "slices" => passes.draws(&args),
        _ => passes.ping_pong(&args),
    }
}
