//! Framebuffers: the images that a pass draws to, built from a list of formats.

use super::image::{Image, ImageDesc, ImageUsage};
use super::sampler::Sampler;
use crate::error::{Error, Result, ensure, misuse};
use crate::geometry::Extent;
use crate::gpu::device::logical::Device;
use crate::gpu::format::{Clear, Format, Numeric};
use crate::gpu::pipeline::graphics::GraphicsPipeline;
use crate::gpu::pipeline::shader::built_in;

/// What an attachment holds when a pass begins.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Load {
    /// Its own clear value.
    #[default]
    Clear,
    /// This value.
    ClearTo(Clear),
    /// What it held before.
    Keep,
    /// Anything: the pass must write every pixel. It is the cheapest.
    Discard,
}

impl Load {
    pub(in crate::gpu) fn check(self, place: std::fmt::Arguments<'_>, format: Format) -> Result<()> {
        let Self::ClearTo(clear) = self else { return Ok(()) };
        clear.mismatch(format).map_or(Ok(()), |problem| Err(misuse!(ClearType, "{place}: {problem}")))
    }
}

/// What an attachment holds when a pass ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Store {
    /// What was drawn.
    #[default]
    Keep,
    /// Its clear value again, which lets a tiled GPU skip writing it. Multisampled pixels are resolved first.
    Discard,
}

/// One attachment of a [`FramebufferDesc`]. A bare [`Format`] converts to one.
#[derive(Clone, Copy, Debug)]
pub struct Attachment {
    /// The format.
    pub format: Format,
    /// The filter and wrap for [`Image::sampled`]. `None` is clamped, and linear if the format can be filtered.
    pub sampler: Option<Sampler>,
    /// What it holds when a pass begins, unless the pass says otherwise.
    pub load: Load,
    /// What it holds when a pass ends.
    pub store: Store,
    /// Its clear value. `None` is [`Format::default_clear`].
    pub clear: Option<Clear>,
    /// See [`ImageDesc::linear_light`].
    pub linear_light: bool,
}

impl From<Format> for Attachment {
    fn from(format: Format) -> Self {
        Self { format, sampler: None, load: Load::Clear, store: Store::Keep, clear: None, linear_light: false }
    }
}

/// How to make a [`Framebuffer`].
#[derive(Clone, Copy, Debug)]
pub struct FramebufferDesc<'a, A = Format> {
    /// Its images are named after this.
    pub label: &'a str,
    /// The size of every attachment.
    pub extent: Extent,
    /// [`Format`]s or [`Attachment`]s. The colour ones are numbered in order; one depth format may stand anywhere.
    pub attachments: &'a [A],
    /// The samples in a pixel. With more than one, each pass ends by resolving them.
    pub samples: u32,
}

impl<'a, A> FramebufferDesc<'a, A> {
    /// One sample, and no attachments yet.
    pub fn new(label: &'a str, extent: Extent) -> Self {
        Self { label, extent, attachments: &[], samples: 1 }
    }
}

/// A set of attachments of one size. Clones share the images.
///
/// ```
/// use ashglow::gpu::{Device, DeviceDesc, Format, Framebuffer, FramebufferDesc};
/// use ashglow::Extent;
///
/// let device = Device::new(&DeviceDesc::default())?;
/// let scene = Framebuffer::new(&device, &FramebufferDesc {
///     attachments: &[Format::Rgba8, Format::DepthStencil, Format::R32Sint],
///     samples: 4,
///     ..FramebufferDesc::new("scene", Extent::new(64, 64))
/// })?;
/// assert_eq!(scene.colors()[1].format(), Format::R32Sint);
/// # Ok::<(), ashglow::Error>(())
/// ```
///
/// Its images always have one sample. With multisampling, passes draw to hidden twins and resolve into them: colour by
/// averaging; integers, depth and stencil by taking sample zero, so an id is never a blend of two. Where the device
/// cannot multisample an integer format, each pass is drawn a second time, with one sample, for those attachments.
///
/// If something else changes one of its colour images, the next pass that keeps the contents starts from that picture.
#[derive(Clone, Debug)]
pub struct Framebuffer {
    label: String,
    samples: u32,
    /// These three run in parallel: the colour attachments, then depth.
    attachments: Vec<Attachment>,
    images: Vec<Image>,
    twins: Vec<Option<Image>>,
    /// Copies an image to its twin, if it has twins.
    spread: Option<GraphicsPipeline>,
}

