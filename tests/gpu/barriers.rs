//! The barriers that a frame derives, and proof that the validation layer would report a missing one.
#![allow(unsafe_code, reason = "a hazard cannot be made through the safe API")]

use ashglow::Extent;
use ashglow::gpu::ash::vk;
use ashglow::gpu::*;

use crate::support::*;

#[test]
fn a_chain_gets_exactly_the_barriers_it_needs_across_frames() {
    with_gpu(|gpu| {
        let (ring, add) =
            (PingPong::new(&gpu.device, "ring", Extent::new(1, 1), Format::R32Sint, 2)?, gpu.fullscreen(ADD_ONE)?);
        gpu.frame(|frame| count_up(frame, &ring, &add))?;
        assert_eq!(
            gpu.queue.last_frame().to_string(),
            "clear ring[1] (transfer)
    ring[1]: NONE/NONE -> CLEAR/TRANSFER_WRITE, UNDEFINED -> TRANSFER_DST_OPTIMAL
step (render)
    ring[1]: CLEAR/TRANSFER_WRITE -> FRAGMENT_SHADER/SHADER_SAMPLED_READ, TRANSFER_DST_OPTIMAL -> SHADER_READ_ONLY_OPTIMAL
    ring[0]: NONE/NONE -> COLOR_ATTACHMENT_OUTPUT/COLOR_ATTACHMENT_WRITE, UNDEFINED -> COLOR_ATTACHMENT_OPTIMAL
"
        );
        gpu.frame(|frame| count_up(frame, &ring, &add))?;
        assert_eq!(
            gpu.queue.last_frame().to_string(),
            "step (render)
    ring[0]: COLOR_ATTACHMENT_OUTPUT/COLOR_ATTACHMENT_WRITE -> FRAGMENT_SHADER/SHADER_SAMPLED_READ, COLOR_ATTACHMENT_OPTIMAL -> SHADER_READ_ONLY_OPTIMAL
    ring[1]: FRAGMENT_SHADER/NONE -> COLOR_ATTACHMENT_OUTPUT/COLOR_ATTACHMENT_WRITE, UNDEFINED -> COLOR_ATTACHMENT_OPTIMAL
"
        );
        assert_eq!(gpu.read::<i32>(ring.latest().target())?, [1]);
        Ok(())
    });
}

#[test]
fn a_readback_is_made_visible_to_the_host() {
    with_gpu(|gpu| {
        let image = gpu.image("a", 1, 1, Format::Rgba8)?;
        gpu.read::<u8>(&image)?;
        let last = gpu.queue.last_frame().passes().next_back().unwrap();
        assert_eq!(last.barriers[0].to_string(), "readback: COPY/TRANSFER_WRITE -> HOST/HOST_READ");
        Ok(())
    });
}

/// Asserts that the layer reported a hazard, and takes its messages so that they do not fail the test.
#[track_caller]
fn assert_hazard(gpu: &Gpu, hazard: &str) {
    let messages = gpu.device.validation().take();
    assert!(messages.iter().any(|message| message.contains(hazard)), "no {hazard} in {messages:?}");
}

#[test]
fn the_layer_reports_a_shader_reading_what_another_dispatch_wrote() {
    with_gpu(|gpu| {
        let write = gpu.compute("layout(binding = 0) writeonly buffer A { uint a; }; void main() { a = 1u; }")?;
        let read = gpu.compute(
            "layout(binding = 0) readonly buffer A { uint a; }; layout(binding = 1) buffer B { uint b; }; void main() { b = a; }",
        )?;
        let (a, b) = (Buffer::new(&gpu.device, "a", 4)?, Buffer::new(&gpu.device, "b", 4)?);
        let dispatch = Dispatch { bindings: &[(&a).into(), (&b).into()], ..Dispatch::groups(1, 1, 1) };
        let mut frame = gpu.queue.begin_frame()?;
        frame.compute(&ComputeDesc { name: "race", uses: &[Use::write(&a), Use::write(&b)] }, |pass| {
            pass.dispatch(&write, &dispatch)?;
            pass.dispatch(&read, &dispatch)
        })?;
        drop(frame);
        assert_hazard(gpu, "READ-AFTER-WRITE");
        Ok(())
    });
}

#[test]
fn the_layer_reports_a_transition_that_races_a_pass() {
    with_gpu(|gpu| {
        let (image, device) = (gpu.image("a", 4, 4, Format::Rgba8)?, gpu.device.clone());
        let mut frame = gpu.queue.begin_frame()?;
        // Layers before 1.3.268 cannot see the attachments of dynamic rendering, so they race a transfer instead.
        match device.validation_layer_version().unwrap() >= [1, 3, 268] {
            true => frame.pass(&PassDesc::new("draw", &image), |_| Ok(()))?,
            false => frame.clear(&image, Clear::Float([1.0; 4]))?,
        }
        let (layout, range) =
            (vk::ImageLayout::GENERAL, vk::ImageSubresourceRange::default().level_count(1).layer_count(1));
        let range = range.aspect_mask(vk::ImageAspectFlags::COLOR);
        let unordered =
            [vk::ImageMemoryBarrier2::default().image(image.raw()).new_layout(layout).subresource_range(range)];
        // SAFETY: the barrier is valid apart from its hazard, and the frame is never submitted.
        unsafe {
            frame.raw_pass("race", &[], |raw, commands| {
                raw.cmd_pipeline_barrier2(commands, &vk::DependencyInfo::default().image_memory_barriers(&unordered));
            })?;
        }
        drop(frame);
        assert_hazard(gpu, "WRITE-AFTER-WRITE");
        Ok(())
    });
}
