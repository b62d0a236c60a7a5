//! The scenes that the commands show, render and time.

mod art;
mod bloom;
mod fade;
mod files;
mod life;
mod mrt;
mod picking;
mod ripples;
mod screen;
mod sprites;
mod swarm;
mod tiles;
mod trails;
mod user_shader;
mod world;

use std::path::Path;

use ashglow::draw::Canvas;
use ashglow::gpu::{Device, Format, Frame, Image, PingPong};
use ashglow::window::{Input, Key};
use ashglow::{Bitmap, Error, Extent, Result, assets};

pub use self::art::HUES;
use crate::options::SceneOptions;

pub const DEFAULT: &str = "sprites";

type Built = Result<Box<dyn Demo>>;
type Build = fn(&Device, &Setup) -> Built;
type Builder = dyn Fn(&Device, &Setup) -> Built;

bitflags::bitflags! {
    /// The options that make a difference to a scene, of those that the demo has buttons for.
    #[derive(Clone, Copy)]
    pub struct Knobs: u8 {
        const COUNT = 1;
        const PATH = 2;
        const SAMPLES = 4;
        const BUFFERS = 8;
        const PLAIN = Self::COUNT.bits() | Self::PATH.bits();
        const SPRITES = Self::PLAIN.bits() | Self::SAMPLES.bits();
    }
}

/// Every built-in scene.
const BUILT_IN: &[(&str, Build, Knobs)] = &[
    ("sprites", sprites::build, Knobs::all()), // Moving sprites with ids and a trail.
    ("tiles", tiles::build, Knobs::PLAIN),     // A classic software-sprite test.
    ("world", world::build, Knobs::SPRITES),   // A million retained sprites under a moving camera.
    ("swarm", swarm::build, Knobs::SPRITES),   // Sprites that a compute shader moves.
    ("mrt", mrt::build, Knobs::SPRITES),       // One pass to three attachments.
    ("picking", picking::build, Knobs::SPRITES), // A small editor.
    ("fade", fade::build, Knobs::BUFFERS),     // The plainest feedback, exact on every driver.
    ("trails", trails::build, Knobs::BUFFERS), // Lights that blend all their past images.
    ("bloom", bloom::build, Knobs::empty()),   // An eclipse, far brighter than white.
    ("life", life::build, Knobs::BUFFERS),     // Conway's Life.
    ("ripples", ripples::build, Knobs::BUFFERS), // The wave equation, on a triple buffer.
];

/// The shader that `build.rs` compiled from this path under `shaders/scenes`.
macro_rules! shader {
    ($path:literal) => {
        ashglow::gpu::Shader::from_spirv(
            $path,
            include_bytes!(concat!(env!("OUT_DIR"), "/spirv/scenes/", $path, ".spv")),
        )
    };
}
use shader;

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
        let fps = f64::from(options.fps.unwrap_or(60));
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
    fn size_or(&self, default: Extent) -> Extent {
        self.options.size.or(self.image.as_ref().map(Bitmap::extent)).unwrap_or(default)
    }
}

/// A scene whose name and files are known to be good, and which needs only a device.
pub struct Recipe {
    pub setup: Setup,
    build: Box<Builder>,
}

impl Recipe {
    /// Builds the scene, once the options are checked against the device.
    pub fn build(&self, device: &Device) -> Built {
        let (Setup { options, image }, most) = (&self.setup, device.limits().image_size);
        let too_large = |extent: &Extent| extent.width.max(extent.height) > most;
        let limit = format!("{} allows {most} pixels a side", device.adapter().name);
        if let Some(size) = options.size.filter(too_large) {
            return Err(Error::Limit(format!("--size {size} is too large: {limit}")));
        }
        if let Some((path, extent)) = options.image.as_ref().zip(image.as_ref().map(Bitmap::extent).filter(too_large)) {
            return Err(Error::file(path, format!("it is {extent}, but {limit}; scale it down")));
        }
        let (samples, support) = (options.samples, device.adapter().support(Format::Rgba8));
        if !support.has_samples(samples) {
            let counts = support.samples().map(|count| count.to_string()).collect::<Vec<_>>().join(" or ");
            let name = &device.adapter().name;
            return Err(Error::Unsupported(format!("--samples {samples}: {name} cannot do that; use {counts}")));
        }
        (self.build)(device, &self.setup)
    }
}

pub fn names() -> impl Iterator<Item = &'static str> {
    BUILT_IN.iter().map(|&(name, ..)| name)
}

/// What can be varied in the scene or the file called `name`.
pub fn knobs(name: &str) -> Knobs {
    let file = if user_shader::is_one(Path::new(name)) { Knobs::empty() } else { Knobs::PATH | Knobs::SAMPLES };
    BUILT_IN.iter().find(|&&(known, ..)| known == name).map_or(file, |&(.., knobs)| knobs)
}

/// The help for a command's `SCENE`.
pub fn help() -> String {
    format!("A built-in scene ({}), or a file", names().collect::<Vec<_>>().join(", "))
}

/// Finds the scene called `name`, and reads its files.
pub fn find(name: &str, options: &SceneOptions) -> Result<Recipe> {
    let build: Box<Builder> = match BUILT_IN.iter().find(|&&(known, ..)| known == name) {
        Some(&(_, build, _)) => Box::new(build),
        None if Path::new(name).is_file() => files::find(Path::new(name))?,
        None => {
            let names = names().collect::<Vec<_>>().join(", ");
            return Err(Error::file(
                Path::new(name),
                format!("no such scene or file; the built-in scenes are {names}"),
            ));
        }
    };
    if let Some(setting) = options.set.first().filter(|_| !user_shader::is_one(Path::new(name))) {
        let cure = "only a shader file has uniforms; leave the option out";
        return Err(Error::Unsupported(format!("--set {}: the scene is '{name}', and {cure}", setting.name)));
    }
    let image = options.image.as_ref().map(assets::image).transpose()?;
    Ok(Recipe { setup: Setup { options: options.clone(), image }, build })
}
