//! The state of each mip level and array layer of one resource.
//!
//! Most resources are only ever used whole, and have one state. A use of a part splits that into one for each
//! subresource, and they join again when a use of the whole leaves them equal.

use super::access::{Access, Dependency};
use super::state::{Contents, ResourceState};
use super::subresources::Subresources;

#[derive(Debug)]
pub(in crate::gpu) struct StateMap {
    all: Subresources,
    /// The state of every subresource, while `parts` is empty.
    shared: ResourceState,
    /// Each level's layers in turn. It keeps its memory when the states join, so a steady frame allocates nothing.
    parts: Vec<ResourceState>,
}

impl StateMap {
    pub fn new(all: Subresources, shared: ResourceState) -> Self {
        Self { all, shared, parts: Vec::new() }
    }

    /// Becomes equal to `other`, in the memory that it already has.
    pub fn copy_from(&mut self, other: &Self) {
        self.all = other.all;
        self.shared = other.shared;
        self.parts.clone_from(&other.parts);
    }

    /// Every subresource.
    pub fn all(&self) -> Subresources {
        self.all
    }

    /// An upload is made or replaced as a whole before any part is touched, so split states never await one.
    pub fn awaits_upload(&self) -> bool {
        self.parts.is_empty() && self.shared.contents == Contents::AwaitingUpload
    }

    pub fn get(&self, level: u32, layer: u32) -> &ResourceState {
        self.parts.get(self.index(level, layer)).unwrap_or(&self.shared)
    }

    /// Changes the state of each subresource in `range`.
    pub fn update(&mut self, range: Subresources, mut change: impl FnMut(&mut ResourceState)) {
        self.map_blocks(range, &mut change, |_, ()| {});
    }

    /// Moves `range` on to `next`, and gives `emit` the barriers that must come first. Neighbours that need the same
    /// barrier share one.
    pub fn advance(
        &mut self,
        range: Subresources,
        next: Access,
        discard: bool,
        mut emit: impl FnMut(Subresources, Dependency),
    ) {
        let visit = |block, dependency| {
            if let Some(dependency) = dependency {
                emit(block, dependency);
            }
        };
        self.map_blocks(range, |state| state.advance(next, discard), visit);
    }

    /// The first block within `range` that is [`Contents::Blank`].
    pub fn first_blank(&self, range: Subresources) -> Option<Subresources> {
        if self.parts.is_empty() {
            return (self.shared.contents == Contents::Blank).then_some(range);
        }
        let mut first = None;
        let is_blank = |level, layer| self.get(level, layer).contents == Contents::Blank;
        for_each_block(range, is_blank, |block, blank| first = first.or(blank.then_some(block)));
        first
    }

    /// Runs `change` on the states in `range`, and `visit` on each block for which it gave one answer.
    fn map_blocks<T: Copy + PartialEq>(
        &mut self,
        range: Subresources,
        mut change: impl FnMut(&mut ResourceState) -> T,
        mut visit: impl FnMut(Subresources, T),
    ) {
        let is_whole = range == self.all;
        if self.parts.is_empty() {
            if is_whole {
                return visit(range, change(&mut self.shared));
            }
            self.parts.resize(self.index(self.all.levels, 0), self.shared);
        }

        let change_one = |level, layer| {
            let index = self.index(level, layer);
            change(&mut self.parts[index])
        };
        for_each_block(range, change_one, visit);

        if is_whole && self.parts.iter().all(|part| *part == self.parts[0]) {
            self.shared = self.parts[0];
            self.parts.clear();
        }
    }

    fn index(&self, level: u32, layer: u32) -> usize {
        level as usize * self.all.layers as usize + layer as usize
    }
}

/// Calls `key` once for each subresource of `range`, and `visit` for each block of neighbours with one key. A block is
/// a run of layers, which goes on through the next levels for as long as they continue it.
fn for_each_block<T: Copy + PartialEq>(
    range: Subresources,
    mut key: impl FnMut(u32, u32) -> T,
    mut visit: impl FnMut(Subresources, T),
) {
    let mut open: Option<(Subresources, T)> = None;
    let mut add_run = |run: Subresources, value: T| {
        if let Some((block, known)) = &mut open
            && *known == value
            && block.layer_range() == run.layer_range()
        {
            block.levels += 1;
        } else if let Some((block, known)) = open.replace((run, value)) {
            visit(block, known);
        }
    };

    for level in range.level_range() {
        let mut run = Subresources { first_level: level, levels: 1, first_layer: range.first_layer, layers: 1 };
        let mut value = key(level, range.first_layer);
        for layer in range.layer_range().skip(1) {
            let next = key(level, layer);
            if next == value {
                run.layers += 1;
            } else {
                add_run(run, value);
                run = Subresources { first_layer: layer, layers: 1, ..run };
                value = next;
            }
        }
        add_run(run, value);
    }
    if let Some((block, known)) = open {
        visit(block, known);
    }
}

#[cfg(test)]
mod tests {
    use ash::vk::{AccessFlags2 as AccessMask, ImageLayout, PipelineStageFlags2 as Stages};

    use super::*;

    const ALL: Subresources = Subresources::all(4, 3);
    const COPY: Access = Access::new(Stages::COPY, AccessMask::TRANSFER_WRITE, ImageLayout::TRANSFER_DST_OPTIMAL);
    const TEXTURE: Access =
        Access::new(Stages::FRAGMENT_SHADER, AccessMask::SHADER_SAMPLED_READ, ImageLayout::SHADER_READ_ONLY_OPTIMAL);

    fn barriers(map: &mut StateMap, range: Subresources, next: Access) -> Vec<(Subresources, Dependency)> {
        let mut barriers = Vec::new();
        map.advance(range, next, false, |block, dependency| barriers.push((block, dependency)));
        barriers
    }

    #[test]
    fn neighbours_share_a_barrier_and_equal_states_join() {
        let mut map = StateMap::new(ALL, ResourceState::default());
        let top = Subresources { levels: 1, ..ALL };
        barriers(&mut map, top, COPY);
        let blocks: Vec<_> = barriers(&mut map, ALL, TEXTURE).into_iter().map(|(block, _)| block).collect();
        assert_eq!(blocks, [top, Subresources { first_level: 1, levels: 3, ..ALL }]);
        assert!(map.parts.is_empty());
    }

    #[test]
    fn each_subresource_gets_the_barriers_that_it_would_get_alone() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut map = StateMap::new(ALL, ResourceState::default());
        let mut alone = [[ResourceState::default(); 3]; 4];
        for _ in 0..2000 {
            let first_level = rng.u32(..4);
            let first_layer = rng.u32(..3);
            let levels = rng.u32(1..=4 - first_level);
            let layers = rng.u32(1..=3 - first_layer);
            let range = if rng.u8(..4) == 0 { ALL } else { Subresources { first_level, levels, first_layer, layers } };
            let next = [COPY, TEXTURE, Access { stages: Stages::COMPUTE_SHADER, ..TEXTURE }][rng.usize(..3)];

            let emitted = barriers(&mut map, range, next);
            for (first_level, first_layer) in (0..4).flat_map(|level| (0..3).map(move |layer| (level, layer))) {
                let one = Subresources { first_level, first_layer, ..Subresources::ONE };
                let state = &mut alone[first_level as usize][first_layer as usize];
                let wanted = if range.contains(one) { state.advance(next, false) } else { None };
                let got: Vec<_> = emitted.iter().filter(|(block, _)| block.overlaps(one)).map(|&(_, d)| d).collect();
                assert_eq!(got, wanted.as_slice());
            }
        }
    }
}
