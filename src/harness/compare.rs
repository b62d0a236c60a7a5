//! Two reports side by side, as a gate for CI.

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::fmt;
use std::hash::Hash;

use super::stats::percentile;
use super::text::{columns, indented, ms, plain, printable};
use super::verdict::{FEWEST_SAMPLES, Judge};
use super::{Clock, Report, SceneRecord, Series, Verdict};
use crate::Result;
use crate::error::ensure;

/// What changed between two reports. Its `Display` is the table of changes.
///
/// ```no_run
/// use ashglow::harness::{Comparison, Report};
///
/// let (old, new) = (Report::load("old.json")?, Report::load("new.json")?);
/// let comparison = Comparison::new(&old, &new, Comparison::DEFAULT_THRESHOLD)?;
/// assert!(!comparison.regressed(), "{comparison}");
/// # Ok::<(), ashglow::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Comparison {
    /// By how many percent a time had to grow to count.
    pub threshold: f64,
    /// The scenes that both reports have.
    pub scenes: Vec<SceneChange>,
    /// How the runs differ in other ways: device, driver, settings, pictures, and scenes that only one has.
    pub notes: Vec<String>,
}

/// What changed in one scene.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SceneChange {
    /// The scene's name and variant.
    pub label: String,
    /// The frame's wall, CPU and GPU time, then each pass's GPU time.
    pub changes: Vec<Change>,
    /// The machine's speed during the new run over its speed during the old, where both measured it on one driver.
    pub machine: Option<f64>,
    /// Whether its picture is blank now and was not before, which is a regression however fast it is.
    pub went_blank: bool,
}

/// What became of one time.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Change {
    /// The names of the scopes from the outermost inwards. It is empty for the whole frame.
    pub path: Vec<String>,
    /// Whose time it is.
    pub clock: Clock,
    /// The old median.
    pub old_ms: Option<f64>,
    /// The new median.
    pub new_ms: Option<f64>,
    /// What the samples show.
    pub verdict: Verdict,
}

impl Comparison {
    /// The threshold, in percent, that lies midway between no change and a doubling, as ratios go.
    pub const DEFAULT_THRESHOLD: f64 = 40.0;

    /// Judges `new` against `old`. It is an error if nothing can be judged, so that a gate never passes on no evidence.
    pub fn new(old: &Report, new: &Report, threshold: f64) -> Result<Self> {
        let valid = threshold.is_finite() && threshold >= 0.0;
        ensure!(valid, Value, "the threshold is {threshold}; give a percentage of 0 or more");
        let mut scenes = Vec::new();
        let mut notes = circumstances(old, new);
        // Another driver, or fewer threads, is a change to show, and not noise to allow for.
        let alike = (&old.device, &old.host) == (&new.device, &new.host);
        for pair in pair_up(&old.scenes, &new.scenes, SceneRecord::label) {
            match pair {
                (Some(old), Some(new)) => {
                    notes.extend(conditions(old, new));
                    let machine =
                        machine_speed(old).zip(machine_speed(new)).filter(|_| alike).map(|(old, new)| new / old);
                    scenes.push(SceneChange::new(old, new, 1.0 + threshold / 100.0, machine));
                }
                (Some(old), None) => notes.push(format!("The scene {} is missing from the new report.", old.label())),
                (None, new) => notes.extend(new.map(|new| format!("The scene {} is new.", new.label()))),
            }
        }
        let labels = |report: &Report| report.scenes.iter().map(SceneRecord::label).collect::<Vec<_>>();
        ensure!(
            !scenes.is_empty(),
            Empty,
            "the reports have no scene in common: the old has {:?} and the new {:?}; run the same scenes in both",
            labels(old),
            labels(new)
        );
        ensure!(
            scenes.iter().any(|scene| scene.changes[0].verdict != Verdict::Unmeasured),
            Empty,
            "the reports have too few frames to compare; measure at least {FEWEST_SAMPLES} in each, and better 100"
        );
        Ok(Self { threshold, scenes, notes })
    }

