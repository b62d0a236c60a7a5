//! Puts a scene's sprites in drawing order, and joins them into runs that can each be drawn in one go.

use std::ops::Range;

use super::finishes::FinishTable;
use super::loose::LooseSprites;
use crate::draw::scene::{Content, DrawKey, Scene, Span, SpanList, State};
use crate::draw::sprite::{Features, Instance};
use crate::gpu::host_memory::try_reserve;
use crate::{Extent, Result};

const PURPOSE: &str = "sorting a scene's sprites";
const SIGN: u32 = 1 << 31;

/// Sprites that are neighbours in drawing order and share a key.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Run {
    /// The group whose offscreen picture it is drawn to.
    pub group: Option<usize>,
    pub key: DrawKey,
    pub features: Features,
    pub range: Range<usize>,
}

impl Run {
    pub fn of_span(list: &SpanList, index: usize) -> Self {
        let span = &list.spans[index];
        Self { group: None, key: span.key, features: span.features, range: list.range(index) }
    }
}

/// Those of the sorter's `runs` that are drawn to one group's picture, or to the target itself.
pub(super) fn runs_of(runs: &[Run], group: Option<usize>) -> &[Run] {
    &runs[runs.partition_point(|run| run.group < group)..runs.partition_point(|run| run.group <= group)]
}

#[derive(Default)]
pub(super) struct Sorter {
    /// The indices of the spans: by group, then by layer, and then by foot where they are y-sorted. Those of the loose
    /// sprites are numbered after the scene's own.
    spans: Vec<u32>,
    loose: LooseSprites,
    runs: Vec<Run>,
    /// The instances in drawing order, unless the scene's own order already is that.
    sorted: Vec<Instance>,
    /// The runs and the instances as they were before the sort by depth.
    unsorted_runs: Vec<Run>,
    unsorted: Vec<Instance>,
    order: StableOrder,
}

