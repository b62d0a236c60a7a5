//! Pixel formats and clear values.

mod table;

use ash::vk;

pub(in crate::gpu) use self::table::Encoding;
pub use self::table::Format;
use crate::color::Color;
use crate::geometry::Extent;

/// How a shader sees the values of a format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Numeric {
    /// `float` and `vec`: normalised, floating-point and depth formats.
    Float,
    /// `int` and `ivec`.
    Int,
    /// `uint` and `uvec`.
    Uint,
}

impl Numeric {
    /// The scalar's name in GLSL, for messages.
    pub(in crate::gpu) fn glsl(self) -> &'static str {
        match self {
            Self::Float => "float",
            Self::Int => "int",
            Self::Uint => "uint",
        }
    }

    /// The name in GLSL of so many components.
    pub(in crate::gpu) fn glsl_vector(self, components: u32) -> String {
        match (self, components) {
            (_, 1) => self.glsl().into(),
            (Self::Float, _) => format!("vec{components}"),
            (Self::Int, _) => format!("ivec{components}"),
            (Self::Uint, _) => format!("uvec{components}"),
        }
    }
}

impl Format {
    /// The format that this Vulkan format stands for, if there is one.
    pub fn from_raw(raw: vk::Format) -> Option<Self> {
        Self::ALL.iter().copied().find(|format| format.candidates().contains(&raw))
    }

    /// How a shader sees the values.
    pub const fn numeric(self) -> Numeric {
        match self.encoding() {
            Encoding::Unorm | Encoding::Snorm | Encoding::Srgb | Encoding::Float => Numeric::Float,
            Encoding::Sint => Numeric::Int,
            Encoding::Uint => Numeric::Uint,
        }
    }

    /// Whether it holds depth, with or without stencil.
    pub const fn is_depth(self) -> bool {
        matches!(self, Self::Depth | Self::Depth16 | Self::DepthStencil)
    }

    /// Whether the hardware decodes and encodes the values with the sRGB curve.
    pub const fn is_srgb(self) -> bool {
        matches!(self.encoding(), Encoding::Srgb)
    }

    /// The format that shaders store to an image of it in.
    pub(crate) const fn for_storage(self) -> Self {
        if matches!(self, Self::Rgba8Srgb) { Self::Rgba8 } else { self }
    }

    /// Whether it holds nothing above 1.
    pub(crate) const fn is_normalized(self) -> bool {
        matches!(self.encoding(), Encoding::Unorm | Encoding::Snorm | Encoding::Srgb)
    }

    /// Whether it is stored in [`block`](Self::block)s of several pixels.
    pub const fn is_compressed(self) -> bool {
        self.block().width > 1
    }

    pub(in crate::gpu) fn is_astc(self) -> bool {
        let low_range = vk::Format::ASTC_4X4_UNORM_BLOCK..=vk::Format::ASTC_12X12_SRGB_BLOCK;
        low_range.contains(&self.candidates()[0]) || self.is_astc_hdr()
    }

    /// These came with Vulkan 1.3. All other formats are in 1.0.
    pub(in crate::gpu) fn is_astc_hdr(self) -> bool {
        (vk::Format::ASTC_4X4_SFLOAT_BLOCK..=vk::Format::ASTC_12X12_SFLOAT_BLOCK).contains(&self.candidates()[0])
    }

    /// The bytes in a tightly packed picture of this size. A block that the edge cuts counts in full.
    pub fn bytes_for(self, extent: Extent) -> u64 {
        let block = self.block();
        let blocks = Extent::new(extent.width.div_ceil(block.width), extent.height.div_ceil(block.height));
        blocks.area().saturating_mul(self.bytes().into())
    }

    /// What an image holds until it is written, unless it was given another value: zero, no id, or the far plane.
    pub const fn default_clear(self) -> Clear {
        if self.is_depth() {
            return Clear::DepthStencil(1.0, 0);
        }
        match self.numeric() {
            Numeric::Float => Clear::Float([0.0; 4]),
            Numeric::Int => Clear::Int([-1; 4]),
            Numeric::Uint => Clear::Uint([0; 4]),
        }
    }

    pub(in crate::gpu) fn aspects(self) -> vk::ImageAspectFlags {
        match self {
            Self::Depth | Self::Depth16 => vk::ImageAspectFlags::DEPTH,
            Self::DepthStencil => vk::ImageAspectFlags::DEPTH | vk::ImageAspectFlags::STENCIL,
            _ => vk::ImageAspectFlags::COLOR,
        }
    }

    /// Colour or depth. A copy to a buffer, and a view in a descriptor, have exactly one aspect.
    pub(in crate::gpu) fn first_aspect(self) -> vk::ImageAspectFlags {
        self.aspects() & !vk::ImageAspectFlags::STENCIL
    }

    /// The usage that makes an image of this format an attachment.
    pub(in crate::gpu) fn attachment_usage(self) -> vk::ImageUsageFlags {
        if self.is_depth() {
            vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT
        } else {
            vk::ImageUsageFlags::COLOR_ATTACHMENT
        }
    }

