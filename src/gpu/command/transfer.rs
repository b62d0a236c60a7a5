//! Clears, uploads and copies. Each is a pass of its own, named after what it writes.

use ash::vk::{self, PipelineStageFlags2 as Stages};
use bytemuck::Pod;
use smallvec::SmallVec;

use super::copy::{
    CopyBox, DESTINATION_LAYOUT, SOURCE_LAYOUT, check_not_slice, check_rect, cmd_clear_image, cmd_copy_buffer,
    cmd_copy_buffer_to_image, transfer_read, transfer_write,
};
use super::frame::Frame;
use super::overlap::{Area, any_overlap};
use super::usage::ResolvedUse;
use crate::error::{Result, ensure, misuse};
use crate::geometry::Rect;
use crate::gpu::format::Clear;
use crate::gpu::host_memory::try_small_vec;
use crate::gpu::resource::buffer::{Buffer, BufferSlice, SliceOrigin};
use crate::gpu::resource::image::Image;
use crate::gpu::resource::image_desc::ImageKind;

/// A copy with more regions than this costs an allocation.
const USUAL_REGIONS: usize = 16;

/// New pixels for a part of an image.
#[derive(Clone, Copy, Debug)]
pub struct ImageWrite<'a> {
    /// The pixels to replace.
    pub rect: Rect,
    /// The array layer, or the depth slice of a 3D image.
    pub layer: u32,
    /// The mip level.
    pub level: u32,
    /// Tightly packed rows of pixels in the image's format, or of blocks if that is compressed.
    pub data: &'a [u8],
}

impl<'a> ImageWrite<'a> {
    /// Pixels for the first layer and level.
    pub fn new<T: Pod>(rect: Rect, data: &'a [T]) -> Self {
        Self { rect, layer: 0, level: 0, data: bytemuck::cast_slice(data) }
    }
}

/// The part of an image to copy, in its first mip level and all its layers.
#[derive(Clone, Copy, Debug)]
pub struct ImageCopy {
    /// The pixels to copy.
    pub from: Rect,
    /// Where the top left one lands.
    pub to: [i32; 2],
}

/// One rectangle of [`Frame::copy_image_regions`], in the first mip level of both images.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageRegion {
    /// The pixels to copy.
    pub from: Rect,
    /// The array layer that they are in.
    pub from_layer: u32,
    /// Where the top left one lands.
    pub to: [i32; 2],
    /// The array layer that they land in.
    pub to_layer: u32,
}

impl ImageRegion {
    fn destination(&self) -> Area {
        let [x, y] = self.to;
        Area { level: 0, layer: self.to_layer, rect: Rect { x, y, ..self.from } }
    }
}

