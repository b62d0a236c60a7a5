//! Lists, for each tile in a band of the target, the sprites that can be seen in it.

use glam::{BVec2, IVec2, IVec4, UVec4, Vec2, Vec2Swizzles, Vec4, Vec4Swizzles};

use super::record::{Needs, Placed, Record, join, pack, unpack};
use super::silhouettes::{Cover, Silhouette};
use crate::Extent;

/// The side of a tile, in pixels.
pub(super) const TILE: i32 = 8;
/// A band is eight tiles high, so one byte tells which tiles of a column are open.
pub(super) const HEIGHT: i32 = 8 * TILE;
/// From the middle of a tile to its outermost pixel centres, and a little for rounding.
const RADIUS: f32 = TILE as f32 / 2.0 - 0.5 + 1.0 / 64.0;

#[derive(Clone, Copy, Default)]
struct Tile {
    sprites: u32,
    needs: Needs,
}

/// A tile's entry for shaders/compositor/lists.glsl, counted from the start of the band's own lists.
#[derive(Clone, Copy)]
pub(super) struct Head {
    pub corner: u32,
    pub start: u32,
    pub end: u32,
    pub needs: Needs,
}

/// Sprites come from front to back. A tile closes when one of them hides all of it, and then takes no more.
#[derive(Default)]
pub(super) struct Band {
    /// The number of hits of unscaled sprites, each of which may become a stamp.
    unscaled: usize,
    top: i32,
    /// The target's right and bottom edges.
    limit: IVec2,
    open: Vec<u8>,
    open_tiles: u32,
    /// Column by column.
    tiles: Vec<Tile>,
    /// The columns from the first to the last that any sprite reached. A nearly empty band costs only these.
    reached: Option<(usize, usize)>,
    /// A tile and a record, in the order found.
    hits: Vec<(u32, u32)>,
    /// The length of the longest list.
    pub longest: u32,
    pub records: Vec<[u32; 4]>,
    /// These are filled by [`finish`](Self::finish).
    pub stamps: Vec<[u32; 4]>,
    pub lists: Vec<u32>,
    pub heads: Vec<Head>,
}

impl Band {
    pub fn reset(&mut self, top: i32, target: Extent) {
        (self.top, self.limit, self.longest) = (top, IVec2::new(target.width as i32, target.height as i32), 0);
        let (columns, rows) = (target.width.div_ceil(TILE as u32), self.rows(IVec4::new(0, 0, 0, self.limit.y)));
        self.open.clear();
        self.open.resize(columns as usize, rows);
        // `is_open` reads eight columns at a time.
        self.open.extend([0; 8]);
        self.open_tiles = columns * rows.count_ones();
        if let Some((first, end)) = self.reached.take() {
            self.tiles[first * 8..end * 8].fill(Tile::default());
        }
        self.tiles.resize(columns as usize * 8, Tile::default());
        self.hits.clear();
        self.unscaled = 0;
        self.records.clear();
        self.stamps.clear();
        self.lists.clear();
        self.heads.clear();
    }

    pub fn is_closed(&self) -> bool {
        self.open_tiles == 0
    }

    /// The most bytes that it can need in one buffer.
    pub fn bytes(&self) -> usize {
        ((self.records.len() + self.unscaled) * size_of::<[u32; 4]>()).max(self.hits.len() * size_of::<u32>())
    }

    /// A bit for each row of tiles that `bounds` reach.
    #[inline]
    fn rows(&self, bounds: IVec4) -> u8 {
        let [top, bottom] = [bounds.y, bounds.w + TILE - 1].map(|y| (y - self.top).clamp(0, HEIGHT) / TILE);
        ((1_u32 << bottom) - (1 << top)) as u8
    }

    /// Whether any tile within `bounds` is open. This is all that a hidden sprite costs.
    #[inline]
    pub fn is_open(&self, bounds: IVec4) -> bool {
        let (first, last, rows) = ((bounds.x >> 3) as usize, ((bounds.z - 1) >> 3) as usize, self.rows(bounds));
        match self.open[first..].first_chunk() {
            Some(&columns) if last - first < 8 => {
                (u64::from_le_bytes(columns) & u64::from_le_bytes([rows; 8])) << (8 * (first + 7 - last)) != 0
            }
            _ => self.open[first..=last].iter().fold(0, |all, column| all | column) & rows != 0,
        }
    }

