//! Draws within a render pass.

use std::ops::Range;

use ash::vk::{self, AccessFlags2 as Mask, PipelineStageFlags2 as Stages};

use super::binding::Binding;
use super::recorder::Recorder;
use super::rendering::{Drawn, Formats};
use crate::error::{Result, ensure};
use crate::geometry::{Extent, Rect};
use crate::gpu::format::{Clear, Format};
use crate::gpu::pipeline::graphics::GraphicsPipeline;
use crate::gpu::resource::buffer::BufferSlice;
use crate::gpu::sync::access::Access;

/// An index buffer.
#[derive(Clone, Copy, Debug)]
pub enum Indices<'a> {
    /// 16-bit indices.
    U16(BufferSlice<'a>),
    /// 32-bit indices.
    U32(BufferSlice<'a>),
}

/// One draw, with everything that it needs. Nothing carries over from the draw before.
#[derive(Clone, Debug)]
pub struct Draw<'a> {
    /// The vertices to draw or, with `indices`, the indices.
    pub vertices: Range<u32>,
    /// The instances to draw.
    pub instances: Range<u32>,
    /// One for each of the pipeline's vertex layouts.
    pub vertex_buffers: &'a [BufferSlice<'a>],
    /// The index buffer.
    pub indices: Option<Indices<'a>>,
    /// A `VkDrawIndirectCommand` or, with `indices`, a `VkDrawIndexedIndirectCommand`, which replaces `vertices` and
    /// `instances`. Its values are trusted.
    pub indirect: Option<BufferSlice<'a>>,
    /// The shaders' resources, by binding number.
    pub bindings: &'a [Binding<'a>],
    /// The push constants.
    pub push: &'a [u8],
    /// Where clip space lands, with -1 at the top left. `None` is the whole target.
    pub viewport: Option<Rect>,
    /// No pixel outside this changes.
    pub scissor: Option<Rect>,
    /// The value that the stencil test compares and writes.
    pub stencil_reference: u8,
}

impl Draw<'_> {
    /// One instance of so many vertices, with no resources.
    pub fn vertices(count: u32) -> Self {
        Self {
            vertices: 0..count,
            instances: 0..1,
            vertex_buffers: &[],
            indices: None,
            indirect: None,
            bindings: &[],
            push: &[],
            viewport: None,
            scissor: None,
            stencil_reference: 0,
        }
    }
}

/// Records the draws of one pass.
pub struct RenderPass<'p> {
    recorder: Recorder<'p>,
    formats: &'p Formats,
    colors: &'p [Option<Drawn<'p>>],
    extent: Extent,
}

