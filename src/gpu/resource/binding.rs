//! Resources as they are given to a shader.

use super::buffer::{Buffer, BufferSlice};
use super::image::Image;
use super::sampler::{Filter, Sampler};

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

    /// A binding that samples it with a linear filter.
    pub fn linear(&self) -> Binding<'_> {
        Binding::Sampled(self, Sampler { filter: Filter::Linear, ..self.sampler() })
    }

    /// A binding that samples its nearest texel.
    pub fn nearest(&self) -> Binding<'_> {
        Binding::Sampled(self, Sampler { filter: Filter::Nearest, ..self.sampler() })
    }

    /// A binding for an `image2D`, whose format qualifier must be the image's format.
    pub fn storage(&self) -> Binding<'_> {
        Binding::Storage(self)
    }
}
