//! A scene has one picture, whichever path draws it and whatever else it holds.

use std::f32::consts::FRAC_PI_4;

use ashglow::draw::*;
use ashglow::glam::{Vec2, vec2};
use ashglow::gpu::*;
use ashglow::{Bitmap, Color, Extent, Rect};
use half::f16;

use crate::compositor::with_each_binner;
use crate::support::*;

#[test]
fn a_clip_off_the_target_shows_nothing_however_far_off() {
    with_each_binner(|gpu| {
        let (red, canvas) = (gpu.solid(40, 32, RED)?, gpu.canvas(40, 70)?);
        let mut scene = Scene::new(Color::BLACK);
        let rows = (-600..2200).map(|row| Rect::new(0, row * 32, 40, 32));
        let far = [i32::MIN, -70_000, 40, 16_384, 70_000, i32::MAX].map(|x| Rect::new(x, 0, 40, 32));
        for (id, clip) in (-600..).zip(rows.chain(far)) {
            scene.with_scissor(clip, |scene| scene.sprite(Sprite::new(&red).at(clip.origin()).id(id)));
        }
        for clip in far {
            scene.with_viewport(clip, |scene| scene.sprite(Sprite::new(&red).id(9)));
        }
        for path in [DrawPath::Auto, DrawPath::Raster, DrawPath::Compute] {
            gpu.painter.set_path(path);
            let picture = gpu.draw(&canvas, &scene)?;
            assert!(picture.colors == [RED; 2800] && picture.ids.into_iter().eq((0..2800).map(|at| at / 40 / 32)));
        }
        Ok(())
    });
}

#[test]
fn a_stack_of_faint_sprites_keeps_its_colour_whatever_else_is_added() {
    with_each_binner(|gpu| {
        gpu.painter.set_path(DrawPath::Auto);
        let (grey, wide) = (gpu.solid(16, 16, [64, 64, 64, 255])?, gpu.solid(2100, 1, BLUE)?);
        let veil = Sprite::new(&grey).tint([255, 255, 255, 2]);
        let aside = Sprite::new(&grey).at([40.0, 0.0]);
        let triangle = Sprite::triangle([vec2(40.0, 0.0), vec2(50.0, 0.0), vec2(40.0, 9.0)], [Color::WHITE; 3]);
        // This one forgets its depth after each pass.
        let depth = Attachment { store: Store::Discard, ..Format::DepthStencil.into() };
        let desc = FramebufferDesc {
            attachments: &[Format::Rgba8.into(), depth],
            ..FramebufferDesc::new("target", Extent::new(64, 16))
        };
        let target = Framebuffer::new(&gpu.device, &desc)?;
        for count in [1, 2, 3, 4, 20, 73, 74, 300] {
            let stack = || std::iter::repeat_n(veil, count);
            let mut retained = Retained::new();
            stack().chain([triangle]).try_for_each(|sprite| retained.insert(sprite).map(drop))?;
            let buffer = SpriteBuffer::new(&gpu.device, stack().map(|sprite| sprite.scale(2.0)))?;
            let scenes: [&dyn Fn(&mut Scene); 8] = [
                &|scene| scene.extend(stack()),
                &|scene| scene.extend(stack().chain([aside.size([900.0; 2])])),
                &|scene| scene.extend([triangle].into_iter().chain(stack()).chain([triangle])),
                &|scene| {
                    scene.extend(
                        stack()
                            .take(count / 2)
                            .chain([Sprite::new(&wide).at([40.0, 0.0])])
                            .chain(stack().skip(count / 2)),
                    )
                },
                &|scene| {
                    scene.extend([aside.depth(0.2)].into_iter().chain(stack()).chain([aside.tint(RED).depth(0.7)]))
                },
                &|scene| scene.extend(stack().map(|_| Sprite::circle(9.0).tint([64, 64, 64, 2]))),
                &|scene| scene.retained(&retained, 0),
                &|scene| scene.sprite_buffer(&buffer, 0),
            ];
            let exact = 64.0 * (1.0 - (1.0 - 2.0 / 255.0_f32).powi(count as i32));
            for (index, add) in scenes.into_iter().enumerate() {
                let mut scene = Scene::new(Color::BLACK);
                add(&mut scene);
                let mut frame = gpu.queue.begin_frame()?;
                gpu.painter.draw(&mut frame, &target, &scene)?;
                frame.submit()?;
                let colors = gpu.read::<[u8; 4]>(&target.colors()[0])?;
                assert!(
                    (f32::from(colors[0][0]) - exact).abs() <= 3.0,
                    "{count} in scene {index}: {:?}, not {exact}",
                    colors[0]
                );
                assert!(index != 4 || colors[45] == [64, 64, 64, 255], "the depth was lost between passes");
            }
        }
        Ok(())
    });
}

