//! Merges the visible layers of each frame, as Aseprite shows them.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use aseprite_loader::binary::chunks::cel::{CelChunk, CelContent};
use aseprite_loader::binary::chunks::layer::{LayerChunk, LayerType};
use aseprite_loader::binary::chunks::tileset::TilesetChunk;

use super::blend::{BlendMode, multiply};
use super::brush::{Brush, DAMAGED, PixelDecoder, inflate};
use super::document::Document;
use crate::assets::pixels::{CLEAR, blank, check_drawn, check_size};
use crate::{Bitmap, Extent, Rect};

// The flags of the header.
const LAYERS_HAVE_OPACITY: u32 = 1;
const GROUPS_ARE_ISOLATED: u32 = 2;
// Those of a layer. The crate's constant for the last is wrong.
const VISIBLE: u16 = 1;
const BACKGROUND: u16 = 8;
const REFERENCE: u16 = 64;

/// Each isolated group that is open takes a canvas.
const MAX_GROUP_DEPTH: u16 = 64;
const BYTES_PER_TILE: usize = 4;

/// Yields the picture of each frame in turn.
pub struct Flattener<'a> {
    document: &'a Document<'a>,
    next_frame: usize,
    pixel_bytes: usize,
    palette: [[u8; 4]; 256],
    /// For each layer: whether it and all the groups around it are visible.
    shown: Vec<bool>,
    /// For each layer: the isolated group that it is drawn into, if there is one.
    parents: Vec<Option<usize>>,
    /// The pixels of each tileset that has been needed, by its id.
    tiles: HashMap<u32, Vec<u8>>,
}

/// One step in the drawing of a frame, or of an isolated group in it.
struct Step<'a> {
    layer: usize,
    /// Absent for a group.
    cel: Option<&'a CelChunk<'a>>,
}

/// The steps of a frame, by the isolated group that they are in.
type Plan<'a> = HashMap<Option<usize>, Vec<Step<'a>>>;

impl<'a> Flattener<'a> {
    /// Refuses a document whose first `frames` would take too long.
    pub fn new(document: &'a Document<'a>, frames: usize) -> Result<Self, String> {
        let depth = document.header.color_depth;
        let unknown =
            || format!("its colours have {} bits, which is not supported; use RGB, grey or indexed", depth.bpp());
        let mut flattener = Self {
            document,
            next_frame: 0,
            pixel_bytes: depth.pixel_size().ok_or_else(unknown)?,
            palette: [CLEAR; 256],
            shown: Vec::new(),
            parents: Vec::new(),
            tiles: HashMap::new(),
        };
        flattener.read_hierarchy()?;
        let mut drawn = 0;
        for frame in 0..frames {
            let plan = flattener.plan(frame);
            drawn += document.extent().area() * plan.len().max(1) as u64;
            for cel in plan.values().flatten().filter_map(|step| step.cel) {
                drawn += flattener.cel_area(cel)?;
            }
            check_drawn(drawn)?;
        }
        Ok(flattener)
    }

    pub fn next_picture(&mut self) -> Result<Bitmap, String> {
        let frame = self.next_frame;
        self.next_frame += 1;
        for &(index, color) in &self.document.frames[frame].colors {
            self.palette[usize::from(index)] = color;
        }
        self.draw_group(&self.plan(frame), None).map_err(|problem| format!("frame {}: {problem}", frame + 1))
    }

    fn read_hierarchy(&mut self) -> Result<(), String> {
        let isolates = self.document.header.flags & GROUPS_ARE_ISOLATED != 0;
        let mut open_groups: Vec<usize> = Vec::new();
        for (index, layer) in self.document.layers.iter().enumerate() {
            if layer.child_level > MAX_GROUP_DEPTH {
                return Err(format!("its groups nest deeper than the limit of {MAX_GROUP_DEPTH}"));
            }
            open_groups.truncate(layer.child_level.into());
            let parent = open_groups.last().copied();
            let visible = layer.flags.bits() & (VISIBLE | REFERENCE) == VISIBLE;
            let shown = visible && parent.is_none_or(|parent| self.shown[parent]);
            if let (true, BlendMode::Unknown(number)) = (shown, layer.blend_mode) {
                return Err(format!("layer \"{}\" has blend mode {number}, which is not supported", layer.name));
            }
            self.shown.push(shown);
            self.parents.push(parent.filter(|_| isolates));
            open_groups.extend((layer.layer_type == LayerType::Group).then_some(index));
        }
        Ok(())
    }

