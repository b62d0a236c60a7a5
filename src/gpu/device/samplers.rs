//! The device's samplers. There are few kinds, so each is made once and kept.

use ash::prelude::VkResult;
use ash::vk;

use crate::error::{Error, Result};

/// A sampler's description, in Vulkan's terms.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::gpu) struct SamplerState {
    pub magnify: vk::Filter,
    pub minify: vk::Filter,
    pub mipmap_mode: vk::SamplerMipmapMode,
    pub address_modes: [vk::SamplerAddressMode; 3],
    pub border: vk::BorderColor,
    pub compare: Option<vk::CompareOp>,
    /// 1 unless the device has the feature, and within its limit.
    pub anisotropy: u32,
    /// The bits of three floats: a bias within the device's limit, then the least and the most, in order.
    pub lod_bits: [u32; 3],
}

/// Sorted by state.
#[derive(Default)]
pub(super) struct SamplerCache(Vec<(SamplerState, vk::Sampler)>);

impl SamplerCache {
    pub fn get(&self, state: SamplerState) -> Option<vk::Sampler> {
        self.0.binary_search_by(|(known, _)| known.cmp(&state)).ok().map(|index| self.0[index].1)
    }

    /// Checks that one more sampler would leave no more than `most`.
    pub fn check_room(&self, most: u32) -> Result<()> {
        if self.0.len() < most as usize {
            return Ok(());
        }
        Err(Error::Limit(format!(
            "the device keeps each distinct sampler, and already has the {most} that it allows; use fewer values of \
             SamplerDesc, and vary the level of detail in the shader"
        )))
    }

    pub fn create(&mut self, device: &ash::Device, state: SamplerState) -> VkResult<vk::Sampler> {
        let [u, v, w] = state.address_modes;
        let [lod_bias, min_lod, max_lod] = state.lod_bits.map(f32::from_bits);
        let info = vk::SamplerCreateInfo::default()
            .mag_filter(state.magnify)
            .min_filter(state.minify)
            .mipmap_mode(state.mipmap_mode)
            .address_mode_u(u)
            .address_mode_v(v)
            .address_mode_w(w)
            .border_color(state.border)
            .compare_enable(state.compare.is_some())
            .compare_op(state.compare.unwrap_or_default())
            .anisotropy_enable(state.anisotropy > 1)
            .max_anisotropy(state.anisotropy as f32)
            .mip_lod_bias(lod_bias)
            .min_lod(min_lod)
            .max_lod(max_lod);
        // SAFETY: a `SamplerState` is made for the device, within its features and limits.
        let sampler = unsafe { device.create_sampler(&info, None) }?;
        let index = self.0.partition_point(|(known, _)| *known < state);
        self.0.insert(index, (state, sampler));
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
