//! Tests of whole reports, made from known samples.

use serde_json::Value;

use super::*;
use crate::{Bitmap, Extent, Misuse, Result};

fn pass(name: &str, gpu_ms: f64) -> PassRecord {
    PassRecord { name: name.into(), gpu_ms: Some(gpu_ms), cpu_ms: Some(0.01), ..PassRecord::default() }
}

/// One scene, whose frame number `n` has the passes `passes(n)` and takes as long as they do.
fn report(frames: usize, mut passes: impl FnMut(usize) -> Vec<PassRecord>) -> Report {
    let frame = |index| {
        let passes = passes(index);
        let total = passes.iter().filter_map(|pass| pass.gpu_ms).sum();
        FrameRecord { wall_ms: total, cpu_ms: Some(0.5), gpu_ms: Some(total), passes, ..FrameRecord::default() }
    };
    let scene = SceneRecord { name: "scene".into(), frames: (0..frames).map(frame).collect(), ..Default::default() };
    Report { scenes: vec![scene], ..Report::new(DeviceRecord { name: "device".into(), ..Default::default() }) }
}

fn steady(draw_ms: f64) -> Report {
    report(100, |_| vec![pass("draw", draw_ms), pass("blur", 2.0)])
}

fn saved(save: impl FnOnce(&std::path::Path) -> Result<()>) -> String {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("report");
    save(&path).unwrap();
    std::fs::read_to_string(path).unwrap()
}

fn compare(old: &Report, new: &Report) -> Comparison {
    Comparison::new(old, new, Comparison::DEFAULT_THRESHOLD).unwrap()
}

fn verdict(comparison: &Comparison, name: &str) -> Verdict {
    comparison.scenes[0].changes.iter().find(|change| change.path == [name]).unwrap().verdict
}

#[test]
fn json_keeps_every_bit() {
    let mut report = report(3, |n| vec![PassRecord { scopes: vec![pass("in", 0.1)], ..pass("out", 0.1 * n as f64) }]);
    report.scenes[0].frames[1].ticks = [Some(u64::MAX), None];
    assert_eq!(Report::parse(&saved(|path| report.save_json(path))), Ok(report));
}

