//! The `VkBufferView`s of one frame's texel buffers.

use ash::vk;

use crate::error::Result;
use crate::gpu::device::logical::Device;

/// How many of the latest views are looked through for one that can be used again.
const REMEMBERED: usize = 8;

/// A slice of a buffer, as texels of one format.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct TexelSlice {
    pub buffer: vk::Buffer,
    pub offset: u64,
    pub bytes: u64,
    pub format: vk::Format,
}

#[derive(Default)]
pub(super) struct TexelViews(Vec<(TexelSlice, vk::BufferView)>);

impl TexelViews {
    /// # Safety
    /// The slice must be inside its buffer, which the frame holds. It must be aligned and within the device's limit,
    /// and its format one that texel buffers can have.
    pub unsafe fn get(&mut self, device: &Device, slice: TexelSlice) -> Result<vk::BufferView> {
        if let Some(&(_, view)) = self.0.iter().rev().take(REMEMBERED).find(|(known, _)| *known == slice) {
            return Ok(view);
        }
        let TexelSlice { buffer, offset, bytes, format } = slice;
        let info = vk::BufferViewCreateInfo::default().buffer(buffer).format(format).offset(offset).range(bytes);
        // SAFETY: by the caller's promise. Every buffer has the usage.
        let view = device.call("vkCreateBufferView", |raw| unsafe { raw.create_buffer_view(&info, None) })?;
        self.0.push((slice, view));
        Ok(view)
    }

    /// # Safety
    /// No pending command buffer may use one, and they must be views of this device.
    pub unsafe fn destroy_all(&mut self, device: &Device) {
        for (_, view) in self.0.drain(..) {
            // SAFETY: by the caller's promise.
            unsafe { device.raw().destroy_buffer_view(view, None) };
        }
    }
}
