//! Samplers: plain data to the user, and cached Vulkan objects in the device.

use ash::vk;
use parking_lot::Mutex;

use crate::error::Result;
use crate::gpu::device::logical::Device;

/// How to sample between texels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Filter {
    /// The nearest texel: hard pixels.
    Nearest,
    /// A blend of the four nearest.
    #[default]
    Linear,
}

/// What lies outside an image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    /// The edge's texels.
    #[default]
    Clamp,
    /// The image again.
    Repeat,
    /// The image again, mirrored.
    Mirror,
}

/// How a shader samples an image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sampler {
    /// The filter, within a mip level and between two.
    pub filter: Filter,
    /// The wrap, on both axes.
    pub wrap: Wrap,
}

impl Sampler {
    /// Nearest, clamped. It suits every format.
    pub const NEAREST: Self = Self { filter: Filter::Nearest, wrap: Wrap::Clamp };
    /// Linear, clamped.
    pub const LINEAR: Self = Self { filter: Filter::Linear, wrap: Wrap::Clamp };
}

/// One slot for each filter and wrap.
#[derive(Default)]
pub(in crate::gpu) struct SamplerCache(Mutex<[[vk::Sampler; 3]; 2]>);

impl SamplerCache {
    /// # Safety
    /// No submission may be pending, and the cache must not be used again.
    pub unsafe fn destroy(&self, device: &ash::Device) {
        for &sampler in self.0.lock().as_flattened() {
            // SAFETY: by the caller's promise. Destroying a null handle does nothing.
            unsafe { device.destroy_sampler(sampler, None) };
        }
    }
}

impl Device {
    pub(in crate::gpu) fn sampler(&self, sampler: Sampler) -> Result<vk::Sampler> {
        let slot = &mut self.0.samplers.0.lock()[sampler.filter as usize][sampler.wrap as usize];
        if *slot == vk::Sampler::null() {
            let (filter, mipmap) = match sampler.filter {
                Filter::Nearest => (vk::Filter::NEAREST, vk::SamplerMipmapMode::NEAREST),
                Filter::Linear => (vk::Filter::LINEAR, vk::SamplerMipmapMode::LINEAR),
            };
            let wrap = match sampler.wrap {
                Wrap::Clamp => vk::SamplerAddressMode::CLAMP_TO_EDGE,
                Wrap::Repeat => vk::SamplerAddressMode::REPEAT,
                Wrap::Mirror => vk::SamplerAddressMode::MIRRORED_REPEAT,
            };
            let info = vk::SamplerCreateInfo::default()
                .mag_filter(filter)
                .min_filter(filter)
                .mipmap_mode(mipmap)
                .address_mode_u(wrap)
                .address_mode_v(wrap)
                .address_mode_w(wrap)
                .max_lod(vk::LOD_CLAMP_NONE);
            // SAFETY: the description uses no optional feature.
            *slot = self.call("vkCreateSampler", |raw| unsafe { raw.create_sampler(&info, None) })?;
        }
        Ok(*slot)
    }
}
