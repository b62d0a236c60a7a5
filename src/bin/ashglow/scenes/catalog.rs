//! Finds a scene by its name or its file.

use std::io::ErrorKind;
use std::path::Path;

use ashglow::gpu::{Device, Format};
use ashglow::{Bitmap, Error, Extent, Result, assets};

use super::interface::{Builder, Built, Setup};
use super::{bloom, fade, files, life, mrt, picking, ripples, sprites, swarm, tiles, trails, user_shader, world};
use crate::options::SceneOptions;

pub const DEFAULT: &str = "sprites";

type Build = fn(&Device, &Setup) -> Built;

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

/// A scene whose name and files are known to be good, and which needs only a device.
pub struct Recipe {
    pub setup: Setup,
    build: Box<Builder>,
}

impl Recipe {
    /// Builds the scene, once the options are checked against the device.
    pub fn build(&self, device: &Device) -> Built {
        let Setup { options, image } = &self.setup;
        let most = device.limits().image_size;
        let too_large = |extent: &Extent| extent.width.max(extent.height) > most;
        let limit = format!("{} allows {most} pixels a side", device.adapter().name);
        if let Some(size) = options.size.filter(too_large) {
            return Err(Error::Limit(format!("--size {size} is too large: {limit}")));
        }
        if let Some((path, extent)) = options.image.as_ref().zip(image.as_ref().map(Bitmap::extent).filter(too_large)) {
            return Err(Error::file(path, format!("it is {extent}, but {limit}; scale it down")));
        }
        let samples = options.samples;
        let support = device.adapter().support(Format::Rgba8);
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

fn built_in(name: &Path) -> Option<(Build, Knobs)> {
    BUILT_IN.iter().find(|&&(known, ..)| name.as_os_str() == known).map(|&(_, build, knobs)| (build, knobs))
}

/// What can be varied in the scene or the file called `name`.
pub fn knobs(name: &Path) -> Knobs {
    match built_in(name) {
        Some((_, knobs)) => knobs,
        None if user_shader::is_one(name) => Knobs::empty(),
        None => Knobs::PATH | Knobs::SAMPLES,
    }
}

/// The help for a command's `SCENE`.
pub fn help() -> String {
    format!("A built-in scene ({}), or a file", names().collect::<Vec<_>>().join(", "))
}

/// Finds the scene called `name`, and reads its files.
pub fn find(name: &Path, options: &SceneOptions) -> Result<Recipe> {
    let build: Box<Builder> = match built_in(name) {
        Some((build, _)) => Box::new(build),
        None => {
            check_is_file(name)?;
            files::find(name, options.level.as_deref())?
        }
    };
    if let Some(setting) = options.set.first().filter(|_| !user_shader::is_one(name)) {
        let fix = "only a shader file has uniforms; leave the option out";
        return Err(Error::Unsupported(format!(
            "--set {}: the scene is '{}', and {fix}",
            setting.name,
            name.display()
        )));
    }
    if let Some(level) = &options.level
        && (built_in(name).is_some() || assets::file_kind(name).ok() != Some(assets::FileKind::LdtkProject))
    {
        let fix = "only an LDtk project has levels; leave the option out";
        return Err(Error::Unsupported(format!("--level {level}: the scene is '{}', and {fix}", name.display())));
    }
    let image = options.image.as_ref().map(assets::image).transpose()?;
    Ok(Recipe { setup: Setup { options: options.clone(), image }, build })
}

fn check_is_file(path: &Path) -> Result<()> {
    let built_in = names().collect::<Vec<_>>().join(", ");
    let problem = match path.metadata() {
        Ok(found) if found.is_file() => return Ok(()),
        Ok(found) if found.is_dir() => format!("this is a folder; name a file, or one of the scenes {built_in}"),
        Ok(_) => "this is a pipe or a device; save what it gives to a file, and name that".into(),
        Err(error) if error.kind() == ErrorKind::NotFound => {
            format!("no such scene or file; the built-in scenes are {built_in}")
        }
        Err(error) => format!("cannot be read: {error}"),
    };
    Err(Error::file(path, problem))
}
