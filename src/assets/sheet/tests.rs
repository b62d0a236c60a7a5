use std::time::Duration;

use base64::Engine;
use glam::vec2;
use serde_json::{Value, json};

use super::*;
use crate::assets::scratch::{Scratch, assert_refused, assert_stale, picture_of};
use crate::draw::Animation;
use crate::{Extent, Rect};

fn load_text(name: &str, text: &str) -> Result<SheetData> {
    let folder = Scratch::new();
    folder.image("art.png", 64, 64);
    sheet(folder.write(name, text))
}

fn load(document: &Value) -> Result<SheetData> {
    load_text("art.json", &document.to_string())
}

/// Where in the image each pixel of a frame's first row is from. It is `None` where the frame is empty.
fn first_row(sheet: &SheetData, index: usize) -> Vec<Option<[u8; 2]>> {
    let picture = picture_of(sheet, index);
    let row = &picture.pixels()[..picture.extent().width as usize];
    row.iter().map(|&[x, y, _, alpha]| (alpha > 0).then_some([x, y])).collect()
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
    let gone = strip(1, json!({ "image": "gone.png" })).to_string();
    assert_refused(load_text("other.json", &gone), &["gone.png", "other.json asks"]);
    assert_refused(load(&json!({ "skeleton": {}, "bones": [], "animations": {} })), &["Spine"]);
    assert_refused(load_text("cut.xml", "<TextureAtlas><SubTexture/>"), &["cut.xml", "cut short"]);
    assert_refused(load_text("a.atlas", "art.png\nsize: 1,1\nb\nbounds: 1,2,x"), &["line 3", "bounds: 1,2,x"]);
    assert_refused(load_text("a.tmx", "<map/>"), &["is a Tiled map, not a sprite sheet"]);
    assert_refused(load(&strip(9, json!({}))), &["art.json", "frame \"8\"", "outside its 64x64 image"]);
    assert_refused(load(&strip(2, json!({ "frameTags": [{ "name": "run", "from": 1, "to": 0 }] }))), &["\"run\""]);
    assert_refused(load(&json!({ "name": "package" })), &["art.json", "no frames"]);
    assert_refused(load(&json!({ "frames": { "a": {} } })), &["missing field `frame`"]);
    let mut polygon = strip(1, json!({}));
    polygon["frames"][0]["triangles"] = json!([[0, 1, 2]]);
    assert_refused(load(&polygon), &["polygon", "Trim"]);
}

#[test]
fn an_image_is_found_beside_the_sheet_or_inside_it() {
    for stale in ["old-name.png", "../export/art.png"] {
        let sheet = load(&strip(1, json!({ "image": stale }))).unwrap();
        assert_eq!(sheet.images[0].extent(), Extent::new(64, 64));
        assert_stale(&sheet.stale, &[stale]);
    }
    let png = std::fs::read(Scratch::new().image("inner.png", 9, 8));
    let uri = format!("data:image/png;base64,{}", base64::prelude::BASE64_STANDARD.encode(png.unwrap()));
    assert_eq!(load(&strip(1, json!({ "image": uri }))).unwrap().images[0].extent(), Extent::new(9, 8));
}

#[test]
fn fractional_frames_neither_overlap_nor_leave_the_image() {
    let frame = |x, w| json!({ "frame": { "x": x, "y": 0.5, "w": w, "h": 0.25 }, "sourceSize": { "w": 7.5, "h": 8 } });
    let sheet = load(&json!({ "frames": [frame(0.0, 4.5), frame(4.5, 4.5), frame(60.0, 4.5)] })).unwrap();
    let sources: Vec<_> = sheet.frames.iter().map(|frame| frame.source).collect();
    assert_eq!(sources, [Rect::new(0, 1, 5, 1), Rect::new(5, 1, 4, 1), Rect::new(60, 1, 4, 1)]);
    assert_eq!(sheet.frames[0].size, Extent::new(8, 8));
}

#[test]
fn frames_that_are_gone_show_nothing_and_are_listed() {
    let mut document = strip(1, json!({}));
    document["animations"] = json!({ "run": ["0", "gone", "gone"] });
    let sheet = load(&document).unwrap();
    assert_eq!((&sheet.animations[0].frames, first_row(&sheet, 1)), (&vec![0, 1, 1], vec![None]));
    assert_stale(&sheet.stale, &["\"gone\""]);
}

