//! Lists, for each tile in a band of the target, the sprites that can be seen in it.

use std::ops::Range;

use glam::{IVec2, IVec4, Vec2, Vec2Swizzles, Vec4, Vec4Swizzles};

use super::alpha_table::{AlphaTable, Cover};
use super::blit::blit_of;
use super::class::Class;
use super::cover::{self, RADIUS, TILE};
use super::place::Placed;
use super::repeat;
use crate::draw::compositor::record::Record;
use crate::draw::sprite::pack_pair;
use crate::{Extent, Rect};

/// The rows of tiles in a band. There are eight, so one byte tells which tiles of a column are open.
const ROWS: usize = 8;
/// The height of a band, in pixels.
pub(super) const HEIGHT: i32 = ROWS as i32 * TILE;

/// From this level on, a few sprites between two rasterised ones are rasterised too, so that a pile of both in turn does
/// not take two passes for each.
const DEEP: u32 = 16;
/// So many sprites in a row give the same picture on either path, within three levels of 255.
const MOST_JOINING: u8 = 2;
/// A rasterised sprite that is at least so many pixels wide is cut down to its open tiles, which takes a draw of its own.
const WIDE: i32 = 256;
/// Marks a hit that stands for the end of a list. Its other bits are an index of the ended lists.
const ENDS_LIST: u32 = 1 << 31;

/// A sprite of a batch, or a whole item whose sprites the host cannot see.
#[derive(Clone, Copy)]
pub(super) struct Part {
    pub item: u32,
    pub index: u32,
}

/// A part that is rasterised within one band. [`passes`](super::passes) explains the levels.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Rasterised {
    pub level: u32,
    pub item: u32,
    pub index: u32,
    /// The first column of pixels that it may change, and one past the last.
    pub columns: [u16; 2],
}

/// What one tile has so far.
#[derive(Clone, Copy, Default)]
struct Tally {
    sprites: u32,
    class: Class,
}

/// Where one tile's list is, counted from the start of the band's own lists or blits.
#[derive(Clone, Copy)]
pub(super) struct Head {
    pub first_pixel: u32,
    pub start: u32,
    pub end: u32,
    pub class: Class,
}

/// Sprites come from front to back. A tile closes when one of them occludes all of it, and then takes no more.
#[derive(Default)]
pub(super) struct Band {
    pub top: i32,
    /// The target's right and bottom edges.
    limit: IVec2,
    /// For each column, a bit for each tile that is open.
    open: Vec<u8>,
    open_tiles: u32,
    /// Column by column.
    tallies: Vec<Tally>,
    /// The columns from the first to the last that any sprite reached. A nearly empty band costs only these.
    reached: Option<Range<usize>>,
    /// A tile and a record, in the order found.
    hits: Vec<(u32, u32)>,
    /// How many of those are of unscaled sprites, and so may become blits.
    unscaled_hits: usize,
    /// The level of each tile's next list, or none until a sprite is rasterised.
    levels: Vec<u32>,
    /// The lists that a rasterised sprite has ended: each one's tile, level and tally.
    ended: Vec<(u32, u32, Tally)>,
    /// Whether any tile's level is past [`DEEP`].
    is_deep: bool,
    /// How many more sprites may be rasterised though they could be composited.
    may_join: u8,
    pub rasterised: Vec<Rasterised>,
    /// The length of the longest list.
    pub longest: u32,
    pub records: Vec<[u32; 4]>,
    /// These are filled by [`finish`](Self::finish).
    pub blits: Vec<[u32; 4]>,
    pub lists: Vec<u32>,
    /// Those of the lists that have nothing behind them.
    pub heads: Vec<Head>,
    /// Those of the ended lists, with their levels.
    pub upper_heads: Vec<(u32, Head)>,
}

impl Band {
    /// Only the tiles that touch `room` start out open.
    pub fn reset(&mut self, top: i32, target: Extent, room: Rect) {
        self.top = top;
        self.limit = IVec2::new(target.width as i32, target.height as i32);
        let columns = target.width.div_ceil(TILE as u32);
        let room = if room.is_empty() {
            IVec4::ZERO
        } else {
            IVec4::new(room.x, room.y, room.right() as i32, room.bottom() as i32)
        };
        let rows = self.rows(room);
        self.open.clear();
        // `is_open` reads eight columns at a time.
        self.open.resize(columns as usize + 8, 0);
        self.open[columns_of(room)].fill(rows);
        self.open_tiles = columns_of(room).len() as u32 * rows.count_ones();
        if let Some(reached) = self.reached.take() {
            self.tallies[reached.start * ROWS..reached.end * ROWS].fill(Tally::default());
        }
        self.tallies.resize(columns as usize * ROWS, Tally::default());
        self.hits.clear();
        self.unscaled_hits = 0;
        self.longest = 0;
        self.records.clear();
        self.blits.clear();
        self.lists.clear();
        self.heads.clear();
        self.upper_heads.clear();
        self.levels.clear();
        self.ended.clear();
        self.is_deep = false;
        self.may_join = 0;
        self.rasterised.clear();
    }

