//! Clears, uploads and copies. Each is a pass of its own, named after what it writes.

use ash::vk::{self, AccessFlags2 as Mask, ImageLayout as Layout, PipelineStageFlags2 as Stages};
use bytemuck::Pod;
use smallvec::SmallVec;

use super::frame::Frame;
use super::overlap::{Area, any_overlap};
use super::queue::Slot;
use super::usage::{Need, Needs, Resource};
use crate::error::{Result, ensure, misuse};
use crate::geometry::Rect;
use crate::gpu::format::Clear;
use crate::gpu::profile::log::PassKind;
use crate::gpu::resource::buffer::{Buffer, BufferSlice, Origin};
use crate::gpu::resource::image::{Image, level_extent};
use crate::gpu::sync::tracker::Contents;

/// New pixels for a part of an image.
#[derive(Clone, Copy, Debug)]
pub struct ImageWrite<'a> {
    /// The pixels to replace.
    pub rect: Rect,
    /// The array layer.
    pub layer: u32,
    /// The mip level.
    pub level: u32,
    /// Tightly packed rows in the image's format.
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

pub(in crate::gpu) fn copied_from(resource: Resource<'_>) -> Need<'_> {
    Need {
        resource,
        access: resource.access(Stages::COPY, Mask::TRANSFER_READ, Layout::TRANSFER_SRC_OPTIMAL),
        discard: false,
    }
}

/// `whole` says that all of the contents are replaced.
pub(in crate::gpu) fn written_by(stages: Stages, resource: Resource<'_>, whole: bool) -> Need<'_> {
    Need {
        resource,
        access: resource.access(stages, Mask::TRANSFER_WRITE, Layout::TRANSFER_DST_OPTIMAL),
        discard: whole,
    }
}

/// A copy between tightly packed bytes at `offset` and a rectangle of an image.
pub(in crate::gpu) fn region(offset: u64, aspect_mask: vk::ImageAspectFlags, rect: Rect) -> vk::BufferImageCopy {
    vk::BufferImageCopy {
        buffer_offset: offset,
        image_subresource: vk::ImageSubresourceLayers { aspect_mask, layer_count: 1, ..Default::default() },
        image_offset: vk::Offset3D { x: rect.x, y: rect.y, z: 0 },
        image_extent: vk::Extent3D { width: rect.width, height: rect.height, depth: 1 },
        ..Default::default()
    }
}

/// Checks that `rect` can be copied to or from this level of `image`.
pub(in crate::gpu) fn check_rect(verb: &str, image: &Image, rect: Rect, level: u32) -> Result<()> {
    let desc = image.desc();
    ensure!(desc.samples == 1, SampleMismatch, "cannot {verb} {image:?}, which is multisampled; use a Framebuffer");
    ensure!(!rect.is_empty(), Empty, "cannot {verb} {rect} of {image:?}: it has no pixels");
    let inside = level < desc.levels && level_extent(desc.extent, level).rect().contains(rect);
    ensure!(inside, OutOfBounds, "cannot {verb} {rect} of {image:?}: it reaches outside level {level}");
    Ok(())
}

impl Frame<'_> {
    /// Fills all of `image` with `value`.
    pub fn clear(&mut self, image: &Image, value: impl Into<Clear>) -> Result<()> {
        let value = value.into();
        if let Some(problem) = value.mismatch(image.format()) {
            return Err(misuse!(ClearType, "clearing '{}': {problem}", image.label()));
        }
        let (value, range) = (value.raw(image.is_linear_light()), [image.whole()]);
        self.transfer("clear", &[written_by(Stages::CLEAR, image.into(), true)], |slot| {
            let (raw, handle, layout) = (slot.device.raw(), image.raw(), Layout::TRANSFER_DST_OPTIMAL);
            // SAFETY: the image is in this layout, and `mismatch` has checked which member of the union was set.
            unsafe {
                match image.format().is_depth() {
                    true => {
                        raw.cmd_clear_depth_stencil_image(slot.commands, handle, layout, &value.depth_stencil, &range)
                    }
                    false => raw.cmd_clear_color_image(slot.commands, handle, layout, &value.color, &range),
                }
            }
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
        let (mut regions, mut total, mut end) = (SmallVec::<[vk::BufferCopy; 16]>::new(), 0, 0);
        for (offset, data) in ranges.clone() {
            let size = size_of_val(data) as u64;
            self.slot.locate(&"write_buffer", BufferSlice { origin: Origin::Buffer(buffer), offset, size })?;
            ensure!(offset >= end, Order, "writing {buffer:?}: the range at {offset} starts before the last one ends");
            regions.push(vk::BufferCopy { src_offset: total, dst_offset: offset, size });
            (total, end) = (total + size, offset + size);
        }
        if total == 0 {
            return Ok(());
        }
        let staged = self.upload_with::<u8>(total as usize, |room| {
            for (region, (_, data)) in regions.iter().zip(ranges) {
                room[region.src_offset as usize..][..region.size as usize].copy_from_slice(bytemuck::cast_slice(data));
            }
            room.len()
        })?;
        regions.iter_mut().for_each(|region| region.src_offset += staged.offset);
        let source = self.slot.locate(&"write_buffer", staged)?;
        self.transfer("upload", &[written_by(Stages::COPY, buffer.into(), total == buffer.size())], |slot| {
            // SAFETY: the regions are inside both buffers, and do not overlap.
            unsafe { slot.device.raw().cmd_copy_buffer(slot.commands, source, buffer.raw(), &regions) };
        })
    }

    /// Copies the bytes of `from` into another buffer at `offset`.
    pub fn copy_buffer<'s>(&mut self, from: impl Into<BufferSlice<'s>>, to: &Buffer, offset: u64) -> Result<()> {
        let from = from.into();
        let source = self.slot.locate(&"copy_buffer", from)?;
        self.slot.locate(&"copy_buffer", BufferSlice { origin: Origin::Buffer(to), offset, size: from.size })?;
        ensure!(from.size > 0, Empty, "copying to {to:?}: the slice has no bytes");
        let write = written_by(Stages::COPY, to.into(), from.size == to.size());
        let needs: &[Need<'_>] = match from.origin {
            Origin::Buffer(buffer) => &[write, copied_from(buffer.into())],
            Origin::Arena { .. } => &[write],
        };
        let region = vk::BufferCopy { src_offset: from.offset, dst_offset: offset, size: from.size };
        // SAFETY: the region is inside both buffers, and `transfer` refuses one buffer in both roles.
        self.transfer("copy to", needs, |slot| unsafe {
            slot.device.raw().cmd_copy_buffer(slot.commands, source, to.raw(), &[region]);
        })
    }

    /// Replaces parts of a colour image, as one pass. They must not overlap.
    pub fn write_image(&mut self, image: &Image, writes: &[ImageWrite<'_>]) -> Result<()> {
        let desc = image.desc();
        ensure!(!desc.format.is_depth(), FormatMismatch, "{image:?} is depth, which cannot be uploaded; draw it");
        let (mut regions, mut total) = (SmallVec::<[vk::BufferImageCopy; 4]>::new(), 0);
        for &ImageWrite { rect, layer, level, data } in writes {
            check_rect("write", image, rect, level)?;
            ensure!(layer < desc.layers, OutOfBounds, "{image:?} has no layer {layer}");
            let (given, needed) = (data.len() as u64, rect.extent().area() * u64::from(desc.format.bytes()));
            ensure!(given == needed, SizeMismatch, "{rect} of {image:?} takes {needed} bytes, but {given} were given");
            let mut region = region(total, vk::ImageAspectFlags::COLOR, rect);
            (region.image_subresource.mip_level, region.image_subresource.base_array_layer) = (level, layer);
            regions.push(region);
            total += given;
        }
        let areas = writes.iter().map(|&ImageWrite { level, layer, rect, .. }| Area { level, layer, rect });
        ensure!(!any_overlap(areas)?, Order, "two writes to {image:?} overlap; put them in separate calls");
        if total == 0 {
            return Ok(());
        }
        let staged = self.upload_with::<u8>(total as usize, |room| {
            for (region, write) in regions.iter().zip(writes) {
                room[region.buffer_offset as usize..][..write.data.len()].copy_from_slice(write.data);
            }
            room.len()
        })?;
        regions.iter_mut().for_each(|region| region.buffer_offset += staged.offset);
        let source = self.slot.locate(&"write_image", staged)?;
        let whole = desc.levels == 1 && total == desc.extent.area() * u64::from(desc.layers * desc.format.bytes());
        self.copy_to_image(source, image, &regions, whole)
    }

    /// Copies all of an image, or the `part` given, into another of the same format.
    pub fn copy_image(&mut self, from: &Image, to: &Image, part: Option<ImageCopy>) -> Result<()> {
        check_same_format(from, to)?;
        let fits = part.is_some() || from.extent() == to.extent();
        ensure!(fits, SizeMismatch, "cannot copy all of {from:?} to {to:?}; name a part, or draw it to scale it");
        let part = part.unwrap_or(ImageCopy { from: from.extent().rect(), to: [0, 0] });
        let region = ImageRegion { from: part.from, from_layer: 0, to: part.to, to_layer: 0 };
        self.copy_layers(from, to, &[region], from.desc().layers)
    }

    /// Copies many rectangles of one image into another of the same format, as one pass. They may overlap in `from`,
    /// but not in `to`. With no regions, nothing is recorded.
    pub fn copy_image_regions(&mut self, from: &Image, to: &Image, regions: &[ImageRegion]) -> Result<()> {
        check_same_format(from, to)?;
        if regions.is_empty() {
            return Ok(());
        }
        self.copy_layers(from, to, regions, 1)
    }

    /// Each region spans `layer_count` layers from its own. Several regions must span one layer each.
    fn copy_layers(&mut self, from: &Image, to: &Image, regions: &[ImageRegion], layer_count: u32) -> Result<()> {
        let aspect_mask = from.format().aspects();
        let layers =
            |base_array_layer| vk::ImageSubresourceLayers { aspect_mask, mip_level: 0, base_array_layer, layer_count };
        let mut copies = SmallVec::<[vk::ImageCopy; 16]>::new();
        let mut pixels = 0;
        for region in regions {
            let source = region.from;
            let destination = region.destination().rect;
            check_rect("copy", from, source, 0)?;
            check_rect("copy to", to, destination, 0)?;
            check_layers("copy", from, region.from_layer, layer_count)?;
            check_layers("copy to", to, region.to_layer, layer_count)?;
            copies.push(vk::ImageCopy {
                src_subresource: layers(region.from_layer),
                src_offset: vk::Offset3D { x: source.x, y: source.y, z: 0 },
                dst_subresource: layers(region.to_layer),
                dst_offset: vk::Offset3D { x: destination.x, y: destination.y, z: 0 },
                extent: vk::Extent3D { width: source.width, height: source.height, depth: 1 },
            });
            pixels += source.extent().area() * u64::from(layer_count);
        }
        let overlap = any_overlap(regions.iter().map(ImageRegion::destination))?;
        ensure!(!overlap, Order, "two regions overlap in {to:?}; put them in separate calls");

        let whole = to.desc().levels == 1 && pixels == to.extent().area() * u64::from(to.desc().layers);
        self.transfer("copy to", &[written_by(Stages::COPY, to.into(), whole), copied_from(from.into())], |slot| {
            let (read, write) = (Layout::TRANSFER_SRC_OPTIMAL, Layout::TRANSFER_DST_OPTIMAL);
            // SAFETY: the regions are inside both images, which are distinct, alike in format, and in these layouts.
            unsafe { slot.device.raw().cmd_copy_image(slot.commands, from.raw(), read, to.raw(), write, &copies) };
        })
    }

    /// Gives a resource that was never written its first contents.
    pub(in crate::gpu) fn initialize(&mut self, resource: Resource<'_>) -> Result<()> {
        match (self.slot.tracker.state(resource).contents.clone(), resource) {
            (Contents::Cleared | Contents::Resolved | Contents::Written, _) => Ok(()),
            (Contents::Blank, Resource::Image(image)) => {
                self.clear(image, image.0.clear)?;
                self.slot.tracker.state(resource).contents = Contents::Cleared;
                Ok(())
            }
            // The specification counts a fill as a clear, but older drivers and layers count it as a copy.
            (Contents::Blank, Resource::Buffer(buffer)) => {
                // SAFETY: the buffer is a whole number of words.
                self.transfer("clear", &[written_by(Stages::ALL_TRANSFER, resource, true)], |slot| unsafe {
                    slot.device.raw().cmd_fill_buffer(slot.commands, buffer.raw(), 0, vk::WHOLE_SIZE, 0);
                })
            }
            (Contents::Staged(staging), Resource::Buffer(buffer)) => {
                self.slot.log.counters.bytes_uploaded += staging.size;
                let region = [vk::BufferCopy::default().size(staging.size)];
                // SAFETY: both have this size, and the frame holds the staging buffer from the barrier on.
                self.transfer("upload", &[written_by(Stages::COPY, resource, true)], |slot| unsafe {
                    slot.device.raw().cmd_copy_buffer(slot.commands, staging.handle, buffer.raw(), &region);
                })
            }
            (Contents::Staged(staging), Resource::Image(image)) => {
                self.slot.log.counters.bytes_uploaded += staging.size;
                let (desc, mut offset) = (image.desc(), 0);
                let level_region = |level: u32| {
                    let extent = level_extent(desc.extent, level);
                    let mut region = region(offset, vk::ImageAspectFlags::COLOR, extent.rect());
                    (region.image_subresource.mip_level, region.image_subresource.layer_count) = (level, desc.layers);
                    offset += extent.area() * u64::from(desc.layers * desc.format.bytes());
                    region
                };
                let regions: SmallVec<[_; 4]> = (0..desc.levels).map(level_region).collect();
                self.copy_to_image(staging.handle, image, &regions, true)
            }
        }
    }

    fn copy_to_image(
        &mut self,
        source: vk::Buffer,
        image: &Image,
        regions: &[vk::BufferImageCopy],
        whole: bool,
    ) -> Result<()> {
        self.transfer("upload", &[written_by(Stages::COPY, image.into(), whole)], |slot| {
            let layout = Layout::TRANSFER_DST_OPTIMAL;
            // SAFETY: both callers keep the regions inside the image and the buffer, at offsets of whole pixels.
            unsafe { slot.device.raw().cmd_copy_buffer_to_image(slot.commands, source, image.raw(), layout, regions) };
        })
    }

    /// Records a transfer pass, named by `verb` and the first of `needs`.
    pub(in crate::gpu) fn transfer(
        &mut self,
        verb: &str,
        needs: &[Need<'_>],
        commands: impl FnOnce(&Slot),
    ) -> Result<()> {
        let mut name = SmallVec::<[u8; 64]>::new();
        for part in [verb, " ", &needs[0].resource.tracking().label] {
            name.extend_from_slice(part.as_bytes());
        }
        let name = String::from_utf8_lossy(&name);
        let mut all = Needs::default();
        needs.iter().try_for_each(|&need| all.add(&name, need))?;
        self.record(&name, PassKind::Transfer, &all, |slot| {
            commands(slot);
            Ok(())
        })
    }
}

fn check_same_format(from: &Image, to: &Image) -> Result<()> {
    ensure!(from.format() == to.format(), FormatMismatch, "cannot copy {from:?} to {to:?}; draw it to convert it");
    Ok(())
}

fn check_layers(verb: &str, image: &Image, first: u32, count: u32) -> Result<()> {
    let layers = image.desc().layers;
    let inside = u64::from(first) + u64::from(count) <= u64::from(layers);
    ensure!(inside, OutOfBounds, "cannot {verb} {count} layer(s) from layer {first} of {image:?}, which has {layers}");
    Ok(())
}
