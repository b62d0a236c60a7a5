//! The resources of one draw or dispatch, checked against the shader and against the pass's declarations.

use std::fmt;

use ash::vk::{self, Handle};
use smallvec::SmallVec;

use super::descriptors::SetKey;
use super::recorder::Recorder;
use crate::error::{Result, ensure, misuse};
use crate::gpu::format::{Format, Numeric};
use crate::gpu::pipeline::layout::{Entry, Layout};
use crate::gpu::pipeline::reflect::Kind;
use crate::gpu::resource::buffer::{Buffer, BufferSlice};
use crate::gpu::resource::image::{Image, View};
use crate::gpu::resource::sampler::{Filter, Sampler};
use crate::gpu::sync::access::Access;

/// A resource for a shader. In a list of them, the one at index `n` is for `layout(binding = n)`.
#[derive(Clone, Copy, Debug, Default)]
pub enum Binding<'a> {
    /// Fills a number that the shaders do not use.
    #[default]
    None,
    /// For a `sampler2D`, a `sampler2DArray` or a `texture2D`. See [`Image::sampled`].
    Sampled(&'a Image, Sampler),
    /// For a `sampler`.
    Sampler(Sampler),
    /// For an `image2D` or an `image2DArray`.
    Storage(&'a Image),
    /// For a uniform or storage block.
    Buffer(BufferSlice<'a>),
    /// For an array of any of these.
    Array(&'a [Binding<'a>]),
}

impl<'a> From<BufferSlice<'a>> for Binding<'a> {
    fn from(slice: BufferSlice<'a>) -> Self {
        Self::Buffer(slice)
    }
}

impl<'a> From<&'a Buffer> for Binding<'a> {
    fn from(buffer: &'a Buffer) -> Self {
        Self::Buffer(buffer.into())
    }
}

/// A binding in Vulkan's terms.
#[derive(Clone, Copy)]
enum Info {
    Image(vk::DescriptorImageInfo),
    Buffer(vk::DescriptorBufferInfo),
}

impl Info {
    fn key(&self) -> [u64; 3] {
        match self {
            Self::Image(image) => [image.image_view.as_raw(), image.sampler.as_raw(), 0],
            Self::Buffer(buffer) => [buffer.buffer.as_raw(), buffer.offset, buffer.range],
        }
    }
}

/// Names a binding in an error.
struct Place<'a>(&'a str, &'a Layout, &'a Entry);

impl fmt::Display for Place<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(pass, layout, Entry { descriptor, .. }) = self;
        write!(f, "pass '{pass}', pipeline '{}', binding {} ('{}')", layout.label, descriptor.binding, descriptor.name)
    }
}

