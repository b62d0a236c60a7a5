//! Each resource's state as of the last submit, and a frame's own table of changes to it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use parking_lot::Mutex;

use super::access::History;
use crate::gpu::command::usage::Resource;
use crate::gpu::device::logical::Device;
use crate::gpu::resource::buffer::{Buffer, RawBuffer};
use crate::gpu::resource::image::Image;

/// What a resource's memory holds.
#[derive(Clone, Default)]
pub(in crate::gpu) enum Contents {
    /// Nothing yet. It must be cleared before it is read.
    #[default]
    Blank,
    /// Nothing yet. This buffer must be copied into it before it is read.
    Staged(Arc<RawBuffer>),
    /// Its clear value, since it was read while blank.
    Cleared,
    /// What its multisampled twin resolved to.
    Resolved,
    /// What was last written.
    Written,
}

#[derive(Clone, Default)]
pub(in crate::gpu) struct State {
    pub history: History,
    pub contents: Contents,
}

/// The part that images and buffers have in common.
pub(in crate::gpu) struct Tracking {
    pub device: Device,
    pub label: Arc<str>,
    /// Whether the host may be reading it, so that no command can use it any more.
    pub handed_over: AtomicBool,
    submitted: Mutex<State>,
    /// Where the recording frame's table has this resource, if it has it. It saves hashing, and is always checked.
    hint: AtomicUsize,
}

impl Tracking {
    /// Sets the state of a resource that something else has written, before any frame has seen it.
    pub fn assume(&self, history: History) {
        *self.submitted.lock() = State { history, contents: Contents::Written };
    }

    pub fn new(device: &Device, label: &str, initial: Option<RawBuffer>) -> Self {
        let contents = initial.map_or(Contents::Blank, |staging| Contents::Staged(Arc::new(staging)));
        let submitted = Mutex::new(State { history: History::default(), contents });
        let (handed_over, hint) = Default::default();
        Self { device: device.clone(), label: label.into(), handed_over, submitted, hint }
    }
}

enum Held {
    Image(Image),
    Buffer(Buffer),
}

impl Held {
    fn resource(&self) -> Resource<'_> {
        match self {
            Self::Image(image) => image.into(),
            Self::Buffer(buffer) => buffer.into(),
        }
    }
}

/// The resources that one frame has used, with their states at the point that it has recorded up to. Being in the
/// table keeps a resource alive.
#[derive(Default)]
pub(in crate::gpu) struct Tracker(Vec<(Held, State)>);

impl Tracker {
    /// The frame's state of `resource`, which must be the frame's device's.
    pub fn state(&mut self, resource: Resource<'_>) -> &mut State {
        let tracking = resource.tracking();
        let mut index = tracking.hint.load(Ordering::Relaxed);
        if !self.0.get(index).is_some_and(|(held, _)| held.resource().is(resource)) {
            let held = match resource {
                Resource::Image(image) => Held::Image(image.clone()),
                Resource::Buffer(buffer) => Held::Buffer(buffer.clone()),
            };
            index = self.0.len();
            tracking.hint.store(index, Ordering::Relaxed);
            self.0.push((held, tracking.submitted.lock().clone()));
        }
        &mut self.0[index].1
    }

    /// The frame was submitted: its states are now the resources' own.
    pub fn commit(&self) {
        for (held, state) in &self.0 {
            held.resource().tracking().submitted.lock().clone_from(state);
        }
    }

    /// Lets go of every resource.
    pub fn clear(&mut self) {
        self.0.clear();
    }
}
