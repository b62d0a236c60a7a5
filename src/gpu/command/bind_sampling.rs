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
    /// Where a shader computes an index into an array, the host cannot know which elements meet. It is then enough that
    /// some pair fits.
    pub fn check_samplings(&self, textures: &[Binding<'_>]) -> Result<()> {
        for sampling in &self.binding.descriptor.samplings {
            let Slot { set, binding } = sampling.sampler;
            let samplers = Binding::elements(Binding::set(self.bindings, set), binding);
            self.check_any_pair(
                sampling,
                chosen(textures, sampling.element),
                chosen(samplers, sampling.sampler_element),
            )?;
        }
        Ok(())
    }

    /// A binding of the wrong kind is passed over, since its own check reports it.
    pub fn check_any_pair(
        &self,
        sampling: &Sampling,
        textures: &[Binding<'_>],
        samplers: &[Binding<'_>],
    ) -> Result<()> {
        let mut outcome = Ok(());
        for image in textures.iter().filter_map(Binding::texture) {
            for sampler in samplers.iter().filter_map(Binding::sampler) {
                outcome = self.check_pair(sampling, image, &sampler);
                if outcome.is_ok() {
                    return outcome;
                }
            }
        }
        outcome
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
