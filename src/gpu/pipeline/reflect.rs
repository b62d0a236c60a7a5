//! What a shader expects of its caller, read from its SPIR-V by spirq. It needs no device.

use ash::vk::{self, AccessFlags2 as AccessMask};
use spirq::constant::ConstantValue;
use spirq::entry_point::ExecutionModel;
use spirq::spirv::{Dim, ExecutionMode, ImageFormat};
use spirq::ty::{AccessType, DescriptorType, SampledImageType, ScalarType, Type};
use spirq::var::Variable;

use crate::error::Result;
use crate::gpu::format::Numeric;

/// More than any device allows, so that a huge array of inputs or outputs is not spelled out.
const MOST_LOCATIONS: u32 = 64;

/// The stage that a shader runs in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// A vertex shader.
    Vertex,
    /// A fragment shader.
    Fragment,
    /// A compute shader.
    Compute,
}

impl Stage {
    pub(super) fn shader_stage(self) -> vk::ShaderStageFlags {
        match self {
            Self::Vertex => vk::ShaderStageFlags::VERTEX,
            Self::Fragment => vk::ShaderStageFlags::FRAGMENT,
            Self::Compute => vk::ShaderStageFlags::COMPUTE,
        }
    }

    pub(super) fn pipeline_stage(self) -> vk::PipelineStageFlags2 {
        match self {
            Self::Vertex => vk::PipelineStageFlags2::VERTEX_SHADER,
            Self::Fragment => vk::PipelineStageFlags2::FRAGMENT_SHADER,
            Self::Compute => vk::PipelineStageFlags2::COMPUTE_SHADER,
        }
    }
}

/// A scalar or vector member of a uniform block or of the push constants.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Field {
    /// Its name in the source. Empty if the SPIR-V has no names.
    pub name: String,
    /// Its offset in the block, in bytes.
    pub offset: u32,
    /// The type of its components. A `bool` is a `uint`.
    pub numeric: Numeric,
    /// From 1 to 4.
    pub components: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(in crate::gpu) struct Block {
    /// Without a trailing array of open length.
    pub bytes: u32,
    pub fields: Vec<Field>,
}

/// The dimensionality of an image in a shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::gpu) enum Dimension {
    D1,
    D2,
    D3,
    Cube,
}

/// What a shader says of an image, and a view must match.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::gpu) struct ImageType {
    pub dimension: Dimension,
    pub arrayed: bool,
    pub multisampled: bool,
    /// Whether it is sampled with a depth comparison, as a `sampler2DShadow` is.
    pub comparison: bool,
    pub numeric: Numeric,
}

impl ImageType {
    /// That of a `sampler2D`.
    pub const PLAIN: Self = Self {
        dimension: Dimension::D2,
        arrayed: false,
        multisampled: false,
        comparison: false,
        numeric: Numeric::Float,
    };
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::gpu) enum DescriptorKind {
    Sampler,
    Texture {
        image: ImageType,
        combined: bool,
    },
    /// The format is `UNDEFINED` if the shader names none.
    StorageImage {
        image: ImageType,
        format: vk::Format,
    },
    Uniform(Block),
    Storage(Block),
}

impl DescriptorKind {
    pub(in crate::gpu) fn raw(&self) -> vk::DescriptorType {
        match self {
            Self::Sampler => vk::DescriptorType::SAMPLER,
            Self::Texture { combined: true, .. } => vk::DescriptorType::COMBINED_IMAGE_SAMPLER,
            Self::Texture { combined: false, .. } => vk::DescriptorType::SAMPLED_IMAGE,
            Self::StorageImage { .. } => vk::DescriptorType::STORAGE_IMAGE,
            Self::Uniform(_) => vk::DescriptorType::UNIFORM_BUFFER,
            Self::Storage(_) => vk::DescriptorType::STORAGE_BUFFER,
        }
    }
}

#[derive(Clone, Debug)]
pub(in crate::gpu) struct Descriptor {
    pub binding: u32,
    pub name: String,
    pub kind: DescriptorKind,
    pub count: u32,
    pub access: AccessMask,
}

