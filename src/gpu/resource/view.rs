//! Views: handles on some of an image's mip levels and array layers.
//!
//! A view is an [`Image`] like any other, so whatever takes an image takes a view. Making one costs a reference count.
//! The `VkImageView` comes later, when a pass or a shader shows which type it needs.

use std::ops::{Bound, Range, RangeBounds};

use super::image::Image;
use super::image_desc::ImageKind;
use crate::error::{Result, ensure};
use crate::gpu::sync::subresources::Subresources;

impl Image {
    /// A view of one mip level, in all layers.
    pub fn level(&self, level: u32) -> Result<Self> {
        self.view(level..=level, ..)
    }

    /// A view of one array layer, one face of a cube map, or one depth slice of a 3D image.
    pub fn layer(&self, layer: u32) -> Result<Self> {
        self.view(.., layer..=layer)
    }

    /// A view of some mip levels and array layers, which are counted from this view's own first ones.
    ///
    /// It shares the image's memory, and acts as an image of that size: its [`extent`](Self::extent) is that of its
    /// first level. Barriers are derived for each level and layer, so a pass can read one view and write another.
    ///
    /// ```
    /// # use ashglow::{Extent, gpu::*};
    /// # let device = Device::new(&DeviceDesc::default())?;
    /// let desc = ImageDesc { levels: 4, layers: 3, ..ImageDesc::new("maps", Extent::new(64, 64), Format::Rgba8) };
    /// let small = Image::new(&device, &desc)?.view(2.., 1..)?;
    /// assert_eq!((small.extent(), small.desc().levels, small.desc().layers), (Extent::new(16, 16), 2, 2));
    /// # Ok::<(), ashglow::Error>(())
    /// ```
    #[doc(alias("ImageView", "subresource", "create_view"))]
    pub fn view(&self, levels: impl RangeBounds<u32>, layers: impl RangeBounds<u32>) -> Result<Self> {
        let desc = self.desc();
        let levels = self.checked_range("level", levels, desc.levels)?;
        let layers_there = desc.level_layers(levels.start);
        let layers = self.checked_range("layer", layers, layers_there)?;
        let part = Subresources {
            first_level: levels.start,
            levels: levels.end - levels.start,
            first_layer: layers.start,
            layers: layers.end - layers.start,
        };
        ensure!(
            desc.kind != ImageKind::D3 || part.levels == 1 || part.layers == layers_there,
            Value,
            "each mip level of {self:?} has its own depth slices; choose one with level(..) first"
        );
        Ok(self.part(part))
    }

    /// A view of the first mip level.
    pub(in crate::gpu) fn first_level(&self) -> Self {
        self.part(Subresources::all(1, self.shown().layers))
    }

    /// A view of the first layer of the first mip level.
    pub(in crate::gpu) fn first_picture(&self) -> Self {
        self.part(Subresources::ONE)
    }

    /// `part` is counted from this view's first level and layer, and must lie inside it.
    fn part(&self, part: Subresources) -> Self {
        let shown = self.shown();
        self.showing(Subresources {
            first_level: shown.first_level + part.first_level,
            first_layer: shown.first_layer + part.first_layer,
            ..part
        })
    }

    fn checked_range(&self, noun: &str, range: impl RangeBounds<u32>, count: u32) -> Result<Range<u32>> {
        let start = match range.start_bound() {
            Bound::Included(&first) => u64::from(first),
            Bound::Excluded(&before) => u64::from(before) + 1,
            Bound::Unbounded => 0,
        };
        let end = match range.end_bound() {
            Bound::Included(&last) => u64::from(last) + 1,
            Bound::Excluded(&end) => end.into(),
            Bound::Unbounded => count.into(),
        };
        let last = start.max(end.saturating_sub(1));
        ensure!(last < count.into(), OutOfBounds, "{self:?} has {count} {noun}(s), and so no {noun} {last}");
        ensure!(start < end, Empty, "a view of {noun}s {start}..{end} of {self:?} would be empty");
        Ok(start as u32..end as u32)
    }
}
