//! Benchmarks, their reports, and golden images.