impl Framebuffer {
    /// Makes the images. Each holds its clear value.
    pub fn new<A: Copy + Into<Attachment>>(device: &Device, desc: &FramebufferDesc<'_, A>) -> Result<Self> {
        let spread = || GraphicsPipeline::fullscreen(device, "spread", &built_in!("spread.frag")?);
        Self::create(device, desc, (desc.samples > 1).then(spread).transpose()?)
    }

    fn create<A: Copy + Into<Attachment>>(
        device: &Device,
        desc: &FramebufferDesc<'_, A>,
        spread: Option<GraphicsPipeline>,
    ) -> Result<Self> {
        let FramebufferDesc { label, extent, samples, .. } = *desc;
        let mut attachments: Vec<Attachment> = desc.attachments.iter().map(|&attachment| attachment.into()).collect();
        attachments.sort_by_key(|attachment| attachment.format.is_depth());
        let colors = attachments.partition_point(|attachment| !attachment.format.is_depth());
        ensure!(!attachments.is_empty(), Empty, "framebuffer '{label}' has no attachments; list at least one format");
        check_count(format_args!("framebuffer '{label}'"), colors, device)?;
        let depths = attachments.len() - colors;
        ensure!(depths <= 1, TooManyAttachments, "framebuffer '{label}' has {depths} depth attachments; keep one");

        // An integer attachment can always be drawn apart, so colour has the say.
        let usual = device.adapter().support(Format::Rgba8);
        if !usual.has_samples(samples) {
            let counts: Vec<u32> = usual.samples().collect();
            let problem = format!("the device cannot draw with {samples} samples; use one of {counts:?}");
            return Err(Error::Unsupported(format!("framebuffer '{label}': {problem}")));
        }

        let (mut images, mut twins) = (Vec::new(), Vec::new());
        for (index, &Attachment { format, sampler, load, clear, linear_light, .. }) in attachments.iter().enumerate() {
            let name = if format.is_depth() { format!("{label}.depth") } else { format!("{label}.color{index}") };
            load.check(format_args!("attachment '{name}'"), format)?;
            let image = ImageDesc { sampler, clear, linear_light, ..ImageDesc::new(&name, extent, format) };
            images.push(Image::new(device, &image)?);
            let drawn_apart =
                format.numeric() != Numeric::Float && !device.adapter().support(format).has_samples(samples);
            let (label, usage) = (&format!("{name}.samples"), Some(ImageUsage::TARGET));
            let twin = (samples != 1 && !drawn_apart)
                .then(|| Image::new(device, &ImageDesc { label, samples, usage, ..image }));
            twins.push(twin.transpose()?);
        }
        let framebuffer = Self { label: label.into(), samples, attachments, images, twins, spread };
        Target::from(&framebuffer).check(label, device)?;
        Ok(framebuffer)
    }

    /// The description that it was made from, with the depth attachment last.
    pub fn desc(&self) -> FramebufferDesc<'_, Attachment> {
        FramebufferDesc {
            label: &self.label,
            extent: self.extent(),
            attachments: &self.attachments,
            samples: self.samples,
        }
    }

    /// Replaces the images with cleared ones of another size. Frames in flight keep the old ones, and pipelines need
    /// no rebuilding. If the size is the same, or on an error, nothing changes.
    pub fn resize(&mut self, extent: Extent) -> Result<()> {
        if extent != self.extent() {
            *self =
                Self::create(self.images[0].device(), &FramebufferDesc { extent, ..self.desc() }, self.spread.clone())?;
        }
        Ok(())
    }

    /// The size of every attachment.
    pub fn extent(&self) -> Extent {
        self.images[0].extent()
    }

    /// The samples in a pixel.
    pub fn samples(&self) -> u32 {
        self.samples
    }

    /// Every attachment: the colours in order, then depth.
    pub fn images(&self) -> &[Image] {
        &self.images
    }

    /// The colour attachments.
    pub fn colors(&self) -> &[Image] {
        &self.images[..self.images.len() - usize::from(self.depth().is_some())]
    }

    /// The depth or depth-stencil attachment.
    pub fn depth(&self) -> Option<&Image> {
        self.images.last().filter(|image| image.format().is_depth())
    }
}

