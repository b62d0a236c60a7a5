use std::io::Write;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::Compression;
use glam::{BVec2, ivec2, vec2};
use serde_json::json;

use super::*;
use crate::assets::scratch::{Scratch, assert_refused, assert_stale};
use crate::draw::ObjectShape;
use crate::draw::{BlendMode, Cells, LayerContent, LayerStyle, MapData, MapLayer, Property, Tile};
use crate::{Color, Extent, Rect, Result};

const SQUARE: &str = r#"orientation="orthogonal" width="2" height="2" tilewidth="8" tileheight="8""#;
const TILESET: &str =
    r#"<tileset firstgid="1" name="t" tilewidth="8" tileheight="8"><image source="t.png"/></tileset>"#;

fn load_in(folder: &Scratch, attributes: &str, body: &str) -> Result<MapData> {
    folder.image("t.png", 16, 16);
    tiled_map(folder.write("map.tmx", format!("<map {attributes}>{body}</map>")))
}

fn load(attributes: &str, layers: &str) -> Result<MapData> {
    load_in(&Scratch::new(), attributes, &format!("{TILESET}{layers}"))
}

fn layer(data: &str) -> String {
    format!(r#"<layer name="ground" width="2" height="2">{data}</layer>"#)
}

fn cells(map: &MapData, layer: usize) -> &Cells {
    let LayerContent::Tiles(cells) = &map.layers[layer].content else { panic!("layer {layer} has no tiles") };
    cells
}

fn packed(compression: &str, bytes: &[u8]) -> String {
    let mut out = Vec::new();
    match compression {
        "zlib" => flate2::write::ZlibEncoder::new(&mut out, Compression::fast()).write_all(bytes).unwrap(),
        "gzip" => flate2::write::GzEncoder::new(&mut out, Compression::fast()).write_all(bytes).unwrap(),
        "zstd" => out = zstd::encode_all(bytes, 1).unwrap(),
        _ => out = bytes.to_vec(),
    }
    let text = BASE64_STANDARD.encode(out);
    format!("<data encoding=\"base64\" compression=\"{compression}\">\r\n {}\r\n{}\r\n</data>", &text[..8], &text[8..])
}

#[test]
fn every_encoding_gives_the_same_cells_with_all_four_flags() {
    let gids = [1, 0, 0xF000_0004u32, 0x1000_0002];
    let bytes: Vec<_> = gids.iter().flat_map(|gid| gid.to_le_bytes()).collect();
    let mut encodings = ["", "zlib", "gzip", "zstd"].map(|compression| packed(compression, &bytes)).to_vec();
    encodings.push(format!("<data encoding=\"csv\">\r\n1,0,\r\n{},{}\r\n</data>", gids[2], gids[3]));
    encodings.push(format!(
        "<data>\n <tile gid=\"1\"/><tile/>\n<tile gid=\"{}\"/><tile gid=\"{}\"/>\n</data>",
        gids[2], gids[3]
    ));
    for data in encodings {
        let map = load(SQUARE, &layer(&data)).unwrap();
        assert_eq!([(0, 0), (1, 0), (0, 1), (1, 1)].map(|cell| cells(&map, 0).get(cell.into()).0), gids, "{data}");
    }
}

#[test]
fn margin_and_spacing_place_tiles_in_an_external_tileset_saved_on_windows() {
    let folder = Scratch::new();
    folder.image("мои картинки/A&B.PNG", 265, 199);
    let tileset = "\u{feff}<?xml version=\"1.0\"?>\r\n<tileset name=\"desert\" tilewidth=\"32\" tileheight=\"32\" \
        spacing=\"1\" margin=\"1\" tilecount=\"4000000000\" columns=\"3\">\r\n<tileoffset x=\"2\" y=\"-3\"/>\
        <image source=\"..\\мои картинки\\A&amp;B.PNG\" trans=\"222200\" width=\"9\" height=\"9\"/>\
        <tile id=\"1\"><animation><frame tileid=\"9\" duration=\"50\"/></animation></tile></tileset>";
    folder.write("sets/Desert.TSX", tileset);
    let map = load_in(&folder, SQUARE, r#"<tileset firstgid="11" source="sets\Desert.TSX"/>"#).unwrap();
    let art = map.art(Tile(11 + 9)).unwrap();
    assert_eq!((art.source, art.offset), (Rect::new(34, 34, 32, 32), vec2(2.0, -3.0)));
    assert_eq!([10, 11, 58, 59].map(|number| map.art(Tile(number)).is_some()), [false, true, true, false]);
    assert_eq!((map.images[0].get(34, 34), map.images[0].get(35, 34)), (Some([0; 4]), Some([35, 34, 0, 255])));
    assert_eq!(map.art(Tile(12)).unwrap().frames, [(Tile(20), Duration::from_millis(50))]);
}

#[test]
fn the_bounds_are_those_of_tileds_export() {
    let size = r#"width="5" height="3" tilewidth="32" tileheight="16""#;
    for (attributes, width, height) in [
        (r#"orientation="orthogonal""#, 160, 48),
        (r#"orientation="isometric""#, 128, 64),
        (r#"orientation="staggered" staggeraxis="y""#, 176, 32),
        (r#"orientation="staggered" staggeraxis="x""#, 96, 56),
        (r#"orientation="hexagonal" staggeraxis="y" hexsidelength="8""#, 176, 40),
        (r#"orientation="hexagonal" staggeraxis="x" hexsidelength="8""#, 112, 56),
    ] {
        assert_eq!(load(&format!("{attributes} {size}"), "").unwrap().bounds, Rect::new(0, 0, width, height));
    }
    let hidden = r#"<group offsetx="-2"><imagelayer visible="0" offsetx="-0.5" offsety="4"/></group>"#;
    assert_eq!(load(SQUARE, hidden).unwrap().bounds, Rect::new(-3, 0, 19, 20));

    let chunk = |x, y, gid| format!(r#"<chunk x="{x}" y="{y}" width="1" height="1">{gid}</chunk>"#);
    let chunks =
        format!("<data encoding=\"csv\">{}{}{}</data>", chunk(-1, 17, 1), chunk(20_000, 16, 2), chunk(0, 99, 0));
    let map = load(&format!("{SQUARE} infinite=\"1\""), &layer(&chunks)).unwrap();
    assert_eq!(map.bounds, Rect::new(-16 * 8, 16 * 8, 20_032 * 8, 16 * 8));
    assert_eq!(cells(&map, 0).get(ivec2(20_000, 16)), Tile(2));
}

#[test]
fn groups_fold_into_their_layers() {
    let groups = r##"<group opacity="0.5" tintcolor="#ff0000" offsetx="1" parallaxx="0.5"><group visible="0" mode="add">
        <imagelayer name="sky" opacity="0.5" offsetx="2" offsety="3" parallaxx="0.5" repeatx="1">
        <image source="t.png"/></imagelayer></group></group>"##;
    let map = load(SQUARE, groups).unwrap();
    let (tint, offset, parallax) = (Color::rgba(1.0, 0.0, 0.0, 0.25), vec2(3.0, 3.0), vec2(0.25, 1.0));
    assert_eq!(
        map.layers[0].style,
        LayerStyle { visible: false, tint, offset, parallax, blend: BlendMode::Add, layer: 0 }
    );
    assert!(matches!(map.layers[0].content, LayerContent::Image { repeat: BVec2 { x: true, y: false }, .. }));
}

#[test]
fn templates_bring_their_own_tilesets_and_objects_sort_from_the_top() {
    let folder = Scratch::new();
    let png = BASE64_STANDARD.encode(std::fs::read(folder.image("x.png", 5, 7)).unwrap());
    let image = format!(r#"<image format="png"><data encoding="base64">{png}</data></image>"#);
    folder.write("things.tsx", format!(r#"<tileset objectalignment="center"><tile id="3">{image}</tile></tileset>"#));
    let coin = r#"<object type="coin" gid="2147483652"><properties><property name="worth" type="int" value="5"/>
        <property name="glow" type="color" value=""/></properties></object>"#;
    folder.write("t/coin.tx", format!(r#"<template><tileset firstgid="1" source="../things.tsx"/>{coin}</template>"#));
    let objects = r#"<objectgroup><object id="1" template="t/coin.tx" y="9"/>
        <object id="2" template="t/coin.tx" class="gem" y="2" width="10" height="20" rotation="180"/></objectgroup>"#;
    let map = load_in(&folder, SQUARE, &format!("{TILESET}{objects}")).unwrap();
    let found: Vec<_> = map.objects().map(|object| (object.id, &*object.class, object.size)).collect();
    assert_eq!(found, [(2, "gem", vec2(10.0, 20.0)), (1, "coin", vec2(5.0, 7.0))]);
    let object = map.objects().next().unwrap();
    let ObjectShape::Tile { tile, anchor } = object.shape else { panic!("{object:?}") };
    assert_eq!((tile.has(Tile::FLIP_X), anchor), (true, vec2(0.5, 0.5)));
    assert_eq!(map.art(tile).unwrap().source.extent(), Extent::new(5, 7));
    assert_eq!(object.properties["worth"], Property::Int(5));
}

#[test]
fn json_gives_the_same_map_as_xml() {
    let folder = Scratch::new();
    let layers = format!(
        r##"{TILESET}<group name="g" offsetx="2">{}</group><objectgroup name="o" draworder="index">
        <object id="1" x="3" y="9" gid="2"/><object id="2"><polygon points="0,0 1.5,2"/><properties>
        <property name="door" type="class"><properties><property name="open" type="bool" value="true"/></properties>
        </property></properties></object><object id="3"><text wrap="1">a &lt; b</text></object></objectgroup>"##,
        layer("<data encoding=\"csv\">1,2,0,2147483652</data>")
    );
    let xml = load_in(&folder, SQUARE, &layers).unwrap();
    folder.write("t.tsj", json!({ "name": "t", "tilewidth": 8, "tileheight": 8, "image": "t.png" }).to_string());
    let ground =
        json!({ "type": "tilelayer", "name": "ground", "width": 2, "height": 2, "data": [1, 2, 0, 2147483652u32] });
    let door = json!({ "name": "door", "type": "class", "value": { "open": true } });
    let objects = json!([
        { "id": 1, "x": 3, "y": 9, "gid": 2, "visible": true },
        { "id": 2, "polygon": [{ "x": 0, "y": 0 }, { "x": 1.5, "y": 2 }], "properties": [door] },
        { "id": 3, "text": { "text": "a < b", "wrap": true } },
    ]);
    let document = json!({
        "layers": [
            { "type": "group", "name": "g", "offsetx": 2, "layers": [ground] },
            { "type": "objectgroup", "name": "o", "draworder": "index", "objects": objects },
        ],
        "orientation": "orthogonal", "width": 2, "height": 2, "tilewidth": 8, "tileheight": 8, "infinite": false,
        "tilesets": [{ "firstgid": 1, "source": "t.tsj" }],
    });
    let json = tiled_map(folder.write("map.tmj", document.to_string())).unwrap();
    assert_eq!(format!("{json:?}"), format!("{xml:?}"));
    assert_eq!((cells(&json, 0), &json.images), (cells(&xml, 0), &xml.images));
}

#[test]
fn a_missing_or_broken_file_is_named_with_the_file_that_asked_for_it() {
    let folder = Scratch::new();
    let ground = layer("<data>1,0,0,0</data>");
    let with = |source| load_in(&folder, SQUARE, &format!(r#"<tileset firstgid="1" source="{source}"/>{ground}"#));
    assert_refused(with("gone.tsx"), &["gone.tsx: cannot be read", "map.tmx asks"]);
    folder.write("a.tsx", r#"<tileset tilewidth="8" tileheight="8"><image source="gone.png"/></tileset>"#);
    assert_refused(with("a.tsx"), &["gone.png: cannot be read", "a.tsx asks"]);
    folder.write("b.tsx", r#"<tileset fillmode="odd"/>"#);
    assert_refused(with("b.tsx"), &["b.tsx: ", "fillmode", "map.tmx asks"]);
    assert_refused(with("map.tmx"), &["holds a map, where a Tiled tileset"]);
    folder.write("loop.tx", r#"<template><object template="loop.tx"/></template>"#);
    let objects = r#"<objectgroup><object template="loop.tx"/></objectgroup>"#;
    assert_refused(load_in(&folder, SQUARE, objects), &["loop.tx: a template that uses a template"]);
    assert_refused(tiled_map(folder.write("cut.tmx", "<map>\n<layer>")), &["cut.tmx", "line 2", "inside <layer>"]);
}

#[test]
fn what_cannot_be_drawn_is_refused_by_name() {
    let csv = |cells: &str| layer(&format!("<data encoding=\"csv\">{cells}</data>"));
    for (layers, words) in [
        (csv("1,2,3"), &["\"ground\"", "3 cells for an area of 2x2"][..]),
        (csv("1,2,x,4"), &["\"x\" is not a tile number"]),
        (layer(&packed("lzma", &[0; 16])), &["\"lzma\" is not supported"]),
        (layer(&packed("zlib", &vec![0; 1 << 20])), &["more cells than its area"]),
        (r#"<layer width="99999" height="99999"><data>1,</data></layer>"#.into(), &["limit of 134217728"]),
        (r#"<imagelayer name="fog" mode="overlay"/>"#.into(), &["\"fog\"", "\"overlay\" is not supported"]),
        (r#"<objectgroup offsetx="NaN"/>"#.into(), &["offsetx", "not finite"]),
        ("<videolayer/>".into(), &["<videolayer>"]),
        ("<group>".repeat(100), &["deeper than the limit"]),
        (TILESET.replace("\"1\"", "\"9999999\""), &["limit of 1048576"]),
    ] {
        assert_refused(load(SQUARE, &layers), &[&["map.tmx: "], words].concat());
    }
    assert_refused(load(&SQUARE.replace("orthogonal", "oblique"), ""), &["\"oblique\" is not supported"]);
    assert_refused(load(&SQUARE.replace("\"8\"", "\"0\""), ""), &["cannot be 0x0"]);
    assert_refused(load(&format!("{SQUARE} parallaxoriginx=\"inf\""), ""), &["parallaxoriginx", "not finite"]);
}

#[test]
fn a_tinted_layer_shows_translucent_pixels_as_pale_as_tiled_does() {
    let folder = Scratch::new();
    let soft = crate::Bitmap::from_fn(Extent::new(8, 8), |_, _| [0, 100, 255, 51]);
    folder.write("soft.png", crate::assets::encode_png(&soft).unwrap());
    let layers = r##"<layer width="1" height="1"><data>1,</data></layer>"##;
    let body = format!("{}{layers}<group tintcolor=\"#ff0000\">{layers}</group>", TILESET.replace("t.png", "soft.png"));
    let map = load_in(&folder, SQUARE, &body).unwrap();
    let shown = |layer: &MapLayer| map.images[map.art(Tile(1 + layer.first_tile)).unwrap().image].pixels()[0];
    assert_eq!(map.layers.iter().map(shown).collect::<Vec<_>>(), [[0, 100, 255, 51], [204, 224, 255, 51]]);
}

#[test]
fn stale_tiles_frames_and_templates_draw_nothing_and_are_listed() {
    let animation = r#"<tile id="1"><animation><frame tileid="0" duration="9"/><frame tileid="5" duration="9"/>
        </animation></tile></tileset>"#;
    let objects =
        r#"<objectgroup><object id="7" gid="9"/><object id="8" name="door" template="gone.tx"/></objectgroup>"#;
    let body = format!("{}{}{objects}", TILESET.replace("</tileset>", animation), layer("<data>1,7,2,5</data>"));
    let map = load_in(&Scratch::new(), SQUARE, &body).unwrap();
    assert_stale(
        &map.stale,
        &["gone.tx", "tile 1 is animated with tile 5", "(1, 0) holds tile 7", "object 7 shows tile 9"],
    );
    assert_eq!([(0, 0), (1, 0), (0, 1), (1, 1)].map(|cell| cells(&map, 0).get(cell.into()).0), [1, 0, 2, 0]);
    assert_eq!(map.art(Tile(2)).unwrap().frames.iter().map(|frame| frame.0).collect::<Vec<_>>(), [Tile(1), Tile::NONE]);
    let objects: Vec<_> = map.objects().collect();
    assert!(matches!(objects[0].shape, ObjectShape::Tile { tile: Tile::NONE, .. }) && objects[1].name == "door");
}

#[test]
fn a_missing_image_is_an_error_only_where_it_is_shown() {
    let tilesets = r#"<tileset firstgid="5" tilewidth="8" tileheight="8"><image source="sheet.png"/></tileset>
        <tileset firstgid="10" source="set.tsx"/>
        <tileset firstgid="20"><tile id="0" type="wall"><image source="one.png"/></tile>
        <tile id="1"><image source="t.png"/><animation><frame tileid="0" duration="9"/></animation></tile>
        <tile id="2"><image source="t.png"/></tile></tileset>"#;
    let with = |layers: &str| load(SQUARE, &format!("{tilesets}{layers}"));
    let map = with(&layer("<data>1,4,22,0</data>")).unwrap();
    assert_stale(&map.stale, &["sheet.png", "set.tsx", "one.png"]);
    for (gid, file) in [(9, "sheet.png"), (19, "set.tsx"), (20, "one.png"), (21, "one.png")] {
        let tiles = layer(&format!("<data>{gid},0,0,0</data>"));
        assert_refused(with(&tiles), &[file]);
        assert_refused(with(&format!("<objectgroup><object gid=\"{gid}\"/></objectgroup>")), &[file]);
        let hidden = with(&format!("<group visible=\"0\">{tiles}</group>")).unwrap();
        assert!(cells(&hidden, 0).get(ivec2(0, 0)) == Tile(gid) && hidden.art(Tile(gid)).is_some());
    }
    let sky =
        |visible| load(SQUARE, &format!(r#"<imagelayer visible="{visible}"><image source="sky.png"/></imagelayer>"#));
    assert_refused(sky(1), &["sky.png"]);
    assert_stale(&sky(0).unwrap().stale, &["sky.png"]);
}

#[test]
fn json_from_before_tiled_1_2_keeps_its_animations_and_properties() {
    let folder = Scratch::new();
    folder.write(
        "t.aseprite",
        crate::assets::aseprite::tests::file_of(&crate::assets::pixels::blank(Extent::new(16, 8))),
    );
    let shapes =
        json!({ "type": "objectgroup", "objects": [{ "x": 1, "y": 2, "width": 3, "height": 4, "properties": {} }] });
    let tileset = json!({
        "firstgid": 1.0, "name": "t", "tilewidth": 8.0, "tileheight": 8, "image": "t.aseprite",
        "tiles": { "0": { "animation": [{ "tileid": 1, "duration": 100 }], "terrain": [0, 0, -1, 0], "objectgroup": shapes } },
        "tileproperties": { "1": { "glow": "#ff00ff00" } }, "tilepropertytypes": { "1": { "glow": "color" } },
    });
    let document = json!({
        "version": 1, "orientation": "orthogonal", "width": 2, "height": 1, "tilewidth": 8, "tileheight": 8,
        "tilesets": [tileset], "layers": [], "properties": { "wind speed": 2 }, "propertytypes": { "wind speed": "float" },
    });
    let map = tiled_map(folder.write("old.json", document.to_string())).unwrap();
    let first = map.art(Tile(1)).unwrap();
    assert_eq!((first.frames[0].0, first.collision[0].size), (Tile(2), vec2(3.0, 4.0)));
    assert_eq!(map.art(Tile(2)).unwrap().properties["glow"], Property::Color(Color::hex(0x00ff00)));
    assert_eq!(map.properties["wind speed"], Property::Float(2.0));
}

#[test]
fn collision_shapes_follow_their_tile_into_the_world() {
    let shapes = r#"<tile id="0"><objectgroup><object x="1" y="2"><polygon points="0,0  4,0 0,3"/></object></objectgroup>
        </tile></tileset>"#;
    let turned = Tile(1) | Tile::TRANSPOSE | Tile::FLIP_X;
    let ground = layer(&format!("<data>1,{},0,0</data>", turned.0)).replace("<layer", "<layer offsety=\"100\"");
    let map = load_in(&Scratch::new(), SQUARE, &format!("{}{ground}", TILESET.replace("</tileset>", shapes))).unwrap();
    let shape = &map.art(Tile(1)).unwrap().collision[0];
    assert_eq!(shape.shape, ObjectShape::Polygon(vec![vec2(0.0, 0.0), vec2(4.0, 0.0), vec2(0.0, 3.0)]));
    let corner = |cell| map.placement(0, cell).map(|placement| placement.transform_point2(shape.position));
    assert_eq!(
        [ivec2(0, 0), ivec2(1, 0), ivec2(0, 1)].map(corner),
        [Some(vec2(1.0, 102.0)), Some(vec2(14.0, 101.0)), None]
    );
}

#[test]
fn a_world_puts_its_maps_in_place_and_reads_each_image_once() {
    let folder = Scratch::new();
    folder.image("t.png", 16, 16);
    let map = format!("<map {SQUARE}>{TILESET}{}</map>", layer("<data>0,2,0,0</data>"));
    folder.write("a.tmx", &map);
    folder.write("p-2_1.tmx", &map);
    folder.write("small.tmx", map.replace("\"8\"", "\"4\""));
    let entry = |name, x| json!({ "fileName": name, "x": x, "y": 0 });
    let pattern = json!({ "regexp": "p(-?\\d+)_(\\d+)\\.tmx", "multiplierX": 16, "multiplierY": 16, "offsetY": 1 });
    let stored =
        json!({ "maps": [entry("a.tmx", 0), entry("gone.tmx", 99), entry("small.tmx", 16)], "patterns": [pattern] });
    let world = tiled_world(folder.write("all.world", stored.to_string())).unwrap();

    assert_stale(&world.stale, &["gone.tmx"]);
    assert_eq!((world.bounds, world.images.len()), (Rect::new(-32, 0, 56, 33), 1));
    let offsets: Vec<_> = world.layers.iter().map(|layer| layer.style.offset).collect();
    assert_eq!(offsets, [vec2(0.0, 0.0), vec2(16.0, 0.0), vec2(-32.0, 17.0)]);
    assert_eq!((cells(&world, 0), world.tiles.len()), (cells(&world, 2), 1 + 4 + 16));
    let ObjectShape::Tile { tile: small, .. } = world.objects().next().unwrap().shape else { panic!("{world:?}") };
    let sources = [cells(&world, 2).get(ivec2(1, 0)), small].map(|tile| world.art(tile).unwrap().source);
    assert_eq!(sources, [Rect::new(8, 0, 8, 8), Rect::new(4, 0, 4, 4)]);
    assert_eq!(world.objects().map(|object| object.position).collect::<Vec<_>>(), [vec2(4.0, 4.0)]);
    assert_refused(tiled_map(folder.write("b.world", stored.to_string())), &["is a Tiled world", "tiled_world"]);
}
