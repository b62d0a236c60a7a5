//! Picks at a point, in a radius and in a rectangle, and the outline of what they select.

use std::collections::{BTreeSet, VecDeque};
use std::task::Poll;

use ashglow::draw::*;
use ashglow::glam::{IVec2, Vec2, ivec2, vec2};
use ashglow::gpu::*;
use ashglow::{Bitmap, Color, Error, Extent, Misuse, Rect, Result};

use crate::support::*;

impl Gpu {
    fn id_image(&self, width: u32, ids: &[i32]) -> Result<Image> {
        let desc = ImageDesc::new("ids", Extent::new(width, ids.len() as u32 / width), Format::R32Sint);
        Image::with_data(&self.device, &desc, ids)
    }

    fn id_at(&mut self, canvas: &Canvas, point: [f32; 2]) -> Result<Option<i32>> {
        Ok(self.frame(|frame| Pick::at(frame, canvas, point))?.wait()?.map(|hit| hit.id))
    }

    /// An 8 by 8 square with a 4 by 4 hole.
    pub fn ring(&mut self) -> Result<Texture> {
        let paint = |x, y| if (2..6).contains(&x) && (2..6).contains(&y) { [0; 4] } else { BLUE };
        self.painter.add_texture_with(&Bitmap::from_fn(Extent::new(8, 8), paint), &TextureDesc::NEAREST)
    }
}

#[test]
fn a_hole_picks_what_is_under_it() {
    with_gpu(|gpu| {
        let (square, ring, canvas) = (gpu.solid(8, 8, RED)?, gpu.ring()?, gpu.canvas(9, 8)?);
        let mut scene = Scene::new(Color::BLACK);
        scene.extend([Sprite::new(&square).id(1), Sprite::new(&ring).id(2)]);
        gpu.on_each_path(|gpu| {
            gpu.draw(&canvas, &scene)?;
            for (point, id) in
                [([4.0, 4.0], Some(1)), ([1.99, 4.0], Some(2)), ([2.0, 2.0], Some(1)), ([8.0, 0.0], None)]
            {
                assert_eq!(gpu.id_at(&canvas, point)?, id, "{point:?}");
            }
            Ok(())
        })
    });
}

#[test]
fn the_threshold_and_sprites_without_an_id_decide_what_is_picked() {
    with_gpu(|gpu| {
        let (white, canvas) = (gpu.solid(1, 1, WHITE)?, gpu.canvas(5, 1)?);
        let at = |x: f32, alpha: f32| Sprite::new(&white).at([x, 0.0]).tint(Color::WHITE.with_alpha(alpha));
        for (threshold, ids) in
            [(0.5, [1, 3, -1, 1, 1]), (0.1, [2, 3, -1, 1, 1]), (1.0, [1, 1, -1, 1, 1]), (0.0, [2, 3, -1, 1, 4])]
        {
            let mut scene = Scene::new(Color::BLACK);
            scene.set_threshold(threshold);
            scene.sprite(Sprite::new(&white).size([5.0, 1.0]).id(1));
            scene.extend([at(0.0, 0.25).id(2), at(1.0, 0.75).id(3), at(2.0, 1.0), at(3.0, 1.0).pick_through()]);
            scene.sprite(at(4.0, 0.0).id(4));
            gpu.on_each_path(|gpu| {
                assert_eq!(gpu.draw(&canvas, &scene)?.ids, ids, "threshold {threshold}");
                Ok(())
            })?;
        }
        Ok(())
    });
}

#[test]
fn outside_the_target_there_is_nothing() {
    with_gpu(|gpu| {
        let canvas = gpu.canvas(4, 4)?;
        gpu.frame(|frame| frame.clear(canvas.ids().unwrap(), Clear::Int([0; 4])))?;
        assert_eq!(gpu.id_at(&canvas, [3.99, 0.0])?, Some(0));
        for x in [-0.01, 4.0, 1e30, -1e30, f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
            assert_eq!((gpu.id_at(&canvas, [x, 1.0])?, gpu.id_at(&canvas, [1.0, x])?), (None, None), "{x}");
        }
        let picker = Picker::new(&gpu.device)?;
        let everything = Rect::new(i32::MIN, i32::MIN, u32::MAX, u32::MAX);
        for (rect, ids) in [(Rect::new(4, 0, 9, 9), vec![]), (Rect::new(1, 1, 0, 2), vec![]), (everything, vec![0])] {
            assert_eq!(gpu.frame(|frame| picker.visible(frame, &canvas, rect))?.wait()?, ids);
        }
        Ok(())
    });
}

