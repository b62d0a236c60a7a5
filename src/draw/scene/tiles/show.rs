//! Adds a map to a scene, and chooses how each tile layer is drawn.

use std::ops::RangeInclusive;

use glam::{DVec2, IVec2, UVec2, Vec2};

use super::art::LayerArt;
use super::cells::Cells;
use super::data::{LayerContent, MapLayer};
use super::grid::Layout;
use super::map::{LoadedLayer, TileMap};
use super::objects::show_image;
use super::standing::{Stamps, sort_offset};
use crate::draw::resident::{LayerFlags, LayerUniforms, SharedMirror, TileLayer};
use crate::draw::scene::builder::Scene;
use crate::draw::sprite::{BlendMode, Camera, Instance, Look, Sprite, Texture};
use crate::error::misuse;
use crate::{Extent, Rect};

/// A sprite costs about what searching one candidate for this many pixels does.
const PIXELS_PER_SPRITE: f64 = 32.0;
/// This many sprites are never too many.
const FEW_SPRITES: f64 = 4096.0;

impl Scene {
    /// Adds every visible layer of `map`, as the current camera sees it on a target of this size.
    ///
    /// To put sprites between the map's layers, add those [one at a time](Self::map_layer), or give them a
    /// [sort key](super::LayerStyle::layer).
    pub fn tile_map(&mut self, map: &TileMap, target: Extent) {
        self.map_layers(map, target, |_, _| true);
    }

    /// Like [`tile_map`](Self::tile_map), for only the layers called `name`. It is a mistake if there are none.
    pub fn map_layer(&mut self, map: &TileMap, name: &str, target: Extent) {
        if map.data.layer(name).is_none() {
            let names: Vec<&str> = map.data.layers.iter().map(|layer| layer.name.as_str()).collect();
            self.fail(misuse!(OutOfBounds, "the map has no layer {name:?}; it has {names:?}"));
        }
        self.map_layers(map, target, |_, layer| layer.name == name);
    }

    /// Like [`tile_map`](Self::tile_map), for only the layers that `wanted` accepts, given each with its index.
    pub fn map_layers(&mut self, map: &TileMap, target: Extent, mut wanted: impl FnMut(usize, &MapLayer) -> bool) {
        let camera = self.camera();
        if !camera.is_valid() {
            return;
        }
        let own_camera = camera;
        let viewport = self.viewport().unwrap_or(target.rect());
        let snapping = self.current().snapping;
        let camera = if snapping { camera.snapped(viewport) } else { camera };
        let center = camera.to_world(viewport.origin() + viewport.extent().as_vec2() / 2.0, viewport);
        let mut look = Look { id: map.first_id.unwrap_or(-1), ..Look::PLAIN };
        for (index, (layer, loaded)) in map.data.layers.iter().zip(&map.layers).enumerate() {
            let style = layer.style;
            look = Look { tint: style.tint, blend: style.blend, layer: style.layer, ..look };
            // Moving the camera rather than the tiles keeps their corners whole numbers, which neighbours agree on.
            let offset =
                style.offset + (1.0 - style.parallax) * (center - map.data.parallax_origin - layer.parallax_origin);
            let offset = if snapping { camera.snap(offset) } else { offset };
            let camera = Camera { position: camera.position - offset, ..camera };
            // Tiles that are sorted among sprites share their draws only if they have the very same camera.
            let camera = if self.is_y_sorting() && offset == Vec2::ZERO { own_camera } else { camera };
            if style.visible && wanted(index, layer) {
                let drop = offset.y + sort_offset(&layer.properties).unwrap_or(0.0);
                self.with_camera(camera, |scene| match (&layer.content, loaded) {
                    _ if !camera.is_valid() => {}
                    (LayerContent::Tiles(cells), LoadedLayer::Tiles(mirror, art)) => {
                        ShownLayer { map, layer, cells, mirror, art, look, drop }.show(scene, viewport);
                    }
                    (&LayerContent::Image { repeat, .. }, LoadedLayer::Image(texture)) => {
                        let view = visible(scene, viewport, 0.0).map(|corner| corner.as_vec2());
                        scene.standing_at(f32::NEG_INFINITY, |scene| show_image(scene, texture, repeat, view, look));
                    }
                    (LayerContent::Objects(objects), _) => map.show_objects(scene, layer, objects, look, drop),
                    _ => {}
                });
            }
            look = look.nth(layer.id_count() as i32);
        }
    }
}

