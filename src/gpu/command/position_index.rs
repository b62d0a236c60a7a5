//! Finds a key's position in a list, in constant time however long the list grows.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::error::Result;
use crate::gpu::host_memory::out_of_host_memory;

/// Up to this many keys, searching is faster than hashing, and allocates nothing.
const FEW: usize = 16;

/// Numbers distinct keys from 0, in the order that they are added.
#[derive(Default)]
pub(super) struct PositionIndex<K> {
    first: SmallVec<[K; FEW]>,
    later: FxHashMap<K, usize>,
}

impl<K: Eq + Hash> PositionIndex<K> {
    pub fn get(&self, key: &K) -> Option<usize> {
        self.first.iter().position(|known| known == key).or_else(|| self.later.get(key).copied())
    }

    /// Gives the next position to `key`, which must be new.
    pub fn push(&mut self, key: K) -> Result<()> {
        if self.first.len() < FEW {
            self.first.push(key);
        } else {
            self.later.try_reserve(1).map_err(|_| out_of_host_memory("the uses of a pass"))?;
            self.later.insert(key, FEW + self.later.len());
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;
    use std::hash::Hasher;

    use super::*;

    thread_local!(static COMPARISONS: Cell<usize> = const { Cell::new(0) });

    #[derive(Default, Eq)]
    struct Counted(usize);

    impl PartialEq for Counted {
        fn eq(&self, other: &Self) -> bool {
            COMPARISONS.set(COMPARISONS.get() + 1);
            self.0 == other.0
        }
    }

    impl Hash for Counted {
        fn hash<H: Hasher>(&self, state: &mut H) {
            self.0.hash(state);
        }
    }

    #[test]
    fn each_key_costs_a_few_comparisons_however_many_there_are() {
        const KEYS: usize = 10_000;
        // Like addresses, the keys share their low bits.
        let key = |position: usize| Counted(position * 512);
        let mut index = PositionIndex::default();
        for position in 0..KEYS {
            assert_eq!(index.get(&key(position)), None);
            index.push(key(position)).unwrap();
        }
        assert!((0..KEYS).all(|position| index.get(&key(position)) == Some(position)));
        assert!(COMPARISONS.get() < 3 * FEW * KEYS, "{} comparisons", COMPARISONS.get());
    }
}
