//! Reading fonts: AngelCode's BMFont files with their pages, and by way of [`Font::from_bytes`] all others.

mod binary;
mod channels;
mod description;
mod tags;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::IVec2;

use self::description::{Char, Description};
use super::file;
use super::picture::{self, Orient};
use super::pixels::MAX_IMAGE_PIXELS;
use crate::draw::{BitmapFont, BitmapGlyph, Font};
use crate::{Bitmap, Error, Rect, Result};

/// With an outline, a glyph of this side still fits the atlas.
const LARGEST_GLYPH: i64 = 1024;
const MOST_GLYPHS: usize = u16::MAX as usize;

/// Reads a TrueType or OpenType font, the first in a collection, or a BMFont file with its pages, whatever its name
/// ends in. A BMFont file may be text, XML or binary.
#[doc(alias = "bmfont", alias = "bitmap_font")]
pub fn font(path: impl AsRef<Path>) -> Result<Font> {
    let path = path.as_ref();
    let bytes = file::read(path).map_err(|problem| Error::file(path, problem))?;
    let Some(font) = parse(path, &bytes)? else { return Font::from_bytes(path, bytes) };
    assemble(path, &font, |id| {
        let page = find_page(path, &font, id);
        picture::read(&page, Orient::AsStored).map_err(|problem| file::asked_for(&page, path, problem))
    })
}

/// As [`font`], for a BMFont file that is already in memory, with its pages in their order. Errors call it `name`.
pub fn decode_bitmap_font(name: &str, bytes: &[u8], pages: &[Bitmap]) -> Result<Font> {
    let name = Path::new(name);
    let font = parse(name, bytes)?.ok_or_else(|| Error::file(name, "is not a BMFont file"))?;
    assemble(name, &font, |id| {
        let page = pages.get(font.pages.range(..id).count()).cloned();
        page.ok_or_else(|| Error::file(name, format!("has {} pages, and {} were given", font.pages.len(), pages.len())))
    })
}

/// `None` if it is no text, and not BMFont's binary form.
fn parse(path: &Path, bytes: &[u8]) -> Result<Option<Description>> {
    const SNIFFED_BYTES: usize = 64;
    let parsed = if let Some(rest) = bytes.strip_prefix(binary::MAGIC) {
        binary::parse(rest)
    } else {
        // Names may be in any code page. Only those of the pages matter, and they are looked for in other ways too.
        let decode = |bytes| encoding_rs::UTF_8.decode(bytes).0;
        let start = decode(&bytes[..bytes.len().min(SNIFFED_BYTES)]);
        match start.trim_start().chars().next() {
            _ if start.contains('\0') => return Ok(None),
            None if start.is_empty() => Err("it is empty".into()),
            Some('<') => tags::parse_xml(&decode(bytes)),
            Some('{') => Err("it is JSON".into()),
            _ => tags::parse_text(&decode(bytes)),
        }
    };
    let checked = parsed.and_then(|font| check(&font).map(|()| font));
    let advice = "use a .ttf or .otf file, or BMFont's text, XML or binary form";
    checked
        .map(Some)
        .map_err(|problem| Error::file(path, format!("is not a font that ashglow reads ({problem}); {advice}")))
}

fn check(font: &Description) -> Result<(), String> {
    if font.line_height < 1.0 {
        return Err("it has no lineHeight".into());
    }
    if !(1..=MOST_GLYPHS).contains(&font.chars.len()) {
        return Err(format!("it has {} characters, and must have from 1 to {MOST_GLYPHS}", font.chars.len()));
    }
    let mut texels = 0;
    for char in font.chars.iter().filter(|char| !rect_of(char).is_empty()) {
        let [.., width, height] = char.rect;
        if width.max(height) > LARGEST_GLYPH {
            return Err(format!("character {} is {width}x{height}, and the limit is {LARGEST_GLYPH} a side", char.id));
        }
        if !font.pages.contains_key(&char.page) {
            return Err(format!("character {} is on page {}, which it does not name", char.id, char.page));
        }
        texels += rect_of(char).extent().area();
    }
    match texels {
        ..=MAX_IMAGE_PIXELS => Ok(()),
        _ => Err(format!("its characters have {texels} pixels, and the limit is {MAX_IMAGE_PIXELS}")),
    }
}

