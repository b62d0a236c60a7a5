//! An unsized array in a pipeline's layout.
//!
//! It gets a descriptor set of its own, after those that the shaders name, wherever the shaders put it. A table's set
//! can then be written once, while the bindings beside it in the source change from draw to draw.

use std::sync::{Arc, Weak};

use ash::vk;
use parking_lot::Mutex;

use crate::gpu::resource::sampler_desc::SamplerDesc;
use crate::gpu::resource::table::{SharedTable, TextureTable};

/// How many pairings of a table with samplers one slot remembers.
const REMEMBERED: usize = 64;

pub(in crate::gpu) struct TableSlot {
    /// Its place among the pipeline layout's bindings.
    pub binding: usize,
    /// The number of the set that it is moved to.
    pub set: u32,
    pub layout: vk::DescriptorSetLayout,
    /// Oldest first.
    checked: Mutex<Vec<Checked>>,
}

/// A table that is known to fit the slot, when it is sampled with these separate samplers.
struct Checked {
    /// It keeps the address from being used again, and does not keep the images.
    table: Weak<SharedTable>,
    samplers: Vec<SamplerDesc>,
    set: vk::DescriptorSet,
}

impl TableSlot {
    pub(super) fn new(binding: usize, set: u32, layout: vk::DescriptorSetLayout) -> Self {
        Self { binding, set, layout, checked: Mutex::default() }
    }

    /// The descriptor set of `table`, if that has been checked here with `samplers`.
    pub fn known(
        &self,
        table: &TextureTable,
        samplers: impl Iterator<Item = SamplerDesc> + Clone,
    ) -> Option<vk::DescriptorSet> {
        let matches = |known: &&Checked| {
            known.table.as_ptr() == Arc::as_ptr(table.shared()) && known.samplers.iter().copied().eq(samplers.clone())
        };
        self.checked.lock().iter().find(matches).map(|known| known.set)
    }

    pub fn remember(&self, table: &TextureTable, samplers: Vec<SamplerDesc>, set: vk::DescriptorSet) {
        let mut checked = self.checked.lock();
        checked.retain(|known| known.table.strong_count() > 0);
        if checked.len() == REMEMBERED {
            checked.remove(0);
        }
        checked.push(Checked { table: Arc::downgrade(table.shared()), samplers, set });
    }
}
