//! Timestamps around passes and frames.

use std::time::Instant;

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
            // A late stamp would give the pass almost nothing. A GPU finishes too soon for the wall clock to judge.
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
