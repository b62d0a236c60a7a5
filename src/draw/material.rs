//! The user's own fragment shader for sprites.

use std::sync::Arc;

use bytemuck::NoUninit;

use super::pipelines::Program;
use super::tiles::GpuLayer;
use crate::Result;
use crate::error::ensure;
use crate::gpu::{Image, Output, Shader};

/// A fragment shader for sprites, with its uniforms and extra textures. Clones share the compiled pipelines.
///
/// The shader includes `ashglow/material.glsl` and defines `vec4 material(vec4 color)`, which takes the sprite's
/// premultiplied colour and returns the one to blend. Ids, depth and masks follow the alpha that it returns. It may have
/// a uniform block at binding 2, textures from binding 3 on, and outputs of its own at locations 1 to 6.
#[derive(Clone, Debug)]
pub struct Material {
    pub(super) program: Arc<Program>,
    uniforms: Arc<[u8]>,
    pub(super) textures: Arc<[Image]>,
    /// Set for the built-in material that shows a tile layer.
    pub(super) tiles: Option<GpuLayer>,
}

impl Material {
    /// A material with no uniforms or textures yet. `outputs[n]` says how attachment `n + 1` is written; past the end,
    /// it is replaced. Attachment 0 blends by each sprite's own mode.
    ///
    /// An output that is blended is written across the whole sprite. One that is not is written as ids are, only where
    /// the alpha reaches the scene's threshold.
    pub fn new(shader: &Shader, outputs: &[Output]) -> Result<Self> {
        Ok(Self {
            program: Arc::new(Program::new(shader, outputs)?),
            uniforms: Arc::default(),
            textures: Arc::default(),
            tiles: None,
        })
    }

    pub(super) fn with_tiles(&self, tiles: GpuLayer) -> Self {
        Self { tiles: Some(tiles), ..self.clone() }
    }

    pub(super) fn uniforms(&self) -> &[u8] {
        self.tiles.as_ref().map_or(&self.uniforms, GpuLayer::uniforms)
    }

    /// Checks that it has been given all that its shader takes.
    pub(super) fn check(&self) -> Result<()> {
        let (shader, given) = (&self.program.shader, self.uniforms().len());
        let (label, needed) = (shader.label(), shader.uniforms(2).map_or(0, |(bytes, _)| bytes as usize));
        let cure = "give them to Material::with_uniforms";
        ensure!(given >= needed, Binding, "material '{label}' takes {needed} bytes of uniforms, not {given}; {cure}");
        for (binding, name) in shader.bindings().filter(|&(binding, _)| binding >= 3 && self.tiles.is_none()) {
            ensure!(
                (binding as usize) < 3 + self.textures.len(),
                Binding,
                "material '{label}' has no image for '{name}' at binding {binding}; Material::with_textures fills the \
                 bindings from 3 on"
            );
        }
        Ok(())
    }

    /// The same material with this value in its uniform block, which has the `std140` layout.
    #[must_use]
    pub fn with_uniforms<T: NoUninit>(&self, uniforms: &T) -> Self {
        Self { uniforms: bytemuck::bytes_of(uniforms).into(), ..self.clone() }
    }

    /// The same material with these images at bindings 3, 4 and so on, each with its own sampler.
    #[must_use]
    pub fn with_textures(&self, textures: &[&Image]) -> Self {
        Self { textures: textures.iter().copied().cloned().collect(), ..self.clone() }
    }
}
