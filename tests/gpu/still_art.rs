//! Pixel art under a camera that glides: snapping, and the sharp filter.

use ashglow::draw::*;
use ashglow::glam::{IVec2, Vec2, vec2};
use ashglow::gpu::{Filter, Image, Sampler};
use ashglow::{Bitmap, Color, Extent, Rect};
use fastrand::Rng;

use crate::compositor::with_each_binner;
use crate::reference::{Art, Quad, check, random_quad};
use crate::support::*;
use crate::tile_maps::map_of;

fn snapping(camera: Camera) -> Scene {
    let mut scene = Scene::new(Color::BLACK);
    scene.set_snapping(true);
    scene.set_camera(camera);
    scene
}

#[test]
fn a_snapping_camera_moves_sprites_tiles_and_rectangles_as_one_picture() {
    with_each_binner(|gpu| {
        let art = Bitmap::from_fn(Extent::new(10, 5), |x, y| [x as u8 * 25, y as u8 * 50, 99, 255]);
        let texture = gpu.painter.add_texture_with(&art, &TextureDesc::NEAREST)?;
        let mut data = map_of(art, Extent::new(5, 5), Rect::new(-4, -4, 8, 4), |at| Tile(1 + (at.x & 1) as u32))?;
        data.layers[0].style.offset = vec2(2.4, -0.5);
        let map = TileMap::new(&mut gpu.painter, data, &TextureDesc::NEAREST)?;
        let canvas = gpu.canvas(61, 40)?;
        let screen = canvas.extent().rect();
        gpu.on_each_path(|gpu| {
            for zoom in [1.0, 1.37] {
                let mut first = None;
                for step in 0..8 {
                    let camera = Camera { zoom, ..Camera::centered_on(vec2(0.31, -0.23) * step as f32) };
                    let mut scene = snapping(camera);
                    scene.tile_map(&map, canvas.extent());
                    scene.extend([-9.7, 0.6].map(|x| Sprite::new(&texture).at([x, x / 4.0]).id(1)));
                    scene.sprite(Sprite::rectangle([3.3, 2.2]).at([-4.4, 2.1]).id(2));
                    let picture = gpu.draw(&canvas, &scene)?;

                    let origin = camera.snapped(screen).to_screen(Vec2::ZERO, screen);
                    assert!(origin.abs_diff_eq(origin.round(), 1e-3), "the origin is at {origin}");
                    let around =
                        (0..40 * 24).map(|at| origin.round().as_ivec2() + IVec2::new(at % 40 - 20, at / 40 - 12));
                    let around =
                        around.map(IVec2::as_uvec2).map(|at| (picture.color(at.x, at.y), picture.id(at.x, at.y)));
                    let around: Vec<_> = around.collect();
                    assert!(around.iter().any(|&(_, id)| id == 2));
                    assert!(*first.get_or_insert(around.clone()) == around, "step {step} at zoom {zoom}");
                }
            }
            Ok(())
        })
    });
}

#[test]
fn snapped_rectangles_have_no_seam_and_are_picked_where_to_world_says() {
    with_each_binner(|gpu| {
        let canvas = gpu.canvas(31, 4)?;
        let screen = canvas.extent().rect();
        let camera = Camera { zoom: 1.37, ..Camera::centered_on([16.2, 0.3]) };
        let mut scene = snapping(camera);
        let bar = Sprite::rectangle([2.3, 20.0]).tint([255, 255, 255, 200]);
        scene.extend((0..14).map(|id| bar.at([id as f32 * 2.3, -10.0]).id(id)));
        let under = |x: u32| (camera.snapped(screen).to_world([x as f32 + 0.5, 0.5], screen).x / 2.3) as i32;
        gpu.on_each_path(|gpu| {
            let picture = gpu.draw(&canvas, &scene)?;
            assert_eq!(picture.colors, [[200, 200, 200, 255]; 31 * 4]);
            assert_eq!(picture.ids[..31], (0..31).map(under).collect::<Vec<_>>());
            Ok(())
        })?;
        let mut picker = Picker::new(&gpu.device)?;
        let mut frame = gpu.queue.begin_frame()?;
        let picks =
            [3, 4, 5, 6].map(|x| (x, picker.all(&mut frame, &mut gpu.painter, &canvas, &scene, Rect::new(x, 0, 1, 1))));
        frame.submit()?;
        for (x, pick) in picks {
            assert_eq!(pick?.wait()?, [under(x as u32)]);
        }
        Ok(())
    });
}

#[test]
fn sharp_texels_are_equally_wide_in_textures_images_and_tile_layers() {
    with_each_binner(|gpu| {
        let stripes = Bitmap::from_fn(Extent::new(8, 8), |x, _| if x % 2 == 1 { WHITE } else { BLACK });
        let image = Image::from_bitmap(&gpu.device, "stripes", &stripes)?;
        let textures = [
            gpu.painter.add_texture_with(&stripes, &TextureDesc::SHARP)?,
            gpu.painter.add_image(&image, Sampler::SHARP)?,
        ];
        let data = map_of(stripes, Extent::new(8, 8), Rect::new(0, 0, 1, 1), |_| Tile(1))?;
        let map = TileMap::new(&mut gpu.painter, data, &TextureDesc::SHARP)?;
        let canvas = gpu.canvas(20, 1)?;
        let mut scenes = [(); 3].map(|()| Scene::new(Color::BLACK));
        for scene in &mut scenes {
            scene.set_camera(Camera { zoom: 2.6, position: vec2(0.1, 1.0), ..Camera::default() });
        }
        scenes[0].sprite(Sprite::new(&textures[0]));
        scenes[1].sprite(Sprite::new(&textures[1]));
        scenes[2].tile_map(&map, canvas.extent());
        // How much white there is up to a point of the picture.
        let white = |texel: f32| (texel / 2.0).floor() + (texel % 2.0 - 1.0).max(0.0);
        gpu.on_each_path(|gpu| {
            for scene in &scenes {
                for (x, got) in (0..).zip(gpu.draw(&canvas, scene)?.colors) {
                    let [from, to] = [x, x + 1].map(|edge| white(edge as f32 / 2.6 + 0.1));
                    let level = ((to - from) * 2.6 * 255.0).round() as u8;
                    assert_near(got, [level, level, level, 255], 2);
                }
            }
            Ok(())
        })
    });
}

#[test]
fn sharp_art_matches_the_reference_at_any_zoom_and_turn() {
    with_each_binner(|gpu| {
        let canvas = gpu.canvas(45, 33)?;
        let area = canvas.extent().as_vec2();
        let mut rng = Rng::with_seed(3);
        let filters = [Filter::Sharp, Filter::Sharp, Filter::Linear, Filter::Nearest];
        let arts = filters.map(|filter| Art::random(gpu, &mut rng, filter, false).unwrap());
        let quads: Vec<_> = (0..20).map(|id| random_quad(&mut rng, &arts, area, 2, id)).collect();
        let camera = Camera { zoom: 2.3, rotation: 0.4, ..Camera::centered_on(area / 2.0) };
        let mut scene = Scene::new(Color::BLACK);
        scene.set_camera(camera);
        scene.extend(quads.iter().map(Quad::sprite));
        gpu.on_each_path(|gpu| {
            check(&gpu.draw(&canvas, &scene)?, Color::BLACK, camera, &quads, "sharp");
            Ok(())
        })
    });
}
