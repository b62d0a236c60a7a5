//! Draws egui's triangles with the backend.

use egui::epaint::Primitive;
use egui::{ClippedPrimitive, Color32, Context, FullOutput, Pos2, TextureId};

use super::batches::{Batches, Paint};
use super::textures::Textures;
use super::view::ImageView;
use crate::error::misuse;
use crate::gpu::{Device, Frame, Image, Load};
use crate::{Rect, Result};

/// Draws egui's output to any colour image. It needs no window, so it also serves your own event loop, and tests.
///
/// ```
/// use ashglow::gpu::{Device, DeviceDesc, Format, Image, ImageDesc, Queue, QueueDesc};
/// use ashglow::window::gui::{GuiPainter, egui};
/// use ashglow::Extent;
///
/// let device = Device::new(&DeviceDesc::default())?;
/// let mut queue = Queue::new(&device, &QueueDesc::default())?;
/// let target = Image::new(&device, &ImageDesc::new("target", Extent::new(200, 100), Format::Rgba8))?;
/// let context = egui::Context::default();
/// let mut painter = GuiPainter::new(&device);
///
/// let mut output = context.run_ui(egui::RawInput::default(), |ui| drop(ui.label("Hello")));
/// painter.prepare(&context, &mut output)?;
/// let mut frame = queue.begin_frame()?;
/// painter.draw(&mut frame, &target)?;
/// let picture = frame.read_image(&target)?;
/// frame.submit()?;
/// assert!(picture.bitmap()?.pixels().iter().any(|pixel| pixel[3] > 0));
/// # Ok::<(), ashglow::Error>(())
/// ```
pub struct GuiPainter {
    device: Device,
    textures: Textures,
    batches: Batches,
}

impl GuiPainter {
    /// A painter with nothing to draw yet.
    pub fn new(device: &Device) -> Self {
        Self { device: device.clone(), textures: Textures::default(), batches: Batches::new(1.0) }
    }

    /// Takes the shapes and the texture changes out of `output`. Call it for every output of `context`, drawn or not.
    pub fn prepare(&mut self, context: &Context, output: &mut FullOutput) -> Result<()> {
        let pixels_per_point = output.pixels_per_point;
        self.batches = Batches::new(pixels_per_point);
        self.textures.apply(&self.device, std::mem::take(&mut output.textures_delta))?;
        let shapes = std::mem::take(&mut output.shapes);
        for ClippedPrimitive { clip_rect, primitive } in context.tessellate(shapes, pixels_per_point) {
            match primitive {
                Primitive::Mesh(mesh) => {
                    let paint = Paint::texture(self.textures.get(mesh.texture_id)?);
                    self.batches.add_mesh(mesh, clip_rect, paint);
                }
                Primitive::Clear(rect) => {
                    // Under a transparent tint, any texture will do.
                    let paint = Paint::texture(self.textures.get(TextureId::default())?).replacing();
                    self.batches.add_quad(rect, Color32::TRANSPARENT, clip_rect, paint);
                }
                Primitive::Callback(callback) => {
                    let Some(view) = callback.callback.downcast_ref() else {
                        let fix = "draw to an image, and show that with ImageView";
                        return Err(misuse!(Value, "an egui paint callback is not ours; {fix}"));
                    };
                    let paint = Paint::view(view, callback.rect.width() * pixels_per_point)?;
                    self.batches.add_quad(callback.rect, Color32::WHITE, clip_rect, paint);
                }
            }
        }
        Ok(())
    }

    /// The pixels that [`draw`](Self::draw) may change. It is empty if there is nothing to draw.
    pub fn area(&self) -> Rect {
        self.batches.area()
    }

    /// Draws what was prepared last over what `target` holds, as one pass called "egui".
    pub fn draw(&mut self, frame: &mut Frame<'_>, target: &Image) -> Result<()> {
        self.textures.upload(frame)?;
        self.batches.record(frame, target, Load::Keep)
    }

    /// Replaces all of `target` with `view`: a picture of an attachment's ids, depth or stencil, with no GUI around it.
    pub fn draw_view(&mut self, frame: &mut Frame<'_>, target: &Image, view: &ImageView) -> Result<()> {
        let rect = egui::Rect::from_min_max(Pos2::ZERO, target.extent().as_vec2().to_array().into());
        let mut batches = Batches::new(1.0);
        batches.add_quad(rect, Color32::WHITE, rect, Paint::view(view, rect.width())?.replacing());
        batches.record(frame, target, Load::Discard)
    }
}