    pub fn is_closed(&self) -> bool {
        self.open_tiles == 0
    }

    /// The most bytes that it can need in one buffer.
    pub fn bytes(&self) -> usize {
        ((self.records.len() + self.unscaled_hits) * size_of::<[u32; 4]>()).max(self.hits.len() * size_of::<u32>())
    }

    /// A bit for each row of tiles that `bounds` reach.
    #[inline]
    fn rows(&self, bounds: IVec4) -> u8 {
        let [top, bottom] = [bounds.y, bounds.w + TILE - 1].map(|y| (y - self.top).clamp(0, HEIGHT) / TILE);
        ((1_u32 << bottom) - (1 << top)) as u8
    }

    /// Whether any tile within `bounds` is open. This is all that an occluded sprite costs.
    #[inline]
    pub fn is_open(&self, bounds: IVec4) -> bool {
        let [first, last] = [bounds.x, bounds.z - 1].map(|x| x as usize / TILE as usize);
        let rows = self.rows(bounds);
        match self.open[first..].first_chunk() {
            Some(&columns) if last - first < 8 => {
                let open = u64::from_le_bytes(columns) & u64::from_le_bytes([rows; 8]);
                let columns_past_last = first + 7 - last;
                open << (8 * columns_past_last) != 0
            }
            _ => self.open[first..=last].iter().fold(0, |all, column| all | column) & rows != 0,
        }
    }

    /// Adds a sprite behind those so far. With `keep_clear`, it is listed even where its texels are all transparent.
    #[inline]
    pub fn add(&mut self, sprite: &Placed<'_>, part: Part, keep_clear: bool) {
        if self.may_join > 0 && self.joins_rasterised(sprite, part) {
            return;
        }
        match sprite.alpha_table {
            Some(table) if sprite.is_cut_into_pieces() => self.add_pieces(sprite, table, keep_clear),
            _ => self.list(sprite, keep_clear),
        }
    }

    /// Closes the tiles in which a sprite that is rasterised is opaque.
    pub fn occlude(&mut self, sprite: &Placed<'_>) {
        match sprite.alpha_table {
            Some(table) if sprite.is_cut_into_pieces() => {
                repeat::pieces(*sprite, table).for_each(|piece| self.visit_covered::<false>(&piece, false));
            }
            _ => self.visit_covered::<false>(sprite, false),
        }
    }

    /// Adds a part that is rasterised within `bounds`, behind all so far. If it `is_cullable`, some tile there is open.
    pub fn add_rasterised(&mut self, part: Part, bounds: IVec4, is_cullable: bool) {
        let rows = self.rows(bounds);
        let mut columns = columns_of(bounds);
        let mut pixels = [0, u16::MAX];
        if is_cullable && bounds.z - bounds.x >= WIDE {
            let is_open = |&column: &usize| self.open[column] & rows != 0;
            let first = columns.clone().find(is_open).unwrap_or(columns.start);
            let open = first..columns.clone().rfind(is_open).map_or(columns.end, |last| last + 1);
            if open != columns {
                pixels = [open.start, open.end].map(|column| column as u16 * TILE as u16);
                columns = open;
            }
        }
        self.end_lists(part, columns, rows, pixels);
        self.may_join = if self.is_deep { MOST_JOINING } else { 0 };
    }

    /// Ends the lists of some tiles, and gives `part` the first level that is behind all that they hold.
    fn end_lists(&mut self, part: Part, columns: Range<usize>, rows: u8, pixels: [u16; 2]) {
        self.levels.resize(self.tallies.len(), 0);
        let level_for = |tile: usize| match self.tallies[tile].sprites {
            0 => self.levels[tile].saturating_sub(1),
            _ => self.levels[tile],
        };
        let level = tiles_in(columns.clone(), rows).map(level_for).max().unwrap_or(0);
        for tile in tiles_in(columns, rows) {
            if self.tallies[tile].sprites > 0 {
                self.hits.push((tile as u32, ENDS_LIST | self.ended.len() as u32));
                self.ended.push((tile as u32, self.levels[tile], std::mem::take(&mut self.tallies[tile])));
            }
            self.levels[tile] = level + 1;
        }
        self.is_deep |= level >= DEEP;
        self.rasterised.push(Rasterised { level, item: part.item, index: part.index, columns: pixels });
    }