#[test]
fn whichever_path_is_chosen_is_within_three_levels_of_the_compositor() {
    with_gpu(|gpu| {
        let mut rng = fastrand::Rng::with_seed(1);
        let noise =
            Bitmap::from_fn(Extent::new(256, 256), |_, y| [rng.u8(..), rng.u8(..), rng.u8(..), rng.u8(..=y as u8)]);
        let under = Bitmap::from_fn(noise.extent(), |_, _| [rng.u8(..), rng.u8(..), rng.u8(..), 255]);
        let [noise, under] = [noise, under].map(|bitmap| gpu.painter.add_texture_with(&bitmap, &TextureDesc::NEAREST));
        let (noise, under, canvas) = (Sprite::new(&noise?), Sprite::new(&under?), gpu.canvas(60, 60)?);
        let mut rasterised = 0;
        for round in 0..36 {
            let blend = [BlendMode::Normal, BlendMode::Add, BlendMode::Multiply, BlendMode::Screen][round % 4];
            let tint = [rng.u8(128..), rng.u8(..), 255, [255, 3, rng.u8(..)][round % 3]];
            let mut scene = Scene::new(Color::BLACK);
            // Equal layers round the same way each time, which is the worst. Small pieces are not worth compositing.
            let depth = 2 + round / 12;
            let piece = Rect::new(rng.i32(0..190), rng.i32(0..190), 60, 60);
            scene.sprite(under.source(piece));
            scene.extend(std::iter::repeat_n(noise.source(piece).tint(tint).blend(blend), depth));
            gpu.painter.set_path(DrawPath::Auto);
            let chosen = gpu.draw(&canvas, &scene)?;
            rasterised += u32::from(gpu.queue.last_frame().counters().draws > 0);
            gpu.painter.set_path(DrawPath::Compute);
            let composited = gpu.draw(&canvas, &scene)?;
            chosen.colors.into_iter().zip(composited.colors).for_each(|(got, wanted)| assert_near(got, wanted, 3));
        }
        assert!(rasterised >= 12, "only {rasterised} were rasterised");
        Ok(())
    });
}

#[test]
fn sprites_out_of_view_or_of_another_size_do_not_change_a_resident_stack() {
    with_each_binner(|gpu| {
        gpu.painter.set_path(DrawPath::Auto);
        let bitmap = Bitmap::from_fn(Extent::new(16, 16), |_, _| [64, 64, 64, 255]);
        let grey = gpu.painter.add_texture_with(&bitmap, &TextureDesc::NEAREST)?;
        let other = gpu.painter.add_texture_with(&bitmap, &TextureDesc { mipmaps: true, ..TextureDesc::NEAREST })?;
        let (veil, far) = (Sprite::new(&grey).tint([255, 255, 255, 2]), Sprite::new(&other).at([9000.0, 0.0]));
        let canvas = gpu.canvas(16, 16)?;
        let mut red_of = |add: &dyn Fn(&mut Scene)| {
            let mut scene = Scene::new(Color::BLACK);
            add(&mut scene);
            gpu.draw(&canvas, &scene).map(|picture| picture.color(0, 0)[0])
        };
        // A layer is culled from 1,025 sprites on.
        for count in [1024, 1025] {
            let mut layer = Retained::new();
            let sprites = [[veil, far]; 50].concat().into_iter().chain(std::iter::repeat(far));
            sprites.take(count).try_for_each(|sprite| layer.insert(sprite).map(drop))?;
            assert_eq!(red_of(&|scene| scene.retained(&layer, 0))?, 21, "of {count}");
        }
        let device = canvas.color().device();
        let alone = SpriteBuffer::new(device, [veil; 73])?;
        let with_giant = SpriteBuffer::new(device, [veil; 73].into_iter().chain([veil.scale(50.0).at([99.0; 2])]))?;
        assert_eq!(
            red_of(&|scene| scene.sprite_buffer(&alone, 0))?,
            red_of(&|scene| scene.sprite_buffer(&with_giant, 0))?
        );
        Ok(())
    });
}