    /// Whether it is a colour that shaders see as floats, so that samples of it can be averaged.
    pub(in crate::gpu) fn is_float_color(self) -> bool {
        self.numeric() == Numeric::Float && !self.is_depth()
    }
}

/// What a device can do with a [`Format`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FormatSupport {
    /// The Vulkan format that stands for it.
    pub raw: vk::Format,
    /// It can be an attachment.
    pub target: bool,
    /// It can be blended.
    pub blend: bool,
    /// It can be sampled.
    pub sampled: bool,
    /// It can be sampled with a linear filter.
    pub filter: bool,
    /// It can be a storage image.
    pub storage: bool,
    /// A shader can read it as a storage image that has no format qualifier.
    pub reads_without_format: bool,
    /// A shader can write it as a storage image that has no format qualifier.
    pub writes_without_format: bool,
    /// It can be the source of a blit.
    pub blit_from: bool,
    /// It can be the destination of a blit.
    pub blit_to: bool,
    /// The sum of the sample counts that an attachment can have: 5 means 1 and 4.
    pub sample_counts: u32,
}

impl FormatSupport {
    /// Whether an attachment can have this many samples.
    pub fn has_samples(&self, samples: u32) -> bool {
        samples.is_power_of_two() && (self.sample_counts & samples) != 0
    }

    /// The sample counts that an attachment can have, from the lowest.
    pub fn samples(&self) -> impl Iterator<Item = u32> {
        [1, 2, 4, 8, 16, 32, 64].into_iter().filter(|&samples| self.has_samples(samples))
    }
}

/// A clear value. Vulkan does not convert between the types, so it must be the format's own.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Clear {
    /// A colour. It is premultiplied, and decoded if the image holds linear light.
    Color(Color),
    /// Exactly these values, for a normalised or floating-point format.
    Float([f32; 4]),
    /// For a signed integer format.
    Int([i32; 4]),
    /// For an unsigned integer format.
    Uint([u32; 4]),
    /// A depth from 0 to 1, and a stencil value.
    DepthStencil(f32, u8),
}

impl Clear {
    /// Why this value cannot clear `format`, with the fix.
    pub(in crate::gpu) fn mismatch(self, format: Format) -> Option<String> {
        if format.is_compressed() {
            return Some(format!("{format:?} is compressed, so it has no clear value; upload blocks to it"));
        }
        let fits = match (self, format.default_clear()) {
            (Self::DepthStencil(depth, _), Self::DepthStencil(..)) => (0.0..=1.0).contains(&depth),
            (Self::Color(_) | Self::Float(_), Self::Float(_)) => true,
            (Self::Int(_), Self::Int(_)) | (Self::Uint(_), Self::Uint(_)) => true,
            _ => false,
        };
        let example = format.default_clear();
        (!fits).then(|| format!("Clear::{self:?} does not fit {format:?}; use a value like Clear::{example:?}"))
    }

    pub(in crate::gpu) fn raw(self, linear_light: bool) -> vk::ClearValue {
        let color = match self {
            Self::Color(color) if linear_light => vk::ClearColorValue { float32: color.to_linear().premultiplied() },
            Self::Color(color) => vk::ClearColorValue { float32: color.premultiplied() },
            Self::Float(float32) => vk::ClearColorValue { float32 },
            Self::Int(int32) => vk::ClearColorValue { int32 },
            Self::Uint(uint32) => vk::ClearColorValue { uint32 },
            Self::DepthStencil(depth, stencil) => {
                return vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth, stencil: stencil.into() } };
            }
        };
        vk::ClearValue { color }
    }
}

impl From<Color> for Clear {
    fn from(color: Color) -> Self {
        Self::Color(color)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_format_agrees_with_its_vulkan_name() {
        for &format in Format::ALL.iter().filter(|format| !format.is_depth()) {
            let raw = format.candidates()[0];
            let name = format!("{raw:?}");
            assert_eq!(Format::from_raw(raw), Some(format));
            assert_eq!(format.is_compressed(), name.ends_with("_BLOCK"), "{name}");
            assert_eq!(format.is_srgb(), name.contains("SRGB"), "{name}");
            assert_eq!(format.numeric() != Numeric::Float, name.contains("INT"), "{name}");
            let Extent { width, height } = format.block();
            assert_eq!(format.is_astc(), name.starts_with(&format!("ASTC_{width}X{height}_")), "{name}");
        }
    }

    #[test]
    fn a_clear_fits_only_formats_of_its_type() {
        for &format in Format::ALL {
            assert_eq!(format.default_clear().mismatch(format).is_some(), format.is_compressed());
        }
        assert!(Clear::Float([-1.0; 4]).mismatch(Format::R32Sint).unwrap().contains("Clear::Int"));
        assert!(Clear::Int([0; 4]).mismatch(Format::R32Uint).is_some());
        assert!(Clear::Color(Color::WHITE).mismatch(Format::Depth).is_some());
        assert!(Clear::DepthStencil(f32::NAN, 0).mismatch(Format::DepthStencil).is_some());
    }
}
