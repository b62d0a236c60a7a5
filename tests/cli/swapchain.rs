//! The swapchain in a real window, through what window systems do to it.
//!
//! winit allows one event loop in a process and takes its display from the environment, so the test runs itself again.
#![cfg(target_os = "linux")]

use std::process::Command;
use std::sync::Arc;

use ashglow::gpu::ash::vk;
use ashglow::gpu::*;
use ashglow::window::winit::dpi::PhysicalSize;
use ashglow::window::winit::event_loop::EventLoop;
use ashglow::window::winit::platform::x11::EventLoopBuilderExtX11;
use ashglow::window::winit::window::Window;
use ashglow::{Error, Extent, Rect, Result};

use crate::desktop::{Desktop, screenshot, wait_for};
use crate::support::succeeded;

#[test]
fn the_swapchain_survives_and_shows_srgb_encoded_values() {
    if std::env::var_os("ON_THE_TEST_DESKTOP").is_none() {
        let mut again = Command::new(std::env::current_exe().unwrap());
        again.args(["--exact", "--nocapture", std::thread::current().name().unwrap()]).env("ON_THE_TEST_DESKTOP", "1");
        assert!(succeeded(Desktop::new().attach(&mut again).output().unwrap()).contains("1 passed"));
        return;
    }
    let events = EventLoop::builder().with_any_thread(true).build().unwrap();
    for (hidden, srgb) in [(None, false), (Some(vk::Format::B8G8R8A8_UNORM), true)] {
        #[expect(deprecated, reason = "the test needs no events")]
        let window = Arc::new(events.create_window(Window::default_attributes()).unwrap());
        let restrictions = Restrictions { without_format: hidden, ..Default::default() };
        let desc = DeviceDesc { validate: true, window: Some(window.clone()), restrictions, ..Default::default() };
        let device = Device::new(&desc).unwrap();
        let log = device.validation();
        let result = exercise(device, window, srgb);
        log.check().and(result).unwrap();
        assert!(log.is_last(), "something still holds the device");
    }
}

struct Shown {
    queue: Queue,
    swapchain: Swapchain,
    window: Arc<Window>,
    picture: Image,
}

impl Shown {
    /// Uploads a grey, and presents it.
    fn present(&mut self, grey: u8) -> Result<Receipt> {
        let mut frame = self.queue.begin_frame()?;
        frame.write_image(&self.picture, &[ImageWrite::new(Rect::new(0, 0, 4, 3), &[[grey, grey, grey, 255]; 12])])?;
        frame.present(&mut self.swapchain, &self.picture)
    }

    fn resize(&mut self, extent: Extent) {
        let _ = self.window.request_inner_size(PhysicalSize::new(extent.width, extent.height));
        wait_for("the new size", || (self.window.inner_size().width == extent.width).then_some(()));
        self.swapchain.resize(extent);
    }

    #[track_caller]
    fn expect(&mut self, grey: u8, extent: Extent) {
        let (display, id) = (std::env::var("DISPLAY").unwrap(), u64::from(self.window.id()).to_string());
        wait_for(&format!("grey {grey} at {extent}"), || {
            self.present(grey).unwrap();
            let shot = screenshot(&display, &id).filter(|shot| shot.extent() == extent)?;
            shot.pixels().iter().all(|&pixel| pixel == [grey, grey, grey, 255]).then_some(())
        });
    }
}

fn exercise(device: Device, window: Arc<Window>, srgb: bool) -> Result<()> {
    let (small, large) = (Extent::new(640, 480), Extent::new(800, 600));
    let mut shown = Shown {
        queue: Queue::new(&device, &QueueDesc { frames_in_flight: 2, timing: true })?,
        swapchain: Swapchain::new(&device, window.clone(), small)?,
        picture: Image::new(&device, &ImageDesc::new("picture", Extent::new(4, 3), Format::Rgba8))?,
        window,
    };
    shown.resize(small);
    shown.expect(128, small);
    assert_eq!(shown.swapchain.format().unwrap().is_srgb(), srgb);

    // More frames than images, so that every semaphore is used again.
    (0..12).try_for_each(|grey| shown.present(grey).map(drop))?;
    shown.queue.wait_idle()?;
    assert!(shown.queue.drain_timings()?.last().unwrap().present_ms.is_some());

    shown.swapchain.resize(Extent::new(0, 0));
    (0..5).try_for_each(|grey| shown.present(grey)?.wait())?;
    assert!(shown.queue.drain_timings()?.all(|timing| timing.present_ms.is_none()));
    shown.resize(large);
    shown.expect(7, large);
    if srgb {
        return Ok(());
    }

    let (out_of_date, lost) = (vk::Result::ERROR_OUT_OF_DATE_KHR, vk::Result::ERROR_SURFACE_LOST_KHR);
    for (grey, (call, result)) in (20..).zip(
        ["vkAcquireNextImageKHR", "vkQueuePresentKHR"].into_iter().flat_map(|call| [(call, out_of_date), (call, lost)]),
    ) {
        device.inject_fault(Some(call), 0, result);
        shown.present(0)?;
        assert!(!device.withdraw_fault());
        shown.expect(grey, large);
    }

    // Every call that a rebuild and a present make runs out of memory in turn.
    for skip in 0.. {
        shown.swapchain.set_present_mode([PresentMode::Immediate, PresentMode::Fifo][skip as usize % 2]);
        shown.queue.wait_idle()?;
        device.inject_fault(None, skip, vk::Result::ERROR_OUT_OF_HOST_MEMORY);
        let result = shown.present(0);
        if device.withdraw_fault() {
            assert!(skip > 15 && result.is_ok());
            break;
        }
        assert!(matches!(result, Err(Error::OutOfMemory(_))), "call {skip}: {result:?}");
        shown.present(0)?;
    }
    shown.expect(200, large);
    Ok(())
}
