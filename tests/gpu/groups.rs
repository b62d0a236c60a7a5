//! Groups: opacity, blend modes, soft masks and effects.

use std::collections::BTreeSet;
use std::sync::Arc;

use ashglow::draw::effects::{Bloom, Blur, Chain, ColorMatrix, Effect, Trails};
use ashglow::draw::*;
use ashglow::glam::{DVec4, vec2};
use ashglow::gpu::{Format, Output};
use ashglow::{Bitmap, Color, Error, Extent, Misuse, Rect, Result};
use fastrand::Rng;

use crate::finishes::floats;
use crate::materials::material;
use crate::support::*;
use crate::w3c;

const SIDE: u32 = 40;

fn unit(bytes: [u8; 4]) -> DVec4 {
    DVec4::from_array(bytes.map(f64::from)) / 255.0
}

fn bytes(color: DVec4) -> [u8; 4] {
    color.to_array().map(|value| (value * 255.0).round() as u8)
}

fn block(rect: Rect) -> Sprite {
    Sprite::rectangle(rect.extent().as_vec2()).at(rect.origin())
}

#[track_caller]
fn assert_alike(got: &Picture, wanted: &Picture, levels: u8) {
    got.colors.iter().zip(&wanted.colors).for_each(|(&got, &wanted)| assert_near(got, wanted, levels));
    assert_eq!(got.ids, wanted.ids);
}

#[test]
fn every_blend_mode_follows_the_w3c_formulas() {
    with_gpu(|gpu| {
        // Each pixel is another pair of colours, with black, white, greys and all kinds of alpha among them.
        let mut rng = Rng::with_seed(1);
        let mut level = move || [0, 255, 128, rng.u8(..), rng.u8(..), rng.u8(..)][rng.usize(..6)];
        let canvas = gpu.canvas(64, 32)?;
        let mut random = || Bitmap::from_fn(canvas.extent(), |_, _| [level(), level(), level(), level().max(level())]);
        let [under, over] =
            [random(), random()].map(|bitmap| gpu.painter.add_texture_with(&bitmap, &TextureDesc::NEAREST));
        let (under, over) = (Sprite::new(&under?), Sprite::new(&over?));
        let mut alone = |sprite| {
            let mut scene = Scene::new(Color::TRANSPARENT);
            scene.sprite(sprite);
            gpu.draw(&canvas, &scene).map(|picture| picture.colors)
        };
        let (backdrops, sources) = (alone(under)?, alone(over)?);
        for mode in w3c::MODES.into_iter().chain([GroupBlend::Add]) {
            for opacity in [1.0, 0.6] {
                println!("{mode:?} at {opacity}");
                let mut scene = Scene::new(Color::TRANSPARENT);
                scene.sprite(under);
                scene.with_group(Group::new().blend(mode).opacity(opacity), |scene| scene.sprite(over));
                for ((got, &source), &backdrop) in
                    gpu.draw(&canvas, &scene)?.colors.iter().zip(&sources).zip(&backdrops)
                {
                    let wanted = w3c::composite(mode, unit(source) * f64::from(opacity), unit(backdrop));
                    assert_near(*got, bytes(wanted), 1);
                }
            }
        }
        Ok(())
    });
}

/// A scene whose picture is easy to work out, pixel by pixel.
enum Node {
    Block {
        rect: Rect,
        color: [u8; 4],
        id: i32,
        layer: i32,
    },
    Group {
        opacity: f32,
        blend: GroupBlend,
        layer: i32,
        contents: Vec<Node>,
    },
    SoftMask {
        side: Mask,
        shape: Vec<Node>,
        contents: Vec<Node>,
    },
    /// One node, within a hard mask or else a scissor.
    Clipped {
        rect: Rect,
        side: Option<Mask>,
        node: Box<Node>,
    },
}

fn holds(rect: Rect, x: i32, y: i32) -> bool {
    rect.contains(Rect::new(x, y, 1, 1))
}