    /// Rasterises a sprite that could be composited, if it lies deep and that cannot be seen.
    #[cold]
    fn joins_rasterised(&mut self, sprite: &Placed<'_>, part: Part) -> bool {
        let columns = columns_of(sprite.bounds);
        let rows = self.rows(sprite.bounds);
        let joins = tiles_in(columns.clone(), rows).any(|tile| self.levels[tile] > DEEP);
        if joins {
            self.may_join -= 1;
            self.end_lists(part, columns, rows, [0, u16::MAX]);
            self.occlude(sprite);
        }
        joins
    }

    #[cold]
    fn add_pieces(&mut self, sprite: &Placed<'_>, table: &AlphaTable, keep_clear: bool) {
        for piece in repeat::pieces(*sprite, table) {
            if self.rows(piece.bounds) != 0 {
                self.list(&piece, keep_clear);
            }
        }
    }

    #[inline]
    fn list(&mut self, sprite: &Placed<'_>, keep_clear: bool) {
        let record = &sprite.record;
        let earlier_hits = self.hits.len();
        self.visit_covered::<true>(sprite, keep_clear);
        if record.has(Record::UNSCALED) {
            self.unscaled_hits += self.hits.len() - earlier_hits;
        }
        if let (Some(&(first, _)), Some(&(last, _))) = (self.hits.get(earlier_hits), self.hits.last()) {
            let columns = first as usize / ROWS..last as usize / ROWS + 1;
            let reached = self.reached.get_or_insert(columns.clone());
            *reached = reached.start.min(columns.start)..reached.end.max(columns.end);
            let words: &[[u32; 4]; 4] = bytemuck::cast_ref(record);
            self.records.extend_from_slice(&words[..2]);
            if !record.has(Record::UNSCALED) {
                self.records.extend_from_slice(&words[2..]);
            }
            if record.has(Record::REPEATING) {
                self.records.push([sprite.first_texel.x, sprite.first_texel.y, 0, 0]);
            }
        }
    }

    /// Visits the open tiles in which a sprite is not clear.
    #[inline]
    fn visit_covered<const LISTS: bool>(&mut self, sprite: &Placed<'_>, keep_clear: bool) {
        let record = &sprite.record;
        let kept = |cover: Cover| if keep_clear && cover == Cover::Clear { Cover::Partial } else { cover };
        match sprite.alpha_table {
            Some(table) if record.has(Record::UNSCALED) => {
                let cover = cover::of_unscaled(sprite, table);
                self.visit::<LISTS>(sprite, sprite.bounds, |corner| kept(cover(corner)));
            }
            Some(table) if record.has(Record::REPEATING) => {
                let cover = repeat::cover_of_scaled(sprite, table);
                self.visit_transformed::<LISTS>(sprite, |span| kept(cover(span)));
            }
            Some(table) => {
                let cover = cover::of_scaled(record, table);
                self.visit_transformed::<LISTS>(sprite, |span| kept(cover(span)));
            }
            None => {
                let cover = |span: Vec4| cover::of_box(record, (span.xy() + span.zw()) * 0.5);
                self.visit_transformed::<LISTS>(sprite, |span| kept(cover(span)));
            }
        }
    }

