//! What comes from files, as it is drawn, and as it is saved again.

use std::fs;
use std::time::Duration;

use ashglow::assets::{self, Reloadable};
use ashglow::draw::*;
use ashglow::glam::{Vec2, vec2};
use ashglow::{Bitmap, Color, Extent, Misuse, Rect};

use crate::support::*;

#[test]
fn a_map_follows_each_of_its_files_and_outlasts_a_bad_save() {
    let folder = tempfile::tempdir().unwrap();
    let [image, tileset, path] = ["t.png", "t.tsx", "map.tmx"].map(|name| folder.path().join(name));
    let tileset_of = |image| format!(r#"<tileset tilewidth="1" tileheight="1"><image source="{image}"/></tileset>"#);
    assets::save_image(&image, &bitmap(1, &[RED])).unwrap();
    fs::write(&tileset, tileset_of("t.png")).unwrap();
    let text = r#"<map orientation="orthogonal" width="1" height="1" tilewidth="1" tileheight="1">
        <tileset firstgid="1" source="t.tsx"/><layer width="1" height="1"><data>1</data></layer></map>"#;
    fs::write(&path, text).unwrap();

    with_gpu(|gpu| {
        let canvas = gpu.canvas(1, 1)?;
        let shown = |gpu: &mut Gpu, map: &TileMap| {
            let mut scene = Scene::new(Color::BLACK);
            scene.tile_map(map, canvas.extent());
            gpu.draw(&canvas, &scene).map(|picture| picture.colors[0])
        };
        let load = move |painter: &mut Painter| TileMap::new(painter, assets::map(&path)?, &TextureDesc::NEAREST);
        let mut map = Reloadable::new(&mut gpu.painter, load)?;
        let first_texture = map.textures()[0];
        assert!(!map.reload(&mut gpu.painter)?);

        let green = assets::encode_png(&bitmap(2, &[GREEN, BLUE]))?;
        fs::write(&image, &green[..green.len() / 2]).unwrap();
        let error = map.reload(&mut gpu.painter).unwrap_err().to_string();
        assert!(error.contains("t.png") && error.contains("cut short"), "{error}");
        assert!(!map.reload(&mut gpu.painter)?);
        assert_eq!(shown(gpu, &map)?, RED);

        fs::write(&image, green).unwrap();
        assert!(map.reload(&mut gpu.painter)?);
        assert_eq!(shown(gpu, &map)?, GREEN);
        assert_misuse(gpu.painter.remove_texture(&first_texture), Misuse::Stale, &[]);

        // A file that was missing is watched too.
        fs::write(&tileset, tileset_of("later.png")).unwrap();
        assert!(map.reload(&mut gpu.painter).is_err());
        assets::save_image(folder.path().join("later.png"), &bitmap(1, &[BLUE]))?;
        assert!(map.reload(&mut gpu.painter)?);
        assert_eq!(shown(gpu, &map)?, BLUE);
        Ok(())
    });
}

#[test]
fn a_load_that_fails_leaves_none_of_its_textures() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("t.png");
    with_gpu(|gpu| {
        let (sender, made) = std::sync::mpsc::channel();
        let watched = path.clone();
        let load = move |painter: &mut Painter| {
            let dot = || bitmap(1, &[RED]);
            let mut data = MapData::new(Grid::orthogonal(Extent::new(1, 1)));
            data.add_tileset(dot(), Extent::new(1, 1));
            let map = TileMap::new(painter, data, &TextureDesc::NEAREST)?;
            let frames = SheetData::grid(dot(), Extent::new(1, 1), Duration::ZERO);
            let sheet = Sheet::new(painter, frames, &TextureDesc::NEAREST)?;
            let inner = Reloadable::new(painter, move |painter| painter.add_texture(&dot()))?;
            sender.send([map.textures()[0], sheet.textures()[0], *inner]).unwrap();
            painter.add_texture(&assets::image(&watched)?)
        };
        let removable = |painter: &mut Painter| made.recv().unwrap().map(|each| painter.remove_texture(&each).is_ok());
        assert!(Reloadable::new(&mut gpu.painter, load.clone()).is_err());
        assert_eq!(removable(&mut gpu.painter), [false; 3]);

        assets::save_image(&path, &bitmap(1, &[RED]))?;
        let mut texture = Reloadable::new(&mut gpu.painter, load)?;
        fs::write(&path, "broken").unwrap();
        assert!(texture.reload(&mut gpu.painter).is_err());
        assert_eq!(removable(&mut gpu.painter), [true; 3]);
        assert_eq!(removable(&mut gpu.painter), [false; 3]);
        gpu.painter.remove_texture(&texture)
    });
}

#[test]
fn every_one_of_many_files_has_its_turn() {
    let folder = tempfile::tempdir().unwrap();
    let paths: Vec<_> = (10..80).map(|number| folder.path().join(format!("{number}.png"))).collect();
    paths.iter().for_each(|path| assets::save_image(path, &bitmap(1, &[RED])).unwrap());
    let last = paths[paths.len() - 1].clone();
    with_gpu(|gpu| {
        let mut texture = Reloadable::new(&mut gpu.painter, move |painter| {
            let images: Vec<Bitmap> = paths.iter().map(assets::image).collect::<Result<_, _>>()?;
            painter.add_texture(&images[images.len() - 1])
        })?;
        assets::save_image(&last, &bitmap(3, &[RED, GREEN, BLUE]))?;
        let reloads = (0..3).filter(|_| texture.reload(&mut gpu.painter).unwrap()).count();
        assert_eq!((reloads, texture.extent()), (1, Extent::new(3, 1)));
        Ok(())
    });
}

