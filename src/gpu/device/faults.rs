//! Makes a Vulkan call fail on request, so that tests reach the code for that.

use ash::vk;
use parking_lot::Mutex;

/// A failure that is due at a later Vulkan call.
#[derive(Default)]
pub(super) struct Faults(Mutex<Option<Fault>>);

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
