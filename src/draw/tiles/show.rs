//! Adds a map to a scene, and chooses how each tile layer is drawn.

use std::ops::RangeInclusive;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, IVec2, Vec2};

use super::art::Needs;
use super::map::Resident;
use super::mirror::Mirror;
use super::objects::show_image;
use super::{Cells, LayerContent, Layout, MapLayer, TileMap};
use crate::draw::look::Look;
use crate::draw::{BlendMode, Camera, Scene, Sprite};
use crate::error::ensure;
use crate::gpu::{Buffer, Frame};
use crate::{Extent, Rect, Result};

/// It mirrors `Layer` in shaders/tiles/layer.glsl, which describes each field.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct Uniforms {
    area: [i32; 4],
    reach: [Vec2; 2],
    first_site: IVec2,
    anchor: Vec2,
    stride: Vec2,
    shift: Vec2,
    cell: Vec2,
    flags: u32,
    first_tile: u32,
    first_id: i32,
    binding: u32,
    tint: [u8; 4],
    padding: u32,
}

/// The bits of [`Uniforms::flags`].
const FILLS_CELLS: u32 = 1;
const LEFTWARD: u32 = 2;
const UPWARD: u32 = 4;
const ISOMETRIC: u32 = 8;
const COLUMNS: u32 = 16;
const EVEN: u32 = 32;
const HEXAGONAL: u32 = 64;

/// A tile layer in a scene. It is one sprite over all that is in view, whose material looks the tiles up.
#[derive(Clone, Debug)]
pub(in crate::draw) struct GpuLayer {
    cells: Arc<Mirror>,
    table: Arc<Mirror>,
    uniforms: Uniforms,
    /// Each pixel has one tile, which is simply laid over the target.
    pub direct: bool,
    pub flips: bool,
}

impl GpuLayer {
    /// Uploads the edits and the animation that the GPU does not have yet.
    pub fn sync(&self, frame: &mut Frame<'_>) -> Result<()> {
        ensure!(*frame.device() == self.table.device, ForeignResource, "this map is another device's; make it on this");
        self.cells.sync(frame)?;
        self.table.sync(frame)
    }

    pub fn uniforms(&self) -> &[u8] {
        bytemuck::bytes_of(&self.uniforms)
    }

    /// Where the view's anchor is from the first site, and the size of a cell.
    pub fn anchor_and_cell(&self) -> (Vec2, Vec2) {
        (self.uniforms.anchor, self.uniforms.cell)
    }

    /// The cells and the table of tiles.
    pub fn buffers(&self) -> [Buffer; 2] {
        [self.cells.buffer(), self.table.buffer()]
    }
}

impl Scene {
    /// Adds every visible layer of `map`, as the current camera sees it on a target of this size.
    ///
    /// To put sprites between the map's layers, give those layers a [sort key](super::LayerStyle::layer).
    pub fn tile_map(&mut self, map: &TileMap, target: Extent) {
        let (camera, viewport) = (self.camera(), self.viewport().unwrap_or(target.rect()));
        if !camera.is_valid() {
            return;
        }
        let center = camera.to_world(viewport.origin() + viewport.extent().as_vec2() / 2.0, viewport);
        let mut look = Look { id: map.first_id.unwrap_or(-1), ..Look::PLAIN };
        for (layer, resident) in map.data.layers.iter().zip(&map.layers) {
            let style = layer.style;
            (look.tint, look.blend, look.layer) = (style.tint, style.blend, style.layer);
            // Moving the camera rather than the tiles keeps their corners whole numbers, which neighbours agree on.
            let offset = style.offset + (1.0 - style.parallax) * (center - map.data.parallax_origin);
            let camera = Camera { position: camera.position - offset, ..camera };
            if style.visible {
                self.with_camera(camera, |scene| match (&layer.content, resident) {
                    _ if !camera.is_valid() => {}
                    (LayerContent::Tiles(cells), Resident::Tiles(mirror, needs)) => {
                        TileLayer { map, layer, cells, needs, look }.show(scene, mirror, viewport);
                    }
                    (&LayerContent::Image { repeat, .. }, Resident::Image(texture)) => {
                        show_image(scene, texture, repeat, camera.visible(viewport), look);
                    }
                    (LayerContent::Objects(objects), _) => map.show_objects(scene, layer, objects, look),
                    _ => {}
                });
            }
            look = look.nth(layer.id_count() as i32);
        }
    }
}

struct TileLayer<'a> {
    map: &'a TileMap,
    layer: &'a MapLayer,
    cells: &'a Cells,
    needs: &'a Needs,
    /// It has the id of the area's first cell.
    look: Look,
}