#[test]
fn a_gui_of_boxes_icons_and_arrows_takes_one_pass() {
    with_each_binner(|gpu| {
        gpu.painter.set_path(DrawPath::Auto);
        let icon = Sprite::new(&gpu.painter.add_texture(&Bitmap::from_fn(Extent::new(16, 16), |_, _| RED))?);
        let panel = Sprite::rounded_box([70.0, 40.0], 6.0, 0.0);
        let arrow = Sprite::triangle([vec2(50.0, 10.0), vec2(60.0, 10.0), vec2(55.0, 20.0)], [Color::WHITE; 3]);
        let mut scene = Scene::new(Color::BLACK);
        for at in (0..20).map(|index| vec2((index % 4 * 80) as f32, (index / 4 * 50) as f32)) {
            scene.extend([panel.at(at + 2.0).tint([0, 0, 0, 90]), panel.at(at).tint([40, 40, 90, 230])]);
            scene.extend([icon.at(at + 8.0), arrow.at(at)]);
        }
        gpu.draw(&gpu.canvas(320, 250)?, &scene)?;
        let counters = gpu.queue.last_frame().counters();
        assert_eq!((counters.draws, counters.dispatches), (2, 0));
        Ok(())
    });
}

#[test]
fn colours_outside_zero_to_one_blend_alike_on_both_paths() {
    with_each_binner(|gpu| {
        let texels = [[2.0, 2.0, 2.0, 1.0], [0.9, 3.0, -1.0, 0.5], [0.8, 0.1, 0.4, 0.0], [0.5, 0.5, 0.5, 2.0]];
        let desc = ImageDesc::new("bright", Extent::new(4, 1), Format::Rgba16Float);
        let image = Image::with_data(&gpu.device, &desc, &texels.map(|texel| texel.map(f16::from_f32)))?;
        let bright = Sprite::new(&gpu.painter.add_image(&image, Sampler::NEAREST)?);
        let modes = [BlendMode::Normal, BlendMode::Add, BlendMode::Multiply, BlendMode::Screen];
        // Each row has one pair of modes, and each column one pair of texels.
        let mut scene = Scene::new(Color::hex(0x406080));
        for (row, column) in (0..16).flat_map(|row| (0..16).map(move |column| (row, column))) {
            for (mode, texel) in [(row / 4, column / 4), (row % 4, column % 4)] {
                scene.sprite(
                    bright.source(Rect::new(texel, 0, 1, 1)).at([column as f32, row as f32]).blend(modes[mode]),
                );
            }
        }
        for format in [Format::Rgba8, Format::Rgba16Float] {
            let canvas = Canvas::new(&gpu.device, &CanvasDesc { format, ..CanvasDesc::new(Extent::new(16, 16)) })?;
            let mut pictures = Vec::new();
            gpu.on_each_path(|gpu| {
                let mut frame = gpu.queue.begin_frame()?;
                gpu.painter.draw(&mut frame, &canvas, &scene)?;
                let pixels = frame.read_image(canvas.color())?;
                frame.submit()?;
                pixels.floats().map(|floats| pictures.push(floats))
            })?;
            for (at, (raster, compute)) in pictures[0].iter().zip(&pictures[1]).enumerate() {
                let near = raster.iter().zip(compute).all(|(a, b)| (a - b).abs() <= 3.0 / 255.0);
                assert!(near, "{format:?} at {at}: {raster:?} and {compute:?}");
            }
        }
        Ok(())
    });
}

#[test]
fn at_a_threshold_of_zero_a_shape_has_the_ids_of_its_own_pixels_and_an_empty_one_none() {
    with_each_binner(|gpu| {
        let (red, canvas, mut picker) = (gpu.solid(4, 4, RED)?, gpu.canvas(8, 8)?, Picker::new(&gpu.device)?);
        let empty = [
            Sprite::rectangle(Vec2::ZERO),
            Sprite::rectangle([0.0, 3.0]).rotation(0.4),
            Sprite::circle(0.0),
            Sprite::line([1.0; 2], [1.0; 2], 2.0),
            Sprite::line([1.0; 2], [5.0; 2], 0.0),
            Sprite::new(&red).scale(0.0),
            Sprite::new(&red).size([3.0, 0.0]).rotation(FRAC_PI_4),
            Sprite::new(&red).source(Rect::new(0, 0, 0, 2)),
        ];
        let mut scene = Scene::new(Color::BLACK);
        scene.set_threshold(0.0);
        scene.extend(empty.into_iter().flat_map(|sprite| [4.0, 4.5].map(|at| sprite.at([at; 2]).id(1))));
        scene.sprite(Sprite::rectangle([2.0, 1.0]).at([1.0, 0.0]).id(2));
        gpu.on_each_path(|gpu| {
            let ids = gpu.draw(&canvas, &scene)?.ids;
            assert!(ids.into_iter().eq((0..64).map(|at| if at == 1 || at == 2 { 2 } else { -1 })));
            let mut frame = gpu.queue.begin_frame()?;
            let pick = picker.all(&mut frame, &mut gpu.painter, &canvas, &scene, Rect::new(0, 0, 8, 8))?;
            frame.submit()?;
            assert_eq!(pick.wait()?, [2]);
            Ok(())
        })
    });
}

