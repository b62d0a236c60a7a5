//! What a frame did, and how long that took: its log, timestamps and pipeline statistics.

pub(super) mod calibration;
mod clock;
pub(super) mod log;
pub(super) mod profiler;
mod queries;
pub(super) mod timing;
