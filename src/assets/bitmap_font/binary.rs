//! BMFont's binary form: numbered blocks of little-endian fields.

use super::description::{CHARSETS, Char, Content, Description};

pub(super) const MAGIC: &[u8] = b"BMF";
const VERSION: u8 = 3;

const INFO: u8 = 1;
const COMMON: u8 = 2;
const PAGES: u8 = 3;
const CHARS: u8 = 4;
const KERNINGS: u8 = 5;

/// BMFont counts its flags from the highest bit, and some other tools from the lowest.
const IS_UNICODE: u8 = 0b0100_0010;

struct Fields<'a>(&'a [u8]);

impl Fields<'_> {
    fn take<const N: usize>(&mut self) -> Option<[u8; N]> {
        let (field, rest) = self.0.split_first_chunk()?;
        self.0 = rest;
        Some(*field)
    }

    fn byte(&mut self) -> Option<u8> {
        self.take().map(u8::from_le_bytes)
    }

    fn unsigned(&mut self) -> Option<u16> {
        self.take().map(u16::from_le_bytes)
    }

    fn signed(&mut self) -> Option<i16> {
        self.take().map(i16::from_le_bytes)
    }

    fn id(&mut self) -> Option<i64> {
        self.take().map(i32::from_le_bytes).map(i64::from)
    }

    fn names(&self) -> impl Iterator<Item = String> {
        self.0.split(|&byte| byte == 0).filter(|name| !name.is_empty()).map(|name| String::from_utf8_lossy(name).into())
    }
}

/// `bytes` is what follows the [`MAGIC`].
pub(super) fn parse(bytes: &[u8]) -> Result<Description, String> {
    let mut file = Fields(bytes);
    if let Some(version) = file.byte().filter(|&version| version != VERSION) {
        return Err(format!("it is version {version} of the binary form, and only {VERSION} is read"));
    }
    let mut font = Description::default();
    while let Some(kind) = file.byte() {
        let block = file.take().and_then(|length| file.0.split_off(..u32::from_le_bytes(length) as usize));
        block.and_then(|block| read_block(kind, Fields(block), &mut font)).ok_or("it is cut short")?;
    }
    Ok(font)
}

fn read_block(kind: u8, mut block: Fields<'_>, font: &mut Description) -> Option<()> {
    match kind {
        INFO => {
            font.size = block.signed()?.into();
            let [flags, charset] = block.take()?;
            let _stretch_samples_padding_and_spacing: [u8; 9] = block.take()?;
            font.has_outline = block.byte()? > 0;
            font.face = block.names().next().unwrap_or_default();
            font.encoding = CHARSETS.iter().find(|set| set.1 == charset && flags & IS_UNICODE == 0).map(|set| set.2);
        }
        COMMON => {
            font.line_height = block.unsigned()?.into();
            font.base = Some(block.unsigned()?.into());
            let _page_size_count_and_flags: [u8; 7] = block.take()?;
            let [alpha, red, green, blue] = block.take()?;
            font.channels = [red, green, blue, alpha].map(|code| Content::from_code(code.into()));
        }
        PAGES => font.pages = (0..).zip(block.names()).collect(),
        CHARS => {
            while !block.0.is_empty() {
                font.chars.push(Char {
                    id: block.id()?,
                    rect: [block.unsigned()?, block.unsigned()?, block.unsigned()?, block.unsigned()?].map(i64::from),
                    offset: [block.signed()?, block.signed()?].map(i64::from),
                    advance: block.signed()?.into(),
                    page: block.byte()?.into(),
                    channels: block.byte()?.into(),
                });
            }
        }
        KERNINGS => {
            while !block.0.is_empty() {
                font.kernings.push((block.id()?, block.id()?, block.signed()?.into()));
            }
        }
        _ => {}
    }
    Some(())
}
