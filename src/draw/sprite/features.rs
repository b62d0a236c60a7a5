//! What a draw must be able to do.

use crate::gpu::Filter;

bitflags::bitflags! {
    /// What some sprites may contain. Shaders are specialised on these, so plain sprites pay for none of it.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub(crate) struct Features: u32 {
        /// A sprite or its camera is turned.
        const ROTATED = 0x1;
        const TINTED = 0x2;
        const LINEAR = 0x4;
        const NEAREST = 0x8;
        const BOXES = 0x10;
        const TRIANGLES = 0x20;
        const MIPMAPS = 0x40;
        const REPEATS = 0x80;
        /// The texture holds linear light, and not sRGB-encoded values.
        const TEXELS_ARE_LIGHT = 0x100;
        /// The target does.
        const TARGET_IS_LIGHT = 0x200;
        /// A sprite shows only part of a texture with mipmaps.
        const MIPMAPPED_FRAMES = 0x400;
        const MULTISAMPLED = 0x800;
        /// A texel may lie outside 0 to 1, or be brighter than its alpha, as those of the user's own images may.
        const UNBOUNDED = 0x1000;
        /// Some blend mode is not `Normal`.
        const BLENDS = 0x2000;
        /// Some texel's or tint's alpha is neither 0 nor 1.
        const TRANSLUCENT = 0x4000;
        const PICK_THROUGH = 0x8000;
        /// Some linear filter is a sharp one.
        const SHARP_FILTER = 0x10000;
        /// The view moves the edges of upright boxes to whole pixels.
        const SNAPPED_BOXES = 0x20000;
        /// Some sprite has a [finish](super::Finish).
        const FINISHED_SPRITES = 0x40000;
        const PALETTE_SWAPS = 0x80000;
        const GRADIENT_FILLS = 0x100000;
        /// Some gradient has more stops than shaders hold in registers.
        const LONG_GRADIENTS = 0x200000;
        const ERASES_OR_SUBTRACTS = 0x400000;
        /// The fragment shader is the user's, and may ask anything about its sprite.
        const FEEDS_MATERIAL = 0x800000;
        /// It has a margin.
        const WIDENED_QUADS = 0x1000000;
    }
}

impl Features {
    /// No shader tests these, so they must not tell pipelines apart.
    pub const HOST_ONLY: Self = Self::TRANSLUCENT.union(Self::PICK_THROUGH);

    /// All that finishes can need.
    pub const FINISHES: Self =
        Self::FINISHED_SPRITES.union(Self::PALETTE_SWAPS).union(Self::GRADIENT_FILLS).union(Self::LONG_GRADIENTS);

    /// The most turns of a shader's loops that one pixel of a mipmapped frame takes.
    pub const UNALIGNED_FRAME_TURNS: u32 = 76;

    pub fn of_filter(filter: Filter) -> Self {
        match filter {
            Filter::Nearest => Self::NEAREST,
            Filter::Linear => Self::LINEAR,
            Filter::Sharp => Self::LINEAR | Self::SHARP_FILTER,
        }
    }

    /// The filter of the one sampler that serves all these sprites. Shaders get nearest texels from a linear one too.
    pub fn filter(self) -> Filter {
        if self.intersects(Self::LINEAR | Self::MIPMAPPED_FRAMES) { Filter::Linear } else { Filter::Nearest }
    }

    /// Whether a pixel may get a mix of a sprite and what is behind it.
    pub fn may_mix(self) -> bool {
        self.intersects(Self::TRANSLUCENT | Self::LINEAR | Self::MIPMAPS | Self::BLENDS | Self::BOXES | Self::TRIANGLES)
    }

    /// Whether every pixel is either fully drawn and picked, or not drawn at all.
    pub fn is_cut_out(self) -> bool {
        !self.may_mix() && !self.contains(Self::PICK_THROUGH)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shaders_test_the_same_bits() {
        let sources = [
            include_str!("../../../shaders/include/ashglow/shading.glsl"),
            include_str!("../../../shaders/include/ashglow/finish.glsl"),
            include_str!("../../../shaders/include/ashglow/raster.glsl"),
            include_str!("../../../shaders/sprite/blend.glsl"),
            include_str!("../../../shaders/sprite/place.glsl"),
            include_str!("../../../shaders/raster/sprite.vert"),
            include_str!("../../../shaders/compositor/pixels.glsl"),
        ];
        for (name, flag) in (Features::all() - Features::HOST_ONLY).iter_names() {
            let declaration = format!("const bool {name} = (FEATURES & {:#x}u) != 0u", flag.bits());
            assert!(sources.iter().any(|source| source.contains(&declaration)), "no shader has {declaration}");
        }
    }
}
