//! A texture table as it is bound. Its textures are checked when it first meets a pipeline, and not in each draw.

use ash::vk;

use super::bind_site::BindingSite;
use super::descriptors::DescriptorInfo;
use crate::error::{Result, ensure};
use crate::gpu::pipeline::table_slot::TableSlot;
use crate::gpu::resource::binding::Binding;
use crate::gpu::resource::table::TextureTable;

impl BindingSite<'_, '_> {
    /// The descriptor set of the table that this unsized array was given, once that is checked to fit, and to be
    /// declared.
    pub fn table_set(&self, slot: &TableSlot) -> Result<vk::DescriptorSet> {
        let descriptor = &self.binding.descriptor;
        let given = Binding::set(self.bindings, descriptor.set).get(descriptor.binding as usize);
        let Some(&Binding::Table(table)) = given else {
            return Err(self.wrong_kind(given.copied().unwrap_or_default(), "a TextureTable"));
        };
        let missing = self.binding.pipeline_stages & !self.recorder.declared_stages(table);
        ensure!(
            missing.is_empty(),
            Undeclared,
            "{self}: the pass does not declare this use of {table:?}; add Use::table(..){} to its uses",
            if missing.contains(vk::PipelineStageFlags2::VERTEX_SHADER) { ".in_vertex_shader()" } else { "" }
        );

        let samplers = descriptor.samplings.iter().flat_map(|sampling| self.given_at(sampling.sampler));
        let samplers = samplers.filter_map(Binding::sampler);
        if let Some(set) = slot.known(table, samplers.clone()) {
            return Ok(set);
        }
        let descriptors = self.describe_table(table)?;
        // SAFETY: each of the table's textures has been checked against this binding, whose type this is.
        let set = unsafe { table.descriptor_set(descriptor.kind.raw(), descriptors) }?;
        slot.remember(table, samplers.collect(), set);
        Ok(set)
    }

    fn describe_table(&self, table: &TextureTable) -> Result<Vec<vk::DescriptorImageInfo>> {
        let descriptor = &self.binding.descriptor;
        let highest = descriptor.highest_index;
        let count = table.textures().count() as u64;
        ensure!(highest < count, OutOfBounds, "{self} is indexed by {highest}, but {table:?} has {count} texture(s)");
        let mut descriptors = Vec::new();
        for (image, sampler) in table.textures() {
            let texture = image.sampled_with(sampler);
            if let DescriptorInfo::Image(info) = self.describe_image(texture)? {
                descriptors.push(info);
            }
            for sampling in &descriptor.samplings {
                self.check_sampling(sampling, &texture)?;
            }
        }
        Ok(descriptors)
    }
}
