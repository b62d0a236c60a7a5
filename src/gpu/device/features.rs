//! Vulkan's optional core features: which a device has, and which of those are enabled.

use std::fmt;

use ash::vk;

/// Declares [`Feature`] from groups of `Variant = structure.field "nameInTheSpecification"`.
macro_rules! features {
    ($($policy:ident { $($variant:ident = $structure:ident.$field:ident $name:literal,)+ })+) => {
        /// An optional feature of core Vulkan. `Display` gives its name in the specification.
        ///
        /// A device enables each one that it has, but for a few that only raw commands can use, which
        /// [`DeviceDesc::features`](crate::gpu::DeviceDesc::features) asks for. See
        /// [`Device::has`](crate::gpu::Device::has).
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Feature {
            $($(#[doc = concat!("`", $name, "`.")] $variant,)+)+
        }

        impl Feature {
            /// Every feature.
            pub const ALL: &[Self] = &[$($(Self::$variant,)+)+];

            fn name(self) -> &'static str {
                match self { $($(Self::$variant => $name,)+)+ }
            }

            fn policy(self) -> Policy {
                match self { $($(Self::$variant)|+ => Policy::$policy,)+ }
            }
        }

        impl FeatureStructures {
            fn flag(&mut self, feature: Feature) -> &mut vk::Bool32 {
                match feature { $($(Feature::$variant => &mut self.$structure.$field,)+)+ }
            }
        }
    };
}

/// When a feature that the device has is enabled.
#[derive(Clone, Copy, PartialEq)]
enum Policy {
    /// Always.
    Always,
    /// Unless a test restricts the device to what Vulkan guarantees.
    Unrestricted,
    /// If the application asks.
    OnRequest,
}

features! {
    Always {
        DrawIndirectFirstInstance = core.draw_indirect_first_instance "drawIndirectFirstInstance",
        FullDrawIndexUint32 = core.full_draw_index_uint32 "fullDrawIndexUint32",
        PipelineStatisticsQuery = core.pipeline_statistics_query "pipelineStatisticsQuery",
        ShaderStorageImageExtendedFormats =
            core.shader_storage_image_extended_formats "shaderStorageImageExtendedFormats",
        Multiview = v11.multiview "multiview",
        SeparateDepthStencilLayouts = v12.separate_depth_stencil_layouts "separateDepthStencilLayouts",
        ShaderSubgroupExtendedTypes = v12.shader_subgroup_extended_types "shaderSubgroupExtendedTypes",
        SubgroupBroadcastDynamicId = v12.subgroup_broadcast_dynamic_id "subgroupBroadcastDynamicId",
        UniformBufferStandardLayout = v12.uniform_buffer_standard_layout "uniformBufferStandardLayout",
        VulkanMemoryModel = v12.vulkan_memory_model "vulkanMemoryModel",
        VulkanMemoryModelDeviceScope = v12.vulkan_memory_model_device_scope "vulkanMemoryModelDeviceScope",
        ShaderIntegerDotProduct = v13.shader_integer_dot_product "shaderIntegerDotProduct",
        ShaderZeroInitializeWorkgroupMemory =
            v13.shader_zero_initialize_workgroup_memory "shaderZeroInitializeWorkgroupMemory",
    }
    Unrestricted {
        DepthBiasClamp = core.depth_bias_clamp "depthBiasClamp",
        DepthClamp = core.depth_clamp "depthClamp",
        DualSrcBlend = core.dual_src_blend "dualSrcBlend",
        FillModeNonSolid = core.fill_mode_non_solid "fillModeNonSolid",
        FragmentStoresAndAtomics = core.fragment_stores_and_atomics "fragmentStoresAndAtomics",
        GeometryShader = core.geometry_shader "geometryShader",
        ImageCubeArray = core.image_cube_array "imageCubeArray",
        MultiDrawIndirect = core.multi_draw_indirect "multiDrawIndirect",
        OcclusionQueryPrecise = core.occlusion_query_precise "occlusionQueryPrecise",
        SampleRateShading = core.sample_rate_shading "sampleRateShading",
        SamplerAnisotropy = core.sampler_anisotropy "samplerAnisotropy",
        ShaderClipDistance = core.shader_clip_distance "shaderClipDistance",
        ShaderCullDistance = core.shader_cull_distance "shaderCullDistance",
        ShaderFloat64 = core.shader_float64 "shaderFloat64",
        ShaderImageGatherExtended = core.shader_image_gather_extended "shaderImageGatherExtended",
        ShaderInt16 = core.shader_int16 "shaderInt16",
        ShaderInt64 = core.shader_int64 "shaderInt64",
        ShaderResourceMinLod = core.shader_resource_min_lod "shaderResourceMinLod",
        ShaderResourceResidency = core.shader_resource_residency "shaderResourceResidency",
        ShaderSampledImageArrayDynamicIndexing =
            core.shader_sampled_image_array_dynamic_indexing "shaderSampledImageArrayDynamicIndexing",
        ShaderStorageBufferArrayDynamicIndexing =
            core.shader_storage_buffer_array_dynamic_indexing "shaderStorageBufferArrayDynamicIndexing",
        ShaderStorageImageArrayDynamicIndexing =
            core.shader_storage_image_array_dynamic_indexing "shaderStorageImageArrayDynamicIndexing",
        ShaderStorageImageMultisample = core.shader_storage_image_multisample "shaderStorageImageMultisample",
        ShaderStorageImageReadWithoutFormat =
            core.shader_storage_image_read_without_format "shaderStorageImageReadWithoutFormat",
        ShaderStorageImageWriteWithoutFormat =
            core.shader_storage_image_write_without_format "shaderStorageImageWriteWithoutFormat",
        ShaderUniformBufferArrayDynamicIndexing =
            core.shader_uniform_buffer_array_dynamic_indexing "shaderUniformBufferArrayDynamicIndexing",
        TextureCompressionAstcLdr = core.texture_compression_astc_ldr "textureCompressionASTC_LDR",
        TextureCompressionBc = core.texture_compression_bc "textureCompressionBC",
        TextureCompressionEtc2 = core.texture_compression_etc2 "textureCompressionETC2",
        VertexPipelineStoresAndAtomics = core.vertex_pipeline_stores_and_atomics "vertexPipelineStoresAndAtomics",
        ShaderDrawParameters = v11.shader_draw_parameters "shaderDrawParameters",
        StorageBuffer16BitAccess = v11.storage_buffer16_bit_access "storageBuffer16BitAccess",
        StorageInputOutput16 = v11.storage_input_output16 "storageInputOutput16",
        StoragePushConstant16 = v11.storage_push_constant16 "storagePushConstant16",
        UniformAndStorageBuffer16BitAccess =
            v11.uniform_and_storage_buffer16_bit_access "uniformAndStorageBuffer16BitAccess",
        VariablePointers = v11.variable_pointers "variablePointers",
        VariablePointersStorageBuffer = v11.variable_pointers_storage_buffer "variablePointersStorageBuffer",
        DescriptorBindingPartiallyBound = v12.descriptor_binding_partially_bound "descriptorBindingPartiallyBound",
        DescriptorBindingSampledImageUpdateAfterBind =
            v12.descriptor_binding_sampled_image_update_after_bind "descriptorBindingSampledImageUpdateAfterBind",
        DescriptorBindingVariableDescriptorCount =
            v12.descriptor_binding_variable_descriptor_count "descriptorBindingVariableDescriptorCount",
        DrawIndirectCount = v12.draw_indirect_count "drawIndirectCount",
        RuntimeDescriptorArray = v12.runtime_descriptor_array "runtimeDescriptorArray",
        SamplerMirrorClampToEdge = v12.sampler_mirror_clamp_to_edge "samplerMirrorClampToEdge",
        ScalarBlockLayout = v12.scalar_block_layout "scalarBlockLayout",
        ShaderBufferInt64Atomics = v12.shader_buffer_int64_atomics "shaderBufferInt64Atomics",
        ShaderFloat16 = v12.shader_float16 "shaderFloat16",
        ShaderInt8 = v12.shader_int8 "shaderInt8",
        ShaderOutputLayer = v12.shader_output_layer "shaderOutputLayer",
        ShaderOutputViewportIndex = v12.shader_output_viewport_index "shaderOutputViewportIndex",
        ShaderSampledImageArrayNonUniformIndexing =
            v12.shader_sampled_image_array_non_uniform_indexing "shaderSampledImageArrayNonUniformIndexing",
        ShaderSharedInt64Atomics = v12.shader_shared_int64_atomics "shaderSharedInt64Atomics",
        ShaderStorageBufferArrayNonUniformIndexing =
            v12.shader_storage_buffer_array_non_uniform_indexing "shaderStorageBufferArrayNonUniformIndexing",
        ShaderStorageImageArrayNonUniformIndexing =
            v12.shader_storage_image_array_non_uniform_indexing "shaderStorageImageArrayNonUniformIndexing",
        ShaderUniformBufferArrayNonUniformIndexing =
            v12.shader_uniform_buffer_array_non_uniform_indexing "shaderUniformBufferArrayNonUniformIndexing",
        StorageBuffer8BitAccess = v12.storage_buffer8_bit_access "storageBuffer8BitAccess",
        StoragePushConstant8 = v12.storage_push_constant8 "storagePushConstant8",
        UniformAndStorageBuffer8BitAccess =
            v12.uniform_and_storage_buffer8_bit_access "uniformAndStorageBuffer8BitAccess",
    }
    OnRequest {
        AlphaToOne = core.alpha_to_one "alphaToOne",
        DepthBounds = core.depth_bounds "depthBounds",
        LargePoints = core.large_points "largePoints",
        LogicOp = core.logic_op "logicOp",
        MultiViewport = core.multi_viewport "multiViewport",
        TessellationShader = core.tessellation_shader "tessellationShader",
        WideLines = core.wide_lines "wideLines",
        SamplerYcbcrConversion = v11.sampler_ycbcr_conversion "samplerYcbcrConversion",
        BufferDeviceAddress = v12.buffer_device_address "bufferDeviceAddress",
        SamplerFilterMinmax = v12.sampler_filter_minmax "samplerFilterMinmax",
        ComputeFullSubgroups = v13.compute_full_subgroups "computeFullSubgroups",
        InlineUniformBlock = v13.inline_uniform_block "inlineUniformBlock",
        SubgroupSizeControl = v13.subgroup_size_control "subgroupSizeControl",
    }
}

impl Feature {
    /// Whether a device that has it enables it only if the application asks.
    pub(super) fn is_on_request(self) -> bool {
        self.policy() == Policy::OnRequest
    }
}

impl fmt::Display for Feature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A set of features, with one bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct FeatureSet(u128);
const _: () = assert!(Feature::ALL.len() <= u128::BITS as usize);

impl FeatureSet {
    /// What a device of Vulkan 1.3 or later offers. If `restricted`, it offers little more than Vulkan guarantees.
    ///
    /// # Safety
    /// `device` must be of `instance`, and have Vulkan 1.3.
    pub unsafe fn query(instance: &ash::Instance, device: vk::PhysicalDevice, restricted: bool) -> Self {
        let mut offered = FeatureStructures::default();
        let mut head = vk::PhysicalDeviceFeatures2::default()
            .push_next(&mut offered.v11)
            .push_next(&mut offered.v12)
            .push_next(&mut offered.v13);
        // SAFETY: by the caller's promise; and each structure is core in Vulkan 1.3.
        unsafe { instance.get_physical_device_features2(device, &mut head) };
        offered.core = head.features;

        let is_hidden = |feature: Feature| restricted && feature.policy() != Policy::Always;
        let all = Feature::ALL.iter().copied();
        all.filter(|&feature| *offered.flag(feature) == vk::TRUE && !is_hidden(feature)).collect()
    }

    pub fn contains(self, feature: Feature) -> bool {
        self.0 & (1 << feature as u32) != 0
    }

    /// Those of this set that a device enables, if the application asks for `requested`.
    pub fn to_enable(self, requested: &[Feature]) -> Self {
        self.iter().filter(|feature| !feature.is_on_request() || requested.contains(feature)).collect()
    }

    fn iter(self) -> impl Iterator<Item = Feature> {
        Feature::ALL.iter().copied().filter(move |&feature| self.contains(feature))
    }
}

impl FromIterator<Feature> for FeatureSet {
    fn from_iter<I: IntoIterator<Item = Feature>>(features: I) -> Self {
        Self(features.into_iter().fold(0, |bits, feature| bits | (1 << feature as u32)))
    }
}

/// The structures in which Vulkan lists its core features.
#[derive(Default)]
pub(super) struct FeatureStructures {
    pub core: vk::PhysicalDeviceFeatures,
    pub v11: vk::PhysicalDeviceVulkan11Features<'static>,
    pub v12: vk::PhysicalDeviceVulkan12Features<'static>,
    pub v13: vk::PhysicalDeviceVulkan13Features<'static>,
}

impl FeatureStructures {
    pub fn enable(&mut self, features: FeatureSet) {
        for feature in features.iter() {
            *self.flag(feature) = vk::TRUE;
        }
    }
}
