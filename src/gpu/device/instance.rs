//! The Vulkan loader and instance, with the validation layer on request.

use std::ffi::{CStr, c_char};

use ash::{ext, khr, vk};

use super::failure::{no_driver, no_layer, vulkan_error};
use super::validation::ValidationLog;
use crate::error::Result;

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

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

pub(in crate::gpu) fn has_extension(extensions: &[vk::ExtensionProperties], name: &CStr) -> bool {
    extensions.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name))
}

pub(super) fn version_parts(version: u32) -> [u32; 3] {
    [vk::api_version_major(version), vk::api_version_minor(version), vk::api_version_patch(version)]
}

pub(super) fn name_pointers(names: &[&CStr]) -> Vec<*const c_char> {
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
        let available = unsafe { entry.enumerate_instance_extension_properties(None) }.map_err(no_driver)?;
        let mut extensions = [&OPTIONAL_EXTENSIONS, for_window].concat();
        extensions.retain(|name| has_extension(&available, name));
        if validate {
            extensions.push(ext::validation_features::NAME);
        }

        let log = ValidationLog::default();
        // SAFETY: the instance keeps the log, and is destroyed before its fields are.
        let raw = unsafe { create_instance(&entry, &extensions, validate.then_some(&log)) }?;
        let mut instance = Self { entry, raw, extensions, log, layer_version: None, owned: true, messenger: None };
        if validate {
            instance.layer_version = layer_version(&instance.entry);
            instance.listen_to_layer()?;
        }
        Ok(instance)
    }

    /// The messenger that was given to `vkCreateInstance` hears only of the instance's creation and destruction.
    fn listen_to_layer(&mut self) -> Result<()> {
        let functions = ext::debug_utils::Instance::new(&self.entry, &self.raw);
        // SAFETY: the extension is enabled, since the loader provides it. `Drop` destroys the messenger before the log.
        let messenger = unsafe { functions.create_debug_utils_messenger(&self.log.messenger_info(), None) }
            .map_err(|result| vulkan_error("vkCreateDebugUtilsMessengerEXT", result))?;
        self.messenger = Some((functions, messenger));
        Ok(())
    }
}

/// With a log, the validation layer is on, and checks synchronization too.
///
/// # Safety
/// The log must outlive the instance.
unsafe fn create_instance(
    entry: &ash::Entry,
    extensions: &[&CStr],
    log: Option<&ValidationLog>,
) -> Result<ash::Instance> {
    let application = vk::ApplicationInfo::default().engine_name(c"ashglow").api_version(vk::API_VERSION_1_3);
    let names = name_pointers(extensions);
    let mut info = vk::InstanceCreateInfo::default().application_info(&application).enabled_extension_names(&names);
    if extensions.contains(&khr::portability_enumeration::NAME) {
        info = info.flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
    }

    let layers = [VALIDATION_LAYER.as_ptr()];
    let enables = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
    let mut features = vk::ValidationFeaturesEXT::default().enabled_validation_features(&enables);
    // Newer layers ignore what shaders read and write unless asked.
    let settings = [enabled_setting(c"syncval_shader_accesses_heuristic")];
    let mut settings = vk::LayerSettingsCreateInfoEXT::default().settings(&settings);
    let mut messenger = log.map(ValidationLog::messenger_info);
    if let Some(messenger) = &mut messenger {
        // SAFETY: the call has no preconditions.
        let of_layer = unsafe { entry.enumerate_instance_extension_properties(Some(VALIDATION_LAYER)) };
        let of_layer = of_layer.map_err(|_| no_layer())?;
        info = info.enabled_layer_names(&layers).push_next(&mut features).push_next(messenger);
        if has_extension(&of_layer, ext::layer_settings::NAME) {
            // The layer reads these without the extension being named, and a loader older than it refuses the name.
            info = info.push_next(&mut settings);
        }
    }

    // SAFETY: all that `info` points to outlives the call, and the caller keeps the log alive after it.
    unsafe { entry.create_instance(&info, None) }.map_err(|result| match result {
        vk::Result::ERROR_LAYER_NOT_PRESENT => no_layer(),
        vk::Result::ERROR_INCOMPATIBLE_DRIVER => no_driver("the loader lists none"),
        _ => vulkan_error("vkCreateInstance", result),
    })
}

fn enabled_setting(name: &'static CStr) -> vk::LayerSettingEXT<'static> {
    let setting = vk::LayerSettingEXT::default()
        .layer_name(VALIDATION_LAYER)
        .setting_name(name)
        .ty(vk::LayerSettingTypeEXT::BOOL32)
        .values(bytemuck::bytes_of(&vk::TRUE));
    // ash's `values` sets the count to the number of bytes.
    vk::LayerSettingEXT { value_count: 1, ..setting }
}

fn layer_version(entry: &ash::Entry) -> Option<[u32; 3]> {
    // SAFETY: the call has no preconditions.
    let layers = unsafe { entry.enumerate_instance_layer_properties() }.ok()?;
    let layer = layers.iter().find(|layer| layer.layer_name_as_c_str() == Ok(VALIDATION_LAYER))?;
    Some(version_parts(layer.spec_version))
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: the device and every surface hold the instance, so they are gone.
        unsafe {
            if let Some((functions, messenger)) = &self.messenger {
                functions.destroy_debug_utils_messenger(*messenger, None);
            }
            if self.owned {
                self.raw.destroy_instance(None);
            }
        }
    }
}
