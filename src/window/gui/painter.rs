//! Draws egui's triangles with the backend.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ops::Range;

use egui::epaint::{Mesh, Primitive};
use egui::{ClippedPrimitive, Color32, Context, FullOutput, TextureId, pos2};

use super::ImageView;
use super::textures::Textures;
use crate::error::{ensure, misuse};
use crate::gpu::{
    Binding, Blend, Device, Draw, Format, Frame, GraphicsPipeline, GraphicsPipelineDesc, Image, Indices, Load, Numeric,
    Output, PassDesc, Sampler, Use, VertexFormat, VertexLayout, built_in,
};
use crate::{Rect, Result};

/// Samples along each side of a pixel, for an image that is shown at less than half its size.
const THUMBNAIL_TAPS: u32 = 4;

/// What chooses a pipeline.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Shading {
    numeric: Numeric,
    source_is_light: bool,
    one_channel: bool,
    bytes: bool,
    taps: u32,
    blends: bool,
}

impl Shading {
    const MESH: Self = Self {
        numeric: Numeric::Float,
        source_is_light: false,
        one_channel: false,
        bytes: false,
        taps: 1,
        blends: true,
    };

    fn pipeline(self, device: &Device, target_is_light: bool) -> Result<GraphicsPipeline> {
        let fragment = match self.numeric {
            Numeric::Float => built_in!("gui/color.frag")?,
            Numeric::Int => built_in!("gui/signed.frag")?,
            Numeric::Uint => built_in!("gui/unsigned.frag")?,
        };
        let vertex = built_in!("gui/mesh.vert")?;
        let attributes = [VertexFormat::Vec2, VertexFormat::Vec2, VertexFormat::Unorm8x4];
        let desc = GraphicsPipelineDesc {
            constants: &[
                target_is_light.into(),
                self.source_is_light.into(),
                self.one_channel.into(),
                self.taps,
                self.bytes.into(),
            ],
            vertex_layouts: &[VertexLayout::vertices(&attributes)],
            outputs: &[if self.blends { Output::blended(Blend::OVER) } else { Output::REPLACE }],
            ..GraphicsPipelineDesc::new("egui", &vertex, &fragment)
        };
        GraphicsPipeline::new(device, &desc)
    }
}

/// One draw.
struct Batch {
    indices: Range<u32>,
    scissor: Rect,
    image: Image,
    sampler: Sampler,
    shading: Shading,
    levels: [f32; 2],
}

/// All the triangles of one pass.
#[derive(Default)]
struct Drawing {
    mesh: Mesh,
    batches: Vec<Batch>,
    pixels_per_point: f32,
}

impl Drawing {
    fn add(&mut self, mut mesh: Mesh, clip: egui::Rect, image: &Image, sampler: Sampler, shading: Shading) {
        let (clip, bounds) = (clip * self.pixels_per_point, mesh.calc_bounds() * self.pixels_per_point);
        let (least, most) = (clip.min.round().max(bounds.min.floor()), clip.max.round().min(bounds.max.ceil()));
        let least = least.max(pos2(0.0, 0.0));
        let scissor = Rect::new(least.x as i32, least.y as i32, (most.x - least.x) as u32, (most.y - least.y) as u32);
        if !scissor.is_empty() {
            let first = self.mesh.indices.len() as u32;
            // Meshes join only if they name one texture. Here the batch names it.
            mesh.texture_id = TextureId::default();
            self.mesh.append_ref(&mesh);
            let indices = first..self.mesh.indices.len() as u32;
            self.batches.push(Batch { indices, scissor, image: image.clone(), sampler, shading, levels: [0.0, 1.0] });
        }
    }

    fn add_view(
        &mut self,
        ImageView { image, stencil, levels, .. }: &ImageView,
        rect: egui::Rect,
        clip: egui::Rect,
    ) -> Result<()> {
        let format = image.format();
        ensure!(!stencil || format == Format::DepthStencil, FormatMismatch, "{image:?} has no stencil to show");
        let numeric = if *stencil { Numeric::Uint } else { format.numeric() };
        let shrink = image.extent().width as f32 / (rect.width() * self.pixels_per_point);
        let filters = shrink > 1.001 && !format.is_depth() && image.device().adapter().support(format).filter;
        let shading = Shading {
            numeric,
            source_is_light: image.is_linear_light(),
            one_channel: format.channels() == 1,
            bytes: format == Format::Rgba8Uint,
            taps: if shrink > 2.0 && numeric == Numeric::Float { THUMBNAIL_TAPS } else { 1 },
            blends: true,
        };
        let (first, sampler) = (self.batches.len(), if filters { Sampler::LINEAR } else { Sampler::NEAREST });
        self.add(quad(rect, Color32::WHITE), clip, image, sampler, shading);
        // Near is bright, so that what was never drawn to is dark.
        let levels = if format.is_depth() { [levels[1], levels[0]] } else { *levels };
        self.batches[first..].iter_mut().for_each(|batch| batch.levels = levels);
        Ok(())
    }
}

fn quad(rect: egui::Rect, color: Color32) -> Mesh {
    let mut mesh = Mesh::default();
    mesh.add_rect_with_uv(rect, egui::Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)), color);
    mesh
}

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
/// let (context, mut painter) = (egui::Context::default(), GuiPainter::new(&device));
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
    drawing: Drawing,
    pipelines: Pipelines,
}

