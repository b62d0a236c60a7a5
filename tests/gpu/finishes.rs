//! Flashes, added colours, bright tints, palettes, gradients, erasing and subtracting.

use ashglow::draw::*;
use ashglow::glam::{Vec2, Vec4, vec2};
use ashglow::gpu::{Filter, Format, Wrap};
use ashglow::{Color, Error, Extent, Misuse, Rect, Result};
use fastrand::Rng;

use crate::compositor::with_each_binner;
use crate::hidden::pick;
use crate::pixel_art::{plain_material, ways};
use crate::reference::{Art, Fill, Quad, Ramp, Swaps, check, random_quad};
use crate::support::*;
use crate::tile_maps::map_of;

const GREY: [u8; 4] = [100, 100, 100, 255];

fn scene_of(background: Color, sprites: impl IntoIterator<Item = Sprite>) -> Scene {
    let mut scene = Scene::new(background);
    scene.extend(sprites);
    scene
}

pub fn floats(gpu: &mut Gpu, canvas: &Canvas, scene: &Scene) -> Result<Vec<Vec4>> {
    let mut frame = gpu.queue.begin_frame()?;
    gpu.painter.draw(&mut frame, canvas, scene)?;
    let colors = frame.read_image(canvas.color())?;
    frame.submit()?;
    Ok(colors.floats()?.into_iter().map(Vec4::from).collect())
}

#[test]
fn random_finishes_match_the_reference_however_they_are_drawn() {
    use BlendMode::*;
    with_each_binner(|gpu| {
        let canvas = gpu.canvas(45, 33)?;
        let area = canvas.extent().as_vec2();
        let plain = plain_material()?;
        for seed in 0..2 {
            let mut rng = Rng::with_seed(seed);
            let filters =
                if seed == 0 { [Filter::Nearest; 3] } else { [Filter::Nearest, Filter::Linear, Filter::Sharp] };
            let arts = filters.map(|filter| Art::random(gpu, &mut rng, filter, seed == 1).unwrap());
            let swaps = [(); 2].map(|()| Swaps::random(gpu, &mut rng, &arts).unwrap());
            let ramps = [2, 4, 9].map(|stops| Ramp::random(gpu, &mut rng, stops).unwrap());
            let quad = |id: i32| {
                let mut quad = Quad { layer: 0, ..random_quad(&mut rng, &arts, area, seed * 2, id) };
                let [added, flash] = [(); 2].map(|()| Color::rgb(rng.f32(), rng.f32(), rng.f32()));
                let [from, to] = [0.0, 20.0].map(|start| vec2(rng.f32(), rng.f32()) * 15.0 + start);
                let fill = Fill { ramp: &ramps[rng.usize(..3)], from, to, radial: rng.bool() };
                let [brightens, adds, flashes, is_swapped, fills] = [(); 5].map(|()| rng.u8(..4) == 0);
                quad.gain = if brightens { 3.0 } else { 1.0 };
                quad.added = if adds { added } else { Color::BLACK };
                quad.flash = (flash, if flashes { rng.f32() } else { 0.0 });
                quad.swaps = is_swapped.then(|| &swaps[rng.usize(..2)]);
                quad.fill = (fills && seed > 0).then_some(fill);
                let blend = [Add, Multiply, Screen, Erase, Subtract][id as usize / 2 % 5];
                quad.blend = if seed == 1 && id % 2 == 1 { blend } else { Normal };
                quad
            };
            let quads: Vec<Quad> = (0..24).map(quad).collect();
            let sprites: Vec<Sprite> = quads.iter().map(Quad::sprite).collect();
            let scenes = ways(gpu, Camera::default(), &sprites, &plain)?;
            gpu.on_each_path(|gpu| {
                for (way, scene) in &scenes[..if seed == 0 { scenes.len() } else { 3 }] {
                    let name = format!("seed {seed}, {way}");
                    assert!(check(&gpu.draw(&canvas, scene)?, Color::BLACK, Camera::default(), &quads, &name) > 0.6);
                }
                Ok(())
            })?;
        }
        Ok(())
    });
}

