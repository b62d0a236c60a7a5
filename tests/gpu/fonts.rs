//! Small fonts for tests, whose glyphs are rectangles.

use ashglow::draw::Font;
use ashglow::{Bitmap, Extent, assets};

pub type Table = ([u8; 4], Vec<u8>);

pub fn words(numbers: &[i32]) -> Vec<u8> {
    numbers.iter().flat_map(|&number| (number as u16).to_be_bytes()).collect()
}

fn longs(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_be_bytes()).collect()
}

/// A TrueType file with 1000 units to the em, all above the baseline. Each of `characters`, which are in order, is glyph
/// 1: an em wide, with a rectangle of this width and half an em high. Glyph 2 is a square of half an em.
pub fn true_type(characters: &[char], width: i32, weight: i32, extra: Vec<Table>) -> Vec<u8> {
    let rectangle = |width: i32| {
        let corners = words(&[0, 0, width, 0, 0, 500, 0, -500]);
        if width == 0 { Vec::new() } else { [words(&[1, 0, 0, width, 500, 3, 0]), vec![1; 4], corners].concat() }
    };
    let glyphs = [rectangle(width), rectangle(500)];
    let first_end = glyphs[0].len() as i32 / 2;
    let count = characters.len() as u32;
    let groups = characters.iter().flat_map(|&character| longs(&[character.into(), character.into(), 1]));
    let cmap = [words(&[0, 1, 3, 10, 0, 12, 12, 0]), longs(&[16 + 12 * count, 0, count]), groups.collect()];
    let names = [0, 2, 30, 3, 1, 0x409, 1, 2, 0, 3, 1, 0x409, 6, 2, 0, 'T' as i32];
    let head =
        [words(&[1, 0, 0, 0, 0, 0, 0x5f0f, 0x3cf5, 0, 1000]), vec![0; 16], words(&[0, 0, 1000, 500, 0, 8, 2, 0, 0])];
    let mut tables = vec![
        (*b"OS/2", [words(&[0, 500, weight, 5]), vec![0; 70]].concat()),
        (*b"cmap", cmap.concat()),
        (*b"glyf", glyphs.concat()),
        (*b"head", head.concat()),
        (*b"hhea", [words(&[1, 0, 1000]), vec![0; 28], words(&[3])].concat()),
        (*b"hmtx", words(&[1000, 0, 1000, 0, 1000, 0])),
        (*b"loca", words(&[0, 0, first_end, first_end + glyphs[1].len() as i32 / 2])),
        (*b"maxp", [words(&[1, 0, 3, 4, 1]), vec![0; 22]].concat()),
        (*b"name", words(&names)),
    ];
    tables.extend(extra);
    tables.sort();
    let mut file = words(&[1, 0, tables.len() as i32, 0, 0, 0]);
    let mut body = Vec::new();
    for (tag, table) in &tables {
        let offset = 12 + 16 * tables.len() + body.len();
        file.extend([tag.to_vec(), longs(&[0, offset as u32, table.len() as u32])].concat());
        body.extend(table);
        body.resize(body.len().next_multiple_of(4), 0);
    }
    [file, body].concat()
}

/// Each character is a red square of half an em, by this version of the COLR table, and has no outline of its own.
pub fn color_font(characters: &[char], version: i32) -> Font {
    let colr = match version {
        0 => words(&[0, 1, 0, 14, 0, 20, 1, 1, 0, 1, 2, 0]),
        _ => {
            let header = [words(&[1, 0]), longs(&[0, 0]), words(&[0]), longs(&[34, 0, 0, 0, 0])].concat();
            let solid_in_glyph_2 = vec![10, 0, 0, 6, 0, 2, 2, 0, 0, 0x40, 0];
            [header, longs(&[1]), words(&[1]), longs(&[10]), solid_in_glyph_2].concat()
        }
    };
    let palette = [words(&[0, 1, 1, 1, 0, 14, 0]), vec![0, 0, 255, 255]].concat();
    Font::from_bytes("color", true_type(characters, 0, 400, vec![(*b"COLR", colr), (*b"CPAL", palette)])).unwrap()
}

/// Its I is as many units wide as its weight, from 100, which is the default, to 900.
pub fn variable_font() -> Font {
    let axis = [words(&[1, 0, 16, 2, 1, 20, 0, 8]), b"wght".to_vec(), words(&[100, 0, 100, 0, 900, 0, 0, 256])];
    // All eight points: x as words, and y as zeros.
    let deltas = [vec![0, 0x47], words(&[0, 0, 800, 800, 0, 0, 0, 0]), vec![0x87, 0]].concat();
    let tuple = [words(&[1, 10, deltas.len() as i32, 0xa000, 0x4000]), deltas].concat();
    let end = tuple.len() as i32 / 2;
    let variations = [words(&[1, 0, 1, 0, 0, 28, 3, 0, 0, 28, 0, 0, end, end]), tuple];
    let tables = vec![(*b"fvar", axis.concat()), (*b"gvar", variations.concat())];
    Font::from_bytes("variable", true_type(&['I'], 100, 100, tables)).unwrap()
}

/// A BMFont of size 5 with a space and an L of 3×4, which advance 2 and 4. Its lines are 6 high, with the baseline at 5.
/// If it is `smooth`, the page has anti-aliased texels elsewhere.
pub fn bitmap_font(smooth: bool) -> Font {
    let text = "info size=5\ncommon lineHeight=6 base=5\npage id=0 file=\"l.png\"\n\
                char id=32 x=0 y=0 width=0 height=0 xadvance=2\n\
                char id=76 x=0 y=0 width=3 height=4 yoffset=1 xadvance=4";
    let alpha = |x: u32, y: u32| match (x, y) {
        (3, _) => u8::from(smooth) * 50 * y as u8,
        (0, _) | (_, 3) => 255,
        _ => 0,
    };
    let page = Bitmap::from_fn(Extent::new(4, 4), |x, y| [255, 255, 255, alpha(x, y)]);
    assets::decode_bitmap_font("l.fnt", text.as_bytes(), &[page]).unwrap()
}
