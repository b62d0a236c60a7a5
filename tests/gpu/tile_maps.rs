//! Tile maps: flips, seams, edits, ids, and that every way of drawing a layer gives the same picture.

use std::time::Duration;

use ashglow::draw::*;
use ashglow::glam::{BVec2, IVec2, Vec2, ivec2, vec2};
use ashglow::gpu::{Filter, Format, Stage};
use ashglow::{Bitmap, Color, Extent, Misuse, Rect, Result};

use crate::support::*;

/// A map of one layer, with the tiles of `image` numbered from 1.
pub fn map_of(image: Bitmap, cell: Extent, area: Rect, tile: impl FnMut(IVec2) -> Tile) -> Result<MapData> {
    let mut data = MapData::new(Grid::orthogonal(cell));
    data.add_tileset(image, cell);
    data.layers.push(MapLayer::new("ground", LayerContent::Tiles(Cells::from_fn(area, tile)?)));
    Ok(data)
}

/// Tiles of one pixel: 1 is red, 2 green and 3 blue.
fn dots(area: Rect, tile: impl FnMut(IVec2) -> Tile) -> Result<MapData> {
    map_of(bitmap(3, &[RED, GREEN, BLUE]), Extent::new(1, 1), area, tile)
}

fn load(gpu: &mut Gpu, data: MapData, desc: &TextureDesc) -> Result<TileMap> {
    let mut map = TileMap::new(&mut gpu.painter, data, desc)?;
    map.set_first_id(100).map(|()| map)
}

fn scene_of(map: &TileMap, canvas: &Canvas, camera: Camera) -> Scene {
    let mut scene = Scene::new(Color::BLACK);
    scene.set_camera(camera);
    scene.tile_map(map, canvas.extent());
    scene
}

/// With a material of the user's, every cell is a sprite.
fn plain_material() -> Result<Material> {
    Material::new(
        &glsl(Stage::Fragment, "#include \"ashglow/material.glsl\"\nvec4 material(vec4 c) { return c; }"),
        &[],
    )
}

fn as_sprites(map: &TileMap, canvas: &Canvas, camera: Camera, material: &Material) -> Scene {
    let mut scene = Scene::new(Color::BLACK);
    scene.set_camera(camera);
    scene.with_material(material, |scene| scene.tile_map(map, canvas.extent()));
    scene
}

#[test]
fn flipped_tiles_are_turned_as_tiled_turns_them() {
    with_gpu(|gpu| {
        let [a, b, c, d] = [RED, GREEN, BLUE, WHITE];
        let gids = [0xA000_0001, 0xE000_0001, 0x8000_0001, 0x2000_0001];
        let data = map_of(bitmap(2, &[a, b, c, d]), Extent::new(2, 2), Rect::new(0, 0, 1, 4), |cell| {
            Tile(gids[cell.y as usize])
        })?;
        let (map, canvas, material) = (load(gpu, data, &TextureDesc::NEAREST)?, gpu.canvas(2, 8)?, plain_material()?);
        gpu.on_each_path(|gpu| {
            for scene in
                [scene_of(&map, &canvas, Camera::default()), as_sprites(&map, &canvas, Camera::default(), &material)]
            {
                assert_eq!(
                    gpu.draw(&canvas, &scene)?.colors,
                    [[c, a, d, b], [d, b, c, a], [b, a, d, c], [a, c, b, d]].concat()
                );
            }
            Ok(())
        })
    });
}

#[test]
fn an_edit_may_flip_the_first_tile_of_a_layer_that_had_no_flips() {
    with_gpu(|gpu| {
        let data = map_of(bitmap(2, &[RED, GREEN]), Extent::new(2, 1), Rect::new(0, 0, 1, 1), |_| Tile(1))?;
        let (mut map, canvas) = (load(gpu, data, &TextureDesc::NEAREST)?, gpu.canvas(2, 1)?);
        assert_eq!(gpu.draw(&canvas, &scene_of(&map, &canvas, Camera::default()))?.colors, [RED, GREEN]);
        map.set_tile(0, IVec2::ZERO, Tile(1) | Tile::FLIP_X)?;
        assert_eq!(gpu.draw(&canvas, &scene_of(&map, &canvas, Camera::default()))?.colors, [GREEN, RED]);
        Ok(())
    });
}

