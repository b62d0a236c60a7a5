//! Pictures, maps and sprite sheets as scenes.

use std::fs;

use ashglow::{Bitmap, Extent};

use crate::desktop::Desktop;
use crate::support::*;

fn coordinates(width: u32, height: u32) -> Bitmap {
    Bitmap::from_fn(Extent::new(width, height), |x, y| [x as u8, y as u8, 77, 255])
}

/// Two cells by one, with a layer that is offset by a pixel and a half and would scroll at half speed.
fn write_map(folder: &Folder) {
    folder.save("tiles.png", &coordinates(16, 8));
    let map = r##"<map orientation="orthogonal" width="2" height="1" tilewidth="8" tileheight="8" backgroundcolor="#ff0000">
        <tileset firstgid="1" tilewidth="8" tileheight="8"><image source="../tiles.png"/><tile id="1" type="water"/></tileset>
        <layer name="Ground" width="2" height="1" offsetx="1.5" parallaxx="0.5"><data encoding="csv">2,2147483649</data></layer>
        <objectgroup><object id="1" x="0" y="0" width="5" height="5"/></objectgroup></map>"##;
    fs::create_dir(folder.path("уровни")).unwrap();
    fs::write(folder.path("уровни/one.TMX"), map).unwrap();
}

#[test]
fn a_picture_comes_back_as_it_was() {
    let folder = Folder::new();
    let picture = Bitmap::from_fn(Extent::new(256, 256), |x, y| [x as u8, 255 - x as u8, 3, y as u8]);
    folder.save("in.png", &picture);
    folder.run("render in.png --out out --validate");
    assert!(folder.picture("out/color0.png").premultiplied().eq(picture.premultiplied()));
}

#[test]
fn a_map_is_drawn_as_tiled_exports_it_and_its_cells_can_be_picked() {
    let folder = Folder::new();
    write_map(&folder);
    assert_eq!(folder.run("render уровни/one.TMX --out out --pick 12,3 --validate"), "1\n");
    let expected = |x: u32, y: u32| match x {
        0..2 => [0; 4],
        2..10 => [x as u8 + 6, y as u8, 77, 255],
        _ => [17 - x as u8, y as u8, 77, 255],
    };
    assert_eq!(folder.picture("out/color0.png"), Bitmap::from_fn(Extent::new(18, 8), expected));
}