#[test]
fn a_bright_tint_passes_white_only_where_the_target_can_hold_that() {
    with_each_binner(|gpu| {
        let tint = Color::rgba(4.0, 2.0, 0.5, 0.5);
        let data = map_of(bitmap(1, &[GREY]), Extent::new(1, 1), Rect::new(1, 0, 1, 1), |_| Tile(1))?;
        let mut map = TileMap::new(&mut gpu.painter, data, &TextureDesc::NEAREST)?;
        map.styles_mut().for_each(|(_, style)| style.tint = tint);
        let extent = Extent::new(2, 1);
        let mut scene = scene_of(Color::BLACK, [Sprite::new(&gpu.solid(1, 1, GREY)?).tint(tint)]);
        scene.tile_map(&map, extent);
        let grey = Color::from(GREY);
        gpu.on_each_path(|gpu| {
            for (format, linear_light) in
                [(Format::Rgba8, false), (Format::Rgba16Float, false), (Format::Rgba16Float, true)]
            {
                let canvas = Canvas::new(&gpu.device, &CanvasDesc { format, linear_light, ..CanvasDesc::new(extent) })?;
                let [grey, tint] = [grey, tint].map(|color| if linear_light { color.to_linear() } else { color });
                let brightest = if format == Format::Rgba8 { 1.0 } else { f32::MAX };
                let [r, g, b] = [tint.r, tint.g, tint.b].map(|factor| (grey.r * factor).min(brightest) * 128.0 / 255.0);
                for got in floats(gpu, &canvas, &scene)? {
                    assert!(got.abs_diff_eq(Vec4::new(r, g, b, 1.0), 0.006), "{format:?}: {got}, not {r}, {g}, {b}");
                }
            }
            Ok(())
        })
    });
}

#[test]
fn subtracting_stops_at_black_and_erasing_leaves_a_hole_in_sprites_and_tile_layers() {
    with_each_binner(|gpu| {
        let canvas = gpu.canvas(3, 1)?;
        let dark = Sprite::new(&gpu.solid(1, 1, [150, 30, 0, 255])?);
        let data = map_of(bitmap(1, &[[150, 30, 0, 255]]), Extent::new(1, 1), Rect::new(1, 0, 1, 1), |_| Tile(1))?;
        let mut map = TileMap::new(&mut gpu.painter, data, &TextureDesc::NEAREST)?;
        let light = Sprite::new(&gpu.solid(3, 1, [20, 20, 20, 255])?).blend(BlendMode::Add);
        for (blend, wanted) in [(BlendMode::Subtract, [20, 90, 120, 255]), (BlendMode::Erase, [20, 20, 20, 255])] {
            map.styles_mut().for_each(|(_, style)| style.blend = blend);
            let mut scene = scene_of(GREY.into(), [dark.blend(blend), light.size([1.0; 2])]);
            scene.tile_map(&map, canvas.extent());
            scene.sprite(light.at([1.0, 0.0]));
            gpu.on_each_path(|gpu| {
                assert_eq!(gpu.draw(&canvas, &scene)?.colors, [wanted, wanted, [120, 120, 120, 255]], "{blend:?}");
                Ok(())
            })?;
        }
        gpu.on_each_path(|gpu| {
            let hole = dark.blend(BlendMode::Erase);
            let scene = scene_of(GREY.into(), [hole, hole.at([1.0, 0.0]).tint([0, 0, 0, 102])]);
            assert_eq!(gpu.draw(&canvas, &scene)?.colors, [[0; 4], [60, 60, 60, 153], GREY]);
            Ok(())
        })
    });
}

#[test]
fn palettes_share_a_draw_and_can_be_changed_and_removed() {
    with_gpu(|gpu| {
        let canvas = Canvas::new(&gpu.device, &CanvasDesc::new(Extent::new(3, 200)))?;
        let art = bitmap(3, &[RED, [255, 0, 1, 255], [0, 0, 200, 128]]);
        let shade = |row: u8| [row, 255 - row, 7, 255];
        let swaps = |row: u8| [(RED.into(), shade(row).into()), ([0, 0, 200, 128].into(), GREEN.into())];
        let palettes = (0..200).map(|row| gpu.painter.add_palette(&swaps(row))).collect::<Result<Vec<_>>>()?;
        gpu.painter.update_palette(&palettes[1], &swaps(77))?;
        gpu.painter.remove_palette(&palettes[2])?;
        gpu.painter.add_palette(&swaps(0))?;
        assert_misuse(gpu.painter.remove_palette(&palettes[2]), Misuse::Stale, &["palette", "removed"]);
        for desc in [TextureDesc::NEAREST, TextureDesc { wrap: Wrap::Repeat, mipmaps: true, ..Default::default() }] {
            let sprite = Sprite::new(&gpu.painter.add_texture_with(&art, &desc)?);
            let rows = (0..200_u8).zip(&palettes).map(|(row, palette)| sprite.at([0.0, row.into()]).palette(palette));
            let scene = scene_of(Color::BLACK, rows);
            gpu.on_each_path(|gpu| {
                let picture = gpu.draw(&canvas, &scene)?;
                assert!(gpu.queue.last_frame().counters().draws <= 1);
                for (row, got) in (0..200).zip(picture.colors.chunks(3)) {
                    let wanted = match row {
                        1 => [shade(77), [255, 0, 1, 255], GREEN],
                        2 => [RED, [255, 0, 1, 255], [0, 0, 100, 255]],
                        _ => [shade(row), [255, 0, 1, 255], GREEN],
                    };
                    assert_eq!(got, wanted, "row {row}");
                }
                Ok(())
            })?;
        }
        Ok(())
    });
}