    /// Whether any scene regressed.
    pub fn regressed(&self) -> bool {
        self.scenes.iter().any(SceneChange::regressed)
    }
}

impl SceneChange {
    fn new(old: &SceneRecord, new: &SceneRecord, limit: f64, machine: Option<f64>) -> Self {
        // Recording a pass takes microseconds, and the frame's CPU time covers it.
        let judged = |series: &Series| series.path.is_empty() || series.clock == Clock::Gpu;
        let [before, after] = [old, new].map(|scene| scene.series().into_iter().filter(judged).collect::<Vec<_>>());
        let median = |series: Option<&Series>| Some(series?.summary()?.median);
        let software = old.frames.iter().any(|frame| frame.machine_speed.is_some());
        let judge = Judge::new([&before, &after], limit, machine, software);
        let change = |(old, new): (Option<&Series>, Option<&Series>)| {
            let Series { path, clock, .. } = old.or(new)?;
            let verdict = match (old, new) {
                (Some(old), Some(new)) => judge.verdict(old, new),
                (Some(_), None) => Verdict::Removed,
                (None, _) => Verdict::Added,
            };
            Some(Change { path: path.clone(), clock: *clock, old_ms: median(old), new_ms: median(new), verdict })
        };
        let pairs = pair_up(&before, &after, |series| (series.path.clone(), series.clock));
        let blank = |scene: &SceneRecord| scene.picture.as_ref().map(|picture| picture.blank);
        let went_blank = (blank(old), blank(new)) == (Some(false), Some(true));
        Self { label: new.label(), changes: pairs.into_iter().filter_map(change).collect(), machine, went_blank }
    }

    /// Whether any time regressed, or the picture went blank.
    pub fn regressed(&self) -> bool {
        self.went_blank || self.changes.iter().any(|change| change.verdict == Verdict::Regressed)
    }
}

fn machine_speed(scene: &SceneRecord) -> Option<f64> {
    let speeds: Vec<_> = scene.frames.iter().filter_map(|frame| frame.machine_speed).collect();
    // Even on an idle machine, the scheduler often starts so short a job with its threads on one core. A high
    // percentile passes over those readings, and over the few lucky ones on a busy machine.
    (speeds.len() >= FEWEST_SAMPLES).then(|| percentile(&speeds, 80.0)).filter(|&speed| speed > 0.0)
}

/// Pairs the items that have the same key, in the old order, and puts those that are only new last.
fn pair_up<'a, T, K: Eq + Hash>(old: &'a [T], new: &'a [T], key: fn(&T) -> K) -> Vec<(Option<&'a T>, Option<&'a T>)> {
    let mut waiting = HashMap::<K, VecDeque<usize>>::new();
    new.iter().enumerate().for_each(|(index, item)| waiting.entry(key(item)).or_default().push_back(index));
    let mut partner = |item| Some(&new[waiting.get_mut(&key(item))?.pop_front()?]);
    let mut pairs: Vec<_> = old.iter().map(|item| (Some(item), partner(item))).collect();
    let unpaired: BTreeSet<_> = waiting.into_values().flatten().collect();
    pairs.extend(unpaired.into_iter().map(|index| (None, Some(&new[index]))));
    pairs
}

fn circumstances(old: &Report, new: &Report) -> Vec<String> {
    let describe = |report: &Report| {
        let device = &report.device;
        let host = &report.host;
        [
            ("devices", device.name.clone()),
            ("drivers", device.driver.clone()),
            ("machines", format!("{} with {} cores", host.platform, host.cores)),
            ("driver variables", format!("{:?}", host.driver_variables)),
            ("builds", if host.debug_build { "debug" } else { "release" }.into()),
            ("validation settings", if device.validation { "on" } else { "off" }.into()),
            ("ashglow versions", report.version.clone()),
        ]
    };
    let differing = describe(old).into_iter().zip(describe(new)).filter(|(old, new)| old != new);
    let notes = differing.map(|((what, old), (_, new))| format!("The {what} differ: {old}, then {new}."));
    let cut = [("old", old), ("new", new)].into_iter().filter(|(_, report)| report.interrupted);
    notes.chain(cut.map(|(which, _)| format!("The {which} run was cut short."))).collect()
}

