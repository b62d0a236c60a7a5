//! Images.

use std::fmt;
use std::sync::Arc;

use ash::vk;
use bytemuck::NoUninit;
use gpu_allocator::MemoryLocation;
use parking_lot::Mutex;

use super::header::ResourceHeader;
use super::image_desc::{ImageDesc, ImageUsage};
use super::raw_buffer::RawBuffer;
use super::sampler::Sampler;
use super::view::{ViewCache, ViewKind};
use crate::bitmap::Bitmap;
use crate::error::{Result, ensure};
use crate::geometry::Extent;
use crate::gpu::device::heap::MemoryRequest;
use crate::gpu::device::logical::Device;
use crate::gpu::device::memory::Memory;
use crate::gpu::format::{Clear, Format, FormatSupport};
use crate::gpu::host_memory::try_collect;
use crate::gpu::sync::access::Access;

/// A 2D image on the device. Clones share it.
///
/// It never shows stale memory: until it is written it holds its clear value.
#[derive(Clone)]
pub struct Image(Arc<SharedImage>);

struct SharedImage {
    handle: vk::Image,
    header: ResourceHeader,
    /// The description as it was given, but for its label, which is the header's.
    desc: ImageDesc<'static>,
    /// What the description's three `None`s stand for on this device.
    usage: ImageUsage,
    sampler: Sampler,
    clear: Clear,
    views: Mutex<ViewCache>,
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
        let given = size_of_val(data) as u64;
        let needed: u64 = (0..desc.levels).map(|level| desc.level_bytes(level)).sum();
        ensure!(given == needed, SizeMismatch, "image '{label}' takes {needed} bytes, but {given} were given");
        let staging = RawBuffer::staging(device, label, bytemuck::cast_slice(data))?;
        Self::create(device, desc, Some(staging))
    }

    /// An [`Rgba8`](Format::Rgba8) image that holds `bitmap`, premultiplied.
    pub fn from_bitmap(device: &Device, label: &str, bitmap: &Bitmap) -> Result<Self> {
        let texels = try_collect(bitmap.premultiplied(), "a premultiplied bitmap")?;
        Self::with_data(device, &ImageDesc::new(label, bitmap.extent(), Format::Rgba8), &texels)
    }

    /// Uses an image that the application made, and that it will destroy.
    ///
    /// `last_write` is how it was last written on the device's queue, with its present layout. `None` discards what it
    /// holds. To hand it back, end the frame with an empty [`Frame::raw_pass`](crate::gpu::Frame::raw_pass) that
    /// names your next access to it.
    ///
    /// # Safety
    /// The image must be as `desc` describes it, with memory, optimal tiling, both transfer usages and those of
    /// `desc.usage`. It must outlive the result and every frame that uses that. Between frames, the application may use
    /// it only as the last access that a frame named.
    pub unsafe fn adopt(
        device: &Device,
        desc: &ImageDesc<'_>,
        raw: vk::Image,
        last_write: Option<Access>,
    ) -> Result<Self> {
        desc.check(device)?;
        // SAFETY: by the caller's promise.
        Ok(unsafe { Self::borrowed(device, desc, raw, last_write) })
    }

    /// Wraps an image that someone else owns.
    ///
    /// # Safety
    /// `handle` must be as `desc` and `last_write` describe it, and outlive every use of the result.
    pub(in crate::gpu) unsafe fn borrowed(
        device: &Device,
        desc: &ImageDesc<'_>,
        handle: vk::Image,
        last_write: Option<Access>,
    ) -> Self {
        let header = match last_write {
            Some(write) => ResourceHeader::written(device, desc.label, write),
            None => ResourceHeader::new(device, desc.label, None),
        };
        let mut image = SharedImage::without_handle(desc, header);
        image.handle = handle;
        Self(Arc::new(image))
    }

    /// `desc` must have passed its check.
    fn create(device: &Device, desc: &ImageDesc<'_>, staging: Option<RawBuffer>) -> Result<Self> {
        let mut image = SharedImage::without_handle(desc, ResourceHeader::new(device, desc.label, staging));
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(device.adapter().support(desc.format).raw)
            .extent(vk::Extent3D { width: desc.extent.width, height: desc.extent.height, depth: 1 })
            .mip_levels(desc.levels)
            .array_layers(desc.layers)
            .samples(vk::SampleCountFlags::from_raw(desc.samples))
            .usage(image.usage.raw(desc.format));
        // SAFETY: `check` has compared the description with the device's limits and format features.
        let handle = device.call("vkCreateImage", |raw| unsafe { raw.create_image(&info, None) })?;
        image.handle = handle;
        image.owned = true;

        // SAFETY: the image is this device's.
        let requirements = unsafe { device.raw().get_image_memory_requirements(handle) };
        let memory = Memory::new(device, desc.label, MemoryRequest::new(requirements, MemoryLocation::GpuOnly, false))?;
        let memory = image.memory.insert(memory);
        // SAFETY: the memory meets the image's requirements, and nothing else is bound to that part of it.
        device.call("vkBindImageMemory", |raw| unsafe {
            let (block, offset) = memory.place();
            raw.bind_image_memory(handle, block, offset)
        })?;
        device.set_debug_name(handle, desc.label);
        Ok(Self(Arc::new(image)))
    }

    /// The description that it was made from. Change a field to make a similar image.
    pub fn desc(&self) -> ImageDesc<'_> {
        ImageDesc { label: self.label(), ..self.0.desc }
    }

    /// The name that debuggers, barriers and errors show.
    pub fn label(&self) -> &str {
        &self.0.header.label
    }

    /// The device that it belongs to.
    pub fn device(&self) -> &Device {
        &self.0.header.device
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

    /// Whether shaders see and blend linear light in it, rather than sRGB-encoded values.
    pub fn is_linear_light(&self) -> bool {
        self.0.desc.linear_light || self.format().is_srgb()
    }

    /// The Vulkan handle.
    pub fn raw(&self) -> vk::Image {
        self.0.handle
    }

    /// A 2D view of its first layer, which lives as long as it does. Of a depth-stencil image, it has the depth.
    pub fn raw_view(&self) -> Result<vk::ImageView> {
        self.view(ViewKind::Plain)
    }

    pub(in crate::gpu) fn header(&self) -> &ResourceHeader {
        &self.0.header
    }

    pub(in crate::gpu) fn sampler(&self) -> Sampler {
        self.0.sampler
    }

    pub(in crate::gpu) fn clear_value(&self) -> Clear {
        self.0.clear
    }

    pub(in crate::gpu) fn support(&self) -> &FormatSupport {
        self.device().adapter().support(self.format())
    }

    /// Every aspect, level and layer.
    pub(in crate::gpu) fn all_subresources(&self) -> vk::ImageSubresourceRange {
        let ImageDesc { format, levels, layers, .. } = self.0.desc;
        vk::ImageSubresourceRange::default().aspect_mask(format.aspects()).level_count(levels).layer_count(layers)
    }

    pub(in crate::gpu) fn view(&self, kind: ViewKind) -> Result<vk::ImageView> {
        self.0.views.lock().get_or_create(kind, || {
            let (view_type, range) = kind.shape(self.all_subresources());
            let info = vk::ImageViewCreateInfo::default()
                .image(self.0.handle)
                .view_type(view_type)
                .format(self.support().raw)
                .subresource_range(range);
            // SAFETY: the range is inside the image, and callers ask for stencil only where there is one.
            let view = self.device().call("vkCreateImageView", |raw| unsafe { raw.create_image_view(&info, None) })?;
            self.device().set_debug_name(view, self.label());
            Ok(view)
        })
    }
}

impl SharedImage {
    fn without_handle(desc: &ImageDesc<'_>, header: ResourceHeader) -> Self {
        let support = *header.device.adapter().support(desc.format);
        let filters = support.filter && !desc.format.is_depth();
        Self {
            handle: vk::Image::null(),
            header,
            desc: ImageDesc { label: "", ..*desc },
            usage: desc.usage.unwrap_or(desc.possible_usage(&support)),
            sampler: desc.sampler.unwrap_or(if filters { Sampler::LINEAR } else { Sampler::NEAREST }),
            clear: desc.clear.unwrap_or(desc.format.default_clear()),
            views: Mutex::default(),
            owned: false,
            memory: None,
        }
    }
}

impl Drop for SharedImage {
    fn drop(&mut self) {
        let device = self.header.device.raw();
        // SAFETY: a frame that uses the image holds it until the GPU has finished.
        unsafe {
            self.views.get_mut().destroy(device);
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