/// Frames of 2x1 with one pixel each: from the image's x, at an offset.
fn exported(frames: &[(&str, u32, u32)], last: usize, layers: Value) -> SheetData {
    let frame = |&(name, x, offset): &(&str, u32, u32)| {
        json!({
            "filename": name, "frame": { "x": x, "y": 0, "w": 1, "h": 1 }, "duration": 70,
            "spriteSourceSize": { "x": offset, "y": 0 }, "sourceSize": { "w": 2, "h": 1 },
        })
    };
    let meta = json!({ "frameTags": [{ "name": "walk", "from": 0, "to": last }], "layers": layers });
    load(&json!({ "frames": frames.iter().map(frame).collect::<Vec<_>>(), "meta": meta })).unwrap()
}

/// The image's x for each pixel of each frame, with a dot for none.
fn played(sheet: &SheetData, name: &str) -> String {
    let animation = sheet.animations.iter().find(|animation| animation.name == name).unwrap();
    let letter = |from: Option<[u8; 2]>| from.map_or('.', |[x, _]| char::from(b'0' + x));
    let frame = |&index: &usize| first_row(sheet, index).into_iter().map(letter).collect::<String>();
    animation.frames.iter().map(frame).collect::<Vec<_>>().join(" ")
}

#[test]
fn frames_keep_their_numbers_when_empty_ones_were_left_out() {
    for (names, last, expected) in [
        (["a 0.aseprite", "a 2.aseprite"], 2, "1. .. 2."),
        (["a 1.aseprite", "a 2.aseprite"], 3, ".. 1. 2. .."),
        (["a 0.ase", "a 3.ase"], 1, "1. .."),
        (["a 1.ase", "a 2.ase"], 1, "1. 2."),
        (["run_1", "run_3"], 2, "1. .. 2."),
        (["run_4", "run_9"], 1, "1. 2."),
    ] {
        let sheet = exported(&[(names[0], 1, 0), (names[1], 2, 0)], last, json!([]));
        assert_eq!(played(&sheet, "walk"), expected, "{names:?}");
        assert!(sheet.stale.is_empty() && sheet.frames.iter().all(|frame| frame.duration == Duration::from_millis(70)));
    }
    let unnumbered = exported(&[("left", 1, 0), ("right", 2, 0)], 2, json!([]));
    assert_eq!(played(&unnumbered, "walk"), "1. 2. ..");
    assert_stale(&unnumbered.stale, &["\"walk\""]);
}

#[test]
fn split_layers_play_together_and_alone() {
    let listed = json!([{ "name": "body" }, { "name": "hat 2" }]);
    for (form, layers) in [("a (L) N.aseprite", &listed), ("a (L) N.aseprite", &json!([])), ("L/N", &listed)] {
        let names = [("body", "0"), ("body", "1"), ("body", "2"), ("hat 2", "0"), ("hat 2", "2")]
            .map(|(layer, number)| form.replace('N', number).replace('L', layer));
        let frames: Vec<_> =
            (names.iter().zip(1..).zip([0, 0, 0, 1, 0])).map(|((name, x), at)| (&**name, x, at)).collect();
        let sheet = exported(&frames, 2, layers.clone());
        assert_eq!([played(&sheet, "walk"), played(&sheet, "walk (hat 2)")], ["14 2. 5.", ".4 .. 5."], "{form}");
    }
    let added = json!([{ "name": "body" }, { "name": "glow", "blendMode": "addition" }]);
    assert_eq!(played(&exported(&[("a (body).ase", 2, 0), ("a (glow).ase", 3, 0)], 0, added), "walk"), "5.");
    // A number in brackets is part of a copy's title.
    assert_eq!(played(&exported(&[("a (1) 0.ase", 1, 0), ("a (1) 1.ase", 2, 0)], 1, listed), "walk"), "1. 2.");
}

