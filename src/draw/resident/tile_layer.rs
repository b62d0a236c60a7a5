//! A tile layer whose cells stay on the GPU, in the form that shaders/sprite/tile_layer.glsl reads.

use bytemuck::{Pod, Zeroable};
use glam::{IVec2, UVec2, Vec2};
use smallvec::SmallVec;

use super::mirror::SharedMirror;
use crate::draw::sprite::{BlendMode, Features};

/// A tile layer as one camera sees it.
#[derive(Clone, Debug)]
pub(crate) struct TileLayer {
    /// The words of its [`Cells`](crate::draw::Cells).
    pub cells: SharedMirror<u32>,
    /// A row for each tile number.
    pub tiles: SharedMirror<TileRow>,
    pub uniforms: LayerUniforms,
    /// Each texture binding that its tiles use, with what a draw of those tiles needs.
    pub bindings: SmallVec<[(u32, Features); 2]>,
    pub blend: BlendMode,
    /// The view's anchor, as a point of the layer.
    pub anchor: Vec2,
    /// A box of the world that holds every tile in view.
    pub bounds: [Vec2; 2],
    /// No more cells than this are in view.
    pub cells_in_view: u64,
}

/// It mirrors `Layer` in the shader. Points of the layer are measured from where `first_site` would be if unshifted.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub(crate) struct LayerUniforms {
    /// The first cell, and how many there are each way.
    pub area: [i32; 4],
    /// The box that holds every tile, from the top left corner of its cell's.
    pub reach: [Vec2; 2],
    /// A site just outside the view, so that the shader's numbers are small wherever the camera is. Its row is even.
    pub first_site: IVec2,
    pub stride: Vec2,
    /// How far even and odd rows are shifted to the right.
    pub shift: Vec2,
    pub cell: Vec2,
    /// The most columns and rows of sites whose tiles can reach one pixel. They are ranked in drawing order.
    pub candidates: UVec2,
    /// The first rank that this draw shows, and one past its last.
    pub ranks: [u32; 2],
    /// The bits of [`LayerFlags`].
    pub flags: u32,
    /// Added to the number in each cell.
    pub first_tile: u32,
    /// The id of the first cell, or -1 if cells have none.
    pub first_id: i32,
    /// This draw shows the tiles that have this texture binding.
    pub binding: u32,
    /// As an instance has it.
    pub tint: [u8; 4],
    /// The bit of an instance's key that says that `tint` names a finish, or 0.
    pub finish_key: u32,
    pub padding: [u32; 2],
}

bitflags::bitflags! {
    /// How a layer's tiles lie. See [`Layout`](crate::draw::Layout).
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct LayerFlags: u32 {
        /// Each tile covers its own cell exactly, a texel to a unit, and the view is not turned.
        const FILLS_CELLS = 1;
        const LEFTWARD = 2;
        const UPWARD = 4;
        const ISOMETRIC = 8;
        const COLUMNS = 16;
        const EVEN = 32;
        const HEXAGONAL = 64;
        /// Some tile is flipped or turned.
        const FLIPS = 128;
    }
}

impl LayerUniforms {
    /// How far past its reach a tile is still a candidate, in sites. shaders/raster/tile_layer.frag has the same.
    pub const CANDIDATE_MARGIN: f32 = 1.0 / 64.0;

    pub fn has(&self, flag: LayerFlags) -> bool {
        LayerFlags::from_bits_retain(self.flags).contains(flag)
    }
}

/// How one tile looks. It mirrors `TileRow` in the shader.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub(crate) struct TileRow {
    /// These two are as an instance has them.
    pub source: [u32; 2],
    pub key: u32,
    /// How far the centre moves on both axes when the tile is transposed.
    pub lean: f32,
    /// From the bottom left corner of its cell.
    pub center: Vec2,
    pub size: Vec2,
}

#[cfg(test)]
crate::glsl_layout::mirrors! {
    LayerUniforms is "Layer" in "raster/tile_layer.frag":
    area, reach, first_site, stride, shift, cell, candidates, ranks, flags, first_tile, first_id, binding, tint,
    finish_key, padding
}
#[cfg(test)]
crate::glsl_layout::mirrors! {
    TileRow is "TileRow" in "raster/tile_layer.frag":
    source, key, lean, center, size
}
