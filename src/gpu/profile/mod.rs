//! What a frame did, and how long that took: its log, timestamps and pipeline statistics.

pub(super) mod calibration;
pub(super) mod log;
mod queries;
pub(super) mod timestamps;
pub(super) mod timing;
