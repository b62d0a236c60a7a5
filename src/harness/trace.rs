//! A report as Chrome trace JSON, which Perfetto opens: a process for each scene, with a CPU and a GPU track.

use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

use serde_json::{Value, json};

use super::{Clock, PassRecord, Report, SceneRecord};
use crate::Result;
use crate::assets::output;

impl Report {
    /// Writes a timeline of every frame, pass and scope, for ui.perfetto.dev or `chrome://tracing`.
    pub fn save_trace(&self, path: impl AsRef<Path>) -> Result<()> {
        output::write(path.as_ref(), |out| {
            let about = json!({"device": self.device.name, "driver": self.device.driver, "ashglow": self.version});
            write!(out, r#"{{"displayTimeUnit":"ms","otherData":{about},"traceEvents":["#)?;
            let mut trace = Trace { out, process: 0, separator: "" };
            self.scenes.iter().try_for_each(|scene| trace.scene(scene))?;
            writeln!(trace.out, "\n]}}")
        })
    }
}

struct Trace<'a> {
    out: &'a mut dyn Write,
    process: u32,
    separator: &'static str,
}

impl Trace<'_> {
    fn scene(&mut self, scene: &SceneRecord) -> io::Result<()> {
        self.process += 1;
        let calibrated = scene.frames.iter().any(|frame| frame.gpu_start_ms.is_some());
        let gpu = if calibrated { "GPU" } else { "GPU (frame starts estimated)" };
        self.event(Clock::Cpu, json!({"ph": "M", "name": "process_name", "args": {"name": scene.label()}}))?;
        self.event(Clock::Cpu, json!({"ph": "M", "name": "thread_name", "args": {"name": "CPU"}}))?;
        self.event(Clock::Gpu, json!({"ph": "M", "name": "thread_name", "args": {"name": gpu}}))?;

        let mut elapsed = 0.0;
        let mut cpu_room = 0.0..f64::MAX;
        let mut gpu_room = 0.0..f64::MAX;
        for (number, frame) in (1u64..).zip(&scene.frames) {
            let began = frame.cpu_start_ms.unwrap_or(elapsed);
            elapsed += frame.wall_ms;
            // With no common clock, all that is known is that the device starts after the submit.
            let started = frame.gpu_start_ms.unwrap_or((began + frame.cpu_ms.unwrap_or(0.0)).max(gpu_room.start));
            let tracks =
                [(Clock::Cpu, began, frame.cpu_ms, &mut cpu_room), (Clock::Gpu, started, frame.gpu_ms, &mut gpu_room)];
            for (clock, start, length, room) in tracks {
                let Some(length) = length else { continue };
                let args = json!({"frame": number, "wall_ms": frame.wall_ms});
                let inside = self.slice(clock, "frame", start..start + length, room, args)?;
                self.passes(clock, start, &frame.passes, inside)?;
            }
            for (name, count) in &frame.counters {
                self.event(
                    Clock::Cpu,
                    json!({"ph": "C", "name": name, "ts": micros(began), "args": {"value": count}}),
                )?;
            }
        }
        Ok(())
    }

    fn passes(&mut self, clock: Clock, frame: f64, passes: &[PassRecord], mut room: Range<f64>) -> io::Result<()> {
        for pass in passes {
            let (offset, length) =
                if clock == Clock::Gpu { (pass.gpu_offset_ms, pass.gpu_ms) } else { (pass.cpu_offset_ms, pass.cpu_ms) };
            let Some(length) = length else { continue };
            let start = offset.map_or(room.start, |offset| frame + offset);
            let inside = self.slice(clock, &pass.name, start..start + length, &mut room, json!(pass.statistics))?;
            self.passes(clock, frame, &pass.scopes, inside)?;
        }
        Ok(())
    }

    /// Adds a slice, takes it out of `room`, and returns what it covers. A GPU overlaps neighbouring passes, but
    /// viewers drop slices that do not nest, so the slice is trimmed to the room left by its parent and its sibling.
    fn slice(
        &mut self,
        clock: Clock,
        name: &str,
        wanted: Range<f64>,
        room: &mut Range<f64>,
        args: Value,
    ) -> io::Result<Range<f64>> {
        let start = wanted.start.max(room.start).min(room.end);
        let end = wanted.end.max(start).min(room.end);
        room.start = end;
        let ts = micros(start);
        let dur = micros(end) - micros(start);
        self.event(
            clock,
            json!({"ph": "X", "name": name, "cat": clock.to_string(), "ts": ts, "dur": dur, "args": args}),
        )?;
        Ok(start..end)
    }

    fn event(&mut self, clock: Clock, mut event: Value) -> io::Result<()> {
        // Viewers take a thread's id to be unique across processes.
        event["pid"] = (self.process * 10).into();
        event["tid"] = (self.process * 10 + if clock == Clock::Gpu { 2 } else { 1 }).into();
        write!(self.out, "{}\n{event}", std::mem::replace(&mut self.separator, ","))
    }
}

/// Microseconds in eighths, which are exact both in binary and in nanoseconds, so that rounding never breaks nesting.
fn micros(ms: f64) -> f64 {
    (ms * 8000.0).round() / 8.0
}
