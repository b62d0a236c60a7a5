//! Timestamps around passes and frames.

use std::time::{Duration, Instant};

use ashglow::Result;
use ashglow::gpu::*;

use crate::support::*;

const HEAVY: &str =
    "float heavy(vec2 p) { for (int i = 0; i < 400; i++) { p = sin(p.yx * 1.3) + p * 0.1; } return p.x; }";

fn timed(gpu: &mut Gpu, record: impl FnOnce(&mut Frame) -> Result<()>) -> Result<FrameTiming> {
    gpu.queue.set_timing(true);
    gpu.frame(record)?;
    gpu.queue.wait_idle()?;
    Ok(gpu.queue.drain_timings()?.last().unwrap())
}

#[test]
fn a_heavy_pass_takes_the_time_that_the_wall_clock_saw() {
    with_gpu(|gpu| {
        let draw = gpu.fullscreen(&format!(
            "{HEAVY} layout(location = 0) out vec4 c; void main() {{ c = vec4(heavy(gl_FragCoord.xy)); }}"
        ))?;
        let dispatch = gpu.compute(&format!(
            "{HEAVY} layout(local_size_x = 8, local_size_y = 8) in; layout(binding = 0, rgba8) writeonly uniform image2D o;
             void main() {{ imageStore(o, ivec2(gl_GlobalInvocationID), vec4(heavy(vec2(gl_GlobalInvocationID)))); }}"
        ))?;
        let (small, large) = (gpu.image("small", 8, 8, Format::Rgba8)?, gpu.image("large", 512, 512, Format::Rgba8)?);
        // The first round of each compiles the shader.
        for (compute, counts) in [(false, false), (false, true), (true, false), (true, true)] {
            let start = Instant::now();
            let timing = timed(gpu, |frame| {
                frame.pass(&PassDesc::new("before", &small), |_| Ok(()))?;
                match compute {
                    false => {
                        frame.pass(&PassDesc::new("heavy", &large), |pass| pass.draw(&draw, &Draw::vertices(3)))?
                    }
                    true => frame.compute(&ComputeDesc { name: "heavy", uses: &[Use::overwrite(&large)] }, |pass| {
                        pass.dispatch(
                            &dispatch,
                            &Dispatch { bindings: &[large.storage()], ..Dispatch::groups(64, 64, 1) },
                        )
                    })?,
                }
                frame.pass(&PassDesc::new("after", &small), |_| Ok(()))
            })?;
            let wall = start.elapsed().as_secs_f64() * 1e3;
            let passes: Vec<f64> = timing.passes().map(|pass| pass.gpu_ms.unwrap()).collect();
            assert!((passes.iter().sum::<f64>() - timing.gpu_ms.unwrap()).abs() < 1e-6);
            assert!(timing.gpu_ms.unwrap() <= wall, "{timing} in {wall} ms");
            // A late timestamp would give the pass almost nothing. A GPU finishes too soon for the wall clock to judge.
            let software = gpu.device.adapter().kind == AdapterKind::Cpu;
            assert!(!counts || !software || passes[1] > 0.5 * wall, "{timing} in {wall} ms");
        }
        Ok(())
    });
}

#[test]
fn timings_name_their_frame_and_nest_and_grow_past_one_query_pool() {
    with_gpu(|gpu| {
        let image = gpu.image("a", 1, 1, Format::Rgba8)?;
        gpu.frame(|_| Ok(()))?;
        let timing = timed(gpu, |frame| {
            frame
                .scope("many", |frame| (0..200).try_for_each(|_| frame.pass(&PassDesc::new("one", &image), |_| Ok(()))))
        })?;
        assert_eq!((timing.frame, timing.scopes.len(), timing.counters.passes), (2, 201, 200));
        assert!(timing.passes().map(|pass| &pass.name).eq(["many"]));
        assert!(timing.scopes.iter().all(|scope| scope.gpu_ms.is_some()));
        Ok(())
    });
}

#[test]
fn without_timestamps_times_are_missing_and_never_zero() {
    with_restricted_gpu(Restrictions { timestamp_bits: Some(0), ..restrictions() }, |gpu| {
        let image = gpu.image("a", 1, 1, Format::Rgba8)?;
        let timing = timed(gpu, |frame| frame.pass(&PassDesc::new("one", &image), |_| Ok(())))?;
        assert_eq!((timing.gpu_ms, timing.scopes[0].gpu_ms), (None, None));
        assert!(timing.to_string().ends_with("GPU missing, one missing"));
        Ok(())
    });
}

