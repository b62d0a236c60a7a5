//! The benchmark runner, on workloads whose cost and picture are known.

use std::ops::ControlFlow;
use std::time::Duration;

use ashglow::gpu::*;
use ashglow::harness::{Bench, BenchDesc, Report, Workload};
use ashglow::{Error, Extent, Result};

use crate::support::*;

/// Clears an image to a grey that depends on `count`, after `step` has had its say.
struct Fill<F> {
    image: Image,
    count: u32,
    frames: u32,
    step: F,
}

fn fill<F: FnMut(u32) -> Result<()>>(device: &Device, count: u32, step: F) -> Result<Fill<F>> {
    let image = Image::new(device, &ImageDesc::new("fill", Extent::new(4, 4), Format::Rgba8))?;
    Ok(Fill { image, count, frames: 0, step })
}

impl<F: FnMut(u32) -> Result<()>> Workload for Fill<F> {
    fn draw(&mut self, frame: &mut Frame) -> Result<()> {
        self.frames += 1;
        (self.step)(self.frames)?;
        let grey = Clear::Float([(self.count % 251) as f32 / 255.0; 4]);
        frame.scope(&format!("step {}", self.frames), |frame| frame.clear(&self.image, grey))
    }

    fn picture(&self) -> Image {
        self.image.clone()
    }
}

fn bench(restrictions: Restrictions, run: impl FnOnce(&mut Bench)) -> Report {
    let device = DeviceDesc { validate: true, restrictions, ..DeviceDesc::default() };
    let mut bench = Bench::new(&BenchDesc { device, frames: 5, warmup: 2, statistics: true }).unwrap();
    run(&mut bench);
    let (report, closed) = bench.finish();
    closed.unwrap();
    report
}

#[test]
fn warm_up_is_left_out_and_each_sample_is_its_own_frames() {
    let pause = |frame| {
        std::thread::sleep(Duration::from_millis(if frame == 5 { 30 } else { 0 }));
        Ok(())
    };
    let report = bench(restrictions(), |bench| bench.run("fill", |device| fill(device, 9, pause)).unwrap());
    let frames = &report.scenes[0].frames;
    assert!(frames.iter().map(|frame| &frame.passes[0].name).eq(["step 3", "step 4", "step 5", "step 6", "step 7"]));
    assert!(frames.iter().all(|frame| frame.passes.len() == 1 && frame.passes[0].scopes.len() == 1));
    assert!(frames[0].machine_speed.is_some() || !report.device.driver.contains("llvmpipe"));
    assert!(frames[2].cpu_ms.unwrap() >= 30.0);
    assert!(report.warnings().iter().any(|warning| warning.contains("fill is blank")));
}

#[test]
fn a_device_without_timestamps_still_has_wall_and_cpu_times() {
    let report = bench(Restrictions { timestamp_bits: Some(0), ..restrictions() }, |bench| {
        bench.run("fill", |device| fill(device, 9, |_| Ok(()))).unwrap();
    });
    assert_eq!(report.device.timestamp_period_ns, None);
    assert!(report.scenes[0].frames.iter().any(|frame| frame.wall_ms > 0.0));
    for frame in &report.scenes[0].frames {
        assert!(frame.cpu_ms.unwrap() > 0.0);
        assert_eq!(
            (frame.gpu_ms, frame.gpu_start_ms, frame.ticks, frame.passes[0].gpu_ms),
            (None, None, [None; 2], None)
        );
    }
}

#[test]
fn a_failure_or_a_stop_keeps_the_scenes_that_finished() {
    let report = bench(restrictions(), |bench| {
        let stop = |label: &str| if label == "stopped" { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
        bench.watch(move |progress| stop(progress.label));
        let broken = |frame| if frame == 4 { Err(Error::Unsupported("broken".into())) } else { Ok(()) };
        assert!(bench.run("failed", |device| fill(device, 9, broken)).is_err());
        for name in ["finished", "stopped", "never begun"] {
            bench.run(name, |device| fill(device, 9, |_| Ok(()))).unwrap();
        }
    });
    assert!(report.interrupted && report.scenes.iter().map(|scene| &scene.name).eq(["finished"]));
}

#[test]
fn a_search_stops_at_the_limit_and_refuses_a_scene_that_ignores_its_count() {
    let report = bench(restrictions(), |bench| {
        bench.find_capacity("fill", 0.1, 5000, |device, count| fill(device, count, |_| Ok(()))).unwrap();
        let ignored = bench.find_capacity("idle", 0.1, 5000, |device, _| fill(device, 9, |_| Ok(())));
        assert_misuse(ignored, ashglow::Misuse::Value, &["idle", "every count"]);
    });
    assert_eq!((report.capacities[0].count, report.capacities[0].at_limit), (Some(5000), true));
    assert_eq!((report.scenes[0].label().as_str(), report.scenes[0].frames.len()), ("fill at 0.1 fps", 5));
}
