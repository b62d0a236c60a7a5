//! The wording that the table, the page and the comparison share.

use std::fmt;

use serde_json::Value;
use unicode_width::UnicodeWidthStr;

use super::{Capacity, Report, SceneRecord, Series};

/// The headings of [`Series::cells`].
pub(super) const STATISTICS: [&str; 5] = ["median", "95% interval", "p95", "p99", "worst"];

/// A name with its control characters spelled out, so that it cannot move a terminal's cursor.
pub(super) fn printable(name: &str) -> String {
    name.chars().map(|c| if c.is_control() { c.escape_default().collect() } else { c.to_string() }).collect()
}

/// Milliseconds with at least three significant digits, down to a microsecond's tenth.
pub(super) fn ms(value: f64) -> String {
    let decimals = [100.0, 1.0, 0.1].iter().filter(|&&step| value < step).count() + 1;
    format!("{value:.decimals$}")
}

/// A whole number with its thousands set apart.
pub(super) fn thousands(value: u64) -> String {
    match value {
        0..1000 => value.to_string(),
        _ => format!("{},{:03}", thousands(value / 1000), value % 1000),
    }
}

fn bytes(value: f64) -> String {
    match value as u64 {
        0..1024 => format!("{value:.0} B"),
        1024..1_048_576 => format!("{:.1} KiB", value / 1024.0),
        _ => format!("{:.1} MiB", value / 1_048_576.0),
    }
}

/// A setting's value, without the quotes of a JSON string.
pub(super) fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// Writes `rows` in aligned columns. Those for which `left` holds are flush left.
pub(super) fn columns(f: &mut fmt::Formatter<'_>, rows: &[Vec<String>], left: impl Fn(usize) -> bool) -> fmt::Result {
    let rows: Vec<Vec<_>> = rows.iter().map(|row| row.iter().map(|cell| printable(cell)).collect()).collect();
    let widest = |column| rows.iter().filter_map(|row| row.get(column)).map(|cell: &String| cell.width()).max();
    let widths: Vec<_> = (0..).map_while(widest).collect();
    for row in &rows {
        let mut line = String::new();
        for (column, cell) in row.iter().enumerate() {
            let gap = " ".repeat(widths[column] - cell.width());
            line.extend(if left(column) { ["  ", cell, &gap] } else { ["  ", &gap, cell] });
        }
        writeln!(f, "{}", line.trim_end())?;
    }
    Ok(())
}

/// The innermost name of `path`, indented by its depth.
pub(super) fn indented(path: &[String]) -> String {
    path.last().map_or_else(|| "frame".into(), |name| "  ".repeat(path.len()) + name)
}

impl Series {
    /// The statistics as text, under the headings of [`STATISTICS`].
    pub(super) fn cells(&self) -> [String; 5] {
        let Some(summary) = self.summary() else { return ["missing", "", "", "", ""].map(String::from) };
        let interval = summary.interval.map_or_else(String::new, |[low, high]| format!("{} - {}", ms(low), ms(high)));
        [ms(summary.median), interval, ms(summary.p95), ms(summary.p99), ms(summary.worst)]
    }

    /// Says so if only some of the scene's frames have a sample.
    pub(super) fn coverage(&self, scene: &SceneRecord) -> String {
        let some = self.samples.len();
        let all = scene.frames.len();
        if some == 0 || some == all { String::new() } else { format!("in {some} of {all} frames") }
    }
}

