//! A map that is ready to draw, edit and pick.

use std::sync::Arc;
use std::time::Duration;

use glam::{IVec2, Vec2};

use super::art::{FittedTile, LayerArt};
use super::cells::Tile;
use super::data::{LayerContent, LayerStyle, MapData, MapLayer, MapObject, TileArt};
use super::fonts::Fonts;
use crate::draw::resident::{Mirror, SharedMirror, Textures, TileRow};
use crate::draw::scene::sheet::step_at;
use crate::draw::sprite::{Texture, TextureDesc};
use crate::error::{ensure, misuse};
use crate::gpu::{Device, Wrap};
use crate::{Error, Result};

/// A map whose images a painter holds, and whose tile layers live on the GPU. A frame costs what is on screen, however
/// large the map is. [`Scene::tile_map`](crate::draw::Scene::tile_map) draws it.
///
/// ```
/// use ashglow::draw::*;
/// use ashglow::{Bitmap, Color, Extent, Rect, glam::ivec2};
/// # let device = ashglow::gpu::Device::new(&Default::default())?;
/// # let mut painter = Painter::new(&device)?;
/// # let art = Bitmap::from_fn(Extent::new(32, 16), |x, _| [x as u8, 200, 0, 255]);
///
/// let mut data = MapData::new(Grid::orthogonal(Extent::new(16, 16)));
/// let grass = data.add_tileset(art, Extent::new(16, 16));
/// let cells = Cells::from_fn(Rect::new(0, 0, 100, 100), |_| grass)?;
/// data.layers.push(MapLayer::new("ground", LayerContent::Tiles(cells)));
///
/// let mut map = TileMap::new(&mut painter, data, &TextureDesc::NEAREST)?;
/// map.set_tile(0, ivec2(3, 4), Tile(2) | Tile::FLIP_X)?;
/// Scene::new(Color::BLACK).tile_map(&map, Extent::new(640, 360));
/// # Ok::<(), ashglow::Error>(())
/// ```
#[derive(Debug)]
pub struct TileMap {
    pub(super) data: MapData,
    /// One for each image, and then one for each image layer that repeats.
    pub(super) textures: Vec<Texture>,
    pub(super) layers: Vec<LoadedLayer>,
    /// By tile number: the number of the frame on show.
    frames: Vec<u32>,
    /// By tile number: that frame, as a tile layer shows it.
    pub(super) fitted: Vec<Option<FittedTile>>,
    /// The same, for shaders.
    pub(super) table: SharedMirror<TileRow>,
    animated: Vec<usize>,
    pub(super) fonts: Fonts,
    pub(super) first_id: Option<i32>,
}

/// What it takes to draw a layer, beyond its data.
#[derive(Debug)]
pub(super) enum LoadedLayer {
    Tiles(SharedMirror<u32>, LayerArt),
    Image(Texture),
    Objects,
}

/// What an id of a map stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MapHit<'a> {
    /// A cell of a tile layer.
    Tile {
        /// The layer's index.
        layer: usize,
        /// Which cell.
        cell: IVec2,
        /// What it holds now.
        tile: Tile,
    },
    /// The image layer of this index.
    Image(usize),
    /// An object, in the layer of this index.
    Object(usize, &'a MapObject),
}

impl TileMap {
    /// See [`TileMap::new`].
    pub(crate) fn load(store: &mut Textures, mut data: MapData, desc: &TextureDesc) -> Result<Self> {
        check(&data)?;
        let images = std::mem::take(&mut data.images);
        let mut wanted: Vec<_> =
            images.iter().map(|image| (image, TextureDesc { wrap: Wrap::Clamp, ..*desc })).collect();
        let mut shown = Vec::new();
        for layer in &mut data.layers {
            if let LayerContent::Image { image, repeat } = layer.content {
                shown.push(if repeat.any() { wanted.len() } else { image });
                wanted.extend(repeat.any().then_some((&images[image], TextureDesc { wrap: Wrap::Repeat, ..*desc })));
            }
        }
        let added = store.add_all(wanted)?;
        Self::with_textures(store.device(), data, added.clone(), shown)
            .or_else(|error| added.iter().try_for_each(|texture| store.remove_unshown(texture)).and(Err(error)))
    }

