//! What few sprites have, and an instance has no room for: a flash, a bright tint, a palette, a gradient or a material's
//! data. Such an instance holds the number of its finish, in a list that lies beside the instances.

use std::hash::{Hash, Hasher};

use bytemuck::{Pod, Zeroable};
use glam::{Affine2, Mat2, Vec2, Vec3};

use super::features::Features;
use crate::Color;

/// A component up to this is 1 to the nearest 8-bit level.
const WHITE: f32 = 1.0 + 0.5 / 255.0;
/// A radial gradient is no smaller than this.
const LEAST_RADIUS: f32 = 1e-6;

/// Names a palette or a gradient among a painter's.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
pub(crate) struct LookupKey {
    pub slot: u32,
    /// No other of any painter has this. It is never 0.
    pub serial: u32,
}

impl LookupKey {
    const NONE: Self = Self { slot: 0, serial: 0 };
}

/// Names one of a [`Painter`](crate::draw::Painter)'s palettes. Once that is removed, its sprites show their own colours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Palette(pub(crate) LookupKey);

/// Names one of a [`Painter`](crate::draw::Painter)'s gradients. Once that is removed, its shapes are plain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Gradient {
    pub(crate) key: LookupKey,
    pub(crate) stops: usize,
}

impl Gradient {
    /// The most stops in one.
    pub const MAX_STOPS: usize = 32;
    /// Shaders hold this many in registers, and search for those of a longer one.
    pub(crate) const SHORT: usize = 4;
}

bitflags::bitflags! {
    /// Which fields of a finish count, and how.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Parts: u32 {
        const BRIGHT_TINT = 0x1;
        const FLASH = 0x2;
        const ADDED = 0x4;
        const DATA = 0x8;
        const PALETTE = 0x10;
        const GRADIENT = 0x20;
        const LONG_GRADIENT = 0x40;
        const RADIAL = 0x80;
        /// The gradient is measured in the world, as that of all the parts of a text or a path is.
        const IN_WORLD = 0x100;
        /// The sprite's colour is light that is added or taken away, and not that of a surface.
        const IS_LIGHT = 0x200;
    }
}

/// Two are equal if their bits are.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct Finish {
    /// The bits of [`Parts`]. A sprite with none needs no finish.
    parts: u32,
    /// The tint's alpha stays in the instance.
    pub tint: Vec3,
    pub flash: Vec3,
    pub flash_amount: f32,
    pub added: Vec3,
    pub added_amount: f32,
    pub data: [f32; 4],
    pub palette: LookupKey,
    pub gradient: LookupKey,
    /// A point `p` is at `gradient_axes * (p - gradient_origin)` in the gradient. The x of that, or for a radial one its
    /// length, is the offset. Once the sprite is packed, `p` runs from -1 to 1 across a quad or a box, and is a point of
    /// the world for a triangle.
    pub gradient_axes: [f32; 4],
    pub gradient_origin: Vec2,
}

impl Finish {
    pub const NONE: Self = Self {
        parts: 0,
        tint: Vec3::ONE,
        flash: Vec3::ZERO,
        flash_amount: 0.0,
        added: Vec3::ZERO,
        added_amount: 0.0,
        data: [0.0; 4],
        palette: LookupKey::NONE,
        gradient: LookupKey::NONE,
        gradient_axes: [0.0; 4],
        gradient_origin: Vec2::ZERO,
    };

    #[inline(always)]
    pub fn is_needed(&self) -> bool {
        self.parts != 0
    }

    /// Whether it has any of `parts`.
    #[inline(always)]
    pub fn has(&self, parts: Parts) -> bool {
        self.parts & parts.bits() != 0
    }

    #[inline(always)]
    pub(super) fn with_part(self, parts: Parts, present: bool) -> Self {
        Self { parts: (self.parts & !parts.bits()) | if present { parts.bits() } else { 0 }, ..self }
    }

    #[inline(always)]
    pub fn with_tint(self, tint: Color) -> Self {
        let is_bright = (tint.r > WHITE) | (tint.g > WHITE) | (tint.b > WHITE);
        Self { tint: rgb_of(tint), ..self }.with_part(Parts::BRIGHT_TINT, is_bright)
    }

    #[inline]
    pub fn with_flash(self, color: Color, amount: f32) -> Self {
        let flash_amount = (amount * color.a).clamp(0.0, 1.0);
        Self { flash: rgb_of(color), flash_amount, ..self }.with_part(Parts::FLASH, flash_amount > 0.0)
    }

    #[inline]
    pub fn with_added(self, color: Color) -> Self {
        let adds = color.a > 0.0 && rgb_of(color) != Vec3::ZERO;
        Self { added: rgb_of(color), added_amount: color.a, ..self }.with_part(Parts::ADDED, adds)
    }

    #[inline]
    pub fn with_data(self, data: [f32; 4]) -> Self {
        Self { data, ..self }.with_part(Parts::DATA, true)
    }

    #[inline]
    pub fn with_palette(self, palette: &Palette) -> Self {
        Self { palette: palette.0, ..self }.with_part(Parts::PALETTE, true)
    }

    pub fn with_linear_gradient(self, gradient: &Gradient, from: Vec2, to: Vec2) -> Self {
        let way = to - from;
        let along = way / way.length_squared().max(f32::MIN_POSITIVE);
        self.with_gradient(gradient, from, [along.x, 0.0, along.y, 0.0]).with_part(Parts::RADIAL, false)
    }

    pub fn with_radial_gradient(self, gradient: &Gradient, center: Vec2, radius: f32) -> Self {
        let scale = radius.max(LEAST_RADIUS).recip();
        self.with_gradient(gradient, center, [scale, 0.0, 0.0, scale]).with_part(Parts::RADIAL, true)
    }

    fn with_gradient(self, gradient: &Gradient, gradient_origin: Vec2, gradient_axes: [f32; 4]) -> Self {
        Self { gradient: gradient.key, gradient_origin, gradient_axes, ..self }
            .with_part(Parts::GRADIENT, true)
            .with_part(Parts::LONG_GRADIENT, gradient.stops > Gradient::SHORT)
    }

    /// The same gradient, measured in other points. `to_new` takes each of the present ones to its new one.
    pub(super) fn with_gradient_moved(self, to_new: Affine2) -> Self {
        let axes = Mat2::from_cols_array(&self.gradient_axes) * to_new.matrix2.inverse();
        let gradient_origin = to_new.transform_point2(self.gradient_origin);
        Self { gradient_axes: axes.to_cols_array(), gradient_origin, ..self }
    }

    /// What a draw needs for it.
    #[inline(always)]
    pub fn features(&self) -> Features {
        let mut features = Features::FINISHED_SPRITES;
        features.set(Features::PALETTE_SWAPS, self.has(Parts::PALETTE));
        features.set(Features::GRADIENT_FILLS, self.has(Parts::GRADIENT));
        features.set(Features::LONG_GRADIENTS, self.has(Parts::LONG_GRADIENT));
        // Their colours may change at any time.
        features.set(Features::TRANSLUCENT, self.has(Parts::PALETTE | Parts::GRADIENT));
        features
    }
}

impl PartialEq for Finish {
    fn eq(&self, other: &Self) -> bool {
        bytemuck::bytes_of(self) == bytemuck::bytes_of(other)
    }
}

impl Eq for Finish {}

impl Hash for Finish {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write(bytemuck::bytes_of(self));
    }
}

#[inline(always)]
fn rgb_of(color: Color) -> Vec3 {
    Vec3::new(color.r, color.g, color.b)
}
