//! Frames that are in flight, dropped, cut short by a panic, or swapped.

use ashglow::gpu::*;
use ashglow::{Extent, Misuse, Rect};

use crate::support::*;

#[test]
fn resources_may_be_dropped_while_frames_are_in_flight() {
    with_gpu(|gpu| {
        let mut readbacks = Vec::new();
        for number in 1..=8_i32 {
            let source =
                Image::with_data(&gpu.device, &ImageDesc::new("a", Extent::new(1, 1), Format::R32Sint), &[number])?;
            let copy = gpu.image("b", 2, 1, Format::R32Sint)?;
            readbacks.push(gpu.frame(move |frame| {
                frame.copy_image(&source, &copy, Some(ImageCopy { from: Rect::new(0, 0, 1, 1), to: [1, 0] }))?;
                frame.read_image(&copy)
            })?);
        }
        for (number, readback) in (1..).zip(readbacks) {
            assert_eq!((readback.frame(), readback.values::<i32>()?), (number as u64, vec![-1, number]));
        }
        Ok(())
    });
}

#[test]
fn a_dropped_frame_leaves_everything_as_it_was() {
    with_gpu(|gpu| {
        let image = Image::with_data(&gpu.device, &ImageDesc::new("a", Extent::new(1, 1), Format::R32Sint), &[5])?;
        let ring = PingPong::new(&gpu.device, "ring", Extent::new(1, 1), Format::R8, 3)?;
        let newest = ring.latest().target().clone();
        let mut frame = gpu.queue.begin_frame()?;
        let (stale, readback) = (frame.upload(&[1_u32])?, frame.read_image(&image)?);
        frame.clear(&image, Clear::Int([6; 4]))?;
        assert_ne!(ring.advance(&frame).target(), &newest);
        assert!(!readback.is_ready()?);
        assert_misuse(readback.bytes(), Misuse::Order, &["submit it"]);
        drop(frame);

        assert_misuse(readback.is_ready(), Misuse::Stale, &["frame 1 was dropped"]);
        assert_misuse(gpu.frame(|frame| frame.read_buffer(stale)), Misuse::Stale, &["another frame"]);
        assert_eq!((gpu.read::<i32>(&image)?, ring.latest().target()), (vec![5], &newest));
        Ok(())
    });
}

#[test]
fn a_frame_that_a_panic_cut_short_cannot_be_submitted() {
    with_gpu(|gpu| {
        let image = gpu.image("a", 1, 1, Format::Rgba8)?;
        let mut frame = gpu.queue.begin_frame()?;
        let record = || frame.pass(&PassDesc::new("doomed", &image), |_| std::panic::resume_unwind(Box::new(())));
        assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(record)).is_err());
        assert_misuse(frame.submit(), Misuse::Order, &["panic"]);
        assert_eq!(gpu.read::<[u8; 4]>(&image)?, [[0; 4]]);
        Ok(())
    });
}

#[test]
fn an_output_is_not_handed_over_inside_a_pass_that_panicked() {
    with_gpu(|gpu| {
        let (image, mut frame) = (gpu.image("a", 1, 1, Format::Rgba8)?, gpu.queue.begin_frame()?);
        let output = frame.read_output("list", 4, |frame, list| {
            frame.write_buffer(list, 0, &[1_u32])?;
            let record = || frame.pass(&PassDesc::new("doomed", &image), |_| std::panic::resume_unwind(Box::new(())));
            assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(record)).is_err());
            Ok(())
        });
        assert_misuse(output, Misuse::Order, &["panic"]);
        Ok(())
    });
}

#[test]
fn frames_of_two_devices_cannot_be_swapped_while_they_record() {
    with_gpu(|one| {
        with_gpu(|two| {
            let (mut first, mut second) = (one.queue.begin_frame()?, two.queue.begin_frame()?);
            let output = first.read_output("list", 4, |frame, list| {
                frame.write_buffer(list, 0, &[1_u32])?;
                std::mem::swap(frame, &mut second);
                Ok(())
            });
            assert_misuse(output, Misuse::ForeignResource, &["'list'"]);
            let scope = first.scope("outer", |frame| {
                std::mem::swap(frame, &mut second);
                Ok(())
            });
            assert_misuse(scope, Misuse::Order, &["'outer'", "swap"]);
            Ok(())
        });
        Ok(())
    });
}
