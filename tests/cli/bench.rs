//! `ashglow bench`.

use std::fs;

use ashglow::harness::{Picture, Report};
use serde_json::Value;

use crate::support::*;

const SMALL: &str = "--size 96x64 --frames 6 --warmup 2";

fn report(folder: &Folder, name: &str) -> Report {
    Report::load(folder.path(name)).unwrap()
}

#[test]
fn the_suite_runs_every_scene_and_its_times_agree_with_their_ticks() {
    let folder = Folder::new();
    let table = folder.run("bench --size 96x64 --count 50 --frames 3 --warmup 1 --statistics --validate --json a.json");
    let report = report(&folder, "a.json");
    assert!(report.scenes.len() >= 2 && !report.interrupted && report.device.validation);
    let (period, mask) =
        (report.device.timestamp_period_ns.unwrap(), u64::MAX >> (64 - report.device.timestamp_valid_bits));
    for scene in &report.scenes {
        assert!(table.contains(&format!("\n{}: ", scene.name)), "{table}");
        assert_eq!((scene.frames.len(), scene.warmup), (3, 1));
        assert!(scene.pipelines_ms.unwrap() > 0.0 && !scene.picture.as_ref().unwrap().blank, "{}", scene.name);
        for frame in &scene.frames {
            let ticks = frame.ticks[1].unwrap().wrapping_sub(frame.ticks[0].unwrap()) & mask;
            let passes: f64 = frame.passes.iter().map(|pass| pass.gpu_ms.unwrap()).sum();
            let gpu_ms = frame.gpu_ms.unwrap();
            assert!((ticks as f64 * period / 1e6 - gpu_ms).abs() < 1e-6 && (passes - gpu_ms).abs() < 1e-6);
        }
    }
    assert!(["median", "95% interval", "p95", "p99", "worst"].iter().all(|word| table.contains(word)));
}

#[test]
fn every_report_is_written_and_the_picture_is_the_one_that_render_draws() {
    let folder = Folder::new();
    folder.run(&format!("bench tiles {SMALL} --seed 5 --json a.json --csv a.csv --trace t.json --html a.html"));
    folder.run("render tiles --size 96x64 --seed 5 --frames 8 --out out");
    let scene = &report(&folder, "a.json").scenes[0];
    assert_eq!(scene.picture.as_ref().unwrap().sha256, Picture::of(&folder.picture("out/color0.png")).sha256);
    assert_eq!((&scene.settings["size"], &scene.settings["seed"]), (&"96x64".into(), &5.into()));

    let text = |name| fs::read_to_string(folder.path(name)).unwrap();
    let passes: usize = scene.frames.iter().map(|frame| frame.passes.len()).sum();
    assert_eq!(text("a.csv").lines().count(), 1 + passes);
    let trace: Value = serde_json::from_str(&text("t.json")).unwrap();
    for track in ["CPU", "GPU"] {
        let events = trace["traceEvents"].as_array().unwrap().iter();
        assert_eq!(events.filter(|event| event["cat"] == track && event["name"] == "map").count(), 6);
    }
    let page = text("a.html");
    assert!(page.contains("data:image/png") && page.matches("<svg").count() == 2 && !page.contains("http:"));
}

#[test]
fn a_sweep_runs_each_value_and_keeps_the_other_options() {
    let folder = Folder::new();
    let table = folder.run(&format!("bench {SMALL} --seed 9 --sweep count=10,400 --json a.json"));
    let scenes = report(&folder, "a.json").scenes;
    assert!(scenes.iter().map(|scene| scene.label()).eq(["sprites count=10", "sprites count=400"]));
    assert!(scenes.iter().all(|scene| scene.settings["seed"] == 9 && scene.settings["size"] == "96x64"));
    assert!(scenes[0].frames[0].counters["uploaded_bytes"] < scenes[1].frames[0].counters["uploaded_bytes"]);
    assert!(table.contains("growth"));
}

#[test]
fn a_rate_out_of_reach_is_reported_as_such() {
    let folder = Folder::new();
    let table = folder.run("bench tiles --target-fps 100000 --frames 5 --warmup 1 --json a.json");
    assert!(table.contains("tiles does not hold 100000 fps at any count"), "{table}");
    assert_eq!(report(&folder, "a.json").capacities[0].count, None);
}

#[test]
fn bad_options_are_refused_before_anything_runs_or_is_replaced() {
    let folder = Folder::new();
    fs::write(folder.path("kept.json"), "earlier").unwrap();
    let refuses = |options: &str, words: &[&str]| folder.refuses(&format!("bench --json kept.json {options}"), words);
    refuses("tiles nonesuch", &["nonesuch", "sprites"]);
    refuses("--frames 0", &["--frames"]);
    refuses("--csv no/such/a.csv", &["no/such/a.csv", "folder"]);
    refuses("--csv ./kept.json", &["kept.json", "twice"]);
    refuses("--sweep colour=1", &["--sweep", "count"]);
    refuses("--sweep size=8x8,0x5", &["--sweep size=0x5", "1280x720"]);
    refuses("--target-fps 0", &["--target-fps"]);
    refuses("--device nonesuch", &["nonesuch"]);
    assert_eq!(fs::read_to_string(folder.path("kept.json")).unwrap(), "earlier");
}

#[cfg(unix)]
#[test]
fn ctrl_c_keeps_the_scenes_that_finished() {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};

    let folder = Folder::new();
    let mut command = folder.command("bench tiles --sweep count=1,5000 --frames 300 --warmup 0 --json a.json");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut progress = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(progress.any(|line| line.unwrap() == "timing tiles count=5000"));
    assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success());
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(130));
    let report = report(&folder, "a.json");
    assert!(report.interrupted && report.scenes.len() == 1);
    assert!(String::from_utf8_lossy(&output.stdout).contains("cut short"));
}
