//! Times blur and bloom at 1920x1080 against a plain full-size separable Gaussian with a radius of 16 pixels.
//!
//! ```sh
//! cargo bench --bench effects [-- ROUNDS]
//! ```
//!
//! Each round runs every contender once, from recording until the GPU is idle, so that a busy moment costs all alike.

use std::fmt::Write;
use std::time::Instant;

use ashglow::draw::effects::{Bloom, Blur, Chain, Effect};
use ashglow::gpu::*;
use ashglow::{Bitmap, Extent, Result};

const SIZE: Extent = Extent::new(1920, 1080);
const RADIUS: usize = 16;
/// A GPU is quicker than a submission, so there a frame repeats the effect this many times.
const REPEATS_ON_A_GPU: u32 = 50;

/// Two passes at full size, unrolled, with constant weights.
struct Plain {
    passes: [GraphicsPipeline; 2],
    between: Format,
    /// Whether one linear sample stands for two texels, as is usual on a GPU.
    paired: bool,
}

impl Plain {
    fn new(device: &Device, paired: bool, between: Format) -> Result<Self> {
        let weight = |texel: usize| (-4.5 * (texel as f32 / RADIUS as f32).powi(2)).exp();
        let total = 1.0 + 2.0 * (1..=RADIUS).map(weight).sum::<f32>();
        let mut sum = format!("TAP(0) * {}", 1.0 / total);
        for texel in (1..=RADIUS).step_by(1 + usize::from(paired)) {
            let (near, far) = (weight(texel), if paired { weight(texel + 1) } else { 0.0 });
            let at = texel as f32 + far / (near + far);
            let _ = write!(sum, " + (TAP({at}) + TAP(-{at})) * {}", (near + far) / total);
        }
        let pass = |x: f32, y: f32| {
            let source = format!(
                "#define TAP(at) textureLod(source, uv + at * vec2({x}, {y}), 0.0)
                 layout(binding = 0) uniform sampler2D source; in vec2 uv; out vec4 color;
                 void main() {{ color = {sum}; }}"
            );
            GraphicsPipeline::fullscreen(device, "plain", &Shader::from_glsl("plain", Stage::Fragment, &source)?)
        };
        let texel = SIZE.as_vec2().recip();
        Ok(Self { passes: [pass(texel.x, 0.0)?, pass(0.0, texel.y)?], between, paired })
    }
}

impl Effect for Plain {
    fn record(&self, frame: &mut Frame<'_>, chain: &mut Chain, source: &Image, target: &Image) -> Result<()> {
        let between = chain.lend(frame, SIZE, self.between, false)?;
        for (pipeline, (from, to)) in self.passes.iter().zip([(source, &*between), (&between, target)]) {
            frame.fullscreen_pass(pipeline, to, &[if self.paired { from.linear() } else { from.nearest() }], &[])?;
        }
        Ok(())
    }
}

fn main() -> Result<()> {
    let rounds: usize = std::env::args().find_map(|word| word.parse().ok()).unwrap_or(9).max(1);
    let device = Device::new(&DeviceDesc::default())?;
    let mut queue = Queue::new(&device, &QueueDesc::default())?;
    let repeats = if device.adapter().kind == AdapterKind::Cpu { 1 } else { REPEATS_ON_A_GPU };
    let picture = Bitmap::from_fn(SIZE, |x, y| [x as u8, y as u8, (x ^ y) as u8, 255]);
    let source = Image::from_bitmap(&device, "source", &picture)?;
    let target = Image::new(&device, &ImageDesc::new("target", SIZE, Format::Rgba8))?;

    let mut contenders: Vec<(String, Box<dyn Effect>)> = Vec::new();
    for (paired, between) in [false, true].into_iter().flat_map(|p| [(p, Format::Rgba8), (p, Format::Rgba16Float)]) {
        let name = format!("plain, {} through {between:?}", if paired { "17 linear taps" } else { "33 taps" });
        contenders.push((name, Box::new(Plain::new(&device, paired, between)?)));
    }
    let plain = contenders.len();
    for radius in [2.0, 4.0, 6.0, 8.0, 12.0, 16.0, 64.0, 256.0, 1024.0] {
        contenders.push((format!("blur, radius {radius}"), Box::new(Blur { radius })));
    }
    for radius in [16.0, Bloom::default().radius] {
        contenders.push((format!("bloom, radius {radius}"), Box::new(Bloom { radius, ..Bloom::default() })));
    }

    let mut runs: Vec<(Chain, Vec<f64>)> = contenders.iter().map(|_| Default::default()).collect();
    // The first round compiles the pipelines.
    for round in 0..=rounds {
        for ((_, effect), (chain, times)) in contenders.iter().zip(&mut runs) {
            let (start, mut frame) = (Instant::now(), queue.begin_frame()?);
            (0..repeats).try_for_each(|_| chain.apply(&mut frame, &[&**effect], &source, &target))?;
            frame.submit()?.wait()?;
            times.extend((round > 0).then(|| start.elapsed().as_secs_f64() * 1e3 / f64::from(repeats)));
        }
    }
    let median = |(_, times): &mut (Chain, Vec<f64>)| *times.select_nth_unstable_by(rounds / 2, f64::total_cmp).1;
    let medians: Vec<f64> = runs.iter_mut().map(median).collect();
    let best_plain = medians[..plain].iter().copied().fold(f64::INFINITY, f64::min);
    println!("{}, RGBA8 at {SIZE}, medians of {rounds}\n", device.adapter().name);
    println!("| Effect | ms | Times as fast as the best plain one |\n|---|--:|--:|");
    for ((name, _), ms) in contenders.iter().zip(medians) {
        println!("| {name} | {ms:.3} | {:.2} |", best_plain / ms);
    }
    Ok(())
}
