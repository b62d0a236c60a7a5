//! Resources over time: random sequences against a model, a soak, threads, and frames that allocate nothing.

use ashglow::draw::*;
use ashglow::gpu::*;
use ashglow::{Bitmap, Color, Extent, Result};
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