#[test]
fn reading_timings_does_not_wait_for_a_later_frame() {
    with_gpu(|gpu| {
        gpu.queue.set_timing(true);
        gpu.queue.set_statistics(true);
        let finished = gpu.queue.begin_frame()?.submit()?;
        finished.wait()?;

        let draw = gpu.fullscreen(&format!(
            "{HEAVY} layout(location = 0) out vec4 c; void main() {{ c = vec4(heavy(gl_FragCoord.xy)); }}"
        ))?;
        let large = gpu.image("large", 1024, 512, Format::Rgba8)?;
        let mut frame = gpu.queue.begin_frame()?;
        frame.pass(&PassDesc::new("heavy", &large), |pass| pass.draw(&draw, &Draw::vertices(3)))?;
        let busy = frame.submit()?;
        assert_eq!(gpu.queue.drain_timings()?.next().map(|timing| timing.frame), Some(finished.frame()));
        // Only a software driver is sure to be still at work.
        assert!(gpu.device.adapter().kind != AdapterKind::Cpu || !busy.is_complete()?);
        Ok(())
    });
}

#[test]
fn statistics_count_each_pass_and_add_up_in_a_scope() {
    with_gpu(|gpu| {
        let draw = gpu.fullscreen("layout(location = 0) out vec4 c; void main() { c = gl_FragCoord / 64.0; }")?;
        let dispatch = gpu.compute(
            "layout(local_size_x = 8, local_size_y = 8) in; layout(binding = 0, rgba8) writeonly uniform image2D o;
             void main() { imageStore(o, ivec2(gl_GlobalInvocationID), vec4(1)); }",
        )?;
        let image = gpu.image("a", 64, 64, Format::Rgba8)?;
        let record = |frame: &mut Frame| {
            frame.scope("both", |frame| {
                frame.pass(&PassDesc::new("draw", &image), |pass| pass.draw(&draw, &Draw::vertices(3)))?;
                frame.compute(&ComputeDesc { name: "dispatch", uses: &[Use::overwrite(&image)] }, |pass| {
                    pass.dispatch(&dispatch, &Dispatch { bindings: &[image.storage()], ..Dispatch::groups(8, 8, 1) })
                })
            })
        };
        assert!(timed(gpu, record)?.scopes.iter().all(|scope| scope.statistics.is_none()));

        gpu.queue.set_statistics(true);
        // Often enough for the queries to be used again.
        for _ in 0..3 {
            let found: Vec<_> = timed(gpu, record)?.scopes.iter().filter_map(|scope| scope.statistics).collect();
            assert_eq!(found.len(), if gpu.device.adapter().has_statistics() { 3 } else { 0 });
            if let [both, drawn, dispatched] = found[..] {
                assert_eq!((drawn.vertices, drawn.primitives, drawn.compute_invocations), (3, 1, 0));
                // Helper invocations may count too.
                assert!((4096..8192).contains(&drawn.fragment_invocations), "{drawn:?}");
                assert_eq!((dispatched.vertices, dispatched.compute_invocations), (0, 4096));
                assert_eq!((both.vertices, both.compute_invocations), (3, 4096));
            }
        }
        Ok(())
    });
}

#[test]
fn on_the_host_clock_the_gpu_works_between_the_submit_and_the_wait() {
    with_gpu(|gpu| {
        let image = gpu.image("a", 256, 256, Format::Rgba8)?;
        // The first frame's timestamps come before the calibration, and later ones after it.
        for _ in 0..3 {
            let timing =
                timed(gpu, |frame| (0..2).try_for_each(|_| frame.pass(&PassDesc::new("one", &image), |_| Ok(()))))?;
            let (done, slack) = (Instant::now(), Duration::from_millis(1));
            assert_eq!([0, 1].map(|index| timing.scopes[index].gpu_offset_ms), [Some(0.0), timing.scopes[0].gpu_ms]);
            assert!(timing.gpu_start.is_some() || !gpu.device.adapter().driver.contains("llvmpipe"));
            if let Some(start) = timing.gpu_start {
                let end = start + Duration::from_secs_f64(timing.gpu_ms.unwrap() / 1e3);
                assert!(timing.cpu.end <= start + slack && end <= done + slack, "{start:?} in {timing:?}");
            }
        }
        Ok(())
    });
}
