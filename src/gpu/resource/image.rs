//! Images and their views.

use std::fmt;
use std::sync::Arc;

use ash::vk;
use bytemuck::NoUninit;
use gpu_allocator::MemoryLocation;
use parking_lot::Mutex;

use super::buffer::RawBuffer;
use super::sampler::{Filter, Sampler};
use crate::bitmap::Bitmap;
use crate::error::{Error, Result, ensure, misuse};
use crate::geometry::Extent;
use crate::gpu::command::binding::Binding;
use crate::gpu::device::logical::Device;
use crate::gpu::device::memory::Memory;
use crate::gpu::format::{Clear, Format, FormatSupport};
use crate::gpu::sync::tracker::Tracking;

bitflags::bitflags! {
    /// What an image may be used for. Every image can also be copied, cleared and read back.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct ImageUsage: u8 {
        /// Sampled by shaders.
        const SAMPLED = 1;
        /// An attachment of a pass.
        const TARGET = 2;
        /// Read and written by shaders as a storage image.
        const STORAGE = 4;
    }
}

/// How to make an [`Image`].
#[derive(Clone, Copy, Debug)]
pub struct ImageDesc<'a> {
    /// The name that debuggers, barriers and errors show.
    pub label: &'a str,
    /// The size of the first mip level.
    pub extent: Extent,
    /// The format.
    pub format: Format,
    /// The array layers. Only an image of one layer and one level can be a target.
    pub layers: u32,
    /// The mip levels.
    pub levels: u32,
    /// The samples in a pixel.
    pub samples: u32,
    /// What it is for. `None` is all that the device can do with the format; less may let a GPU compress it.
    pub usage: Option<ImageUsage>,
    /// How [`Image::sampled`] samples it. `None` is clamped, and linear if the format can be filtered.
    pub sampler: Option<Sampler>,
    /// What it holds until it is written. `None` is [`Format::default_clear`].
    pub clear: Option<Clear>,
    /// Whether its values are linear light rather than stored values. An sRGB format always is.
    pub linear_light: bool,
}

impl<'a> ImageDesc<'a> {
    /// A plain 2D image.
    pub const fn new(label: &'a str, extent: Extent, format: Format) -> Self {
        let (usage, sampler, clear) = (None, None, None);
        Self { label, extent, format, layers: 1, levels: 1, samples: 1, usage, sampler, clear, linear_light: false }
    }

    /// The uses that the device allows for an image like this one.
    fn possible_usage(&self, support: &FormatSupport) -> ImageUsage {
        let mut usage = ImageUsage::empty();
        usage.set(ImageUsage::TARGET, support.target && self.layers == 1 && self.levels == 1);
        usage.set(ImageUsage::SAMPLED, support.sampled && self.samples == 1);
        usage.set(ImageUsage::STORAGE, support.storage && self.samples == 1 && self.levels == 1);
        usage
    }

    pub(in crate::gpu) fn check(&self, device: &Device) -> Result<()> {
        let Self { label, extent, format, layers, levels, samples, .. } = *self;
        let (limits, support) = (device.limits(), device.adapter().support(format));
        ensure!(!extent.is_empty() && layers > 0, Empty, "image '{label}' is {extent} by {layers}; no side may be 0");
        let side = extent.width.max(extent.height);
        let bytes =
            extent.area().saturating_mul(u64::from(format.bytes()) * u64::from(layers)).saturating_mul(samples.into());
        if side > limits.image_size || layers > limits.image_layers || bytes > limits.allocation_bytes {
            return Err(Error::Limit(format!(
                "image '{label}' is {extent} with {layers} layer(s), {bytes} bytes in all, but the device allows {} \
                 pixels a side, {} layers and {} bytes; make it smaller",
                limits.image_size, limits.image_layers, limits.allocation_bytes
            )));
        }
        let most = if samples == 1 { side.ilog2() + 1 } else { 1 };
        ensure!((1..=most).contains(&levels), Value, "image '{label}' has {levels} mip levels; give it 1 to {most}");
        if !support.has_samples(samples) {
            let counts: Vec<u32> = support.samples().collect();
            let problem = format!("the device has no {format:?} with {samples} samples");
            return Err(Error::Unsupported(format!("image '{label}': {problem}; use one of {counts:?}")));
        }
        let possible = self.possible_usage(support);
        let wanted = self.usage.unwrap_or(possible);
        if wanted.is_empty() || !possible.contains(wanted) {
            let problem = format!("the device offers {possible:?} for such a {format:?} image, not {wanted:?}");
            return Err(Error::Unsupported(format!("image '{label}': {problem}; use another format")));
        }
        match self.clear.and_then(|clear| clear.mismatch(format)) {
            Some(problem) => Err(misuse!(ClearType, "image '{label}': {problem}")),
            None => Ok(()),
        }
    }
}

/// The views that passes and shaders can need. The backend picks one from the shader's own declaration.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::gpu) enum View {
    Attachment,
    Plain,
    Array,
    Stencil,
}

