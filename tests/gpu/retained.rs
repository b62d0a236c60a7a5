//! Sprites that stay on the GPU: retained layers, and buffers that a shader moves.

use ashglow::draw::{BlendMode, Camera, DrawPath, Retained, Scene, Sprite, SpriteBuffer, SpriteHandle};
use ashglow::glam::{Vec2, vec2};
use ashglow::gpu::{ComputeDesc, Dispatch, Use};
use ashglow::{Color, Misuse, Result};
use fastrand::Rng;

use crate::compositor::with_each_binner;
use crate::support::*;

#[test]
fn a_layer_under_random_changes_looks_like_its_sprites_drawn_afresh() {
    with_each_binner(|gpu| {
        let textures = [gpu.solid(9, 9, RED)?, gpu.solid(9, 9, [0, 200, 0, 160])?, gpu.solid(2100, 1, BLUE)?];
        let (canvas, mut rng) = (gpu.canvas(48, 40)?, Rng::with_seed(1));
        let random = |rng: &mut Rng| {
            let size = if rng.u8(..) == 0 { 300.0 } else { 12.0 };
            let sprite = Sprite::new(&textures[rng.usize(..41) / 20]).size([size, 12.0]).id(rng.i32(0..));
            let sprite = sprite.blend(if rng.u8(..40) == 0 { BlendMode::Add } else { BlendMode::Normal });
            sprite.at((vec2(rng.f32(), rng.f32()) * 600.0).round())
        };
        let (mut layer, mut model) = (Retained::new(), Vec::<(SpriteHandle, Sprite)>::new());
        for round in 0..9 {
            // Enough come and go that the buffer grows, and that the gaps are closed.
            for _ in 0..if round == 0 { 4000 } else { 900 } {
                let (sprite, other) = (random(&mut rng), random(&mut rng));
                model.push((layer.insert(sprite)?, sprite));
                let index = rng.usize(..model.len());
                match rng.u8(..3) {
                    0 => layer.set(model[index].0, other).map(|()| model[index].1 = other)?,
                    1 => layer.remove(model.remove(index).0)?,
                    _ => {}
                }
            }
            // Zoomed out, so much is in view that the layer is drawn whole.
            let camera = Camera {
                zoom: [1.0, 1.0, 0.125][round % 3],
                position: Vec2::splat(rng.u8(..) as f32 * 2.0),
                ..Camera::default()
            };
            let [mut kept, mut afresh] = [(); 2].map(|()| Scene::new(Color::BLACK));
            for scene in [&mut kept, &mut afresh] {
                scene.sprite(Sprite::new(&textures[1]).layer(3));
                scene.sprite(Sprite::new(&textures[0]).size([30.0; 2]).layer(-1));
                scene.set_camera(camera);
            }
            kept.retained(&layer, 0);
            afresh.extend(model.iter().map(|&(_, sprite)| sprite));
            gpu.on_each_path(|gpu| {
                gpu.painter.draw(&mut gpu.queue.begin_frame()?, &canvas, &kept)?;
                assert!(gpu.draw(&canvas, &kept)? == gpu.draw(&canvas, &afresh)?, "round {round}");
                Ok(())
            })?;
            assert_eq!(layer.len(), model.len());
        }
        Ok(())
    });
}

#[test]
fn a_large_layer_costs_what_is_in_view_and_what_changed() {
    const COUNT: u64 = 200_000;
    with_each_binner(|gpu| {
        let (red, blue, canvas) = (gpu.solid(8, 8, RED)?, gpu.solid(8, 8, BLUE)?, gpu.canvas(32, 32)?);
        let (mut layer, mut scene) = (Retained::new(), Scene::new(Color::BLACK));
        let place = |i: u64| vec2((i % 500) as f32, (i / 500) as f32) * 8.0;
        let handles = (0..COUNT).map(|i| layer.insert(Sprite::new(&red).at(place(i)).id(i as i32)));
        let handles = handles.collect::<Result<Vec<_>>>()?;
        scene.set_camera(Camera { position: place(150_250), ..Camera::default() });
        scene.retained(&layer, 0);
        gpu.painter.set_path(DrawPath::Raster);
        let before = gpu.device.memory_in_use();
        for _ in 0..5 {
            gpu.draw(&canvas, &scene)?;
        }
        assert!(gpu.device.memory_in_use() - before < COUNT * 64);
        gpu.on_each_path(|gpu| {
            layer.set(handles[150_250], Sprite::new(&red))?;
            assert_eq!(gpu.draw(&canvas, &scene)?.id(0, 0), -1);
            layer.set(handles[150_250], Sprite::new(&blue).at(place(150_250)).id(5))?;
            let picture = gpu.draw(&canvas, &scene)?;
            assert_eq!((picture.color(0, 0), picture.id(0, 0), picture.id(31, 31)), (BLUE, 5, 151_753));
            assert!(gpu.queue.last_frame().counters().bytes_uploaded < 2000);
            Ok(())
        })
    });
}