impl<'p> RenderPass<'p> {
    pub(in crate::gpu) fn new(
        recorder: Recorder<'p>,
        formats: &'p Formats,
        colors: &'p [Option<Drawn<'p>>],
        extent: Extent,
    ) -> Self {
        Self { recorder, formats, colors, extent }
    }

    /// The size of the target.
    pub fn extent(&self) -> Extent {
        self.extent
    }

    /// Draws with `pipeline`.
    pub fn draw(&mut self, pipeline: &GraphicsPipeline, draw: &Draw<'_>) -> Result<()> {
        let (name, layout) = (self.recorder.name, &pipeline.0.layout);
        self.recorder.slot.device.owns(&layout.device, name, &layout.label)?;
        let Some(compiled) = pipeline.compiled_for(name, self.formats, self.colors)? else { return Ok(()) };
        let viewport = draw.viewport.unwrap_or(self.extent.rect());
        let scissor = draw.scissor.unwrap_or(viewport).intersect(viewport).intersect(self.extent.rect());
        if scissor.is_empty() || (draw.indirect.is_none() && (draw.vertices.is_empty() || draw.instances.is_empty())) {
            return Ok(());
        }
        self.set_dynamic_state(viewport, scissor, draw.stencil_reference)?;
        self.recorder.set_pipeline(compiled, &pipeline.0);
        self.recorder.bind(layout, draw.bindings, draw.push)?;
        self.bind_vertices(pipeline, draw)?;
        self.bind_indices(draw)?;

        let (raw, commands) = self.recorder.raw();
        let (count, instances) = (draw.vertices.len() as u32, draw.instances.len() as u32);
        let (first, first_instance) = (draw.vertices.start, draw.instances.start);
        let words = if draw.indices.is_some() { 5 } else { 4 };
        let arguments = |slice: BufferSlice<'_>| Ok((self.recorder.arguments(slice, 4 * words)?, slice.offset));
        let indirect = draw.indirect.map(arguments).transpose()?;
        // SAFETY: the pipeline was compiled for these attachments, all that it needs is bound, and every range known to
        // the host is checked. Robust buffer access bounds the vertices that indices name.
        unsafe {
            match (indirect, draw.indices.is_some()) {
                (None, false) => raw.cmd_draw(commands, count, instances, first, first_instance),
                (None, true) => raw.cmd_draw_indexed(commands, count, instances, first, 0, first_instance),
                (Some((buffer, offset)), false) => raw.cmd_draw_indirect(commands, buffer, offset, 1, 0),
                (Some((buffer, offset)), true) => raw.cmd_draw_indexed_indirect(commands, buffer, offset, 1, 0),
            }
        }
        self.recorder.slot.log.counters.draws += 1;
        Ok(())
    }

    /// Sets the stencil to `value` within `rect`.
    pub fn clear_stencil(&mut self, rect: Rect, value: u8) -> Result<()> {
        let (name, has_stencil) = (self.recorder.name, self.formats.depth == Some(Format::DepthStencil));
        ensure!(has_stencil, MissingAttachment, "pass '{name}' has no stencil; add Format::DepthStencil to its target");
        let rect = rect.intersect(self.extent.rect());
        if !rect.is_empty() {
            let clear_value = Clear::DepthStencil(0.0, value).raw(false);
            let attachment =
                vk::ClearAttachment { aspect_mask: vk::ImageAspectFlags::STENCIL, color_attachment: 0, clear_value };
            let area = vk::ClearRect { rect: raw_rect(rect), base_array_layer: 0, layer_count: 1 };
            let (raw, commands) = self.recorder.raw();
            // SAFETY: the pass has a stencil attachment, and the rectangle is inside it.
            unsafe { raw.cmd_clear_attachments(commands, &[attachment], &[area]) };
        }
        Ok(())
    }

    /// Records your own commands inside the pass. They must bind and set all that they need, and later draws do too.
    ///
    /// # Safety
    /// The commands must be valid inside dynamic rendering to this target, and may touch ashglow's resources only as the
    /// pass declared. Your own objects must live until the frame is complete.
    pub unsafe fn raw<T>(&mut self, record: impl FnOnce(&ash::Device, vk::CommandBuffer) -> T) -> T {
        self.recorder.forget_bindings();
        let (raw, commands) = self.recorder.raw();
        record(raw, commands)
    }

    fn set_dynamic_state(&mut self, viewport: Rect, scissor: Rect, reference: u8) -> Result<()> {
        if self.recorder.slot.bound.dynamic == Some((viewport, scissor, reference)) {
            return Ok(());
        }
        // A viewport of this size that touches the target is also within `viewportBoundsRange`.
        let (name, most) = (self.recorder.name, self.recorder.slot.device.limits().image_size);
        let fits = viewport.width.max(viewport.height) <= most;
        ensure!(fits, Value, "pass '{name}': the viewport is {viewport}; the device allows {most} pixels a side");
        let ([x, y], [width, height]) = (viewport.origin().into(), viewport.extent().as_vec2().into());
        let (raw, commands) = self.recorder.raw();
        // SAFETY: the viewport is checked above, and the scissor is inside the target.
        unsafe {
            raw.cmd_set_viewport(commands, 0, &[vk::Viewport { x, y, width, height, min_depth: 0.0, max_depth: 1.0 }]);
            raw.cmd_set_scissor(commands, 0, &[raw_rect(scissor)]);
            raw.cmd_set_stencil_reference(commands, vk::StencilFaceFlags::FRONT_AND_BACK, reference.into());
        }
        self.recorder.slot.bound.dynamic = Some((viewport, scissor, reference));
        Ok(())
    }

    fn bind_vertices(&self, pipeline: &GraphicsPipeline, draw: &Draw<'_>) -> Result<()> {
        let (name, label, layouts) = (self.recorder.name, &pipeline.0.layout.label, &pipeline.0.vertex_buffers);
        let (needed, given) = (layouts.len(), draw.vertex_buffers.len());
        ensure!(needed == given, VertexLayout, "pass '{name}': '{label}' takes {needed} vertex buffer(s), not {given}");
        let access =
            Access::new(Stages::VERTEX_ATTRIBUTE_INPUT, Mask::VERTEX_ATTRIBUTE_READ, vk::ImageLayout::UNDEFINED);
        for (layout, &slice) in layouts.iter().zip(draw.vertex_buffers) {
            let place = format_args!("pass '{name}', pipeline '{label}', vertex buffer {}", layout.binding);
            let elements = match layout.input_rate {
                _ if draw.indirect.is_some() => 1,
                vk::VertexInputRate::INSTANCE => draw.instances.end,
                _ if draw.indices.is_some() => 1,
                _ => draw.vertices.end,
            };
            let (bytes, size) = ((u64::from(elements) * u64::from(layout.stride)).max(1), slice.size);
            ensure!(bytes <= size, OutOfBounds, "{place}: the draw reads {bytes} bytes, but the slice has {size}");
            let buffer = self.recorder.buffer(&place, slice, access, 4)?;
            let (raw, commands) = self.recorder.raw();
            // SAFETY: the slice is inside the buffer, and the frame holds that.
            unsafe { raw.cmd_bind_vertex_buffers(commands, layout.binding, &[buffer], &[slice.offset]) };
        }
        Ok(())
    }

    fn bind_indices(&self, draw: &Draw<'_>) -> Result<()> {
        let (slice, width, kind) = match draw.indices {
            None => return Ok(()),
            Some(Indices::U16(slice)) => (slice, 2, vk::IndexType::UINT16),
            Some(Indices::U32(slice)) => (slice, 4, vk::IndexType::UINT32),
        };
        let place = format_args!("pass '{}', index buffer", self.recorder.name);
        let count = if draw.indirect.is_some() { 1 } else { draw.vertices.end };
        let (bytes, size) = (u64::from(count) * u64::from(width), slice.size);
        ensure!(bytes <= size, OutOfBounds, "{place}: the draw reads {bytes} bytes, but the slice has {size}");
        let access = Access::new(Stages::INDEX_INPUT, Mask::INDEX_READ, vk::ImageLayout::UNDEFINED);
        let buffer = self.recorder.buffer(&place, slice, access, width)?;
        let (raw, commands) = self.recorder.raw();
        // SAFETY: the slice is inside the buffer and aligned, and the frame holds the buffer.
        unsafe { raw.cmd_bind_index_buffer(commands, buffer, slice.offset, kind) };
        Ok(())
    }
}

fn raw_rect(Rect { x, y, width, height }: Rect) -> vk::Rect2D {
    vk::Rect2D { offset: vk::Offset2D { x, y }, extent: vk::Extent2D { width, height } }
}
