//! The description of one entry point, as plain data.

use std::fmt;

use ash::vk::{self, AccessFlags2 as AccessMask};
use spirv::Capability;

use crate::gpu::format::Numeric;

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
    pub(in crate::gpu) fn shader_stage(self) -> vk::ShaderStageFlags {
        match self {
            Self::Vertex => vk::ShaderStageFlags::VERTEX,
            Self::Fragment => vk::ShaderStageFlags::FRAGMENT,
            Self::Compute => vk::ShaderStageFlags::COMPUTE,
        }
    }

    pub(in crate::gpu) fn pipeline_stage(self) -> vk::PipelineStageFlags2 {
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
    StorageTexels {
        format: vk::Format,
        texel_bytes: u64,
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
            Self::StorageTexels { .. } => vk::DescriptorType::STORAGE_TEXEL_BUFFER,
            Self::Uniform(_) => vk::DescriptorType::UNIFORM_BUFFER,
            Self::Storage(_) => vk::DescriptorType::STORAGE_BUFFER,
        }
    }
}

/// Where a descriptor is. `Display` names it in an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::gpu) struct Slot {
    pub set: u32,
    pub binding: u32,
}

impl fmt::Display for Slot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.set > 0 {
            write!(f, "set {}, ", self.set)?;
        }
        write!(f, "binding {}", self.binding)
    }
}

/// One way in which a texture is sampled. An element is `None` if the shader computes its index.
#[derive(Clone, Copy, Debug)]
pub(in crate::gpu) struct Sampling {
    pub element: Option<u32>,
    /// For a combined image sampler, it is the texture's own slot.
    pub sampler: Slot,
    pub sampler_element: Option<u32>,
    /// Whether the texels are compared with a reference depth.
    pub compares: bool,
}

#[derive(Clone, Debug)]
pub(in crate::gpu) struct Descriptor {
    pub set: u32,
    pub binding: u32,
    pub name: String,
    pub kind: DescriptorKind,
    pub count: u32,
    pub access: AccessMask,
    /// Whether it is an array that is indexed by anything but constants.
    pub indexed_dynamically: bool,
    /// The greatest constant that it is indexed by.
    pub highest_index: u64,
    /// For a texture, each way in which the code samples it.
    pub samplings: Vec<Sampling>,
}

impl Descriptor {
    /// The count of an array that has no length. It is greater than any other.
    pub const UNSIZED: u32 = u32::MAX;

    pub fn slot(&self) -> Slot {
        Slot { set: self.set, binding: self.binding }
    }

    pub fn is_unsized(&self) -> bool {
        self.count == Self::UNSIZED
    }

    /// Makes it serve `other` too, which has the same slot in this shader or another. It is `None` if no descriptor
    /// can.
    pub fn merge(&mut self, other: &Self) -> Option<()> {
        use DescriptorKind::{Sampler, Storage, Texture, Uniform};
        let larger = |a: &Block, b: &Block| if a.bytes < b.bytes { b.clone() } else { a.clone() };
        let kind = match (&self.kind, &other.kind) {
            // HLSL's registers t0 and s0 are both binding 0, which a combined image sampler serves.
            (&Texture { image, .. }, Sampler) | (Sampler, &Texture { image, .. }) => Texture { image, combined: true },
            (&Texture { image: a, combined }, &Texture { image: b, combined: other_combined }) => {
                let comparison = a.comparison || b.comparison;
                let image = ImageType { comparison, ..a };
                (image == ImageType { comparison, ..b })
                    .then_some(Texture { image, combined: combined || other_combined })?
            }
            // Each stage may declare only as much of a block as it reads.
            (Uniform(a), Uniform(b)) => Uniform(larger(a, b)),
            (Storage(a), Storage(b)) => Storage(larger(a, b)),
            (a, b) => (a == b).then(|| a.clone())?,
        };
        if self.kind == Sampler && kind != Sampler {
            self.name.clone_from(&other.name);
        }
        self.kind = kind;
        self.count = self.count.max(other.count);
        self.access |= other.access;
        self.indexed_dynamically |= other.indexed_dynamically;
        self.highest_index = self.highest_index.max(other.highest_index);
        self.samplings.extend(&other.samplings);
        Some(())
    }
}

/// The type of a scalar, or of each component of a vector. `Display` gives the Rust type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::gpu) struct Scalar {
    pub numeric: Numeric,
    pub bits: u32,
}

impl Scalar {
    pub const BOOL: Self = Self { numeric: Numeric::Uint, bits: 1 };

    /// A `bool` takes as much as a `VkBool32`.
    pub fn bytes(self) -> u32 {
        if self == Self::BOOL { size_of::<vk::Bool32>() as u32 } else { self.bits.div_ceil(u8::BITS) }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.numeric {
            _ if *self == Self::BOOL => f.write_str("bool"),
            Numeric::Float => write!(f, "f{}", self.bits),
            Numeric::Int => write!(f, "i{}", self.bits),
            Numeric::Uint => write!(f, "u{}", self.bits),
        }
    }
}

#[derive(Clone, Debug)]
pub(in crate::gpu) struct SpecConstant {
    pub id: u32,
    pub name: String,
    pub scalar: Scalar,
}

/// One scalar or vector among a shader's inputs or outputs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::gpu) struct Location {
    pub location: u32,
    pub first_component: u32,
    /// 1 for the second output of dual-source blending, and 0 otherwise.
    pub blend_source: u32,
    pub name: String,
    pub numeric: Numeric,
    pub bits: u32,
    pub components: u32,
}

#[derive(Clone, Debug)]
pub(in crate::gpu) struct Interface {
    pub stage: Stage,
    pub entry: String,
    pub descriptors: Vec<Descriptor>,
    pub push: Block,
    pub inputs: Vec<Location>,
    pub outputs: Vec<Location>,
    pub sets_point_size: bool,
    /// The size of its built-in outputs, which count against the device's locations too.
    pub built_in_output_bytes: u32,
    pub workgroup: [u32; 3],
    pub shared_bytes: u32,
    /// From here on, they are the whole module's, since the driver is given all of it.
    pub constants: Vec<SpecConstant>,
    pub capabilities: Vec<Capability>,
    pub extensions: Vec<String>,
    pub has_std430_uniforms: bool,
    pub has_scalar_layout: bool,
}
