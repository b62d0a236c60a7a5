//! Benchmarks, their reports, and golden images.
//!
//! A [`Bench`] times any [`Workload`], and its [`Report`] holds every sample of a run. It prints as a table, and saves
//! as JSON, CSV, a Chrome trace or a web page. A [`Comparison`] of two reports says whether anything got slower, and a
//! [`Difference`] of two pictures whether anything looks different.

mod bench;
mod capacity;
mod chart;
mod check;
mod compare;
mod csv;
mod golden;
mod html;
pub mod npy;
mod picture;
mod record;
mod report;
mod run;
mod series;
mod stats;
mod table;
#[cfg(test)]
mod tests;
mod text;
mod trace;
mod verdict;
mod workload;
mod yardstick;

pub use bench::{Bench, BenchDesc, Progress};
pub use check::check_output;
pub use compare::{Change, Comparison, SceneChange};
pub use golden::Difference;
pub use picture::Picture;
pub use report::{Capacity, DeviceRecord, FrameRecord, HostRecord, PassRecord, Report, SceneRecord};
pub use series::{Clock, Series};
pub use stats::Summary;
pub use verdict::Verdict;
pub use workload::Workload;
