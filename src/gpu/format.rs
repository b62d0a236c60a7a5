//! Pixel formats and clear values.

use ash::vk;

use crate::color::Color;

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

macro_rules! formats {
    ($($(#[$doc:meta])* $name:ident = $numeric:ident x $channels:literal in $bytes:literal, $($raw:ident)|+;)+) => {
        /// The format of an image. [`Adapter::support`](crate::gpu::Adapter::support) says what a device can do with
        /// each.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Format {
            $($(#[$doc])* $name,)+
        }

        impl Format {
            /// Every format.
            pub const ALL: &[Self] = &[$(Self::$name),+];

            /// How a shader sees the values.
            pub const fn numeric(self) -> Numeric {
                match self { $(Self::$name => Numeric::$numeric,)+ }
            }

            /// The number of components in a pixel.
            pub const fn channels(self) -> u32 {
                match self { $(Self::$name => $channels,)+ }
            }

            /// The bytes in a pixel as it is uploaded and read back. Depth is read back as `f32`.
            pub const fn bytes(self) -> u32 {
                match self { $(Self::$name => $bytes,)+ }
            }

            /// The Vulkan formats that can stand for this one, best first.
            pub(in crate::gpu) const fn candidates(self) -> &'static [vk::Format] {
                match self { $(Self::$name => &[$(vk::Format::$raw),+],)+ }
            }
        }
    };
}

formats! {
    /// One normalised byte.
    R8 = Float x 1 in 1, R8_UNORM;
    /// Two normalised bytes.
    Rg8 = Float x 2 in 2, R8G8_UNORM;
    /// Four normalised bytes, blended as they are, with no decoding. The usual colour target.
    Rgba8 = Float x 4 in 4, R8G8B8A8_UNORM;
    /// Four bytes that are decoded to linear light for shaders and for blending.
    Rgba8Srgb = Float x 4 in 4, R8G8B8A8_SRGB;
    /// [`Rgba8`](Self::Rgba8) with red and blue exchanged, as most windows have it.
    Bgra8 = Float x 4 in 4, B8G8R8A8_UNORM;
    /// [`Rgba8Srgb`](Self::Rgba8Srgb) with red and blue exchanged.
    Bgra8Srgb = Float x 4 in 4, B8G8R8A8_SRGB;
    /// Ten normalised bits for each colour, red lowest, and two for alpha.
    Rgb10A2 = Float x 4 in 4, A2B10G10R10_UNORM_PACK32;
    /// One half float.
    R16Float = Float x 1 in 2, R16_SFLOAT;
    /// Two half floats.
    Rg16Float = Float x 2 in 4, R16G16_SFLOAT;
    /// Four half floats. Every device can blend and filter it.
    Rgba16Float = Float x 4 in 8, R16G16B16A16_SFLOAT;
    /// One float. Not every device can blend or filter 32-bit floats.
    R32Float = Float x 1 in 4, R32_SFLOAT;
    /// Two floats.
    Rg32Float = Float x 2 in 8, R32G32_SFLOAT;
    /// Four floats.
    Rgba32Float = Float x 4 in 16, R32G32B32A32_SFLOAT;
    /// One unsigned byte.
    R8Uint = Uint x 1 in 1, R8_UINT;
    /// Four unsigned bytes.
    Rgba8Uint = Uint x 4 in 4, R8G8B8A8_UINT;
    /// One `i32`: the format of ids. It is cleared to -1 by default.
    R32Sint = Int x 1 in 4, R32_SINT;
    /// One `u32`.
    R32Uint = Uint x 1 in 4, R32_UINT;
    /// Two `u32`.
    Rg32Uint = Uint x 2 in 8, R32G32_UINT;
    /// Four `u32`.
    Rgba32Uint = Uint x 4 in 16, R32G32B32A32_UINT;
    /// Depth alone: 32-bit float, or 24 bits where the device lacks that.
    Depth = Float x 1 in 4, D32_SFLOAT | X8_D24_UNORM_PACK32;
    /// Depth and 8 bits of stencil: D32S8 or D24S8, whichever the device has.
    DepthStencil = Float x 1 in 4, D32_SFLOAT_S8_UINT | D24_UNORM_S8_UINT;
}

impl Format {
    /// Whether this is [`Depth`](Self::Depth) or [`DepthStencil`](Self::DepthStencil).
    pub const fn is_depth(self) -> bool {
        matches!(self, Self::Depth | Self::DepthStencil)
    }

    /// Whether the hardware decodes and encodes the values with the sRGB curve.
    pub const fn is_srgb(self) -> bool {
        matches!(self, Self::Rgba8Srgb | Self::Bgra8Srgb)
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
            Self::Depth => vk::ImageAspectFlags::DEPTH,
            Self::DepthStencil => vk::ImageAspectFlags::DEPTH | vk::ImageAspectFlags::STENCIL,
            _ => vk::ImageAspectFlags::COLOR,
        }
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
    fn a_clear_fits_only_formats_of_its_type() {
        for &format in Format::ALL {
            assert_eq!(format.default_clear().mismatch(format), None);
        }
        assert!(Clear::Float([-1.0; 4]).mismatch(Format::R32Sint).unwrap().contains("Clear::Int"));
        assert!(Clear::Int([0; 4]).mismatch(Format::R32Uint).is_some());
        assert!(Clear::Color(Color::WHITE).mismatch(Format::Depth).is_some());
        assert!(Clear::DepthStencil(f32::NAN, 0).mismatch(Format::DepthStencil).is_some());
    }
}
