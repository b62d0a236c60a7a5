//! Buffers, images, samplers and framebuffers.

pub(super) mod buffer;
pub(super) mod framebuffer;
pub(super) mod image;
pub(super) mod sampler;