#[test]
fn stale_handles_and_sprites_with_layers_are_refused() -> Result<()> {
    let (mut layer, mut other, dot) = (Retained::new(), Retained::new(), Sprite::rounded_box([1.0; 2], 0.0, 0.0));
    let (first, foreign) = (layer.insert(dot)?, other.insert(dot)?);
    assert_misuse(layer.set(foreign, dot), Misuse::Stale, &["another layer's"]);
    layer.remove(first)?;
    let second = layer.insert(dot)?;
    assert_misuse(layer.remove(first), Misuse::Stale, &["removed"]);
    assert_misuse(layer.insert(dot.layer(2)), Misuse::Value, &["layer"]);
    assert_misuse(layer.set(second, dot.depth(0.5)), Misuse::Value, &["depth"]);
    assert!(layer.contains(second) && layer.len() == 1);
    layer.clear();
    layer.insert(dot)?;
    assert!(!layer.contains(first) && !layer.contains(second));
    Ok(())
}

#[test]
fn sprites_that_a_shader_moves_are_drawn_and_picked_where_it_left_them() {
    with_gpu(|gpu| {
        let (white, canvas) = (gpu.solid(2, 2, WHITE)?, gpu.canvas(40, 40)?);
        let place = |i: i32| vec2((i % 15) as f32, (i / 15) as f32) * 2.0;
        let buffer = SpriteBuffer::new(&gpu.device, (0..300).map(|i| Sprite::new(&white).at(place(i)).id(i)))?;
        let step = gpu.compute(
            "#include \"ashglow/instance.glsl\"
            layout(local_size_x = 1) in;
            layout(binding = 0) buffer Sprites { Instance sprites[]; };
            void main() {
                uint i = gl_GlobalInvocationID.x;
                sprites[i].center.x += 3.0;
                sprites[i].tint = i == 299u ? 0xff0000ffu : ~0u;
                sprites[i].size *= i == 0u ? 0.0 : 1.0;
            }",
        )?;
        let (mut scene, mut moved) = (Scene::new(Color::BLACK), 0);
        scene.sprite_buffer(&buffer, 0);
        scene.sprite(Sprite::new(&white).size([40.0; 2]).tint(BLUE).layer(-1).id(1000));
        gpu.on_each_path(|gpu| {
            let part = &buffer.parts()[0];
            let dispatch = Dispatch { bindings: &[part.into()], ..Dispatch::groups(buffer.len() as u32, 1, 1) };
            let desc = ComputeDesc { name: "move", uses: &[Use::write(part)] };
            gpu.frame(|frame| frame.compute(&desc, |pass| pass.dispatch(&step, &dispatch)))?;
            moved += 3;
            let picture = gpu.draw(&canvas, &scene)?;
            let seen = [(0, 0), (2, 0), (29, 39), (30, 39)]
                .map(|(x, y)| (picture.color(moved + x, y), picture.id(moved + x, y)));
            assert_eq!(seen, [(BLUE, 1000), (WHITE, 1), (RED, 299), (BLUE, 1000)]);
            Ok(())
        })
    });
}

#[test]
fn the_order_holds_from_one_buffer_to_the_next() {
    with_gpu(|gpu| {
        let (red, canvas, last) = (gpu.solid(1, 1, RED)?, gpu.canvas(4, 1)?, SpriteBuffer::PART_LEN as i32 + 1);
        // Four sprites straddle the end of the first buffer, each a pixel shorter than the one before. No other shows.
        let sprite = |id: i32| Sprite::new(&red).size([(last + 1 - id) as f32, 1.0]).id(id);
        let sprites = (0..=last).map(|id| if id > last - 4 { sprite(id) } else { sprite(id).at(Vec2::NAN) });
        let (buffer, mut layer) = (SpriteBuffer::new(&gpu.device, sprites.clone())?, Retained::new());
        let handle = sprites.map(|sprite| layer.insert(sprite)).last().unwrap()?;
        let [mut buffered, mut retained] = [(); 2].map(|()| Scene::new(Color::BLACK));
        buffered.sprite_buffer(&buffer, 0);
        retained.retained(&layer, 0);
        gpu.on_each_path(|gpu| {
            layer.set(handle, sprite(last))?;
            assert_eq!(gpu.draw(&canvas, &buffered)?.ids, [last, last - 1, last - 2, last - 3]);
            assert_eq!(gpu.draw(&canvas, &retained)?.ids, [last, last - 1, last - 2, last - 3]);
            layer.set(handle, sprite(last).at([3.0, 0.0]))?;
            assert_eq!(gpu.draw(&canvas, &retained)?.ids, [last - 1, last - 1, last - 2, last]);
            Ok(())
        })
    });
}
