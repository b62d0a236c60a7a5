//! Collects what the validation layer says.

use std::ffi::c_void;
use std::io::Write;
use std::sync::Arc;

use ash::vk;
use parking_lot::Mutex;

use crate::error::{Error, Result};

/// A program that never reads its log must not run out of memory.
const MOST_MESSAGES: usize = 100;

/// Warnings that are no fault of the program. The specification lets a shader write an output that nothing reads, as
/// one that serves several pipelines often does; and the second is about a call that old loaders make themselves.
const HARMLESS_IDS: [&str; 2] = ["OutputNotConsumed", "WARNING-vkGetDeviceProcAddr-device"];

/// The validation layer's warnings and errors. It outlives its device, so that it also holds reports of leaks.
///
/// Messages that nobody has taken by the time the last handle is dropped go to standard error.
#[derive(Clone, Debug, Default)]
pub struct ValidationLog(Arc<Messages>);

#[derive(Debug, Default)]
struct Messages(Mutex<Vec<String>>);

impl Drop for Messages {
    fn drop(&mut self) {
        if !self.0.get_mut().is_empty() {
            let _ = writeln!(std::io::stderr(), "{}", Error::Validation(std::mem::take(self.0.get_mut())));
        }
    }
}

impl ValidationLog {
    /// Removes and returns the messages so far.
    pub fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.0.0.lock())
    }

    /// Removes the messages so far, and returns them as an error if there are any.
    pub fn check(&self) -> Result<()> {
        let messages = self.take();
        if messages.is_empty() { Ok(()) } else { Err(Error::Validation(messages)) }
    }

    /// Whether this is the only handle left, which means that the device and all its resources have been destroyed.
    pub fn is_last(&self) -> bool {
        Arc::strong_count(&self.0) == 1
    }

    /// Describes a messenger that writes here. A clone of the log must outlive that messenger.
    pub(in crate::gpu) fn messenger_info(&self) -> vk::DebugUtilsMessengerCreateInfoEXT<'static> {
        type Severity = vk::DebugUtilsMessageSeverityFlagsEXT;
        type MessageType = vk::DebugUtilsMessageTypeFlagsEXT;
        vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::WARNING | Severity::ERROR)
            .message_type(MessageType::VALIDATION | MessageType::PERFORMANCE)
            .pfn_user_callback(Some(collect))
            .user_data(Arc::as_ptr(&self.0).cast_mut().cast())
    }
}

/// # Safety
/// `data` must be valid, and `log` must be the user data from `messenger_info`, of a log that is still alive.
unsafe extern "system" fn collect(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    log: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes data that is valid during the call.
    let data = unsafe { &*data };
    // SAFETY: the instance keeps the log for as long as any messenger, and the log is only ever shared.
    let log = unsafe { &*log.cast::<Messages>() };
    // SAFETY: both strings are null or end in NUL.
    let (id, text) = unsafe { (data.message_id_name_as_c_str(), data.message_as_c_str()) };
    let id = id.unwrap_or_default().to_string_lossy();
    let text = text.unwrap_or_default().to_string_lossy();

    let mut messages = log.0.lock();
    if !is_harmless(&id, &text) && messages.len() < MOST_MESSAGES {
        messages.push(format!("{id}: {text}"));
    }
    vk::FALSE
}

fn is_harmless(id: &str, text: &str) -> bool {
    // Older layers take an attachment that is absent for one of the wrong type.
    let absent_attachment = text.contains("of type `VK_FORMAT_UNDEFINED` does not match");
    absent_attachment || HARMLESS_IDS.iter().any(|harmless| id.contains(harmless))
}
