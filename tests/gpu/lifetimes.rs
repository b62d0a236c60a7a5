//! Resources over time: random sequences against a model, a soak, threads, frames that allocate nothing, and
//! memory that goes back after a burst.

use std::time::{Duration, Instant};

use ashglow::draw::*;
use ashglow::gpu::ash::vk;
use ashglow::gpu::*;
use ashglow::{Bitmap, Color, Error, Extent, Result};
use fastrand::Rng;

use crate::support::*;

fn plain(width: u32, height: u32, color: [u8; 4]) -> Bitmap {
    Bitmap::from_fn(Extent::new(width, height), |_, _| color)
}

/// Each live texture is drawn as one pixel of the top row, so the model of the picture is a list of colours.
fn random_sequence(gpu: &mut Gpu, seed: u64, add: &GraphicsPipeline) -> Result<()> {
    let (mut rng, mut canvas) = (Rng::with_seed(seed), gpu.canvas(16, 1)?);
    let ring = PingPong::new(&gpu.device, "ring", Extent::new(1, 1), Format::R32Sint, rng.u32(2..5))?;
    let (mut textures, mut counted, mut promises) = (Vec::<(Texture, [u8; 4])>::new(), -1, Vec::new());
    for _ in 0..120 {
        let (color, index) = ([rng.u8(..), rng.u8(..), rng.u8(..), 255], rng.usize(..textures.len().max(1)));
        match rng.u8(..8) {
            0 | 1 if textures.len() < 16 => {
                let wrap = if rng.u8(..6) == 0 { Wrap::Repeat } else { Wrap::Clamp };
                let bitmap = plain(rng.u32(1..200), rng.u32(1..200), color);
                textures.push((
                    gpu.painter.add_texture_with(&bitmap, &TextureDesc { wrap, ..TextureDesc::NEAREST })?,
                    color,
                ));
            }
            2 if !textures.is_empty() => gpu.painter.remove_texture(&textures.remove(index).0)?,
            3 if !textures.is_empty() => {
                let Extent { width, height } = textures[index].0.extent();
                let bitmap = plain(rng.u32(1..=width), rng.u32(1..=height), color);
                gpu.painter.update_texture(&textures[index].0, [0, 0], &bitmap)?;
                textures[index].1 = color;
            }
            4 => canvas.resize(Extent::new(16, rng.u32(1..9)))?,
            _ => {
                let (mut scene, steps) = (Scene::new(Color::BLACK), rng.i32(0..4));
                let corner = |texture: &Texture| Sprite::new(texture).source(Extent::new(1, 1).rect());
                scene.extend((0..).zip(&textures).map(|(x, (texture, _))| corner(texture).at([x as f32, 0.0]).id(x)));
                let mut frame = gpu.queue.begin_frame()?;
                gpu.painter.draw(&mut frame, &canvas, &scene)?;
                (0..steps).try_for_each(|_| count_up(&mut frame, &ring, add))?;
                let pick = Pick::at(&mut frame, &canvas, [index as f32 + 0.5, 0.5])?;
                let (row, count) = (frame.read_image(canvas.color())?, frame.read_image(ring.latest().target())?);
                if rng.u8(..3) > 0 {
                    frame.submit()?;
                    counted += steps;
                    let colors: Vec<_> = textures.iter().map(|&(_, color)| color).collect();
                    promises.push((row, colors, count, counted, pick, index as i32));
                }
            }
        }
    }
    for (row, colors, count, counted, pick, id) in promises {
        assert_eq!(row.values::<[u8; 4]>()?[..colors.len()], colors, "seed {seed}, frame {}", row.frame());
        assert_eq!(count.values::<i32>()?, [counted], "seed {seed}, frame {}", row.frame());
        assert_eq!(pick.wait()?.map(|hit| hit.id), (!colors.is_empty()).then_some(id), "seed {seed}");
    }
    textures.iter().try_for_each(|(texture, _)| gpu.painter.remove_texture(texture))
}

#[test]
fn random_sequences_match_a_model() {
    with_gpu(|gpu| {
        let add = gpu.fullscreen(ADD_ONE)?;
        gpu.on_each_path(|gpu| (0..4).try_for_each(|seed| random_sequence(gpu, seed, &add)))
    });
}

fn resident_kib() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    status
        .lines()
        .find_map(|line| line.strip_prefix("VmRSS:")?.trim().trim_end_matches(" kB").parse().ok())
        .unwrap_or(0)
}