#[test]
fn a_pick_in_flight_survives_a_resize_and_keeps_its_camera() {
    with_gpu(|gpu| {
        let (dot, mut canvas) = (gpu.solid(1, 1, RED)?, gpu.canvas(64, 32)?);
        let camera = Camera { zoom: 4.0, rotation: 1.0, ..Camera::centered_on([500.0, -20.0]) };
        let (viewport, world) = (Rect::new(32, 0, 32, 32), vec2(501.5, -18.5));
        let mut scene = Scene::new(Color::BLACK);
        scene.with_viewport(viewport, |scene| {
            scene.set_camera(camera);
            scene.sprite(Sprite::new(&dot).centered().at(world).id(5));
        });
        let (picker, point) = (Picker::new(&gpu.device)?, camera.to_screen(world, viewport));
        let mut frame = gpu.queue.begin_frame()?;
        gpu.painter.draw(&mut frame, &canvas, &scene)?;
        let pick = Pick::at(&mut frame, &canvas, point)?.with_camera(camera, viewport);
        let area = picker.visible(&mut frame, &canvas, viewport)?;
        canvas.resize(Extent::new(2, 2))?;
        gpu.painter.draw(&mut frame, &canvas, &Scene::new(Color::BLACK))?;
        frame.submit()?;
        drop((canvas, picker));
        let hit = pick.wait()?.unwrap();
        assert_eq!((hit.id, hit.pixel, area.wait()?), (5, point.as_ivec2(), vec![5]));
        assert!(hit.world.abs_diff_eq(world, 1e-3) && hit.world == pick.world(), "{hit:?}");
        Ok(())
    });
}

#[test]
fn a_pick_on_every_frame_names_its_own_frame_and_never_waits() {
    with_gpu(|gpu| {
        let (dot, canvas, picker) = (gpu.solid(2, 2, RED)?, gpu.canvas(2, 2)?, Picker::new(&gpu.device)?);
        gpu.on_each_path(|gpu| {
            let (mut picks, mut answered) = (VecDeque::new(), 0);
            for _ in 0..30 {
                let mut frame = gpu.queue.begin_frame()?;
                let mut scene = Scene::new(Color::BLACK);
                scene.sprite(Sprite::new(&dot).id(frame.number() as i32));
                gpu.painter.draw(&mut frame, &canvas, &scene)?;
                // Any wait from here to the next frame would fail.
                gpu.device.inject_fault(Some("vkWaitSemaphores"), 0, ash::vk::Result::ERROR_UNKNOWN);
                let point = Pick::at(&mut frame, &canvas, [1.0, 1.0])?;
                let area = picker.visible(&mut frame, &canvas, Rect::new(0, 0, 2, 2))?;
                assert!(point.poll()?.is_pending() && area.poll()?.is_pending());
                frame.submit()?;
                picks.push_back((point, area));
                while let Some((point, area)) = picks.front()
                    && let Poll::Ready(hit) = point.poll()?
                {
                    let number = point.frame();
                    assert_eq!(hit.map(|hit| (hit.id, hit.frame)), Some((number as i32, number)));
                    assert_eq!((area.frame(), area.poll()?), (number, Poll::Ready(vec![number as i32])));
                    picks.pop_front();
                    answered += 1;
                }
                assert!(gpu.device.withdraw_fault());
            }
            assert!(answered >= 27, "only those in flight may be missing, but there are {answered}");
            Ok(())
        })
    });
}

