//! Draws within a render pass.

use std::fmt::Display;
use std::ops::Range;
use std::sync::Arc;

use ash::vk::{self, AccessFlags2 as AccessMask, PipelineStageFlags2 as Stages};

use super::encoder::DynamicState;
use super::recorder::PassRecorder;
use crate::error::{Error, Result, ensure};
use crate::geometry::{Extent, Rect};
use crate::gpu::device::features::Feature;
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

/// How many commands an indirect draw has. They lie end to end, and more than one needs [`Feature::MultiDrawIndirect`].
#[derive(Clone, Copy, Debug)]
#[doc(alias = "MultiDraw")]
pub enum DrawCount<'a> {
    /// So many.
    Fixed(u32),
    /// As many as the GPU finds in a buffer. It needs [`Feature::DrawIndirectCount`].
    Indirect {
        /// A `u32`, which is declared as the commands are.
        count: BufferSlice<'a>,
        /// The most that are drawn, and that there must be room for.
        most: u32,
    },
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
    /// What is added to each index.
    pub base_vertex: i32,
    /// A `VkDrawIndirectCommand` or, with `indices`, a `VkDrawIndexedIndirectCommand`, which replaces `vertices`,
    /// `instances` and `base_vertex`. Its values are trusted.
    pub indirect: Option<BufferSlice<'a>>,
    /// How many commands `indirect` has.
    pub draw_count: DrawCount<'a>,
    /// The shaders' resources, by binding number. For several descriptor sets, see [`Binding::Set`].
    pub bindings: &'a [Binding<'a>],
    /// The push constants.
    pub push: &'a [u8],
    /// Where clip space lands, with -1 at the top left. `None` is the whole target.
    pub viewport: Option<Rect>,
    /// No pixel outside this changes.
    pub scissor: Option<Rect>,
    /// The value that the stencil test compares and writes.
    pub stencil_reference: u8,
    /// The colour of [`Factor::Constant`](crate::gpu::Factor::Constant).
    pub blend_constant: [f32; 4],
}

impl Draw<'_> {
    /// One instance of so many vertices, with no resources.
    pub fn vertices(count: u32) -> Self {
        Self {
            vertices: 0..count,
            instances: 0..1,
            vertex_buffers: &[],
            indices: None,
            base_vertex: 0,
            indirect: None,
            draw_count: DrawCount::Fixed(1),
            bindings: &[],
            push: &[],
            viewport: None,
            scissor: None,
            stencil_reference: 0,
            blend_constant: [0.0; 4],
        }
    }
}

/// Records the draws of one pass.
pub struct RenderPass<'p> {
    pub(super) recorder: PassRecorder<'p>,
    pub(super) is_in_query: bool,
    pub(super) formats: &'p AttachmentFormats,
    colors: &'p [Option<RenderAttachment<'p>>],
    extent: Extent,
    /// The address of the pipeline that was bound last, and what it compiled to here. The frame holds that pipeline, so
    /// no other can have the address.
    last_pipeline: Option<(usize, vk::Pipeline)>,
}

