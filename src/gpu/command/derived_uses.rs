//! Passes of one command, whose uses follow from what the command is given.

use ash::vk::{AccessFlags2 as AccessMask, PipelineStageFlags2 as Stages};
use smallvec::SmallVec;

use super::compute::{ComputeDesc, Dispatch, Groups};
use super::frame::Frame;
use super::render_pass::{Draw, DrawCount, Indices};
use super::rendering::PassDesc;
use super::usage::Use;
use crate::error::Result;
use crate::gpu::pipeline::compute::ComputePipeline;
use crate::gpu::pipeline::graphics::GraphicsPipeline;
use crate::gpu::pipeline::layout::{LayoutBinding, PipelineLayout};
use crate::gpu::resource::any::Resource;
use crate::gpu::resource::attachment::Load;
use crate::gpu::resource::attachment_set::USUAL_COLORS;
use crate::gpu::resource::binding::Binding;
use crate::gpu::resource::buffer::{Buffer, BufferSlice, SliceOrigin};
use crate::gpu::resource::target::Target;

/// The sampled images that every device allows in one shader.
const USUAL_BINDINGS: usize = 16;

type Uses<'a> = SmallVec<[Use<'a>; USUAL_BINDINGS]>;

impl Frame<'_> {
    /// Records a compute pass of one dispatch.
    ///
    /// The pass has the pipeline's name, and declares each resource as the shader uses it. What the shader may write is
    /// kept where it does not; [`compute`](Self::compute) with [`Use::overwrite`] can spare that.
    pub fn compute_pass(&mut self, pipeline: &ComputePipeline, dispatch: &Dispatch<'_>) -> Result<()> {
        let layout = pipeline.layout();
        let mut uses = shader_uses(layout, dispatch.bindings);
        if let Groups::Indirect(arguments) = dispatch.groups {
            uses.extend(buffer_of(arguments).map(Use::indirect));
        }
        self.compute(&ComputeDesc { name: &layout.label, uses: &uses }, |pass| pass.dispatch(pipeline, dispatch))
    }

    /// Records a render pass of one draw, with the target's own load operations.
    ///
    /// The pass has the pipeline's name, and declares the draw's buffers, and each binding as the shaders use it.
    pub fn draw_pass<'t>(
        &mut self,
        pipeline: &GraphicsPipeline,
        target: impl Into<Target<'t>>,
        draw: &Draw<'_>,
    ) -> Result<()> {
        self.pass_of_one_draw(pipeline, target.into(), &[], draw)
    }

    /// Records a pass that runs a [full-screen pipeline](GraphicsPipeline::fullscreen) over all of `target`.
    ///
    /// The pass has the pipeline's name, and declares `bindings` as the shaders use them. An attachment that the
    /// pipeline replaces is not loaded, so the shader must not `discard`.
    pub fn fullscreen_pass<'t>(
        &mut self,
        pipeline: &GraphicsPipeline,
        target: impl Into<Target<'t>>,
        bindings: &[Binding<'_>],
        push: &[u8],
    ) -> Result<()> {
        let target = target.into();
        let load = |index| if pipeline.replaces(index) { Load::Discard } else { Load::Keep };
        let loads: SmallVec<[Load; USUAL_COLORS]> = (0..target.colors().len()).map(load).collect();
        self.pass_of_one_draw(pipeline, target, &loads, &Draw { bindings, push, ..Draw::vertices(3) })
    }

    fn pass_of_one_draw(
        &mut self,
        pipeline: &GraphicsPipeline,
        target: Target<'_>,
        loads: &[Load],
        draw: &Draw<'_>,
    ) -> Result<()> {
        let layout = pipeline.layout();
        let mut uses = shader_uses(layout, draw.bindings);
        uses.extend(draw.vertex_buffers.iter().copied().filter_map(buffer_of).map(Use::vertices));
        if let Some(Indices::U16(indices) | Indices::U32(indices)) = draw.indices {
            uses.extend(buffer_of(indices).map(Use::indices));
        }
        uses.extend(draw.indirect.and_then(buffer_of).map(Use::indirect));
        if let DrawCount::Indirect { count, .. } = draw.draw_count {
            uses.extend(buffer_of(count).map(Use::indirect));
        }
        let desc = PassDesc { uses: &uses, loads, ..PassDesc::new(&layout.label, target) };
        self.pass(&desc, |pass| pass.draw(pipeline, draw))
    }
}

fn shader_uses<'a>(layout: &PipelineLayout, bindings: &[Binding<'a>]) -> Uses<'a> {
    let bound = layout.bindings.iter().flat_map(|LayoutBinding { descriptor, pipeline_stages, .. }| {
        let elements = Binding::elements(Binding::set(bindings, descriptor.set), descriptor.binding);
        elements.iter().map(|&element| (element, descriptor.access, *pipeline_stages))
    });
    let written = bound.clone().filter(|(_, access, _)| access.contains(AccessMask::SHADER_STORAGE_WRITE));
    let written = written.map(|(element, ..)| element);

    let mut uses = Uses::new();
    for (element, mut access, stages) in bound {
        if access == AccessMask::SHADER_STORAGE_READ && is_beside_a_write(element, written.clone()) {
            access |= AccessMask::SHADER_STORAGE_WRITE;
        }
        let Some(declared) = use_of(element, access) else { continue };
        if stages.contains(Stages::VERTEX_SHADER) {
            uses.push(declared.in_vertex_shader());
        }
        if stages != Stages::VERTEX_SHADER {
            uses.push(declared);
        }
    }
    uses
}

/// Whether `read` is a slice of a buffer whose other bytes are written. A buffer is tracked whole, so one write must
/// declare both.
fn is_beside_a_write<'a>(read: Binding<'a>, written: impl Iterator<Item = Binding<'a>>) -> bool {
    let place = |binding: Binding<'_>| {
        let Binding::Buffer(slice) = binding else { return None };
        Some((Resource::from(buffer_of(slice)?).address(), slice.offset..slice.offset + slice.size))
    };
    let Some((buffer, bytes)) = place(read) else { return false };
    let mut writes = written.filter_map(place).filter(|(other, _)| *other == buffer).peekable();
    writes.peek().is_some() && writes.all(|(_, other)| other.end <= bytes.start || bytes.end <= other.start)
}

/// An upload has no buffer to declare.
fn buffer_of(slice: BufferSlice<'_>) -> Option<&Buffer> {
    match slice.origin {
        SliceOrigin::Buffer(buffer) => Some(buffer),
        SliceOrigin::Arena { .. } => None,
    }
}

/// The declaration that `binding` needs, if a shader accesses it in this way.
fn use_of(binding: Binding<'_>, access: AccessMask) -> Option<Use<'_>> {
    let storage: Resource<'_> = match binding {
        Binding::Sampled(image, _) | Binding::SampledWith(image, _) => return Some(Use::sampled(image)),
        Binding::Table(table) => return Some(Use::table(table)),
        Binding::Storage(image) => image.into(),
        Binding::Buffer(BufferSlice { origin: SliceOrigin::Buffer(buffer), .. }) => {
            if access == AccessMask::UNIFORM_READ {
                return Some(Use::uniform(buffer));
            }
            buffer.into()
        }
        _ => return None,
    };
    Some(if access.contains(AccessMask::SHADER_STORAGE_WRITE) { Use::write(storage) } else { Use::read(storage) })
}
