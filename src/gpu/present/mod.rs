//! Showing a frame in a window.

pub(super) mod color_space;
pub(super) mod config;
mod raw_swapchain;
pub(super) mod show;
pub(super) mod swapchain;
