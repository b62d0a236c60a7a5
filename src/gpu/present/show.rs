//! Shows a frame's picture in a window.

use ash::vk::{AccessFlags2 as AccessMask, ImageLayout, PipelineStageFlags2 as Stages};
use bytemuck::{Pod, Zeroable};

use super::swapchain::Swapchain;
use crate::color::Color;
use crate::error::{Result, ensure};
use crate::geometry::Rect;
use crate::gpu::command::frame::Frame;
use crate::gpu::command::render_pass::Draw;
use crate::gpu::command::rendering::PassDesc;
use crate::gpu::command::submission::Receipt;
use crate::gpu::command::usage::Use;
use crate::gpu::format::Numeric;
use crate::gpu::pipeline::graphics::{GraphicsPipeline, GraphicsPipelineDesc};
use crate::gpu::pipeline::raster_state::{Blend, Output};
use crate::gpu::pipeline::shader::{Shader, built_in};
use crate::gpu::resource::attachment::Load;
use crate::gpu::resource::image::Image;
use crate::gpu::resource::image_desc::ImageUsage;
use crate::gpu::sync::access::Access;

/// How a swapchain image is handed to the window. The render-finished semaphore is signalled after all commands, this
/// transition among them, so no later stage or access has to wait for it.
const PRESENT: Access = Access::new(Stages::ALL_COMMANDS, AccessMask::NONE, ImageLayout::PRESENT_SRC_KHR);

/// An image that is blended over the picture on its way to the window, such as a GUI.
#[derive(Clone, Debug)]
pub struct Overlay {
    /// It has premultiplied alpha, and is shown from the window's top left corner at one texel to a pixel.
    pub image: Image,
    /// The part of it that is shown. Only these pixels cost anything.
    pub area: Rect,
}

impl Frame<'_> {
    /// Submits the frame, and then shows `picture` in the window, over black, at [`Swapchain::placement`].
    ///
    /// Showing it is a second submission, timed apart. A window that is minimised or hidden skips only that, and an
    /// error in it does not undo the frame.
    pub fn present(self, swapchain: &mut Swapchain, picture: &Image) -> Result<Receipt> {
        self.present_with(swapchain, picture, None)
    }

    /// Like [`present`](Self::present), with an overlay. That takes no further pass, and leaves `picture` as it is.
    pub fn present_with(
        mut self,
        swapchain: &mut Swapchain,
        picture: &Image,
        overlay: Option<&Overlay>,
    ) -> Result<Receipt> {
        self.device().check_owns(swapchain.device(), "present", "the swapchain")?;
        self.check_presentable(picture)?;
        if let Some(overlay) = overlay {
            self.check_presentable(&overlay.image)?;
        }

        let submission = self.receipt();
        self.submit_and_begin_present()?;
        if let Some(acquired) = swapchain.acquire()? {
            let recorded = self.draw_to_window(&acquired.image, picture, overlay);
            // SAFETY: the acquire signals the first semaphore. That it gave this image shows that the image's last
            // present has finished waiting for the second.
            let submitted = recorded.and_then(|()| unsafe { self.submit_present(acquired.semaphores) });
            // SAFETY: that submission, if there was one, has the semaphores and ends with the handover.
            unsafe { swapchain.release(acquired, submitted) }?;
        }
        Ok(submission)
    }

    fn check_presentable(&self, image: &Image) -> Result<()> {
        self.check_usable("present", image.into())?;
        ensure!(
            image.format().numeric() == Numeric::Float && image.usage().contains(ImageUsage::SAMPLED),
            FormatMismatch,
            "cannot present {image:?}; draw it to a colour image that can be sampled"
        );
        Ok(())
    }

    fn draw_to_window(&mut self, window: &Image, picture: &Image, overlay: Option<&Overlay>) -> Result<()> {
        let place = Swapchain::placement(picture.extent(), window.extent());
        let is_whole_zoom = place.width.is_multiple_of(picture.extent().width);
        let scaled = if is_whole_zoom || !picture.support().filter { picture.nearest() } else { picture.linear() };
        let load = if place == window.extent().rect() { Load::Discard } else { Load::ClearTo(Color::BLACK.into()) };
        let picture_pipeline = self.present_pipeline(false)?;
        let overlay_pipeline = self.present_pipeline(true)?;

        self.follow_acquire(window);
        let uses = &[picture, overlay.map_or(picture, |overlay| &overlay.image)].map(Use::sampled);
        self.pass(&PassDesc { uses, load: Some(load), ..PassDesc::new("present", window) }, |pass| {
            let push = PresentPush::new(picture, window);
            let draw = Draw {
                bindings: &[scaled],
                push: bytemuck::bytes_of(&push),
                viewport: Some(place),
                ..Draw::vertices(3)
            };
            pass.draw(&picture_pipeline, &draw)?;

            let Some(Overlay { image, area }) = overlay else { return Ok(()) };
            let push = PresentPush::new(image, window);
            let draw = Draw {
                bindings: &[image.nearest()],
                push: bytemuck::bytes_of(&push),
                viewport: Some(image.extent().rect()),
                scissor: Some(*area),
                ..Draw::vertices(3)
            };
            pass.draw(&overlay_pipeline, &draw)
        })?;
        self.hand_over("hand to window", window.into(), PRESENT)
    }

    fn present_pipeline(&mut self, is_overlay: bool) -> Result<GraphicsPipeline> {
        let vertex = Shader::fullscreen()?;
        let fragment = built_in!("present.frag")?;
        self.graphics_pipeline(&GraphicsPipelineDesc {
            constants: &[is_overlay.into()],
            outputs: &[if is_overlay { Output::blended(Blend::OVER) } else { Output::REPLACE }],
            ..GraphicsPipelineDesc::new("present", &vertex, &fragment)
        })
    }
}

/// The push constants of `present.frag`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct PresentPush {
    picture_is_linear: u32,
    window_is_linear: u32,
}

impl PresentPush {
    fn new(picture: &Image, window: &Image) -> Self {
        Self { picture_is_linear: picture.is_linear_light().into(), window_is_linear: window.is_linear_light().into() }
    }
}

#[cfg(test)]
mod tests {
    use std::mem::offset_of;

    use super::*;

    #[test]
    fn the_push_constants_are_the_shaders() {
        let shader = built_in!("present.frag").unwrap();
        let (bytes, fields) = shader.push_constants();
        let fields: Vec<_> = fields.iter().map(|field| (&*field.name, field.offset as usize)).collect();
        let picture = ("picture_is_linear", offset_of!(PresentPush, picture_is_linear));
        let window = ("window_is_linear", offset_of!(PresentPush, window_is_linear));
        assert_eq!(fields, [picture, window]);
        assert_eq!(bytes as usize, size_of::<PresentPush>());
    }
}

#[cfg(test)]
crate::glsl_layout::mirrors! {
    PresentPush is "Push" in "present.frag":
    picture_is_linear, window_is_linear
}
