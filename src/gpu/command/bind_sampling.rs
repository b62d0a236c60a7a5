//! Checks each texture against the sampler that the shader samples it with, which may be at another binding.

use super::bind_image::can_filter;
use super::bind_site::BindingSite;
use crate::error::{Result, ensure};
use crate::gpu::format::Numeric;
use crate::gpu::pipeline::reflect::{DescriptorKind, Sampling, Slot};
use crate::gpu::resource::binding::Binding;
use crate::gpu::resource::image::Image;
use crate::gpu::resource::sampler_desc::SamplerDesc;

impl BindingSite<'_, '_> {
    /// Checks every way in which the shaders sample `textures`, which are the elements that this binding was given.
    ///
    /// Where a shader computes an index, it may reach any of them.
    pub fn check_samplings(&self, textures: &[Binding<'_>]) -> Result<()> {
        for sampling in &self.binding.descriptor.samplings {
            chosen(textures, sampling.element).iter().try_for_each(|texture| self.check_sampling(sampling, texture))?;
        }
        Ok(())
    }

    /// Where a shader computes the index of a separate sampler, the host cannot know which one meets `texture`. It is
    /// then enough that some sampler fits. A binding of the wrong kind is passed over, since its own check reports it.
    pub fn check_sampling(&self, sampling: &Sampling, texture: &Binding<'_>) -> Result<()> {
        let Some(image) = texture.texture() else { return Ok(()) };
        let samplers = if sampling.sampler == self.binding.descriptor.slot() {
            std::slice::from_ref(texture)
        } else {
            chosen(self.given_at(sampling.sampler), sampling.sampler_element)
        };
        let mut outcome = Ok(());
        for sampler in samplers.iter().filter_map(Binding::sampler) {
            outcome = self.check_pair(sampling, image, &sampler);
            if outcome.is_ok() {
                break;
            }
        }
        outcome
    }

    pub fn given_at(&self, slot: Slot) -> &[Binding<'_>] {
        Binding::elements(Binding::set(self.bindings, slot.set), slot.binding)
    }

    fn check_pair(&self, sampling: &Sampling, image: &Image, sampler: &SamplerDesc) -> Result<()> {
        let DescriptorKind::Texture { image: wanted, combined } = self.binding.descriptor.kind else { return Ok(()) };
        let slot = sampling.sampler;
        if sampling.compares {
            ensure!(
                image.format().is_depth(),
                FormatMismatch,
                "{self} is compared with a depth, but {image:?} holds none; bind an image of a depth format"
            );
            ensure!(
                sampler.compare.is_some(),
                Binding,
                "{self} is compared with a depth, but the sampler at {slot} does not compare; use {}",
                if combined { "image.sampled_with(SamplerDesc::SHADOW)" } else { "SamplerDesc::SHADOW.into()" }
            );
            return Ok(());
        }
        ensure!(
            sampler.compare.is_none(),
            Binding,
            "{self} is sampled without a comparison, but the sampler at {slot} has one; set its compare to \
             None, or use a sampler2DShadow"
        );
        ensure!(
            can_filter(image, wanted.numeric) || !sampler.blends_texels(),
            FormatMismatch,
            "{self}: the device cannot filter {image:?}, as the sampler at {slot} would; use Sampler::NEAREST"
        );
        ensure!(
            combined || wanted.numeric == Numeric::Float || !sampler.has_border(),
            FormatMismatch,
            "{self} holds integers, but a separate sampler's border is of floats; use an isampler2D or a usampler2D"
        );
        Ok(())
    }
}

/// The one of `elements` at `index`, or all of them if that is not known.
fn chosen<'b, 'a>(elements: &'b [Binding<'a>], index: Option<u32>) -> &'b [Binding<'a>] {
    index.and_then(|index| elements.get(index as usize)).map_or(elements, std::slice::from_ref)
}
