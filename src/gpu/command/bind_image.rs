//! Images and samplers as they are bound: each is checked against the shader's type, and becomes a descriptor.

use ash::vk::{self, ImageLayout};

use super::bind_site::BindingSite;
use super::descriptors::DescriptorInfo;
use super::usage::READ_ONLY_DEPTH_LAYOUT;
use crate::error::{Result, ensure, misuse};
use crate::gpu::format::{Format, Numeric};
use crate::gpu::pipeline::reflect::{DescriptorKind, Dimension, ImageType};
use crate::gpu::resource::binding::Binding;
use crate::gpu::resource::image::Image;
use crate::gpu::resource::image_desc::ImageKind;
use crate::gpu::resource::sampler_desc::SamplerDesc;
use crate::gpu::sync::access::Access;

impl BindingSite<'_, '_> {
    /// The descriptor for `given` at a binding of an image or a sampler, once it is checked to fit there.
    pub fn describe_image(&self, given: Binding<'_>) -> Result<DescriptorInfo> {
        let info = match (&self.binding.descriptor.kind, given) {
            (DescriptorKind::Sampler, Binding::Sampler(sampler)) => self.lone_sampler(&sampler.into()),
            (DescriptorKind::Sampler, Binding::SamplerWith(sampler)) => self.lone_sampler(&sampler),
            (&DescriptorKind::Texture { image: wanted, combined }, Binding::Sampled(image, sampler)) => {
                self.texture(wanted, image, combined.then_some(&sampler.into()))
            }
            (&DescriptorKind::Texture { image: wanted, combined }, Binding::SampledWith(image, sampler)) => {
                self.texture(wanted, image, combined.then_some(&sampler))
            }
            (&DescriptorKind::StorageImage { image: wanted, format }, Binding::Storage(image)) => {
                self.storage_image(wanted, format, image)
            }
            (DescriptorKind::Sampler, _) => Err(self.wrong_kind(given, "Binding::Sampler")),
            (DescriptorKind::Texture { .. }, _) => Err(self.wrong_kind(given, "image.sampled()")),
            _ => Err(self.wrong_kind(given, "image.storage()")),
        };
        info.map(DescriptorInfo::Image)
    }

    fn lone_sampler(&self, sampler: &SamplerDesc) -> Result<vk::DescriptorImageInfo> {
        Ok(vk::DescriptorImageInfo::default().sampler(self.sampler(sampler, Numeric::Float)?))
    }

    fn sampler(&self, sampler: &SamplerDesc, numeric: Numeric) -> Result<vk::Sampler> {
        let device = self.recorder.device();
        match sampler.problem(device) {
            Some(problem) => Err(misuse!(Value, "{self}: {problem}")),
            None => device.sampler(sampler.state(device, numeric)),
        }
    }

    /// `sampler` is `None` for a texture that the shader pairs with a separate one.
    fn texture(
        &self,
        wanted: ImageType,
        image: &Image,
        sampler: Option<&SamplerDesc>,
    ) -> Result<vk::DescriptorImageInfo> {
        let reads_stencil = image.format() == Format::DepthStencil && wanted.numeric == Numeric::Uint;
        let held = image.format().numeric();
        ensure!(
            reads_stencil || wanted.numeric == held,
            FormatMismatch,
            "{self} reads {}, but {image:?} holds {}; use sampler2D, isampler2D or usampler2D to match",
            wanted.numeric.glsl(),
            held.glsl()
        );
        ensure!(
            can_filter(image, wanted.numeric) || !sampler.is_some_and(SamplerDesc::blends_texels),
            FormatMismatch,
            "{self}: the device cannot filter {image:?}; bind it with nearest()"
        );
        let aspect = if reads_stencil { vk::ImageAspectFlags::STENCIL } else { image.format().first_aspect() };
        let info = self.image(wanted, image, aspect, self.sampled_layout(image))?;
        let Some(sampler) = sampler else { return Ok(info) };
        Ok(info.sampler(self.sampler(sampler, wanted.numeric)?))
    }