    /// Adds a sprite behind those so far. With `keep_clear`, it is listed even where its texels are all transparent.
    #[inline]
    pub fn add(&mut self, sprite: &Placed<'_>, keep_clear: bool) {
        let (record, at, hits) = (&sprite.record, self.records.len() as u32, self.hits.len());
        let kept = |cover| if keep_clear && cover == Cover::Clear { Cover::Partial } else { cover };
        match sprite.silhouette {
            Some(silhouette) if record.has(Record::UNSCALED) => {
                let cover = unscaled_cover(sprite, silhouette);
                self.visit(sprite, sprite.bounds, at, |corner| kept(cover(corner)));
                self.unscaled += self.hits.len() - hits;
            }
            Some(silhouette) => {
                let cover = scaled_cover(record, silhouette);
                self.visit_slanting(sprite, at, |span| kept(cover(span)));
            }
            None => self.visit_slanting(sprite, at, |span| kept(box_cover(record, (span.xy() + span.zw()) * 0.5))),
        }
        if let (Some(&(first, _)), Some(&(last, _))) = (self.hits.get(hits), self.hits.last()) {
            let (first, end) = (first as usize / 8, last as usize / 8 + 1);
            self.reached = Some(self.reached.map_or((first, end), |(left, right)| (left.min(first), right.max(end))));
            let words: &[[u32; 4]; 4] = bytemuck::cast_ref(record);
            self.records.extend_from_slice(&words[..2]);
            if !record.has(Record::UNSCALED) {
                self.records.extend_from_slice(&words[2..]);
            }
        }
    }

    /// Lists the record at `at` in each open tile within `within`, unless `cover` finds it clear at that corner.
    #[inline]
    fn visit(&mut self, sprite: &Placed<'_>, within: IVec4, at: u32, cover: impl Fn(IVec2) -> Cover) {
        let (rows, bounds) = (self.rows(within), sprite.bounds);
        for column in within.x >> 3..(within.z + TILE - 1) >> 3 {
            let open = &mut self.open[column as usize];
            let mut rest = *open & rows;
            while rest != 0 {
                let row = rest.trailing_zeros();
                rest &= rest - 1;
                let corner = IVec2::new(column * TILE, self.top + row as i32 * TILE);
                let cover = cover(corner);
                if cover == Cover::Clear {
                    continue;
                }
                let index = column as u32 * 8 + row;
                let tile = &mut self.tiles[index as usize];
                *tile = Tile { sprites: tile.sprites + 1, needs: tile.needs | sprite.needs };
                self.longest = self.longest.max(tile.sprites);
                self.hits.push((index, at));
                let spans = corner.cmpge(bounds.xy()) & (corner + TILE).min(self.limit).cmple(bounds.zw());
                let closes = (cover == Cover::Opaque) & sprite.hides & spans.all();
                *open ^= u8::from(closes) << row;
                self.open_tiles -= u32::from(closes);
            }
        }
    }

    /// Like [`visit`](Self::visit), for a sprite with any transform. `cover` gets a box in the sprite's own terms that
    /// holds the tile.
    #[inline]
    fn visit_slanting(&mut self, sprite: &Placed<'_>, at: u32, cover: impl Fn(Vec4) -> Cover) {
        let Record { along_x, along_y, point, half_size, .. } = sprite.record;
        let reach = match sprite.silhouette {
            _ if sprite.record.has(Record::UPRIGHT) => Vec2::INFINITY,
            Some(_) => half_size,
            None => half_size + 1.0,
        };
        let mut within = sprite.bounds;
        if within.z - within.x > HEIGHT {
            // A long, thin sprite crosses the band in only a few of the columns that its bounds span.
            let half_band = HEIGHT as f32 / 2.0;
            let middle = point + along_y * ((self.top - within.y) as f32 + half_band);
            let room = reach + along_y.abs() * (half_band + 1.0);
            let (a, b) = ((-room - middle) / along_x, (room - middle) / along_x);
            let [left, right] = [a.min(b).max_element() - 1.0, a.max(b).min_element() + 2.0];
            (within.x, within.z) =
                (within.x + left.clamp(0.0, 1e5) as i32, within.z.min(within.x + right.min(1e5) as i32));
        }
        let (spread, middle) = ((along_x.abs() + along_y.abs()) * RADIUS, point + (along_x + along_y) * 3.5);
        let first = join(middle - spread, middle + spread);
        let [along_x, along_y] = [along_x, along_y].map(|step| join(step, step));
        let (outer, signs) = (join(reach, reach), Vec4::new(1.0, 1.0, -1.0, -1.0));
        self.visit(sprite, within, at, |corner| {
            let steps = (corner - sprite.bounds.xy()).as_vec2();
            let span = first + along_x * steps.x + along_y * steps.y;
            if (span * signs).cmpgt(outer).any() {
                return Cover::Clear;
            }
            match cover(span) {
                Cover::Opaque if span.abs().cmpgt(outer).any() => Cover::Partial,
                cover => cover,
            }
        });
    }

