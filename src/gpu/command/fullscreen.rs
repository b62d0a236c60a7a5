//! The commonest pass, in one call.

use ash::vk::AccessFlags2 as AccessMask;
use smallvec::SmallVec;

use super::frame::Frame;
use super::render_pass::Draw;
use super::rendering::PassDesc;
use super::usage::Use;
use crate::error::Result;
use crate::gpu::pipeline::graphics::GraphicsPipeline;
use crate::gpu::pipeline::layout::LayoutBinding;
use crate::gpu::resource::any::Resource;
use crate::gpu::resource::attachment::Load;
use crate::gpu::resource::attachment_set::USUAL_COLORS;
use crate::gpu::resource::binding::Binding;
use crate::gpu::resource::buffer::{BufferSlice, SliceOrigin};
use crate::gpu::resource::target::Target;

/// The sampled images that every device allows in one shader.
const USUAL_BINDINGS: usize = 16;

impl Frame<'_> {
    /// Records a pass that runs a [full-screen pipeline](GraphicsPipeline::fullscreen) over all of `target`.
    ///
    /// The pass has the pipeline's name, and declares `bindings` as the fragment shader uses them. An attachment that
    /// the pipeline replaces is not loaded, so the shader must not `discard`.
    pub fn fullscreen_pass<'t>(
        &mut self,
        pipeline: &GraphicsPipeline,
        target: impl Into<Target<'t>>,
        bindings: &[Binding<'_>],
        push: &[u8],
    ) -> Result<()> {
        let target = target.into();
        let layout = pipeline.layout();
        let mut uses = SmallVec::<[Use<'_>; USUAL_BINDINGS]>::new();
        for LayoutBinding { descriptor, .. } in &layout.bindings {
            let elements = Binding::elements(Binding::set(bindings, descriptor.set), descriptor.binding);
            uses.extend(elements.iter().filter_map(|&element| use_of(element, descriptor.access)));
        }
        let load = |index| if pipeline.replaces(index) { Load::Discard } else { Load::Keep };
        let loads: SmallVec<[Load; USUAL_COLORS]> = (0..target.colors().len()).map(load).collect();
        let desc = PassDesc { uses: &uses, loads: &loads, ..PassDesc::new(&layout.label, target) };
        self.pass(&desc, |pass| pass.draw(pipeline, &Draw { bindings, push, ..Draw::vertices(3) }))
    }
}

/// The declaration that `binding` needs, if a shader accesses it in this way.
fn use_of(binding: Binding<'_>, access: AccessMask) -> Option<Use<'_>> {
    let storage: Resource<'_> = match binding {
        Binding::Sampled(image, _) | Binding::SampledWith(image, _) => return Some(Use::sampled(image)),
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
