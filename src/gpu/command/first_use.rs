//! Gives a resource its first contents just before they are first read, so that nothing ever shows stale memory.

use std::sync::Arc;

use ash::vk::{self, PipelineStageFlags2 as Stages};
use smallvec::SmallVec;

use super::copy::{
    TransferName, buffer_image_copy, cmd_clear_image, cmd_copy_buffer, cmd_copy_buffer_to_image, first_subresource,
    transfer_write,
};
use super::encoder::Encoder;
use crate::error::Result;
use crate::gpu::profile::log::PassKind;
use crate::gpu::resource::any::Resource;
use crate::gpu::resource::buffer::Buffer;
use crate::gpu::resource::image::Image;
use crate::gpu::resource::image_desc::ImageDesc;
use crate::gpu::resource::raw_buffer::RawBuffer;
use crate::gpu::sync::state::Contents;

/// The mip levels of an image 32,768 pixels wide.
const USUAL_LEVELS: usize = 16;

/// Records the clear or the upload that `resource` is waiting for, if it is waiting for one.
pub(super) fn initialize(encoder: &mut Encoder, resource: Resource<'_>) -> Result<()> {
    let staging = match encoder.state(resource).contents {
        Contents::Cleared | Contents::Resolved | Contents::Written => return Ok(()),
        Contents::AwaitingUpload => resource.header().staging(),
        Contents::Blank => None,
    };
    match (staging, resource) {
        (Some(staging), _) => upload_staged(encoder, staging, resource),
        (None, Resource::Image(image)) => clear_blank_image(encoder, image),
        (None, Resource::Buffer(buffer)) => clear_blank_buffer(encoder, buffer),
    }
}

fn clear_blank_image(encoder: &mut Encoder, image: &Image) -> Result<()> {
    // SAFETY: the barrier has put the image in the layout, and its clear value was checked when it was made.
    replace_contents(encoder, "clear", Stages::CLEAR, image.into(), |encoder| unsafe {
        cmd_clear_image(encoder, image, image.clear_value());
    })?;
    encoder.state(image.into()).contents = Contents::Cleared;
    Ok(())
}

fn clear_blank_buffer(encoder: &mut Encoder, buffer: &Buffer) -> Result<()> {
    // The specification counts a fill as a clear, but older drivers and layers count it as a copy.
    let stages = Stages::ALL_TRANSFER;
    // SAFETY: the buffer is a whole number of words.
    replace_contents(encoder, "clear", stages, buffer.into(), |encoder| unsafe {
        encoder.device().raw().cmd_fill_buffer(encoder.commands(), buffer.raw(), 0, vk::WHOLE_SIZE, 0);
    })
}

fn upload_staged(encoder: &mut Encoder, staging: Arc<RawBuffer>, resource: Resource<'_>) -> Result<()> {
    let source = staging.handle();
    let size = staging.size();
    encoder.count_upload(size);
    encoder.hold(staging);
    replace_contents(encoder, "upload", Stages::COPY, resource, |encoder| match resource {
        // SAFETY: both buffers have this size, and the encoder holds them.
        Resource::Buffer(buffer) => unsafe {
            cmd_copy_buffer(encoder, source, buffer, &[vk::BufferCopy::default().size(size)])
        },
        // SAFETY: the barrier has put the image in the layout, the staging buffer has exactly its levels, and the
        // encoder holds both.
        Resource::Image(image) => unsafe {
            cmd_copy_buffer_to_image(encoder, source, image, &level_regions(&image.desc()))
        },
    })
}

/// One region for each mip level, with all its layers, from bytes that are packed end to end.
fn level_regions(desc: &ImageDesc<'_>) -> SmallVec<[vk::BufferImageCopy; USUAL_LEVELS]> {
    let mut regions = SmallVec::new();
    let mut offset = 0;
    for level in 0..desc.levels {
        let subresource = first_subresource(vk::ImageAspectFlags::COLOR).mip_level(level).layer_count(desc.layers);
        regions.push(buffer_image_copy(offset, subresource, desc.level_extent(level).rect()));
        offset += desc.level_bytes(level);
    }
    regions
}

fn replace_contents(
    encoder: &mut Encoder,
    verb: &str,
    stages: Stages,
    resource: Resource<'_>,
    record: impl FnOnce(&mut Encoder),
) -> Result<()> {
    let name = TransferName::new(verb, resource);
    encoder.pass(&name.text(), PassKind::Transfer, &[transfer_write(stages, resource, true)], |encoder| {
        record(encoder);
        Ok(())
    })
}
