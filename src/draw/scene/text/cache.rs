//! A cache that keeps what was used lately, within a bound.

use std::collections::HashMap;
use std::hash::Hash;

/// Two generations of entries. When the newer is full it becomes the older, and what was not used since is dropped.
pub(super) struct Cache<K, V> {
    recent: HashMap<K, V>,
    older: HashMap<K, V>,
    cost: usize,
    budget: usize,
}

impl<K: Hash + Eq, V> Cache<K, V> {
    pub fn new(budget: usize) -> Self {
        Self { recent: HashMap::new(), older: HashMap::new(), cost: 0, budget }
    }

    pub fn recent(&self, key: &K) -> Option<&V> {
        self.recent.get(key)
    }

    pub fn take_older(&mut self, key: &K) -> Option<V> {
        self.older.remove(key)
    }

    pub fn insert(&mut self, key: K, value: V, cost: usize) {
        if self.cost > self.budget {
            self.older = std::mem::take(&mut self.recent);
            self.cost = 0;
        }
        self.cost += cost;
        self.recent.insert(key, value);
    }
}
