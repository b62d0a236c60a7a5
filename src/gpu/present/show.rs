//! Shows a frame's picture in a window.

use ash::vk::{AccessFlags2 as AccessMask, ImageLayout, PipelineStageFlags2 as Stages};
use bytemuck::{Pod, Zeroable};
use smallvec::SmallVec;

use super::color_space::ColorSpace;
use super::swapchain::Swapchain;
use crate::color::Color;
use crate::error::{Result, ensure};
use crate::geometry::Rect;
use crate::gpu::command::frame::Frame;
use crate::gpu::command::render_pass::Draw;
use crate::gpu::command::rendering::PassDesc;
use crate::gpu::command::submission::Receipt;
use crate::gpu::command::usage::Use;
use crate::gpu::pipeline::graphics::{GraphicsPipeline, GraphicsPipelineDesc};
use crate::gpu::pipeline::raster_state::{Blend, Output};
use crate::gpu::pipeline::shader::{Shader, built_in};
use crate::gpu::resource::attachment::Load;
use crate::gpu::resource::image::Image;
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

/// What one window shows after a frame.
pub struct Presentation<'a> {
    /// The window.
    pub swapchain: &'a mut Swapchain,
    /// It is shown over black, at [`Swapchain::placement`].
    pub picture: &'a Image,
    /// It is blended over the picture.
    pub overlay: Option<&'a Overlay>,
}

