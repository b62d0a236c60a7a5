//! The handle by which a sprite names its texture.

use glam::IVec2;

use super::features::Features;
use crate::Extent;
use crate::gpu::{Filter, Wrap};

/// How a texture is sampled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct TextureDesc {
    /// The filter.
    pub filter: Filter,
    /// What a source rectangle shows past the texture's edge.
    pub wrap: Wrap,
    /// Whether it has mip levels, which keep it smooth when it is drawn at less than half its size.
    pub mipmaps: bool,
}

impl TextureDesc {
    /// Hard pixels, for pixel art.
    pub const NEAREST: Self = Self { filter: Filter::Nearest, wrap: Wrap::Clamp, mipmaps: false };
    /// Hard pixels that stay even at any zoom and turn. See [`Filter::Sharp`].
    pub const SHARP: Self = Self { filter: Filter::Sharp, ..Self::NEAREST };
}

/// Names one of a [`Painter`](crate::draw::Painter)'s textures. Once that is removed, its sprites draw nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Texture {
    key: u32,
    binding: u32,
    /// No other texture of any painter has this, so a handle cannot pass for another even if their keys are equal.
    serial: u64,
    extent: [u16; 2],
    features: Features,
}

impl Texture {
    /// The [binding](Self::binding) of all that shares the atlas, or samples nothing.
    pub(crate) const ATLAS: u32 = 0;
    /// For shapes. Key 0 is never given out.
    pub(crate) const NONE: Self = Self::new(0, 0, false, Extent::new(0, 0), Features::empty());

    pub(crate) const fn new(key: u32, serial: u64, standalone: bool, extent: Extent, features: Features) -> Self {
        let binding = if standalone { key } else { Self::ATLAS };
        Self { key, binding, serial, extent: [extent.width as u16, extent.height as u16], features }
    }

    /// The size in texels.
    #[inline]
    pub fn extent(&self) -> Extent {
        Extent::new(self.extent[0].into(), self.extent[1].into())
    }

    /// What shaders find it by.
    #[inline]
    pub(crate) fn key(&self) -> u32 {
        self.key
    }

    /// Sprites can share a draw if this is equal. It is the key of a texture that stands alone.
    #[inline]
    pub(crate) fn binding(&self) -> u32 {
        self.binding
    }

    #[inline]
    pub(crate) fn features(&self) -> Features {
        self.features
    }

    #[inline]
    pub(crate) fn repeats(&self) -> bool {
        self.features.contains(Features::REPEATS)
    }

    /// A distance in texels after which it looks the same again, whether it repeats plainly or mirrored.
    pub(super) fn period(&self) -> IVec2 {
        2 * IVec2::new(self.extent[0].into(), self.extent[1].into())
    }
}
