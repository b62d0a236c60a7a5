//! A user's shader, checked and compiled, with what each of its bindings is fed.

use super::dialect::{Translation, translate};
use crate::error::{ensure, misuse};
use crate::gpu::{Device, Format, GraphicsPipeline, Image, ImageDesc, Shader, ShaderFile, Stage};
use crate::{Error, Extent, Result};

/// The oldest frame that a shader can name. With its source, that is as many textures as every device allows.
const MOST_PAST: u32 = 15;
const MOST_BINDINGS: u32 = 256;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Feed {
    Source,
    /// The shader's own result, so many frames ago.
    Past(u32),
    Blank,
    Uniforms,
}

#[derive(Debug)]
pub(super) struct Program {
    pub shader: Shader,
    pub pipeline: GraphicsPipeline,
    pub feeds: Vec<(u32, Feed)>,
    /// See [`Translation::webgl`].
    pub webgl: bool,
}

impl Program {
    pub fn load(device: &Device, file: &mut ShaderFile, blank: &Image) -> Result<Self> {
        match file.is_spirv() {
            true => Self::new(device, file.load(Stage::Fragment)?, false, blank),
            false => Self::compile(device, &file.preprocess()?, &file.path().to_string_lossy(), blank),
        }
    }

    pub fn compile(device: &Device, preprocessed: &str, label: &str, blank: &Image) -> Result<Self> {
        let Translation { glsl, webgl } = translate(preprocessed);
        if !glsl.contains("main") {
            return Err(Error::Shader(format!("{label}: it has no main() or mainImage(); add one of them")));
        }
        Self::new(device, Shader::from_glsl(label, Stage::Fragment, &glsl)?, webgl, blank)
    }

    pub fn new(device: &Device, shader: Shader, webgl: bool, blank: &Image) -> Result<Self> {
        let label = shader.label();
        ensure!(shader.descriptors().all(|(set, ..)| set == 0), Binding, "{label} must have all its bindings in set 0");
        let pipeline = GraphicsPipeline::fullscreen(device, label, &shader)?;
        let feeds = shader.bindings().map(|(binding, name)| Ok((binding, feed(&shader, binding, name)?)));
        let feeds = feeds.collect::<Result<_>>()?;
        ensure!(shader.outputs().any(|at| at == 0), OutputType, "{label} has no output; add `out vec4 color;`");
        // Whatever is wrong must show now, while a reload can still keep the shader before.
        pipeline.prepare(blank)?;
        Ok(Self { shader, pipeline, feeds, webgl })
    }

    /// How many of its own frames it looks back.
    pub fn past(&self) -> u32 {
        self.feeds.iter().map(|&(_, feed)| if let Feed::Past(age) = feed { age } else { 0 }).max().unwrap_or(0)
    }

    pub fn reads_source(&self) -> bool {
        self.feeds.iter().any(|&(_, feed)| feed == Feed::Source)
    }
}

/// A pixel of nothing, in the format of a shader's history.
pub(super) fn blank(device: &Device) -> Result<Image> {
    Image::new(device, &ImageDesc::new("blank", Extent::new(1, 1), Format::Rgba32Float))
}

fn feed(shader: &Shader, binding: u32, name: &str) -> Result<Feed> {
    let place = format!("{}: binding {binding} ('{name}')", shader.label());
    ensure!(binding < MOST_BINDINGS, Binding, "{place} must have a number below {MOST_BINDINGS}");
    if shader.uniforms(binding).is_some() {
        return Ok(Feed::Uniforms);
    }
    ensure!(shader.is_sampler_2d(binding), Binding, "{place} must be one sampler2D, or a uniform block");
    let age = name.strip_prefix("previous").and_then(|digits| digits.parse().ok());
    match (name, age) {
        ("source" | "image" | "iChannel1", _) => Ok(Feed::Source),
        ("previous" | "backbuffer" | "iChannel0", _) => Ok(Feed::Past(1)),
        ("iChannel2" | "iChannel3", _) => Ok(Feed::Blank),
        (_, Some(age @ 1..=MOST_PAST)) => Ok(Feed::Past(age)),
        ("", _) => {
            Err(misuse!(Binding, "{place} has no name; compile the SPIR-V without stripping it, and without -O"))
        }
        _ => Err(misuse!(
            Binding,
            "{place} is given nothing; call it 'source' or 'image' for the picture, 'previous' for the last frame, or \
             'previous2' to 'previous{MOST_PAST}' for earlier ones"
        )),
    }
}