fn check_count(place: std::fmt::Arguments<'_>, colors: usize, device: &Device) -> Result<()> {
    let most = device.limits().color_attachments as usize;
    ensure!(
        colors <= most,
        TooManyAttachments,
        "{place} has {colors} colour attachments; the device allows {most}, so split it"
    );
    Ok(())
}

/// What a pass draws to: a [`Framebuffer`], one [`Image`], or images of your choice.
#[derive(Clone, Copy, Debug)]
pub struct Target<'a> {
    colors: &'a [Image],
    depth: Option<&'a Image>,
    framebuffer: Option<&'a Framebuffer>,
    stores_depth: bool,
}

impl<'a> Target<'a> {
    /// These images, which must agree in size and samples. A pass clears them unless it says otherwise.
    pub fn new(colors: &'a [Image], depth: Option<&'a Image>) -> Self {
        Self { colors, depth, framebuffer: None, stores_depth: false }
    }

    /// The same target, for a pass that keeps its depth and stencil even if the attachment says [`Store::Discard`],
    /// so that a later pass can go on from them.
    #[must_use]
    pub fn storing_depth(self) -> Self {
        Self { stores_depth: true, ..self }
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
        self.framebuffer
            .map_or_else(|| self.images().next().map_or(1, |image| image.desc().samples), Framebuffer::samples)
    }

    /// Every attachment: the colours in order, then depth.
    pub fn images(&self) -> impl Iterator<Item = &'a Image> + use<'a> {
        self.colors.iter().chain(self.depth)
    }

    /// The operations and the multisampled twin of the attachment at this index of `images`.
    pub(in crate::gpu) fn details(&self, index: usize) -> (Load, Store, Option<&'a Image>) {
        self.framebuffer.map_or((Load::Clear, Store::Keep, None), |framebuffer| {
            let Attachment { load, store, .. } = framebuffer.attachments[index];
            let store = if self.stores_depth && index == self.colors.len() { Store::Keep } else { store };
            (load, store, framebuffer.twins[index].as_ref())
        })
    }

    pub(in crate::gpu) fn spread(&self) -> Option<&'a GraphicsPipeline> {
        self.framebuffer?.spread.as_ref()
    }

    pub(in crate::gpu) fn check(&self, pass: &str, device: &Device) -> Result<()> {
        let place = format_args!("pass '{pass}'");
        let first = self.images().next().ok_or_else(|| misuse!(Empty, "{place} has no attachments; give it one"))?;
        check_count(place, self.colors.len(), device)?;
        for (index, image) in self.images().enumerate() {
            device.owns(image.device(), pass, image.label())?;
            let cure = "give it ImageUsage::TARGET, one layer and one level";
            ensure!(
                image.usage().contains(ImageUsage::TARGET),
                MissingUsage,
                "{place} cannot draw to {image:?}; {cure}"
            );
            let fits = image.format().is_depth() == (index == self.colors.len());
            ensure!(
                fits,
                FormatMismatch,
                "{place}: {image:?} is in the wrong place; depth goes apart from the colours"
            );
            let same = image.extent() == first.extent();
            ensure!(same, SizeMismatch, "{place}: {image:?} and {first:?} differ in size; make them equal");
            let (samples, others) = (image.desc().samples, first.desc().samples);
            ensure!(
                samples == others,
                SampleMismatch,
                "{place}: {image:?} has {samples} sample(s) and {first:?} has {others}; make them equal"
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
