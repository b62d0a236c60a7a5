//! A sprite in the compact form that scenes store and shaders read.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

use crate::gpu::Blend;

/// How a sprite's colour combines with what is under it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum BlendMode {
    /// It covers it, as far as it is opaque.
    #[default]
    Normal,
    /// It adds to it, as light does.
    Add,
    /// It darkens it, and leaves its alpha alone.
    Multiply,
    /// It lightens it, without ever passing white.
    Screen,
}

impl BlendMode {
    pub(super) fn equation(self) -> Blend {
        match self {
            Self::Normal => Blend::OVER,
            Self::Add => Blend::ADD,
            Self::Multiply => Blend::MULTIPLY,
            Self::Screen => Blend::SCREEN,
        }
    }
}

bitflags::bitflags! {
    /// What a run of sprites may contain. Shaders are specialised on these, so a plain run pays for none of it.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub(super) struct Features: u32 {
        const ROTATED = 0x1;
        const TINTED = 0x2;
        const LINEAR = 0x4;
        const NEAREST = 0x8;
        const BOXES = 0x10;
        const TRIANGLES = 0x20;
        const MIPMAPS = 0x40;
        const REPEATS = 0x80;
        const TEXELS_ARE_LIGHT = 0x100;
        const TARGET_IS_LIGHT = 0x200;
        /// Some texel's alpha is neither 0 nor 1.
        const SOFT = 0x400;
        /// Some blend mode is not `Normal`.
        const BLENDS = 0x800;
        const PICK_THROUGH = 0x1000;
    }
}

impl Features {
    /// Whether every pixel is either fully drawn and picked, or not drawn at all.
    pub fn is_cut_out(self) -> bool {
        let shapes = Self::BOXES | Self::TRIANGLES;
        !self.intersects(Self::SOFT | Self::LINEAR | Self::MIPMAPS | Self::BLENDS | Self::PICK_THROUGH | shapes)
    }
}

/// What an instance's geometry is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    Quad,
    Box,
    Triangle,
    TexturedTriangle,
}

/// One sprite, in 48 bytes. It mirrors `Instance` in shaders/include/ashglow/instance.glsl.
///
/// A triangle keeps its corners in `center`, `size` and (`rotation`, `radius`), and a colour or a texture coordinate for
/// each in `source` and `depth`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(super) struct Instance {
    pub center: Vec2,
    /// A negative side flips the texture.
    pub size: Vec2,
    /// Clockwise, in radians.
    pub rotation: f32,
    /// Straight RGBA8.
    pub tint: [u8; 4],
    /// x | y << 16 and width | height << 16, in the texture's own texels. A box has the bits of its stroke width.
    pub source: [u32; 2],
    /// The texture's key, and the flags below.
    pub key: u32,
    pub id: i32,
    /// The bits of an `f32` from 0 to 1, which order as the numbers do.
    pub depth: u32,
    /// A box's corner radius.
    pub radius: f32,
}

impl Instance {
    pub const TRANSPOSED: u32 = 1 << 24;
    pub const PICK_THROUGH: u32 = 1 << 25;
    pub const BLEND_SHIFT: u32 = 26;
    pub const SHAPE_SHIFT: u32 = 28;
    /// Its texture is not in the atlas. Only kept sprites say so here; a scene's own say it in their batch.
    pub const OWN_BINDING: u32 = 1 << 30;

    #[inline]
    pub fn blend(&self) -> BlendMode {
        use BlendMode::{Add, Multiply, Normal, Screen};
        [Normal, Add, Multiply, Screen][(self.key >> Self::BLEND_SHIFT & 3) as usize]
    }

    #[inline]
    pub fn shape(&self) -> Shape {
        [Shape::Quad, Shape::Box, Shape::Triangle, Shape::TexturedTriangle]
            [(self.key >> Self::SHAPE_SHIFT & 3) as usize]
    }

    #[inline]
    pub fn is_triangle(&self) -> bool {
        matches!(self.shape(), Shape::Triangle | Shape::TexturedTriangle)
    }

    /// In square units of the world. NaN counts as none.
    #[inline]
    pub fn area(&self) -> f32 {
        self.size.element_product().abs().max(0.0)
    }

    /// False for NaN, for infinity, and for numbers so large that a product of two overflows.
    #[inline]
    pub fn is_drawable(&self) -> bool {
        let greatest = Vec2::splat(1e18);
        [self.center, self.size, Vec2::new(self.rotation, self.radius)].iter().all(|v| v.abs().cmplt(greatest).all())
    }

    /// The least and the greatest corner of a box in the world that holds the sprite.
    #[inline]
    pub fn bounds(&self) -> [Vec2; 2] {
        if self.is_triangle() {
            let (a, b, c) = (self.center, self.size, Vec2::new(self.rotation, self.radius));
            return [a.min(b).min(c), a.max(b).max(c)];
        }
        let half = self.size.abs() * 0.5;
        // Wider than the circle that it turns in, and cheaper.
        let reach = if self.rotation == 0.0 { half } else { Vec2::splat(half.x + half.y) };
        [self.center - reach, self.center + reach]
    }

    /// Whether the sprite may reach into a box of the world. It is false for a position or a size that is NaN.
    #[inline]
    pub fn touches(&self, [least, greatest]: [Vec2; 2]) -> bool {
        let [low, high] = self.bounds();
        (low.x <= greatest.x) & (low.y <= greatest.y) & (high.x >= least.x) & (high.y >= least.y)
    }
}
