//! An attachment as an egui widget.

use std::sync::Arc;

use egui::emath::GuiRounding;
use egui::{PaintCallback, Pos2, Response, Sense, Ui};
use glam::Vec2;

use crate::Extent;
use crate::gpu::Image;

/// The levels that show values as they are.
pub(super) const FULL_RANGE: [f32; 2] = [0.0, 1.0];
/// In pixels. It keeps a size of 399.9999 from losing one.
const ROUNDING_MARGIN: f32 = 0.01;

/// Shows any image that can be sampled inside an egui panel.
///
/// Colour is shown as a window would show it; one channel as grey; depth from white, nearest, to black; ids and other
/// integers in false colour, with -1 (or an unsigned 0) transparent. The image is read when the GUI is painted, so it
/// may be drawn to after this call. Nothing is registered, so an image that a resize has replaced needs no care.
#[derive(Clone, Debug)]
#[must_use = "a view appears only once it is shown"]
pub struct ImageView {
    pub(super) image: Image,
    pub(super) stencil: bool,
    pub(super) levels: [f32; 2],
    bounds: Option<egui::Vec2>,
}

impl ImageView {
    /// The image at one texel to a physical pixel, whatever the display's scale.
    pub fn new(image: &Image) -> Self {
        Self { image: image.clone(), stencil: false, levels: FULL_RANGE, bounds: None }
    }

    /// The stencil of a depth-stencil image, in place of its depth.
    pub fn stencil(image: &Image) -> Self {
        Self { stencil: true, ..Self::new(image) }
    }

    /// Shows the first of these values as black and the second as white, for data that is small, large or signed.
    /// The default is 0 and 1. It has no effect on integers.
    pub fn levels(self, levels: [f32; 2]) -> Self {
        Self { levels, ..self }
    }

    /// Takes up `size` points, and scales the image to fit in the middle of that with its shape kept.
    pub fn fit(self, size: impl Into<egui::Vec2>) -> Self {
        Self { bounds: Some(size.into()), ..self }
    }

    /// The size that a target needs in order to fill the rest of `ui`, in physical pixels. It is never empty.
    pub fn available_extent(ui: &Ui) -> Extent {
        let pixels = ui.available_size() * ui.pixels_per_point() + egui::Vec2::splat(ROUNDING_MARGIN);
        let most = ui.input(|input| input.max_texture_side) as u32;
        Extent::new((pixels.x as u32).min(most).max(1), (pixels.y as u32).min(most).max(1))
    }

    /// Adds the view to `ui`. It senses clicks and drags.
    pub fn show(self, ui: &mut Ui) -> ShownImage {
        let extent = self.image.extent();
        let scale = ui.pixels_per_point();
        let natural = egui::vec2(extent.width as f32, extent.height as f32) / scale;
        let (room, response) = ui.allocate_exact_size(self.bounds.unwrap_or(natural), Sense::click_and_drag());
        let size = self.bounds.map_or(natural, |bounds| natural * (bounds / natural).min_elem());
        let corner = if self.bounds.is_some() { room.center() - size / 2.0 } else { room.min };
        let rect = egui::Rect::from_min_size(corner.round_to_pixels(scale), size.round_to_pixels(scale));
        ui.painter().add(PaintCallback { rect, callback: Arc::new(self) });
        ShownImage { response, rect, extent }
    }
}

/// Where an [`ImageView`] landed, and what the pointer did to it.
#[derive(Clone, Debug)]
pub struct ShownImage {
    /// Its clicks and drags.
    pub response: Response,
    /// The points that the image covers.
    pub rect: egui::Rect,
    extent: Extent,
}

impl ShownImage {
    /// The position in the image's pixels of a point of the GUI. The centre of pixel (0, 0) is (0.5, 0.5).
    pub fn to_pixel(&self, point: Pos2) -> Vec2 {
        Vec2::from(<[f32; 2]>::from(point - self.rect.min)) * self.pixels_per_point()
    }

    /// The inverse of [`to_pixel`](Self::to_pixel).
    pub fn to_point(&self, pixel: Vec2) -> Pos2 {
        self.rect.min + (pixel / self.pixels_per_point()).to_array().into()
    }

    /// The pointer in the image's pixels, unless another widget or window has it. A drag may take it outside.
    pub fn pointer(&self) -> Option<Vec2> {
        let hovering = self.response.hover_pos().filter(|&point| self.rect.contains(point));
        self.response.interact_pointer_pos().or(hovering).map(|point| self.to_pixel(point))
    }

    fn pixels_per_point(&self) -> Vec2 {
        self.extent.as_vec2() / Vec2::new(self.rect.width(), self.rect.height()).max(Vec2::splat(f32::EPSILON))
    }
}
