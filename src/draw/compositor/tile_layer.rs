//! Tile layers whose tiles fill their cells, which shaders/compositor/tile_layer.comp draws without any binning.

use bytemuck::{Pod, Zeroable};
use glam::Vec2;

use super::destination::{Destination, Shading, TargetConstants, shader_for, turns_per_pixel};
use super::software::GatherAtlas;
use crate::Result;
use crate::draw::list::{DrawList, Item, Tiles};
use crate::draw::resident::LayerFlags;
use crate::draw::sprite::{Features, ShaderView};
use crate::gpu::{Frame, Quirks, Use};

/// A cell of fewer pixels a side than this is not worth a sweep of its own.
const SMALLEST_SWEPT: f32 = 4.0;

/// It mirrors `Pass` in the shader.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct LayerConstants {
    target: TargetConstants,
    view: ShaderView,
    area: [i32; 4],
    block: [u32; 2],
}

/// The shader's `LOOKUP`.
#[derive(Clone, Copy, PartialEq)]
enum Lookup {
    Pixel,
    Cell,
    Gather,
    UnscaledGather,
}

pub(super) fn draw(
    frame: &mut Frame<'_>,
    mut destination: Destination<'_>,
    item: &Item,
    tiles: &Tiles,
    gather_atlas: &mut GatherAtlas,
) -> Result<()> {
    let list = destination.list;
    let whole = list.extent().rect();
    // Storing the background beside a layer is cheaper than clearing first, unless the layer is small.
    let is_large = item.view.clip == whole && 2 * tiles.area.extent().area() > whole.extent().area();
    let area = if destination.has_background() && is_large {
        destination.clear_unstored(frame)?;
        whole
    } else {
        destination.clear_all(frame)?;
        destination.forget_background();
        tiles.area
    };

    let quirks = *frame.device().quirks();
    let lookup = choose_lookup(&quirks, list, item, tiles);
    let (lanes, block) = match lookup {
        _ if !quirks.sweeps_tile_cells => (64, [64, 2]),
        Lookup::Pixel => (8, [8, 64]),
        _ if turns_per_pixel(item.features) > 0 => (8, [32, 32]),
        _ => (8, [128, 64]),
    };
    let gathered = match lookup {
        Lookup::Gather | Lookup::UnscaledGather => gather_atlas.image(frame, list)?,
        Lookup::Pixel | Lookup::Cell => gather_atlas.stand_in(frame.device())?,
    };
    let push = LayerConstants {
        target: destination.constants(),
        view: list.shader_view(item),
        area: [area.x, area.y, area.right() as i32, area.bottom() as i32],
        block,
    };
    let table = &list.synced.table;
    let uniforms = frame.upload(&[tiles.uniforms])?;
    let shading = Shading {
        shader: &shader_for!(destination, "compositor/tile_layer.comp")?,
        features: item.features,
        constants: &[lookup as u32, lanes, tiles.uniforms.has(LayerFlags::FLIPS).into()],
        bindings: &[table.into(), uniforms.into(), (&tiles.cells).into(), (&tiles.rows).into(), gathered.storage()],
        uses: &[Use::read(&tiles.cells), Use::read(&tiles.rows), Use::read(&gathered)],
        push: bytemuck::bytes_of(&push),
        groups: [area.width.div_ceil(block[0]), area.height.div_ceil(block[1])],
    };
    destination.dispatch(frame, &shading)
}

fn choose_lookup(quirks: &Quirks, list: &DrawList<'_>, item: &Item, tiles: &Tiles) -> Lookup {
    let view = &item.view;
    if !quirks.sweeps_tile_cells || (tiles.uniforms.cell * view.zoom).min_element() < SMALLEST_SWEPT {
        return Lookup::Pixel;
    }
    // Texel for pixel, a linear filter changes nothing.
    let on_whole_pixels = view.zoom == 1.0 && (view.offset - view.anchor).fract() == Vec2::ZERO;
    let nearest = !item.features.contains(Features::LINEAR) || on_whole_pixels;
    let gathers = nearest && item.texels.image == list.synced.atlas && GatherAtlas::holds_all(&list.synced.atlas);
    match gathers {
        true if view.zoom == 1.0 => Lookup::UnscaledGather,
        true if view.zoom > 1.0 => Lookup::Gather,
        _ => Lookup::Cell,
    }
}

#[cfg(test)]
crate::glsl_layout::mirrors! {
    LayerConstants is "Pass" in "compositor/tile_layer.comp":
    target, view, area, block
}
