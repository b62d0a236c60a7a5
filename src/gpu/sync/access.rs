//! The barrier planner: from a resource's past and its next use to the one dependency between them. It needs no device.

use std::fmt;

use ash::vk::{AccessFlags2 as Mask, ImageLayout as Layout, PipelineStageFlags2 as Stages};

const WRITES: Mask = Mask::from_raw(
    Mask::SHADER_STORAGE_WRITE.as_raw()
        | Mask::COLOR_ATTACHMENT_WRITE.as_raw()
        | Mask::DEPTH_STENCIL_ATTACHMENT_WRITE.as_raw()
        | Mask::TRANSFER_WRITE.as_raw()
        | Mask::SHADER_WRITE.as_raw()
        | Mask::HOST_WRITE.as_raw()
        | Mask::MEMORY_WRITE.as_raw(),
);

/// One side of a barrier, in the terms of `synchronization2`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Access {
    /// The pipeline stages.
    pub stages: Stages,
    /// The kinds of memory access.
    pub mask: Mask,
    /// The image layout. `UNDEFINED` for a buffer, and for contents that need not be kept.
    pub layout: Layout,
}

impl Access {
    /// An access from its three parts.
    pub const fn new(stages: Stages, mask: Mask, layout: Layout) -> Self {
        Self { stages, mask, layout }
    }

    pub(in crate::gpu) fn writes(self) -> bool {
        self.mask.intersects(WRITES)
    }

    /// Whether a barrier that ends at `self` also serves `other`.
    pub(in crate::gpu) fn covers(self, other: Self) -> bool {
        self.stages.contains(other.stages) && self.mask.contains(other.mask) && self.layout == other.layout
    }
}

impl fmt::Display for Access {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |flags: &dyn fmt::Debug, empty: bool| if empty { "NONE".into() } else { format!("{flags:?}") };
        let (stages, mask) = (name(&self.stages, self.stages.is_empty()), name(&self.mask, self.mask.is_empty()));
        write!(f, "{}/{}", stages.replace(' ', ""), mask.replace(' ', ""))
    }
}

/// What must finish, and what waits for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dependency {
    /// The earlier use.
    pub from: Access,
    /// The later use.
    pub to: Access,
}

impl fmt::Display for Dependency {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} -> {}", self.from, self.to)?;
        if self.from.layout != self.to.layout {
            write!(f, ", {:?} -> {:?}", self.from.layout, self.to.layout)?;
        }
        Ok(())
    }
}

/// What the GPU has done to a resource, as far as its next barrier cares.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::gpu) struct History {
    /// The last write, with the current layout. A layout transition counts as a write.
    write: Access,
    /// The stages that have read since.
    readers: Stages,
    /// The latest reads that have been made to see the write. Visibility holds for a stage and an access together, so
    /// these cannot be merged into two masks. Forgetting one costs a barrier that was not needed, and nothing worse.
    informed: [Access; 4],
}

impl History {
    /// The history of a resource that something outside the frame last touched in this way.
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
        // Readers have already waited for the write and made it available, so waiting for them is enough.
        let mut from = match self.readers {
            Stages::NONE => self.write,
            readers => Access::new(readers, Mask::NONE, self.write.layout),
        };
        if discard && transition {
            from.layout = Layout::UNDEFINED;
        }
        *self = Self::after(Access { mask: next.mask & WRITES, ..next });
        if !next.writes() {
            (self.readers, self.informed[0]) = (next.stages, next);
        }
        (transition || !from.stages.is_empty()).then_some(Dependency { from, to: next })
    }

    fn read(&mut self, next: Access) -> Option<Dependency> {
        self.readers |= next.stages;
        if self.write.stages.is_empty() || self.informed.iter().any(|seen| seen.covers(next)) {
            return None;
        }
        self.informed.rotate_right(1);
        self.informed[0] = next;
        Some(Dependency { from: self.write, to: next })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TARGET: Access =
        Access::new(Stages::COLOR_ATTACHMENT_OUTPUT, Mask::COLOR_ATTACHMENT_WRITE, Layout::COLOR_ATTACHMENT_OPTIMAL);
    const TEXTURE: Access =
        Access::new(Stages::FRAGMENT_SHADER, Mask::SHADER_SAMPLED_READ, Layout::SHADER_READ_ONLY_OPTIMAL);

    fn buffer(stages: Stages, mask: Mask) -> Access {
        Access::new(stages, mask, Layout::UNDEFINED)
    }

    #[test]
    fn a_target_becomes_a_texture_and_a_target_again() {
        let mut history = History::default();
        assert_eq!(history.advance(TARGET, true), Some(Dependency { from: Access::default(), to: TARGET }));
        assert_eq!(history.advance(TARGET, true), Some(Dependency { from: TARGET, to: TARGET }));
        assert_eq!(history.advance(TEXTURE, false), Some(Dependency { from: TARGET, to: TEXTURE }));
        assert_eq!(history.advance(TEXTURE, false), None);
        let from = Access::new(Stages::FRAGMENT_SHADER, Mask::NONE, Layout::UNDEFINED);
        assert_eq!(history.advance(TARGET, true), Some(Dependency { from, to: TARGET }));
    }

    #[test]
    fn a_second_reader_waits_for_the_transition_and_a_writer_for_both() {
        let mut history = History::after(TARGET);
        history.advance(TEXTURE, false);
        let compute = Access { stages: Stages::COMPUTE_SHADER, ..TEXTURE };
        assert_eq!(history.advance(compute, false).unwrap().from, Access { mask: Mask::NONE, ..TEXTURE });
        let from = history.advance(TARGET, false).unwrap().from;
        assert_eq!(from, Access::new(Stages::FRAGMENT_SHADER | Stages::COMPUTE_SHADER, Mask::NONE, TEXTURE.layout));
    }

    #[test]
    fn visibility_is_per_pair_of_stage_and_access() {
        let copy = buffer(Stages::COPY, Mask::TRANSFER_WRITE);
        let mut history = History::default();
        assert_eq!(history.advance(copy, true), None);
        for (stages, mask) in [
            (Stages::VERTEX_SHADER, Mask::UNIFORM_READ),
            (Stages::FRAGMENT_SHADER, Mask::SHADER_STORAGE_READ),
            (Stages::FRAGMENT_SHADER, Mask::UNIFORM_READ),
        ] {
            assert_eq!(history.advance(buffer(stages, mask), false).unwrap().from, copy);
        }
        assert_eq!(history.advance(buffer(Stages::VERTEX_SHADER, Mask::UNIFORM_READ), false), None);
    }
}
