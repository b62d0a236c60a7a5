//! Tables of textures, for shaders that choose among many.

use std::fmt;
use std::sync::Arc;

use ash::vk;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::any::Resource;
use super::image::Image;
use super::image_desc::ImageUsage;
use super::sampler_desc::SamplerDesc;
use super::table_set::TableSet;
use crate::error::{Error, Result, ensure};
use crate::gpu::device::features::Feature;
use crate::gpu::device::logical::Device;
use crate::gpu::sync::subresources::Subresources;

/// The textures of an array that has no length in its shader, such as `uniform sampler2D textures[]`. Clones share it.
///
/// Its descriptors are written once, and a pass declares it with one [`Use::table`](crate::gpu::Use::table), so a draw
/// costs the same however long it is. Its images can be written between the passes that use it. Which images it has
/// never changes: make another table for that. A shader's indices are trusted to be inside it.
#[derive(Clone)]
#[doc(alias("bindless", "BindingArray", "DescriptorIndexing"))]
pub struct TextureTable(Arc<SharedTable>);

pub(in crate::gpu) struct SharedTable {
    device: Device,
    label: String,
    /// Shaders that declare the array alike share one. It is dropped before the images whose views it names.
    sets: Mutex<Vec<TableSet>>,
    images: Vec<Image>,
    samplers: Vec<SamplerDesc>,
    /// The parts of each image that are in the table, by its address.
    parts: FxHashMap<usize, Vec<Subresources>>,
}

impl TextureTable {
    /// What a device needs for tables, and for shaders to index them with `nonuniformEXT`.
    pub const FEATURES: &[Feature] = &[
        Feature::RuntimeDescriptorArray,
        Feature::DescriptorBindingSampledImageUpdateAfterBind,
        Feature::DescriptorBindingVariableDescriptorCount,
        Feature::ShaderSampledImageArrayDynamicIndexing,
        Feature::ShaderSampledImageArrayNonUniformIndexing,
    ];

    /// A table of `images`, each with its own sampler. They may differ in size and format.
    pub fn new<'a>(device: &Device, label: &str, images: impl IntoIterator<Item = &'a Image>) -> Result<Self> {
        Self::with_samplers(device, label, images.into_iter().map(|image| (image, image.sampler().into())))
    }

    /// A table of images with these samplers. A shader that declares `texture2D` uses its own sampler instead.
    pub fn with_samplers<'a>(
        device: &Device,
        label: &str,
        textures: impl IntoIterator<Item = (&'a Image, SamplerDesc)>,
    ) -> Result<Self> {
        for &feature in Self::FEATURES {
            device.require(feature, format_args!("table '{label}'"))?;
        }
        let mut table = SharedTable {
            device: device.clone(),
            label: label.into(),
            sets: Mutex::default(),
            images: Vec::new(),
            samplers: Vec::new(),
            parts: FxHashMap::default(),
        };
        let most = device.limits().table_textures;
        for (image, sampler) in textures {
            if table.images.len() == most as usize {
                return Err(Error::Limit(format!("table '{label}' has more textures than the device's {most}")));
            }
            let place = format_args!("table '{label}', index {}: {image:?}", table.images.len());
            ensure!(image.device() == device, ForeignResource, "{place} is another device's; make it on this one");
            ensure!(image.usage().contains(ImageUsage::SAMPLED), MissingUsage, "{place} lacks ImageUsage::SAMPLED");
            table.parts.entry(Resource::from(image).address()).or_default().push(image.subresources());
            table.images.push(image.clone());
            table.samplers.push(sampler);
        }
        ensure!(!table.images.is_empty(), Empty, "table '{label}' has no textures; give it at least one");
        Ok(Self(Arc::new(table)))
    }

    /// The name that debuggers, barriers and errors show.
    pub fn label(&self) -> &str {
        &self.0.label
    }

    /// The images, by index.
    pub fn images(&self) -> impl ExactSizeIterator<Item = &Image> + Clone {
        self.0.images.iter()
    }

    pub(in crate::gpu) fn textures(&self) -> impl Iterator<Item = (&Image, SamplerDesc)> {
        self.0.images.iter().zip(self.0.samplers.iter().copied())
    }

    /// What a frame holds in order to keep the table alive.
    pub(in crate::gpu) fn shared(&self) -> &Arc<SharedTable> {
        &self.0
    }

    pub(in crate::gpu) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Whether `image` is the very handle that [`images`](Self::images) lends.
    pub(in crate::gpu) fn lends(&self, image: &Image) -> bool {
        self.0.images.as_ptr_range().contains(&std::ptr::from_ref(image))
    }

    /// Whether any of `resource` is in the table.
    pub(in crate::gpu) fn overlaps(&self, resource: Resource<'_>) -> bool {
        let mut parts = self.0.parts.get(&resource.address()).into_iter().flatten();
        parts.any(|part| part.overlaps(resource.subresources()))
    }

    /// The descriptor set that holds `descriptors`. It lasts as long as the table.
    ///
    /// # Safety
    /// `descriptors` must be valid as `ty`, one for each of the table's images and with a view of it.
    pub(in crate::gpu) unsafe fn descriptor_set(
        &self,
        ty: vk::DescriptorType,
        descriptors: Vec<vk::DescriptorImageInfo>,
    ) -> Result<vk::DescriptorSet> {
        let mut sets = self.0.sets.lock();
        if let Some(known) = sets.iter().find(|set| set.holds(ty, &descriptors)) {
            return Ok(known.raw());
        }
        // SAFETY: by the caller's promise. `with_samplers` has checked the features and the count.
        let set = unsafe { TableSet::new(&self.0.device, self.label(), ty, descriptors) }?;
        let raw = set.raw();
        sets.push(set);
        Ok(raw)
    }
}

impl fmt::Debug for TextureTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "TextureTable('{}', {} textures)", self.label(), self.0.images.len())
    }
}
