//! BMFont's text and XML forms, which have the same tags and attributes.

use std::borrow::Cow;

use quick_xml::events::{BytesStart, Event};

use super::description::{CHARSETS, Char, Content, Description};

/// No length in a font is greater.
const LARGEST_NUMBER: f64 = (1 << 24) as f64;

struct Tag<'a> {
    name: &'a str,
    attributes: Vec<(&'a str, Cow<'a, str>)>,
}

impl Tag<'_> {
    fn get(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value.trim())
    }

    /// Some tools write fractions.
    fn optional(&self, name: &str) -> Result<Option<f32>, String> {
        let parse = |value: &str| {
            let number = value.parse().ok().filter(|number: &f64| number.abs() <= LARGEST_NUMBER);
            number.map(|number| number as f32).ok_or_else(|| format!("{name}={value:?} is not a number in range"))
        };
        self.get(name).filter(|value| !value.is_empty()).map(parse).transpose()
    }

    fn number(&self, name: &str) -> Result<f32, String> {
        self.optional(name)?.ok_or_else(|| format!("{} has no {name}", self.name))
    }

    fn whole(&self, name: &str) -> Result<i64, String> {
        Ok(self.number(name)?.round() as i64)
    }

    fn whole_or_zero(&self, name: &str) -> Result<i64, String> {
        Ok(self.optional(name)?.unwrap_or(0.0).round() as i64)
    }

    /// Some versions of BMFont write the id -1 without a sign.
    fn id(&self, name: &str) -> Result<i64, String> {
        if self.get(name) == Some("4294967295") { Ok(-1) } else { self.whole(name) }
    }

    fn add_to(&self, font: &mut Description) -> Result<(), String> {
        match self.name {
            "info" => {
                font.face = self.get("face").unwrap_or_default().into();
                font.size = self.optional("size")?.unwrap_or(0.0);
                font.has_outline = self.optional("outline")?.is_some_and(|width| width > 0.0);
                let charset = self.get("charset").filter(|_| self.get("unicode") != Some("1"));
                font.encoding = CHARSETS.iter().find(|(name, ..)| Some(*name) == charset).map(|set| set.2);
            }
            "common" => {
                font.line_height = self.number("lineHeight")?;
                font.base = self.optional("base")?;
                for (content, name) in font.channels.iter_mut().zip(["redChnl", "greenChnl", "blueChnl", "alphaChnl"]) {
                    *content = Content::from_code(self.whole_or_zero(name)?);
                }
            }
            "page" => {
                let file = self.get("file").ok_or("page has no file")?;
                font.pages.insert(self.whole_or_zero("id")?, file.into());
            }
            "char" => font.chars.push(Char {
                id: self.id("id")?,
                rect: [self.whole("x")?, self.whole("y")?, self.whole("width")?, self.whole("height")?],
                offset: [self.whole_or_zero("xoffset")?, self.whole_or_zero("yoffset")?],
                advance: self.number("xadvance")?,
                page: self.whole_or_zero("page")?,
                channels: self.whole_or_zero("chnl")?,
            }),
            "kerning" => font.kernings.push((self.id("first")?, self.id("second")?, self.number("amount")?)),
            "distanceField" => return Err("its pages are distance fields, which are not supported".into()),
            "Char" => return Err("this is Divo's XML, and not BMFont's".into()),
            _ => {}
        }
        Ok(())
    }
}

fn on_line(number: usize, problem: impl std::fmt::Display) -> String {
    format!("line {number}: {problem}")
}

/// Lines of a tag and its `name=value` pairs.
pub(super) fn parse_text(text: &str) -> Result<Description, String> {
    let mut font = Description::default();
    for (number, line) in (1..).zip(text.lines().flat_map(|line| line.split('\r'))) {
        let (name, mut rest) = line.trim().split_once(char::is_whitespace).unwrap_or((line.trim(), ""));
        let mut tag = Tag { name, attributes: Vec::new() };
        while let Some((name, after)) = rest.split_once('=') {
            let (value, after) = split_value(after);
            tag.attributes.push((name.split_whitespace().next_back().unwrap_or_default(), value.into()));
            rest = after;
        }
        tag.add_to(&mut font).map_err(|problem| on_line(number, problem))?;
    }
    Ok(font)
}

/// A value, and what follows it. Nothing is escaped, as in `letter="""`, so a quote ends one only before a space.
fn split_value(text: &str) -> (&str, &str) {
    let Some(quoted) = text.strip_prefix('"') else {
        return text.split_once(char::is_whitespace).unwrap_or((text, ""));
    };
    let is_last = |index: &usize| quoted[index + 1..].chars().next().is_none_or(char::is_whitespace);
    let end = quoted.match_indices('"').map(|(index, _)| index).find(is_last);
    end.map_or((quoted, ""), |end| (&quoted[..end], &quoted[end + 1..]))
}

pub(super) fn parse_xml(xml: &str) -> Result<Description, String> {
    let mut font = Description::default();
    // A note that some tools leave unescaped.
    let xml = xml.replace(r#"letter=""""#, "");
    let mut reader = quick_xml::Reader::from_str(&xml);
    let mut depth = 0;
    loop {
        let read = match reader.read_event() {
            Ok(Event::Eof) if depth == 0 => return Ok(font),
            Ok(Event::Eof) => Err("it is cut short".into()),
            Ok(Event::Start(element)) => {
                depth += 1;
                add_element(&element, &mut font)
            }
            Ok(Event::End(_)) => {
                depth -= 1;
                Ok(())
            }
            Ok(Event::Empty(element)) => add_element(&element, &mut font),
            Ok(_) => Ok(()),
            Err(error) => Err(error.to_string()),
        };
        if let Err(problem) = read {
            let breaks = xml.bytes().take(reader.buffer_position()).filter(|&byte| byte == b'\n').count();
            return Err(on_line(breaks + 1, problem));
        }
    }
}

fn add_element(element: &BytesStart<'_>, font: &mut Description) -> Result<(), String> {
    let text = |bytes| std::str::from_utf8(bytes).unwrap_or_default();
    let mut tag = Tag { name: text(element.name().into_inner()), attributes: Vec::new() };
    for attribute in element.attributes().with_checks(false) {
        let attribute = attribute.map_err(|error| error.to_string())?;
        // Tools write `letter="&"` and names of files as they are.
        let raw = || String::from_utf8_lossy(&attribute.value).into_owned().into();
        tag.attributes.push((text(attribute.key.into_inner()), attribute.unescape_value().unwrap_or_else(|_| raw())));
    }
    tag.add_to(font)
}
