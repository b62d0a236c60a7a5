//! What a shader expects of its caller and of its device, read from its SPIR-V. It needs no device.
//!
//! `module` gathers a module's declarations, with their `types` and `constants`. `entry_point` then describes one
//! entry point as an `interface`, from its `descriptors`, its `varyings`, and the `usage` that its code makes of them,
//! of which `sampling` is a part.
//!
//! The reflection crates know nothing of capabilities, of which sampler meets which texture, or of the array sizes
//! that specialization gives, and they panic on instructions that are newer than they are. Here no input panics.

mod constants;
mod descriptors;
mod entry_point;
mod interface;
mod module;
mod sampling;
mod types;
mod usage;
mod varyings;

pub(super) use entry_point::reflect;
pub(in crate::gpu) use interface::{Block, Descriptor, DescriptorKind, Dimension, ImageType, Sampling, Slot};
pub use interface::{Field, Stage};
pub(super) use interface::{Interface, Location, Scalar, SpecConstant};
