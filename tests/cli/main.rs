//! The program's and the examples' tests, as a user runs them. One binary, because linking is slow.

mod attachments;
mod bad_input;
mod bench;
mod controls;
mod demo;
mod desktop;
mod dropping;
mod examples;
mod feedback;
mod files;
mod gates;
mod overlay;
mod render;
mod support;
mod swapchain;
mod system;
mod windows;