    /// Sorts the hits into a list for each tile, by counting.
    ///
    /// Where all of a tile's sprites are unscaled, its list holds their stamps and not their numbers. The shader then
    /// reads straight through memory, and saves a load that would mostly miss the cache.
    pub fn finish(&mut self) {
        let Some((first, end)) = self.reached else { return };
        let corner = |tile: usize| IVec2::new((tile / 8) as i32, (tile % 8) as i32) * TILE + IVec2::new(0, self.top);
        let mut ends = [0; 2];
        for index in (0..8).flat_map(|row| (first..end).map(move |column| column * 8 + row)) {
            let tile = &mut self.tiles[index];
            let end = &mut ends[usize::from(tile.needs.contains(Needs::SCALED))];
            let start = *end;
            *end += std::mem::replace(&mut tile.sprites, start);
            if *end > start {
                self.heads.push(Head { corner: pack(corner(index).as_uvec2()), start, end: *end, needs: tile.needs });
            }
        }
        self.stamps.resize(ends[0] as usize, [0; 4]);
        self.lists.resize(ends[1] as usize, 0);
        for &(index, record) in &self.hits {
            let tile = &mut self.tiles[index as usize];
            match tile.needs.contains(Needs::SCALED) {
                true => self.lists[tile.sprites as usize] = record,
                false => {
                    self.stamps[tile.sprites as usize] =
                        Record::stamp(&self.records[record as usize..], corner(index as usize))
                }
            }
            tile.sprites += 1;
        }
        if self.lists.is_empty() {
            self.records.clear();
        }
    }
}

/// Classes the tile at a corner by exactly the texels that fall in it.
#[inline]
fn unscaled_cover<'a>(sprite: &Placed<'_>, silhouette: &'a Silhouette) -> impl Fn(IVec2) -> Cover + use<'a> {
    let (bounds, first) = (sprite.bounds, (unpack(sprite.record.source) - silhouette.origin).xyxy());
    let flip = BVec2::new(sprite.record.has(Record::FLIP_X), sprite.record.has(Record::FLIP_Y));
    move |corner| {
        let start = IVec2::select(flip, bounds.zw() - TILE - corner, corner - bounds.xy());
        let (start, end) = (start.max(IVec2::ZERO), (start + TILE).min(bounds.zw() - bounds.xy()));
        silhouette.cover(first + IVec4::new(start.x, start.y, end.x, end.y).as_uvec4())
    }
}

/// Classes a box of the sprite by all the texels that its filter can reach from there.
#[inline]
fn scaled_cover<'a>(record: &Record, silhouette: &'a Silhouette) -> impl Fn(Vec4) -> Cover + use<'a> {
    // Adding this rounds a float to a whole number, which is then in its low bits.
    const SHIFT: f32 = 8_388_608.0;
    let margin = if record.has(Record::NEAREST) { 1.0 / 64.0 } else { 0.5 + 1.0 / 64.0 };
    let first = (unpack(record.source) - silhouette.origin).as_vec2();
    let (center, last) = (first + record.half_size - 0.5, first + unpack(record.source_size).as_vec2() - 1.0);
    let (to_texels, first, last) = (join(center - margin, center + margin), join(first, first), join(last, last));
    move |span| {
        let texels = (span + to_texels).max(first).min(last) + SHIFT;
        silhouette.cover(UVec4::from(texels.to_array().map(|texel| texel.to_bits() & 0xffff)) + UVec4::new(0, 0, 1, 1))
    }
}

/// Classes the tile around `point` by its distance from a box's edge, which `box_coverage` in the shaders also uses.
fn box_cover(record: &Record, point: Vec2) -> Cover {
    const MARGIN: f32 = RADIUS * std::f32::consts::SQRT_2 + 0.5;
    let [radius, stroke] = [record.source, record.source_size].map(f32::from_bits);
    let corner = point.abs() - record.half_size + radius;
    let inside = radius - corner.max(Vec2::ZERO).length() - corner.max_element().min(0.0);
    // How far the point is within the painted part.
    match if stroke > 0.0 { inside.min(stroke - inside) } else { inside } {
        depth if depth < -MARGIN => Cover::Clear,
        depth if depth > MARGIN => Cover::Opaque,
        _ => Cover::Partial,
    }
}