impl Sorter {
    /// The runs of `scene`, and the instances that their ranges refer to. `instances` stand in for the scene's own.
    pub fn sort<'a>(
        &'a mut self,
        scene: &Scene,
        instances: &'a [Instance],
        target: Extent,
        finishes: &mut FinishTable,
    ) -> Result<(&'a [Run], &'a [Instance])> {
        let list = &scene.sprites;
        let states = scene.states.as_slice();
        self.runs.clear();
        let has_depth = list.spans.iter().any(|span| span.key.depth_tested);
        let is_y_sorted = states.iter().any(|state| state.y_sort.is_some());
        if !has_depth && !is_y_sorted && scene.groups.is_empty() && list.spans.is_sorted_by_key(|span| span.layer) {
            (0..list.spans.len()).try_for_each(|index| append(&mut self.runs, states, Run::of_span(list, index)))?;
            return Ok((&self.runs, instances));
        }

        self.list_spans(scene, target, finishes)?;
        self.sort_spans(scene, is_y_sorted)?;
        self.sorted.clear();
        try_reserve(&mut self.sorted, instances.len() + self.loose.instances.len(), PURPOSE)?;
        let offscreen = (0..scene.groups.len()).filter(|&group| scene.groups[group].isolated).map(Some);
        for group in [None].into_iter().chain(offscreen) {
            self.add_runs(scene, instances, group, group)?;
        }
        if has_depth {
            self.sort_by_depth(states)?;
        }
        Ok((&self.runs, &self.sorted))
    }

    /// Lists the spans in the order in which they were added.
    fn list_spans(&mut self, scene: &Scene, target: Extent, finishes: &mut FinishTable) -> Result<()> {
        let own = &scene.sprites.spans;
        self.spans.clear();
        self.loose.clear();
        for (index, span) in own.iter().enumerate() {
            let loose = if scene.contents.is_empty() { None } else { self.loose.add(scene, span, target, finishes)? };
            let indices = loose.map_or(index..index + 1, |loose| own.len() + loose.start..own.len() + loose.end);
            try_reserve(&mut self.spans, indices.len(), PURPOSE)?;
            self.spans.extend(indices.start as u32..indices.end as u32);
        }
        Ok(())
    }

    fn sort_spans(&mut self, scene: &Scene, is_y_sorted: bool) -> Result<()> {
        let span_at = |index: u32| span_at(scene, &self.loose, index);
        // With its sign bit flipped, a signed number orders as an unsigned one.
        self.order.arrange(&mut self.spans, |index| span_at(index).layer.cast_unsigned() ^ SIGN)?;
        if !scene.groups.is_empty() {
            let rank = |index: u32| state_of(scene, span_at(index)).group.map_or(0, |group| group as u32 + 1);
            self.order.arrange(&mut self.spans, rank)?;
        }
        if is_y_sorted {
            let stretch_of = |index: u32| (span_at(index).layer, state_of(scene, span_at(index)).y_sort);
            for stretch in self.spans.chunk_by_mut(|&a, &b| stretch_of(a) == stretch_of(b)) {
                if stretch_of(stretch[0]).1.is_some() {
                    self.order.arrange(stretch, |index| ordered_bits(span_at(index).foot))?;
                }
            }
        }
        Ok(())
    }

    /// Adds the spans of the group `owner`, as runs that are drawn to the picture of `group`.
    fn add_runs(
        &mut self,
        scene: &Scene,
        instances: &[Instance],
        owner: Option<usize>,
        group: Option<usize>,
    ) -> Result<()> {
        let owner_of = |index: u32| state_of(scene, span_at(scene, &self.loose, index)).group;
        let first = self.spans.partition_point(|&index| owner_of(index) < owner);
        let end = self.spans.partition_point(|&index| owner_of(index) <= owner);
        for position in first..end {
            let index = self.spans[position];
            let &Span { key, features, .. } = span_at(scene, &self.loose, index);
            match scene.states[key.state as usize].content.map(|index| &scene.contents[index]) {
                Some(&Content::Group(inner)) if !scene.groups[inner].isolated => {
                    self.add_runs(scene, instances, Some(inner), group)?;
                }
                _ => {
                    let start = self.sorted.len();
                    self.sorted.extend_from_slice(match (index as usize).checked_sub(scene.sprites.spans.len()) {
                        Some(loose) => &self.loose.instances[loose..=loose],
                        None => &instances[scene.sprites.range(index as usize)],
                    });
                    append(
                        &mut self.runs,
                        &scene.states,
                        Run { group, key, features, range: start..self.sorted.len() },
                    )?;
                }
            }
        }
        Ok(())
    }

    /// Sorts each stretch of depth-tested runs from far to near. That may interleave their keys, so it splits anew.
    fn sort_by_depth(&mut self, states: &[State]) -> Result<()> {
        std::mem::swap(&mut self.runs, &mut self.unsorted_runs);
        self.runs.clear();
        for stretch in
            self.unsorted_runs.chunk_by(|a, b| a.key.depth_tested && b.key.depth_tested && a.group == b.group)
        {
            if !stretch[0].key.depth_tested {
                append(&mut self.runs, states, stretch[0].clone())?;
                continue;
            }
            let range = stretch[0].range.start..stretch[stretch.len() - 1].range.end;
            self.unsorted.clear();
            try_reserve(&mut self.unsorted, range.len(), PURPOSE)?;
            self.unsorted.extend_from_slice(&self.sorted[range.clone()]);
            let farthest_first = self.order.of(self.unsorted.iter().map(|sprite| !sprite.depth))?;
            for (to, from) in range.clone().zip(farthest_first) {
                self.sorted[to] = self.unsorted[from];
                let run = &stretch[stretch.partition_point(|run| run.range.end <= range.start + from)];
                append(&mut self.runs, states, Run { range: to..to + 1, ..*run })?;
            }
        }
        Ok(())
    }
}

fn span_at<'a>(scene: &'a Scene, loose: &'a LooseSprites, index: u32) -> &'a Span {
    let own = &scene.sprites.spans;
    own.get(index as usize).unwrap_or_else(|| &loose.spans[index as usize - own.len()])
}

fn state_of<'a>(scene: &'a Scene, span: &Span) -> &'a State {
    &scene.states[span.key.state as usize]
}

/// Bits that order as the numbers do. NaN comes first.
fn ordered_bits(number: f32) -> u32 {
    // Adding zero turns -0.0 into 0.0.
    let bits = (number.max(f32::NEG_INFINITY) + 0.0).to_bits();
    if bits & SIGN == 0 { bits | SIGN } else { !bits }
}