impl Node {
    fn rect(rng: &mut Rng) -> Rect {
        Rect::new(rng.i32(-10..30), rng.i32(-10..30), rng.u32(8..35), rng.u32(8..35))
    }

    fn some(rng: &mut Rng, depth: u32) -> Vec<Self> {
        (0..rng.usize(1..5)).map(|_| Self::random(rng, depth)).collect()
    }

    fn random(rng: &mut Rng, depth: u32) -> Self {
        let side = [Mask::Inside, Mask::Outside][rng.usize(..2)];
        let layer = rng.i32(-1..2);
        match if depth == 0 { 0 } else { rng.u32(..8) } {
            0..3 => {
                let color = [rng.u8(..), rng.u8(..), rng.u8(..), [255, 200, 40][rng.usize(..3)]];
                Self::Block { rect: Self::rect(rng), color, id: rng.i32(-1..1000).max(-1), layer }
            }
            3..6 => {
                let blends = [GroupBlend::Normal, GroupBlend::Normal, GroupBlend::Multiply, GroupBlend::Exclusion];
                let opacity = [1.0, 1.0, 0.3, 0.8, 0.0][rng.usize(..5)];
                Self::Group { opacity, blend: blends[rng.usize(..4)], layer, contents: Self::some(rng, depth - 1) }
            }
            6 => {
                let shape = Self::Block {
                    rect: Self::rect(rng),
                    color: [9, 9, 9, [255, 180, 70][rng.usize(..3)]],
                    id: 5000,
                    layer,
                };
                Self::SoftMask { side, shape: vec![shape], contents: Self::some(rng, depth - 1) }
            }
            _ => {
                let side = rng.bool().then_some(side);
                Self::Clipped { rect: Self::rect(rng), side, node: Self::random(rng, depth - 1).into() }
            }
        }
    }

    fn add(&self, scene: &mut Scene) {
        let all = |nodes: &[Self], scene: &mut Scene| nodes.iter().for_each(|node| node.add(scene));
        match self {
            &Self::Block { rect, color, id, layer } => scene.sprite(block(rect).tint(color).id(id).layer(layer)),
            Self::Group { opacity, blend, layer, contents } => {
                scene.with_group(Group::new().opacity(*opacity).blend(*blend).layer(*layer), |scene| {
                    all(contents, scene)
                });
            }
            Self::SoftMask { side, shape, contents } => {
                scene.with_soft_mask(*side, |scene| all(shape, scene), |scene| all(contents, scene));
            }
            Self::Clipped { rect, side: None, node } => scene.with_scissor(*rect, |scene| node.add(scene)),
            Self::Clipped { rect, side: Some(side), node } => {
                scene.with_mask(*side, |scene| scene.sprite(block(*rect)), |scene| node.add(scene));
            }
        }
    }

    fn layer(&self) -> i32 {
        match self {
            Self::Block { layer, .. } | Self::Group { layer, .. } => *layer,
            Self::SoftMask { contents, .. } => contents.iter().map(Self::layer).max().unwrap(),
            Self::Clipped { node, .. } => node.layer(),
        }
    }

    /// The colour of a pixel, and every id that was written to it, in order.
    fn pixel(nodes: &[Self], x: i32, y: i32) -> (DVec4, Vec<i32>) {
        let mut sorted: Vec<_> = nodes.iter().collect();
        sorted.sort_by_key(|node| node.layer());
        let mut pixel = (DVec4::ZERO, Vec::new());
        sorted.iter().for_each(|node| node.lay_over(&mut pixel, x, y));
        pixel
    }

