//! Brings results back to the host. Nothing waits for the GPU until the caller asks for the data.

use std::borrow::Cow;
use std::sync::atomic::Ordering;

use ash::vk::{self, AccessFlags2 as Mask, ImageLayout as Layout, PipelineStageFlags2 as Stages};
use bytemuck::Pod;
use gpu_allocator::MemoryLocation;
use half::f16;

use super::frame::Frame;
use super::receipt::Receipt;
use super::transfer::{check_rect, copied_from, region, written_by};
use super::usage::Need;
use crate::bitmap::Bitmap;
use crate::color::Color;
use crate::error::{Result, ensure, misuse};
use crate::geometry::{Extent, Rect};
use crate::gpu::format::{Format, Numeric};
use crate::gpu::profile::log::PassKind;
use crate::gpu::resource::buffer::{Buffer, BufferSlice};
use crate::gpu::resource::image::Image;
use crate::gpu::sync::access::Access;

/// Data on its way back from the GPU. It stays valid whatever happens to the image or buffer that it came from.
///
/// [`is_ready`](Self::is_ready) never waits. The other methods wait for the frame, if it is not yet finished.
#[derive(Clone, Debug)]
pub struct Readback {
    buffer: Buffer,
    receipt: Receipt,
    pixels: Option<Pixels>,
}

#[derive(Clone, Copy, Debug)]
struct Pixels {
    extent: Extent,
    format: Format,
    linear_light: bool,
    /// Depth in the low 24 bits of each word, rather than as a float.
    packed_depth: bool,
}

impl Frame<'_> {
    /// Copies `image` to the host: its first layer and level, and of a depth-stencil image the depth, as `f32`.
    pub fn read_image(&mut self, image: &Image) -> Result<Readback> {
        self.read_rect(image, image.extent().rect())
    }

    /// Like [`read_image`](Self::read_image), for the pixels in `rect`.
    pub fn read_rect(&mut self, image: &Image, rect: Rect) -> Result<Readback> {
        let (format, linear_light) = (image.format(), image.is_linear_light());
        let packed_depth =
            matches!(image.support().raw, vk::Format::D24_UNORM_S8_UINT | vk::Format::X8_D24_UNORM_PACK32);
        let pixels = Pixels { extent: rect.extent(), format, linear_light, packed_depth };
        self.read_aspect(image, rect, format.aspects() & !vk::ImageAspectFlags::STENCIL, pixels)
    }

    /// Copies the stencil of a depth-stencil image to the host, as one byte a pixel.
    pub fn read_stencil(&mut self, image: &Image) -> Result<Readback> {
        ensure!(image.format() == Format::DepthStencil, FormatMismatch, "{image:?} has no stencil to read");
        let pixels =
            Pixels { extent: image.extent(), format: Format::R8Uint, linear_light: false, packed_depth: false };
        self.read_aspect(image, image.extent().rect(), vk::ImageAspectFlags::STENCIL, pixels)
    }

    /// Copies a buffer, or a slice of one, to the host.
    pub fn read_buffer<'s>(&mut self, slice: impl Into<BufferSlice<'s>>) -> Result<Readback> {
        let slice = slice.into();
        self.slot.locate(&"read_buffer", slice)?;
        let buffer = Buffer::create(self.device(), "readback", slice.size, MemoryLocation::GpuToCpu, None)?;
        self.copy_buffer(slice, &buffer, 0)?;
        self.hand_to_host(buffer, None)
    }

    /// Lets the passes that `record` adds write a buffer that lies in the host's memory, and reads that back without a
    /// copy. Only the bytes that they write cross the bus, which suits a list whose length the GPU decides.
    ///
    /// Declare it with [`Use::overwrite`](crate::gpu::Use::overwrite). Once `record` returns, no command can use the buffer.
    pub fn read_output(
        &mut self,
        label: &str,
        size: u64,
        record: impl FnOnce(&mut Self, &Buffer) -> Result<()>,
    ) -> Result<Readback> {
        let buffer = Buffer::create(self.device(), label, size, MemoryLocation::GpuToCpu, None)?;
        record(self, &buffer)?;
        // `record` may have caught a panic in a pass, or swapped the frame for another device's.
        self.check_outside_pass()?;
        self.check_owner(label, (&buffer).into())?;
        self.initialize((&buffer).into())?;
        self.hand_to_host(buffer, None)
    }

    fn read_aspect(
        &mut self,
        image: &Image,
        rect: Rect,
        aspect: vk::ImageAspectFlags,
        pixels: Pixels,
    ) -> Result<Readback> {
        check_rect("read", image, rect, 0)?;
        let size = rect.extent().area() * u64::from(pixels.format.bytes());
        let buffer = Buffer::create(self.device(), "readback", size, MemoryLocation::GpuToCpu, None)?;
        self.transfer(
            "read",
            &[copied_from(image.into()), written_by(Stages::COPY, (&buffer).into(), true)],
            |slot| {
                let (layout, regions) = (Layout::TRANSFER_SRC_OPTIMAL, [region(0, aspect, rect)]);
                // SAFETY: the rectangle is inside the image, which is in this layout, and the buffer is made to fit it.
                unsafe {
                    slot.device.raw().cmd_copy_image_to_buffer(
                        slot.commands,
                        image.raw(),
                        layout,
                        buffer.raw(),
                        &regions,
                    )
                };
            },
        )?;
        self.hand_to_host(buffer, Some(pixels))
    }

    /// Waiting for a frame does not by itself make its writes visible to the host. That takes a barrier.
    fn hand_to_host(&mut self, buffer: Buffer, pixels: Option<Pixels>) -> Result<Readback> {
        let access = Access::new(Stages::HOST, Mask::HOST_READ, Layout::UNDEFINED);
        self.slot.log.add_pass("hand to host", PassKind::Handover);
        self.slot.barriers(&[Need { resource: (&buffer).into(), access, discard: false }]);
        buffer.0.tracking.handed_over.store(true, Ordering::Relaxed);
        Ok(Readback { buffer, receipt: self.receipt(), pixels })
    }
}

