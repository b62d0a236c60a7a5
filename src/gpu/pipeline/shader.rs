//! Shaders: SPIR-V with its reflection. They belong to no device.

use std::fmt;
use std::sync::{Arc, Weak};

use super::reflect::{DescriptorKind, Field, ImageType, Interface, Stage, reflect};
use crate::error::{Error, Result};

/// The shader that `build.rs` compiled from this path under `shaders/`. It is reflected once, when first used.
macro_rules! built_in {
    ($path:expr) => {{
        static SHADER: std::sync::LazyLock<$crate::Result<$crate::gpu::Shader>> = std::sync::LazyLock::new(|| {
            $crate::gpu::Shader::from_spirv($path, include_bytes!(concat!(env!("OUT_DIR"), "/spirv/", $path, ".spv")))
        });
        SHADER.clone()
    }};
}
pub(crate) use built_in;

/// A shader, and what it expects of its caller. Clones share it.
///
/// Its resources must be in descriptor set 0. The code itself is trusted: it is not checked to be valid SPIR-V.
#[derive(Clone)]
pub struct Shader {
    code: Arc<Code>,
    /// Shared by clones alone, and not by the pipelines that keep the code, so that its count is that of the handles.
    identity: Arc<()>,
}

/// Tells one shader from all others, and whether any handle on it is left. It keeps its address from being used again.
pub(super) struct ShaderId(Weak<()>);

impl ShaderId {
    pub fn is(&self, shader: &Shader) -> bool {
        self.0.as_ptr() == shader.address()
    }

    pub fn is_alive(&self) -> bool {
        self.0.strong_count() > 0
    }
}

struct Code {
    label: String,
    words: Vec<u32>,
    interface: Interface,
}

impl Shader {
    /// Reads the contents of a `.spv` file.
    pub fn from_spirv(label: &str, bytes: &[u8]) -> Result<Self> {
        let words = ash::util::read_spv(&mut std::io::Cursor::new(bytes)).unwrap_or_default();
        Self::from_words(label, words)
    }

    pub(super) fn from_words(label: &str, words: Vec<u32>) -> Result<Self> {
        if !super::spirv::is_whole(&words) {
            return Err(Error::Shader(format!("{label}: it is not SPIR-V, or is cut short; compile it again")));
        }
        let interface = reflect(&words).map_err(|problem| Error::Shader(format!("{label}: {problem}")))?;
        Ok(Self { code: Arc::new(Code { label: label.into(), words, interface }), identity: Arc::new(()) })
    }

    /// The vertex shader of a full-screen pass. Draw three vertices with it. It gives the fragment shader
    /// `layout(location = 0) in vec2 uv`, from (0, 0) at the top left of the viewport to (1, 1).
    pub fn fullscreen() -> Result<Self> {
        built_in!("fullscreen.vert")
    }

    /// The same shader with whatever outputs it has at two locations exchanged, for an attachment whose index varies.
    pub fn with_outputs_swapped(&self, a: u32, b: u32) -> Result<Self> {
        Self::from_words(&self.code.label, super::spirv::swap_outputs(&self.code.words, a, b))
    }

    /// The name that errors show.
    pub fn label(&self) -> &str {
        &self.code.label
    }

    /// The stage that it runs in.
    pub fn stage(&self) -> Stage {
        self.code.interface.stage
    }

    /// The number of the binding whose variable, or block if the variable has no name, is called `name`.
    pub fn binding(&self, name: &str) -> Option<u32> {
        self.code.interface.descriptors.iter().find(|descriptor| descriptor.name == name).map(|found| found.binding)
    }

    /// The number and the name of each of its bindings.
    pub fn bindings(&self) -> impl Iterator<Item = (u32, &str)> {
        self.code.interface.descriptors.iter().map(|descriptor| (descriptor.binding, &*descriptor.name))
    }

    /// Whether `binding` is a single `sampler2D`.
    pub fn is_sampler_2d(&self, binding: u32) -> bool {
        let plain = DescriptorKind::Texture { image: ImageType::PLAIN, combined: true };
        let mut descriptors = self.code.interface.descriptors.iter();
        descriptors.any(|found| found.binding == binding && found.kind == plain && found.count == 1)
    }

    /// The locations of its outputs.
    pub fn outputs(&self) -> impl Iterator<Item = u32> {
        self.code.interface.outputs.iter().map(|output| output.location)
    }

    /// The size in bytes of the push constants, and their scalar and vector members.
    pub fn push_constants(&self) -> (u32, &[Field]) {
        (self.code.interface.push.bytes, &self.code.interface.push.fields)
    }

    /// The size in bytes of the uniform block at `binding`, and its scalar and vector members.
    pub fn uniforms(&self, binding: u32) -> Option<(u32, &[Field])> {
        self.code.interface.descriptors.iter().find_map(|descriptor| match &descriptor.kind {
            DescriptorKind::Uniform(block) if descriptor.binding == binding => Some((block.bytes, &block.fields[..])),
            _ => None,
        })
    }

    pub(super) fn id(&self) -> ShaderId {
        ShaderId(Arc::downgrade(&self.identity))
    }

    /// Equal for clones, and different for any two shaders that exist at once.
    pub(super) fn address(&self) -> *const () {
        Arc::as_ptr(&self.identity)
    }

    /// The same code, in a handle that does not count as one on this shader.
    pub(super) fn with_new_identity(&self) -> Self {
        Self { code: self.code.clone(), identity: Arc::new(()) }
    }

    pub(super) fn words(&self) -> &[u32] {
        &self.code.words
    }

    pub(super) fn interface(&self) -> &Interface {
        &self.code.interface
    }

    pub(super) fn expect_stage(&self, stage: Stage, pipeline: &str) -> Result<()> {
        let found = self.stage();
        if found != stage {
            let label = self.label();
            return Err(Error::Shader(format!(
                "pipeline '{pipeline}' needs a {stage:?} shader; '{label}' is {found:?}"
            )));
        }
        Ok(())
    }
}

impl fmt::Debug for Shader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Shader('{}', {:?})", self.label(), self.stage())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::format::Numeric;

    const PRESENT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/spirv/present.frag.spv"));

    #[test]
    fn reflection_finds_bindings_push_constants_and_outputs() {
        let shader = Shader::from_spirv("present", PRESENT).unwrap();
        assert_eq!((shader.stage(), shader.binding("picture")), (Stage::Fragment, Some(0)));
        let (bytes, fields) = shader.push_constants();
        assert_eq!(
            (bytes, &*fields[1].name, fields[1].offset, fields[1].numeric),
            (12, "window_is_linear", 4, Numeric::Uint)
        );

        let moved = shader.with_outputs_swapped(0, 3).unwrap();
        assert_eq!((moved.interface().inputs[0].location, moved.interface().outputs[0].location), (0, 3));
    }

    #[test]
    fn every_truncation_is_an_error() {
        for length in 0..PRESENT.len() {
            // A cut between two functions is still well formed, and is caught only if it loses the entry point.
            let between_functions = length % 4 == 0 && PRESENT[..length].ends_with(&[56, 0, 1, 0]);
            assert!(between_functions || Shader::from_spirv("cut", &PRESENT[..length]).is_err(), "{length}");
        }
    }
}
