//! Copies that scale and convert.

use ash::vk::{self, PipelineStageFlags2 as Stages};

use super::copy::{CopyBox, DESTINATION_LAYOUT, SOURCE_LAYOUT, check_rect, transfer_read, transfer_write};
use super::frame::Frame;
use crate::error::{Error, Result, ensure};
use crate::gpu::resource::image::Image;
use crate::gpu::resource::image_desc::ImageKind;
use crate::gpu::resource::sampler::Filter;

impl Frame<'_> {
    /// Stretches all of one colour image over all of another, with the filter of the first one's own sampler.
    ///
    /// The formats may differ, if both hold floats, both signed or both unsigned integers. Only the first layer and
    /// mip level are copied; a [`view`](Image::view) chooses others. Both or neither must be 3D.
    pub fn blit_image(&mut self, from: &Image, to: &Image) -> Result<()> {
        let are_colors = !from.format().is_depth() && !to.format().is_depth();
        ensure!(
            are_colors && from.format().numeric() == to.format().numeric(),
            FormatMismatch,
            "cannot blit {from:?} to {to:?}; both must be colour images, and hold the same type of number"
        );
        ensure!(
            from.is_linear_light() == to.is_linear_light(),
            FormatMismatch,
            "cannot blit {from:?} to {to:?}, as only one holds linear light; convert it with an empty effects::Chain"
        );
        // Vulkan forbids it with an array's later layers, and lavapipe writes slice 0 whichever is asked for.
        ensure!(
            (from.kind() == ImageKind::D3) == (to.kind() == ImageKind::D3),
            FormatMismatch,
            "cannot blit {from:?} to {to:?}, as only one is 3D; take the slice through a 2D image, with copy_image"
        );
        let smooth = from.sampler().filter != Filter::Nearest && from.extent() != to.extent();
        self.blit(&from.first_picture(), &to.first_picture(), smooth)
    }

    /// Fills each mip level of a colour image after the first by halving the one before, in all its layers.
    ///
    /// Texels are averaged if the device can filter the format, in linear light if that is an sRGB format. Otherwise,
    /// as for integers, the nearest one is taken.
    #[doc(alias("mipmap", "mip chain"))]
    pub fn generate_mipmaps(&mut self, image: &Image) -> Result<()> {
        let format = image.format();
        ensure!(
            !format.is_depth() && !format.is_compressed(),
            FormatMismatch,
            "cannot generate the mip levels of {image:?}; draw each one of depth, and upload each one of blocks"
        );
        for level in 1..image.desc().levels {
            self.blit(&image.level(level - 1)?, &image.level(level)?, true)?;
        }
        Ok(())
    }

    /// Both must be one level of colour, with the same type of number. Only 3D ones may differ in layers.
    fn blit(&mut self, from: &Image, to: &Image, smooth: bool) -> Result<()> {
        check_rect("blit", from, from.extent().rect(), 0)?;
        check_rect("blit to", to, to.extent().rect(), 0)?;
        if !from.support().blit_from || !to.support().blit_to {
            let (side, format) = if to.support().blit_to { ("from", from.format()) } else { ("to", to.format()) };
            let problem = format!("the device cannot blit {side} {format:?}");
            return Err(Error::Unsupported(format!("cannot blit {from:?} to {to:?}: {problem}; use another format")));
        }

        let source = CopyBox::level(from, 0);
        let destination = CopyBox::level(to, 0);
        let regions = [vk::ImageBlit {
            src_subresource: source.subresource,
            src_offsets: source.corners(),
            dst_subresource: destination.subresource,
            dst_offsets: destination.corners(),
        }];
        let filter = if smooth && from.support().filter { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
        let uses = [transfer_write(Stages::BLIT, to, true), transfer_read(Stages::BLIT, from)];
        self.record_transfer("blit to", &uses, |encoder| {
            let device = encoder.device().raw();
            let commands = encoder.commands();
            // SAFETY: the images do not overlap, are single-sampled and have these layouts. The device can blit both
            // formats, and the filter is linear only where the device has that.
            unsafe {
                device.cmd_blit_image(
                    commands,
                    from.raw(),
                    SOURCE_LAYOUT,
                    to.raw(),
                    DESTINATION_LAYOUT,
                    &regions,
                    filter,
                );
            }
        })
    }
}
