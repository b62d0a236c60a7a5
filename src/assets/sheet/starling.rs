//! The XML of Starling and Sparrow, which ShoeBox, Adobe Animate and Kenney's packs use too.

use std::collections::HashMap;
use std::path::Path;

use glam::{DVec2, Vec2};
use quick_xml::events::{BytesStart, Event};

use super::builder::Builder;
use crate::assets::file::read_text;
use crate::draw::SheetFrame;
use crate::{Error, Extent, Result};

type Attributes = HashMap<String, String>;

#[derive(Default)]
struct Atlas {
    image: String,
    frames: Vec<Attributes>,
}

pub(super) fn read(builder: &mut Builder, path: &Path) -> Result<()> {
    let fault = |problem| Error::file(path, problem);
    let atlas = parse(&read_text(path).map_err(fault)?)
        .map_err(|error| fault(format!("is not a whole Starling atlas ({error}); export it again")))?;
    if atlas.frames.is_empty() {
        return Err(fault("has no <SubTexture>; export it in the Starling or Sparrow format".into()));
    }
    let image = builder.add_page(path, &atlas.image, true)?;
    // Adobe Animate gives a pivot to the first frame of an animation alone.
    let mut pivots: HashMap<&str, Vec2> = HashMap::new();
    for attributes in &atlas.frames {
        let name = attributes.get("name").map_or("", String::as_str);
        let mut frame = frame(builder, name, image, attributes).map_err(fault)?;
        let animation = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
        if attributes.contains_key("pivotX") || attributes.contains_key("pivotY") {
            pivots.insert(animation, frame.pivot);
        }
        frame.pivot = pivots.get(animation).copied().unwrap_or_default();
        builder.push(frame);
    }
    Ok(())
}

fn parse(xml: &str) -> Result<Atlas, Box<dyn std::error::Error>> {
    let mut reader = quick_xml::Reader::from_str(xml);
    reader.expand_empty_elements(true);
    let mut atlas = Atlas::default();
    loop {
        match reader.read_event()? {
            Event::Start(element) if element.name().as_ref() == b"SubTexture" => {
                atlas.frames.push(attributes(&element)?)
            }
            Event::Start(element) if element.name().as_ref() == b"TextureAtlas" => {
                atlas.image = attributes(&element)?.remove("imagePath").unwrap_or_default();
            }
            Event::End(element) if element.name().as_ref() == b"TextureAtlas" => return Ok(atlas),
            Event::Eof => return Err("it is cut short".into()),
            _ => {}
        }
    }
}

fn attributes(element: &BytesStart<'_>) -> Result<Attributes, quick_xml::Error> {
    let mut all = Attributes::new();
    for attribute in element.attributes() {
        let attribute = attribute?;
        // Packers write the names of files as they are, with any bare ampersand.
        let value = attribute.unescape_value().unwrap_or_else(|_| String::from_utf8_lossy(&attribute.value));
        all.insert(String::from_utf8_lossy(attribute.key.as_ref()).into_owned(), value.into_owned());
    }
    Ok(all)
}

fn frame(builder: &Builder, name: &str, image: usize, attributes: &Attributes) -> Result<SheetFrame, String> {
    let number = |key: &str| match attributes.get(key) {
        None => Ok(0.0),
        Some(value) => (value.trim().parse().ok().filter(|number: &f64| number.is_finite()))
            .ok_or_else(|| format!("frame \"{name}\" has {key}=\"{value}\", which is not a number")),
    };
    let pair = |x: &str, y: &str| Ok::<_, String>(DVec2::new(number(x)?, number(y)?));
    // Some packers shorten these two.
    let stored = pair("width", "height")?.max(pair("w", "h")?);
    let plain = builder.cut(name, image, [number("x")?, number("y")?, stored.x, stored.y])?;
    let rotated = attributes.get("rotated").is_some_and(|value| value.eq_ignore_ascii_case("true") || value == "1");
    let mut size = plain.source.extent().upright(rotated);
    let mut offset = Vec2::ZERO;
    let untrimmed = pair("frameWidth", "frameHeight")?.round().as_uvec2();
    if untrimmed.min_element() > 0 {
        size = Extent::new(untrimmed.x, untrimmed.y);
        offset -= pair("frameX", "frameY")?.as_vec2();
    }
    Ok(SheetFrame { rotated, size, offset, pivot: pair("pivotX", "pivotY")?.as_vec2(), ..plain })
}