#[test]
fn tiles_have_no_seams_and_do_not_jitter_far_from_the_origin() {
    with_gpu(|gpu| {
        // Green tiles with a mark, cut from a red sheet.
        let paint = |x, y| match (x, y) {
            (11, 11) => BLUE,
            (8..16, 8..16) => GREEN,
            _ => RED,
        };
        let (sheet, canvas) = (Bitmap::from_fn(Extent::new(24, 24), paint), gpu.canvas(37, 29)?);
        for filter in [Filter::Nearest, Filter::Linear] {
            let mut maps = Vec::new();
            for first in [0, 20_000] {
                let data = map_of(sheet.clone(), Extent::new(8, 8), Rect::new(first, first, 40, 40), |_| Tile(5))?;
                maps.push((load(gpu, data, &TextureDesc { filter, ..TextureDesc::default() })?, first as f32 * 8.0));
            }
            gpu.on_each_path(|gpu| {
                for (step, (zoom, rotation)) in
                    [(1.37, 0.0), (1.0, 0.0), (0.61, 0.0), (3.0, 0.0), (1.37, 0.5)].repeat(3).into_iter().enumerate()
                {
                    let mut pictures = Vec::new();
                    for (map, far) in &maps {
                        let camera = Camera {
                            zoom,
                            rotation,
                            ..Camera::centered_on(Vec2::splat(far + 160.0 + step as f32 * 8.0 / 64.0))
                        };
                        pictures.push(gpu.draw(&canvas, &scene_of(map, &canvas, camera))?);
                    }
                    let whole = |&[r, g, b, _]: &[u8; 4]| r == 0 && u32::from(g) + u32::from(b) >= 253;
                    assert!(pictures[0].colors.iter().all(whole), "a seam at zoom {zoom}, step {step}");
                    assert!(pictures[0] == pictures[1], "jitter at zoom {zoom}, step {step}");
                }
                Ok(())
            })?;
        }
        Ok(())
    });
}

#[test]
fn a_layer_on_the_gpu_looks_and_picks_like_its_cells_as_sprites() {
    with_gpu(|gpu| {
        let (mut random, material, canvas) = (fastrand::Rng::with_seed(7), plain_material()?, gpu.canvas(200, 150)?);
        let quarters = |x: u32, y: u32| {
            [(x / 8 * 40) as u8, (y / 4 * 60) as u8, 200, [255, 255, 160, 60, 0][(x / 8 + y / 4) as usize % 5]]
        };
        let (rows, columns) = (Stagger { columns: false, even: true }, Stagger { columns: true, even: false });
        let square = |leftward, upward| Layout::Orthogonal { leftward, upward };
        let cases = [
            (square(false, false), 8, 0.25),
            (square(false, false), 8, 0.5),
            (square(false, false), 8, 1.0),
            (square(false, false), 8, 2.0),
            (square(true, false), 12, 0.25),
            (square(false, true), 12, 0.25),
            (Layout::Isometric, 12, 0.25),
            (Layout::Staggered(rows), 12, 0.25),
            (Layout::Staggered(columns), 12, 0.25),
            (Layout::Hexagonal(columns, 4), 8, 0.25),
        ];
        for (layout, side, zoom) in cases {
            let mut data = MapData::new(Grid { layout, ..Grid::orthogonal(Extent::new(8, 8)) });
            data.add_tileset(Bitmap::from_fn(Extent::new(48, 12), quarters), Extent::new(side, side));
            let cells =
                Cells::from_fn(Rect::new(-70, -90, 120, 150), |_| Tile(random.u32(0..5) | random.u32(0..16) << 28))?;
            data.layers.push(MapLayer::new("ground", LayerContent::Tiles(cells)));
            data.layers[0].style.tint = Color::rgba(1.0, 0.5, 1.0, 0.9);
            let map = load(gpu, data, &TextureDesc::NEAREST)?;
            let camera = Camera { zoom, ..Camera::centered_on(if zoom < 1.0 { [0.5, -7.5] } else { [360.0, 3.0] }) };
            let sprites = gpu.draw(&canvas, &as_sprites(&map, &canvas, camera, &material))?;
            assert!(sprites.ids.iter().filter(|&&id| id >= 100).count() > 5000, "{layout:?} is blank");
            gpu.on_each_path(|gpu| {
                let layer = gpu.draw(&canvas, &scene_of(&map, &canvas, camera))?;
                let near = |at: usize| layer.colors[at].iter().zip(sprites.colors[at]).all(|(a, b)| a.abs_diff(b) <= 2);
                let wrong = (0..layer.ids.len()).filter(|&at| !near(at) || layer.ids[at] != sprites.ids[at]).count();
                assert_eq!(wrong, 0, "{layout:?} at {zoom}");
                Ok(())
            })?;
        }
        Ok(())
    });
}

