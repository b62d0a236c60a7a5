use glam::vec2;
use serde_json::{Value, json};

use super::*;
use crate::assets::scratch::{Scratch, assert_refused};

fn load(document: &Value) -> Result<SheetData> {
    let folder = Scratch::new();
    folder.image("art.png", 64, 64);
    sheet(folder.write("art.json", document.to_string()))
}

fn strip(count: u32, meta: Value) -> Value {
    let frame = |n| json!({ "frame": { "x": 8 * n, "y": 0, "w": 8, "h": 8 }, "duration": 100 * (n + 1) });
    json!({ "frames": (0..count).map(frame).collect::<Vec<_>>(), "meta": meta })
}

#[test]
fn a_hash_and_an_array_give_the_same_trimmed_and_rotated_frame() {
    let star = json!({
        "filename": "star", "frame": { "x": 10.0, "y": 20, "w": 28, "h": 29 }, "rotated": true, "trimmed": true,
        "spriteSourceSize": { "x": 2, "y": 3, "w": 28, "h": 29 }, "sourceSize": { "w": 32, "h": 40 },
        "anchor": { "x": 0.5, "y": 1 }, "borders": { "left": 1, "top": 2, "right": 3, "bottom": 4 }
    });
    let hash = load(&json!({ "frames": { "star": star }, "animations": { "spin": ["star", "star"] } })).unwrap();
    let array = load(&json!({ "frames": [star], "meta": { "image": "C:\\Users\\art\\art.png" } })).unwrap();
    let pages = load(&json!({ "textures": [{ "image": "art.png", "frames": [star] }] })).unwrap();
    assert!(hash.frames == array.frames && hash.frames == pages.frames);
    assert_eq!(hash.animations, [Animation::looping("spin", [0, 0])]);

    let frame = &hash.frames[0];
    assert_eq!((frame.size, frame.offset, frame.pivot), (Extent::new(32, 40), vec2(2.0, 3.0), vec2(16.0, 40.0)));
    assert_eq!(frame.center, Some(Rect::new(1, 2, 28, 34)));
    assert_eq!((frame.source, frame.rotated), (Rect::new(10, 20, 29, 28), true));
}

#[test]
fn tags_play_in_their_direction_for_their_durations_and_repeats() {
    let tag =
        |direction, repeat| json!({ "name": direction, "from": 1, "to": 3, "direction": direction, "repeat": repeat });
    let tags = [tag("forward", "0"), tag("reverse", "1"), tag("pingpong", "0"), tag("pingpong_reverse", "2")];
    let sheet = load(&strip(4, json!({ "frameTags": tags }))).unwrap();
    let play = |animation: &Animation| -> String {
        (0..16).map(|tenth| animation.frame_at(&sheet.frames, f64::from(tenth) * 0.1).unwrap().to_string()).collect()
    };
    let played: Vec<_> = sheet.animations.iter().map(play).collect();
    assert_eq!(played, ["1122233331122233", "3333222111111111", "1122233332221122", "3333222112223333"]);
    assert_eq!(sheet.animations[3].frame_at(&sheet.frames, 1e9), Some(3));
}

#[test]
fn a_slice_gives_pivots_from_each_key_onward() {
    let key =
        |frame, x| json!({ "frame": frame, "bounds": { "x": x, "y": 1, "w": 2, "h": 2 }, "pivot": { "x": 1, "y": 2 } });
    let sheet = load(&strip(4, json!({ "slices": [{ "keys": [key(1, 2), key(3, 5)] }] }))).unwrap();
    let pivots: Vec<_> = sheet.frames.iter().map(|frame| frame.pivot.to_array()).collect();
    assert_eq!(pivots, [[0.0, 0.0], [3.0, 3.0], [3.0, 3.0], [6.0, 3.0]]);
}

#[test]
fn a_hash_keeps_its_order_and_its_repeated_names_and_finds_related_packs() {
    let folder = Scratch::new();
    folder.image("картинки/a b.PNG", 16, 8);
    folder.image("data/more.png", 8, 8);
    let at = |x| format!(r#"{{"frame":{{"x":{x},"y":0,"w":1,"h":1}}}}"#);
    folder.write("data/more.json", format!(r#"{{"frames":{{"m":{}}}}}"#, at(4)));
    let meta = r#"{"image":"..\\картинки\\a b.PNG","related_multi_packs":["more.json"]}"#;
    let frames = format!(r#"{{"z":{},"a":{},"z":{}}}"#, at(1), at(2), at(3));
    let text =
        format!("\u{feff}{{\r\n\"frames\":{frames},\r\n\"meta\":{meta},\"animations\":{{\"both\":[\"m\",\"a\"]}}}}");
    let sheet = sheet(folder.write("data/sheet.JSON", text)).unwrap();
    let found: Vec<_> = sheet.frames.iter().map(|frame| (&*frame.name, frame.image, frame.source.x)).collect();
    assert_eq!(found, [("z", 0, 1), ("a", 0, 2), ("z", 0, 3), ("m", 1, 4)]);
    assert_eq!(sheet.animations[0].frames, [3, 1]);
}

#[test]
fn bad_sheets_are_refused_with_the_cause() {
    assert_refused(load(&strip(1, json!({ "image": "gone.png" }))), &["gone.png", "art.json asks"]);
    assert_refused(load(&strip(9, json!({}))), &["art.json", "frame \"8\"", "outside its 64x64 image"]);
    assert_refused(load(&strip(2, json!({ "frameTags": [{ "name": "run", "from": 0, "to": 2 }] }))), &["\"run\""]);
    assert_refused(load(&json!({ "name": "package" })), &["art.json", "no frames"]);
    assert_refused(load(&json!({ "frames": { "a": {} } })), &["missing field `frame`"]);
    let mut polygon = strip(1, json!({}));
    polygon["frames"][0]["triangles"] = json!([[0, 1, 2]]);
    assert_refused(load(&polygon), &["polygon", "Trim"]);
}