    /// Depth that the pass also tests against is sampled in the layout that it has as an attachment.
    fn sampled_layout(&self, image: &Image) -> ImageLayout {
        let is_tested = image.format().is_depth()
            && self.recorder.declared_access(image.into()).is_some_and(|used| used.layout == READ_ONLY_DEPTH_LAYOUT);
        if is_tested { READ_ONLY_DEPTH_LAYOUT } else { ImageLayout::SHADER_READ_ONLY_OPTIMAL }
    }

    fn storage_image(&self, wanted: ImageType, format: vk::Format, image: &Image) -> Result<vk::DescriptorImageInfo> {
        let support = image.device().adapter().support(image.format().for_storage());
        if format == vk::Format::UNDEFINED {
            let held = image.format().numeric();
            ensure!(
                wanted.numeric == held,
                FormatMismatch,
                "{self} has {}, but {image:?} holds {}; use image2D, iimage2D or uimage2D to match",
                wanted.numeric.glsl(),
                held.glsl()
            );
            let reads = self.binding.descriptor.access.contains(vk::AccessFlags2::SHADER_STORAGE_READ);
            let writes = self.binding.descriptor.access.contains(vk::AccessFlags2::SHADER_STORAGE_WRITE);
            ensure!(
                (!reads || support.reads_without_format) && (!writes || support.writes_without_format),
                FormatMismatch,
                "{self} names no format, which the device needs for this use of {image:?}; add a format qualifier"
            );
        } else {
            ensure!(
                image.storage_format() == format,
                FormatMismatch,
                "{self} is {format:?} in the shader, but got {image:?}"
            );
        }
        self.image(wanted, image, vk::ImageAspectFlags::COLOR, ImageLayout::GENERAL)
    }

    fn image(
        &self,
        wanted: ImageType,
        image: &Image,
        aspect: vk::ImageAspectFlags,
        layout: ImageLayout,
    ) -> Result<vk::DescriptorImageInfo> {
        let view_type = self.view_type(wanted, image)?;
        let access = Access::new(self.binding.pipeline_stages, self.binding.descriptor.access, layout);
        self.recorder.check_declared(self, image.into(), access)?;
        let view = image.descriptor_view(view_type, aspect, layout == ImageLayout::GENERAL)?;
        Ok(vk::DescriptorImageInfo::default().image_view(view).image_layout(layout))
    }

    /// The type of view that the shader needs, once `image` is checked to have one.
    fn view_type(&self, wanted: ImageType, image: &Image) -> Result<vk::ImageViewType> {
        use vk::ImageViewType as View;

        let samples = image.samples();
        ensure!(
            wanted.multisampled == (samples > 1),
            SampleMismatch,
            "{self} is {}multisampled in the shader, but {image:?} has {samples} sample(s); a sampler2DMS is for \
             images of several, and only for those",
            if wanted.multisampled { "" } else { "not " }
        );
        ensure!(
            !image.is_slice(),
            Binding,
            "{self} got {image:?}, but a shader sees all the depth slices of a 3D image; bind the whole level"
        );
        let (single, array) = match (wanted.dimension, image.kind()) {
            (Dimension::D1, ImageKind::D1) => (View::TYPE_1D, View::TYPE_1D_ARRAY),
            (Dimension::D2, ImageKind::D2 | ImageKind::Cube) => (View::TYPE_2D, View::TYPE_2D_ARRAY),
            (Dimension::D3, ImageKind::D3) => (View::TYPE_3D, View::TYPE_3D),
            (Dimension::Cube, ImageKind::Cube) => (View::CUBE, View::CUBE_ARRAY),
            (dimension, kind) => {
                let fix = format!("bind an image of ImageKind::{dimension:?}");
                return Err(misuse!(
                    Binding,
                    "{self} is {dimension:?} in the shader, but {image:?} is {kind:?}; {fix}"
                ));
            }
        };
        Ok(if wanted.arrayed { array } else { single })
    }
}

/// Whether texels of `image` can be blended, for a shader that reads it as `numeric`. Stencil never can.
pub(super) fn can_filter(image: &Image, numeric: Numeric) -> bool {
    numeric == Numeric::Float && image.support().filter
}
