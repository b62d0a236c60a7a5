//! Resources as they are given to a shader.

use super::buffer::{Buffer, BufferSlice};
use super::image::Image;
use super::sampler::{Filter, Sampler};
use super::sampler_desc::SamplerDesc;
use super::table::TextureTable;

/// A resource for a shader. In a list of them, the one at index `n` is for `layout(binding = n)`.
#[derive(Clone, Copy, Debug, Default)]
pub enum Binding<'a> {
    /// Fills a number that the shaders do not use.
    #[default]
    None,
    /// For a `sampler2D`, a `texture2D`, or their like of any other shape. See [`Image::sampled`].
    Sampled(&'a Image, Sampler),
    /// The same, with every option of a sampler. See [`Image::sampled_with`].
    SampledWith(&'a Image, SamplerDesc),
    /// For a `sampler`.
    Sampler(Sampler),
    /// For a `sampler` or a `samplerShadow`, with every option.
    SamplerWith(SamplerDesc),
    /// For an `image2D`, or its like of any other shape.
    Storage(&'a Image),
    /// For a uniform or storage block.
    Buffer(BufferSlice<'a>),
    /// For an array of any of these.
    Array(&'a [Binding<'a>]),
    /// For an array of textures that has no length.
    Table(&'a TextureTable),
    /// One descriptor set. In a list that starts with one, the one at index `n` is for `layout(set = n)`.
    Set(&'a [Binding<'a>]),
}

impl<'a> Binding<'a> {
    /// The bindings of the set `number`. A list that does not start with a set is set 0.
    pub(in crate::gpu) fn set(bindings: &[Self], number: u32) -> &[Self] {
        match (bindings.first(), bindings.get(number as usize)) {
            (Some(Self::Set(_)), Some(Self::Set(set))) => set,
            _ if number == 0 => bindings,
            _ => &[],
        }
    }

    /// The elements of `bindings[number]`: those of an array, or else the one binding. Past the end it is `None`.
    pub(in crate::gpu) fn elements(bindings: &[Self], number: u32) -> &[Self] {
        match bindings.get(number as usize) {
            Some(Self::Array(elements)) => elements,
            Some(single) => std::slice::from_ref(single),
            None => &[Self::None],
        }
    }

    /// The image, if it is one to sample.
    pub(in crate::gpu) fn texture(&self) -> Option<&'a Image> {
        match *self {
            Self::Sampled(image, _) | Self::SampledWith(image, _) => Some(image),
            _ => None,
        }
    }

    /// The sampler, whether it is alone or with an image.
    pub(in crate::gpu) fn sampler(&self) -> Option<SamplerDesc> {
        match *self {
            Self::Sampled(_, sampler) | Self::Sampler(sampler) => Some(sampler.into()),
            Self::SampledWith(_, sampler) | Self::SamplerWith(sampler) => Some(sampler),
            _ => None,
        }
    }
}

impl From<SamplerDesc> for Binding<'_> {
    fn from(sampler: SamplerDesc) -> Self {
        Self::SamplerWith(sampler)
    }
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

impl Image {
    /// A binding that samples it with its own sampler. A `usampler2D` reads the stencil of a depth-stencil image.
    pub fn sampled(&self) -> Binding<'_> {
        Binding::Sampled(self, self.sampler())
    }

    /// A binding that samples it with `sampler`.
    pub fn sampled_with(&self, sampler: impl Into<SamplerDesc>) -> Binding<'_> {
        Binding::SampledWith(self, sampler.into())
    }

    /// A binding that samples it with a linear filter.
    pub fn linear(&self) -> Binding<'_> {
        Binding::Sampled(self, Sampler { filter: Filter::Linear, ..self.sampler() })
    }

    /// A binding that samples its nearest texel.
    pub fn nearest(&self) -> Binding<'_> {
        Binding::Sampled(self, Sampler { filter: Filter::Nearest, ..self.sampler() })
    }

    /// A binding for an `image2D`, whose format qualifier must be the image's format. The shader sees the first mip
    /// level, and [`level`](Self::level) chooses another.
    pub fn storage(&self) -> Binding<'_> {
        Binding::Storage(self)
    }
}
