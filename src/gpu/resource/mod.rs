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
mod image_support;
pub(super) mod raw_buffer;
pub(super) mod sampler;
pub(super) mod sampler_desc;
pub(super) mod table;
pub(super) mod table_set;
pub(super) mod target;
mod view;
mod view_cache;
