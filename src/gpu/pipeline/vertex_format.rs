//! The types of vertex attributes. Every device has them all.

use ash::vk;

use crate::gpu::format::Numeric;
use crate::gpu::vulkan_enum::vulkan_enum;

/// Each row is `Variant = VULKAN_FORMAT: what a shader reads, so many x so many bytes`.
macro_rules! vertex_formats {
    ($($(#[$doc:meta])* $variant:ident = $raw:ident: $numeric:ident, $count:literal x $bytes:literal,)+) => {
        vulkan_enum! {
            /// The type of a vertex attribute.
            VertexFormat: vk::Format { $($(#[$doc])* $variant = $raw,)+ }
        }

        impl VertexFormat {
            /// The size of one attribute.
            pub fn bytes(self) -> u32 {
                match self { $(Self::$variant => $count * $bytes,)+ }
            }

            /// What its address must be a multiple of.
            pub(super) fn alignment(self) -> u32 {
                match self { $(Self::$variant => $bytes,)+ }
            }

            pub(super) fn numeric(self) -> Numeric {
                match self { $(Self::$variant => Numeric::$numeric,)+ }
            }
        }
    };
}

vertex_formats! {
    /// `float`.
    Float = R32_SFLOAT: Float, 1 x 4,
    /// `vec2`.
    Vec2 = R32G32_SFLOAT: Float, 2 x 4,
    /// `vec3`.
    Vec3 = R32G32B32_SFLOAT: Float, 3 x 4,
    /// `vec4`.
    Vec4 = R32G32B32A32_SFLOAT: Float, 4 x 4,
    /// `int`.
    Int = R32_SINT: Int, 1 x 4,
    /// `ivec2`.
    Ivec2 = R32G32_SINT: Int, 2 x 4,
    /// `ivec3`.
    Ivec3 = R32G32B32_SINT: Int, 3 x 4,
    /// `ivec4`.
    Ivec4 = R32G32B32A32_SINT: Int, 4 x 4,
    /// `uint`.
    Uint = R32_UINT: Uint, 1 x 4,
    /// `uvec2`.
    Uvec2 = R32G32_UINT: Uint, 2 x 4,
    /// `uvec3`.
    Uvec3 = R32G32B32_UINT: Uint, 3 x 4,
    /// `uvec4`.
    Uvec4 = R32G32B32A32_UINT: Uint, 4 x 4,
    /// One `u8`, read as a `float` from 0 to 1.
    Unorm8 = R8_UNORM: Float, 1 x 1,
    /// Two `u8`, read as a `vec2` from 0 to 1.
    Unorm8x2 = R8G8_UNORM: Float, 2 x 1,
    /// Four `u8`, read as a `vec4` from 0 to 1.
    Unorm8x4 = R8G8B8A8_UNORM: Float, 4 x 1,
    /// One `i8`, read as a `float` from -1 to 1.
    Snorm8 = R8_SNORM: Float, 1 x 1,
    /// Two `i8`, read as a `vec2` from -1 to 1.
    Snorm8x2 = R8G8_SNORM: Float, 2 x 1,
    /// Four `i8`, read as a `vec4` from -1 to 1.
    Snorm8x4 = R8G8B8A8_SNORM: Float, 4 x 1,
    /// One `u8`, read as a `uint`.
    Uint8 = R8_UINT: Uint, 1 x 1,
    /// Two `u8`, read as a `uvec2`.
    Uint8x2 = R8G8_UINT: Uint, 2 x 1,
    /// Four `u8`, read as a `uvec4`.
    Uint8x4 = R8G8B8A8_UINT: Uint, 4 x 1,
    /// One `i8`, read as an `int`.
    Sint8 = R8_SINT: Int, 1 x 1,
    /// Two `i8`, read as an `ivec2`.
    Sint8x2 = R8G8_SINT: Int, 2 x 1,
    /// Four `i8`, read as an `ivec4`.
    Sint8x4 = R8G8B8A8_SINT: Int, 4 x 1,
    /// One `u16`, read as a `float` from 0 to 1.
    Unorm16 = R16_UNORM: Float, 1 x 2,
    /// Two `u16`, read as a `vec2` from 0 to 1.
    Unorm16x2 = R16G16_UNORM: Float, 2 x 2,
    /// Four `u16`, read as a `vec4` from 0 to 1.
    Unorm16x4 = R16G16B16A16_UNORM: Float, 4 x 2,
    /// One `i16`, read as a `float` from -1 to 1.
    Snorm16 = R16_SNORM: Float, 1 x 2,
    /// Two `i16`, read as a `vec2` from -1 to 1.
    Snorm16x2 = R16G16_SNORM: Float, 2 x 2,
    /// Four `i16`, read as a `vec4` from -1 to 1.
    Snorm16x4 = R16G16B16A16_SNORM: Float, 4 x 2,
    /// One `u16`, read as a `uint`.
    Uint16 = R16_UINT: Uint, 1 x 2,
    /// Two `u16`, read as a `uvec2`.
    Uint16x2 = R16G16_UINT: Uint, 2 x 2,
    /// Four `u16`, read as a `uvec4`.
    Uint16x4 = R16G16B16A16_UINT: Uint, 4 x 2,
    /// One `i16`, read as an `int`.
    Sint16 = R16_SINT: Int, 1 x 2,
    /// Two `i16`, read as an `ivec2`.
    Sint16x2 = R16G16_SINT: Int, 2 x 2,
    /// Four `i16`, read as an `ivec4`.
    Sint16x4 = R16G16B16A16_SINT: Int, 4 x 2,
    /// One `f16`, read as a `float`.
    Float16 = R16_SFLOAT: Float, 1 x 2,
    /// Two `f16`, read as a `vec2`.
    Float16x2 = R16G16_SFLOAT: Float, 2 x 2,
    /// Four `f16`, read as a `vec4`.
    Float16x4 = R16G16B16A16_SFLOAT: Float, 4 x 2,
    /// Like `Unorm8x4`, with blue first in memory.
    Unorm8x4Bgra = B8G8R8A8_UNORM: Float, 4 x 1,
    /// A `u32` with ten bits each of x, y and z from its low end, and two of w, read as a `vec4` from 0 to 1.
    Unorm10x3A2 = A2B10G10R10_UNORM_PACK32: Float, 1 x 4,
}