/// Adds a run whose instances follow the last one's, as part of that if it can be.
#[inline]
fn append(runs: &mut Vec<Run>, states: &[State], run: Run) -> Result<()> {
    // A scene may enter one state many times, and has another index for it each time.
    let as_drawn = |key: DrawKey| State { group: None, y_sort: None, ..states[key.state as usize] };
    let alike = |a: DrawKey, b: DrawKey| a == b || (DrawKey { state: b.state, ..a } == b && as_drawn(a) == as_drawn(b));
    match runs.last_mut() {
        Some(last) if last.group == run.group && alike(last.key, run.key) => {
            last.range.end = run.range.end;
            last.features |= run.features;
        }
        _ => {
            try_reserve(runs, 1, PURPOSE)?;
            runs.push(run);
        }
    }
    Ok(())
}

/// A key in the high half and an index in the low, so that a sort that allocates nothing is stable.
#[derive(Default)]
struct StableOrder(Vec<u64>);

impl StableOrder {
    /// The indices of `keys` in rising order of key, and of index among equals.
    fn of<K: ExactSizeIterator<Item = u32>>(&mut self, keys: K) -> Result<impl Iterator<Item = usize>> {
        self.0.clear();
        try_reserve(&mut self.0, keys.len(), PURPOSE)?;
        self.0.extend(keys.zip(0_u32..).map(|(key, index)| (u64::from(key) << 32) | u64::from(index)));
        self.0.sort_unstable();
        Ok(self.0.iter().map(|&entry| entry as u32 as usize))
    }

    /// Sorts `values` by their keys, and keeps the order of equals.
    fn arrange(&mut self, values: &mut [u32], key: impl Fn(u32) -> u32) -> Result<()> {
        drop(self.of(values.iter().map(|&value| key(value)))?);
        self.0.iter_mut().for_each(|entry| *entry = values[*entry as u32 as usize].into());
        values.iter_mut().zip(&self.0).for_each(|(value, &entry)| *value = entry as u32);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rect;
    use crate::draw::Sprite;

    fn dot(id: i32) -> Sprite {
        Sprite::rectangle([1.0; 2]).id(id)
    }

    /// The ids in each run.
    fn runs_of(scene: &Scene) -> Vec<Vec<i32>> {
        let mut sorter = Sorter::default();
        let (runs, instances) =
            sorter.sort(scene, &scene.sprites.instances, Extent::new(9, 9), &mut FinishTable::default()).unwrap();
        runs.iter().map(|run| instances[run.range.clone()].iter().map(|sprite| sprite.id).collect()).collect()
    }

    #[test]
    fn layers_sort_stably_across_zero_and_share_a_run() {
        let mut scene = Scene::new(None);
        scene.extend([(0, 1), (1, i32::MIN), (2, 1), (3, 0), (4, -1), (5, i32::MAX)].map(|(id, at)| dot(id).layer(at)));
        assert_eq!(runs_of(&scene), [[1, 4, 3, 0, 2, 5]]);
    }

    #[test]
    fn equal_states_share_a_run_and_others_do_not() {
        let mut scene = Scene::new(None);
        for (id, side) in [(0, 5), (1, 5), (2, 6)] {
            scene.with_scissor(Rect::new(0, 0, side, side), |scene| scene.sprite(dot(id)));
        }
        assert_eq!(runs_of(&scene), [vec![0, 1], vec![2]]);
    }

    #[test]
    fn depth_sorts_each_stretch_of_neighbours_and_keeps_their_clips() {
        let mut scene = Scene::new(None);
        scene.extend([dot(0).depth(0.1), dot(1).depth(0.9), dot(2).depth(0.1)]);
        scene.with_scissor(Rect::new(0, 0, 5, 5), |scene| scene.sprite(dot(3).depth(0.5)));
        scene.extend([dot(4), dot(5).depth(0.0), dot(6).depth(1.0)]);
        assert_eq!(runs_of(&scene), [vec![1], vec![3], vec![0, 2], vec![4], vec![6, 5]]);
    }
}