/// One location of a shader's inputs or outputs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Location {
    pub location: u32,
    pub name: String,
    pub numeric: Numeric,
    pub components: u32,
}

#[derive(Clone, Debug)]
pub(super) struct Interface {
    pub stage: Stage,
    pub entry: String,
    /// All in set 0.
    pub descriptors: Vec<Descriptor>,
    pub push: Block,
    pub inputs: Vec<Location>,
    pub outputs: Vec<Location>,
    pub workgroup: [u32; 3],
}

/// Reads the first entry point. An error says what is wrong, without naming the shader.
pub(super) fn reflect(words: &[u32]) -> Result<Interface, String> {
    let entries = spirq::ReflectConfig::new()
        .spv(super::spirv::without_constant_expressions(words))
        .ref_all_rscs(true)
        .reflect()
        .map_err(|e| e.to_string())?;
    let entry = entries.into_iter().next().ok_or("it has no entry point")?;
    let stage = match entry.exec_model {
        ExecutionModel::Vertex => Stage::Vertex,
        ExecutionModel::Fragment => Stage::Fragment,
        ExecutionModel::GLCompute => Stage::Compute,
        other => {
            return Err(format!("it is a {other:?} shader; only vertex, fragment and compute shaders can be used"));
        }
    };
    let mut interface = Interface {
        stage,
        entry: entry.name,
        descriptors: Vec::new(),
        push: Block::default(),
        inputs: Vec::new(),
        outputs: Vec::new(),
        workgroup: [1; 3],
    };
    let sizes =
        entry.exec_modes.iter().find(|m| matches!(m.exec_mode, ExecutionMode::LocalSize | ExecutionMode::LocalSizeId));
    for (size, operand) in interface.workgroup.iter_mut().zip(sizes.into_iter().flat_map(|mode| &mode.operands)) {
        if let ConstantValue::U32(value) = operand.value {
            *size = value;
        }
    }
    for variable in &entry.vars {
        let block_name = variable.ty().as_struct().and_then(|block| block.name());
        let name = variable.name().filter(|name| !name.is_empty()).or(block_name).unwrap_or_default();
        match variable {
            Variable::Input { location, ty, .. } => locations(name, location.loc(), ty, &mut interface.inputs),
            Variable::Output { location, ty, .. } => locations(name, location.loc(), ty, &mut interface.outputs),
            Variable::PushConstant { ty, .. } => interface.push = block(ty),
            Variable::SpecConstant { .. } => {}
            Variable::Descriptor { desc_bind, desc_ty, ty, nbind, .. } => {
                let binding = desc_bind.bind();
                let refuse = |why: &str| format!("binding {binding} ('{name}') {why}");
                if desc_bind.set() != 0 || *nbind == 0 {
                    return Err(refuse("must be in set 0, and have a fixed length if it is an array"));
                }
                if let Some(other) = interface.descriptors.iter().find(|other| other.binding == binding) {
                    return Err(refuse(&format!("has the same number as '{}'; give each its own", other.name)));
                }
                let (kind, access) = descriptor(desc_ty, ty).map_err(refuse)?;
                interface.descriptors.push(Descriptor { binding, name: name.into(), kind, count: *nbind, access });
            }
        }
    }
    Ok(interface)
}

