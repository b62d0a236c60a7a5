//! Gives out the keys by which sprites name their textures.
//!
//! A key is a slot of the table and, above it, that slot's generation. A sprite may outlive its texture, so a slot that
//! has had every generation is set aside, and no key is given out twice until all 8,388,544 have been.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU32, Ordering};

use crate::draw::sprite::Instance;

const SLOT_BITS: u32 = 17;
const GENERATION: u32 = 1 << SLOT_BITS;

/// Each painter starts at another generation, so one painter's sprite rarely shows another's texture.
static PAINTERS: AtomicU32 = AtomicU32::new(0);

#[inline]
pub(crate) fn slot_of(key: u32) -> usize {
    (key % GENERATION) as usize
}

pub(super) struct Keys {
    /// The first key of slot 0, which is never given out.
    first: u32,
    /// The slots so far, that one included.
    slots: u32,
    /// The next key of each free slot.
    free: VecDeque<u32>,
    /// The same for slots that have had every generation, oldest first.
    spent: VecDeque<u32>,
}

impl Keys {
    /// The most that can be held at once.
    pub const MOST: u32 = GENERATION - 1;

    pub fn new() -> Self {
        let first = (PAINTERS.fetch_add(1, Ordering::Relaxed) << SLOT_BITS) & Instance::TEXTURE;
        Self { first, slots: 1, free: VecDeque::new(), spent: VecDeque::new() }
    }

    pub fn take(&mut self) -> Option<u32> {
        if self.free.is_empty() && self.slots <= Self::MOST {
            self.slots += 1;
            return Some(self.first + self.slots - 1);
        }
        self.free.pop_front().or_else(|| self.spent.pop_front())
    }

    /// Frees the slot of a key that sprites may still have.
    pub fn retire(&mut self, key: u32) {
        let next = (key + GENERATION) & Instance::TEXTURE;
        match next / GENERATION == self.first / GENERATION {
            true => self.spent.push_back(next),
            false => self.free.push_back(next),
        }
    }

    /// Takes back a key that no sprite is drawn with.
    pub fn give_back(&mut self, key: u32) {
        self.free.push_back(key);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_key_comes_again_before_all_have_come() {
        let mut keys = Keys::new();
        let mut seen = vec![false; Instance::TEXTURE as usize + 1];
        let mut cycle = || keys.take().inspect(|&key| keys.retire(key)).unwrap();
        let first = cycle();
        seen[first as usize] = true;
        for _ in 1..Keys::MOST * 64 {
            let key = cycle();
            assert!(slot_of(key) != 0 && !std::mem::replace(&mut seen[key as usize], true), "{key:#x}");
        }
        assert_eq!(cycle(), first);
    }

    #[test]
    fn it_runs_out_only_when_every_slot_is_held() {
        let mut keys = Keys::new();
        let held: Vec<u32> = std::iter::from_fn(|| keys.take()).collect();
        assert_eq!(held.len(), Keys::MOST as usize);
        keys.retire(held[7]);
        assert_eq!(keys.take().map(slot_of), Some(8));
    }
}
