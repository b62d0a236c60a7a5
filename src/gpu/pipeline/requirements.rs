//! Holds what a shader needs against what its device has, so that the driver never sees a shader that it may not run.

use ash::vk::{self, AccessFlags2 as AccessMask, SubgroupFeatureFlags as Subgroup};
use spirv::Capability;

use super::reflect::{Descriptor, DescriptorKind, Interface, Location, Stage};
use super::shader::Shader;
use crate::error::{Error, Result};
use crate::gpu::device::features::Feature;
use crate::gpu::device::logical::Device;

/// The most descriptors in one shader, apart from texture tables. It is ashglow's own limit.
pub(super) const MOST_DESCRIPTORS_IN_A_SHADER: u32 = 128;

/// The SPIR-V extensions that Vulkan 1.3 accepts with no extension of its own. Their capabilities may need features.
const CORE_EXTENSIONS: [&str; 18] = [
    "SPV_EXT_demote_to_helper_invocation",
    "SPV_EXT_descriptor_indexing",
    "SPV_EXT_physical_storage_buffer",
    "SPV_EXT_shader_viewport_index_layer",
    "SPV_KHR_16bit_storage",
    "SPV_KHR_8bit_storage",
    "SPV_KHR_device_group",
    "SPV_KHR_float_controls",
    "SPV_KHR_integer_dot_product",
    "SPV_KHR_multiview",
    "SPV_KHR_no_integer_wrap_decoration",
    "SPV_KHR_non_semantic_info",
    "SPV_KHR_physical_storage_buffer",
    "SPV_KHR_shader_draw_parameters",
    "SPV_KHR_storage_buffer_storage_class",
    "SPV_KHR_terminate_invocation",
    "SPV_KHR_variable_pointers",
    "SPV_KHR_vulkan_memory_model",
];

/// What Vulkan asks of a device before a shader may declare a capability.
enum Requirement {
    Nothing,
    Feature(Feature),
    Subgroup(Subgroup),
    Extension,
}

pub(super) fn check_requirements(device: &Device, shader: &Shader) -> Result<()> {
    let interface = shader.interface();
    let label = shader.label();
    for &capability in &interface.capabilities {
        check_capability(device, shader, capability)?;
    }
    let is_known = |name: &str| CORE_EXTENSIONS.contains(&name) || device.accepts_spirv(name);
    if let Some(name) = interface.extensions.iter().find(|name| !is_known(name)) {
        return Err(needs_extension(shader, name));
    }
    if interface.has_scalar_layout {
        device.require(Feature::ScalarBlockLayout, format_args!("shader '{label}': the layout of a block"))?;
    } else if interface.has_std430_uniforms && !device.has(Feature::ScalarBlockLayout) {
        device
            .require(Feature::UniformBufferStandardLayout, format_args!("shader '{label}': the layout of a block"))?;
    }
    for descriptor in &interface.descriptors {
        check_descriptor(device, shader, descriptor)?;
    }
    check_limits(device, shader)
}

fn check_capability(device: &Device, shader: &Shader, capability: Capability) -> Result<()> {
    let label = shader.label();
    let name = format!("{capability:?}");
    match requirement(capability) {
        Requirement::Nothing => Ok(()),
        Requirement::Feature(feature) => {
            device.require(feature, format_args!("shader '{label}': the capability {name}"))
        }
        Requirement::Subgroup(operations) => {
            let limits = device.limits();
            let stage = shader.stage();
            if limits.subgroup_operations.contains(operations) && limits.subgroup_stages.contains(stage.shader_stage())
            {
                return Ok(());
            }
            Err(Error::Unsupported(format!(
                "shader '{label}' needs the capability {name}, which this device does not have in {stage:?} shaders"
            )))
        }
        Requirement::Extension if device.accepts_spirv(&name) => Ok(()),
        Requirement::Extension => Err(needs_extension(shader, &format!("the capability {name}"))),
    }
}

fn needs_extension(shader: &Shader, what: &str) -> Error {
    Error::Unsupported(format!(
        "shader '{}' needs {what}, which ashglow does not enable; if the device has it, see Device::with_extensions",
        shader.label()
    ))
}

