//! Extensions that an application adds to the device that ashglow makes.

use std::ffi::CStr;

use ash::vk;

/// What [`Device::with_extensions`](crate::gpu::Device::with_extensions) enables, beyond what ashglow does.
#[derive(Default)]
pub struct Extensions<'a> {
    /// The device extensions, with all those that they depend on.
    pub names: &'a [&'a CStr],
    /// The extensions' structures of features, such as `vk::PhysicalDeviceShaderClockFeaturesKHR`.
    pub features: Vec<&'a mut dyn vk::ExtendsDeviceCreateInfo>,
    /// The SPIR-V extensions and capabilities that shaders may then declare, such as `"SPV_KHR_shader_clock"` and
    /// `"ShaderClockKHR"`.
    pub spirv: &'a [&'a str],
}
