//! The raster path: instanced quads, drawn back to front. It can draw any item, to any target.

mod backdrop;
mod command;
mod group;
mod pass;
mod pipeline;

pub(super) use pass::Rasterizer;
