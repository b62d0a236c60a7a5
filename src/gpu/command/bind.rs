//! The resources of one draw or dispatch, checked against the shader and against the pass's declarations.

use ash::vk;
use smallvec::SmallVec;

use super::bind_site::BindingSite;
use super::descriptors::{DescriptorInfo, SetContents};
use super::recorder::{DynamicOffsets, PassRecorder};
use super::texel_views::TexelSlice;
use crate::error::{Result, ensure};
use crate::gpu::pipeline::layout::PipelineLayout;
use crate::gpu::pipeline::reflect::{Block, DescriptorKind};
use crate::gpu::resource::binding::Binding;
use crate::gpu::resource::buffer::BufferSlice;
use crate::gpu::sync::access::Access;

/// A Rust struct may be longer than its push constants, by padding to the alignment of a `vec4`.
const PUSH_PADDING: usize = 16;
/// No device needs a texel buffer to be aligned to more.
const TEXEL_BUFFER_ALIGNMENT: u32 = 256;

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

        for (number, set) in (0..).zip(&layout.sets).filter(|(_, set)| set.descriptor_count > 0) {
            let given = Binding::set(bindings, number);
            let mut contents = SetContents { layout: set.raw, descriptors: SmallVec::new() };
            let mut offsets = DynamicOffsets::new();
            for binding in layout.bindings_of(set) {
                let site = BindingSite { recorder: self, pipeline: &layout.label, binding, bindings };
                let elements = Binding::elements(given, binding.descriptor.binding);
                let count = binding.descriptor.count as usize;
                ensure!(elements.len() == count, Binding, "{site} takes {count} resource(s), not {}", elements.len());
                for &element in elements {
                    let mut info = site.describe(element)?;
                    if let DescriptorInfo::Buffer(buffer) = &mut info
                        && binding.has_dynamic_offset
                    {
                        // A dynamic offset has 32 bits. Any more stay in the descriptor.
                        let low_bits = buffer.offset as u32;
                        buffer.offset -= u64::from(low_bits);
                        offsets.push(low_bits);
                    }
                    contents.descriptors.push(info);
                }
                site.check_samplings(elements)?;
            }
            // SAFETY: `describe` has checked each resource against its binding, and that the pass declares and so holds
            // it.
            let written = unsafe { self.encoder.descriptors().get(layout, set, &contents) }?;
            // SAFETY: the set is written, and is of the layout that the pipeline has at this number. Each offset
            // leads to a slice that `describe` has checked.
            unsafe { self.bind_set(layout, number, written, &offsets) };
        }

        for slot in &layout.tables {
            let binding = &layout.bindings[slot.binding];
            let set = BindingSite { recorder: self, pipeline: &layout.label, binding, bindings }.table_set(slot)?;
            // SAFETY: the set is written, and its layout is defined as the slot's is. The pass declares and so holds
            // the table.
            unsafe { self.bind_set(layout, slot.set, set, &[]) };
        }

        if push_bytes > 0 {
            let (device, commands) = self.raw();
            // SAFETY: the range is the layout's own.
            unsafe { device.cmd_push_constants(commands, layout.raw, layout.push_stages, 0, &push[..push_bytes]) };
        }
        Ok(())
    }
}

impl BindingSite<'_, '_> {
    /// The descriptor for `given`, once that is checked to fit here.
    fn describe(&self, given: Binding<'_>) -> Result<DescriptorInfo> {
        let device = self.recorder.device();
        match (&self.binding.descriptor.kind, given) {
            (DescriptorKind::Sampler | DescriptorKind::Texture { .. } | DescriptorKind::StorageImage { .. }, _) => {
                self.describe_image(given)
            }
            (DescriptorKind::Uniform(block), Binding::Buffer(slice)) => {
                self.buffer(slice, block, device.limits().uniform_bytes)
            }
            (DescriptorKind::Storage(block), Binding::Buffer(slice)) => {
                self.buffer(slice, block, device.limits().storage_bytes)
            }
            (&DescriptorKind::StorageTexels { format, texel_bytes }, Binding::Buffer(slice)) => {
                self.texels(slice, format, texel_bytes)
            }
            _ => Err(self.wrong_kind(given, "a buffer or a slice")),
        }
    }

    fn texels(&self, slice: BufferSlice<'_>, format: vk::Format, texel_bytes: u64) -> Result<DescriptorInfo> {
        let most = u64::from(self.recorder.device().limits().buffer_texels);
        let bytes = slice.size;
        let fits = bytes.is_multiple_of(texel_bytes) && (1..=most).contains(&(bytes / texel_bytes));
        ensure!(fits, Binding, "{self} takes 1 to {most} texels of {texel_bytes} bytes, not {bytes} bytes");
        let access = Access::buffer(self.binding.pipeline_stages, self.binding.descriptor.access);
        let buffer = self.recorder.checked_buffer(self, slice, access, TEXEL_BUFFER_ALIGNMENT)?;
        Ok(DescriptorInfo::Texels(TexelSlice { buffer, offset: slice.offset, bytes, format }))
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
