//! The part that images and buffers have in common.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;

use super::raw_buffer::RawBuffer;
use crate::gpu::device::logical::Device;
use crate::gpu::sync::access::Access;
use crate::gpu::sync::history::AccessHistory;
use crate::gpu::sync::state::{Contents, ResourceState};
use crate::gpu::sync::subresources::Subresources;
use crate::gpu::sync::tracker::CommittedState;

pub(in crate::gpu) struct ResourceHeader {
    pub device: Device,
    pub label: Arc<str>,
    pub committed: CommittedState,
    /// The data that it was made with, until a frame that uploads or replaces that is submitted.
    staging: Mutex<Option<Arc<RawBuffer>>>,
    /// Whether the host may be reading it, so that no command can use it any more.
    handed_to_host: AtomicBool,
}

impl ResourceHeader {
    /// For a new resource, which will hold what `staging` does, or else its clear value.
    pub(super) fn new(device: &Device, label: &str, all: Subresources, staging: Option<RawBuffer>) -> Self {
        let contents = if staging.is_some() { Contents::AwaitingUpload } else { Contents::Blank };
        Self {
            device: device.clone(),
            label: label.into(),
            committed: CommittedState::new(all, ResourceState { history: AccessHistory::default(), contents }),
            staging: Mutex::new(staging.map(Arc::new)),
            handed_to_host: AtomicBool::new(false),
        }
    }

    /// For a resource that something else has already written.
    pub(super) fn written(device: &Device, label: &str, all: Subresources, last_write: Access) -> Self {
        let state = ResourceState { history: AccessHistory::after(last_write), contents: Contents::Written };
        Self { committed: CommittedState::new(all, state), ..Self::new(device, label, all, None) }
    }

    pub fn staging(&self) -> Option<Arc<RawBuffer>> {
        self.staging.lock().clone()
    }

    pub(super) fn release_staging(&self) {
        *self.staging.lock() = None;
    }

    pub fn is_handed_to_host(&self) -> bool {
        self.handed_to_host.load(Ordering::Relaxed)
    }

    pub fn mark_handed_to_host(&self) {
        self.handed_to_host.store(true, Ordering::Relaxed);
    }
}