#[test]
fn a_stale_frame_of_an_animated_tile_shows_nothing() {
    with_gpu(|gpu| {
        let mut data = MapData::new(Grid::orthogonal(Extent::new(1, 1)));
        let tile = data.add_tileset(bitmap(1, &[RED]), Extent::new(1, 1));
        data.tiles[1].as_mut().unwrap().frames = [tile, Tile::NONE].map(|frame| (frame, Duration::from_secs(1))).into();
        let cells = Cells::from_fn(Rect::new(0, 0, 1, 1), |_| tile)?;
        data.layers.push(MapLayer::new("ground", LayerContent::Tiles(cells)));
        let mut map = TileMap::new(&mut gpu.painter, data, &TextureDesc::NEAREST)?;
        map.set_first_id(0)?;
        let canvas = gpu.canvas(1, 1)?;
        gpu.on_each_path(|gpu| {
            for (seconds, expected) in [(0.5, (RED, 0)), (1.5, (BLACK, -1))] {
                map.animate(seconds);
                let mut scene = Scene::new(Color::BLACK);
                scene.tile_map(&map, canvas.extent());
                let picture = gpu.draw(&canvas, &scene)?;
                assert_eq!((picture.colors[0], picture.ids[0]), expected);
            }
            Ok(())
        })
    });
}

#[test]
fn a_slice_shows_its_part_of_a_trimmed_or_turned_frame() {
    with_gpu(|gpu| {
        let frame = |image, source| SheetFrame {
            image,
            rotated: image == 1,
            size: Extent::new(4, 2),
            offset: vec2(1.0, 0.0),
            ..SheetFrame::new("", source)
        };
        let slice =
            |name: &str, bounds| Slice { name: name.into(), frames: 0..2, bounds, center: None, pivot: Some(Vec2::X) };
        let data = SheetData {
            images: vec![bitmap(2, &[RED, GREEN, BLUE, WHITE]), bitmap(2, &[BLUE, RED, WHITE, GREEN])],
            frames: vec![frame(0, Rect::new(0, 0, 2, 2)), frame(1, Rect::new(0, 0, 2, 2))],
            slices: vec![slice("foot", Rect::new(0, 1, 2, 1)), slice("air", Rect::new(3, 0, 1, 1))],
            ..SheetData::default()
        };
        let sheet = Sheet::new(&mut gpu.painter, data, &TextureDesc::NEAREST)?;
        let canvas = gpu.canvas(4, 1)?;
        for index in 0..2 {
            let mut scene = Scene::new(Color::BLACK);
            scene.sprite(sheet.slice_sprite("foot", index)?.at([2.0, 0.0]));
            scene.sprite(sheet.slice_sprite("air", index)?.at([1.0, 0.0]));
            assert_eq!(gpu.draw(&canvas, &scene)?.colors, [BLACK, BLACK, BLUE, BLACK]);
        }
        assert_misuse(sheet.slice_sprite("hand", 0), Misuse::Value, &["\"hand\"", "\"foot\""]);
        Ok(())
    });
}

#[test]
fn text_is_cut_off_at_its_objects_box_however_that_is_turned() {
    with_gpu(|gpu| {
        let canvas = gpu.canvas(96, 96)?;
        let mut ink = |size: Vec2, down: f32, rotation: f32| -> ashglow::Result<Vec<Vec2>> {
            let text = MapText {
                text: "HHHHHHHH\nH\nHHH".into(),
                family: "sans-serif".into(),
                size: 16.0,
                color: Color::WHITE,
                align: vec2(0.0, down),
                justify: false,
                wrap: false,
                bold: false,
                italic: false,
                underline: true,
                strikeout: false,
                kerning: true,
            };
            let corner = vec2(40.0, 30.0);
            let object = MapObject { rotation, ..MapObject::new(ObjectShape::Text(text), corner, size) };
            let mut data = MapData::new(Grid::orthogonal(Extent::new(8, 8)));
            data.layers.push(MapLayer::new("signs", LayerContent::Objects(vec![object])));
            let mut scene = Scene::new(Color::BLACK);
            scene.tile_map(&TileMap::new(&mut gpu.painter, data, &TextureDesc::NEAREST)?, canvas.extent());
            let lit = gpu.draw(&canvas, &scene)?.colors.into_iter().zip(0..).filter(|(color, _)| color[0] > 100);
            let in_box = |index: u32| vec2((index % 96) as f32, (index / 96) as f32) + 0.5 - corner;
            Ok(lit.map(|(_, index)| Vec2::from_angle(-rotation).rotate(in_box(index))).collect())
        };
        let size = vec2(27.0, 28.0);
        let inside =
            |point: &Vec2, slack: f32| point.cmpgt(Vec2::splat(-slack)).all() && point.cmplt(size + slack).all();
        let mut whole = ink(vec2(200.0, 200.0), 0.0, 0.0)?;
        whole.retain(|point| inside(point, 0.0));
        assert_eq!(ink(size, 0.0, 0.0)?, whole);
        let turned = ink(size, 0.0, 0.6)?;
        assert!(turned.len() > whole.len() / 2 && turned.iter().all(|point| inside(point, 1.0)));
        // The last line that starts inside the box is the one that stands on its bottom, and it has one letter.
        let standing = ink(size, 1.0, 0.0)?;
        assert!(
            standing.iter().any(|point| point.y > 14.0)
                && standing.iter().all(|point| point.y < 14.0 || point.x < 13.0)
        );
        Ok(())
    });
}
