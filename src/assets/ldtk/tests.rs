use glam::{IVec2, ivec2, vec2};
use serde_json::{Value, json};

use super::*;
use crate::assets::scratch::{Scratch, assert_refused, assert_stale};
use crate::draw::{LayerContent, MapData, Property, Tile};
use crate::{Bitmap, Color, Extent, Rect, Result};

/// Tiles of 4, with a padding of 1 and a spacing of 2: two by two of them.
fn tileset(image: &str) -> Value {
    json!({
        "uid": 7, "relPath": image, "pxWid": 12, "pxHei": 12, "tileGridSize": 4, "padding": 1, "spacing": 2,
        "enumTags": [{ "enumValueId": "Solid", "tileIds": [1] }], "customData": [{ "tileId": 1, "data": "x" }],
    })
}

fn layer(name: &str, more: Value) -> Value {
    let mut layer = json!({
        "__identifier": name, "__type": "Tiles", "__cWid": 3, "__cHei": 2, "__gridSize": 4, "__tilesetDefUid": 7,
        "layerDefUid": 1,
    });
    layer.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    layer
}

fn level(name: &str, layers: Value) -> Value {
    json!({ "identifier": name, "pxWid": 12, "pxHei": 8, "__bgColor": "#102030", "layerInstances": layers })
}

fn project(levels: Value) -> Value {
    let values = json!([{ "value": 2, "identifier": "wall" }]);
    let layers = json!([{ "uid": 1, "parallaxFactorX": 0.25, "intGridValues": values }]);
    json!({ "defs": { "tilesets": [tileset("art\\t.png")], "layers": layers }, "levels": levels })
}

fn open_in(folder: &Scratch, project: &Value) -> Result<LdtkProject> {
    folder.image("art/t.png", 12, 12);
    LdtkProject::open(folder.write("world.ldtk", format!("\u{feff}{project}")))
}

fn load(layers: Value) -> Result<MapData> {
    let folder = Scratch::new();
    open_in(&folder, &project(json!([level("One", layers)])))?.map("One")
}

fn tile_at(map: &MapData, layer: usize, cell: IVec2) -> Tile {
    let LayerContent::Tiles(cells) = &map.layers[layer].content else { panic!("layer {layer} has no tiles") };
    cells.get(cell)
}

/// The pixel of the first layer at a point of the level.
fn pixel(map: &MapData, point: IVec2) -> [f32; 4] {
    let center = point.as_vec2() + 0.5;
    let cell = map.grid.cell_at(center - map.layers[0].style.offset);
    let Some(art) = map.art(tile_at(map, 0, cell)) else { return [0.0; 4] };
    let texel = (art.source.origin() + map.placement(0, cell).unwrap().inverse().transform_point2(center)).as_uvec2();
    let [r, g, b, a] = map.images[art.image].get(texel.x, texel.y).unwrap().map(f32::from);
    let alpha = a / 255.0 * map.layers[0].style.tint.a;
    [r * alpha, g * alpha, b * alpha, 255.0 * alpha]
}

#[test]
fn a_layer_looks_as_if_each_of_its_tiles_were_drawn_in_turn() {
    let mut random = fastrand::Rng::with_seed(2);
    for round in 0..40 {
        let opacity = [1.0, 0.5][round % 2];
        let step = [4, 4, 1][round % 3];
        let offset = ivec2(random.i32(-5..5), random.i32(-5..5));
        let mut expected = [[[0.0f32; 4]; 12]; 8];
        let mut tiles = Vec::new();
        for _ in 0..random.usize(1..9) {
            let at = ivec2(random.i32(-4..12), random.i32(-4..8)) / step * step;
            let source = 1 + 6 * ivec2(random.i32(0..2), random.i32(0..2));
            let (flips, alpha) = (random.i32(0..4), [1.0, 1.0, 0.3][random.usize(..3)]);
            tiles.push(json!({ "px": at.to_array(), "src": source.to_array(), "f": flips, "a": alpha }));
            for own in (0..16).map(|index| ivec2(index % 4, index / 4)) {
                let texel = source + IVec2::select(glam::BVec2::new(flips & 1 != 0, flips & 2 != 0), 3 - own, own);
                let point = offset + at + own;
                let Some(sum) = expected.get_mut(point.y as usize).and_then(|row| row.get_mut(point.x as usize)) else {
                    continue;
                };
                for (sum, level) in sum.iter_mut().zip([texel.x as f32, texel.y as f32, 0.0, 255.0]) {
                    *sum += (level - *sum) * alpha * opacity;
                }
            }
        }
        let more = json!({
            "autoLayerTiles": tiles, "__opacity": opacity, "__pxTotalOffsetX": offset.x, "__pxTotalOffsetY": offset.y,
        });
        let map = load(json!([layer("Walls", more)])).unwrap();
        assert_eq!(map.layers.len(), 1);
        for point in (0..96).map(|index| ivec2(index % 12, index / 12)) {
            let (got, wanted) = (pixel(&map, point), expected[point.y as usize][point.x as usize]);
            assert!(
                got.iter().zip(wanted).all(|(a, b)| (a - b).abs() < 0.6),
                "round {round}, {point}: {got:?} {wanted:?}"
            );
        }
    }
}

