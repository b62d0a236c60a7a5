//! Each resource's state as of the last submit, and a frame's own table of changes to it.

use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;

use super::state::{Contents, ResourceState};

/// A resource's state as of the last successful submit. It lives in the resource, and its address identifies that.
pub(in crate::gpu) struct CommittedState {
    state: Mutex<ResourceState>,
    /// Where the recording frame's table has this resource, if it has it. It saves hashing, and is always checked.
    /// Only one frame records at a time, so nothing else changes it meanwhile.
    index_hint: AtomicUsize,
}

impl CommittedState {
    pub fn new(state: ResourceState) -> Self {
        Self { state: Mutex::new(state), index_hint: AtomicUsize::new(0) }
    }
}

/// A handle that keeps a resource alive.
pub(in crate::gpu) trait Tracked {
    fn committed(&self) -> &CommittedState;

    /// Called once, when a submitted frame has ended [`Contents::AwaitingUpload`].
    fn release_staging(&self);
}

/// The resources that one frame has used, with their states at the point that it has recorded up to. Being in the
/// table keeps a resource alive.
pub(in crate::gpu) struct Tracker<R>(Vec<(R, ResourceState)>);

impl<R: Tracked> Tracker<R> {
    pub fn new() -> Self {
        Self(Vec::new())
    }

    /// The frame's state of the resource that holds `committed`. The first time, `hold` gives a handle on it.
    pub fn state(&mut self, committed: &CommittedState, hold: impl FnOnce() -> R) -> &mut ResourceState {
        let mut index = committed.index_hint.load(Ordering::Relaxed);
        let is_known = self.0.get(index).is_some_and(|(resource, _)| std::ptr::eq(resource.committed(), committed));
        if !is_known {
            index = self.0.len();
            committed.index_hint.store(index, Ordering::Relaxed);
            self.0.push((hold(), *committed.state.lock()));
        }
        &mut self.0[index].1
    }

    /// The frame was submitted: its states are now the resources' own.
    pub fn commit(&self) {
        for (resource, state) in &self.0 {
            let before = std::mem::replace(&mut *resource.committed().state.lock(), *state);
            if before.contents == Contents::AwaitingUpload && state.contents != Contents::AwaitingUpload {
                resource.release_staging();
            }
        }
    }

    /// How many resources the frame has used.
    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Lets go of every resource.
    pub fn clear(&mut self) {
        self.0.clear();
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    struct Fake {
        committed: CommittedState,
        releases: Cell<u32>,
    }

    impl Fake {
        fn new(contents: Contents) -> Self {
            Self {
                committed: CommittedState::new(ResourceState { contents, ..Default::default() }),
                releases: Cell::new(0),
            }
        }

        fn contents<'t, 'f>(&'f self, tracker: &'t mut Tracker<&'f Self>) -> &'t mut Contents {
            &mut tracker.state(&self.committed, || self).contents
        }
    }

    impl Tracked for &Fake {
        fn committed(&self) -> &CommittedState {
            &self.committed
        }

        fn release_staging(&self) {
            self.releases.update(|count| count + 1);
        }
    }

    #[test]
    fn changes_last_only_if_they_are_committed() {
        let (image, other) = (Fake::new(Contents::AwaitingUpload), Fake::new(Contents::Blank));
        let mut tracker = Tracker::new();
        *image.contents(&mut tracker) = Contents::Written;
        tracker.clear();

        // The other one takes the place that the image's hint still points to.
        assert_eq!(*other.contents(&mut tracker), Contents::Blank);
        assert_eq!(*image.contents(&mut tracker), Contents::AwaitingUpload);
        assert_eq!(image.releases.get(), 0);

        *image.contents(&mut tracker) = Contents::Written;
        tracker.commit();
        tracker.clear();
        assert_eq!(*image.contents(&mut tracker), Contents::Written);
        tracker.commit();
        assert_eq!((image.releases.get(), other.releases.get()), (1, 0));
    }
}
