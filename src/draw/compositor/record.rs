//! A sprite as it lies on the target, in the form that both halves of the compositor shade.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

use crate::draw::sprite::Instance;

/// The greatest width or height of a target whose pixels a record can name, with room to spare for those just off it.
pub(super) const LARGEST_TARGET: u32 = 16_384;

/// It mirrors `Record` in shaders/sprite/record.glsl.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub(super) struct Record {
    /// The first pixel and the size of its bounds, clipped. Each is a pair of 16 bits.
    pub first_pixel: u32,
    pub size: u32,
    /// The first of the texels that it may sample, as a pair. A box has the bits of its radius here.
    pub source: u32,
    /// The atlas layer, the flags below, and the instance's own for its finish, blending and picking.
    pub flags: u32,
    /// How many texels it may sample each way. A box has the bits of its stroke width here.
    pub source_size: u32,
    pub tint: [u8; 4],
    pub id: i32,
    /// The fractions of a texel by which a repeating texture is scrolled, as two 16-bit shares. Any other sprite has
    /// the bits of its depth here.
    pub scroll: u32,
    /// How a point on the sprite changes from one pixel to the next.
    pub along_x: Vec2,
    pub along_y: Vec2,
    /// Where the first pixel falls on the sprite, from its centre: in texels, or for a box in pixels.
    pub first_point: Vec2,
    /// In the same units.
    pub half_size: Vec2,
}

impl Record {
    pub const NEAREST: u32 = 1 << 16;
    /// Its edges run along the target's, so it covers exactly its bounds.
    pub const UPRIGHT: u32 = 1 << 17;
    pub const BOX: u32 = 1 << 18;
    /// It is drawn texel for pixel. `source` is the part within its bounds, and it needs no field after `scroll`. Only
    /// the host makes such records.
    pub const UNSCALED: u32 = 1 << 19;
    pub const FLIP_X: u32 = 1 << 20;
    pub const FLIP_Y: u32 = 1 << 21;
    pub const SHARP: u32 = 1 << 22;
    /// Its texels are in the gather atlas of standalone textures. Only the host makes such records.
    pub const STANDALONE: u32 = 1 << 24;
    /// `source` and `source_size` are one period of its texture there. A fifth vector says where it starts in that.
    pub const REPEATING: u32 = 1 << 29;
    /// These bits are where an instance's key has them.
    pub const FROM_KEY: u32 = Instance::HAS_FINISH | Instance::PICK_THROUGH | Instance::BLEND;

    #[inline]
    pub fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }
}

#[cfg(test)]
crate::glsl_layout::mirrors! {
    Record is "Record" in "compositor/gpu/bin.comp":
    first_pixel, size, source, flags, source_size, tint, id, scroll, along_x, along_y, first_point, half_size
}