fn rect_of(char: &Char) -> Rect {
    let [x, y, width, height] = char.rect;
    Rect::new(x as i32, y as i32, width.max(0) as u32, height.max(0) as u32)
}

/// The file that the font names. Failing that, since tools write paths of the artist's machine and fonts get renamed,
/// one of that name or of the font's own name beside the font.
fn find_page(path: &Path, font: &Description, id: i64) -> PathBuf {
    let named = file::resolve(path, &font.pages[&id]);
    let beside = |name: &std::ffi::OsStr| path.with_file_name(name);
    let own_name = |suffix: &str| {
        let mut name = path.file_stem()?.to_owned();
        name.extend([suffix.as_ref(), ".".as_ref(), named.extension()?]);
        Some(beside(&name))
    };
    let only_page = own_name("").filter(|_| font.pages.len() == 1);
    let places = [Some(named.clone()), named.file_name().map(beside), own_name(&format!("_{id}")), only_page];
    places.into_iter().flatten().find(|place| file::exists(place)).unwrap_or(named)
}

/// `load` gets the id of a page that some glyph is on.
fn assemble(path: &Path, font: &Description, mut load: impl FnMut(i64) -> Result<Bitmap>) -> Result<Font> {
    // A page of a packed font is four pictures.
    let picture_of = |char: &Char| (char.page, channels::packed_channel(char.channels));
    let mut rects: BTreeMap<(i64, Option<usize>), Vec<Rect>> = BTreeMap::new();
    for char in font.chars.iter().filter(|char| !rect_of(char).is_empty()) {
        rects.entry(picture_of(char)).or_default().push(rect_of(char));
    }
    let mut pictures = BTreeMap::new();
    let mut pixels = 0;
    for (&(id, channel), rects) in &rects {
        let page = load(id)?;
        let extent = page.extent();
        pixels += extent.area();
        if pixels > MAX_IMAGE_PIXELS {
            return Err(Error::file(
                path,
                format!("has pages of more than {MAX_IMAGE_PIXELS} pixels in all; split it"),
            ));
        }
        if let Some(rect) = rects.iter().find(|rect| rect.intersect(extent.rect()).is_empty()) {
            let problem = format!("has a character at {rect}, outside the {extent} of {}", font.pages[&id]);
            return Err(Error::file(path, format!("{problem}; export the font and its pages again")));
        }
        pictures.insert((id, channel), Arc::new(channels::decode(page, channel, rects, font)));
    }

    let glyph = |char: &Char| {
        let glyph = BitmapGlyph {
            character: font.character(char.id)?,
            page: pictures.get(&picture_of(char)).filter(|_| !rect_of(char).is_empty()).cloned(),
            rect: rect_of(char),
            offset: IVec2::from(char.offset.map(|length| length as i32)),
            advance: char.advance,
        };
        Some((glyph.character, glyph))
    };
    let glyphs: BTreeMap<char, BitmapGlyph> = font.chars.iter().filter_map(glyph).collect();
    let pair = |&(first, second, amount)| Some(((font.character(first)?, font.character(second)?), amount));
    let data = BitmapFont {
        size: if font.size.abs() >= 1.0 { font.size.abs() } else { font.line_height },
        line_height: font.line_height,
        base: font.base.unwrap_or(font.line_height),
        is_pixel_art: channels::is_pixel_art(pictures.values().map(|picture| &**picture)),
        glyphs: glyphs.into_values().collect(),
        kerning: font.kernings.iter().filter_map(pair).collect(),
    };
    Ok(Font::from_bitmaps(font.face.clone(), data))
}

#[cfg(test)]
mod tests;
