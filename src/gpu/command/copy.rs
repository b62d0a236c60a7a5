//! The transfer commands in Vulkan's terms, which first uses, uploads, copies and readbacks share.

use std::borrow::Cow;

use ash::vk::{self, AccessFlags2 as AccessMask, ImageLayout, PipelineStageFlags2 as Stages};
use smallvec::SmallVec;

use super::encoder::Encoder;
use super::usage::ResolvedUse;
use crate::error::{Result, ensure};
use crate::geometry::Rect;
use crate::gpu::format::Clear;
use crate::gpu::resource::any::Resource;
use crate::gpu::resource::buffer::Buffer;
use crate::gpu::resource::image::Image;

/// The layout of an image that a transfer reads.
pub(super) const SOURCE_LAYOUT: ImageLayout = ImageLayout::TRANSFER_SRC_OPTIMAL;
/// The layout of an image that a transfer writes.
pub(super) const DESTINATION_LAYOUT: ImageLayout = ImageLayout::TRANSFER_DST_OPTIMAL;

pub(super) fn transfer_read<'a>(stages: Stages, resource: impl Into<Resource<'a>>) -> ResolvedUse<'a> {
    let resource = resource.into();
    ResolvedUse { resource, access: resource.access(stages, AccessMask::TRANSFER_READ, SOURCE_LAYOUT), discard: false }
}

/// `whole` says that all of the contents are replaced.
pub(super) fn transfer_write<'a>(stages: Stages, resource: impl Into<Resource<'a>>, whole: bool) -> ResolvedUse<'a> {
    let resource = resource.into();
    let access = resource.access(stages, AccessMask::TRANSFER_WRITE, DESTINATION_LAYOUT);
    ResolvedUse { resource, access, discard: whole }
}

/// The name of a transfer pass: a verb, and a resource's label. One of usual length allocates nothing.
pub(super) struct TransferName(SmallVec<[u8; 64]>);

impl TransferName {
    pub fn new(verb: &str, resource: Resource<'_>) -> Self {
        let mut name = SmallVec::new();
        for part in [verb, " ", &resource.header().label] {
            name.extend_from_slice(part.as_bytes());
        }
        Self(name)
    }

    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.0)
    }
}

/// The first layer of the first mip level.
pub(super) fn first_subresource(aspect_mask: vk::ImageAspectFlags) -> vk::ImageSubresourceLayers {
    vk::ImageSubresourceLayers { aspect_mask, mip_level: 0, base_array_layer: 0, layer_count: 1 }
}

pub(super) fn offset_3d(rect: Rect) -> vk::Offset3D {
    vk::Offset3D { x: rect.x, y: rect.y, z: 0 }
}

pub(super) fn extent_3d(rect: Rect) -> vk::Extent3D {
    vk::Extent3D { width: rect.width, height: rect.height, depth: 1 }
}

/// A copy between tightly packed bytes at `offset` and a rectangle of an image.
pub(super) fn buffer_image_copy(
    offset: u64,
    subresource: vk::ImageSubresourceLayers,
    rect: Rect,
) -> vk::BufferImageCopy {
    vk::BufferImageCopy::default()
        .buffer_offset(offset)
        .image_subresource(subresource)
        .image_offset(offset_3d(rect))
        .image_extent(extent_3d(rect))
}

/// Checks that `rect` can be copied to or from this level of `image`.
pub(super) fn check_rect(verb: &str, image: &Image, rect: Rect, level: u32) -> Result<()> {
    let desc = image.desc();
    ensure!(desc.samples == 1, SampleMismatch, "cannot {verb} {image:?}, which is multisampled; use a Framebuffer");
    ensure!(!rect.is_empty(), Empty, "cannot {verb} {rect} of {image:?}: it has no pixels");
    let inside = level < desc.levels && desc.level_extent(level).rect().contains(rect);
    ensure!(inside, OutOfBounds, "cannot {verb} {rect} of {image:?}: it reaches outside level {level}");
    Ok(())
}

/// Records a clear of all of `image`.
///
/// # Safety
/// The image must be in [`DESTINATION_LAYOUT`], and `value` must fit its format.
pub(super) unsafe fn cmd_clear_image(encoder: &Encoder, image: &Image, value: Clear) {
    let device = encoder.device().raw();
    let commands = encoder.commands();
    let value = value.raw(image.is_linear_light());
    let ranges = [image.all_subresources()];
    // SAFETY: by the caller's promise, which also says which member of the union was set.
    unsafe {
        if image.format().is_depth() {
            device.cmd_clear_depth_stencil_image(
                commands,
                image.raw(),
                DESTINATION_LAYOUT,
                &value.depth_stencil,
                &ranges,
            );
        } else {
            device.cmd_clear_color_image(commands, image.raw(), DESTINATION_LAYOUT, &value.color, &ranges);
        }
    }
}

/// Records a copy between two buffers.
///
/// # Safety
/// The regions must be inside both, and must not overlap in `to`. The frame must hold both, and they must be distinct.
pub(super) unsafe fn cmd_copy_buffer(encoder: &mut Encoder, from: vk::Buffer, to: &Buffer, regions: &[vk::BufferCopy]) {
    encoder.count_regions(regions.len());
    // SAFETY: by the caller's promise.
    unsafe { encoder.device().raw().cmd_copy_buffer(encoder.commands(), from, to.raw(), regions) };
}

/// Records a copy from a buffer to an image.
///
/// # Safety
/// The image must be in [`DESTINATION_LAYOUT`]. The regions must be inside both, at offsets of whole pixels, and must
/// not overlap in the image. The frame must hold both.
pub(super) unsafe fn cmd_copy_buffer_to_image(
    encoder: &mut Encoder,
    from: vk::Buffer,
    to: &Image,
    regions: &[vk::BufferImageCopy],
) {
    encoder.count_regions(regions.len());
    let device = encoder.device().raw();
    // SAFETY: by the caller's promise.
    unsafe { device.cmd_copy_buffer_to_image(encoder.commands(), from, to.raw(), DESTINATION_LAYOUT, regions) };
}
