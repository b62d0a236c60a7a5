//! The benchmarks of full-screen passes: their sizes, inputs and shaders, the same for every renderer.

use crate::Args;

/// Each pass draws one triangle over its whole target, without blending, and samples one source linearly,
/// clamped to its edge. There are two kinds:
///
/// - `mrt` goes from an RGBA8 texture that holds [`Self::mrt_source`] to three RGBA8 attachments.
/// - `feedback` and `chain` go back and forth between two RGBA16F images, which start as zeros.
pub struct PassBenchmark {
    pub name: &'static str,
    pub width: u32,
    pub height: u32,
    /// Passes in one frame.
    pub steps: u32,
    /// GLSL. It takes no input from the vertex shader.
    pub fragment_shader: &'static str,
}

const MRT: &str = include_str!("../../passes/mrt.frag");
const FEEDBACK: &str = include_str!("../../passes/feedback.frag");

impl PassBenchmark {
    pub const VERTEX_SHADER: &str = include_str!("../../passes/fullscreen.vert");

    pub const ALL: [Self; 3] = [
        Self { name: "mrt", width: 1920, height: 1080, steps: 1, fragment_shader: MRT },
        Self { name: "feedback", width: 1920, height: 1080, steps: 1, fragment_shader: FEEDBACK },
        Self { name: "chain", width: 256, height: 256, steps: 500, fragment_shader: FEEDBACK },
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

    /// Opaque RGBA8 texels, of the benchmark's size.
    pub fn mrt_source(&self) -> Vec<u8> {
        let texel = |x: u32, y: u32| [x * 256 / self.width, y * 256 / self.height, x ^ y, 255].map(|c| c as u8);
        (0..self.height).flat_map(|y| (0..self.width).flat_map(move |x| texel(x, y))).collect()
    }
}
