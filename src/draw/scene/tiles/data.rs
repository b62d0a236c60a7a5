//! A map as plain data: what a file holds, or what a program builds.

use std::collections::BTreeMap;
use std::time::Duration;

use glam::{BVec2, Vec2};

use super::cells::{Cells, Tile};
use super::grid::Grid;
use super::int_grid::IntGrid;
use crate::draw::sprite::BlendMode;
use crate::{Bitmap, Color, Error, Extent, Rect};

/// Everything in a tile map. A [`TileMap`](super::TileMap) draws it.
#[derive(Clone, Debug)]
pub struct MapData {
    /// The shape of the cells.
    pub grid: Grid,
    /// The pictures that tiles and image layers are cut from.
    pub images: Vec<Bitmap>,
    /// Each tile by its [number](Tile::number), which in a Tiled map is its global id. Number 0 is never drawn.
    pub tiles: Vec<Option<TileArt>>,
    /// From the back to the front. A Tiled group is folded into the layers that it holds.
    pub layers: Vec<MapLayer>,
    /// The part of the world that the editor's export shows.
    pub bounds: Rect,
    /// The colour that the editor shows behind the map. It is not drawn.
    pub background: Option<Color>,
    /// With the view centred here, layers line up whatever their parallax.
    pub parallax_origin: Vec2,
    /// The map's custom properties.
    pub properties: Properties,
    /// What its files refer to that is no longer there, each as an [`Error::File`]. Nothing is drawn for these.
    pub stale: Vec<Error>,
}

impl MapData {
    /// A map with no tiles and no layers yet.
    pub fn new(grid: Grid) -> Self {
        Self {
            grid,
            images: Vec::new(),
            tiles: vec![None],
            layers: Vec::new(),
            bounds: Rect::default(),
            background: None,
            parallax_origin: Vec2::ZERO,
            properties: Properties::new(),
            stale: Vec::new(),
        }
    }

    /// Cuts `image` into tiles of `size`, row by row, and returns the first. The others follow it in number.
    pub fn add_tileset(&mut self, image: Bitmap, size: Extent) -> Tile {
        self.tiles.resize(self.tiles.len().max(1), None);
        let first = Tile(self.tiles.len() as u32);
        let art = image.extent().tiles(size, 0, 0).map(|source| Some(TileArt::new(self.images.len(), source)));
        self.tiles.extend(art);
        self.images.push(image);
        first
    }

    /// How `tile` looks, if the map has such a tile.
    pub fn art(&self, tile: Tile) -> Option<&TileArt> {
        self.tiles.get(tile.number() as usize).filter(|_| tile.number() != 0)?.as_ref()
    }

    /// The index of the first layer called `name`.
    pub fn layer(&self, name: &str) -> Option<usize> {
        self.layers.iter().position(|layer| layer.name == name)
    }

    /// The objects of every layer, from the back to the front.
    pub fn objects(&self) -> impl Iterator<Item = &MapObject> {
        self.layers.iter().flat_map(|layer| match &layer.content {
            LayerContent::Objects(objects) => objects.as_slice(),
            _ => &[],
        })
    }
}

/// How one tile looks.
#[derive(Clone, Debug, PartialEq)]
pub struct TileArt {
    /// An index into [`MapData::images`].
    pub image: usize,
    /// The tile's pixels in that image.
    pub source: Rect,
    /// The size that it is drawn at in a tile layer.
    pub size: Vec2,
    /// Whether it keeps its proportions, centred, when drawn at a size of other proportions.
    pub keep_aspect: bool,
    /// Moves it, in its own pixels.
    pub offset: Vec2,
    /// The tiles shown in its place, each for a time, over and over. A time of zero stops there. Empty if it is still.
    /// [`Tile::NONE`] shows nothing for its time.
    pub frames: Vec<(Tile, Duration)>,
    /// Its class in the editor.
    pub class: String,
    /// Its custom properties.
    pub properties: Properties,
    /// The shapes from Tiled's collision editor, in its own pixels. [`MapData::placement`] takes them to the world.
    pub collision: Vec<MapObject>,
    /// If it was merged from the tiles that share a cell of an LDtk layer, those tiles, from the bottom up.
    pub stack: Vec<Tile>,
}

impl TileArt {
    /// A still tile, drawn at its own size.
    pub fn new(image: usize, source: Rect) -> Self {
        Self {
            image,
            source,
            size: source.extent().as_vec2(),
            keep_aspect: false,
            offset: Vec2::ZERO,
            frames: Vec::new(),
            class: String::new(),
            properties: Properties::new(),
            collision: Vec::new(),
            stack: Vec::new(),
        }
    }
}

/// One layer of a map.
#[derive(Clone, Debug)]
pub struct MapLayer {
    /// Its name in the editor.
    pub name: String,
    /// What it holds.
    pub content: LayerContent,
    /// How it is shown.
    pub style: LayerStyle,
    /// Added to the number of each tile that it shows, so that the same cells can wear other art.
    pub first_tile: u32,
    /// Its custom properties.
    pub properties: Properties,
    /// Its values, if it is an LDtk IntGrid layer.
    pub int_grid: Option<IntGrid>,
    /// Added to [`MapData::parallax_origin`] for this layer. In a Tiled world, each map has an origin of its own.
    pub parallax_origin: Vec2,
}

