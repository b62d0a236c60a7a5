//! Shaders: SPIR-V with its reflection. They belong to no device.

use std::ffi::CString;
use std::fmt;
use std::sync::Arc;

use ash::vk;

use super::reflect::{Interface, Kind, reflect};
use super::{Device, Field, Numeric, Stage, spirv};
use crate::{Error, Result};

/// The shader that `build.rs` compiled from this path under `shaders/`. It is reflected once, when first used.
macro_rules! built_in {
    ($path:literal) => {{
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
pub struct Shader(Arc<Inner>);

struct Inner {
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
        if !spirv::is_whole(&words) {
            return Err(Error::Shader(format!("{label}: it is not SPIR-V, or is cut short; compile it again")));
        }
        let interface = reflect(&words).map_err(|problem| Error::Shader(format!("{label}: {problem}")))?;
        Ok(Self(Arc::new(Inner { label: label.into(), words, interface })))
    }

    /// The vertex shader of a full-screen pass. Draw three vertices with it. It gives the fragment shader
    /// `layout(location = 0) in vec2 uv`, from (0, 0) at the top left of the viewport to (1, 1).
    pub fn fullscreen() -> Result<Self> {
        built_in!("fullscreen.vert")
    }

    /// The same shader with whatever outputs it has at two locations exchanged, for an attachment whose index varies.
    pub fn with_outputs_swapped(&self, a: u32, b: u32) -> Result<Self> {
        Self::from_words(&self.0.label, spirv::swap_outputs(&self.0.words, a, b))
    }

    /// The name that errors show.
    pub fn label(&self) -> &str {
        &self.0.label
    }

    /// The stage that it runs in.
    pub fn stage(&self) -> Stage {
        self.0.interface.stage
    }

    /// The number of the binding whose variable, or block if the variable has no name, is called `name`.
    pub fn binding(&self, name: &str) -> Option<u32> {
        self.0.interface.descriptors.iter().find(|descriptor| descriptor.name == name).map(|found| found.binding)
    }

    /// The number and the name of each of its bindings.
    pub fn bindings(&self) -> impl Iterator<Item = (u32, &str)> {
        self.0.interface.descriptors.iter().map(|descriptor| (descriptor.binding, &*descriptor.name))
    }

    /// Whether `binding` is a single `sampler2D`.
    pub fn is_sampler_2d(&self, binding: u32) -> bool {
        let plain = Kind::Texture { numeric: Numeric::Float, array: false, combined: true };
        self.0
            .interface
            .descriptors
            .iter()
            .any(|found| (found.binding, &found.kind, found.count) == (binding, &plain, 1))
    }

    /// The locations of its outputs.
    pub fn outputs(&self) -> impl Iterator<Item = u32> {
        self.0.interface.outputs.iter().map(|output| output.location)
    }

    /// The size in bytes of the push constants, and their scalar and vector members.
    pub fn push_constants(&self) -> (u32, &[Field]) {
        (self.0.interface.push.bytes, &self.0.interface.push.fields)
    }

    /// The size in bytes of the uniform block at `binding`, and its scalar and vector members.
    pub fn uniforms(&self, binding: u32) -> Option<(u32, &[Field])> {
        self.0.interface.descriptors.iter().find_map(|descriptor| match &descriptor.kind {
            Kind::Uniform(block) if descriptor.binding == binding => Some((block.bytes, &block.fields[..])),
            _ => None,
        })
    }

    pub(super) fn interface(&self) -> &Interface {
        &self.0.interface
    }

    pub(super) fn expect_stage(&self, stage: Stage, pipeline: &str) -> Result<()> {
        let (label, found) = (self.label(), self.stage());
        match found == stage {
            true => Ok(()),
            false => {
                Err(Error::Shader(format!("pipeline '{pipeline}' needs a {stage:?} shader; '{label}' is {found:?}")))
            }
        }
    }
}

impl fmt::Debug for Shader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Shader('{}', {:?})", self.label(), self.stage())
    }
}

/// A shader module with its specialization. It is needed only while a pipeline is being made.
pub(super) struct Module<'a> {
    device: &'a Device,
    raw: vk::ShaderModule,
    stage: Stage,
    entry: CString,
    entries: Vec<vk::SpecializationMapEntry>,
    constants: &'a [u32],
}

impl<'a> Module<'a> {
    /// `constants[n]` is the value of `constant_id = n`.
    pub fn new(device: &'a Device, shader: &Shader, constants: &'a [u32]) -> Result<Self> {
        let info = vk::ShaderModuleCreateInfo::default().code(&shader.0.words);
        // SAFETY: shader code is trusted.
        let raw = device.call("vkCreateShaderModule", |raw| unsafe { raw.create_shader_module(&info, None) })?;
        device.name(raw, shader.label());
        let entry = |id: u32| vk::SpecializationMapEntry { constant_id: id, offset: id * 4, size: 4 };
        let entries = (0..constants.len() as u32).map(entry).collect();
        let entry = CString::new(&*shader.interface().entry).unwrap_or_default();
        Ok(Self { device, raw, stage: shader.stage(), entry, entries, constants })
    }

    pub fn specialization(&self) -> vk::SpecializationInfo<'_> {
        vk::SpecializationInfo::default().map_entries(&self.entries).data(bytemuck::cast_slice(self.constants))
    }

    pub fn stage<'s>(&'s self, constants: &'s vk::SpecializationInfo<'s>) -> vk::PipelineShaderStageCreateInfo<'s> {
        let info = vk::PipelineShaderStageCreateInfo::default().stage(self.stage.flags().0);
        info.module(self.raw).name(&self.entry).specialization_info(constants)
    }
}

impl Drop for Module<'_> {
    fn drop(&mut self) {
        // SAFETY: a pipeline does not need its modules once it is made.
        unsafe { self.device.raw().destroy_shader_module(self.raw, None) };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PRESENT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/spirv/present.frag.spv"));

    #[test]
    fn reflection_finds_bindings_push_constants_and_outputs() {
        let shader = Shader::from_spirv("present", PRESENT).unwrap();
        assert_eq!((shader.stage(), shader.binding("picture")), (Stage::Fragment, Some(0)));
        let (bytes, fields) = shader.push_constants();
        assert_eq!(
            (bytes, &*fields[1].name, fields[1].offset, fields[1].numeric),
            (8, "window_is_linear", 4, Numeric::Uint)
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
