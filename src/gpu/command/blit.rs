//! Copies that scale and convert.

use ash::vk::{self, PipelineStageFlags2 as Stages};

use super::copy::{DESTINATION_LAYOUT, SOURCE_LAYOUT, check_rect, first_subresource, transfer_read, transfer_write};
use super::frame::Frame;
use crate::error::{Result, ensure};
use crate::geometry::Extent;
use crate::gpu::resource::image::Image;
use crate::gpu::resource::sampler::Filter;

impl Frame<'_> {
    /// Stretches all of one colour image over all of another, with the filter of the first one's own sampler.
    ///
    /// The formats may differ, if both hold floats, both signed or both unsigned integers. Only the first layer and
    /// mip level are copied.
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
        check_rect("blit", from, from.extent().rect(), 0)?;
        check_rect("blit to", to, to.extent().rect(), 0)?;

        let subresource = first_subresource(vk::ImageAspectFlags::COLOR);
        let regions = [vk::ImageBlit {
            src_subresource: subresource,
            src_offsets: corners(from.extent()),
            dst_subresource: subresource,
            dst_offsets: corners(to.extent()),
        }];
        let filters = from.sampler().filter == Filter::Linear && from.support().filter && from.extent() != to.extent();
        let filter = if filters { vk::Filter::LINEAR } else { vk::Filter::NEAREST };
        let whole = to.desc().is_filled_by(to.extent().area());
        let uses = [transfer_write(Stages::BLIT, to, whole), transfer_read(Stages::BLIT, from)];
        self.record_transfer("blit to", &uses, |encoder| {
            let device = encoder.device().raw();
            let commands = encoder.commands();
            // SAFETY: the images are distinct, single-sampled and in these layouts. Vulkan requires every colour
            // `Format` to blit both ways, and the filter is linear only where the device has that.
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

fn corners(extent: Extent) -> [vk::Offset3D; 2] {
    [vk::Offset3D::default(), vk::Offset3D { x: extent.width as i32, y: extent.height as i32, z: 1 }]
}
