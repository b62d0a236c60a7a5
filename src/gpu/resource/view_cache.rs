//! The `VkImageView`s of an image. Each is made when it is first needed, and lives as long as the image.

use ash::vk;

use crate::error::Result;

/// All that tells one view of an image from another.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct ViewKey {
    view_type: vk::ImageViewType,
    format: vk::Format,
    aspects: vk::ImageAspectFlags,
    range: [u32; 4],
}

impl ViewKey {
    pub fn new(view_type: vk::ImageViewType, format: vk::Format, range: vk::ImageSubresourceRange) -> Self {
        Self {
            view_type,
            format,
            aspects: range.aspect_mask,
            range: [range.base_mip_level, range.level_count, range.base_array_layer, range.layer_count],
        }
    }
}

/// Sorted by key: most images have one or two views, and an array of shadow maps has hundreds.
#[derive(Default)]
pub(super) struct ViewCache(Vec<(ViewKey, vk::ImageView)>);

impl ViewCache {
    pub fn get_or_create(
        &mut self,
        key: ViewKey,
        create: impl FnOnce() -> Result<vk::ImageView>,
    ) -> Result<vk::ImageView> {
        match self.0.binary_search_by(|(known, _)| known.cmp(&key)) {
            Ok(index) => Ok(self.0[index].1),
            Err(index) => {
                let view = create()?;
                self.0.insert(index, (key, view));
                Ok(view)
            }
        }
    }

    /// # Safety
    /// `device` must be the one that made the views, and no pending submission may use them.
    pub unsafe fn destroy(&mut self, device: &ash::Device) {
        for (_, view) in self.0.drain(..) {
            // SAFETY: by the caller's promise.
            unsafe { device.destroy_image_view(view, None) };
        }
    }
}
