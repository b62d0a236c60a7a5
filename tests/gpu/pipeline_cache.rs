//! Pipelines that are found by their descriptions.

use ashglow::Result;
use ashglow::gpu::*;

use crate::support::*;

#[test]
fn the_cache_compiles_each_description_once_and_a_hit_allocates_nothing() {
    with_gpu(|gpu| {
        let (device, target) = (gpu.device.clone(), gpu.image("target", 1, 1, Format::R32Sint)?);
        let vertex = Shader::fullscreen()?;
        let source = "layout(constant_id = 0) const int N = 0; layout(location = 0) out int n; void main() { n = N; }";
        let (first, second) = (glsl(Stage::Fragment, source), glsl(Stage::Fragment, source));
        let mut fill = |fragment: &Shader, value: u32| {
            let desc =
                GraphicsPipelineDesc { constants: &[value], ..GraphicsPipelineDesc::new("n", &vertex, fragment) };
            gpu.frame(|frame| {
                let pipeline = frame.graphics_pipeline(&desc)?;
                let hit = allocation_counter::measure(|| drop(frame.graphics_pipeline(&desc).unwrap()));
                assert_eq!(hit.count_total, 0);
                frame.fullscreen_pass(&pipeline, &target, &[], &[])
            })?;
            assert_eq!(gpu.read::<u32>(&target)?, [value]);
            Ok(device.pipelines_compiled().0)
        };
        let compiled: Result<Vec<u32>> =
            [fill(&first, 1), fill(&first, 2), fill(&first.clone(), 1), fill(&second, 1)].into_iter().collect();
        assert_eq!(compiled?, [1, 2, 2, 3]);

        let shader = glsl(Stage::Compute, "void main() {}");
        for _ in 0..2 {
            gpu.queue.begin_frame()?.compute_pipeline(&ComputePipelineDesc::new("nothing", &shader))?;
            assert_eq!(device.pipelines_compiled().0, 4);
        }
        Ok(())
    });
}

#[test]
fn a_cached_pipeline_goes_with_its_shader() {
    with_gpu(|gpu| {
        let vertex = Shader::fullscreen()?;
        let mut reload = |times: u32| {
            for _ in 0..times {
                let (fragment, compute) = (glsl(Stage::Fragment, ADD_ONE), glsl(Stage::Compute, "void main() {}"));
                let mut frame = gpu.queue.begin_frame().unwrap();
                frame.graphics_pipeline(&GraphicsPipelineDesc::new("add", &vertex, &fragment)).unwrap();
                frame.compute_pipeline(&ComputePipelineDesc::new("nothing", &compute)).unwrap();
            }
        };
        reload(2);
        assert_eq!(allocation_counter::measure(|| reload(6)).count_current, 0);
        Ok(())
    });
}
