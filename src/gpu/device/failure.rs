//! Vulkan's failures as errors.

use ash::vk;

use crate::error::Error;

const INSTALL_A_DRIVER: &str = "install your GPU's Vulkan driver, or Mesa's software one (on Debian and Ubuntu, the \
                                packages libvulkan1 and mesa-vulkan-drivers)";

/// The error for a Vulkan call that failed.
pub(in crate::gpu) fn vulkan_error(call: &'static str, result: vk::Result) -> Error {
    match result {
        vk::Result::ERROR_OUT_OF_HOST_MEMORY | vk::Result::ERROR_OUT_OF_DEVICE_MEMORY => {
            Error::OutOfMemory(call.into())
        }
        vk::Result::ERROR_DEVICE_LOST => Error::DeviceLost,
        vk::Result::ERROR_SURFACE_LOST_KHR => Error::SurfaceLost,
        _ => Error::Vulkan { call, result },
    }
}

/// The error for a machine on which Vulkan does not start.
pub(super) fn no_driver(cause: impl std::fmt::Display) -> Error {
    Error::NoDevice(format!("no Vulkan driver was found ({cause}); {INSTALL_A_DRIVER}"))
}

/// The error for a missing validation layer.
pub(super) fn no_layer() -> Error {
    let fix = "install the Vulkan SDK or, on Debian and Ubuntu, the package vulkan-validationlayers";
    Error::NoDevice(format!("validation was asked for, but its layer is not installed; {fix}"))
}