    fn lay_over(&self, pixel: &mut (DVec4, Vec<i32>), x: i32, y: i32) {
        let (blend, color, ids) = match self {
            &Self::Block { rect, color, id, .. } if holds(rect, x, y) => {
                let premultiplied = unit(color).with_w(1.0) * unit(color).w;
                (GroupBlend::Normal, premultiplied, if color[3] >= 128 { vec![id] } else { vec![] })
            }
            Self::Group { opacity, blend, contents, .. } if *opacity > 0.0 => {
                let (color, ids) = Self::pixel(contents, x, y);
                (*blend, color * f64::from(*opacity), ids)
            }
            Self::SoftMask { side, shape, contents } => {
                let alpha = Self::pixel(shape, x, y).0.w;
                let factor = if *side == Mask::Inside { alpha } else { 1.0 - alpha };
                let (color, ids) = Self::pixel(contents, x, y);
                (GroupBlend::Normal, color * factor, if factor >= 0.5 { ids } else { vec![] })
            }
            Self::Clipped { rect, side, node } if holds(*rect, x, y) != (*side == Some(Mask::Outside)) => {
                return node.lay_over(pixel, x, y);
            }
            _ => return,
        };
        pixel.0 = w3c::composite(blend, color, pixel.0);
        pixel.1.extend(ids);
    }
}

#[test]
fn nested_groups_masks_and_scissors_give_the_colours_ids_and_picks_of_a_model() {
    with_gpu(|gpu| {
        let (canvas, mut picker) = (gpu.canvas(SIDE, SIDE)?, Picker::new(&gpu.device)?);
        for seed in 0..60 {
            println!("seed {seed}");
            let nodes: Vec<_> = (0..2).flat_map(|half| Node::some(&mut Rng::with_seed(2 * seed + half), 3)).collect();
            let mut scene = Scene::new(Color::TRANSPARENT);
            nodes.iter().for_each(|node| node.add(&mut scene));
            let pixels: Vec<_> =
                (0..SIDE * SIDE).map(|at| Node::pixel(&nodes, (at % SIDE) as i32, (at / SIDE) as i32)).collect();
            let wanted = Picture {
                extent: canvas.extent(),
                colors: pixels.iter().map(|(color, _)| bytes(*color)).collect(),
                ids: pixels.iter().map(|(_, ids)| ids.last().copied().unwrap_or(-1)).collect(),
            };
            gpu.on_each_path(|gpu| gpu.draw(&canvas, &scene).map(|got| assert_alike(&got, &wanted, 4)))?;

            let mut frame = gpu.queue.begin_frame()?;
            let all = picker.all(&mut frame, &mut gpu.painter, &canvas, &scene, canvas.extent().rect())?;
            frame.submit()?;
            let wanted: BTreeSet<i32> = pixels.iter().flat_map(|(_, ids)| ids).copied().filter(|&id| id >= 0).collect();
            assert_eq!(all.wait()?, Vec::from_iter(wanted));
        }
        Ok(())
    });
}

