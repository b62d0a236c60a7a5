//! The device's samplers. There are few kinds, so each is made once and kept.

use ash::prelude::VkResult;
use ash::vk;

/// A sampler's description, in Vulkan's terms.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::gpu) struct SamplerState {
    pub filter: vk::Filter,
    pub mipmap_mode: vk::SamplerMipmapMode,
    pub address_mode: vk::SamplerAddressMode,
}

#[derive(Default)]
pub(super) struct SamplerCache(Vec<(SamplerState, vk::Sampler)>);

impl SamplerCache {
    pub fn get(&self, state: SamplerState) -> Option<vk::Sampler> {
        self.0.iter().find(|(known, _)| *known == state).map(|&(_, sampler)| sampler)
    }

    pub fn create(&mut self, device: &ash::Device, state: SamplerState) -> VkResult<vk::Sampler> {
        let info = vk::SamplerCreateInfo::default()
            .mag_filter(state.filter)
            .min_filter(state.filter)
            .mipmap_mode(state.mipmap_mode)
            .address_mode_u(state.address_mode)
            .address_mode_v(state.address_mode)
            .address_mode_w(state.address_mode)
            .max_lod(vk::LOD_CLAMP_NONE);
        // SAFETY: the description uses no optional feature.
        let sampler = unsafe { device.create_sampler(&info, None) }?;
        self.0.push((state, sampler));
        Ok(sampler)
    }

    /// # Safety
    /// `device` must be the one that made the samplers, and no submission may be pending.
    pub unsafe fn destroy(&mut self, device: &ash::Device) {
        for (_, sampler) in self.0.drain(..) {
            // SAFETY: by the caller's promise.
            unsafe { device.destroy_sampler(sampler, None) };
        }
    }
}
