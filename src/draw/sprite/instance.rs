//! A sprite in the compact form that scenes store and shaders read.

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2};

use super::blend::BlendMode;
use crate::{Error, Result};

const MOST_FINISHES: u32 = 1 << 24;

/// What an instance's geometry is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Quad,
    Box,
    Triangle,
    TexturedTriangle,
}

/// One sprite, in 48 bytes. It mirrors `Instance` in shaders/include/ashglow/instance.glsl.
///
/// A triangle keeps its corners in `center`, `size` and (`rotation`, `extra`), and a colour or a texture coordinate for
/// each in `source` and `depth`.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct Instance {
    pub center: Vec2,
    /// A negative side flips the texture.
    pub size: Vec2,
    /// Clockwise, in radians.
    pub rotation: f32,
    /// Straight RGBA8. A sprite with a finish has that one's number in place of the red, green and blue.
    pub tint: [u8; 4],
    /// The corner and the size, each a [pair](pack_pair), in the texture's own texels. A box has the bits of its stroke width.
    pub source: [u32; 2],
    /// The texture's key, and the flags below.
    pub key: u32,
    pub id: i32,
    /// The bits of an `f32` from 0 to 1, which order as the numbers do.
    pub depth: u32,
    /// For a box, the bits of its corner radius. For a repeating texture, from the lowest bit: 10 bits each for the
    /// fractions of the source's x and y, and 5 each for the high bits of its width and height.
    pub extra: u32,
}

impl Instance {
    /// The bits of the key that are the texture's.
    pub const TEXTURE: u32 = (1 << 23) - 1;
    pub const HAS_FINISH: u32 = 1 << 23;
    pub const TRANSPOSED: u32 = 1 << 24;
    pub const PICK_THROUGH: u32 = 1 << 25;
    pub const BLEND_SHIFT: u32 = 26;
    pub const SHAPE_SHIFT: u32 = 29;
    /// Its texture is not in the atlas. Only resident sprites say so here; a scene's own say it in their span.
    pub const STANDALONE: u32 = 1 << 31;
    pub const BLEND: u32 = 7 << Self::BLEND_SHIFT;
    /// Set for both kinds of triangle.
    pub const TRIANGLE: u32 = (Shape::Triangle as u32) << Self::SHAPE_SHIFT;

    #[inline]
    pub fn has(&self, flag: u32) -> bool {
        self.key & flag != 0
    }

    #[inline]
    pub fn blend(&self) -> BlendMode {
        use BlendMode::{Add, Erase, Multiply, Normal, Screen, Subtract};
        const MODES: [BlendMode; 8] = [Normal, Add, Multiply, Screen, Erase, Subtract, Normal, Normal];
        MODES[((self.key & Self::BLEND) >> Self::BLEND_SHIFT) as usize]
    }

    /// The number of its finish, if it has one.
    #[inline]
    pub fn finish(&self) -> Option<u32> {
        self.has(Self::HAS_FINISH).then_some(u32::from_le_bytes(self.tint) % MOST_FINISHES)
    }

    #[inline]
    pub fn with_finish(self, number: u32) -> Self {
        let [low, middle, high, _] = number.to_le_bytes();
        Self { tint: [low, middle, high, self.tint[3]], key: self.key | Self::HAS_FINISH, ..self }
    }

    /// Fails if so many finishes cannot each have a number.
    pub fn check_finish_count(count: usize) -> Result<()> {
        if count > MOST_FINISHES as usize {
            return Err(Error::Limit(format!(
                "more than {MOST_FINISHES} sprites differ in their flash, bright tint, palette, gradient or data; \
                 draw them in several scenes"
            )));
        }
        Ok(())
    }

    /// The longer side of one of a quad's texels, in units of the world. It is 0 for any other shape, and never NaN.
    #[inline]
    pub fn texel_side(&self) -> f32 {
        let texels = unpack_pair(self.source[1]).max(UVec2::ONE).as_vec2();
        let texels = if self.has(Self::TRANSPOSED) { Vec2::new(texels.y, texels.x) } else { texels };
        if self.shape() == Shape::Quad && self.is_drawable() { (self.size.abs() / texels).max_element() } else { 0.0 }
    }

    #[inline]
    pub fn shape(&self) -> Shape {
        const SHAPES: [Shape; 4] = [Shape::Quad, Shape::Box, Shape::Triangle, Shape::TexturedTriangle];
        SHAPES[((self.key >> Self::SHAPE_SHIFT) & 3) as usize]
    }

    #[inline]
    pub fn is_triangle(&self) -> bool {
        self.has(Self::TRIANGLE)
    }

    #[inline]
    fn third_corner(&self) -> Vec2 {
        Vec2::new(self.rotation, f32::from_bits(self.extra))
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
        [self.center, self.size, self.third_corner()].iter().all(|v| v.abs().cmplt(greatest).all())
    }

    /// The least and the greatest corner of a box in the world that holds the sprite.
    #[inline]
    pub fn bounds(&self) -> [Vec2; 2] {
        if self.is_triangle() {
            let [a, b, c] = [self.center, self.size, self.third_corner()];
            return [a.min(b).min(c), a.max(b).max(c)];
        }
        let half = self.size.abs() * 0.5;
        // Wider than the circle that it turns in, and cheaper.
        let reach = if self.rotation == 0.0 { half } else { Vec2::splat(half.x + half.y) };
        [self.center - reach, self.center + reach]
    }

    /// The size of a quad's source rectangle, given whether its texture repeats.
    #[inline]
    pub fn source_size(&self, repeats: bool) -> UVec2 {
        let high = if repeats { UVec2::new(self.extra >> 20, self.extra >> 25) & 0x1f } else { UVec2::ZERO };
        unpack_pair(self.source[1]) | (high << 16)
    }

    /// The fractions of a texel by which a repeating texture is scrolled.
    #[inline]
    pub fn scroll(&self) -> Vec2 {
        (UVec2::new(self.extra, self.extra >> 10) & 0x3ff).as_vec2() / 1024.0
    }

    /// The y of its bottom edge, as it would be unturned.
    #[inline]
    pub fn foot(&self) -> f32 {
        if self.is_triangle() { self.bounds()[1].y } else { self.center.y + 0.5 * self.size.y.abs() }
    }

    /// Whether the sprite may reach into a box of the world. It is false for a position or a size that is NaN.
    #[inline]
    pub fn touches(&self, [least, greatest]: [Vec2; 2]) -> bool {
        let [low, high] = self.bounds();
        (low.x <= greatest.x) & (low.y <= greatest.y) & (high.x >= least.x) & (high.y >= least.y)
    }
}

/// Two numbers below 65,536 in one word, x in the low half.
#[inline]
pub(crate) fn pack_pair(pair: impl Into<UVec2>) -> u32 {
    let pair = pair.into();
    pair.x | (pair.y << 16)
}

#[inline]
pub(crate) fn unpack_pair(pair: u32) -> UVec2 {
    UVec2::new(pair & 0xffff, pair >> 16)
}

#[cfg(test)]
crate::glsl_layout::mirrors! {
    Instance is "Instance" in "prepare/copy_visible.comp":
    center, size, rotation, tint, source, key, id, depth, extra
}