#[test]
fn whatever_a_scene_can_hold_looks_the_same_in_a_group_on_any_target() {
    with_gpu(|gpu| {
        let art = Bitmap::from_fn(Extent::new(8, 4), |x, y| [x as u8 * 30, y as u8 * 60, 99, 255]);
        let texture = gpu.painter.add_texture_with(&art, &TextureDesc::NEAREST)?;
        let mut data = MapData::new(Grid::orthogonal(Extent::new(4, 4)));
        let first = data.add_tileset(art, Extent::new(4, 4));
        let cells = Cells::from_fn(Rect::new(1, 1, 4, 3), |cell| Tile(first.0 + (cell.x as u32 & 1)))?;
        data.layers.push(MapLayer::new("tiles", LayerContent::Tiles(cells)));
        let mut map = TileMap::new(&mut gpu.painter, data, &TextureDesc::NEAREST)?;
        map.set_first_id(100)?;
        let mut retained = Retained::new();
        retained.insert(Sprite::new(&texture).at([25.0, 5.0]).id(1))?;
        let swapped = material("vec4 material(vec4 color) { return color.bgra; }", &[])?;

        let extent = Extent::new(61, 47);
        let contents = |scene: &mut Scene| {
            scene.set_camera(Camera { zoom: 1.5, ..Camera::centered_on([20.25, 16.0]) });
            scene.tile_map(&map, extent);
            scene.retained(&retained, 0);
            scene.sprite(Sprite::circle(4.0).at([10.0, 22.0]).id(2).depth(0.2));
            scene.sprite(Sprite::circle(4.0).at([12.0, 22.0]).tint(RED).id(3).depth(0.7));
            scene.sprite(Sprite::triangle([vec2(20.1, 18.2), vec2(30.3, 20.1), vec2(24.2, 27.3)], [Color::WHITE; 3]));
            scene.with_material(&swapped, |scene| scene.sprite(Sprite::new(&texture).at([28.0, 12.0]).id(4)));
            scene.text(Text::new("Hi").size(9.0).at([14.0, 8.0]).id(5));
        };
        let usual = CanvasDesc { ids: true, depth_stencil: true, ..CanvasDesc::new(extent) };
        for desc in [usual, CanvasDesc { samples: 4, ..usual }, CanvasDesc { format: Format::Rgba8Srgb, ..usual }] {
            let canvas = Canvas::new(&gpu.device, &desc)?;
            let [mut plain, mut grouped] = [(); 2].map(|()| Scene::new(Color::hex(0x204060)));
            contents(&mut plain);
            grouped.with_group(Group::new(), contents);
            gpu.on_each_path(|gpu| {
                // Samples that two edges share are averaged before the background is known.
                let levels = if desc.samples > 1 { 8 } else { 2 };
                assert_alike(&gpu.draw(&canvas, &grouped)?, &gpu.draw(&canvas, &plain)?, levels);
                Ok(())
            })?;
        }
        Ok(())
    });
}

#[test]
fn a_group_brings_its_own_depth_and_stencil_and_keeps_blend_modes_to_itself() {
    with_gpu(|gpu| {
        let canvas = Canvas::new(&gpu.device, &CanvasDesc::new(Extent::new(4, 1)))?;
        let column = |x| block(Rect::new(x, 0, 1, 1));
        let mut scene = Scene::new(Color::WHITE);
        scene.with_group(Group::new(), |scene| {
            scene.extend([column(0).tint(RED).depth(0.1), column(3).tint(GREEN), column(0).tint(BLUE).depth(0.9)]);
        });
        scene.with_group(Group::new(), |scene| {
            let wide = block(Rect::new(0, 0, 4, 1)).tint(BLUE);
            scene.with_mask(Mask::Inside, |scene| scene.sprite(column(1)), |scene| scene.sprite(wide));
        });
        scene.with_group(Group::new(), |scene| scene.sprite(column(2).tint(BLACK).blend(BlendMode::Multiply)));
        assert_eq!(gpu.draw(&canvas, &scene)?.colors, [RED, BLUE, WHITE, GREEN]);
        Ok(())
    });
}

#[test]
fn what_is_under_a_group_shows_and_is_picked_through_a_hole_and_is_not_subtracted_from() {
    with_gpu(|gpu| {
        let columns = |x, count| block(Rect::new(x, 0, count, 1));
        let mut scene = Scene::new(Color::BLACK);
        scene.sprite(columns(0, 4).tint(RED).id(1));
        scene.with_group(Group::new(), |scene| {
            scene.extend([columns(0, 2).tint(BLUE).id(2), columns(2, 1).tint(GREEN)]);
            scene.extend([
                columns(1, 1).blend(BlendMode::Erase),
                columns(3, 1).blend(BlendMode::Subtract).pick_through(),
            ]);
        });
        for format in [Format::Rgba8, Format::Rgba16Float] {
            let desc = CanvasDesc { format, ids: true, ..CanvasDesc::new(Extent::new(4, 1)) };
            let canvas = Canvas::new(&gpu.device, &desc)?;
            gpu.on_each_path(|gpu| {
                let colors = floats(gpu, &canvas, &scene)?.into_iter().map(|color| bytes(color.as_dvec4()));
                assert_eq!(Vec::from_iter(colors), [BLUE, RED, GREEN, RED]);
                assert_eq!(gpu.read::<i32>(canvas.ids().unwrap())?, [2, 1, -1, 1]);
                Ok(())
            })?;
        }
        Ok(())
    });
}