impl Recorder<'_> {
    /// Binds the resources and the push constants of the next command.
    pub fn bind(&mut self, layout: &Layout, bindings: &[Binding<'_>], push: &[u8]) -> Result<()> {
        let needed = layout.push_bytes as usize;
        // A Rust struct may be padded to the alignment of its vectors.
        ensure!(
            needed == 0 || (needed..=needed.next_multiple_of(16)).contains(&push.len()),
            PushConstants,
            "pass '{}': pipeline '{}' has {needed} bytes of push constants, but {} were given",
            self.name,
            layout.label,
            push.len()
        );
        let mut infos = SmallVec::<[(&Entry, u32, Info); 8]>::new();
        for entry in &layout.entries {
            let (place, count) = (Place(self.name, layout, entry), entry.descriptor.count as usize);
            let elements = match bindings.get(entry.descriptor.binding as usize).unwrap_or(&Binding::None) {
                Binding::Array(elements) => elements,
                one => std::slice::from_ref(one),
            };
            ensure!(elements.len() == count, Binding, "{place} takes {count} resource(s), not {}", elements.len());
            for (index, &element) in (0..).zip(elements) {
                infos.push((entry, index, self.describe(&place, element)?));
            }
        }
        let wanted = SetKey(layout.raw, infos.iter().map(|(_, _, info)| info.key()).collect());
        if !infos.is_empty() && wanted != self.bound_set {
            let set = match self.slot.descriptors.find(&wanted) {
                Some(set) => set,
                None => self.write_set(layout, &infos, &wanted)?,
            };
            let (raw, commands) = self.raw();
            // SAFETY: the set is of this layout, and is written.
            unsafe { raw.cmd_bind_descriptor_sets(commands, self.bind_point, layout.raw, 0, &[set], &[]) };
        }
        self.bound_set = wanted;
        if needed > 0 {
            let (raw, commands) = self.raw();
            // SAFETY: the range is the layout's own.
            unsafe { raw.cmd_push_constants(commands, layout.raw, layout.push_stages, 0, &push[..needed]) };
        }
        Ok(())
    }

    fn write_set(&mut self, layout: &Layout, infos: &[(&Entry, u32, Info)], key: &SetKey) -> Result<vk::DescriptorSet> {
        let set = self.slot.descriptors.allocate(key, layout.set, layout.descriptor_count)?;
        let writes: SmallVec<[vk::WriteDescriptorSet<'_>; 8]> = (infos.iter())
            .map(|(entry, element, info)| {
                let write = vk::WriteDescriptorSet::default().dst_set(set).dst_binding(entry.descriptor.binding);
                let write = write.dst_array_element(*element).descriptor_type(entry.descriptor.kind.raw());
                match info {
                    Info::Image(image) => write.image_info(std::slice::from_ref(image)),
                    Info::Buffer(buffer) => write.buffer_info(std::slice::from_ref(buffer)),
                }
            })
            .collect();
        // SAFETY: the set is new and of this layout, `describe` has checked each resource, and the frame holds them.
        unsafe { self.raw().0.update_descriptor_sets(&writes, &[]) };
        Ok(set)
    }

    fn describe(&self, place: &Place<'_>, binding: Binding<'_>) -> Result<Info> {
        let Entry { descriptor, pipeline_stages, .. } = place.2;
        let (device, limits) = (&self.slot.device, self.slot.device.limits());
        let access = |layout: vk::ImageLayout| Access::new(*pipeline_stages, descriptor.access, layout);
        let image_info = |image: &Image, view: View, sampler: vk::Sampler, image_layout: vk::ImageLayout| {
            self.check_declared(place, image.into(), access(image_layout))?;
            Ok(Info::Image(vk::DescriptorImageInfo { sampler, image_view: image.view(view)?, image_layout }))
        };
        let view = |array: bool| if array { View::Array } else { View::Plain };
        match (&descriptor.kind, binding) {
            (Kind::Sampler, Binding::Sampler(sampler)) => {
                Ok(Info::Image(vk::DescriptorImageInfo::default().sampler(device.sampler(sampler)?)))
            }
            (&Kind::Texture { numeric, array, .. }, Binding::Sampled(image, sampler)) => {
                let stencil = image.format() == Format::DepthStencil && numeric == Numeric::Uint && !array;
                let (wanted, held) = (numeric.glsl(), image.format().numeric().glsl());
                ensure!(
                    stencil || wanted == held,
                    FormatMismatch,
                    "{place} reads {wanted}, but {image:?} holds {held}; use sampler2D, isampler2D or usampler2D to match"
                );
                ensure!(
                    sampler.filter == Filter::Nearest || (image.support().filter && !stencil),
                    FormatMismatch,
                    "{place}: the device cannot filter {image:?}; bind it with nearest()"
                );
                let view = if stencil { View::Stencil } else { view(array) };
                image_info(image, view, device.sampler(sampler)?, vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL)
            }
            (&Kind::StorageImage { format, array }, Binding::Storage(image)) => {
                ensure!(
                    image.format() == format,
                    FormatMismatch,
                    "{place} is {format:?} in the shader, but got {image:?}"
                );
                image_info(image, view(array), vk::Sampler::null(), vk::ImageLayout::GENERAL)
            }
            (kind @ (Kind::Uniform(block) | Kind::Storage(block)), Binding::Buffer(slice)) => {
                let most = if matches!(kind, Kind::Uniform(_)) { limits.uniform_bytes } else { limits.storage_bytes };
                let (least, size) = (u64::from(block.bytes.max(1)), slice.size);
                ensure!(
                    (least..=most.into()).contains(&size),
                    Binding,
                    "{place} takes {least} to {most} bytes, not {size}"
                );
                let buffer = self.buffer(place, slice, access(vk::ImageLayout::UNDEFINED), limits.binding_alignment)?;
                Ok(Info::Buffer(vk::DescriptorBufferInfo { buffer, offset: slice.offset, range: size }))
            }
            (kind, given) => {
                let cure = match kind {
                    Kind::Sampler => "Binding::Sampler",
                    Kind::Texture { .. } => "image.sampled()",
                    Kind::StorageImage { .. } => "image.storage()",
                    Kind::Uniform(_) | Kind::Storage(_) => "a buffer or a slice",
                };
                let index = descriptor.binding;
                Err(misuse!(Binding, "{place} was given {given:?}; put {cure} at index {index} of the bindings"))
            }
        }
    }
}
