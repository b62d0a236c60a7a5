//! A draw that waits for its pass. Uploads and declarations must all come before that begins.

use std::ops::Range;

use smallvec::SmallVec;

use super::pipeline::Push;
use crate::Result;
use crate::draw::list::{DrawList, Item, ItemKind};
use crate::gpu::{Binding, BufferSlice, Draw, GraphicsPipeline, Image, RenderPass, Use};

/// The draws of one item, or of one chunk of its instances, and what they all bind.
pub(super) struct Group {
    pub item: Item,
    /// The instances that may be seen, unless they were on the device already.
    pub uploaded: Option<BufferSlice<'static>>,
    /// Those of its material or its tile layer.
    pub uniforms: Option<BufferSlice<'static>>,
    /// A range of the pass's commands.
    pub commands: Range<usize>,
}

pub(super) struct Command {
    pub pipeline: GraphicsPipeline,
    pub instances: Range<u32>,
    pub stencil_reference: u8,
}

impl Group {
    /// Declares what it reads, besides the textures' table.
    pub fn declare<'a>(&'a self, uses: &mut impl Extend<Use<'a>>) {
        uses.extend([Use::sampled(&self.item.texels.image)]);
        uses.extend(self.item.on_device().map(|(buffer, _)| Use::vertices(buffer)));
        uses.extend(self.item.material().into_iter().flat_map(|material| material.textures.iter().map(Use::sampled)));
        if let ItemKind::Group(group) = &self.item.kind {
            uses.extend(group.images().map(Use::sampled));
        }
        if let Some(tiles) = self.item.tiles() {
            uses.extend([&tiles.cells, &tiles.rows].map(Use::read));
        }
    }

    pub fn record(&self, pass: &mut RenderPass<'_>, list: &DrawList<'_>, commands: &[Command]) -> Result<()> {
        let item = &self.item;
        let mut bindings = SmallVec::<[Binding<'_>; 8]>::new();
        bindings.extend([item.texels.binding(item.features), (&list.synced.table).into()]);
        bindings.extend(self.uniforms.map(Binding::from));
        let (vertices, scissor) = match &item.kind {
            ItemKind::Sprites(sprites) => {
                bindings
                    .extend(sprites.material.iter().flat_map(|material| material.textures.iter().map(Image::sampled)));
                (4, item.view.clip)
            }
            ItemKind::Tiles(tiles) => {
                bindings.extend([&tiles.cells, &tiles.rows].map(Binding::from));
                (3, tiles.area)
            }
            ItemKind::Group(group) => {
                bindings = group.bindings(&item.texels.image, self.uniforms).collect();
                (3, item.view.clip)
            }
        };
        let instances = item.on_device().map(|(buffer, _)| buffer.into()).or(self.uploaded);
        let finishes = [list.finishes_binding()];
        let sets = [Binding::Set(&bindings), Binding::Set(&finishes)];
        let push = Push::new(list, item);
        commands[self.commands.clone()].iter().try_for_each(|command| {
            let draw = Draw {
                instances: command.instances.clone(),
                vertex_buffers: instances.as_slice(),
                bindings: &sets,
                push: bytemuck::bytes_of(&push),
                scissor: Some(scissor),
                stencil_reference: command.stencil_reference,
                ..Draw::vertices(vertices)
            };
            pass.draw(&command.pipeline, &draw)
        })
    }
}