impl MapLayer {
    /// A plain, visible layer.
    pub fn new(name: impl Into<String>, content: LayerContent) -> Self {
        Self {
            name: name.into(),
            content,
            style: LayerStyle::default(),
            first_tile: 0,
            properties: Properties::new(),
            int_grid: None,
            parallax_origin: Vec2::ZERO,
        }
    }

    /// The tile that a cell or an object of this layer shows, without its flags: what to give [`MapData::art`].
    #[inline]
    pub fn shown(&self, tile: Tile) -> Tile {
        Tile(tile.number().saturating_add(self.first_tile))
    }
}

/// How a layer is shown. All of it may change from frame to frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LayerStyle {
    /// Whether it is drawn.
    pub visible: bool,
    /// Multiplies each tile's colour. Its alpha is the layer's opacity.
    pub tint: Color,
    /// Moves the layer.
    pub offset: Vec2,
    /// How fast it scrolls with the camera: 1 with the world, 0 not at all.
    pub parallax: Vec2,
    /// How each tile is blended.
    pub blend: BlendMode,
    /// Its sort key among sprites, as in [`Sprite::layer`](crate::draw::Sprite::layer). Equal keys keep the map's order.
    pub layer: i32,
}

impl Default for LayerStyle {
    fn default() -> Self {
        Self {
            visible: true,
            tint: Color::WHITE,
            offset: Vec2::ZERO,
            parallax: Vec2::ONE,
            blend: BlendMode::Normal,
            layer: 0,
        }
    }
}

/// What a layer holds.
#[derive(Clone, Debug)]
pub enum LayerContent {
    /// Tiles on the grid.
    Tiles(Cells),
    /// One picture, with its top left corner at the layer's offset.
    Image {
        /// An index into [`MapData::images`].
        image: usize,
        /// Whether it repeats without end, across and down.
        repeat: BVec2,
    },
    /// Objects off the grid, from the back to the front.
    Objects(Vec<MapObject>),
}

/// Something placed freely on a map. Tiles and text are drawn; the other shapes are for the game to use.
#[derive(Clone, Debug, PartialEq)]
pub struct MapObject {
    /// Its id in the editor.
    pub id: u32,
    /// Its name in the editor.
    pub name: String,
    /// Its class in the editor.
    pub class: String,
    /// Where it is in the world, before the layer's offset. It turns about this point.
    pub position: Vec2,
    /// Its width and height.
    pub size: Vec2,
    /// Clockwise, in radians.
    pub rotation: f32,
    /// Whether it is drawn.
    pub visible: bool,
    /// From 0 to 1.
    pub opacity: f32,
    /// What it is.
    pub shape: ObjectShape,
    /// Its custom properties, with those of its template.
    pub properties: Properties,
}

impl MapObject {
    /// A visible object with no name, class or properties.
    pub fn new(shape: ObjectShape, position: Vec2, size: Vec2) -> Self {
        let (name, class, properties) = Default::default();
        Self { id: 0, name, class, position, size, rotation: 0.0, visible: true, opacity: 1.0, shape, properties }
    }
}

/// What an object is. Except for a tile, its position is its top left corner.
#[derive(Clone, Debug, PartialEq)]
pub enum ObjectShape {
    /// A tile, stretched to the object's size.
    Tile {
        /// Which, and how it is flipped.
        tile: Tile,
        /// The point of it that is at the object's position, from (0, 0) at its top left to (1, 1).
        anchor: Vec2,
    },
    /// Text in the object's box, which clips it unless that has no size.
    Text(MapText),
    /// A rectangle. On an isometric map, its sides and its size run along the grid's axes.
    Rectangle,
    /// The ellipse in that rectangle.
    Ellipse,
    /// That rectangle with round ends.
    Capsule,
    /// A point.
    Point,
    /// A closed outline, relative to the position.
    Polygon(Vec<Vec2>),
    /// An open line, relative to the position.
    Polyline(Vec<Vec2>),
}

/// The text of an object.
#[derive(Clone, Debug, PartialEq)]
pub struct MapText {
    /// What it says.
    pub text: String,
    /// The font's family.
    pub family: String,
    /// The font's size in pixels.
    pub size: f32,
    /// Its colour.
    pub color: Color,
    /// Where it sits in the box, from (0, 0) at the top left to (1, 1).
    pub align: Vec2,
    /// Whether lines are stretched to the box's width.
    pub justify: bool,
    /// Whether lines break at the box's width.
    pub wrap: bool,
    /// Whether it is bold.
    pub bold: bool,
    /// Whether it is italic.
    pub italic: bool,
    /// Whether it is underlined.
    pub underline: bool,
    /// Whether it is struck out.
    pub strikeout: bool,
    /// Whether it is kerned.
    pub kerning: bool,
}

/// Custom properties by name.
pub type Properties = BTreeMap<String, Property>;

/// The value of a custom property.
#[derive(Clone, Debug, PartialEq)]
pub enum Property {
    /// Yes or no.
    Bool(bool),
    /// A whole number.
    Int(i32),
    /// Any number.
    Float(f32),
    /// A colour.
    Color(Color),
    /// Text, or a file's path as it was written.
    Text(String),
    /// The [id](MapObject::id) of an object.
    Object(u32),
    /// Values in order.
    List(Vec<Property>),
    /// The members of a class that were set.
    Class(Properties),
}
