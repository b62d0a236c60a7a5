//! Places sprites and marks the tiles that they reach, with shaders/compositor/gpu/bin.comp.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{UVec2, Vec2};
use smallvec::SmallVec;

use super::chunk::{BLOCK, BinnedChunk};
use crate::Result;
use crate::draw::list::{DrawList, Item};
use crate::draw::sprite::{Features, ShaderView};
use crate::draw::upload::{upload_visible, visible};
use crate::gpu::{ComputeDesc, ComputePipelineDesc, Dispatch, Frame, Use, built_in};

/// Binning is a small part of the work, so one pipeline serves all that the compositor can draw, snapped or not.
const FEATURES: Features =
    Features::ROTATED.union(Features::NEAREST).union(Features::BOXES).union(Features::FINISHED_SPRITES);

/// Finding the bounds of more sprites than this is not worth the host's time.
const FEW_SPRITES: usize = 1024;
/// More pixels than an anti-aliased edge or rounding can add to a sprite's bounds.
const EDGE_MARGIN: f32 = 2.0;

/// It mirrors `Bin` in the shader.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
struct BinConstants {
    view: ShaderView,
    /// The columns and rows of tiles.
    tiles: UVec2,
    first_instance: u32,
    instance_count: u32,
    /// Where in the chunk they go, and how many blocks that has room for.
    first_block: u32,
    block_capacity: u32,
    first_finish: u32,
}

/// Bins a `part` of the item's sprites, counted from its first. The chunk must have room for them.
pub(in crate::draw::compositor) fn add_to_chunk(
    frame: &mut Frame<'_>,
    list: &DrawList<'_>,
    item: &Item,
    part: Range<usize>,
    chunk: &mut BinnedChunk,
) -> Result<()> {
    chunk.widen(reach_of(list, item));
    let write = if chunk.used == 0 { Use::overwrite } else { Use::write };
    let mut uses = SmallVec::<[Use<'_>; 4]>::new();
    uses.extend([Use::read(&list.synced.table), write(&chunk.records), write(&chunk.bitsets)]);
    let (instances, first_instance, instance_count) = match item.on_device() {
        Some((buffer, _)) => {
            uses.push(Use::read(buffer));
            (buffer.into(), (item.range().start + part.start) as u32, part.len() as u32)
        }
        None => {
            let (uploaded, count) = upload_visible(frame, &list.instances.of(item)[part], &item.view)?;
            (uploaded, 0, count)
        }
    };
    if instance_count == 0 {
        return Ok(());
    }

    let features = FEATURES | (item.features & (Features::SNAPPED_BOXES | Features::REPEATS));
    let shader = &built_in!("compositor/gpu/bin.comp")?;
    let pipeline =
        frame.compute_pipeline(&ComputePipelineDesc { label: "bin", shader, constants: &[features.bits()] })?;
    let push = BinConstants {
        view: list.shader_view(item),
        tiles: chunk.tiles,
        first_instance,
        instance_count,
        first_block: chunk.used as u32,
        block_capacity: chunk.capacity as u32,
        first_finish: item.first_finish,
    };
    let blocks = instance_count.div_ceil(BLOCK as u32);
    let dispatch = Dispatch {
        bindings: &[instances.into(), (&list.synced.table).into(), (&chunk.records).into(), (&chunk.bitsets).into()],
        push: bytemuck::bytes_of(&push),
        ..Dispatch::groups(blocks, 1, 1)
    };
    frame.compute(&ComputeDesc { name: "bin", uses: &uses }, |pass| pass.dispatch(&pipeline, &dispatch))?;
    drop(uses);
    chunk.used += blocks as usize;
    Ok(())
}

/// Pixels that hold all of the item's sprites. A few, as between the triangles of a GUI, should not cost every tile.
fn reach_of(list: &DrawList<'_>, item: &Item) -> [Vec2; 2] {
    let view = &item.view;
    let sprites = list.instances.of(item);
    if sprites.is_empty() || sprites.len() > FEW_SPRITES {
        return [view.clip.origin(), view.clip.origin() + view.clip.extent().as_vec2()];
    }
    let each = visible(sprites, view).map(|sprite| view.pixels_under(sprite.bounds()));
    let [least, greatest] = each.fold([Vec2::MAX, Vec2::MIN], |all, own| [all[0].min(own[0]), all[1].max(own[1])]);
    [least - EDGE_MARGIN, greatest + EDGE_MARGIN]
}

#[cfg(test)]
crate::glsl_layout::mirrors! {
    BinConstants is "Bin" in "compositor/gpu/bin.comp":
    view, tiles, first_instance, instance_count, first_block, block_capacity, first_finish
}
