//! How often `ashglow compare` cries wolf, and how often it finds a doubling, on real runs:
//! `cargo bench --bench compare_rates -- SAME [SLOWER]`.
//!
//! SAME is a folder of `ashglow bench --json` reports of one command, and SLOWER one of reports with twice the work.

use std::path::Path;

use ashglow::harness::{Comparison, PassRecord, Report, SceneRecord, Series};
use ashglow::{Error, Result};

fn load(folder: &Path) -> Result<Vec<Report>> {
    let entries = folder.read_dir().map_err(|error| Error::file(folder, error))?;
    let paths = entries.flatten().map(|entry| entry.path());
    paths.filter(|path| path.extension().is_some_and(|ending| ending == "json")).map(Report::load).collect()
}

/// `report` with only scene `index`, and with `change` made to it.
fn only(report: &Report, index: usize, change: fn(&mut SceneRecord)) -> Report {
    let mut scene = report.scenes[index].clone();
    change(&mut scene);
    Report { scenes: vec![scene], ..Report::new(report.device.clone()) }
}

fn double(pass: &mut PassRecord) {
    pass.gpu_ms = pass.gpu_ms.map(|ms| ms * 2.0);
    pass.scopes.iter_mut().for_each(double);
}

fn double_everything(scene: &mut SceneRecord) {
    for frame in &mut scene.frames {
        frame.wall_ms *= 2.0;
        (frame.cpu_ms, frame.gpu_ms) = (frame.cpu_ms.map(|ms| ms * 2.0), frame.gpu_ms.map(|ms| ms * 2.0));
        frame.passes.iter_mut().for_each(double);
    }
}

fn double_the_costliest_pass(scene: &mut SceneRecord) {
    let passes = scene.series().into_iter().filter(|series| series.path.len() == 1);
    let total = |series: &Series| series.samples.iter().sum::<f64>();
    let Some(costliest) = passes.max_by(|a, b| total(a).total_cmp(&total(b))) else { return };
    for frame in &mut scene.frames {
        for pass in frame.passes.iter_mut().filter(|pass| pass.name == costliest.path[0]) {
            let extra = pass.gpu_ms.unwrap_or(0.0);
            (frame.wall_ms, frame.gpu_ms) = (frame.wall_ms + extra, frame.gpu_ms.map(|ms| ms + extra));
            double(pass);
        }
    }
}

/// How many pairs of an old and a new report fail the gate, out of how many. No run is paired with itself.
fn failures(old: &[Report], new: &[Report], same_runs: bool) -> Result<[usize; 2]> {
    let mut counts = [0, 0];
    for (i, old) in old.iter().enumerate() {
        for (_, new) in new.iter().enumerate().filter(|&(j, _)| !same_runs || i != j) {
            counts[0] += usize::from(Comparison::new(old, new, Comparison::DEFAULT_THRESHOLD)?.regressed());
            counts[1] += 1;
        }
    }
    Ok(counts)
}

fn show(what: &str, [failed, all]: [usize; 2]) {
    println!("{what}: {failed} of {all} fail the gate ({:.1}%)", 100.0 * failed as f64 / all as f64);
}

fn main() -> Result<()> {
    let folders: Vec<_> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    let Some(same) = folders.first() else {
        println!("usage: cargo bench --bench compare_rates -- SAME [SLOWER]");
        return Ok(());
    };
    let runs = load(same.as_ref())?;
    let scenes = runs.iter().map(|report| report.scenes.len()).min().unwrap_or(0);
    for index in 0..scenes {
        let medians: Vec<_> = runs.iter().filter_map(|run| Some(run.scenes[index].wall()?.median)).collect();
        let [low, high] = [f64::min, f64::max].map(|pick| medians.iter().copied().fold(f64::NAN, pick));
        println!("{}: median wall time from {low:.2} to {high:.2} ms", runs[0].scenes[index].label());
    }
    show("whole reports, unchanged", failures(&runs, &runs, true)?);
    let changes: [(_, fn(&mut SceneRecord)); 3] = [
        ("one scene, unchanged", |_| {}),
        ("one scene, every time doubled", double_everything),
        ("one scene, its costliest pass doubled", double_the_costliest_pass),
    ];
    for (what, change) in changes {
        let mut counts = [0, 0];
        for index in 0..scenes {
            let with = |change| runs.iter().map(|run| only(run, index, change)).collect::<Vec<_>>();
            let [failed, all] = failures(&with(|_| {}), &with(change), true)?;
            counts = [counts[0] + failed, counts[1] + all];
        }
        show(what, counts);
    }
    if let Some(slower) = folders.get(1) {
        show("twice the work", failures(&runs, &load(slower.as_ref())?, false)?);
    }
    Ok(())
}
