//! Y-sorting, and the layers of a map one at a time.

use ashglow::draw::*;
use ashglow::glam::{IVec2, Vec2, ivec2, vec2};
use ashglow::{Bitmap, Color, Extent, Misuse, Rect, Result, assets};
use fastrand::Rng;
use serde_json::json;

use crate::support::*;

const CELL: Extent = Extent::new(4, 4);
const HERO: i32 = 0;

/// The id in front at pixel (5, 5), on both paths.
fn front(gpu: &mut Gpu, add: impl Fn(&mut Scene)) -> Result<i32> {
    let canvas = gpu.canvas(32, 32)?;
    let mut scene = Scene::new(Color::BLACK);
    scene.y_sorted(add);
    let mut ids = Vec::new();
    gpu.on_each_path(|gpu| gpu.draw(&canvas, &scene).map(|picture| ids.push(picture.id(5, 5))))?;
    assert_eq!(ids[0], ids[1]);
    Ok(ids[0])
}

/// It covers all of the canvas above `y`.
fn hero(y: f32) -> Sprite {
    Sprite::rectangle([32.0, 64.0]).origin([0.0, 1.0]).at([0.0, y]).id(HERO)
}

/// Asserts that what `add` adds covers the hero until that passes `foot`, whichever is added first.
#[track_caller]
fn assert_stands_at(gpu: &mut Gpu, foot: f32, add: impl Fn(&mut Scene)) -> Result<()> {
    let before = front(gpu, |scene| {
        add(scene);
        scene.sprite(hero(foot - 0.6));
    })?;
    let after = front(gpu, |scene| {
        scene.sprite(hero(foot + 0.6));
        add(scene);
    })?;
    assert!(before != HERO && after == HERO, "it does not stand at {foot}: {before}, {after}");
    Ok(())
}

#[test]
fn the_picture_is_that_of_the_sprites_sorted_by_hand() {
    with_gpu(|gpu| {
        let canvas = gpu.canvas(48, 48)?;
        let textures = [gpu.solid(6, 9, WHITE)?, gpu.solid(3000, 1, WHITE)?];
        let mut rng = Rng::with_seed(4);
        let mut random = |id: i32| {
            let (y, height, layer) = (rng.i32(-20..50) as f32, rng.u32(4..20) as f32, rng.i32(-1..2) / 2);
            let sprite = Sprite::new(&textures[usize::from(id % 9 == 0)]).size([8.0, height]).layer(layer).id(id);
            (y + height, sprite.at([rng.f32() * 40.0, y]).tint([rng.u8(..), rng.u8(..), 0, 200]))
        };
        let [before, mut sorted, after] =
            [0, 1000, 2000].map(|first| Vec::from_iter((first..first + 80).map(&mut random)));
        let add = |scene: &mut Scene, sprites: &[(f32, Sprite)]| scene.extend(sprites.iter().map(|pair| pair.1));
        let mut scene = Scene::new(Color::BLACK);
        add(&mut scene, &before);
        scene.y_sorted(|scene| add(scene, &sorted));
        add(&mut scene, &after[..5]);

        sorted.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut by_hand = Scene::new(Color::BLACK);
        [&before, &sorted, &after[..5]].into_iter().for_each(|sprites| add(&mut by_hand, sprites));
        gpu.on_each_path(|gpu| {
            assert_eq!(gpu.draw(&canvas, &scene)?, gpu.draw(&canvas, &by_hand)?);
            Ok(())
        })
    });
}

#[test]
fn each_kind_of_thing_stands_on_its_foot() {
    with_gpu(|gpu| {
        let white = gpu.solid(10, 10, WHITE)?;
        let sprite = Sprite::new(&white).id(1);
        assert_stands_at(gpu, 10.0, |scene| scene.sprite(sprite))?;
        assert_stands_at(gpu, 15.0, |scene| scene.sprite(sprite.centered().at([5.0; 2]).scale(2.0).rotation(0.7)))?;
        assert_stands_at(gpu, 8.0, |scene| scene.sprite(sprite.origin([0.0, 0.8]).at([0.0, 8.0])))?;
        assert_stands_at(gpu, 12.0, |scene| scene.sprite(sprite.size([10.0, -10.0]).at([0.0, 12.0])))?;
        assert_stands_at(gpu, 20.0, |scene| scene.nine_slice(sprite.size([20.0; 2]), Rect::new(4, 4, 2, 2)))?;
        let square = [vec2(0.0, 0.0), vec2(12.0, 0.0), vec2(12.0, 12.0), vec2(0.0, 12.0)];
        assert_stands_at(gpu, 12.5, |scene| scene.path(Path::polygon(&square).id(1)))?;

        let parts = |scene: &mut Scene| scene.extend([sprite.at([20.0, 8.0]), sprite]);
        assert_stands_at(gpu, 25.0, |scene| scene.standing_at(25.0, parts))?;
        assert_stands_at(gpu, 18.0, |scene| scene.with_group(Group::new(), parts))?;
        assert_stands_at(gpu, 18.0, |scene| {
            scene.with_group(Group::new().opacity(0.5), |scene| scene.y_sorted(parts))
        })?;
        assert_stands_at(gpu, 10.0, |scene| scene.y_sorted(parts))?;
        assert_stands_at(gpu, 25.0, |scene| scene.standing_at(25.0, |scene| scene.y_sorted(parts)))?;
        let tall = |scene: &mut Scene| scene.sprite(sprite.scale(3.0));
        assert_stands_at(gpu, 18.0, |scene| scene.with_soft_mask(Mask::Inside, tall, parts))?;
        assert_stands_at(gpu, 10.0, |scene| scene.with_mask(Mask::Inside, tall, parts))
    });
}