#[test]
fn the_least_of_format_1_is_read_and_unknown_fields_are_skipped() {
    let least = r#"{"format": 1, "later": [], "device": {"name": "a", "driver": "b"}, "scenes": [{"name": "s", "frames":
        [{"wall_ms": 3, "cpu_ms": 1.0, "gpu_ms": null, "passes": [{"name": "p", "gpu_ms": 2.0, "later": 1}]}]}]}"#;
    let report = Report::parse(&format!("\u{feff}{least}")).unwrap();
    let samples: Vec<_> = report.scenes[0].series().into_iter().map(|series| series.samples).collect();
    assert_eq!(samples, [vec![3.0], vec![1.0], vec![], vec![2.0], vec![]]);

    let problem = |text: &str| Report::parse(text).unwrap_err();
    assert!(problem(r#"{"scenes": 7, "format": 2}"#).contains("format 2, which is newer"));
    assert!(problem(&least[..least.len() - 9]).contains("not a whole benchmark report"));
    assert!(problem(&least.replace("2.0", "-2.0")).contains("frame 1 of \"s\" has a negative time"));
}

#[test]
fn passes_of_one_name_add_up_and_missing_times_are_left_out() {
    let report = report(3, |n| {
        let second =
            PassRecord { gpu_ms: (n != 1).then_some(2.0), scopes: vec![pass("blur", 0.5)], ..pass("blur", 0.0) };
        vec![pass("blur", 1.0), second]
    });
    let series = report.scenes[0].series();
    assert_eq!((&series[3].frames, &series[3].samples), (&vec![0, 2], &vec![3.0, 3.0]));
    assert_eq!((series[5].path.len(), &series[5].samples), (2, &vec![0.5; 3]));
    assert!(report.to_string().contains("in 2 of 3 frames"));
}

#[test]
fn a_device_without_timestamps_shows_missing_and_never_zero() {
    let mut report = report(5, |_| vec![PassRecord { gpu_ms: None, ..pass("draw", 0.0) }]);
    report.scenes[0].frames.iter_mut().for_each(|frame| (frame.wall_ms, frame.gpu_ms) = (4.0, None));
    let table = report.to_string();
    assert_eq!(table.lines().filter(|line| line.contains("GPU") && line.ends_with(" missing")).count(), 2, "{table}");
    assert_eq!(saved(|path| report.save_csv(path)).lines().nth(1), Some("scene,,1,draw,,0.010000,4.000000,0.500000,"));
    assert!(saved(|path| report.save_json(path)).contains(r#""name":"draw","gpu_ms":null"#));
    assert!(!saved(|path| report.save_trace(path)).contains(r#""cat":"GPU""#));
    assert!(saved(|path| report.save_html(path)).contains("<b>missing</b>"));
    assert_eq!(verdict(&compare(&report, &report), "draw"), Verdict::Unmeasured);
}

#[test]
fn names_stay_text_everywhere() {
    let name = "=é\"</style><script>\x1b[2J,\n";
    let mut report = report(5, |_| vec![pass(name, 1.0)]);
    (report.scenes[0].name, report.device.name) = (name.into(), name.into());
    assert!(!report.to_string().contains('\x1b') && !compare(&report, &report).to_string().contains('\x1b'));
    assert!(!saved(|path| report.save_html(path)).contains("<script"));

    let csv = saved(|path| report.save_csv(path));
    let rows: Vec<_> = ::csv::Reader::from_reader(csv.as_bytes()).into_records().map(Result::unwrap).collect();
    assert!(csv.starts_with('\u{feff}') && rows.len() == 5);
    assert_eq!([&rows[4][0], &rows[4][3]], [&format!("'{name}"); 2]);

    let trace: Value = serde_json::from_str(&saved(|path| report.save_trace(path))).unwrap();
    assert_eq!(trace["traceEvents"].as_array().unwrap().iter().filter(|event| event["name"] == name).count(), 10);
}

#[test]
fn trace_slices_nest_even_where_the_gpu_overlapped_them() {
    let at = |offset, pass| PassRecord { gpu_offset_ms: Some(offset), ..pass };
    let inner = || vec![at(0.5, pass("inner", 0.7))];
    let report =
        report(2, |_| vec![PassRecord { scopes: inner(), ..at(0.0, pass("a", 1.0)) }, at(0.9, pass("b", 1.0))]);
    let trace: Value = serde_json::from_str(&saved(|path| report.save_trace(path))).unwrap();
    let on_gpu = trace["traceEvents"].as_array().unwrap().iter().filter(|event| event["cat"] == "GPU");
    let spans: Vec<_> = on_gpu.map(|event| ["ts", "dur"].map(|key| event[key].as_f64().unwrap() as u32)).collect();
    assert_eq!(spans[..5], [[500, 2000], [500, 1000], [1000, 500], [1500, 900], [2500, 2000]]);
}

#[test]
fn a_long_run_makes_a_small_page_that_keeps_its_one_hitch() {
    let mut report =
        report(5000, |n| (0..12).map(|p| pass(&format!("p{p}"), if n == 777 { 8.0 } else { 0.1 })).collect());
    report.scenes[0].picture = Some(Picture::of(&Bitmap::from_fn(Extent::new(9, 9), |x, _| [x as u8, 0, 0, 255])));
    let page = saved(|path| report.save_html(path));
    assert!(page.len() < 200_000 && page.contains("4 more") && page.contains("data:image/png;base64,iVBOR"));
    assert!(page.contains(">100</text>"), "the axis reaches the hitch of 96 ms");
}

#[test]
fn drift_and_bursts_are_no_regression_but_a_doubling_is() {
    let mut random = fastrand::Rng::with_seed(6);
    let mut run = |cost: f64| {
        let (drift, burst) = (1.0 + 0.2 * random.f64(), random.usize(..100));
        let busy = burst..burst + random.usize(..20);
        report(100, |n| {
            vec![pass("draw", cost * drift * (1.0 + 0.2 * random.f64()) * if busy.contains(&n) { 3.0 } else { 1.0 })]
        })
    };
    for _ in 0..100 {
        assert!(!compare(&run(5.0), &run(5.0)).regressed());
        assert!(compare(&run(5.0), &run(10.0)).regressed());
    }
    let mostly_disturbed = report(100, |n| vec![pass("draw", if n < 70 { 24.0 } else { 8.0 }), pass("blur", 2.0)]);
    assert_eq!(verdict(&compare(&steady(8.0), &mostly_disturbed), "draw"), Verdict::Noisy);
}

#[test]
fn the_speed_of_the_machine_is_allowed_for_unless_its_set_up_changed() {
    let at = |speed: f64, cost: f64| {
        let mut report = report(100, |_| vec![pass("draw", 8.0 * cost / speed)]);
        report.scenes[0].frames.iter_mut().step_by(5).for_each(|frame| frame.machine_speed = Some(200.0 * speed));
        report
    };
    assert_eq!(verdict(&compare(&at(1.0, 1.0), &at(0.5, 1.0)), "draw"), Verdict::Drift);
    assert!(!compare(&at(1.0, 1.0), &at(0.5, 1.0)).regressed() && !compare(&at(0.5, 1.0), &at(1.0, 1.0)).regressed());
    assert!(compare(&at(1.0, 1.0), &at(0.5, 2.0)).regressed() && compare(&at(0.65, 1.0), &at(1.0, 2.0)).regressed());

    let mut one_thread = at(0.5, 1.0);
    one_thread.host.driver_variables.push("LP_NUM_THREADS=1".into());
    assert!(compare(&at(1.0, 1.0), &one_thread).regressed());
}

#[test]
fn a_pass_that_drifted_with_the_rest_of_its_frame_is_no_regression() {
    let with = |draw, blur| report(100, |_| vec![pass("draw", draw), pass("blur", blur)]);
    assert_eq!(verdict(&compare(&with(4.0, 4.0), &with(5.8, 5.2)), "draw"), Verdict::Drift);
    assert_eq!(verdict(&compare(&with(4.0, 4.0), &with(5.8, 4.0)), "draw"), Verdict::Regressed);
    assert_eq!(verdict(&compare(&with(4.0, 4.0), &with(8.0, 8.0)), "draw"), Verdict::Regressed);
    assert_eq!(verdict(&compare(&with(4.0, 4.0), &with(4.9, 2.0)), "draw"), Verdict::Same);
}

#[test]
fn one_pass_can_fail_the_gate_unless_it_is_slight() {
    let with = |blur, tiny| report(100, |_| vec![pass("draw", 20.0), pass("blur", blur), pass("tiny", tiny)]);
    let comparison = compare(&with(2.0, 0.01), &with(4.0, 0.05));
    let verdicts = ["draw", "blur", "tiny"].map(|name| verdict(&comparison, name));
    assert_eq!(verdicts, [Verdict::Same, Verdict::Regressed, Verdict::Slight]);
    assert_eq!(verdict(&compare(&with(4.0, 0.01), &with(2.0, 0.01)), "blur"), Verdict::Improved);
    assert!(Comparison::new(&steady(8.0), &steady(9.0), 10.0).unwrap().regressed());
    assert!(!Comparison::new(&steady(8.0), &steady(16.0), 150.0).unwrap().regressed());
}

#[test]
fn everything_else_that_differs_is_told() {
    let (mut old, mut new) = (steady(8.0), report(100, |_| vec![pass("draw", 8.0), pass("glow", 2.0)]));
    old.scenes.push(SceneRecord { name: "other".into(), ..old.scenes[0].clone() });
    new.device.driver = "newer".into();
    new.scenes[0].settings.insert("count".into(), 5.into());
    let comparison = compare(&old, &new);
    assert_eq!([verdict(&comparison, "blur"), verdict(&comparison, "glow")], [Verdict::Removed, Verdict::Added]);
    let text = comparison.to_string();
    for words in ["disappeared", "drivers differ", "count unset, then 5", "other is missing", "No regression"] {
        assert!(text.contains(words), "{words} in {text}");
    }
}

#[test]
fn a_picture_that_went_blank_fails_however_fast() {
    let drawing = |draw_ms, step| {
        let mut report = steady(draw_ms);
        report.scenes[0].picture = Some(Picture::of(&Bitmap::from_fn(Extent::new(2, 1), |x, _| [x as u8 * step; 4])));
        report
    };
    assert!(compare(&drawing(8.0, 9), &drawing(1.0, 0)).regressed());
    let changed = compare(&drawing(8.0, 9), &drawing(8.0, 7));
    assert!(!changed.regressed() && changed.notes[0].contains("picture of scene changed"));
}

#[test]
fn the_gate_never_passes_on_no_evidence() {
    let mut other = steady(8.0);
    other.scenes[0].variant = Some("count=5".into());
    for new in [other, report(4, |_| vec![pass("draw", 80.0)])] {
        assert_eq!(Comparison::new(&steady(8.0), &new, 40.0).unwrap_err().misuse(), Some(Misuse::Empty));
    }
    assert_eq!(Comparison::new(&steady(8.0), &steady(8.0), f64::NAN).unwrap_err().misuse(), Some(Misuse::Value));
}