impl Report {
    /// The machine, the version and the start-up time.
    pub(super) fn circumstances(&self) -> String {
        let parts = [
            Some(self.device.driver.clone()),
            (self.host.cores > 0).then(|| format!("{}, {} cores", self.host.platform, self.host.cores)),
            (!self.version.is_empty()).then(|| format!("ashglow {}", self.version)),
            self.startup_ms.map(|time| format!("start-up {} ms", ms(time))),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join("; ")
    }

    /// Every reason not to take the figures at face value.
    pub fn warnings(&self) -> Vec<String> {
        let untimed = self.scenes.iter().flat_map(|scene| &scene.frames).all(|frame| frame.gpu_ms.is_none());
        let general = [
            (self.interrupted, "The run was cut short; only the scenes that finished are here."),
            (self.host.debug_build, "This is a debug build, so CPU times are too long; build with --release."),
            (self.device.validation, "The validation layer was on, so CPU times are too long."),
            (untimed && !self.scenes.is_empty(), "The device gave no timestamps, so GPU times are missing."),
        ];
        let blank = self.scenes.iter().filter(|scene| scene.picture.as_ref().is_some_and(|picture| picture.blank));
        let blank = blank.map(|scene| format!("The last picture of {} is blank: it is all one colour.", scene.label()));
        let work = |scene: &SceneRecord| Some((scene.picture.clone()?.sha256, scene.frames.last()?.counters.clone()));
        let alike = |runs: &Vec<&SceneRecord>| runs.iter().all(|run| work(run).is_some() && work(run) == work(runs[0]));
        let idle = self.sweeps().into_iter().filter(alike).map(|runs| {
            format!(
                "Every run of {} drew the same picture with the same work; it may ignore what was varied.",
                runs[0].name
            )
        });
        general
            .into_iter()
            .filter(|(applies, _)| *applies)
            .map(|(_, text)| text.into())
            .chain(blank)
            .chain(idle)
            .collect()
    }
}

impl SceneRecord {
    /// The settings and the number of frames.
    pub(super) fn conditions(&self) -> String {
        let settings = self.settings.iter().map(|(name, value)| format!("{name} {}", plain(value)));
        let frames = format!("{} frames after {} of warm-up", self.frames.len(), self.warmup);
        settings.chain([frames]).collect::<Vec<_>>().join(", ")
    }

    /// The last frame's pipeline statistics under a row of headings, or no rows if it has none.
    pub(super) fn statistics(&self) -> Vec<Vec<String>> {
        let passes = self.frames.last().into_iter().flat_map(|frame| &frame.passes);
        let passes: Vec<_> = passes.filter(|pass| !pass.statistics.is_empty()).collect();
        let Some(first) = passes.first() else { return Vec::new() };
        let headings = first.statistics.keys().rev().map(|name| name.replace('_', " "));
        let counts = passes.iter().map(|pass| {
            let counts = pass.statistics.values().rev().map(|&count| thousands(count));
            [pass.name.clone()].into_iter().chain(counts).collect()
        });
        [["last frame".into()].into_iter().chain(headings).collect()].into_iter().chain(counts).collect()
    }

    /// What was measured beside the frames' times, as headings with their texts.
    pub(super) fn facts(&self) -> Vec<(&'static str, String)> {
        let counted = |name| Some(format!("{name} {}", thousands(self.counter(name)? as u64)));
        let sized = |name, word| Some(format!("{word} {}", bytes(self.counter(name)?)));
        let timed = |word, time: Option<f64>| Some(format!("{word} {} ms", ms(time?)));
        let work = ["passes", "draws", "dispatches", "barriers"].map(counted).into_iter();
        let memory = [sized("uploaded_bytes", "uploaded"), sized("memory_bytes", "memory in use")];
        let once = [("set-up", self.setup_ms), ("pipelines", self.pipelines_ms), ("first frame", self.first_frame_ms)];
        let picture = self.picture.as_ref().map(|picture| {
            let blank = if picture.blank { ", BLANK" } else { "" };
            format!("{}x{}, sha256 {:.16}{blank}", picture.width, picture.height, picture.sha256)
        });
        let facts: [(_, Vec<String>); 3] = [
            ("each frame", work.chain(memory).flatten().collect()),
            ("timed apart", once.into_iter().filter_map(|(word, time)| timed(word, time)).collect()),
            ("last picture", picture.into_iter().collect()),
        ];
        facts.into_iter().filter(|(_, parts)| !parts.is_empty()).map(|(name, parts)| (name, parts.join(", "))).collect()
    }
}

impl fmt::Display for Capacity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scene = printable(&self.scene);
        let fps = self.target_fps;
        match self.count.map(|count| thousands(count.into())) {
            Some(count) if self.at_limit => write!(f, "{scene} holds {fps} fps at count {count}, the most allowed"),
            Some(count) => write!(f, "{scene} holds {fps} fps up to count {count}"),
            None => write!(f, "{scene} does not hold {fps} fps at any count; try a smaller size or a lower rate"),
        }
    }
}
