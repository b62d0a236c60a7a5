//! Framebuffers: the images that a pass draws to, built from a list of formats.

use super::attachment::Attachment;
use super::image::Image;
use super::image_desc::{ImageDesc, ImageUsage};
use crate::error::{Error, Result, ensure};
use crate::geometry::Extent;
use crate::gpu::device::logical::Device;
use crate::gpu::format::{Format, Numeric};
use crate::gpu::sync::subresources::Subresources;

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
/// Its images always have one sample. With multisampling, passes draw to hidden MSAA images and resolve into them:
/// colour by averaging; integers, depth and stencil by taking sample zero, so an id is never a blend of two. Where the
/// device cannot multisample an integer format, each pass is drawn a second time, with one sample, for those
/// attachments.
///
/// If something else changes one of its colour images, the next pass that keeps the contents first unresolves that
/// picture, by copying it to every sample.
#[derive(Clone, Debug)]
#[doc(alias("MSAA", "unresolve"))]
pub struct Framebuffer {
    label: String,
    samples: u32,
    /// These three run in parallel: the colour attachments, then depth.
    attachments: Vec<Attachment>,
    images: Vec<Image>,
    /// `None` with one sample, and for an integer format that the device cannot multisample.
    msaa_images: Vec<Option<Image>>,
}

impl Framebuffer {
    /// Makes the images. Each holds its clear value.
    pub fn new<A: Copy + Into<Attachment>>(device: &Device, desc: &FramebufferDesc<'_, A>) -> Result<Self> {
        let FramebufferDesc { label, extent, samples, .. } = *desc;
        let mut attachments: Vec<Attachment> = desc.attachments.iter().map(|&attachment| attachment.into()).collect();
        // The sort is stable, so the colours keep their order.
        attachments.sort_by_key(|attachment| attachment.format.is_depth());
        check_attachments(device, label, &attachments)?;
        check_samples(device, label, samples)?;

        let mut images = Vec::new();
        let mut msaa_images = Vec::new();
        for (index, &Attachment { format, sampler, load, clear, linear_light, .. }) in attachments.iter().enumerate() {
            let name = if format.is_depth() { format!("{label}.depth") } else { format!("{label}.color{index}") };
            load.check(format_args!("attachment '{name}'"), format)?;
            let desc = ImageDesc { sampler, clear, linear_light, ..ImageDesc::new(&name, extent, format) };
            // The compositor stores to its target, and an sRGB image allows that only if it is asked to.
            let usage = (format.for_storage() != format && samples == 1).then(|| desc.possible_usage(device));
            let image = Image::new(device, &ImageDesc { usage, ..desc })?;
            check_drawable(format_args!("framebuffer '{label}'"), &image)?;
            images.push(image);
            msaa_images.push(create_msaa_image(device, &desc, samples)?);
        }
        Ok(Self { label: label.into(), samples, attachments, images, msaa_images })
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
            *self = Self::new(self.images[0].device(), &FramebufferDesc { extent, ..self.desc() })?;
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
        let count = self.images.partition_point(|image| !image.format().is_depth());
        &self.images[..count]
    }

    /// The depth or depth-stencil attachment.
    pub fn depth(&self) -> Option<&Image> {
        self.images.last().filter(|image| image.format().is_depth())
    }

    pub(super) fn attachment(&self, index: usize) -> Attachment {
        self.attachments[index]
    }

    pub(in crate::gpu) fn msaa_images(&self) -> &[Option<Image>] {
        &self.msaa_images
    }
}

/// The MSAA image that resolves to an image like `resolved`, if one is needed and the device can have one.
fn create_msaa_image(device: &Device, resolved: &ImageDesc<'_>, samples: u32) -> Result<Option<Image>> {
    let is_integer = resolved.format.numeric() != Numeric::Float;
    let drawn_apart = is_integer && !device.adapter().support(resolved.format).has_samples(samples);
    if samples == 1 || drawn_apart {
        return Ok(None);
    }
    let label = &format!("{}.samples", resolved.label);
    Image::new(device, &ImageDesc { label, samples, usage: Some(ImageUsage::TARGET), ..*resolved }).map(Some)
}

fn check_attachments(device: &Device, label: &str, attachments: &[Attachment]) -> Result<()> {
    ensure!(!attachments.is_empty(), Empty, "framebuffer '{label}' has no attachments; list at least one format");
    let depths = attachments.iter().filter(|attachment| attachment.format.is_depth()).count();
    check_color_count(format_args!("framebuffer '{label}'"), attachments.len() - depths, device)?;
    ensure!(depths <= 1, TooManyAttachments, "framebuffer '{label}' has {depths} depth attachments; keep one");
    Ok(())
}

fn check_samples(device: &Device, label: &str, samples: u32) -> Result<()> {
    // An integer attachment can always be drawn apart, so colour has the say.
    let usual = device.adapter().support(Format::Rgba8);
    if !usual.has_samples(samples) {
        let counts: Vec<u32> = usual.samples().collect();
        let problem = format!("the device cannot draw with {samples} samples; use one of {counts:?}");
        return Err(Error::Unsupported(format!("framebuffer '{label}': {problem}")));
    }
    Ok(())
}

pub(super) fn check_drawable(place: std::fmt::Arguments<'_>, image: &Image) -> Result<()> {
    ensure!(
        image.usage().contains(ImageUsage::TARGET),
        MissingUsage,
        "{place} cannot draw to {image:?}; it needs ImageUsage::TARGET, a format that can be drawn to, and not to be 1D"
    );
    let Subresources { levels, layers, .. } = image.shown();
    ensure!(
        levels == 1 && layers == 1,
        MissingUsage,
        "{place} cannot draw to {image:?}, which has {levels} level(s) and {layers} layer(s); choose one of each \
         with level(..) and layer(..)"
    );
    Ok(())
}

pub(super) fn check_color_count(place: std::fmt::Arguments<'_>, colors: usize, device: &Device) -> Result<()> {
    let most = device.limits().color_attachments as usize;
    ensure!(
        colors <= most,
        TooManyAttachments,
        "{place} has {colors} colour attachments; the device allows {most}, so split it"
    );
    Ok(())
}