    /// `shown` has the index in `textures` for each image layer.
    fn with_textures(device: &Device, data: MapData, textures: Vec<Texture>, shown: Vec<usize>) -> Result<Self> {
        let fit = |art: &Option<TileArt>| art.as_ref().map(|art| FittedTile::new(art, &textures, art.size));
        let fitted: Vec<_> = data.tiles.iter().map(fit).collect();
        let rows: Vec<_> = fitted.iter().map(|fitted| fitted.map(|fitted| fitted.row()).unwrap_or_default()).collect();
        let mut layers = Vec::new();
        let mut shown = shown.into_iter();
        for layer in &data.layers {
            layers.push(match &layer.content {
                LayerContent::Tiles(cells) => {
                    let mut layer_art = LayerArt::NOTHING;
                    for tile in cells.distinct(data.tiles.len()) {
                        add_art(&mut layer_art, &data, &textures, layer, tile)?;
                    }
                    let label = format!("tile layer \"{}\"", layer.name);
                    LoadedLayer::Tiles(Arc::new(Mirror::new(device, &label, cells.words())?.into()), layer_art)
                }
                LayerContent::Image { image, .. } => LoadedLayer::Image(textures[shown.next().unwrap_or(*image)]),
                LayerContent::Objects(_) => LoadedLayer::Objects,
            });
        }
        let is_animated = |&number: &usize| data.tiles[number].as_ref().is_some_and(|art| !art.frames.is_empty());
        let mut map = Self {
            frames: (0..data.tiles.len() as u32).collect(),
            animated: (0..data.tiles.len()).filter(is_animated).collect(),
            table: Arc::new(Mirror::new(device, "tile table", &rows)?.into()),
            fonts: Fonts::new(&data)?,
            first_id: None,
            data,
            textures,
            layers,
            fitted,
        };
        map.animate(0.0);
        Ok(map)
    }

    /// The map as it is now, without its images.
    pub fn data(&self) -> &MapData {
        &self.data
    }

    /// Its textures, to remove from the painter once the map is done with.
    pub fn textures(&self) -> &[Texture] {
        &self.textures
    }

    /// How each layer is shown, from the back to the front, to change.
    pub fn styles_mut(&mut self) -> impl Iterator<Item = (&str, &mut LayerStyle)> {
        self.data.layers.iter_mut().map(|layer| (layer.name.as_str(), &mut layer.style))
    }

    /// The objects of every layer, to move, hide or change.
    pub fn objects_mut(&mut self) -> impl Iterator<Item = &mut MapObject> {
        self.data.layers.iter_mut().flat_map(|layer| match &mut layer.content {
            LayerContent::Objects(objects) => objects.as_mut_slice(),
            _ => &mut [],
        })
    }

    /// What a cell holds. It is [`Tile::NONE`] outside the layer, and for a layer that is not of tiles.
    pub fn tile(&self, layer: usize, cell: IVec2) -> Tile {
        match self.data.layers.get(layer).map(|layer| &layer.content) {
            Some(LayerContent::Tiles(cells)) => cells.get(cell),
            _ => Tile::NONE,
        }
    }

    /// Changes one cell, and uploads only that. Add the map to a scene after its edits, not before.
    pub fn set_tile(&mut self, layer: usize, cell: IVec2, tile: Tile) -> Result<()> {
        let Some(LoadedLayer::Tiles(mirror, layer_art)) = self.layers.get_mut(layer) else {
            return Err(misuse!(
                OutOfBounds,
                "the map's layer {layer} is not a tile layer; find one with MapData::layer"
            ));
        };
        if tile.number() != 0 {
            add_art(layer_art, &self.data, &self.textures, &self.data.layers[layer], tile)?;
        }
        let LayerContent::Tiles(cells) = &mut self.data.layers[layer].content else { return Ok(()) };
        let mut mirror = mirror.lock();
        mirror.grow(cells.len_after(cell, tile))?;
        cells.set(cell, tile)?;
        cells.words_of(cell).for_each(|index| mirror.set(index, cells.words()[index]));
        Ok(())
    }

    /// Shows each animated tile as it is `seconds` after the start.
    pub fn animate(&mut self, seconds: f64) {
        for &number in &self.animated {
            let Some(art) = &self.data.tiles[number] else { continue };
            let step = step_at(art.frames.iter().map(|&(_, duration)| duration), seconds) as usize;
            let step = match art.frames.iter().position(|(_, duration)| duration.is_zero()) {
                Some(last) if seconds >= art.frames[..last].iter().map(|f| f.1).sum::<Duration>().as_secs_f64() => last,
                _ => step % art.frames.len(),
            };
            let frame = art.frames[step].0;
            if std::mem::replace(&mut self.frames[number], frame.number()) != frame.number() {
                self.fitted[number] = self.fit(Tile(number as u32), art.size);
                self.table.lock().set(number, self.fitted[number].map(|fitted| fitted.row()).unwrap_or_default());
            }
        }
    }