    /// Closes each open tile `within` some pixels that `cover` finds opaque at that corner. With `LISTS`, it first lists
    /// the next record in each that is not clear.
    #[inline]
    fn visit<const LISTS: bool>(&mut self, sprite: &Placed<'_>, within: IVec4, cover: impl Fn(IVec2) -> Cover) {
        let rows = self.rows(within);
        let bounds = sprite.bounds;
        let record = self.records.len() as u32;
        for column in within.x >> TILE.ilog2()..(within.z + TILE - 1) >> TILE.ilog2() {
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
                if LISTS {
                    let tile = column as u32 * ROWS as u32 + row;
                    let tally = &mut self.tallies[tile as usize];
                    *tally = Tally { sprites: tally.sprites + 1, class: tally.class | sprite.class };
                    self.longest = self.longest.max(tally.sprites);
                    self.hits.push((tile, record));
                }
                let spans = corner.cmpge(bounds.xy()) & (corner + TILE).min(self.limit).cmple(bounds.zw());
                let closes = (cover == Cover::Opaque) & sprite.occludes & spans.all();
                *open ^= u8::from(closes) << row;
                self.open_tiles -= u32::from(closes);
            }
        }
    }

    /// Like [`visit`](Self::visit), for a sprite with any transform. `cover` gets a box in the sprite's own terms that
    /// holds the tile.
    #[inline]
    fn visit_transformed<const LISTS: bool>(&mut self, sprite: &Placed<'_>, cover: impl Fn(Vec4) -> Cover) {
        let Record { along_x, along_y, first_point, half_size, .. } = sprite.record;
        let reach = match sprite.alpha_table {
            _ if sprite.record.has(Record::UPRIGHT) => Vec2::INFINITY,
            Some(_) => half_size,
            None => half_size + 1.0,
        };
        let within = self.crossing(sprite, reach);
        let radius = (along_x.abs() + along_y.abs()) * RADIUS;
        let middle = first_point + (along_x + along_y) * ((TILE - 1) as f32 / 2.0);
        let first_span = Vec4::from((middle - radius, middle + radius));
        let [along_x, along_y, reach] = [along_x, along_y, reach].map(|pair| pair.xyxy());
        self.visit::<LISTS>(sprite, within, |corner| {
            let steps = (corner - sprite.bounds.xy()).as_vec2();
            let span = first_span + along_x * steps.x + along_y * steps.y;
            if (span * Vec4::new(1.0, 1.0, -1.0, -1.0)).cmpgt(reach).any() {
                return Cover::Clear;
            }
            match cover(span) {
                Cover::Opaque if span.abs().cmpgt(reach).any() => Cover::Partial,
                cover => cover,
            }
        });
    }

    /// The part of its bounds in which a sprite crosses the band. For a long, thin one that is only a few columns.
    #[inline]
    fn crossing(&self, sprite: &Placed<'_>, reach: Vec2) -> IVec4 {
        /// Farther than across any target.
        const FAR: f32 = 1e5;
        let Record { along_x, along_y, first_point, .. } = sprite.record;
        let bounds = sprite.bounds;
        if bounds.z - bounds.x <= HEIGHT {
            return bounds;
        }
        let half_band = HEIGHT as f32 / 2.0;
        let middle = first_point + along_y * ((self.top - bounds.y) as f32 + half_band);
        let room = reach + along_y.abs() * (half_band + 1.0);
        // How many pixels to the right each of the sprite's two axes enters and leaves its room.
        let [a, b] = [-room, room].map(|edge| (edge - middle) / along_x);
        let left = (a.min(b).max_element() - 1.0).clamp(0.0, FAR) as i32;
        let right = (a.max(b).min_element() + 2.0).min(FAR) as i32;
        IVec4::new(bounds.x + left, bounds.y, bounds.z.min(bounds.x + right), bounds.w)
    }

    /// Sorts the hits into a list for each tile, by counting.
    ///
    /// Where all of a tile's sprites are unscaled, its list holds their blits and not their numbers. The shader then
    /// reads straight through memory, and saves a load that would mostly miss the cache.
    pub fn finish(&mut self) {
        let Some(reached) = self.reached.clone() else { return };
        let corner = |tile: usize| IVec2::new((tile / ROWS) as i32 * TILE, self.top + (tile % ROWS) as i32 * TILE);
        let mut blits = 0;
        let mut listed = 0;
        // From here on, a tally is one past where its next entry goes. The lists are filled from their ends.
        let mut head_of = |tile: usize, tally: &mut Tally| {
            let end = if tally.class.contains(Class::SCALED) { &mut listed } else { &mut blits };
            let start = *end;
            *end += tally.sprites;
            tally.sprites = *end;
            Head { first_pixel: pack_pair(corner(tile).as_uvec2()), start, end: *end, class: tally.class }
        };
        for tile in (0..ROWS).flat_map(|row| reached.clone().map(move |column| column * ROWS + row)) {
            if self.tallies[tile].sprites > 0 {
                self.heads.push(head_of(tile, &mut self.tallies[tile]));
            }
        }
        for (tile, level, tally) in &mut self.ended {
            self.upper_heads.push((*level, head_of(*tile as usize, tally)));
        }
        self.blits.resize(blits as usize, [0; 4]);
        self.lists.resize(listed as usize, 0);
        for &(tile, record) in self.hits.iter().rev() {
            let tally = &mut self.tallies[tile as usize];
            if record & ENDS_LIST != 0 {
                *tally = self.ended[(record - ENDS_LIST) as usize].2;
                continue;
            }
            tally.sprites -= 1;
            let next = tally.sprites as usize;
            match tally.class.contains(Class::SCALED) {
                true => self.lists[next] = record,
                false => self.blits[next] = blit_of(&self.records[record as usize..], corner(tile as usize)),
            }
        }
        if self.lists.is_empty() {
            self.records.clear();
        }
    }
}