#[test]
fn a_radius_finds_the_nearest_hit() {
    with_gpu(|gpu| {
        let mut rng = fastrand::Rng::with_seed(4);
        let pixels: Vec<i32> = (0..40 * 30).map(|index| if rng.u32(..40) == 0 { index } else { -1 }).collect();
        let ids = gpu.id_image(40, &pixels)?;
        let questions: Vec<(Vec2, f32)> =
            (0..200).map(|_| (vec2(rng.f32() * 50.0, rng.f32() * 40.0) - 5.0, rng.f32() * 8.0)).collect();
        let ask =
            |frame: &mut Frame| questions.iter().map(|&(at, radius)| Pick::near(frame, &ids, at, radius)).collect();
        let picks: Vec<Pick> = gpu.frame(ask)?;
        let mut hits = 0;
        for (pick, &(point, radius)) in picks.iter().zip(&questions) {
            let distance = |&id: &i32| match ivec2(id % 40, id / 40) {
                pixel if pixel == point.floor().as_ivec2() => 0.0,
                pixel => point.distance(pixel.as_vec2() + 0.5),
            };
            let within = pixels.iter().copied().filter(|id| *id != -1 && distance(id) <= radius);
            let wanted = within.min_by(|a, b| distance(a).total_cmp(&distance(b)));
            assert_eq!(pick.wait()?.map(|hit| (hit.id, hit.pixel)), wanted.map(|id| (id, ivec2(id % 40, id / 40))));
            hits += usize::from(wanted.is_some());
        }
        assert!((50..150).contains(&hits), "{hits}");
        Ok(())
    });
}

#[test]
fn a_rectangle_lists_exactly_the_ids_in_it() {
    with_gpu(|gpu| {
        let (mut rng, picker) = (fastrand::Rng::with_seed(2), Picker::new(&gpu.device)?);
        let mut pixels = vec![-1; 150 * 70];
        let random_rect = |rng: &mut fastrand::Rng, most| {
            Rect::new(rng.i32(-9..150), rng.i32(-9..70), rng.u32(1..most), rng.u32(1..most))
        };
        let indices = |rect: Rect| (0..150 * 70).filter(move |i| rect.contains(Rect::new(i % 150, i / 150, 1, 1)));
        for id in (0..150).map(|i| i << 24).chain([0, -2, 16_777_217, i32::MAX, i32::MIN]) {
            indices(random_rect(&mut rng, 20)).for_each(|index| pixels[index as usize] = id);
        }
        let ids = gpu.id_image(150, &pixels)?;
        for rect in (0..40).map(|_| random_rect(&mut rng, 140)).chain([ids.extent().rect()]) {
            let wanted: BTreeSet<i32> = indices(rect).map(|i| pixels[i as usize]).filter(|&id| id != -1).collect();
            assert_eq!(gpu.frame(|frame| picker.visible(frame, &ids, rect))?.wait()?, Vec::from_iter(wanted), "{rect}");
            assert!(!gpu.queue.last_frame().to_string().contains("read ids\n"), "the pixels were copied");
        }
        Ok(())
    });
}

#[test]
fn a_rectangle_with_more_ids_than_its_table_has_slots_loses_none() {
    with_gpu(|gpu| {
        let pixels: Vec<i32> = (0..1024 * 640).map(|index| index % 600_000).collect();
        let (ids, picker) = (gpu.id_image(1024, &pixels)?, Picker::new(&gpu.device)?);
        let picked = gpu.frame(|frame| picker.visible(frame, &ids, ids.extent().rect()))?.wait()?;
        assert!(picked.into_iter().eq(0..600_000));
        Ok(())
    });
}

#[test]
fn a_pick_that_cannot_be_answered_says_why() {
    with_gpu(|gpu| {
        let (canvas, plain) = (gpu.canvas(2, 2)?, gpu.image("colours", 2, 2, Format::R32Uint)?);
        let mut frame = gpu.queue.begin_frame()?;
        let words = ["colours", "CanvasDesc::ids", "R32Sint"];
        assert_misuse(Pick::at(&mut frame, &plain, [0.0; 2]), Misuse::MissingAttachment, &words);
        assert_misuse(Pick::near(&mut frame, &canvas, [0.0; 2], f32::NAN), Misuse::Value, &["radius"]);
        assert!(matches!(Pick::near(&mut frame, &canvas, [0.0; 2], 513.0), Err(Error::Limit(_))));
        let pick = Pick::at(&mut frame, &canvas, [0.0; 2])?;
        assert_misuse(pick.wait(), Misuse::Order, &["submit"]);
        let mut kept = None;
        let output =
            frame.read_output("list", 4, |frame, buffer| frame.write_buffer(kept.insert(buffer.clone()), 0, &[7]));
        assert_misuse(frame.write_buffer(&kept.unwrap(), 0, &[8]), Misuse::Stale, &["list", "host"]);
        drop(frame);
        assert_misuse(pick.poll(), Misuse::Stale, &["dropped"]);
        assert_misuse(output?.bytes(), Misuse::Stale, &["dropped"]);
        Ok(())
    });
}