#[test]
fn a_text_stands_on_its_box_whatever_its_ink() {
    with_gpu(|gpu| {
        let block = Text::new("\u{2588}").size(10.0).line_height(2.0).at([2.0, -2.0]).id(1);
        let coated = block.outline(1.0, RED).shadow([0.0, 9.0], BLUE);
        for text in [block, coated, coated.tint(Color::WHITE.with_alpha(0.9))] {
            assert_stands_at(gpu, 18.0, |scene| scene.text(text))?;
        }
        assert_stands_at(gpu, 23.0, |scene| scene.text(block.scale(2.0).at([0.0, -17.0])))?;
        assert_stands_at(gpu, 13.0, |scene| scene.text(block.origin([0.0, 0.75]).at([2.0, 13.0])))?;
        let far = |scene: &mut Scene| scene.text(block.at([0.0, 99.0]));
        let masked = |scene: &mut Scene| scene.with_mask(Mask::Outside, far, |scene| scene.text(block));
        assert_stands_at(gpu, 18.0, |scene| scene.with_group(Group::new(), masked))
    });
}

#[test]
fn retained_sprites_are_sorted_among_the_scenes_own() {
    with_gpu(|gpu| {
        let (canvas, white) = (gpu.canvas(48, 48)?, gpu.solid(6, 9, WHITE)?);
        let mut rng = Rng::with_seed(5);
        // Few enough that all are looked at, and so many that the layer is searched.
        for (count, side) in [(60, 48), (20_000, 900)] {
            let mut random = |id: i32| {
                let sprite = Sprite::new(&white).at([rng.i32(-5..side) as f32, rng.i32(-9..side) as f32]).id(id);
                if id % 3 == 0 { sprite.flash([rng.u8(..), 0, 0, 255], 1.0) } else { sprite }
            };
            let [kept, own] = [0..count, count..2 * count].map(|ids| Vec::from_iter(ids.map(&mut random)));
            let mut retained = Retained::new();
            kept.iter().try_for_each(|&sprite| retained.insert(sprite).map(drop))?;
            let [mut mixed, mut plain] = [(); 2].map(|()| Scene::new(Color::BLACK));
            mixed.y_sorted(|scene| {
                scene.retained(&retained, 0);
                scene.extend(own.iter().copied());
            });
            plain.y_sorted(|scene| scene.extend(kept.iter().chain(&own).copied()));
            gpu.on_each_path(|gpu| {
                assert_eq!(gpu.draw(&canvas, &mixed)?, gpu.draw(&canvas, &plain)?);
                Ok(())
            })?;
        }
        Ok(())
    });
}

/// A ground layer, and a layer with a tree that was stamped from the tileset: a crown of 3 by 2 cells and a trunk.
pub fn forest(gpu: &mut Gpu, change: impl FnOnce(&mut MapData)) -> Result<TileMap> {
    let mut data = MapData::new(Grid::orthogonal(CELL));
    let first = data.add_tileset(Bitmap::from_fn(Extent::new(16, 16), |_, _| GREEN), CELL);
    let tree = |cell: IVec2| match (cell - ivec2(1, 1)).into() {
        (x @ 0..3, y @ 0..2) | (x @ 1, y @ 2) => Tile(first.0 + (4 * y + x) as u32),
        // The same trunk again is no part of it.
        (1, 3) => Tile(first.0 + 9),
        _ => Tile::NONE,
    };
    let area = Rect::new(0, 0, 8, 8);
    data.layers.push(MapLayer::new("ground", LayerContent::Tiles(Cells::from_fn(area, |_| Tile(16))?)));
    data.layers.push(MapLayer::new("trees", LayerContent::Tiles(Cells::from_fn(area, tree)?)));
    let shape = ObjectShape::Tile { tile: first, anchor: Vec2::Y };
    let object = MapObject::new(shape, vec2(0.0, 21.0), vec2(9.0, 20.0));
    data.layers.push(MapLayer::new("objects", LayerContent::Objects(vec![object])));
    change(&mut data);
    let mut map = TileMap::new(&mut gpu.painter, data, &TextureDesc::NEAREST)?;
    map.set_first_id(100)?;
    Ok(map)
}