#[test]
fn an_edit_uploads_one_cell_and_survives_a_dropped_frame() {
    with_gpu(|gpu| {
        let data = dots(Rect::new(0, 0, 500, 500), |cell| Tile((cell.y < 32).into()))?;
        let (mut map, canvas) = (load(gpu, data, &TextureDesc::NEAREST)?, gpu.canvas(2, 2)?);
        let camera = Camera { zoom: 8.0, position: vec2(0.875, 31.875), ..Camera::default() };
        assert_eq!(gpu.draw(&canvas, &scene_of(&map, &canvas, camera))?.colors, [RED, RED, BLACK, BLACK]);

        // The second is in a chunk that did not exist.
        map.set_tile(0, ivec2(1, 31), Tile(2))?;
        map.set_tile(0, ivec2(0, 32), Tile(3))?;
        let scene = scene_of(&map, &canvas, camera);
        gpu.painter.draw(&mut gpu.queue.begin_frame()?, &canvas, &scene)?;
        let picture = gpu.draw(&canvas, &scene)?;
        assert_eq!(picture.colors, [RED, GREEN, BLUE, BLACK]);
        assert_eq!(map.hit(picture.id(0, 1)), Some(MapHit::Tile { layer: 0, cell: ivec2(0, 32), tile: Tile(3) }));
        assert_eq!([picture.id(1, 1), 99, 100 + 500 * 500].map(|id| map.hit(id)), [None; 3]);

        map.set_tile(0, ivec2(0, 31), Tile::NONE)?;
        assert_eq!(gpu.draw(&canvas, &scene_of(&map, &canvas, camera))?.colors, [BLACK, GREEN, BLUE, BLACK]);
        assert!(gpu.queue.last_frame().counters().bytes_uploaded < 1024);
        assert_misuse(map.set_tile(0, ivec2(0, 0), Tile(4)), Misuse::OutOfBounds, &["\"ground\"", "tile 4"]);
        assert_misuse(map.set_tile(0, ivec2(-1, 0), Tile(1)), Misuse::OutOfBounds, &["outside"]);
        assert_misuse(map.set_tile(1, ivec2(0, 0), Tile(1)), Misuse::OutOfBounds, &["not a tile layer"]);
        Ok(())
    });
}

