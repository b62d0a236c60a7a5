//! The benchmarks of passes and draws: their sizes, inputs and shaders, the same for every renderer.

use crate::Args;

/// Most draw one triangle over the whole target in each pass, without blending, and sample one source linearly,
/// clamped to its edge:
///
/// - `mrt` goes from an RGBA8 texture that holds [`Self::mrt_source`] to three RGBA8 attachments.
/// - `feedback` and `chain` go back and forth between two RGBA16F images, which start as zeros.
///
/// `push` and `slices` time the recording of draws. One pass draws each of [`Self::dots`], which come as push constants
/// or as a slice of a uniform buffer.
pub struct PassBenchmark {
    pub name: &'static str,
    pub width: u32,
    pub height: u32,
    /// Passes in one frame, or draws in its one pass.
    pub steps: u32,
    /// GLSL.
    pub fragment_shader: &'static str,
}

const MRT: &str = include_str!("../../passes/mrt.frag");
const FEEDBACK: &str = include_str!("../../passes/feedback.frag");
const DOT: &str = include_str!("../../passes/dot.frag");

impl PassBenchmark {
    pub const VERTEX_SHADER: &str = include_str!("../../passes/fullscreen.vert");
    pub const DOT_VERTEX_SHADER: &str = include_str!("../../passes/dot.vert");

    pub const ALL: [Self; 5] = [
        Self { name: "mrt", width: 1920, height: 1080, steps: 1, fragment_shader: MRT },
        Self { name: "feedback", width: 1920, height: 1080, steps: 1, fragment_shader: FEEDBACK },
        Self { name: "chain", width: 256, height: 256, steps: 500, fragment_shader: FEEDBACK },
        Self { name: "push", width: 100, height: 100, steps: 10_000, fragment_shader: DOT },
        Self { name: "slices", width: 100, height: 100, steps: 10_000, fragment_shader: DOT },
    ];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|benchmark| benchmark.name == name)
    }

    /// The benchmark that stands in the scene's place on the command line. Exits if there is none.
    pub fn chosen(args: &Args) -> Self {
        args.scene_dir.to_str().and_then(Self::named).unwrap_or_else(|| {
            eprintln!("the first argument must be one of: {}", Self::ALL.map(|benchmark| benchmark.name).join(", "));
            std::process::exit(2)
        })
    }

    /// A place, with y down, and a red and a green for each pixel.
    pub fn dots(&self) -> impl Iterator<Item = [f32; 4]> {
        (0..self.steps).map(|index| {
            let [x, y] = [index % self.width, index / self.width].map(|at| (at as f32 + 0.5) / self.width as f32);
            [x * 2.0 - 1.0, y * 2.0 - 1.0, x, y]
        })
    }

    /// Opaque RGBA8 texels, of the benchmark's size.
    pub fn mrt_source(&self) -> Vec<u8> {
        let texel = |x: u32, y: u32| [x * 256 / self.width, y * 256 / self.height, x ^ y, 255].map(|c| c as u8);
        (0..self.height).flat_map(|y| (0..self.width).flat_map(move |x| texel(x, y))).collect()
    }
}