#[test]
fn an_outline_follows_the_distance_from_the_selected_pixels() {
    with_gpu(|gpu| {
        let (mut rng, mut outline) = (fastrand::Rng::with_seed(6), Outline::new(&gpu.device)?);
        for (columns, rows, width) in [(33, 5, 1.0), (130, 100, 2.5), (64, 70, 15.0), (31, 33, 0.0)] {
            let mut pixels: Vec<i32> =
                (0..columns * rows).map(|_| if rng.u32(..300) == 0 { rng.i32(0..6) } else { -1 }).collect();
            (pixels[0], pixels[(columns * rows - 1) as usize]) = (1, 4);
            let (ids, target) =
                (gpu.id_image(columns as u32, &pixels)?, gpu.image("t", columns as u32, rows as u32, Format::Rgba8)?);
            let (style, selected) = (OutlineStyle { color: RED.into(), width, fill: BLUE.into() }, [4, -1, 1, 99, 4]);
            gpu.frame(|frame| outline.draw(frame, &target, &ids, selected, &style))?;
            let place = |index: i32| ivec2(index % columns, index / columns);
            let chosen: Vec<IVec2> =
                (0..).zip(&pixels).filter(|(_, id)| [1, 4].contains(id)).map(|(i, _)| place(i)).collect();
            for (index, color) in (0..).zip(gpu.read::<[u8; 4]>(&target)?) {
                let nearest = chosen.iter().map(|pixel| pixel.distance_squared(place(index))).min().unwrap();
                let cover = ((width + 1.0 - (nearest as f32).sqrt()).clamp(0.0, 1.0) * 255.0).round() as u8;
                assert_near(color, if nearest == 0 { BLUE } else { [cover, 0, 0, cover] }, 1);
            }
        }
        Ok(())
    });
}

#[test]
fn an_outline_on_a_canvas_keeps_its_ids_and_has_its_colour_in_any_format() {
    with_gpu(|gpu| {
        let (ring, mut outline) = (gpu.ring()?, Outline::new(&gpu.device)?);
        let mut scene = Scene::new(Color::BLACK);
        scene.sprite(Sprite::new(&ring).at([2.0, 2.0]).id(3));
        let style = OutlineStyle { width: 1.0, ..OutlineStyle::default() };
        for (format, samples) in [(Format::Rgba8, 1), (Format::Rgba8, 4), (Format::Rgba8Srgb, 1)] {
            let desc = CanvasDesc { ids: true, format, samples, ..CanvasDesc::new(Extent::new(12, 12)) };
            let canvas = Canvas::new(&gpu.device, &desc)?;
            let before = gpu.draw(&canvas, &scene)?;
            gpu.frame(|frame| outline.draw(frame, &canvas, &canvas, [3], &style))?;
            let after = gpu.draw(&canvas, &Scene::new(None))?;
            let line = style.color.to_bytes();
            (0..)
                .zip([BLACK, line, BLUE, BLUE, line, BLACK])
                .for_each(|(x, color)| assert_near(after.color(x, 6), color, 1));
            assert_eq!(after.ids, before.ids);
        }
        let (canvas, small) = (gpu.canvas(4, 4)?, gpu.image("small", 2, 2, Format::Rgba8)?);
        let mismatched = gpu.frame(|frame| outline.draw(frame, &small, &canvas, [1], &style));
        assert_misuse(mismatched, Misuse::SizeMismatch, &["4x4", "2x2"]);
        let wide =
            gpu.frame(|frame| outline.draw(frame, &canvas, &canvas, [1], &OutlineStyle { width: 16.0, ..style }));
        assert_misuse(wide, Misuse::Value, &["width", "15"]);
        Ok(())
    });
}
