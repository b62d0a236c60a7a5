use std::io::Write;
use std::time::Duration;

use glam::vec2;

use crate::assets::scratch::{Scratch, assert_refused};
use crate::assets::{decode_image, sheet};
use crate::draw::{Animation, SheetData, Slice};
use crate::{Bitmap, Rect, Result};

const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];
const NONE: [u8; 4] = [0; 4];

const IMAGE: u16 = 0;
const GROUP: u16 = 1;
const TILEMAP: u16 = 2;

type Bytes = Vec<u8>;

fn words(values: &[u16]) -> Bytes {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn dwords(values: &[u32]) -> Bytes {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn string(text: &str) -> Bytes {
    [words(&[text.len() as u16]), text.into()].concat()
}

fn zlib(bytes: &[u8]) -> Bytes {
    let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// A chunk or a frame.
fn block(kind: u16, parts: &[Bytes]) -> Bytes {
    let body = parts.concat();
    [dwords(&[body.len() as u32 + 6]), words(&[kind]), body].concat()
}

/// Frame n lasts 10 (n + 1) ms. The transparent index is 1.
fn file([width, height]: [u16; 2], bits: u16, flags: u32, frames: &[Vec<Bytes>]) -> Bytes {
    let start = [dwords(&[0]), words(&[0xA5E0, frames.len() as u16, width, height, bits]), dwords(&[flags])];
    let mut bytes = [start.concat(), words(&[100, 0, 0, 0, 0, 1])].concat();
    bytes.resize(128, 0);
    for (chunks, number) in frames.iter().zip(1..) {
        bytes.extend(block(0xF1FA, &[words(&[chunks.len() as u16, 10 * number, 0, 0, 0]), chunks.concat()]));
    }
    bytes
}

fn layer(flags: u16, kind: u16, level: u16, mode: u16, opacity: u8) -> Bytes {
    block(0x2004, &[words(&[flags, kind, level, 0, 0, mode, opacity.into(), 0]), string("слой"), dwords(&[0])])
}

fn plain() -> Bytes {
    layer(1, IMAGE, 0, 0, 255)
}

fn any_cel(layer: u16, x: i16, opacity: u8, z_index: i16, kind: u16, content: &[Bytes]) -> Bytes {
    let start = [words(&[layer, x as u16, 0]), vec![opacity], words(&[kind, z_index as u16]), vec![0; 5]];
    block(0x2005, &[start.concat(), content.concat()])
}

fn row<const N: usize>(pixels: &[[u8; N]]) -> [Bytes; 2] {
    [words(&[pixels.len() as u16, 1]), zlib(pixels.as_flattened())]
}

fn cel<const N: usize>(layer: u16, x: i16, pixels: &[[u8; N]]) -> Bytes {
    any_cel(layer, x, 255, 0, 2, &row(pixels))
}

fn palette(size: u32, first: u32, colors: &[[u8; 4]]) -> Bytes {
    let entries = colors.iter().flat_map(|color| [&[0, 0], &color[..]].concat()).collect();
    block(0x2019, &[dwords(&[size, first, first + colors.len() as u32 - 1, 0, 0]), entries])
}

/// A file of one frame that shows `picture`.
pub fn file_of(picture: &Bitmap) -> Bytes {
    let size = [picture.extent().width as u16, picture.extent().height as u16];
    let content = [words(&size), zlib(picture.pixels().as_flattened())];
    file(size, 32, 1, &[vec![plain(), any_cel(0, 0, 255, 0, 2, &content)]])
}

fn first_row(width: u16, bits: u16, flags: u32, chunks: &[Bytes]) -> Vec<[u8; 4]> {
    decode_image("test", &file([width, 1], bits, flags, &[chunks.to_vec()])).unwrap().pixels().to_vec()
}

fn as_sheet(bytes: &[u8]) -> Result<SheetData> {
    sheet(Scratch::new().write("hero.ase", bytes))
}

fn frames(bytes: &[u8]) -> Vec<Vec<[u8; 4]>> {
    let sheet = as_sheet(bytes).unwrap();
    (0..sheet.frames.len()).map(|index| crate::assets::scratch::picture_of(&sheet, index).pixels().to_vec()).collect()
}

#[test]
fn hidden_layers_hidden_groups_and_reference_layers_are_left_out() {
    let layers = [plain(), layer(0, IMAGE, 0, 0, 255), layer(0, GROUP, 0, 0, 0), layer(1, IMAGE, 1, 0, 255)];
    let more = [layer(65, IMAGE, 0, 0, 255), layer(1, GROUP, 0, 0, 0), layer(1, IMAGE, 1, 0, 255)];
    let cels = [cel(0, -1, &[GREEN, RED]), cel(1, 0, &[BLUE]), cel(3, 1, &[BLUE]), cel(4, 1, &[BLUE])];
    let chunks = [&layers[..], &more, &cels, &[cel(6, 2, &[GREEN, BLUE])]].concat();
    assert_eq!(first_row(3, 32, 1, &chunks), [RED, NONE, GREEN]);
}

#[test]
fn opacities_multiply_and_an_isolated_group_fades_as_one() {
    let faded = [layer(1, IMAGE, 0, 0, 128), any_cel(0, 0, 128, 0, 2, &row(&[RED]))];
    assert_eq!(first_row(1, 32, 1, &faded), [[255, 0, 0, 64]]);
    assert_eq!(first_row(1, 32, 0, &faded), [[255, 0, 0, 128]]);
    let inner = layer(1, IMAGE, 1, 0, 255);
    let group = [layer(1, GROUP, 0, 0, 128), inner.clone(), inner, cel(1, 0, &[RED]), cel(2, 0, &[GREEN])];
    assert_eq!(first_row(1, 32, 3, &group), [[0, 255, 0, 128]]);
    assert_eq!(first_row(1, 32, 1, &group), [GREEN]);
}

#[test]
fn each_blend_mode_gives_its_formula_and_is_normal_over_nothing() {
    const UPPER: [u8; 4] = [51, 204, 153, 255];
    // Over (204, 102, 51), in the order of the modes' numbers.
    let expected: [[u8; 3]; 19] = [
        [51, 204, 153],
        [41, 82, 31],
        [214, 224, 173],
        [173, 163, 61],
        [51, 102, 51],
        [204, 204, 153],
        [255, 255, 128],
        [0, 64, 0],
        [82, 194, 92],
        [180, 138, 64],
        [153, 102, 102],
        [173, 143, 143],
        [25, 178, 127],
        [204, 102, 51],
        [25, 178, 127],
        [230, 128, 77],
        [255, 255, 204],
        [153, 0, 0],
        [255, 128, 85],
    ];
    for (expected, mode) in expected.iter().zip(0..) {
        let chunks =
            [plain(), layer(1, IMAGE, 0, mode, 255), cel(0, 0, &[[204, 102, 51, 255]]), cel(1, 0, &[UPPER; 2])];
        let got = first_row(2, 32, 1, &chunks);
        assert!(got[0].iter().zip(expected).all(|(a, b)| a.abs_diff(*b) <= 1), "mode {mode}: {got:?}");
        assert_eq!(got[1], UPPER, "mode {mode}");
    }
}

#[test]
fn a_z_index_reorders_one_frame_and_a_linked_cel_repeats_another() {
    let link = |layer, z_index| any_cel(layer, 0, 255, z_index, 1, &[words(&[0])]);
    let first = vec![plain(), plain(), cel(0, 0, &[RED]), cel(1, 0, &[GREEN])];
    let all = [first, vec![link(0, 1), link(1, 0)], vec![link(0, 0), link(1, -1)], vec![link(0, 0)], vec![]];
    let bytes = file([1, 1], 32, 1, &all);
    assert_eq!(frames(&bytes), [[GREEN], [RED], [RED], [RED], [NONE]]);
    let sheet = as_sheet(&bytes).unwrap();
    assert_eq!(sheet.images.len(), 3);
    assert_eq!(sheet.animations, [Animation::looping("hero", 0..5)]);
}

#[test]
fn grey_and_indexed_colours_follow_the_palette_of_their_frame() {
    assert_eq!(first_row(1, 16, 1, &[plain(), cel(0, 0, &[[70, 200]])]), [[70, 70, 70, 200]]);
    let mut colors = vec![RED, GREEN, [9, 9, 9, 99]];
    colors.resize(300, NONE);
    let indices = cel(0, 0, &[[0], [1], [2]]);
    let changed = vec![palette(300, 2, &[BLUE]), indices.clone()];
    let bytes = file([3, 1], 8, 1, &[vec![palette(300, 0, &colors), plain(), indices.clone()], changed]);
    assert_eq!(frames(&bytes), [[RED, NONE, [9, 9, 9, 99]], [RED, NONE, BLUE]]);
    // The background has no transparent colour.
    let old_palette = block(0x0004, &[words(&[2]), vec![0, 1, 255, 0, 0], vec![0, 2, 0, 255, 0, 0, 0, 255]]);
    assert_eq!(first_row(3, 8, 1, &[old_palette, layer(9, IMAGE, 0, 0, 255), indices]), [RED, GREEN, BLUE]);
}

#[test]
fn a_tilemap_draws_its_tiles_with_their_flips() {
    let tiles = zlib([[BLUE; 4], [RED, GREEN, BLUE, NONE]].as_flattened().as_flattened());
    let head = [dwords(&[0, 6, 2]), words(&[2, 2, 1]), vec![0; 14], string("tiles"), dwords(&[tiles.len() as u32])];
    let [x, y, diagonal] = [1 << 31, 1 << 30, 1 << 29];
    let masks = dwords(&[diagonal - 1, x, y, diagonal]);
    let cells = zlib(&dwords(&[0, 1, 1 | x, 1 | y, 1 | diagonal | x]));
    let map = any_cel(0, 0, 255, 0, 3, &[words(&[5, 1, 32]), masks, vec![0; 10], cells]);
    let chunks = [block(0x2023, &[head.concat(), tiles]), layer(1, TILEMAP, 0, 0, 255), map];
    assert_eq!(first_row(10, 32, 1, &chunks), [NONE, NONE, RED, GREEN, GREEN, RED, BLUE, NONE, BLUE, RED]);
}

#[test]
fn tags_and_slices_become_animations_pivots_and_centres() {
    let tag =
        |name, to, direction, repeat| [words(&[0, to]), vec![direction], words(&[repeat]), vec![0; 10], string(name)];
    let tags = [words(&[2, 0, 0, 0, 0]), tag("swing", 2, 3, 2).concat(), tag("long", 7, 0, 0).concat()];
    let keys = dwords(&[0, 0, 0, 4, 1, 1, 0, 2, 1, 2, 1, 2, 1, 0, 2, 1, 0, 0, 1, 1, 0, 0]);
    let slice = block(0x2022, &[dwords(&[2, 3, 0]), string("box"), keys]);
    let first = vec![plain(), block(0x2018, &tags), slice, cel(0, 2, &[RED])];
    let sheet = as_sheet(&file([4, 1], 32, 1, &[first, vec![], vec![]])).unwrap();

    assert_eq!(sheet.animations[0], Animation { steps: Some(5), ..Animation::looping("swing", [2, 1, 0, 1]) });
    assert_eq!(sheet.animations[1], Animation::looping("long", 0..3));
    assert!(sheet.stale.len() == 1 && sheet.stale[0].to_string().contains("\"long\""));
    assert_eq!(sheet.frames[1].duration, Duration::from_millis(20));
    let placed: Vec<_> = sheet.frames.iter().map(|frame| (frame.pivot, frame.center)).collect();
    let whole = (vec2(2.0, 1.0), Some(Rect::new(1, 0, 2, 1)));
    assert_eq!(placed, [whole, whole, (vec2(1.0, 0.0), None)]);
    let center = Some(Rect::new(0, 0, 1, 1));
    let moved =
        Slice { name: "box".into(), frames: 2..3, bounds: Rect::new(1, 0, 2, 1), center, pivot: Some(vec2(0.0, 0.0)) };
    assert_eq!((&sheet.slices[0].frames, &sheet.slices[1]), (&(0..2), &moved));
}

#[test]
fn a_damaged_file_is_an_error_and_a_vast_one_is_refused_unread() {
    let chunks =
        vec![palette(2, 0, &[RED, BLUE]), layer(1, GROUP, 0, 0, 9), layer(1, IMAGE, 1, 3, 9), cel(1, 0, &[RED])];
    let bytes = file([2, 1], 32, 3, &[chunks]);
    for length in 0..bytes.len() {
        assert_refused(decode_image("cut.ase", &bytes[..length]), &["cut.ase"]);
    }
    let mut random = fastrand::Rng::with_seed(5);
    let refused = (0..2000).filter(|_| {
        let mut changed = bytes.clone();
        changed[random.usize(128..bytes.len())] = random.u8(..);
        decode_image("changed", &changed).is_err()
    });
    assert!(refused.count() > 100);
    assert_refused(as_sheet(&file([16_000, 16_000], 32, 1, &vec![vec![]; 100])), &["hero.ase", "the limit"]);
}