/// A 2D image on the device. Clones share it.
///
/// It never shows stale memory: until it is written it holds its clear value.
#[derive(Clone)]
pub struct Image(pub(in crate::gpu) Arc<Inner>);

pub(in crate::gpu) struct Inner {
    pub handle: vk::Image,
    pub usage: ImageUsage,
    pub sampler: Sampler,
    pub clear: Clear,
    pub tracking: Tracking,
    desc: ImageDesc<'static>,
    views: Mutex<[vk::ImageView; 4]>,
    /// False for a swapchain's images and for adopted ones, which are not ours to destroy.
    owned: bool,
    memory: Option<Memory>,
}

impl Image {
    /// An image that holds its clear value.
    pub fn new(device: &Device, desc: &ImageDesc<'_>) -> Result<Self> {
        desc.check(device)?;
        Self::create(device, desc, None)
    }

    /// An image that holds `data`: tightly packed rows, then layers, then mip levels. The first frame that uses it
    /// uploads it.
    pub fn with_data<T: NoUninit>(device: &Device, desc: &ImageDesc<'_>, data: &[T]) -> Result<Self> {
        desc.check(device)?;
        let ImageDesc { label, format, .. } = *desc;
        ensure!(!format.is_depth(), FormatMismatch, "image '{label}': depth cannot be uploaded; draw or clear it");
        ensure!(desc.samples == 1, SampleMismatch, "image '{label}': only an image of one sample can be uploaded");
        let pixels: u64 = (0..desc.levels).map(|level| level_extent(desc.extent, level).area()).sum();
        let (given, needed) = (size_of_val(data) as u64, pixels * u64::from(desc.layers * format.bytes()));
        ensure!(given == needed, SizeMismatch, "image '{label}' takes {needed} bytes, but {given} were given");
        Self::create(device, desc, Some(RawBuffer::staging(device, label, bytemuck::cast_slice(data))?))
    }

    /// An [`Rgba8`](Format::Rgba8) image that holds `bitmap`, premultiplied.
    pub fn from_bitmap(device: &Device, label: &str, bitmap: &Bitmap) -> Result<Self> {
        let texels: Vec<[u8; 4]> = bitmap.premultiplied().collect();
        Self::with_data(device, &ImageDesc::new(label, bitmap.extent(), Format::Rgba8), &texels)
    }

    fn create(device: &Device, desc: &ImageDesc<'_>, initial: Option<RawBuffer>) -> Result<Self> {
        type Usage = vk::ImageUsageFlags;
        let mut inner = Inner::new(device, desc, initial);
        let target = if desc.format.is_depth() { Usage::DEPTH_STENCIL_ATTACHMENT } else { Usage::COLOR_ATTACHMENT };
        let flags = [
            (ImageUsage::SAMPLED, Usage::SAMPLED),
            (ImageUsage::TARGET, target),
            (ImageUsage::STORAGE, Usage::STORAGE),
        ];
        let wanted = flags.into_iter().filter(|&(ours, _)| inner.usage.contains(ours));
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(device.adapter().support(desc.format).raw)
            .extent(vk::Extent3D { width: desc.extent.width, height: desc.extent.height, depth: 1 })
            .mip_levels(desc.levels)
            .array_layers(desc.layers)
            .samples(vk::SampleCountFlags::from_raw(desc.samples))
            .usage(wanted.fold(Usage::TRANSFER_SRC | Usage::TRANSFER_DST, |all, (_, raw)| all | raw));
        // SAFETY: `check` has compared the description with the device's limits and format features.
        let handle = device.call("vkCreateImage", |raw| unsafe { raw.create_image(&info, None) })?;
        (inner.handle, inner.owned) = (handle, true);
        // SAFETY: the image is this device's.
        let requirements = unsafe { device.raw().get_image_memory_requirements(handle) };
        let memory = Memory::new(device, desc.label, requirements, MemoryLocation::GpuOnly, false)?;
        let memory = &inner.memory.insert(memory).allocation;
        // SAFETY: the memory meets the image's requirements, and nothing else is bound to that part of it.
        device.call("vkBindImageMemory", |raw| unsafe {
            raw.bind_image_memory(handle, memory.memory(), memory.offset())
        })?;
        device.name(handle, desc.label);
        Ok(Self(Arc::new(inner)))
    }

    /// Wraps an image that someone else owns.
    ///
    /// # Safety
    /// `handle` must be as `desc` describes it, and outlive every use of the result.
    pub(in crate::gpu) unsafe fn borrowed(device: &Device, desc: &ImageDesc<'_>, handle: vk::Image) -> Self {
        let mut inner = Inner::new(device, desc, None);
        inner.handle = handle;
        Self(Arc::new(inner))
    }