/// The table of capabilities in the specification's appendix "Vulkan Environment for SPIR-V", for Vulkan 1.3.
fn requirement(capability: Capability) -> Requirement {
    use Capability as C;
    let feature = match capability {
        C::Matrix | C::Shader | C::InputAttachment | C::Sampled1D | C::Image1D | C::SampledBuffer | C::ImageBuffer => {
            return Requirement::Nothing;
        }
        C::ImageQuery | C::DerivativeControl | C::DeviceGroup | C::ShaderNonUniform | C::DemoteToHelperInvocation => {
            return Requirement::Nothing;
        }
        // Since Vulkan 1.3 these depend on the image, and Slang declares the last two whether it needs them or not.
        C::StorageImageExtendedFormats | C::StorageImageReadWithoutFormat | C::StorageImageWriteWithoutFormat => {
            return Requirement::Nothing;
        }
        C::GroupNonUniform => return Requirement::Subgroup(Subgroup::BASIC),
        C::GroupNonUniformArithmetic => return Requirement::Subgroup(Subgroup::ARITHMETIC),
        C::GroupNonUniformBallot => return Requirement::Subgroup(Subgroup::BALLOT),
        C::GroupNonUniformClustered => return Requirement::Subgroup(Subgroup::CLUSTERED),
        C::GroupNonUniformQuad => return Requirement::Subgroup(Subgroup::QUAD),
        C::GroupNonUniformShuffle => return Requirement::Subgroup(Subgroup::SHUFFLE),
        C::GroupNonUniformShuffleRelative => return Requirement::Subgroup(Subgroup::SHUFFLE_RELATIVE),
        C::GroupNonUniformVote => return Requirement::Subgroup(Subgroup::VOTE),

        C::ClipDistance => Feature::ShaderClipDistance,
        C::CullDistance => Feature::ShaderCullDistance,
        C::DotProduct | C::DotProductInputAll | C::DotProductInput4x8Bit | C::DotProductInput4x8BitPacked => {
            Feature::ShaderIntegerDotProduct
        }
        C::DrawParameters => Feature::ShaderDrawParameters,
        C::Float16 => Feature::ShaderFloat16,
        C::Float64 => Feature::ShaderFloat64,
        // A fragment shader declares this to read `gl_PrimitiveID`.
        C::Geometry => Feature::GeometryShader,
        C::ImageCubeArray | C::SampledCubeArray => Feature::ImageCubeArray,
        C::ImageGatherExtended => Feature::ShaderImageGatherExtended,
        C::ImageMSArray | C::StorageImageMultisample => Feature::ShaderStorageImageMultisample,
        C::Int8 => Feature::ShaderInt8,
        C::Int16 => Feature::ShaderInt16,
        C::Int64 => Feature::ShaderInt64,
        C::Int64Atomics => Feature::ShaderBufferInt64Atomics,
        C::InterpolationFunction | C::SampleRateShading => Feature::SampleRateShading,
        C::MinLod => Feature::ShaderResourceMinLod,
        C::MultiView => Feature::Multiview,
        C::MultiViewport => Feature::MultiViewport,
        C::PhysicalStorageBufferAddresses => Feature::BufferDeviceAddress,
        C::RuntimeDescriptorArray => Feature::RuntimeDescriptorArray,
        C::SampledImageArrayDynamicIndexing => Feature::ShaderSampledImageArrayDynamicIndexing,
        C::SampledImageArrayNonUniformIndexing => Feature::ShaderSampledImageArrayNonUniformIndexing,
        C::ShaderLayer => Feature::ShaderOutputLayer,
        C::ShaderViewportIndex => Feature::ShaderOutputViewportIndex,
        C::SparseResidency => Feature::ShaderResourceResidency,
        C::StorageBuffer8BitAccess => Feature::StorageBuffer8BitAccess,
        C::StorageBuffer16BitAccess => Feature::StorageBuffer16BitAccess,
        C::StorageBufferArrayDynamicIndexing => Feature::ShaderStorageBufferArrayDynamicIndexing,
        C::StorageBufferArrayNonUniformIndexing => Feature::ShaderStorageBufferArrayNonUniformIndexing,
        C::StorageImageArrayDynamicIndexing => Feature::ShaderStorageImageArrayDynamicIndexing,
        C::StorageImageArrayNonUniformIndexing => Feature::ShaderStorageImageArrayNonUniformIndexing,
        C::StorageInputOutput16 => Feature::StorageInputOutput16,
        C::StoragePushConstant8 => Feature::StoragePushConstant8,
        C::StoragePushConstant16 => Feature::StoragePushConstant16,
        C::Tessellation => Feature::TessellationShader,
        C::UniformAndStorageBuffer8BitAccess => Feature::UniformAndStorageBuffer8BitAccess,
        C::UniformAndStorageBuffer16BitAccess => Feature::UniformAndStorageBuffer16BitAccess,
        C::UniformBufferArrayDynamicIndexing => Feature::ShaderUniformBufferArrayDynamicIndexing,
        C::UniformBufferArrayNonUniformIndexing => Feature::ShaderUniformBufferArrayNonUniformIndexing,
        C::VariablePointers => Feature::VariablePointers,
        C::VariablePointersStorageBuffer => Feature::VariablePointersStorageBuffer,
        C::VulkanMemoryModel => Feature::VulkanMemoryModel,
        C::VulkanMemoryModelDeviceScope => Feature::VulkanMemoryModelDeviceScope,
        _ => return Requirement::Extension,
    };
    Requirement::Feature(feature)
}

