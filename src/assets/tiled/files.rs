//! Gathers a map's files, and mends what Tiled accepts but the `tiled` crate rejects, drops or panics on.

use std::collections::HashMap;
use std::io::{self, Cursor};
use std::path::{Path, PathBuf};

use super::element::Element;
use super::json;
use super::layer_data::{self, Block};
use crate::assets::file::{asked_for, base64, exists, read_text, resolve};
use crate::{Error, Result};

/// The attributes for which the crate would take an infinity or a NaN.
const FINITE: &str =
    "x y width height offsetx offsety parallaxx parallaxy parallaxoriginx parallaxoriginy opacity rotation";

/// A parsed map, and what was kept back from its parser.
pub(super) struct Parsed {
    pub map: ::tiled::Map,
    pub extracted: Extracted,
}

#[derive(Default)]
pub(super) struct Extracted {
    /// The cells of each tile layer, in the order of the file.
    pub layers: Vec<Vec<Block>>,
    /// The first global id of each of the map's tilesets.
    pub first_gids: Vec<u32>,
    /// Images stored inside a file, by the path made up for them.
    pub embedded: HashMap<PathBuf, Vec<u8>>,
    /// The error for each tileset file that is not there. An empty tileset stands in for it.
    pub missing_tilesets: HashMap<PathBuf, Error>,
    /// What else was asked for and is not there.
    pub stale: Vec<Error>,
}

#[derive(Default)]
struct Files {
    /// The mended XML of each file, and the name of its root.
    xml: HashMap<PathBuf, (String, &'static str)>,
    stored_cells: u64,
    extracted: Extracted,
}

/// A problem in the file at hand, or an error that already names another.
enum Fault {
    Here(String),
    Elsewhere(Error),
}

impl From<String> for Fault {
    fn from(problem: String) -> Self {
        Self::Here(problem)
    }
}

pub(super) fn parse(path: &Path) -> Result<Parsed> {
    let mut files = Files::default();
    files.load(path, "map", None)?;
    let mut loader = ::tiled::Loader::with_reader(|path: &Path| match files.xml.get(path) {
        Some((xml, _)) => Ok(Cursor::new(xml.as_bytes())),
        None => Err(io::Error::from(io::ErrorKind::NotFound)),
    });
    let map = loader.load_tmx_map(path).map_err(|error| {
        // The crate does not say which file it was reading.
        let mut tilesets = files.xml.iter().filter(|(_, (_, root))| *root == "tileset");
        match tilesets.find_map(|(tileset, _)| Some((tileset, loader.load_tsx_tileset(tileset).err()?))) {
            Some((tileset, error)) => asked_for(tileset, path, format!("{error}; save it again from Tiled")),
            None => Error::file(path, format!("{error}; save the map and its templates again from Tiled")),
        }
    })?;
    Ok(Parsed { map, extracted: files.extracted })
}

impl Files {
    fn load(&mut self, path: &Path, root: &'static str, from: Option<&Path>) -> Result<()> {
        if self.xml.get(path).is_some_and(|(_, loaded)| *loaded == root) {
            return Ok(());
        }
        let xml = self.read(path, root).map_err(|fault| match (fault, from) {
            (Fault::Elsewhere(error), _) => error,
            (Fault::Here(problem), Some(from)) => asked_for(path, from, problem),
            (Fault::Here(problem), None) => Error::file(path, problem),
        })?;
        self.xml.insert(path.to_owned(), (xml, root));
        Ok(())
    }

    fn load_tileset(&mut self, path: &Path, from: &Path) -> Result<()> {
        const EMPTY: &str = r#"<tileset name="" tilewidth="1" tileheight="1" tilecount="0" columns="0"></tileset>"#;
        match self.load(path, "tileset", Some(from)) {
            Err(error) if !exists(path) => {
                self.xml.insert(path.to_owned(), (EMPTY.to_owned(), "tileset"));
                self.extracted.missing_tilesets.insert(path.to_owned(), error);
                Ok(())
            }
            loaded => loaded,
        }
    }

    /// An object keeps its own attributes if its template is gone.
    fn load_template(&mut self, path: &Path, from: &Path) -> Result<()> {
        const EMPTY: &str = "<template><object></object></template>";
        match self.load(path, "template", Some(from)) {
            Err(error) if !exists(path) => {
                self.xml.insert(path.to_owned(), (EMPTY.to_owned(), "template"));
                self.extracted.stale.push(error);
                Ok(())
            }
            loaded => loaded,
        }
    }

    fn read(&mut self, path: &Path, root: &str) -> Result<String, Fault> {
        let text = read_text(path)?;
        let mut element = if text.trim_start().starts_with('{') { json::parse(&text) } else { Element::parse(&text) }?;
        if element.name != root {
            return Err(format!("holds a {}, where a Tiled {root} is needed", element.name).into());
        }
        self.mend(&mut element, path, root)?;
        let mut xml = String::new();
        element.write(&mut xml);
        Ok(xml)
    }

