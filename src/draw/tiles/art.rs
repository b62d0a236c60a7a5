//! Where a tile's picture goes, for sprites and for shaders alike.

use std::f32::consts::FRAC_PI_3;

use glam::Vec2;

use super::{Grid, Layout, Tile, TileArt};
use crate::Rect;
use crate::draw::sprite::pair;
use crate::draw::{Sprite, Texture};

/// One frame of a tile, fitted into a box.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fitted {
    pub texture: Texture,
    source: Rect,
    /// From the box's bottom left corner.
    center: Vec2,
    size: Vec2,
    /// How far the centre moves on both axes when the box is transposed about that corner.
    lean: f32,
}

/// The words in a row of the table that shaders read. It mirrors `Art` in shaders/tiles/layer.glsl.
pub(super) const ROW: usize = 8;

impl Fitted {
    pub fn new(frame: &TileArt, textures: &[Texture], room: Vec2) -> Self {
        let own = frame.source.extent().as_vec2();
        let (scale, size) = match (room / own).min_element() {
            scale if frame.keep_aspect => (Vec2::splat(scale), own * scale),
            _ => (room / own, room),
        };
        let center = Vec2::new(room.x, -room.y) / 2.0 + frame.offset * scale;
        Self { texture: textures[frame.image], source: frame.source, center, size, lean: (room.y - room.x) / 2.0 }
    }

    /// The centre from the box's bottom left corner, the size, the turn, and whether the picture is transposed.
    #[inline]
    fn pose(&self, tile: Tile, layout: Layout) -> (Vec2, Vec2, f32, bool) {
        if let Layout::Hexagonal(..) = layout {
            let sixths = u8::from(tile.has(Tile::TURN_60)) + 2 * u8::from(tile.has(Tile::TURN_120));
            (self.center, self.size, f32::from(sixths) * FRAC_PI_3, false)
        } else if tile.has(Tile::TRANSPOSE) {
            (self.center + self.lean, Vec2::new(self.size.y, self.size.x), 0.0, true)
        } else {
            (self.center, self.size, 0.0, false)
        }
    }

    /// The sprite for a box whose bottom left corner is `corner` away from `position`, and turned about that.
    #[inline]
    pub fn sprite(&self, tile: Tile, layout: Layout, position: Vec2, corner: Vec2, rotation: f32) -> Sprite {
        let (center, size, turn, transposed) = self.pose(tile, layout);
        let away = if rotation == 0.0 { corner + center } else { Vec2::from_angle(rotation).rotate(corner + center) };
        let sprite = Sprite::new(&self.texture).source(self.source).size(size).centered().at(position + away);
        sprite.rotation(rotation + turn).transposed(transposed).flip(tile.has(Tile::FLIP_X), tile.has(Tile::FLIP_Y))
    }

    pub fn row(&self) -> [u32; ROW] {
        let Rect { x, y, width, height } = self.source;
        let key = self.texture.key() | u32::from(self.texture.binding() != 0) << 31;
        let [a, b, c, d, e] = [self.lean, self.center.x, self.center.y, self.size.x, self.size.y].map(f32::to_bits);
        [key, pair(x as u16, y as u16), pair(width as u16, height as u16), a, b, c, d, e]
    }
}

/// What the tiles of a layer ask of a draw. Edits only ever widen it.
#[derive(Clone, Debug)]
pub(super) struct Needs {
    /// The box that holds every tile, from the top left corner of its cell's.
    pub reach: [Vec2; 2],
    /// Each tile covers its own cell exactly, a texel to a unit.
    pub fills_cells: bool,
    /// Some tile is flipped or turned.
    pub flips: bool,
    /// One texture for each binding that the tiles use.
    pub textures: Vec<Texture>,
}

impl Needs {
    pub const NOTHING: Self =
        Self { reach: [Vec2::MAX, Vec2::MIN], fills_cells: true, flips: false, textures: Vec::new() };

    pub fn add(&mut self, fitted: &Fitted, tile: Tile, grid: &Grid) {
        let (center, size, turn, _) = fitted.pose(tile, grid.layout);
        let cell = grid.lattice().cell.as_vec2();
        let half = if turn == 0.0 { size / 2.0 } else { Vec2::splat(size.length() / 2.0) };
        let [low, high] = [-half, half].map(|corner| Vec2::Y * cell.y + center + corner);
        self.reach = [self.reach[0].min(low), self.reach[1].max(high)];
        self.flips |= tile.0 != tile.number();
        self.fills_cells &= matches!(grid.layout, Layout::Orthogonal { .. })
            && [low, high] == [Vec2::ZERO, cell]
            && fitted.source.extent() == grid.cell;
        match self.textures.iter_mut().find(|known| known.binding() == fitted.texture.binding()) {
            Some(known) => known.allow_for(&fitted.texture),
            None => self.textures.push(fitted.texture),
        }
    }
}
