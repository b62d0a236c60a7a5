//! Images and samplers as they are bound: each is checked against the shader's type, and becomes a descriptor.

use ash::vk::{self, ImageLayout};

use super::bind_site::BindingSite;
use super::descriptors::DescriptorInfo;
use crate::error::{Result, ensure};
use crate::gpu::format::{Format, Numeric};
use crate::gpu::pipeline::reflect::{DescriptorKind, Dimension, ImageType};
use crate::gpu::resource::binding::Binding;
use crate::gpu::resource::image::Image;
use crate::gpu::resource::sampler::{Filter, Sampler};
use crate::gpu::resource::view::ViewKind;
use crate::gpu::sync::access::Access;

impl BindingSite<'_, '_> {
    /// The descriptor for `given` at a binding of an image or a sampler, once it is checked to fit there.
    pub fn describe_image(&self, given: Binding<'_>) -> Result<DescriptorInfo> {
        match (&self.binding.descriptor.kind, given) {
            (DescriptorKind::Sampler, Binding::Sampler(sampler)) => {
                let sampler = self.recorder.device().sampler(sampler.state())?;
                Ok(DescriptorInfo::Image(vk::DescriptorImageInfo::default().sampler(sampler)))
            }
            (&DescriptorKind::Texture { image: wanted, .. }, Binding::Sampled(image, sampler)) => {
                self.check_type(wanted, image)?;
                self.sampled_image(image, sampler, wanted.numeric, wanted.arrayed)
            }
            (&DescriptorKind::StorageImage { image: wanted, format }, Binding::Storage(image)) => {
                self.check_type(wanted, image)?;
                let is_same = image.support().raw == format;
                ensure!(is_same, FormatMismatch, "{self} is {format:?} in the shader, but got {image:?}");
                self.image(image, color_view(wanted.arrayed), vk::Sampler::null(), ImageLayout::GENERAL)
            }
            (DescriptorKind::Sampler, _) => Err(self.wrong_kind(given, "Binding::Sampler")),
            (DescriptorKind::Texture { .. }, _) => Err(self.wrong_kind(given, "image.sampled()")),
            _ => Err(self.wrong_kind(given, "image.storage()")),
        }
    }

    fn check_type(&self, wanted: ImageType, image: &Image) -> Result<()> {
        let is_plain = wanted.dimension == Dimension::D2 && !wanted.multisampled && !wanted.comparison;
        ensure!(is_plain, Binding, "{self} is {wanted:?} in the shader, but got {image:?}");
        Ok(())
    }

    fn sampled_image(&self, image: &Image, sampler: Sampler, numeric: Numeric, array: bool) -> Result<DescriptorInfo> {
        let reads_stencil = image.format() == Format::DepthStencil && numeric == Numeric::Uint && !array;
        let held = image.format().numeric();
        ensure!(
            reads_stencil || numeric == held,
            FormatMismatch,
            "{self} reads {}, but {image:?} holds {}; use sampler2D, isampler2D or usampler2D to match",
            numeric.glsl(),
            held.glsl()
        );
        ensure!(
            self.samplers().chain([sampler]).all(|sampler| sampler.filter == Filter::Nearest)
                || (image.support().filter && !reads_stencil),
            FormatMismatch,
            "{self}: the device cannot filter {image:?}; bind it with nearest()"
        );
        let view = if reads_stencil { ViewKind::Stencil } else { color_view(array) };
        let sampler = self.recorder.device().sampler(sampler.state())?;
        self.image(image, view, sampler, ImageLayout::SHADER_READ_ONLY_OPTIMAL)
    }

    fn image(
        &self,
        image: &Image,
        view: ViewKind,
        sampler: vk::Sampler,
        image_layout: ImageLayout,
    ) -> Result<DescriptorInfo> {
        let access = Access::new(self.binding.pipeline_stages, self.binding.descriptor.access, image_layout);
        self.recorder.check_declared(self, image.into(), access)?;
        Ok(DescriptorInfo::Image(vk::DescriptorImageInfo { sampler, image_view: image.view(view)?, image_layout }))
    }
}

fn color_view(array: bool) -> ViewKind {
    if array { ViewKind::Array } else { ViewKind::Plain }
}