    fn plan(&self, frame: usize) -> Plan<'a> {
        let mut plan = Plan::new();
        for cel in &self.document.frames[frame].cels {
            let mut step = Step { layer: cel.layer_index.into(), cel: Some(cel) };
            // A group becomes a step of its own parent when its first cel is found.
            while self.shown.get(step.layer) == Some(&true) {
                let parent = self.parents[step.layer];
                let steps = plan.entry(parent).or_default();
                steps.push(step);
                let Some(group) = parent.filter(|_| steps.len() == 1) else { break };
                step = Step { layer: group, cel: None };
            }
        }
        for (&parent, steps) in &mut plan {
            steps.sort_by_cached_key(|step| self.order(parent, step));
        }
        plan
    }

    /// A z-index moves a cel past that many layers, hidden ones too, but never under the background.
    fn order(&self, parent: Option<usize>, step: &Step<'_>) -> (bool, i64, i16) {
        let rank = match self.document.header.flags & GROUPS_ARE_ISOLATED {
            0 => step.layer,
            _ => self.parents[..step.layer].iter().filter(|&&other| other == parent).count(),
        };
        let z_index = step.cel.map_or(0, |cel| cel.z_index);
        let is_background = self.document.layers[step.layer].flags.bits() & BACKGROUND != 0;
        (!is_background, rank as i64 + i64::from(z_index), z_index)
    }

    fn draw_group(&mut self, plan: &Plan<'a>, group: Option<usize>) -> Result<Bitmap, String> {
        let document = self.document;
        let mut canvas = blank(document.extent());
        for step in plan.get(&group).into_iter().flatten() {
            let layer = &document.layers[step.layer];
            let opacity = if document.header.flags & LAYERS_HAVE_OPACITY != 0 { layer.opacity } else { u8::MAX };
            let mut brush = Brush { canvas: &mut canvas, mode: self.mode_of(layer), opacity };
            match step.cel {
                Some(cel) => {
                    brush.opacity = multiply(opacity.into(), cel.opacity.into()) as u8;
                    self.draw_cel(&mut brush, layer, cel)
                        .map_err(|problem| format!("layer \"{}\" {problem}", layer.name))?;
                }
                None => {
                    let picture = self.draw_group(plan, Some(step.layer))?;
                    brush.paint(picture.extent().rect(), |x, y| picture.get(x, y).unwrap_or(CLEAR));
                }
            }
        }
        Ok(canvas)
    }

    fn mode_of(&self, layer: &LayerChunk<'_>) -> BlendMode {
        let is_grey = self.pixel_bytes == 2;
        match layer.blend_mode {
            BlendMode::Hue | BlendMode::Saturation | BlendMode::Color | BlendMode::Luminosity if is_grey => {
                BlendMode::Normal
            }
            mode => mode,
        }
    }

    /// What a cel shows, which a linked one takes from another frame.
    fn content_of(&self, cel: &'a CelChunk<'a>) -> Option<&'a CelContent<'a>> {
        let CelContent::LinkedCel { frame_position } = cel.content else { return Some(&cel.content) };
        let cels = &self.document.frames.get(usize::from(frame_position))?.cels;
        let found = cels.binary_search_by_key(&cel.layer_index, |other| other.layer_index).ok()?;
        Some(&cels[found].content)
    }

    fn tileset_of(&self, layer: &LayerChunk<'_>) -> Result<&'a TilesetChunk<'a>, String> {
        let mut tilesets = self.document.tilesets.iter();
        let found = tilesets.find(|tileset| Some(tileset.id) == layer.tileset_index && tileset.tiles.is_some());
        found.ok_or_else(|| format!("the tileset of layer \"{}\" is not in the file; embed it", layer.name))
    }

    /// How many pixels drawing it takes.
    fn cel_area(&self, cel: &'a CelChunk<'a>) -> Result<u64, String> {
        let extent = match self.content_of(cel) {
            Some(CelContent::Image(image)) => Extent::new(image.width.into(), image.height.into()),
            Some(&CelContent::CompressedTilemap { width, height, .. }) => {
                let tile = tile_extent(self.tileset_of(&self.document.layers[usize::from(cel.layer_index)])?);
                Extent::new(u32::from(width) * tile.width.max(1), u32::from(height) * tile.height.max(1))
            }
            _ => Extent::default(),
        };
        if !extent.is_empty() {
            check_size(extent)?;
        }
        Ok(extent.area())
    }

    fn draw_cel(&mut self, brush: &mut Brush<'_>, layer: &LayerChunk<'_>, cel: &'a CelChunk<'a>) -> Result<(), String> {
        let mut decoder = PixelDecoder { bytes: self.pixel_bytes, palette: self.palette };
        if layer.flags.bits() & BACKGROUND == 0 {
            decoder.palette[usize::from(self.document.header.transparent_index)] = CLEAR;
        }
        match self.content_of(cel) {
            Some(CelContent::Image(image)) => {
                let area = Rect::new(cel.x.into(), cel.y.into(), image.width.into(), image.height.into());
                let length = area.extent().area() as usize * decoder.bytes;
                let pixels = match image.compressed {
                    true => Cow::Owned(inflate(image.data, length)?),
                    false => Cow::Borrowed(image.data.get(..length).ok_or(DAMAGED)?),
                };
                brush.paint(area, |x, y| decoder.color(&pixels, (y * area.width + x) as usize));
            }
            Some(&CelContent::CompressedTilemap {
                width,
                height,
                bitmask_tile_id,
                bitmask_x_flip,
                bitmask_y_flip,
                bitmask_diagonal_flip,
                data,
                ..
            }) => {
                let tileset = self.tileset_of(layer)?;
                let size = tile_extent(tileset);
                let pixels = self.pixels_of(tileset)?;
                let cells = inflate(data, usize::from(width) * usize::from(height) * BYTES_PER_TILE)?;
                for (&cell, index) in cells.as_chunks::<BYTES_PER_TILE>().0.iter().zip(0u32..) {
                    let cell = u32::from_le_bytes(cell);
                    let tile = cell & bitmask_tile_id;
                    if !drawn_tiles(tileset).contains(&tile) {
                        continue;
                    }
                    let left = i32::from(cel.x) + (index % u32::from(width) * size.width) as i32;
                    let top = i32::from(cel.y) + (index / u32::from(width) * size.height) as i32;
                    brush.paint(Rect::new(left, top, size.width, size.height), |x, y| {
                        let x = if cell & bitmask_x_flip != 0 { size.width - 1 - x } else { x };
                        let y = if cell & bitmask_y_flip != 0 { size.height - 1 - y } else { y };
                        let (x, y) = if cell & bitmask_diagonal_flip != 0 { (y, x) } else { (x, y) };
                        match x < size.width && y < size.height {
                            true => decoder.color(pixels, ((tile * size.height + y) * size.width + x) as usize),
                            false => CLEAR,
                        }
                    });
                }
            }
            Some(CelContent::Unknown { cel_type, .. }) => {
                return Err(format!("has a cel of type {cel_type}, which is not supported; rasterise it"));
            }
            Some(CelContent::LinkedCel { .. }) | None => {}
        }
        Ok(())
    }

    /// A tileset's tiles, one under another.
    fn pixels_of(&mut self, tileset: &TilesetChunk<'_>) -> Result<&[u8], String> {
        if !self.tiles.contains_key(&tileset.id) {
            let area = tile_extent(tileset).area() * u64::from(tileset.number_of_tiles);
            let held: usize = self.tiles.values().map(Vec::len).sum();
            check_drawn(area.saturating_mul(self.pixel_bytes as u64).saturating_add(held as u64))?;
            let packed = tileset.tiles.as_ref().map_or(&[][..], |tiles| tiles.data);
            self.tiles.insert(tileset.id, inflate(packed, area as usize * self.pixel_bytes)?);
        }
        Ok(&self.tiles[&tileset.id])
    }
}

fn tile_extent(tileset: &TilesetChunk<'_>) -> Extent {
    Extent::new(tileset.width.into(), tileset.height.into())
}

/// The tile numbers that do not mean an empty cell.
fn drawn_tiles(tileset: &TilesetChunk<'_>) -> Range<u32> {
    const ZERO_IS_EMPTY: u32 = 4;
    u32::from(tileset.flags.bits() & ZERO_IS_EMPTY != 0)..tileset.number_of_tiles
}
