//! Colours as art tools show them.

use glam::Vec4;

/// A colour with straight alpha. The components are sRGB-encoded values, as in a PNG file: 0.5 is byte 128.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Color {
    /// Red, from 0 to 1.
    pub r: f32,
    /// Green, from 0 to 1.
    pub g: f32,
    /// Blue, from 0 to 1.
    pub b: f32,
    /// Opacity, from 0 to 1.
    pub a: f32,
}

impl Color {
    /// Nothing at all.
    pub const TRANSPARENT: Self = Self::rgba(0.0, 0.0, 0.0, 0.0);
    /// Opaque black.
    pub const BLACK: Self = Self::rgb(0.0, 0.0, 0.0);
    /// Opaque white.
    pub const WHITE: Self = Self::rgb(1.0, 1.0, 1.0);

    /// An opaque colour.
    pub const fn rgb(r: f32, g: f32, b: f32) -> Self {
        Self { r, g, b, a: 1.0 }
    }

    /// A colour with straight alpha.
    pub const fn rgba(r: f32, g: f32, b: f32, a: f32) -> Self {
        Self { r, g, b, a }
    }

    /// An opaque colour written as `0xRRGGBB`.
    pub const fn hex(rgb: u32) -> Self {
        let [_, r, g, b] = rgb.to_be_bytes();
        Self::from_bytes([r, g, b, 255])
    }

    /// A colour from red, green, blue and straight alpha bytes.
    #[inline]
    pub const fn from_bytes([r, g, b, a]: [u8; 4]) -> Self {
        Self::rgba(r as f32 / 255.0, g as f32 / 255.0, b as f32 / 255.0, a as f32 / 255.0)
    }

    /// The nearest red, green, blue and straight alpha bytes. NaN becomes 0.
    #[inline]
    pub fn to_bytes(self) -> [u8; 4] {
        /// Floats from 2^23 up are whole numbers, so adding this rounds a level and leaves it in the low bits.
        const ROUNDER: f32 = (1 << 23) as f32;
        /// That rounds a half to even. With this nudge it rounds up.
        const NUDGE: f32 = 1.0 / (1 << 15) as f32;

        // Every tinted sprite comes through here, so all four are rounded at once.
        let levels = Vec4::new(self.r, self.g, self.b, self.a) * 255.0 + NUDGE;
        let levels = Vec4::select(levels.cmpgt(Vec4::ZERO), levels, Vec4::ZERO).min(Vec4::splat(255.0));
        (levels + ROUNDER).to_array().map(|level| level.to_bits() as u8)
    }

    /// The same colour at another opacity.
    pub const fn with_alpha(self, a: f32) -> Self {
        Self { a, ..self }
    }

    /// The components with red, green and blue multiplied by alpha, as targets hold them.
    pub const fn premultiplied(self) -> [f32; 4] {
        [self.r * self.a, self.g * self.a, self.b * self.a, self.a]
    }

    /// The colour in linear light, by the sRGB transfer function.
    pub fn to_linear(self) -> Self {
        let decode = |v: f32| if v <= 0.04045 { v / 12.92 } else { ((v + 0.055) / 1.055).powf(2.4) };
        Self::rgba(decode(self.r), decode(self.g), decode(self.b), self.a)
    }

    /// The inverse of [`to_linear`](Self::to_linear).
    pub fn from_linear(linear: Self) -> Self {
        let encode = |v: f32| if v <= 0.003_130_8 { v * 12.92 } else { 1.055 * v.powf(1.0 / 2.4) - 0.055 };
        Self::rgba(encode(linear.r), encode(linear.g), encode(linear.b), linear.a)
    }
}

impl From<[u8; 4]> for Color {
    #[inline]
    fn from(bytes: [u8; 4]) -> Self {
        Self::from_bytes(bytes)
    }
}