#[test]
fn effects_spread_past_the_contents_and_read_past_the_target_and_the_scissor() {
    with_gpu(|gpu| {
        let blur = Blur { radius: 6.0 };
        let shapes = [Rect::new(-5, 4, 4, 9), Rect::new(20, 10, 8, 8), Rect::new(31, 30, 5, 20)];
        let contents = |scene: &mut Scene| scene.extend(shapes.map(|rect| block(rect).tint(RED).id(7)));
        // The same, from an image that has room for all of it.
        let large = gpu.canvas(SIDE + 40, SIDE + 40)?;
        let mut scene = Scene::new(Color::TRANSPARENT);
        scene.with_camera(Camera { position: vec2(-20.0, -20.0), ..Camera::default() }, contents);
        let ids = gpu.draw(&large, &scene)?;
        gpu.frame(|frame| Chain::new().apply(frame, &[&blur, &ColorMatrix::INVERT], large.color(), large.color()))?;
        let wanted = Picture { colors: gpu.read(large.color())?, ..ids };

        let (canvas, scissor) = (gpu.canvas(SIDE, SIDE)?, Rect::new(0, 0, 30, SIDE));
        scene.reset(Color::TRANSPARENT);
        let group = Group::new().effect(blur).effect(ColorMatrix::INVERT);
        scene.with_scissor(scissor, |scene| scene.with_group(group, contents));
        let got = gpu.draw(&canvas, &scene)?;
        for (x, y) in (0..SIDE).flat_map(|x| (0..SIDE).map(move |y| (x, y))) {
            let inside = x < scissor.width;
            assert_near(got.color(x, y), if inside { wanted.color(x + 20, y + 20) } else { [0; 4] }, 2);
            assert_eq!(got.id(x, y), if inside { wanted.id(x + 20, y + 20) } else { -1 });
        }
        assert!(got.color(0, 8)[3] > 30 && got.color(29, 35)[3] > 30);
        Ok(())
    });
}

#[test]
fn a_glow_has_faded_before_its_group_ends() {
    with_gpu(|gpu| {
        let canvas = gpu.canvas(200, 200)?;
        let mut scene = Scene::new(Color::BLACK);
        let group = Group::new().effect(Bloom { radius: 30.0, strength: 4.0, ..Bloom::default() });
        scene.with_group(group, |scene| scene.sprite(block(Rect::new(90, 90, 20, 20))));
        let picture = gpu.draw(&canvas, &scene)?;
        let row: Vec<u8> = (0..90).map(|x| picture.color(x, 100)[0]).collect();
        assert!(row[80] > 30 && row.iter().find(|&&level| level > 0) <= Some(&2), "{row:?}");
        Ok(())
    });
}

#[test]
fn an_effect_with_a_history_keeps_it_while_its_contents_move_and_vanish() {
    with_gpu(|gpu| {
        let (canvas, trails) = (gpu.canvas(SIDE, 4)?, Arc::new(Trails::new(1.0)));
        let group =
            Group::new().effect_with(move |frame, chain, from, to| trails.after(1.0).record(frame, chain, from, to));
        let mut draw = |x: Option<i32>| {
            let mut scene = Scene::new(Color::BLACK);
            scene.with_group(group.clone(), |scene| scene.extend(x.map(|x| block(Rect::new(x, 0, 2, 2)))));
            gpu.draw(&canvas, &scene)
                .map(|picture| [0, 30].map(|x| (f32::from(picture.color(x, 0)[0]) / 32.0).round() as u8))
        };
        assert_eq!([draw(Some(0))?, draw(Some(30))?, draw(None)?], [[8, 0], [4, 8], [2, 4]]);
        Ok(())
    });
}

