//! Showing a frame in a window.

pub(super) mod show;
pub(super) mod swapchain;
