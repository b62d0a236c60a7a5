//! The commonest pass, in one call.

use ash::vk::AccessFlags2 as Mask;
use smallvec::SmallVec;

use super::binding::Binding;
use super::frame::Frame;
use super::render_pass::Draw;
use super::rendering::PassDesc;
use super::usage::{Resource, Use};
use crate::error::Result;
use crate::gpu::pipeline::graphics::GraphicsPipeline;
use crate::gpu::resource::buffer::{BufferSlice, Origin};
use crate::gpu::resource::framebuffer::{Load, Target};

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
        let (layout, target) = (&pipeline.0.layout, target.into());
        let mut uses = SmallVec::<[Use<'_>; 16]>::new();
        for descriptor in layout.entries.iter().map(|entry| &entry.descriptor) {
            let storage = |resource| match descriptor.access.contains(Mask::SHADER_STORAGE_WRITE) {
                true => Use::write(resource),
                false => Use::read(resource),
            };
            let elements = match bindings.get(descriptor.binding as usize) {
                Some(Binding::Array(elements)) => elements,
                one => one.map_or(&[][..], std::slice::from_ref),
            };
            uses.extend(elements.iter().filter_map(|element| match *element {
                Binding::Sampled(image, _) => Some(Use::sampled(image)),
                Binding::Storage(image) => Some(storage(Resource::Image(image))),
                Binding::Buffer(BufferSlice { origin: Origin::Buffer(buffer), .. }) => match descriptor.access {
                    Mask::UNIFORM_READ => Some(Use::uniform(buffer)),
                    _ => Some(storage(Resource::Buffer(buffer))),
                },
                _ => None,
            }));
        }
        let load = |index| if pipeline.replaces(index) { Load::Discard } else { Load::Keep };
        let loads: SmallVec<[Load; 8]> = (0..target.colors().len()).map(load).collect();
        let desc = PassDesc { uses: &uses, loads: &loads, ..PassDesc::new(&layout.label, target) };
        self.pass(&desc, |pass| pass.draw(pipeline, &Draw { bindings, push, ..Draw::vertices(3) }))
    }
}
