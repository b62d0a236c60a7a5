//! The device: choosing one, opening it, its memory and its queue, and how its driver differs from others.

pub(super) mod adapter;
pub(super) mod adopt;
pub(super) mod extensions;
pub(super) mod failure;
mod faults;
pub(super) mod features;
mod format_support;
pub(super) mod heap;
pub(super) mod instance;
pub(super) mod kind;
pub(super) mod limits;
pub(super) mod logical;
pub(super) mod memory;
pub(super) mod quirks;
pub(super) mod restrictions;
pub(super) mod samplers;
mod selection;
pub(super) mod surface;
pub(super) mod timeline;
pub(super) mod validation;
