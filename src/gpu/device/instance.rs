//! The Vulkan loader and instance, with the validation layer on request.

use std::ffi::{CStr, c_char};

use ash::{ext, khr, vk};

use super::validation::ValidationLog;
use crate::error::{Error, Result};

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";
const INSTALL_A_DRIVER: &str = "install your GPU's Vulkan driver, or Mesa's software one (on Debian and Ubuntu, the \
                                packages libvulkan1 and mesa-vulkan-drivers)";

/// Each is enabled if the loader has it.
const OPTIONAL_EXTENSIONS: [&CStr; 2] = [ext::debug_utils::NAME, khr::portability_enumeration::NAME];

pub(in crate::gpu) struct Instance {
    pub entry: ash::Entry,
    pub raw: ash::Instance,
    pub extensions: Vec<&'static CStr>,
    pub log: ValidationLog,
    pub layer_version: Option<[u32; 3]>,
    /// False if it is the application's, and was adopted.
    pub owned: bool,
    messenger: Option<(ext::debug_utils::Instance, vk::DebugUtilsMessengerEXT)>,
}

/// The error for a Vulkan call that failed.
pub(in crate::gpu) fn failure(call: &'static str, result: vk::Result) -> Error {
    match result {
        vk::Result::ERROR_OUT_OF_HOST_MEMORY | vk::Result::ERROR_OUT_OF_DEVICE_MEMORY => {
            Error::OutOfMemory(call.into())
        }
        vk::Result::ERROR_DEVICE_LOST => Error::DeviceLost,
        vk::Result::ERROR_SURFACE_LOST_KHR => Error::SurfaceLost,
        _ => Error::Vulkan { call, result },
    }
}

pub(in crate::gpu) fn no_driver(cause: impl std::fmt::Display) -> Error {
    Error::NoDevice(format!("no Vulkan driver was found ({cause}); {INSTALL_A_DRIVER}"))
}

pub(in crate::gpu) fn lists(extensions: &[vk::ExtensionProperties], name: &CStr) -> bool {
    extensions.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name))
}

pub(in crate::gpu) fn version_parts(version: u32) -> [u32; 3] {
    [vk::api_version_major(version), vk::api_version_minor(version), vk::api_version_patch(version)]
}

pub(in crate::gpu) fn pointers(names: &[&CStr]) -> Vec<*const c_char> {
    names.iter().map(|name| name.as_ptr()).collect()
}

impl Instance {
    /// The application's instance, of which no extension is assumed.
    pub fn borrowed(entry: ash::Entry, raw: ash::Instance) -> Self {
        Self {
            entry,
            raw,
            extensions: Vec::new(),
            log: ValidationLog::default(),
            layer_version: None,
            owned: false,
            messenger: None,
        }
    }

    /// `for_window` are the extensions that a window's surface needs. Without a window, no display is ever opened.
    pub fn new(validate: bool, for_window: &[&'static CStr]) -> Result<Self> {
        // SAFETY: the system's Vulkan loader is trusted, and `entry` stays alive for as long as the instance does.
        let entry = unsafe { ash::Entry::load() }.map_err(no_driver)?;
        // SAFETY: the call has no preconditions.
        let offered = |layer: Option<&CStr>| unsafe { entry.enumerate_instance_extension_properties(layer) };
        let available = offered(None).map_err(no_driver)?;
        let mut extensions: Vec<&CStr> = OPTIONAL_EXTENSIONS.iter().chain(for_window).copied().collect();
        extensions.retain(|name| lists(&available, name));

        let log = ValidationLog::default();
        let mut messenger_info = log.messenger();
        let enables = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
        let mut features = vk::ValidationFeaturesEXT::default().enabled_validation_features(&enables);
        // Newer layers ignore what shaders read and write unless asked. `values` counts bytes, so set the count.
        let mut shader_accesses = vk::LayerSettingEXT::default()
            .layer_name(VALIDATION_LAYER)
            .setting_name(c"syncval_shader_accesses_heuristic")
            .ty(vk::LayerSettingTypeEXT::BOOL32)
            .values(bytemuck::bytes_of(&vk::TRUE));
        shader_accesses.value_count = 1;
        let mut settings = vk::LayerSettingsCreateInfoEXT::default().settings(std::slice::from_ref(&shader_accesses));

        let application = vk::ApplicationInfo::default().engine_name(c"ashglow").api_version(vk::API_VERSION_1_3);
        let layers = [VALIDATION_LAYER.as_ptr()];
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        if extensions.contains(&khr::portability_enumeration::NAME) {
            info = info.flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
        }
        if validate {
            let from_layer = offered(Some(VALIDATION_LAYER)).map_err(|_| no_layer())?;
            extensions.push(ext::validation_features::NAME);
            info = info.enabled_layer_names(&layers).push_next(&mut features).push_next(&mut messenger_info);
            if lists(&from_layer, ext::layer_settings::NAME) {
                // The layer reads these without the extension being named, and a loader older than it refuses the name.
                info = info.push_next(&mut settings);
            }
        }

        let names = pointers(&extensions);
        // SAFETY: all that `info` points to outlives the call, and `log` is kept for as long as the instance.
        let raw =
            unsafe { entry.create_instance(&info.enabled_extension_names(&names), None) }.map_err(
                |result| match result {
                    vk::Result::ERROR_LAYER_NOT_PRESENT => no_layer(),
                    vk::Result::ERROR_INCOMPATIBLE_DRIVER => no_driver("the loader lists none"),
                    _ => failure("vkCreateInstance", result),
                },
            )?;
        let mut instance = Self { entry, raw, extensions, log, layer_version: None, owned: true, messenger: None };
        if validate {
            // SAFETY: the call has no preconditions.
            let layers = unsafe { instance.entry.enumerate_instance_layer_properties() }.unwrap_or_default();
            let layer = layers.iter().find(|layer| layer.layer_name_as_c_str() == Ok(VALIDATION_LAYER));
            instance.layer_version = layer.map(|layer| version_parts(layer.spec_version));
            let utils = ext::debug_utils::Instance::new(&instance.entry, &instance.raw);
            // SAFETY: the extension is enabled, since the loader provides it. `Drop` destroys the messenger first.
            let messenger = unsafe { utils.create_debug_utils_messenger(&instance.log.messenger(), None) };
            instance.messenger = Some((utils, messenger.map_err(|e| failure("vkCreateDebugUtilsMessengerEXT", e))?));
        }
        Ok(instance)
    }
}

fn no_layer() -> Error {
    let cure = "install the Vulkan SDK or, on Debian and Ubuntu, the package vulkan-validationlayers";
    Error::NoDevice(format!("validation was asked for, but its layer is not installed; {cure}"))
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: the device and every surface hold the instance, so they are gone.
        unsafe {
            if let Some((utils, messenger)) = &self.messenger {
                utils.destroy_debug_utils_messenger(*messenger, None);
            }
            if self.owned {
                self.raw.destroy_instance(None);
            }
        }
    }
}
