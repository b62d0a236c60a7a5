//! What a scene is given, and what it must do.

use ashglow::draw::Canvas;
use ashglow::gpu::{Device, Format, Frame, Image, PingPong};
use ashglow::window::{Input, Key};
use ashglow::{Bitmap, Extent, Result};

use crate::options::SceneOptions;

/// The steps in a second, unless `--fps` is given.
const DEFAULT_FPS: u32 = 60;

pub type Built = Result<Box<dyn Demo>>;
pub type Builder = dyn Fn(&Device, &Setup) -> Built;

/// The shader that `build.rs` compiled from this path under `shaders/scenes`.
macro_rules! shader {
    ($path:literal) => {
        ashglow::gpu::Shader::from_spirv(
            $path,
            include_bytes!(concat!(env!("OUT_DIR"), "/spirv/scenes/", $path, ".spv")),
        )
    };
}
pub(super) use shader;

/// One step of a scene's time.
pub struct Tick<'a> {
    /// Seconds, at the end of this step.
    pub time: f64,
    pub delta: f32,
    /// Absent without a window.
    pub input: Option<&'a Input>,
}

impl Tick<'_> {
    pub fn pressed(&self, key: Key) -> bool {
        self.input.is_some_and(|input| input.pressed(key))
    }

    /// Step `number` of a run without a window.
    pub fn fixed(number: u64, options: &SceneOptions) -> Self {
        let fps = f64::from(options.fps.unwrap_or(DEFAULT_FPS));
        Self { time: number as f64 / fps, delta: (1.0 / fps) as f32, input: None }
    }
}

/// The images that a scene has drawn.
#[derive(Default)]
pub struct Outputs {
    /// At least one. The first is the finished picture.
    pub colors: Vec<Image>,
    pub ids: Option<Image>,
    pub depth: Option<Image>,
    /// Only the demo's viewer shows these: history, newest first, and whatever else leads up to the picture.
    pub others: Vec<Image>,
}

impl Outputs {
    pub fn picture(&self) -> &Image {
        &self.colors[0]
    }

    /// The depth attachment, if it has a stencil.
    pub fn stencil(&self) -> Option<&Image> {
        self.depth.as_ref().filter(|depth| depth.format() == Format::DepthStencil)
    }

    /// Adds every image of a ping-pong to `others`.
    pub fn with_history(mut self, ring: &PingPong) -> Self {
        self.others.extend((0..ring.depth()).filter_map(|steps| ring.latest().past(steps).ok().cloned()));
        self
    }
}

impl From<&Canvas> for Outputs {
    fn from(canvas: &Canvas) -> Self {
        Self {
            colors: vec![canvas.color().clone()],
            ids: canvas.ids().cloned(),
            depth: canvas.framebuffer().depth().cloned(),
            others: Vec::new(),
        }
    }
}

/// A scene.
pub trait Demo {
    /// Moves on by one step, and records the frame that shows it.
    fn step(&mut self, frame: &mut Frame<'_>, tick: &Tick<'_>) -> Result<()>;

    /// What the last step drew.
    fn outputs(&self) -> Outputs;

    /// Called before each step in a window, with its size. A scene of a fixed size does nothing, and is scaled to fit.
    fn resize(&mut self, _frame: &mut Frame<'_>, _extent: Extent) -> Result<()> {
        Ok(())
    }

    /// What a window shows.
    fn shown(&self) -> Image {
        self.outputs().picture().clone()
    }

    /// The values that the demo's viewer shows as black and as white in [`Outputs::others`].
    fn levels(&self) -> [f32; 2] {
        [0.0, 1.0]
    }

    /// A few words for the window's title, given the id under the cursor.
    fn status(&self, _hovered: Option<i32>) -> Option<String> {
        None
    }
}

/// What a scene is built from.
#[derive(Clone)]
pub struct Setup {
    pub options: SceneOptions,
    /// The picture that `--image` named.
    pub image: Option<Bitmap>,
}

impl Setup {
    /// `--size`, or else the size of `--image`, or else `default`.
    pub fn size_or(&self, default: Extent) -> Extent {
        self.options.size.or(self.image.as_ref().map(Bitmap::extent)).unwrap_or(default)
    }
}
