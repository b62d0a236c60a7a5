//! The finishes of a scene's sprites.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::Result;
use crate::draw::sprite::{Finish, Instance};
use crate::gpu::host_memory::try_reserve;

/// How many finishes can be found again.
const REMEMBERED: usize = 256;

/// Many sprites have the same finish. A small cache finds most of those, at a cost that does not grow.
#[derive(Clone, Debug, Default)]
pub(crate) struct FinishList {
    /// By number.
    pub all: Vec<Finish>,
    /// The latest number for each hash. It may be left from before the list was cleared.
    recent: Vec<u32>,
}

impl FinishList {
    pub(super) fn number_of(&mut self, finish: &Finish) -> Result<u32> {
        self.recent.resize(REMEMBERED, 0);
        let recent = &mut self.recent[FxBuildHasher.hash_one(finish) as usize % REMEMBERED];
        if self.all.get(*recent as usize) != Some(finish) {
            Instance::check_finish_count(self.all.len() + 1)?;
            try_reserve(&mut self.all, 1, "a scene's sprites")?;
            *recent = self.all.len() as u32;
            self.all.push(*finish);
        }
        Ok(*recent)
    }
}