/// A box in the world that holds `viewport`, what effects read around that, and a margin of so many pixels.
fn visible(scene: &Scene, viewport: Rect, margin: f32) -> [DVec2; 2] {
    let camera = scene.camera();
    // A turned square reaches farther along the world's axes.
    let overscan = scene.overscan as f32 * if camera.rotation == 0.0 { 1.0 } else { std::f32::consts::SQRT_2 };
    let margin = f64::from(overscan + margin) / f64::from(camera.zoom);
    let [least, greatest] = camera.visible(viewport);
    [least.as_dvec2() - margin, greatest.as_dvec2() + margin]
}

/// One tile layer on its way into a scene.
struct ShownLayer<'a> {
    map: &'a TileMap,
    layer: &'a MapLayer,
    cells: &'a Cells,
    mirror: &'a SharedMirror<u32>,
    art: &'a LayerArt,
    /// It has the id of the area's first cell.
    look: Look,
    /// Added to the foot of each tile.
    drop: f32,
}

impl ShownLayer<'_> {
    fn show(&self, scene: &mut Scene, viewport: Rect) {
        let camera = scene.camera();
        let stride = self.map.data.grid.lattice().stride;
        let reach = self.art.reach.map(|corner| corner.as_dvec2());
        let overhang = scene.overhang(&scene.current(), self.art.largest_texel, camera.zoom);
        let [least, greatest] = visible(scene, viewport, 2.0);
        let margin = f64::from(overhang) + 1.0;
        let view = [least - margin, greatest + margin];
        // The top left corners of the cells whose tiles may be in view.
        let [first, last] = self.corners();
        let low = (view[0] - reach[1]).max(first);
        let high = (view[1] - reach[0]).min(last);
        if self.art.bindings.is_empty() || low.cmpgt(high).any() {
            return;
        }

        let sites = ((high - low) / stride + 1.0).element_product();
        let searched = ((reach[1] - reach[0]) / stride).ceil().element_product();
        let too_many = sites > (viewport.extent().area() as f64 * searched / PIXELS_PER_SPRITE).max(FEW_SPRITES);
        let state = scene.current();
        let plain = camera.rotation == 0.0 && state.mask.is_none() && self.look.blend == BlendMode::Normal;
        let takes_one_pass = plain && self.art.fills_cells && self.art.bindings.len() == 1;
        if state.material.is_none() && !scene.is_y_sorting() && (too_many || takes_one_pass) {
            let bounds = [(low + reach[0]).max(view[0]).floor(), (high + reach[1]).min(view[1]).ceil()];
            let layer = self.on_gpu(scene, low, bounds.map(|corner| corner.as_vec2()), sites.ceil() as u64);
            scene.tile_layer(layer, self.look.layer);
        } else {
            self.show_as_sprites(scene, low, high);
        }
    }

    /// A box that holds the top left corner of every cell.
    fn corners(&self) -> [DVec2; 2] {
        let grid = &self.map.data.grid;
        let lattice = grid.lattice();
        let area = self.cells.area();
        let last = IVec2::new(area.right() as i32, area.bottom() as i32) - 1;
        let cells = [IVec2::new(area.x, area.y), IVec2::new(area.x, last.y), IVec2::new(last.x, area.y), last];
        let [a, b, c, d] = cells.map(|cell| lattice.corner(grid.site_of(cell)));
        [a.min(b).min(c).min(d) - lattice.stride, a.max(b).max(c).max(d) + lattice.stride]
    }

    fn show_as_sprites(&self, scene: &mut Scene, low: DVec2, high: DVec2) {
        let grid = &self.map.data.grid;
        let lattice = grid.lattice();
        let area = self.cells.area();
        let flags = self.flags();
        let stamps = Stamps { data: &self.map.data, layer: self.layer, cells: self.cells };
        let in_order = |range: RangeInclusive<i32>, backward: LayerFlags| {
            let ends = range.start() + range.end();
            range.map(move |index| if flags.contains(backward) { ends - index } else { index })
        };
        for row in in_order(lattice.rows(low.y, high.y), LayerFlags::UPWARD) {
            for column in in_order(lattice.columns(row, low.x, high.x), LayerFlags::LEFTWARD) {
                let site = IVec2::new(column, row);
                let cell = grid.cell_of(site);
                let tile = self.cells.get(cell);
                if tile.number() != 0
                    && let Some(Some(fitted)) = self.map.fitted.get(self.layer.shown(tile).number() as usize)
                {
                    let corner = (lattice.corner(site) + DVec2::Y * lattice.cell.y).as_vec2();
                    let look = self.look.nth((cell.y - area.y) * area.width as i32 + cell.x - area.x);
                    let sprite = look.paint(fitted.sprite(tile, grid.layout, corner, Vec2::ZERO, 0.0));
                    scene.sprite_standing(sprite, |_| corner.y + stamps.drop_of(cell) + self.drop);
                }
            }
        }
    }

    /// `low` is the least corner of the cells in view.
    fn on_gpu(&self, scene: &mut Scene, low: DVec2, bounds: [Vec2; 2], cells_in_view: u64) -> TileLayer {
        let camera = scene.camera();
        let (styled, of_style) = scene.pack(&self.look.paint(Sprite::new(&Texture::NONE)));
        let lattice = self.map.data.grid.lattice();
        let area = self.cells.area();
        let first_site = (((low - lattice.origin) / lattice.stride).floor().as_ivec2() - 1) & !1;
        let anchor = camera.position.round().as_dvec2() - lattice.origin - first_site.as_dvec2() * lattice.stride;
        let reach_in_sites = (self.art.reach[1] - self.art.reach[0]) / lattice.stride.as_vec2();
        // Turned, a tile grows by its slack and may reach a neighbour's pixel.
        let fills_cells = self.art.fills_cells && camera.rotation == 0.0;
        let mut flags = self.flags();
        flags.set(LayerFlags::FILLS_CELLS, fills_cells);
        let candidates = match fills_cells {
            true => UVec2::ONE,
            false => (reach_in_sites + 2.0 * LayerUniforms::CANDIDATE_MARGIN + 1.0).as_uvec2(),
        };
        let uniforms = LayerUniforms {
            area: [area.x, area.y, area.width as i32, area.height as i32],
            reach: self.art.reach,
            first_site,
            stride: lattice.stride.as_vec2(),
            shift: DVec2::from(lattice.shift).as_vec2(),
            cell: lattice.cell.as_vec2(),
            candidates,
            ranks: [0, candidates.x.saturating_mul(candidates.y)],
            flags: flags.bits(),
            first_tile: self.layer.first_tile,
            first_id: self.look.id,
            binding: Texture::ATLAS,
            tint: styled.tint,
            finish_key: styled.key & Instance::HAS_FINISH,
            padding: [0; 2],
        };
        TileLayer {
            cells: self.mirror.clone(),
            tiles: self.map.table.clone(),
            uniforms,
            bindings: self.art.bindings.iter().map(|&(binding, features)| (binding, features | of_style)).collect(),
            blend: self.look.blend,
            anchor: anchor.as_vec2(),
            bounds,
            cells_in_view,
        }
    }

    fn flags(&self) -> LayerFlags {
        let mut flags = LayerFlags::empty();
        flags.set(LayerFlags::FLIPS, self.art.flips);
        let layout = self.map.data.grid.layout;
        match layout {
            Layout::Orthogonal { leftward, upward } => {
                flags.set(LayerFlags::LEFTWARD, leftward);
                flags.set(LayerFlags::UPWARD, upward);
            }
            Layout::Isometric => flags |= LayerFlags::ISOMETRIC,
            Layout::Staggered(stagger) | Layout::Hexagonal(stagger, _) => {
                flags.set(LayerFlags::COLUMNS, stagger.columns);
                flags.set(LayerFlags::EVEN, stagger.even);
                flags.set(LayerFlags::HEXAGONAL, matches!(layout, Layout::Hexagonal(..)));
            }
        }
        flags
    }
}