#[test]
fn a_sheet_plays_for_its_durations() {
    let folder = Folder::new();
    folder.save("hero.png", &coordinates(8, 4));
    let frame = |x| format!(r#"{{"frame":{{"x":{x},"y":0,"w":4,"h":4}},"duration":250}}"#);
    fs::write(folder.path("hero.json"), format!(r#"{{"frames":[{},{}]}}"#, frame(0), frame(4))).unwrap();
    folder.run("render hero.json --out out --fps 8 --frames 4 --every-frame");
    let shown = [1, 2, 3, 4].map(|number| folder.picture(&format!("out/frame-000{number}.png")).pixels()[0][0]);
    assert_eq!(shown, [0, 4, 4, 0]);
}

#[test]
fn files_that_cannot_be_shown_are_refused_with_the_cure() {
    let folder = Folder::new();
    let map = r#"{"orientation":"orthogonal","width":9000,"height":2,"tilewidth":32,"tileheight":32}"#;
    for (name, text) in [("wide.json", map), ("notes.txt", "hello"), ("tiles.tsx", "<tileset/>"), ("other.json", "{}")]
    {
        fs::write(folder.path(name), text).unwrap();
    }
    folder.refuses("render wide.json --out out", &["wide.json", "288000x64", "--size"]);
    folder.run("render wide.json --out out --size 64x64");
    folder.refuses("render notes.txt --out out", &["notes.txt", "not an image"]);
    folder.refuses("render tiles.tsx --out out", &["tiles.tsx", "name a map"]);
    let foreign = [
        ("hero.json", r#"{"skeleton":{},"bones":[]}"#, "Spine"),
        ("a.png", "<svg/>", "SVG"),
        ("b", "8BPS", "Photoshop"),
    ];
    for (name, text, what) in foreign {
        fs::write(folder.path(name), text).unwrap();
        folder.refuses(&format!("render {name} --out out"), &[name, what]);
    }
    folder.refuses("render other.json --out out", &["other.json", "not a sprite sheet"]);
}

#[test]
fn a_map_in_a_window_names_the_tile_under_the_pointer_as_it_zooms_and_pans() {
    let (folder, desktop) = (Folder::new(), Desktop::new());
    write_map(&folder);
    let mut window = desktop.open(&mut folder.command("demo уровни/one.TMX --size 1000x600 --validate"));
    window.wait_for_title("zoom 1600%");
    window.xdotool("mousemove --window %w 540 300");
    window.wait_for_title("Ground: tile 2 at (0, 0), water");
    window.xdotool("mousemove --window %w 620 300");
    window.wait_for_title("Ground: tile 1 at (1, 0)");
    window.xdotool("keydown Left");
    window.wait_for_title("id none");
    window.xdotool("keyup Left click 5");
    window.wait_for("a smaller zoom", |window| (!window.title().contains("zoom 1600%")).then_some(()));
    window.close();
}

#[test]
fn a_world_is_drawn_with_its_stale_references_printed() {
    let folder = Folder::new();
    folder.save("tiles.png", &coordinates(8, 8));
    let map = r#"<map orientation="orthogonal" width="2" height="1" tilewidth="8" tileheight="8">
        <layer name="Ground" width="2" height="1"><data encoding="csv">0,7</data></layer>
        <imagelayer offsetx="2.497"><image source="tiles.png"/></imagelayer></map>"#;
    fs::write(folder.path("a.tmx"), map).unwrap();
    let world = r#"{"maps":[{"fileName":"a.tmx","x":-16,"y":0},{"fileName":"a.tmx","x":0,"y":0}]}"#;
    fs::write(folder.path("all.world"), world).unwrap();
    let output = folder.command("render all.world --out out").output().unwrap();
    let printed = String::from_utf8_lossy(&output.stderr).into_owned();
    succeeded(output);
    assert_eq!(printed.matches("warning: a.tmx: layer \"Ground\": cell (1, 0) holds tile 7").count(), 1, "{printed}");
    let expected =
        |x: u32, y: u32| if (2..10).contains(&(x % 16)) { [x as u8 % 16 - 2, y as u8, 77, 255] } else { [0; 4] };
    assert_eq!(folder.picture("out/color0.png"), Bitmap::from_fn(Extent::new(32, 8), expected));
}

#[test]
fn an_ldtk_level_is_drawn_at_its_size_and_chosen_by_name() {
    let folder = Folder::new();
    folder.save("tiles.png", &coordinates(8, 4));
    let level = |name: &str, width: u32, source: u32| {
        format!(
            r##"{{"identifier":"{name}","pxWid":{width},"pxHei":4,"__bgColor":"#ff0000","bgRelPath":"tiles.png",
            "layerInstances":[{{"__identifier":"Walls","__type":"Tiles","__cWid":2,"__cHei":1,"__gridSize":4,
            "__tilesetDefUid":1,"gridTiles":[{{"px":[0,0],"src":[0,0]}},{{"px":[0,0],"src":[{source},0],"f":1}}]}}]}}"##
        )
    };
    let tileset = r#"{"uid":1,"relPath":"tiles.png","pxWid":8,"pxHei":4,"tileGridSize":4}"#;
    let levels = [level("Hall", 6, 0), level("Cave", 8, 4)].join(",");
    fs::write(folder.path("game.ldtk"), format!(r#"{{"defs":{{"tilesets":[{tileset}]}},"levels":[{levels}]}}"#))
        .unwrap();
    for (option, width, last) in [("", 6, 3), ("--level Cave", 8, 7)] {
        folder.run(&format!("render game.ldtk --out out {option}"));
        let expected = |x: u32, y: u32| if x < 4 { [last - x as u8, y as u8, 77, 255] } else { [0; 4] };
        assert_eq!(folder.picture("out/color0.png"), Bitmap::from_fn(Extent::new(width, 4), expected));
    }
    folder.refuses("render game.ldtk --out out --level Attic", &["Attic", "Hall, Cave"]);
    folder.refuses("render tiles.png --out out --level Hall", &["--level", "LDtk"]);
}

#[test]
fn a_map_in_a_window_follows_its_file_and_outlasts_a_bad_save() {
    let (folder, desktop) = (Folder::new(), Desktop::new());
    write_map(&folder);
    let path = folder.path("уровни/one.TMX");
    let good = fs::read_to_string(&path).unwrap();
    let mut window = desktop.open(&mut folder.command("demo уровни/one.TMX --size 1000x600 --validate"));
    window.wait_for_title("zoom 1600%");
    window.xdotool("mousemove --window %w 540 300");
    window.wait_for_title("Ground: tile 2");
    fs::write(&path, &good[..good.len() / 2]).unwrap();
    window.wait_for_title("not a whole Tiled file");
    fs::write(&path, good.replace("Ground", "Floor")).unwrap();
    window.wait_for_title("Floor: tile 2");
    window.close();
}
