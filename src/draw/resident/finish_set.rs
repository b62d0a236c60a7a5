//! The finishes of sprites that outlive a frame.

use rustc_hash::FxHashMap;

use crate::Result;
use crate::draw::sprite::{Finish, Instance};
use crate::gpu::host_memory::{out_of_host_memory, try_reserve};

const PURPOSE: &str = "the colours and data of sprites";

/// Each is kept once, for as long as any sprite has it.
#[derive(Debug, Default)]
pub(super) struct FinishSet {
    /// By number. A free one stays until its number is used again.
    pub all: Vec<Finish>,
    users: Vec<u32>,
    numbers: FxHashMap<Finish, u32>,
    free: Vec<u32>,
}

impl FinishSet {
    /// The number of `finish`, for one more sprite.
    pub fn acquire(&mut self, finish: Finish) -> Result<u32> {
        let number = match self.numbers.get(&finish) {
            Some(&number) => number,
            None => self.insert(finish)?,
        };
        self.users[number as usize] += 1;
        Ok(number)
    }

    /// Notes that `sprite` is gone.
    #[inline]
    pub fn release(&mut self, sprite: &Instance) {
        let Some(number) = sprite.finish() else { return };
        self.users[number as usize] -= 1;
        if self.users[number as usize] == 0 {
            self.numbers.remove(&self.all[number as usize]);
            self.free.push(number);
        }
        if self.numbers.is_empty() {
            *self = Self::default();
        }
    }

    fn insert(&mut self, finish: Finish) -> Result<u32> {
        self.numbers.try_reserve(1).map_err(|_| out_of_host_memory(PURPOSE))?;
        if self.free.is_empty() {
            Instance::check_finish_count(self.all.len() + 1)?;
            try_reserve(&mut self.all, 1, PURPOSE)?;
            try_reserve(&mut self.users, 1, PURPOSE)?;
        }
        let number = self.free.pop().unwrap_or_else(|| {
            self.all.push(finish);
            self.users.push(0);
            self.all.len() as u32 - 1
        });
        self.all[number as usize] = finish;
        self.numbers.insert(finish, number);
        Ok(number)
    }
}