impl TileLayer<'_> {
    fn show(&self, scene: &mut Scene, mirror: &Arc<Mirror>, viewport: Rect) {
        let (camera, lattice) = (scene.camera(), self.map.data.grid.lattice());
        let reach = self.needs.reach.map(|corner| corner.as_dvec2());
        let margin = DVec2::splat(2.0 / f64::from(camera.zoom) + 1.0);
        let (view, [first, last]) = (camera.visible(viewport).map(|corner| corner.as_dvec2()), self.corners());
        // The top left corners of the cells whose tiles may be in view.
        let (low, high) = ((view[0] - margin - reach[1]).max(first), (view[1] + margin - reach[0]).min(last));
        if self.needs.textures.is_empty() || low.cmpgt(high).any() {
            return;
        }
        let sites = ((high - low) / lattice.stride + 1.0).element_product();
        let searched = ((reach[1] - reach[0]) / lattice.stride).ceil().element_product();
        // A sprite costs about what searching a cell for 32 pixels does.
        let too_many = sites > (viewport.extent().area() as f64 * searched / 32.0).max(4096.0);
        let state = scene.current();
        let plain = camera.rotation == 0.0 && state.mask.is_none() && self.look.blend == BlendMode::Normal;
        let direct = self.needs.fills_cells && plain;
        if state.material.is_none() && (too_many || (direct && self.needs.textures.len() == 1)) {
            let cover =
                [(low + reach[0]).max(view[0] - margin).floor(), (high + reach[1]).min(view[1] + margin).ceil()];
            self.show_on_gpu(scene, mirror, low, cover.map(|corner| corner.as_vec2()), direct);
        } else {
            self.show_as_sprites(scene, low, high);
        }
    }

    /// A box that holds the top left corner of every cell.
    fn corners(&self) -> [DVec2; 2] {
        let (grid, area) = (&self.map.data.grid, self.cells.area());
        let (lattice, last) = (grid.lattice(), IVec2::new(area.right() as i32, area.bottom() as i32) - 1);
        let cells = [IVec2::new(area.x, area.y), IVec2::new(area.x, last.y), IVec2::new(last.x, area.y), last];
        let corners = cells.map(|cell| lattice.corner(grid.site_of(cell)));
        let (low, high) = corners.iter().fold((DVec2::MAX, DVec2::MIN), |(low, high), &at| (low.min(at), high.max(at)));
        [low - lattice.stride, high + lattice.stride]
    }

    fn show_as_sprites(&self, scene: &mut Scene, low: DVec2, high: DVec2) {
        let (grid, area) = (&self.map.data.grid, self.cells.area());
        let (lattice, flags) = (grid.lattice(), self.flags());
        let in_order = |range: RangeInclusive<i32>, backward: bool| {
            let mirror = range.start() + range.end();
            range.map(move |index| if backward { mirror - index } else { index })
        };
        for row in in_order(lattice.rows(low.y, high.y), flags & UPWARD != 0) {
            for column in in_order(lattice.columns(row, low.x, high.x), flags & LEFTWARD != 0) {
                let site = IVec2::new(column, row);
                let cell = grid.cell_of(site);
                let tile = self.cells.get(cell);
                if tile.number() != 0
                    && let Some(Some(fitted)) = self.map.fitted.get(self.layer.shown(tile).number() as usize)
                {
                    let corner = (lattice.corner(site) + DVec2::Y * lattice.cell.y).as_vec2();
                    let look = self.look.nth((cell.y - area.y) * area.width as i32 + cell.x - area.x);
                    scene.sprite(look.paint(fitted.sprite(tile, grid.layout, corner, Vec2::ZERO, 0.0)));
                }
            }
        }
    }

    fn show_on_gpu(&self, scene: &mut Scene, cells: &Arc<Mirror>, low: DVec2, [from, to]: [Vec2; 2], direct: bool) {
        let (lattice, area) = (self.map.data.grid.lattice(), self.cells.area());
        // Shaders count from a site just outside the view, so their numbers are small wherever the camera is.
        let first_site = (((low - lattice.origin) / lattice.stride).floor().as_ivec2() - 1) & !1;
        for texture in &self.needs.textures {
            let uniforms = Uniforms {
                area: [area.x, area.y, area.width as i32, area.height as i32],
                reach: self.needs.reach,
                first_site,
                anchor: (scene.camera().position.round().as_dvec2()
                    - lattice.origin
                    - first_site.as_dvec2() * lattice.stride)
                    .as_vec2(),
                stride: lattice.stride.as_vec2(),
                shift: DVec2::from(lattice.shift).as_vec2(),
                cell: lattice.cell.as_vec2(),
                flags: self.flags(),
                first_tile: self.layer.first_tile,
                first_id: self.look.id,
                binding: texture.binding(),
                tint: self.look.tint.to_bytes(),
                padding: 0,
            };
            let tiles = GpuLayer {
                cells: cells.clone(),
                table: self.map.table.clone(),
                uniforms,
                direct,
                flips: self.needs.flips,
            };
            let cover = self.look.paint(Sprite::new(texture).at(from).size(to - from));
            scene.with_material(&self.map.material.with_tiles(tiles), |scene| scene.sprite(cover));
        }
    }

    fn flags(&self) -> u32 {
        let when = |condition: bool, flag: u32| if condition { flag } else { 0 };
        when(self.needs.fills_cells, FILLS_CELLS)
            | match self.map.data.grid.layout {
                Layout::Orthogonal { leftward, upward } => when(leftward, LEFTWARD) | when(upward, UPWARD),
                Layout::Isometric => ISOMETRIC,
                Layout::Staggered(stagger) => when(stagger.columns, COLUMNS) | when(stagger.even, EVEN),
                Layout::Hexagonal(stagger, _) => HEXAGONAL | when(stagger.columns, COLUMNS) | when(stagger.even, EVEN),
            }
    }
}
