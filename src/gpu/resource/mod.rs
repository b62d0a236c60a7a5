//! Buffers, images, samplers and framebuffers.

pub(super) mod any;
pub(super) mod attachment;
pub(super) mod attachment_set;
pub(super) mod binding;
pub(super) mod buffer;
pub(super) mod framebuffer;
mod header;
pub(super) mod image;
pub(super) mod image_desc;
pub(super) mod raw_buffer;
pub(super) mod sampler;
pub(super) mod target;
pub(super) mod view;
