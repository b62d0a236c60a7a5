//! A Tiled file as a tree, to be mended before the `tiled` crate reads it.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::str::FromStr;

use quick_xml::escape::escape;
use quick_xml::events::{BytesStart, Event};

/// Groups and class properties nest, and they are read by recursion.
const MAX_DEPTH: usize = 64;

#[derive(Debug, Default)]
pub(super) struct Element {
    pub name: String,
    pub attributes: BTreeMap<String, String>,
    pub children: Vec<Element>,
    pub text: String,
}

impl Element {
    pub fn new(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    pub fn get(&self, attribute: &str) -> Option<&str> {
        self.attributes.get(attribute).map(String::as_str)
    }

    pub fn set(&mut self, attribute: &str, value: impl ToString) {
        self.attributes.insert(attribute.to_owned(), value.to_string());
    }

    /// An attribute as a number, 0 if it is absent.
    pub fn number<T: FromStr + Default>(&self, attribute: &str) -> Result<T, String> {
        self.get(attribute).map_or(Ok(T::default()), |value| {
            let wrong = |_| format!("<{}> has {attribute}=\"{value}\", which is not a number in range", self.name);
            value.trim().parse().map_err(wrong)
        })
    }

    pub fn parse(xml: &str) -> Result<Self, String> {
        let mut reader = quick_xml::Reader::from_str(xml);
        reader.expand_empty_elements(true);
        Self::parse_events(&mut reader).map_err(|problem| {
            let line = xml.bytes().take(reader.buffer_position()).filter(|&byte| byte == b'\n').count() + 1;
            format!("is not a whole Tiled file (line {line}: {problem}); save it again from Tiled")
        })
    }

    fn parse_events(reader: &mut quick_xml::Reader<&[u8]>) -> Result<Self, Box<dyn std::error::Error>> {
        let mut open: Vec<Self> = Vec::new();
        loop {
            match (reader.read_event()?, open.last_mut()) {
                // One element a cell would take a hundred times the memory of the map, so these become CSV.
                (Event::Start(tile), Some(parent))
                    if tile.name().as_ref() == b"tile" && matches!(&*parent.name, "data" | "chunk") =>
                {
                    let gid = tile.try_get_attribute("gid")?;
                    parent.text += gid.as_ref().map_or(Ok("0"), |gid| std::str::from_utf8(&gid.value))?;
                    parent.text.push(',');
                    reader.read_to_end(tile.name())?;
                }
                (Event::Start(start), _) => {
                    if open.len() == MAX_DEPTH {
                        return Err(format!("elements nest deeper than the limit of {MAX_DEPTH}").into());
                    }
                    open.push(Self::from_start(&start)?);
                }
                (Event::Text(text), Some(parent)) => parent.text += &text.unescape()?.replace("\r\n", "\n"),
                (Event::CData(text), Some(parent)) => parent.text += std::str::from_utf8(&text)?,
                (Event::End(_), _) => match (open.pop().ok_or("an element ends twice")?, open.last_mut()) {
                    (element, Some(parent)) => parent.children.push(element),
                    (root, None) => return Ok(root),
                },
                (Event::Eof, Some(parent)) => return Err(format!("it ends inside <{}>", parent.name).into()),
                (Event::Eof, None) => return Err("it holds neither XML nor JSON".into()),
                _ => {}
            }
        }
    }

    fn from_start(start: &BytesStart) -> Result<Self, quick_xml::Error> {
        let mut element = Self::new(&String::from_utf8_lossy(start.name().as_ref()));
        for attribute in start.attributes() {
            let attribute = attribute?;
            element.set(&String::from_utf8_lossy(attribute.key.as_ref()), attribute.unescape_value()?);
        }
        Ok(element)
    }

    pub fn write(&self, xml: &mut String) {
        let _ = write!(xml, "<{}", self.name);
        for (name, value) in &self.attributes {
            let _ = write!(xml, " {name}=\"{}\"", escape(value));
        }
        if self.children.is_empty() && self.text.is_empty() {
            return xml.push_str("/>");
        }
        xml.push('>');
        self.children.iter().for_each(|child| child.write(xml));
        let _ = write!(xml, "{}</{}>", escape(&self.text), self.name);
    }
}
