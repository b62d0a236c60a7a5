//! Gives a resource its first contents just before they are first read, so that nothing ever shows stale memory.

use ash::vk::{self, PipelineStageFlags2 as Stages};
use smallvec::SmallVec;

use super::copy::{CopyBox, TransferName, cmd_clear_image, cmd_copy_buffer, cmd_copy_buffer_to_image, transfer_write};
use super::encoder::Encoder;
use crate::error::Result;
use crate::gpu::format::Format;
use crate::gpu::profile::log::PassKind;
use crate::gpu::resource::any::Resource;
use crate::gpu::resource::buffer::Buffer;
use crate::gpu::resource::image::Image;
use crate::gpu::sync::state::Contents;

/// The mip levels of an image 32,768 pixels wide.
const USUAL_LEVELS: usize = 16;

/// Records the clears or the upload that the subresources of `resource` are waiting for, if any are.
pub(super) fn initialize(encoder: &mut Encoder, resource: Resource<'_>) -> Result<()> {
    upload_staged(encoder, resource)?;
    while let Some(blank) = encoder.states(resource).first_blank(resource.subresources()) {
        match resource {
            Resource::Image(image) => clear_blank_image(encoder, &image.covering(blank))?,
            Resource::Buffer(buffer) => clear_blank_buffer(encoder, buffer)?,
        }
    }
    Ok(())
}

/// Records the upload that an image is waiting for, if a part of it will outlast the replacing of `resource`.
pub(super) fn upload_before_replacing(encoder: &mut Encoder, resource: Resource<'_>) -> Result<()> {
    if resource.is_whole() { Ok(()) } else { upload_staged(encoder, resource) }
}

fn clear_blank_image(encoder: &mut Encoder, image: &Image) -> Result<()> {
    if image.format().is_compressed() {
        return fill_with_black_blocks(encoder, image);
    }
    // SAFETY: the barrier has put the image in the layout, and its clear value was checked when it was made.
    replace_contents(encoder, "clear", Stages::CLEAR, image.into(), |encoder| unsafe {
        cmd_clear_image(encoder, image, image.clear_value());
    })?;
    encoder.set_contents(image.into(), Contents::Cleared);
    Ok(())
}

/// Vulkan cannot clear a compressed image. Every layer of every level is copied from one picture's worth of blocks.
fn fill_with_black_blocks(encoder: &mut Encoder, image: &Image) -> Result<()> {
    let desc = image.desc();
    let block = black_block(desc.format);
    let upload = encoder.upload::<u8>(desc.format.bytes_for(desc.extent) as usize, |room| {
        room.chunks_exact_mut(block.len()).for_each(|place| place.copy_from_slice(block));
        room.len()
    })?;
    let source = encoder.locate(&"a clear", upload)?;
    replace_contents(encoder, "clear", Stages::COPY, image.into(), |encoder| {
        for level in 0..desc.levels {
            for layer in 0..desc.level_layers(level) {
                let picture = CopyBox::new(image, level, layer..layer + 1, desc.level_extent(level).rect());
                // SAFETY: the barrier has put the image in the layout, and no picture is larger than the upload.
                unsafe { cmd_copy_buffer_to_image(encoder, source, image, &[picture.with_buffer(upload.offset)]) };
            }
        }
    })
}

/// A block of a compressed format that is black, or as near to it as a block of zeros is.
fn black_block(format: Format) -> &'static [u8] {
    /// Zeros are an error in ASTC, which shows as magenta. This is a "void extent" block of one colour.
    const ASTC: [u8; 16] = [0xfc, 0xfd, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0, 0, 0, 0, 0, 0, 0, 0];
    if format.is_astc() { &ASTC } else { &[0; 16][..format.bytes() as usize] }
}

fn clear_blank_buffer(encoder: &mut Encoder, buffer: &Buffer) -> Result<()> {
    // The specification counts a fill as a clear, but older drivers and layers count it as a copy.
    let stages = Stages::ALL_TRANSFER;
    // SAFETY: the buffer is a whole number of words.
    replace_contents(encoder, "clear", stages, buffer.into(), |encoder| unsafe {
        encoder.device().raw().cmd_fill_buffer(encoder.commands(), buffer.raw(), 0, vk::WHOLE_SIZE, 0);
    })
}

/// Records the upload of all the data that the image or buffer behind `resource` was made with, if it awaits that.
fn upload_staged(encoder: &mut Encoder, resource: Resource<'_>) -> Result<()> {
    if !encoder.states(resource).awaits_upload() {
        return Ok(());
    }
    let Some(staging) = resource.header().staging() else { return Ok(()) };
    let source = staging.handle();
    let size = staging.size();
    encoder.count_upload(size);
    encoder.hold(staging);
    match resource {
        // SAFETY: both buffers have this size, and the encoder holds them.
        Resource::Buffer(buffer) => replace_contents(encoder, "upload", Stages::COPY, resource, |encoder| unsafe {
            cmd_copy_buffer(encoder, source, buffer, &[vk::BufferCopy::default().size(size)]);
        }),
        Resource::Image(view) => {
            let image = &view.whole();
            // SAFETY: the barrier has put the image in the layout, the staging buffer has exactly its levels, and the
            // encoder holds both.
            replace_contents(encoder, "upload", Stages::COPY, image.into(), |encoder| unsafe {
                cmd_copy_buffer_to_image(encoder, source, image, &level_regions(image));
            })
        }
    }
}

/// One region for each mip level, with all its layers, from bytes that are packed end to end.
fn level_regions(image: &Image) -> SmallVec<[vk::BufferImageCopy; USUAL_LEVELS]> {
    let desc = image.desc();
    let mut regions = SmallVec::new();
    let mut offset = 0;
    for level in 0..desc.levels {
        regions.push(CopyBox::level(image, level).with_buffer(offset));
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