/// `ASHGLOW_SOAK_FRAMES=100000 cargo test --test gpu soak -- --nocapture` is the long form, which prints its figures.
#[test]
fn a_soak_holds_memory_flat() {
    let frames: u32 = std::env::var("ASHGLOW_SOAK_FRAMES").map_or(1000, |frames| frames.parse().unwrap());
    with_gpu(|gpu| {
        let (mut rng, mut canvas, mut scene) = (Rng::with_seed(1), gpu.canvas(32, 32)?, Scene::new(None));
        let (mut textures, mut marks) = (std::collections::VecDeque::new(), Vec::new());
        gpu.queue.set_timing(true);
        for number in 1..=frames {
            textures.push_back(gpu.solid(rng.u32(1..48), rng.u32(1..48), RED)?);
            if textures.len() > 50 {
                gpu.painter.remove_texture(&textures.pop_front().unwrap())?;
            }
            if number % 100 == 0 {
                canvas.resize(if number % 200 == 0 {
                    Extent::new(32, 32)
                } else {
                    Extent::new(rng.u32(1..99), rng.u32(1..99))
                })?;
            }
            scene.reset(Color::BLACK);
            scene.extend(textures.iter().take(4).map(Sprite::new));
            let mut frame = gpu.queue.begin_frame()?;
            gpu.painter.draw(&mut frame, &canvas, &scene)?;
            let _unread = Pick::at(&mut frame, &canvas, [0.0, 0.0])?;
            frame.submit()?;
            if number % (frames / 5) == 0 {
                gpu.queue.wait_idle()?;
                println!(
                    "frame {number}: {} bytes on the device, {} KiB resident",
                    gpu.device.memory_in_use(),
                    resident_kib()
                );
                marks.push(gpu.device.memory_in_use());
            }
        }
        assert!(marks[1..].iter().all(|&bytes| bytes == marks[1]), "{marks:?}");
        Ok(())
    });
}

#[test]
fn a_steady_frame_allocates_nothing() {
    with_gpu(|gpu| {
        let (texture, canvas, add) = (gpu.solid(4, 4, RED)?, gpu.canvas(32, 32)?, gpu.fullscreen(ADD_ONE)?);
        let (ring, mut scene) =
            (PingPong::new(&gpu.device, "ring", Extent::new(1, 1), Format::R32Sint, 2)?, Scene::new(None));
        gpu.on_each_path(|gpu| {
            let mut frames = |count: u32| {
                for _ in 0..count {
                    scene.reset(Color::BLACK);
                    scene.extend((0..300).map(|i| Sprite::new(&texture).at([i as f32 * 0.2; 2]).layer(i % 3).id(i)));
                    scene.sprite(Sprite::new(&texture).depth(0.5).layer(9));
                    let mut frame = gpu.queue.begin_frame().unwrap();
                    gpu.painter.draw(&mut frame, &canvas, &scene).unwrap();
                    count_up(&mut frame, &ring, &add).unwrap();
                    frame.submit().unwrap();
                }
            };
            frames(8);
            assert_eq!(allocation_counter::measure(|| frames(8)).count_total, 0);
            Ok(())
        })
    });
}

#[test]
fn a_steady_frame_of_tiles_and_groups_allocates_nothing() {
    with_gpu(|gpu| {
        let (map, canvas) = (crate::y_sort::forest(gpu, |_| {})?, gpu.canvas(32, 32)?);
        let mut scene = Scene::new(Color::BLACK);
        scene.map_layer(&map, "ground", canvas.extent());
        scene.with_group(Group::new().opacity(0.5), |scene| {
            scene.y_sorted(|scene| scene.map_layer(&map, "trees", canvas.extent()));
        });
        gpu.on_each_path(|gpu| {
            let mut frames = |count: u32| {
                for _ in 0..count {
                    let mut frame = gpu.queue.begin_frame().unwrap();
                    gpu.painter.draw(&mut frame, &canvas, &scene).unwrap();
                    frame.submit().unwrap();
                }
            };
            frames(16);
            assert_eq!(allocation_counter::measure(|| frames(8)).count_total, 0);
            Ok(())
        })
    });
}

#[test]
fn steady_groups_sorting_and_fading_text_allocate_nothing_in_a_scene() {
    let words = "L".repeat(40);
    // Other tests share the built-in font's caches.
    let font = crate::fonts::bitmap_font(false);
    let mut scene = Scene::new(None);
    let mut fill = || {
        scene.reset(Color::BLACK);
        scene.set_name("world");
        scene.y_sorted(|scene| {
            scene.with_group(Group::new().opacity(0.5), |scene| scene.sprite(Sprite::circle(4.0).flash(RED, 0.5)));
            scene.text(Text::new(&words).outline(1.0, RED).tint(Color::WHITE.with_alpha(0.5)).font(&font));
        });
    };
    fill();
    assert_eq!(allocation_counter::measure(fill).count_total, 0);
}

