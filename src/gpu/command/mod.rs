//! Recording and submitting: the queue, its frames, and every kind of pass.

mod arena;
mod bind;
mod bind_image;
mod bind_sampling;
mod bind_site;
mod blit;
pub(super) mod compute;
mod copy;
mod decode;
mod derived_uses;
mod descriptors;
mod encoder;
mod first_use;
pub(super) mod frame;
pub(super) mod occlusion;
mod overlap;
mod pool;
mod position_index;
pub(super) mod queue;
mod raw;
pub(super) mod readback;
mod recorder;
pub(super) mod render_pass;
pub(super) mod rendering;
pub(super) mod submission;
pub(super) mod transfer;
pub(super) mod usage;