#[test]
fn a_frame_uploads_as_little_for_a_large_map_as_for_a_small_one_at_any_zoom() {
    with_gpu(|gpu| {
        let (canvas, mut most) = (gpu.canvas(32, 32)?, 0);
        for layout in [Grid::orthogonal(Extent::new(4, 4)).layout, Layout::Isometric] {
            let mut data = map_of(
                Bitmap::from_fn(Extent::new(4, 4), |_, _| RED),
                Extent::new(4, 4),
                Rect::new(0, 0, 600, 600),
                |_| Tile(1),
            )?;
            data.grid.layout = layout;
            let map = load(gpu, data, &TextureDesc::NEAREST)?;
            gpu.draw(&canvas, &scene_of(&map, &canvas, Camera { zoom: 0.01, ..Camera::default() }))?;
            for zoom in [2.0, 0.04] {
                let camera = Camera { zoom, ..Camera::centered_on(map.data().grid.center(ivec2(300, 300))) };
                assert_eq!(gpu.draw(&canvas, &scene_of(&map, &canvas, camera))?.colors, [RED; 1024]);
                most = most.max(gpu.queue.last_frame().counters().bytes_uploaded);
            }
        }
        assert!(most < 20_000, "{most}");
        Ok(())
    });
}

#[test]
fn tiles_animate_in_layers_and_as_objects() {
    with_gpu(|gpu| {
        let mut data = dots(Rect::new(0, 0, 1, 1), |_| Tile(1))?;
        data.tiles[1].as_mut().unwrap().frames =
            vec![(Tile(2), Duration::from_millis(100)), (Tile(3), Duration::from_millis(50))];
        let shape = ObjectShape::Tile { tile: Tile(1), anchor: Vec2::ZERO };
        data.layers.push(MapLayer::new(
            "things",
            LayerContent::Objects(vec![MapObject::new(shape, Vec2::X * 8.0, Vec2::ONE * 8.0)]),
        ));
        let (mut map, canvas) = (load(gpu, data, &TextureDesc::NEAREST)?, gpu.canvas(16, 1)?);
        for (seconds, color) in [(0.0, GREEN), (0.1, BLUE), (0.149, BLUE), (0.15, GREEN), (3000.1, BLUE)] {
            map.animate(seconds);
            let picture = gpu.draw(&canvas, &scene_of(&map, &canvas, Camera::default()))?;
            assert_eq!([picture.color(0, 0), picture.color(9, 0)], [color; 2], "at {seconds}");
            assert!(matches!(map.hit(picture.id(9, 0)), Some(MapHit::Object(1, _))));
        }
        Ok(())
    });
}

#[test]
fn layers_take_their_offset_parallax_opacity_and_place_among_sprites_and_masks() {
    with_gpu(|gpu| {
        let sheet = Bitmap::from_fn(Extent::new(16, 8), |x, _| if x < 8 { RED } else { GREEN });
        let mut data = map_of(sheet, Extent::new(8, 8), Rect::new(0, 0, 2, 1), |_| Tile(1))?;
        data.layers
            .push(MapLayer::new("roof", LayerContent::Tiles(Cells::from_fn(Rect::new(0, 0, 1, 1), |_| Tile(2))?)));
        data.layers[1].style = LayerStyle {
            offset: Vec2::X * -2.0,
            parallax: vec2(0.5, 1.0),
            tint: Color::WHITE.with_alpha(0.6),
            layer: 1,
            ..LayerStyle::default()
        };
        data.images.push(bitmap(2, &[WHITE, BLACK]));
        data.layers.insert(0, MapLayer::new("sky", LayerContent::Image { image: 1, repeat: BVec2::new(true, false) }));
        let (map, canvas, blue) = (load(gpu, data, &TextureDesc::NEAREST)?, gpu.canvas(24, 2)?, gpu.solid(2, 2, BLUE)?);

        // The view's centre is at 12, so the roof moves half of that, and lies from 4 to 12.
        let mut scene = scene_of(&map, &canvas, Camera::default());
        scene.sprite(Sprite::new(&blue).at([3.0, 0.0]).id(7));
        let mut masked = Scene::new(Color::BLACK);
        masked.with_mask(
            Mask::Inside,
            |scene| scene.sprite(Sprite::new(&blue)),
            |scene| scene.tile_map(&map, canvas.extent()),
        );
        gpu.on_each_path(|gpu| {
            let picture = gpu.draw(&canvas, &scene)?;
            let expected = [
                (2, RED),
                (3, BLUE),
                (4, [0, 153, 102, 255]),
                (11, [102, 153, 0, 255]),
                (12, RED),
                (22, WHITE),
                (23, BLACK),
            ];
            expected.into_iter().for_each(|(x, color)| assert_near(picture.color(x, 0), color, 1));
            assert_eq!([2, 3, 4, 12, 22].map(|x| picture.id(x, 0)), [101, 7, 103, 102, 100]);
            assert_eq!((picture.color(22, 1), picture.id(22, 1)), (BLACK, -1));
            let picture = gpu.draw(&canvas, &masked)?;
            assert_eq!([1, 2].map(|x| (picture.color(x, 0), picture.id(x, 0))), [(RED, 101), (BLACK, -1)]);
            Ok(())
        })
    });
}

