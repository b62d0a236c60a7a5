//! The device: choosing one, opening it, its memory and its queue, and how its driver differs from others.

pub(super) mod adapter;
pub(super) mod instance;
pub(super) mod limits;
pub(super) mod logical;
pub(super) mod memory;
pub(super) mod quirks;
pub(super) mod restrictions;
pub(super) mod surface;
pub(super) mod timeline;
pub(super) mod validation;
