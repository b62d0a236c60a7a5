//! All that the planner knows about a resource.

use super::access::{Access, Dependency};
use super::history::AccessHistory;

/// What a resource's memory holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::gpu) enum Contents {
    /// Nothing yet. It must be cleared before it is read.
    #[default]
    Blank,
    /// Nothing yet. The data that it was made with must be copied from its staging buffer before it is read.
    AwaitingUpload,
    /// Its clear value, since it was read while blank.
    Cleared,
    /// What its MSAA image resolved to.
    Resolved,
    /// What was last written.
    Written,
}

/// The state of a buffer, or of one or more subresources of an image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::gpu) struct ResourceState {
    pub history: AccessHistory,
    pub contents: Contents,
}

impl ResourceState {
    /// Moves on to `next`, and returns the barrier that must come before it. See [`AccessHistory::advance`].
    pub fn advance(&mut self, next: Access, discard: bool) -> Option<Dependency> {
        // These two say that an MSAA image need not be unresolved, which stays true until something writes.
        let still_holds = !next.writes() && matches!(self.contents, Contents::Cleared | Contents::Resolved);
        if !still_holds {
            self.contents = Contents::Written;
        }
        self.history.advance(next, discard)
    }
}
