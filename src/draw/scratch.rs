//! A buffer for one pass to hand its results to the next.

use crate::Result;
use crate::gpu::{Buffer, Device};

/// It is kept from frame to frame, and replaced when it is too small.
#[derive(Default)]
pub(super) struct Scratch(Option<Buffer>);

impl Scratch {
    /// A buffer of at least `bytes`. What it holds is of no use.
    pub fn get(&mut self, device: &Device, label: &str, bytes: usize) -> Result<Buffer> {
        match &self.0 {
            Some(buffer) if buffer.size() >= bytes as u64 => Ok(buffer.clone()),
            _ => Ok(self.0.insert(Buffer::new(device, label, bytes as u64)?).clone()),
        }
    }
}
