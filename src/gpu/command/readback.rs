//! Brings results back to the host. Nothing waits for the GPU until the caller asks for the data.

use std::borrow::Cow;

use ash::vk::{self, AccessFlags2 as AccessMask, PipelineStageFlags2 as Stages};
use bytemuck::Pod;

use super::copy::{CopyBox, SOURCE_LAYOUT, check_rect, transfer_read, transfer_write};
use super::decode::{PixelLayout, copy_as, unpack_depth};
use super::frame::Frame;
use super::submission::Receipt;
use crate::bitmap::Bitmap;
use crate::error::{Result, ensure, misuse};
use crate::geometry::Rect;
use crate::gpu::format::Format;
use crate::gpu::resource::buffer::{Buffer, BufferSlice};
use crate::gpu::resource::image::Image;
use crate::gpu::sync::access::Access;

/// Data on its way back from the GPU. It stays valid whatever happens to the image or buffer that it came from.
///
/// [`is_ready`](Self::is_ready) never waits. The other methods wait for the frame, if it is not yet finished.
#[derive(Clone, Debug)]
pub struct Readback {
    buffer: Buffer,
    submission: Receipt,
    /// `None` for a buffer.
    pixels: Option<PixelLayout>,
}

impl Frame<'_> {
    /// Copies `image` to the host: its first layer and level, and of a depth-stencil image the depth, as `f32`. A
    /// [`view`](Image::view) chooses another layer or level.
    pub fn read_image(&mut self, image: &Image) -> Result<Readback> {
        self.read_rect(image, image.extent().rect())
    }

    /// Like [`read_image`](Self::read_image), for the pixels in `rect`.
    pub fn read_rect(&mut self, image: &Image, rect: Rect) -> Result<Readback> {
        let format = image.format();
        let pixels = PixelLayout {
            extent: rect.extent(),
            format,
            linear_light: image.is_linear_light(),
            packed_depth: matches!(
                image.support().raw,
                vk::Format::D24_UNORM_S8_UINT | vk::Format::X8_D24_UNORM_PACK32
            ),
        };
        self.read_aspect(image, rect, format.first_aspect(), pixels)
    }

    /// Copies the stencil of a depth-stencil image to the host, as one byte a pixel.
    pub fn read_stencil(&mut self, image: &Image) -> Result<Readback> {
        ensure!(image.format() == Format::DepthStencil, FormatMismatch, "{image:?} has no stencil to read");
        let pixels =
            PixelLayout { extent: image.extent(), format: Format::R8Uint, linear_light: false, packed_depth: false };
        self.read_aspect(image, image.extent().rect(), vk::ImageAspectFlags::STENCIL, pixels)
    }

    /// Copies a buffer, or a slice of one, to the host.
    pub fn read_buffer<'s>(&mut self, slice: impl Into<BufferSlice<'s>>) -> Result<Readback> {
        let slice = slice.into();
        self.locate(&"read_buffer", slice)?;
        let buffer = Buffer::for_readback(self.device(), "readback", slice.size)?;
        self.copy_buffer(slice, &buffer, 0)?;
        self.hand_to_host(buffer, None)
    }

    /// Lets the passes that `record` adds write a buffer that lies in the host's memory, and reads that back without a
    /// copy. Only the bytes that they write cross the bus, which suits a list whose length the GPU decides.
    ///
    /// Declare it with [`Use::overwrite`](crate::gpu::Use::overwrite). Once `record` returns, no command can use the
    /// buffer.
    pub fn read_output(
        &mut self,
        label: &str,
        size: u64,
        record: impl FnOnce(&mut Self, &Buffer) -> Result<()>,
    ) -> Result<Readback> {
        let buffer = Buffer::for_readback(self.device(), label, size)?;
        record(self, &buffer)?;
        // `record` may have swapped the frame for another device's.
        self.check_usable(label, (&buffer).into())?;
        self.hand_to_host(buffer, None)
    }

    fn read_aspect(
        &mut self,
        image: &Image,
        rect: Rect,
        aspect: vk::ImageAspectFlags,
        pixels: PixelLayout,
    ) -> Result<Readback> {
        check_rect("read", image, rect, 0)?;
        let image = &image.first_picture();
        let size = pixels.format.bytes_for(rect.extent());
        let buffer = Buffer::for_readback(self.device(), "readback", size)?;
        let mut source = CopyBox::new(image, 0, 0..1, rect);
        source.subresource.aspect_mask = aspect;
        let regions = [source.with_buffer(0)];
        let uses = [transfer_read(Stages::COPY, image), transfer_write(Stages::COPY, &buffer, true)];
        self.record_transfer("read", &uses, |encoder| {
            let device = encoder.device().raw();
            let commands = encoder.commands();
            // SAFETY: the rectangle is inside the image, which is in this layout, and the buffer is made to fit it.
            unsafe { device.cmd_copy_image_to_buffer(commands, image.raw(), SOURCE_LAYOUT, buffer.raw(), &regions) };
        })?;
        self.hand_to_host(buffer, Some(pixels))
    }

    /// Waiting for a frame does not by itself make its writes visible to the host. That takes a barrier.
    fn hand_to_host(&mut self, buffer: Buffer, pixels: Option<PixelLayout>) -> Result<Readback> {
        self.hand_over("hand to host", (&buffer).into(), Access::buffer(Stages::HOST, AccessMask::HOST_READ))?;
        buffer.header().mark_handed_to_host();
        Ok(Readback { buffer, submission: self.receipt(), pixels })
    }
}

impl Readback {
    /// The number of the frame that made it.
    pub fn frame(&self) -> u64 {
        self.submission.frame()
    }

    /// Whether the data has arrived. If its frame was dropped, it never will, and that is an error.
    pub fn is_ready(&self) -> Result<bool> {
        self.submission.is_complete()
    }

    /// The bytes: of an image, tightly packed rows from the top.
    pub fn bytes(&self) -> Result<Cow<'_, [u8]>> {
        self.submission.wait()?;
        let bytes = self.buffer.mapped();
        match self.pixels {
            Some(pixels) if pixels.packed_depth => Ok(unpack_depth(bytes)?.into()),
            _ => Ok(bytes.into()),
        }
    }

    /// The bytes as values of `T`, such as `i32` for ids or `[u8; 4]` for colours.
    pub fn values<T: Pod>(&self) -> Result<Vec<T>> {
        let bytes = self.bytes()?;
        let whole = size_of::<T>() > 0 && bytes.len().is_multiple_of(size_of::<T>());
        ensure!(whole, SizeMismatch, "{} bytes are not a whole number of {}", bytes.len(), std::any::type_name::<T>());
        copy_as(&bytes)
    }

    /// The pixels of a normalised, floating-point or depth image, as a shader would sample them.
    pub fn floats(&self) -> Result<Vec<[f32; 4]>> {
        let pixels = self.pixels()?;
        pixels.check_holds_floats()?;
        pixels.floats(&self.bytes()?)
    }

    /// The picture as a file would hold it: sRGB-encoded values with straight alpha. One channel becomes grey.
    pub fn bitmap(&self) -> Result<Bitmap> {
        let pixels = self.pixels()?;
        pixels.bitmap(&self.bytes()?)
    }

    fn pixels(&self) -> Result<PixelLayout> {
        self.pixels.ok_or_else(|| misuse!(FormatMismatch, "this readback is of a buffer; read it with values()"))
    }
}
