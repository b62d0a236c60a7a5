//! A shader's resources, as the descriptors that they need.

use ash::vk::{self, AccessFlags2 as AccessMask};
use spirv::{Dim, ImageFormat, StorageClass};

use super::interface::{Block, Descriptor, DescriptorKind, Dimension, Field, ImageType, Sampling, Slot};
use super::module::Variable;
use super::sampling::Origin;
use super::types::{Decorations, Image, Member, Type};
use super::usage::Usage;

/// The descriptors of `resources`, in their order. Variables that share a binding become one.
///
/// One that `is_used` denies is left out if it cannot be bound, since Vulkan ignores it too.
pub(super) fn descriptors(
    resources: &[&Variable],
    usage: &Usage,
    is_used: impl Fn(&Variable) -> bool,
) -> Result<Vec<Descriptor>, String> {
    let mut all: Vec<Descriptor> = Vec::new();
    for variable in resources {
        let is_shadowed = || resources.iter().any(|other| slot(other) == slot(variable) && is_used(other));
        if !is_used(variable) && is_shadowed() {
            continue;
        }
        let added = descriptor(variable, resources, usage).and_then(|new| {
            match all.iter_mut().find(|known| known.slot() == new.slot()) {
                Some(known) => known.merge(&new).ok_or_else(|| {
                    format!("has the same number as '{}', which is of another type; give each its own", known.name)
                })?,
                None => all.push(new),
            }
            Ok(())
        });
        if let Err(why) = added
            && is_used(variable)
        {
            return Err(format!("{} ('{}') {why}", slot(variable), name(variable)));
        }
    }
    Ok(all)
}

/// The scalars and vectors of 32 bits in a block, and its size.
pub(super) fn block(ty: &Type) -> Block {
    let field = |member: &Member| match *member.ty {
        Type::Vector(scalar, components) if scalar.bits == u32::BITS => Some(Field {
            name: member.name.clone(),
            offset: member.decorations.offset?,
            numeric: scalar.numeric,
            components,
        }),
        _ => None,
    };
    Block { bytes: ty.bytes(&Decorations::default()), fields: members(ty).iter().filter_map(field).collect() }
}

/// The type of one descriptor of a resource that may be an array of them.
pub(super) fn element(ty: &Type) -> &Type {
    match ty {
        Type::Array { element, .. } => element,
        single => single,
    }
}

fn members(ty: &Type) -> &[Member] {
    match ty {
        Type::Struct { members, .. } => members,
        _ => &[],
    }
}

fn slot(variable: &Variable) -> Slot {
    Slot { set: variable.decorations.set.unwrap_or(0), binding: variable.decorations.binding.unwrap_or(0) }
}

/// A block with no instance name goes by its type's.
fn name(variable: &Variable) -> &str {
    match element(&variable.ty) {
        Type::Struct { name, .. } if variable.name.is_empty() => name,
        _ => &variable.name,
    }
}

