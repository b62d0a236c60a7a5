//! Turns a layer's tiles into cells.
//!
//! LDtk stacks any number of tiles on a cell, each with its own alpha, and a rule may shift them off the grid. All that
//! falls on one cell is merged here into a new tile, once for each distinct stack. A layer then stays one layer whose
//! tiles fill their cells, which is the quickest kind to draw.

use glam::{BVec2, I64Vec2, IVec2, Vec3, Vec4};
use rustc_hash::FxHashMap;

use crate::assets::map_limits::{MAX_MAP_CELLS, MAX_MAP_TILES};
use crate::assets::pixels::{CLEAR, MAX_IMAGE_PIXELS, check_drawn, within};
use crate::draw::{Cells, MapData, Tile, TileArt};
use crate::{Bitmap, Extent, Rect};

/// The side of an image of merged tiles. At this size it shares the painter's atlas.
const PAGE_SIDE: u32 = 512;

/// One tile of a layer.
#[derive(Clone, Copy)]
pub(super) struct Stamp {
    /// It is none if the source is not one of the tileset's tiles.
    pub tile: Tile,
    pub image: usize,
    pub source: Rect,
    /// Its top left corner in the layer.
    pub at: IVec2,
    pub flip: BVec2,
    pub alpha: f32,
}

/// A stamp as one cell sees it.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Part {
    /// With its flips.
    tile: Tile,
    image: usize,
    source: Rect,
    /// From the cell's top left corner.
    at: IVec2,
    /// In 65,535ths.
    alpha: u16,
}

#[derive(Default)]
pub(super) struct Stacker {
    merged: FxHashMap<Vec<Part>, Tile>,
    /// The tiles that wait for a page, with their pixels.
    waiting: Vec<(Tile, Vec<[u8; 4]>)>,
    pixels_drawn: u64,
    parts: u64,
}

impl Stacker {
    /// LDtk applies a layer's opacity to each tile, so overlaps are denser. If there are any, `opacity` goes into the
    /// merged tiles, and becomes 1.
    pub fn cells(
        &mut self,
        map: &mut MapData,
        area: Rect,
        stamps: &[Stamp],
        opacity: &mut f32,
    ) -> Result<Cells, String> {
        let mut cells = Cells::new(area).map_err(|error| error.to_string())?;
        let side = map.grid.cell.width as i32;
        let mut touched = self.touched(area, side, stamps)?;
        touched.sort_by_key(|&(cell, _)| (cell.y, cell.x));
        let stacks = || touched.chunk_by(|a, b| a.0 == b.0);
        let is_translucent = *opacity > 0.0 && *opacity < 1.0;
        let overlaps = || stacks().any(|stack| any_overlap(stack.iter().map(|&(_, stamp)| stamp)));
        let scale = if is_translucent && overlaps() { std::mem::replace(opacity, 1.0) } else { 1.0 };

        let mut parts = Vec::new();
        for stack in stacks() {
            let cell = stack[0].0;
            parts.clear();
            parts
                .extend(stack.iter().map(|&(_, stamp)| Part::new(stamp, cell.wrapping_mul(IVec2::splat(side)), scale)));
            let tile = match (&parts[..], self.merged.get(&parts)) {
                ([only], _) if only.is_plain(map) => only.tile,
                (_, Some(&known)) => known,
                _ => self.merge(map, &parts)?,
            };
            cells.set(cell, tile).map_err(|error| error.to_string())?;
        }
        Ok(cells)
    }

