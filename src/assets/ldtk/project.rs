//! A project, and the levels that it lists.

use std::fmt;
use std::path::{Path, PathBuf};

use super::level::LevelReader;
use super::schema;
use crate::assets::file::{asked_for, read_text, resolve};
use crate::assets::kind::{Format, expect};
use crate::draw::MapData;
use crate::{Error, Rect, Result};

/// Reads one level of an LDtk project: the one called `level`, or the first. See [`LdtkProject::map`].
pub fn ldtk_map(path: impl AsRef<Path>, level: Option<&str>) -> Result<MapData> {
    let project = LdtkProject::open(path)?;
    level.map_or_else(|| project.read_level(0), |name| project.map(name))
}

/// An LDtk project, which is read once and gives any of its levels.
///
/// ```no_run
/// let project = ashglow::assets::LdtkProject::open("world.ldtk")?;
/// for level in project.levels() {
///     let map = project.map(&level.name)?;
///     println!("{} is {}, and has {} entities", level.name, level.area, map.objects().count());
/// }
/// # Ok::<(), ashglow::Error>(())
/// ```
pub struct LdtkProject {
    path: PathBuf,
    /// With the levels of all its worlds in `levels`.
    stored: schema::Project,
    levels: Vec<LdtkLevel>,
}

/// What a project says of a level before that is read.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LdtkLevel {
    /// Its identifier.
    pub name: String,
    /// The id by which references to entities name it.
    pub iid: String,
    /// The identifier of its world. It is empty in a project of one world.
    pub world: String,
    /// Where it is in that world, in pixels. In a linear layout, each level starts where the one before ends.
    pub area: Rect,
    /// Its depth in that world. A greater one is above.
    pub depth: i32,
}

impl LdtkProject {
    /// Reads the project's own file. Levels that are saved apart, and images, are read by [`map`](Self::map).
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let mut stored: schema::Project = parse(path).map_err(|problem| {
            expect(path, Format::LdtkProject, "an LDtk project").err().unwrap_or_else(|| Error::file(path, problem))
        })?;
        let mut levels = list("", stored.world_layout.as_deref(), &stored.levels);
        for mut world in std::mem::take(&mut stored.worlds) {
            levels.extend(list(&world.identifier, world.world_layout.as_deref(), &world.levels));
            stored.levels.append(&mut world.levels);
        }
        Ok(Self { path: path.to_owned(), stored, levels })
    }

    /// Every level, world by world, in the order of the file.
    pub fn levels(&self) -> &[LdtkLevel] {
        &self.levels
    }

    /// Reads the level that has this name, this iid, or the name `world/level`. Its top left corner is at the origin.
    ///
    /// Each of its layers is one layer of the map. The tiles that share a cell are merged into one, and entities
    /// become rectangles that have their fields as properties.
    pub fn map(&self, level: &str) -> Result<MapData> {
        let is_called = |known: &LdtkLevel| {
            let is_iid = !level.is_empty() && known.iid == level;
            known.name == level || is_iid || level.split_once('/') == Some((&known.world, &known.name))
        };
        let found: Vec<usize> = (0..self.levels.len()).filter(|&index| is_called(&self.levels[index])).collect();
        let problem = match found[..] {
            [index] => return self.read_level(index),
            [] => {
                let names: Vec<&str> = self.levels.iter().map(|known| &*known.name).collect();
                format!("has no level \"{level}\"; its levels are {}", names.join(", "))
            }
            _ => {
                let names: Vec<_> =
                    found.iter().map(|&index| format!("{}/{level}", self.levels[index].world)).collect();
                format!("has several levels called \"{level}\"; name one of {}", names.join(", "))
            }
        };
        Err(Error::file(&self.path, problem))
    }

    fn read_level(&self, index: usize) -> Result<MapData> {
        let path = &*self.path;
        let listed =
            self.stored.levels.get(index).ok_or_else(|| Error::file(path, "has no levels; add one in LDtk"))?;
        let reader = |file, level| LevelReader { path, file, project: &self.stored, level }.read();
        match (&listed.layer_instances, &listed.external_rel_path) {
            (None, Some(external)) => {
                let file = resolve(path, external);
                reader(&file, &parse(&file).map_err(|problem| asked_for(&file, path, problem))?)
            }
            _ => reader(path, listed),
        }
    }
}

impl fmt::Debug for LdtkProject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LdtkProject").field("path", &self.path).field("levels", &self.levels).finish_non_exhaustive()
    }
}

fn parse<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T, String> {
    schema::parse(&read_text(path)?)
        .map_err(|error| format!("is not a whole LDtk file ({error}); save it again from LDtk"))
}

fn list(world: &str, layout: Option<&str>, levels: &[schema::Level]) -> Vec<LdtkLevel> {
    let mut previous = Rect::default();
    let describe = |level: &schema::Level| {
        let (x, y) = match layout {
            Some("LinearHorizontal") => (previous.right() as i32, 0),
            Some("LinearVertical") => (0, previous.bottom() as i32),
            _ => (level.world_x, level.world_y),
        };
        previous = Rect::new(x, y, level.px_wid, level.px_hei);
        LdtkLevel {
            name: level.identifier.clone(),
            iid: level.iid.clone(),
            world: world.to_owned(),
            area: previous,
            depth: level.world_depth,
        }
    };
    levels.iter().map(describe).collect()
}