fn conditions(old: &SceneRecord, new: &SceneRecord) -> Option<String> {
    let [before, after] = [old, new].map(|scene| {
        let mut all = scene.settings.clone();
        all.extend([("frames".into(), scene.frames.len().into()), ("warm-up".into(), scene.warmup.into())]);
        all
    });
    let names: BTreeSet<_> =
        before.keys().chain(after.keys()).filter(|&name| before.get(name) != after.get(name)).collect();
    let show = |value: Option<_>| value.map_or_else(|| "unset".into(), plain);
    let changed =
        names.into_iter().map(|name| format!("{name} {}, then {}", show(before.get(name)), show(after.get(name))));
    let changed: Vec<_> = changed.collect();
    if !changed.is_empty() {
        return Some(format!("The settings of {} differ: {}.", new.label(), changed.join("; ")));
    }
    let redrawn = old.picture.as_ref()?.sha256 != new.picture.as_ref()?.sha256;
    redrawn
        .then(|| format!("The picture of {} changed; see how with `ashglow render` and `ashglow diff`.", new.label()))
}

impl Change {
    fn cells(&self) -> Vec<String> {
        let time = |median: Option<f64>| median.map_or_else(|| "-".into(), ms);
        let ratio = self.old_ms.zip(self.new_ms).map(|(old, new)| new / old).filter(|ratio| ratio.is_finite());
        let percent = ratio.map_or_else(String::new, |ratio| format!("{:+.1}%", (ratio - 1.0) * 100.0));
        let verdict = match self.verdict {
            Verdict::Same => "",
            Verdict::Regressed => "REGRESSION",
            Verdict::Improved => "faster",
            Verdict::Drift => "drift: the machine, or the rest of the frame, moved too",
            Verdict::Noisy => "noise: only in part of the run",
            Verdict::Slight => "too small to judge",
            Verdict::Unmeasured if ratio.is_none() => "times are missing",
            Verdict::Unmeasured => "too few samples to judge",
            Verdict::Removed => "disappeared: missing from the new report",
            Verdict::Added => "new",
        };
        // A pass that only one run has may stand far from its parent's row.
        let alone = matches!(self.verdict, Verdict::Added | Verdict::Removed);
        let name = if alone { format!("  {}", self.path.join(" > ")) } else { indented(&self.path) };
        vec![name, self.clock.to_string(), time(self.old_ms), time(self.new_ms), percent, verdict.into()]
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for scene in &self.scenes {
            let blank = if scene.went_blank { ": REGRESSION, the picture is now blank" } else { "" };
            let machine = scene.machine.map(|ratio| format!(" (machine speed {:+.0}%)", (ratio - 1.0) * 100.0));
            writeln!(f, "{}{}{blank}", printable(&scene.label), machine.unwrap_or_default())?;
            let heading = ["median ms", "", "old", "new", "change"].map(String::from).to_vec();
            let rows: Vec<_> = [heading].into_iter().chain(scene.changes.iter().map(Change::cells)).collect();
            columns(f, &rows, |column| !(2..5).contains(&column))?;
            writeln!(f)?;
        }
        for note in &self.notes {
            writeln!(f, "Note: {}", printable(note))?;
        }
        let worse = self.scenes.iter().filter(|scene| scene.regressed()).map(|scene| printable(&scene.label));
        match &worse.collect::<Vec<_>>()[..] {
            [] => writeln!(f, "No regression at a threshold of {}%.", self.threshold),
            worse => writeln!(f, "Regression at a threshold of {}% in: {}.", self.threshold, worse.join(", ")),
        }
    }
}