#[test]
fn lone_tiles_keep_their_numbers_and_equal_stacks_share_one() {
    let tile = |x, source, flips| json!({ "px": [x, 0], "src": [source, 1], "f": flips });
    let tiles = [tile(0, 7, 1), tile(4, 1, 0), tile(4, 7, 2), tile(8, 1, 0), tile(8, 7, 2)];
    let hidden = layer("Front", json!({ "visible": false, "__opacity": 0.5, "gridTiles": [tile(0, 1, 0)] }));
    let map = load(json!([hidden, layer("Back", json!({ "gridTiles": tiles }))])).unwrap();
    let styles: Vec<_> =
        map.layers.iter().map(|layer| (&*layer.name, layer.style.visible, layer.style.tint.a)).collect();
    assert_eq!(styles, [("Back", true, 1.0), ("Front", false, 0.5)]);
    assert_eq!((map.layers[0].style.parallax, map.parallax_origin), (vec2(0.75, 1.0), vec2(6.0, 4.0)));
    assert_eq!((map.bounds, map.background), (Rect::new(0, 0, 12, 8), Some(Color::hex(0x102030))));

    let [lone, stack, same] = [0, 1, 2].map(|x| tile_at(&map, 0, ivec2(x, 0)));
    assert_eq!((lone, stack), (Tile(2) | Tile::FLIP_X, same));
    assert_eq!(map.art(stack).unwrap().stack, [Tile(1), Tile(2) | Tile::FLIP_Y]);
    assert_eq!(map.art(stack).unwrap().properties["Solid"], Property::Bool(true));
    assert_eq!(map.art(lone).unwrap().properties["__data"], Property::Text("x".into()));
}

#[test]
fn a_layer_of_another_grid_size_lands_on_the_maps_grid() {
    let fine = layer("Fine", json!({ "__gridSize": 2, "gridTiles": [{ "px": [2, 2], "src": [7, 7] }] }));
    let map = load(json!([layer("A", json!({})), layer("B", json!({})), fine])).unwrap();
    assert_eq!(map.grid.cell, Extent::new(4, 4));
    let seen = [1, 2, 5, 6].map(|at| pixel(&map, ivec2(at, at)));
    assert_eq!(seen, [[0.0; 4], [7.0, 7.0, 0.0, 255.0], [10.0, 10.0, 0.0, 255.0], [0.0; 4]]);
}

#[test]
fn int_grids_are_read_in_the_new_form_and_the_old() {
    let new = layer("New", json!({ "__type": "IntGrid", "intGridCsv": [0, 0, 0, 0, 2.0, 0] }));
    let old = layer("Old", json!({ "__type": "IntGrid", "intGrid": [{ "coordId": 4, "v": 1 }] }));
    let map = load(json!([new, old])).unwrap();
    assert_eq!(map.layers[0].int_grid, map.layers[1].int_grid);
    let grid = map.layers[0].int_grid.as_ref().unwrap();
    assert_eq!(grid.filled().collect::<Vec<_>>(), [(Rect::new(4, 4, 4, 4), 2)]);
    assert_eq!((grid.at([7.9, 4.0]), grid.get(ivec2(4, 0)), grid.value_named("wall")), (2, 0, Some(2)));
}

#[test]
fn entities_are_rectangles_with_their_fields() {
    let field = |name, kind, value| json!({ "__identifier": name, "__type": kind, "__value": value });
    let fields = [
        field("life", "Int", json!(3)),
        field("speeds", "Array<Float>", json!([2, null])),
        field("glow", "Color", json!("#ff0000")),
        field("note", "String", json!("#ff0000")),
        field("unset", "String", Value::Null),
        field("door", "EntityRef", json!({ "entityIid": "b" })),
    ];
    let entity = |iid| {
        json!({
            "__identifier": "Hero", "iid": iid, "px": [6, 8], "width": 4, "height": 6, "__pivot": [0.5, 1],
            "fieldInstances": fields,
        })
    };
    let map =
        load(json!([layer("Things", json!({ "__type": "Entities", "entityInstances": [entity("a"), entity("b")] }))]));
    let hero = map.unwrap().objects().next().unwrap().clone();
    assert_eq!((hero.id, &*hero.name, &*hero.class), (1, "a", "Hero"));
    assert_eq!((hero.position, hero.size), (vec2(4.0, 2.0), vec2(4.0, 6.0)));
    assert_eq!(hero.properties["life"], Property::Int(3));
    assert_eq!(hero.properties["speeds"], Property::List(vec![Property::Float(2.0)]));
    assert_eq!(hero.properties["glow"], Property::Color(Color::hex(0xff0000)));
    assert_eq!(hero.properties["note"], Property::Text("#ff0000".into()));
    assert!(!hero.properties.contains_key("unset"));
    let Property::Class(door) = &hero.properties["door"] else { panic!("{hero:?}") };
    assert_eq!(door["object"], Property::Object(2));
}

