//! All that a Vulkan sampler can do, as plain data.

use ash::vk;

use super::sampler::{Filter, Sampler, Wrap};
use crate::gpu::compare::Compare;
use crate::gpu::device::features::Feature;
use crate::gpu::device::logical::Device;
use crate::gpu::device::samplers::SamplerState;
use crate::gpu::format::Numeric;
use crate::gpu::vulkan_enum::vulkan_enum;

vulkan_enum! {
    /// What lies outside an image, along one axis. It is [`Wrap`], and a border.
    AddressMode: vk::SamplerAddressMode {
        /// The edge's texels.
        Clamp = CLAMP_TO_EDGE,
        /// The image again.
        Repeat = REPEAT,
        /// The image again, mirrored.
        Mirror = MIRRORED_REPEAT,
        /// The sampler's [`border`](SamplerDesc::border) colour.
        Border = CLAMP_TO_BORDER,
    }
}

/// The colour outside an image, for [`AddressMode::Border`]. An integer image gets the same values as integers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Border {
    /// (0, 0, 0, 0).
    #[default]
    Transparent,
    /// (0, 0, 0, 1).
    Black,
    /// (1, 1, 1, 1). Around a shadow map it is the far plane, so nothing there is in shadow.
    White,
}

/// How a shader samples an image, in full. [`Sampler`] is the short form, and converts to it.
///
/// Bind it with [`Image::sampled_with`](crate::gpu::Image::sampled_with), or alone with `.into()`. The device makes one
/// `VkSampler` for each distinct value and keeps it, so a bias that changes every frame belongs in the shader.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SamplerDesc {
    /// The filter where a texel covers several pixels.
    pub magnify: Filter,
    /// The filter where a pixel covers several texels.
    pub minify: Filter,
    /// The filter between two mip levels.
    pub mipmap: Filter,
    /// What lies outside the image along u, v and w.
    pub address: [AddressMode; 3],
    /// The colour of [`AddressMode::Border`].
    pub border: Border,
    /// For a `sampler2DShadow` and its like: the test of the shader's reference against each texel's depth. A linear
    /// filter then blends the results.
    pub compare: Option<Compare>,
    /// The most samples along a slanted surface, where 1 is off. It only improves the picture, so a device that has
    /// fewer, or none, uses what it has.
    pub anisotropy: u8,
    /// Added to the level of detail. It must be within [`Limits::lod_bias`](crate::gpu::Limits::lod_bias).
    pub lod_bias: f32,
    /// The lowest level of detail that is used, which is the sharpest.
    pub min_lod: f32,
    /// The highest.
    pub max_lod: f32,
}

impl SamplerDesc {
    /// Nearest, clamped.
    pub const NEAREST: Self = Self::new(Filter::Nearest, AddressMode::Clamp);
    /// Trilinear, clamped.
    pub const LINEAR: Self = Self::new(Filter::Linear, AddressMode::Clamp);
    /// For shadow maps: 1 where the reference is no farther than the texel, filtered, and 1 outside the map.
    pub const SHADOW: Self = Self {
        compare: Some(Compare::LessOrEqual),
        border: Border::White,
        ..Self::new(Filter::Linear, AddressMode::Border)
    };

    /// One filter and one address mode throughout, over every mip level.
    pub const fn new(filter: Filter, address: AddressMode) -> Self {
        Self {
            magnify: filter,
            minify: filter,
            // An integer image needs a nearest mipmap mode too, even with one level.
            mipmap: filter,
            address: [address; 3],
            border: Border::Transparent,
            compare: None,
            anisotropy: 1,
            lod_bias: 0.0,
            min_lod: 0.0,
            max_lod: vk::LOD_CLAMP_NONE,
        }
    }

    /// Whether it blends the values of texels, which not every format allows. Comparisons can always be blended.
    pub(in crate::gpu) fn blends_texels(&self) -> bool {
        let is_linear = [self.magnify, self.minify, self.mipmap] != [Filter::Nearest; 3];
        self.compare.is_none() && (is_linear || self.anisotropy > 1)
    }

    pub(in crate::gpu) fn has_border(&self) -> bool {
        self.address.contains(&AddressMode::Border)
    }

    /// Why `device` cannot make it, with the fix.
    pub(in crate::gpu) fn problem(&self, device: &Device) -> Option<String> {
        let Self { lod_bias, min_lod, max_lod, .. } = *self;
        let most = device.limits().lod_bias as f32;
        if !(-most..=most).contains(&lod_bias) {
            return Some(format!("the sampler's lod_bias is {lod_bias}; the device allows -{most} to {most}"));
        }
        let is_range = min_lod <= max_lod;
        (!is_range).then(|| format!("the sampler's min_lod is {min_lod} and its max_lod {max_lod}; put them in order"))
    }

    /// The sampler on `device`, for an image that a shader reads as `numeric`. It must have no `problem`.
    pub(in crate::gpu) fn state(&self, device: &Device, numeric: Numeric) -> SamplerState {
        let filter = |filter| match filter {
            Filter::Nearest => vk::Filter::NEAREST,
            Filter::Linear | Filter::Sharp => vk::Filter::LINEAR,
        };
        let is_anisotropic = self.anisotropy > 1 && device.has(Feature::SamplerAnisotropy);
        SamplerState {
            magnify: filter(self.magnify),
            minify: filter(self.minify),
            mipmap_mode: match self.mipmap {
                Filter::Nearest => vk::SamplerMipmapMode::NEAREST,
                Filter::Linear | Filter::Sharp => vk::SamplerMipmapMode::LINEAR,
            },
            address_modes: self.address.map(AddressMode::raw),
            border: if self.has_border() { self.border.raw(numeric) } else { vk::BorderColor::default() },
            compare: self.compare.map(Compare::raw),
            anisotropy: if is_anisotropic { device.limits().anisotropy.min(self.anisotropy.into()) } else { 1 },
            lod_bits: [self.lod_bias, self.min_lod, self.max_lod].map(f32::to_bits),
        }
    }
}

impl Border {
    fn raw(self, numeric: Numeric) -> vk::BorderColor {
        match (self, numeric) {
            (Self::Transparent, Numeric::Float) => vk::BorderColor::FLOAT_TRANSPARENT_BLACK,
            (Self::Black, Numeric::Float) => vk::BorderColor::FLOAT_OPAQUE_BLACK,
            (Self::White, Numeric::Float) => vk::BorderColor::FLOAT_OPAQUE_WHITE,
            (Self::Transparent, _) => vk::BorderColor::INT_TRANSPARENT_BLACK,
            (Self::Black, _) => vk::BorderColor::INT_OPAQUE_BLACK,
            (Self::White, _) => vk::BorderColor::INT_OPAQUE_WHITE,
        }
    }
}

impl Default for SamplerDesc {
    fn default() -> Self {
        Self::LINEAR
    }
}

impl From<Wrap> for AddressMode {
    fn from(wrap: Wrap) -> Self {
        match wrap {
            Wrap::Clamp => Self::Clamp,
            Wrap::Repeat => Self::Repeat,
            Wrap::Mirror => Self::Mirror,
        }
    }
}

impl From<Sampler> for SamplerDesc {
    fn from(Sampler { filter, wrap }: Sampler) -> Self {
        Self::new(filter, wrap.into())
    }
}