/// What a resource needs that compilers declare no capability for.
fn check_descriptor(device: &Device, shader: &Shader, descriptor: &Descriptor) -> Result<()> {
    let require = |feature: Feature, why: &str| {
        let Descriptor { name, .. } = descriptor;
        device.require(feature, format_args!("shader '{}': {} ('{name}'), {why},", shader.label(), descriptor.slot()))
    };
    let reads = descriptor.access.contains(AccessMask::SHADER_STORAGE_READ);
    let writes = descriptor.access.contains(AccessMask::SHADER_STORAGE_WRITE);
    match shader.stage() {
        Stage::Vertex if writes => require(Feature::VertexPipelineStoresAndAtomics, "unless it is declared readonly")?,
        Stage::Fragment if writes => require(Feature::FragmentStoresAndAtomics, "unless it is declared readonly")?,
        _ => {}
    }
    if let DescriptorKind::StorageImage { format: vk::Format::UNDEFINED, .. } = descriptor.kind {
        let why = "unless it has a format qualifier like rgba8";
        if reads {
            require(Feature::ShaderStorageImageReadWithoutFormat, why)?;
        }
        if writes {
            require(Feature::ShaderStorageImageWriteWithoutFormat, why)?;
        }
    }
    if descriptor.is_unsized() {
        require(Feature::RuntimeDescriptorArray, "which has no length")?;
        require(Feature::DescriptorBindingSampledImageUpdateAfterBind, "which has no length")?;
        require(Feature::DescriptorBindingVariableDescriptorCount, "which has no length")?;
    }
    if descriptor.indexed_dynamically {
        let feature = match descriptor.kind {
            DescriptorKind::Sampler | DescriptorKind::Texture { .. } => Feature::ShaderSampledImageArrayDynamicIndexing,
            DescriptorKind::StorageImage { .. } => Feature::ShaderStorageImageArrayDynamicIndexing,
            // They are never in an array.
            DescriptorKind::StorageTexels { .. } => return Ok(()),
            DescriptorKind::Uniform(_) => Feature::ShaderUniformBufferArrayDynamicIndexing,
            DescriptorKind::Storage(_) => Feature::ShaderStorageBufferArrayDynamicIndexing,
        };
        require(feature, "unless its indices are constants")?;
    }
    Ok(())
}

fn check_limits(device: &Device, shader: &Shader) -> Result<()> {
    const LOCATION_BYTES: u32 = 16;
    let Interface { descriptors, push, inputs, outputs, workgroup: [x, y, z], shared_bytes, .. } = shader.interface();
    let limits = device.limits();
    let count = |wanted: fn(&DescriptorKind) -> bool| {
        let sized = descriptors.iter().filter(|descriptor| wanted(&descriptor.kind) && !descriptor.is_unsized());
        sized.fold(0_u32, |sum, descriptor| sum.saturating_add(descriptor.count))
    };
    let locations = |all: &[Location]| all.iter().map(|used| used.location + 1).max().unwrap_or(0);
    let varyings = match shader.stage() {
        Stage::Vertex => locations(outputs) + shader.interface().built_in_output_bytes.div_ceil(LOCATION_BYTES),
        _ => locations(inputs),
    };
    let figures = [
        ("descriptors", count(|_| true), MOST_DESCRIPTORS_IN_A_SHADER),
        ("textures", count(|kind| matches!(kind, DescriptorKind::Texture { .. })), limits.sampled_images),
        (
            "samplers",
            count(|kind| matches!(kind, DescriptorKind::Sampler | DescriptorKind::Texture { combined: true, .. })),
            limits.sampled_images,
        ),
        (
            "storage images",
            count(|kind| matches!(kind, DescriptorKind::StorageImage { .. } | DescriptorKind::StorageTexels { .. })),
            limits.storage_images,
        ),
        ("uniform blocks", count(|kind| matches!(kind, DescriptorKind::Uniform(_))), limits.uniform_buffers),
        ("storage blocks", count(|kind| matches!(kind, DescriptorKind::Storage(_))), limits.storage_buffers),
        ("bytes of push constants", push.bytes, limits.push_constant_bytes),
        ("locations between its stages, with the built-in ones", varyings, limits.varyings),
        ("invocations in a workgroup", x.saturating_mul(*y).saturating_mul(*z), limits.workgroup_invocations),
        ("invocations along x", *x, limits.workgroup_size[0]),
        ("invocations along y", *y, limits.workgroup_size[1]),
        ("invocations along z", *z, limits.workgroup_size[2]),
        ("bytes of shared memory", *shared_bytes, limits.shared_bytes),
    ];
    if let Some((what, used, most)) = figures.into_iter().find(|(_, used, most)| used > most) {
        return Err(Error::Limit(format!("shader '{}' has {used} {what}; the device allows {most}", shader.label())));
    }
    Ok(())
}
