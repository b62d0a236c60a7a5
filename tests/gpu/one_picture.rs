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
        for (art, filter) in arts.into_iter().zip([Filter::Linear, Filter::Linear, Filter::Nearest]) {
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
            for (side, [x, y]) in [16.0, 8.0, 4.0].into_iter().flat_map(|side| places.map(|place| (side, place))) {
                let mut scene = Scene::new(Color::BLACK);
                scene.sprite(
                    Sprite::new(&sheet).source(Rect::new(x as i32, y as i32, 32, 32)).size([side; 2]).at([3.0; 2]),
                );
                gpu.on_each_path(|gpu| {
                    let colors = gpu.draw(&canvas, &scene)?.colors;
                    let ink = colors.iter().map(|color| f32::from(color[1])).sum::<f32>() / 255.0 / (side * side);
                    assert!((ink / share - 1.0).abs() < 0.04, "{ink} for {share}, from ({x}, {y}) at {side}");
                    assert!(colors.iter().all(|color| color[0] == 0), "a neighbour shows from ({x}, {y}) at {side}");
                    Ok(())
                })?;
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