#[test]
fn one_gradient_looks_and_picks_the_same_on_every_kind_of_shape() {
    with_each_binner(|gpu| {
        let (canvas, mut picker) = (gpu.canvas(24, 16)?, Picker::new(&gpu.device)?);
        let ramp = Ramp::random(gpu, &mut Rng::with_seed(1), 4)?;
        let gradient = &ramp.gradient;
        let (position, turn, center) = (vec2(9.0, 5.0), 0.6, vec2(4.0, -2.0));
        let square = [vec2(-1.0, -1.0), vec2(1.0, -1.0), vec2(1.0, 1.0), vec2(-1.0, 1.0)].map(|corner| corner * 40.0);
        let corners = square.map(|corner| (corner, Color::WHITE));
        let placed = |sprite: Sprite| sprite.at(position).rotation(turn).id(1);
        let mut scenes = [(); 4].map(|()| Scene::new(Color::TRANSPARENT));
        let rectangle = Sprite::rectangle([90.0, 70.0]).origin([0.4, 0.6]).flip(true, false);
        scenes[0].sprite(placed(rectangle).radial_gradient(gradient, center, 14.0));
        scenes[1].sprite(placed(Sprite::circle(20.0).scale(2.0)).radial_gradient(gradient, center / 2.0, 7.0));
        scenes[2]
            .path(Path::polygon(&square).at(position).rotation(turn).id(1).radial_gradient(gradient, center, 14.0));
        let mesh = Mesh::colored(&corners, &[[0, 1, 2], [0, 2, 3]]).radial_gradient(gradient, center, 14.0);
        scenes[3].mesh(mesh.at(position).rotation(turn).id(1));
        let wanted = |x: u32, y: u32| {
            let local = Vec2::from_angle(-turn).rotate(vec2(x as f32, y as f32) + 0.5 - position);
            ramp.at(local.distance(center) / 14.0)
        };
        let pixels = || (0..24 * 16).map(|at| (at % 24, at / 24));
        let by_alpha = |a: &(u32, u32), b: &(u32, u32)| wanted(a.0, a.1).w.total_cmp(&wanted(b.0, b.1).w);
        let extremes = [pixels().min_by(by_alpha), pixels().max_by(by_alpha)].map(Option::unwrap);
        for scene in &mut scenes {
            scene.set_threshold(extremes.iter().map(|&(x, y)| wanted(x, y).w / 2.0).sum());
            gpu.on_each_path(|gpu| {
                let picture = gpu.draw(&canvas, scene)?;
                for (x, y) in pixels() {
                    assert_near(picture.color(x, y), (wanted(x, y) * 255.0).round().to_array().map(|v| v as u8), 2);
                }
                Ok(())
            })?;
            for ((x, y), ids) in extremes.into_iter().zip([vec![], vec![1]]) {
                let picked = pick(gpu, &mut picker, &canvas, scene, Rect::new(x as i32, y as i32, 1, 1))?;
                assert_eq!(picked, [ids.clone(), ids]);
            }
        }
        Ok(())
    });
}

