//! Samplers, as plain data. The device makes the Vulkan objects.

/// How to sample between texels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Filter {
    /// The nearest texel: hard pixels.
    Nearest,
    /// A blend of the four nearest.
    #[default]
    Linear,
    /// Hard texels that all look equally wide at any zoom and turn: only a pixel that lies across two of them is a
    /// blend. Sprites and tiles are filtered in this way. For a shader of your own it is `Linear`.
    #[doc(alias = "sharp bilinear")]
    Sharp,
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

/// How a shader samples an image, in short. [`SamplerDesc`](crate::gpu::SamplerDesc) has every option.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sampler {
    /// The filter, within a mip level and between two.
    pub filter: Filter,
    /// The wrap, on every axis.
    pub wrap: Wrap,
}

impl Sampler {
    /// Nearest, clamped. It suits every format.
    pub const NEAREST: Self = Self { filter: Filter::Nearest, wrap: Wrap::Clamp };
    /// Linear, clamped.
    pub const LINEAR: Self = Self { filter: Filter::Linear, wrap: Wrap::Clamp };
    /// Sharp, clamped.
    pub const SHARP: Self = Self { filter: Filter::Sharp, wrap: Wrap::Clamp };
}
