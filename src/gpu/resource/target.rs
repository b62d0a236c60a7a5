//! What a pass draws to.

use super::attachment::{Attachment, Load, Store};
use super::framebuffer::{Framebuffer, check_color_count, check_drawable};
use super::image::Image;
use crate::error::{Result, ensure, misuse};
use crate::geometry::Extent;
use crate::gpu::device::logical::Device;

/// What a pass draws to: a [`Framebuffer`], one [`Image`], or images of your choice.
#[derive(Clone, Copy, Debug)]
pub struct Target<'a> {
    colors: &'a [Image],
    depth: Option<&'a Image>,
    framebuffer: Option<&'a Framebuffer>,
    stores_depth: bool,
    read_only_depth: bool,
}

impl<'a> Target<'a> {
    /// These images, which must agree in size and samples. A pass clears them unless it says otherwise.
    pub fn new(colors: &'a [Image], depth: Option<&'a Image>) -> Self {
        Self { colors, depth, framebuffer: None, stores_depth: false, read_only_depth: false }
    }

    /// The same target, for a pass that keeps its depth and stencil even if the attachment says [`Store::Discard`],
    /// so that a later pass can go on from them.
    #[must_use]
    pub fn storing_depth(self) -> Self {
        Self { stores_depth: true, ..self }
    }

    /// The same target, for a pass that tests against the depth and stencil that are there, and changes neither. Such a
    /// pass may also sample them, as soft particles and water do. Its pipelines must not write them.
    #[must_use]
    pub fn with_read_only_depth(self) -> Self {
        Self { read_only_depth: true, ..self }
    }

    /// The colour attachments.
    pub fn colors(&self) -> &'a [Image] {
        self.colors
    }

    /// The depth or depth-stencil attachment.
    pub fn depth(&self) -> Option<&'a Image> {
        self.depth
    }

    /// The size of the attachments.
    pub fn extent(&self) -> Extent {
        self.images().next().map(Image::extent).unwrap_or_default()
    }

    /// The samples in a pixel.
    pub fn samples(&self) -> u32 {
        match self.framebuffer {
            Some(framebuffer) => framebuffer.samples(),
            None => self.images().next().map_or(1, Image::samples),
        }
    }

    /// Every attachment: the colours in order, then depth.
    pub fn images(&self) -> impl Iterator<Item = &'a Image> + use<'a> {
        self.colors.iter().chain(self.depth)
    }

    /// The load and store operations of the attachment at this index of `images`.
    pub(super) fn operations(&self, index: usize) -> (Load, Store) {
        let Some(framebuffer) = self.framebuffer else { return (Load::Clear, Store::Keep) };
        let Attachment { load, store, .. } = framebuffer.attachment(index);
        let is_depth = index == self.colors.len();
        (load, if is_depth && self.stores_depth { Store::Keep } else { store })
    }

    /// Whether a pass leaves its depth as it was before the first.
    pub(crate) fn discards_depth(&self) -> bool {
        self.writable_depth().is_some() && self.operations(self.colors.len()).1 == Store::Discard
    }

    /// Its depth, unless that is only tested against.
    pub(crate) fn writable_depth(&self) -> Option<&'a Image> {
        self.depth.filter(|_| !self.read_only_depth)
    }

    /// Whether the attachment at this index of `images` is only tested against.
    pub(super) fn is_read_only(&self, index: usize) -> bool {
        self.read_only_depth && index == self.colors.len()
    }

    /// The MSAA image of the attachment at this index of `images`, if it has one.
    pub(super) fn msaa_image(&self, index: usize) -> Option<&'a Image> {
        self.framebuffer?.msaa_images()[index].as_ref()
    }

    /// Checks that `pass` can draw to these images together.
    pub(in crate::gpu) fn check(&self, pass: &str, device: &Device) -> Result<()> {
        let place = format_args!("pass '{pass}'");
        let Some(first) = self.images().next() else {
            return Err(misuse!(Empty, "{place} has no attachments; give it one"));
        };
        check_color_count(place, self.colors.len(), device)?;
        for (index, image) in self.images().enumerate() {
            device.check_owns(image.device(), pass, image.label())?;
            check_drawable(format_args!("pass '{pass}'"), image)?;
            let in_place_of_depth = index == self.colors.len();
            ensure!(
                image.format().is_depth() == in_place_of_depth,
                FormatMismatch,
                "{place}: {image:?} is in the wrong place; depth goes apart from the colours"
            );
            ensure!(
                image.extent() == first.extent(),
                SizeMismatch,
                "{place}: {image:?} and {first:?} differ in size; make them equal"
            );
            let samples = image.samples();
            let expected = first.samples();
            ensure!(
                samples == expected,
                SampleMismatch,
                "{place}: {image:?} has {samples} sample(s) and {first:?} has {expected}; make them equal"
            );
        }
        Ok(())
    }
}

impl<'a> From<&'a Framebuffer> for Target<'a> {
    fn from(framebuffer: &'a Framebuffer) -> Self {
        Self {
            colors: framebuffer.colors(),
            depth: framebuffer.depth(),
            framebuffer: Some(framebuffer),
            stores_depth: false,
            read_only_depth: false,
        }
    }
}

impl<'a> From<&'a Image> for Target<'a> {
    fn from(image: &'a Image) -> Self {
        if image.format().is_depth() {
            Self::new(&[], Some(image))
        } else {
            Self::new(std::slice::from_ref(image), None)
        }
    }
}