#[test]
fn a_character_walks_behind_the_tiles_and_objects_of_a_map() {
    with_gpu(|gpu| {
        let mut stands_at = |name: &str, foot: f32, change: &dyn Fn(&mut MapData)| {
            let map = forest(gpu, change)?;
            assert_stands_at(gpu, foot, |scene| scene.map_layer(&map, name, Extent::new(32, 32)))
        };
        let offset = |pixels| Properties::from([("sort_offset".into(), Property::Int(pixels))]);
        stands_at("ground", 8.0, &|_| {})?;
        stands_at("trees", 16.0, &|_| {})?;
        stands_at("trees", 17.0, &|data| data.layers[1].style.offset = Vec2::Y)?;
        stands_at("trees", 13.0, &|data| data.layers[1].properties = offset(-3))?;
        stands_at("trees", 14.0, &|data| data.tiles[10].as_mut().unwrap().properties = offset(-2))?;
        stands_at("trees", 9.0, &|data| data.tiles[1].as_mut().unwrap().properties = offset(1))?;
        stands_at("objects", 21.0, &|_| {})?;
        stands_at("objects", 22.0, &|data| data.tiles[1].as_mut().unwrap().properties = offset(1))
    });
}

#[test]
fn a_tree_in_ldtk_stands_as_one_whatever_is_stacked_on_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("wood.ldtk");
    with_gpu(|gpu| {
        assets::save_image(folder.path().join("t.png"), &Bitmap::from_fn(Extent::new(16, 16), |_, _| GREEN))?;
        let tile =
            |cell: [i32; 2], source: [i32; 2]| json!({ "px": cell.map(|n| 4 * n), "src": source.map(|n| 4 * n) });
        let tree = [0, 1, 2].map(|row| tile([1, 1 + row], [0, row]));
        for row in 1..4 {
            let tiles = [&tree[..], &[tile([1, row], [3, 3])]].concat();
            let tileset = json!({ "uid": 7, "relPath": "t.png", "pxWid": 16, "pxHei": 16, "tileGridSize": 4 });
            let layer = json!({
                "__identifier": "Trees", "__type": "Tiles", "__cWid": 8, "__cHei": 8, "__gridSize": 4,
                "__tilesetDefUid": 7, "layerDefUid": 1, "gridTiles": tiles,
            });
            let level = json!({ "identifier": "Wood", "pxWid": 32, "pxHei": 32, "layerInstances": [layer] });
            let project = json!({ "defs": { "tilesets": [tileset], "layers": [{ "uid": 1 }] }, "levels": [level] });
            std::fs::write(&path, project.to_string()).unwrap();
            let map = TileMap::new(&mut gpu.painter, assets::map(&path)?, &TextureDesc::NEAREST)?;
            assert_stands_at(gpu, 16.0, |scene| scene.map_layer(&map, "Trees", Extent::new(32, 32)))?;
        }
        Ok(())
    });
}

#[test]
fn layers_drawn_one_at_a_time_are_the_whole_map() {
    with_gpu(|gpu| {
        let (map, canvas) = (forest(gpu, |_| {})?, gpu.canvas(32, 32)?);
        let [mut whole, mut apart] = [(); 2].map(|()| Scene::new(Color::BLACK));
        whole.tile_map(&map, canvas.extent());
        apart.map_layer(&map, "ground", canvas.extent());
        assert_ne!(gpu.draw(&canvas, &apart)?, gpu.draw(&canvas, &whole)?);
        apart.map_layers(&map, canvas.extent(), |index, _| index > 0);
        assert_eq!(gpu.draw(&canvas, &apart)?, gpu.draw(&canvas, &whole)?);
        apart.map_layer(&map, "Trees", canvas.extent());
        assert_misuse(gpu.draw(&canvas, &apart), Misuse::OutOfBounds, &["\"Trees\"", "\"trees\""]);
        Ok(())
    });
}

#[test]
fn sorted_tiles_sprites_and_plain_groups_share_one_draw() {
    with_gpu(|gpu| {
        let (map, white) = (forest(gpu, |_| {})?, gpu.solid(4, 4, WHITE)?);
        let canvas = Canvas::new(&gpu.device, &CanvasDesc::new(Extent::new(33, 33)))?;
        let mut scene = Scene::new(Color::BLACK);
        scene.set_snapping(true);
        scene.set_camera(Camera::centered_on([16.3, 16.3]));
        scene.y_sorted(|scene| {
            scene.tile_map(&map, canvas.extent());
            for y in 0..30 {
                scene.with_group(Group::new(), |scene| scene.sprite(Sprite::new(&white).at([5.0, y as f32])));
            }
        });
        gpu.painter.set_path(DrawPath::Raster);
        let mut frame = gpu.queue.begin_frame()?;
        gpu.painter.draw(&mut frame, &canvas, &scene)?;
        assert_eq!(frame.log().counters().draws, 1);
        Ok(())
    });
}