#[test]
fn starling_frames_are_trimmed_turned_and_share_their_animations_pivot() {
    let xml = r#"<!-- packed --><?xml version="1.0"?><TextureAtlas imagePath="art.png">
        <SubTexture name="a&b0001" x="5" y="7" width="1" height="2" rotated="true" frameX="-1" frameY="-0"
            frameWidth="4" frameHeight="1" pivotX="2" pivotY="1"/>
        <SubTexture name="a&amp;b0002" x="1" y="2" width="2" height="1"></SubTexture></TextureAtlas>"#;
    let sheet = load_text("art.xml", xml).unwrap();
    assert_eq!(first_row(&sheet, 0), [None, Some([5, 7]), Some([5, 8]), None]);
    assert_eq!(first_row(&sheet, 1), [Some([1, 2]), Some([2, 2])]);
    assert_eq!((&*sheet.frames[1].name, sheet.frames[1].pivot), ("a&b0002", vec2(2.0, 1.0)));
}

#[test]
fn both_forms_of_a_libgdx_atlas_give_the_same_frames() {
    let old = "\r\nart.png\r\nformat: RGBA8888\r\nrun\r\n  rotate: true\r\n  xy: 5, 7\r\n  size: 2, 1\r\n  orig: 4, 3\r\n  \
        offset: 1, 2\r\n  index: 2\r\n\r\nart.png\r\nformat: RGBA8888\r\nrun\r\n  rotate: false\r\n  xy: 1, 2\r\n  \
        size: 6, 6\r\n  split: 1, 2, 3, 1\r\n  index: 1\r\nlone\r\n  xy: 0, 0\r\n  size: 1, 1\r\n  index: -1\r\n";
    let new = "art.png\nsize:64,64\nrun\nindex:2\nbounds:5,7,2,1\noffsets:1,2,4,3\nrotate:90\n\n\
        art.png\nsize:64,64\nrun\nindex:1\nbounds:1,2,6,6\nsplit:1,2,3,1\nlone\nbounds:0,0,1,1";
    let sheet = load_text("art.pack", old).unwrap();
    assert_eq!(sheet.frames, load_text("art.atlas.txt", new).unwrap().frames);
    assert_eq!(sheet.frames, load_text("art.atlas", &new.replace('\n', "\r")).unwrap().frames);
    assert_eq!(sheet.frames.iter().map(|frame| &*frame.name).collect::<Vec<_>>(), ["run_2", "run_1", "lone"]);
    assert_eq!(first_row(&sheet, 0), [None, Some([5, 8]), Some([5, 7]), None]);
    assert_eq!(sheet.frames[1].center, Some(Rect::new(1, 3, 3, 2)));
    assert_eq!(sheet.animations, [Animation::looping("run", [1, 0])]);
}

#[test]
fn a_gif_keeps_its_delays_and_disposes_of_its_frames() {
    // One pixel of a colour, at x: its LZW codes are clear, the colour and end, of three bits each.
    let frame = |x: u8, color: u8, disposal: u8, delay: u8| {
        let control = [0x21, 0xF9, 4, disposal << 2, delay, 0, 0, 0];
        [&control[..], &[0x2C, x, 0, 0, 0, 1, 0, 1, 0, 0], &[2, 2, 0x44 | (color << 3), 1, 0]].concat()
    };
    let [keep, clear, restore] = [1, 2, 3];
    let header = b"GIF89a\x03\0\x01\0\x81\0\0\0\0\0\x01\0\0\x02\0\0\x03\0\0".to_vec();
    let frames = [frame(0, 1, keep, 5), frame(0, 2, restore, 0), frame(1, 3, clear, 30), frame(2, 2, keep, 2)];
    let bytes = [header, frames.concat(), vec![0x3B]].concat();
    let folder = Scratch::new();
    let gif = sheet(folder.write("coin.gif", &bytes)).unwrap();
    assert_eq!(played(&gif, "coin"), "1.. 2.. 13. 1.2");
    assert_eq!(gif.frames.iter().map(|frame| frame.duration.as_millis()).collect::<Vec<_>>(), [50, 100, 300, 20]);
    assert_refused(sheet(folder.write("cut.gif", &bytes[..bytes.len() - 9])), &["cut.gif", "cut short"]);
}
