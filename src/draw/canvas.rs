//! The usual target for sprites.

use smallvec::SmallVec;

use crate::gpu::{Attachment, Device, Format, Framebuffer, FramebufferDesc, Image, Target};
use crate::{Extent, Result};

/// How to make a [`Canvas`].
#[derive(Clone, Copy, Debug)]
pub struct CanvasDesc<'a> {
    /// Its images are named after this.
    pub label: &'a str,
    /// The size in pixels.
    pub extent: Extent,
    /// The colour format.
    pub format: Format,
    /// Whether to blend in linear light, as a camera would see it, rather than as art tools do. It needs a
    /// floating-point `format`; [`Format::Rgba8Srgb`] always does.
    pub linear_light: bool,
    /// Whether it has an id for each pixel, for picking.
    pub ids: bool,
    /// Whether it has depth and stencil, for depth-tested sprites and masks.
    pub depth_stencil: bool,
    /// The samples in a pixel.
    pub samples: u32,
}

impl CanvasDesc<'_> {
    /// RGBA8 colour, and nothing else.
    pub fn new(extent: Extent) -> Self {
        let format = Format::Rgba8;
        Self { label: "canvas", extent, format, linear_light: false, ids: false, depth_stencil: false, samples: 1 }
    }
}

/// An offscreen framebuffer for sprites: colour and, if asked for, ids and depth-stencil.
#[derive(Clone, Debug)]
pub struct Canvas(Framebuffer);

impl Canvas {
    /// A canvas that is transparent, with no ids.
    pub fn new(device: &Device, desc: &CanvasDesc<'_>) -> Result<Self> {
        let mut attachments = SmallVec::<[Attachment; 3]>::new();
        attachments.push(Attachment { linear_light: desc.linear_light, ..desc.format.into() });
        attachments.extend(desc.ids.then_some(Format::R32Sint.into()));
        attachments.extend(desc.depth_stencil.then_some(Format::DepthStencil.into()));
        let CanvasDesc { label, extent, samples, .. } = *desc;
        Framebuffer::new(device, &FramebufferDesc { label, extent, attachments: &attachments, samples }).map(Self)
    }

    /// See [`Framebuffer::resize`].
    pub fn resize(&mut self, extent: Extent) -> Result<()> {
        self.0.resize(extent)
    }

    /// The size in pixels.
    pub fn extent(&self) -> Extent {
        self.0.extent()
    }

    /// The picture, with premultiplied alpha.
    pub fn color(&self) -> &Image {
        &self.0.images()[0]
    }

    /// The ids, if it has them. -1 means nothing.
    pub fn ids(&self) -> Option<&Image> {
        self.0.colors().get(1)
    }

    /// All its attachments.
    pub fn framebuffer(&self) -> &Framebuffer {
        &self.0
    }
}

impl<'a> From<&'a Canvas> for Target<'a> {
    fn from(canvas: &'a Canvas) -> Self {
        canvas.framebuffer().into()
    }
}
