//! The views of an image. Each is made when it is first needed, and lives as long as the image.

use ash::vk;

use crate::error::Result;

/// The views that passes and shaders can need. The backend picks one from the shader's own declaration.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::gpu) enum ViewKind {
    /// The first layer, with every aspect.
    Attachment,
    /// The first layer's colour or depth, for a `sampler2D` or an `image2D`.
    Plain,
    /// The colour or depth of every layer, for a `sampler2DArray` or an `image2DArray`.
    Array,
    /// The first layer's stencil, for a `usampler2D`.
    Stencil,
}

impl ViewKind {
    const COUNT: usize = 4;

    /// The type of the view, and what it shows of an image whose subresources are `whole`.
    pub(super) fn shape(self, whole: vk::ImageSubresourceRange) -> (vk::ImageViewType, vk::ImageSubresourceRange) {
        let first_layer = whole.layer_count(1);
        // A view in a descriptor has exactly one aspect.
        let color_or_depth = whole.aspect_mask & !vk::ImageAspectFlags::STENCIL;
        match self {
            Self::Attachment => (vk::ImageViewType::TYPE_2D, first_layer),
            Self::Plain => (vk::ImageViewType::TYPE_2D, first_layer.aspect_mask(color_or_depth)),
            Self::Array => (vk::ImageViewType::TYPE_2D_ARRAY, whole.aspect_mask(color_or_depth)),
            Self::Stencil => (vk::ImageViewType::TYPE_2D, first_layer.aspect_mask(vk::ImageAspectFlags::STENCIL)),
        }
    }
}

/// One image's views. Those that have not been made are null.
#[derive(Default)]
pub(super) struct ViewCache([vk::ImageView; ViewKind::COUNT]);

impl ViewCache {
    pub fn get_or_create(
        &mut self,
        kind: ViewKind,
        create: impl FnOnce() -> Result<vk::ImageView>,
    ) -> Result<vk::ImageView> {
        let view = &mut self.0[kind as usize];
        if *view == vk::ImageView::null() {
            *view = create()?;
        }
        Ok(*view)
    }

    /// # Safety
    /// `device` must be the one that made the views, and no pending submission may use them.
    pub unsafe fn destroy(&mut self, device: &ash::Device) {
        for view in std::mem::take(&mut self.0) {
            // SAFETY: by the caller's promise. Null handles are ignored.
            unsafe { device.destroy_image_view(view, None) };
        }
    }
}
