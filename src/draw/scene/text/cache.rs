//! A cache that keeps what was used lately, within a bound.

use std::hash::Hash;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

/// A font is not told of frames. One is taken to last less than this, apart from the time that making entries takes.
const LONGEST_FRAME: Duration = Duration::from_millis(500);

/// Two generations of entries, each with its cost. When the newer is full it becomes the older, and what was not used
/// since is dropped.
///
/// A generation that ended within a frame would drop what the next frame needs. So it is full once it is past its
/// budget and older than a frame, or else at its ceiling.
pub(super) struct Cache<K, V> {
    recent: FxHashMap<K, (V, usize)>,
    older: FxHashMap<K, (V, usize)>,
    cost: usize,
    budget: usize,
    ceiling: usize,
    frame_over: Instant,
}

impl<K: Hash + Eq + Copy, V: Clone> Cache<K, V> {
    pub fn new(budget: usize, ceiling: usize) -> Self {
        let frame_over = Instant::now() + LONGEST_FRAME;
        Self { recent: FxHashMap::default(), older: FxHashMap::default(), cost: 0, budget, ceiling, frame_over }
    }

    #[inline]
    pub fn get(&mut self, key: K) -> Option<V> {
        match self.recent.get(&key) {
            Some((value, _)) => Some(value.clone()),
            None => self.older.remove(&key).map(|(value, cost)| self.insert(key, value, cost)),
        }
    }

    /// Keeps the value that `make` returns with its cost.
    #[cold]
    pub fn make(&mut self, key: K, make: impl FnOnce() -> (V, usize)) -> V {
        let began = Instant::now();
        let (value, cost) = make();
        self.frame_over += began.elapsed();
        self.insert(key, value, cost)
    }

    fn insert(&mut self, key: K, value: V, cost: usize) -> V {
        if self.cost > self.ceiling || (self.cost > self.budget && Instant::now() > self.frame_over) {
            self.older = std::mem::take(&mut self.recent);
            self.cost = 0;
            self.frame_over = Instant::now() + LONGEST_FRAME;
        }
        self.cost += cost;
        self.recent.insert(key, (value.clone(), cost));
        value
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Uses these keys, and returns how many had to be made.
    fn frame(cache: &mut Cache<u32, ()>, keys: std::ops::Range<u32>) -> usize {
        let mut made = 0;
        for key in keys {
            if cache.get(key).is_none() {
                cache.make(key, || ((), 1));
                made += 1;
            }
        }
        made
    }

    fn let_time_pass(cache: &mut Cache<u32, ()>) {
        cache.frame_over = Instant::now() - Duration::from_secs(1);
    }

    #[test]
    fn a_frame_far_past_the_budget_is_made_once_and_dropped_when_unused() {
        let mut cache = Cache::new(10, 1000);
        assert_eq!(frame(&mut cache, 0..500), 500);
        let_time_pass(&mut cache);
        assert_eq!(frame(&mut cache, 0..501), 1);
        assert_eq!(frame(&mut cache, 0..501), 0);
        for first in [1000, 2000] {
            let_time_pass(&mut cache);
            frame(&mut cache, first..first + 20);
        }
        assert_eq!(cache.recent.len() + cache.older.len(), 40);
        frame(&mut cache, 10_000..20_000);
        assert!(cache.recent.len() + cache.older.len() <= 2002);
    }
}
