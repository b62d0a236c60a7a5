//! What the draw that lays a group's picture over its target takes.

use std::sync::LazyLock;

use bytemuck::{Pod, Zeroable};
use glam::IVec2;

use crate::Result;
use crate::draw::list::GroupPicture;
use crate::draw::resident::SpriteShader;
use crate::draw::scene::{GroupBlend, Mask};
use crate::draw::sprite::BlendMode;
use crate::gpu::{Binding, BufferSlice, Image, built_in};

static WITHOUT_IDS: LazyLock<Result<SpriteShader>> =
    LazyLock::new(|| SpriteShader::new(&built_in!("raster/group.frag")?, &[]));
static WITH_IDS: LazyLock<Result<SpriteShader>> =
    LazyLock::new(|| SpriteShader::new(&built_in!("raster/group.frag+IDS")?, &[]));

/// It mirrors `GroupUniforms` in shaders/raster/group.frag.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(super) struct GroupUniforms {
    to_texel: IVec2,
    opacity: f32,
    /// 1 if the soft mask hides its inside, and otherwise 0.
    inverts_mask: f32,
}

impl GroupPicture {
    pub(super) fn shader(&self) -> &'static Result<SpriteShader> {
        if self.ids.is_some() { &WITH_IDS } else { &WITHOUT_IDS }
    }

    /// The specialization constants from number 3 on.
    pub(super) fn constants(&self) -> [u32; 2] {
        let mixing = if self.backdrop.is_some() { self.blend } else { GroupBlend::Normal };
        [mixing as u32, self.soft_mask.is_some().into()]
    }

    /// What is left for the blend unit, once the shader has mixed the group with its backdrop.
    pub(super) fn blend_mode(&self) -> BlendMode {
        if self.blend == GroupBlend::Add { BlendMode::Add } else { BlendMode::Normal }
    }

    pub(super) fn uniforms(&self) -> GroupUniforms {
        let inverts_mask = matches!(self.soft_mask, Some((Mask::Outside, _))).into();
        GroupUniforms { to_texel: self.to_texel, opacity: self.opacity, inverts_mask }
    }

    /// The images that it reads, besides its colours.
    pub(super) fn images(&self) -> impl Iterator<Item = &Image> {
        self.soft_mask.iter().map(|(_, mask)| mask).chain(&self.backdrop).chain(&self.ids)
    }

    /// Its `colors` stand in for the images that it lacks, which the shader then never reads.
    pub(super) fn bindings<'a>(
        &'a self,
        colors: &'a Image,
        uniforms: Option<BufferSlice<'a>>,
    ) -> impl Iterator<Item = Binding<'a>> {
        let mask = self.soft_mask.as_ref().map_or(colors, |(_, mask)| mask);
        let images = [colors, mask, self.backdrop.as_ref().unwrap_or(colors)].into_iter().chain(&self.ids);
        uniforms.map(Binding::from).into_iter().chain(images.map(Image::nearest))
    }
}

#[cfg(test)]
crate::glsl_layout::mirrors! {
    GroupUniforms is "GroupUniforms" in "raster/group.frag":
    to_texel, opacity, inverts_mask
}
