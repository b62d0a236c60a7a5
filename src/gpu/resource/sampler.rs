//! Samplers, as plain data. The device makes the Vulkan objects.

use ash::vk;

use crate::gpu::device::samplers::SamplerState;

/// How to sample between texels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Filter {
    /// The nearest texel: hard pixels.
    Nearest,
    /// A blend of the four nearest.
    #[default]
    Linear,
}

/// What lies outside an image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    /// The edge's texels.
    #[default]
    Clamp,
    /// The image again.
    Repeat,
    /// The image again, mirrored.
    Mirror,
}

/// How a shader samples an image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sampler {
    /// The filter, within a mip level and between two.
    pub filter: Filter,
    /// The wrap, on both axes.
    pub wrap: Wrap,
}

impl Sampler {
    /// Nearest, clamped. It suits every format.
    pub const NEAREST: Self = Self { filter: Filter::Nearest, wrap: Wrap::Clamp };
    /// Linear, clamped.
    pub const LINEAR: Self = Self { filter: Filter::Linear, wrap: Wrap::Clamp };

    pub(in crate::gpu) fn state(self) -> SamplerState {
        // An integer image needs a nearest mipmap mode too, even with one level.
        let (filter, mipmap_mode) = match self.filter {
            Filter::Nearest => (vk::Filter::NEAREST, vk::SamplerMipmapMode::NEAREST),
            Filter::Linear => (vk::Filter::LINEAR, vk::SamplerMipmapMode::LINEAR),
        };
        let address_mode = match self.wrap {
            Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
            Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
            Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
        };
        SamplerState { filter, mipmap_mode, address_mode }
    }
}
