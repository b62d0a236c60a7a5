//! Each resource's state as of the last submit, and a frame's own table of changes to it.

use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;

use super::state::ResourceState;
use super::state_map::StateMap;
use super::subresources::Subresources;

/// A resource's state as of the last successful submit. It lives in the resource, and its address identifies that.
pub(in crate::gpu) struct CommittedState {
    states: Mutex<StateMap>,
    /// Where the recording frame's table has this resource, if it has it. It saves hashing, and is always checked.
    /// Only one frame records at a time, so nothing else changes it meanwhile.
    index_hint: AtomicUsize,
}

impl CommittedState {
    pub fn new(all: Subresources, state: ResourceState) -> Self {
        Self { states: Mutex::new(StateMap::new(all, state)), index_hint: AtomicUsize::new(0) }
    }
}

/// A handle that keeps a resource alive.
pub(in crate::gpu) trait Tracked {
    fn committed(&self) -> &CommittedState;

    /// Called once, when a submitted frame has made or replaced the upload that it was waiting for.
    fn release_staging(&self);
}

/// The resources that one frame has used, with their states at the point that it has recorded up to. Being in the
/// table keeps a resource alive.
pub(in crate::gpu) struct Tracker<R> {
    resources: Vec<R>,
    /// In the order of `resources`. Those past its end are left from earlier frames, for their memory.
    states: Vec<StateMap>,
}

impl<R: Tracked> Tracker<R> {
    pub fn new() -> Self {
        Self { resources: Vec::new(), states: Vec::new() }
    }

    /// The frame's states of the resource that holds `committed`. The first time, `hold` gives a handle on it.
    pub fn states(&mut self, committed: &CommittedState, hold: impl FnOnce() -> R) -> &mut StateMap {
        let mut index = committed.index_hint.load(Ordering::Relaxed);
        let is_known = self.resources.get(index).is_some_and(|resource| std::ptr::eq(resource.committed(), committed));
        if !is_known {
            index = self.resources.len();
            committed.index_hint.store(index, Ordering::Relaxed);
            self.resources.push(hold());
            if index == self.states.len() {
                self.states.push(StateMap::new(Subresources::ONE, ResourceState::default()));
            }
            self.states[index].copy_from(&committed.states.lock());
        }
        &mut self.states[index]
    }

    /// The frame was submitted: its states are now the resources' own.
    pub fn commit(&self) {
        for (resource, states) in self.resources.iter().zip(&self.states) {
            let mut committed = resource.committed().states.lock();
            if committed.awaits_upload() && !states.awaits_upload() {
                resource.release_staging();
            }
            committed.copy_from(states);
        }
    }

    /// How many resources the frame has used.
    pub fn count(&self) -> usize {
        self.resources.len()
    }

    /// Lets go of every resource.
    pub fn clear(&mut self) {
        self.resources.clear();
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;
    use crate::gpu::sync::state::Contents;

    struct Fake {
        committed: CommittedState,
        releases: Cell<u32>,
    }

    impl Fake {
        fn new(contents: Contents) -> Self {
            Self {
                committed: CommittedState::new(Subresources::ONE, ResourceState { contents, ..Default::default() }),
                releases: Cell::new(0),
            }
        }

        fn contents<'f>(&'f self, tracker: &mut Tracker<&'f Self>) -> Contents {
            tracker.states(&self.committed, || self).get(0, 0).contents
        }

        fn write<'f>(&'f self, tracker: &mut Tracker<&'f Self>) {
            let states = tracker.states(&self.committed, || self);
            states.update(Subresources::ONE, |state| state.contents = Contents::Written);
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
        image.write(&mut tracker);
        tracker.clear();

        // The other one takes the place that the image's hint still points to.
        assert_eq!(other.contents(&mut tracker), Contents::Blank);
        assert_eq!(image.contents(&mut tracker), Contents::AwaitingUpload);
        assert_eq!(image.releases.get(), 0);

        image.write(&mut tracker);
        tracker.commit();
        tracker.clear();
        assert_eq!(image.contents(&mut tracker), Contents::Written);
        tracker.commit();
        assert_eq!((image.releases.get(), other.releases.get()), (1, 0));
    }
}