impl<'p> RenderPass<'p> {
    pub(super) fn new(
        recorder: PassRecorder<'p>,
        formats: &'p AttachmentFormats,
        colors: &'p [Option<RenderAttachment<'p>>],
        extent: Extent,
    ) -> Self {
        Self { recorder, is_in_query: false, formats, colors, extent, last_pipeline: None }
    }

    /// The size of the target.
    pub fn extent(&self) -> Extent {
        self.extent
    }

    /// Draws with `pipeline`.
    pub fn draw(&mut self, pipeline: &GraphicsPipeline, draw: &Draw<'_>) -> Result<()> {
        let name = self.recorder.name;
        let layout = pipeline.layout();
        let address = Arc::as_ptr(pipeline.shared()).addr();
        let compiled = match self.last_pipeline {
            Some((last, compiled)) if last == address => compiled,
            _ => {
                self.recorder.device().check_owns(&layout.device, name, &layout.label)?;
                let Some(compiled) = pipeline.compiled_for(name, self.formats, self.colors)? else { return Ok(()) };
                compiled
            }
        };

        let viewport = draw.viewport.unwrap_or(self.extent.rect());
        let scissor = draw.scissor.unwrap_or(viewport).intersect(viewport).intersect(self.extent.rect());
        let has_no_vertices = draw.indirect.is_none() && (draw.vertices.is_empty() || draw.instances.is_empty());
        if scissor.is_empty() || has_no_vertices {
            return Ok(());
        }

        self.set_dynamic_state(DynamicState { viewport, scissor, stencil_reference: draw.stencil_reference })?;
        self.recorder.bind_pipeline(compiled, pipeline.shared());
        self.last_pipeline = Some((address, compiled));
        if pipeline.reads_blend_constant() {
            let (device, commands) = self.recorder.raw();
            // SAFETY: the command buffer is recording, and any constant is valid.
            unsafe { device.cmd_set_blend_constants(commands, &draw.blend_constant) };
        }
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
    /// the pass declared. Your own objects must live until the frame is complete. Where
    /// [`Quirks::needs_color_slot`](crate::gpu::Quirks::needs_color_slot) holds, a pass of depth alone has one colour
    /// attachment, whose format is undefined.
    pub unsafe fn raw<T>(&mut self, record: impl FnOnce(&ash::Device, vk::CommandBuffer) -> T) -> T {
        self.recorder.forget_bindings();
        let (device, commands) = self.recorder.raw();
        record(device, commands)
    }

    /// Records whichever of Vulkan's six draw commands `draw` asks for.
    ///
    /// # Safety
    /// All that it reads must be bound and checked, but for its indirect arguments.
    unsafe fn cmd_draw(&self, draw: &Draw<'_>) -> Result<()> {
        if let Some(arguments) = draw.indirect {
            // SAFETY: by the caller's promise.
            return unsafe { self.cmd_draw_indirect(arguments, draw.draw_count, draw.indices.is_some()) };
        }
        let is_single = matches!(draw.draw_count, DrawCount::Fixed(1));
        ensure!(is_single, Value, "pass '{}': the draw has a draw_count; give it `indirect` too", self.recorder.name);

        let (device, commands) = self.recorder.raw();
        let count = draw.vertices.len() as u32;
        let first = draw.vertices.start;
        let instance_count = draw.instances.len() as u32;
        let first_instance = draw.instances.start;
        // SAFETY: by the caller's promise.
        unsafe {
            match draw.indices {
                None => device.cmd_draw(commands, count, instance_count, first, first_instance),
                Some(_) => {
                    device.cmd_draw_indexed(commands, count, instance_count, first, draw.base_vertex, first_instance)
                }
            }
        }
        Ok(())
    }

    /// # Safety
    /// As for `cmd_draw`.
    unsafe fn cmd_draw_indirect(&self, arguments: BufferSlice<'_>, count: DrawCount<'_>, indexed: bool) -> Result<()> {
        let name = self.recorder.name;
        let (DrawCount::Fixed(most) | DrawCount::Indirect { most, .. }) = count;
        self.check_draw_count(most)?;
        let stride =
            if indexed { size_of::<vk::DrawIndexedIndirectCommand>() } else { size_of::<vk::DrawIndirectCommand>() }
                as u32;
        let buffer = self.recorder.indirect_arguments(arguments, u64::from(most) * u64::from(stride))?;
        let offset = arguments.offset;
        let (device, commands) = self.recorder.raw();
        match count {
            _ if most == 0 => {}
            DrawCount::Fixed(count) => {
                let record =
                    if indexed { ash::Device::cmd_draw_indexed_indirect } else { ash::Device::cmd_draw_indirect };
                // SAFETY: by the caller's promise. The arguments are inside the buffer, and their values are trusted.
                unsafe { record(device, commands, buffer, offset, count, stride) };
            }
            DrawCount::Indirect { count, .. } => {
                let user = format_args!("pass '{name}': DrawCount::Indirect");
                self.recorder.device().require(Feature::DrawIndirectCount, user)?;
                let count_buffer = self.recorder.indirect_arguments(count, size_of::<u32>() as u64)?;
                let record = if indexed {
                    ash::Device::cmd_draw_indexed_indirect_count
                } else {
                    ash::Device::cmd_draw_indirect_count
                };
                // SAFETY: as above, and so is the count.
                unsafe { record(device, commands, buffer, offset, count_buffer, count.offset, most, stride) };
            }
        }
        Ok(())
    }

    fn check_draw_count(&self, count: u32) -> Result<()> {
        let name = self.recorder.name;
        let device = self.recorder.device();
        if count > 1 {
            device.require(Feature::MultiDrawIndirect, format_args!("pass '{name}': a draw of {count} commands"))?;
        }
        let most = device.limits().indirect_draws;
        if count > most {
            return Err(Error::Limit(format!(
                "pass '{name}' has a draw of {count} commands; the device allows {most}"
            )));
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
        let needed = pipeline.vertex_input().buffers.len();
        let given = draw.vertex_buffers.len();
        ensure!(needed == given, VertexLayout, "pass '{name}': '{label}' takes {needed} vertex buffer(s), not {given}");

        let access = Access::buffer(Stages::VERTEX_ATTRIBUTE_INPUT, AccessMask::VERTEX_ATTRIBUTE_READ);
        for (input, &slice) in pipeline.vertex_input().buffers.iter().zip(draw.vertex_buffers) {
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
            let element_bytes = pipeline.vertex_input().element_bytes[input.binding as usize];
            // The last element needs no padding. Even one without attributes must start inside the buffer.
            let before_last = u64::from(elements - 1) * u64::from(input.stride);
            check_reads_inside(&place, before_last + u64::from(element_bytes.max(1)), slice)?;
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
        check_reads_inside(&place, u64::from(count) * u64::from(index_bytes), slice)?;
        let access = Access::buffer(Stages::INDEX_INPUT, AccessMask::INDEX_READ);
        let buffer = self.recorder.checked_buffer(&place, slice, access, index_bytes)?;
        let (device, commands) = self.recorder.raw();
        // SAFETY: the slice is inside the buffer and aligned, and the frame holds the buffer.
        unsafe { device.cmd_bind_index_buffer(commands, buffer, slice.offset, index_type) };
        Ok(())
    }
}

fn check_reads_inside(place: &dyn Display, bytes: u64, slice: BufferSlice<'_>) -> Result<()> {
    let size = slice.size;
    ensure!(bytes <= size, OutOfBounds, "{place}: the draw reads {bytes} bytes, but the slice has {size}");
    Ok(())
}

pub(super) fn rect_2d(Rect { x, y, width, height }: Rect) -> vk::Rect2D {
    vk::Rect2D { offset: vk::Offset2D { x, y }, extent: vk::Extent2D { width, height } }
}
