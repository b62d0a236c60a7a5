//! `ashglow compare` and `ashglow diff`, which users' CI depends on.

use std::fs;
use std::process::Stdio;

use ashglow::harness::npy::Array;
use ashglow::harness::{Clock, Report};
use ashglow::{Bitmap, Extent};

use crate::support::*;

/// A report as version 0.1.0 wrote it. Never edit or replace it: every later version must read it.
const FORMAT_1: &str = include_str!("../data/report-format-1.json");

fn with_sample() -> (Folder, Report) {
    let folder = Folder::new();
    fs::write(folder.path("old.json"), FORMAT_1).unwrap();
    let report = Report::load(folder.path("old.json")).unwrap();
    (folder, report)
}

/// Runs the program, asserts that it exits with 1, and returns its standard output.
#[track_caller]
fn fails(folder: &Folder, arguments: &str) -> String {
    let output = folder.command(arguments).output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn format_1_is_read_and_nothing_in_it_is_lost() {
    let (folder, report) = with_sample();
    let wall = &report.scenes[0].series()[0];
    assert_eq!((report.scenes[0].name.as_str(), wall.clock, wall.samples.len()), ("tiles", Clock::Wall, 5));
    assert!(folder.run("compare old.json old.json").ends_with("No regression at a threshold of 40%.\n"));

    /// Whether `now` holds all that `then` does. Later versions may add fields.
    fn keeps(now: &serde_json::Value, then: &serde_json::Value) -> bool {
        match then {
            serde_json::Value::Object(fields) => fields.iter().all(|(name, value)| keeps(&now[name], value)),
            serde_json::Value::Array(items) => items.iter().enumerate().all(|(index, item)| keeps(&now[index], item)),
            _ => now == then,
        }
    }
    assert!(keeps(&serde_json::to_value(&report).unwrap(), &serde_json::from_str(FORMAT_1).unwrap()));
}

#[test]
fn a_doubled_pass_fails_the_gate_even_if_nobody_reads_the_output() {
    let (folder, mut report) = with_sample();
    for frame in &mut report.scenes[0].frames {
        frame.passes[0].gpu_ms = frame.passes[0].gpu_ms.map(|ms| ms * 2.0);
    }
    report.save_json(folder.path("new.json")).unwrap();
    let table = fails(&folder, "compare old.json new.json");
    assert!(table.lines().any(|line| line.contains("map") && line.ends_with("+100.0%  REGRESSION")), "{table}");
    assert!(folder.run("compare new.json old.json").contains("faster"));
    folder.run("compare old.json new.json --threshold 150%");

    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let status = folder.command("compare old.json new.json").stdout(Stdio::from(writer)).status().unwrap();
    assert_eq!(status.code(), Some(1));
}

#[test]
fn compare_refuses_what_it_cannot_judge() {
    let (folder, _) = with_sample();
    fs::write(folder.path("newer.json"), r#"{"format": 2, "runs": []}"#).unwrap();
    fs::write(folder.path("cut.json"), &FORMAT_1[..900]).unwrap();
    folder.refuses("compare old.json newer.json", &["newer.json", "format 2", "upgrade"]);
    folder.refuses("compare cut.json old.json", &["cut.json", "not a whole"]);
    folder.refuses("compare old.json gone.json", &["gone.json"]);
    folder.refuses("compare old.json old.json --threshold -5", &["--threshold"]);
}

#[test]
fn diff_compares_pictures_within_a_tolerance_and_ids_exactly() {
    let (folder, extent) = (Folder::new(), Extent::new(4, 2));
    for (name, extra) in [("a", 0), ("b", 3)] {
        let value = |x, y| 100 + if (x, y) == (2, 1) { extra } else { 0 };
        folder.save(&format!("{name}.png"), &Bitmap::from_fn(extent, |x, y| [0, value(x, y), 0, 255]));
        let ids: Vec<i32> = (0..8).map(|index| value(index % 4, index / 4).into()).collect();
        Array::new(extent, ids).unwrap().save(folder.path(&format!("{name}.npy"))).unwrap();
    }
    folder.run("diff a.png a.png");
    folder.run("diff a.png b.png --tolerance 3");
    assert!(fails(&folder, "diff a.png b.png --tolerance 2 --out d.png").contains("1 of 8 pixels"));
    assert_eq!(folder.picture("d.png").get(2, 1), Some([255, 32, 32, 255]));
    folder.run("diff a.npy a.npy");
    assert!(fails(&folder, "diff a.npy b.npy --tolerance 9").contains("(2, 1), with 100 and 103"));

    folder.refuses("diff a.png b.npy", &["b.npy", "two pictures"]);
    folder.refuses("diff a.png b.png --out ./a.png", &["a.png", "replace"]);
    folder.refuses("diff a.png b.png --tolerance 256", &["--tolerance"]);
}
