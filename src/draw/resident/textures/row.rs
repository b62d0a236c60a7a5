//! The table in which shaders find each texture.

use bytemuck::{Pod, Zeroable};

use crate::Rect;
use crate::draw::sprite::{Features, Texture, pack_pair};

/// Where a texture is in its image. It mirrors `TextureRow` in shaders/sprite/place.glsl.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(super) struct TextureRow {
    origin: u32,
    size: u32,
    /// The layer, and in the high half 1 if the filter is nearest, or 64 if it is sharp. A record has the same bits.
    layer_and_filter: u32,
    /// A sprite with any other key is not drawn.
    key: u32,
}

impl TextureRow {
    /// No sprite has this key.
    pub const VACANT: Self = Self { origin: 0, size: 0, layer_and_filter: 0, key: u32::MAX };

    pub fn new(texture: &Texture, rect: Rect, layer: u32) -> Self {
        let [nearest, sharp] = [Features::NEAREST, Features::SHARP_FILTER].map(|one| texture.features().contains(one));
        Self {
            origin: pack_pair([rect.x.cast_unsigned(), rect.y.cast_unsigned()]),
            size: pack_pair([rect.width, rect.height]),
            layer_and_filter: pack_pair([layer, u32::from(nearest) | (u32::from(sharp) << 6)]),
            key: texture.key(),
        }
    }
}

#[cfg(test)]
crate::glsl_layout::mirrors! {
    TextureRow is "TextureRow" in "raster/sprite.vert":
    origin, size, layer_and_filter, key
}
