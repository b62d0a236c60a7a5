//! Whole applications, failed at every Vulkan call in turn and dropped at every step in turn.
//!
//! The one here is small enough to start from nothing for each fault. The one in [`game`] has all that keeps state.

mod game;

use ashglow::draw::*;
use ashglow::gpu::ash::vk;
use ashglow::gpu::*;
use ashglow::{Bitmap, Color, Error, Extent, Rect, Result};

use crate::support::*;

const EXTENT: Extent = Extent::new(12, 8);
const STEPS: usize = 6;

struct App {
    queue: Queue,
    painter: Painter,
    canvas: Canvas,
    scene: Scene,
    trail: PingPong,
    fade: GraphicsPipeline,
    weights: Buffer,
}

type Results = (Vec<Readback>, Pick);

fn fade_shader() -> Shader {
    glsl(
        Stage::Fragment,
        "layout(binding = 0) uniform sampler2D now; layout(binding = 1) uniform sampler2D before;
         layout(binding = 2) uniform Weights { vec2 weights; }; layout(location = 0) in vec2 uv; layout(location = 0) out vec4 c;
         void main() { c = texture(now, uv) * weights.x + texture(before, uv) * weights.y; }",
    )
}

impl App {
    fn new(device: &Device, fade: &Shader) -> Result<Self> {
        let (mut painter, mut scene) = (Painter::new(device)?, Scene::new(Color::BLACK));
        let art = Bitmap::from_fn(Extent::new(6, 6), |x, y| [x as u8 * 50, y as u8 * 50, 99, 255]);
        let packed = painter.add_texture_with(&art, &TextureDesc::NEAREST)?;
        let repeating = painter.add_texture_with(&art, &TextureDesc { wrap: Wrap::Repeat, ..TextureDesc::NEAREST })?;
        scene.sprite(Sprite::new(&packed).id(1));
        scene.sprite(Sprite::new(&repeating).source(Rect::new(0, 0, 9, 3)).at([3.0, 4.0]).id(2).depth(0.5));
        Ok(Self {
            queue: Queue::new(device, &QueueDesc { timing: true, ..Default::default() })?,
            canvas: Canvas::new(device, &CanvasDesc { ids: true, depth_stencil: true, ..CanvasDesc::new(EXTENT) })?,
            trail: PingPong::new(device, "trail", EXTENT, Format::Rgba8, 3)?,
            fade: GraphicsPipeline::fullscreen(device, "fade", fade)?,
            weights: Buffer::with_data(device, "weights", &[0.5_f32, 0.25, 0.0, 0.0])?,
            painter,
            scene,
        })
    }

    /// Records the first so many steps of a frame, and submits it only if that is all of them.
    fn frame(&mut self, steps: usize) -> Result<Option<Results>> {
        let (mut frame, mut readbacks, mut pick) = (self.queue.begin_frame()?, Vec::new(), None);
        for step in 0..steps {
            match step {
                0 => self.painter.draw(&mut frame, &self.canvas, &self.scene)?,
                1 | 3 => {
                    let step = self.trail.advance(&frame);
                    let (now, before) = (self.canvas.color(), step.previous());
                    let uses = &[Use::sampled(now), Use::sampled(before), Use::uniform(&self.weights)];
                    let draw = Draw {
                        bindings: &[now.nearest(), before.nearest(), (&self.weights).into()],
                        ..Draw::vertices(3)
                    };
                    frame.pass(&PassDesc { uses, ..PassDesc::new("fade", step.target()) }, |pass| {
                        pass.draw(&self.fade, &draw)
                    })?;
                }
                2 => frame.write_buffer(&self.weights, 4, &[0.5_f32])?,
                4 => pick = Some(Pick::near(&mut frame, &self.canvas, [11.0, 1.0], 4.0)?),
                _ => {
                    let trail = self.trail.latest();
                    let images = self.canvas.framebuffer().images().iter().chain([trail.target()]);
                    readbacks = images.map(|image| frame.read_image(image)).collect::<Result<_>>()?;
                }
            }
        }
        if steps < STEPS {
            return Ok(None);
        }
        frame.submit()?;
        Ok(pick.map(|pick| (readbacks, pick)))
    }

    fn collect(&mut self, results: &Option<Results>) -> Result<Vec<u8>> {
        let (readbacks, pick) = results.as_ref().unwrap();
        assert_eq!(pick.wait()?.map(|hit| hit.id), Some(2));
        self.queue.wait_idle()?;
        Ok(readbacks.iter().map(Readback::values::<u8>).collect::<Result<Vec<_>>>()?.concat())
    }
}

/// Runs the application for one frame. `on_error` sees each failure, and may have that stage tried again.
fn run(device: &Device, fade: &Shader, mut on_error: impl FnMut(Error) -> Result<()>) -> Result<Vec<u8>> {
    let mut app = App::new(device, fade).or_else(|error| on_error(error).and_then(|()| App::new(device, fade)))?;
    let results = app.frame(STEPS).or_else(|error| on_error(error).and_then(|()| app.frame(STEPS)))?;
    app.collect(&results).or_else(|error| on_error(error).and_then(|()| app.collect(&results)))
}

#[test]
fn after_any_call_fails_the_next_try_is_right() {
    with_device(restrictions(), |device| {
        let fade = fade_shader();
        let control = run(device, &fade, Err)?;
        for skip in 0.. {
            let mut errors = Vec::new();
            device.inject_fault(None, skip, vk::Result::ERROR_OUT_OF_DEVICE_MEMORY);
            let picture = run(device, &fade, |error| {
                errors.push(error);
                Ok(())
            })?;
            assert_eq!((picture, device.memory_in_use()), (control.clone(), 0), "call {skip}");
            if device.withdraw_fault() {
                assert!(skip > 80, "only {skip} calls could fail");
                return Ok(());
            }
            assert!(matches!(errors[..], [Error::OutOfMemory(_)]), "call {skip}: {errors:?}");
        }
        unreachable!()
    });
}

#[test]
fn a_lost_device_says_so_drops_cleanly_and_can_be_replaced() {
    let (fade, mut pictures) = (fade_shader(), Vec::new());
    for call in ["vkCreateImage", "vkCreateGraphicsPipelines", "vkQueueSubmit2", "vkWaitSemaphores"] {
        with_device(restrictions(), |device| {
            pictures.push(run(device, &fade, Err)?);
            device.inject_fault(Some(call), 0, vk::Result::ERROR_DEVICE_LOST);
            let result =
                run(device, &fade, |error| if matches!(error, Error::DeviceLost) { Ok(()) } else { Err(error) });
            assert!(matches!(result, Err(Error::DeviceLost)), "{call}: {result:?}");
            Ok(())
        });
    }
    assert!(pictures.iter().all(|picture| *picture == pictures[0]));
}

#[test]
fn a_frame_dropped_after_any_step_leaves_no_trace() {
    with_device(restrictions(), |device| {
        let fade = fade_shader();
        let two_frames = |dropped_after: Option<usize>| {
            let mut app = App::new(device, &fade)?;
            let mut frame = || {
                dropped_after.map(|steps| app.frame(steps)).transpose()?;
                let results = app.frame(STEPS)?;
                app.collect(&results)
            };
            Ok([frame()?, frame()?])
        };
        let control: [Vec<u8>; 2] = two_frames(None)?;
        assert_ne!(control[0], control[1]);
        for steps in 0..STEPS {
            assert_eq!(two_frames(Some(steps))?, control, "dropped after {steps} steps");
        }
        Ok(())
    });
}