    /// The description that it was made from. Change a field to make a similar image.
    pub fn desc(&self) -> ImageDesc<'_> {
        ImageDesc { label: self.label(), ..self.0.desc }
    }

    /// The name that debuggers, barriers and errors show.
    pub fn label(&self) -> &str {
        &self.0.tracking.label
    }

    /// The device that it belongs to.
    pub fn device(&self) -> &Device {
        &self.0.tracking.device
    }

    /// The size of the first mip level.
    pub fn extent(&self) -> Extent {
        self.0.desc.extent
    }

    /// The format.
    pub fn format(&self) -> Format {
        self.0.desc.format
    }

    /// What it may be used for.
    pub fn usage(&self) -> ImageUsage {
        self.0.usage
    }

    /// Whether shaders see and blend linear light in it, rather than stored values.
    pub fn is_linear_light(&self) -> bool {
        self.0.desc.linear_light || self.format().is_srgb()
    }

    /// A binding that samples it with its own sampler. A `usampler2D` reads the stencil of a depth-stencil image.
    pub fn sampled(&self) -> Binding<'_> {
        Binding::Sampled(self, self.0.sampler)
    }

    /// A binding that samples it with a linear filter.
    pub fn linear(&self) -> Binding<'_> {
        Binding::Sampled(self, Sampler { filter: Filter::Linear, ..self.0.sampler })
    }

    /// A binding that samples its nearest texel.
    pub fn nearest(&self) -> Binding<'_> {
        Binding::Sampled(self, Sampler { filter: Filter::Nearest, ..self.0.sampler })
    }

    /// A binding for an `image2D`, whose format qualifier must be the image's format.
    pub fn storage(&self) -> Binding<'_> {
        Binding::Storage(self)
    }

    /// The Vulkan handle.
    pub fn raw(&self) -> vk::Image {
        self.0.handle
    }

    pub(in crate::gpu) fn support(&self) -> &FormatSupport {
        self.device().adapter().support(self.format())
    }

    /// Every aspect, level and layer. State is tracked for the image as a whole.
    pub(in crate::gpu) fn whole(&self) -> vk::ImageSubresourceRange {
        let ImageDesc { format, levels, layers, .. } = self.0.desc;
        vk::ImageSubresourceRange::default().aspect_mask(format.aspects()).level_count(levels).layer_count(layers)
    }

    /// A 2D view of its first layer, which lives as long as it does. Of a depth-stencil image, it has the depth.
    pub fn raw_view(&self) -> Result<vk::ImageView> {
        self.view(View::Plain)
    }

    pub(in crate::gpu) fn view(&self, view: View) -> Result<vk::ImageView> {
        let slot = &mut self.0.views.lock()[view as usize];
        if *slot == vk::ImageView::null() {
            let whole = self.whole();
            // A view in a descriptor has exactly one aspect.
            let aspects = match view {
                View::Attachment => whole.aspect_mask,
                View::Stencil => vk::ImageAspectFlags::STENCIL,
                View::Plain | View::Array => whole.aspect_mask & !vk::ImageAspectFlags::STENCIL,
            };
            let (kind, layers) = match view {
                View::Array => (vk::ImageViewType::TYPE_2D_ARRAY, whole.layer_count),
                _ => (vk::ImageViewType::TYPE_2D, 1),
            };
            let info = vk::ImageViewCreateInfo::default()
                .image(self.0.handle)
                .view_type(kind)
                .format(self.support().raw)
                .subresource_range(whole.aspect_mask(aspects).layer_count(layers));
            // SAFETY: the range is inside the image, and callers ask for stencil only where there is one.
            *slot = self.device().call("vkCreateImageView", |raw| unsafe { raw.create_image_view(&info, None) })?;
            self.device().name(*slot, self.label());
        }
        Ok(*slot)
    }
}

/// The size of a mip level.
pub(in crate::gpu) fn level_extent(extent: Extent, level: u32) -> Extent {
    Extent::new((extent.width >> level).max(1), (extent.height >> level).max(1))
}

impl Inner {
    fn new(device: &Device, desc: &ImageDesc<'_>, initial: Option<RawBuffer>) -> Self {
        let support = device.adapter().support(desc.format);
        let filters = support.filter && !desc.format.is_depth();
        Self {
            handle: vk::Image::null(),
            usage: desc.usage.unwrap_or(desc.possible_usage(support)),
            sampler: desc.sampler.unwrap_or(if filters { Sampler::LINEAR } else { Sampler::NEAREST }),
            clear: desc.clear.unwrap_or(desc.format.default_clear()),
            tracking: Tracking::new(device, desc.label, initial),
            desc: ImageDesc { label: "", ..*desc },
            views: Mutex::default(),
            owned: false,
            memory: None,
        }
    }
}

impl Drop for Inner {
    fn drop(&mut self) {
        let device = self.tracking.device.raw();
        // SAFETY: a frame that uses the image holds it until the GPU has finished. Null handles are ignored.
        unsafe {
            self.views.get_mut().iter().for_each(|&view| device.destroy_image_view(view, None));
            if self.owned {
                device.destroy_image(self.handle, None);
            }
        }
    }
}

/// Two handles are equal if they are clones of one image.
impl PartialEq for Image {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image('{}', {} {:?})", self.label(), self.extent(), self.format())
    }
}
