//! Every format, with what is true of it on any device.

use ash::vk;

use crate::geometry::Extent;

/// How the bits of a component stand for a number.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::gpu) enum Encoding {
    Unorm,
    Snorm,
    Srgb,
    Float,
    Uint,
    Sint,
}

macro_rules! formats {
    (@block) => { Extent::new(1, 1) };
    (@block $width:literal $height:literal) => { Extent::new($width, $height) };
    ($(
        $(#[$doc:meta])*
        $name:ident = $encoding:ident x $channels:literal in $bytes:literal $(per $width:literal x $height:literal)?,
        $($raw:ident)|+;
    )+) => {
        /// The format of an image. [`Adapter::support`](crate::gpu::Adapter::support) says what a device can do with
        /// each. Desktop GPUs have the BC formats, and mobile ones ETC2, EAC and ASTC.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Format {
            $($(#[$doc])* $name,)+
        }

        impl Format {
            /// Every format.
            pub const ALL: &[Self] = &[$(Self::$name),+];

            /// The number of components in a pixel.
            pub const fn channels(self) -> u32 {
                match self { $(Self::$name => $channels,)+ }
            }

            /// The bytes in a pixel as it is uploaded and read back, or in a [`block`](Self::block) of a compressed
            /// format. [`Depth`](Self::Depth) and [`DepthStencil`](Self::DepthStencil) are read back as `f32`.
            pub const fn bytes(self) -> u32 {
                match self { $(Self::$name => $bytes,)+ }
            }

            /// The pixels that are stored together: one, unless the format is compressed.
            pub const fn block(self) -> Extent {
                match self { $(Self::$name => formats!(@block $($width $height)?),)+ }
            }

            pub(in crate::gpu) const fn encoding(self) -> Encoding {
                match self { $(Self::$name => Encoding::$encoding,)+ }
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
    R8 = Unorm x 1 in 1, R8_UNORM;
    /// Two normalised bytes.
    Rg8 = Unorm x 2 in 2, R8G8_UNORM;
    /// Four normalised bytes, blended as they are, with no decoding. The usual colour target.
    Rgba8 = Unorm x 4 in 4, R8G8B8A8_UNORM;
    /// Four bytes that are decoded to linear light for shaders and for blending.
    Rgba8Srgb = Srgb x 4 in 4, R8G8B8A8_SRGB;
    /// [`Rgba8`](Self::Rgba8) with red and blue exchanged, as most windows have it.
    Bgra8 = Unorm x 4 in 4, B8G8R8A8_UNORM;
    /// [`Rgba8Srgb`](Self::Rgba8Srgb) with red and blue exchanged.
    Bgra8Srgb = Srgb x 4 in 4, B8G8R8A8_SRGB;
    /// Ten normalised bits for each colour, red lowest, and two for alpha.
    Rgb10A2 = Unorm x 4 in 4, A2B10G10R10_UNORM_PACK32;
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
    R32Sint = Sint x 1 in 4, R32_SINT;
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
    /// One signed byte, normalised from -1 to 1.
    R8Snorm = Snorm x 1 in 1, R8_SNORM;
    /// Two signed bytes, normalised from -1 to 1.
    Rg8Snorm = Snorm x 2 in 2, R8G8_SNORM;
    /// Four signed bytes, normalised from -1 to 1.
    Rgba8Snorm = Snorm x 4 in 4, R8G8B8A8_SNORM;
    /// One normalised `u16`.
    R16 = Unorm x 1 in 2, R16_UNORM;
    /// Two normalised `u16`.
    Rg16 = Unorm x 2 in 4, R16G16_UNORM;
    /// Four normalised `u16`.
    Rgba16 = Unorm x 4 in 8, R16G16B16A16_UNORM;
    /// One `i16`, normalised from -1 to 1.
    R16Snorm = Snorm x 1 in 2, R16_SNORM;
    /// Two `i16`, normalised from -1 to 1.
    Rg16Snorm = Snorm x 2 in 4, R16G16_SNORM;
    /// Four `i16`, normalised from -1 to 1.
    Rgba16Snorm = Snorm x 4 in 8, R16G16B16A16_SNORM;
    /// Two unsigned bytes.
    Rg8Uint = Uint x 2 in 2, R8G8_UINT;
    /// One signed byte.
    R8Sint = Sint x 1 in 1, R8_SINT;
    /// Two signed bytes.
    Rg8Sint = Sint x 2 in 2, R8G8_SINT;
    /// Four signed bytes.
    Rgba8Sint = Sint x 4 in 4, R8G8B8A8_SINT;
    /// One `u16`.
    R16Uint = Uint x 1 in 2, R16_UINT;
    /// Two `u16`.
    Rg16Uint = Uint x 2 in 4, R16G16_UINT;
    /// Four `u16`.
    Rgba16Uint = Uint x 4 in 8, R16G16B16A16_UINT;
    /// One `i16`.
    R16Sint = Sint x 1 in 2, R16_SINT;
    /// Two `i16`.
    Rg16Sint = Sint x 2 in 4, R16G16_SINT;
    /// Four `i16`.
    Rgba16Sint = Sint x 4 in 8, R16G16B16A16_SINT;
    /// Two `i32`.
    Rg32Sint = Sint x 2 in 8, R32G32_SINT;
    /// Four `i32`.
    Rgba32Sint = Sint x 4 in 16, R32G32B32A32_SINT;
    /// [`Rgb10A2`](Self::Rgb10A2) as unsigned integers.
    Rgb10A2Uint = Uint x 4 in 4, A2B10G10R10_UINT_PACK32;
    /// Unsigned floats of 11, 11 and 10 bits, red lowest: HDR colour in half the memory of half floats.
    #[doc(alias = "R11G11B10")]
    Rg11B10Float = Float x 3 in 4, B10G11R11_UFLOAT_PACK32;
    /// Three 9-bit mantissas, red lowest, that share an exponent. Few devices can draw to it.
    Rgb9E5Float = Float x 3 in 4, E5B9G9R9_UFLOAT_PACK32;
    /// Depth as a normalised `u16`, which is also how it is read back. It often suffices for shadow maps.
    Depth16 = Unorm x 1 in 2, D16_UNORM;
    /// BC1 (DXT1): colour, and one bit of alpha.
    Bc1 = Unorm x 4 in 8 per 4 x 4, BC1_RGBA_UNORM_BLOCK;
    /// [`Bc1`](Self::Bc1), decoded to linear light.
    Bc1Srgb = Srgb x 4 in 8 per 4 x 4, BC1_RGBA_SRGB_BLOCK;
    /// BC1 (DXT1) without alpha.
    Bc1Rgb = Unorm x 3 in 8 per 4 x 4, BC1_RGB_UNORM_BLOCK;
    /// [`Bc1Rgb`](Self::Bc1Rgb), decoded to linear light.
    Bc1RgbSrgb = Srgb x 3 in 8 per 4 x 4, BC1_RGB_SRGB_BLOCK;
    /// BC2 (DXT3): colour, and four bits of alpha.
    Bc2 = Unorm x 4 in 16 per 4 x 4, BC2_UNORM_BLOCK;
    /// [`Bc2`](Self::Bc2), decoded to linear light.
    Bc2Srgb = Srgb x 4 in 16 per 4 x 4, BC2_SRGB_BLOCK;
    /// BC3 (DXT5): colour, and smooth alpha.
    Bc3 = Unorm x 4 in 16 per 4 x 4, BC3_UNORM_BLOCK;
    /// [`Bc3`](Self::Bc3), decoded to linear light.
    Bc3Srgb = Srgb x 4 in 16 per 4 x 4, BC3_SRGB_BLOCK;
    /// BC4: one channel.
    Bc4 = Unorm x 1 in 8 per 4 x 4, BC4_UNORM_BLOCK;
    /// [`Bc4`](Self::Bc4), from -1 to 1.
    Bc4Snorm = Snorm x 1 in 8 per 4 x 4, BC4_SNORM_BLOCK;
    /// BC5: two channels, as normal maps have.
    Bc5 = Unorm x 2 in 16 per 4 x 4, BC5_UNORM_BLOCK;
    /// [`Bc5`](Self::Bc5), from -1 to 1.
    Bc5Snorm = Snorm x 2 in 16 per 4 x 4, BC5_SNORM_BLOCK;
    /// BC6H: HDR colour.
    Bc6hUfloat = Float x 3 in 16 per 4 x 4, BC6H_UFLOAT_BLOCK;
    /// BC6H with signs.
    Bc6hFloat = Float x 3 in 16 per 4 x 4, BC6H_SFLOAT_BLOCK;
    /// BC7: the best colour and alpha of the BC formats.
    Bc7 = Unorm x 4 in 16 per 4 x 4, BC7_UNORM_BLOCK;
    /// [`Bc7`](Self::Bc7), decoded to linear light.
    Bc7Srgb = Srgb x 4 in 16 per 4 x 4, BC7_SRGB_BLOCK;
    /// ETC2: colour.
    Etc2Rgb8 = Unorm x 3 in 8 per 4 x 4, ETC2_R8G8B8_UNORM_BLOCK;
    /// [`Etc2Rgb8`](Self::Etc2Rgb8), decoded to linear light.
    Etc2Rgb8Srgb = Srgb x 3 in 8 per 4 x 4, ETC2_R8G8B8_SRGB_BLOCK;
    /// ETC2: colour, and one bit of alpha.
    Etc2Rgb8A1 = Unorm x 4 in 8 per 4 x 4, ETC2_R8G8B8A1_UNORM_BLOCK;
    /// [`Etc2Rgb8A1`](Self::Etc2Rgb8A1), decoded to linear light.
    Etc2Rgb8A1Srgb = Srgb x 4 in 8 per 4 x 4, ETC2_R8G8B8A1_SRGB_BLOCK;
    /// ETC2: colour and alpha.
    Etc2Rgba8 = Unorm x 4 in 16 per 4 x 4, ETC2_R8G8B8A8_UNORM_BLOCK;
    /// [`Etc2Rgba8`](Self::Etc2Rgba8), decoded to linear light.
    Etc2Rgba8Srgb = Srgb x 4 in 16 per 4 x 4, ETC2_R8G8B8A8_SRGB_BLOCK;
    /// EAC: one channel.
    EacR11 = Unorm x 1 in 8 per 4 x 4, EAC_R11_UNORM_BLOCK;
    /// [`EacR11`](Self::EacR11), from -1 to 1.
    EacR11Snorm = Snorm x 1 in 8 per 4 x 4, EAC_R11_SNORM_BLOCK;
    /// EAC: two channels.
    EacRg11 = Unorm x 2 in 16 per 4 x 4, EAC_R11G11_UNORM_BLOCK;
    /// [`EacRg11`](Self::EacRg11), from -1 to 1.
    EacRg11Snorm = Snorm x 2 in 16 per 4 x 4, EAC_R11G11_SNORM_BLOCK;
    /// ASTC in blocks of 4 by 4.
    Astc4x4 = Unorm x 4 in 16 per 4 x 4, ASTC_4X4_UNORM_BLOCK;
    /// [`Astc4x4`](Self::Astc4x4), decoded to linear light.
    Astc4x4Srgb = Srgb x 4 in 16 per 4 x 4, ASTC_4X4_SRGB_BLOCK;
    /// ASTC in blocks of 5 by 4.
    Astc5x4 = Unorm x 4 in 16 per 5 x 4, ASTC_5X4_UNORM_BLOCK;
    /// [`Astc5x4`](Self::Astc5x4), decoded to linear light.
    Astc5x4Srgb = Srgb x 4 in 16 per 5 x 4, ASTC_5X4_SRGB_BLOCK;
    /// ASTC in blocks of 5 by 5.
    Astc5x5 = Unorm x 4 in 16 per 5 x 5, ASTC_5X5_UNORM_BLOCK;
    /// [`Astc5x5`](Self::Astc5x5), decoded to linear light.
    Astc5x5Srgb = Srgb x 4 in 16 per 5 x 5, ASTC_5X5_SRGB_BLOCK;
    /// ASTC in blocks of 6 by 5.
    Astc6x5 = Unorm x 4 in 16 per 6 x 5, ASTC_6X5_UNORM_BLOCK;
    /// [`Astc6x5`](Self::Astc6x5), decoded to linear light.
    Astc6x5Srgb = Srgb x 4 in 16 per 6 x 5, ASTC_6X5_SRGB_BLOCK;
    /// ASTC in blocks of 6 by 6.
    Astc6x6 = Unorm x 4 in 16 per 6 x 6, ASTC_6X6_UNORM_BLOCK;
    /// [`Astc6x6`](Self::Astc6x6), decoded to linear light.
    Astc6x6Srgb = Srgb x 4 in 16 per 6 x 6, ASTC_6X6_SRGB_BLOCK;
    /// ASTC in blocks of 8 by 5.
    Astc8x5 = Unorm x 4 in 16 per 8 x 5, ASTC_8X5_UNORM_BLOCK;
    /// [`Astc8x5`](Self::Astc8x5), decoded to linear light.
    Astc8x5Srgb = Srgb x 4 in 16 per 8 x 5, ASTC_8X5_SRGB_BLOCK;
    /// ASTC in blocks of 8 by 6.
    Astc8x6 = Unorm x 4 in 16 per 8 x 6, ASTC_8X6_UNORM_BLOCK;
    /// [`Astc8x6`](Self::Astc8x6), decoded to linear light.
    Astc8x6Srgb = Srgb x 4 in 16 per 8 x 6, ASTC_8X6_SRGB_BLOCK;
    /// ASTC in blocks of 8 by 8.
    Astc8x8 = Unorm x 4 in 16 per 8 x 8, ASTC_8X8_UNORM_BLOCK;
    /// [`Astc8x8`](Self::Astc8x8), decoded to linear light.
    Astc8x8Srgb = Srgb x 4 in 16 per 8 x 8, ASTC_8X8_SRGB_BLOCK;
    /// ASTC in blocks of 10 by 5.
    Astc10x5 = Unorm x 4 in 16 per 10 x 5, ASTC_10X5_UNORM_BLOCK;
    /// [`Astc10x5`](Self::Astc10x5), decoded to linear light.
    Astc10x5Srgb = Srgb x 4 in 16 per 10 x 5, ASTC_10X5_SRGB_BLOCK;
    /// ASTC in blocks of 10 by 6.
    Astc10x6 = Unorm x 4 in 16 per 10 x 6, ASTC_10X6_UNORM_BLOCK;
    /// [`Astc10x6`](Self::Astc10x6), decoded to linear light.
    Astc10x6Srgb = Srgb x 4 in 16 per 10 x 6, ASTC_10X6_SRGB_BLOCK;
    /// ASTC in blocks of 10 by 8.
    Astc10x8 = Unorm x 4 in 16 per 10 x 8, ASTC_10X8_UNORM_BLOCK;
    /// [`Astc10x8`](Self::Astc10x8), decoded to linear light.
    Astc10x8Srgb = Srgb x 4 in 16 per 10 x 8, ASTC_10X8_SRGB_BLOCK;
    /// ASTC in blocks of 10 by 10.
    Astc10x10 = Unorm x 4 in 16 per 10 x 10, ASTC_10X10_UNORM_BLOCK;
    /// [`Astc10x10`](Self::Astc10x10), decoded to linear light.
    Astc10x10Srgb = Srgb x 4 in 16 per 10 x 10, ASTC_10X10_SRGB_BLOCK;
    /// ASTC in blocks of 12 by 10.
    Astc12x10 = Unorm x 4 in 16 per 12 x 10, ASTC_12X10_UNORM_BLOCK;
    /// [`Astc12x10`](Self::Astc12x10), decoded to linear light.
    Astc12x10Srgb = Srgb x 4 in 16 per 12 x 10, ASTC_12X10_SRGB_BLOCK;
    /// ASTC in blocks of 12 by 12.
    Astc12x12 = Unorm x 4 in 16 per 12 x 12, ASTC_12X12_UNORM_BLOCK;
    /// [`Astc12x12`](Self::Astc12x12), decoded to linear light.
    Astc12x12Srgb = Srgb x 4 in 16 per 12 x 12, ASTC_12X12_SRGB_BLOCK;
    /// [`Astc4x4`](Self::Astc4x4) in high dynamic range.
    Astc4x4Float = Float x 4 in 16 per 4 x 4, ASTC_4X4_SFLOAT_BLOCK;
    /// [`Astc5x4`](Self::Astc5x4) in high dynamic range.
    Astc5x4Float = Float x 4 in 16 per 5 x 4, ASTC_5X4_SFLOAT_BLOCK;
    /// [`Astc5x5`](Self::Astc5x5) in high dynamic range.
    Astc5x5Float = Float x 4 in 16 per 5 x 5, ASTC_5X5_SFLOAT_BLOCK;
    /// [`Astc6x5`](Self::Astc6x5) in high dynamic range.
    Astc6x5Float = Float x 4 in 16 per 6 x 5, ASTC_6X5_SFLOAT_BLOCK;
    /// [`Astc6x6`](Self::Astc6x6) in high dynamic range.
    Astc6x6Float = Float x 4 in 16 per 6 x 6, ASTC_6X6_SFLOAT_BLOCK;
    /// [`Astc8x5`](Self::Astc8x5) in high dynamic range.
    Astc8x5Float = Float x 4 in 16 per 8 x 5, ASTC_8X5_SFLOAT_BLOCK;
    /// [`Astc8x6`](Self::Astc8x6) in high dynamic range.
    Astc8x6Float = Float x 4 in 16 per 8 x 6, ASTC_8X6_SFLOAT_BLOCK;
    /// [`Astc8x8`](Self::Astc8x8) in high dynamic range.
    Astc8x8Float = Float x 4 in 16 per 8 x 8, ASTC_8X8_SFLOAT_BLOCK;
    /// [`Astc10x5`](Self::Astc10x5) in high dynamic range.
    Astc10x5Float = Float x 4 in 16 per 10 x 5, ASTC_10X5_SFLOAT_BLOCK;
    /// [`Astc10x6`](Self::Astc10x6) in high dynamic range.
    Astc10x6Float = Float x 4 in 16 per 10 x 6, ASTC_10X6_SFLOAT_BLOCK;
    /// [`Astc10x8`](Self::Astc10x8) in high dynamic range.
    Astc10x8Float = Float x 4 in 16 per 10 x 8, ASTC_10X8_SFLOAT_BLOCK;
    /// [`Astc10x10`](Self::Astc10x10) in high dynamic range.
    Astc10x10Float = Float x 4 in 16 per 10 x 10, ASTC_10X10_SFLOAT_BLOCK;
    /// [`Astc12x10`](Self::Astc12x10) in high dynamic range.
    Astc12x10Float = Float x 4 in 16 per 12 x 10, ASTC_12X10_SFLOAT_BLOCK;
    /// [`Astc12x12`](Self::Astc12x12) in high dynamic range.
    Astc12x12Float = Float x 4 in 16 per 12 x 12, ASTC_12X12_SFLOAT_BLOCK;
}