impl Frame<'_> {
    /// Fills all of `image` with `value`.
    pub fn clear(&mut self, image: &Image, value: impl Into<Clear>) -> Result<()> {
        let value = value.into();
        if let Some(problem) = value.mismatch(image.format()) {
            return Err(misuse!(ClearType, "clearing '{}': {problem}", image.label()));
        }
        check_not_slice("clear", image)?;
        // SAFETY: the barrier has put the image in the layout, and the value is checked above.
        self.record_transfer("clear", &[transfer_write(Stages::CLEAR, image, true)], |encoder| unsafe {
            cmd_clear_image(encoder, image, value);
        })
    }

    /// Replaces the bytes of `buffer` from `offset` on with `data`.
    pub fn write_buffer<T: Pod>(&mut self, buffer: &Buffer, offset: u64, data: &[T]) -> Result<()> {
        self.write_buffer_ranges(buffer, [(offset, data)])
    }

    /// Several [`write_buffer`](Self::write_buffer)s as one pass. The offsets must rise, and the ranges not overlap.
    pub fn write_buffer_ranges<'d, T: Pod>(
        &mut self,
        buffer: &Buffer,
        ranges: impl IntoIterator<Item = (u64, &'d [T]), IntoIter: Clone>,
    ) -> Result<()> {
        let ranges = ranges.into_iter().filter(|(_, data)| !data.is_empty());
        let mut regions: SmallVec<[_; USUAL_REGIONS]> = try_small_vec(ranges.clone().count(), "the regions of a copy")?;
        let mut total = 0;
        let mut previous_end = 0;
        for (offset, data) in ranges.clone() {
            let size = size_of_val(data) as u64;
            self.locate(&"write_buffer", BufferSlice { origin: SliceOrigin::Buffer(buffer), offset, size })?;
            ensure!(
                offset >= previous_end,
                Order,
                "writing {buffer:?}: the range at {offset} starts before the last one ends"
            );
            regions.push(vk::BufferCopy { src_offset: total, dst_offset: offset, size });
            total += size;
            previous_end = offset + size;
        }
        if total == 0 {
            return Ok(());
        }

        let (source, start) = self.upload_pieces(total, ranges.map(|(_, data)| bytemuck::cast_slice(data)))?;
        regions.iter_mut().for_each(|region| region.src_offset += start);
        let uses = [transfer_write(Stages::COPY, buffer, total == buffer.size())];
        // SAFETY: the regions are inside both buffers and do not overlap, and the source is this frame's upload.
        self.record_transfer("upload", &uses, |encoder| unsafe { cmd_copy_buffer(encoder, source, buffer, &regions) })
    }

    /// Copies the bytes of `from` into another buffer at `offset`.
    pub fn copy_buffer<'s>(&mut self, from: impl Into<BufferSlice<'s>>, to: &Buffer, offset: u64) -> Result<()> {
        let from = from.into();
        let source = self.locate(&"copy_buffer", from)?;
        self.locate(&"copy_buffer", BufferSlice { origin: SliceOrigin::Buffer(to), offset, size: from.size })?;
        ensure!(from.size > 0, Empty, "copying to {to:?}: the slice has no bytes");

        let write = transfer_write(Stages::COPY, to, from.size == to.size());
        let uses: &[ResolvedUse<'_>] = match from.origin {
            SliceOrigin::Buffer(buffer) => &[write, transfer_read(Stages::COPY, buffer)],
            SliceOrigin::Arena { .. } => &[write],
        };
        let regions = [vk::BufferCopy { src_offset: from.offset, dst_offset: offset, size: from.size }];
        // SAFETY: the region is inside both buffers, and `record_transfer` refuses one buffer in both roles.
        self.record_transfer("copy to", uses, |encoder| unsafe { cmd_copy_buffer(encoder, source, to, &regions) })
    }

    /// Replaces parts of a colour image, as one pass. They must not overlap.
    pub fn write_image(&mut self, image: &Image, writes: &[ImageWrite<'_>]) -> Result<()> {
        let desc = image.desc();
        ensure!(!desc.format.is_depth(), FormatMismatch, "{image:?} is depth, which cannot be uploaded; draw it");
        let mut regions: SmallVec<[_; USUAL_REGIONS]> = try_small_vec(writes.len(), "the regions of a copy")?;
        let mut total = 0;
        for &ImageWrite { rect, layer, level, data } in writes {
            check_rect("write", image, rect, level)?;
            ensure!(layer < desc.level_layers(level), OutOfBounds, "{image:?} has no layer {layer}");
            let given = data.len() as u64;
            let needed = desc.format.bytes_for(rect.extent());
            ensure!(given == needed, SizeMismatch, "{rect} of {image:?} takes {needed} bytes, but {given} were given");
            regions.push(CopyBox::new(image, level, layer..layer + 1, rect).with_buffer(total));
            total += given;
        }
        let areas = writes.iter().map(|&ImageWrite { level, layer, rect, .. }| Area { level, layer, rect });
        ensure!(!any_overlap(areas)?, Order, "two writes to {image:?} overlap; put them in separate calls");
        if total == 0 {
            return Ok(());
        }

        let (source, start) = self.upload_pieces(total, writes.iter().map(|write| write.data))?;
        regions.iter_mut().for_each(|region| region.buffer_offset += start);
        let uses = [transfer_write(Stages::COPY, image, total == desc.bytes())];
        // SAFETY: the barrier has put the image in the layout. The regions are checked above, and each starts a whole
        // number of blocks after the upload does, whose alignment suits every format.
        self.record_transfer("upload", &uses, |encoder| unsafe {
            cmd_copy_buffer_to_image(encoder, source, image, &regions);
        })
    }

    /// Uploads `pieces`, which have `total` bytes, end to end. Returns the buffer, and the offset of the first.
    fn upload_pieces<'d>(&mut self, total: u64, pieces: impl Iterator<Item = &'d [u8]>) -> Result<(vk::Buffer, u64)> {
        let upload = self.upload_with::<u8>(total as usize, |room| {
            let mut start = 0;
            for piece in pieces {
                room[start..][..piece.len()].copy_from_slice(piece);
                start += piece.len();
            }
            room.len()
        })?;
        Ok((self.locate(&"an upload", upload)?, upload.offset))
    }

    /// Copies the first mip level of an image, or the `part` given, into another of the same format. They may be views
    /// of one image, if they do not overlap.
    pub fn copy_image(&mut self, from: &Image, to: &Image, part: Option<ImageCopy>) -> Result<()> {
        check_alike(from, to)?;
        let fits = part.is_some() || from.extent() == to.extent();
        ensure!(fits, SizeMismatch, "cannot copy all of {from:?} to {to:?}; name a part, or draw it to scale it");
        let part = part.unwrap_or(ImageCopy { from: from.extent().rect(), to: [0, 0] });
        let region = ImageRegion { from: part.from, from_layer: 0, to: part.to, to_layer: 0 };
        self.copy_layers(from, to, &[region], from.desc().layers)
    }

    /// Copies many rectangles of one image into another of the same format, as one pass. They may overlap in `from`,
    /// but not in `to`. With no regions, nothing is recorded.
    pub fn copy_image_regions(&mut self, from: &Image, to: &Image, regions: &[ImageRegion]) -> Result<()> {
        check_alike(from, to)?;
        if regions.is_empty() {
            return Ok(());
        }
        self.copy_layers(from, to, regions, 1)
    }

    /// Each region spans `layer_count` layers from its own. Several regions must span one layer each.
    fn copy_layers(&mut self, from: &Image, to: &Image, regions: &[ImageRegion], layer_count: u32) -> Result<()> {
        let from = &from.first_level();
        let to = &to.first_level();
        let mut copies: SmallVec<[_; USUAL_REGIONS]> = try_small_vec(regions.len(), "the regions of a copy")?;
        let mut bytes = 0;
        for region in regions {
            let source = region.from;
            let destination = region.destination().rect;
            check_rect("copy", from, source, 0)?;
            check_rect("copy to", to, destination, 0)?;
            check_layers("copy", from, region.from_layer, layer_count)?;
            check_layers("copy to", to, region.to_layer, layer_count)?;
            let read = CopyBox::new(from, 0, region.from_layer..region.from_layer + layer_count, source);
            let written = CopyBox::new(to, 0, region.to_layer..region.to_layer + layer_count, destination);
            copies.push(vk::ImageCopy {
                src_subresource: read.subresource,
                src_offset: read.offset,
                dst_subresource: written.subresource,
                dst_offset: written.offset,
                // Between layers and depth slices, it is the depth that counts both.
                extent: read.extent.depth(read.extent.depth.max(written.extent.depth)),
            });
            bytes += from.format().bytes_for(source.extent()) * u64::from(layer_count);
        }
        let overlap = any_overlap(regions.iter().map(ImageRegion::destination))?;
        ensure!(!overlap, Order, "two regions overlap in {to:?}; put them in separate calls");

        let uses = [transfer_write(Stages::COPY, to, bytes == to.desc().bytes()), transfer_read(Stages::COPY, from)];
        self.record_transfer("copy to", &uses, |encoder| {
            encoder.count_regions(copies.len());
            let device = encoder.device().raw();
            let commands = encoder.commands();
            // SAFETY: the regions are inside both images, which do not overlap, are alike in format, and have
            // these layouts.
            unsafe {
                device.cmd_copy_image(commands, from.raw(), SOURCE_LAYOUT, to.raw(), DESTINATION_LAYOUT, &copies)
            };
        })
    }
}

fn check_alike(from: &Image, to: &Image) -> Result<()> {
    ensure!(from.format() == to.format(), FormatMismatch, "cannot copy {from:?} to {to:?}; draw it to convert it");
    let is_row = |image: &Image| image.kind() == ImageKind::D1;
    ensure!(is_row(from) == is_row(to), SizeMismatch, "cannot copy {from:?} to {to:?}, as only one is 1D; blit it");
    Ok(())
}

fn check_layers(verb: &str, image: &Image, first: u32, count: u32) -> Result<()> {
    let layers = image.desc().layers;
    let inside = u64::from(first) + u64::from(count) <= u64::from(layers);
    ensure!(inside, OutOfBounds, "cannot {verb} {count} layer(s) from layer {first} of {image:?}, which has {layers}");
    Ok(())
}
