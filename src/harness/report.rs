//! What a benchmark found, as plain data. These types are the JSON format: a field's name and meaning never change
//! within a format number, and every field added to one must have a default.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Picture;
use crate::assets::{file, output};
use crate::{Error, Result};

/// The newest format that this version reads, and the one that it writes.
const FORMAT: u32 = 1;

/// Every sample of one benchmark run. Its `Display` is the timing table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// The number of the file format.
    pub format: u32,
    /// The version of ashglow that made the report.
    #[serde(default)]
    pub version: String,
    /// When the run began, in RFC 3339 and UTC.
    #[serde(default)]
    pub created: String,
    /// Whether the run was cut short. The scenes that are listed did finish.
    #[serde(default)]
    pub interrupted: bool,
    /// What it ran on.
    pub device: DeviceRecord,
    /// The machine and the build.
    #[serde(default)]
    pub host: HostRecord,
    /// The time taken to load Vulkan and open the device.
    #[serde(default)]
    pub startup_ms: Option<f64>,
    /// The outcome of each search for the largest count that holds a frame rate.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub capacities: Vec<Capacity>,
    /// The scenes, in the order in which they ran.
    pub scenes: Vec<SceneRecord>,
}

/// The device of a [`Report`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DeviceRecord {
    /// The name that Vulkan gives it.
    pub name: String,
    /// The driver's name and version.
    pub driver: String,
    /// Nanoseconds for each tick, if the device has timestamps.
    pub timestamp_period_ns: Option<f64>,
    /// How many bits of a tick count are valid. Counts wrap there.
    pub timestamp_valid_bits: u32,
    /// Whether the validation layer was on, which slows the CPU side.
    pub validation: bool,
}

/// The machine and the build of a [`Report`].
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct HostRecord {
    /// The operating system and the architecture.
    pub platform: String,
    /// The number of threads that could run at once.
    pub cores: usize,
    /// Whether this was a debug build, whose CPU times mean little.
    pub debug_build: bool,
    /// The environment variables that tune lavapipe, such as `LP_NUM_THREADS=1`.
    pub driver_variables: Vec<String>,
}

/// One scene's run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SceneRecord {
    /// The scene's name, or its file.
    pub name: String,
    /// What sets this run apart from the others of its name, as `count=1000` does in a sweep.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub variant: Option<String>,
    /// Everything that decides what is drawn, such as `size`, `count` and `seed`.
    #[serde(default)]
    pub settings: BTreeMap<String, Value>,
    /// How many frames were drawn and left out before the first sample.
    #[serde(default)]
    pub warmup: u32,
    /// The time taken to make the scene, less the pipelines made meanwhile.
    #[serde(default)]
    pub setup_ms: Option<f64>,
    /// The time taken to create pipelines, whenever that was.
    #[serde(default)]
    pub pipelines_ms: Option<f64>,
    /// The wall time of the very first frame, in which many drivers finish compiling shaders.
    #[serde(default)]
    pub first_frame_ms: Option<f64>,
    /// The last frame's picture.
    #[serde(default)]
    pub picture: Option<Picture>,
    /// The measured frames, in order.
    pub frames: Vec<FrameRecord>,
}

/// One measured frame. A time that is `None` is missing, which is not zero.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FrameRecord {
    /// The time from the completion of the frame before to the completion of this one.
    pub wall_ms: f64,
    /// The time that the host took to update, record and submit the frame.
    #[serde(default)]
    pub cpu_ms: Option<f64>,
    /// The time from the frame's first timestamp to its last.
    #[serde(default)]
    pub gpu_ms: Option<f64>,
    /// When the host began the frame, counted from the start of the run.
    #[serde(default)]
    pub cpu_start_ms: Option<f64>,
    /// When the device began it, on the same clock. It needs calibrated timestamps.
    #[serde(default)]
    pub gpu_start_ms: Option<f64>,
    /// The first and the last timestamp, as the device wrote them.
    #[serde(default)]
    pub ticks: [Option<u64>; 2],
    /// On a software device, before some frames: how many times a second the machine could do one fixed piece of work.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub machine_speed: Option<f64>,
    /// Counts by name: `passes`, `draws`, `dispatches`, `barriers`, `uploaded_bytes` and `memory_bytes`.
    #[serde(default)]
    pub counters: BTreeMap<String, u64>,
    /// The top-level scopes only, so that they add up.
    #[serde(default)]
    pub passes: Vec<PassRecord>,
}