#[test]
fn levels_are_found_in_any_world_and_in_files_of_their_own() {
    let folder = Scratch::new();
    folder.write("world/Cave.ldtkl", level("Cave", json!([layer("Rock", json!({}))])).to_string());
    let mut cave = level("Cave", Value::Null);
    cave["externalRelPath"] = json!("world/Cave.ldtkl");
    let mut stored = project(json!([]));
    stored["worlds"] = json!([
        { "identifier": "Up", "worldLayout": "LinearHorizontal", "levels": [level("Start", json!([])), cave] },
        { "identifier": "Down", "levels": [level("Start", json!([layer("Deep", json!({}))]))] },
    ]);
    let project = open_in(&folder, &stored).unwrap();
    assert_eq!((&*project.levels()[1].world, project.levels()[1].area), ("Up", Rect::new(12, 0, 12, 8)));
    assert_eq!(project.map("Cave").unwrap().layers[0].name, "Rock");
    assert_eq!(project.map("Down/Start").unwrap().layers[0].name, "Deep");
    assert_refused(project.map("Start"), &["Up/Start, Down/Start"]);
    assert_refused(project.map("Attic"), &["world.ldtk", "\"Attic\"", "Start, Cave"]);
    folder.write("world/Cave.ldtkl", "{\"identifier\":");
    assert_refused(project.map("Cave"), &["Cave.ldtkl", "world.ldtk asks"]);
}

#[test]
fn a_missing_image_is_an_error_only_where_it_is_shown() {
    let folder = Scratch::new();
    let tiles = json!([{ "px": [0, 0], "src": [1, 1] }, { "px": [4, 0], "src": [13, 1] }]);
    let with = |image: &str, visible: bool| {
        let mut stored =
            project(json!([level("One", json!([layer("A", json!({ "gridTiles": tiles, "visible": visible }))]))]));
        stored["defs"]["tilesets"] = json!([tileset(image)]);
        open_in(&folder, &stored)?.map("One")
    };
    assert_refused(with("gone.png", true), &["gone.png", "world.ldtk asks"]);
    assert_stale(&with("gone.png", false).unwrap().stale, &["gone.png"]);
    let art = Bitmap::from_fn(Extent::new(12, 12), |x, y| [x as u8, y as u8, 0, 255]);
    folder.write("t.aseprite", crate::assets::aseprite::tests::file_of(&art));
    let map = with("t.aseprite", true).unwrap();
    assert_stale(&map.stale, &["1 tile(s) are outside the 12x12 image"]);
    assert_eq!((pixel(&map, ivec2(0, 0)), pixel(&map, ivec2(4, 0))), ([1.0, 1.0, 0.0, 255.0], [0.0; 4]));
}

#[test]
fn a_background_image_is_the_first_layer() {
    let folder = Scratch::new();
    let mut one = level("One", json!([layer("A", json!({}))]));
    one["bgRelPath"] = json!("art/t.png");
    one["__bgPos"] = json!({ "topLeftPx": [1, 0], "scale": [2, 2], "cropRect": [0, 4, 5, 4] });
    let map = open_in(&folder, &project(json!([one]))).unwrap().map("One").unwrap();
    let picture = map.objects().next().unwrap();
    assert_eq!(
        (&*map.layers[0].name, picture.position, picture.size),
        ("(background)", vec2(1.0, 0.0), vec2(10.0, 8.0))
    );
}

#[test]
fn what_is_not_a_whole_project_is_refused_with_the_cause() {
    let folder = Scratch::new();
    assert_refused(ldtk_map(folder.write("a.ldtk", "{\"defs\":{"), None), &["a.ldtk", "not whole JSON"]);
    assert_refused(ldtk_map(folder.write("b.ldtk", project(json!([])).to_string()), None), &["no levels"]);
    assert_refused(ldtk_map(folder.write("c.ldtkl", level("C", json!([])).to_string()), None), &["one level"]);
    assert_refused(load(json!([layer("A", json!({ "__cWid": 1 << 20, "__cHei": 1 << 20 }))])), &["limit"]);
    assert_refused(load(json!([layer("A", json!({ "__gridSize": 0 }))])), &["\"One\"", "cannot be 0x0"]);
    assert_refused(
        load(json!([layer("A", json!({ "__type": "IntGrid", "intGridCsv": [1] }))])),
        &["\"A\"", "1 values"],
    );
}