#[test]
fn a_small_layer_keeps_to_its_viewport_on_every_kind_of_target() {
    with_gpu(|gpu| {
        let map = dots(Rect::new(0, 0, 2, 1), |cell| Tile(cell.x as u32 + 1))?;
        let map = load(gpu, map, &TextureDesc::NEAREST)?;
        let mut scene = Scene::new(Color::from(BLUE));
        scene.set_camera(Camera { zoom: 8.0, ..Camera::default() });
        let extent = Extent::new(40, 30);
        scene.with_viewport(Rect::new(5, 3, 12, 20), |scene| scene.tile_map(&map, extent));
        let expected = Bitmap::from_fn(extent, |x, y| match (x, y) {
            (5..13, 3..11) => RED,
            (13..17, 3..11) => GREEN,
            _ => BLUE,
        });
        for (format, samples) in
            [(Format::Rgba8, 1), (Format::Rgba8, 4), (Format::Rgba8Srgb, 1), (Format::Rgba16Float, 1)]
        {
            let canvas = Canvas::new(&gpu.device, &CanvasDesc { format, samples, ..CanvasDesc::new(extent) })?;
            let mut frame = gpu.queue.begin_frame()?;
            gpu.painter.draw(&mut frame, &canvas, &scene)?;
            let picture = frame.read_image(canvas.color())?;
            frame.submit()?;
            assert!(picture.bitmap()? == expected, "{format:?} with {samples} samples");
        }
        Ok(())
    });
}

#[test]
fn mipmaps_average_a_tile_without_its_neighbours_in_the_sheet() {
    with_gpu(|gpu| {
        // Two tilesets, each a texture of its own. The middle tile of each is a fine check, and the rest is red.
        let check = |x: u32, y: u32| if x / 12 == 1 && y / 12 == 1 { [GREEN, BLUE][(x + y) as usize % 2] } else { RED };
        let (sheet, cell) = (Bitmap::from_fn(Extent::new(36, 36), check), Extent::new(12, 12));
        let mut data = map_of(sheet.clone(), cell, Rect::new(0, 0, 200, 200), |at| Tile(5 + 9 * (at.x as u32 % 2)))?;
        data.add_tileset(sheet, cell);
        let (map, canvas) =
            (load(gpu, data, &TextureDesc { mipmaps: true, ..TextureDesc::default() })?, gpu.canvas(48, 48)?);
        for zoom in [0.4, 0.13, 0.03] {
            let picture =
                gpu.draw(&canvas, &scene_of(&map, &canvas, Camera { zoom, ..Camera::centered_on([1200.3; 2]) }))?;
            picture.colors.into_iter().for_each(|color| assert_near(color, [0, 128, 128, 255], 1));
        }
        Ok(())
    });
}