#[test]
fn a_gradient_of_any_length_has_each_of_its_stops() {
    with_gpu(|gpu| {
        let canvas = gpu.canvas(200, Gradient::MAX_STOPS as u32)?;
        let mut rng = Rng::with_seed(2);
        let ramps = (1..=Gradient::MAX_STOPS).map(|stops| Ramp::random(gpu, &mut rng, stops));
        let ramps = ramps.collect::<Result<Vec<_>>>()?;
        let row = |(y, ramp): (u8, &Ramp)| {
            Sprite::rectangle([200.0, 1.0]).at([0.0, y.into()]).linear_gradient(
                &ramp.gradient,
                [9.0, 0.0],
                [189.0, 0.0],
            )
        };
        let scene = scene_of(Color::TRANSPARENT, (0..).zip(&ramps).map(row));
        gpu.on_each_path(|gpu| {
            for (at, got) in floats(gpu, &canvas, &scene)?.into_iter().enumerate() {
                let wanted = ramps[at / 200].at(((at % 200) as f32 + 0.5 - 9.0) / 180.0);
                assert!(got.abs_diff_eq(wanted, 1.5 / 255.0), "pixel {at} is {got}, not {wanted}");
            }
            Ok(())
        })
    });
}

#[test]
fn a_slow_gradient_has_no_bands_and_a_hard_stop_is_exact() {
    with_gpu(|gpu| {
        let canvas = gpu.canvas(128, 4)?;
        let grey = |level: u8| Color::from([level, level, level, 255]);
        let stops = [(0.0, grey(200)), (0.5, grey(202)), (0.5, grey(9)), (1.0, grey(9))];
        let gradient = gpu.painter.add_gradient(&stops)?;
        let sky = Sprite::rectangle([128.0, 4.0]).linear_gradient(&gradient, [0.0, 0.0], [128.0, 0.0]);
        let scene = scene_of(Color::BLACK, [sky]);
        gpu.on_each_path(|gpu| {
            let picture = gpu.draw(&canvas, &scene)?;
            for left in (0..64).step_by(4) {
                let mean = (0..16).map(|at| f32::from(picture.color(left + at % 4, at / 4)[0]) / 16.0).sum::<f32>();
                let wanted = 200.0 + (left + 2) as f32 / 32.0;
                assert!((mean - wanted).abs() < 0.15, "{mean} from x = {left}, not {wanted}");
            }
            assert!((0..256).all(|at| picture.color(64 + at % 64, at / 64) == [9, 9, 9, 255]));
            Ok(())
        })?;
        assert_misuse(gpu.painter.add_gradient(&[]), Misuse::Empty, &["stop"]);
        assert_misuse(gpu.painter.add_gradient(&[stops[1], stops[0]]), Misuse::Order, &["stop 1", "in order"]);
        assert_misuse(gpu.painter.add_gradient(&[(f32::NAN, grey(0))]), Misuse::Value, &["finite"]);
        assert_misuse(gpu.painter.update_gradient(&gradient, &stops[..2]), Misuse::SizeMismatch, &["4 stops"]);
        assert!(matches!(gpu.painter.add_gradient(&[stops[0]; 33]), Err(Error::Limit(_))));
        Ok(())
    });
}

#[test]
fn scenes_layers_and_buffers_keep_their_own_finishes_and_a_frame_uploads_those_in_view() {
    with_each_binner(|gpu| {
        let canvas = gpu.canvas(4, 1)?;
        let white = Sprite::new(&gpu.solid(1, 1, WHITE)?);
        let dot = |x: i32, color: [u8; 4]| white.at([x as f32, 0.0]).flash(color, 1.0);
        let (mut small, mut large) = (Retained::new(), Retained::new());
        let handles = [small.insert(dot(1, GREY))?, small.insert(dot(1, GREY))?];
        small.set(handles[0], dot(1, GREEN))?;
        small.remove(handles[1])?;
        small.insert(dot(9, BLACK))?;
        for x in 0..5000 {
            large.insert(dot(100 + x, GREY).data([x as f32; 4]))?;
        }
        large.insert(dot(2, BLUE))?;
        let mut scene = scene_of(Color::BLACK, [dot(0, RED)]);
        scene.retained(&small, 0);
        scene.retained(&large, 0);
        scene.sprite_buffer(&SpriteBuffer::new(&gpu.device, [dot(3, GREY)])?, 0);
        gpu.on_each_path(|gpu| {
            assert_eq!(gpu.draw(&canvas, &scene)?.colors, [RED, GREEN, BLUE, GREY]);
            assert!(gpu.queue.last_frame().counters().bytes_uploaded < 10_000);
            Ok(())
        })
    });
}