    /// The frame that `tile` shows now, in a box of this size.
    pub(super) fn fit(&self, tile: Tile, room: Vec2) -> Option<FittedTile> {
        let frame = self.data.art(Tile(*self.frames.get(tile.number() as usize)?))?;
        Some(FittedTile::new(frame, &self.textures, room))
    }

    /// Gives every cell, object and image layer an id of its own, counting up from `first`. Until then they have none.
    pub fn set_first_id(&mut self, first: i32) -> Result<()> {
        let count: u64 = self.data.layers.iter().map(MapLayer::id_count).sum();
        ensure!(first >= 0, Value, "a map's ids cannot start at {first}, as -1 means nothing; start at 0 or above");
        if first as u64 + count > 1 << 31 {
            return Err(Error::Limit(format!("the map needs {count} ids from {first} on, which is past i32::MAX")));
        }
        self.first_id = Some(first);
        Ok(())
    }

    /// What `id` stands for, if it is one of this map's.
    pub fn hit(&self, id: i32) -> Option<MapHit<'_>> {
        let mut rest = u64::try_from(id.checked_sub(self.first_id?)?).ok()?;
        let is_past = |layer: &MapLayer| rest.checked_sub(layer.id_count()).map(|left| rest = left).is_some();
        let layer = self.data.layers.iter().map(is_past).position(|past| !past)?;
        Some(match &self.data.layers[layer].content {
            LayerContent::Tiles(cells) => {
                let area = cells.area();
                let rest = rest as u32;
                let cell = IVec2::new(area.x + (rest % area.width) as i32, area.y + (rest / area.width) as i32);
                MapHit::Tile { layer, cell, tile: cells.get(cell) }
            }
            LayerContent::Image { .. } => MapHit::Image(layer),
            LayerContent::Objects(objects) => MapHit::Object(layer, &objects[rest as usize]),
        })
    }
}

impl MapLayer {
    pub(super) fn id_count(&self) -> u64 {
        match &self.content {
            LayerContent::Tiles(cells) => cells.area().extent().area(),
            LayerContent::Image { .. } => 1,
            LayerContent::Objects(objects) => objects.len() as u64,
        }
    }
}

fn add_art(layer_art: &mut LayerArt, data: &MapData, textures: &[Texture], layer: &MapLayer, tile: Tile) -> Result<()> {
    let missing = || misuse!(OutOfBounds, "layer \"{}\" holds tile {}, which the map lacks", layer.name, tile.number());
    let art = data.art(layer.shown(tile)).ok_or_else(missing)?;
    for frame in art.frames.iter().filter_map(|&(frame, _)| data.art(frame)).chain([art]) {
        layer_art.add(&FittedTile::new(frame, textures, art.size), tile, &data.grid);
    }
    Ok(())
}

fn check(data: &MapData) -> Result<()> {
    data.grid.check()?;
    for (number, art) in data.tiles.iter().enumerate().filter_map(|(number, art)| Some((number, art.as_ref()?))) {
        let TileArt { image, source, size, offset, .. } = *art;
        let inside = data.images.get(image).is_some_and(|image| image.extent().rect().contains(source));
        ensure!(
            inside && !source.is_empty(),
            OutOfBounds,
            "tile {number} is {source} of image {image}, which the map lacks"
        );
        let sane = size.cmpgt(Vec2::ZERO).all() && size.is_finite() && offset.is_finite();
        ensure!(
            sane,
            Value,
            "tile {number} has the size {size} and the offset {offset}; give it a finite size above 0"
        );
        let known = art.frames.iter().all(|&(frame, _)| frame == Tile::NONE || data.art(frame).is_some());
        ensure!(known, OutOfBounds, "tile {number} is animated with a tile that the map lacks");
    }
    for MapLayer { name, content, .. } in &data.layers {
        if let LayerContent::Image { image, .. } = *content {
            ensure!(
                image < data.images.len(),
                OutOfBounds,
                "layer \"{name}\" shows image {image}, which the map lacks"
            );
        }
    }
    Ok(())
}