/// Tiles of 12 pixels on cells of 8, from two tilesets in turn, each of one colour.
fn overlapping(area: Rect, alpha: u8) -> Result<MapData> {
    let mut data = MapData::new(Grid::orthogonal(Extent::new(8, 8)));
    for color in [[255, 90, 0, alpha], [0, 90, 255, alpha]] {
        data.add_tileset(Bitmap::from_fn(Extent::new(12, 12), |_, _| color), Extent::new(12, 12));
    }
    let cells = Cells::from_fn(area, |cell| Tile(1 + (cell.x + 2 * cell.y).rem_euclid(3) as u32 % 2))?;
    data.layers.push(MapLayer::new("ground", LayerContent::Tiles(cells)));
    Ok(data)
}

#[test]
fn overlapping_tiles_keep_the_maps_order_when_zoomed_out() {
    with_gpu(|gpu| {
        let (material, canvas) = (plain_material()?, gpu.canvas(160, 130)?);
        let camera = Camera { zoom: 0.24, ..Camera::default() };
        for (mipmaps, blend) in [(true, BlendMode::Normal), (false, BlendMode::Multiply), (true, BlendMode::Screen)] {
            let mut data = overlapping(Rect::new(0, 0, 100, 100), 200)?;
            data.layers[0].style.blend = blend;
            let map = load(gpu, data, &TextureDesc { mipmaps, ..TextureDesc::NEAREST })?;
            let [mut layer, mut sprites] = [(); 2].map(|()| Scene::new(Color::hex(0x808080)));
            layer.with_camera(camera, |scene| scene.tile_map(&map, canvas.extent()));
            sprites.set_camera(camera);
            sprites.with_material(&material, |scene| scene.tile_map(&map, canvas.extent()));
            let wanted = gpu.draw(&canvas, &sprites)?;
            gpu.on_each_path(|gpu| {
                let picture = gpu.draw(&canvas, &layer)?;
                assert!(gpu.queue.last_frame().counters().bytes_uploaded < 100_000, "the cells became sprites");
                picture.colors.iter().zip(&wanted.colors).for_each(|(&got, &wanted)| assert_near(got, wanted, 1));
                assert!(picture.ids == wanted.ids, "{blend:?}");
                Ok(())
            })?;
        }
        Ok(())
    });
}

#[test]
fn every_tile_is_found_under_a_cover_and_under_other_tiles() {
    with_gpu(|gpu| {
        let (mut picker, material) = (Picker::new(&gpu.device)?, plain_material()?);
        let mut buried = overlapping(Rect::new(0, 0, 90, 90), 255)?;
        // The tiles of the one tileset reach so far that they wholly cover those of the other.
        buried.tiles[2].as_mut().unwrap().size = Vec2::splat(30.0);
        buried.tiles[2].as_mut().unwrap().offset = vec2(-8.0, 0.0);
        for (data, zoom, side, least) in [
            (dots(Rect::new(0, 0, 20, 10), |_| Tile(1))?, 4.0, 90, 200),
            (dots(Rect::new(0, 0, 600, 600), |_| Tile(1))?, 1.0, 560, 560 * 560),
            (buried, 0.1, 64, 6000),
        ] {
            let (map, canvas) = (load(gpu, data, &TextureDesc::NEAREST)?, gpu.canvas(side, side)?);
            let camera = Camera { zoom, ..Camera::default() };
            let mut found = Vec::new();
            for mut scene in [scene_of(&map, &canvas, camera), as_sprites(&map, &canvas, camera, &material)] {
                scene.sprite(Sprite::rectangle([9000.0; 2]).layer(1));
                let mut frame = gpu.queue.begin_frame()?;
                gpu.painter.draw(&mut frame, &canvas, &scene)?;
                let pick = picker.all(&mut frame, &mut gpu.painter, &canvas, &scene, canvas.extent().rect())?;
                frame.submit()?;
                found.push(pick.wait()?);
                // As sprites, that many would take long.
                if least > 100_000 {
                    break;
                }
            }
            assert!(
                found[0].len() >= least && found.iter().all(|ids| *ids == found[0]),
                "{} at {zoom}",
                found[0].len()
            );
        }
        Ok(())
    });
}