impl GuiPainter {
    /// A painter with nothing to draw yet.
    pub fn new(device: &Device) -> Self {
        let (textures, drawing, pipelines) = Default::default();
        Self { device: device.clone(), textures, drawing, pipelines }
    }

    /// Takes the shapes and the texture changes out of `output`. Call it for every output of `context`, drawn or not.
    pub fn prepare(&mut self, context: &Context, output: &mut FullOutput) -> Result<()> {
        let drawing = &mut self.drawing;
        drawing.batches.clear();
        drawing.mesh.indices.clear();
        drawing.mesh.vertices.clear();
        drawing.pixels_per_point = output.pixels_per_point;
        self.textures.apply(&self.device, std::mem::take(&mut output.textures_delta))?;
        let shapes = std::mem::take(&mut output.shapes);
        for ClippedPrimitive { clip_rect, primitive } in context.tessellate(shapes, output.pixels_per_point) {
            match primitive {
                Primitive::Mesh(mesh) => {
                    let image = self.textures.get(mesh.texture_id)?;
                    drawing.add(mesh, clip_rect, image, image.desc().sampler.unwrap_or_default(), Shading::MESH);
                }
                Primitive::Clear(rect) => {
                    let (any, shading) =
                        (self.textures.get(TextureId::default())?, Shading { blends: false, ..Shading::MESH });
                    drawing.add(quad(rect, Color32::TRANSPARENT), clip_rect, any, Sampler::NEAREST, shading);
                }
                Primitive::Callback(paint) => {
                    let view = paint.callback.downcast_ref().ok_or_else(|| {
                        misuse!(
                            Value,
                            "an egui paint callback is not ours; draw to an image, and show that with ImageView"
                        )
                    })?;
                    drawing.add_view(view, paint.rect, clip_rect)?;
                }
            }
        }
        Ok(())
    }

    /// The pixels that [`draw`](Self::draw) may change. It is empty if there is nothing to draw.
    pub fn area(&self) -> Rect {
        let union = |a: Rect, b: Rect| {
            let (x, y) = (a.x.min(b.x), a.y.min(b.y));
            let (right, bottom) = (a.right().max(b.right()), a.bottom().max(b.bottom()));
            Rect::new(x, y, (right - i64::from(x)) as u32, (bottom - i64::from(y)) as u32)
        };
        self.drawing.batches.iter().map(|batch| batch.scissor).reduce(union).unwrap_or_default()
    }

    /// Draws what was prepared last over what `target` holds, as one pass called "egui".
    pub fn draw(&mut self, frame: &mut Frame<'_>, target: &Image) -> Result<()> {
        self.textures.upload(frame)?;
        self.pipelines.record(frame, target, Load::Keep, &self.drawing)
    }

    /// Replaces all of `target` with `view`: a picture of an attachment's ids, depth or stencil, with no GUI around it.
    pub fn draw_view(&mut self, frame: &mut Frame<'_>, target: &Image, view: &ImageView) -> Result<()> {
        let rect = egui::Rect::from_min_max(pos2(0.0, 0.0), target.extent().as_vec2().to_array().into());
        let mut drawing = Drawing { pixels_per_point: 1.0, ..Drawing::default() };
        drawing.add_view(view, rect, rect)?;
        drawing.batches.iter_mut().for_each(|batch| batch.shading.blends = false);
        self.pipelines.record(frame, target, Load::Discard, &drawing)
    }
}

/// By shading, and by whether the target holds linear light.
#[derive(Default)]
struct Pipelines(HashMap<(Shading, bool), GraphicsPipeline>);

impl Pipelines {
    fn record(&mut self, frame: &mut Frame<'_>, target: &Image, load: Load, drawing: &Drawing) -> Result<()> {
        let Drawing { mesh, batches, pixels_per_point } = drawing;
        if batches.is_empty() {
            return Ok(());
        }
        let (device, light) = (frame.device().clone(), target.is_linear_light());
        let (vertices, indices) = (frame.upload(&mesh.vertices)?, frame.upload(&mesh.indices)?);
        let points_to_clip = 2.0 * pixels_per_point / target.extent().as_vec2();
        let uses: Vec<Use<'_>> = batches.iter().map(|batch| Use::sampled(&batch.image)).collect();
        frame.pass(&PassDesc { uses: &uses, load: Some(load), ..PassDesc::new("egui", target) }, |pass| {
            batches.iter().try_for_each(|batch| {
                let pipeline = match self.0.entry((batch.shading, light)) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(room) => room.insert(batch.shading.pipeline(&device, light)?),
                };
                let push = [points_to_clip.to_array(), batch.levels];
                let draw = Draw {
                    vertices: batch.indices.clone(),
                    vertex_buffers: &[vertices],
                    indices: Some(Indices::U32(indices)),
                    bindings: &[Binding::Sampled(&batch.image, batch.sampler)],
                    push: bytemuck::bytes_of(&push),
                    scissor: Some(batch.scissor),
                    ..Draw::vertices(0)
                };
                pass.draw(pipeline, &draw)
            })
        })
    }
}
