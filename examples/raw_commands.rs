//! Raw Vulkan inside one of ashglow's passes, and as a pass between them. What they declare gets its barriers.
#![expect(unsafe_code, reason = "raw Vulkan is the point")]

use ashglow::draw::{Canvas, CanvasDesc, Painter, Scene, Sprite};
use ashglow::gpu::ash::vk::{self, AccessFlags2 as Mask, ImageLayout as Layout, PipelineStageFlags2 as Stages};
use ashglow::gpu::{Access, Frame, Image, PassDesc};
use ashglow::window::{self, Input};
use ashglow::{Color, Extent};

const READ: Access = Access::new(Stages::BLIT, Mask::TRANSFER_READ, Layout::TRANSFER_SRC_OPTIMAL);
const WRITE: Access = Access::new(Stages::BLIT, Mask::TRANSFER_WRITE, Layout::TRANSFER_DST_OPTIMAL);

fn main() -> ashglow::Result<()> {
    window::run("Raw commands", |device| {
        let (mut painter, small) = (Painter::new(device)?, Canvas::new(device, &CanvasDesc::new(Extent::new(64, 36)))?);
        Ok(move |frame: &mut Frame, canvas: &Canvas, input: &Input| {
            frame.pass(&PassDesc::new("floor", &small), |pass| {
                let clear_value = vk::ClearValue { color: vk::ClearColorValue { float32: [0.2, 0.1, 0.4, 1.0] } };
                let color =
                    vk::ClearAttachment { aspect_mask: vk::ImageAspectFlags::COLOR, color_attachment: 0, clear_value };
                let rect =
                    vk::Rect2D { offset: vk::Offset2D { x: 0, y: 24 }, extent: vk::Extent2D { width: 64, height: 12 } };
                let floor = vk::ClearRect { rect, base_array_layer: 0, layer_count: 1 };
                // SAFETY: the pass has this attachment, and the rectangle is inside it.
                unsafe { pass.raw(|raw, commands| raw.cmd_clear_attachments(commands, &[color], &[floor])) };
                Ok(())
            })?;
            let mut scene = Scene::new(None);
            let square = Sprite::rounded_box([22.0, 22.0], 5.0, 3.0).tint(Color::hex(0xffc857));
            scene.sprite(square.centered().at([32.0, 18.0]).rotation(input.time as f32));
            painter.draw(frame, &small, &scene)?;

            let (from, to) = (small.color(), canvas.color());
            let all = |image: &Image| {
                let Extent { width, height } = image.extent();
                [vk::Offset3D::default(), vk::Offset3D { x: width as i32, y: height as i32, z: 1 }]
            };
            let layer = vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).layer_count(1);
            let blit = vk::ImageBlit::default().src_subresource(layer).dst_subresource(layer);
            let blit = blit.src_offsets(all(from)).dst_offsets(all(to));
            // SAFETY: every device can blit RGBA8, and the command touches the two images only as they are declared.
            unsafe {
                frame.raw_pass("enlarge", &[(from.into(), READ), (to.into(), WRITE)], |raw, commands| {
                    let filter = vk::Filter::NEAREST;
                    raw.cmd_blit_image(commands, from.raw(), READ.layout, to.raw(), WRITE.layout, &[blit], filter);
                })
            }
        })
    })
}
