//! What timing costs on a frame of about 10 ms and ten passes: `cargo bench --bench timing_cost`.
//!
//! Frames without timing, with it, and with statistics too take turns in a shuffled order, so that all three see the
//! same machine. Each is timed on the wall clock from its first command until its timings have been read.

use std::time::Instant;

use ashglow::gpu::*;
use ashglow::harness::Summary;
use ashglow::{Extent, Result};

const ROUNDS: usize = 200;

/// Each pass reads the one before it, as the passes of a real frame do.
const WORK: &str = "#version 450
layout(binding = 0) uniform sampler2D before;
layout(push_constant) uniform Work { uint steps; };
vec4 work(vec2 at) {
    vec4 color = texelFetch(before, ivec2(at), 0) + at.xyxy / 512.0;
    for (uint i = 0; i < steps; i++) { color = fract(color.yzwx * 1.7 + 0.1); }
    return color;
}";
const FRAGMENT: &str = "layout(location = 0) out vec4 color; void main() { color = work(gl_FragCoord.xy); }";
const COMPUTE: &str = "layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 1, rgba8) writeonly uniform image2D after;
void main() { imageStore(after, ivec2(gl_GlobalInvocationID), work(vec2(gl_GlobalInvocationID))); }";

fn main() -> Result<()> {
    let device = Device::new(&DeviceDesc::default())?;
    println!("{}, {}", device.adapter().name, device.adapter().driver);
    let shader = |stage, main| Shader::from_glsl("work", stage, &format!("{WORK}\n{main}"));
    let graphics = GraphicsPipeline::fullscreen(&device, "work", &shader(Stage::Fragment, FRAGMENT)?)?;
    let compute = ComputePipeline::new(&device, &ComputePipelineDesc::new("work", &shader(Stage::Compute, COMPUTE)?))?;
    measure(&device, "render", |frame, before, after, push| {
        let desc = PassDesc { uses: &[Use::sampled(before)], ..PassDesc::new("work", after) };
        frame.pass(&desc, |pass| {
            pass.draw(&graphics, &Draw { bindings: &[before.nearest()], push, ..Draw::vertices(3) })
        })
    })?;
    measure(&device, "compute", |frame, before, after, push| {
        let desc = ComputeDesc { name: "work", uses: &[Use::sampled(before), Use::overwrite(after)] };
        let dispatch = Dispatch { bindings: &[before.nearest(), after.storage()], push, ..Dispatch::groups(32, 32, 1) };
        frame.compute(&desc, |pass| pass.dispatch(&compute, &dispatch))
    })
}

fn measure(device: &Device, kind: &str, pass: impl Fn(&mut Frame, &Image, &Image, &[u8]) -> Result<()>) -> Result<()> {
    let mut queue = Queue::new(device, &QueueDesc::default())?;
    let chain = PingPong::new(device, "chain", Extent::new(256, 256), Format::Rgba8, 2)?;
    // Mode 0 is without timing, 1 with it, and 2 with statistics too.
    let mut frame_ms = |mode: usize, steps: u32| -> Result<f64> {
        queue.set_timing(mode > 0);
        queue.set_statistics(mode > 1);
        let start = Instant::now();
        let mut frame = queue.begin_frame()?;
        for _ in 0..10 {
            let step = chain.advance(&frame);
            pass(&mut frame, step.previous(), step.target(), &steps.to_ne_bytes())?;
        }
        frame.submit()?.wait()?;
        assert_eq!(queue.drain_timings()?.count(), usize::from(mode > 0));
        Ok(start.elapsed().as_secs_f64() * 1e3)
    };

    let median = |samples: &[f64]| Summary::of(samples).map_or(f64::NAN, |summary| summary.median);
    let mut steps = 8.0;
    for _ in 0..10 {
        let samples = (0..7).map(|_| frame_ms(0, steps as u32)).collect::<Result<Vec<_>>>()?;
        steps = (steps * 10.0 / median(&samples)).max(1.0);
    }

    let (mut times, mut order, mut random) = ([const { Vec::new() }; 3], [0, 1, 2], fastrand::Rng::with_seed(1));
    for _ in 0..ROUNDS {
        random.shuffle(&mut order);
        for mode in order {
            times[mode].push(frame_ms(mode, steps as u32)?);
        }
    }
    println!("ten {kind} passes: {:.2} ms without timing", median(&times[0]));
    for (name, timed) in [("timing", &times[1]), ("timing and statistics", &times[2])] {
        let extra: Vec<_> = timed.iter().zip(&times[0]).map(|(with, without)| (with / without - 1.0) * 100.0).collect();
        if let Some(Summary { median, interval: Some([low, high]), .. }) = Summary::of(&extra) {
            println!("  {name}: {median:+.2}% (95% interval {low:+.2}% to {high:+.2}%)");
        }
    }
    Ok(())
}
