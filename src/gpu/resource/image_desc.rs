//! The description of an image.

use ash::vk;

use super::sampler::Sampler;
use crate::geometry::Extent;
use crate::gpu::device::logical::Device;
use crate::gpu::format::{Clear, Format};
use crate::gpu::sync::subresources::Subresources;

/// The layers of one cube.
pub(in crate::gpu) const CUBE_FACES: u32 = 6;

bitflags::bitflags! {
    /// What an image may be used for. Every image can also be copied, cleared and read back.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct ImageUsage: u8 {
        /// Sampled by shaders.
        const SAMPLED = 1;
        /// An attachment of a pass.
        const TARGET = 2;
        /// Read and written by shaders as a storage image. An [`Rgba8Srgb`](Format::Rgba8Srgb) image has this only if
        /// it asks, or is in a framebuffer, and shaders then see its encoded values as `rgba8`.
        const STORAGE = 4;
    }
}

impl ImageUsage {
    pub(super) fn raw(self, format: Format) -> vk::ImageUsageFlags {
        let mut raw = vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST;
        if self.contains(Self::SAMPLED) {
            raw |= vk::ImageUsageFlags::SAMPLED;
        }
        if self.contains(Self::TARGET) {
            raw |= format.attachment_usage();
        }
        if self.contains(Self::STORAGE) {
            raw |= vk::ImageUsageFlags::STORAGE;
        }
        raw
    }
}

/// How an image's layers make up its shape.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum ImageKind {
    /// A row of pixels, or an array of rows.
    D1,
    /// A picture, or an array of pictures.
    #[default]
    D2,
    /// A volume. Its layers are its depth slices, so each mip level has half as many as the one before.
    D3,
    /// A cube map, or an array of them. Each has six square layers, which face +x, -x, +y, -y, +z and -z. It can also
    /// be used as a 2D array.
    Cube,
}

/// How to make an [`Image`](crate::gpu::Image).
#[derive(Clone, Copy, Debug)]
pub struct ImageDesc<'a> {
    /// The name that debuggers, barriers and errors show.
    pub label: &'a str,
    /// The size of the first mip level.
    pub extent: Extent,
    /// The format.
    pub format: Format,
    /// 1D, 2D, 3D or cube map.
    pub kind: ImageKind,
    /// The array layers, or the depth of a 3D image.
    pub layers: u32,
    /// The mip levels.
    pub levels: u32,
    /// The samples in a pixel.
    pub samples: u32,
    /// What it is for. `None` is all that the device can do with the format; less may let a GPU compress it.
    pub usage: Option<ImageUsage>,
    /// How [`Image::sampled`](crate::gpu::Image::sampled) samples it. `None` is clamped, and linear if the format can
    /// be filtered.
    pub sampler: Option<Sampler>,
    /// What it holds until it is written. `None` is [`Format::default_clear`].
    pub clear: Option<Clear>,
    /// Whether its values are linear light rather than sRGB-encoded values. An sRGB format always is.
    pub linear_light: bool,
}

impl<'a> ImageDesc<'a> {
    /// A plain 2D image.
    pub const fn new(label: &'a str, extent: Extent, format: Format) -> Self {
        Self {
            label,
            extent,
            format,
            kind: ImageKind::D2,
            layers: 1,
            levels: 1,
            samples: 1,
            usage: None,
            sampler: None,
            clear: None,
            linear_light: false,
        }
    }

    /// A cube map whose faces have so many pixels a side.
    pub const fn cube(label: &'a str, side: u32, format: Format) -> Self {
        Self { kind: ImageKind::Cube, layers: CUBE_FACES, ..Self::new(label, Extent::new(side, side), format) }
    }

    /// A 3D image.
    pub const fn volume(label: &'a str, extent: Extent, depth: u32, format: Format) -> Self {
        Self { kind: ImageKind::D3, layers: depth, ..Self::new(label, extent, format) }
    }

    /// The same image with every mip level, down to one pixel.
    #[must_use]
    pub fn mipmapped(self) -> Self {
        let depth = if self.kind == ImageKind::D3 { self.layers } else { 1 };
        let side = self.extent.width.max(self.extent.height).max(depth);
        Self { levels: side.max(1).ilog2() + 1, ..self }
    }

    /// The size of a mip level.
    pub fn level_extent(&self, level: u32) -> Extent {
        Extent::new(halved(self.extent.width, level), halved(self.extent.height, level))
    }

    /// The layers of a mip level. Only a 3D image has fewer in later levels.
    pub fn level_layers(&self, level: u32) -> u32 {
        if self.kind == ImageKind::D3 { halved(self.layers, level) } else { self.layers }
    }

    /// The bytes of a mip level, tightly packed, in all its layers.
    pub fn level_bytes(&self, level: u32) -> u64 {
        self.format.bytes_for(self.level_extent(level)).saturating_mul(self.level_layers(level).into())
    }

    /// The bytes of every level and layer, tightly packed.
    pub(in crate::gpu) fn bytes(&self) -> u64 {
        (0..self.levels).map(|level| self.level_bytes(level)).sum()
    }

    /// Every subresource. All the depth slices of a level are one.
    pub(super) fn subresources(&self) -> Subresources {
        Subresources::all(self.levels, if self.kind == ImageKind::D3 { 1 } else { self.layers })
    }

    pub(super) fn create_info(&self, device: &Device, usage: ImageUsage) -> vk::ImageCreateInfo<'static> {
        let (image_type, depth) = match self.kind {
            ImageKind::D1 => (vk::ImageType::TYPE_1D, 1),
            ImageKind::D2 | ImageKind::Cube => (vk::ImageType::TYPE_2D, 1),
            ImageKind::D3 => (vk::ImageType::TYPE_3D, self.layers),
        };
        let mut flags = match self.kind {
            ImageKind::Cube => vk::ImageCreateFlags::CUBE_COMPATIBLE,
            // A pass draws to a depth slice through a 2D view of it.
            ImageKind::D3 if usage.contains(ImageUsage::TARGET) => vk::ImageCreateFlags::TYPE_2D_ARRAY_COMPATIBLE,
            _ => vk::ImageCreateFlags::empty(),
        };
        if usage.contains(ImageUsage::STORAGE) && self.format.for_storage() != self.format {
            flags |= vk::ImageCreateFlags::MUTABLE_FORMAT | vk::ImageCreateFlags::EXTENDED_USAGE;
        }
        vk::ImageCreateInfo::default()
            .flags(flags)
            .image_type(image_type)
            .format(device.adapter().support(self.format).raw)
            .extent(vk::Extent3D { width: self.extent.width, height: self.extent.height, depth })
            .mip_levels(self.levels)
            .array_layers(self.subresources().layers)
            .samples(vk::SampleCountFlags::from_raw(self.samples))
            .tiling(vk::ImageTiling::OPTIMAL)
            .usage(usage.raw(self.format))
    }
}

fn halved(side: u32, times: u32) -> u32 {
    side.unbounded_shr(times).max(1)
}
