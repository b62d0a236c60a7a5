//! Area picks that also find the objects under others.

use std::collections::BTreeSet;

use ashglow::draw::*;
use ashglow::glam::{Vec2, vec2};
use ashglow::{Bitmap, Color, Extent, Rect, Result};
use fastrand::Rng;

use crate::masks::{SIDE, Tree, region};
use crate::materials::material;
use crate::support::*;

/// Draws `scene`, and returns the visible ids in `rect` and then all of them.
pub fn pick(gpu: &mut Gpu, picker: &mut Picker, canvas: &Canvas, scene: &Scene, rect: Rect) -> Result<[Vec<i32>; 2]> {
    let mut frame = gpu.queue.begin_frame()?;
    gpu.painter.draw(&mut frame, canvas, scene)?;
    let all = picker.all(&mut frame, &mut gpu.painter, canvas, scene, rect)?;
    // Asked second, it also shows that the search changed no id.
    let visible = picker.visible(&mut frame, canvas, rect)?;
    frame.submit()?;
    Ok([visible.wait()?, all.wait()?])
}

/// Hides all that is under it, from picks too.
fn cover(scene: &mut Scene) {
    scene.with_camera(Camera::default(), |scene| scene.sprite(Sprite::rectangle([9000.0; 2]).at([-9.0; 2]).layer(9)));
}

#[test]
fn an_object_wholly_under_another_is_found_only_among_all() {
    with_gpu(|gpu| {
        let (red, canvas, mut picker) = (gpu.solid(8, 8, RED)?, gpu.canvas(8, 8)?, Picker::new(&gpu.device)?);
        let (under, over) = (Sprite::new(&red).scale(0.5).id(1), Sprite::new(&red).id(2));
        let unpickable =
            [under.id(3).pick_through(), under.id(4).tint([255, 255, 255, 100]), under.id(5).at([f32::NAN; 2])];
        for sprites in [[under, over], [over.depth(0.1), under.depth(0.9)]] {
            let mut scene = Scene::new(Color::BLACK);
            scene.extend(unpickable.into_iter().chain(sprites));
            gpu.on_each_path(|gpu| {
                assert_eq!(pick(gpu, &mut picker, &canvas, &scene, Rect::new(3, 3, 9, 9))?, [vec![2], vec![1, 2]]);
                assert_eq!(pick(gpu, &mut picker, &canvas, &scene, Rect::new(4, 0, 9, 9))?, [[2], [2]]);
                assert_eq!(pick(gpu, &mut picker, &canvas, &scene, Rect::new(8, 0, 9, 9))?, [[0; 0]; 2]);
                Ok(())
            })?;
        }
        Ok(())
    });
}

#[test]
fn hidden_sprites_obey_masks_scissors_and_viewports() {
    with_gpu(|gpu| {
        let (white, canvas, mut picker) = (gpu.solid(1, 1, WHITE)?, gpu.canvas(SIDE, SIDE)?, Picker::new(&gpu.device)?);
        let mut found = 0;
        for seed in 0..20 {
            let (mut scene, mut tree) = Tree::grow(white, seed);
            let rect = tree.rect();
            let touches = |pixels: &[bool]| pixels.iter().zip(region(rect)).any(|(&own, asked)| own && asked);
            let wanted: Vec<i32> =
                (0..).zip(&tree.sprites).filter(|(_, sprite)| touches(&sprite.1)).map(|(id, _)| id).collect();
            cover(&mut scene);
            found += wanted.len();
            assert_eq!(pick(gpu, &mut picker, &canvas, &scene, rect)?, [vec![], wanted], "seed {seed}");
        }
        assert!(found > 20, "{found}");
        Ok(())
    });
}

