//! Where a tile's picture goes, for sprites and for shaders alike.

use std::f32::consts::FRAC_PI_3;

use glam::{Affine2, IVec2, Vec2};

use super::cells::Tile;
use super::data::{LayerContent, MapData, TileArt};
use super::grid::{Grid, Layout};
use crate::Rect;
use crate::draw::resident::TileRow;
use crate::draw::sprite::{Features, Instance, Sprite, Texture};

/// Where a picture lies in a box.
#[derive(Clone, Copy, Debug)]
struct Fit {
    /// From the box's bottom left corner.
    center: Vec2,
    size: Vec2,
    /// How far the centre moves on both axes when the box is transposed about that corner.
    lean: f32,
}

impl Fit {
    fn new(frame: &TileArt, room: Vec2) -> Self {
        let own = frame.source.extent().as_vec2();
        let (scale, size) = match (room / own).min_element() {
            scale if frame.keep_aspect => (Vec2::splat(scale), own * scale),
            _ => (room / own, room),
        };
        let center = Vec2::new(room.x, -room.y) / 2.0 + frame.offset * scale;
        Self { center, size, lean: (room.y - room.x) / 2.0 }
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
}

impl MapData {
    /// Takes a point from the pixels of the tile in `cell`, such as a corner of one of its
    /// [`collision`](TileArt::collision) shapes, to the world: flipped, turned, scaled and offset as the tile is drawn,
    /// but for parallax. It is `None` unless the layer at this index has a tile there.
    pub fn placement(&self, layer: usize, cell: IVec2) -> Option<Affine2> {
        let layer = self.layers.get(layer)?;
        let LayerContent::Tiles(cells) = &layer.content else { return None };
        let tile = Some(cells.get(cell)).filter(|tile| tile.number() != 0)?;
        let art = self.art(layer.shown(tile))?;
        let (center, size, turn, transposed) = Fit::new(art, art.size).pose(tile, self.grid.layout);

        let to_unit =
            Affine2::from_translation(Vec2::splat(-0.5)) * Affine2::from_scale(art.source.extent().as_vec2().recip());
        let swap = if transposed { Affine2::from_cols(Vec2::Y, Vec2::X, Vec2::ZERO) } else { Affine2::IDENTITY };
        let flip = Vec2::from([Tile::FLIP_X, Tile::FLIP_Y].map(|flag| if tile.has(flag) { -1.0 } else { 1.0 }));
        let corner = self.grid.center(cell) + self.grid.lattice().cell.as_vec2() * Vec2::new(-0.5, 0.5);
        let to_world = Affine2::from_scale_angle_translation(size * flip, turn, layer.style.offset + corner + center);
        Some(to_world * swap * to_unit)
    }
}

/// One frame of a tile, fitted into a box.
#[derive(Clone, Copy, Debug)]
pub(super) struct FittedTile {
    texture: Texture,
    source: Rect,
    fit: Fit,
}

impl FittedTile {
    pub fn new(frame: &TileArt, textures: &[Texture], room: Vec2) -> Self {
        Self { texture: textures[frame.image], source: frame.source, fit: Fit::new(frame, room) }
    }

    /// The sprite for a box whose bottom left corner is `corner` away from `position`, and turned about that.
    /// `sprite_of` in shaders/sprite/tile_layer.glsl makes the same, and a test compares their pictures.
    #[inline]
    pub fn sprite(&self, tile: Tile, layout: Layout, position: Vec2, corner: Vec2, rotation: f32) -> Sprite {
        let (center, size, turn, transposed) = self.fit.pose(tile, layout);
        let away = if rotation == 0.0 { corner + center } else { Vec2::from_angle(rotation).rotate(corner + center) };
        let sprite = self.unplaced().size(size).centered().at(position + away);
        sprite.rotation(rotation + turn).transposed(transposed).flip(tile.has(Tile::FLIP_X), tile.has(Tile::FLIP_Y))
    }

    pub fn row(&self) -> TileRow {
        let (instance, _) = self.unplaced().pack();
        let standalone = if self.texture.binding() == Texture::ATLAS { 0 } else { Instance::STANDALONE };
        let Fit { lean, center, size } = self.fit;
        TileRow { source: instance.source, key: self.texture.key() | standalone, lean, center, size }
    }

    #[inline]
    fn unplaced(&self) -> Sprite {
        Sprite::new(&self.texture).source(self.source)
    }
}

/// What the tiles of a layer ask of a draw. Edits only ever widen it.
#[derive(Clone, Debug)]
pub(super) struct LayerArt {
    /// The box that holds every tile, from the top left corner of its cell's.
    pub reach: [Vec2; 2],
    /// Each tile covers its own cell exactly, a texel to a unit.
    pub fills_cells: bool,
    /// Some tile is flipped or turned.
    pub flips: bool,
    /// The longest side that any tile's texels have, in units of the world.
    pub largest_texel: f32,
    /// Each texture binding that the tiles use, with what a draw of those tiles needs.
    pub bindings: Vec<(u32, Features)>,
}

impl LayerArt {
    pub const NOTHING: Self = Self {
        reach: [Vec2::MAX, Vec2::MIN],
        fills_cells: true,
        flips: false,
        largest_texel: 0.0,
        bindings: Vec::new(),
    };

    pub fn add(&mut self, fitted: &FittedTile, tile: Tile, grid: &Grid) {
        let (center, size, turn, _) = fitted.fit.pose(tile, grid.layout);
        let cell = grid.lattice().cell.as_vec2();
        let half = if turn == 0.0 { size / 2.0 } else { Vec2::splat(size.length() / 2.0) };
        let [low, high] = [-half, half].map(|corner| Vec2::Y * cell.y + center + corner);
        self.reach = [self.reach[0].min(low), self.reach[1].max(high)];
        self.flips |= tile.0 != tile.number();
        self.fills_cells &= matches!(grid.layout, Layout::Orthogonal { .. })
            && [low, high] == [Vec2::ZERO, cell]
            && fitted.source.extent() == grid.cell;
        let (instance, features) = fitted.unplaced().size(fitted.fit.size).rotation(turn).pack();
        self.largest_texel = self.largest_texel.max(instance.texel_side());
        match self.bindings.iter_mut().find(|(binding, _)| *binding == fitted.texture.binding()) {
            Some((_, known)) => *known |= features,
            None => self.bindings.push((fitted.texture.binding(), features)),
        }
    }
}
