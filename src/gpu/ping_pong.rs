//! A ring of resources in which each step writes one and may read the others.

use super::{Device, Format, Frame, Image, ImageDesc, Staged};
use crate::error::ensure;
use crate::{Error, Extent, Result};

/// Images that feed back into one another: double, triple or deeper.
///
/// They start cleared, and may advance many times in one frame. The depth has nothing to do with the frames in flight,
/// since barriers order the steps across frames too. If a frame is dropped, so are its steps.
#[derive(Debug)]
pub struct PingPong<T = Image> {
    ring: Vec<T>,
    /// The index of the one that was written last.
    cursor: Staged<usize>,
}

impl PingPong {
    /// A ring of `depth` images.
    pub fn new(device: &Device, label: &str, extent: Extent, format: Format, depth: u32) -> Result<Self> {
        Self::from_fn(label, depth, |label| Image::new(device, &ImageDesc::new(label, extent, format)))
    }
}

impl<T> PingPong<T> {
    /// The greatest depth.
    pub const MAX_DEPTH: u32 = 64;

    /// A ring of `depth` of whatever `make` returns. It is given a label for each.
    pub fn from_fn(label: &str, depth: u32, mut make: impl FnMut(&str) -> Result<T>) -> Result<Self> {
        ensure!(depth >= 2, Value, "ping-pong '{label}' has depth {depth}; it needs 2 or more");
        if depth > Self::MAX_DEPTH {
            return Err(Error::Limit(format!(
                "ping-pong '{label}' has depth {depth}; the most is {}",
                Self::MAX_DEPTH
            )));
        }
        let ring = (0..depth).map(|index| make(&format!("{label}[{index}]"))).collect::<Result<Vec<T>>>()?;
        Ok(Self { cursor: Staged::new(ring.len() - 1), ring })
    }

    /// How many there are.
    pub fn depth(&self) -> u32 {
        self.ring.len() as u32
    }

    /// Begins a step, whose target is the oldest of the ring.
    pub fn advance(&self, frame: &Frame<'_>) -> Step<'_, T> {
        let target = (self.cursor.get() + 1) % self.ring.len();
        self.cursor.set(frame, target);
        Step { ring: &self.ring, target }
    }

    /// The latest step: its target is the newest result, and its past the ones before.
    pub fn latest(&self) -> Step<'_, T> {
        Step { ring: &self.ring, target: self.cursor.get() }
    }
}

/// One step of a [`PingPong`].
#[derive(Debug)]
pub struct Step<'a, T = Image> {
    ring: &'a [T],
    target: usize,
}

impl<'a, T> Step<'a, T> {
    /// What this step writes.
    pub fn target(&self) -> &'a T {
        &self.ring[self.target]
    }

    /// What the step before wrote.
    pub fn previous(&self) -> &'a T {
        &self.ring[(self.target + self.ring.len() - 1) % self.ring.len()]
    }

    /// What was written `steps` before this one, from 0 to one less than the depth.
    pub fn past(&self, steps: u32) -> Result<&'a T> {
        let depth = self.ring.len();
        ensure!((steps as usize) < depth, OutOfBounds, "a ping-pong of depth {depth} cannot look {steps} steps back");
        Ok(&self.ring[(self.target + depth - steps as usize) % depth])
    }
}