fn descriptor(variable: &Variable, resources: &[&Variable], usage: &Usage) -> Result<Descriptor, String> {
    let ty = element(&variable.ty);
    let samplings = samplings(variable, resources, usage);
    let texture = |image: Image, combined: bool| {
        // Only GLSL's combined types say whether they compare. DXC says nothing, and naga's depth textures need not.
        let comparison = samplings.iter().any(|sampling| sampling.compares) || (combined && image.depth);
        image_type(image, comparison).map(|image| DescriptorKind::Texture { image, combined })
    };
    let kind = match *ty {
        Type::Sampler => DescriptorKind::Sampler,
        Type::SampledImage(image) => texture(image, true)?,
        Type::Image(image) if !image.storage => texture(image, false)?,
        Type::Image(image) if image.dim == Dim::DimBuffer => storage_texels(image.format)?,
        Type::Image(image) => {
            DescriptorKind::StorageImage { image: image_type(image, false)?, format: storage_format(image.format) }
        }
        // Before SPIR-V 1.3, a storage block is a uniform with the decoration `BufferBlock`.
        Type::Struct { buffer_block: false, .. } if variable.class == StorageClass::Uniform => {
            DescriptorKind::Uniform(block(ty))
        }
        Type::Struct { .. } => DescriptorKind::Storage(block(ty)),
        _ => return Err("must be an image, a sampler, a uniform or storage block, or one array of these".into()),
    };
    let access = match kind {
        DescriptorKind::Sampler => AccessMask::NONE,
        DescriptorKind::Texture { .. } => AccessMask::SHADER_SAMPLED_READ,
        DescriptorKind::Uniform(_) => AccessMask::UNIFORM_READ,
        DescriptorKind::StorageImage { .. } | DescriptorKind::StorageTexels { .. } | DescriptorKind::Storage(_) => {
            storage_access(variable)
        }
    };
    let count = match *variable.ty {
        Type::Array { .. } if matches!(kind, DescriptorKind::StorageTexels { .. }) => {
            return Err("is an array of texel buffers, which ashglow does not have; give each a binding".into());
        }
        Type::Array { length: Some(length), .. } => length,
        Type::Array { .. } if matches!(kind, DescriptorKind::Texture { .. }) => Descriptor::UNSIZED,
        Type::Array { .. } => return Err("needs a length; only an array of textures can be unsized".into()),
        _ => 1,
    };
    let is_array = matches!(*variable.ty, Type::Array { .. });
    let indices = usage.indexed.iter().filter(|&&(id, _)| is_array && id == variable.id).map(|&(_, index)| index);
    let Slot { set, binding } = slot(variable);
    Ok(Descriptor {
        set,
        binding,
        name: name(variable).into(),
        kind,
        count,
        access,
        indexed_dynamically: indices.clone().any(|index| index.is_none()),
        highest_index: indices.flatten().max().unwrap_or(0),
        samplings,
    })
}

fn samplings(variable: &Variable, resources: &[&Variable], usage: &Usage) -> Vec<Sampling> {
    let sampling = |&(Origin { texture, sampler }, compares): &(Origin, bool)| {
        let place = slot(resources.iter().find(|other| other.id == sampler.variable)?);
        Some(Sampling { element: texture.index, sampler: place, sampler_element: sampler.index, compares })
    };
    usage
        .sampled_pairs
        .iter()
        .filter(|(origin, _)| origin.texture.variable == variable.id)
        .filter_map(sampling)
        .collect()
}

/// glslang puts `readonly` and `writeonly` on each member of a block, and other compilers on the variable.
fn storage_access(variable: &Variable) -> AccessMask {
    let members = members(element(&variable.ty));
    let is = |decorated: fn(&Decorations) -> bool| {
        decorated(&variable.decorations)
            || (!members.is_empty() && members.iter().all(|member| decorated(&member.decorations)))
    };
    if is(|decorations| decorations.non_writable) {
        AccessMask::SHADER_STORAGE_READ
    } else if is(|decorations| decorations.non_readable) {
        AccessMask::SHADER_STORAGE_WRITE
    } else {
        AccessMask::SHADER_STORAGE_READ | AccessMask::SHADER_STORAGE_WRITE
    }
}

fn image_type(image: Image, comparison: bool) -> Result<ImageType, &'static str> {
    let dimension = match image.dim {
        Dim::Dim1D => Dimension::D1,
        Dim::Dim2D => Dimension::D2,
        Dim::Dim3D => Dimension::D3,
        Dim::DimCube => Dimension::Cube,
        Dim::DimBuffer => {
            return Err("is a uniform texel buffer, which ashglow does not have; use a readonly imageBuffer");
        }
        Dim::DimSubpassData => {
            return Err("is an input attachment, and ashglow has no subpasses; sample the image in a later pass");
        }
        _ => return Err("must be a 1D, 2D, 3D or cube image"),
    };
    let Image { arrayed, multisampled, scalar, .. } = image;
    Ok(ImageType { dimension, arrayed, multisampled, comparison, numeric: scalar.numeric })
}

