//! Draws within a render pass.

use std::fmt::Display;
use std::ops::Range;

use ash::vk::{self, AccessFlags2 as AccessMask, PipelineStageFlags2 as Stages};

use super::encoder::DynamicState;
use super::recorder::PassRecorder;
use crate::error::{Result, ensure};
use crate::geometry::{Extent, Rect};
use crate::gpu::format::Clear;
use crate::gpu::pipeline::graphics::GraphicsPipeline;
use crate::gpu::resource::attachment_set::{AttachmentFormats, RenderAttachment};
use crate::gpu::resource::binding::Binding;
use crate::gpu::resource::buffer::BufferSlice;
use crate::gpu::sync::access::Access;

/// What the offset of a vertex buffer must be a multiple of: the size of the widest component of any attribute.
const VERTEX_ALIGNMENT: u32 = 4;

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
    recorder: PassRecorder<'p>,
    formats: &'p AttachmentFormats,
    colors: &'p [Option<RenderAttachment<'p>>],
    extent: Extent,
}

impl<'p> RenderPass<'p> {
    pub(super) fn new(
        recorder: PassRecorder<'p>,
        formats: &'p AttachmentFormats,
        colors: &'p [Option<RenderAttachment<'p>>],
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
        let name = self.recorder.name;
        let layout = pipeline.layout();
        self.recorder.device().check_owns(&layout.device, name, &layout.label)?;
        let Some(compiled) = pipeline.compiled_for(name, self.formats, self.colors)? else { return Ok(()) };

        let viewport = draw.viewport.unwrap_or(self.extent.rect());
        let scissor = draw.scissor.unwrap_or(viewport).intersect(viewport).intersect(self.extent.rect());
        let has_no_vertices = draw.indirect.is_none() && (draw.vertices.is_empty() || draw.instances.is_empty());
        if scissor.is_empty() || has_no_vertices {
            return Ok(());
        }

