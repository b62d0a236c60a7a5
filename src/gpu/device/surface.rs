//! A window's Vulkan surface.

use std::ffi::CStr;
use std::sync::Arc;

use ash::{ext, khr, vk};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use super::failure::vulkan_error;
use super::instance::Instance;
use crate::error::{Error, Result};

/// A window of any toolkit that has `raw-window-handle`'s traits, such as winit's.
pub trait NativeWindow: HasWindowHandle + HasDisplayHandle + Send + Sync {}

impl<T: HasWindowHandle + HasDisplayHandle + Send + Sync> NativeWindow for T {}

pub(in crate::gpu) struct Surface {
    pub functions: khr::surface::Instance,
    pub raw: vk::SurfaceKHR,
    /// Held, like the instance, so that it outlives the surface.
    pub window: Arc<dyn NativeWindow>,
    _instance: Arc<Instance>,
}

impl Surface {
    /// The instance extensions that a surface of `window` needs.
    pub fn extensions(window: &dyn NativeWindow) -> Result<Vec<&'static CStr>> {
        let display = window.display_handle().map_err(no_handle)?.as_raw();
        let names = ash_window::enumerate_required_extensions(display)
            .map_err(|_| Error::Window("Vulkan has no surface for this kind of window".into()))?;
        // SAFETY: ash-window's names are static C strings.
        Ok(names.iter().map(|&name| unsafe { CStr::from_ptr(name) }).collect())
    }

    /// Those, and the one that lets it offer HDR where the driver has that.
    pub fn wanted_extensions(window: &dyn NativeWindow) -> Result<Vec<&'static CStr>> {
        Ok([Self::extensions(window)?, vec![ext::swapchain_colorspace::NAME]].concat())
    }

    pub fn new(instance: &Arc<Instance>, window: Arc<dyn NativeWindow>) -> Result<Self> {
        let display = window.display_handle().map_err(no_handle)?.as_raw();
        let handle = window.window_handle().map_err(no_handle)?.as_raw();
        if let Some(name) = Self::extensions(&*window)?.into_iter().find(|name| !instance.extensions.contains(name)) {
            let fix = "set DeviceDesc::window, and install a Vulkan driver that has it";
            return Err(Error::Window(format!("presenting to this window needs {name:?}; {fix}")));
        }
        // SAFETY: the extensions are enabled, and the surface holds the window and the instance.
        let raw = unsafe { ash_window::create_surface(&instance.entry, &instance.raw, display, handle, None) };
        let raw = raw.map_err(|result| vulkan_error("vkCreateSurfaceKHR", result))?;
        Ok(Self {
            functions: khr::surface::Instance::new(&instance.entry, &instance.raw),
            raw,
            window,
            _instance: instance.clone(),
        })
    }

    /// Whether a queue family of this instance's device can present here.
    pub fn supports(&self, device: vk::PhysicalDevice, family: u32) -> bool {
        // SAFETY: the device and the surface are of one instance, and the family is one of the device's.
        unsafe { self.functions.get_physical_device_surface_support(device, family, self.raw) }.unwrap_or(false)
    }
}

fn no_handle(error: raw_window_handle::HandleError) -> Error {
    Error::Window(format!("the window has no handle: {error}"))
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: a swapchain holds its surface, so none is left.
        unsafe { self.functions.destroy_surface(self.raw, None) };
    }
}