    fn mend(&mut self, element: &mut Element, path: &Path, root: &str) -> Result<(), Fault> {
        // An editing aid, which draws nothing, and whose older forms the crate rejects.
        element.children.retain(|child| child.name != "wangsets");
        for name in FINITE.split(' ') {
            if !element.number::<f32>(name)?.is_finite() {
                return Err(format!("<{}> has an attribute {name} that is not finite", element.name).into());
            }
        }
        match &*element.name {
            "map" => self.mend_map(element)?,
            "tileset" => self.mend_tileset(element, path, root)?,
            "image" => self.mend_image(element, path)?,
            "layer" => self.take_cells(element)?,
            "object" => self.mend_object(element, path, root)?,
            // Before Tiled 0.15 an image layer's offset was its position.
            "imagelayer" if element.get("offsetx").is_none() && element.get("offsety").is_none() => {
                element.set("offsetx", element.number::<f32>("x")?);
                element.set("offsety", element.number::<f32>("y")?);
            }
            // The crate rejects an outline of no points, and any spacing but one blank.
            "polygon" | "polyline" => {
                let points: Vec<&str> = element.get("points").unwrap_or_default().split_whitespace().collect();
                element.set("points", if points.is_empty() { "0,0".to_owned() } else { points.join(" ") });
            }
            "property" if element.get("type") == Some("color") && element.get("value").is_none_or(str::is_empty) => {
                element.set("value", "#00000000");
            }
            _ => {}
        }
        if matches!(&*element.name, "map" | "group") {
            const KNOWN: [&str; 6] = ["layer", "objectgroup", "imagelayer", "group", "properties", "editorsettings"];
            let known = |child: &Element| KNOWN.contains(&&*child.name) || child.name == "tileset";
            if let Some(child) = element.children.iter().find(|child| !known(child)) {
                return Err(format!("layers of the kind <{}> are not supported; remove them", child.name).into());
            }
        }
        // An image layer whose picture was never chosen.
        let blank = |image: &Element| image.get("source").is_none_or(str::is_empty) && image.children.is_empty();
        element.children.retain(|child| child.name != "image" || !blank(child));
        element.children.iter_mut().try_for_each(|child| self.mend(child, path, root))
    }

    fn mend_map(&mut self, map: &mut Element) -> Result<(), String> {
        match map.get("orientation").unwrap_or_default() {
            "orthogonal" | "isometric" | "staggered" | "hexagonal" => {}
            other => {
                return Err(format!(
                    "the orientation \"{other}\" is not supported; use orthogonal, isometric, staggered or hexagonal"
                ));
            }
        }
        map.set("version", "1");
        map.children.sort_by_key(|child| child.name != "tileset");
        for tileset in map.children.iter().filter(|child| child.name == "tileset") {
            self.extracted.first_gids.push(tileset.number("firstgid")?);
        }
        Ok(())
    }

    fn mend_tileset(&mut self, tileset: &mut Element, path: &Path, root: &str) -> Result<(), Fault> {
        if let Some(source) = tileset.get("source").filter(|_| root != "tileset") {
            let source = source.replace('\\', "/");
            self.load_tileset(&resolve(path, &source), path).map_err(Fault::Elsewhere)?;
            // With an end tag here, the crate takes the rest of the map for part of the tileset.
            let first: u32 = tileset.number("firstgid")?;
            *tileset = Element::new("tileset");
            tileset.set("firstgid", first);
            tileset.set("source", source);
            return Ok(());
        }
        for name in ["tilewidth", "tileheight", "margin", "spacing"] {
            tileset.set(name, tileset.number::<u16>(name)?);
        }
        // Tiled takes these from the image, which may have changed since, and older files lack them.
        tileset.set("tilecount", 0);
        tileset.set("columns", 0);
        Ok(())
    }

    fn mend_image(&mut self, image: &mut Element, path: &Path) -> Result<(), String> {
        let mut source = image.get("source").unwrap_or_default().replace('\\', "/");
        if let Some(data) = image.children.pop().filter(|_| source.is_empty()) {
            source = format!("(embedded image {})", self.extracted.embedded.len() + 1);
            self.extracted.embedded.insert(resolve(path, &source), base64(&data.text)?);
        }
        image.set("source", source);
        image.set("width", 0);
        image.set("height", 0);
        Ok(())
    }

    fn mend_object(&mut self, object: &mut Element, path: &Path, root: &str) -> Result<(), Fault> {
        let gid = crate::draw::Tile(object.number("gid")?).number();
        if root == "map" && gid != 0 && self.extracted.first_gids.iter().all(|&first| gid < first) {
            let id = object.get("id").unwrap_or_default();
            self.extracted.stale.push(Error::file(path, format!("object {id} shows tile {gid}, which no tileset has")));
        }
        // A collision shape's template could lead back to its own tileset.
        if root == "tileset" {
            object.attributes.remove("template");
        }
        if let Some(template) = object.get("template") {
            if root == "template" {
                return Err("a template that uses a template is not supported; detach it in Tiled".to_owned().into());
            }
            let template = template.replace('\\', "/");
            self.load_template(&resolve(path, &template), path).map_err(Fault::Elsewhere)?;
            object.set("template", template);
        }
        // Tiled 1.9 alone called the type a class, and the crate lets a template's type win over it.
        if let Some(class) = object.attributes.remove("class") {
            object.set("type", class);
        }
        Ok(())
    }

    fn take_cells(&mut self, layer: &mut Element) -> Result<(), String> {
        let data = layer.children.extract_if(.., |child| child.name == "data").last().unwrap_or_default();
        let blocks = layer_data::read(layer, &data, &mut self.stored_cells)
            .map_err(|problem| format!("layer \"{}\": {problem}", layer.get("name").unwrap_or_default()))?;
        self.extracted.layers.push(blocks);
        layer.set("width", 0);
        layer.set("height", 0);
        Ok(())
    }
}
