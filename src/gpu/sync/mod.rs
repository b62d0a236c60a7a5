//! The barrier planner. It is plain data and arithmetic, with no device in it.

pub(super) mod access;
pub(super) mod tracker;