impl Readback {
    /// The number of the frame that made it.
    pub fn frame(&self) -> u64 {
        self.receipt.frame()
    }

    /// Whether the data has arrived. If its frame was dropped, it never will, and that is an error.
    pub fn is_ready(&self) -> Result<bool> {
        self.receipt.is_complete()
    }

    /// The bytes: of an image, tightly packed rows from the top.
    pub fn bytes(&self) -> Result<Cow<'_, [u8]>> {
        self.receipt.wait()?;
        let bytes = self.buffer.0.raw.mapped();
        if !self.pixels.is_some_and(|pixels| pixels.packed_depth) {
            return Ok(bytes.into());
        }
        // The top byte of each word is undefined.
        const DEEPEST: u32 = (1 << 24) - 1;
        let unpack = |&word: &[u8; 4]| ((u32::from_ne_bytes(word) & DEEPEST) as f32 / DEEPEST as f32).to_ne_bytes();
        Ok(bytes.as_chunks().0.iter().flat_map(unpack).collect())
    }

    /// The bytes as values of `T`, such as `i32` for ids or `[u8; 4]` for colours.
    pub fn values<T: Pod>(&self) -> Result<Vec<T>> {
        let (bytes, each) = (self.bytes()?, size_of::<T>());
        let whole = each > 0 && bytes.len().is_multiple_of(each);
        ensure!(whole, SizeMismatch, "{} bytes are not a whole number of {}", bytes.len(), std::any::type_name::<T>());
        Ok(bytemuck::pod_collect_to_vec(&bytes))
    }

    /// The pixels of a normalised, floating-point or depth image, as a shader would sample them.
    pub fn floats(&self) -> Result<Vec<[f32; 4]>> {
        let format = self.pixels()?.format;
        ensure!(format.numeric() == Numeric::Float, FormatMismatch, "{format:?} holds integers; read it with values()");
        let channels = format.channels() as usize;
        let components: Vec<f32> = match format.bytes() / format.channels() {
            _ if format == Format::Rgb10A2 => {
                let unpack = |word: u32| {
                    [(0, 1023), (10, 1023), (20, 1023), (30, 3)].map(|(at, top)| (word >> at & top) as f32 / top as f32)
                };
                self.values::<u32>()?.into_iter().flat_map(unpack).collect()
            }
            1 => self.bytes()?.iter().map(|&byte| f32::from(byte) / 255.0).collect(),
            2 => self.values::<f16>()?.into_iter().map(f16::to_f32).collect(),
            _ => self.values()?,
        };
        let pixel = |components: &[f32]| {
            let mut rgba = [0.0, 0.0, 0.0, 1.0];
            rgba[..channels].copy_from_slice(components);
            if matches!(format, Format::Bgra8 | Format::Bgra8Srgb) {
                rgba.swap(0, 2);
            }
            let color = Color::rgba(rgba[0], rgba[1], rgba[2], rgba[3]);
            let Color { r, g, b, a } = if format.is_srgb() { color.to_linear() } else { color };
            [r, g, b, a]
        };
        Ok(components.chunks_exact(channels).map(pixel).collect())
    }

    /// The picture as a file would hold it: stored values with straight alpha. One channel becomes grey.
    pub fn bitmap(&self) -> Result<Bitmap> {
        let Pixels { extent, format, linear_light, .. } = self.pixels()?;
        let straight = |[r, g, b, a]: [f32; 4]| {
            let [r, g, b] = if format.channels() == 1 { [r; 3] } else { [r, g, b] };
            let alpha = a.clamp(0.0, 1.0);
            let color =
                if alpha > 0.0 { Color::rgba(r / alpha, g / alpha, b / alpha, alpha) } else { Color::TRANSPARENT };
            if linear_light { Color::from_linear(color) } else { color }.to_bytes()
        };
        match format {
            Format::Rgba8 | Format::Rgba8Uint if !linear_light => Bitmap::from_premultiplied(extent, self.values()?),
            Format::R8Uint => Bitmap::new(extent, self.bytes()?.iter().map(|&grey| [grey, grey, grey, 255]).collect()),
            Format::Rgba16Float if extent.area() > 1 << 16 => {
                // A half has few enough values to look up, which video needs. Most pictures are opaque throughout.
                let level = |bits| straight([f16::from_bits(bits).to_f32(), 0.0, 0.0, 1.0])[0];
                let (levels, bytes): (Vec<u8>, _) = ((0..=u16::MAX).map(level).collect(), self.bytes()?);
                let pixel = |bytes: &[u8; 8]| match bytemuck::cast::<_, [f16; 4]>(*bytes) {
                    [r, g, b, a] if a.to_bits() == f16::ONE.to_bits() => {
                        let [r, g, b] = [r, g, b].map(|half| levels[usize::from(half.to_bits())]);
                        [r, g, b, 255]
                    }
                    halves => straight(halves.map(f16::to_f32)),
                };
                Bitmap::new(extent, bytes.as_chunks().0.iter().map(pixel).collect())
            }
            _ => Bitmap::new(extent, self.floats()?.into_iter().map(straight).collect()),
        }
    }

    fn pixels(&self) -> Result<Pixels> {
        self.pixels.ok_or_else(|| misuse!(FormatMismatch, "this readback is of a buffer; read it with values()"))
    }
}
