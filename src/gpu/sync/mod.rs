//! The barrier planner. It is plain data and arithmetic, with no device in it.

pub(super) mod access;
pub(super) mod history;
pub(super) mod state;
pub(super) mod state_map;
pub(super) mod subresources;
pub(super) mod tracker;
