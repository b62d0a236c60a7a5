//! Shaders, their reflection, and the pipelines that are made from them.

mod alpha_flow;
pub(super) mod cache;
pub(super) mod compute;
mod fixed_state;
#[cfg(feature = "glsl")]
mod glsl;
pub(super) mod graphics;
#[cfg(feature = "glsl")]
mod include;
pub(super) mod layout;
mod module;
pub(super) mod raster_state;
pub(super) mod reflect;
mod requirements;
pub(super) mod shader;
#[cfg(feature = "glsl")]
pub(super) mod shader_file;
pub(super) mod specialization;
pub(super) mod spirv;
pub(super) mod table_slot;
pub(super) mod vertex_format;
pub(super) mod vertex_input;
