//! Shows a frame's picture in a window.

use ash::vk::{AccessFlags2 as Mask, ImageLayout as Layout, PipelineStageFlags2 as Stages};

use super::swapchain::{Acquired, Swapchain};
use crate::color::Color;
use crate::error::{Result, ensure};
use crate::geometry::Rect;
use crate::gpu::command::frame::Frame;
use crate::gpu::command::receipt::Receipt;
use crate::gpu::command::render_pass::Draw;
use crate::gpu::command::rendering::PassDesc;
use crate::gpu::command::usage::{Need, Use};
use crate::gpu::format::Numeric;
use crate::gpu::profile::log::PassKind;
use crate::gpu::resource::framebuffer::Load;
use crate::gpu::resource::image::{Image, ImageUsage};
use crate::gpu::sync::access::{Access, History};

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
        self.device().owns(&swapchain.device, "present", "the swapchain")?;
        for picture in [picture].into_iter().chain(overlay.map(|overlay| &overlay.image)) {
            self.check_owner("present", picture.into())?;
            let showable =
                picture.format().numeric() == Numeric::Float && picture.usage().contains(ImageUsage::SAMPLED);
            ensure!(
                showable,
                FormatMismatch,
                "cannot present {picture:?}; draw it to a colour image that can be sampled"
            );
        }
        self.submit_as_frame()?;
        let receipt = self.receipt();
        if let Some(slot) = self.present_slot.take() {
            slot.begin(self.ledger.timing)?;
            if let Some(acquired) = swapchain.acquire()? {
                let drawn =
                    Frame::new(slot, None, self.ledger, receipt.clone()).show(swapchain, &acquired, picture, overlay);
                swapchain.release(acquired, drawn)?;
            }
        }
        Ok(receipt)
    }

    fn show(
        mut self,
        swapchain: &Swapchain,
        acquired: &Acquired,
        picture: &Image,
        overlay: Option<&Overlay>,
    ) -> Result<u64> {
        let window = &acquired.image;
        // The submit waits for the acquire at this stage, so the first barrier must start from it to follow that wait.
        let waited = Access::new(Stages::COLOR_ATTACHMENT_OUTPUT, Mask::NONE, Layout::UNDEFINED);
        self.slot.tracker.state(window.into()).history = History::after(waited);

        let place = Swapchain::placement(picture.extent(), window.extent());
        let load = if place == window.extent().rect() { Load::Discard } else { Load::ClearTo(Color::BLACK.into()) };
        let exact = place.width.is_multiple_of(picture.extent().width) || !picture.support().filter;
        let uses = &[picture, overlay.map_or(picture, |overlay| &overlay.image)].map(Use::sampled);
        self.pass(&PassDesc { uses, load: Some(load), ..PassDesc::new("present", window) }, |pass| {
            let mut copy = |pipeline, image: &Image, exact: bool, viewport, scissor| {
                let bindings = &[if exact { image.nearest() } else { image.linear() }];
                let linear = [image.is_linear_light(), window.is_linear_light()].map(u32::from);
                let push = bytemuck::bytes_of(&linear);
                pass.draw(pipeline, &Draw { bindings, push, viewport: Some(viewport), scissor, ..Draw::vertices(3) })
            };
            copy(&swapchain.pipeline, picture, exact, place, None)?;
            let Some(Overlay { image, area }) = overlay else { return Ok(()) };
            copy(&swapchain.overlay_pipeline, image, true, image.extent().rect(), Some(*area))
        })?;

        // The semaphore that the present waits for is signalled after all commands, this transition among them.
        let access = Access::new(Stages::ALL_COMMANDS, Mask::NONE, Layout::PRESENT_SRC_KHR);
        self.slot.log.add_pass("hand to window", PassKind::Handover);
        self.slot.barriers(&[Need { resource: window.into(), access, discard: false }]);
        self.submit_commands(Some(acquired.sync))
    }
}
