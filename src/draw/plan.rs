//! Puts a scene's sprites in drawing order, and splits them into runs that can each be drawn in one go.

use std::ops::Range;
use std::sync::Arc;

use super::camera::View;
use super::instance::{Features, Instance};
use super::scene::{Batch, Span, State};
use super::{BlendMode, Scene};
use crate::Extent;
use crate::gpu::Buffer;

/// Sprites that are neighbours in drawing order and share a batch.
#[derive(Clone, Debug)]
pub(super) struct Run {
    pub batch: Batch,
    pub features: Features,
    pub store: Store,
    /// Which of the store's instances it has.
    pub range: Range<usize>,
}

/// Where a run's instances are.
#[derive(Clone, Debug)]
pub(super) enum Store {
    /// In [`Plan::instances`].
    Scene,
    /// In a retained layer, or a copy of the part that is in view.
    Host(Arc<Vec<Instance>>),
    /// On the device. The host cannot look at them, so they all have this blend mode.
    Buffer(Buffer, BlendMode),
}

/// Scratch that the painter keeps from frame to frame.
#[derive(Default)]
pub(super) struct Plan {
    pub runs: Vec<Run>,
    /// The instances in drawing order, unless the scene's own order already is that.
    sorted: Vec<Instance>,
    is_sorted_copy: bool,
    spare: Vec<Instance>,
    /// A sort key in the high half and an index in the low, so that a sort that allocates nothing is stable.
    order: Vec<u64>,
}

impl Plan {
    pub fn build(&mut self, scene: &Scene) {
        let list = &scene.sprites;
        self.runs.clear();
        self.sorted.clear();
        self.is_sorted_copy =
            !list.spans.is_sorted_by_key(|span| span.layer) || list.spans.iter().any(|span| span.batch.depth_tested);
        if !self.is_sorted_copy {
            return (0..list.spans.len())
                .for_each(|index| add(&mut self.runs, scene, &list.spans[index], list.range(index)));
        }
        let layers = list.spans.iter().map(|span| span.layer.cast_unsigned() ^ 1 << 31);
        for index in stable_order(&mut self.order, layers) {
            let start = self.sorted.len();
            self.sorted.extend_from_slice(&list.instances[list.range(index)]);
            add(&mut self.runs, scene, &list.spans[index], start..self.sorted.len());
        }
        self.sort_by_depth();
    }

    /// The instances that the runs' ranges refer to.
    pub fn instances<'a>(&'a self, scene: &'a Scene) -> &'a [Instance] {
        if self.is_sorted_copy { &self.sorted } else { &scene.sprites.instances }
    }

    /// Sorts each stretch of depth-tested runs from far to near. That may interleave their batches, so it splits anew.
    fn sort_by_depth(&mut self) {
        let count = self.runs.len();
        let mut first = 0;
        while first < count {
            let tested = self.runs[first..count].iter().take_while(|run| run.batch.depth_tested).count();
            if tested == 0 {
                self.runs.push(self.runs[first].clone());
                first += 1;
                continue;
            }
            let stretch = first..first + tested;
            let range = self.runs[first].range.start..self.runs[stretch.end - 1].range.end;
            self.spare.clear();
            self.spare.extend_from_slice(&self.sorted[range.clone()]);
            for (to, from) in range.clone().zip(stable_order(&mut self.order, self.spare.iter().map(|i| !i.depth))) {
                self.sorted[to] = self.spare[from];
                let old = &self.runs[stretch.clone()];
                let Run { batch, features, .. } = old[old.partition_point(|run| run.range.end <= range.start + from)];
                match self.runs[count..].last_mut() {
                    Some(last) if last.batch == batch => {
                        (last.range.end, last.features) = (to + 1, last.features | features)
                    }
                    _ => self.runs.push(Run { batch, features, store: Store::Scene, range: to..to + 1 }),
                }
            }
            first = stretch.end;
        }
        self.runs.drain(..count);
    }
}

/// The indices of `keys` in rising order of key, and of index among equals.
fn stable_order(scratch: &mut Vec<u64>, keys: impl Iterator<Item = u32>) -> impl Iterator<Item = usize> {
    scratch.clear();
    scratch.extend(keys.zip(0_u32..).map(|(key, index)| u64::from(key) << 32 | u64::from(index)));
    scratch.sort_unstable();
    scratch.iter().map(|&entry| entry as u32 as usize)
}

fn add(runs: &mut Vec<Run>, scene: &Scene, span: &Span, range: Range<usize>) {
    let Span { batch, features, .. } = *span;
    let state = |batch: Batch| &scene.states[batch.state as usize];
    let joins =
        |last: Batch| last == batch || (Batch { state: last.state, ..batch } == last && state(last) == state(batch));
    match runs.last_mut() {
        Some(last) if joins(last.batch) => (last.range.end, last.features) = (range.end, last.features | features),
        _ => runs.push(Run { batch, features, store: Store::Scene, range }),
    }
}

impl State {
    /// The state's camera and clip on a target of this size.
    pub fn view(&self, target: Extent) -> View {
        let clip = self.scissor.map_or(target.rect(), |scissor| scissor.intersect(target.rect()));
        View::new(&self.camera, self.viewport.unwrap_or(target.rect()), clip)
    }
}