/// The columns of tiles that `bounds` reach.
fn columns_of(bounds: IVec4) -> Range<usize> {
    bounds.x as usize / TILE as usize..(bounds.z as usize).div_ceil(TILE as usize)
}

/// The tiles of some columns that are in these rows, which are neighbours.
fn tiles_in(columns: Range<usize>, rows: u8) -> impl Iterator<Item = usize> + Clone {
    let rows = rows.trailing_zeros() as usize..ROWS - rows.leading_zeros() as usize;
    columns.flat_map(move |column| rows.clone().map(move |row| column * ROWS + row))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::draw::compositor::software::alpha_table::AlphaTables;
    use crate::draw::compositor::software::place::Placer;
    use crate::draw::resident::LiveTexture;
    use crate::draw::sprite::{Camera, Features, Sprite, Texture, View, unpack_pair};

    const TARGET: Extent = Extent::new(400, 20);
    /// Its left half is opaque, and its right half clear.
    const HALF: Texture = Texture::new(1, 1, false, Extent::new(16, 8), Features::NEAREST);

    /// The first pixel of each tile that has a list, and the ids on that. The sprites are given from the front.
    fn lists_of(sprites: &[Sprite], keep_clear: bool) -> Vec<([u32; 2], Vec<u32>)> {
        let alphas: Vec<u8> = (0..128).map(|at| if at % 16 < 8 { 255 } else { 0 }).collect();
        let tables = AlphaTables::of(&LiveTexture::in_atlas(Rect::new(0, 0, 16, 8), &alphas));
        let placer = Placer::new(&View::new(&Camera::default(), None, None, TARGET).unwrap(), 0, &[]);
        let mut band = Band::default();
        band.reset(0, TARGET, TARGET.rect());
        for placed in sprites.iter().filter_map(|sprite| placer.place(&sprite.pack().0, &tables)) {
            band.add(&placed, Part { item: 0, index: 0 }, keep_clear);
        }
        band.finish();
        let id = |head: &Head, at: u32| match head.class.contains(Class::SCALED) {
            true => band.records[band.lists[at as usize] as usize + 1][2],
            false => band.blits[at as usize][3],
        };
        let list = |head: &Head| (head.start..head.end).map(|at| id(head, at)).collect();
        band.heads.iter().map(|head| (unpack_pair(head.first_pixel).into(), list(head))).collect()
    }

    #[test]
    fn an_opaque_sprite_closes_the_tiles_that_it_spans_and_a_clear_one_is_not_listed() {
        let half = Sprite::new(&HALF);
        let stack = [half.at([4.0, 0.0]).id(1), half.id(2), half.id(3), half.flip(true, false).id(4)];
        assert_eq!(lists_of(&stack, false), [([0, 0], vec![1, 2]), ([8, 0], vec![1, 4])]);
        assert_eq!(lists_of(&stack[1..3], true), [([0, 0], vec![2]), ([8, 0], vec![2, 3])]);
    }

    #[test]
    fn a_sprite_that_lets_anything_through_closes_nothing() {
        let half = Sprite::new(&HALF).id(1);
        for front in [half.tint([255, 255, 255, 254]), half.pick_through(), half.blend(crate::draw::BlendMode::Add)] {
            assert_eq!(lists_of(&[front, half.id(2)], false), [([0, 0], vec![1, 2])]);
        }
    }

    #[test]
    fn a_slanting_line_is_listed_along_its_length_and_not_across_its_bounds() {
        let lists = lists_of(&[Sprite::line([0.0, 2.0], [400.0, 18.0], 1.0).id(1)], false);
        let has = |pixel: [u32; 2]| lists.iter().any(|(first, _)| *first == pixel.map(|at| at / 8 * 8));
        assert!((0..400).all(|x| has([x, 2 + x / 25])));
        assert!(lists.len() < 90, "{} of 150 tiles", lists.len());
    }
}
