//! What a BMFont file says, in whichever of its three forms.

use std::collections::BTreeMap;

use encoding_rs::Encoding;

/// What a channel of a page holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Content {
    #[default]
    Glyph,
    Outline,
    /// The outline in the lower half of its values, and the glyph in the upper.
    Both,
    Zero,
    One,
}

impl Content {
    pub fn from_code(code: i64) -> Self {
        match code {
            1 => Self::Outline,
            2 => Self::Both,
            3 => Self::Zero,
            4 => Self::One,
            _ => Self::Glyph,
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Description {
    pub face: String,
    /// Negative if it is the em, and positive if it may be the height of a line.
    pub size: f32,
    /// The code page of the characters' ids, unless they are Unicode.
    pub encoding: Option<&'static Encoding>,
    pub has_outline: bool,
    pub line_height: f32,
    pub base: Option<f32>,
    /// Red, green, blue and alpha.
    pub channels: [Content; 4],
    pub pages: BTreeMap<i64, String>,
    pub chars: Vec<Char>,
    /// The ids of two characters, and what to add to the first one's advance.
    pub kernings: Vec<(i64, i64, f32)>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Char {
    pub id: i64,
    /// Left, top, width and height.
    pub rect: [i64; 4],
    pub offset: [i64; 2],
    pub advance: f32,
    pub page: i64,
    /// A bit for each channel that has it: blue, green, red and alpha, from the lowest.
    pub channels: i64,
}

/// Windows' character sets: BMFont's name for each, its number, and its code page.
pub(super) const CHARSETS: [(&str, u8, &Encoding); 14] = [
    ("ANSI", 0, &encoding_rs::WINDOWS_1252_INIT),
    ("SHIFTJIS", 128, &encoding_rs::SHIFT_JIS_INIT),
    ("HANGUL", 129, &encoding_rs::EUC_KR_INIT),
    ("GB2312", 134, &encoding_rs::GBK_INIT),
    ("CHINESEBIG5", 136, &encoding_rs::BIG5_INIT),
    ("GREEK", 161, &encoding_rs::WINDOWS_1253_INIT),
    ("TURKISH", 162, &encoding_rs::WINDOWS_1254_INIT),
    ("VIETNAMESE", 163, &encoding_rs::WINDOWS_1258_INIT),
    ("HEBREW", 177, &encoding_rs::WINDOWS_1255_INIT),
    ("ARABIC", 178, &encoding_rs::WINDOWS_1256_INIT),
    ("BALTIC", 186, &encoding_rs::WINDOWS_1257_INIT),
    ("RUSSIAN", 204, &encoding_rs::WINDOWS_1251_INIT),
    ("THAI", 222, &encoding_rs::WINDOWS_874_INIT),
    ("EASTEUROPE", 238, &encoding_rs::WINDOWS_1250_INIT),
];

impl Description {
    /// `None` for an id that is no character, such as the -1 of the glyph for missing ones.
    pub fn character(&self, id: i64) -> Option<char> {
        let in_code_page = self.encoding.zip(u8::try_from(id).ok());
        let decoded = in_code_page.and_then(|(encoding, byte)| {
            encoding.decode_without_bom_handling_and_without_replacement(&[byte])?.chars().next()
        });
        decoded.or_else(|| char::from_u32(id.try_into().ok()?))
    }
}
