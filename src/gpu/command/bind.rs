//! The resources of one draw or dispatch, checked against the shader and against the pass's declarations.

use std::fmt;

use ash::vk::{self, ImageLayout};
use smallvec::SmallVec;

use super::descriptors::{DescriptorInfo, SetContents};
use super::recorder::PassRecorder;
use crate::error::{Result, ensure, misuse};
use crate::gpu::format::{Format, Numeric};
use crate::gpu::pipeline::layout::{LayoutBinding, PipelineLayout};
use crate::gpu::pipeline::reflect::{Block, Descriptor, DescriptorKind};
use crate::gpu::resource::binding::Binding;
use crate::gpu::resource::buffer::BufferSlice;
use crate::gpu::resource::image::Image;
use crate::gpu::resource::sampler::{Filter, Sampler};
use crate::gpu::resource::view::ViewKind;
use crate::gpu::sync::access::Access;

/// A Rust struct may be longer than its push constants, by padding to the alignment of a `vec4`.
const PUSH_PADDING: usize = 16;

impl PassRecorder<'_> {
    /// Binds the resources and the push constants of the next command.
    pub fn bind(&mut self, layout: &PipelineLayout, bindings: &[Binding<'_>], push: &[u8]) -> Result<()> {
        let push_bytes = layout.push_bytes as usize;
        ensure!(
            push_bytes == 0 || (push_bytes..=push_bytes.next_multiple_of(PUSH_PADDING)).contains(&push.len()),
            PushConstants,
            "pass '{}': pipeline '{}' has {push_bytes} bytes of push constants, but {} were given",
            self.name,
            layout.label,
            push.len()
        );

        let mut descriptors = SmallVec::new();
        for binding in &layout.bindings {
            let site = BindingSite { recorder: self, pipeline: &layout.label, binding };
            let elements = Binding::elements(bindings, binding.descriptor.binding);
            let count = binding.descriptor.count as usize;
            ensure!(elements.len() == count, Binding, "{site} takes {count} resource(s), not {}", elements.len());
            for &element in elements {
                descriptors.push(site.describe(element)?);
            }
        }
        // SAFETY: `describe` has checked each resource against its binding, and that the pass declares and so holds it.
        unsafe { self.bind_set(layout, SetContents { layout: layout.raw, descriptors }) }?;

        if push_bytes > 0 {
            let (device, commands) = self.raw();
            // SAFETY: the range is the layout's own.
            unsafe { device.cmd_push_constants(commands, layout.raw, layout.push_stages, 0, &push[..push_bytes]) };
        }
        Ok(())
    }
}

/// One binding of one pipeline in one pass. `Display` names it in an error.
struct BindingSite<'a, 'p> {
    recorder: &'a PassRecorder<'p>,
    pipeline: &'a str,
    binding: &'a LayoutBinding,
}

impl fmt::Display for BindingSite<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Descriptor { binding, name, .. } = &self.binding.descriptor;
        write!(f, "pass '{}', pipeline '{}', binding {binding} ('{name}')", self.recorder.name, self.pipeline)
    }
}

impl BindingSite<'_, '_> {
    /// The descriptor for `given`, once that is checked to fit here.
    fn describe(&self, given: Binding<'_>) -> Result<DescriptorInfo> {
        let device = self.recorder.device();
        match (&self.binding.descriptor.kind, given) {
            (DescriptorKind::Sampler, Binding::Sampler(sampler)) => {
                let sampler = device.sampler(sampler.state())?;
                Ok(DescriptorInfo::Image(vk::DescriptorImageInfo::default().sampler(sampler)))
            }
            (&DescriptorKind::Texture { numeric, array, .. }, Binding::Sampled(image, sampler)) => {
                self.sampled_image(image, sampler, numeric, array)
            }
            (&DescriptorKind::StorageImage { format, array }, Binding::Storage(image)) => {
                ensure!(
                    image.format() == format,
                    FormatMismatch,
                    "{self} is {format:?} in the shader, but got {image:?}"
                );
                self.image(image, color_view(array), vk::Sampler::null(), ImageLayout::GENERAL)
            }
            (DescriptorKind::Uniform(block), Binding::Buffer(slice)) => {
                self.buffer(slice, block, device.limits().uniform_bytes)
            }
            (DescriptorKind::Storage(block), Binding::Buffer(slice)) => {
                self.buffer(slice, block, device.limits().storage_bytes)
            }
            (kind, _) => {
                let fix = match kind {
                    DescriptorKind::Sampler => "Binding::Sampler",
                    DescriptorKind::Texture { .. } => "image.sampled()",
                    DescriptorKind::StorageImage { .. } => "image.storage()",
                    DescriptorKind::Uniform(_) | DescriptorKind::Storage(_) => "a buffer or a slice",
                };
                let index = self.binding.descriptor.binding;
                Err(misuse!(Binding, "{self} was given {given:?}; put {fix} at index {index} of the bindings"))
            }
        }
    }

    fn sampled_image(&self, image: &Image, sampler: Sampler, numeric: Numeric, array: bool) -> Result<DescriptorInfo> {
        let reads_stencil = image.format() == Format::DepthStencil && numeric == Numeric::Uint && !array;
        let held = image.format().numeric();
        ensure!(
            reads_stencil || numeric == held,
            FormatMismatch,
            "{self} reads {}, but {image:?} holds {}; use sampler2D, isampler2D or usampler2D to match",
            numeric.glsl(),
            held.glsl()
        );
        ensure!(
            sampler.filter == Filter::Nearest || (image.support().filter && !reads_stencil),
            FormatMismatch,
            "{self}: the device cannot filter {image:?}; bind it with nearest()"
        );
        let view = if reads_stencil { ViewKind::Stencil } else { color_view(array) };
        let sampler = self.recorder.device().sampler(sampler.state())?;
        self.image(image, view, sampler, ImageLayout::SHADER_READ_ONLY_OPTIMAL)
    }

    fn image(
        &self,
        image: &Image,
        view: ViewKind,
        sampler: vk::Sampler,
        image_layout: ImageLayout,
    ) -> Result<DescriptorInfo> {
        let access = Access::new(self.binding.pipeline_stages, self.binding.descriptor.access, image_layout);
        self.recorder.check_declared(self, image.into(), access)?;
        Ok(DescriptorInfo::Image(vk::DescriptorImageInfo { sampler, image_view: image.view(view)?, image_layout }))
    }

    fn buffer(&self, slice: BufferSlice<'_>, block: &Block, most: u32) -> Result<DescriptorInfo> {
        let least = u64::from(block.bytes.max(1));
        let size = slice.size;
        ensure!((least..=most.into()).contains(&size), Binding, "{self} takes {least} to {most} bytes, not {size}");
        let access = Access::buffer(self.binding.pipeline_stages, self.binding.descriptor.access);
        let alignment = self.recorder.device().limits().binding_alignment;
        let buffer = self.recorder.checked_buffer(self, slice, access, alignment)?;
        Ok(DescriptorInfo::Buffer(vk::DescriptorBufferInfo { buffer, offset: slice.offset, range: size }))
    }
}

fn color_view(array: bool) -> ViewKind {
    if array { ViewKind::Array } else { ViewKind::Plain }
}
