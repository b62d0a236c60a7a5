//! The command line and the timing loop. The SDL3 peer has the same in C.

use std::path::PathBuf;
use std::time::{Duration, Instant};

const WARM_UP_FRAMES: usize = 3;
const MIN_FRAMES: usize = 5;
const TIME_BUDGET: Duration = Duration::from_secs(2);

pub struct Args {
    /// For the pass benchmarks, just a name.
    pub scene_dir: PathBuf,
    /// How many frames to time. Without it, frames are timed until `budget` is spent.
    pub frames: Option<usize>,
    pub budget: Duration,
    pub png: Option<PathBuf>,
    /// Which of the peer's own flags were given, without their dashes.
    variants: Vec<String>,
}

impl Args {
    /// Reads the command line, on which the flags in `variants` may stand too. Exits if it is wrong.
    pub fn parse(variants: &[&str]) -> Self {
        Self::try_parse(variants).unwrap_or_else(|| {
            let flags: String = variants.iter().map(|v| format!(" [--{v}]")).collect();
            eprintln!("usage: SCENE_DIR [--frames N] [--seconds S] [--png OUT]{flags}");
            std::process::exit(2)
        })
    }

    /// Whether the flag `--variant` was given.
    pub fn has(&self, variant: &str) -> bool {
        self.variants.iter().any(|given| given == variant)
    }

    fn try_parse(variants: &[&str]) -> Option<Self> {
        let mut words = std::env::args().skip(1);
        let mut args = Self {
            scene_dir: words.next()?.into(),
            frames: None,
            budget: TIME_BUDGET,
            png: None,
            variants: Vec::new(),
        };
        while let Some(word) = words.next() {
            match word.strip_prefix("--")? {
                "frames" => args.frames = Some(words.next()?.parse().ok().filter(|&n| n > 0)?),
                "seconds" => args.budget = Duration::try_from_secs_f64(words.next()?.parse().ok()?).ok()?,
                "png" => args.png = Some(words.next()?.into()),
                name if variants.contains(&name) && !args.has(name) => args.variants.push(name.into()),
                _ => return None,
            }
        }
        Some(args)
    }
}

/// Times `submit` (update and submit) followed by `wait` (until the GPU is done) and prints the result line:
/// peer, scene, and in milliseconds the median frame, the 95th percentile and the median of `submit` alone.
pub fn measure(peer: &str, args: &Args, mut submit: impl FnMut(), mut wait: impl FnMut()) {
    let mut frame = || {
        let start = Instant::now();
        submit();
        let submitted = start.elapsed();
        wait();
        (start.elapsed(), submitted)
    };
    for _ in 0..WARM_UP_FRAMES {
        frame();
    }
    let start = Instant::now();
    let mut times = Vec::new();
    while args.frames.map_or(times.len() < MIN_FRAMES || start.elapsed() < args.budget, |n| times.len() < n) {
        times.push(frame());
    }
    let (mut totals, mut submits): (Vec<_>, Vec<_>) = times.into_iter().unzip();
    totals.sort();
    submits.sort();
    let ms = |sorted: &[Duration], percent: usize| sorted[sorted.len() * percent / 100].as_secs_f64() * 1e3;
    let variant: String = args.variants.iter().map(|v| format!("-{v}")).collect();
    let scene = args.scene_dir.file_name().unwrap_or_default().display();
    println!("{peer}{variant} {scene} {:.3} {:.3} {:.3}", ms(&totals, 50), ms(&totals, 95), ms(&submits, 50));
}