#[test]
fn a_stroke_as_wide_as_its_box_leaves_no_hole() {
    with_gpu(|gpu| {
        let mut scene = Scene::new(Color::BLACK);
        scene.sprite(Sprite::rounded_box([5.0; 2], 0.0, 2.5));
        gpu.on_each_path(|gpu| {
            gpu.draw(&gpu.canvas(5, 5)?, &scene).map(|picture| assert_eq!(picture.colors, [WHITE; 25]))
        })
    });
}

#[test]
fn a_mipmapped_frame_has_the_same_ink_wherever_it_is_in_its_sheet() {
    with_each_binner(|gpu| {
        let arts: [fn(u32, u32) -> bool; 3] = [
            |x, y| (vec2(x as f32, y as f32) - 15.5).length() < 11.0,
            |x, y| x.min(y) == 0 || x.max(y) == 31,
            |x, y| x < 3 || y == 20,
        ];
        let places = [[0, 0], [35, 3], [70, 44], [9, 63], [101, 95]];
        let canvas = gpu.canvas(24, 24)?;
        for (art, filter) in arts.into_iter().flat_map(|art| [(art, Filter::Linear), (art, Filter::Nearest)]) {
            let paint = |x: u32, y: u32| {
                let within = places
                    .iter()
                    .map(|[left, top]| [x.wrapping_sub(*left), y.wrapping_sub(*top)])
                    .find(|at| at[0] < 32 && at[1] < 32);
                within.map_or(RED, |[x, y]| if art(x, y) { GREEN } else { BLACK })
            };
            let desc = TextureDesc { mipmaps: true, filter, ..TextureDesc::default() };
            let sheet = gpu.painter.add_texture_with(&Bitmap::from_fn(Extent::new(133, 127), paint), &desc)?;
            let share = (0..1024).filter(|at| art(at % 32, at / 32)).count() as f32 / 1024.0;
            for side in [21.0, 16.0, 12.0, 8.0, 6.0, 4.0, 3.0, 2.0] {
                let mut inks = Vec::new();
                for [x, y] in places {
                    let mut scene = Scene::new(Color::BLACK);
                    let frame = Sprite::new(&sheet).source(Rect::new(x as i32, y as i32, 32, 32));
                    scene.sprite(frame.size([side; 2]).at([3.0; 2]));
                    gpu.on_each_path(|gpu| {
                        let colors = gpu.draw(&canvas, &scene)?.colors;
                        assert!(
                            colors.iter().all(|color| color[0] == 0),
                            "a neighbour shows from ({x}, {y}) at {side}"
                        );
                        inks.push(colors.iter().map(|color| f32::from(color[1])).sum::<f32>() / 255.0 / (side * side));
                        Ok(())
                    })?;
                }
                assert!(inks.iter().all(|ink| (ink / inks[0] - 1.0).abs() < 0.15), "{filter:?} at {side}: {inks:?}");
                let is_exact = (side as u32).is_power_of_two() && side >= 4.0;
                assert!(!is_exact || inks.iter().all(|ink| (ink / share - 1.0).abs() < 0.04), "{inks:?} at {side}");
            }
        }
        Ok(())
    });
}

#[test]
fn every_one_of_a_deep_stack_of_mipmapped_frames_counts() {
    with_each_binner(|gpu| {
        let desc = TextureDesc { mipmaps: true, ..TextureDesc::default() };
        let sheet = gpu.painter.add_texture_with(&Bitmap::from_fn(Extent::new(70, 70), |_, _| WHITE), &desc)?;
        let frame = Sprite::new(&sheet).source(Rect::new(3, 5, 62, 62)).size([8.0; 2]);
        let mut scene = Scene::new(Color::BLACK);
        scene.sprite(frame.tint(BLUE).id(7));
        scene.extend((0..2000).map(|i| frame.tint([if i % 10 == 0 { 255 } else { 0 }, 0, 0, 1]).blend(BlendMode::Add)));
        let picture = gpu.draw(&gpu.canvas(8, 8)?, &scene)?;
        assert_eq!((picture.colors, picture.ids), (vec![[200, 0, 255, 255]; 64], vec![7; 64]));
        Ok(())
    });
}
