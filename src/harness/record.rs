//! Turns the backend's timings into a report's records.

use std::iter::Peekable;
use std::slice;
use std::time::{Duration, Instant};

use super::{DeviceRecord, FrameRecord, PassRecord};
use crate::gpu::{Adapter, FrameTiming, ScopeTiming};

/// One finished frame.
pub(super) struct Sample {
    /// The time since the frame before it was finished.
    pub wall: Duration,
    pub timing: FrameTiming,
    /// What the yardstick showed, if it ran just before this frame.
    pub machine_speed: Option<f64>,
}

/// Milliseconds to the nanosecond, which print without a tail of binary rounding.
pub(super) fn millis(duration: Duration) -> f64 {
    duration.as_nanos() as f64 / 1e6
}

pub(super) fn device(adapter: &Adapter, validation: bool) -> DeviceRecord {
    DeviceRecord {
        name: adapter.name.clone(),
        driver: adapter.driver.clone(),
        timestamp_period_ns: (adapter.timestamp_bits > 0).then_some(adapter.timestamp_period.into()),
        timestamp_valid_bits: adapter.timestamp_bits,
        validation,
    }
}

pub(super) fn frame(Sample { wall, timing, machine_speed }: &Sample, origin: Instant) -> FrameRecord {
    let counters = &timing.counters;
    let counters = [
        ("passes", counters.passes.into()),
        ("draws", counters.draws.into()),
        ("dispatches", counters.dispatches.into()),
        ("barriers", counters.barriers.into()),
        ("uploaded_bytes", counters.bytes_uploaded),
        ("memory_bytes", timing.memory_in_use),
    ];
    FrameRecord {
        wall_ms: millis(*wall),
        cpu_ms: Some(millis(timing.cpu.end - timing.cpu.start)),
        gpu_ms: timing.gpu_ms,
        cpu_start_ms: Some(millis(timing.cpu.start - origin)),
        gpu_start_ms: timing.gpu_start.map(|start| millis(start - origin)),
        ticks: ticks(timing.ticks),
        machine_speed: *machine_speed,
        counters: counters.into_iter().map(|(name, count)| (name.into(), count)).collect(),
        passes: passes(&mut timing.scopes.iter().peekable(), 0, timing.cpu.start),
    }
}

/// Takes the scopes at `depth` from the front of `scopes`, each with those inside it.
fn passes(scopes: &mut Peekable<slice::Iter<'_, ScopeTiming>>, depth: u32, frame: Instant) -> Vec<PassRecord> {
    let mut records = Vec::new();
    while let Some(scope) = scopes.next_if(|scope| scope.depth == depth) {
        let statistics = scope.statistics.iter().flat_map(|statistics| statistics.named());
        records.push(PassRecord {
            name: scope.name.clone(),
            gpu_ms: scope.gpu_ms,
            cpu_ms: Some(millis(scope.cpu.end - scope.cpu.start)),
            gpu_offset_ms: scope.gpu_offset_ms,
            cpu_offset_ms: Some(millis(scope.cpu.start - frame)),
            ticks: ticks(scope.ticks),
            statistics: statistics.map(|(name, count)| (name.into(), count)).collect(),
            scopes: passes(scopes, depth + 1, frame),
        });
    }
    records
}

fn ticks(both: Option<[u64; 2]>) -> [Option<u64>; 2] {
    both.map_or([None; 2], |ticks| ticks.map(Some))
}