/// What a window makes of its numbers.
#[derive(Clone, Copy)]
struct Encoding {
    color_space: ColorSpace,
    white_nits: f32,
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
        self,
        swapchain: &mut Swapchain,
        picture: &Image,
        overlay: Option<&Overlay>,
    ) -> Result<Receipt> {
        self.present_all(&mut [Presentation { swapchain, picture, overlay }])
    }

    /// Like [`present_with`](Self::present_with), for any number of windows. They share the second submission. If one
    /// window's swapchain gives an error, the others are still shown.
    pub fn present_all(mut self, windows: &mut [Presentation<'_>]) -> Result<Receipt> {
        for Presentation { swapchain, picture, overlay } in windows.iter() {
            self.device().check_owns(swapchain.device(), "present", "the swapchain")?;
            self.check_presentable(picture)?;
            overlay.map_or(Ok(()), |overlay| self.check_presentable(&overlay.image))?;
        }
        let submission = self.receipt();
        self.submit_and_begin_present()?;

        // Nothing may return early from here on, or an image would be stranded.
        let mut result = Ok(submission);
        let mut acquired = SmallVec::<[_; 4]>::new();
        for window in windows {
            match window.swapchain.acquire() {
                Ok(image) => acquired.extend(image.map(|image| (window, image))),
                Err(error) => result = result.and(Err(error)),
            }
        }
        if acquired.is_empty() {
            return result;
        }
        let recorded = acquired.iter().try_for_each(|(window, acquired)| {
            let encoding =
                Encoding { color_space: window.swapchain.color_space(), white_nits: window.swapchain.white_nits() };
            self.follow_acquire(&acquired.image);
            self.draw_to_window(&acquired.image, encoding, window.picture, window.overlay)?;
            self.hand_over("hand to window", (&acquired.image).into(), PRESENT)
        });
        let semaphores: SmallVec<[_; 4]> = acquired.iter().map(|(_, acquired)| acquired.semaphores).collect();
        // SAFETY: each acquire signals its first semaphore. That it gave this image shows that the image's last present
        // has finished waiting for the second.
        let submitted = recorded.and_then(|()| unsafe { self.submit_present(&semaphores) });
        for (window, acquired) in acquired {
            // SAFETY: that submission, if there was one, has the semaphores and hands the image over.
            let released = unsafe { window.swapchain.release(acquired, submitted.clone()) };
            result = result.and_then(|submission| released.map(|()| submission));
        }
        result
    }

    fn check_presentable(&self, image: &Image) -> Result<()> {
        self.check_usable("present", image.into())?;
        ensure!(
            image.is_plain_texture(),
            FormatMismatch,
            "cannot present {image:?}; draw it to a 2D colour image of one sample that can be sampled"
        );
        Ok(())
    }

    fn draw_to_window(
        &mut self,
        window: &Image,
        encoding: Encoding,
        picture: &Image,
        overlay: Option<&Overlay>,
    ) -> Result<()> {
        let place = Swapchain::placement(picture.extent(), window.extent());
        let is_whole_zoom = place.width.is_multiple_of(picture.extent().width);
        let scaled = if is_whole_zoom || !picture.support().filter { picture.nearest() } else { picture.linear() };
        let load = if place == window.extent().rect() { Load::Discard } else { Load::ClearTo(Color::BLACK.into()) };
        let picture_pipeline = self.present_pipeline(false, encoding)?;
        let overlay_pipeline = self.present_pipeline(true, encoding)?;

        let uses = &[picture, overlay.map_or(picture, |overlay| &overlay.image)].map(Use::sampled);
        self.pass(&PassDesc { uses, load: Some(load), ..PassDesc::new("present", window) }, |pass| {
            let push = PresentPush::new(picture, window, encoding);
            let draw = Draw {
                bindings: &[scaled],
                push: bytemuck::bytes_of(&push),
                viewport: Some(place),
                ..Draw::vertices(3)
            };
            pass.draw(&picture_pipeline, &draw)?;

            let Some(Overlay { image, area }) = overlay else { return Ok(()) };
            let push = PresentPush::new(image, window, encoding);
            let draw = Draw {
                bindings: &[image.nearest()],
                push: bytemuck::bytes_of(&push),
                viewport: Some(image.extent().rect()),
                scissor: Some(*area),
                ..Draw::vertices(3)
            };
            pass.draw(&overlay_pipeline, &draw)
        })
    }

    fn present_pipeline(&mut self, is_overlay: bool, encoding: Encoding) -> Result<GraphicsPipeline> {
        let vertex = Shader::fullscreen()?;
        let fragment = built_in!("present.frag")?;
        self.graphics_pipeline(&GraphicsPipelineDesc {
            constants: &[is_overlay.into(), (encoding.color_space == ColorSpace::Hdr10).into()],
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
    white: f32,
}

impl PresentPush {
    fn new(picture: &Image, window: &Image, encoding: Encoding) -> Self {
        let (window_is_linear, white) = match encoding.color_space {
            ColorSpace::Srgb => (window.is_linear_light(), 1.0),
            // The nits that each calls 1.
            ColorSpace::ScRgb => (true, encoding.white_nits / 80.0),
            ColorSpace::Hdr10 => (true, encoding.white_nits / 10_000.0),
        };
        Self { picture_is_linear: picture.is_linear_light().into(), window_is_linear: window_is_linear.into(), white }
    }
}

#[cfg(test)]
crate::glsl_layout::mirrors! {
    PresentPush is "Push" in "present.frag":
    picture_is_linear, window_is_linear, white
}

#[cfg(test)]
mod tests {
    use half::f16;

    use super::*;
    use crate::Extent;
    use crate::gpu::{Device, DeviceDesc, Format, ImageDesc, Queue, QueueDesc};

    /// What a window gets for a picture of one pixel. No driver without a GPU offers HDR, so an image stands in for it.
    fn shown(color_space: ColorSpace, white_nits: f32, linear_light: bool, [r, g, b]: [f32; 3]) -> Result<[f32; 3]> {
        let device = Device::new(&DeviceDesc::default())?;
        let mut queue = Queue::new(&device, &QueueDesc::default())?;
        let desc = ImageDesc::new("pixel", Extent::new(1, 1), Format::Rgba16Float);
        let picture =
            Image::with_data(&device, &ImageDesc { linear_light, ..desc }, &[r, g, b, 1.0].map(f16::from_f32))?;
        let window = Image::new(&device, &desc)?;
        let mut frame = queue.begin_frame()?;
        frame.draw_to_window(&window, Encoding { color_space, white_nits }, &picture, None)?;
        let pixels = frame.read_image(&window)?;
        frame.submit()?;
        let [r, g, b, _] = pixels.floats()?[0];
        Ok([r, g, b])
    }

    #[track_caller]
    fn assert_near(got: [f32; 3], wanted: [f32; 3]) {
        assert!(
            got.iter().zip(wanted).all(|(a, b)| (a - b).abs() < 0.002 * b.abs().max(1.0)),
            "{got:?} is not {wanted:?}"
        );
    }

    #[test]
    fn scrgb_is_linear_with_eighty_nits_at_one() -> Result<()> {
        assert_near(shown(ColorSpace::ScRgb, 160.0, true, [4.0, 0.25, -0.5])?, [8.0, 0.5, -1.0]);
        assert_near(shown(ColorSpace::ScRgb, 80.0, false, [1.0, 0.5, 0.0])?, [1.0, 0.214, 0.0]);
        Ok(())
    }

    #[test]
    fn hdr10_is_on_the_pq_curve_with_wide_primaries() -> Result<()> {
        assert_near(shown(ColorSpace::Hdr10, 203.0, false, [1.0; 3])?, [0.5807; 3]);
        assert_near(shown(ColorSpace::Hdr10, 100.0, true, [10.0; 3])?, [0.7518; 3]);
        assert_near(shown(ColorSpace::Hdr10, 100.0, true, [900.0; 3])?, [1.0; 3]);
        assert_near(shown(ColorSpace::Hdr10, 203.0, true, [0.0; 3])?, [0.0; 3]);
        assert_near(shown(ColorSpace::Hdr10, 203.0, true, [1.0, 0.0, 0.0])?, [0.5325, 0.3270, 0.2201]);
        Ok(())
    }
}
