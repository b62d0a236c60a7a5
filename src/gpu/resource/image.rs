//! Images.

use std::fmt;
use std::sync::Arc;

use ash::vk;
use bytemuck::NoUninit;
use gpu_allocator::MemoryLocation;
use parking_lot::Mutex;

use super::header::ResourceHeader;
use super::image_desc::{CUBE_FACES, ImageDesc, ImageKind, ImageUsage};
use super::raw_buffer::RawBuffer;
use super::sampler::Sampler;
use super::view_cache::{ViewCache, ViewKey};
use crate::bitmap::Bitmap;
use crate::error::{Result, ensure};
use crate::geometry::Extent;
use crate::gpu::device::heap::MemoryRequest;
use crate::gpu::device::logical::Device;
use crate::gpu::device::memory::Memory;
use crate::gpu::format::{Clear, Format, FormatSupport, Numeric};
use crate::gpu::host_memory::try_collect;
use crate::gpu::sync::access::Access;
use crate::gpu::sync::subresources::Subresources;

/// An image on the device, or a [`view`](Self::view) of some of its mip levels and layers. Clones and views share it.
///
/// It never shows stale memory: until it is written it holds its clear value.
#[derive(Clone)]
pub struct Image {
    shared: Arc<SharedImage>,
    /// The levels and layers that this handle shows. Of a 3D image, the layers are the depth slices of the first level.
    shown: Subresources,
}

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
        let usage = desc.check(device)?;
        Self::create(device, desc, usage, None)
    }

    /// An image that holds `data`: tightly packed rows of pixels or of compressed blocks, then layers, then mip levels.
    /// The first frame that uses it uploads it.
    pub fn with_data<T: NoUninit>(device: &Device, desc: &ImageDesc<'_>, data: &[T]) -> Result<Self> {
        let usage = desc.check(device)?;
        let ImageDesc { label, format, .. } = *desc;
        ensure!(!format.is_depth(), FormatMismatch, "image '{label}': depth cannot be uploaded; draw or clear it");
        ensure!(desc.samples == 1, SampleMismatch, "image '{label}': only an image of one sample can be uploaded");
        let given = size_of_val(data) as u64;
        let needed = desc.bytes();
        ensure!(given == needed, SizeMismatch, "image '{label}' takes {needed} bytes, but {given} were given");
        let staging = RawBuffer::staging(device, label, bytemuck::cast_slice(data))?;
        Self::create(device, desc, usage, Some(staging))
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
    /// `desc.usage`. A cube map must be `CUBE_COMPATIBLE`, a 3D target `2D_ARRAY_COMPATIBLE`, and an sRGB
    /// storage image `MUTABLE_FORMAT` and `EXTENDED_USAGE`. It must outlive the
    /// result and every frame that uses that. Between frames, the application may use it only as the last access that
    /// a frame named.
    pub unsafe fn adopt(
        device: &Device,
        desc: &ImageDesc<'_>,
        raw: vk::Image,
        last_write: Option<Access>,
    ) -> Result<Self> {
        let usage = desc.check(device)?;
        // SAFETY: by the caller's promise.
        Ok(unsafe { Self::borrowed(device, desc, usage, raw, last_write) })
    }

    /// Wraps an image that someone else owns.
    ///
    /// # Safety
    /// `handle` must be as `desc`, `usage` and `last_write` describe it, and outlive every use of the result.
    pub(in crate::gpu) unsafe fn borrowed(
        device: &Device,
        desc: &ImageDesc<'_>,
        usage: ImageUsage,
        handle: vk::Image,
        last_write: Option<Access>,
    ) -> Self {
        let header = match last_write {
            Some(write) => ResourceHeader::written(device, desc.label, desc.subresources(), write),
            None => ResourceHeader::new(device, desc.label, desc.subresources(), None),
        };
        let mut image = SharedImage::without_handle(desc, usage, header);
        image.handle = handle;
        image.into_handle()
    }

    /// `desc` must have passed its check, which gives `usage`.
    fn create(device: &Device, desc: &ImageDesc<'_>, usage: ImageUsage, staging: Option<RawBuffer>) -> Result<Self> {
        let header = ResourceHeader::new(device, desc.label, desc.subresources(), staging);
        let mut image = SharedImage::without_handle(desc, usage, header);
        let info = desc.create_info(device, usage);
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
        Ok(image.into_handle())
    }

    /// The description that it was made from, with a view's own size, levels and layers. Change a field to make a
    /// similar image.
    pub fn desc(&self) -> ImageDesc<'_> {
        let Subresources { levels, layers, .. } = self.shown;
        ImageDesc { label: self.label(), extent: self.extent(), kind: self.kind(), levels, layers, ..self.shared.desc }
    }

    /// The name that debuggers, barriers and errors show.
    pub fn label(&self) -> &str {
        &self.shared.header.label
    }

    /// The device that it belongs to.
    pub fn device(&self) -> &Device {
        &self.shared.header.device
    }

    /// The size of the first mip level.
    pub fn extent(&self) -> Extent {
        self.shared.desc.level_extent(self.shown.first_level)
    }

    /// Its shape. A view of a cube map that does not show whole cubes is 2D.
    pub fn kind(&self) -> ImageKind {
        match self.shared.desc.kind {
            ImageKind::Cube if !self.shown.layers.is_multiple_of(CUBE_FACES) => ImageKind::D2,
            kind => kind,
        }
    }

    /// The format.
    pub fn format(&self) -> Format {
        self.shared.desc.format
    }

    /// What it may be used for.
    pub fn usage(&self) -> ImageUsage {
        self.shared.usage
    }

    /// Whether shaders see and blend linear light in it, rather than sRGB-encoded values.
    pub fn is_linear_light(&self) -> bool {
        self.shared.desc.linear_light || self.format().is_srgb()
    }

    /// Whether a plain `sampler2D` can read it: it holds floats, can be sampled, is 2D or a cube, and has one sample.
    pub fn is_plain_texture(&self) -> bool {
        self.format().numeric() == Numeric::Float
            && self.usage().contains(ImageUsage::SAMPLED)
            && matches!(self.kind(), ImageKind::D2 | ImageKind::Cube)
            && self.samples() == 1
    }

    /// The Vulkan handle, which views share with their image.
    pub fn raw(&self) -> vk::Image {
        self.shared.handle
    }

    /// The levels and layers of [`raw`](Self::raw) that it shows. All the depth slices of a 3D image are one layer.
    pub fn subresources(&self) -> Subresources {
        match self.shared.desc.kind {
            ImageKind::D3 => Subresources { first_layer: 0, layers: 1, ..self.shown },
            _ => self.shown,
        }
    }

    /// A view of its first layer, which lives as long as the image does: 2D, unless the image is 1D or 3D. Of a
    /// depth-stencil image, it has the depth.
    pub fn raw_view(&self) -> Result<vk::ImageView> {
        let view_type = match self.kind() {
            ImageKind::D1 => vk::ImageViewType::TYPE_1D,
            ImageKind::D2 | ImageKind::Cube => vk::ImageViewType::TYPE_2D,
            ImageKind::D3 => vk::ImageViewType::TYPE_3D,
        };
        self.descriptor_view(view_type, self.format().first_aspect(), false)
    }

    /// The bits of its depth, if that is a fixed-point number.
    pub(crate) fn depth_bits(&self) -> Option<u32> {
        match self.support().raw {
            vk::Format::D16_UNORM | vk::Format::D16_UNORM_S8_UINT => Some(16),
            vk::Format::D24_UNORM_S8_UINT | vk::Format::X8_D24_UNORM_PACK32 => Some(24),
            _ => None,
        }
    }

    pub(in crate::gpu) fn header(&self) -> &ResourceHeader {
        &self.shared.header
    }

    pub(in crate::gpu) fn sampler(&self) -> Sampler {
        self.shared.sampler
    }

    pub(in crate::gpu) fn clear_value(&self) -> Clear {
        self.shared.clear
    }

    pub(in crate::gpu) fn support(&self) -> &FormatSupport {
        self.device().adapter().support(self.format())
    }

    pub(in crate::gpu) fn samples(&self) -> u32 {
        self.shared.desc.samples
    }

    /// The levels and layers that it shows. Unlike [`subresources`](Self::subresources), it counts depth slices.
    pub(in crate::gpu) fn shown(&self) -> Subresources {
        self.shown
    }

    /// Another view of the same image. `shown` is counted from the image's own start, and must lie inside it.
    pub(super) fn showing(&self, shown: Subresources) -> Self {
        Self { shared: self.shared.clone(), shown }
    }

    /// A view of all of its image.
    pub(in crate::gpu) fn whole(&self) -> Self {
        self.showing(self.shared.all())
    }

    pub(in crate::gpu) fn is_whole(&self) -> bool {
        self.shown == self.shared.all()
    }

    /// A view of all of these subresources of its image, which must have them.
    pub(in crate::gpu) fn covering(&self, range: Subresources) -> Self {
        match self.shared.desc.kind {
            ImageKind::D3 => {
                self.showing(Subresources { layers: self.shared.desc.level_layers(range.first_level), ..range })
            }
            _ => self.showing(range),
        }
    }

    /// Whether it shows only some depth slices of a 3D image, and so less than one subresource.
    pub(in crate::gpu) fn is_slice(&self) -> bool {
        let desc = &self.shared.desc;
        desc.kind == ImageKind::D3 && self.shown.layers < desc.level_layers(self.shown.first_level)
    }

    /// Every aspect of these subresources.
    pub(in crate::gpu) fn raw_range(&self, range: Subresources) -> vk::ImageSubresourceRange {
        // With maintenance9, a count of 1 would mean the first depth slice alone.
        let layer_count =
            if self.shared.desc.kind == ImageKind::D3 { vk::REMAINING_ARRAY_LAYERS } else { range.layers };
        vk::ImageSubresourceRange {
            aspect_mask: self.format().aspects(),
            base_mip_level: range.first_level,
            level_count: range.levels,
            base_array_layer: range.first_layer,
            layer_count,
        }
    }

    /// The view that a pass draws through. The image must be a target, and show one layer of one level.
    pub(in crate::gpu) fn attachment_view(&self) -> Result<vk::ImageView> {
        self.cached_view(vk::ImageViewType::TYPE_2D, self.raw_range(self.shown).layer_count(1), false)
    }

    /// A view for a shader, of one aspect. The type must suit its kind; one that is no array takes the first layers.
    /// As a `storage` image, an sRGB image shows its encoded values.
    pub(in crate::gpu) fn descriptor_view(
        &self,
        view_type: vk::ImageViewType,
        aspect: vk::ImageAspectFlags,
        storage: bool,
    ) -> Result<vk::ImageView> {
        let range = self.subresources();
        let layer_count = match view_type {
            vk::ImageViewType::TYPE_1D | vk::ImageViewType::TYPE_2D | vk::ImageViewType::TYPE_3D => 1,
            vk::ImageViewType::CUBE => CUBE_FACES,
            _ => range.layers,
        };
        self.cached_view(view_type, self.raw_range(range).aspect_mask(aspect).layer_count(layer_count), storage)
    }

    /// The format that a shader stores to it in.
    pub(in crate::gpu) fn storage_format(&self) -> vk::Format {
        self.device().adapter().support(self.format().for_storage()).raw
    }

    fn cached_view(
        &self,
        view_type: vk::ImageViewType,
        range: vk::ImageSubresourceRange,
        storage: bool,
    ) -> Result<vk::ImageView> {
        let format = if storage { self.storage_format() } else { self.support().raw };
        self.shared.views.lock().get_or_create(ViewKey::new(view_type, format, range), || {
            let mut info = vk::ImageViewCreateInfo::default()
                .image(self.shared.handle)
                .view_type(view_type)
                .format(format)
                .subresource_range(range);
            // A view in an sRGB format may not claim the storage usage that its image has for the sake of another.
            let usage = (self.usage() - ImageUsage::STORAGE).raw(self.format());
            let mut usage = vk::ImageViewUsageCreateInfo::default().usage(usage);
            if format != self.storage_format() && self.usage().contains(ImageUsage::STORAGE) {
                info = info.push_next(&mut usage);
            }
            // SAFETY: the range is inside the image, and callers ask only for types and aspects that it has.
            let view = self.device().call("vkCreateImageView", |raw| unsafe { raw.create_image_view(&info, None) })?;
            self.device().set_debug_name(view, self.label());
            Ok(view)
        })
    }
}

impl SharedImage {
    fn without_handle(desc: &ImageDesc<'_>, usage: ImageUsage, header: ResourceHeader) -> Self {
        let support = *header.device.adapter().support(desc.format);
        let filters = support.filter && !desc.format.is_depth();
        Self {
            handle: vk::Image::null(),
            header,
            desc: ImageDesc { label: "", ..*desc },
            usage,
            sampler: desc.sampler.unwrap_or(if filters { Sampler::LINEAR } else { Sampler::NEAREST }),
            clear: desc.clear.unwrap_or(desc.format.default_clear()),
            views: Mutex::default(),
            owned: false,
            memory: None,
        }
    }

    fn all(&self) -> Subresources {
        Subresources::all(self.desc.levels, self.desc.layers)
    }

    fn into_handle(self) -> Image {
        Image { shown: self.all(), shared: Arc::new(self) }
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

/// Two handles are equal if they show the same part of one image.
impl PartialEq for Image {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.shared, &other.shared) && self.shown == other.shown
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Image('{}', {} {:?}", self.label(), self.extent(), self.format())?;
        if self.is_whole() { write!(f, ")") } else { write!(f, ", {})", self.shown) }
    }
}
