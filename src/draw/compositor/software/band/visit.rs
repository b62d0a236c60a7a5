//! Walks the open tiles of a band that one sprite covers, and closes those in which it is opaque.

use glam::{IVec2, IVec4, Vec2, Vec2Swizzles, Vec4, Vec4Swizzles};

use super::{Band, HEIGHT, ROWS, Tally};
use crate::draw::compositor::record::Record;
use crate::draw::compositor::software::alpha_table::Cover;
use crate::draw::compositor::software::cover::{self, RADIUS, TILE};
use crate::draw::compositor::software::place::Placed;
use crate::draw::compositor::software::repeat;

impl Band {
    /// Visits the open tiles in which a sprite is not clear.
    #[inline]
    pub(super) fn visit_covered<const LISTS: bool>(&mut self, sprite: &Placed<'_>, keep_clear: bool) {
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
}