fn descriptor(kind: &DescriptorType, ty: &Type) -> Result<(DescriptorKind, AccessMask), &'static str> {
    const UNKNOWN: &str = "must be an image, a sampler, or a uniform or storage block";
    let dimension = |dim: Dim| match dim {
        Dim::Dim1D => Ok(Dimension::D1),
        Dim::Dim2D => Ok(Dimension::D2),
        Dim::Dim3D => Ok(Dimension::D3),
        Dim::DimCube => Ok(Dimension::Cube),
        _ => Err(UNKNOWN),
    };
    let storage = |access: &AccessType| match access {
        AccessType::ReadOnly => AccessMask::SHADER_STORAGE_READ,
        AccessType::WriteOnly => AccessMask::SHADER_STORAGE_WRITE,
        AccessType::ReadWrite => AccessMask::SHADER_STORAGE_READ | AccessMask::SHADER_STORAGE_WRITE,
    };
    let texture = |image: &SampledImageType, combined: bool| {
        let image = ImageType {
            dimension: dimension(image.dim)?,
            arrayed: image.is_array,
            multisampled: image.is_multisampled,
            comparison: image.is_depth == Some(true),
            numeric: numeric(&image.scalar_ty),
        };
        Ok((DescriptorKind::Texture { image, combined }, AccessMask::SHADER_SAMPLED_READ))
    };
    match (kind, ty) {
        (DescriptorType::Sampler(), _) => Ok((DescriptorKind::Sampler, AccessMask::NONE)),
        (DescriptorType::UniformBuffer(), _) => Ok((DescriptorKind::Uniform(block(ty)), AccessMask::UNIFORM_READ)),
        (DescriptorType::StorageBuffer(access), _) => Ok((DescriptorKind::Storage(block(ty)), storage(access))),
        (_, Type::CombinedImageSampler(combined)) => texture(&combined.sampled_image_ty, true),
        (_, Type::SampledImage(image)) => texture(image, false),
        (DescriptorType::StorageImage(access), Type::StorageImage(image)) => {
            let format = storage_format(image.fmt);
            let suffix = format!("{:?}", image.fmt);
            let numeric = match suffix.strip_suffix('i') {
                Some(rest) if rest.ends_with('u') => Numeric::Uint,
                Some(_) => Numeric::Int,
                None => Numeric::Float,
            };
            let image = ImageType {
                dimension: dimension(image.dim)?,
                arrayed: image.is_array,
                multisampled: image.is_multisampled,
                comparison: false,
                numeric,
            };
            Ok((DescriptorKind::StorageImage { image, format }, storage(access)))
        }
        _ => Err(UNKNOWN),
    }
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

fn numeric(scalar: &ScalarType) -> Numeric {
    match scalar {
        ScalarType::Float { .. } => Numeric::Float,
        ScalarType::Integer { is_signed: true, .. } => Numeric::Int,
        _ => Numeric::Uint,
    }
}

fn vector(ty: &Type) -> Option<(Numeric, u32)> {
    match ty {
        Type::Scalar(scalar) => Some((numeric(scalar), 1)),
        Type::Vector(vector) => Some((numeric(&vector.scalar_ty), vector.nscalar)),
        _ => None,
    }
}

fn block(ty: &Type) -> Block {
    let members = ty.as_struct().map_or(&[][..], |block| &block.members);
    let fields = members.iter().filter_map(|member| {
        let (numeric, components) = vector(&member.ty)?;
        Some(Field {
            name: member.name.clone().unwrap_or_default(),
            offset: member.offset? as u32,
            numeric,
            components,
        })
    });
    let ends = members.iter().filter_map(|member| Some(member.offset? + member.ty.nbyte()?));
    Block { bytes: ends.max().unwrap_or(0) as u32, fields: fields.collect() }
}

/// Adds a variable's locations: one for a vector, and one for each element of a matrix, an array or a block.
fn locations(name: &str, first: u32, ty: &Type, all: &mut Vec<Location>) {
    let parts: Vec<Type> = match ty {
        Type::Matrix(matrix) => vec![Type::Vector(matrix.vector_ty.clone()); matrix.nvector as usize],
        Type::Array(array) => {
            vec![(*array.element_ty).clone(); array.nelement.unwrap_or(0).min(MOST_LOCATIONS) as usize]
        }
        Type::Struct(block) => block.members.iter().map(|member| member.ty.clone()).collect(),
        _ => Vec::new(),
    };
    let start = all.len();
    all.extend(vector(ty).map(|(numeric, components)| Location {
        location: first,
        name: name.into(),
        numeric,
        components,
    }));
    for part in &parts {
        locations(name, first + (all.len() - start) as u32, part, all);
    }
}
