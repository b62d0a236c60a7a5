//! The heart of the planner: from a resource's past and its next use to the one dependency between them.

use ash::vk::{AccessFlags2 as AccessMask, ImageLayout, PipelineStageFlags2 as Stages};

use super::access::{Access, Dependency};

/// How many kinds of read a history remembers. Forgetting one costs a barrier that was not needed, and nothing worse.
const REMEMBERED_READS: usize = 4;

/// What the GPU has done to some memory, as far as its next barrier cares.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::gpu) struct AccessHistory {
    /// The last write, with the current layout. A layout transition counts as a write.
    write: Access,
    /// The stages that have read since.
    readers: Stages,
    /// The reads that the write is visible to, newest first. Visibility holds for a stage and an access together, so
    /// these cannot be merged into two masks.
    visible_to: [Access; REMEMBERED_READS],
}

impl AccessHistory {
    /// The history of memory that was last touched in this way.
    pub fn after(write: Access) -> Self {
        Self { write, ..Self::default() }
    }

    /// Moves on to `next`, and returns the barrier that must come before it, if one must.
    ///
    /// With `discard`, the contents need not survive a change of layout.
    pub fn advance(&mut self, next: Access, discard: bool) -> Option<Dependency> {
        let transition = next.layout != self.write.layout;
        if !next.writes() && !transition {
            return self.read(next);
        }

        let mut from = if self.readers.is_empty() {
            self.write
        } else {
            // The readers have waited for the write and made it available, so an execution dependency on them is
            // enough.
            Access::new(self.readers, AccessMask::NONE, self.write.layout)
        };
        if discard && transition {
            from.layout = ImageLayout::UNDEFINED;
        }

        *self = Self::after(next.writes_only());
        if !next.writes() {
            // The write was the transition, which its own barrier makes visible to this read.
            self.readers = next.stages;
            self.visible_to[0] = next;
        }

        let first_use = from.stages.is_empty();
        (transition || !first_use).then_some(Dependency { from, to: next })
    }

    fn read(&mut self, next: Access) -> Option<Dependency> {
        self.readers |= next.stages;
        let never_written = self.write.stages.is_empty();
        if never_written || self.visible_to.iter().any(|read| read.covers(next)) {
            return None;
        }
        self.visible_to.rotate_right(1);
        self.visible_to[0] = next;
        Some(Dependency { from: self.write, to: next })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TARGET: Access = Access::new(
        Stages::COLOR_ATTACHMENT_OUTPUT,
        AccessMask::COLOR_ATTACHMENT_WRITE,
        ImageLayout::COLOR_ATTACHMENT_OPTIMAL,
    );
    const TEXTURE: Access =
        Access::new(Stages::FRAGMENT_SHADER, AccessMask::SHADER_SAMPLED_READ, ImageLayout::SHADER_READ_ONLY_OPTIMAL);

    #[test]
    fn a_target_becomes_a_texture_and_a_target_again() {
        let mut history = AccessHistory::default();
        assert_eq!(history.advance(TARGET, true), Some(Dependency { from: Access::default(), to: TARGET }));
        assert_eq!(history.advance(TARGET, true), Some(Dependency { from: TARGET, to: TARGET }));
        assert_eq!(history.advance(TEXTURE, false), Some(Dependency { from: TARGET, to: TEXTURE }));
        assert_eq!(history.advance(TEXTURE, false), None);
        let from = Access::new(Stages::FRAGMENT_SHADER, AccessMask::NONE, ImageLayout::UNDEFINED);
        assert_eq!(history.advance(TARGET, true), Some(Dependency { from, to: TARGET }));
    }

    #[test]
    fn a_second_reader_waits_for_the_transition_and_a_writer_for_both() {
        let mut history = AccessHistory::after(TARGET);
        history.advance(TEXTURE, false);
        let compute = Access { stages: Stages::COMPUTE_SHADER, ..TEXTURE };
        assert_eq!(history.advance(compute, false).unwrap().from, Access { mask: AccessMask::NONE, ..TEXTURE });
        let from = history.advance(TARGET, false).unwrap().from;
        assert_eq!(
            from,
            Access::new(Stages::FRAGMENT_SHADER | Stages::COMPUTE_SHADER, AccessMask::NONE, TEXTURE.layout)
        );
    }

    #[test]
    fn visibility_is_per_pair_of_stage_and_access() {
        let copy = Access::buffer(Stages::COPY, AccessMask::TRANSFER_WRITE);
        let mut history = AccessHistory::default();
        assert_eq!(history.advance(copy, true), None);
        for (stages, mask) in [
            (Stages::VERTEX_SHADER, AccessMask::UNIFORM_READ),
            (Stages::FRAGMENT_SHADER, AccessMask::SHADER_STORAGE_READ),
            (Stages::FRAGMENT_SHADER, AccessMask::UNIFORM_READ),
        ] {
            assert_eq!(history.advance(Access::buffer(stages, mask), false).unwrap().from, copy);
        }
        assert_eq!(history.advance(Access::buffer(Stages::VERTEX_SHADER, AccessMask::UNIFORM_READ), false), None);
    }
}
