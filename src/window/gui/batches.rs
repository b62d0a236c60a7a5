//! egui's triangles as one mesh, cut into draws.

use std::ops::Range;

use egui::epaint::Mesh;
use egui::{Color32, Pos2, TextureId, pos2};

use super::shading::{GuiPush, Shading};
use super::view::{FULL_RANGE, ImageView};
use crate::error::ensure;
use crate::gpu::{Binding, Draw, Format, Frame, Image, Indices, Load, Numeric, PassDesc, Sampler, Use};
use crate::{Rect, Result};

/// An image with more texels than this to a pixel is filtered. The margin keeps one that is shown at its own size
/// exact.
const FILTERED_ABOVE: f32 = 1.001;
/// An image with more texels than this to a pixel is a thumbnail, for which one linear sample would skip some.
const THUMBNAIL_ABOVE: f32 = 2.0;
/// Samples along each side of a thumbnail's pixel.
const THUMBNAIL_TAPS: u32 = 4;

/// What a batch's triangles are filled with.
pub(super) struct Paint {
    image: Image,
    sampler: Sampler,
    shading: Shading,
    levels: [f32; 2],
}

impl Paint {
    /// One of egui's own textures.
    pub fn texture(image: &Image) -> Self {
        let sampler = image.desc().sampler.unwrap_or_default();
        Self { image: image.clone(), sampler, shading: Shading::MESH, levels: FULL_RANGE }
    }

    /// The image of `view`, shown so many pixels wide.
    pub fn view(view: &ImageView, width: f32) -> Result<Self> {
        let ImageView { image, stencil, levels: [black, white], .. } = view;
        let format = image.format();
        ensure!(!stencil || format == Format::DepthStencil, FormatMismatch, "{image:?} has no stencil to show");
        let numeric = if *stencil { Numeric::Uint } else { format.numeric() };
        let texels_per_pixel = image.extent().width as f32 / width;
        let can_filter = !format.is_depth() && image.device().adapter().support(format).filter;
        let is_thumbnail = texels_per_pixel > THUMBNAIL_ABOVE && numeric == Numeric::Float;
        Ok(Self {
            image: image.clone(),
            sampler: if can_filter && texels_per_pixel > FILTERED_ABOVE { Sampler::LINEAR } else { Sampler::NEAREST },
            shading: Shading {
                numeric,
                source_is_linear: image.is_linear_light(),
                one_channel: format.channels() == 1,
                color_bytes: format == Format::Rgba8Uint,
                taps: if is_thumbnail { THUMBNAIL_TAPS } else { 1 },
                blends: true,
            },
            // Near is bright, so that what was never drawn to is dark.
            levels: if format.is_depth() { [*white, *black] } else { [*black, *white] },
        })
    }

    /// The same, in place of what is under it rather than over that.
    pub fn replacing(mut self) -> Self {
        self.shading.blends = false;
        self
    }
}

/// One draw.
struct Batch {
    indices: Range<u32>,
    scissor: Rect,
    paint: Paint,
}

/// All the triangles of one pass.
pub(super) struct Batches {
    mesh: Mesh,
    batches: Vec<Batch>,
    pixels_per_point: f32,
}

impl Batches {
    pub fn new(pixels_per_point: f32) -> Self {
        Self { mesh: Mesh::default(), batches: Vec::new(), pixels_per_point }
    }

    pub fn add_mesh(&mut self, mut mesh: Mesh, clip: egui::Rect, paint: Paint) {
        // The scissor hugs the mesh, so that `area` is no larger than it must be.
        let clip = clip * self.pixels_per_point;
        let bounds = mesh.calc_bounds() * self.pixels_per_point;
        let min = clip.min.round().max(bounds.min.floor()).max(Pos2::ZERO);
        let size = clip.max.round().min(bounds.max.ceil()) - min;
        let scissor = Rect::new(min.x as i32, min.y as i32, size.x as u32, size.y as u32);
        if scissor.is_empty() {
            return;
        }
        let first = self.mesh.indices.len() as u32;
        // Meshes join only if they name one texture. Here the batch names it.
        mesh.texture_id = TextureId::default();
        self.mesh.append_ref(&mesh);
        self.batches.push(Batch { indices: first..self.mesh.indices.len() as u32, scissor, paint });
    }

    /// Adds all of the paint's image, stretched over `rect`.
    pub fn add_quad(&mut self, rect: egui::Rect, tint: Color32, clip: egui::Rect, paint: Paint) {
        let mut mesh = Mesh::default();
        mesh.add_rect_with_uv(rect, egui::Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)), tint);
        self.add_mesh(mesh, clip, paint);
    }

    /// The pixels that `record` may change.
    pub fn area(&self) -> Rect {
        self.batches.iter().map(|batch| batch.scissor).reduce(union).unwrap_or_default()
    }

    /// Draws them as one pass, if there are any.
    pub fn record(&self, frame: &mut Frame<'_>, target: &Image, load: Load) -> Result<()> {
        if self.batches.is_empty() {
            return Ok(());
        }
        let vertices = frame.upload(&self.mesh.vertices)?;
        let indices = frame.upload(&self.mesh.indices)?;
        let points_to_clip = (2.0 * self.pixels_per_point / target.extent().as_vec2()).to_array();
        let pipelines = self.batches.iter().map(|batch| batch.paint.shading.pipeline(frame, target));
        let pipelines = pipelines.collect::<Result<Vec<_>>>()?;
        let uses: Vec<Use<'_>> = self.batches.iter().map(|batch| Use::sampled(&batch.paint.image)).collect();

        frame.pass(&PassDesc { uses: &uses, load: Some(load), ..PassDesc::new("egui", target) }, |pass| {
            for (batch, pipeline) in self.batches.iter().zip(&pipelines) {
                let push = GuiPush { points_to_clip, levels: batch.paint.levels };
                let draw = Draw {
                    vertices: batch.indices.clone(),
                    vertex_buffers: &[vertices],
                    indices: Some(Indices::U32(indices)),
                    bindings: &[Binding::Sampled(&batch.paint.image, batch.paint.sampler)],
                    push: bytemuck::bytes_of(&push),
                    scissor: Some(batch.scissor),
                    ..Draw::vertices(0)
                };
                pass.draw(pipeline, &draw)?;
            }
            Ok(())
        })
    }
}

fn union(a: Rect, b: Rect) -> Rect {
    let x = a.x.min(b.x);
    let y = a.y.min(b.y);
    let width = a.right().max(b.right()) - i64::from(x);
    let height = a.bottom().max(b.bottom()) - i64::from(y);
    Rect::new(x, y, width as u32, height as u32)
}