#[test]
fn groups_cost_their_bounds_share_passes_and_give_their_memory_back() {
    with_gpu(|gpu| {
        let canvas = Canvas::new(&gpu.device, &CanvasDesc::new(Extent::new(1024, 1024)))?;
        gpu.painter.set_path(DrawPath::Raster);
        let measure = |gpu: &mut Gpu, group: Group, count: i32, side: u32| -> Result<(Vec<String>, u64)> {
            let mut scene = Scene::new(Color::BLACK);
            scene.set_name("hud");
            for index in 0..count {
                let rect = Rect::new(index % 10 * 100, index / 10 * 100, side, side);
                scene.with_group(group.clone(), |scene| scene.sprite(block(rect).size([side as f32; 2])));
            }
            let mut frame = gpu.queue.begin_frame()?;
            gpu.painter.draw(&mut frame, &canvas, &scene)?;
            let passes = frame.log().passes().map(|pass| pass.name.to_owned()).collect();
            frame.submit()?.wait()?;
            Ok((passes, gpu.device.memory_in_use()))
        };
        measure(gpu, Group::new(), 100, 10)?;
        let (passes, before) = measure(gpu, Group::new(), 100, 10)?;
        assert_eq!(passes, ["hud"]);

        let (passes, memory) = measure(gpu, Group::new().opacity(0.5), 100, 10)?;
        assert_eq!(passes, ["groups", "hud"]);
        assert!(memory < before + (1 << 19), "{before} became {memory}");
        let (passes, _) = measure(gpu, Group::new().blend(GroupBlend::Multiply), 100, 10)?;
        assert!(passes.len() <= 5, "{passes:?}");
        let (_, memory) = measure(gpu, Group::new().opacity(0.5), 10, 1024)?;
        assert!(memory < before + (16 << 20), "{before} became {memory}");

        let later: Result<Vec<_>> = (0..40).map(|_| measure(gpu, Group::new(), 1, 10)).collect();
        assert!(later?[39].1 < before + (1 << 18));
        Ok(())
    });
}

#[test]
fn what_a_group_cannot_do_is_refused_by_name() {
    fn nest(scene: &mut Scene, depth: u32) {
        match depth {
            0 => scene.sprite(Sprite::rectangle([1.0; 2])),
            _ => scene.with_group(Group::new().opacity(0.999), |scene| nest(scene, depth - 1)),
        }
    }
    with_gpu(|gpu| {
        let canvas = gpu.canvas(2, 2)?;
        let mut scene = Scene::new(Color::BLACK);
        nest(&mut scene, 64);
        assert!(gpu.draw(&canvas, &scene)?.color(0, 0)[0] > 200);
        nest(&mut scene, 65);
        assert!(matches!(gpu.draw(&canvas, &scene), Err(Error::Limit(why)) if why.contains("64")));

        scene.reset(None);
        scene.with_mask(Mask::Inside, |scene| nest(scene, 1), |_| {});
        assert_misuse(gpu.draw(&canvas, &scene), Misuse::Order, &["with_soft_mask"]);

        let source = "layout(location = 1) out vec4 glow; vec4 material(vec4 color) { glow = color; return color; }";
        let target = gpu.framebuffer(2, 2, &[Format::Rgba8, Format::Rgba8])?;
        scene.reset(None);
        scene.with_material(&material(source, &[Output::REPLACE])?, |scene| nest(scene, 1));
        let mut frame = gpu.queue.begin_frame()?;
        assert_misuse(gpu.painter.draw(&mut frame, &target, &scene), Misuse::MissingAttachment, &["attachment 1"]);
        Ok(())
    });
}