        self.set_dynamic_state(DynamicState { viewport, scissor, stencil_reference: draw.stencil_reference })?;
        self.recorder.bind_pipeline(compiled, pipeline.shared());
        self.recorder.bind(layout, draw.bindings, draw.push)?;
        self.bind_vertices(pipeline, draw)?;
        self.bind_indices(draw)?;
        // SAFETY: the pipeline was compiled for these attachments, all that it needs is bound, and every range known to
        // the host is checked. Robust buffer access bounds the vertices that indices name.
        unsafe { self.cmd_draw(draw) }?;
        self.recorder.encoder.count_draw();
        Ok(())
    }

    /// Sets the stencil to `value` within `rect`.
    pub fn clear_stencil(&mut self, rect: Rect, value: u8) -> Result<()> {
        ensure!(
            self.formats.has_stencil(),
            MissingAttachment,
            "pass '{}' has no stencil; add Format::DepthStencil to its target",
            self.recorder.name
        );
        ensure!(
            !self.formats.read_only_depth,
            Feedback,
            "pass '{}' cannot clear a stencil that is read-only; drop with_read_only_depth()",
            self.recorder.name
        );
        let rect = rect.intersect(self.extent.rect());
        if rect.is_empty() {
            return Ok(());
        }
        let attachment = vk::ClearAttachment::default()
            .aspect_mask(vk::ImageAspectFlags::STENCIL)
            .clear_value(Clear::DepthStencil(0.0, value).raw(false));
        let area = vk::ClearRect { rect: rect_2d(rect), base_array_layer: 0, layer_count: 1 };
        let (device, commands) = self.recorder.raw();
        // SAFETY: the pass has a stencil attachment, and the rectangle is inside it.
        unsafe { device.cmd_clear_attachments(commands, &[attachment], &[area]) };
        Ok(())
    }

    /// Records your own commands inside the pass. They must bind and set all that they need, and later draws do too.
    ///
    /// # Safety
    /// The commands must be valid inside dynamic rendering to this target, and may touch ashglow's resources only as
    /// the pass declared. Your own objects must live until the frame is complete.
    pub unsafe fn raw<T>(&mut self, record: impl FnOnce(&ash::Device, vk::CommandBuffer) -> T) -> T {
        self.recorder.forget_bindings();
        let (device, commands) = self.recorder.raw();
        record(device, commands)
    }

    /// Records whichever of Vulkan's four draw commands `draw` asks for.
    ///
    /// # Safety
    /// All that it reads must be bound and checked, but for its indirect arguments.
    unsafe fn cmd_draw(&self, draw: &Draw<'_>) -> Result<()> {
        let (device, commands) = self.recorder.raw();
        let count = draw.vertices.len() as u32;
        let first = draw.vertices.start;
        let instance_count = draw.instances.len() as u32;
        let first_instance = draw.instances.start;
        match (draw.indirect, draw.indices) {
            // SAFETY: by the caller's promise.
            (None, None) => unsafe { device.cmd_draw(commands, count, instance_count, first, first_instance) },
            // SAFETY: by the caller's promise.
            (None, Some(_)) => unsafe {
                device.cmd_draw_indexed(commands, count, instance_count, first, 0, first_instance)
            },
            (Some(arguments), None) => {
                let buffer = self.recorder.indirect_arguments::<vk::DrawIndirectCommand>(arguments)?;
                // SAFETY: by the caller's promise. The arguments are inside the buffer, and their values are trusted.
                unsafe { device.cmd_draw_indirect(commands, buffer, arguments.offset, 1, 0) };
            }
            (Some(arguments), Some(_)) => {
                let buffer = self.recorder.indirect_arguments::<vk::DrawIndexedIndirectCommand>(arguments)?;
                // SAFETY: as above.
                unsafe { device.cmd_draw_indexed_indirect(commands, buffer, arguments.offset, 1, 0) };
            }
        }
        Ok(())
    }

    fn set_dynamic_state(&mut self, state: DynamicState) -> Result<()> {
        if self.recorder.encoder.bound().dynamic == Some(state) {
            return Ok(());
        }
        let DynamicState { viewport, scissor, stencil_reference } = state;
        // A viewport of this size that touches the target is also within `viewportBoundsRange`.
        let most = self.recorder.device().limits().image_size;
        ensure!(
            viewport.width.max(viewport.height) <= most,
            Value,
            "pass '{}': the viewport is {viewport}; the device allows {most} pixels a side",
            self.recorder.name
        );
        let viewport = vk::Viewport {
            x: viewport.x as f32,
            y: viewport.y as f32,
            width: viewport.width as f32,
            height: viewport.height as f32,
            min_depth: 0.0,
            max_depth: 1.0,
        };
        let (device, commands) = self.recorder.raw();
        // SAFETY: the viewport is checked above, and the scissor is inside the target.
        unsafe {
            device.cmd_set_viewport(commands, 0, &[viewport]);
            device.cmd_set_scissor(commands, 0, &[rect_2d(scissor)]);
            device.cmd_set_stencil_reference(commands, vk::StencilFaceFlags::FRONT_AND_BACK, stencil_reference.into());
        }
        self.recorder.encoder.bound().dynamic = Some(state);
        Ok(())
    }

    fn bind_vertices(&self, pipeline: &GraphicsPipeline, draw: &Draw<'_>) -> Result<()> {
        let name = self.recorder.name;
        let label = &pipeline.layout().label;
        let needed = pipeline.vertex_buffers().len();
        let given = draw.vertex_buffers.len();
        ensure!(needed == given, VertexLayout, "pass '{name}': '{label}' takes {needed} vertex buffer(s), not {given}");

        let access = Access::buffer(Stages::VERTEX_ATTRIBUTE_INPUT, AccessMask::VERTEX_ATTRIBUTE_READ);
        for (input, &slice) in pipeline.vertex_buffers().iter().zip(draw.vertex_buffers) {
            let place = format_args!("pass '{name}', pipeline '{label}', vertex buffer {}", input.binding);
            // Where only the GPU knows how many are read, there must at least be one.
            let elements = if draw.indirect.is_some() {
                1
            } else if input.input_rate == vk::VertexInputRate::INSTANCE {
                draw.instances.end
            } else if draw.indices.is_some() {
                1
            } else {
                draw.vertices.end
            };
            check_reads_inside(&place, elements, input.stride, slice)?;
            let buffer = self.recorder.checked_buffer(&place, slice, access, VERTEX_ALIGNMENT)?;
            let (device, commands) = self.recorder.raw();
            // SAFETY: the slice is inside the buffer, and the frame holds that.
            unsafe { device.cmd_bind_vertex_buffers(commands, input.binding, &[buffer], &[slice.offset]) };
        }
        Ok(())
    }

    fn bind_indices(&self, draw: &Draw<'_>) -> Result<()> {
        let (slice, index_bytes, index_type) = match draw.indices {
            None => return Ok(()),
            Some(Indices::U16(slice)) => (slice, 2, vk::IndexType::UINT16),
            Some(Indices::U32(slice)) => (slice, 4, vk::IndexType::UINT32),
        };
        let place = format_args!("pass '{}', index buffer", self.recorder.name);
        let count = if draw.indirect.is_some() { 1 } else { draw.vertices.end };
        check_reads_inside(&place, count, index_bytes, slice)?;
        let access = Access::buffer(Stages::INDEX_INPUT, AccessMask::INDEX_READ);
        let buffer = self.recorder.checked_buffer(&place, slice, access, index_bytes)?;
        let (device, commands) = self.recorder.raw();
        // SAFETY: the slice is inside the buffer and aligned, and the frame holds the buffer.
        unsafe { device.cmd_bind_index_buffer(commands, buffer, slice.offset, index_type) };
        Ok(())
    }
}

fn check_reads_inside(place: &dyn Display, elements: u32, stride: u32, slice: BufferSlice<'_>) -> Result<()> {
    // Even with a stride of 0, the offset that is bound must be inside the buffer.
    let bytes = (u64::from(elements) * u64::from(stride)).max(1);
    let size = slice.size;
    ensure!(bytes <= size, OutOfBounds, "{place}: the draw reads {bytes} bytes, but the slice has {size}");
    Ok(())
}

pub(super) fn rect_2d(Rect { x, y, width, height }: Rect) -> vk::Rect2D {
    vk::Rect2D { offset: vk::Offset2D { x, y }, extent: vk::Extent2D { width, height } }
}