/// Every device has storage texel buffers of these formats.
fn storage_texels(format: ImageFormat) -> Result<DescriptorKind, &'static str> {
    let texel_bytes = match format {
        ImageFormat::R32f | ImageFormat::R32i | ImageFormat::R32ui => 4,
        ImageFormat::Rgba8 | ImageFormat::Rgba8Snorm | ImageFormat::Rgba8i | ImageFormat::Rgba8ui => 4,
        ImageFormat::Rgba16f | ImageFormat::Rgba16i | ImageFormat::Rgba16ui => 8,
        ImageFormat::Rgba32f | ImageFormat::Rgba32i | ImageFormat::Rgba32ui => 16,
        _ => {
            return Err(
                "is a texel buffer that needs one of the formats r32*, rgba8*, rgba16f, rgba16i, rgba16ui or rgba32*",
            );
        }
    };
    Ok(DescriptorKind::StorageTexels { format: storage_format(format), texel_bytes })
}

fn storage_format(format: ImageFormat) -> vk::Format {
    match format {
        ImageFormat::Unknown => vk::Format::UNDEFINED,
        ImageFormat::Rgba32f => vk::Format::R32G32B32A32_SFLOAT,
        ImageFormat::Rgba16f => vk::Format::R16G16B16A16_SFLOAT,
        ImageFormat::R32f => vk::Format::R32_SFLOAT,
        ImageFormat::Rgba8 => vk::Format::R8G8B8A8_UNORM,
        ImageFormat::Rgba8Snorm => vk::Format::R8G8B8A8_SNORM,
        ImageFormat::Rg32f => vk::Format::R32G32_SFLOAT,
        ImageFormat::Rg16f => vk::Format::R16G16_SFLOAT,
        ImageFormat::R11fG11fB10f => vk::Format::B10G11R11_UFLOAT_PACK32,
        ImageFormat::R16f => vk::Format::R16_SFLOAT,
        ImageFormat::Rgba16 => vk::Format::R16G16B16A16_UNORM,
        ImageFormat::Rgb10A2 => vk::Format::A2B10G10R10_UNORM_PACK32,
        ImageFormat::Rg16 => vk::Format::R16G16_UNORM,
        ImageFormat::Rg8 => vk::Format::R8G8_UNORM,
        ImageFormat::R16 => vk::Format::R16_UNORM,
        ImageFormat::R8 => vk::Format::R8_UNORM,
        ImageFormat::Rgba16Snorm => vk::Format::R16G16B16A16_SNORM,
        ImageFormat::Rg16Snorm => vk::Format::R16G16_SNORM,
        ImageFormat::Rg8Snorm => vk::Format::R8G8_SNORM,
        ImageFormat::R16Snorm => vk::Format::R16_SNORM,
        ImageFormat::R8Snorm => vk::Format::R8_SNORM,
        ImageFormat::Rgba32i => vk::Format::R32G32B32A32_SINT,
        ImageFormat::Rgba16i => vk::Format::R16G16B16A16_SINT,
        ImageFormat::Rgba8i => vk::Format::R8G8B8A8_SINT,
        ImageFormat::R32i => vk::Format::R32_SINT,
        ImageFormat::Rg32i => vk::Format::R32G32_SINT,
        ImageFormat::Rg16i => vk::Format::R16G16_SINT,
        ImageFormat::Rg8i => vk::Format::R8G8_SINT,
        ImageFormat::R16i => vk::Format::R16_SINT,
        ImageFormat::R8i => vk::Format::R8_SINT,
        ImageFormat::Rgba32ui => vk::Format::R32G32B32A32_UINT,
        ImageFormat::Rgba16ui => vk::Format::R16G16B16A16_UINT,
        ImageFormat::Rgba8ui => vk::Format::R8G8B8A8_UINT,
        ImageFormat::R32ui => vk::Format::R32_UINT,
        ImageFormat::Rgb10a2ui => vk::Format::A2B10G10R10_UINT_PACK32,
        ImageFormat::Rg32ui => vk::Format::R32G32_UINT,
        ImageFormat::Rg16ui => vk::Format::R16G16_UINT,
        ImageFormat::Rg8ui => vk::Format::R8G8_UINT,
        ImageFormat::R16ui => vk::Format::R16_UINT,
        ImageFormat::R8ui => vk::Format::R8_UINT,
        ImageFormat::R64ui => vk::Format::R64_UINT,
        ImageFormat::R64i => vk::Format::R64_SINT,
    }
}
