//! Makes a forgiving device act as a strict or a failing one, so that tests reach the code for those.

use ash::vk;
use parking_lot::Mutex;

use super::adapter::AdapterKind;

/// Things that a device pretends not to have. Tests set these to run the fallbacks that other devices need.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Restrictions {
    /// Offer only [`Limits::GUARANTEED`](crate::gpu::Limits::GUARANTEED), and no blending or filtering of 32-bit floats.
    pub guaranteed_limits: bool,
    /// Hide this Vulkan format: one of the two depth-stencil formats, or a window's preferred one.
    pub without_format: Option<vk::Format>,
    /// Offer no multisampling of integer formats.
    pub without_integer_samples: bool,
    /// Keep only this many bits of each timestamp. Zero means no timestamps.
    pub timestamp_bits: Option<u32>,
    /// Claim to be this kind of device.
    pub kind: Option<AdapterKind>,
}

/// A failure that is due at a later Vulkan call.
#[derive(Default)]
pub(in crate::gpu) struct Faults(Mutex<Option<Fault>>);

struct Fault {
    call: Option<&'static str>,
    skip: u32,
    result: vk::Result,
}

impl Faults {
    pub fn arm(&self, call: Option<&'static str>, skip: u32, result: vk::Result) {
        *self.0.lock() = Some(Fault { call, skip, result });
    }

    pub fn disarm(&self) -> bool {
        self.0.lock().take().is_some()
    }

    /// Counts a call, and returns the failure if its turn has come.
    pub fn due(&self, call: &'static str) -> Option<vk::Result> {
        let mut armed = self.0.lock();
        let fault = armed.as_mut().filter(|fault| fault.call.is_none_or(|name| name == call))?;
        if fault.skip > 0 {
            fault.skip -= 1;
            return None;
        }
        armed.take().map(|fault| fault.result)
    }
}