#[test]
fn a_hidden_sprite_of_any_kind_is_found_where_it_would_be_picked_alone() {
    const EXTENT: Extent = Extent::new(160, 120);
    with_gpu(|gpu| {
        let (mut rng, canvas, mut picker) =
            (Rng::with_seed(8), gpu.canvas(EXTENT.width, EXTENT.height)?, Picker::new(&gpu.device)?);
        let spot = |x: u32, y: u32| [255, 255, 255, 255_u32.saturating_sub(x * x + y * y) as u8];
        let spot = Bitmap::from_fn(Extent::new(16, 16), spot);
        let ring = gpu.ring()?;
        let soft = gpu.painter.add_texture(&spot)?;
        let own = gpu.painter.add_texture_with(&spot, &TextureDesc { mipmaps: true, ..TextureDesc::default() })?;
        let halved = material("vec4 material(vec4 color) { return color * step(0.5, sprite_uv().x); }", &[])?;
        let camera = Camera { zoom: 1.3, rotation: 0.4, ..Camera::centered_on([1000.0, 0.0]) };
        let colors = [Color::WHITE, Color::TRANSPARENT, Color::WHITE];
        let kinds = [
            Sprite::new(&ring).scale(5.0),
            Sprite::new(&ring).scale(14.0).centered(),
            Sprite::new(&soft).size([60.0, 25.0]).flip(true, false),
            Sprite::new(&own).scale(3.0).transposed(true),
            Sprite::ring(30.0, 4.0),
            Sprite::triangle([Vec2::ZERO, vec2(70.0, 0.0), vec2(10.0, 60.0)], colors),
        ];
        let place = |id: i32| {
            let at = camera.position + (vec2(rng.f32(), rng.f32()) - 0.5) * 100.0;
            kinds[id as usize % kinds.len()].at(at).rotation(rng.f32() * 6.0).id(id)
        };
        let sprites: Vec<Sprite> = (0..30).map(place).collect();
        let scene_of = |ids: std::ops::Range<usize>| {
            let mut scene = Scene::new(Color::BLACK);
            scene.set_camera(camera);
            scene.set_threshold(0.3);
            for id in ids {
                match id < 18 {
                    true => scene.sprite(sprites[id]),
                    false => scene.with_material(&halved, |scene| scene.sprite(sprites[id])),
                }
            }
            scene
        };
        gpu.painter.set_path(DrawPath::Raster);
        let alone: Vec<Picture> = (0..30).map(|id| gpu.draw(&canvas, &scene_of(id..id + 1))).collect::<Result<_>>()?;
        let mut scene = scene_of(0..18);
        scene.with_material(&halved, |scene| scene.extend(sprites[18..].iter().copied()));
        cover(&mut scene);
        let (mut found, mut doubtful) = (0, 0);
        for side in [1, 3, 8, 8, 20, 20, 20, 40, 90, 150] {
            let rect = Rect::new(rng.i32(10..90) - side as i32 / 3, rng.i32(10..90) - side as i32 / 3, side, side);
            // Rasterising snaps corners to a grid, so a sprite that only just reaches the rectangle may go either way.
            let within = |margin: i32| {
                let side = side.saturating_add_signed(2 * margin);
                let rect = Rect::new(rect.x - margin, rect.y - margin, side, side).intersect(EXTENT.rect());
                let pixels = || {
                    (0..rect.height).flat_map(|y| (0..rect.width).map(move |x| (rect.x as u32 + x, rect.y as u32 + y)))
                };
                alone
                    .iter()
                    .flat_map(|picture| pixels().map(|(x, y)| picture.id(x, y)).find(|&id| id >= 0))
                    .collect::<BTreeSet<i32>>()
            };
            let [_, all] = pick(gpu, &mut picker, &canvas, &scene, rect)?.map(BTreeSet::from_iter);
            assert!(all.is_superset(&within(-1)) && all.is_subset(&within(1)), "{rect}: {all:?}, not {:?}", within(0));
            (found, doubtful) = (found + all.len(), doubtful + all.symmetric_difference(&within(0)).count());
        }
        assert!(found > 60 && doubtful <= 2, "{found} found, {doubtful} doubtful");
        Ok(())
    });
}

#[test]
fn retained_and_gpu_resident_sprites_are_found_however_many_are_stacked() {
    const EACH: i32 = 40_000;
    with_gpu(|gpu| {
        let (dot, canvas, mut picker) = (gpu.solid(1, 1, RED)?, gpu.canvas(100, 2)?, Picker::new(&gpu.device)?);
        let sprites =
            |first: i32| (first..first + EACH).map(|id| Sprite::new(&dot).at([(id % 200) as f32, 0.0]).id(id));
        let (mut retained, mut scene) = (Retained::new(), Scene::new(Color::BLACK));
        sprites(0).try_for_each(|sprite| retained.insert(sprite).map(drop))?;
        scene.retained(&retained, 0);
        scene.sprite_buffer(&SpriteBuffer::new(&gpu.device, sprites(EACH))?, 0);
        scene.extend(sprites(2 * EACH));
        let [visible, all] = pick(gpu, &mut picker, &canvas, &scene, Rect::new(10, 0, 500, 1))?;
        assert_eq!(visible.len(), 90);
        assert!(all.into_iter().eq((0..3 * EACH).filter(|id| (10..100).contains(&(id % 200)))));
        Ok(())
    });
}

#[test]
fn one_pixel_at_the_far_end_of_a_huge_hidden_sprite_is_found() {
    with_gpu(|gpu| {
        let canvas = Canvas::new(&gpu.device, &CanvasDesc { ids: true, ..CanvasDesc::new(Extent::new(2048, 1100)) })?;
        let corner = Bitmap::from_fn(Extent::new(64, 100), |x, y| if (x, y) == (63, 99) { WHITE } else { [0; 4] });
        let (corner, mut picker) =
            (gpu.painter.add_texture_with(&corner, &TextureDesc::NEAREST)?, Picker::new(&gpu.device)?);
        let mut scene = Scene::new(None);
        scene.sprite(Sprite::new(&corner).size([2048.0, 1100.0]).id(6));
        for (height, ids) in [(1090, vec![6]), (1089, vec![])] {
            let mut frame = gpu.queue.begin_frame()?;
            let pick = picker.all(&mut frame, &mut gpu.painter, &canvas, &scene, Rect::new(0, 0, 2017, height))?;
            frame.submit()?;
            assert_eq!(pick.wait()?, ids);
        }
        Ok(())
    });
}