const MIB: u64 = 1 << 20;
/// Enough for what a burst took to go back: the 64 that are promised, once the frames in flight have come round.
const FRAMES_TO_RETURN: u32 = 64 + 8;

fn with_each_ring(mut test: impl FnMut(&Device, &mut Queue) -> Result<()>) {
    for frames_in_flight in 1..=3 {
        with_device(restrictions(), |device| {
            test(device, &mut Queue::new(device, &QueueDesc { frames_in_flight, timing: true })?)
        });
    }
}

/// Submits `count` frames, each of which uploads a little and then does what `record` does.
fn run_frames(queue: &mut Queue, count: u32, mut record: impl FnMut(&mut Frame, u32) -> Result<()>) -> Result<()> {
    for index in 0..count {
        let mut frame = queue.begin_frame()?;
        frame.upload(&[0_u8; 1000])?;
        record(&mut frame, index)?;
        frame.submit()?;
        queue.drain_timings()?.for_each(drop);
    }
    Ok(())
}

fn run_light_frames(queue: &mut Queue, count: u32) -> Result<()> {
    run_frames(queue, count, |_, _| Ok(()))
}

/// Takes so much room in the frame's arena, without the time that filling it would take.
fn upload(frame: &mut Frame, bytes: u64) -> Result<()> {
    frame.upload_with::<u8>(bytes as usize, |room| room.len()).map(drop)
}

/// Whether `run` would make the Vulkan call `name`.
fn makes_call(device: &Device, name: &'static str, run: impl FnOnce() -> Result<()>) -> bool {
    device.inject_fault(Some(name), 0, vk::Result::ERROR_OUT_OF_HOST_MEMORY);
    let result = run();
    let called = !device.withdraw_fault();
    assert!(if called { matches!(result, Err(Error::OutOfMemory(_))) } else { result.is_ok() }, "{result:?}");
    called
}

#[test]
fn device_memory_goes_back_after_a_burst() {
    with_each_ring(|device, queue| {
        run_light_frames(queue, 3)?;
        let in_use = device.memory_in_use();
        let reserved = device.memory_reserved();

        // Each of these is made in the thick of a burst, and must not keep the burst's blocks alive.
        let mut small = Vec::new();
        run_frames(queue, 3, |frame, _| {
            upload(frame, 100 * MIB)?;
            for _ in 0..3 {
                let image = Image::new(device, &ImageDesc::new("big", Extent::new(1100, 1100), Format::Rgba8))?;
                frame.read_image(&image)?;
                small.push(Buffer::new(device, "small", 256)?);
            }
            Ok(())
        })?;
        assert!(device.memory_reserved() > 100 * MIB);

        run_light_frames(queue, FRAMES_TO_RETURN)?;
        // The allocator keeps one empty block of each memory type: here, for images, uploads and readbacks.
        let kept = device.memory_reserved() - reserved;
        assert!(kept <= 3 * 16 * MIB, "{} MiB are still held", kept / MIB);
        drop(small);
        assert_eq!(device.memory_in_use(), in_use);
        Ok(())
    });
}

/// A pass for each of `buffers`, which takes a descriptor set, a barrier and a timestamp each.
fn fill_each(frame: &mut Frame, fill: &ComputePipeline, buffers: &[Buffer]) -> Result<()> {
    buffers.iter().try_for_each(|buffer| {
        let dispatch = Dispatch { bindings: &[buffer.into()], ..Dispatch::groups(1, 1, 1) };
        frame.compute(&ComputeDesc { name: "fill", uses: &[Use::overwrite(buffer)] }, |pass| {
            pass.dispatch(fill, &dispatch)
        })
    })
}

fn fill_pipeline_and_buffers(device: &Device, count: usize) -> Result<(ComputePipeline, Vec<Buffer>)> {
    let shader = glsl(Stage::Compute, "layout(binding = 0) writeonly buffer B { uint n; }; void main() { n = 1u; }");
    let buffers = (0..count).map(|_| Buffer::new(device, "filled", 4)).collect::<Result<_>>()?;
    Ok((ComputePipeline::new(device, &ComputePipelineDesc::new("fill", &shader))?, buffers))
}

