//! The transfer commands in Vulkan's terms, which first uses, uploads, copies and readbacks share.

use std::borrow::Cow;
use std::ops::Range;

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
use crate::gpu::resource::image_desc::ImageKind;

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

/// A rectangle in some layers of one mip level, as Vulkan's copies name it. It hides two things: that a view counts
/// from its own first level and layer, and that the layers of a 3D image are a range of z.
#[derive(Clone, Copy)]
pub(super) struct CopyBox {
    pub subresource: vk::ImageSubresourceLayers,
    pub offset: vk::Offset3D,
    pub extent: vk::Extent3D,
}

impl CopyBox {
    /// Every aspect of a part of `image`, which must have it.
    pub fn new(image: &Image, level: u32, layers: Range<u32>, rect: Rect) -> Self {
        let shown = image.shown();
        let first = shown.first_layer + layers.start;
        let count = layers.end - layers.start;
        let subresource = vk::ImageSubresourceLayers::default()
            .aspect_mask(image.format().aspects())
            .mip_level(shown.first_level + level);
        let offset = vk::Offset3D { x: rect.x, y: rect.y, z: 0 };
        let extent = vk::Extent3D { width: rect.width, height: rect.height, depth: 1 };
        if image.kind() == ImageKind::D3 {
            Self {
                subresource: subresource.layer_count(1),
                offset: offset.z(first as i32),
                extent: extent.depth(count),
            }
        } else {
            Self { subresource: subresource.base_array_layer(first).layer_count(count), offset, extent }
        }
    }

    /// All of one level of `image`.
    pub fn level(image: &Image, level: u32) -> Self {
        let desc = image.desc();
        Self::new(image, level, 0..desc.level_layers(level), desc.level_extent(level).rect())
    }

    /// A copy between the box and tightly packed bytes at `offset`.
    pub fn with_buffer(self, offset: u64) -> vk::BufferImageCopy {
        vk::BufferImageCopy::default()
            .buffer_offset(offset)
            .image_subresource(self.subresource)
            .image_offset(self.offset)
            .image_extent(self.extent)
    }

    /// Two opposite corners, as a blit takes them.
    pub fn corners(self) -> [vk::Offset3D; 2] {
        let vk::Offset3D { x, y, z } = self.offset;
        let vk::Extent3D { width, height, depth } = self.extent;
        [self.offset, vk::Offset3D { x: x + width as i32, y: y + height as i32, z: z + depth as i32 }]
    }
}

/// Checks that `image` is whole subresources, which are the least that a clear can have.
pub(super) fn check_not_slice(verb: &str, image: &Image) -> Result<()> {
    ensure!(
        !image.is_slice(),
        Value,
        "cannot {verb} {image:?}, which is only some depth slices; {verb} the whole level, or draw to each slice"
    );
    Ok(())
}

/// Checks that `rect` can be copied to or from this level of `image`.
pub(super) fn check_rect(verb: &str, image: &Image, rect: Rect, level: u32) -> Result<()> {
    let desc = image.desc();
    ensure!(desc.samples == 1, SampleMismatch, "cannot {verb} {image:?}, which is multisampled; use a Framebuffer");
    ensure!(!rect.is_empty(), Empty, "cannot {verb} {rect} of {image:?}: it has no pixels");
    let inside = level < desc.levels && desc.level_extent(level).rect().contains(rect);
    ensure!(inside, OutOfBounds, "cannot {verb} {rect} of {image:?}: it reaches outside level {level}");

    let block = desc.format.block();
    let edge = desc.level_extent(level);
    let is_aligned = |start: i32, length: u32, block: u32, edge: u32| {
        let end = start as u32 + length;
        (start as u32).is_multiple_of(block) && (end.is_multiple_of(block) || end == edge)
    };
    ensure!(
        is_aligned(rect.x, rect.width, block.width, edge.width)
            && is_aligned(rect.y, rect.height, block.height, edge.height),
        Value,
        "cannot {verb} {rect} of {image:?}: it cuts through blocks of {block}; align it to them, or to the edge"
    );
    Ok(())
}

/// Records a clear of all the subresources of `image`.
///
/// # Safety
/// The image must be in [`DESTINATION_LAYOUT`], and `value` must fit its format.
pub(super) unsafe fn cmd_clear_image(encoder: &Encoder, image: &Image, value: Clear) {
    let device = encoder.device().raw();
    let commands = encoder.commands();
    let value = value.raw(image.is_linear_light());
    let ranges = [image.raw_range(image.subresources())];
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
/// The image must be in [`DESTINATION_LAYOUT`]. The regions must be inside both, at offsets of whole blocks, and must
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
