//! Ranges of mip levels and array layers.

use std::fmt;
use std::ops::Range;

/// Some mip levels of some array layers of an image. A buffer counts as one level of one layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(alias = "ImageSubresourceRange")]
pub struct Subresources {
    /// The first mip level.
    pub first_level: u32,
    /// How many levels.
    pub levels: u32,
    /// The first array layer.
    pub first_layer: u32,
    /// How many layers.
    pub layers: u32,
}

impl Subresources {
    pub(in crate::gpu) const ONE: Self = Self::all(1, 1);

    /// All of an image that has so many levels and layers.
    pub(in crate::gpu) const fn all(levels: u32, layers: u32) -> Self {
        Self { first_level: 0, levels, first_layer: 0, layers }
    }

    pub(in crate::gpu) fn level_range(self) -> Range<u32> {
        self.first_level..self.first_level + self.levels
    }

    pub(in crate::gpu) fn layer_range(self) -> Range<u32> {
        self.first_layer..self.first_layer + self.layers
    }

    pub(in crate::gpu) fn contains(self, other: Self) -> bool {
        let contains = |outer: Range<u32>, inner: Range<u32>| outer.start <= inner.start && inner.end <= outer.end;
        contains(self.level_range(), other.level_range()) && contains(self.layer_range(), other.layer_range())
    }

    pub(in crate::gpu) fn overlaps(self, other: Self) -> bool {
        let overlap = |a: Range<u32>, b: Range<u32>| a.start < b.end && b.start < a.end;
        overlap(self.level_range(), other.level_range()) && overlap(self.layer_range(), other.layer_range())
    }
}

impl fmt::Display for Subresources {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.levels {
            1 => write!(f, "level {}", self.first_level)?,
            _ => write!(f, "levels {:?}", self.level_range())?,
        }
        match self.layers {
            1 => write!(f, ", layer {}", self.first_layer),
            _ => write!(f, ", layers {:?}", self.layer_range()),
        }
    }
}