/// One pass, or one named scope around passes, in one frame.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PassRecord {
    /// Its label.
    pub name: String,
    /// The time between its two timestamps.
    #[serde(default)]
    pub gpu_ms: Option<f64>,
    /// The time that the host took to record it.
    #[serde(default)]
    pub cpu_ms: Option<f64>,
    /// When the device began it, counted from the frame's first timestamp.
    #[serde(default)]
    pub gpu_offset_ms: Option<f64>,
    /// When the host began to record it, counted from the frame's `cpu_start_ms`.
    #[serde(default)]
    pub cpu_offset_ms: Option<f64>,
    /// Its two timestamps, as the device wrote them.
    #[serde(default)]
    pub ticks: [Option<u64>; 2],
    /// Pipeline statistics by name, where they were gathered.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub statistics: BTreeMap<String, u64>,
    /// The scopes inside it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub scopes: Vec<PassRecord>,
}

/// The largest count at which a scene held a frame rate.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Capacity {
    /// The scene's name.
    pub scene: String,
    /// The frame rate to hold.
    pub target_fps: f64,
    /// The largest count that held it, or `None` if not even one did.
    pub count: Option<u32>,
    /// Whether the search ended at the largest count allowed, so that the device may hold more.
    pub at_limit: bool,
    /// Each count tried, with its median wall time, in the order tried.
    pub trials: Vec<(u32, f64)>,
}

impl SceneRecord {
    /// The name, followed by the variant if there is one.
    pub fn label(&self) -> String {
        self.variant.as_ref().map_or_else(|| self.name.clone(), |variant| format!("{} {variant}", self.name))
    }
}

impl Report {
    /// A report with no scenes yet, dated now and describing this machine.
    pub fn new(device: DeviceRecord) -> Self {
        Self {
            format: FORMAT,
            version: env!("CARGO_PKG_VERSION").into(),
            created: humantime::format_rfc3339_seconds(std::time::SystemTime::now()).to_string(),
            interrupted: false,
            device,
            host: HostRecord {
                platform: format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
                cores: std::thread::available_parallelism().map_or(1, usize::from),
                debug_build: cfg!(debug_assertions),
                driver_variables: driver_variables(),
            },
            startup_ms: None,
            capacities: Vec::new(),
            scenes: Vec::new(),
        }
    }

    /// Reads a file that [`save_json`](Self::save_json) wrote, in this version or any earlier one.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let input = file::open(path).map_err(|problem| Error::file(path, problem))?;
        let text = std::io::read_to_string(input).map_err(|error| Error::file(path, error))?;
        Self::parse(&text).map_err(|problem| Error::file(path, problem))
    }

    /// Writes every sample as JSON. Like the other reports, the file is replaced whole or not at all.
    pub fn save_json(&self, path: impl AsRef<Path>) -> Result<()> {
        output::write(path.as_ref(), |out| {
            serde_json::to_writer(&mut *out, self)?;
            writeln!(out)
        })
    }

    pub(super) fn parse(text: &str) -> Result<Self, String> {
        // The number is read alone first, since a newer format may differ in everything else.
        #[derive(Deserialize)]
        struct Head {
            format: u64,
        }
        let text = text.trim_start_matches('\u{feff}');
        let unfit = |error| format!("this is not a whole benchmark report ({error}); make one with `bench --json`");
        let Head { format } = serde_json::from_str(text).map_err(unfit)?;
        if format > FORMAT.into() {
            return Err(format!(
                "the report has format {format}, which is newer than format {FORMAT} that ashglow {} reads; \
                 upgrade ashglow",
                env!("CARGO_PKG_VERSION")
            ));
        }
        let report: Self = serde_json::from_str(text).map_err(unfit)?;
        for scene in &report.scenes {
            if let Some(index) = scene.frames.iter().position(FrameRecord::has_negative_time) {
                return Err(format!("frame {} of {:?} has a negative time; run it again", index + 1, scene.label()));
            }
        }
        Ok(report)
    }
}

fn driver_variables() -> Vec<String> {
    let all = std::env::vars_os().map(|(name, value)| format!("{}={}", name.display(), value.display()));
    let tuning = all.filter(|variable| variable.starts_with("LP_") || variable.starts_with("GALLIVM_"));
    BTreeSet::from_iter(tuning).into_iter().collect()
}

impl FrameRecord {
    fn has_negative_time(&self) -> bool {
        fn within(pass: &PassRecord) -> bool {
            pass.gpu_ms.into_iter().chain(pass.cpu_ms).any(|ms| ms < 0.0) || pass.scopes.iter().any(within)
        }
        let own = [Some(self.wall_ms), self.cpu_ms, self.gpu_ms];
        own.into_iter().flatten().any(|ms| ms < 0.0) || self.passes.iter().any(within)
    }
}
