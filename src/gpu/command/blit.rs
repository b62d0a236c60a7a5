//! Copies that scale and convert.

use ash::vk::{self, ImageLayout as Layout, PipelineStageFlags2 as Stages};

use super::frame::Frame;
use super::transfer::{check_rect, copied_from, region, written_by};
use super::usage::Need;
use crate::error::{Result, ensure};
use crate::gpu::resource::image::Image;
use crate::gpu::resource::sampler::Filter;
use crate::gpu::sync::access::Access;

impl Frame<'_> {
    /// Stretches all of one colour image over all of another, with the filter of the first one's own sampler.
    ///
    /// The formats may differ, if both hold floats, both signed or both unsigned integers. Only the first layer and
    /// mip level are copied.
    pub fn blit_image(&mut self, from: &Image, to: &Image) -> Result<()> {
        let colors = !from.format().is_depth() && !to.format().is_depth();
        ensure!(
            colors && from.format().numeric() == to.format().numeric(),
            FormatMismatch,
            "cannot blit {from:?} to {to:?}; both must be colour images, and hold the same type of number"
        );
        ensure!(
            from.is_linear_light() == to.is_linear_light(),
            FormatMismatch,
            "cannot blit {from:?} to {to:?}, as only one holds linear light; convert it with an empty effects::Chain"
        );
        check_rect("blit", from, from.extent().rect(), 0)?;
        check_rect("blit to", to, to.extent().rect(), 0)?;
        let layers = region(0, vk::ImageAspectFlags::COLOR, from.extent().rect()).image_subresource;
        let corners = |image: &Image| {
            let (x, y) = (image.extent().width as i32, image.extent().height as i32);
            [vk::Offset3D::default(), vk::Offset3D { x, y, z: 1 }]
        };
        let regions = [vk::ImageBlit {
            src_subresource: layers,
            src_offsets: corners(from),
            dst_subresource: layers,
            dst_offsets: corners(to),
        }];
        let smooth = from.0.sampler.filter == Filter::Linear && from.support().filter && from.extent() != to.extent();
        let filter = if smooth { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
        let copied = copied_from(from.into());
        let read = Need { access: Access { stages: Stages::BLIT, ..copied.access }, ..copied };
        let whole = to.desc().layers == 1 && to.desc().levels == 1;
        self.transfer("blit to", &[written_by(Stages::BLIT, to.into(), whole), read], |slot| {
            let (read, write) = (Layout::TRANSFER_SRC_OPTIMAL, Layout::TRANSFER_DST_OPTIMAL);
            // SAFETY: the images are distinct, single-sampled and in these layouts. Vulkan requires every colour
            // `Format` to blit both ways, and the filter is linear only where the device has that.
            unsafe {
                slot.device.raw().cmd_blit_image(slot.commands, from.raw(), read, to.raw(), write, &regions, filter);
            }
        })
    }
}