    /// Each cell of `area` with each stamp that reaches it, in the order of the stamps.
    fn touched<'a>(&mut self, area: Rect, side: i32, stamps: &'a [Stamp]) -> Result<Vec<(IVec2, &'a Stamp)>, String> {
        let reach = |stamp: &Stamp| {
            let side = I64Vec2::splat(side.into());
            let first = stamp.at.as_i64vec2().div_euclid(side);
            let last = (stamp.at.as_i64vec2() + i64::from(stamp.source.width) - 1).div_euclid(side);
            let count = (last - first + 1).as_uvec2();
            Rect::new(first.x as i32, first.y as i32, count.x, count.y).intersect(area)
        };
        self.parts += stamps.iter().map(|stamp| reach(stamp).extent().area()).sum::<u64>();
        if self.parts > MAX_MAP_CELLS {
            return Err(format!("its tiles take the level past the limit of {MAX_MAP_CELLS} cells; split it"));
        }
        let mut touched = Vec::new();
        for stamp in stamps {
            let cells = reach(stamp);
            for y in cells.y..cells.bottom() as i32 {
                touched.extend((cells.x..cells.right() as i32).map(|x| (IVec2::new(x, y), stamp)));
            }
        }
        Ok(touched)
    }

    fn merge(&mut self, map: &mut MapData, parts: &[Part]) -> Result<Tile, String> {
        let cell = map.grid.cell;
        self.pixels_drawn += cell.area() * parts.len() as u64;
        check_drawn(self.pixels_drawn)?;
        let count = self.merged.len() as u64 + 1;
        if count > MAX_MAP_TILES.into() || count * cell.area() > MAX_IMAGE_PIXELS {
            return Err(format!(
                "its distinct stacks of tiles pass the limit of {MAX_MAP_TILES}, or of {MAX_IMAGE_PIXELS} pixels; \
                 split the level"
            ));
        }

        let mut sum = vec![Vec4::ZERO; cell.area() as usize];
        let mut art = TileArt::new(0, cell.rect());
        for part in parts {
            part.draw(&map.images[part.image], cell, &mut sum);
            if let Some(own) = map.art(part.tile) {
                art.properties.extend(own.properties.clone());
                art.stack.push(part.tile);
            }
        }
        let tile = Tile(map.tiles.len() as u32);
        map.tiles.push(Some(art));
        self.merged.insert(parts.to_vec(), tile);
        self.waiting.push((tile, sum.into_iter().map(to_straight_alpha).collect()));
        if self.waiting.len() as u32 == tiles_across(cell).pow(2) {
            self.finish(map);
        }
        Ok(tile)
    }

    /// Puts the tiles that are waiting on a page.
    pub fn finish(&mut self, map: &mut MapData) {
        let count = self.waiting.len() as u32;
        if count == 0 {
            return;
        }
        let cell = map.grid.cell;
        let columns = tiles_across(cell).min(count);
        let extent = Extent::new(columns * cell.width, count.div_ceil(columns) * cell.height);
        let mut page = crate::assets::pixels::blank(extent);
        for ((tile, pixels), source) in self.waiting.drain(..).zip(extent.tiles(cell, 0, 0)) {
            let rows = page.pixels_mut().chunks_exact_mut(extent.width as usize).skip(source.y as usize);
            for (row, own) in rows.zip(pixels.chunks_exact(cell.width as usize)) {
                row[source.x as usize..][..own.len()].copy_from_slice(own);
            }
            if let Some(art) = &mut map.tiles[tile.0 as usize] {
                art.image = map.images.len();
                art.source = source;
            }
        }
        map.images.push(page);
    }
}

fn tiles_across(cell: Extent) -> u32 {
    (PAGE_SIDE / cell.width).max(1)
}

/// Whether any two of a cell's stamps overlap. Past a number that no real stack reaches, they are taken to.
fn any_overlap<'a>(stamps: impl ExactSizeIterator<Item = &'a Stamp> + Clone) -> bool {
    const MOST_COMPARED: usize = 64;
    let areas = stamps.map(|stamp| Rect { x: stamp.at.x, y: stamp.at.y, ..stamp.source });
    let meets_earlier =
        |(index, area): (usize, Rect)| areas.clone().take(index).any(|other| !area.intersect(other).is_empty());
    areas.len() > MOST_COMPARED || areas.clone().enumerate().any(meets_earlier)
}

fn to_straight_alpha(color: Vec4) -> [u8; 4] {
    if color.w == 0.0 {
        return CLEAR;
    }
    ((color.truncate() / color.w).extend(color.w * 255.0) + 0.5).to_array().map(|level| level as u8)
}

impl Part {
    fn new(stamp: &Stamp, cell_corner: IVec2, opacity: f32) -> Self {
        let flags = [(stamp.flip.x, Tile::FLIP_X), (stamp.flip.y, Tile::FLIP_Y)];
        Self {
            tile: flags.into_iter().filter(|&(set, _)| set).fold(stamp.tile, |tile, (_, flag)| tile | flag),
            image: stamp.image,
            source: stamp.source,
            at: stamp.at.wrapping_sub(cell_corner),
            alpha: (stamp.alpha * opacity * f32::from(u16::MAX)).round() as u16,
        }
    }

    /// Whether it is one of the tileset's own tiles, filling its cell.
    fn is_plain(&self, map: &MapData) -> bool {
        let fills = self.at == IVec2::ZERO && self.source.extent() == map.grid.cell;
        fills && self.alpha == u16::MAX && map.art(self.tile).is_some_and(|art| art.source == self.source)
    }

    /// Lays it over `sum`, whose colours are premultiplied levels, and whose alphas run to 1.
    fn draw(&self, image: &Bitmap, cell: Extent, sum: &mut [Vec4]) {
        let seen = Rect { x: self.at.x, y: self.at.y, ..self.source }.intersect(cell.rect());
        let strength = f32::from(self.alpha) / f32::from(u16::MAX) / 255.0;
        let mirror = |flag: Tile, at: u32| if self.tile.has(flag) { self.source.width - 1 - at } else { at };
        for y in seen.y..seen.bottom() as i32 {
            let row = mirror(Tile::FLIP_Y, y.abs_diff(self.at.y));
            for x in seen.x..seen.right() as i32 {
                let column = mirror(Tile::FLIP_X, x.abs_diff(self.at.x));
                let [r, g, b, a] = within(image, self.source, column, row).map(f32::from);
                let pixel = &mut sum[y as usize * cell.width as usize + x as usize];
                *pixel = pixel.lerp(Vec3::new(r, g, b).extend(1.0), a * strength);
            }
        }
    }
}