#[test]
fn pools_and_tables_go_back_after_a_burst() {
    with_device(restrictions(), |device| {
        let queue = &mut Queue::new(device, &QueueDesc { timing: true, ..QueueDesc::default() })?;
        let (fill, buffers) = fill_pipeline_and_buffers(device, 1500)?;
        let burst = |queue: &mut Queue| run_frames(queue, 2, |frame, _| fill_each(frame, &fill, &buffers));
        run_light_frames(queue, 3)?;
        let in_use = device.memory_in_use();

        let host = allocation_counter::measure(|| {
            burst(queue).unwrap();
            run_light_frames(queue, FRAMES_TO_RETURN).unwrap();
        });
        assert!(host.bytes_max > MIB && host.bytes_current < 32 << 10, "{host:?}");
        assert_eq!(device.memory_in_use(), in_use, "the buffers of the query pools are gone");
        assert!(makes_call(device, "vkCreateDescriptorPool", || burst(queue)));
        Ok(())
    });
}

#[test]
fn what_every_few_frames_need_is_kept() {
    with_each_ring(|device, queue| {
        let bursts = |frame: &mut Frame, index: u32| {
            if index.is_multiple_of(5) {
                upload(frame, 20 * MIB)?;
            }
            Ok(())
        };
        run_frames(queue, 15, bursts)?;
        assert!(!makes_call(device, "vkAllocateMemory", || run_frames(queue, 150, bursts)));

        // A readback is a new buffer each time, but it finds the memory of the one before.
        let mut marks = Vec::new();
        run_frames(queue, 60, |frame, index| {
            bursts(frame, index)?;
            if index.is_multiple_of(5) {
                frame.read_output("output", 20 * MIB, |_, _| Ok(()))?;
            }
            marks.push((Instant::now(), device.memory_reserved()));
            Ok(())
        })?;
        for period in marks.windows(7) {
            let [(start, _), .., (_, before), (end, after)] = *period else { unreachable!() };
            // A machine that stalls for this long is idle as far as the heap can tell.
            let stalled = end - start >= Duration::from_millis(500);
            assert!(after >= before || stalled, "the memory fell from {before} to {after} between two bursts");
        }
        Ok(())
    });
}

#[test]
fn a_steady_frame_that_barely_needs_its_last_chunk_keeps_it() {
    // The arena starts at 256 KiB and grows by half of what it holds, so these end just inside a new chunk.
    for pieces in [256 + 1, 512 + 1, 1152 + 1] {
        with_device(restrictions(), |device| {
            let queue = &mut Queue::new(device, &QueueDesc::default())?;
            let steady = |frame: &mut Frame, _| (1..pieces).try_for_each(|_| upload(frame, 1024));
            run_frames(queue, 2, steady)?;
            assert!(!makes_call(device, "vkAllocateMemory", || run_frames(queue, 2 * FRAMES_TO_RETURN, steady)));
            Ok(())
        });
    }
}

#[test]
fn resources_made_on_other_threads_work_while_frames_run() {
    fn crosses_threads<T: Send + Sync>() {}
    crosses_threads::<(Device, Queue, Image, Buffer, Framebuffer, GraphicsPipeline, ComputePipeline, PingPong, Readback)>(
    );
    crosses_threads::<(Swapchain, Painter, Scene, Canvas, Material, Pick)>();
    with_gpu(|gpu| {
        let (device, shader) = (&gpu.device.clone(), &glsl(Stage::Fragment, ADD_ONE));
        let (sender, receiver) = std::sync::mpsc::channel();
        std::thread::scope(|threads| {
            for value in 0..6_i32 {
                let make = move || -> Result<_> {
                    let desc = ImageDesc::new("made elsewhere", Extent::new(1, 1), Format::R32Sint);
                    let (source, target) = (Image::with_data(device, &desc, &[value])?, Image::new(device, &desc)?);
                    let add = GraphicsPipeline::fullscreen(device, "add", shader)?;
                    add.prepare(&target)?;
                    Ok((value, source, target, add))
                };
                let sender = sender.clone();
                threads.spawn(move || sender.send(make()).unwrap());
            }
            receiver.iter().take(6).try_for_each(|made| {
                let (value, source, target, add) = made?;
                let desc = PassDesc { uses: &[Use::sampled(&source)], ..PassDesc::new("add", &target) };
                gpu.frame(|frame| {
                    frame.pass(&desc, |pass| {
                        pass.draw(&add, &Draw { bindings: &[source.sampled()], ..Draw::vertices(3) })
                    })
                })?;
                assert_eq!(gpu.read::<i32>(&target)?, [value + 1]);
                Ok(())
            })
        })
    });
}
