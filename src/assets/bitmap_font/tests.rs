use super::*;
use crate::Extent;
use crate::draw::{Scene, Text};

const WHITE: [u8; 4] = [255; 4];
const CLEAR: [u8; 4] = [0; 4];

/// An A of 2×3 and a V of 3×2, each with a clear corner. The rest of the page is spare.
const ART: [&str; 4] = ["#..###..", "##..##..", "##......", "........"];

const TEXT: &str = r#"info face="Two words" size=-4 bold=0 charset="" unicode=1 padding=0,0,0,0 outline=0
common lineHeight=5 base=3 scaleW=8 scaleH=4 pages=2 packed=0 alphaChnl=0 redChnl=4 greenChnl=4 blueChnl=4
page id=0 file="two 0.png"
page id=1 file="two 1.png"
chars count=3
char id=32 x=0 y=0 width=0 height=0 xoffset=0 yoffset=0 xadvance=2 page=0 chnl=15 letter=" "
char id=65 letter=""" x=0 y=0 width=2 height=3 xoffset=0 yoffset=0 xadvance=3 page=0 chnl=15
char id=86 letter="=" x=3 y=0 width=3 height=2 xoffset=1 yoffset=1 xadvance=4 page=1 chnl=15
kernings count=1
kerning first=65 second=86 amount=-2
"#;

fn page(paint: impl Fn(bool) -> [u8; 4]) -> Bitmap {
    Bitmap::from_fn(Extent::new(8, 4), |x, y| paint(ART[y as usize].as_bytes()[x as usize] == b'#'))
}

/// Each has only its own glyph, so that one taken from the wrong page is seen.
fn pages() -> [Bitmap; 2] {
    let both = page(|ink| if ink { WHITE } else { CLEAR });
    [0..3, 3..8]
        .map(|own| Bitmap::from_fn(both.extent(), |x, y| both.get(x, y).filter(|_| own.contains(&x)).unwrap_or(CLEAR)))
}

/// The texels of `words`: `#` is white, `o` black, `.` clear and `?` anything else.
fn show(font: &Font, words: &str) -> Vec<String> {
    let mut scene = Scene::new(None);
    scene.text(Text::new(words).font(font));
    let mut rows = vec![vec!['.'; 9]; 3];
    for (index, glyph) in &scene.sprites.glyphs {
        let corner = scene.sprites.instances[*index].bounds()[0].as_uvec2();
        for (at, pixel) in (0..).zip(glyph.bitmap().pixels()).filter(|(_, pixel)| pixel[3] > 0) {
            let [x, y] = [corner.x + at % glyph.extent.width, corner.y + at / glyph.extent.width];
            rows[y as usize][x as usize] = match *pixel {
                WHITE => '#',
                [0, 0, 0, 250..=255] => 'o',
                _ => '?',
            };
        }
    }
    rows.into_iter().map(String::from_iter).collect()
}

const AVA: [&str; 3] = ["#....#...", "#######..", "##.####.."];

fn as_xml(text: &str) -> String {
    let element = |line: &str| {
        let line = line.replace(r#"letter="=""#, r#"letter="&""#);
        let quote = |word: &str| match word.split_once('=') {
            Some((name, value)) if !value.starts_with('"') => format!("{name}=\"{value}\" "),
            _ => format!("{word} "),
        };
        format!("<{}/>\n", line.split(' ').map(quote).collect::<String>())
    };
    format!("<?xml version=\"1.0\"?>\n<font>\n{}</font>", text.lines().map(element).collect::<String>())
}

fn as_binary() -> Vec<u8> {
    let shorts = |numbers: &[i16]| numbers.iter().flat_map(|number| number.to_le_bytes()).collect::<Vec<u8>>();
    let blocks = [
        [shorts(&[-4]), vec![0xc0, 0], vec![0; 10], b"Two words\0".to_vec()].concat(),
        [shorts(&[5, 3, 8, 4, 2]), vec![0, 0, 4, 4, 4]].concat(),
        b"two 0.png\0two 1.png\0".to_vec(),
        [[32, 0, 0, 0, 0, 0, 0, 0, 2, 0xf00], [65, 0, 0, 0, 2, 3, 0, 0, 3, 0xf00], [86, 0, 3, 0, 3, 2, 1, 1, 4, 0xf01]]
            .map(|char| shorts(&char))
            .concat(),
        shorts(&[65, 0, 86, 0, -2]),
    ];
    let block =
        |(kind, block): (u8, Vec<u8>)| [vec![kind], (block.len() as u32).to_le_bytes().to_vec(), block].concat();
    b"BMF\x03".iter().copied().chain((1..).zip(blocks).flat_map(block)).collect()
}

#[test]
fn every_form_and_encoding_gives_the_same_glyphs_pages_and_kerning() {
    let utf16: Vec<u8> = format!("\u{feff}{TEXT}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1: Vec<u8> = TEXT.replace("words", "wörds").chars().map(|character| character as u8).collect();
    let texts = [
        TEXT.to_owned(),
        as_xml(TEXT),
        format!("\u{feff}\n{}", TEXT.replace('\n', "  \r\n")),
        TEXT.replace('\n', "\r").replace(" x", "\tx"),
        TEXT.replace("xadvance=3", "xadvance=3.0") + "char id=-1 x=0 y=0 width=1 height=1 xadvance=1",
    ];
    for bytes in texts.map(String::into_bytes).into_iter().chain([as_binary(), utf16, latin1]) {
        let font = decode_bitmap_font("two.fnt", &bytes, &pages()).unwrap();
        assert_eq!(show(&font, "AVA"), AVA);
        assert_eq!(font.native_size(), Some(4.0));
        let text = Text::new("AV A\nV").font(&font);
        assert_eq!(
            [text.measure(), text.kerning(false).size(8.0).measure()],
            [[10.0, 10.0], [24.0, 20.0]].map(glam::Vec2::from)
        );
    }
}

#[test]
fn glyphs_are_found_in_any_channel_and_without_alpha() {
    let looks = |text: &str, page: Bitmap| {
        show(&decode_bitmap_font("a", text.as_bytes(), &[page.clone(), page]).unwrap(), "AVA")
    };
    let black_text = TEXT.replace("Chnl=4", "Chnl=3");
    for (text, ink, paper) in [
        (TEXT, WHITE, [0, 0, 0, 255]),
        (TEXT, [0, 0, 0, 255], WHITE),
        (TEXT, [255, 0, 0, 255], [0, 0, 0, 255]),
        (TEXT, [255, 255, 255, 0], CLEAR),
        (TEXT, WHITE, [255, 0, 255, 255]),
        (TEXT, WHITE, [20, 90, 200, 255]),
        (&black_text, [0, 0, 0, 255], CLEAR),
    ] {
        assert_eq!(looks(text, page(|is_ink| if is_ink { ink } else { paper })), AVA, "{ink:?} on {paper:?}");
    }
    // Ink of an artist's own colour stays.
    assert_eq!(looks(TEXT, page(|ink| if ink { [0, 0, 0, 255] } else { CLEAR })), AVA.map(|row| row.replace('#', "o")));

    for (bit, channel) in [(1, 2), (2, 1), (4, 0), (8, 3)] {
        let packed = TEXT.replace("packed=0", "packed=1").replace("chnl=15", &format!("chnl={bit}"));
        let only = |level: u8| page(|ink| std::array::from_fn(|own| if ink == (own == channel) { level } else { 0 }));
        assert_eq!(looks(&packed, only(255)), AVA, "chnl={bit}");
        let outlined = packed.replace("outline=0", "outline=1").replace("alphaChnl=0", "alphaChnl=2");
        assert_eq!(looks(&outlined, only(255)), AVA);
        assert_eq!(looks(&outlined, only(127)), AVA.map(|row| row.replace('#', "o")));
    }
}

#[test]
fn ids_in_a_code_page_are_its_characters() {
    let russian = TEXT.replace(r#"charset="" unicode=1"#, r#"charset="RUSSIAN" unicode=0"#).replace("=65", "=198");
    assert_eq!(show(&decode_bitmap_font("a", russian.as_bytes(), &pages()).unwrap(), "ЖVЖ"), AVA);
}

#[test]
fn pages_are_found_where_they_are_named_or_beside_the_font() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("own.fnt");
    std::fs::write(&path, TEXT.replace("two 1", r"C:\Users\art\two 1")).unwrap();
    let error = font(&path).unwrap_err().to_string();
    assert!(error.contains("two 0.png") && error.contains("own.fnt asks for"), "{error}");
    for (name, page) in ["own_0.png", "two 1.png"].into_iter().zip(pages()) {
        crate::assets::save_image(folder.path().join(name), &page).unwrap();
    }
    assert_eq!(show(&font(&path).unwrap(), "AVA"), AVA);
    std::fs::write(&path, dejavu::serif::regular()).unwrap();
    assert_eq!(font(&path).unwrap().native_size(), None);
}

#[test]
fn a_bad_file_is_refused_with_its_cause_and_none_panics() {
    let xml = as_xml(TEXT);
    for (bytes, cause) in [
        (TEXT.replace("x=3", "x=three").into_bytes(), "line 8: x=\"three\""),
        (TEXT.replace("x=3", "x=30").into(), "outside the 8x4 of two 1.png"),
        (TEXT.replace("width=3", "width=3000").into(), "the limit is 1024"),
        (TEXT.replace("page=1", "page=7").into(), "page 7"),
        (TEXT[..TEXT.find("xadvance=4").unwrap()].into(), "char has no xadvance"),
        (xml[..xml.find("<kerning").unwrap()].into(), "cut short"),
        (as_binary()[..90].into(), "cut short"),
        (b"BMF\x02".into(), "version 2"),
        (br#"{"pages": []}"#.into(), "JSON"),
        (br#"<Font size="6"><Char code="a"/></Font>"#.into(), "Divo"),
        (Vec::new(), "it is empty"),
        (b"Dear diary".into(), "no lineHeight"),
    ] {
        let error = decode_bitmap_font("bad.fnt", &bytes, &pages()).unwrap_err().to_string();
        assert!(error.starts_with("bad.fnt: ") && error.contains(cause), "{error}");
    }

    let mut rng = fastrand::Rng::with_seed(1);
    let mut opened = 0;
    for whole in [TEXT.into(), xml.into_bytes(), as_binary()].iter().cycle().take(900) {
        let mut bytes: Vec<u8> = whole.clone();
        for _ in 0..3 {
            let at = rng.usize(..bytes.len());
            bytes[at] = rng.choice(*b"\x00\x7f\xff-9\"= <").unwrap();
        }
        if let Ok(font) = decode_bitmap_font("a", &bytes, &pages()) {
            Scene::new(None)
                .text(Text::new("AV A").font(&font).wrap(5.0).italic(true).outline(1.0, crate::Color::BLACK));
            opened += 1;
        }
    }
    assert!(opened > 100, "{opened}");
}
