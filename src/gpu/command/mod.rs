//! Recording and submitting: the queue, its frames, and every kind of pass.

mod arena;
pub(super) mod binding;
mod blit;
pub(super) mod compute;
pub(super) mod descriptors;
pub(super) mod frame;
mod fullscreen;
mod overlap;
pub(super) mod queue;
pub(super) mod raw;
pub(super) mod readback;
pub(super) mod receipt;
mod recorder;
pub(super) mod render_pass;
pub(super) mod rendering;
pub(super) mod transfer;
pub(super) mod usage;
